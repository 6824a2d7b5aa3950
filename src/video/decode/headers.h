/* What the headers of a bitstream say of its pictures, found without decoding one. */
#ifndef YF_VIDEO_HEADERS_H
#define YF_VIDEO_HEADERS_H

#include <libavformat/avformat.h>

#include "video/source/scan.h"

/* Fills an empty frame with all but the pixels of what software decodes `start` to: its size, crop,
 * format, tags and side data. Leaves its width 0 where only decoding can tell. */
yf_status headers_describe(const AVStream *stream, const yf_packet *start, AVFrame *frame,
                           yf_error *error);

#endif
