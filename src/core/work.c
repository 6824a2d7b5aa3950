#include "core/work.h"

#include <stdlib.h>
#include <string.h>

#include "core/check.h"
#include "core/image.h"
#include "plan/planner.h"

yf_status yf_reserve(void *array, size_t *capacity, size_t count, size_t size, yf_error *error)
{
    if (count <= *capacity)
        return YF_OK;
    void *elements;
    memcpy(&elements, array, sizeof elements);
    elements = realloc(elements, 2 * count * size);
    if (!elements)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for %zu bytes", 2 * count * size);
    memcpy(array, &elements, sizeof elements);
    *capacity = 2 * count;
    return YF_OK;
}

static yf_status make_room(yf_growing_batch *growing, size_t passes, size_t tasks, yf_error *error)
{
    yf_batch *batch = &growing->batch;
    passes += batch->pass_count;
    YF_TRY(yf_reserve(&batch->passes, &growing->pass_capacity, passes, sizeof(yf_pass), error));
    YF_TRY(yf_reserve(&batch->framings, &growing->framing_capacity, passes, sizeof(yf_framing),
                      error));
    return yf_reserve(&batch->tasks, &growing->task_capacity, batch->task_count + tasks,
                      sizeof(yf_task), error);
}

void yf_work_clear(yf_work *work)
{
    work->pixels.batch.pass_count = work->pixels.batch.task_count = 0;
    work->edges.batch.pass_count = work->edges.batch.task_count = 0;
    work->plan_count = work->job_count = 0;
}

static void free_batch(yf_batch *batch)
{
    free(batch->passes);
    free(batch->framings);
    free(batch->tasks);
}

void yf_work_free(yf_work *work)
{
    free_batch(&work->pixels.batch);
    free_batch(&work->edges.batch);
    free(work->drawing.figure.plans);
    free(work->drawing.figure.targets);
    free(work->drawing.figure.marks);
    free(work);
}

static yf_status make_plan(yf_work *work, const yf_items *items, yf_job_plan *plan, yf_error *error)
{
    yf_batch *pixels = &work->pixels.batch, *edges = &work->edges.batch;
    yf_plan_cache *cache = &work->cache;
    /* Between calls, another map may have taken the address of one that was freed. */
    const bool is_known = !items && !plan->job.remap && cache->count &&
                          yf_same_bytes(&cache->job, &plan->job, sizeof cache->job);
    if (!is_known)
        YF_TRY(yf_check_job(&plan->job, error));
    YF_TRY(make_room(&work->pixels, YF_MAX_PASSES, 0, error));
    YF_TRY(make_room(&work->edges, YF_MAX_EDGE_PASSES, 0, error));
    yf_framing *framings = &pixels->framings[pixels->pass_count];
    plan->rows = yf_rows_of_job(&plan->job);
    plan->first_pass = pixels->pass_count;
    yf_pass *passes = &pixels->passes[pixels->pass_count];
    if (items) {
        plan->passes = yf_plan(&plan->job, items, &work->curve, passes, framings);
    } else {
        if (!is_known) {
            cache->job = plan->job;
            cache->count = yf_plan(&plan->job, NULL, &work->curve, cache->passes, cache->framings);
        }
        plan->passes = cache->count;
        memcpy(passes, cache->passes, (size_t)cache->count * sizeof *passes);
        memcpy(framings, cache->framings, (size_t)cache->count * sizeof *framings);
    }
    pixels->pass_count += (size_t)plan->passes;
    plan->first_edge = edges->pass_count;
    plan->edges = yf_plan_edges(&plan->job, &edges->passes[edges->pass_count]);
    edges->pass_count += (size_t)plan->edges;
    for (int i = 0; plan->box_transform && i < plan->passes; i++)
        yf_map_boxes_by(&framings[i], plan->box_transform);
    return YF_OK;
}

