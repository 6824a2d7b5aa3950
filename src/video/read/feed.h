/* Plays one input: its selected frames, in their order, as pictures. */
#ifndef YF_VIDEO_FEED_H
#define YF_VIDEO_FEED_H

#include "video/read/picture.h"
#include "video/read/sound.h"
#include "video/schedule/pool.h"

typedef struct yf_feed_progress {
    int64_t decoded;
    yf_losses losses;
    yf_error cause; /* of some of the damage, if that is known */
    bool is_hardware;
    bool is_final; /* it comes with the last picture */
} yf_feed_progress;

/* What to play, and who listens. The functions are called on the playing thread. */
typedef struct yf_feed {
    const yf_input *input;
    const atomic_bool *stop;
    yf_decoder_pool *pool; /* whose device the pictures go to; NULL for host memory */
    int side_by_side;      /* how many inputs share the pool's threads */
    bool holds_frames, is_unordered;

    /* Optional, for an input that is read in one pass. While it is set, only key frames are
     * decoded.
     */
    const atomic_bool *wants_only_keys;

    bool counts_frames, keeps_sound;

    void *listener;
    /* Optional. Called once it is known whether the input is live, and again if that changes. */
    void (*connected)(void *listener, bool is_live);
    /* Called once, before any picture. Takes the sound over, and returns whether to play. */
    bool (*opened)(void *listener, const yf_video_info *info, yf_sound *sound,
                   const yf_feed_progress *progress);
    /* Takes the picture over, and may wait for room. Calls never overlap. */
    void (*deliver)(void *listener, yf_picture *picture, const yf_feed_progress *progress);
    /* Optional. */
    void (*notice)(void *listener, yf_notice_kind kind, const char *text);
} yf_feed;

/* Finds the mistakes that can be found without opening it. */
yf_status input_check(const yf_input *input, yf_error *error);

/* Copies all that it points to, but for its bytes. Free the copy after a failure too. */
yf_status input_copy(yf_input *copy, const yf_input *input, yf_error *error);
void input_free(yf_input *copy);

/* For name_message. */
const char *input_label(const yf_input *input);

/* Returns at the end, on a failure, or with one soon after `stop` is set. */
yf_status feed_play(const yf_feed *feed, yf_feed_progress *progress, yf_error *error);

/* Opens it only to describe it. */
yf_status feed_probe(const yf_input *input, const atomic_bool *stop, bool counts_frames,
                     yf_video_info *info, yf_error *error);

#endif
