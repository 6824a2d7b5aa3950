/* Plays one input: its selected frames, in their order, as pictures. */
#ifndef YF_VIDEO_FEED_H
#define YF_VIDEO_FEED_H

#include "video/read/picture.h"

typedef struct yf_feed_progress {
    int64_t decoded, damaged;
    bool is_hardware;
} yf_feed_progress;

/* What to play, and who listens. The functions are called on the playing thread. */
typedef struct yf_feed {
    const yf_input *input;
    const atomic_bool *stop;
    yf_picture_maker *maker;
    yf_decoder_options decoder;
    bool wants_hardware, needs_hardware;

    void *listener;
    /* Called once, before any picture. Returns whether to play. */
    bool (*opened)(void *listener, const yf_video_info *info, const yf_feed_progress *progress);
    /* Takes the picture over, and may wait for room. */
    void (*deliver)(void *listener, yf_picture *picture, const yf_feed_progress *progress);
    void (*notice)(void *listener, yf_notice_kind kind, const char *text);
} yf_feed;

/* Finds the mistakes that can be found without opening it. */
yf_status input_check(const yf_input *input, yf_error *error);

/* For messages. */
const char *input_label(const yf_input *input);

/* Returns at the end, on a failure, or with one soon after `stop` is set. */
yf_status feed_play(const yf_feed *feed, yf_feed_progress *progress, yf_error *error);

#endif
