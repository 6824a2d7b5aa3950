/* Divides the tile of a warp into subtiles that fit the cache, finds the source that each reads,
 * and chooses how its positions are found.
 *
 * The cache of a subtile serves a rectangle of luma positions whose taps all lie inside the frame.
 * A local position counts from that rectangle's corner, in 32-bit fixed point. */
#ifndef YF_KERNELS_SAMPLE_SUBTILES_H
#define YF_KERNELS_SAMPLE_SUBTILES_H

#include "gpu/kernels/position.h"
#include "gpu/kernels/sample/cache.h"
#include "gpu/kernels/subsample.h"

/* The whole tile comes first. Each half follows, and after it its four quarters. Parts are used
 * only if the source of their whole does not fit in the cache. */
enum { YF_SUBTILES_A_HALF = 5, YF_SUBTILES = 1 + 2 * YF_SUBTILES_A_HALF };

/* How many of the subtiles after this one lie within it. */
YF_INLINE int32_t yf_parts_of(int32_t index)
{
    return index == 0                        ? YF_SUBTILES - 1
           : index % YF_SUBTILES_A_HALF == 1 ? YF_SUBTILES_A_HALF - 1
                                             : 0;
}

/* A subtile's source is judged by a grid of 3x3 of its pixels. */
enum { YF_PROBES = 9 };

/* A local position has as many fraction bits as a float, and a sign for chroma's sake. */
enum { YF_LOCAL_BITS = 23, YF_LOCAL_ONE = 1 << YF_LOCAL_BITS, YF_LOCAL_REACH = 250 };

enum {
    YF_IS_EMPTY,    /* it has no pixels, or its parts stand for it */
    YF_IS_PADDING,  /* and nothing else */
    YF_IS_UNCACHED, /* its source is too large, is all border, or cannot be told */

    /* These are cached, and differ in how their local positions are found. */
    YF_IS_STEPPED,   /* they advance in fixed point */
    YF_IS_PROJECTED, /* they are quotients of floats */
    YF_IS_LOOKED_UP, /* each is an entry of the map, or the same blend of a few */
    YF_IS_EXACT,     /* they come from position.h */
};

typedef struct __attribute__((aligned(16))) yf_local_stepping {
    uint32_t first[2], across[2], down[2];
} yf_local_stepping;

/* Along each stored axis of an affine warp: the position of the subtile's first pixel, and what a
 * column and a row add to it, in 32.32 fixed point. That position counts from the cache's corner,
 * and has half the last bit of a local position added, so that truncating it rounds. */
typedef struct yf_stepping {
    int64_t first[2], across[2], down[2];
    yf_local_stepping narrow; /* the same, rounded to local positions */
    bool snaps;               /* the filter is nearest */
} yf_stepping;

/* A local position is `(terms[a][0] * x + terms[a][1] * y + terms[a][2]) / w`, where w is that sum
 * for terms[2], and x and y count from the subtile's first pixel. */
typedef struct yf_projection {
    float terms[3][3];
} yf_projection;

/* Along each stored axis, a local position is `(entry - base) * scale + start`. Taking a nearby
 * base off first is exact, and leaves a number that a float holds closely enough. */
typedef struct yf_look_up {
    uint64_t entries[2]; /* the address of the first one for the subtile's first pixel */
    int32_t down[2];     /* the bytes from there to the pixel below */
    float base[2], scale[2], start[2], end[2];
    int32_t across;   /* the bytes to the next pixel */
    bool has_vectors; /* those of a span are consecutive and aligned, and none is blended */
} yf_look_up;

/* How the taps of a plane of the cache are found from a local luma position. */
typedef struct __attribute__((aligned(16))) yf_cache_view {
    int32_t origin, pitch; /* the offset of the first tap of local position 0, 0 */
    /* What yf_weight_unit gives. An instruction takes only one constant, so making a weight takes
     * one fewer if this comes from memory. */
    float units[2];
} yf_cache_view;

typedef struct __attribute__((aligned(16))) yf_chroma_grid {
    int32_t shift[2], offset[2]; /* a position among its taps is `(luma >> shift) + offset` */
} yf_chroma_grid;

