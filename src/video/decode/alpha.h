/* The alpha of decoded pixels. Each `image` is packed RGBA of 8 or 16 bits, in host memory. */
#ifndef YF_VIDEO_ALPHA_H
#define YF_VIDEO_ALPHA_H

#include "video/common.h"

/* Whether every alpha is the largest code. */
bool alpha_is_opaque(const yf_image *image);

/* The same for the 256 colours of an FFmpeg palette. */
bool palette_is_opaque(const uint8_t *palette);

/* Fills in the alpha of an rgba or rgba64le image from a plane whose samples have `depth` bits. */
void alpha_insert(const yf_image *image, const uint8_t *plane, ptrdiff_t pitch, int depth);

/* Divides the colours of an image by its alpha. */
void alpha_unmultiply(const yf_image *image);

#endif
