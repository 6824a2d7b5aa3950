#include "cpu/stages.h"

#include <string.h>

enum {
    CHUNK = 256,
    KEPT_BYTES = 1 << 20, /* the most that is kept of lines that were filtered down */
};

static float ratio_along(const yf_axis *axis) { return fabsf((float)axis->step * 0x1p-32F); }

/* An axis whose `count` outputs are the samples themselves. */
static yf_axis unscaled_axis(int32_t count)
{
    return (yf_axis){.step = YF_ONE, .last = count - 1, .width = 1};
}

/* The one span of a stage that does not filter down. */
static yf_tap_spans single_row(yf_arena *arena)
{
    const yf_axis axis = unscaled_axis(1);
    return yf_weigh_axis(&axis, YF_FILTER_NEAREST, 1, arena);
}

static void leave_across_out(yf_resampling *task, int32_t samples)
{
    task->across = unscaled_axis(samples);
    task->filter = YF_FILTER_NEAREST;
    task->outputs = samples;
}

static void leave_down_out(yf_resampling *task, yf_arena *arena)
{
    task->rows = single_row(arena);
    task->is_light = true;
}

/* The kept rows, as a subplane for each channel of `source`. */
static yf_subplanes kept_subplanes(const yf_subplanes *source, int32_t width)
{
    const int32_t bytes = sizeof(float);
    yf_subplanes kept = {0};
    for (const yf_subplane *in = source->subplane; in < source->subplane + source->count; in++)
        for (int32_t c = 0; c < in->channels; c++, kept.count++)
            kept.subplane[kept.count] = (yf_subplane){.type = YF_DTYPE_F32,
                                                      .step = bytes,
                                                      .start = kept.count * width * bytes,
                                                      .extent = bytes,
                                                      .channels = 1,
                                                      .component = {in->component[c]}};
    return kept;
}

void yf_set_up_stages(yf_stages *self, const yf_resampling *task, const yf_axis *down,
                      const yf_dsp *dsp, yf_arena *arena)
{
    const float x = ratio_along(&task->across), y = ratio_along(down);
    *self = (yf_stages){.is_across_first = x >= 2 && y <= 0.5F};
    if (!self->is_across_first && !(y >= 4 && x <= 0.25F)) {
        yf_set_up_resampler(&self->first, task, dsp, arena);
        return;
    }

    yf_resampling first = *task, second = *task;
    if (self->is_across_first) {
        leave_down_out(&first, arena);
        leave_across_out(&second, task->outputs);
    } else {
        leave_across_out(&first, (task->across.last >> task->across.shift) + 1);
        leave_down_out(&second, arena);
    }
    self->width = yf_round_up(first.outputs, YF_SLACK);
    second.subplanes = kept_subplanes(&task->subplanes, self->width);
    second.depth = 0;
    second.blends = false;
    yf_set_up_resampler(&self->first, &first, dsp, arena);
    yf_set_up_resampler(&self->second, &second, dsp, arena);

    const size_t row_bytes = sizeof(float) * self->width * second.subplanes.count;
    /* A turned pass comes back to every line for each band, so as many are kept as fit. */
    const int32_t fitting = yf_clamp((int32_t)(KEPT_BYTES / row_bytes), 1, task->rows.count);
    self->places = self->is_across_first ? second.rows.most_taps : fitting;
    self->repeated = second.rows.most_taps - 1;
    self->channels = second.subplanes.count;
    self->chunks = (first.outputs + CHUNK - 1) / CHUNK;
    self->kept = yf_take(arena, self->places + self->repeated, row_bytes);
    self->holders = yf_take(arena, (size_t)self->places * self->chunks, sizeof *self->holders);
}

void yf_forget_kept_rows(const yf_stages *self)
{
    if (self->kept)
        memset(self->holders, -1, sizeof *self->holders * self->places * self->chunks);
}

/* Runs the first stage for its line `line`. */
static void run_first(const yf_stages *self, const yf_pass *pass, const yf_addresses *at,
                      int32_t line, yf_interval outputs, float *const out[])
{
    const yf_resampling *task = &self->first.task;
    const yf_tap_span *span = task->rows.span + (self->is_across_first ? 0 : line);
    const int32_t top = self->is_across_first ? line : span->first;
    yf_line_rows rows; /* only what is used is set, since this is done for every run */
    rows.span = span;
    rows.ahead = self->is_across_first ? 1 : span[line + 1 < task->rows.count].first - top;
    for (int32_t i = 0; i < task->subplanes.count; i++) {
        const int32_t plane = task->subplanes.subplane[i].plane;
        rows.first[i] = yf_src_row(pass, at, plane, top);
        rows.pitch[i] = pass->src.pitch[plane];
    }
    self->first.resample(&self->first, &rows, outputs, out);
}

static float *kept_row(const yf_stages *self, ptrdiff_t place)
{
    return self->kept + place * self->channels * self->width;
}

static void make_chunk(const yf_stages *self, const yf_pass *pass, const yf_addresses *at,
                       int32_t y, int32_t chunk)
{
    const int32_t place = y % self->places;
    const int32_t start = chunk * CHUNK, count = yf_min(CHUNK, self->first.task.outputs - start);
    const yf_subplane *kept = self->second.task.subplanes.subplane;
    float *out[4] = {0};
    for (ptrdiff_t c = 0; c < self->channels; c++)
        out[kept[c].component[0]] = kept_row(self, place) + c * self->width + start;
    run_first(self, pass, at, y, (yf_interval){start, count}, out);
    for (ptrdiff_t c = 0; place < self->repeated && c < self->channels; c++)
        memcpy(kept_row(self, place + self->places) + c * self->width + start,
               out[kept[c].component[0]], count * sizeof(float));
}

void yf_run_stages(const yf_stages *self, const yf_pass *pass, const yf_addresses *at, int32_t line,
                   yf_interval outputs, float *const out[])
{
    if (!self->kept) {
        run_first(self, pass, at, line, outputs, out);
        return;
    }
    const yf_tap_span *span = self->second.task.rows.span + (self->is_across_first ? line : 0);
    const int32_t first = self->is_across_first ? span->first : line;
    const yf_interval samples =
        self->is_across_first ? outputs : yf_samples_of(&self->second, outputs);
    const int32_t top = first % self->places, last = (samples.first + samples.length - 1) / CHUNK;
    for (int32_t y = first, place = top; y < first + span->taps; y++) {
        int32_t *holders = self->holders + (ptrdiff_t)place * self->chunks;
        for (int32_t chunk = samples.first / CHUNK; chunk <= last; chunk++) {
            if (holders[chunk] != y) {
                make_chunk(self, pass, at, y, chunk);
                holders[chunk] = y;
            }
        }
        place = place + 1 < self->places ? place + 1 : 0;
    }
    yf_line_rows rows;
    rows.span = span;
    rows.ahead = 0;
    for (int32_t c = 0; c < self->channels; c++) {
        rows.first[c] = (const uint8_t *)kept_row(self, top);
        rows.pitch[c] = (int64_t)sizeof(float) * self->channels * self->width;
    }
    self->second.resample(&self->second, &rows, outputs, out);
}
