/* Runs a batch: cuts its tasks into bands, and gives those to workers that have memory ready. */
#ifndef YF_CPU_SCHEDULE_H
#define YF_CPU_SCHEDULE_H

#include "core/backend.h"
#include "cpu/kernel.h"
#include "system/system.h"

typedef struct yf_worker_set yf_worker_set;

typedef struct yf_scheduler {
    yf_dsp dsp;
    int32_t threads;
    yf_parallel_for *parallel_for;
    void *pool;
    yf_mutex lock;
    yf_worker_set *idle; /* each running call takes a set from here, and returns it */
} yf_scheduler;

/* The kernel that yf_schedule runs `pass` with. */
const yf_kernel *yf_choose_kernel(const yf_pass *pass);

yf_status yf_schedule(yf_scheduler *scheduler, const yf_batch *batch, const yf_call *call);
void yf_free_worker_sets(yf_scheduler *scheduler);

#endif
