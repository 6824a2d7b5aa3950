/* Chroma that is averaged over finished pixels. A block makes some whole rows, a quad a thread.
 * Each thread stores its luma, and shares its chroma; after a barrier, the block adds that up.
 *
 * Co-sited chroma leans on the pixel to its left. So the last thread of each row's team stores
 * nothing, and makes the margin: the quad before the first. */
#ifndef YF_SUBSAMPLE_H
#define YF_SUBSAMPLE_H

#include "gpu/kernels/quad.h"

/* What each of 32 quads gives to the two pairs over it, and to the pair that follows. */
typedef struct yf_shares {
    yf_four own[32];
    yf_two next[32];
} yf_shares;

/* Where quad `own` of a team is made, if the first is at `left`. */
YF_INLINE int32_t yf_quad_x(YF_LOCAL const yf_pass *pass, int32_t left, int32_t own, int32_t team)
{
    return yf_subsamples(pass) && own == team - 1 ? yf_max(left - 4, 0) : left + 4 * own;
}

/* For the finished quad at `x`. Beyond the grid, pixels repeat the nearest. */
YF_INLINE void yf_share_chroma(YF_LOCAL const yf_pass *pass, int32_t x, const yf_quad *quad,
                               int32_t lane, YF_LOCAL yf_shares *shares)
{
    const float left = pass->average[0] == YF_AVERAGE_COSITED ? 0.25F : 0.0F, right = 0.5F - left;
    yf_four own;
    yf_two next;
    YF_UNROLLED (c, 2) {
        const float *v = quad->v[1 + c];
        own.v[c] = (x ? 0.5F : 0.5F + left) * v[0] + right * (x + 1 < pass->width ? v[1] : v[0]);
        own.v[2 + c] = left * v[1] + 0.5F * v[2] + right * (x + 3 < pass->width ? v[3] : v[2]);
        next.v[c] = left * v[3];
    }
    shares->own[lane] = own;
    shares->next[lane] = next;
}

/* The part of thread `t` in storing the chroma of `pixels`, whose rows have `team` quads each in
 * `shares`. Those are `stride` bytes apart. */
YF_INLINE void yf_store_chroma(YF_LOCAL const yf_block *block, yf_region pixels, int32_t team,
                               int32_t t, YF_LOCAL const yf_shares *shares, int32_t stride)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t shift = pass->average[1] != YF_KEEP, own = t % team;
    const int32_t x = pixels.x0 + 4 * own, y = (pixels.y0 >> shift) + t / team;
    const int32_t bottom = yf_subsampled(pixels.y1, shift);
    if (y - t % 32 / team >= bottom)
        return;
    const yf_mean down = yf_mean_at(pass->average[1], yf_min(y, bottom - 1), pass->height);
    float pairs[4] = {0};
    YF_UNROLLED (tap, 2) {
        const uint32_t first = (uint32_t)((down.pixel[tap] - pixels.y0) * team);
        YF_LOCAL const yf_shares *row =
            (YF_LOCAL const yf_shares *)((YF_LOCAL const uint8_t *)shares +
                                         (int64_t)((int32_t)(first / 32) * stride));
        const yf_four four = row->own[first % 32 + (uint32_t)own];
        const yf_two before = row->next[first % 32 + (uint32_t)((own + team - 1) % team)];
        YF_UNROLLED (i, 4)
            pairs[i] += down.weight[tap] * (i < 2 && x ? four.v[i] + before.v[i % 2] : four.v[i]);
    }
    yf_write_pairs(block, pairs, yf_spot_at(x, y, (pixels.x1 + 1) & ~1, bottom, team));
}

#endif
