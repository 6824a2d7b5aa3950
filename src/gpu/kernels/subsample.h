/* From rows of samples in shared memory to YUV whose chroma is averaged over pixels.
 *
 * A row has three slots, each as long as the tile is wide. The tile's first quad is a margin, for
 * the pixel on which co-sited chroma leans. Beyond the grid, samples repeat the nearest. */
#ifndef YF_SUBSAMPLE_H
#define YF_SUBSAMPLE_H

#include "gpu/kernels/quad.h"
#include "gpu/kernels/tile.h"

YF_INLINE bool yf_subsamples(YF_LOCAL const yf_pass *pass)
{
    return !yf_is_plain() && yf_may_be_yuv() && pass->average[0];
}

YF_INLINE void yf_add_margin(YF_LOCAL yf_block *block)
{
    YF_EACH_THREAD (t) {
        if (t == 0) {
            block->x -= 4;
            block->plan.tiling.width += 4;
        }
    }
    yf_barrier();
}

/* A warp stores the luma of row `y`, and leaves each pixel's chroma in place of its samples. The
 * last lane has the margin. */
YF_INLINE void yf_store_luma(YF_LOCAL const yf_block *block, int32_t y, int32_t lane,
                             YF_LOCAL float *row)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL yf_four *quads = (YF_LOCAL yf_four *)row;
    const int32_t count = block->plan.tiling.width >> 2, own = (lane + 1) % 32;
    float luma[1][4] = {{0}};
    if (own < count) {
        yf_four slots[3] = {quads[own]};
        YF_UNROLLED (c, 2)
            if (pass->src.slots & YF_SLOTS_CHROMA)
                slots[1 + c] = quads[(1 + c) * count + own];
        YF_UNROLLED (p, 4) {
            const int32_t x = yf_clamp(block->x + 4 * own + p, 0, pass->width - 1);
            const yf_pixel samples = {{slots[0].v[p], slots[1].v[p], slots[2].v[p]}};
            const yf_pixel pixel = yf_meets_picture(pass, x, y, 1, 1)
                                       ? yf_shade(pass, samples, 1.0F)
                                       : yf_pad_pixel(pass);
            luma[0][p] = pixel.v[0];
            slots[1].v[p] = pixel.v[1];
            slots[2].v[p] = pixel.v[2];
        }
        YF_UNROLLED (c, 2)
            quads[(1 + c) * count + own] = slots[1 + c];
    }
    const int32_t right = yf_min(block->x + 4 * count, pass->width);
    yf_store_plane_quad(block, 1, luma, yf_spot_at(block->x + 4 + 4 * lane, y, right, y + 1, 32));
}

/* Adds eight pixels of a slot, in pairs and by `weight`, to four chroma samples. */
YF_INLINE void yf_add_pairs(YF_LOCAL const float *pixels, float left, float weight, float sums[4])
{
    const yf_four fours[2] = {*(YF_LOCAL const yf_four *)pixels,
                              *(YF_LOCAL const yf_four *)(pixels + 4)};
    float before = pixels[-1];
    YF_UNROLLED_BY (p, 8, 2) {
        const float even = fours[p / 4].v[p % 4], odd = fours[p / 4].v[p % 4 + 1];
        sums[p / 2] += weight * (left * before + 0.5F * even + (0.5F - left) * odd);
        before = odd;
    }
}

/* The block stores the chroma of `count` rows from `top` on, which yf_store_luma has left. */
YF_INLINE void yf_store_chroma(YF_LOCAL const yf_block *block, int32_t top, int32_t count,
                               YF_LOCAL const float rows[][YF_ROW_SAMPLES])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t width = block->plan.tiling.width, shift = pass->average[1] != YF_KEEP;
    const yf_region region = {block->x / 2 + 2, top >> shift,
                              yf_subsampled(yf_min(block->x + width, pass->width), 1),
                              yf_subsampled(yf_min(top + count, pass->height), shift)};
    const float left = pass->average[0] == YF_AVERAGE_COSITED ? 0.25F : 0.0F;
    YF_SHARE_OUT (i, yf_spot_count(region)) {
        const yf_spot spot = yf_spot_in(region, i);
        const yf_mean down = yf_mean_at(pass->average[1], spot.y, pass->height);
        float sums[2][4] = {{0}};
        if (yf_has_quad(spot)) {
            YF_UNROLLED (tap, 4)
                yf_add_pairs(
                    &rows[down.pixel[tap % 2] - top][(1 + tap / 2) * width + 2 * spot.x - block->x],
                    left, down.weight[tap % 2], sums[tap / 2]);
        }
        yf_store_plane_quad(block, 2, sums, spot);
    }
}

#endif
