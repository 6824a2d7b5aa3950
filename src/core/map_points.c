#include "core/map_points.h"

#include "core/map_rows.h"
#include "plan/remap.h"

/* A box, and the picture that is searched, are sampled on a grid with this many cells a side. */
enum { GRID_CELLS = 32, NEWTON_STEPS = 24 };

static const yf_point NOWHERE = {NAN, NAN};

static double mix(double from, double to, int cell)
{
    return from + (to - from) * cell / GRID_CELLS;
}

/* The way between two points of the source, across a panorama's seam if that is shorter. */
static yf_point way_between(const yf_transform *transform, yf_point from, yf_point to)
{
    const double across = to.x - from.x;
    return (yf_point){transform->map->arrays.wraps ? remainder(across, transform->src_width)
                                                   : across,
                      to.y - from.y};
}

yf_point yf_point_through_map(const yf_transform *transform, yf_point in_map)
{
    const yf_map *map = transform->map;
    const yf_map_arrays *arrays = &map->arrays;
    if (arrays->memory != YF_MEMORY_HOST || !isfinite(in_map.x + in_map.y))
        return NOWHERE;
    const yf_pass_map grid = {
        .size = {arrays->width, arrays->height},
        .origin = {(int64_t)(fmin(fmax(in_map.x - 0.5, -1), arrays->width) * 0x1p32),
                   (int64_t)(fmin(fmax(in_map.y - 0.5, -1), arrays->height) * 0x1p32)}};
    const yf_map_taps across = yf_map_taps_at(&grid, 0, 0), down = yf_map_taps_at(&grid, 1, 0);
    double at[2];
    for (int a = 0; a < 2; a++) {
        const int32_t frame = a ? transform->src_height : transform->src_width;
        const int32_t side = yf_map_source_side(map, a, frame);
        const bool wraps = arrays->wraps && a == 0;
        float entries[4];
        for (int i = 0; i < 4; i++)
            entries[i] = yf_map_entry(map, a, across.entry[i % 2], down.entry[i / 2]);
        const double index =
            (double)entries[0] +
            yf_map_blend(entries, across.fraction, down.fraction, (float)(wraps * side));
        if (!(fabs(index) <= YF_MAX_MAP_VALUE))
            return NOWHERE;
        const double part = (index + 0.5) / side;
        at[a] = (wraps ? part - floor(part) : part) * frame;
    }
    return (yf_point){at[0], at[1]};
}

static yf_point nearest_on_grid(const yf_transform *transform, yf_point in_source)
{
    const yf_map_arrays *arrays = &transform->map->arrays;
    yf_point best = NOWHERE;
    double least = INFINITY;
    for (int i = 0; i < (GRID_CELLS + 1) * (GRID_CELLS + 1); i++) {
        const yf_point tried = {mix(0.5, arrays->width - 0.5, i % (GRID_CELLS + 1)),
                                mix(0.5, arrays->height - 0.5, i / (GRID_CELLS + 1))};
        const yf_point miss =
            way_between(transform, yf_point_through_map(transform, tried), in_source);
        if (miss.x * miss.x + miss.y * miss.y < least) {
            least = miss.x * miss.x + miss.y * miss.y;
            best = tried;
        }
    }
    return best;
}

/* Newton's method, with slopes over a quarter of an entry. */
yf_point yf_point_against_map(const yf_transform *transform, yf_point in_source)
{
    const double h = 0.25;
    yf_point p = nearest_on_grid(transform, in_source);
    for (int step = 0; step < NEWTON_STEPS; step++) {
        const yf_point here = yf_point_through_map(transform, p);
        const yf_point miss = way_between(transform, here, in_source);
        if (hypot(miss.x, miss.y) < 1e-4)
            return p;
        const yf_point across =
            way_between(transform, here, yf_point_through_map(transform, (yf_point){p.x + h, p.y}));
        const yf_point down =
            way_between(transform, here, yf_point_through_map(transform, (yf_point){p.x, p.y + h}));
        const double scale = h / (across.x * down.y - down.x * across.y);
        p.x += (miss.x * down.y - down.x * miss.y) * scale;
        p.y += (across.x * miss.y - miss.x * across.y) * scale;
    }
    return NOWHERE;
}

yf_box yf_box_through_map(const yf_transform *transform, yf_point from, yf_point to)
{
    const double width = transform->src_width, height = transform->src_height;
    if (transform->map->arrays.memory != YF_MEMORY_HOST)
        return (yf_box){NAN, NAN, NAN, NAN};
    yf_box box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    yf_point first = NOWHERE;
    for (int i = 0; i < (GRID_CELLS + 1) * (GRID_CELLS + 1); i++) {
        const yf_point at =
            yf_point_through_map(transform, (yf_point){mix(from.x, to.x, i % (GRID_CELLS + 1)),
                                                       mix(from.y, to.y, i / (GRID_CELLS + 1))});
        first = isnan(first.x) ? at : first;
        const double x = first.x + way_between(transform, first, at).x;
        box = (yf_box){fmin(box.x0, x), fmin(box.y0, at.y), fmax(box.x1, x), fmax(box.y1, at.y)};
    }
    if (isnan(first.x))
        return (yf_box){0};
    box.y0 = fmin(fmax(box.y0, 0), height);
    box.y1 = fmin(fmax(box.y1, 0), height);
    if (!transform->map->arrays.wraps)
        return (yf_box){fmin(fmax(box.x0, 0), width), box.y0, fmin(fmax(box.x1, 0), width), box.y1};
    /* A straight-edged view that spans more than half of the longitudes has a pole in it. */
    if (box.x1 - box.x0 > width / 2)
        return box.y0 + box.y1 < height ? (yf_box){0, 0, width, box.y1}
                                        : (yf_box){0, box.y0, width, height};
    const double turn = box.x0 < 0 ? width : 0;
    return (yf_box){box.x0 + turn, box.y0, box.x1 + turn, box.y1};
}
