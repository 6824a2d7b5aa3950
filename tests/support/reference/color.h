/* Codes, matrices and tone mapping. R, G, B and Y run from 0 to 1, U and V from -0.5 to 0.5. */
#ifndef TESTS_REFERENCE_COLOR_H
#define TESTS_REFERENCE_COLOR_H

#include "formats.h"

/* stored = value * gain + bias */
typedef struct coding {
    double gain, bias;
} coding;

coding coding_of(const yf_image *image, const yf_normalization *normalization, int component);
bool is_normalized(const yf_normalization *normalization);

/* By the matrix of `image`, or else by BT.709's. */
void rgb_to_yuv(const yf_image *image, double color[3]);
void yuv_to_rgb(const yf_image *image, double color[3]);

/* From the clipped RGB of a PQ, HLG or wide SDR image to that of BT.709. */
void tone_map(const yf_job *job, double rgb[3]);

/* From an SDR colour of BT.709 to the signal that shows it in a PQ or HLG image. */
void sdr_to_hdr(const yf_image *image, double rgb[3]);

#endif
