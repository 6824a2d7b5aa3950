#include "cpu/resampler.h"

#include <string.h>

#include "cpu/fixed.h"
#include "cpu/words.h"
#include "cpu/writer.h"

yf_interval yf_samples_of(const yf_resampler *self, yf_interval outputs)
{
    const yf_axis *axis = &self->task.across;
    const int64_t position = axis->origin + outputs.first * axis->step;
    const int32_t a = yf_clamp(yf_whole(position), axis->first, axis->last);
    const int32_t b =
        yf_clamp(yf_whole(position + (outputs.length - 1) * axis->step), axis->first, axis->last);
    const int32_t first = yf_tap_sample(axis, yf_min(a, b) - self->reach);
    return (yf_interval){first, yf_tap_sample(axis, yf_max(a, b) + self->reach + 1) - first + 1};
}

/* The same where columns are only copied. */
static yf_interval copied_samples(const yf_resampler *self, yf_interval outputs)
{
    outputs.first += yf_whole(self->task.across.origin + YF_ONE / 2);
    return outputs;
}

static int32_t words_in_pixel(const yf_subplane *in) { return in->step / yf_type_bytes(in->type); }

static int32_t place_in_pixel(const yf_subplane *in, int32_t channel)
{
    return in->offset[channel] / yf_type_bytes(in->type);
}

/* The words from the first of some samples to the last that is read. */
static int32_t words_of(const yf_subplane *in, yf_interval samples)
{
    return ((samples.length - 1) * in->step + in->extent) / yf_type_bytes(in->type);
}

/* ---- In fixed point ---- */

/* With more taps, the next line's rows would leave the cache before their turn, so it is better to
 * prefetch along these. */
enum { MOST_CACHED_ROWS = 96 };

static void filter_down_fixed(const yf_resampler *self, const yf_line_rows *rows, int32_t index,
                              yf_interval samples, int16_t *out)
{
    const yf_subplane *in = &self->task.subplanes.subplane[index];
    const yf_tap_span *span = rows->span;
    const int32_t depth = self->task.depth, shift = span->precision - (YF_LINE_BITS - depth);
    const yf_fixed_rows taps = {
        .first = rows->first[index] + in->start + (ptrdiff_t)samples.first * in->step,
        .pitch = rows->pitch[index],
        .ahead =
            span->taps > MOST_CACHED_ROWS ? 2L * YF_CACHE_LINE : rows->ahead * rows->pitch[index],
        .depth = depth,
        .code_shift = in->mask & 1 ? 0 : 16 - depth,
        .taps = span->taps,
        .weights = span->fixed,
        .bias = (1 << (shift - 1)) - (1 << (span->precision + depth - 1)),
        .shift = shift};
    self->dsp->filter_down_fixed(out, &taps, words_of(in, samples));
}

static void resample_fixed(const yf_resampler *self, const yf_line_rows *rows, yf_interval outputs,
                           float *const out[])
{
    const yf_subplanes *subplanes = &self->task.subplanes;
    const yf_windows *windows = &self->windows;
    const yf_interval samples =
        windows->steps ? yf_samples_of(self, outputs) : copied_samples(self, outputs);
    /* The outputs that only fill up a group read whatever the lines hold. */
    const int32_t skipped = windows->steps ? outputs.first & (windows->group - 1) : 0;
    int16_t *const lines = self->lines + (-samples.first & (YF_WIDE_WINDOW - 1)); /* aligns them */
    const int16_t *from[4];
    float *to[4];
    int32_t channels = 0;
    for (int32_t i = 0; i < subplanes->count; i++) {
        const yf_subplane *in = &subplanes->subplane[i];
        const int32_t step = words_in_pixel(in);
        int16_t *own = lines + self->pitch * step * i;
        filter_down_fixed(self, rows, i, samples,
                          step > 1 ? self->interleaved : own + samples.first);
        if (step > 1)
            self->dsp->split_fixed(own + samples.first, self->pitch, self->interleaved, step,
                                   samples.length);
        for (int32_t c = 0; c < in->channels; c++, channels++) {
            from[channels] = own + self->pitch * place_in_pixel(in, c);
            to[channels] = out[in->component[c]] - skipped;
        }
    }
    if (windows->steps)
        self->dsp->filter_across_fixed(to, from, channels, windows, outputs.first - skipped,
                                       skipped + outputs.length);
    else
        for (int32_t c = 0; c < channels; c++)
            self->dsp->widen_fixed(to[c], from[c] + samples.first, windows->scale, windows->offset,
                                   outputs.length);
}

