/* Where the taps of a warp fall. Compilers vectorise this, once for each instruction set. */
#ifndef YF_CPU_LOOPS_WARP_H
#define YF_CPU_LOOPS_WARP_H

#include "cpu/dsp_float.h"
#include "cpu/words.h"
#include "plan/remap.h"

YF_INLINE double yf_clamp_double(double value, double low, double high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* The weights that yf_keys_cubic gives the four taps around a position, computed without
 * branches. */
YF_INLINE void yf_cubic_weights(float weights[4], float fraction)
{
    const float rest = 1.0F - fraction, dip = -0.75F * fraction * rest;
    const float eased = fraction * fraction * (3.0F - 2.0F * fraction);
    weights[0] = dip * rest;
    weights[3] = dip * fraction;
    weights[1] = 1.0F - eased - weights[3];
    weights[2] = eased - weights[0];
}

/* Where the pass's map puts a pixel of the picture, before the pass's matrix; or NaN. */
YF_INLINE void yf_read_map(const yf_pass *pass, int32_t x, int32_t y, double at[2])
{
    const yf_pass_map *map = &pass->map;
    const yf_map_taps across =
        yf_map_taps_at(map, 0, yf_min(x, pass->picture.x1 - 1) - pass->picture.x0);
    const yf_map_taps down = yf_map_taps_at(map, 1, y - pass->picture.y0);
    for (int a = 0; a < 2; a++) {
        float entries[4];
        for (int i = 0; i < 4; i++)
            entries[i] =
                *(const float *)(uintptr_t)(map->at[a] + yf_map_offset(map, a, across.entry[i % 2],
                                                                       down.entry[i / 2]));
        const int32_t period = a ? 0 : map->period;
        float rest = yf_map_blend(entries, across.fraction, down.fraction, (float)period);
        at[a] = NAN;
        if (yf_is_map_value(entries[0], rest)) {
            const int32_t whole = yf_split_map_value(entries[0], &rest);
            at[a] = (period ? yf_modulo(whole, period) : whole) + (double)rest;
        }
    }
}

/* Finds the luma position of each pixel of a run, clamped to near the frame. Sets its coverage to
 * 1, or to YF_UNCOVERED if it is padding. */
YF_INLINE void yf_warp_positions(const yf_pass *pass, int32_t x0, int32_t y, int32_t count,
                                 double position[restrict 2][YF_WARP_RUN], float *restrict coverage)
{
    const double *m = pass->warp;
    const double margin = pass->replicate ? 0 : YF_WARP_MARGIN;
    const double reach = pass->filter == YF_FILTER_CUBIC    ? 2
                         : pass->filter == YF_FILTER_LINEAR ? 1
                                                            : 0.5;
    /* Nearest's ties go up, so its range includes its lower end. */
    const double tie = pass->filter == YF_FILTER_NEAREST ? 0x1p-53 : 0;
    const double seen = pass->replicate ? INFINITY : reach;
    for (int32_t i = 0; i < count; i++)
        coverage[i] = 1.0F;
    double mapped[YF_WARP_RUN][2];
    for (int32_t i = 0; i < count && pass->mapping == YF_REMAP; i++)
        yf_read_map(pass, x0 + i, y, mapped[i]);
    for (ptrdiff_t axis = 0; axis < 2; axis++) {
        const double first = pass->axis[0][axis].first, last = pass->axis[0][axis].last;
        const double slope = m[3 * axis], base = m[3 * axis + 1] * y + m[3 * axis + 2];
        const double w_slope = m[6], w_base = m[7] * y + m[8];
        for (int32_t i = 0; i < count; i++) {
            const double p =
                pass->mapping == YF_REMAP
                    ? slope * mapped[i][0] + m[3 * axis + 1] * mapped[i][1] + m[3 * axis + 2]
                    : (slope * (x0 + i) + base) / (w_slope * (x0 + i) + w_base);
            const bool touches = (p > first - seen - tie) & (p < last + seen);
            coverage[i] = touches ? coverage[i] : YF_UNCOVERED;
            position[axis][i] = pass->axis[0][axis].wraps
                                    ? yf_clamp_double(p, -YF_WARP_MARGIN, 0x1p17)
                                    : yf_clamp_double(p, first - margin, last + margin);
        }
    }
}

YF_INLINE void yf_warp_axis_as(int32_t filter, yf_run_taps *restrict taps, yf_axis axis,
                               const double *position, bool drops, int32_t count)
{
    const int32_t bias = 2 * (int32_t)YF_WARP_MARGIN; /* makes truncation a floor */
    const double origin =
        (double)axis.origin * 0x1p-32 + (filter == YF_FILTER_NEAREST ? 0.5 : 0) + bias;
    const double step = (double)axis.step * 0x1p-32;
    const int32_t tap_count = filter == YF_FILTER_CUBIC ? 4 : filter == YF_FILTER_LINEAR ? 2 : 1;
    const float outside = drops ? 0.0F : 1.0F;
    taps->count = tap_count;
    for (int32_t i = 0; i < count; i++) {
        const double p = origin + position[i] * step;
        const int32_t whole = (int32_t)p;
        const float fraction = (float)(p - whole);
        float weights[4] = {filter == YF_FILTER_LINEAR ? 1.0F - fraction : 1.0F, fraction};
        if (filter == YF_FILTER_CUBIC)
            yf_cubic_weights(weights, fraction);
#pragma GCC unroll 4
        for (int32_t t = 0; t < tap_count; t++) {
            const int32_t tap = whole - bias + t - (filter == YF_FILTER_CUBIC);
            const int32_t held =
                axis.wraps ? yf_modulo(tap, axis.last + 1) : yf_clamp(tap, axis.first, axis.last);
            taps->sample[t][i] = held >> axis.shift;
            taps->weight[t][i] = weights[t] * (held == tap ? 1.0F : outside);
        }
    }
}

/* Finds the taps of a run along one axis. Those outside the frame are clamped, and get no weight if
 * `drops` is set. */
YF_INLINE void yf_warp_axis(int32_t filter, yf_run_taps *taps, const yf_axis *axis,
                            const double *position, bool drops, int32_t count)
{
    if (filter == YF_FILTER_CUBIC)
        yf_warp_axis_as(YF_FILTER_CUBIC, taps, *axis, position, drops, count);
    else if (filter == YF_FILTER_LINEAR)
        yf_warp_axis_as(YF_FILTER_LINEAR, taps, *axis, position, drops, count);
    else
        yf_warp_axis_as(YF_FILTER_NEAREST, taps, *axis, position, drops, count);
}

/* Each tap on a luma row becomes two on the chroma rows of its field. */
YF_INLINE void yf_warp_fields(yf_run_taps *taps, const yf_pass *pass, int32_t count)
{
    for (int32_t t = 0; t < taps->count; t++)
        for (int32_t i = 0; i < count; i++) {
            const yf_row_pair rows =
                yf_field_rows(pass->fields, pass->chroma_rows, taps->sample[t][i]);
            taps->sample[t][i] = rows.upper;
            taps->sample[t + taps->count][i] = rows.lower;
            taps->weight[t + taps->count][i] = taps->weight[t][i] * rows.blend;
            taps->weight[t][i] *= 1.0F - rows.blend;
        }
    taps->count *= 2;
}

static inline void yf_locate_row(yf_run_taps taps[restrict 2][2], float *restrict coverage,
                                 const yf_pass *pass, int32_t x, int32_t y, int32_t count)
{
    double position[2][YF_WARP_RUN];
    count = (count + YF_GROUP - 1) & -YF_GROUP;
    yf_warp_positions(pass, x, y, count, position, coverage);
    for (int32_t axis = 0; axis < 2; axis++) {
        yf_run_taps *luma = &taps[0][axis], *chroma = &taps[1][axis];
        yf_warp_axis(pass->filter, luma, &pass->axis[0][axis], position[axis], !pass->replicate,
                     count);
        float inside[YF_WARP_RUN] = {0};
        for (int32_t t = 0; t < luma->count; t++)
            for (int32_t i = 0; i < count; i++)
                inside[i] += luma->weight[t][i];
        for (int32_t i = 0; i < count; i++)
            coverage[i] *= coverage[i] == YF_UNCOVERED ? 1.0F : inside[i];
        if (!(pass->src.components & YF_COMPONENTS_CHROMA))
            continue;

        /* Interpolated chroma is clamped, and then fades out by luma's coverage. */
        const bool fades = pass->axis[1][axis].step != YF_ONE;
        yf_warp_axis(pass->filter, chroma, &pass->axis[1][axis], position[axis],
                     !pass->replicate && !fades, count);
        for (int32_t t = 0; fades && t < chroma->count; t++)
            for (int32_t i = 0; i < count; i++)
                chroma->weight[t][i] *= inside[i];
        if (axis == 1 && pass->fields != YF_FRAME_CHROMA)
            yf_warp_fields(chroma, pass, count);
    }
}

/* Inside the frame, positions are 32-bit fixed point with this many fraction bits. */
enum { YF_SQUARE_BITS = 15, YF_SQUARE_ONE = 1 << YF_SQUARE_BITS };

YF_INLINE uint32_t yf_weight_pair(int32_t first, int32_t second)
{
    return ((uint32_t)first & 0xffff) | (uint32_t)second << 16;
}

/* Converts a luma position to a position among the samples of `axis`. */
YF_INLINE int32_t yf_square_position(yf_axis axis, bool may_repeat, int32_t position)
{
    const int32_t origin = (int32_t)(axis.origin >> (32 - YF_SQUARE_BITS));
    const int32_t p = (position >> (axis.step != YF_ONE)) + origin;
    /* Where chroma is repeated, it changes only between the second pixel of a pair and the next
     * pair. */
    const int32_t past_second = (p & (2 * YF_SQUARE_ONE - 1)) - YF_SQUARE_ONE;
    return may_repeat && axis.shift ? (p >> 1 & -YF_SQUARE_ONE) + yf_max(past_second, 0) : p;
}

/* Along each axis, the luma position of pixel i is `first + steps[i]`. */
typedef struct yf_run_positions {
    int32_t first[2];
    const int32_t *steps[2];
} yf_run_positions;

YF_INLINE void yf_weigh_squares(int32_t side, bool may_repeat, yf_run_squares *restrict squares,
                                const yf_axis axes[2], yf_run_positions run, int32_t count)
{
    const yf_axis across = axes[0], down = axes[1];
    squares->side = side;
    for (int32_t i = 0; i < count; i++) {
        const int32_t x = yf_square_position(across, may_repeat, run.first[0] + run.steps[0][i]);
        const int32_t y = yf_square_position(down, may_repeat, run.first[1] + run.steps[1][i]);
        const int32_t right = x & (YF_SQUARE_ONE - 1);
        const float lower = (float)(y & (YF_SQUARE_ONE - 1)) / YF_SQUARE_ONE;
        squares->x[i] = (x >> YF_SQUARE_BITS) - (side / 2 - 1);
        squares->y[i] = (y >> YF_SQUARE_BITS) - (side / 2 - 1);
        if (side == 2) {
            squares->across[0][i] = yf_weight_pair(YF_WEIGHT_ONE - (right >> 1), right >> 1);
            squares->down[0][i] = 1.0F - lower;
            squares->down[1][i] = lower;
            continue;
        }
        float weights[2][4];
        yf_cubic_weights(weights[0], (float)right / YF_SQUARE_ONE);
        yf_cubic_weights(weights[1], lower);
        int32_t w[4];
#pragma GCC unroll 4
        for (int32_t t = 0; t < 4; t++) {
            w[t] = yf_round(weights[0][t] * YF_WEIGHT_ONE);
            squares->down[t][i] = weights[1][t];
        }
        squares->across[0][i] = yf_weight_pair(w[0], YF_WEIGHT_ONE - w[0] - w[2] - w[3]);
        squares->across[1][i] = yf_weight_pair(w[2], w[3]);
    }
}

/* Fills in yf_warp_inside.steps. Each offset is rounded by itself, so that errors cannot build up.
 * One that is large enough to be clamped leaves any frame, so it is never used. */
YF_INLINE void yf_measure_steps(int32_t steps[2][YF_WARP_RUN], const double *m)
{
    for (ptrdiff_t axis = 0; axis < 2; axis++) {
        const double slope = m[3 * axis] * YF_SQUARE_ONE;
        for (int32_t i = 0; i < YF_WARP_RUN; i++)
            steps[axis][i] =
                (int32_t)yf_clamp_double(slope * i + copysign(0.5, slope), -0x1p30, 0x1p30);
    }
}

/* Finds each position of a run from the matrix. For nearest it is rounded, so that a linear filter
 * gives the one sample. The clamp keeps reads in the frame, however a nearly singular matrix
 * rounds. */
YF_INLINE void yf_exact_positions(int32_t position[restrict 2][YF_WARP_RUN], const double *m,
                                  yf_region inside, bool nearest, int32_t x, int32_t y,
                                  int32_t count)
{
    const int32_t half = nearest ? YF_SQUARE_ONE / 2 : 0, kept = nearest ? -YF_SQUARE_ONE : -1;
    for (int32_t i = 0; i < count; i++) {
        const double scale = 1 / (m[6] * (x + i) + (m[7] * y + m[8]));
        const double u = (m[0] * (x + i) + (m[1] * y + m[2])) * scale;
        const double v = (m[3] * (x + i) + (m[4] * y + m[5])) * scale;
        position[0][i] =
            ((int32_t)(yf_clamp_double(u, inside.x0, inside.x1 - 1) * YF_SQUARE_ONE) + half) & kept;
        position[1][i] =
            ((int32_t)(yf_clamp_double(v, inside.y0, inside.y1 - 1) * YF_SQUARE_ONE) + half) & kept;
    }
}

static inline void yf_locate_squares(yf_run_squares squares[restrict 2], const yf_pass *pass,
                                     const yf_warp_inside *inside, int32_t x, int32_t y,
                                     int32_t count)
{
    const double *m = pass->warp;
    count = (count + YF_GROUP - 1) & -YF_GROUP;
    int32_t position[2][YF_WARP_RUN];
    yf_run_positions run = {.steps = {position[0], position[1]}};
    if (pass->mapping == YF_AFFINE && pass->filter != YF_FILTER_NEAREST) {
        for (ptrdiff_t axis = 0; axis < 2; axis++) {
            const double *row = m + 3 * axis;
            run.first[axis] = (int32_t)((row[0] * x + row[1] * y + row[2]) * YF_SQUARE_ONE + 1);
            run.steps[axis] = inside->steps[axis];
        }
    } else {
        yf_exact_positions(position, m, inside->region, pass->filter == YF_FILTER_NEAREST, x, y,
                           count);
    }
    for (int32_t grid = 0; grid <= inside->last_grid; grid++) {
        const yf_axis *axes = pass->axis[grid];
        if (pass->filter == YF_FILTER_CUBIC)
            yf_weigh_squares(4, false, &squares[grid], axes, run, count);
        else if (axes[0].shift || axes[1].shift)
            yf_weigh_squares(2, true, &squares[grid], axes, run, count);
        else
            yf_weigh_squares(2, false, &squares[grid], axes, run, count);
    }
}

#endif
