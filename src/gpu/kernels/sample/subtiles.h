/* Divides the tile of a warp into subtiles that fit the cache, finds the source that each reads,
 * and chooses how its positions are found.
 *
 * Within a subtile that is cached, a position is local: it counts from a luma sample near the
 * cache's corner, in 32-bit fixed point. */
#ifndef YF_KERNELS_SAMPLE_SUBTILES_H
#define YF_KERNELS_SAMPLE_SUBTILES_H

#include "gpu/kernels/position.h"
#include "gpu/kernels/sample/cache.h"
#include "gpu/kernels/subsample.h"

/* Each half of the tile has five entries: the whole half, and then its four quarters. The quarters
 * are used only if the half's source does not fit in the cache. */
enum { YF_SUBTILES_A_HALF = 5, YF_SUBTILES = 2 * YF_SUBTILES_A_HALF };

/* A subtile's source is judged by a grid of 3x3 of its pixels. */
enum { YF_PROBES = 9 };

/* A local position has as many fraction bits as a float, and a sign for chroma's sake. */
enum { YF_LOCAL_BITS = 23, YF_LOCAL_ONE = 1 << YF_LOCAL_BITS, YF_LOCAL_REACH = 250 };

enum {
    YF_IS_EMPTY,    /* it has no pixels, or its quarters stand for it */
    YF_IS_PADDING,  /* and nothing else */
    YF_IS_UNCACHED, /* its source is too large, or cannot be told */
    YF_IS_CACHED,   /* and its positions are found exactly, with regard to the border */

    /* These are cached, and well inside the frame and the picture. */
    YF_IS_STEPPED,   /* positions advance in fixed point */
    YF_IS_PROJECTED, /* they are quotients of floats */
    YF_IS_LOOKED_UP, /* each is an entry of the map, and may yet miss the cache */
};

/* A local position is `(terms[a][0] * x + terms[a][1] * y + terms[a][2]) / w`, where w is that sum
 * for terms[2], and x and y count from the subtile's first pixel. */
typedef struct yf_projection {
    float terms[3][3];
} yf_projection;

/* Along each stored axis, a local position is `(entry - base) * scale + start`. Taking a nearby
 * base off first is exact, and leaves a number that a float holds closely enough. */
typedef struct yf_look_up {
    uint64_t entries[2]; /* the address of the one for the subtile's first pixel */
    int32_t pitch[2];
    float base[2], scale[2], start[2], end[2];
    int32_t entry_bytes;
    bool has_vectors;
} yf_look_up;

/* How the taps of a plane of the cache are found from a local luma position. */
typedef struct __attribute__((aligned(16))) yf_cache_view {
    int32_t origin, pitch; /* the offset of the first tap of local position 0, 0 */
} yf_cache_view;

typedef struct __attribute__((aligned(16))) yf_chroma_grid {
    int32_t shift[2], offset[2];
} yf_chroma_grid;

typedef struct __attribute__((aligned(16))) yf_subtile {
    yf_region pixels;
    int32_t kind;
    int32_t left; /* the x of its first pixel, which is that of the halo if there is one */
    int32_t spans,
        inverse; /* of a row, with any that are idle; and 65536 over that, to divide by */
    int32_t low[2], extent[2]; /* the luma positions that the cache serves */
    union {
        int64_t steps[2][3]; /* of an affine warp, by axis: across, down, and its first position */
        yf_projection projection;
        yf_look_up look_up;
    };
    yf_cache_view views[YF_CACHE_PLANES];
    yf_chroma_grid chroma;
    yf_cache cache;
} yf_subtile;

/* The luma sample at a probe. Its x is YF_NO_PROBE where there is none. */
typedef struct __attribute__((aligned(8))) yf_probe {
    int32_t at[2];
} yf_probe;
#define YF_NO_PROBE yf_whole(YF_NOWHERE)

YF_INLINE int32_t yf_tap_reach(void) { return yf_is_cubic() ? 2 : 1; }

/* How many vectors the cache can hold. With YF_TRAIT_MIX the chroma sums take the end of it. */
YF_INLINE int32_t yf_cache_room(void)
{
    const int32_t sums =
        YF_BLOCK_THREADS / 32 * (int32_t)(sizeof(yf_chroma_sums) / sizeof(yf_vector));
    return yf_mixes() ? YF_CACHE_VECTORS - sums : YF_CACHE_VECTORS;
}

/* The position among chroma's taps for a local luma position along axis `a`. */
YF_INLINE int32_t yf_local_chroma(yf_chroma_grid grid, int a, int32_t position)
{
    return (position >> grid.shift[a]) + grid.offset[a];
}

/* The same for repeated chroma in a linear warp. It changes only between the second pixel of a pair
 * and the next pair. */
