/* The kernel "resize": any filter at any ratio, from any source. */
#include <string.h>

#include "cpu/fixed.h"
#include "cpu/pipeline.h"
#include "cpu/stages.h"

typedef struct resizer {
    yf_pipeline pipeline;
    /* One for each set of subplanes that are alike, such as luma and chroma. */
    yf_stages *stages;
    int32_t count;
} resizer;
_Static_assert(sizeof(resizer) <= YF_STATE_BYTES, "the state must fit");

static yf_run_location sample(void *state, const yf_addresses *at, int32_t line, int32_t start,
                              int32_t count, float *const out[YF_RUN_ROWS])
{
    const resizer *self = state;
    for (int32_t i = 0; i < self->count; i++)
        yf_run_stages(&self->stages[i], self->pipeline.pass, at, line, (yf_interval){start, count},
                      out);
    return YF_INSIDE;
}

/* Whether two subplanes can share their tables. */
static bool are_alike(const yf_pass *pass, const yf_subplane *a, const yf_subplane *b)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false miss is harmless */
    const bool grids_agree = !memcmp(pass->axis[0], pass->axis[1], sizeof pass->axis[0]);
    return a->step == b->step && a->channels == b->channels &&
           (a->grid == b->grid || (grids_agree && pass->fields == YF_FRAME_CHROMA));
}

/* The tone curve is steep enough to show the rounding of a weight. */
static bool allows_fixed_point(const yf_pass *pass)
{
    return yf_reads_short_codes(pass) && pass->src.depth <= YF_DEEPEST_FIXED &&
           pass->transfer == YF_TONE_NONE && !pass->blending;
}

static void set_up_subplanes(yf_stages *stages, const yf_pass *pass, const yf_subplanes *alike,
                             const yf_dsp *dsp, yf_arena *arena)
{
    const int32_t grid = alike->subplane[0].grid;
    const yf_axis *down = &pass->axis[grid][1];
    const bool is_on_rows = (down->origin | down->step) % YF_ONE == 0 && down->width == 1;
    const yf_resampling task = {.subplanes = *alike,
                                .rows = yf_weigh_rows(pass, grid, arena),
                                .across = pass->axis[grid][0],
                                .filter = pass->filter,
                                .outputs = yf_outputs_along(pass, 0),
                                .depth = allows_fixed_point(pass) ? pass->src.depth : 0,
                                .blends = pass->blending != YF_NO_BLENDING,
                                .is_light = pass->filter <= YF_FILTER_LINEAR || is_on_rows};
    yf_set_up_stages(stages, &task, down, dsp, arena);
}

static void set_up(void *state, const yf_pass *pass, const yf_dsp *dsp, yf_arena *arena)
{
    resizer *self = state;
    *self = (resizer){0};
    yf_set_up_pipeline(&self->pipeline, pass, &dsp->floats, sample, arena);
    if (!yf_has_picture(pass))
        return;
    const yf_subplanes all = yf_find_subplanes(&pass->src);
    self->stages = yf_take(arena, all.count, sizeof *self->stages);
    for (int32_t i = 0; i < all.count; self->count++) {
        yf_subplanes alike = {{all.subplane[i++]}, 1};
        while (i < all.count && are_alike(pass, &alike.subplane[0], &all.subplane[i]))
            alike.subplane[alike.count++] = all.subplane[i++];
        yf_stages measuring;
        set_up_subplanes(arena->base ? &self->stages[self->count] : &measuring, pass, &alike, dsp,
                         arena);
    }
}

static void forget(void *state)
{
    const resizer *self = state;
    for (int32_t i = 0; i < self->count; i++)
        yf_forget_kept_rows(&self->stages[i]);
}

static bool accepts(const yf_pass *pass) { return pass->mapping == YF_RESIZE; }

const yf_kernel yf_resize_kernel = {"resize", accepts, set_up, yf_run_pipeline, forget};
