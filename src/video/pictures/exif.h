/* TIFF's directory of tags, which is also the form of EXIF data, and its orientations. */
#ifndef YF_VIDEO_EXIF_H
#define YF_VIDEO_EXIF_H

#include <libavutil/frame.h>

#include "video/common.h"
#include "video/span.h"

enum { EXIF_ORIENTATION = 274 };

/* The first value of an integer tag in the first directory, or else `absent`. */
uint32_t exif_value(yf_span tiff, int tag, uint32_t absent);

/* Whether another directory follows the first. */
bool exif_has_next_directory(yf_span tiff);

/* Adds the display matrix for an orientation from 1 to 8, and does nothing for other numbers. */
yf_status exif_orient(AVFrame *frame, uint32_t orientation, yf_error *error);

#endif
