/* Test maps, in the guarded blocks of memory.h. They live until free_blocks(). */
#ifndef TESTS_MAPS_H
#define TESTS_MAPS_H

#include <yuvfuse/lenses.h>

#include "images.h"

/* A map of floats or pairs with the size and the tags of `like`, whose entries are any bits. */
const yf_map *new_map(yf_map_arrays like, image_layout layout);
void set_entry(const yf_map *map, int column, int row, double x, double y);

/* A map with this x along its one row, and a y of 0. */
const yf_map *new_row_map(value_list xs, bool wraps);

/* The map to give the library, which is on the GPU if its blocks have twins there. */
const yf_map *lend_map(const yf_map *map);

#endif
