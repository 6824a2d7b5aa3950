/* The colour that readers find in an output, whether by its tags or by assuming it. */
#ifndef YF_VIDEO_COLOUR_H
#define YF_VIDEO_COLOUR_H

#include "video/write/kind.h"

/* `image` as players and our own reader will describe it once `codec` has stored it in such an
 * output: a tag that is not carried, or that viewers ignore, becomes the value they assume.
 * Only a movie needs a `codec`. */
yf_image as_read_back(const yf_output_kind *kind, const AVCodec *codec, const yf_image *image);

/* Whether it looks wrong on a screen that takes it for BT.709 or sRGB. */
bool is_hdr_or_wide(const yf_image *image);

/* Gives a notice if readers will take the `stored` frames for other colours than they hold. */
void tell_of_lost_tags(const yf_output *output, const yf_output_kind *kind, const yf_image *stored);

/* Sets the codec's tags for the `stored` frames. `source` may be NULL. */
void tag_codec(AVCodecContext *codec, const yf_output_kind *kind, const yf_video_info *source,
               const yf_image *stored);

#endif
