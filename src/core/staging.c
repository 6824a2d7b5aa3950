#include "core/staging.h"

#include <string.h>

#include "core/error.h"
#include "core/locate.h"

/* The buffer grows past this only for a single job that needs more. */
#define BUFFER_LIMIT ((size_t)256 << 20)

/* How many staged images are searched for a source, so that many crops of one frame upload it
 * once. */
enum { LOOK_BACK = 128 };

static int64_t round_up(int64_t bytes, int64_t unit) { return (bytes + unit - 1) / unit * unit; }

size_t yf_stage_layout(yf_image *image, uint64_t address)
{
    int64_t used = 0;
    if (image->memory != YF_MEMORY_HOST)
        return 0;
    for (int p = 0; p < 3; p++) {
        const yf_rows rows = yf_image_rows(image, p);
        const int64_t pitch = round_up(rows.bytes, 16);
        const bool reversed = rows.pitch < 0; /* both sides are copied from their lowest row up */
        image->planes[p] = (yf_plane){.data = (void *)(uintptr_t)address,
                                      .pitch = reversed ? -pitch : pitch,
                                      .offset = used + (reversed ? pitch * (rows.count - 1) : 0)};
        used += round_up(pitch * rows.count, 256);
    }
    image->memory = YF_MEMORY_DEVICE;
    return (size_t)used;
}

static size_t staged_size(yf_image image) { return yf_stage_layout(&image, 0); }

static yf_status get_job(const yf_context *context, const yf_jobs *jobs, size_t index, yf_job *job,
                         yf_error *error)
{
    YF_TRY(jobs->get(jobs, index, job, error));
    return yf_locate_images(context, job, error);
}

static yf_status grow_buffer(yf_context *context, const yf_jobs *jobs, yf_error *error)
{
    size_t total = 0, largest = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        yf_job job;
        YF_TRY(get_job(context, jobs, i, &job, error));
        const size_t size = staged_size(job.src) + staged_size(job.dst);
        total += size;
        largest = size > largest ? size : largest;
    }
    const size_t limit = largest > BUFFER_LIMIT ? largest : BUFFER_LIMIT;
    const size_t wanted = total < limit ? total : limit;
    yf_staging_buffer *staging = &context->staging;
    if (wanted <= staging->capacity)
        return YF_OK;
    if (staging->buffer)
        context->backend->gpu->free(context->state, staging->buffer);
    staging->buffer = staging->capacity = 0;
    YF_TRY(context->backend->gpu->alloc(context->state, wanted, &staging->buffer, error));
    staging->capacity = wanted;
    return YF_OK;
}

static const yf_staged *find_source(const yf_staging_buffer *staging, const yf_image *image)
{
    for (size_t age = 1; age <= staging->image_count && age <= LOOK_BACK; age++) {
        const yf_staged *staged = &staging->images[staging->image_count - age];
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a miss only costs a copy */
        if (!staged->is_dst && memcmp(&staged->host, image, sizeof *image) == 0)
            return staged;
    }
    return NULL;
}

/* Gives a host image a place in the buffer, and changes `image` to describe that place. */
static yf_status stage(yf_staging_buffer *staging, yf_image *image, bool is_dst, yf_error *error)
{
    if (image->memory != YF_MEMORY_HOST)
        return YF_OK;
    YF_TRY(yf_reserve(&staging->images, &staging->image_capacity, staging->image_count + 1,
                      sizeof(yf_staged), error));
    const yf_staged *known = is_dst ? NULL : find_source(staging, image);
    if (known) {
        *image = known->device;
        return YF_OK;
    }
    yf_staged *staged = &staging->images[staging->image_count++];
    staged->host = *image;
    staging->used += yf_stage_layout(image, staging->buffer + staging->used);
    staged->device = *image;
    staged->is_dst = is_dst;
    return YF_OK;
}

static yf_status copy_images(yf_context *context, bool upload, const yf_call *call)
{
    const yf_staging_buffer *staging = &context->staging;
    for (size_t i = 0; i < staging->image_count && !call->warm_up_only; i++) {
        const yf_staged *staged = &staging->images[i];
        const int planes = yf_format_describe(staged->host.format)->planes;
        for (int p = 0; staged->is_dst != upload && p < planes; p++)
            YF_TRY(context->backend->gpu->copy_rows(
                context->state, yf_rows_ascending(yf_image_rows(&staged->host, p)),
                yf_rows_ascending(yf_image_rows(&staged->device, p)), upload, call));
    }
    return YF_OK;
}

/* Runs jobs from `*next` on, as many as the buffer holds. */
static yf_status run_round(yf_context *context, yf_work *work, const yf_jobs *jobs, size_t *next,
                           const yf_call *call)
{
    yf_staging_buffer *staging = &context->staging;
    staging->used = staging->image_count = 0;
    yf_work_clear(work);
    for (; *next < jobs->count; ++*next) {
        yf_job job;
        YF_TRY(get_job(context, jobs, *next, &job, call->error));
        if (staging->used + staged_size(job.src) + staged_size(job.dst) > staging->capacity)
            break;
        YF_TRY(stage(staging, &job.src, false, call->error));
        YF_TRY(stage(staging, &job.dst, true, call->error));
        YF_TRY(yf_locate_images(context, &job, call->error));
        YF_TRY(yf_work_add(work, &job, NULL, call->error));
    }
    YF_TRY(copy_images(context, true, call));
    YF_TRY(yf_run_work(context, work, call));
    return copy_images(context, false, call);
}

yf_status yf_run_staged(yf_context *context, yf_work *work, const yf_jobs *jobs,
                        const yf_call *call)
{
    const yf_gpu *gpu = context->backend->gpu;
    if (!call->warm_up_only && gpu->check_can_wait)
        YF_TRY(gpu->check_can_wait(context->state, call));
    yf_lock(&context->staging.lock);
    yf_status status = grow_buffer(context, jobs, call->error);
    for (size_t next = 0; status == YF_OK && next < jobs->count;)
        status = run_round(context, work, jobs, &next, call);
    /* This waits after a failure too, since the next call reuses the buffer. */
    if (!call->warm_up_only) {
        const yf_call last = {.stream = call->stream, .error = status ? NULL : call->error};
        const yf_status waited = gpu->wait(context->state, &last);
        status = status ? status : waited;
    }
    yf_unlock(&context->staging.lock);
    return status;
}
