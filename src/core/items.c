#include "core/items.h"

#include <inttypes.h>
#include <string.h>

#include "core/check.h"
#include "core/convert.h"
#include "core/locate.h"
#include "core/recolor.h"
#include "plan/patches.h"
#include "plan/planner.h"
#include "plan/recolor.h"

typedef struct item_call {
    yf_job job; /* with an identity matrix, if the items are matrices or have colours */
    yf_items items;
} item_call;

static yf_status complete_items(yf_items *items, yf_error *error)
{
    YF_TRY(yf_check_enum("items.", "kind", items->kind, YF_ITEM_PERSPECTIVE, error));
    YF_TRY(yf_check_enum("items.", "memory", items->memory, YF_MEMORY_OPENCL, error));
    YF_TRY(yf_check_between("items.", "capacity", items->capacity, 0, YF_MAX_JOBS, error));
    YF_TRY(yf_check_between("items.", "frame_count", items->frame_count, 1, YF_MAX_JOBS, error));
    if (!items->frames || (!items->values.data && items->capacity))
        return yf_reject(error, "items.%s is NULL", items->frames ? "values.data" : "frames");
    if (items->kind != YF_ITEM_BOX &&
        (items->box_transforms || items->fit.data || items->flip.data))
        return yf_reject(error, "items.%s is set, but applies to boxes only",
                         items->fit.data    ? "fit"
                         : items->flip.data ? "flip"
                                            : "box_transforms");
    YF_TRY(yf_check_box_transforms(items->box_transforms, items->frame_count, "items.", error));
    YF_TRY(yf_complete_column(&items->values, items->memory, yf_item_bytes(items->kind), "items.",
                              "values", error));
    YF_TRY(yf_complete_column(&items->frame, items->memory, sizeof(int32_t), "items.", "frame",
                              error));
    YF_TRY(yf_complete_column(&items->fit, items->memory, sizeof(int32_t), "items.", "fit", error));
    YF_TRY(
        yf_complete_column(&items->flip, items->memory, sizeof(int32_t), "items.", "flip", error));
    YF_TRY(yf_complete_column(&items->color, items->memory, sizeof(float[3][4]), "items.", "color",
                              error));
    return yf_complete_column(&items->count, items->memory, sizeof(int32_t), "items.", "count",
                              error);
}

static yf_status complete_job(yf_job *job, const yf_items *items, yf_error *error)
{
    static const float unchanged[3][4] = {{1}, {0, 1}, {0, 0, 1}};
    if (items->color.data)
        memcpy(job->color, unchanged, sizeof unchanged);
    if (yf_has_patches(job))
        return yf_reject(error, "patches is set, but the slots of items have whole rows");
    if (job->crop.is_set || job->placed.is_set || job->remap)
        return yf_reject(error, "%s is set, but the items take its place",
                         job->remap         ? "remap"
                         : job->crop.is_set ? "crop"
                                            : "placed");
    const yf_format_info *dst = yf_format_describe(job->dst.format);
    if (dst && dst->chroma_shift_y && job->dst.fields != YF_PROGRESSIVE)
        return yf_reject(error, "dst.fields is %d, but items cannot become interlaced 4:2:0",
                         job->dst.fields);
    /* Even a box that happens to keep its height is to show the same instant as the others. */
    if (job->deinterlace == YF_DEINTERLACE_AUTO && job->dst.fields == YF_PROGRESSIVE)
        job->deinterlace = YF_DEINTERLACE_FIRST;
    if (items->kind == YF_ITEM_BOX)
        return job->warp.direction
                   ? yf_reject(error, "warp.direction is set, but the items are boxes")
                   : YF_OK;
    job->warp = (yf_warp){.matrix = {1, 0, 0, 0, 1, 0, 0, 0, 1},
                          .direction = job->warp.direction ? job->warp.direction : YF_SRC_TO_DST,
                          .border = job->warp.border};
    return YF_OK;
}

