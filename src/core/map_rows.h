/* Where the entries of a map lie. */
#ifndef YF_MAP_ROWS_H
#define YF_MAP_ROWS_H

#include "core/image.h"
#include "plan/map.h"

/* The rows that hold coordinate `a` of the source. */
static inline yf_rows yf_map_rows(const yf_map *map, int a)
{
    const yf_map_arrays *arrays = &map->arrays;
    const bool is_paired = arrays->type == YF_MAP_PAIRS;
    const yf_plane *plane = &arrays->planes[is_paired ? 0 : a];
    void *handle = yf_has_handles(arrays->memory) ? plane->data : NULL;
    return (yf_rows){
        handle, yf_plane_address(plane) - (uintptr_t)handle + (is_paired && a ? sizeof(float) : 0),
        plane->pitch, (int64_t)(arrays->width - 1) * yf_map_entry_bytes(map) + 4, arrays->height};
}

/* Coordinate `a` of an entry of a map in host memory. */
static inline float yf_map_entry(const yf_map *map, int a, int32_t column, int32_t row)
{
    const yf_rows rows = yf_map_rows(map, a);
    const int64_t offset = row * rows.pitch + (int64_t)column * yf_map_entry_bytes(map);
    return *(const float *)(uintptr_t)(rows.address + (uint64_t)offset);
}

#endif
