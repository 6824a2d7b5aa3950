/* Samples a span of a warp whose taps all lie inside the frame, and so need no clamping. */
#ifndef YF_SAMPLE_INSIDE_H
#define YF_SAMPLE_INSIDE_H

#include "gpu/kernels/sample/taps.h"

/* Samples one or two components from `component` on, for the four pixels at `positions` on their
 * grid. */
YF_INLINE void filter_span(YF_LOCAL const yf_block *block, sampling how, int component,
                           int components, int64_t positions[2][4], yf_pixel_span *span)
{
    YF_UNROLLED (p, 4) {
        axis_taps taps[2];
        YF_UNROLLED (a, 2)
            taps[a] = yf_component_grid(component) && how.taps == 2 && yf_repeats()
                          ? repeated_taps(a, positions[a][p])
                          : taps_inside(how, a, positions[a][p]);
        float values[2];
        filter_taps(block, how, component, components, taps[0], taps[1], values);
        YF_UNROLLED (c, components)
            span->v[component + c][p] = values[c];
    }
}

/* Steps from the first position to the other three. Those from `count` on repeat the one before. */
YF_INLINE void walk(int64_t positions[4], int64_t step, int32_t count)
{
    YF_UNROLLED (p, 3)
        positions[p + 1] = positions[p] + (p + 1 < count ? step : 0);
}

YF_INLINE void sample_inside(YF_LOCAL const yf_block *block, sampling how, int64_t positions[2][4],
                             int32_t count, yf_pixel_span *span)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_UNROLLED_BY (s, 4, 3) {
        if (reads(pass, s))
            filter_span(block, how, s, 1, positions, span);
        else
            clear_components(s, 1, span);
    }
    if (!reads(pass, 1)) {
        clear_components(1, 2, span);
        return;
    }
    YF_UNROLLED (a, 2) {
        if (yf_is_sdr_420() && !yf_repeats()) {
            positions[a][0] = chroma_position(pass, a, positions[a][0]);
            walk(positions[a], how.subtile->steps[a][0] >> 1, count);
        } else if (!yf_repeats()) {
            YF_UNROLLED (p, 4)
                positions[a][p] = chroma_position(pass, a, positions[a][p]);
        }
    }
    if (how.is_cached && yf_are_paired(block)) {
        filter_span(block, how, 1, 2, positions, span);
    } else {
        YF_UNROLLED (c, 2)
            filter_span(block, how, 1 + c, 1, positions, span);
    }
}

/* Samples and shades a span. If the subtile ends within the span, its last pixel is repeated. */
YF_INLINE void make_inside(YF_LOCAL const yf_block *block, sampling how, int32_t x, int32_t y,
                           yf_pixel_span *span)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t count = yf_is_aligned() ? 4 : how.subtile->targets.pixels.x1 - x;
    int64_t positions[2][4];
    if (yf_is_affine(pass)) {
        YF_UNROLLED (a, 2) {
            positions[a][0] = position_of(pass, how.subtile, a, x, y);
            walk(positions[a], how.subtile->steps[a][0], count);
        }
    } else {
        YF_UNROLLED (i, 8)
            positions[i % 2][i / 2] =
                yf_warp_position(pass, false, i % 2, x + yf_min(i / 2, count - 1), y);
    }
    if (yf_warp_filter(pass) == YF_FILTER_NEAREST) {
        YF_UNROLLED (i, 8)
            positions[i % 2][i / 2] = yf_snap(YF_FILTER_NEAREST, positions[i % 2][i / 2]);
    }
    const sampling cubic = {how.subtile, how.vectors, true, true, 4};
    const sampling cached = {how.subtile, how.vectors, true, true, 2};
    const sampling direct = {how.subtile, how.vectors, false, true, 2};
    if (yf_warp_filter(pass) == YF_FILTER_CUBIC)
        sample_inside(block, cubic, positions, count, span);
    else if (how.is_cached)
        sample_inside(block, cached, positions, count, span);
    else
        sample_inside(block, direct, positions, count, span);
    yf_shade_components(pass, 0, span);
}

#endif
