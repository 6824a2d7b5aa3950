/* The source position of a pixel of a warp, in 32.32 fixed point. It is computed in doubles, since
 * floats are too coarse for a large frame. */
#ifndef YF_KERNELS_POSITION_H
#define YF_KERNELS_POSITION_H

#include "gpu/kernels/launch.h"

#define YF_NOWHERE (-YF_ONE * 0x7fffffff) /* stands for a position that is not finite */

#ifndef YF_NO_DOUBLES
/* The luma position of output pixel x, y along stored axis `a`, clamped to 2^30 pixels from 0. */
YF_INLINE int64_t yf_warp_position(YF_LOCAL const yf_pass *pass, bool is_affine, int32_t a,
                                   int32_t x, int32_t y)
{
    YF_LOCAL const double *row = a ? pass->warp + 3 : pass->warp, *last = pass->warp + 6;
    double position = row[0] * x + row[1] * y + row[2];
    if (is_affine)
        return yf_position(position);
    position *= yf_inverse(last[0] * x + last[1] * y + last[2]);
    return fabs(position) < 0x1p1023 ? yf_position(fmin(fmax(position, -0x1p30), 0x1p30))
                                     : YF_NOWHERE;
}

/* On which side of a perspective's horizon x, y lies. */
YF_INLINE bool yf_is_ahead(YF_LOCAL const yf_pass *pass, int32_t x, int32_t y)
{
    return pass->warp[6] * x + pass->warp[7] * y + pass->warp[8] > 0;
}
#else
/* A device without doubles computes the same in float-float arithmetic, where a value is the sum of
 * two floats. */
typedef struct yf_float_float {
    float high, low;
} yf_float_float;

YF_INLINE int yf_exponent(uint64_t bits) { return (int)(bits >> 52 & 0x7ff) - 1023; }

/* Converts the bits of a double, dividing it by 2^scale. Its exponent is capped to suit a float. */
YF_INLINE yf_float_float yf_split_double(uint64_t bits, int scale)
{
    const int exponent = min(yf_exponent(bits) - scale, 100);
    const float sign = bits >> 63 ? -1.0F : 1.0F;
    const yf_float_float sum = {sign *
                                    ldexp((float)(bits >> 29 & 0x7fffff | 0x800000), exponent - 23),
                                sign * ldexp((float)(bits & 0x1fffffff), exponent - 52)};
    return sum;
}

/* `sum + term * factor`, with what the product and the addition round away kept in `low`. */
YF_INLINE yf_float_float yf_add_product(yf_float_float sum, yf_float_float term, float factor)
{
#pragma OPENCL FP_CONTRACT OFF
    const float product = fma(term.high, factor, 0.0F), high = sum.high + product;
    const float taken = high - sum.high, lost = (sum.high - (high - taken)) + (product - taken);
    const yf_float_float out = {high, sum.low + lost + fma(term.high, factor, -product) +
                                          term.low * factor};
    return out;
}

/* Applies a row of the matrix to x, y. The value is the result times 2^scale, since the row may lie
 * far beyond the range of floats. */
YF_INLINE yf_float_float yf_row_at(YF_LOCAL const uint64_t *row, int32_t x, int32_t y, int *scale)
{
    *scale =
        max(yf_exponent(row[2]), max(yf_exponent(x ? row[0] : 0), yf_exponent(y ? row[1] : 0)));
    const yf_float_float sum =
        yf_add_product(yf_split_double(row[2], *scale), yf_split_double(row[0], *scale), x);
    return yf_add_product(sum, yf_split_double(row[1], *scale), y);
}

YF_INLINE int64_t yf_warp_position(YF_LOCAL const yf_pass *pass, bool is_affine, int32_t a,
                                   int32_t x, int32_t y)
{
    int scale, below = 0;
    yf_float_float position = yf_row_at(pass->warp + 3 * a, x, y, &scale);
    if (!is_affine) {
        const yf_float_float w = yf_row_at(pass->warp + 6, x, y, &below);
        const float quotient = (position.high + position.low) / (w.high + w.low);
        if (!(fabsf(ldexp(quotient, scale - below)) < 0x1p30F))
            return isfinite(quotient) ? (int64_t)copysign(0x1p62F, quotient) : YF_NOWHERE;
        const yf_float_float rest = yf_add_product(position, w, -quotient);
        position.high = quotient;
        position.low = (rest.high + rest.low) / (w.high + w.low);
    }
    scale += 32 - below;
    return (int64_t)rintf(ldexp(position.high, scale)) + (int64_t)rintf(ldexp(position.low, scale));
}

YF_INLINE bool yf_is_ahead(YF_LOCAL const yf_pass *pass, int32_t x, int32_t y)
{
    int scale;
    const yf_float_float w = yf_row_at(pass->warp + 6, x, y, &scale);
    return w.high + w.low > 0.0F;
}
#endif

#endif