YF_INLINE int32_t yf_local_repeated(int32_t position)
{
    return (position >> 1 & -YF_LOCAL_ONE) +
           yf_max((position & (2 * YF_LOCAL_ONE - 1)) - YF_LOCAL_ONE, 0);
}

YF_INLINE yf_region yf_subtile_pixels(YF_LOCAL const yf_block *block, int32_t index)
{
    YF_LOCAL const yf_kernel_plan *plan = &block->plan;
    yf_region r = {block->x, block->y, yf_min(block->x + plan->tiling.width, plan->pass.width),
                   yf_min(block->y + plan->tiling.height, plan->pass.height)};
    int32_t x = yf_min(r.x0 + YF_SUBTILE_SIDE - 4 * yf_subsamples(&plan->pass), r.x1);
    r.x0 = index < YF_SUBTILES_A_HALF ? r.x0 : x;
    r.x1 = index < YF_SUBTILES_A_HALF ? x : r.x1;
    const int32_t quarter = index % YF_SUBTILES_A_HALF - 1;
    const int32_t y = yf_min(((r.y0 + r.y1) / 2 + 3) & ~3, r.y1);
    x = yf_min(r.x0 + YF_SUBTILE_SIDE / 2, r.x1);
    const yf_region within = {quarter & 1 ? x : r.x0, quarter & 2 ? y : r.y0,
                              quarter & 1 ? r.x1 : x, quarter & 2 ? r.y1 : y};
    return quarter < 0 ? r : within;
}

/* The pixels that are sampled for those of a subtile: whole spans, and any halo. */
YF_INLINE yf_region yf_sampled_pixels(YF_LOCAL const yf_pass *pass, yf_region pixels)
{
    pixels.x0 = yf_max(pixels.x0 - 4 * yf_subsamples(pass), 0);
    pixels.x1 = (pixels.x1 + 3) & ~3;
    return pixels;
}

YF_INLINE yf_probe yf_probe_at(YF_LOCAL const yf_block *block, int32_t index)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_region r = yf_sampled_pixels(pass, yf_subtile_pixels(block, index / YF_PROBES));
    const yf_source_point point =
        yf_warped_point(pass, r.x0 + (r.x1 - 1 - r.x0) * (index % 3) / 2,
                        r.y0 + (r.y1 - 1 - r.y0) * (index % YF_PROBES / 3) / 2);
    const yf_probe probe = {{yf_whole(point.at[0]), yf_whole(point.at[1])}};
    return probe;
}

/* The luma samples around the probes, with a margin: for rounding, and for the bulge of a map
 * between them. It is empty if none has a position. */
YF_INLINE yf_region yf_bounds_of(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_probe *probes)
{
    const int32_t margin = pass->mapping == YF_REMAP ? 2 : 1, far = 0x7f000000;
    yf_region bounds = {far, far, -far, -far};
    YF_UNROLLED (i, YF_PROBES) {
        const yf_probe probe = probes[i];
        const yf_region grown = {yf_min(bounds.x0, probe.at[0]), yf_min(bounds.y0, probe.at[1]),
                                 yf_max(bounds.x1, probe.at[0]), yf_max(bounds.y1, probe.at[1])};
        if (probe.at[0] != YF_NO_PROBE)
            bounds = grown;
    }
    const yf_region padded = {bounds.x0 - margin, bounds.y0 - margin, bounds.x1 + 1 + margin,
                              bounds.y1 + 1 + margin};
    return padded;
}

YF_INLINE void yf_plan_steps(YF_LOCAL const yf_pass *pass, yf_region pixels,
                             YF_LOCAL yf_subtile *subtile)
{
    YF_UNROLLED (a, 2) {
        const int64_t first = yf_warp_position(pass, true, a, pixels.x0, pixels.y0);
        subtile->steps[a][0] = yf_warp_position(pass, true, a, pixels.x0 + 1, pixels.y0) - first;
        subtile->steps[a][1] = yf_warp_position(pass, true, a, pixels.x0, pixels.y0 + 1) - first;
        subtile->steps[a][2] = first;
    }
}

/* Whether a perspective's divisor changes so little over the pixels that their corners bound them,
 * and that floats can find their positions. */
YF_INLINE bool yf_is_gentle(YF_LOCAL const yf_pass *pass, yf_region pixels)
{
#ifdef YF_NO_DOUBLES
    return false;
#else
    YF_LOCAL const double *last = pass->warp + 6;
    return fabs(last[0]) * (pixels.x1 - pixels.x0) + fabs(last[1]) * (pixels.y1 - pixels.y0) <
           0.5 * fabs(last[0] * pixels.x0 + last[1] * pixels.y0 + last[2]);
#endif
}

