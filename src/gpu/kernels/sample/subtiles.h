/* Divides the tile of a warp into subtiles that fit the cache, and finds the source that each
 * reads. Affine positions advance in fixed point, which is more exact than floats and faster than
 * doubles. */
#ifndef YF_KERNELS_SAMPLE_SUBTILES_H
#define YF_KERNELS_SAMPLE_SUBTILES_H

#include "gpu/kernels/position.h"
#include "gpu/kernels/sample/cache.h"
#include "gpu/kernels/subsample.h"

/* Each half of the tile has five entries: the whole half, and then its four quarters. The quarters
 * are used only if the half's source does not fit in the cache. */
enum { YF_SUBTILES_A_HALF = 5, YF_SUBTILES = 2 * YF_SUBTILES_A_HALF };

typedef struct __attribute__((aligned(16))) yf_subtile {
    yf_targets targets;
    int64_t steps[2][2]; /* of an affine warp: by axis, then across and down */
    int64_t corner[2];   /* the position of the first pixel, or of its halo */
    yf_cache cache;
    bool is_cached; /* its source fits in the cache */
    bool is_inside; /* it has no padding, and all its taps are in the frame */
    bool is_pad;    /* it is all padding */
} yf_subtile;

YF_INLINE bool yf_is_affine(YF_LOCAL const yf_pass *pass)
{
    return yf_is_sdr_420() || pass->mapping == YF_AFFINE;
}

YF_INLINE int32_t yf_warp_filter(YF_LOCAL const yf_pass *pass)
{
    return yf_is_sdr_420() ? (int32_t)YF_FILTER_LINEAR : pass->filter;
}

/* How many vectors the cache can hold. With YF_TRAIT_MIX the chroma sums take the end of it. */
YF_INLINE int32_t yf_cache_room(void)
{
    const int32_t sums =
        YF_BLOCK_THREADS / 32 * (int32_t)(sizeof(yf_chroma_sums) / sizeof(yf_vector));
    return yf_mixes() ? YF_CACHE_VECTORS - sums : YF_CACHE_VECTORS;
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

/* The bounding box, in luma pixels, of a subtile's four corners in the source, which also bounds
 * the pixels between them. If a perspective's horizon crosses the subtile, the box is unbounded. */
YF_INLINE yf_region yf_bounds_of(YF_LOCAL const yf_pass *pass, yf_region pixels)
{
    yf_region bounds = {0x7fffffff, 0x7fffffff, -0x7fffffff, -0x7fffffff};
    YF_UNROLLED (i, 4) {
        const int32_t x = i & 1 ? pixels.x1 - 1 : pixels.x0, y = i & 2 ? pixels.y1 - 1 : pixels.y0;
        const int32_t across = yf_whole(yf_warp_position(pass, yf_is_affine(pass), 0, x, y)),
                      down = yf_whole(yf_warp_position(pass, yf_is_affine(pass), 1, x, y));
        const yf_region grown = {yf_min(bounds.x0, across), yf_min(bounds.y0, down),
                                 yf_max(bounds.x1, across), yf_max(bounds.y1, down)};
        bounds = grown;
        if (!yf_is_affine(pass) &&
            yf_is_ahead(pass, x, y) != yf_is_ahead(pass, pixels.x0, pixels.y0))
            bounds.x0 = -0x7fffffff;
    }
    return bounds;
}

YF_INLINE int32_t yf_sample_near(YF_LOCAL const yf_axis *axis, int32_t pixel, int32_t taps)
{
    return yf_tap_sample(axis, yf_whole(axis->origin + pixel * axis->step) + taps);
}

/* Finds the source rectangle that `pixels` read, and from it the fastest way to sample them. */
YF_INLINE void yf_plan_subtile(YF_LOCAL const yf_block *block, yf_region pixels,
                               YF_LOCAL yf_subtile *subtile)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t reach = yf_warp_filter(pass) == YF_FILTER_CUBIC ? 2 : 1;
    if (yf_subsamples(pass)) /* the halo is sampled too */
        pixels.x0 = yf_max(pixels.x0 - 4, 0);
    const yf_region bounds = yf_bounds_of(pass, pixels);
    int32_t low[2] = {bounds.x0, bounds.y0}, high[2] = {bounds.x1, bounds.y1};
    bool is_inside = (pixels.x0 >= pass->picture.x0) & (pixels.y0 >= pass->picture.y0) &
                     (pixels.x1 <= pass->picture.x1) & (pixels.y1 <= pass->picture.y1);
    bool is_small = true, is_outside = false;
    YF_UNROLLED (a, 2) {
        if (yf_is_affine(pass)) {
            const int64_t corner = yf_warp_position(pass, true, a, pixels.x0, pixels.y0);
            subtile->corner[a] = corner;
            subtile->steps[a][0] =
                yf_warp_position(pass, true, a, pixels.x0 + 1, pixels.y0) - corner;
            subtile->steps[a][1] =
                yf_warp_position(pass, true, a, pixels.x0, pixels.y0 + 1) - corner;
        }
        const int32_t last = pass->axis[0][a].last;
        is_small &= (low[a] > -(1 << 20)) & (high[a] < 1 << 20);
        is_inside &= (low[a] >= 2 * reach) & (high[a] < last - 1 - 2 * reach) &
                     (pass->axis[1][a].shift == (int32_t)yf_repeats());
        is_outside |= (high[a] < -4) | (low[a] > last + 3);
        low[a] = yf_clamp(low[a] - 1, 0, last); /* one more on each side, for rounding */
        high[a] = yf_clamp(high[a] + 1, 0, last);
        is_small &= high[a] - low[a] < 4096;
    }
    yf_region samples[2];
    YF_UNROLLED (grid, 2) {
        YF_LOCAL const yf_axis *axis = pass->axis[grid];
        const yf_region box = {yf_sample_near(&axis[0], low[0], 1 - reach),
                               yf_sample_near(&axis[1], low[1], 1 - reach),
                               yf_sample_near(&axis[0], high[0], reach + grid),
                               yf_sample_near(&axis[1], high[1], reach + grid)};
        samples[grid] = box;
    }
    subtile->is_pad =
        (is_outside && is_small && !pass->replicate) ||
        !yf_meets_picture(pass, pixels.x0, pixels.y0, pixels.x1 - pixels.x0, pixels.y1 - pixels.y0);
    if (is_small && !subtile->is_pad)
        yf_plan_cache(block, samples, &subtile->cache);
    else
        subtile->cache.size = 0x7fffffff;
    subtile->is_cached = subtile->cache.size <= yf_cache_room();
    subtile->is_inside = is_inside && (reach == 1 || (!yf_repeats() && subtile->is_cached));
}

#endif
