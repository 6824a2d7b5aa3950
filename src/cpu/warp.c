/* The kernel "warp": matrices and maps, where each pixel has taps of its own. What lies well inside
 * the frame takes a faster path than what may meet the border. */
#include "cpu/pipeline.h"
#include "plan/remap.h"

enum { ROWS_AHEAD = 6 };

typedef struct warper {
    yf_pipeline pipeline;
    yf_subplanes subplanes;
    yf_warp_source sources[4]; /* by subplane */
    yf_region inside;          /* as in yf_warp_run */
    int32_t last_grid;         /* 1 if chroma needs squares of its own, and otherwise 0 */
    yf_run_positions *positions;
    yf_run_taps (*taps)[2];
    yf_run_squares *squares;
    uintptr_t next_entries[4]; /* as in aim_at_entries */
    int32_t next_rows;
    yf_run_columns *columns;
} warper;
_Static_assert(sizeof(warper) <= YF_STATE_BYTES, "the state must fit");

static void find_columns(yf_run_columns *columns, const yf_warp_run *run)
{
    const yf_pass_map *map = &run->pass->map;
    const int32_t step = map->entry_bytes / (int32_t)sizeof(float), last = run->count - 1;
    columns->x = run->x;
    columns->count = run->count;
    columns->blend = false;
    for (int32_t i = 0; i <= last; i++) {
        const yf_map_taps taps = yf_map_taps_at(map, 0, run->x - run->pass->picture.x0 + i);
        columns->floats[0][i] = taps.entry[0] * step;
        columns->floats[1][i] = taps.entry[1] * step;
        columns->fractions[i] = taps.fraction;
        columns->blend |= taps.entry[0] != taps.entry[1];
    }
    columns->begin = yf_min(columns->floats[0][0], columns->floats[0][last]);
    columns->end = yf_max(columns->floats[1][0], columns->floats[1][last]) + 1;
    columns->are_consecutive =
        map->step[0] == YF_ONE && columns->end - columns->begin == run->count;
}

/* A map is larger than a frame, and the processor does not foresee the jump to its next row. This
 * finds the entries of the run below, on the one or two rows of each coordinate. */
static void aim_at_entries(warper *self, const yf_warp_run *run)
{
    const yf_pass_map *map = &run->pass->map;
    const yf_map_taps down = yf_map_taps_at(map, 1, run->y + 1 - run->pass->picture.y0);
    self->next_rows = down.entry[0] == down.entry[1] ? 2 : 4;
    for (int32_t i = 0; i < self->next_rows; i++)
        self->next_entries[i] = map->at[i % 2] + yf_map_offset(map, i % 2, 0, down.entry[i / 2]);
}

/* Asks for a quarter of them. More at once would fill the processor's buffers, and stall it. */
YF_INLINE void prefetch_entries(const warper *self, int32_t quarter)
{
    enum { LINE = 16 }; /* floats */
    const int32_t end =
        yf_min(self->columns->end, self->columns->begin + LINE * YF_WARP_RUN) + LINE;
    for (int32_t i = 0; i < self->next_rows; i++)
        for (int32_t at = self->columns->begin + LINE * quarter; at < end; at += 4 * LINE)
            __builtin_prefetch((const void *)(self->next_entries[i] + sizeof(float) * (size_t)at));
}

/* These two sample `count` pixels of the run from `start` on. `out` begins with that pixel. */
static void sample_inside(const warper *self, int32_t start, int32_t count,
                          float *const out[YF_RUN_ROWS])
{
    const yf_pass *pass = self->pipeline.pass;
    const yf_float_dsp *dsp = self->pipeline.dsp;
    for (int32_t i = 0, weighed = -1; i < self->subplanes.count; i++) {
        const int32_t grid = yf_min(self->subplanes.subplane[i].grid, self->last_grid);
        if (grid != weighed)
            dsp->weigh_squares(self->squares, pass->axis[grid], pass->filter, self->positions,
                               start, count);
        weighed = grid;
        if (i == 0 && start == 0)
            prefetch_entries(self, 1);
        dsp->gather_squares(out, &self->sources[i], self->squares, count);
        if (i == 0 && start == 0)
            prefetch_entries(self, 2);
    }
}

