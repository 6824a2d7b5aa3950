/* The layout of frames that have no header. */
#ifndef YF_VIDEO_RAW_H
#define YF_VIDEO_RAW_H

#include "video/common.h"

/* Checks `raw`, and gives the bytes from one frame to the next. */
yf_status raw_frame_size(const yf_raw *raw, int *size, yf_error *error);

/* Describes the frame at `data`, and returns the yf_guess bits. */
uint32_t raw_describe(const yf_input *input, void *data, yf_image *image);

#endif
