#include "core/patches.h"

#include <inttypes.h>
#include <stdlib.h>

/* Whether each stride steps over all that lies along the axes with shorter ones. */
static bool axes_nest(const yf_tensor_axis *axes, int count)
{
    for (int i = 1; i < count; i++) {
        int64_t within = axes[0].count * axes[0].stride;
        for (int j = 1; j < count; j++)
            if (axes[j].stride < axes[i].stride || (axes[j].stride == axes[i].stride && j < i))
                within += (axes[j].count - 1) * axes[j].stride;
        if (axes[i].count > 1 && axes[i].stride < within)
            return false;
    }
    return true;
}

static yf_status check_cuts(const yf_cut cuts[2], char axis, int32_t side, yf_error *error)
{
    for (int i = 1; i >= 0; i--) {
        const yf_cut cut = cuts[i];
        if (cut.size < 0 || (cut.size ? side % cut.size != 0 : !i && cuts[1].size))
            return yf_reject(error, "patches.%c[%d].size is %d, but must divide %d", axis, i,
                             cut.size, side);
        if (cut.size ? cut.stride < 1 || cut.stride > INT32_MAX : cut.stride != 0)
            return yf_reject(error, "patches.%c[%d].stride is %" PRId64 ", but must be %s", axis, i,
                             cut.stride, cut.size ? "from 1 to 2^31" : "0, as its size is");
        if (cut.reserved)
            return yf_reject(error, "patches.%c[%d].reserved is set, but must be zero", axis, i);
        side = cut.size ? cut.size : side;
    }
    return YF_OK;
}

static yf_status check_destination(const yf_job *job, yf_error *error)
{
    const yf_format_info *info = yf_format_describe(job->dst.format);
    if (info->model != YF_MODEL_RGB && info->model != YF_MODEL_GRAY)
        return yf_reject(error, "patches is set, but applies to RGB and gray, not to %s",
                         info->name);
    if (job->visible_width || job->visible_height || job->dst.memory == YF_MEMORY_TEXTURE)
        return yf_reject(error, "patches is set, but dst is a coded surface or a texture");
    const yf_image rows = yf_unbroken_rows(job);
    const int64_t pitch = yf_image_rows(&rows, 0).pitch;
    for (int p = 0; p < info->planes; p++)
        if (pitch < 0 || yf_image_rows(&rows, p).pitch != pitch)
            return yf_reject(error,
                             "dst.planes[%d].pitch is %" PRId64
                             ", but planes with patches need one pitch, which is positive",
                             p, job->dst.planes[p].pitch);
    return YF_OK;
}

yf_status yf_check_patches(const yf_job *job, yf_error *error)
{
    const yf_patches *patches = &job->patches;
    YF_TRY(check_cuts(patches->x, 'x', job->dst.width, error));
    YF_TRY(check_cuts(patches->y, 'y', job->dst.height, error));
    if (patches->copies < 0 || patches->copies > YF_MAX_COPIES)
        return yf_reject(error, "patches.copies is %d, but must be from 0 to %d", patches->copies,
                         YF_MAX_COPIES);
    if (patches->copy_stride < (patches->copies > 1) || patches->copy_stride > INT32_MAX)
        return yf_reject(error, "patches.copy_stride is %" PRId64 ", but must be from 1 to 2^31",
                         patches->copy_stride);
    if (patches->reserved)
        return yf_reject(error, "patches.reserved is set, but must be zero");
    if (!yf_has_patches(job))
        return YF_OK;
    YF_TRY(check_destination(job, error));
    if (yf_patch_span(job) > INT32_MAX)
        return yf_reject(error, "patches spread a plane over %" PRId64 " bytes, beyond 2^31",
                         yf_patch_span(job));
    yf_tensor_axis axes[YF_PATCH_AXES];
    yf_patch_axes(job, axes);
    if (!axes_nest(axes, YF_PATCH_AXES))
        return yf_reject(error, "patches overlap: each stride must step over all that the shorter "
                                "strides and the pitch reach");
    return YF_OK;
}

yf_rows yf_dst_rows(const yf_job *job, int plane)
{
    yf_rows rows = yf_image_rows(&job->dst, plane);
    if (rows.count && yf_has_patches(job)) {
        rows.pitch = rows.bytes = yf_patch_span(job);
        rows.count = 1;
    }
    return rows;
}

bool yf_planes_interleave(const yf_job *job, const yf_rows planes[3])
{
    uint64_t least = UINT64_MAX, most = 0, sum = 0;
    for (int p = 0; p < 3; p++) {
        if (planes[p].handle != planes[0].handle)
            return false;
        least = planes[p].address < least ? planes[p].address : least;
        most = planes[p].address > most ? planes[p].address : most;
        sum += planes[p].address;
    }
    const uint64_t middle = sum - least - most;
    if (middle - least != most - middle || most - middle > INT32_MAX)
        return false;
    yf_tensor_axis axes[YF_PATCH_AXES + 1];
    yf_patch_axes(job, axes);
    axes[YF_PATCH_AXES] = (yf_tensor_axis){3, (int64_t)(most - middle)};
    return axes_nest(axes, YF_PATCH_AXES + 1);
}
