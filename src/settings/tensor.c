/* Laying the frames of a clip out in one tensor: as patches, as tiles, or with channels first. */
#include <stdlib.h>

#include "core/check.h"
#include "plan/planner.h"
#include "settings/conflicts.h"
#include "settings/resolve.h"

/* A frame is cut into units, which are patches, tiles or the whole of it. A unit holds that part of
 * every frame of a group, and the groups follow each other. Strides are in bytes. */
typedef struct yf_arrangement {
    yf_tensor tensor;
    yf_job job; /* for the first frame */
    int32_t frames, group;
    int32_t unit_width, unit_height, units, spare_units; /* of a group */
    bool has_thumbnail, is_cut;
    int64_t frame_stride, unit_stride, group_stride;
} yf_arrangement;

static int32_t number_or(const yf_settings *all, yf_setting_id id, int32_t fallback)
{
    return yf_has(all, id) ? yf_whole_number(all, id) : fallback;
}

static int32_t channels_of(const yf_image *image)
{
    return yf_format_describe(image->format)->model == YF_MODEL_GRAY ? 1 : 3;
}

static yf_status cut_into_units(const yf_settings *all, yf_arrangement *a, yf_error *error)
{
    const yf_image *dst = &a->job.dst;
    const bool has_tiles = yf_has(all, SET_max_tiles);
    const int32_t patch = yf_whole_number(all, SET_patch), merge = number_or(all, SET_merge, 1);
    a->is_cut = patch || has_tiles;
    a->group = number_or(all, SET_patch_frames, a->is_cut ? 1 : a->frames);
    a->unit_width = has_tiles ? yf_whole_number(all, SET_width) : patch ? patch : dst->width;
    a->unit_height = has_tiles ? yf_whole_number(all, SET_height) : patch ? patch : dst->height;
    if (patch && (dst->width % (patch * merge) || dst->height % (patch * merge)))
        return yf_conflict(error, "the result is %dx%d, but %s needs multiples of %d", dst->width,
                           dst->height, LABEL(all, SET_patch), patch * merge);
    int32_t *grid = a->tensor.grid;
    grid[0] = (a->frames + a->group - 1) / a->group;
    grid[1] = dst->height / a->unit_height;
    grid[2] = dst->width / a->unit_width;
    a->units = grid[1] * grid[2];
    a->has_thumbnail = has_tiles && a->units > 1 && yf_whole_number(all, SET_thumbnail);
    a->spare_units = number_or(all, SET_max_patches, a->units + a->has_thumbnail) - a->units;
    if (a->spare_units < 0)
        return yf_conflict(error, "%dx%d has %d patches, but %s is %d", dst->width, dst->height,
                           a->units, LABEL(all, SET_max_patches), a->units + a->spare_units);
    return YF_OK;
}

static void find_strides(const yf_settings *all, yf_arrangement *a)
{
    yf_image *dst = &a->job.dst;
    const int planes = yf_format_describe(dst->format)->planes;
    const int64_t pitch = yf_plane_row_bytes(dst->format, 0, a->unit_width);
    const int64_t plane = pitch * a->unit_height;
    const bool has_channels_first = yf_whole_number(all, SET_layout) == YF_AXES_CTHW;
    a->frame_stride = has_channels_first ? plane : plane * planes;
    a->unit_stride = plane * planes * a->group;
    a->group_stride = a->unit_stride * (a->units + a->spare_units);
    for (int p = 0; p < planes; p++)
        dst->planes[p] = (yf_plane){NULL, pitch, p * plane * (has_channels_first ? a->group : 1)};
    if (!a->is_cut)
        return;
    const int32_t merge = number_or(all, SET_merge, 1);
    const int64_t unit = a->unit_stride;
    a->job.patches =
        (yf_patches){.x = {{a->unit_width, .stride = unit},
                           {a->unit_width * merge, .stride = unit * merge * merge}},
                     .y = {{a->unit_height, .stride = unit * merge},
                           {a->unit_height * merge, .stride = unit * merge * a->tensor.grid[2]}}};
}