static int16_t *take_lines(yf_arena *arena, size_t count)
{
    int16_t *lines = yf_take(arena, count, sizeof *lines);
    return lines ? memset(lines, 0, count * sizeof *lines) : NULL;
}

static void set_up_fixed(yf_resampler *self, int32_t window, yf_arena *arena)
{
    const yf_resampling *task = &self->task;
    const yf_subplane *in = &task->subplanes.subplane[0];
    const float bound = yf_fix_rows(&task->rows, task->depth, arena);
    self->windows =
        yf_copies_samples(&task->across, task->filter, task->outputs)
            ? (yf_windows){.scale = 1}
            : yf_fix_columns(&task->across, task->filter, task->outputs, window, bound, arena);
    /* Samples are given as they lie in their words. */
    const float codes = in->mask & 1 ? (float)(1 << task->depth) : 0x1p16F;
    self->windows.scale *= codes / (1 << YF_LINE_BITS);
    self->windows.offset = codes / 2;

    /* Past its samples, a line has room to be aligned, and for all that the last window reads. */
    const int32_t reach = 2 * self->windows.pairs * self->windows.steps + 2 * YF_WIDE_WINDOW;
    self->pitch = yf_round_up((task->across.last >> task->across.shift) + reach, YF_WIDE_WINDOW);
    const size_t values = self->pitch * words_in_pixel(in);
    self->lines = take_lines(arena, values * task->subplanes.count);
    self->interleaved = words_in_pixel(in) > 1 ? take_lines(arena, values) : NULL;
    self->resample = resample_fixed;
}

/* ---- In floats ---- */

static void filter_down(const yf_resampler *self, const yf_line_rows *rows, int32_t index,
                        yf_interval samples, float *out)
{
    const yf_subplane *in = &self->task.subplanes.subplane[index];
    const yf_row_taps taps = {.first = rows->first[index] + in->start +
                                       (ptrdiff_t)samples.first * in->step,
                              .pitch = rows->pitch[index],
                              .ahead = rows->ahead * rows->pitch[index],
                              .type = in->type,
                              .mask = in->mask,
                              .taps = rows->span->taps,
                              .weights = rows->span->weights};
    if (self->task.blends)
        self->dsp->filter_down_weighted(out, &taps, yf_has_alpha_first(in), words_of(in, samples));
    else
        self->dsp->filter_down(out, &taps, words_of(in, samples));
}

/* For columns that are only copied, so that they are filtered down but not across. */
static void copy_columns(const yf_resampler *self, const yf_line_rows *rows, yf_interval outputs,
                         float *const out[])
{
    for (int32_t i = 0; i < self->task.subplanes.count; i++) {
        const yf_subplane *in = &self->task.subplanes.subplane[i];
        const int32_t step = words_in_pixel(in);
        filter_down(self, rows, i, copied_samples(self, outputs),
                    step > 1 ? self->words : out[in->component[0]]);
        for (int32_t c = 0; step > 1 && c < in->channels; c++)
            self->dsp->split(out[in->component[c]], self->words + place_in_pixel(in, c), step,
                             outputs.length);
    }
}

/* Finds the weights for the outputs from `start` on, and returns the sample that the first two are
 * centred on. */
static int32_t weigh_doubling(yf_doubling *how, const yf_axis *axis, int32_t start)
{
    const int64_t position = axis->origin + start * axis->step + YF_ONE / 2;
    const int32_t nearest = yf_whole(position);
    const float first = axis->shift ? 0 : yf_fraction(position) - 0.5F;
    const float places[2] = {first, axis->shift ? (float)(nearest & 1) : first + 0.5F};
    for (int32_t i = 0; i < 2; i++) {
        how->weight[0][i] = yf_at_least(-places[i], 0);
        how->weight[1][i] = 1 - fabsf(places[i]);
        how->weight[2][i] = yf_at_least(places[i], 0);
    }
    return nearest >> axis->shift;
}

