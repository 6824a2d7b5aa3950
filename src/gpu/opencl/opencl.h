/* The state of the OpenCL back end. */
#ifndef YF_OPENCL_BACKEND_H
#define YF_OPENCL_BACKEND_H

#include "core/gpu.h"
#include "gpu/opencl/addresses.h"
#include "gpu/opencl/devices.h"
#include "gpu/packer.h"
#include "system/system.h"

extern const yf_backend yf_opencl_backend;

enum { YF_CL_TABLE_SIZES = 32 };

typedef struct yf_opencl {
    yf_cl cl;
    cl_device_id device;
    yf_cl_capabilities capabilities;
    cl_context context;
    cl_command_queue queue; /* the default one */

    yf_mutex allocation_lock;
    struct yf_cl_allocation *allocations;
    size_t allocation_count, allocation_capacity;

    yf_mutex lock; /* guards the rest, and the arguments of the kernels */
    yf_packer packer;
    struct yf_cl_kernel *kernels;
    struct yf_cl_table *tables[YF_CL_TABLE_SIZES];
    uint64_t runs;
} yf_opencl;

/* ---- queues.c ---- */

/* Finds the queue of a call. Fails if it belongs to another context or device. */
yf_status yf_cl_queue(const yf_opencl *own, const yf_call *call, cl_command_queue *queue);

/* Finds the queue too, and makes the next command on it wait for the call's events and for all
 * earlier commands. */
yf_status yf_cl_next_in_queue(const yf_opencl *own, const yf_call *call, cl_command_queue *queue);

/* ---- allocations.c ---- */

/* These two are members of a yf_gpu. */
yf_status yf_cl_alloc(void *state, size_t bytes, uint64_t *address, yf_error *error);
void yf_cl_free(void *state, uint64_t address);

/* Whether an address has the mark that yf_alloc gives, in this context or another. */
bool yf_cl_is_device_address(uint64_t address);

/* The buffer and offset of an address from yf_alloc. Fails for any other. */
yf_status yf_cl_find_buffer(yf_opencl *own, uint64_t address, cl_mem *buffer, int64_t *offset,
                            yf_error *error);
void yf_cl_free_allocations(yf_opencl *own);

/* ---- memory.c ---- */

extern const yf_gpu yf_opencl_gpu;

/* ---- planes.c ---- */

/* As yf_gpu.resolve: turns the job's planes into memory objects and offsets, and checks each
 * against its object. */
yf_status yf_cl_resolve(void *state, yf_job *job, yf_error *error);

/* As yf_gpu.resolve_rows. */
yf_status yf_cl_resolve_rows(void *state, yf_memory memory, bool writes, yf_rows *rows,
                             yf_error *error);

/* The same for the first `count` values, of `bytes` each, of a column. */
yf_status yf_cl_resolve_column(yf_opencl *own, yf_column *column, yf_memory memory, int32_t count,
                               int64_t bytes, const char *name, yf_error *error);

/* The kind of texel of an image, as addresses.h encodes it, or 0 for a buffer. */
int yf_cl_texel_kind(const yf_opencl *own, cl_mem handle);

/* ---- programs.c ---- */

/* The kernel for a variant and the kinds of its images, built on first use. */
yf_status yf_cl_get_kernel(yf_opencl *own, yf_variant variant, const uint32_t texels[2],
                           cl_kernel *kernel, yf_error *error);
void yf_cl_free_kernels(yf_opencl *own);

/* ---- tables.c ---- */

typedef struct yf_cl_table {
    struct yf_cl_table *next;
    cl_mem buffer;
    cl_event done;         /* of the last command that uses it */
    uint64_t reserved_for; /* the run that a warm-up has set it aside for */
    uint64_t words[];
} yf_cl_table;

/* Queues a copy of the words to an idle table. Set its `done` when a launch has used it. */
yf_status yf_cl_upload_table(yf_opencl *own, const uint64_t *words, size_t count,
                             yf_cl_table **table, const yf_call *call);
void yf_cl_set_done(const yf_opencl *own, yf_cl_table *table, cl_event done);
void yf_cl_free_tables(yf_opencl *own);

/* ---- edges.c ---- */

/* Runs a task that repeats the edge of images. */
yf_status yf_cl_copy_edge(const yf_opencl *own, const yf_task *task, const yf_pass *pass,
                          const yf_call *call);

/* ---- launch.c ---- */

yf_status yf_cl_run(void *state, const yf_batch *batch, const yf_call *call);
yf_status yf_cl_run_items(void *state, const yf_batch *batch, const yf_items *items,
                          yf_direction direction, const yf_call *call);
yf_status yf_cl_draw(void *state, const yf_figure *figure, const yf_call *call);

#endif
