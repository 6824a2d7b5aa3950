/* The filters: which samples make an output value, and with what weights. */
#ifndef YF_TAPS_H
#define YF_TAPS_H

#include "plan/pass.h"

#define YF_ONE ((int64_t)1 << 32) /* as a position */

YF_INLINE int32_t yf_whole(int64_t position) { return (int32_t)(position >> 32); }
YF_INLINE float yf_fraction(int64_t position) { return (float)(uint32_t)position * 0x1p-32F; }

YF_INLINE float yf_triangle(float x) { return fmaxf(1.0F - x, 0.0F); }

YF_INLINE float yf_keys_cubic(float x, float a)
{
    const float inner = ((a + 2.0F) * x - (a + 3.0F)) * x * x + 1.0F;
    const float outer = a * (x - 1.0F) * (x - 2.0F) * (x - 2.0F);
    return x < 1.0F ? inner : x < 2.0F ? outer : 0.0F;
}

/* sinc(x) * sinc(x / 3) for x below 3, as its zeros at 1, 2 and 3 times a fitted polynomial.
 * That is within 3e-7, and exactly zero at whole distances. */
YF_INLINE float yf_lanczos(float x)
{
    const float s = x * x;
    const float zeros = (1.0F - s) * (4.0F - s) * (9.0F - s) * (9.0F - s);
    float rest = (-4.62439288e-11F * s + 2.53352551e-9F) * s - 7.11383335e-8F;
    rest = ((rest * s + 1.35878517e-6F) * s - 1.88023503e-5F) * s + 1.81882257e-4F;
    rest = (rest * s - 1.09716224e-3F) * s + 3.08641958e-3F;
    return x < 3.0F ? zeros * rest : 0.0F;
}

/* The weight, not yet normalised, of a sample `distance` away. */
YF_INLINE float yf_filter_weight(int32_t filter, float distance, float width, float inverse_width)
{
    const float x = fabsf(distance) * inverse_width;
    switch (filter) {
    case YF_NEAREST:
        return 1.0F;
    case YF_CUBIC:
        return yf_keys_cubic(x, -0.75F);
    case YF_AREA: /* the overlap of the sample and the footprint */
        return fmaxf(fminf(0.5F * width + (0.5F - fabsf(distance)), fminf(width, 1.0F)), 0.0F);
    case YF_CUBIC_AA:
        return yf_keys_cubic(x, -0.5F);
    case YF_LANCZOS_AA:
        return yf_lanczos(x);
    default:
        return yf_triangle(x);
    }
}

/* The distance at which weights end. */
YF_INLINE float yf_filter_reach(int32_t filter, float width)
{
    switch (filter) {
    case YF_CUBIC:
    case YF_CUBIC_AA:
        return 2.0F * width;
    case YF_AREA:
        return 0.5F * width + 0.5F;
    case YF_LANCZOS_AA:
        return 3.0F * width;
    default:
        return width;
    }
}

/* Taps `first` to `last` make one value. Tap t has the weight of the distance
 * `(t - center) - fraction` and reads yf_tap_sample; the sum is divided by that of the weights. */
typedef struct yf_taps {
    int32_t first, last, center;
    float fraction;
} yf_taps;

YF_INLINE yf_taps yf_taps_at(YF_LOCAL const yf_axis *axis, int32_t filter, int32_t output)
{
    int64_t position = axis->origin + output * axis->step + (int32_t)((float)output * axis->drift);
    yf_taps taps;
    if (filter >= YF_LINEAR_AA) { /* some tap within the edge must keep a weight */
        const int64_t slack = (int64_t)(axis->width * 0x1.8p31F);
        const int64_t lowest = axis->first * YF_ONE - slack, highest = axis->last * YF_ONE + slack;
        position = position < lowest ? lowest : position > highest ? highest : position;
    }
    taps.center = yf_whole(position);
    taps.fraction = yf_fraction(position);
    if (filter == YF_NEAREST) {
        taps.first = taps.last = yf_whole(position + YF_ONE / 2);
        return taps;
    }
    const float reach = yf_filter_reach(filter, axis->width);
    taps.first = taps.center + (int32_t)floorf(taps.fraction - reach) + 1;
    taps.last = taps.center + (int32_t)ceilf(taps.fraction + reach) - 1;
    if (filter >= YF_LINEAR_AA) {
        taps.first = yf_max(taps.first, axis->first);
        taps.last = yf_min(taps.last, axis->last);
    }
    return taps;
}

YF_INLINE int32_t yf_tap_sample(YF_LOCAL const yf_axis *axis, int32_t tap)
{
    return yf_clamp(tap, axis->first, axis->last) >> axis->shift;
}

/* The chroma of a luma row of interlaced 4:2:0: `upper`, moved toward `lower` by `blend`. */
typedef struct yf_row_pair {
    int32_t upper, lower;
    float blend;
} yf_row_pair;

YF_INLINE yf_row_pair yf_field_rows(int32_t fields, int32_t chroma_rows, int32_t luma_row)
{
    const int32_t field = luma_row & 1;
    const int32_t first = yf_min(field, chroma_rows - 1);
    const int32_t last = first + ((chroma_rows - 1 - first) & ~1);
    const int32_t eighths = fields == YF_FIELD_CHROMA_REPEATED
                                ? (luma_row >> 2) * 8
                                : (luma_row >> 1) * 4 - 1 - 2 * field;
    yf_row_pair pair;
    pair.upper = yf_clamp((eighths >> 3) * 2 + field, first, last);
    pair.lower = yf_clamp((eighths >> 3) * 2 + field + 2, first, last);
    pair.blend = (float)(eighths & 7) * 0.125F;
    return pair;
}

/* The pixels along an axis of `size` whose weighted sum is one chroma sample of a destination. */
typedef struct yf_mean {
    int32_t pixel[3];
    float weight[3];
} yf_mean;

YF_INLINE yf_mean yf_mean_at(int32_t average, int32_t sample, int32_t size)
{
    yf_mean mean = {{sample, sample, sample}, {1.0F, 0.0F, 0.0F}};
    if (average == YF_AVERAGE_FIELDS) {
        const int32_t field = sample & 1, row = 2 * sample - field;
        mean.pixel[0] = mean.pixel[2] = row;
        mean.pixel[1] = row + 2 < size ? row + 2 : row;
        mean.weight[0] = field ? 0.25F : 0.75F;
        mean.weight[1] = 1.0F - mean.weight[0];
    } else if (average != YF_KEEP) {
        const bool cosited = average == YF_AVERAGE_COSITED;
        mean.pixel[0] = 2 * sample;
        mean.pixel[1] = yf_min(2 * sample + 1, size - 1);
        mean.pixel[2] = yf_max(2 * sample - cosited, 0);
        mean.weight[0] = 0.5F;
        mean.weight[1] = cosited ? 0.25F : 0.5F;
        mean.weight[2] = cosited ? 0.25F : 0.0F;
    }
    return mean;
}

#endif
