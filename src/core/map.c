#include "core/map.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/check.h"
#include "core/map_copies.h"

enum { FRACTION_BITS = 5 }; /* of OpenCV's fixed point */

static yf_map *new_map(const yf_map_arrays *arrays, yf_error *error)
{
    yf_map *map = calloc(1, sizeof *map);
    if (map)
        map->arrays = *arrays;
    else
        yf_set_error(error, YF_ERROR_NO_MEMORY, "out of memory for a map");
    return map;
}

yf_map *yf_allocate_map(const yf_map_arrays *like, float *entries[2], yf_error *error)
{
    yf_map *map = new_map(like, error);
    const size_t count = (size_t)like->width * (size_t)like->height;
    if (map && !(map->own = yf_alloc_aligned(2 * count * sizeof(float)))) {
        yf_set_error(error, YF_ERROR_NO_MEMORY, "out of memory for a map of %dx%d", like->width,
                     like->height);
        free(map);
        return NULL;
    }
    for (size_t a = 0; map && a < 2; a++) {
        entries[a] = map->own + a * count;
        map->arrays.planes[a] = (yf_plane){entries[a], like->width * (int64_t)sizeof(float)};
        map->arrays.type = YF_MAP_FLOATS;
        map->arrays.memory = YF_MEMORY_HOST;
    }
    return map;
}

/* Checks a plane whose entries have `count` numbers of `bytes` each, and fills in its pitch. */
static yf_status complete_plane(yf_map_arrays *arrays, int p, int64_t count, int64_t bytes,
                                yf_error *error)
{
    yf_plane *plane = &arrays->planes[p];
    const int64_t row = arrays->width * count * bytes;
    plane->pitch = plane->pitch ? plane->pitch : row;
    if (!plane->data)
        return yf_reject(error, "map.planes[%d].data is NULL, but the map's type has that plane",
                         p);
    if (plane->pitch < -INT32_MAX || plane->pitch > INT32_MAX || llabs(plane->pitch) < row)
        return yf_reject(error,
                         "map.planes[%d].pitch is %" PRId64 ", but must be from a row's %" PRId64
                         " bytes to 2^31",
                         p, plane->pitch, row);
    const uint64_t first =
        yf_has_handles(arrays->memory) ? (uint64_t)plane->offset : yf_plane_address(plane);
    if ((first | (uint64_t)plane->pitch) % (uint64_t)bytes != 0)
        return yf_reject(error, "map.planes[%d] must have its rows aligned to %" PRId64 " bytes", p,
                         bytes);
    return YF_OK;
}

static yf_status complete_planes(yf_map_arrays *arrays, yf_error *error)
{
    const bool has_second = arrays->planes[1].data;
    if (arrays->type == YF_MAP_FLOATS) {
        YF_TRY(complete_plane(arrays, 0, 1, sizeof(float), error));
        return complete_plane(arrays, 1, 1, sizeof(float), error);
    }
    if (arrays->type == YF_MAP_PAIRS)
        return has_second ? yf_reject(error, "map.planes[1] is set, but pairs have only one plane")
                          : complete_plane(arrays, 0, 2, sizeof(float), error);
    if (arrays->memory != YF_MEMORY_HOST)
        return yf_reject(error, "the map is in fixed point, which must be in host memory");
    YF_TRY(complete_plane(arrays, 0, 2, sizeof(int16_t), error));
    return has_second ? complete_plane(arrays, 1, 1, sizeof(uint16_t), error) : YF_OK;
}

static yf_status complete_arrays(yf_map_arrays *arrays, yf_error *error)
{
    YF_TRY(yf_check_between("map.", "width", arrays->width, 1, YF_MAX_SIDE, error));
    YF_TRY(yf_check_between("map.", "height", arrays->height, 1, YF_MAX_SIDE, error));
    YF_TRY(yf_check_enum("map.", "type", arrays->type, YF_MAP_FIXED, error));
    YF_TRY(yf_check_enum("map.", "memory", arrays->memory, YF_MEMORY_OPENCL, error));
    const int32_t least = arrays->src_width || arrays->src_height;
    YF_TRY(yf_check_between("map.", "src_width", arrays->src_width, least, YF_MAX_SIDE, error));
    YF_TRY(yf_check_between("map.", "src_height", arrays->src_height, least, YF_MAX_SIDE, error));
    YF_TRY(yf_check_between("map.", "wraps", arrays->wraps, 0, 1, error));
    YF_TRY(yf_check_reserved("map.", arrays->reserved, sizeof arrays->reserved, error));
    arrays->memory = arrays->memory ? arrays->memory : YF_MEMORY_HOST;
    return complete_planes(arrays, error);
}

static const void *row_of(const yf_plane *plane, int32_t row)
{
    return (const void *)(uintptr_t)(yf_plane_address(plane) + (uint64_t)(row * plane->pitch));
}

static yf_map *from_fixed_point(const yf_map_arrays *arrays, yf_error *error)
{
    float *entries[2];
    yf_map *map = yf_allocate_map(arrays, entries, error);
    for (int32_t y = 0; map && y < arrays->height; y++) {
        const int16_t *wholes = row_of(&arrays->planes[0], y);
        const uint16_t *fractions = arrays->planes[1].data ? row_of(&arrays->planes[1], y) : NULL;
        for (int32_t i = 0; i < 2 * arrays->width; i++) {
            const int a = i % 2, one = 1 << FRACTION_BITS;
            const int fraction = fractions ? fractions[i / 2] >> a * FRACTION_BITS & (one - 1) : 0;
            *entries[a]++ = (float)wholes[i] + (float)fraction / (float)one;
        }
    }
    return map;
}

yf_map *yf_map_new(const yf_map_arrays *arrays, yf_error *error)
{
    if (!arrays) {
        yf_set_error(error, YF_ERROR_INVALID, "arrays is NULL");
        return NULL;
    }
    yf_map_arrays own = *arrays;
    if (complete_arrays(&own, error) != YF_OK)
        return NULL;
    return own.type == YF_MAP_FIXED ? from_fixed_point(&own, error) : new_map(&own, error);
}

void yf_map_free(yf_map *map)
{
    if (!map)
        return;
    if (map->has_copies)
        yf_free_copies_of(map);
    yf_free_aligned(map->own);
    free(map);
}

const yf_map_arrays *yf_map_describe(const yf_map *map) { return map ? &map->arrays : NULL; }
