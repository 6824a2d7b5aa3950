/* The steps that a user adds around a CPU peer to get our output. They are plain loops, which
 * the compiler vectorises for the machine that builds them. */
#ifndef BENCH_PEERS_GLUE_H
#define BENCH_PEERS_GLUE_H

#include "peer.h"

/* Between a row of U, V pairs and a row of each; `bytes` is that of a sample. */
void split_pairs(const void *pairs, void *u, void *v, int count, int bytes);
void merge_pairs(const void *u, const void *v, void *pairs, int count, int bytes);

/* Rows of R, G and B to pixels of 3 bytes, or of 4 that are opaque. */
void merge_rgb(const uint8_t *const rgb[3], uint8_t *pixels, int count, int bytes);

/* Clips to [0, 1] and normalises. */
void normalize_floats(const float *values, float *tensor, int count, struct line line);

/* Each writes a whole f32 tensor: a picture of the placed size with no gaps, and the padding. */
void store_planes(const struct scene *scene, int output, const uint8_t *const rgb[3]);
void store_pixels(const struct scene *scene, int output, const uint8_t *rgba);

#endif
