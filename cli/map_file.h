/* A map for --remap, from a file that NumPy has saved. */
#ifndef CLI_MAP_FILE_H
#define CLI_MAP_FILE_H

#include <yuvfuse/lenses.h>

struct map_file {
    yf_map *map;
    float *entries;
};

/* Reads x and y as floats of the shape (2, H, W) or (H, W, 2), in place of what `file` held.
 * Returns an exit status. */
int read_map_file(const char *path, struct map_file *file);
void free_map_file(struct map_file *file);

#endif