static void sample_border(const warper *self, int32_t start, int32_t count,
                          float *const out[YF_RUN_ROWS])
{
    const yf_pass *pass = self->pipeline.pass;
    const yf_float_dsp *dsp = self->pipeline.dsp;
    dsp->weigh(self->taps, out[YF_COVERAGE], pass, self->positions, start, count);
    for (int32_t i = 0; i < self->subplanes.count; i++) {
        if (pass->blending)
            dsp->gather_weighted(out, &self->sources[i], self->taps[0], count);
        else
            dsp->gather(out, &self->sources[i], self->taps[self->subplanes.subplane[i].grid],
                        count);
    }
}

/* Samples each stretch of chunks that have one location in the way that suits it. */
static yf_run_location sample_by_chunks(const warper *self, int32_t count,
                                        float *const out[YF_RUN_ROWS])
{
    const yf_run_location *chunks = self->positions->chunks;
    for (int32_t start = 0, end = 0; start < count; start = end) {
        const yf_run_location location = chunks[start / YF_CHUNK];
        while (end < count && chunks[end / YF_CHUNK] == location)
            end += YF_CHUNK;
        float *part[YF_RUN_ROWS];
        for (int32_t i = 0; i < YF_RUN_ROWS; i++)
            part[i] = out[i] + start;
        if (location == YF_INSIDE)
            sample_inside(self, start, end - start, part);
        else if (location == YF_AT_BORDER)
            sample_border(self, start, end - start, part);
        if (end - start >= count)
            return location;
        for (int32_t x = start; location != YF_AT_BORDER && x < end; x++)
            out[YF_COVERAGE][x] = location == YF_INSIDE ? 1.0F : YF_UNCOVERED;
    }
    return YF_AT_BORDER;
}

static yf_run_location sample(void *state, const yf_addresses *at, int32_t line, int32_t start,
                              int32_t count, float *const out[YF_RUN_ROWS])
{
    warper *self = state;
    const yf_pass *pass = self->pipeline.pass;
    const yf_warp_run run = {pass,  self->inside, pass->picture.x0 + start, pass->picture.y0 + line,
                             count, self->columns};
    if (pass->mapping == YF_REMAP && (self->columns->x != run.x || self->columns->count != count))
        find_columns(self->columns, &run);
    for (int32_t i = 0; i < self->subplanes.count; i++) {
        const yf_subplane *subplane = &self->subplanes.subplane[i];
        self->sources[i].first = yf_src_row(pass, at, subplane->plane, 0) + subplane->start;
    }
    yf_run_location location = self->pipeline.dsp->locate_quickly(self->positions, &run);
    if (location == YF_AT_BORDER)
        self->pipeline.dsp->locate_exactly(self->positions, &run);
    if (pass->mapping == YF_REMAP)
        aim_at_entries(self, &run);
    prefetch_entries(self, 0);
    if (location == YF_INSIDE)
        sample_inside(self, 0, count, out);
    else if (location == YF_AT_BORDER)
        location = sample_by_chunks(self, count, out);
    prefetch_entries(self, 3);
    return location;
}

/* About how far the luma position moves along stored axis `a` from one row to the next. A map is
 * taken to be near the identity. */
static double drift_by_row(const yf_pass *pass, ptrdiff_t a)
{
    const double *row = pass->warp + 3 * a, *last = pass->warp + 6;
    if (pass->mapping == YF_REMAP)
        return row[1] * (double)pass->map.step[1] * 0x1p-32;
    const double x = pass->width / 2.0, y = pass->height / 2.0,
                 w = last[0] * x + last[1] * y + last[2];
    return (row[1] - last[1] * (row[0] * x + row[1] * y + row[2]) / w) / w;
}

