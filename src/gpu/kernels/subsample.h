/* Chroma subsampling in gather, sample and separable. A block computes some whole rows, a span for
 * each thread. Each thread stores its luma, and puts its horizontally filtered chroma in shared
 * memory. After a barrier the block filters that vertically and stores it.
 *
 * Co-sited chroma also weighs the pixel to its left, which may belong to the tile before. So the
 * last thread of each row's team stores nothing, and computes the halo: the span before the
 * first. */
#ifndef YF_SUBSAMPLE_H
#define YF_SUBSAMPLE_H

#include "gpu/kernels/span.h"

/* What each of 32 spans contributes to its own two chroma pairs, and to the first pair of the next
 * span. */
typedef struct yf_chroma_sums {
    yf_float4 own[32];
    yf_float2 next[32];
} yf_chroma_sums;

/* The x of the span that a team's `lane` computes, in a row that begins at `left`. */
YF_INLINE int32_t yf_span_x(YF_LOCAL const yf_pass *pass, int32_t left, int32_t lane, int32_t team)
{
    return yf_subsamples(pass) && lane == team - 1 ? yf_max(left - 4, 0) : left + 4 * lane;
}

/* Filters the chroma of the finished span at `x` horizontally. Beyond the sides of the destination,
 * the nearest pixel is repeated. */
YF_INLINE void yf_sum_chroma(YF_LOCAL const yf_pass *pass, int32_t x, const yf_pixel_span *span,
                             int32_t lane, YF_LOCAL yf_chroma_sums *sums)
{
    const float left = pass->average[0] == YF_AVERAGE_COSITED ? 0.25F : 0.0F, right = 0.5F - left;
    yf_float4 own;
    yf_float2 next;
    YF_UNROLLED (c, 2) {
        const float *v = span->v[1 + c];
        own.v[c] = (x ? 0.5F : 0.5F + left) * v[0] + right * (x + 1 < pass->width ? v[1] : v[0]);
        own.v[2 + c] = left * v[1] + 0.5F * v[2] + right * (x + 3 < pass->width ? v[3] : v[2]);
        next.v[c] = left * v[3];
    }
    sums->own[lane] = own;
    sums->next[lane] = next;
}

/* Does thread `t`'s part of storing the chroma of `pixels`. Each row has `team` spans in `sums`,
 * whose elements are `stride` bytes apart. */
YF_INLINE void yf_store_chroma(YF_LOCAL const yf_block *block, yf_region pixels, int32_t team,
                               int32_t t, YF_LOCAL const yf_chroma_sums *sums, int32_t stride)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t shift = pass->average[1] != YF_KEEP, lane = t % team;
    const int32_t x = pixels.x0 + 4 * lane, y = (pixels.y0 >> shift) + t / team;
    const int32_t bottom = yf_subsampled(pixels.y1, shift);
    if (y - t % 32 / team >= bottom || (yf_is_aligned() && (y >= bottom || x >= pixels.x1)))
        return;
    const yf_mean down = yf_mean_at(pass->average[1], yf_min(y, bottom - 1), pass->height);
    float pairs[4] = {0};
    YF_UNROLLED (tap, 2) {
        const uint32_t first = (uint32_t)((down.pixel[tap] - pixels.y0) * team);
        YF_LOCAL const yf_chroma_sums *row =
            (YF_LOCAL const yf_chroma_sums *)((YF_LOCAL const uint8_t *)sums +
                                              (int64_t)((int32_t)(first / 32) * stride));
        const yf_float4 four = row->own[first % 32 + (uint32_t)lane];
        const yf_float2 before = row->next[first % 32 + (uint32_t)((lane + team - 1) % team)];
        YF_UNROLLED (i, 4)
            pairs[i] += down.weight[tap] * (i < 2 && x ? four.v[i] + before.v[i % 2] : four.v[i]);
    }
    yf_write_pairs(block, pairs, yf_target_at(x, y, (pixels.x1 + 1) & ~1, bottom, team));
}

#endif
