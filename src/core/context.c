/* Opening and closing a context, and the calls that manage memory and streams on its device. */
#include "core/context.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/map_copies.h"

const char *yf_version(void) { return YF_VERSION; }

yf_status yf_open_context(const yf_backend *backend, const char *variant, const yf_options *options,
                          yf_context **opened, yf_error *error)
{
    if (options->native_context && !backend->takes_context)
        return yf_reject(error, "native_context is set, but %s takes none", backend->name);
    if (options->native_queue && !backend->takes_queue)
        return yf_reject(error, "native_queue is set, but %s takes none", backend->name);
    yf_context *context = calloc(1, sizeof *context);
    if (!context)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for a context");
    context->backend = backend;
    const yf_status status =
        backend->open(variant, options, &context->state, &context->device, error);
    if (status != YF_OK) {
        free(context);
        return status;
    }
    yf_mutex_init(&context->lock);
    yf_mutex_init(&context->staging.lock);
    *opened = context;
    return YF_OK;
}

void yf_close(yf_context *context)
{
    if (!context)
        return;
    yf_free(context, (void *)(uintptr_t)context->staging.buffer);
    if (context->backend->gpu)
        yf_free_copies_on(context->state);
    context->backend->close(context->state);
    for (yf_work *work = context->idle, *next; work; work = next) {
        next = work->next;
        yf_work_free(work);
    }
    free(context->staging.images);
    yf_mutex_destroy(&context->staging.lock);
    yf_mutex_destroy(&context->lock);
    free(context);
}

const yf_device *yf_context_device(const yf_context *context)
{
    return context ? &context->device : NULL;
}

yf_status yf_enter(yf_context *context, bool needs_work, yf_visit *visit, yf_error *error)
{
    if (!context)
        return yf_reject(error, "context is NULL");
    const yf_gpu *gpu = context->backend->gpu;
    *visit = (yf_visit){0};
    if (gpu && gpu->enter)
        YF_TRY(gpu->enter(context->state, &visit->outer, error));
    if (!needs_work)
        return YF_OK;
    yf_lock(&context->lock);
    visit->work = context->idle;
    if (visit->work)
        context->idle = visit->work->next;
    yf_unlock(&context->lock);
    if (!visit->work && !(visit->work = calloc(1, sizeof *visit->work))) {
        yf_leave(context, visit);
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for a batch");
    }
    yf_work_clear(visit->work);
    return YF_OK;
}

void yf_leave(yf_context *context, const yf_visit *visit)
{
    const yf_gpu *gpu = context->backend->gpu;
    if (visit->work) {
        yf_lock(&context->lock);
        visit->work->next = context->idle;
        context->idle = visit->work;
        yf_unlock(&context->lock);
    }
    if (gpu && gpu->leave)
        gpu->leave(context->state, visit->outer);
}

yf_status yf_run_work(yf_context *context, const yf_work *work, const yf_call *call)
{
    YF_TRY(yf_find_maps(context->backend->gpu, context->state, &work->pixels.batch, call));
    if (work->pixels.batch.task_count)
        YF_TRY(context->backend->run(context->state, &work->pixels.batch, call));
    if (work->edges.batch.task_count)
        YF_TRY(context->backend->run(context->state, &work->edges.batch, call));
    return YF_OK;
}

void *yf_alloc(yf_context *context, size_t bytes, yf_error *error)
{
    yf_visit visit;
    if (yf_enter(context, false, &visit, error) != YF_OK)
        return NULL;
    void *memory = NULL;
    uint64_t address = 0;
    if (bytes == 0)
        yf_set_error(error, YF_ERROR_INVALID, "bytes is 0, but must be positive");
    else if (context->backend->gpu) {
        if (context->backend->gpu->alloc(context->state, bytes, &address, error) == YF_OK)
            memory = (void *)(uintptr_t)address;
    } else if (!(memory = yf_alloc_aligned(bytes)))
        yf_set_error(error, YF_ERROR_NO_MEMORY, "out of memory for %zu bytes", bytes);
    yf_leave(context, &visit);
    return memory;
}

void yf_free(yf_context *context, void *memory)
{
    yf_visit visit;
    if (!memory || yf_enter(context, false, &visit, NULL) != YF_OK)
        return;
    if (context->backend->gpu)
        context->backend->gpu->free(context->state, (uintptr_t)memory);
    else
        yf_free_aligned(memory);
    yf_leave(context, &visit);
}

yf_status yf_copy(yf_context *context, void *dst, const void *src, size_t bytes, void *stream,
                  yf_error *error)
{
    if (bytes == 0)
        return yf_wait(context, stream, error);
    if (!dst || !src)
        return yf_reject(error, "%s is NULL", dst ? "src" : "dst");
    yf_visit visit;
    YF_TRY(yf_enter(context, false, &visit, error));
    const yf_gpu *gpu = context->backend->gpu;
    const yf_call call = {.stream = stream, .error = error};
    yf_status status = YF_OK;
    if (gpu)
        status = gpu->copy(context->state, (uintptr_t)dst, (uintptr_t)src, bytes, &call);
    else
        memcpy(dst, src, bytes);
    yf_leave(context, &visit);
    return status == YF_OK ? yf_wait(context, stream, error) : status;
}

yf_status yf_wait(yf_context *context, void *stream, yf_error *error)
{
    yf_visit visit;
    YF_TRY(yf_enter(context, false, &visit, error));
    const yf_gpu *gpu = context->backend->gpu;
    const yf_call call = {.stream = stream, .error = error};
    const yf_status status = gpu ? gpu->wait(context->state, &call) : YF_OK;
    yf_leave(context, &visit);
    return status;
}

yf_status yf_follow(yf_context *context, void *stream, void *earlier, yf_error *error)
{
    yf_visit visit;
    YF_TRY(yf_enter(context, false, &visit, error));
    const yf_gpu *gpu = context->backend->gpu;
    const yf_call call = {.stream = stream, .error = error};
    const yf_status status =
        gpu && stream != earlier ? gpu->follow(context->state, earlier, &call) : YF_OK;
    yf_leave(context, &visit);
    return status;
}
