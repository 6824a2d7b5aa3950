/* A quad that may meet the border or the padding, a pixel at a time. */
#ifndef YF_SAMPLE_ANYWHERE_H
#define YF_SAMPLE_ANYWHERE_H

#include "gpu/kernels/sample/taps.h"
#include "gpu/kernels/spread.h"

/* The two taps along an axis on each grid. */
typedef struct footing {
    span grid[2];
    float coverage;
} footing;

/* A linear tap that is clamped reads what its partner does. So dropping it, as a constant border
 * asks, only scales the clamped sample by the coverage. */
YF_INLINE footing footing_at(YF_LOCAL const yf_pass *pass, int a, int64_t position)
{
    const int32_t last = pass->axis[0][a].last;
    footing at;
    at.coverage = 1.0F;
    position = yf_snap(yf_warp_filter(pass), position);
    const int32_t tap = yf_whole(position);
    if (!pass->replicate)
        at.coverage = yf_saturate((float)tap + 1.0F + yf_fraction(position)) *
                      yf_saturate((float)(last + 1) - (float)tap - yf_fraction(position));
    else if ((uint32_t)tap >= (uint32_t)last)
        position = tap < 0 ? 0 : last * YF_ONE;
    YF_UNROLLED (grid, 2) {
        const yf_two_taps two = yf_two_taps_at(
            &pass->axis[grid][a], grid ? chroma_position(pass, a, position) : position);
        at.grid[grid] = linear_span(a, two.sample, two.weight * unit_of(a));
    }
    return at;
}

/* A pixel's samples, which have been multiplied by its coverage. */
typedef struct sampled {
    float v[4];
    float coverage;
    bool is_pad;
} sampled;

YF_INLINE sampled sample_linear(YF_LOCAL const yf_block *block, way how, const int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const footing across = footing_at(pass, 0, position[0]),
                  down = footing_at(pass, 1, position[1]);
    sampled pixel = {{0}, across.coverage * down.coverage};
    YF_UNROLLED (s, 4) {
        if (reads(pass, s))
            blend_taps(block, how, s, 1, across.grid[yf_component_grid(s)],
                       down.grid[yf_component_grid(s)], &pixel.v[s]);
        pixel.v[s] *= pixel.coverage;
    }
    pixel.is_pad = pixel.coverage == 0.0F;
    return pixel;
}

YF_INLINE sampled sample_cubic(YF_LOCAL const yf_block *block, way how, const int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    sampled pixel = {{0}};
    YF_NO_UNROLL
    for (int32_t s = 0; s < 4; s++) {
        if (!reads(pass, s))
            continue;
        yf_forget_shared();
        yf_spread across, down;
        pixel.coverage =
            yf_spread_axis(pass, YF_FILTER_CUBIC, yf_component_grid(s), 0, position[0], &across) *
            yf_spread_axis(pass, YF_FILTER_CUBIC, yf_component_grid(s), 1, position[1], &down);
        pixel.is_pad = !across.meets_frame || !down.meets_frame;
        const yf_view view = yf_view_of(block, s, how.is_copied, &how.part->cutout, how.copy);
        const uint32_t mask = yf_word_mask(&pass->src, s);
        float sum = 0.0F;
        YF_UNROLLED (r, YF_WARP_TAPS) {
            float row = 0.0F;
            YF_UNROLLED (i, YF_WARP_TAPS) {
                const int32_t offset =
                    down.sample[r] * view.reader.down + across.sample[i] * view.reader.across;
                row += across.weight[i] * (float)(yf_view_word(&view, offset, 0, YF_IN) & mask);
            }
            sum += down.weight[r] * row;
        }
        YF_UNROLLED (i, 4)
            pixel.v[i] = i == s ? sum : pixel.v[i];
    }
    return pixel;
}

YF_INLINE sampled sample_anywhere(YF_LOCAL const yf_block *block, way how,
                                  const int64_t position[2])
{
    return yf_warp_filter(&block->plan.pass) == YF_FILTER_CUBIC
               ? sample_cubic(block, how, position)
               : sample_linear(block, how, position);
}

/* Samples and shades a quad anywhere. Each pixel comes in last, and moves the others up. */
YF_INLINE void make_anywhere(YF_LOCAL const yf_block *block, way how, int32_t left, int32_t y,
                             yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const way copied = {how.part, how.copy, true, false, 2};
    const way direct = {how.part, how.copy, false, false, 2};
    clear_components(0, 4, quad);
    YF_NO_UNROLL
    for (int32_t p = 0; p < 4; p++) {
        const int32_t x = yf_min(left + p, how.part->spots.pixels.x1 - 1);
        const int64_t position[2] = {position_of(pass, how.part, 0, x, y),
                                     position_of(pass, how.part, 1, x, y)};
        const sampled pixel = how.is_copied ? sample_anywhere(block, copied, position)
                                            : sample_anywhere(block, direct, position);
        yf_forget_shared();
        const yf_palette palette = yf_quad_palette(pass);
        const yf_color v = {{pixel.v[0], pixel.v[1], pixel.v[2]}};
        yf_color c = yf_decode(pass, &palette, v, pixel.coverage);
        YF_UNROLLED (s, 3)
            c.c[s] += (1.0F - pixel.coverage) * pass->border[s];
        YF_UNROLLED (i, 12)
            quad->v[i / 3][i % 3] = quad->v[i / 3][i % 3 + 1];
        yf_put_pixel(&palette, c, 3, quad);
        if (reads(pass, 3))
            quad->v[3][3] = pixel.v[3] * pass->alpha_scale + (1.0F - pixel.coverage) * pass->pad[3];
        if (pixel.is_pad || !yf_meets_picture(pass, x, y, 1, 1) || position[0] == YF_NOWHERE ||
            position[1] == YF_NOWHERE)
            yf_put_pad(pass, 3, quad);
    }
}

#endif
