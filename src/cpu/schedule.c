#include "cpu/schedule.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "cpu/kernel.h"
#include "plan/taps.h"

enum {
    SETUPS = 4,               /* passes that a worker remembers */
    LEAST_SETUP = 512 * 1024, /* bytes; enough that boxes of changing sizes do not allocate */
    LEAST_SHARE = 256 * 1024, /* of effort, for a worker to be worth waking */
    LEAST_BAND = 32 * 1024,   /* of effort, for a band to be worth handing out */
};

/* A kernel that is ready for one pass. */
typedef struct setup {
    yf_pass pass;
    const yf_kernel *kernel; /* NULL while there is none */
    uint8_t *memory;         /* the kernel's state, then its arena */
} setup;

typedef struct worker {
    setup setups[SETUPS];
    size_t capacity; /* of each setup's memory */
    int32_t oldest;
} worker;

struct yf_crew {
    yf_crew *next;
    void *probe; /* a kernel's state while it measures */
    worker *workers[];
};

/* What the workers of one call share. */
typedef struct shift {
    const yf_rows *rows;
    const yf_batch *batch;
    yf_crew *crew;
    int32_t workers;
    _Atomic int64_t effort;  /* that is yet to be handed out */
    _Atomic uint64_t cursor; /* the next task in the high half, and its next row in the low */
} shift;

/* A rough cost of one row, in samples read and written. */
static int64_t row_effort(const yf_pass *pass)
{
    float taps = 8.0F;
    if (pass->mapping == YF_RESIZE) {
        const yf_axis *axes = pass->axis[pass->src.components == YF_COMPONENTS_CHROMA];
        const float across = fmaxf(fabsf((float)axes[0].step * 0x1p-32F), 1.0F);
        const float most = 0x1p32F / (float)pass->width / (float)pass->height; /* a whole frame */
        taps = fminf(0.5F * across * yf_filter_reach(pass->filter, axes[1].width), most);
    }
    return (int64_t)((float)pass->width * (1.0F + taps)) * yf_component_count(pass->dst.components);
}

/* Bands shrink as work runs out: long ones read fewer rows twice, and short ones end together. */
static int32_t band_rows(const shift *all, const yf_pass *pass)
{
    if (all->workers == 1)
        return pass->height;
    const int64_t effort = all->effort / all->workers / 3 + LEAST_BAND;
    const int64_t rows = effort / row_effort(pass) + 1;
    return yf_round_up(rows < pass->height ? (int32_t)rows : pass->height, yf_band_multiple(pass));
}

static const setup *setup_for(worker *self, const yf_pass *pass, const yf_rows *rows)
{
    for (int32_t i = 0; i < SETUPS; i++) {
        const setup *known = &self->setups[i];
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false miss is harmless */
        if (known->kernel && memcmp(&known->pass, pass, sizeof *pass) == 0)
            return known;
    }
    setup *fresh = &self->setups[self->oldest];
    self->oldest = (self->oldest + 1) % SETUPS;
    fresh->pass = *pass;
    fresh->kernel = yf_choose_kernel(pass);
    fresh->kernel->set_up(fresh->memory, &fresh->pass, rows,
                          &(yf_arena){fresh->memory, YF_STATE_BYTES});
    return fresh;
}

static void work(void *argument, int index)
{
    shift *all = argument;
    const yf_batch *batch = all->batch;
    uint64_t cursor = all->cursor;
    while (cursor >> 32 < batch->task_count) {
        const yf_task *task = &batch->tasks[cursor >> 32];
        const yf_pass *pass = &batch->passes[task->pass];
        const int32_t y0 = (int32_t)(uint32_t)cursor;
        const int32_t y1 = yf_min(y0 + band_rows(all, pass), pass->height);
        const uint64_t next = y1 < pass->height ? cursor + (y1 - y0) : (cursor | UINT32_MAX) + 1;
        if (!atomic_compare_exchange_weak(&all->cursor, &cursor, next))
            continue;
        all->effort -= row_effort(pass) * (y1 - y0);
        const setup *ready = setup_for(all->crew->workers[index], pass, all->rows);
        ready->kernel->run(ready->memory, &task->at, y0, y1);
        cursor = all->cursor;
    }
}

