/* What an AVFrame says of itself, beyond yf_image_from_avframe. */
#ifndef YF_VIDEO_AVFRAME_H
#define YF_VIDEO_AVFRAME_H

#include <libavformat/avformat.h>
#include <yuvfuse/tags.h>

#include "video/common.h"

/* The frame's own tags, and where it has none, the container's or else an ICC profile's. `stream`
 * may be NULL. */
yf_tags avframe_tags(const AVFrame *frame, const AVStream *stream);

/* The layout of the pixels, also of a frame on a GPU. */
enum AVPixelFormat avframe_format(const AVFrame *frame);

/* Whether the frame's crop begins where yf_image cannot: within a chroma sample, or on a chroma row
 * of the other field. */
bool avframe_crop_splits_chroma(const AVFrame *frame);

/* yf_image_from_avframe, for a frame whose crop already includes the container's. */
yf_status avframe_describe(const AVFrame *frame, const AVStream *stream,
                           const yf_overrides *overrides, yf_image *image, uint32_t *guessed,
                           yf_error *error);

#endif
