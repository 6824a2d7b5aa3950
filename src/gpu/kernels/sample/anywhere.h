/* Samples a span of a warp that may meet the border or the padding, one pixel at a time. */
#ifndef YF_SAMPLE_ANYWHERE_H
#define YF_SAMPLE_ANYWHERE_H

#include "gpu/kernels/sample/taps.h"
#include "gpu/kernels/warp_taps.h"

/* The two linear taps along one axis, for each grid. */
typedef struct edge_taps {
    axis_taps grid[2];
    float coverage;
} edge_taps;

/* A linear tap that is clamped to the frame reads the same sample as the other tap. A constant
 * border drops that tap, which is therefore the same as scaling the clamped sample by the
 * coverage. */
YF_INLINE edge_taps edge_taps_at(YF_LOCAL const yf_pass *pass, int a, int64_t position)
{
    const int32_t last = pass->axis[0][a].last;
    edge_taps at;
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
        at.grid[grid] = linear_taps(a, two.sample, two.weight * unit_of(a));
    }
    return at;
}

/* A pixel's samples, which have been multiplied by its coverage. */
typedef struct sampled_pixel {
    float v[4];
    float coverage;
    bool is_pad;
} sampled_pixel;

YF_INLINE sampled_pixel sample_linear(YF_LOCAL const yf_block *block, sampling how,
                                      const int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const edge_taps across = edge_taps_at(pass, 0, position[0]),
                    down = edge_taps_at(pass, 1, position[1]);
    sampled_pixel pixel = {{0}, across.coverage * down.coverage};
    YF_UNROLLED (s, 4) {
        if (reads(pass, s))
            filter_taps(block, how, s, 1, across.grid[yf_component_grid(s)],
                        down.grid[yf_component_grid(s)], &pixel.v[s]);
        pixel.v[s] *= pixel.coverage;
    }
    pixel.is_pad = pixel.coverage == 0.0F;
    return pixel;
}

YF_INLINE sampled_pixel sample_cubic(YF_LOCAL const yf_block *block, sampling how,
                                     const int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    sampled_pixel pixel = {{0}};
    YF_NO_UNROLL
    for (int32_t s = 0; s < 4; s++) {
        if (!reads(pass, s))
            continue;
        yf_compiler_barrier();
        yf_clamped_taps across, down;
        pixel.coverage =
            yf_warp_axis_taps(pass, YF_FILTER_CUBIC, yf_component_grid(s), 0, position[0],
                              &across) *
            yf_warp_axis_taps(pass, YF_FILTER_CUBIC, yf_component_grid(s), 1, position[1], &down);
        pixel.is_pad = !across.meets_frame || !down.meets_frame;
        const yf_cached_view view =
            yf_cached_view_of(block, s, how.is_cached, &how.subtile->cache, how.vectors);
        const uint32_t mask = yf_word_mask(&pass->src, s);
        float sum = 0.0F;
        YF_UNROLLED (r, YF_WARP_TAPS) {
            float row = 0.0F;
            YF_UNROLLED (i, YF_WARP_TAPS) {
                const int32_t offset =
                    down.sample[r] * view.source.y_stride + across.sample[i] * view.source.x_stride;
                row += across.weight[i] *
                       (float)(yf_view_word(&view, offset, 0, YF_WORD_BYTES) & mask);
            }
            sum += down.weight[r] * row;
        }
        YF_UNROLLED (i, 4)
            pixel.v[i] = i == s ? sum : pixel.v[i];
    }
    return pixel;
}

YF_INLINE sampled_pixel sample_anywhere(YF_LOCAL const yf_block *block, sampling how,
                                        const int64_t position[2])
{
    return yf_warp_filter(&block->plan.pass) == YF_FILTER_CUBIC
               ? sample_cubic(block, how, position)
               : sample_linear(block, how, position);
}

/* Samples and shades a span. The loop is not unrolled, and registers cannot be indexed, so each new
 * pixel goes in the last position and moves the others one to the left. */
YF_INLINE void make_anywhere(YF_LOCAL const yf_block *block, sampling how, int32_t left, int32_t y,
                             yf_pixel_span *span)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const sampling cached = {how.subtile, how.vectors, true, false, 2};
    const sampling direct = {how.subtile, how.vectors, false, false, 2};
    clear_components(0, 4, span);
    YF_NO_UNROLL
    for (int32_t p = 0; p < 4; p++) {
        const int32_t x = yf_min(left + p, how.subtile->targets.pixels.x1 - 1);
        const int64_t position[2] = {position_of(pass, how.subtile, 0, x, y),
                                     position_of(pass, how.subtile, 1, x, y)};
        const sampled_pixel pixel = how.is_cached ? sample_anywhere(block, cached, position)
                                                  : sample_anywhere(block, direct, position);
        yf_compiler_barrier();
        const yf_matrices matrices = yf_span_matrices(pass);
        const yf_color v = {{pixel.v[0], pixel.v[1], pixel.v[2]}};
        yf_color c = yf_decode(pass, &matrices, v, pixel.coverage);
        YF_UNROLLED (s, 3)
            c.c[s] += (1.0F - pixel.coverage) * pass->border[s];
        YF_UNROLLED (i, 12)
            span->v[i / 3][i % 3] = span->v[i / 3][i % 3 + 1];
        yf_put_pixel(&matrices, c, 3, span);
        if (reads(pass, 3))
            span->v[3][3] = pixel.v[3] * pass->alpha_scale + (1.0F - pixel.coverage) * pass->pad[3];
        if (pixel.is_pad || !yf_meets_picture(pass, x, y, 1, 1) || position[0] == YF_NOWHERE ||
            position[1] == YF_NOWHERE)
            yf_put_pad(pass, 3, span);
    }
}

#endif
