/* The kernel "resize": any filter at any ratio, from any source. It first filters down, which works
 * on whole vectors of words however they are interleaved, and then across the one line that
 * results. */
#include <string.h>

#include "cpu/pipeline.h"
#include "cpu/weights.h"
#include "cpu/words.h"

typedef struct resizer {
    yf_pipeline pipeline;
    yf_subplanes subplanes;
    yf_line *lines[2];     /* by grid */
    yf_columns columns[2]; /* empty where columns are copied or doubled */
    float *words, *values; /* one line: as it is stored, and as it is filtered across */
} resizer;
_Static_assert(sizeof(resizer) <= YF_STATE_BYTES, "the state must fit");

/* The `length` samples or outputs from `first` on. */
typedef struct interval {
    int32_t first, length;
} interval;

static void filter_down_line(const resizer *self, const yf_subplane *in, const yf_addresses *at,
                             int32_t index, interval samples, float *out)
{
    const yf_pass *pass = self->pipeline.pass;
    const yf_line *line = &self->lines[in->grid][index];
    const yf_line *next = line + (index + 1 < yf_outputs_along(pass, 1));
    const uint8_t *row = yf_src_row(pass, at, in->plane, line->first) + in->start;
    const int64_t pitch = pass->src.pitch[in->plane];
    const yf_row_taps rows = {.first = row + (ptrdiff_t)samples.first * in->step,
                              .pitch = pitch,
                              .ahead = (next->first - line->first) * pitch,
                              .type = in->type,
                              .mask = in->mask,
                              .taps = line->taps,
                              .weights = line->weights,
                              .fixed = line->fixed,
                              .unit = line->unit};
    const int32_t bytes = (samples.length - 1) * in->step + in->extent;
    const int32_t words = bytes / yf_type_bytes(in->type);
    if (pass->blending)
        self->pipeline.dsp->filter_down_weighted(out, &rows, yf_has_alpha_first(in), words);
    else
        self->pipeline.dsp->filter_down(out, &rows, words);
}

static void split_line(const resizer *self, const yf_subplane *in, int32_t channel, int32_t length,
                       float *out)
{
    const int32_t word = yf_type_bytes(in->type);
    self->pipeline.dsp->split(out, self->words + in->offset[channel] / word, in->step / word,
                              length);
}

