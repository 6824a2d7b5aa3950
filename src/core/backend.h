/* What a back end gives the core. src/devices has the table of back ends. */
#ifndef YF_BACKEND_H
#define YF_BACKEND_H

#include <yuvfuse/yuvfuse.h>

#include "core/figure.h"
#include "plan/geometry.h"

/* The handle of each plane. They are NULL for memory that has addresses. */
typedef struct yf_handles {
    void *src[3], *dst[3], *map[2];
} yf_handles;

/* One pass over one pair of images. */
typedef struct yf_task {
    yf_addresses at; /* in memory that has handles, these are offsets from those */
    yf_handles in;
    size_t pass;       /* index into yf_batch.passes */
    size_t job;        /* index among the jobs, or frames, of the batch */
    const yf_map *map; /* of a remap, whose entries the core finds before the task runs */
} yf_task;

/* Tasks that may run in any order. Jobs that differ only in their addresses share their passes. */
typedef struct yf_batch {
    yf_pass *passes;
    yf_framing *framings; /* of each pass; only run_items needs them */
    size_t pass_count;
    yf_task *tasks;
    size_t task_count;
} yf_batch;

/* What one call of the API carries besides its jobs. */
typedef struct yf_call {
    void *stream;
    bool warm_up_only;  /* load and allocate what the work needs, but touch no image */
    const void *events; /* events of the back end's API, for the work to wait for */
    uint32_t event_count;
    yf_error *error;
} yf_call;

typedef struct yf_gpu yf_gpu;

/* `state` is whatever `open` made. Every function may run on several threads at once. */
typedef struct yf_backend {
    const char *name;
    const char *auto_variant;        /* the variant that "auto" opens, or NULL */
    bool takes_context, takes_queue; /* whether it accepts the native ones of yf_options */
    bool takes_textures;             /* whether its kernels can reach YF_MEMORY_TEXTURE */

    /* These work like yf_list_devices, for this back end alone. `list_last` is optional, and lists
     * the devices that "auto" passes over, which come after those of every other back end. */
    size_t (*list)(yf_device *devices, size_t capacity);
    size_t (*list_last)(yf_device *devices, size_t capacity);

    /* Opens a device, and fills in `state` and `device`. `variant` is what follows "name:" in the
     * device's name, or NULL. */
    yf_status (*open)(const char *variant, const yf_options *options, void **state,
                      yf_device *device, yf_error *error);
    void (*close)(void *state);

    /* Runs or queues the batch. A later batch of the same call sees its results. */
    yf_status (*run)(void *state, const yf_batch *batch, const yf_call *call);

    /* Runs or queues a drawing. */
    yf_status (*draw)(void *state, const yf_figure *figure, const yf_call *call);

    /* Writes the name of the kernel that `run` would use for this task, such as "avx2/convert". */
    void (*name_kernel)(void *state, const yf_pass *pass, const yf_addresses *at, char *name,
                        size_t capacity);

    const yf_gpu *gpu; /* see core/gpu.h; NULL for a back end that works in host memory */
} yf_backend;

#endif
