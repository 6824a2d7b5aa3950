/* The batches of one call, in buffers that the next call reuses. */
#ifndef YF_WORK_H
#define YF_WORK_H

#include "core/backend.h"
#include "core/check.h"
#include "plan/planner.h"

enum { YF_RECENT_PLANS = 8 };

typedef struct yf_growing_batch {
    yf_batch batch;
    size_t pass_capacity, framing_capacity, task_capacity;
} yf_growing_batch;

typedef struct yf_growing_figure {
    yf_figure figure;
    size_t plan_capacity, target_capacity, mark_capacity;
} yf_growing_figure;

/* A job without its addresses, and the passes that were planned for it. */
typedef struct yf_job_plan {
    yf_job job;
    yf_job_rows rows;
    const yf_transform *box_transform;
    size_t first_pass, first_edge;
    int passes, edges;
} yf_job_plan;

/* The most recent plan. It outlives its call, since a stream of frames asks for the same one each
 * time. */
typedef struct yf_plan_cache {
    yf_job job;
    int count; /* of passes; 0 at first */
    yf_pass passes[YF_MAX_PASSES];
    yf_framing framings[YF_MAX_PASSES];
} yf_plan_cache;

typedef struct yf_work {
    yf_growing_batch pixels, edges; /* the edge passes run after the others */
    yf_plan_cache cache;
    yf_known_curve curve;
    yf_job_plan plans[YF_RECENT_PLANS]; /* the most recent of this call, in a ring */
    size_t plan_count, job_count;
    yf_growing_figure drawing;
    struct yf_work *next; /* the next in the context's list of idle ones */
} yf_work;

static inline bool yf_same_bytes(const void *a, const void *b, size_t size)
{
    return a == b || memcmp(a, b, size) == 0;
}

void yf_work_clear(yf_work *work);
void yf_work_free(yf_work *work);

/* Checks a job and adds its tasks. It is planned only if it differs from the last few in more than
 * its addresses. If `items` is not NULL, the job stands for their next frame, and its edge passes
 * are left to yf_work_add_edges. */
yf_status yf_work_add(yf_work *work, const yf_job *job, const yf_items *items, yf_error *error);

/* Adds the edge passes for `count` slots, `stride` bytes apart, once the frames are added. */
yf_status yf_work_add_edges(yf_work *work, int32_t count, int64_t stride, yf_error *error);

/* Grows a malloc'd array to hold at least `count` elements of `size` bytes. `array` is the address
 * of its pointer. */
yf_status yf_reserve(void *array, size_t *capacity, size_t count, size_t size, yf_error *error);

#endif
