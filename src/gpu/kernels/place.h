/* Where a warp takes a pixel from. Floats are too coarse for that in a large frame. */
#ifndef YF_PLACE_H
#define YF_PLACE_H

#include "gpu/kernels/launch.h"

#define YF_NOWHERE (-YF_ONE * 0x7fffffff) /* for a place that is not finite */

#ifndef YF_NO_DOUBLES
/* The luma position along stored axis `a` for x, y of the grid, cut to within 2^30 pixels. */
YF_INLINE int64_t yf_place(YF_LOCAL const yf_pass *pass, bool is_affine, int32_t a, int32_t x,
                           int32_t y)
{
    YF_LOCAL const double *row = a ? pass->warp + 3 : pass->warp, *last = pass->warp + 6;
    double place = row[0] * x + row[1] * y + row[2];
    if (is_affine)
        return yf_position(place);
    place *= yf_inverse(last[0] * x + last[1] * y + last[2]);
    return fabs(place) < 0x1p1023 ? yf_position(fmin(fmax(place, -0x1p30), 0x1p30)) : YF_NOWHERE;
}

/* On which side of a perspective's horizon x, y lies. */
YF_INLINE bool yf_is_ahead(YF_LOCAL const yf_pass *pass, int32_t x, int32_t y)
{
    return pass->warp[6] * x + pass->warp[7] * y + pass->warp[8] > 0;
}
#else
/* The same on a device without doubles, in sums of two floats. */
typedef struct yf_sum {
    float high, low;
} yf_sum;

YF_INLINE int yf_exponent(uint64_t bits) { return (int)(bits >> 52 & 0x7ff) - 1023; }

/* Divided by 2^scale, and cut to the range of floats. */
YF_INLINE yf_sum yf_sum_of_double(uint64_t bits, int scale)
{
    const int exponent = min(yf_exponent(bits) - scale, 100);
    const float sign = bits >> 63 ? -1.0F : 1.0F;
    const yf_sum sum = {sign * ldexp((float)(bits >> 29 & 0x7fffff | 0x800000), exponent - 23),
                        sign * ldexp((float)(bits & 0x1fffffff), exponent - 52)};
    return sum;
}

/* `sum + term * factor`, with what the product and the addition round away kept in `low`. */
YF_INLINE yf_sum yf_add_product(yf_sum sum, yf_sum term, float factor)
{
#pragma OPENCL FP_CONTRACT OFF
    const float product = fma(term.high, factor, 0.0F), high = sum.high + product;
    const float taken = high - sum.high, lost = (sum.high - (high - taken)) + (product - taken);
    const yf_sum out = {high,
                        sum.low + lost + fma(term.high, factor, -product) + term.low * factor};
    return out;
}

/* The value is the sum times 2^scale, as a row may lie far beyond the range of floats. */
YF_INLINE yf_sum yf_row_at(YF_LOCAL const uint64_t *row, int32_t x, int32_t y, int *scale)
{
    *scale =
        max(yf_exponent(row[2]), max(yf_exponent(x ? row[0] : 0), yf_exponent(y ? row[1] : 0)));
    const yf_sum sum =
        yf_add_product(yf_sum_of_double(row[2], *scale), yf_sum_of_double(row[0], *scale), x);
    return yf_add_product(sum, yf_sum_of_double(row[1], *scale), y);
}

YF_INLINE int64_t yf_place(YF_LOCAL const yf_pass *pass, bool is_affine, int32_t a, int32_t x,
                           int32_t y)
{
    int scale, below = 0;
    yf_sum place = yf_row_at(pass->warp + 3 * a, x, y, &scale);
    if (!is_affine) {
        const yf_sum w = yf_row_at(pass->warp + 6, x, y, &below);
        const float quotient = (place.high + place.low) / (w.high + w.low);
        if (!(fabsf(ldexp(quotient, scale - below)) < 0x1p30F))
            return isfinite(quotient) ? (int64_t)copysign(0x1p62F, quotient) : YF_NOWHERE;
        const yf_sum rest = yf_add_product(place, w, -quotient);
        place.high = quotient;
        place.low = (rest.high + rest.low) / (w.high + w.low);
    }
    scale += 32 - below;
    return (int64_t)rintf(ldexp(place.high, scale)) + (int64_t)rintf(ldexp(place.low, scale));
}

YF_INLINE bool yf_is_ahead(YF_LOCAL const yf_pass *pass, int32_t x, int32_t y)
{
    int scale;
    const yf_sum w = yf_row_at(pass->warp + 6, x, y, &scale);
    return w.high + w.low > 0.0F;
}
#endif

#endif
