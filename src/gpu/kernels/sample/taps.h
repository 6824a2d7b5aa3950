/* Where a pixel lies in the source, and the blend of its taps. */
#ifndef YF_SAMPLE_TAPS_H
#define YF_SAMPLE_TAPS_H

#include "gpu/kernels/sample/parts.h"

/* How a part is sampled. The flags are constants, so each way has code of its own. */
typedef struct way {
    YF_LOCAL const yf_part *part;
    YF_LOCAL const yf_piece *copy;
    bool is_copied, is_inside;
    int taps; /* along an axis: 2, or inside a cubic warp 4 */
} way;

YF_INLINE bool reads(YF_LOCAL const yf_pass *pass, int component)
{
    if (component == 3 && yf_dst_channels() != 4)
        return false;
    return yf_is_usual() ? component < 3 : pass->src.components >> component & 1;
}

YF_INLINE int64_t position_of(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_part *part, int a,
                              int32_t x, int32_t y)
{
    if (!yf_is_affine(pass))
        return yf_place(pass, false, a, x, y);
    const int32_t left =
        yf_subsamples(pass) ? yf_max(part->spots.pixels.x0 - 4, 0) : part->spots.pixels.x0;
    return part->corner[a] + part->steps[a][0] * (uint32_t)(x - left) +
           part->steps[a][1] * (uint32_t)(y - part->spots.pixels.y0);
}

YF_INLINE int64_t chroma_position(YF_LOCAL const yf_pass *pass, int a, int64_t position)
{
    YF_LOCAL const yf_axis *chroma = &pass->axis[1][a];
    return chroma->origin + (position >> (yf_is_usual() ? !yf_repeats() : chroma->step != YF_ONE));
}

/* The taps along an axis. Samples are summed as tiny words, and the weights across and down
 * together undo that. */
typedef struct span {
    int32_t first;
    float weight[4];
} span;

YF_INLINE float unit_of(int a) { return a ? (float)(0x1p-32F / YF_TINY_WORD) : 0x1p32F; }

YF_INLINE span linear_span(int a, int32_t first, float second_weight)
{
    const span taps = {first, {unit_of(a) - second_weight, second_weight}};
    return taps;
}

YF_INLINE span span_inside(way how, int a, int64_t position)
{
    if (how.taps == 2)
        return linear_span(a, yf_whole(position),
                           (float)(uint32_t)position * (unit_of(a) * 0x1p-32F));
    const float after = yf_fraction(position), before = 1.0F - after;
    const float outer = -0.75F * unit_of(a) * after * before;
    const float third = ((1.5F - 1.25F * after) * after + 0.75F) * after * unit_of(a);
    const span taps = {yf_whole(position) - 1,
                       {outer * before, unit_of(a) - outer - third, third, outer * after}};
    return taps;
}

/* Of two taps that share a repeated sample, the first takes all the weight. */
YF_INLINE span repeated_span(int a, int64_t position)
{
    const int32_t tap = yf_whole(position);
    return linear_span(a, tap >> 1, tap & 1 ? yf_fraction(position) * unit_of(a) : 0.0F);
}

/* Blends one component, or a pair. Two bytes are summed as one word, less the first. */
YF_INLINE void blend_taps(YF_LOCAL const yf_block *block, way how, int component, int components,
                          span across, span down, float *values)
{
    const yf_view view = yf_view_of(block, component, how.is_copied, &how.part->cutout, how.copy);
    const yf_reader reader = view.reader;
    const int32_t first = down.first * reader.down + across.first * reader.across;
    const int32_t right = how.is_inside || across.weight[1] != 0.0F ? reader.across : 0;
    const int32_t below = how.is_inside || down.weight[1] != 0.0F ? reader.down : 0;
    const uint32_t mask = YF_IN == 1 ? 0xff : yf_component_mask(&block->plan.pass.src, component);
    YF_UNROLLED (r, how.taps) {
        float row[2];
        YF_UNROLLED (i, how.taps) {
            const uint32_t word =
                yf_view_word(&view, first + r * below, i * right, components * YF_IN);
            const uint32_t both[2] = {YF_IN * components == 1 ? word : word & mask,
                                      YF_IN == 1 ? word : word >> 16 & mask};
            YF_UNROLLED (c, components) {
                const float term = across.weight[i] * yf_tiny_word(both[c]);
                row[c] = i ? row[c] + term : term;
            }
        }
        YF_UNROLLED (c, components)
            values[c] = r ? values[c] + down.weight[r] * row[c] : down.weight[r] * row[c];
    }
    if (components == 2 && YF_IN == 1)
        values[1] = (values[1] - values[0]) * 0x1p-8F;
}

YF_INLINE void clear_components(int component, int components, yf_quad *quad)
{
    YF_UNROLLED (i, 4 * components)
        quad->v[component + i / 4][i % 4] = 0.0F;
}

#endif