static yf_status find_plan(yf_work *work, const yf_job *job, const yf_items *items,
                           const yf_job_plan **found, yf_error *error)
{
    const yf_transform *box_transform =
        items && items->box_transforms ? &items->box_transforms[work->job_count] : NULL;
    yf_job key = *job;
    for (int p = 0; p < 4; p++) {
        key.src.planes[p] = (yf_plane){.pitch = job->src.planes[p].pitch};
        key.dst.planes[p] = (yf_plane){.pitch = job->dst.planes[p].pitch};
    }
    for (size_t age = 1; age <= work->plan_count && age <= YF_RECENT_PLANS; age++) {
        *found = &work->plans[(work->plan_count - age) % YF_RECENT_PLANS];
        if (yf_same_bytes(&(*found)->job, &key, sizeof key) &&
            yf_same_bytes((*found)->box_transform, box_transform, sizeof *box_transform))
            return YF_OK;
    }
    yf_job_plan *plan = &work->plans[work->plan_count++ % YF_RECENT_PLANS];
    plan->job = key;
    plan->box_transform = box_transform;
    *found = plan;
    return make_plan(work, items, plan, error);
}

static void get_addresses(const yf_image *image, uint64_t addresses[3], void *handles[3])
{
    const int planes = yf_format_describe(image->format)->planes;
    for (int p = 0; p < planes; p++) {
        handles[p] = yf_plane_handle(image, p);
        addresses[p] = yf_plane_address(&image->planes[p]) - (uintptr_t)handles[p];
    }
}

/* Adds the edge tasks for the destination of the task `pixels`, moved by `offset` bytes. */
static yf_status add_edges(yf_work *work, const yf_job_plan *plan, const yf_task *pixels,
                           uint64_t offset, yf_error *error)
{
    yf_batch *batch = &work->edges.batch;
    YF_TRY(make_room(&work->edges, 0, (size_t)plan->edges, error));
    for (int edge = 0; edge < plan->edges; edge++) {
        yf_task task = {.pass = plan->first_edge + (size_t)edge};
        for (int p = 0; p < yf_format_describe(plan->job.dst.format)->planes; p++) {
            task.in.src[p] = task.in.dst[p] = pixels->in.dst[p];
            task.at.src[p] = pixels->at.dst[p] + offset;
            task.at.dst[p] =
                task.at.src[p] + (uint64_t)yf_edge_offset(&batch->passes[task.pass], p);
        }
        batch->tasks[batch->task_count++] = task;
    }
    return YF_OK;
}

yf_status yf_work_add(yf_work *work, const yf_job *job, const yf_items *items, yf_error *error)
{
    const yf_job_plan *plan;
    YF_TRY(find_plan(work, job, items, &plan, error));
    YF_TRY(yf_check_addresses_like(job, &plan->rows, error));
    YF_TRY(make_room(&work->pixels, 0, (size_t)plan->passes, error));
    yf_batch *batch = &work->pixels.batch;
    yf_task task = {.pass = plan->first_pass, .job = work->job_count++, .map = job->remap};
    get_addresses(&job->src, task.at.src, task.in.src);
    get_addresses(&job->dst, task.at.dst, task.in.dst);
    for (int p = 0; p < 3 && batch->framings[task.pass].rows == YF_ODD_ROWS; p++)
        task.at.src[p] += (uint64_t)plan->rows.planes[0][p].pitch;
    for (int i = 0; i < plan->passes; i++, task.pass++)
        batch->tasks[batch->task_count++] = task;
    return items || plan->edges == 0 ? YF_OK : add_edges(work, plan, &task, 0, error);
}

yf_status yf_work_add_edges(yf_work *work, int32_t count, int64_t stride, yf_error *error)
{
    const yf_job_plan *any = &work->plans[0]; /* every frame has the same destination */
    for (int32_t slot = 0; any->edges && slot < count; slot++)
        YF_TRY(add_edges(work, any, work->pixels.batch.tasks, (uint64_t)(slot * stride), error));
    return YF_OK;
}
