/* What a back end adds when it has memory of its own. */
#ifndef YF_GPU_H
#define YF_GPU_H

#include "core/backend.h"
#include "core/image.h"

struct yf_gpu {
    /* These two are optional. Every other function of the back end runs between them, on the same
     * thread. `outer` carries what `leave` must restore. */
    yf_status (*enter)(void *state, int *outer, yf_error *error);
    void (*leave)(void *state, int outer);

    /* Finds whether an address is in host or device memory. Fails for the memory of another
     * device. */
    yf_status (*locate)(void *state, uint64_t address, yf_memory *memory, yf_error *error);

    /* Only a back end whose memory has handles has this. It checks those of a job's images that are
     * on the device, and rewrites their planes as handles and offsets, as `run` wants them. Doing
     * so twice changes nothing. */
    yf_status (*resolve)(void *state, yf_job *job, yf_error *error);

    /* Such a back end also has this, for rows that a kernel reads, and may write, in a buffer. */
    yf_status (*resolve_rows)(void *state, yf_memory memory, bool writes, yf_rows *rows,
                              yf_error *error);

    yf_status (*alloc)(void *state, size_t bytes, uint64_t *address, yf_error *error);
    void (*free)(void *state, uint64_t address);

    /* `copy` queues a copy of bytes between any two kinds of memory. `copy_rows` queues one of rows
     * with positive pitches, to the device if `upload` and otherwise to the host. */
    yf_status (*copy)(void *state, uint64_t dst, uint64_t src, size_t bytes, const yf_call *call);
    yf_status (*copy_rows)(void *state, yf_rows host, yf_rows device, bool upload,
                           const yf_call *call);
    yf_status (*wait)(void *state, const yf_call *call);
    yf_status (*follow)(void *state, void *earlier, const yf_call *call);

    /* This one is optional. It fails if the stream is being captured into a graph, since nothing
     * can be waited for then. */
    yf_status (*check_can_wait)(void *state, const yf_call *call);

    /* Works like `run`, for items whose values are in device memory. The batch has the tasks of
     * each frame in order, all with the addresses of slot 0. The strides of `items` have their
     * defaults filled in. */
    yf_status (*run_items)(void *state, const yf_batch *batch, const yf_items *items,
                           yf_direction direction, const yf_call *call);
};

#endif
