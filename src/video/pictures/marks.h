/* What a picture's bytes say that FFmpeg's decoders do not pass on. */
#ifndef YF_VIDEO_MARKS_H
#define YF_VIDEO_MARKS_H

#include <libavcodec/codec_id.h>
#include <libavutil/frame.h>

#include "video/common.h"

/* Gives `frame` a display matrix for the EXIF orientation in a JPEG, PNG, WebP or TIFF, unless it
 * has one. For APNG, `data` may also be the stream's extradata.
 * It also mends the format of a gray TGA with alpha, and refuses JPEG 2000 in CMYK and the like. */
yf_status picture_amend(AVFrame *frame, enum AVCodecID codec, const uint8_t *data, size_t size,
                        yf_error *error);

/* False for a JPEG, JPEG 2000, PNG or GIF that is cut short or whose end is overwritten with zeros,
 * and for a WebP that is cut short. Data after a picture's end does no harm. It is true for other
 * codecs, and cheap for sound pictures. */
bool picture_is_whole(enum AVCodecID codec, const uint8_t *data, size_t size);

#endif
