/* Learns what a picture will be without decoding its pixels. Its file is rewritten as a miniature,
 * with the same headers and a single pixel, and the decoder is given that. So the format and the
 * tags are the decoder's own, in every version of FFmpeg. */
#ifndef YF_VIDEO_MINIATURE_H
#define YF_VIDEO_MINIATURE_H

#include <libavutil/frame.h>

#include "video/pictures/album.h"
#include "video/span.h"

/* Gives an empty frame the miniature of a JPEG, a PNG or a WebP still, and returns the picture's
 * true size. That is 0 by 0, and the frame stays empty, if only decoding the file can tell. */
yf_picture_size miniature_decode(yf_span file, AVFrame *frame);

#endif
