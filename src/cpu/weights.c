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

/* A sample with no weight is not worth loading. */
static void trim(yf_tap_span *span)
{
    while (span->taps > 1 && span->weights[span->taps - 1] == 0)
        span->taps--;
    for (; span->taps > 1 && span->weights[0] == 0; span->taps--) {
        span->weights++;
        span->first++;
    }
}

yf_tap_spans yf_weigh_axis(const yf_axis *axis, int32_t filter, int32_t count, yf_arena *arena)
{
    const yf_tap_spans spans = {yf_take(arena, count, sizeof(yf_tap_span)), count,
                                yf_most_taps(axis, filter)};
    float *weights = yf_take(arena, (size_t)count * spans.most_taps, sizeof *weights);
    for (int32_t i = 0; weights && i < count; i++, weights += spans.most_taps) {
        const yf_taps taps = yf_taps_at(axis, filter, i);
        spans.span[i] = (yf_tap_span){yf_tap_sample(axis, taps.first),
                                      weigh(weights, axis, filter, taps), weights};
        trim(&spans.span[i]);
    }
    return spans;
}

/* Turns a span of luma rows into one of the chroma rows of their fields, with room at `weights`. */
static void weigh_fields(yf_tap_span *span, const yf_pass *pass, float *weights)
{
    const yf_tap_span luma = *span;
    *span = (yf_tap_span){yf_max(luma.first / 2 - FIELD_MARGIN / 2, 0), luma.taps + FIELD_MARGIN,
                          weights};
    memset(weights, 0, span->taps * sizeof *weights);
    for (int32_t i = 0; i < luma.taps; i++) {
        const yf_row_pair rows = yf_field_rows(pass->fields, pass->chroma_rows, luma.first + i);
        weights[rows.upper - span->first] += luma.weights[i] * (1.0F - rows.blend);
        weights[rows.lower - span->first] += luma.weights[i] * rows.blend;
    }
    trim(span);
}

yf_tap_spans yf_weigh_rows(const yf_pass *pass, int32_t grid, yf_arena *arena)
{
    yf_tap_spans rows =
        yf_weigh_axis(&pass->axis[grid][1], pass->filter, yf_outputs_along(pass, 1), arena);
    if (grid == 0 || pass->fields == YF_FRAME_CHROMA)
        return rows;
    rows.most_taps += FIELD_MARGIN;
    float *weights = yf_take(arena, (size_t)rows.count * rows.most_taps, sizeof *weights);
    for (int32_t i = 0; weights && i < rows.count; i++, weights += rows.most_taps)
        weigh_fields(&rows.span[i], pass, weights);
    return rows;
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

yf_columns yf_weigh_columns(const yf_axis *axis, int32_t filter, int32_t count, int32_t channels,
                            yf_arena *arena)
{
    const int32_t padded = yf_round_up(count, YF_GROUP);
    /* a tap has a weight for each value of it */
    const int32_t per_tap = channels > 2 ? YF_LONG_PIECE : channels;
    const size_t most = yf_round_up(yf_most_taps(axis, filter) * per_tap, YF_LONG_PIECE);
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
        const yf_taps taps = yf_taps_at(axis, filter, yf_min(i, count - 1));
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
            const yf_taps taps = yf_taps_at(axis, filter, yf_min(group + i, count - 1));
            const int32_t used = weigh(scratch, axis, filter, taps);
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