YF_INLINE void yf_plan_projection(YF_LOCAL const yf_pass *pass, yf_region pixels,
                                  YF_LOCAL yf_subtile *subtile)
{
#ifndef YF_NO_DOUBLES
    YF_LOCAL const double *m = pass->warp;
    double firsts[3];
    YF_UNROLLED (row, 3)
        firsts[row] = m[(int64_t)row * 3] * pixels.x0 + m[row * 3 + 1] * pixels.y0 + m[row * 3 + 2];
    const double scale = yf_inverse(firsts[2]);
    YF_UNROLLED (column, 3) {
        const double w = column < 2 ? m[6 + column] : firsts[2];
        subtile->projection.terms[2][column] = (float)(w * scale);
        YF_UNROLLED (a, 2)
            subtile->projection.terms[a][column] =
                (float)(((column < 2 ? m[3 * a + column] : firsts[a]) - subtile->low[a] * w) *
                        scale) *
                (float)YF_LOCAL_ONE;
    }
#endif
}

/* Whether each of the pixels is an entry of the map, and those of a span follow one another. */
YF_INLINE bool yf_lies_on_entries(YF_LOCAL const yf_pass *pass, yf_region pixels)
{
    YF_LOCAL const yf_pass_map *map = &pass->map;
    return map->step[0] == YF_ONE && map->step[1] == YF_ONE && pixels.x1 <= pass->picture.x1 &&
           (uint32_t)(map->origin[0] | map->origin[1]) == 0;
}

/* A remap's matrix only scales, turns and mirrors, so each stored axis follows one coordinate. */
YF_INLINE void yf_plan_look_up(YF_LOCAL const yf_pass *pass, yf_region pixels,
                               YF_LOCAL yf_subtile *subtile)
{
    YF_LOCAL const yf_pass_map *map = &pass->map;
    YF_LOCAL yf_look_up *up = &subtile->look_up;
    uint32_t bits = (uint32_t)map->entry_bytes - 4;
    YF_UNROLLED (a, 2) {
        const int32_t u = yf_warp_entry(pass, 3 * a) == 0.0F;
        const float scale = yf_warp_entry(pass, 3 * a + u);
        const int32_t base =
            (int32_t)(((float)subtile->low[a] - yf_warp_entry(pass, 3 * a + 2)) / scale);
        const int64_t start =
            yf_warp_position(pass, true, a, base, base) - subtile->low[a] * YF_ONE;
        up->entries[a] =
            map->at[u] + yf_map_offset(map, u,
                                       yf_whole(map->origin[0]) + pixels.x0 - pass->picture.x0,
                                       yf_whole(map->origin[1]) + pixels.y0 - pass->picture.y0);
        up->pitch[a] = map->pitch[u];
        up->base[a] = (float)base;
        up->scale[a] = scale * (float)YF_LOCAL_ONE;
        up->start[a] = (float)start * (0x1p-32F * (float)YF_LOCAL_ONE);
        up->end[a] = (float)(subtile->extent[a] * YF_LOCAL_ONE);
        bits |= (uint32_t)up->entries[a] | (uint32_t)up->pitch[a];
    }
    up->entry_bytes = map->entry_bytes;
    up->has_vectors = bits % 16 == 0;
}

/* Lays out the cache for the subtile's `low` and `extent`, and the views into it. */
YF_INLINE void yf_plan_views(YF_LOCAL const yf_block *block, YF_LOCAL yf_subtile *subtile)
{
    const int32_t before = yf_tap_reach() - 1, after = yf_tap_reach() + 1;
    int32_t zero[2][2], begin[2][2], end[2][2]; /* by grid and axis */
    YF_UNROLLED (a, 2) {
        YF_LOCAL const yf_axis *chroma = &block->plan.pass.axis[1][a];
        const int32_t low = subtile->low[a], most = subtile->extent[a] - 1;
        const int32_t shift = chroma->step != YF_ONE,
                      halves = shift | (chroma->shift & !yf_is_cubic());
        subtile->chroma.shift[a] = shift;
        subtile->chroma.offset[a] = (int32_t)(chroma->origin >> (32 - YF_LOCAL_BITS));
        YF_UNROLLED (grid, 2) {
            zero[grid][a] = (grid ? low >> halves : low) - before;
            begin[grid][a] = zero[grid][a] - (grid && chroma->origin < 0);
            end[grid][a] = (grid ? (low + most) >> halves : low + most) + after;
        }
    }
    const yf_region taps[2] = {{begin[0][0], begin[0][1], end[0][0], end[0][1]},
                               {begin[1][0], begin[1][1], end[1][0], end[1][1]}};
    yf_plan_cache(block, taps, &subtile->cache);
    YF_UNROLLED (p, YF_CACHE_PLANES) {
        const yf_cached_plane plane = subtile->cache.planes[p];
        const int32_t *first = zero[p == YF_PAIR_PLANE];
        subtile->views[p].origin = plane.offset + (first[0] - plane.x) * yf_tap_bytes(p) +
                                   (first[1] - plane.y) * plane.pitch;
        subtile->views[p].pitch = plane.pitch;
    }
}