typedef struct __attribute__((aligned(16))) yf_subtile {
    yf_region pixels;
    int32_t kind;
    int32_t repeats;  /* a bit for each axis along which a linear warp repeats chroma */
    uint32_t ends[2]; /* the local positions that the cache serves lie below these */
    yf_region starts; /* where a span must start to take the cache, which has no padding for it */
    int32_t low[2];   /* the luma position of the cache's corner */
    int32_t left;     /* the x of its first pixel, which is that of the halo if there is one */
    int32_t spans;    /* of a row, with any that are idle */
    bool is_clean;    /* it is plain, and the cache is known to serve all its spans */
    union __attribute__((aligned(16))) {
        yf_stepping stepping;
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

/* What the weights along axis `a` add up to. Samples are summed times YF_WORD_SCALE, which can be
 * 2^-149. No float is large enough to undo that, so each axis undoes a part of it. */
YF_INLINE float yf_weight_unit(int a) { return a ? (float)(0x1p-32F / YF_WORD_SCALE) : 0x1p32F; }

YF_INLINE yf_region yf_subtile_pixels(YF_LOCAL const yf_block *block, int32_t index)
{
    YF_LOCAL const yf_kernel_plan *plan = &block->plan;
    yf_region r = {block->x, block->y, yf_min(block->x + plan->tiling.width, plan->pass.width),
                   yf_min(block->y + plan->tiling.height, plan->pass.height)};
    int32_t x = yf_min(r.x0 + YF_SUBTILE_SIDE - 4 * yf_subsamples(&plan->pass), r.x1);
    r.x0 = index <= YF_SUBTILES_A_HALF ? r.x0 : x;
    r.x1 = index > 0 && index <= YF_SUBTILES_A_HALF ? x : r.x1;
    const int32_t quarter = (index - 1) % YF_SUBTILES_A_HALF - 1;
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

YF_INLINE void yf_plan_stepping(YF_LOCAL const yf_pass *pass, yf_region pixels,
                                YF_LOCAL yf_subtile *subtile)
{
    YF_LOCAL yf_stepping *stepping = &subtile->stepping;
    const int64_t rounding = YF_ONE >> (YF_LOCAL_BITS + 1);
    YF_UNROLLED (a, 2) {
        const int64_t first = yf_warp_position(pass, true, a, pixels.x0, pixels.y0);
        const int64_t across = yf_warp_position(pass, true, a, pixels.x0 + 1, pixels.y0) - first;
        const int64_t down = yf_warp_position(pass, true, a, pixels.x0, pixels.y0 + 1) - first;
        const int64_t start = first - subtile->low[a] * YF_ONE + rounding;
        stepping->first[a] = start;
        stepping->across[a] = across;
        stepping->down[a] = down;
        stepping->narrow.first[a] = (uint32_t)(start >> (32 - YF_LOCAL_BITS));
        stepping->narrow.across[a] = (uint32_t)((across + rounding) >> (32 - YF_LOCAL_BITS));
        stepping->narrow.down[a] = (uint32_t)((down + rounding) >> (32 - YF_LOCAL_BITS));
    }
    stepping->snaps = pass->filter == YF_FILTER_NEAREST;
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

/* Whether the pixels step over whole entries of the map, and none lies beyond the outermost. All
 * then blend their entries by the same weights. */
YF_INLINE bool yf_steps_over_entries(YF_LOCAL const yf_pass *pass)
{
    YF_LOCAL const yf_pass_map *map = &pass->map;
    bool is_so = true;
    YF_UNROLLED (u, 2) {
        const int32_t pixels =
            u ? pass->picture.y1 - pass->picture.y0 : pass->picture.x1 - pass->picture.x0;
        const uint64_t last = (uint64_t)((map->size[u] - 1) * YF_ONE);
        const int64_t down = yf_whole(map->step[1]) * (int64_t)map->pitch[u];
        is_so &= (uint32_t)map->step[u] == 0 && (uint64_t)map->origin[u] <= last &&
                 (uint64_t)(map->origin[u] + (pixels - 1) * map->step[u]) <= last &&
                 down == (int32_t)down;
    }
    return is_so;
}

/* A remap's matrix only scales, turns and mirrors, so each stored axis follows one coordinate. */
YF_INLINE void yf_plan_look_up(YF_LOCAL const yf_pass *pass, yf_region pixels,
                               YF_LOCAL yf_subtile *subtile)
{
    YF_LOCAL const yf_pass_map *map = &pass->map;
    YF_LOCAL yf_look_up *up = &subtile->look_up;
    const int32_t steps[2] = {yf_whole(map->step[0]), yf_whole(map->step[1])};
    uint32_t bits = 0;
    YF_UNROLLED (a, 2) {
        const int32_t u = yf_warp_entry(pass, 3 * a) == 0.0F;
        const float scale = yf_warp_entry(pass, 3 * a + u);
        const int32_t base =
            (int32_t)(((float)subtile->low[a] - yf_warp_entry(pass, 3 * a + 2)) / scale);
        const int64_t start =
            yf_warp_position(pass, true, a, base, base) - subtile->low[a] * YF_ONE;
        up->entries[a] =
            yf_pixel_address(map->at[u]) +
            yf_map_offset(map, u,
                          yf_whole(map->origin[0]) + (pixels.x0 - pass->picture.x0) * steps[0],
                          yf_whole(map->origin[1]) + (pixels.y0 - pass->picture.y0) * steps[1]);
        up->down[a] = map->pitch[u] * steps[1];
        up->base[a] = (float)base;
        up->scale[a] = scale * (float)YF_LOCAL_ONE;
        up->start[a] = (float)start * (0x1p-32F * (float)YF_LOCAL_ONE);
        up->end[a] = (float)subtile->ends[a];
        bits |= (uint32_t)up->entries[a] | (uint32_t)up->down[a];
    }
    up->across = map->entry_bytes * steps[0];
    up->has_vectors =
        bits % 16 == 0 && up->across == 4 && (uint32_t)(map->origin[0] | map->origin[1]) == 0;
}

/* Lays out the cache for the luma positions from the subtile's `low` up to `high`, and the views
 * into it. */
YF_INLINE void yf_plan_views(YF_LOCAL const yf_block *block, const int32_t high[2],
                             YF_LOCAL yf_subtile *subtile)
{
    const int32_t before = yf_tap_reach() - 1, after = yf_tap_reach() + 1;
    int32_t zero[2][2], begin[2][2], end[2][2]; /* by grid and axis */
    int32_t repeats = 0;
    YF_UNROLLED (a, 2) {
        YF_LOCAL const yf_axis *chroma = &block->plan.pass.axis[1][a];
        const int32_t is_halved = chroma->step != YF_ONE,
                      is_repeated = chroma->shift - yf_cached_shift(chroma);
        repeats |= is_repeated << a;
        subtile->ends[a] = (uint32_t)(high[a] - subtile->low[a]) << YF_LOCAL_BITS;
        subtile->chroma.shift[a] = is_halved;
        subtile->chroma.offset[a] = (int32_t)(chroma->origin >> (32 - YF_LOCAL_BITS));
        YF_UNROLLED (grid, 2) {
            const int32_t shift = grid ? is_halved | is_repeated : 0;
            zero[grid][a] = (subtile->low[a] >> shift) - before;
            begin[grid][a] = zero[grid][a] - (grid && chroma->origin < 0);
            end[grid][a] = ((high[a] - 1) >> shift) + after;
        }
    }
    subtile->repeats = repeats;
    const yf_region taps[2] = {{begin[0][0], begin[0][1], end[0][0], end[0][1]},
                               {begin[1][0], begin[1][1], end[1][0], end[1][1]}};
    yf_plan_cache(block, taps, &subtile->cache);
    YF_UNROLLED (p, YF_CACHE_PLANES) {
        const yf_cached_plane plane = subtile->cache.planes[p];
        const int32_t *first = zero[p == YF_PAIR_PLANE];
        const yf_cache_view view = {plane.offset + (first[0] - plane.x) * yf_tap_bytes(p) +
                                        (first[1] - plane.y) * plane.pitch,
                                    plane.pitch,
                                    {yf_weight_unit(0), yf_weight_unit(1)}};
        subtile->views[p] = view;
    }
}

/* The luma position along axis `a` before which the taps of both grids end inside the frame. */
YF_INLINE int32_t yf_inside_end(YF_LOCAL const yf_pass *pass, int a)
{
    YF_LOCAL const yf_axis *chroma = &pass->axis[1][a];
    const int32_t spacing = chroma->step != YF_ONE || chroma->shift ? 2 : 1,
                  after = yf_tap_reach() - 1;
    return yf_min(pass->axis[0][a].last - after,
                  spacing * ((chroma->last >> chroma->shift) - after));
}

/* Chooses the quickest kind for a cached subtile. Floats are too coarse for the curve of tone
 * mapping, and for the ties of the nearest filter. */
YF_INLINE int32_t yf_plan_positions(YF_LOCAL const yf_pass *pass, yf_region pixels,
                                    YF_LOCAL yf_subtile *subtile)
{
    if (pass->mapping == YF_AFFINE)
        return YF_IS_STEPPED;
    if (pass->transfer || pass->filter == YF_FILTER_NEAREST)
        return YF_IS_EXACT;
    if (pass->mapping == YF_PERSPECTIVE && yf_is_gentle(pass, pixels)) {
        yf_plan_projection(pass, pixels, subtile);
        return YF_IS_PROJECTED;
    }
    if (pass->mapping == YF_REMAP && yf_steps_over_entries(pass)) {
        yf_plan_look_up(pass, pixels, subtile);
        return YF_IS_LOOKED_UP;
    }
    return YF_IS_EXACT;
}

/* Whether the traits make it likely that the pass reads whole pixels, and not a plane of YUV. */
YF_INLINE bool yf_expects_colors(void)
{
    return yf_dst_channels() >= 3 || yf_mixes() || yf_dst_type() == YF_DTYPE_F16 ||
           yf_dst_type() == YF_DTYPE_F32 || yf_dst_type() == YF_DTYPE_BF16;
}

/* Whether the pixels have no padding among them, and need nothing that few warps do. */
YF_INLINE bool yf_is_plain(YF_LOCAL const yf_pass *pass, yf_region pixels)
{
    const yf_region picture = pass->picture;
    return yf_is_aligned() && pass->filter != YF_FILTER_NEAREST &&
           (!yf_expects_colors() ||
            (yf_reads_plane(pass, YF_FIRST_PLANE) && yf_reads_plane(pass, YF_PAIR_PLANE))) &&
           pixels.x0 >= picture.x0 && pixels.x1 <= picture.x1 && pixels.y0 >= picture.y0 &&
           pixels.y1 <= picture.y1;
}

/* Finds the source that `pixels` read, and returns the kind of their subtile. */
YF_INLINE int32_t yf_plan_source(YF_LOCAL const yf_block *block, yf_region pixels,
                                 YF_LOCAL const yf_probe *probes, YF_LOCAL yf_subtile *subtile)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    if (!yf_meets_picture(pass, pixels.x0, pixels.y0, pixels.x1 - pixels.x0, pixels.y1 - pixels.y0))
        return YF_IS_PADDING;
    const yf_region bounds = yf_bounds_of(pass, probes);
    const int32_t reach = yf_tap_reach();
    int32_t high[2];
    bool is_outside = false, may_cache = true, is_inside = true;
    YF_UNROLLED (a, 2) {
        const int32_t last = pass->axis[0][a].last;
        const int32_t from = a ? bounds.y0 : bounds.x0, to = a ? bounds.y1 : bounds.x1;
        const int32_t low = yf_clamp(from, 2 * reach, YF_MAX_CROP_EDGE) & ~1;
        subtile->low[a] = low;
        high[a] = yf_min(to, yf_inside_end(pass, a));
        /* Local positions must hold the pixels that miss the cache too, to show that they do. */
        may_cache &= low < high[a] && from >= to - YF_LOCAL_REACH;
        is_inside &= low <= from && high[a] == to;
        is_outside |= to <= -reach || from >= last + reach;
    }
    if (is_outside && !pass->replicate &&
        (pass->mapping == YF_AFFINE ||
         (pass->mapping == YF_PERSPECTIVE && yf_is_gentle(pass, pixels))))
        return YF_IS_PADDING;
    if (pass->mapping == YF_AFFINE)
        yf_plan_stepping(pass, pixels, subtile);
    if (!may_cache)
        return YF_IS_UNCACHED;
    yf_plan_views(block, high, subtile);
    if (subtile->cache.size > yf_cache_room())
        return subtile->cache.size <= 4 * yf_cache_room() ? YF_IS_EMPTY : YF_IS_UNCACHED;
    const int32_t kind = yf_plan_positions(pass, pixels, subtile);
    subtile->is_clean = is_inside && kind <= YF_IS_PROJECTED && yf_is_plain(pass, pixels);
    return kind;
}

YF_INLINE void yf_plan_subtile(YF_LOCAL const yf_block *block, int32_t index,
                               YF_LOCAL const yf_probe *probes, YF_LOCAL yf_subtile *subtile)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_region pixels = yf_subtile_pixels(block, index),
                    sampled = yf_sampled_pixels(pass, pixels);
    const int32_t spans = yf_subsampled(pixels.x1 - pixels.x0, 2);
    const int32_t team = spans > 8 || yf_mixes() ? 16 : spans > 4 ? 8 : 4;
    int32_t kind = YF_IS_EMPTY;
    subtile->is_clean = false;
    if (pixels.x0 < pixels.x1 && pixels.y0 < pixels.y1) {
        kind = yf_plan_source(block, sampled, probes, subtile);
        if (kind == YF_IS_EMPTY && !yf_parts_of(index))
            kind = YF_IS_UNCACHED;
        /* Lanes that work together need rows of at most 16 spans. */
        if (index == 0 && (kind == YF_IS_UNCACHED || yf_stores_together() || yf_mixes()))
            kind = YF_IS_EMPTY;
    }
    subtile->pixels = pixels;
    subtile->kind = kind;
    subtile->left = sampled.x0;
    subtile->spans = yf_stores_together() || yf_mixes() ? team : spans;
    /* A span may reach beyond the destination, but not beyond a map's entries. */
    subtile->starts = pass->picture;
    subtile->starts.x1 =
        kind < YF_IS_STEPPED
            ? 0
            : pass->picture.x1 -
                  (pass->picture.x1 < pass->width || kind == YF_IS_LOOKED_UP ? 3 : 0);
}

#endif
