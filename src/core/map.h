/* Making maps. */
#ifndef YF_MAP_H
#define YF_MAP_H

#include "plan/map.h"

/* Returns a map of floats that owns its arrays, or NULL on failure. They are yet to be filled, and
 * have no gaps. Of `like` it takes all but the planes, the type and the memory. */
yf_map *yf_allocate_map(const yf_map_arrays *like, float *entries[2], yf_error *error);

#endif