static void move_to_slot(yf_image *dst, int64_t slot, int64_t stride)
{
    for (int p = 0; p < 3; p++)
        dst->planes[p].offset =
            (int64_t)((uint64_t)dst->planes[p].offset + (uint64_t)(slot * stride));
}

/* The addresses of a plane, from its lowest to just past its highest. */
typedef struct extent {
    const void *handle;
    int64_t begin, end;
} extent;

static extent extent_of(const yf_image *image, int plane)
{
    const yf_rows rows = yf_rows_ascending(yf_image_rows(image, plane));
    return (extent){
        rows.handle, (int64_t)rows.address,
        (int64_t)(rows.address + (uint64_t)(rows.pitch * (rows.count - 1) + rows.bytes))};
}

/* Whether `image` shares a byte with any slot from `first` on. Slots are tried one by one only
 * if a plane of it lies among them. */
static bool meets_slots(const yf_image *image, const yf_image *dst, const yf_items *items,
                        int32_t first)
{
    const int64_t near = first * items->dst_stride;
    const int64_t far = (items->capacity - 1) * items->dst_stride;
    bool among = false;
    for (int d = 0; d < yf_format_describe(dst->format)->planes; d++) {
        extent slots = extent_of(dst, d);
        slots.begin += near < far ? near : far;
        slots.end += near < far ? far : near;
        for (int p = 0; p < yf_format_describe(image->format)->planes; p++) {
            const extent plane = extent_of(image, p);
            among |=
                plane.handle == slots.handle && plane.begin < slots.end && slots.begin < plane.end;
        }
    }
    for (int32_t slot = first; among && slot < items->capacity; slot++) {
        yf_job pair = {.src = *image, .dst = *dst};
        move_to_slot(&pair.dst, slot, items->dst_stride);
        if (yf_check_addresses(&pair, NULL) != YF_OK)
            return true;
    }
    return false;
}

/* The default stride suits packed slots. */
static yf_status complete_stride(const yf_image *dst, yf_items *items, yf_error *error)
{
    if (items->dst_stride == 0)
        items->dst_stride = (int64_t)yf_image_size(dst->format, dst->width, dst->height);
    return yf_check_between("items.", "dst_stride", items->dst_stride, -YF_MAX_PITCH, YF_MAX_PITCH,
                            error);
}

/* Slots must miss each other and the frames. */
static yf_status check_slots(const yf_image *dst, const yf_items *items, yf_error *error)
{
    if (meets_slots(dst, dst, items, 1))
        return yf_reject(error, "items.dst_stride is %" PRId64 ", but then slots overlap",
                         items->dst_stride);
    for (int32_t frame = 0; frame < items->frame_count; frame++)
        if (meets_slots(&items->frames[frame], dst, items, 1))
            return yf_reject(
                error, "items.frames[%d] overlaps a slot, but may share no byte with one", frame);
    return YF_OK;
}

static const void *entry_of(yf_column column, size_t index)
{
    return (const char *)column.data + (int64_t)index * column.stride;
}

static int32_t integer_of(yf_column column, size_t index, int32_t fallback)
{
    return column.data ? *(const int32_t *)entry_of(column, index) : fallback;
}

