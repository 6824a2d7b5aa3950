/* The CPU as a device: its instruction sets and its threads. */
#include "core/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "cpu/draw.h"
#include "cpu/pool.h"
#include "cpu/schedule.h"
#include "system/quote.h"

enum { MAX_THREADS = 1024 };

typedef struct instruction_set {
    const char *name, *description;
    bool (*install)(yf_dsp *dsp); /* false, with nothing changed, where it cannot run */
} instruction_set;

static bool install_c(yf_dsp *dsp)
{
    *dsp = (yf_dsp){yf_float_dsp_c, yf_direct_dsp_c, YF_NARROW_WINDOW};
    return true;
}

#ifndef YF_X86
bool yf_install_avx2(yf_dsp *dsp) { return (void)dsp, false; }
bool yf_install_avx512(yf_dsp *dsp) { return (void)dsp, false; }
#endif
#ifndef YF_ARM
bool yf_install_neon(yf_dsp *dsp) { return (void)dsp, false; }
#endif

/* In rising order. Each set overwrites some of the functions that those before it installed. */
static const instruction_set instruction_sets[] = {
    {"c", "portable C", install_c},
    {"avx2", "AVX2, FMA and F16C", yf_install_avx2},
    {"avx512", "AVX-512 with VBMI and VNNI", yf_install_avx512},
    {"neon", "NEON", yf_install_neon},
};
enum { INSTRUCTION_SETS = sizeof instruction_sets / sizeof *instruction_sets };

typedef struct cpu {
    yf_scheduler scheduler;
    const instruction_set *set;
    yf_pool *own_pool;
} cpu;

/* Installs the sets up to the one that is named, or all of them if `name` is NULL. Returns the last
 * that this processor can run. */
static const instruction_set *install(yf_dsp *dsp, const char *name)
{
    const instruction_set *best = instruction_sets;
    for (size_t i = 0; i < INSTRUCTION_SETS; i++) {
        if (instruction_sets[i].install(dsp))
            best = &instruction_sets[i];
        if (name && strcmp(name, instruction_sets[i].name) == 0)
            break;
    }
    return best;
}

static yf_status check_variant(const char *variant, yf_error *error)
{
    char choices[128] = "cpu";
    for (size_t i = 0; i < INSTRUCTION_SETS; i++) {
        if (strcmp(variant, instruction_sets[i].name) == 0)
            return YF_OK;
        const size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, ", cpu:%s", instruction_sets[i].name);
    }
    return yf_reject(error, "options.device is \"cpu:%s\", but the CPU devices are %s",
                     YF_QUOTE(variant), choices);
}

static void describe(yf_device *device, const char *variant, const instruction_set *set,
                     int32_t threads)
{
    *device = (yf_device){.is_usable = 1, .memory = YF_MEMORY_HOST};
    snprintf(device->name, sizeof device->name, "cpu%s%s", variant ? ":" : "",
             variant ? variant : "");
    snprintf(device->description, sizeof device->description, "%s, %d thread%s", set->description,
             threads, threads == 1 ? "" : "s");
}

static size_t list_cpu(yf_device *devices, size_t capacity)
{
    yf_dsp dsp;
    if (capacity > 0)
        describe(devices, NULL, install(&dsp, NULL), yf_core_count());
    return 1;
}

static yf_status open_cpu(const char *variant, const yf_options *options, void **state,
                          yf_device *device, yf_error *error)
{
    if (variant)
        YF_TRY(check_variant(variant, error));
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return yf_reject(error, "options.threads is %d, but must be from 0 to %d", options->threads,
                         MAX_THREADS);
    yf_scheduler scheduler = {.threads = options->threads ? options->threads : yf_core_count(),
                              .parallel_for = options->parallel_for,
                              .pool = options->pool};
    const instruction_set *set = install(&scheduler.dsp, variant);
    if (variant && strcmp(variant, set->name) != 0)
        return yf_fail(error, YF_ERROR_NO_DEVICE, "cpu:%s cannot run on this processor", variant);

    cpu *self = malloc(sizeof *self);
    if (!self)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "no memory for a context");
    *self = (cpu){scheduler, set, NULL};
    if (!options->parallel_for) {
        self->scheduler.parallel_for = yf_pool_run;
        self->scheduler.pool = self->own_pool = yf_pool_open(scheduler.threads);
        if (!self->own_pool) {
            free(self);
            return yf_fail(error, YF_ERROR_NO_MEMORY, "cannot start %d threads", scheduler.threads);
        }
    }
    yf_mutex_init(&self->scheduler.lock);
    describe(device, variant, set, scheduler.threads);
    *state = self;
    return YF_OK;
}

static void close_cpu(void *state)
{
    cpu *self = state;
    yf_pool_close(self->own_pool);
    yf_free_worker_sets(&self->scheduler);
    yf_mutex_destroy(&self->scheduler.lock);
    free(self);
}

static yf_status run_on_cpu(void *state, const yf_batch *batch, const yf_call *call)
{
    cpu *self = state;
    return yf_schedule(&self->scheduler, batch, call);
}

static yf_status draw_on_cpu(void *state, const yf_figure *figure, const yf_call *call)
{
    const cpu *self = state;
    (void)call; /* nothing can fail */
    yf_draw_on_threads(&self->scheduler, figure);
    return YF_OK;
}

static void name_kernel(void *state, const yf_pass *pass, const yf_addresses *at, char *name,
                        size_t capacity)
{
    const cpu *self = state;
    (void)at; /* no kernel depends on alignment */
    snprintf(name, capacity, "%s/%s", self->set->name, yf_choose_kernel(pass)->name);
}

const yf_backend yf_cpu_backend = {
    .name = "cpu",
    .list = list_cpu,
    .open = open_cpu,
    .close = close_cpu,
    .run = run_on_cpu,
    .draw = draw_on_cpu,
    .name_kernel = name_kernel,
};
