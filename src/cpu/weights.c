#include "cpu/weights.h"

#include <stdlib.h>

#include "cpu/words.h"

/* The taps of a field lie on every other row, and reach one such row further each way. */
enum { FIELD_MARGIN = 8 };

int32_t yf_most_taps(const yf_axis *axis, int32_t filter)
{
    const float samples = (float)(axis->last - axis->first + 1);
    return (int32_t)fminf(2.0F * yf_filter_reach(filter, axis->width) + 2.0F, samples);
}

/* Fills `weights` from the sample of the first tap to that of the last, and returns how many. */
static int32_t weigh(float *weights, const yf_axis *axis, int32_t filter, yf_taps taps)
{
    const int32_t first = yf_tap_sample(axis, taps.first);
    const int32_t count = yf_tap_sample(axis, taps.last) - first + 1;
    const float inverse_width = 1.0F / axis->width;
    memset(weights, 0, count * sizeof *weights);
    double sum = 0;
    for (int32_t tap = taps.first; tap <= taps.last; tap++) {
        const float distance = (float)(tap - taps.center) - taps.fraction;
        const float weight = yf_filter_weight(filter, distance, axis->width, inverse_width);
        weights[yf_tap_sample(axis, tap) - first] += weight;
        sum += weight;
    }
    for (int32_t i = 0; i < count; i++)
        weights[i] /= (float)sum;
    return count;
}

/* Turns weights of luma rows into weights of the chroma rows of their fields. */
static void weigh_fields(yf_line *line, const yf_pass *pass, float *scratch)
{
    const yf_line luma = *line;
    memcpy(scratch, luma.weights, luma.taps * sizeof *scratch);
    line->first = yf_max(luma.first / 2 - FIELD_MARGIN / 2, 0);
    line->taps = luma.taps + FIELD_MARGIN;
    memset(line->weights, 0, line->taps * sizeof *line->weights);
    for (int32_t i = 0; i < luma.taps; i++) {
        const yf_row_pair rows = yf_field_rows(pass->fields, pass->chroma_rows, luma.first + i);
        line->weights[rows.upper - line->first] += scratch[i] * (1.0F - rows.blend);
        line->weights[rows.lower - line->first] += scratch[i] * rows.blend;
    }
}

/* A row with no weight is not worth loading. */
static void trim(yf_line *line)
{
    while (line->taps > 1 && line->weights[line->taps - 1] == 0)
        line->taps--;
    for (; line->taps > 1 && line->weights[0] == 0; line->taps--) {
        line->weights++;
        line->first++;
    }
}

/* Converts a line's weights to fixed point, in the finest unit for which they fit 16 bits and sums
 * of bytes fit 32. It rounds their running sum, so that the total stays exact. */
static void fix_weights(yf_line *line)
{
    float largest = 0;
    for (int32_t i = 0; i < line->taps; i++)
        largest = yf_at_least(fabsf(line->weights[i]), largest);
    float one = 0x1p21F;
    while (largest * one > 32760.0F)
        one *= 0.5F;
    double sum = 0;
    int32_t before = 0;
    for (int32_t i = 0; i < line->taps; i++) {
        sum += line->weights[i];
        const int32_t after = yf_round((float)sum * one);
        line->fixed[i] = (int16_t)(after - before);
        before = after;
    }
    line->fixed[line->taps] = 0;
    line->unit = 1.0F / one;
}

yf_line *yf_weigh_lines(const yf_pass *pass, int32_t grid, yf_arena *arena)
{
    const yf_axis *axis = &pass->axis[grid][1];
    const bool fields = grid == 1 && pass->fields != YF_FRAME_CHROMA;
    const int32_t count = yf_outputs_along(pass, 1);
    const size_t stride = yf_most_taps(axis, pass->filter) + (fields ? FIELD_MARGIN : 0) + 1;
    yf_line *lines = yf_take(arena, count, sizeof *lines);
    float *weights = yf_take(arena, count * stride, sizeof *weights);
    int16_t *fixed = yf_take(arena, count * stride, sizeof *fixed);
    float *scratch = yf_take(arena, stride, sizeof *scratch);
    if (!arena->base)
        return NULL;

    for (int32_t i = 0; i < count; i++) {
        const yf_taps taps = yf_taps_at(axis, pass->filter, i);
        yf_line *line = &lines[i];
        *line =
            (yf_line){.first = yf_tap_sample(axis, taps.first), .weights = weights + i * stride};
        line->taps = weigh(line->weights, axis, pass->filter, taps);
        if (fields)
            weigh_fields(line, pass, scratch);
        trim(line);
        /* The tone curve is steep enough to show the rounding of a weight. */
        if (pass->src.type == YF_DTYPE_U8 && pass->transfer == YF_TONE_NONE) {
            line->fixed = fixed + i * stride;
            fix_weights(line);
        }
    }
    return lines;
}

