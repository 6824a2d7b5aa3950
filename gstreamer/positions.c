#include "positions.h"

#include <math.h>
#include <string.h>

point_map chain_maps(point_map first, point_map second)
{
    point_map both = {{0}};
    for (int i = 0; i < 9; i++)
        for (int k = 0; k < 3; k++)
            both.m[i] += second.m[i / 3 * 3 + k] * first.m[3 * k + i % 3];
    return both;
}

point_map to_upright(const yf_image *image)
{
    point_map map = {{1, 0, 0, 0, 1, 0, 0, 0, 1}};
    if (image->orientation & YF_MIRROR)
        map = (point_map){{-1, 0, image->width, 0, 1, 0, 0, 0, 1}};
    for (unsigned turn = 0; turn < image->orientation % 4; turn++) {
        const double height = turn % 2 ? image->width : image->height;
        map = chain_maps(map, (point_map){{0, -1, height, 1, 0, 0, 0, 0, 1}});
    }
    return map;
}

/* The inverse of a turn or a mirror is its transpose. */
point_map from_upright(const yf_image *image)
{
    const point_map map = to_upright(image);
    const double *m = map.m;
    return (point_map){
        {m[0], m[3], -m[0] * m[2] - m[3] * m[5], m[1], m[4], -m[1] * m[2] - m[4] * m[5], 0, 0, 1}};
}

static yf_point apply(const point_map *map, yf_point point)
{
    const double *m = map->m, w = m[6] * point.x + m[7] * point.y + m[8];
    return (yf_point){(m[0] * point.x + m[1] * point.y + m[2]) / w,
                      (m[3] * point.x + m[4] * point.y + m[5]) / w};
}

way_back find_way_back(const yf_transform *transform, const yf_image *result, point_map to_stored)
{
    way_back way = {result->width, result->height};
    if (!transform->map) {
        point_map matrix;
        memcpy(matrix.m, transform->to_src, sizeof matrix.m);
        matrix = chain_maps(matrix, to_stored);
        way.matrix = g_bytes_new(&matrix, sizeof matrix);
        return way;
    }
    const size_t count = 2 * (size_t)way.width * (size_t)way.height;
    float *positions = g_new(float, count), *next = positions;
    for (int y = 0; y < way.height; y++) {
        for (int x = 0; x < way.width; x++) {
            const yf_point at =
                apply(&to_stored, yf_point_to_src(transform, (yf_point){x + 0.5, y + 0.5}));
            *next++ = (float)at.x;
            *next++ = (float)at.y;
        }
    }
    way.positions = g_bytes_new_take(positions, count * sizeof *positions);
    return way;
}

void copy_way_back(way_back *to, const way_back *from)
{
    clear_way_back(to);
    *to = *from;
    g_bytes_ref(bytes_of(to));
}

void clear_way_back(way_back *way)
{
    g_bytes_unref(way->matrix);
    g_bytes_unref(way->positions);
    *way = (way_back){0};
}

static yf_point position_at(const way_back *way, int x, int y)
{
    const float *positions = g_bytes_get_data(way->positions, NULL);
    const float *at = positions + 2 * ((size_t)y * (size_t)way->width + (size_t)x);
    return (yf_point){at[0], at[1]};
}

yf_point point_to_source(const way_back *way, yf_point point)
{
    if (!way->positions)
        return way->matrix ? apply(g_bytes_get_data(way->matrix, NULL), point) : point;
    return position_at(way, (int)fmin(fmax(point.x, 0), way->width - 1),
                       (int)fmin(fmax(point.y, 0), way->height - 1));
}

static yf_box search(const way_back *way, yf_box box, yf_box within, int step)
{
    yf_box found = {way->width, way->height, 0, 0};
    const int right = (int)fmin(within.x1, way->width), bottom = (int)fmin(within.y1, way->height);
    for (int y = (int)fmax(within.y0, 0); y < bottom; y += step) {
        for (int x = (int)fmax(within.x0, 0); x < right; x += step) {
            const yf_point at = position_at(way, x, y);
            if (at.x >= box.x0 && at.x < box.x1 && at.y >= box.y0 && at.y < box.y1)
                found = (yf_box){MIN(found.x0, x), MIN(found.y0, y), MAX(found.x1, x + 1),
                                 MAX(found.y1, y + 1)};
        }
    }
    return found;
}

/* A coarse look finds where to look at every pixel. It can miss a box that comes to less than its
 * step. */
yf_box find_in_positions(const way_back *way, yf_box box)
{
    enum { STEP = 4, MARGIN = 2 * STEP };
    const yf_box near = search(way, box, (yf_box){0, 0, way->width, way->height}, STEP);
    return search(way, box,
                  (yf_box){near.x0 - MARGIN, near.y0 - MARGIN, near.x1 + MARGIN, near.y1 + MARGIN},
                  1);
}
