/* The source position of a pixel of a warp, its taps, and their weighted sum. */
#ifndef YF_SAMPLE_TAPS_H
#define YF_SAMPLE_TAPS_H

#include "gpu/kernels/sample/subtiles.h"

/* How a subtile is sampled. Callers pass constant flags, so each combination is compiled
 * separately. */
typedef struct sampling {
    YF_LOCAL const yf_subtile *subtile;
    YF_LOCAL const yf_vector *vectors;
    bool is_cached, is_inside;
    int taps; /* along an axis: 2, or 4 for a cubic warp inside the frame */
} sampling;

YF_INLINE bool reads(YF_LOCAL const yf_pass *pass, int component)
{
    if (component == 3 && yf_dst_channels() != 4)
        return false;
    return yf_is_sdr_420() ? component < 3 : pass->src.components >> component & 1;
}

YF_INLINE int64_t position_of(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_subtile *subtile,
                              int a, int32_t x, int32_t y)
{
    if (!yf_is_affine(pass))
        return yf_warp_position(pass, false, a, x, y);
    const int32_t left = yf_subsamples(pass) ? yf_max(subtile->targets.pixels.x0 - 4, 0)
                                             : subtile->targets.pixels.x0;
    return subtile->corner[a] + subtile->steps[a][0] * (uint32_t)(x - left) +
           subtile->steps[a][1] * (uint32_t)(y - subtile->targets.pixels.y0);
}

YF_INLINE int64_t chroma_position(YF_LOCAL const yf_pass *pass, int a, int64_t position)
{
    YF_LOCAL const yf_axis *chroma = &pass->axis[1][a];
    return chroma->origin +
           (position >> (yf_is_sdr_420() ? !yf_repeats() : chroma->step != YF_ONE));
}

/* The taps along one axis. Samples are summed times YF_WORD_SCALE, which can be 2^-149. No float is
 * large enough to undo that, so the horizontal and the vertical weights each undo a part of it. */
typedef struct axis_taps {
    int32_t first;
    float weight[4];
} axis_taps;

/* What the weights along axis `a` add up to. */
YF_INLINE float unit_of(int a) { return a ? (float)(0x1p-32F / YF_WORD_SCALE) : 0x1p32F; }

YF_INLINE axis_taps linear_taps(int a, int32_t first, float second_weight)
{
    const axis_taps taps = {first, {unit_of(a) - second_weight, second_weight}};
    return taps;
}

/* The linear or cubic taps at a position where none needs clamping. The cubic has a = -0.75. */
YF_INLINE axis_taps taps_inside(sampling how, int a, int64_t position)
{
    if (how.taps == 2)
        return linear_taps(a, yf_whole(position),
                           (float)(uint32_t)position * (unit_of(a) * 0x1p-32F));
    const float after = yf_fraction(position), before = 1.0F - after;
    const float outer = -0.75F * unit_of(a) * after * before;
    const float third = ((1.5F - 1.25F * after) * after + 0.75F) * after * unit_of(a);
    const axis_taps taps = {yf_whole(position) - 1,
                            {outer * before, unit_of(a) - outer - third, third, outer * after}};
    return taps;
}

/* The linear taps of repeated chroma. Where both read the same sample, the first takes all the
 * weight. */
YF_INLINE axis_taps repeated_taps(int a, int64_t position)
{
    const int32_t tap = yf_whole(position);
    return linear_taps(a, tap >> 1, tap & 1 ? yf_fraction(position) * unit_of(a) : 0.0F);
}

/* Filters one component, or a pair. A pair of bytes is filtered as its low byte and as the whole
 * 16-bit word, which saves extracting the high byte. That is recovered from the difference at the
 * end. */
YF_INLINE void filter_taps(YF_LOCAL const yf_block *block, sampling how, int component,
                           int components, axis_taps across, axis_taps down, float *values)
{
    const yf_cached_view view =
        yf_cached_view_of(block, component, how.is_cached, &how.subtile->cache, how.vectors);
    const yf_src_view source = view.source;
    const int32_t first = down.first * source.y_stride + across.first * source.x_stride;
    const int32_t right = how.is_inside || across.weight[1] != 0.0F ? source.x_stride : 0;
    const int32_t below = how.is_inside || down.weight[1] != 0.0F ? source.y_stride : 0;
    const uint32_t mask =
        YF_WORD_BYTES == 1 ? 0xff : yf_component_mask(&block->plan.pass.src, component);
    YF_UNROLLED (r, how.taps) {
        float row[2];
        YF_UNROLLED (i, how.taps) {
            const uint32_t word =
                yf_view_word(&view, first + r * below, i * right, components * YF_WORD_BYTES);
            const uint32_t both[2] = {YF_WORD_BYTES * components == 1 ? word : word & mask,
                                      YF_WORD_BYTES == 1 ? word : word >> 16 & mask};
            YF_UNROLLED (c, components) {
                const float term = across.weight[i] * yf_scaled_word(both[c]);
                row[c] = i ? row[c] + term : term;
            }
        }
        YF_UNROLLED (c, components)
            values[c] = r ? values[c] + down.weight[r] * row[c] : down.weight[r] * row[c];
    }
    if (components == 2 && YF_WORD_BYTES == 1)
        values[1] = (values[1] - values[0]) * 0x1p-8F;
}

YF_INLINE void clear_components(int component, int components, yf_pixel_span *span)
{
    YF_UNROLLED (i, 4 * components)
        span->v[component + i / 4][i % 4] = 0.0F;
}

#endif