/* The quickest kind for a cached subtile that is well inside. Floats are too coarse for the curve
 * of tone mapping, and for the ties of the nearest filter. */
YF_INLINE int32_t yf_plan_inside(YF_LOCAL const yf_pass *pass, yf_region pixels,
                                 YF_LOCAL yf_subtile *subtile)
{
    if (pass->mapping == YF_AFFINE)
        return YF_IS_STEPPED;
    if (pass->transfer || pass->filter == YF_FILTER_NEAREST)
        return YF_IS_CACHED;
    if (pass->mapping == YF_PERSPECTIVE && yf_is_gentle(pass, pixels)) {
        yf_plan_projection(pass, pixels, subtile);
        return YF_IS_PROJECTED;
    }
    if (pass->mapping == YF_REMAP && yf_lies_on_entries(pass, pixels)) {
        yf_plan_look_up(pass, pixels, subtile);
        return YF_IS_LOOKED_UP;
    }
    return YF_IS_CACHED;
}

/* Finds the source that `own` pixels read, and returns the kind of their subtile. */
YF_INLINE int32_t yf_plan_source(YF_LOCAL const yf_block *block, yf_region own,
                                 YF_LOCAL const yf_probe *probes, YF_LOCAL yf_subtile *subtile)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_region pixels = yf_sampled_pixels(pass, own), picture = pass->picture;
    if (!yf_meets_picture(pass, pixels.x0, own.y0, own.x1 - pixels.x0, own.y1 - own.y0))
        return YF_IS_PADDING;
    if (pass->mapping == YF_AFFINE)
        yf_plan_steps(pass, pixels, subtile);
    const yf_region bounds = yf_bounds_of(pass, probes);
    const int32_t reach = yf_tap_reach(), margin = pass->replicate ? 0 : reach;
    bool is_inside = (pixels.x0 >= picture.x0) & (own.y0 >= picture.y0) & (own.x1 <= picture.x1) &
                     (own.y1 <= picture.y1);
    bool is_outside = false, is_small = true;
    YF_UNROLLED (a, 2) {
        const int32_t last = pass->axis[0][a].last;
        const int32_t from = a ? bounds.y0 : bounds.x0, to = a ? bounds.y1 : bounds.x1;
        const int32_t low = yf_clamp(from, -margin, last + margin) & ~1;
        subtile->low[a] = low;
        subtile->extent[a] = yf_clamp(to, 1 - margin, last + margin + 1) - low;
        is_small &= (from < to) & (subtile->extent[a] <= YF_LOCAL_REACH);
        is_inside &= (from >= 2 * reach) & (to <= last + 1 - reach);
        is_outside |= (to <= -reach) | (from >= last + reach);
    }
    if (is_outside && !pass->replicate &&
        (pass->mapping == YF_AFFINE ||
         (pass->mapping == YF_PERSPECTIVE && yf_is_gentle(pass, pixels))))
        return YF_IS_PADDING;
    if (!is_small || (pass->map.period && !is_inside))
        return YF_IS_UNCACHED;
    yf_plan_views(block, subtile);
    if (subtile->cache.size > yf_cache_room())
        return subtile->cache.size <= 4 * yf_cache_room() ? YF_IS_EMPTY : YF_IS_UNCACHED;
    return is_inside ? yf_plan_inside(pass, pixels, subtile) : YF_IS_CACHED;
}

YF_INLINE void yf_plan_subtile(YF_LOCAL const yf_block *block, int32_t index,
                               YF_LOCAL const yf_probe *probes, YF_LOCAL yf_subtile *subtile)
{
    const yf_region pixels = yf_subtile_pixels(block, index);
    const int32_t spans = yf_subsampled(pixels.x1 - pixels.x0, 2);
    const int32_t team = spans > 8 || yf_mixes() ? 16 : spans > 4 ? 8 : 4;
    subtile->pixels = pixels;
    subtile->left = yf_sampled_pixels(&block->plan.pass, pixels).x0;
    subtile->spans = yf_stores_together() || yf_mixes() ? team : yf_max(spans, 1);
    subtile->inverse = yf_quotient(0x10000, subtile->spans) + 1;
    int32_t kind = YF_IS_EMPTY;
    if (pixels.x0 < pixels.x1 && pixels.y0 < pixels.y1) {
        kind = yf_plan_source(block, pixels, probes, subtile);
        if (kind == YF_IS_EMPTY && index % YF_SUBTILES_A_HALF) /* a quarter cannot be divided */
            kind = YF_IS_UNCACHED;
    }
    subtile->kind = kind;
}

#endif