/* Whether, in every set of `outputs` neighbours, the first short pieces lie within twice that many
 * values. */
static bool lie_close(const int32_t *first, int32_t count, int32_t outputs)
{
    for (int32_t i = 0; i < count; i += outputs)
        if (abs(first[i + outputs - 1] - first[i]) + YF_SHORT_PIECE > 2 * outputs)
            return false;
    return true;
}

/* Returns a recent group of `table` that equals `fresh` but for rounding, or else `fresh`. At
 * common ratios the weights soon repeat, and a table without the repeats stays in the nearest
 * cache. */
static const float *find_equal(const float *table, const float *fresh, ptrdiff_t size)
{
    enum { LONGEST_PERIOD = 8 };
    const float *known = fresh;
    for (int32_t back = 0; back < LONGEST_PERIOD && known > table; back++) {
        known -= size;
        ptrdiff_t i = 0;
        while (i < size && fabsf(known[i] - fresh[i]) < 0x1p-24F)
            i++;
        if (i == size)
            return known;
    }
    return fresh;
}

yf_columns yf_weigh_columns(const yf_pass *pass, int32_t grid, int32_t channels, yf_arena *arena)
{
    const yf_axis *axis = &pass->axis[grid][0];
    const int32_t count = yf_outputs_along(pass, 0), padded = yf_round_up(count, YF_GROUP);
    /* a tap has a weight for each value of it */
    const int32_t per_tap = channels > 2 ? YF_LONG_PIECE : channels;
    const size_t most = yf_round_up(yf_most_taps(axis, pass->filter) * per_tap, YF_LONG_PIECE);
    yf_columns columns = {.channels = channels, .descends = axis->step < 0};
    columns.first = yf_take(arena, padded, sizeof *columns.first);
    columns.pairs = yf_take(arena, padded, sizeof *columns.pairs);
    columns.weights = yf_take(arena, padded / YF_GROUP, sizeof *columns.weights);
    float *table = yf_take(arena, padded * most, sizeof *table);
    float *scratch = yf_take(arena, most, sizeof *scratch);
    if (!arena->base)
        return columns;

    int32_t longest = 0;
    for (int32_t i = 0; i < padded; i++) {
        const yf_taps taps = yf_taps_at(axis, pass->filter, yf_min(i, count - 1));
        const int32_t first = yf_tap_sample(axis, taps.first);
        columns.first[i] = columns.pairs[i][0] = first * channels;
        columns.pairs[i][1] = first * channels + 1;
        longest = yf_max(longest, yf_tap_sample(axis, taps.last) - first + 1);
    }
    const bool close = channels <= 2 && lie_close(columns.first, padded, YF_GROUP) &&
                       lie_close(columns.first, padded, YF_GROUP / 2);
    columns.piece = close ? YF_SHORT_PIECE : YF_LONG_PIECE;
    columns.pieces = (longest * per_tap + columns.piece - 1) / columns.piece;

    const ptrdiff_t piece = columns.piece, size = YF_GROUP * piece * columns.pieces;
    float *fresh = table;
    for (int32_t group = 0; group < padded; group += YF_GROUP) {
        memset(fresh, 0, size * sizeof *fresh);
        for (int32_t i = 0; i < YF_GROUP; i++) {
            const yf_taps taps = yf_taps_at(axis, pass->filter, yf_min(group + i, count - 1));
            const int32_t used = weigh(scratch, axis, pass->filter, taps);
            for (ptrdiff_t tap = 0; tap < (ptrdiff_t)used * per_tap; tap++) {
                const ptrdiff_t within = tap & (piece - 1);
                fresh[(tap - within) * YF_GROUP + i * piece + within] = scratch[tap >> per_tap / 2];
            }
        }
        const float *known = find_equal(table, fresh, size);
        columns.weights[group / YF_GROUP] = known;
        fresh += known == fresh ? size : 0;
    }
    return columns;
}