static yf_warp_source source_of(const yf_pass *pass, const yf_subplane *subplane)
{
    const yf_axis *axes = pass->axis[subplane->grid];
    yf_warp_source source = {subplane, .pitch = pass->src.pitch[subplane->plane],
                             .row_bytes = yf_subplane_bytes(pass, subplane),
                             .rows = (axes[1].last >> axes[1].shift) + 1};
    source.is_small = fabs((double)source.pitch) * (axes[1].last + 1) + source.row_bytes < 0x1p31;
    for (int32_t a = 0; a < 2 && source.is_small; a++) {
        const double samples = ROWS_AHEAD * drift_by_row(pass, a) * (double)axes[a].step * 0x1p-32;
        source.ahead += (lrint(fmin(fmax(samples, -256), 256)) >> axes[a].shift) *
                        (a ? source.pitch : subplane->step);
    }
    return source;
}

/* The luma positions at which a pixel's taps can be read as squares. There are none in a pass that
 * maps tones, whose curve would show the rounding of 14-bit weights, or in one that weights colours
 * by alpha. */
static yf_region find_inside(const warper *self, const yf_pass *pass)
{
    const yf_region nowhere = {0};
    const int32_t side = pass->filter == YF_FILTER_CUBIC ? 4 : 2;
    if (!yf_reads_short_codes(pass) || pass->fields || pass->transfer != YF_TONE_NONE ||
        pass->blending)
        return nowhere;
    int32_t low[2] = {0, 0}, end[2] = {pass->axis[0][0].last, pass->axis[0][1].last};
    for (int32_t i = 0; i < self->subplanes.count; i++) {
        const yf_subplane *subplane = &self->subplanes.subplane[i];
        if (!self->sources[i].is_small || subplane->step + subplane->extent > YF_PAIR_BYTES)
            return nowhere;
        for (int32_t a = 0; a < 2; a++) {
            const yf_axis *axis = &pass->axis[subplane->grid][a];
            if (axis->shift && side > 2)
                return nowhere;
            /* How many samples the reads reach before and after the one that a position lies on. */
            const int32_t before = side / 2 - 1 + (axis->origin < 0);
            const int32_t after = side / 2 + (a == 0) * (YF_PAIR_BYTES / subplane->step - 1);
            const int32_t spacing = axis->shift || axis->step != YF_ONE ? 2 : 1;
            low[a] = yf_max(low[a], before * spacing);
            end[a] = yf_min(end[a], ((axis->last >> axis->shift) + 1 - after) * spacing);
        }
    }
    return low[0] < end[0] && low[1] < end[1] ? (yf_region){low[0], low[1], end[0], end[1]}
                                              : nowhere;
}

static void set_up(void *state, const yf_pass *pass, const yf_dsp *dsp, yf_arena *arena)
{
    warper *self = state;
    yf_set_up_pipeline(&self->pipeline, pass, &dsp->floats, sample, arena);
    self->subplanes = yf_find_subplanes(&pass->src);
    for (int32_t i = 0; i < self->subplanes.count; i++)
        self->sources[i] = source_of(pass, &self->subplanes.subplane[i]);
    self->next_rows = 0;
    self->inside = find_inside(self, pass);
    self->last_grid = yf_has_second_grid(pass);
    self->positions = yf_take(arena, 1, sizeof *self->positions);
    self->columns = yf_take(arena, 1, sizeof *self->columns);
    if (arena->base)
        self->columns->begin = self->columns->end = self->columns->count = 0;
    self->taps = yf_take(arena, 2, sizeof *self->taps);
    self->squares = yf_take(arena, 1, sizeof *self->squares);
}

static bool accepts(const yf_pass *pass) { return pass->mapping != YF_RESIZE; }

const yf_kernel yf_warp_kernel = {"warp", accepts, set_up, yf_run_pipeline};
