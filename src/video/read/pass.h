/* Plays an input in one pass, deciding of each frame as it comes whether it is selected. */
#ifndef YF_VIDEO_PASS_H
#define YF_VIDEO_PASS_H

#include "video/read/outlet.h"

/* The cursor is at frame 0. */
yf_status play_in_one_pass(yf_outlet *outlet, yf_cursor *cursor, yf_sound *sound,
                           yf_feed_progress *progress, yf_error *error);

#endif
