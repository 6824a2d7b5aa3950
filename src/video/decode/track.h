/* A cursor over an input's frames, which numbers them and gives them their times. */
#ifndef YF_VIDEO_TRACK_H
#define YF_VIDEO_TRACK_H

#include "video/decode/decoder.h"

typedef struct yf_track {
    yf_demuxer demuxer;
    yf_frame_decoder decoder;

    int raw_size; /* of a frame; 0 unless the input is raw */
    AVBufferPool *raw_pool;
    int raw_leftover; /* bytes after the last whole frame */

    AVRational rate; /* 0/1 if unknown */
    int64_t first_pts;
    double origin; /* first_pts in seconds */
    double shift;  /* added to times since the input's clock last jumped back */

    /* Where the cursor is. A raw frame has nothing but buf[0]. */
    AVFrame *frame;
    int64_t index;
    double time, duration;
    bool has_ended; /* then `index` is the number of frames */

    int64_t decoded, concealed;
} yf_track;

/* Goes to frame 0, and fails if there is none. Close it after a failure too. */
yf_status track_open(yf_track *track, const yf_input *input, const atomic_bool *stop,
                     const yf_decoder_options *options, yf_error *error);
void track_close(yf_track *track);

yf_status track_next(yf_track *track, yf_error *error);

/* Goes to the frame of `key`, or for NULL to frame 0. A raw input's key needs only its index. */
yf_status track_seek(yf_track *track, const yf_keyframe *key, yf_error *error);

/* The time of a frame with this timestamp, as long as the input's clock has not jumped back. */
double track_time_of(const yf_track *track, int64_t pts);

bool track_frame_is_damaged(const yf_track *track);

/* Frames lost or concealed since the cursor was last at the start. */
int64_t track_damage(const yf_track *track);

/* The whole input's length as its container or its size has it; 0 if unknown. */
int64_t track_claimed_frames(const yf_track *track);
double track_claimed_duration(const yf_track *track);

#endif
