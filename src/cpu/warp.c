/* The kernel "warp": affine and perspective maps, where each pixel has taps of its own. A run that
 * is well inside the frame takes a faster path than one that may meet the border. */
#include "cpu/loops_warp.h"
#include "cpu/pipeline.h"
#include "plan/taps.h"

enum { ROWS_AHEAD = 6 };

typedef struct warper {
    yf_pipeline pipeline;
    yf_subplanes subplanes;
    yf_warp_source sources[4]; /* by subplane */
    yf_warp_inside inside;
    yf_run_taps (*taps)[2];
    yf_run_squares *squares;
} warper;
_Static_assert(sizeof(warper) <= YF_STATE_BYTES, "the state must fit");

/* A run maps to a straight line unless it crosses the horizon, so its two ends tell where it lies.
 * In any doubt the answer is YF_AT_BORDER, whose path is right everywhere. */
static yf_run_location locate_run(const warper *self, int32_t x, int32_t y, int32_t count)
{
    const yf_pass *pass = self->pipeline.pass;
    const double *m = pass->warp;
    if (pass->mapping == YF_REMAP)
        return YF_AT_BORDER;
    const double ends[2] = {x, x + yf_round_up(count, YF_GROUP) - 1};
    double scale[2] = {1, 1};
    for (int32_t i = 0; i < 2 && pass->mapping != YF_AFFINE; i++)
        scale[i] = 1 / (m[6] * ends[i] + m[7] * y + m[8]);
    if (!(scale[0] * scale[1] > 0))
        return YF_AT_BORDER;

    const int32_t low[2] = {self->inside.region.x0, self->inside.region.y0};
    const int32_t high[2] = {self->inside.region.x1 - 1, self->inside.region.y1 - 1};
    bool inside = true;
    for (ptrdiff_t a = 0; a < 2; a++) {
        const double base = m[3 * a + 1] * y + m[3 * a + 2];
        const double p = (m[3 * a] * ends[0] + base) * scale[0];
        const double q = (m[3 * a] * ends[1] + base) * scale[1];
        const double before = -YF_WARP_MARGIN, after = pass->axis[0][a].last + YF_WARP_MARGIN;
        if (!pass->replicate && ((p < before && q < before) || (p > after && q > after)))
            return YF_OUTSIDE;
        inside &= p > low[a] && q > low[a] && p < high[a] && q < high[a];
    }
    return inside ? YF_INSIDE : YF_AT_BORDER;
}

static yf_run_location sample(void *state, const yf_addresses *at, int32_t line, int32_t start,
                              int32_t count, float *const out[YF_RUN_ROWS])
{
    warper *self = state;
    const yf_pass *pass = self->pipeline.pass;
    const yf_float_dsp *dsp = self->pipeline.dsp;
    const int32_t x = pass->picture.x0 + start, y = pass->picture.y0 + line;
    const yf_run_location location = locate_run(self, x, y, count);
    if (location == YF_OUTSIDE)
        return location;
    if (location == YF_INSIDE)
        dsp->locate_squares(self->squares, pass, &self->inside, x, y, count);
    else
        dsp->locate(self->taps, out[YF_COVERAGE], pass, x, y, count);
    for (yf_warp_source *source = self->sources; source < self->sources + self->subplanes.count;
         source++) {
        const yf_subplane *subplane = source->subplane;
        source->first = yf_src_row(pass, at, subplane->plane, 0) + subplane->start;
        if (location == YF_INSIDE)
            dsp->gather_squares(
                out, source, &self->squares[yf_min(subplane->grid, self->inside.last_grid)], count);
        else if (pass->blending)
            dsp->gather_weighted(out, source, self->taps[0], count);
        else
            dsp->gather(out, source, self->taps[subplane->grid], count);
    }
    return location;
}

static yf_warp_source source_of(const yf_pass *pass, const yf_subplane *subplane)
{
    const yf_axis *axes = pass->axis[subplane->grid];
    yf_warp_source source = {subplane, .pitch = pass->src.pitch[subplane->plane],
                             .row_bytes = yf_subplane_bytes(pass, subplane)};
    source.is_small = fabs((double)source.pitch) * (axes[1].last + 1) + source.row_bytes < 0x1p31;
    for (int32_t a = 0; a < 2 && source.is_small && pass->mapping == YF_AFFINE; a++) {
        const double samples = ROWS_AHEAD * pass->warp[3 * a + 1] * (double)axes[a].step * 0x1p-32;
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
    self->inside.region = find_inside(self, pass);
    self->inside.last_grid = yf_has_second_grid(pass);
    if (arena->base)
        yf_measure_steps(self->inside.steps, pass->warp);
    self->taps = yf_take(arena, 2, sizeof *self->taps);
    self->squares = yf_take(arena, 2, sizeof *self->squares);
}

static bool accepts(const yf_pass *pass) { return pass->mapping != YF_RESIZE; }

const yf_kernel yf_warp_kernel = {"warp", accepts, set_up, yf_run_pipeline};
