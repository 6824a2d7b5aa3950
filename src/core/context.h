/* A context, and the steps that the calls on it share. */
#ifndef YF_CONTEXT_H
#define YF_CONTEXT_H

#include "core/gpu.h"
#include "core/work.h"
#include "system/system.h"

/* A host image, and its copy in the staging buffer. */
typedef struct yf_staged {
    yf_image host, device;
    bool is_dst;
} yf_staged;

typedef struct yf_staging_buffer {
    yf_mutex lock; /* held for a whole call */
    uint64_t buffer;
    size_t capacity, used;
    yf_staged *images;
    size_t image_count, image_capacity;
} yf_staging_buffer;

struct yf_context {
    const yf_backend *backend;
    void *state;
    yf_device device;
    yf_mutex lock; /* guards `idle` */
    yf_work *idle;
    yf_staging_buffer staging;
};

/* The jobs of a call. `get` makes them one at a time from `source`, which is an array or a set of
 * items. */
typedef struct yf_jobs {
    yf_status (*get)(const struct yf_jobs *jobs, size_t index, yf_job *job, yf_error *error);
    const void *source;
    size_t count, size;
    const char *noun; /* what an error calls one of them: "job" or "item" */
} yf_jobs;

/* What one call holds between yf_enter and yf_leave. */
typedef struct yf_visit {
    yf_work *work;
    int outer; /* what the back end restores on leaving, such as the thread's current device */
} yf_visit;

/* Makes a context on one back end. `variant` is what follows "name:" in the device's name, or NULL.
 * On failure, `*opened` is left alone. */
yf_status yf_open_context(const yf_backend *backend, const char *variant, const yf_options *options,
                          yf_context **opened, yf_error *error);

/* Makes the context's device current on this thread. If `needs_work`, it also lends the visit an
 * empty yf_work from the context's pool. yf_leave undoes both. */
yf_status yf_enter(yf_context *context, bool needs_work, yf_visit *visit, yf_error *error);
void yf_leave(yf_context *context, const yf_visit *visit);

/* Runs or queues the batches that `work` holds, in order. */
yf_status yf_run_work(yf_context *context, const yf_work *work, const yf_call *call);

#endif
