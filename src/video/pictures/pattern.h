/* The files that a folder, or a pattern such as "shot%03d.png" or "*.jpg", stands for. */
#ifndef YF_VIDEO_PATTERN_H
#define YF_VIDEO_PATTERN_H

#include "video/common.h"

typedef enum yf_pattern_type {
    PATTERN_USUAL,    /* "*" is the only wildcard. Without one, it is a numbered series. */
    PATTERN_NUMBERED, /* "%d", "%3d" or "%03d" is a number, and "%%" a percent sign. */
    PATTERN_GLOB,     /* It has all of the shell's wildcards. */
} yf_pattern_type;

typedef struct yf_match {
    char *path;
    int64_t number; /* the one in its name, or else its place in the order */
} yf_match;

typedef struct yf_matches {
    yf_match *files; /* by rising number */
    int64_t count;
    unsigned room; /* in bytes */
} yf_matches;

/* Finds at least one file, or fails. Numbers below `least` are left out. `matches` begins as zeros,
 * and is to be freed whatever the result. */
yf_status pattern_expand(const char *pattern, yf_pattern_type type, int64_t least,
                         yf_matches *matches, yf_error *error);
void pattern_free(yf_matches *matches);

#endif