static void free_worker(worker *self)
{
    if (self)
        yf_free_aligned(self->setups[0].memory);
    free(self);
}

/* NULL without memory. */
static worker *new_worker(size_t capacity)
{
    worker *self = calloc(1, sizeof *self);
    uint8_t *memory = yf_alloc_aligned(SETUPS * capacity);
    if (!self || !memory) {
        free(self);
        yf_free_aligned(memory);
        return NULL;
    }
    self->capacity = capacity;
    for (size_t i = 0; i < SETUPS; i++)
        self->setups[i].memory = memory + i * capacity;
    return self;
}

/* Any worker may meet any pass, so each gets room for the largest before work starts. */
static yf_status equip(const shift *all, yf_error *error)
{
    size_t capacity = LEAST_SETUP;
    for (size_t i = 0; i < all->batch->pass_count; i++) {
        const yf_pass *pass = &all->batch->passes[i];
        yf_arena arena = {NULL, YF_STATE_BYTES};
        yf_choose_kernel(pass)->set_up(all->crew->probe, pass, all->rows, &arena);
        while (capacity < arena.used)
            capacity *= 2;
    }
    for (worker **each = all->crew->workers; each < all->crew->workers + all->workers; each++) {
        if (*each && (*each)->capacity >= capacity)
            continue;
        free_worker(*each);
        *each = new_worker(capacity);
        if (!*each)
            return yf_fail(error, YF_ERROR_NO_MEMORY, "no memory for %zu bytes of tables and rows",
                           SETUPS * capacity);
    }
    return YF_OK;
}

/* NULL without memory. */
static yf_crew *hire_crew(yf_scheduler *scheduler)
{
    yf_lock(&scheduler->lock);
    yf_crew *crew = scheduler->idle;
    if (crew)
        scheduler->idle = crew->next;
    yf_unlock(&scheduler->lock);
    if (crew)
        return crew;

    crew = calloc(1, sizeof *crew + (size_t)scheduler->threads * sizeof(worker *));
    void *probe = yf_alloc_aligned(YF_STATE_BYTES);
    if (!crew || !probe) {
        free(crew);
        yf_free_aligned(probe);
        return NULL;
    }
    crew->probe = probe;
    return crew;
}

static void release_crew(yf_scheduler *scheduler, yf_crew *crew)
{
    yf_lock(&scheduler->lock);
    crew->next = scheduler->idle;
    scheduler->idle = crew;
    yf_unlock(&scheduler->lock);
}

void yf_free_crews(yf_scheduler *scheduler)
{
    while (scheduler->idle) {
        yf_crew *crew = scheduler->idle;
        scheduler->idle = crew->next;
        for (int32_t i = 0; i < scheduler->threads; i++)
            free_worker(crew->workers[i]);
        yf_free_aligned(crew->probe);
        free(crew);
    }
}

yf_status yf_schedule(yf_scheduler *scheduler, const yf_batch *batch, const yf_call *call)
{
    int64_t effort = 0;
    for (size_t i = 0; i < batch->task_count; i++) {
        const yf_pass *pass = &batch->passes[batch->tasks[i].pass];
        effort += row_effort(pass) * pass->height;
    }
    const int64_t shares = effort / LEAST_SHARE;
    const int32_t workers =
        shares < scheduler->threads ? yf_max((int32_t)shares, 1) : scheduler->threads;
    shift all = {&scheduler->rows, batch, hire_crew(scheduler), workers, effort};
    if (!all.crew)
        return yf_fail(call->error, YF_ERROR_NO_MEMORY, "no memory for the CPU's workers");
    const yf_status status = equip(&all, call->error);
    if (status == YF_OK && !call->warm_up_only) {
        if (workers == 1)
            work(&all, 0);
        else
            scheduler->parallel_for(scheduler->pool, workers, work, &all);
    }
    release_crew(scheduler, all.crew);
    return status;
}
