/* The table of filters. Everything that differs between them is here. */
#ifndef YF_FILTERS_H
#define YF_FILTERS_H

#include "plan/portable.h"

/* A row for each yf_filter but the default, in the enum's order. The columns are:
 *
 *   id          what follows YF_FILTER_ in its constant
 *   name        the word that settings and messages use
 *   overshoots  whether some weights are negative, so that a result can leave its samples' range
 *   reach       the distance, in samples, at which the weights end
 *   weight      the weight of a tap, before the weights are normalised
 *
 * The last two are expressions. `distance` is in samples, from the position to the tap. `width` is
 * the factor by which the filter is widened, and `x` is |distance| / width.
 *
 * The order has a meaning. Up to cubic, a filter keeps its width, and a warp can use it. Area's
 * width is the footprint of an output pixel. Every later filter is antialiased: it widens as the
 * picture shrinks, and taps beyond the crop are dropped where the others repeat its edge. */
/* clang-format off */
#define YF_FILTERS(ROW)                                                                            \
    ROW(NEAREST,    "nearest",    false, width,               1.0F)                                \
    ROW(LINEAR,     "linear",     false, width,               yf_triangle(x))                      \
    ROW(CUBIC,      "cubic",      true,  2.0F * width,        yf_keys_cubic(x, -0.75F))            \
    ROW(AREA,       "area",       false, 0.5F * width + 0.5F, yf_overlap(distance, width))         \
    ROW(LINEAR_AA,  "linear-aa",  false, width,               yf_triangle(x))                      \
    ROW(CUBIC_AA,   "cubic-aa",   true,  2.0F * width,        yf_keys_cubic(x, -0.5F))             \
    ROW(LANCZOS_AA, "lanczos-aa", true,  3.0F * width,        yf_lanczos(x))
/* clang-format on */

#ifdef YF_DIALECT /* a kernel cannot include the public header; names.c checks that these agree */
#define YF_FILTER_CONSTANT(id, name, overshoots, reach, weight) YF_FILTER_##id,
enum { YF_FILTER_DEFAULT, YF_FILTERS(YF_FILTER_CONSTANT) };
#endif

#define YF_FILTER_ROW(id, name, overshoots, reach, weight) YF_FILTER_ROW_##id,
enum { YF_FILTER_ROW_DEFAULT, YF_FILTERS(YF_FILTER_ROW) YF_FILTER_COUNT };

YF_INLINE bool yf_is_antialiased(int32_t filter) { return filter > YF_FILTER_AREA; }

YF_INLINE float yf_triangle(float x) { return fmaxf(1.0F - x, 0.0F); }

/* Keys's cubic, whose slope at a distance of 1 is `a`. */
YF_INLINE float yf_keys_cubic(float x, float a)
{
    const float inner = ((a + 2.0F) * x - (a + 3.0F)) * x * x + 1.0F;
    const float outer = a * (x - 1.0F) * (x - 2.0F) * (x - 2.0F);
    return x < 1.0F ? inner : x < 2.0F ? outer : 0.0F;
}

/* The length that a sample, which is 1 wide, shares with a footprint of `width`. */
YF_INLINE float yf_overlap(float distance, float width)
{
    return fmaxf(fminf(0.5F * width + (0.5F - fabsf(distance)), fminf(width, 1.0F)), 0.0F);
}

/* sinc(x) * sinc(x / 3) for x below 3. It is computed as a product that has the zeros at 1, 2 and
 * 3, times a fitted polynomial, so it is within 3e-7 and exactly zero at whole distances. */
YF_INLINE float yf_lanczos(float x)
{
    const float s = x * x;
    const float zeros = (1.0F - s) * (4.0F - s) * (9.0F - s) * (9.0F - s);
    float rest = (-4.62439288e-11F * s + 2.53352551e-9F) * s - 7.11383335e-8F;
    rest = ((rest * s + 1.35878517e-6F) * s - 1.88023503e-5F) * s + 1.81882257e-4F;
    rest = (rest * s - 1.09716224e-3F) * s + 3.08641958e-3F;
    return x < 3.0F ? zeros * rest : 0.0F;
}

/* NOLINTBEGIN(bugprone-branch-clone): rows may agree in a column */
/* The two linear filters leave the switch and share what follows it, since a GPU's compiler would
 * otherwise give each a copy of that code. */
#define YF_FILTER_WEIGHT(id, name, overshoots, reach, weight)                            \
    case YF_FILTER_##id:                                                                 \
        if (YF_FILTER_##id == YF_FILTER_LINEAR || YF_FILTER_##id == YF_FILTER_LINEAR_AA) \
            break;                                                                       \
        return weight;

YF_INLINE float yf_filter_weight(int32_t filter, float distance, float width, float inverse_width)
{
    const float x = fabsf(distance) * inverse_width;
    switch (filter) {
        YF_FILTERS(YF_FILTER_WEIGHT)
    }
    return yf_triangle(x);
}

#define YF_FILTER_REACH(id, name, overshoots, reach, weight) \
    case YF_FILTER_##id:                                     \
        return reach;

YF_INLINE float yf_filter_reach(int32_t filter, float width)
{
    switch (filter) {
        YF_FILTERS(YF_FILTER_REACH)
    }
    return width;
}
/* NOLINTEND(bugprone-branch-clone) */

#define YF_FILTER_OVERSHOOTS(id, name, overshoots, reach, weight) | (overshoots) << YF_FILTER_##id

YF_INLINE bool yf_filter_overshoots(int32_t filter)
{
    return (0 YF_FILTERS(YF_FILTER_OVERSHOOTS)) >> filter & 1;
}

#endif
