/* How the tile of a warp falls into parts, and what each reads. Affine positions advance in fixed
 * point, which is exact where floats are not, and fast where doubles are not. */
#ifndef YF_SAMPLE_PARTS_H
#define YF_SAMPLE_PARTS_H

#include "gpu/kernels/place.h"
#include "gpu/kernels/sample/cutout.h"
#include "gpu/kernels/subsample.h"

/* Each half of the tile is one part or, if its cutout is too large, the four that follow it. */
enum { YF_PARTS_A_HALF = 5, YF_PARTS = 2 * YF_PARTS_A_HALF };

typedef struct __attribute__((aligned(16))) yf_part {
    yf_spots spots;
    int64_t steps[2][2]; /* of an affine warp: by axis, then across and down */
    int64_t corner[2];   /* at the first pixel, which is that of any margin */
    yf_cutout cutout;
    bool is_copied; /* the cutout has room */
    bool is_inside; /* it is all picture, and all its taps exist */
    bool is_pad;    /* none do */
} yf_part;

YF_INLINE bool yf_is_affine(YF_LOCAL const yf_pass *pass)
{
    return yf_is_usual() || pass->mapping == YF_AFFINE;
}

YF_INLINE int32_t yf_warp_filter(YF_LOCAL const yf_pass *pass)
{
    return yf_is_usual() ? (int32_t)YF_FILTER_LINEAR : pass->filter;
}

/* The pieces that a cutout may take. Shares of chroma follow them. */
YF_INLINE int32_t yf_cutout_room(void)
{
    const int32_t shares = YF_BLOCK_THREADS / 32 * (int32_t)(sizeof(yf_shares) / sizeof(yf_piece));
    return yf_mixes() ? YF_CUTOUT_PIECES - shares : YF_CUTOUT_PIECES;
}

YF_INLINE yf_region yf_part_pixels(YF_LOCAL const yf_block *block, int32_t index)
{
    YF_LOCAL const yf_kernel_plan *plan = &block->plan;
    yf_region r = {block->x, block->y, yf_min(block->x + plan->tiling.width, plan->pass.width),
                   yf_min(block->y + plan->tiling.height, plan->pass.height)};
    int32_t x = yf_min(r.x0 + YF_SAMPLE_PART - 4 * yf_subsamples(&plan->pass), r.x1);
    r.x0 = index < YF_PARTS_A_HALF ? r.x0 : x;
    r.x1 = index < YF_PARTS_A_HALF ? x : r.x1;
    const int32_t quarter = index % YF_PARTS_A_HALF - 1;
    const int32_t y = yf_min(((r.y0 + r.y1) / 2 + 3) & ~3, r.y1);
    x = yf_min(r.x0 + YF_SAMPLE_PART / 2, r.x1);
    const yf_region within = {quarter & 1 ? x : r.x0, quarter & 2 ? y : r.y0,
                              quarter & 1 ? r.x1 : x, quarter & 2 ? r.y1 : y};
    return quarter < 0 ? r : within;
}

/* The luma pixels that the corners of a part fall in, which bound those of the rest. If the horizon
 * runs through the part, there are no bounds. */
YF_INLINE yf_region yf_bounds_of(YF_LOCAL const yf_pass *pass, yf_region pixels)
{
    yf_region bounds = {0x7fffffff, 0x7fffffff, -0x7fffffff, -0x7fffffff};
    YF_UNROLLED (i, 4) {
        const int32_t x = i & 1 ? pixels.x1 - 1 : pixels.x0, y = i & 2 ? pixels.y1 - 1 : pixels.y0;
        const int32_t across = yf_whole(yf_place(pass, yf_is_affine(pass), 0, x, y)),
                      down = yf_whole(yf_place(pass, yf_is_affine(pass), 1, x, y));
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

YF_INLINE void yf_plan_part(YF_LOCAL const yf_block *block, yf_region pixels,
                            YF_LOCAL yf_part *part)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t reach = yf_warp_filter(pass) == YF_FILTER_CUBIC ? 2 : 1;
    if (yf_subsamples(pass)) /* with its margin */
        pixels.x0 = yf_max(pixels.x0 - 4, 0);
    const yf_region bounds = yf_bounds_of(pass, pixels);
    int32_t low[2] = {bounds.x0, bounds.y0}, high[2] = {bounds.x1, bounds.y1};
    bool is_inside = (pixels.x0 >= pass->picture.x0) & (pixels.y0 >= pass->picture.y0) &
                     (pixels.x1 <= pass->picture.x1) & (pixels.y1 <= pass->picture.y1);
    bool is_small = true, is_outside = false;
    YF_UNROLLED (a, 2) {
        if (yf_is_affine(pass)) {
            const int64_t corner = yf_place(pass, true, a, pixels.x0, pixels.y0);
            part->corner[a] = corner;
            part->steps[a][0] = yf_place(pass, true, a, pixels.x0 + 1, pixels.y0) - corner;
            part->steps[a][1] = yf_place(pass, true, a, pixels.x0, pixels.y0 + 1) - corner;
        }
        const int32_t last = pass->axis[0][a].last;
        is_small &= (low[a] > -(1 << 20)) & (high[a] < 1 << 20);
        is_inside &= (low[a] >= 2 * reach) & (high[a] < last - 1 - 2 * reach) &
                     (pass->axis[1][a].shift == (int32_t)yf_repeats());
        is_outside |= (high[a] < -4) | (low[a] > last + 3);
        low[a] = yf_clamp(low[a] - 1, 0, last); /* with a margin for rounding */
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
    part->is_pad =
        (is_outside && is_small && !pass->replicate) ||
        !yf_meets_picture(pass, pixels.x0, pixels.y0, pixels.x1 - pixels.x0, pixels.y1 - pixels.y0);
    if (is_small && !part->is_pad)
        yf_plan_cutout(block, samples, &part->cutout);
    else
        part->cutout.size = 0x7fffffff;
    part->is_copied = part->cutout.size <= yf_cutout_room();
    part->is_inside = is_inside && (reach == 1 || (!yf_repeats() && part->is_copied));
}

#endif
