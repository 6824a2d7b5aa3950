/* yf_explain: a plan in words. */
#include <stdio.h>
#include <string.h>

#include "core/check.h"
#include "core/locate.h"
#include "core/staging.h"
#include "plan/names.h"
#include "plan/planner.h"

static const char *subject(const yf_pass *pass)
{
    if (pass->dst.components == YF_COMPONENTS_CHROMA)
        return "chroma";
    return pass->dst.components == YF_COMPONENTS_LUMA ? "luma" : "pixels";
}

static const char *tone_step(const yf_pass *pass)
{
    if (pass->transfer == YF_TONE_SDR)
        return ", primaries converted";
    return pass->transfer ? ", tone mapped" : "";
}

static void explain_batch(const yf_context *context, const yf_batch *batch, const char *purpose,
                          char *text, size_t capacity)
{
    static const char *const mappings[] = {"resize", "affine warp", "perspective warp", "remap"};
    static const char *const blendings[] = {"", ", weighted by alpha", ", laid over a background"};
    for (size_t i = 0; i < batch->task_count; i++) {
        const yf_pass *pass = &batch->passes[batch->tasks[i].pass];
        const yf_region *picture = &pass->picture;
        char kernel[64];
        context->backend->name_kernel(context->state, pass, &batch->tasks[i].at, kernel,
                                      sizeof kernel);
        const size_t used = strlen(text);
        snprintf(text + used, capacity - used,
                 "%s: %s %s%s%s%s%s, %dx%d %s%s with %dx%d at %d,%d%s\n", kernel,
                 yf_filter_name(pass->filter), mappings[pass->mapping],
                 pass->transposed ? ", transposed" : "", tone_step(pass),
                 pass->recolors ? ", recoloured" : "", blendings[pass->blending], pass->width,
                 pass->height, subject(pass), pass->cuts.copies ? " in patches" : "",
                 picture->x1 - picture->x0, picture->y1 - picture->y0, picture->x0, picture->y0,
                 purpose);
    }
}

static yf_status plan_as_run(const yf_context *context, yf_work *work, yf_job *job, yf_error *error)
{
    YF_TRY(yf_locate_images(context, job, error));
    YF_TRY(yf_check_job(job, error));
    YF_TRY(yf_check_addresses(job, error));
    if (context->backend->gpu) {
        const uint64_t anywhere = (uint64_t)1 << 62;
        yf_stage_layout(&job->dst, anywhere + yf_stage_layout(&job->src, anywhere));
    }
    return yf_work_add(work, job, NULL, error);
}

yf_status yf_explain_sized(yf_context *context, const yf_job *job, size_t job_size, char *text,
                           size_t capacity, yf_error *error)
{
    if (!text || capacity == 0)
        return yf_reject(error, "text is NULL, or capacity is 0");
    yf_job own;
    yf_visit visit;
    YF_TRY(yf_load_job(&own, job, job_size, error));
    YF_TRY(yf_enter(context, true, &visit, error));
    yf_work *work = visit.work;
    const yf_status status = plan_as_run(context, work, &own, error);
    if (status == YF_OK) {
        *text = '\0';
        explain_batch(context, &work->pixels.batch, "", text, capacity);
        explain_batch(context, &work->edges.batch, ", to repeat the edge", text, capacity);
    }
    yf_leave(context, &visit);
    return status;
}
