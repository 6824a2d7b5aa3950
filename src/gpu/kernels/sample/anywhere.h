/* Samples a span of a warp that may meet the border or the padding, or miss the cache. */
#ifndef YF_SAMPLE_ANYWHERE_H
#define YF_SAMPLE_ANYWHERE_H

#include "gpu/kernels/sample/inside.h"

/* The luma positions of a span. Those of padding are harmless, and the others are within the reach
 * of the frame. */
typedef struct exact_span {
    int64_t at[2][4];
    uint32_t padded; /* a bit for each pixel */
} exact_span;

YF_INLINE exact_span locate_exactly(YF_LOCAL const yf_pass *pass,
                                    YF_LOCAL const yf_subtile *subtile, int32_t x, int32_t y)
{
    exact_span span;
    span.padded = yf_padded_pixels(pass, x, y);
    YF_UNROLLED (p, 4) {
        yf_source_point point;
        if (pass->mapping == YF_AFFINE) {
            YF_UNROLLED (a, 2)
                point.at[a] =
                    stepped_position(subtile, a, x + p - subtile->left, y - subtile->pixels.y0);
        } else {
            point = yf_warped_point(pass, x + p, y);
        }
        bool is_pad = point.at[0] == YF_NOWHERE || span.padded >> p & 1;
        YF_UNROLLED (a, 2) {
            YF_LOCAL const yf_axis *axis = &pass->axis[0][a];
            const int64_t position = yf_snap(pass->filter, point.at[a]);
            const int32_t tap = yf_whole(position), reach = yf_tap_reach();
            const bool clamps =
                pass->replicate && !axis->wraps && (uint32_t)tap >= (uint32_t)axis->last;
            is_pad |=
                !pass->replicate && (position <= -reach * YF_ONE || tap >= axis->last + reach);
            span.at[a][p] = !clamps ? position : tap < 0 ? 0 : axis->last * YF_ONE;
        }
        YF_UNROLLED (a, 2)
            span.at[a][p] = is_pad ? subtile->low[a] * YF_ONE : span.at[a][p];
        span.padded |= (uint32_t)is_pad << p;
    }
    return span;
}

/* Returns false if a pixel lies outside what is cached. */
YF_INLINE bool make_local(YF_LOCAL const yf_subtile *subtile, const exact_span *exact,
                          local_span *local)
{
    bool is_cached = subtile->kind >= YF_IS_CACHED;
    YF_UNROLLED (i, 8) {
        const int a = i / 4, p = i % 4;
        const int64_t position = exact->at[a][p] - subtile->low[a] * YF_ONE;
        is_cached &= (uint32_t)yf_whole(position) < (uint32_t)subtile->extent[a];
        local->at[a][p] = (int32_t)(position >> (32 - YF_LOCAL_BITS));
    }
    return is_cached;
}

/* The weight of the luma taps that lie inside the frame, along axis `a`. */
YF_INLINE float coverage_at(YF_LOCAL const yf_pass *pass, int a, int64_t position)
{
    const int32_t fraction = (int32_t)((uint32_t)position >> (32 - YF_LOCAL_BITS));
    const axis_weights weights =
        yf_is_cubic() ? weights_at(4, fraction, 1.0F) : weights_at(2, fraction, 1.0F);
    float outside = 0.0F;
    YF_UNROLLED (i, 4) {
        const int32_t tap = yf_whole(position) + 1 - yf_tap_reach() + i;
        if (i < 2 * yf_tap_reach() && (uint32_t)tap > (uint32_t)pass->axis[0][a].last)
            outside += weights.of[i];
    }
    return pass->replicate ? 1.0F : 1.0F - outside;
}

/* ---- From the source itself, with the results that the cache would give ---- */

YF_INLINE float read_tap(YF_LOCAL const yf_block *block, int component, int32_t x, int32_t y)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    const int32_t offset =
        y * (int32_t)yf_component_pitch(src, component) + x * src->component[component].step;
    const uint32_t word = yf_load_one(
        yf_advance(yf_component_origin(src, block->at.src, component), offset, 1), YF_WORD_BYTES);
    return yf_scaled_word(YF_WORD_BYTES == 1 ? word : word & yf_component_mask(src, component));
}

typedef struct sampled_pixel {
    float v[4];
} sampled_pixel;

