/* The header of NumPy's .npy format, version 1.0. */
#ifndef YF_VIDEO_NPY_H
#define YF_VIDEO_NPY_H

#include "video/common.h"

/* The same for any count, so that the count can be filled in last. */
enum { NPY_HEADER_SIZE = 128 };

/* For `count` packed frames like `image`, or for their values in `shape` if that is not NULL. */
void npy_header(const yf_image *image, int64_t count, const int64_t *shape,
                uint8_t header[NPY_HEADER_SIZE]);

/* Whether such frames have as many values as `shape`. */
bool npy_fills_shape(const yf_image *image, int64_t count, const int64_t *shape);

#endif