static void double_columns(const yf_resampler *self, const yf_line_rows *rows, yf_interval outputs,
                           float *const out[])
{
    const yf_axis *axis = &self->task.across;
    yf_doubling how = {.step = words_in_pixel(&self->task.subplanes.subplane[0])};
    const int32_t start = weigh_doubling(&how, axis, outputs.first);
    const int32_t end = start + (outputs.length + 1) / 2;
    const int32_t low = axis->first >> axis->shift, high = axis->last >> axis->shift;
    const int32_t first = yf_clamp(start - 1, low, high), last = yf_clamp(end, low, high);

    /* Samples count from `first` here. Those past an edge repeat the one at it. */
    float *const values = self->values + YF_SLACK;
    const ptrdiff_t step = how.step;
    for (int32_t index = 0; index < self->task.subplanes.count; index++) {
        const yf_subplane *in = &self->task.subplanes.subplane[index];
        filter_down(self, rows, index, (yf_interval){first, last - first + 1}, values);
        for (int32_t c = 0; c < in->channels; c++) {
            float *samples = values + place_in_pixel(in, c);
            for (int32_t i = start - 1 - first; i < 0; i++)
                samples[i * step] = samples[0];
            for (int32_t i = last - first + 1; i <= end - first; i++)
                samples[i * step] = samples[(last - first) * step];
            self->dsp->double_line(out[in->component[c]], samples + (start - first) * step, &how,
                                   outputs.length);
        }
    }
}

static void filter_columns(const yf_resampler *self, const yf_line_rows *rows, yf_interval outputs,
                           float *const out[])
{
    const yf_float_dsp *dsp = self->dsp;
    const yf_columns *columns = &self->columns;
    const int32_t channels = columns->channels;
    const int32_t reach = columns->pieces * (channels > 2 ? channels : columns->piece);
    const yf_interval samples = yf_samples_of(self, outputs);
    const int32_t first = samples.first * channels;
    /* The outputs that only fill up a group read whatever the line holds. */
    const int32_t skipped = outputs.first % YF_GROUP;
    float *const values = self->values + (-first & (YF_SLACK - 1)); /* aligns `first` */
    for (int32_t i = 0; i < self->task.subplanes.count; i++) {
        const yf_subplane *in = &self->task.subplanes.subplane[i];
        const bool splits = words_in_pixel(in) > channels;
        filter_down(self, rows, i, samples, splits ? self->words : values + first);
        if (splits)
            dsp->split(values + first, self->words, words_in_pixel(in), samples.length);
        /* These values get no weight, but must be finite. */
        memset(values + first + (ptrdiff_t)samples.length * channels, 0, reach * sizeof *values);
        float *by_place[4] = {0};
        for (int32_t c = 0; c < in->channels; c++)
            by_place[place_in_pixel(in, c)] = out[in->component[c]] - skipped;
        (channels > 2 ? dsp->filter_pixels
                      : dsp->filter_across)(by_place, values, columns, outputs.first - skipped,
                                            yf_round_up(skipped + outputs.length, YF_GROUP));
    }
}

void yf_set_up_resampler(yf_resampler *self, const yf_resampling *task, const yf_dsp *dsp,
                         yf_arena *arena)
{
    const yf_subplane *in = &task->subplanes.subplane[0];
    const yf_axis *axis = &task->across;
    const int32_t taps = yf_most_taps(axis, task->filter);
    *self = (yf_resampler){*task, &dsp->floats,
                           .reach = (int32_t)ceilf(yf_filter_reach(task->filter, axis->width))};
    self->resample = yf_copies_samples(axis, task->filter, task->outputs) ? copy_columns
                     : yf_doubles_samples(axis, task->filter, in)         ? double_columns
                                                                          : filter_columns;
    /* Without a table and with so few rows, floats are the faster. */
    const bool is_light = self->resample != filter_columns && task->is_light;
    if (task->depth && taps <= YF_MOST_FIXED_COLUMNS &&
        task->rows.most_taps <= YF_MOST_FIXED_ROWS && !is_light) {
        set_up_fixed(self, dsp->window, arena);
        return;
    }
    if (self->resample == filter_columns)
        self->columns = yf_weigh_columns(axis, task->filter, task->outputs,
                                         in->channels == 1 ? 1 : words_in_pixel(in), arena);
    const size_t length = (size_t)(axis->last + taps + 3 * YF_SLACK) * words_in_pixel(in);
    self->words = yf_take(arena, length, sizeof(float));
    self->values = yf_take_row(arena, length);
}
