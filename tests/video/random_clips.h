/* Clips that are drawn at random: codecs, containers, shapes of groups, cuts, joins and damage. */
#ifndef TESTS_RANDOM_CLIPS_H
#define TESTS_RANDOM_CLIPS_H

#include "clips.h"

typedef struct encoding {
    const char *options;
    const char *containers[5];
    bool names_its_references; /* so the lack of a packet shows, with no hole in the container */
} encoding;

typedef struct drawn_clip {
    const encoding *encoding;
    const char *container;
    char name[16], story[512];
    int frames;
    clip parts[2];     /* what was encoded, before any edit */
    bool is_sound;     /* so nothing may be said of damage */
    bool keeps_frames; /* all of them, if nothing is said of damage */
    bool is_evident;   /* all its damage can be found, unlike bits that still make sense */
} drawn_clip;

static const yf_job luma = {.dst = {YF_FORMAT_GRAY, .range = YF_RANGE_LIMITED}};

/* Writes its file. Free its parts afterwards. */
void draw_clip(drawn_clip *drawn);

/* Whether its container is in a list such as " mp4 mkv ". */
bool is_in(const drawn_clip *drawn, const char *containers);

#endif
