/* What a yf_video_info says of a track, apart from its extent. */
#ifndef YF_VIDEO_DESCRIBE_H
#define YF_VIDEO_DESCRIBE_H

#include "video/decode/track.h"

typedef struct yf_first_frame {
    yf_video_info info;

    /* Why its colour cannot be converted without an override. `info` then has a matrix that can. */
    yf_error refusal;
} yf_first_frame;

/* Whether a frame like this can be described without its pixels. */
bool describe_needs_no_pixels(const AVFrame *frame);

/* Describes the track by the frame at its cursor, as if that were in host memory. */
yf_status describe_first(const yf_track *track, yf_first_frame *first, yf_error *error);

/* Fails with its refusal, if it has one. */
yf_status first_frame_info(const yf_first_frame *first, yf_video_info *info, yf_error *error);

#endif
