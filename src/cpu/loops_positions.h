/* Where the pixels of a warp's run lie in the source. There is a quick way for runs that are well
 * inside the frame, and an exact one for all. Compilers vectorise this, once for each instruction
 * set. */
#ifndef YF_CPU_LOOPS_POSITIONS_H
#define YF_CPU_LOOPS_POSITIONS_H

#include "cpu/warp_runs.h"
#include "cpu/words.h"
#include "plan/remap.h"
#include "plan/tone.h"

YF_INLINE double yf_clamp_double(double value, double low, double high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

YF_INLINE const float *yf_map_row(const yf_pass_map *map, int a, int32_t row)
{
    return (const float *)(uintptr_t)(map->at[a] + yf_map_offset(map, a, 0, row));
}

/* One coordinate of a run in a map: the entry that each pixel starts from, and the rest of the way
 * as yf_map_blend gives it. Either may point into the room. */
typedef struct yf_run_entries {
    const float *firsts, *rests; /* there are no rests if every pixel lies on an entry */
    float room[5][YF_WARP_RUN];
} yf_run_entries;

YF_INLINE void yf_blend_entries(float room[restrict 5][YF_WARP_RUN], const float *restrict across,
                                float down, float period, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        room[4][i] = yf_map_blend((const float[]){room[0][i], room[1][i], room[2][i], room[3][i]},
                                  across[i], down, period);
}

static inline void yf_read_entries(yf_run_entries *restrict entries, const yf_warp_run *run, int u)
{
    const yf_pass_map *map = &run->pass->map;
    const yf_run_columns *columns = run->columns;
    const yf_map_taps down = yf_map_taps_at(map, 1, run->y - run->pass->picture.y0);
    const float *upper = yf_map_row(map, u, down.entry[0]),
                *lower = yf_map_row(map, u, down.entry[1]);
    const int32_t count = run->count;
    const bool blends = columns->blend || down.entry[0] != down.entry[1];
    entries->firsts =
        columns->are_consecutive && !blends ? upper + columns->begin : entries->room[0];
    entries->rests = blends ? entries->room[4] : NULL;
    if (!blends) {
        for (int32_t i = 0; i < count && !columns->are_consecutive; i++)
            entries->room[0][i] = upper[columns->floats[0][i]];
        return;
    }
    for (int32_t i = 0; i < count; i++) {
        const int32_t left = columns->floats[0][i], right = columns->floats[1][i];
        entries->room[0][i] = upper[left];
        entries->room[1][i] = upper[right];
        entries->room[2][i] = lower[left];
        entries->room[3][i] = lower[right];
    }
    if (u == 0 && map->period)
        yf_blend_entries(entries->room, columns->fractions, down.fraction, (float)map->period,
                         count);
    else
        yf_blend_entries(entries->room, columns->fractions, down.fraction, 0.0F, count);
}

/* The pixels that fill up a run's last chunk lie where its last pixel does. */
YF_INLINE void yf_repeat_last(int32_t *positions, int32_t count)
{
    for (int32_t i = count; i % YF_CHUNK; i++)
        positions[i] = positions[count - 1];
}

/* ---- Quickly ---- */

/* Along a run of a matrix's warp, a position is `first + slope * i / (1 + lean * i)`. */
typedef struct yf_run_line {
    double first[2], slope[2], lean;
} yf_run_line;

YF_INLINE yf_run_line yf_line_of(const yf_warp_run *run)
{
    const double *m = run->pass->warp;
    const double scale = 1 / (m[6] * run->x + m[7] * run->y + m[8]);
    yf_run_line line = {.lean = m[6] * scale};
    for (ptrdiff_t a = 0; a < 2; a++) {
        line.first[a] = (m[3 * a] * run->x + m[3 * a + 1] * run->y + m[3 * a + 2]) * scale;
        line.slope[a] = m[3 * a] * scale - line.first[a] * line.lean;
    }
    return line;
}

/* The whole steps of a slope add up exactly, as integers. That leaves floats only what is small:
 * the rest of each step, and how far a perspective falls short of a straight count. */
YF_INLINE void yf_follow_line(bool leans, int32_t fixed[restrict 2][YF_WARP_RUN],
                              const yf_run_line *line, int32_t count)
{
    uint32_t at[2], step[2];
    float slope[2], rest[2];
    for (int a = 0; a < 2; a++) {
        const double exact = line->slope[a] * YF_SQUARE_ONE;
        at[a] = (uint32_t)(line->first[a] * YF_SQUARE_ONE + 1); /* halved weights are truncated */
        step[a] = (uint32_t)(int32_t)exact;
        slope[a] = (float)exact;
        rest[a] = (float)(exact - (int32_t)exact);
    }
    const float lean = (float)line->lean;
    for (int32_t i = 0; i < count; i++) {
        const float bend = lean * (float)i,
                    shortfall = leans ? (float)i * bend / (1.0F + bend) : 0.0F;
#pragma GCC unroll 2
        for (int a = 0; a < 2; a++) {
            const float more =
                leans ? rest[a] * (float)i - slope[a] * shortfall : rest[a] * (float)i;
            fixed[a][i] = (int32_t)(at[a] + (uint32_t)(int32_t)more);
            at[a] += step[a];
        }
    }
}

/* A run maps to a straight line unless it crosses the horizon, so its two ends tell where it lies.
 * In any doubt the answer is YF_AT_BORDER. */
YF_INLINE yf_run_location yf_locate_on_line(yf_run_positions *positions, const yf_warp_run *run)
{
    const yf_pass *pass = run->pass;
    const yf_run_line line = yf_line_of(run);
    const double last = run->count - 1, bend = line.lean * (last + YF_CHUNK);
    if (!(fabs(bend) < 0.5))
        return YF_AT_BORDER;
    const double reach = last / (1 + line.lean * last), doubt = 0x1p-10;
    const double low[2] = {run->inside.x0 + doubt, run->inside.y0 + doubt};
    const double high[2] = {run->inside.x1 - doubt, run->inside.y1 - doubt};
    bool is_quick = pass->filter != YF_FILTER_NEAREST; /* whose ties need exact positions */
    for (int a = 0; a < 2; a++) {
        const double p = line.first[a], q = p + line.slope[a] * reach;
        const double before = -YF_WARP_MARGIN, after = pass->axis[0][a].last + YF_WARP_MARGIN;
        if (!pass->replicate && ((p < before && q < before) || (p > after && q > after)))
            return YF_OUTSIDE;
        is_quick &= p > low[a] && q > low[a] && p < high[a] && q < high[a];
        /* The floats must hold the shortfall to a unit of fixed point. */
        is_quick &= fabs(line.slope[a]) < YF_MAX_SIDE &&
                    fabs(line.slope[a] * bend) * (last + YF_CHUNK) < 64;
    }
    if (!is_quick)
        return YF_AT_BORDER;
    if (line.lean != 0)
        yf_follow_line(true, positions->fixed, &line, yf_whole_chunks(run->count));
    else
        yf_follow_line(false, positions->fixed, &line, yf_whole_chunks(run->count));
    for (int a = 0; a < 2; a++)
        yf_repeat_last(positions->fixed[a], run->count);
    return YF_INSIDE;
}

YF_INLINE bool yf_are_within(const int32_t *fixed, int32_t low, int32_t high, int32_t count)
{
    uint32_t worst = 0;
    for (int32_t i = 0; i < count; i++) {
        const uint32_t past_low = (uint32_t)fixed[i] - (uint32_t)low * YF_SQUARE_ONE;
        worst = past_low > worst ? past_low : worst;
    }
    return worst < (uint32_t)(high - low) * YF_SQUARE_ONE;
}

/* Turns entries into positions along one axis. One that is negative, huge or NaN ends up far from
 * the frame: as an unsigned number, its bits are greater than the limit's. */
YF_INLINE void yf_scale_entries(bool in_floats, int32_t *restrict fixed, const float *entries,
                                double gain, double offset, int32_t count)
{
    const uint32_t first = (uint32_t)(int32_t)offset + 1;
    const uint32_t limit = yf_bits_of((float)(0x1.8p30 / fabs(gain)));
    for (int32_t i = 0; i < count; i++) {
        const uint32_t bits = yf_bits_of(entries[i]);
        const float entry = yf_float_of(bits < limit ? bits : limit);
        fixed[i] = (int32_t)(first + (uint32_t)(in_floats ? (int32_t)(entry * (float)gain)
                                                          : (int32_t)(entry * gain)));
    }
}

YF_INLINE void yf_add_rests(int32_t *restrict fixed, const float *rests, float gain, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        fixed[i] += (int32_t)yf_at_most(yf_at_least(rests[i] * gain, -0x1p30F), 0x1p30F);
}

/* A remap's matrix only scales, turns and mirrors, so each stored axis follows one coordinate. */
YF_INLINE yf_run_location yf_locate_in_map(yf_run_positions *positions, const yf_warp_run *run)
{
    const yf_pass *pass = run->pass;
    if (pass->filter == YF_FILTER_NEAREST)
        return YF_AT_BORDER;
    for (ptrdiff_t a = 0; a < 2; a++) {
        const int u = pass->warp[3 * a] == 0;
        const double gain = pass->warp[3 * a + u] * YF_SQUARE_ONE,
                     offset = pass->warp[3 * a + 2] * YF_SQUARE_ONE;
        const int32_t low = a ? run->inside.y0 : run->inside.x0,
                      high = a ? run->inside.y1 : run->inside.x1;
        int32_t *fixed = positions->fixed[a];
        yf_run_entries entries;
        yf_read_entries(&entries, run, u);
        /* Floats are exact for a power of 2, which the gain is unless the frame has another size
         * than the map was made for. */
        if (fabs(gain) == YF_SQUARE_ONE || 2 * fabs(gain) == YF_SQUARE_ONE)
            yf_scale_entries(true, fixed, entries.firsts, gain, offset, run->count);
        else
            yf_scale_entries(false, fixed, entries.firsts, gain, offset, run->count);
        if (!yf_are_within(fixed, low, high, run->count))
            return YF_AT_BORDER;
        if (entries.rests) {
            yf_add_rests(fixed, entries.rests, (float)gain, run->count);
            if (!yf_are_within(fixed, low, high, run->count))
                return YF_AT_BORDER;
        }
        yf_repeat_last(fixed, run->count);
    }
    return YF_INSIDE;
}

static inline yf_run_location yf_locate_quickly(yf_run_positions *positions, const yf_warp_run *run)
{
    return run->pass->mapping == YF_REMAP ? yf_locate_in_map(positions, run)
                                          : yf_locate_on_line(positions, run);
}

/* ---- Exactly ---- */

YF_INLINE void yf_read_map(double exact[restrict 2][YF_WARP_RUN], const yf_warp_run *run)
{
    static const float no_rests[YF_WARP_RUN];
    const yf_pass *pass = run->pass;
    const int32_t count = run->count;
    for (int u = 0; u < 2; u++) {
        yf_run_entries entries;
        yf_read_entries(&entries, run, u);
        const float *firsts = entries.firsts, *rests = entries.rests ? entries.rests : no_rests;
        for (int32_t i = 0; i < count; i++)
            exact[u][i] =
                (double)firsts[i] + (yf_is_map_value(firsts[i], rests[i]) ? rests[i] : NAN);
    }
    const double period = pass->map.period;
    for (int32_t i = 0; period != 0 && i < count; i++)
        exact[0][i] -= floor(exact[0][i] * (1 / period)) * period;
    double m[6];
    memcpy(m, pass->warp, sizeof m);
    for (int32_t i = 0; i < count; i++) {
        const double u = exact[0][i], v = exact[1][i];
        exact[0][i] = m[0] * u + m[1] * v + m[2];
        exact[1][i] = m[3] * u + m[4] * v + m[5];
    }
}

YF_INLINE void yf_apply_matrix(bool divides, double exact[restrict 2][YF_WARP_RUN],
                               const yf_warp_run *run)
{
    const double *m = run->pass->warp;
    const double slopes[3] = {m[0], m[3], m[6]};
    const double bases[3] = {m[1] * run->y + m[2], m[4] * run->y + m[5], m[7] * run->y + m[8]};
    for (int32_t i = 0, x = run->x, count = run->count; i < count; i++) {
        const double scale = divides ? 1 / (slopes[2] * (x + i) + bases[2]) : 1;
#pragma GCC unroll 2
        for (int a = 0; a < 2; a++)
            exact[a][i] = (slopes[a] * (x + i) + bases[a]) * scale;
    }
}

/* Gives each chunk its location, and those inside their positions in fixed point. For nearest those
 * are rounded, so that a linear filter gives the one sample. */
YF_INLINE void yf_sort_chunks(yf_run_positions *restrict positions, const yf_warp_run *run)
{
    enum { NOT_INSIDE = 1, NOT_OUTSIDE = 2 };
    const yf_pass *pass = run->pass;
    const int32_t count = yf_whole_chunks(run->count);
    const bool snaps = pass->filter == YF_FILTER_NEAREST;
    const int32_t half = snaps ? YF_SQUARE_ONE / 2 : 1, kept = snaps ? -YF_SQUARE_ONE : -1;
    const int32_t margin = (int32_t)YF_WARP_MARGIN * YF_SQUARE_ONE, far = (1 << 30) + 2 * margin;
    int32_t flags[YF_WARP_RUN];
    for (int32_t i = 0; i < count; i++)
        flags[i] = NOT_OUTSIDE;
    for (int a = 0; a < 2; a++) {
        const uint32_t low = (uint32_t)(a ? run->inside.y0 : run->inside.x0) * YF_SQUARE_ONE;
        const uint32_t room = (uint32_t)(a ? run->inside.y1 : run->inside.x1) * YF_SQUARE_ONE - low;
        const uint32_t seen = pass->replicate
                                  ? UINT32_MAX
                                  : (uint32_t)(pass->axis[0][a].last * YF_SQUARE_ONE + 2 * margin);
        for (int32_t i = 0; i < count; i++) {
            const int32_t p =
                ((int32_t)yf_clamp_double(positions->exact[a][i] * YF_SQUARE_ONE, -far, far) +
                 half) &
                kept;
            positions->fixed[a][i] = p;
            flags[i] |= (uint32_t)p - low >= room ? NOT_INSIDE : 0;
            flags[i] &= (uint32_t)(p + margin) > seen ? NOT_INSIDE : NOT_INSIDE | NOT_OUTSIDE;
        }
    }
    for (int32_t chunk = 0; chunk < count / YF_CHUNK; chunk++) {
        int32_t any = 0;
#pragma GCC unroll 1
        for (int32_t i = 0; i < YF_CHUNK; i++)
            any |= flags[chunk * YF_CHUNK + i];
        positions->chunks[chunk] = !(any & NOT_INSIDE) ? YF_INSIDE
                                   : any & NOT_OUTSIDE ? YF_AT_BORDER
                                                       : YF_OUTSIDE;
    }
}

static inline void yf_locate_exactly(yf_run_positions *positions, const yf_warp_run *run)
{
    if (run->pass->mapping == YF_REMAP)
        yf_read_map(positions->exact, run);
    else if (run->pass->mapping == YF_PERSPECTIVE)
        yf_apply_matrix(true, positions->exact, run);
    else
        yf_apply_matrix(false, positions->exact, run);
    for (int a = 0; a < 2; a++)
        for (int32_t i = run->count; i % YF_CHUNK; i++)
            positions->exact[a][i] = positions->exact[a][run->count - 1];
    yf_sort_chunks(positions, run);
}

#endif