static void add_axis(yf_tensor *tensor, int64_t side) { tensor->shape[tensor->rank++] = side; }

static void find_shape(const yf_settings *all, yf_arrangement *a)
{
    yf_tensor *tensor = &a->tensor;
    const int64_t channels = channels_of(&a->job.dst), groups = tensor->grid[0];
    const bool is_sequence = yf_has(all, SET_patch) && !yf_has(all, SET_max_patches);
    if (a->is_cut && !is_sequence)
        add_axis(tensor, groups);
    tensor->has_frame_axis = tensor->rank && a->group == 1;
    if (a->is_cut)
        add_axis(tensor, (is_sequence ? groups : 1) * (a->units + a->spare_units));
    if (yf_has(all, SET_patch)) {
        add_axis(tensor, channels * a->group * a->unit_width * a->unit_height);
        return;
    }
    const bool has_channels_last = yf_whole_number(all, SET_layout) == YF_AXES_HWC;
    if (!has_channels_last)
        add_axis(tensor, channels);
    if (!a->is_cut)
        add_axis(tensor, a->frames);
    add_axis(tensor, a->unit_height);
    add_axis(tensor, a->unit_width);
    if (has_channels_last)
        add_axis(tensor, channels);
}

/* The parts are: one for each place in a group, or for all of them if frames are not cut; one that
 * repeats the last frame to fill its group; and one for the spare units. */
static int32_t places_of(const yf_arrangement *a)
{
    return a->is_cut ? yf_min(a->group, a->frames) : 1;
}

static bool repeats_last(const yf_arrangement *a) { return a->frames > 1 && a->frames % a->group; }

static yf_status arrange(const yf_settings *settings, const yf_image *src, size_t frames,
                         yf_arrangement *a, yf_error *error)
{
    if (!src)
        return yf_reject(error, "src is NULL");
    if (frames < 1 || frames > YF_MAX_JOBS)
        return yf_reject(error, "there are %zu frames, but a tensor takes 1 to %d", frames,
                         YF_MAX_JOBS);
    *a = (yf_arrangement){.job.src = *src, .frames = (int32_t)frames};
    YF_TRY(yf_resolve_frame(settings, frames, &a->job, error));
    if (!yf_settings_need_tensor(settings))
        return yf_conflict(error, "the settings make a picture of each frame, and not one tensor");
    yf_settings all;
    yf_with_preset(&all, settings);
    YF_TRY(cut_into_units(&all, a, error));
    find_strides(&all, a);
    find_shape(&all, a);
    a->tensor.dtype = yf_format_describe(a->job.dst.format)->dtype;
    a->tensor.size = (size_t)a->group_stride * (size_t)a->tensor.grid[0];
    a->tensor.width = a->job.dst.width;
    a->tensor.height = a->job.dst.height;
    a->tensor.parts = places_of(a) + repeats_last(a) + (a->spare_units > 0);
    return YF_OK;
}

/* A crop outside the frame gives only padding. */
static yf_job zeros_for(const yf_arrangement *a)
{
    const yf_format gray = yf_tensor_format(a->tensor.dtype, YF_LAYOUT_HWC, YF_CHANNELS_GRAY);
    const int32_t width = (int32_t)a->tensor.shape[a->tensor.rank - 1];
    return (yf_job){a->job.src, yf_image_packed(gray, width, a->spare_units, NULL),
                    yf_make_rect(-1, -1, 1, 1), .pad_kind = YF_PAD_FINAL};
}

