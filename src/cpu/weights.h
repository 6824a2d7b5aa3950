/* Tables of a resize's weights. Taps that read one sample are merged, and each output sums to 1. */
#ifndef YF_CPU_WEIGHTS_H
#define YF_CPU_WEIGHTS_H

#include "cpu/kernel.h"
#include "plan/taps.h"

/* The two taps of an output of a nearest or linear resize, which need no table. A tap without
 * weight is made the same as the other. */
YF_INLINE yf_row_pair yf_pair_at(const yf_axis *axis, int32_t filter, int32_t output)
{
    const int64_t position = axis->origin + output * axis->step;
    const bool nearest = filter == YF_FILTER_NEAREST;
    const int32_t tap = yf_whole(position + (nearest ? YF_ONE / 2 : 0));
    const float blend = nearest ? 0 : yf_fraction(position);
    const int32_t upper = yf_tap_sample(axis, tap), lower = yf_tap_sample(axis, tap + (blend > 0));
    return (yf_row_pair){upper, lower, upper == lower ? 0 : blend};
}

/* Whether `outputs` outputs along an axis are consecutive samples, unfiltered. */
YF_INLINE bool yf_copies_samples(const yf_axis *axis, int32_t filter, int32_t outputs)
{
    const int32_t first = yf_whole(axis->origin + YF_ONE / 2);
    return axis->step == YF_ONE && axis->shift == 0 && first >= axis->first &&
           first + outputs - 1 <= axis->last &&
           (filter == YF_FILTER_NEAREST || (yf_fraction(axis->origin) == 0 && axis->width == 1));
}

YF_INLINE bool yf_copies_columns(const yf_pass *pass, int32_t grid)
{
    return yf_copies_samples(&pass->axis[grid][0], pass->filter, yf_outputs_along(pass, 0));
}

/* Whether each sample of a subplane makes two outputs, as subsampled chroma does at full size. */
YF_INLINE bool yf_doubles_samples(const yf_axis *axis, int32_t filter, const yf_subplane *subplane)
{
    const bool linear = filter == YF_FILTER_LINEAR;
    if (subplane->step > 2 * yf_type_bytes(subplane->type))
        return false;
    if (!axis->shift)
        return linear && axis->step == YF_ONE / 2;
    return axis->step == YF_ONE &&
           (filter == YF_FILTER_NEAREST || (linear && yf_fraction(axis->origin) == 0));
}

/* The samples along one axis that make an output. Neither end has a weight of zero. */
typedef struct yf_tap_span {
    int32_t first, taps;
    float *weights;
    int16_t *fixed;    /* as in yf_fixed_rows, once yf_fix_rows has made them */
    int32_t precision; /* the bits of those after the point */
} yf_tap_span;

/* The spans of `count` outputs. `span` is NULL if the arena only measures. */
typedef struct yf_tap_spans {
    yf_tap_span *span;
    int32_t count;
    int32_t most_taps; /* an upper bound */
} yf_tap_spans;

/* An upper bound on the taps of any output along `axis`. */
int32_t yf_most_taps(const yf_axis *axis, int32_t filter);

/* The rest take their tables from `arena`, and fill them unless it only measures. */

yf_tap_spans yf_weigh_axis(const yf_axis *axis, int32_t filter, int32_t count, yf_arena *arena);

/* The same along the stored y axis of a pass, where chroma may be read by field. */
yf_tap_spans yf_weigh_rows(const yf_pass *pass, int32_t grid, yf_arena *arena);

/* The horizontal taps in floats, for a line of `channels` interleaved channels. The last output is
 * repeated to fill its group. */
yf_columns yf_weigh_columns(const yf_axis *axis, int32_t filter, int32_t count, int32_t channels,
                            yf_arena *arena);

#endif
