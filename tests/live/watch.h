/* What the tests of live streams share. None of them is timed: a mistake hangs, or fails after a
 * minute. */
#ifndef TESTS_LIVE_WATCH_H
#define TESTS_LIVE_WATCH_H

#include <unistd.h>

#include "camera.h"
#include "video/clips.h"

enum { FOOTAGE_FRAMES = 40, KEY_INTERVAL = 10, NOTICE_KINDS = YF_NOTICE_RECONNECTED + 1 };

typedef enum footage_kind {
    PLAIN,
    LARGER,
    REORDERED,
    OPEN_H264, /* the key frames of these two have leading pictures */
    OPEN_HEVC,
    PLAIN_HEVC,
    FOOTAGE_KINDS,
} footage_kind;

/* It is made when it is first asked for, as "<kind>.ts", and has 25 frames a second. */
const footage *footage_of(footage_kind kind);

#define AWAIT(condition)                                                      \
    for (const double until = seconds_now() + 60; !(condition); usleep(2000)) \
        if (seconds_now() > until)                                            \
    fail_msg("it never came true that %s", #condition)

/* The notices since the last call of heeding. */
extern int heard[NOTICE_KINDS];
extern char last_heard[NOTICE_KINDS][512];
yf_reader_options heeding(yf_reader_options options);

yf_reader *watch(yf_input input);

/* Reads one frame, which must come. */
yf_frame next_frame(yf_reader *reader);

/* Checks that it is whole and unflagged, and returns its number in the footage. */
int identify(const yf_frame *frame, footage_kind kind);

/* Reads to the end, which must be a failure. */
yf_error await_failure(yf_reader *reader);

#endif