static yf_job job_of_part(const yf_arrangement *a, int32_t index, yf_tensor_part *part)
{
    const int32_t groups = a->tensor.grid[0], rest = a->frames % a->group;
    yf_job job = a->job;
    int64_t start = a->units * a->unit_stride;
    *part = (yf_tensor_part){0, a->group, groups, .dst_stride = a->group_stride};
    if (!a->is_cut) {
        *part = (yf_tensor_part){0, 1, a->frames, .dst_stride = a->frame_stride};
        start = 0;
    } else if (index < places_of(a)) {
        part->first = index;
        part->count -= rest && index >= rest;
        start = index * a->frame_stride;
        job.patches.copies = a->frames == 1 ? a->group : 1;
    } else if (index == places_of(a) && repeats_last(a)) {
        part->first = a->frames - 1;
        part->count = 1;
        start = (groups - 1) * a->group_stride + rest * a->frame_stride;
        job.patches.copies = a->group - rest;
    } else if (a->has_thumbnail) {
        job.dst.width = a->unit_width;
        job.dst.height = a->unit_height;
        job.patches = (yf_patches){0};
    } else {
        job = zeros_for(a);
    }
    job.patches.copy_stride = job.patches.copies > 1 ? a->frame_stride : 0;
    for (int p = 0; p < yf_format_describe(job.dst.format)->planes; p++)
        job.dst.planes[p].offset += start;
    return job;
}

yf_status yf_settings_tensor(const yf_settings *settings, const yf_image *src, size_t frames,
                             yf_tensor *tensor, yf_error *error)
{
    yf_arrangement a;
    YF_TRY(arrange(settings, src, frames, &a, error));
    *tensor = a.tensor;
    return YF_OK;
}

yf_status yf_settings_tensor_part_sized(const yf_settings *settings, const yf_image *src,
                                        size_t frames, int32_t index, yf_tensor_part *part,
                                        yf_job *given, size_t job_size, yf_error *error)
{
    yf_arrangement a;
    YF_TRY(arrange(settings, src, frames, &a, error));
    if (index < 0 || index >= a.tensor.parts)
        return yf_reject(error, "index is %d, but the tensor has %d parts", index, a.tensor.parts);
    if (job_size < sizeof(yf_job))
        return yf_reject(error, "job_size is %zu, which has no room for patches", job_size);
    const yf_job job = job_of_part(&a, index, part);
    yf_store_job(given, job_size, &job);
    return YF_OK;
}

static yf_status check_alike(const yf_settings *settings, const yf_image *frames, size_t count,
                             const yf_tensor *first, yf_error *error)
{
    for (size_t i = 1; i < count; i++) {
        yf_job job = {frames[i]};
        YF_TRY(yf_resolve_frame(settings, count, &job, error));
        if (job.dst.width != first->width || job.dst.height != first->height)
            return yf_conflict(error, "frame 0 comes to %dx%d, but frame %zu to %dx%d",
                               first->width, first->height, i, job.dst.width, job.dst.height);
    }
    return YF_OK;
}

yf_status yf_convert_tensor(yf_context *context, const yf_settings *settings,
                            const yf_image *frames, size_t count, void *data, void *stream,
                            yf_error *error)
{
    yf_arrangement a;
    YF_TRY(arrange(settings, frames, count, &a, error));
    YF_TRY(check_alike(settings, frames, count, &a.tensor, error));
    yf_job *jobs = malloc((2 * count + 1) * sizeof *jobs), *next = jobs;
    if (!jobs)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for the jobs of %zu frames",
                       count);
    for (int32_t index = 0; index < a.tensor.parts; index++) {
        yf_tensor_part part;
        const yf_job job = job_of_part(&a, index, &part);
        for (int32_t i = 0; i < part.count; i++, next++) {
            *next = job;
            next->src = frames[part.first + i * part.step];
            yf_settings_describe(settings, &next->src, NULL);
            for (int p = 0; p < yf_format_describe(job.dst.format)->planes; p++) {
                next->dst.planes[p].data = data;
                next->dst.planes[p].offset += i * part.dst_stride;
            }
        }
    }
    const yf_status status = yf_convert(context, jobs, (size_t)(next - jobs), stream, error);
    free(jobs);
    return status;
}
