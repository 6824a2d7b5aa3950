/* Fills a scene's sources, and compares its outputs. */
#ifndef BENCH_PIXELS_H
#define BENCH_PIXELS_H

#include "scene.h"

/* Fills every source with random bits. */
bool fill_with_noise(struct scene *scene);

/* Fills the first set with smooth colour ramps. Peers site chroma, filter and round each in
 * their own way, so on noise a right result would look as wrong as a broken one. */
bool fill_with_ramps(struct scene *scene);

/* Fills the outputs with what no right result is close to. */
bool spoil_outputs(struct scene *scene);

/* The outputs, in host memory that the caller frees. NULL on failure. */
uint8_t *download_outputs(struct scene *scene);

/* Compares the outputs with an earlier download. */
bool compare_outputs(struct scene *scene, const uint8_t *expected, struct difference *difference);

/* Compares the outputs with the portable back end's for one set of sources, and fails if the two
 * cannot both be within the bounds of docs/pixels.md. */
bool check_against_portable(struct scene *scene, int set, struct difference *difference);

#endif