YF_INLINE sampled_pixel sample_source(YF_LOCAL const yf_block *block, int taps, int64_t x,
                                      int64_t y)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    sampled_pixel pixel = {{0}};
    YF_UNROLLED (grid, 2) {
        int32_t samples[2][4];
        axis_weights weights[2];
        YF_UNROLLED (a, 2) {
            YF_LOCAL const yf_axis *axis = &pass->axis[grid][a];
            const int64_t position = grid ? axis->origin + ((a ? y : x) >> (axis->step != YF_ONE))
                                     : a  ? y
                                          : x;
            weights[a] =
                weights_at(taps, (int32_t)((uint32_t)position >> (32 - YF_LOCAL_BITS)), unit_of(a));
            YF_UNROLLED (i, taps) {
                const int32_t tap = yf_whole(position) + 1 - taps / 2 + i;
                samples[a][i] = yf_warp_tap_sample(axis, tap);
                if (taps == 4 && yf_drops_tap(pass, axis, tap))
                    weights[a].of[i] = 0.0F;
            }
        }
        YF_UNROLLED (s, 4) {
            if (yf_component_grid(s) != grid ||
                !yf_reads_plane(pass, s == 3 ? YF_ALPHA_PLANE : grid))
                continue;
            YF_UNROLLED (r, taps) {
                float row = 0.0F;
                YF_UNROLLED (i, taps)
                    row += weights[0].of[i] * read_tap(block, s, samples[0][i], samples[1][r]);
                pixel.v[s] += weights[1].of[r] * row;
            }
        }
    }
    return pixel;
}

/* The loads of a linear span are all in flight at once. A cubic pixel has enough by itself, so that
 * loop is not unrolled, and takes each position from the front of the span and adds each pixel to
 * the back, since registers cannot be indexed. */
YF_INLINE void sample_uncached(YF_LOCAL const yf_block *block, exact_span exact,
                               yf_pixel_span *span)
{
    if (!yf_is_cubic()) {
        YF_UNROLLED (p, 4) {
            const sampled_pixel pixel = sample_source(block, 2, exact.at[0][p], exact.at[1][p]);
            YF_UNROLLED (s, 4)
                span->v[s][p] = pixel.v[s];
        }
        return;
    }
    clear_components(0, 4, span);
    YF_NO_UNROLL
    for (int32_t p = 0; p < 4; p++) {
        const sampled_pixel pixel = sample_source(block, 4, exact.at[0][0], exact.at[1][0]);
        YF_UNROLLED (i, 6)
            exact.at[i / 3][i % 3] = exact.at[i / 3][i % 3 + 1];
        YF_UNROLLED (i, 16)
            span->v[i / 4][i % 4] = i % 4 < 3 ? span->v[i / 4][i % 4 + 1] : pixel.v[i / 4];
    }
}

/* ---- Shading ---- */

/* How a pixel fades to the border: its coverage, and the part of that which its chroma lacks. */
typedef struct pixel_fade {
    float coverage, of_chroma;
} pixel_fade;

/* A linear tap that is clamped to the frame reads the same sample as the other tap, so dropping it
 * is the same as scaling the sample by the coverage. Cubic taps are dropped as they are read, but
 * for those of interpolated chroma. */
YF_INLINE pixel_fade fade_at(YF_LOCAL const yf_pass *pass, int64_t x, int64_t y)
{
    pixel_fade fade = {1.0F, 1.0F};
    YF_UNROLLED (a, 2) {
        const float coverage = coverage_at(pass, a, a ? y : x);
        fade.coverage *= coverage;
        fade.of_chroma *= !yf_is_cubic() || pass->axis[1][a].step != YF_ONE ? coverage : 1.0F;
    }
    return fade;
}

YF_INLINE void shade_at_border(YF_LOCAL const yf_pass *pass, const pixel_fade fades[4],
                               yf_pixel_span *span)
{
    yf_matrices matrices = yf_span_matrices(pass);
    matrices.clip &=
        !yf_writes_only(pass, YF_COMPONENTS_LUMA) && !yf_writes_only(pass, YF_COMPONENTS_CHROMA);
    YF_UNROLLED (p, 4) {
        const float coverage = fades[p].coverage, of_luma = yf_is_cubic() ? 1.0F : coverage;
        const float alpha = span->v[3][p] * of_luma;
        const yf_color v = {{span->v[0][p] * of_luma, span->v[1][p] * fades[p].of_chroma,
                             span->v[2][p] * fades[p].of_chroma}};
        yf_color c = yf_decode(pass, &matrices, v, coverage);
        YF_UNROLLED (s, 3)
            c.c[s] += (1.0F - coverage) * pass->border[s];
        yf_put_pixel(&matrices, c, p, span);
        if (yf_reads_plane(pass, YF_ALPHA_PLANE))
            span->v[3][p] = alpha * pass->alpha_scale + (1.0F - coverage) * pass->pad[3];
    }
}

YF_INLINE void make_anywhere(YF_LOCAL const yf_block *block, YF_LOCAL const yf_subtile *subtile,
                             YF_LOCAL const uint8_t *bytes, int32_t x, int32_t y,
                             yf_pixel_span *span)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const exact_span exact = locate_exactly(pass, subtile, x, y);
    if (exact.padded != 15) {
        pixel_fade fades[4];
        YF_UNROLLED (p, 4)
            fades[p] = fade_at(pass, exact.at[0][p], exact.at[1][p]);
        local_span local;
        if (make_local(subtile, &exact, &local))
            sample_cache(pass, subtile, bytes, local, span);
        else
            sample_uncached(block, exact, span);
        yf_compiler_barrier();
        shade_at_border(pass, fades, span);
    }
    yf_pad_span(pass, exact.padded, span);
}

#endif