/* Gives `job` the frame of an item, and its box or matrix. Returns false for a bad item. */
static bool apply_item(const yf_items *items, size_t index, yf_job *job)
{
    const int32_t frame = integer_of(items->frame, index, 0);
    if (frame < 0 || frame >= items->frame_count)
        return false;
    job->src = items->frames[frame];
    if (items->color.data) {
        if (!yf_is_color_matrix(entry_of(items->color, index)))
            return false;
        memcpy(job->color, entry_of(items->color, index), sizeof job->color);
        yf_keep_black(job->color);
    }
    yf_framing framing = yf_job_framing(job);
    const float *values = entry_of(items->values, index);
    if (items->kind != YF_ITEM_BOX) {
        yf_mat3 to_src;
        if (!yf_item_warp(&framing, values, items->kind == YF_ITEM_AFFINE,
                          job->warp.direction == YF_DST_TO_SRC, &to_src))
            return false;
        memset(job->warp.matrix, 0, sizeof job->warp.matrix);
        for (size_t i = 0; i < yf_item_bytes(items->kind) / sizeof(float); i++)
            job->warp.matrix[i] = values[i];
        return yf_check_job(job, NULL) == YF_OK;
    }
    if (items->box_transforms)
        yf_map_boxes_by(&framing, &items->box_transforms[frame]);
    yf_window crop;
    const int32_t fit = integer_of(items->fit, index, (int32_t)job->fit);
    const int32_t flip = integer_of(items->flip, index, (int32_t)job->flip);
    if (fit < 0 || fit >= YF_FIT_COUNT || flip < 0 || flip > YF_FLIP_BOTH ||
        !yf_item_crop(&framing, values, &crop))
        return false;
    job->fit = (yf_fit)fit;
    job->flip = (yf_flip)flip;
    job->crop = yf_make_rect(crop.start[0], crop.start[1], crop.size[0], crop.size[1]);
    return true;
}

/* The job for one slot. That of a bad item crops outside the frame, and so gives only padding. */
static yf_job job_for_item(const item_call *call, size_t index)
{
    const yf_items *items = &call->items;
    yf_job job = call->job;
    if ((int64_t)index >= integer_of(items->count, 0, INT32_MAX) ||
        !apply_item(items, index, &job)) {
        job = call->job;
        job.src = items->frames[0];
        job.warp = (yf_warp){0};
        job.crop = yf_make_rect(-1, -1, 1, 1);
    }
    move_to_slot(&job.dst, (int64_t)index, items->dst_stride);
    return job;
}

static yf_status get_item(const yf_jobs *jobs, size_t index, yf_job *job, yf_error *error)
{
    (void)error;
    *job = job_for_item(jobs->source, index);
    return YF_OK;
}

static yf_status add_frame(const yf_context *context, yf_work *work, const item_call *call,
                           int32_t frame, yf_error *error)
{
    yf_job job = call->job;
    job.src = call->items.frames[frame];
    YF_TRY(yf_locate_images(context, &job, error));
    YF_TRY(yf_work_add(work, &job, &call->items, error));
    if (call->items.memory != YF_MEMORY_HOST &&
        (job.src.memory == YF_MEMORY_HOST || job.dst.memory == YF_MEMORY_HOST))
        return yf_reject(error,
                         "%s is in host memory, but values on the GPU need their images there",
                         job.src.memory == YF_MEMORY_HOST ? "src" : "dst");
    return YF_OK;
}

/* Names the frame in an error. The job itself is checked along with frame 0, so that frame is named
 * only if the message is about the source. */
static void blame_frame(yf_error *error, int32_t frame)
{
    if (error && (frame > 0 || strstr(error->message, "src")))
        yf_blame(error, "frame", (size_t)frame);
}

static yf_status locate_columns(const yf_context *context, yf_items *items, yf_error *error)
{
    const yf_memory given = items->memory;
    YF_TRY(yf_locate(context, (uintptr_t)items->values.data, &items->memory, "items", error));
    const void *const others[] = {items->frame.data, items->fit.data, items->count.data,
                                  items->flip.data, items->color.data};
    const char *const names[] = {"items.frame", "items.fit", "items.count", "items.flip",
                                 "items.color"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        yf_memory memory = others[i] && items->values.data ? given : items->memory;
        YF_TRY(yf_locate(context, (uintptr_t)others[i], &memory, names[i], error));
        if (memory != items->memory)
            return yf_reject(error,
                             "%s and items.values must both be on the host, or both on the GPU",
                             names[i]);
    }
    return YF_OK;
}

/* Memory that has handles also has a size, and the last slot must be within it. */
static yf_status check_last_slot(const yf_context *context, const item_call *call, yf_error *error)
{
    if (!context->backend->gpu->resolve)
        return YF_OK;
    yf_job last = call->job;
    last.src = call->items.frames[0];
    move_to_slot(&last.dst, call->items.capacity - 1, call->items.dst_stride);
    const yf_status status = yf_locate_images(context, &last, error);
    if (status != YF_OK)
        yf_blame(error, "item", (size_t)call->items.capacity - 1);
    return status;
}