/* Samples a subplane whose columns are only copied, so that it is filtered down but not across. */
static void copy_subplane(const resizer *self, const yf_subplane *in, const yf_addresses *at,
                          int32_t line, interval outputs, float *const out[])
{
    const yf_axis *axis = &self->pipeline.pass->axis[in->grid][0];
    const interval samples = {yf_whole(axis->origin + YF_ONE / 2) + outputs.first, outputs.length};
    const bool interleaved = in->step > yf_type_bytes(in->type);
    filter_down_line(self, in, at, line, samples,
                     interleaved ? self->words : out[in->component[0]]);
    for (int32_t c = 0; interleaved && c < in->channels; c++)
        split_line(self, in, c, samples.length, out[in->component[c]]);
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

static void double_subplane(const resizer *self, const yf_subplane *in, const yf_addresses *at,
                            int32_t line, interval outputs, float *const out[])
{
    const yf_axis *axis = &self->pipeline.pass->axis[in->grid][0];
    const int32_t word = yf_type_bytes(in->type);
    yf_doubling how = {.step = in->step / word};
    const int32_t start = weigh_doubling(&how, axis, outputs.first);
    const int32_t end = start + (outputs.length + 1) / 2;
    const int32_t low = axis->first >> axis->shift, high = axis->last >> axis->shift;
    const int32_t first = yf_clamp(start - 1, low, high), last = yf_clamp(end, low, high);

    /* Samples count from `first` here. Those past an edge repeat the one at it. */
    float *const values = self->values + YF_SLACK;
    const ptrdiff_t step = how.step;
    filter_down_line(self, in, at, line, (interval){first, last - first + 1}, values);
    for (int32_t c = 0; c < in->channels; c++) {
        float *samples = values + in->offset[c] / word;
        for (int32_t i = start - 1 - first; i < 0; i++)
            samples[i * step] = samples[0];
        for (int32_t i = last - first + 1; i <= end - first; i++)
            samples[i * step] = samples[(last - first) * step];
        self->pipeline.dsp->double_line(out[in->component[c]], samples + (start - first) * step,
                                        &how, outputs.length);
    }
}

static void filter_subplane(const resizer *self, const yf_subplane *in, const yf_addresses *at,
                            int32_t line, interval outputs, float *const out[])
{
    const yf_float_dsp *dsp = self->pipeline.dsp;
    const yf_axis *axis = &self->pipeline.pass->axis[in->grid][0];
    const yf_columns *columns = &self->columns[in->grid];
    const int32_t channels = columns->channels, word = yf_type_bytes(in->type);
    const int32_t reach = columns->pieces * (channels > 2 ? channels : columns->piece);

    /* The values of the line that these outputs read, once they are widened to whole groups. */
    const int32_t skipped = outputs.first % YF_GROUP, start = outputs.first - skipped;
    const int32_t count = yf_round_up(skipped + outputs.length, YF_GROUP);
    const int32_t ends[2] = {columns->first[start], columns->first[start + count - 1]};
    const int32_t first = yf_min(ends[0], ends[1]);
    const int32_t end =
        yf_min(yf_max(ends[0], ends[1]) + reach, ((axis->last >> axis->shift) + 1) * channels);
    const interval samples = {first / channels, (end - first) / channels};

    float *const values = self->values + (-first & (YF_SLACK - 1)); /* aligns `first` */
    const bool splits = in->step > channels * word;
    filter_down_line(self, in, at, line, samples, splits ? self->words : values + first);
    if (splits)
        split_line(self, in, 0, samples.length, values + first);
    /* These values get no weight, but must be finite. */
    memset(values + end, 0, reach * sizeof *values);
    float *by_place[4] = {0};
    for (int32_t c = 0; c < in->channels; c++)
        by_place[in->offset[c] / word] = out[in->component[c]] - skipped;
    (channels > 2 ? dsp->filter_pixels : dsp->filter_across)(by_place, values, columns, start,
                                                             count);
}

static yf_run_location sample(void *state, const yf_addresses *at, int32_t line, int32_t start,
                              int32_t count, float *const out[YF_RUN_ROWS])
{
    const resizer *self = state;
    for (int32_t i = 0; i < self->subplanes.count; i++) {
        const yf_subplane *in = &self->subplanes.subplane[i];
        if (self->columns[in->grid].pieces)
            filter_subplane(self, in, at, line, (interval){start, count}, out);
        else if (yf_doubles_columns(self->pipeline.pass, in))
            double_subplane(self, in, at, line, (interval){start, count}, out);
        else
            copy_subplane(self, in, at, line, (interval){start, count}, out);
    }
    return YF_INSIDE;
}

static void set_up(void *state, const yf_pass *pass, const yf_dsp *dsp, yf_arena *arena)
{
    resizer *self = state;
    *self = (resizer){0};
    yf_set_up_pipeline(&self->pipeline, pass, &dsp->floats, sample, arena);
    if (!yf_has_picture(pass))
        return;
    self->subplanes = yf_find_subplanes(&pass->src);
    size_t longest = 0;
    for (int32_t i = 0; i < self->subplanes.count; i++) {
        const yf_subplane *in = &self->subplanes.subplane[i];
        const yf_axis *axis = &pass->axis[in->grid][0];
        if (i > 0 && in->grid == in[-1].grid) /* planar U and V */
            continue;
        const int32_t channels = in->channels == 1 ? 1 : in->step / yf_type_bytes(in->type);
        self->lines[in->grid] = yf_weigh_lines(pass, in->grid, arena);
        if (!yf_copies_columns(pass, in->grid) && !yf_doubles_columns(pass, in))
            self->columns[in->grid] = yf_weigh_columns(pass, in->grid, channels, arena);
        const size_t length = axis->last + yf_most_taps(axis, pass->filter) + 3 * YF_SLACK;
        longest = length > longest ? length : longest;
    }
    self->words = yf_take(arena, 4 * longest, sizeof(float));
    self->values = yf_take_row(arena, 4 * longest);
}

static bool accepts(const yf_pass *pass) { return pass->mapping == YF_RESIZE; }

const yf_kernel yf_resize_kernel = {"resize", accepts, set_up, yf_run_pipeline};
