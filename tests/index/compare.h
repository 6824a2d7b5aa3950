/* Holds an index to a plain scan of the same file, such as a pipe gets, and to libavcodec. */
#ifndef TESTS_COMPARE_H
#define TESTS_COMPARE_H

#include "video/index/index.h"

#undef fail /* cmocka has one too */
#include "video/clips.h"

/* Without a horizon it is NULL unless the table is trusted. The input must outlive it. */
yf_index *open_index(const yf_input *input, bool may_scan);
yf_replay *open_replay(yf_index *index);

typedef struct findings {
    bool has_table;
    int frames, starts, vacant;
    int placed;     /* packets that said which frame they show */
    int disposable; /* these are left out of a second decoding */
} findings;

/* Fails the test where they differ. Unless the file `is_sound`, no decoder is asked. */
findings compare_with_scan(const char *name, bool is_sound);

#endif