static yf_status run_items(yf_context *context, yf_work *work, item_call *own, const yf_call *call)
{
    yf_items *items = &own->items;
    if (own->job.dst.memory == YF_MEMORY_TEXTURE && items->capacity > 1)
        return yf_reject(call->error, "dst is in textures, which have room for one slot only");
    YF_TRY(locate_columns(context, items, call->error));
    for (int32_t frame = 0; frame < items->frame_count; frame++) {
        const yf_status status = add_frame(context, work, own, frame, call->error);
        if (status != YF_OK) {
            blame_frame(call->error, frame);
            return status;
        }
    }
    YF_TRY(complete_stride(&own->job.dst, items, call->error));
    YF_TRY(check_slots(&own->job.dst, items, call->error));
    if (items->memory == YF_MEMORY_HOST || items->capacity == 0) {
        const yf_jobs jobs = {
            .get = get_item, .source = own, .count = (size_t)items->capacity, .noun = "item"};
        return yf_run_jobs(context, work, &jobs, call);
    }
    YF_TRY(check_last_slot(context, own, call->error));
    YF_TRY(yf_work_add_edges(work, items->capacity, items->dst_stride, call->error));
    YF_TRY(context->backend->gpu->run_items(context->state, &work->pixels.batch, items,
                                            own->job.warp.direction, call));
    work->pixels.batch.task_count = 0;
    return yf_run_work(context, work, call);
}

static yf_status load_call(item_call *own, const yf_job *job, size_t job_size,
                           const yf_items *items, size_t items_size, yf_error *error)
{
    YF_TRY(yf_load_job(&own->job, job, job_size, error));
    YF_TRY(yf_load_struct(&own->items, sizeof own->items, items, items_size,
                          offsetof(yf_items, frame), "yf_items", error));
    YF_TRY(complete_items(&own->items, error));
    return complete_job(&own->job, &own->items, error);
}

yf_status yf_job_for_item_sized(const yf_job *job, size_t job_size, const yf_items *items,
                                size_t items_size, int32_t index, yf_job *out, yf_error *error)
{
    item_call own;
    YF_TRY(load_call(&own, job, job_size, items, items_size, error));
    if (!out)
        return yf_reject(error, "out is NULL");
    if (own.items.memory > YF_MEMORY_HOST)
        return yf_reject(error, "items.memory is %d, but the values must be in host memory",
                         own.items.memory);
    YF_TRY(yf_check_between("", "index", index, 0, own.items.capacity - 1, error));
    const int32_t frame = integer_of(own.items.frame, (size_t)index, 0);
    own.job.src = own.items.frames[frame >= 0 && frame < own.items.frame_count ? frame : 0];
    YF_TRY(yf_check_job(&own.job, error));
    YF_TRY(complete_stride(&own.job.dst, &own.items, error));
    const yf_job result = job_for_item(&own, (size_t)index);
    yf_store_job(out, job_size, &result);
    return YF_OK;
}

yf_status yf_call_items(yf_context *context, const yf_job *job, size_t job_size,
                        const yf_items *items, size_t items_size, const yf_call *call)
{
    item_call own;
    YF_TRY(load_call(&own, job, job_size, items, items_size, call->error));
    yf_visit visit;
    YF_TRY(yf_enter(context, true, &visit, call->error));
    const yf_status status = run_items(context, visit.work, &own, call);
    yf_leave(context, &visit);
    return status;
}

yf_status yf_convert_items_sized(yf_context *context, const yf_job *job, size_t job_size,
                                 const yf_items *items, size_t items_size, void *stream,
                                 yf_error *error)
{
    return yf_call_items(context, job, job_size, items, items_size,
                         &(yf_call){.stream = stream, .error = error});
}
