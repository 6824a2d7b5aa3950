/* A quad whose taps all exist, which needs no clamps. */
#ifndef YF_SAMPLE_INSIDE_H
#define YF_SAMPLE_INSIDE_H

#include "gpu/kernels/sample/taps.h"

/* Samples `components` from `component` on, for the four pixels at `positions` of their grid. */
YF_INLINE void blend_quad(YF_LOCAL const yf_block *block, way how, int component, int components,
                          int64_t positions[2][4], yf_quad *quad)
{
    YF_UNROLLED (p, 4) {
        span spans[2];
        YF_UNROLLED (a, 2)
            spans[a] = yf_component_grid(component) && how.taps == 2 && yf_repeats()
                           ? repeated_span(a, positions[a][p])
                           : span_inside(how, a, positions[a][p]);
        float values[2];
        blend_taps(block, how, component, components, spans[0], spans[1], values);
        YF_UNROLLED (c, components)
            quad->v[component + c][p] = values[c];
    }
}

/* The positions after the first, of which only `count` differ. */
YF_INLINE void walk(int64_t positions[4], int64_t step, int32_t count)
{
    YF_UNROLLED (p, 3)
        positions[p + 1] = positions[p] + (p + 1 < count ? step : 0);
}

YF_INLINE void sample_inside(YF_LOCAL const yf_block *block, way how, int64_t positions[2][4],
                             int32_t count, yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_UNROLLED_BY (s, 4, 3) {
        if (reads(pass, s))
            blend_quad(block, how, s, 1, positions, quad);
        else
            clear_components(s, 1, quad);
    }
    if (!reads(pass, 1)) {
        clear_components(1, 2, quad);
        return;
    }
    YF_UNROLLED (a, 2) {
        if (yf_is_usual() && !yf_repeats()) {
            positions[a][0] = chroma_position(pass, a, positions[a][0]);
            walk(positions[a], how.part->steps[a][0] >> 1, count);
        } else if (!yf_repeats()) {
            YF_UNROLLED (p, 4)
                positions[a][p] = chroma_position(pass, a, positions[a][p]);
        }
    }
    if (how.is_copied && yf_are_paired(block)) {
        blend_quad(block, how, 1, 2, positions, quad);
    } else {
        YF_UNROLLED (c, 2)
            blend_quad(block, how, 1 + c, 1, positions, quad);
    }
}

/* A quad that the part cuts short repeats its last pixel. */
YF_INLINE void make_inside(YF_LOCAL const yf_block *block, way how, int32_t x, int32_t y,
                           yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t count = yf_is_plain() ? 4 : how.part->spots.pixels.x1 - x;
    int64_t positions[2][4];
    if (yf_is_affine(pass)) {
        YF_UNROLLED (a, 2) {
            positions[a][0] = position_of(pass, how.part, a, x, y);
            walk(positions[a], how.part->steps[a][0], count);
        }
    } else {
        YF_UNROLLED (i, 8)
            positions[i % 2][i / 2] = yf_place(pass, false, i % 2, x + yf_min(i / 2, count - 1), y);
    }
    if (yf_warp_filter(pass) == YF_FILTER_NEAREST) {
        YF_UNROLLED (i, 8)
            positions[i % 2][i / 2] = yf_snap(YF_FILTER_NEAREST, positions[i % 2][i / 2]);
    }
    const way cubic = {how.part, how.copy, true, true, 4};
    const way copied = {how.part, how.copy, true, true, 2};
    const way direct = {how.part, how.copy, false, true, 2};
    if (yf_warp_filter(pass) == YF_FILTER_CUBIC)
        sample_inside(block, cubic, positions, count, quad);
    else if (how.is_copied)
        sample_inside(block, copied, positions, count, quad);
    else
        sample_inside(block, direct, positions, count, quad);
    yf_shade_components(pass, 0, quad);
}

#endif
