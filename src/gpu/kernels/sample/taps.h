/* Samples a span of a warp from the cache, at local positions. */
#ifndef YF_SAMPLE_TAPS_H
#define YF_SAMPLE_TAPS_H

#include "gpu/kernels/sample/subtiles.h"

typedef struct local_span {
    int32_t at[2][4]; /* by axis, and then by pixel */
} local_span;

typedef struct axis_weights {
    float of[4];
} axis_weights;

/* The weights of 2 linear taps, or of 4 cubic ones with a = -0.75, which add up to `unit`. That is
 * a power of 2. */
YF_INLINE axis_weights weights_at(int taps, int32_t position, float unit)
{
    if (taps == 2) {
        /* The fraction's bits are those of a float's mantissa, so no conversion is needed. */
        const float one_more =
            yf_bits_to_float(yf_float_to_bits(unit) | (uint32_t)(position & (YF_LOCAL_ONE - 1)));
        const axis_weights linear = {{2.0F * unit - one_more, one_more - unit}};
        return linear;
    }
    const float after = (float)(position & (YF_LOCAL_ONE - 1)), one = (float)YF_LOCAL_ONE,
                before = one - after;
    const float cube = unit / (one * one * one), outer = -0.75F * cube * after * before;
    const float third =
        ((1.5F * cube * one - 1.25F * cube * after) * after + 0.75F * cube * one * one) * after;
    const axis_weights cubic = {{outer * before, unit - outer * one - third, third, outer * after}};
    return cubic;
}

YF_INLINE uint32_t cached_word(YF_LOCAL const uint8_t *at, int bytes)
{
    return bytes == 1   ? *at
           : bytes == 2 ? *(YF_LOCAL const uint16_t *)at
                        : *(YF_LOCAL const uint32_t *)at;
}

/* Filters a plane of the cache for each pixel of a span. A pair of bytes is filtered as its low
 * byte and as the whole 16-bit word, which saves extracting the high byte. That is recovered from
 * the difference at the end. */
YF_INLINE void filter_plane(YF_LOCAL const uint8_t *bytes, yf_cache_view view, int plane, int taps,
                            const local_span *positions, float values[][4])
{
    const int components = plane == YF_PAIR_PLANE ? 2 : 1;
    YF_UNROLLED (p, 4) {
        const int32_t x = positions->at[0][p], y = positions->at[1][p];
        const axis_weights across =
            weights_at(taps, x, taps == 2 ? view.units[0] : yf_weight_unit(0));
        const axis_weights down =
            weights_at(taps, y, taps == 2 ? view.units[1] : yf_weight_unit(1));
        const int32_t column = view.origin + (x >> YF_LOCAL_BITS) * yf_tap_bytes(plane);
        YF_UNROLLED (r, taps) {
            const int32_t offset = column + ((y >> YF_LOCAL_BITS) + r) * view.pitch;
            float row[2];
            YF_UNROLLED (i, taps) {
                const uint32_t word = cached_word(bytes + offset + (int64_t)i * yf_tap_bytes(plane),
                                                  yf_tap_bytes(plane));
                const uint32_t both[2] = {components == 1 ? word
                                                          : word & yf_max_code(8 * YF_WORD_BYTES),
                                          YF_WORD_BYTES == 1 ? word : word >> 16};
                YF_UNROLLED (c, components) {
                    const float term = across.of[i] * yf_scaled_word(both[c]);
                    row[c] = i ? row[c] + term : term;
                }
            }
            YF_UNROLLED (c, components)
                values[c][p] = r ? values[c][p] + down.of[r] * row[c] : down.of[r] * row[c];
        }
        if (components == 2 && YF_WORD_BYTES == 1)
            values[1][p] = (values[1][p] - values[0][p]) * 0x1p-8F;
    }
}

YF_INLINE void clear_components(int component, int components, yf_pixel_span *span)
{
    YF_UNROLLED (i, 4 * components)
        span->v[component + i / 4][i % 4] = 0.0F;
}

/* Repeated chroma changes only between the second pixel of a pair and the next pair. */
YF_INLINE int32_t among_repeated(int32_t position)
{
    return (position >> 1 & -YF_LOCAL_ONE) +
           yf_max((position & (2 * YF_LOCAL_ONE - 1)) - YF_LOCAL_ONE, 0);
}

YF_INLINE void move_to_chroma(YF_LOCAL const yf_subtile *subtile, local_span *positions)
{
    const yf_chroma_grid grid = subtile->chroma;
    YF_UNROLLED (i, 8)
        positions->at[i / 4][i % 4] =
            (positions->at[i / 4][i % 4] >> grid.shift[i / 4]) + grid.offset[i / 4];
    if (!yf_is_cubic() && subtile->repeats) {
        yf_compiler_barrier(); /* which keeps this a branch, that most warps skip */
        YF_UNROLLED (i, 8)
            if (subtile->repeats >> i / 4 & 1)
                positions->at[i / 4][i % 4] = among_repeated(positions->at[i / 4][i % 4]);
    }
}

YF_INLINE void sample_cache(bool is_clean, YF_LOCAL const yf_pass *pass,
                            YF_LOCAL const yf_subtile *subtile, YF_LOCAL const uint8_t *bytes,
                            local_span positions, yf_pixel_span *span)
{
    YF_UNROLLED (turn, YF_CACHE_PLANES) {
        const int plane = turn == 0 ? YF_FIRST_PLANE : turn == 1 ? YF_ALPHA_PLANE : YF_PAIR_PLANE;
        const int component = yf_plane_component(plane);
        const bool is_known = is_clean && yf_expects_colors() && plane != YF_ALPHA_PLANE;
        if (!is_known && !yf_reads_plane(pass, plane)) {
            clear_components(component, plane == YF_PAIR_PLANE ? 2 : 1, span);
            continue;
        }
        if (plane == YF_PAIR_PLANE)
            move_to_chroma(subtile, &positions);
        if (yf_is_cubic())
            filter_plane(bytes, subtile->views[plane], plane, 4, &positions, &span->v[component]);
        else
            filter_plane(bytes, subtile->views[plane], plane, 2, &positions, &span->v[component]);
    }
}

#endif
