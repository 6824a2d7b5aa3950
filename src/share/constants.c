/* Computes the shaders' constants: it plans a job from the frame to RGB of the same size, and
 * restates that pass in texture coordinates. */
#include <yuvfuse/textures.h>

#include "core/check.h"
#include "plan/planner.h"

static yf_status plan_drawing(const yf_image *frame, yf_pass *pass, yf_error *error)
{
    const bool is_turned = frame->orientation % 2;
    yf_job job = {.src = *frame,
                  .dst = {YF_FORMAT_RGB_HWC_F32, is_turned ? frame->height : frame->width,
                          is_turned ? frame->width : frame->height},
                  .filter = YF_FILTER_LINEAR};
    job.src.fields = YF_PROGRESSIVE;
    YF_TRY(yf_check_job(&job, error));
    const yf_format_info *info = yf_format_describe(frame->format);
    if (info->planes != 2)
        return yf_reject(error, "the shaders take two planes, as of nv12 or p010le, but %s has %d",
                         info->name, info->planes);
    yf_pass passes[YF_MAX_PASSES];
    yf_framing framings[YF_MAX_PASSES];
    yf_plan(&job, NULL, &(yf_known_curve){0}, passes, framings);
    *pass = passes[0];
    return YF_OK;
}

yf_status yf_shader_constants_for(const yf_image *frame, yf_shader_constants *constants,
                                  yf_error *error)
{
    if (!frame || !constants)
        return yf_reject(error, "%s is NULL", frame ? "constants" : "frame");
    yf_pass pass;
    YF_TRY(plan_drawing(frame, &pass, error));

    const float largest_word = pass.src.type == YF_DTYPE_U8 ? 255.0F : 65535.0F;
    const float swapped = (float)pass.transposed;
    *constants = (yf_shader_constants){.axes = {1 - swapped, swapped, swapped, 1 - swapped}};
    for (int i = 0; i < 12; i++)
        constants->to_rgb[i / 4][i % 4] =
            pass.decode[i / 4][i % 4] * (i % 4 < 3 ? largest_word : 1);

    for (int i = 0; i < 4; i++) {
        const int grid = i / 2, a = i % 2;
        const yf_axis *axis = &pass.axis[grid][a];
        const double origin = (double)axis->origin / YF_ONE, step = (double)axis->step / YF_ONE;
        yf_shader_plane *plane = grid ? &constants->chroma : &constants->luma;
        plane->scale[a] = (float)(step * (a ? frame->height : frame->width));
        plane->offset[a] = (float)(origin - step / 2);
        plane->first[a] = (float)axis->first;
        plane->last[a] = (float)axis->last;
    }
    return YF_OK;
}
