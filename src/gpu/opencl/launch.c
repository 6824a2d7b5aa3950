/* Gives each launch its memory objects, and queues it. */
#include <string.h>

#include "gpu/drawing.h"
#include "gpu/opencl/opencl.h"
#include "plan/planner.h"

/* The objects of the next launch. Those of the YF_ARRAYS come first among the buffers. */
typedef struct objects {
    cl_mem buffers[YF_BUFFERS];
    cl_mem images[2][YF_IMAGES]; /* of the source, and of the destination */
    uint32_t texels[2];
} objects;

typedef struct launcher {
    yf_opencl *own;
    objects bound;
    yf_cl_table *table;
} launcher;

static uint64_t address_in(int object) { return (uint64_t)object << YF_OBJECT_SHIFT; }

/* Returns the index of `handle` in a list, adding it if `can_add` and there is room. Otherwise
 * returns `end`. */
static int place_of(cl_mem handle, cl_mem *list, int first, int end, bool can_add)
{
    for (int i = first; i < end; i++) {
        if (!list[i] && can_add)
            list[i] = handle;
        if (list[i] == handle)
            return i;
    }
    return end;
}

/* A kernel is built for the kinds of its images, so the first task of a launch settles them. */
static bool bind_plane(const yf_opencl *own, objects *bound, int side, cl_mem handle, bool is_first,
                       uint64_t *address)
{
    const bool is_known_buffer =
        place_of(handle, bound->buffers, YF_ARRAYS, YF_BUFFERS, false) < YF_BUFFERS;
    const int kind = is_known_buffer ? 0 : yf_cl_texel_kind(own, handle);
    if (!kind) {
        const int i = place_of(handle, bound->buffers, YF_ARRAYS, YF_BUFFERS, true);
        *address += address_in(1 + i);
        return i < YF_BUFFERS && !bound->texels[side];
    }
    const int i = place_of(handle, bound->images[side], 0, YF_IMAGES, is_first);
    *address += address_in(YF_FIRST_IMAGE + i);
    bound->texels[side] |= (uint32_t)kind << 8 * i;
    return i < YF_IMAGES;
}

static bool bind(void *state, const yf_task *task, const yf_pass *pass, bool is_first,
                 yf_addresses *at)
{
    launcher *l = state;
    objects bound = l->bound;
    if (is_first) {
        bound = (objects){0};
        memcpy(bound.buffers, l->bound.buffers, YF_ARRAYS * sizeof(cl_mem));
    }
    for (int p = 0; p < 3; p++) { /* a pass has a pitch for the planes that it uses */
        if ((pass->src.pitch[p] &&
             !bind_plane(l->own, &bound, 0, task->in.src[p], is_first, &at->src[p])) ||
            (pass->dst.pitch[p] &&
             !bind_plane(l->own, &bound, 1, task->in.dst[p], is_first, &at->dst[p])))
            return false;
    }
    l->bound = bound;
    return true;
}

static bool bind_buffer(void *state, void *handle, uint64_t *address)
{
    launcher *l = state;
    const int i = place_of(handle, l->bound.buffers, YF_ARRAYS, YF_BUFFERS, true);
    *address += address_in(1 + i);
    return i < YF_BUFFERS;
}

static yf_status upload(void *state, const uint64_t *words, size_t count, uint64_t *address,
                        const yf_call *call)
{
    launcher *l = state;
    YF_TRY(yf_cl_upload_table(l->own, words, count, &l->table, call));
    *address = address_in(1 + YF_TABLE);
    return YF_OK;
}

/* How many words travel in the arguments. Compilers other than NVIDIA's may give each thread its
 * own copy of an argument that is indexed, so there all words go through a table. */
static size_t argument_words(const yf_opencl *own)
{
    return own->capabilities.is_nvidia ? YF_LAUNCH_WORDS : 0;
}

/* Sets the arguments, in the order that arguments.h declares them. */
static yf_status set_arguments(launcher *l, cl_kernel kernel, cl_uint traits,
                               const yf_launch *arguments, yf_error *error)
{
    const yf_cl *cl = &l->own->cl;
    const size_t size = argument_words(l->own) ? sizeof *arguments : offsetof(yf_launch, words[1]);
    cl_uint next = 0;
    YF_TRY(YF_CL(cl, error, clSetKernelArg, kernel, next++, size, arguments));
    YF_TRY(YF_CL(cl, error, clSetKernelArg, kernel, next++, sizeof traits, &traits));
    l->bound.buffers[YF_TABLE] = arguments->table ? l->table->buffer : NULL;
    for (int i = 0; i < YF_BUFFERS; i++)
        YF_TRY(
            YF_CL(cl, error, clSetKernelArg, kernel, next++, sizeof(cl_mem), &l->bound.buffers[i]));
    for (int side = 0; side < 2; side++) {
        const cl_mem *images = l->bound.images[side];
        for (int i = 0; images[0] && i < YF_IMAGES; i++) /* an image cannot be NULL */
            YF_TRY(YF_CL(cl, error, clSetKernelArg, kernel, next++, sizeof(cl_mem),
                         &images[images[i] ? i : 0]));
    }
    return YF_OK;
}

static yf_status launch(void *state, yf_variant variant, const uint32_t grid[3],
                        yf_launch *arguments, const yf_call *call)
{
    launcher *l = state;
    yf_opencl *own = l->own;
    cl_kernel kernel;
    YF_TRY(yf_cl_get_kernel(own, variant, l->bound.texels, &kernel, call->error));
    if (call->warm_up_only)
        return YF_OK;
    YF_TRY(set_arguments(l, kernel, variant % YF_TRAITS, arguments, call->error));
    const size_t group[3] = {own->capabilities.is_cpu ? 1 : YF_BLOCK_THREADS, 1, 1};
    const size_t size[3] = {grid[0] * group[0], grid[1], grid[2]};
    cl_command_queue queue;
    cl_event done;
    YF_TRY(yf_cl_next_in_queue(own, call, &queue));
    YF_TRY(YF_CL(&own->cl, call->error, clEnqueueNDRangeKernel, queue, kernel, 3, NULL, size, group,
                 0, NULL, arguments->table ? &done : NULL));
    if (arguments->table)
        yf_cl_set_done(own, l->table, done);
    return YF_OK;
}

static yf_status pack_and_launch(launcher *l, const yf_batch *batch, const yf_items *items,
                                 yf_direction direction, const yf_call *call)
{
    yf_opencl *own = l->own;
    const yf_launcher functions = {l,
                                   argument_words(own),
                                   upload,
                                   launch,
                                   bind,
                                   .bind_buffer = bind_buffer,
                                   .matrix_processors = own->capabilities.matrix_processors};
    yf_lock(&own->lock);
    own->runs += !call->warm_up_only;
    const yf_status status =
        yf_pack_and_launch(&own->packer, &functions, batch, items, direction, call);
    yf_unlock(&own->lock);
    return status;
}

/* A runtime may hold commands back until it is told to start them. */
static yf_status flush(const yf_opencl *own, const yf_call *call)
{
    cl_command_queue queue;
    YF_TRY(yf_cl_queue(own, call, &queue));
    return YF_CL(&own->cl, call->error, clFlush, queue);
}

static bool is_edge_of_image(const yf_opencl *own, const yf_task *task)
{
    return task->in.src[0] == task->in.dst[0] && yf_cl_texel_kind(own, task->in.src[0]);
}

yf_status yf_cl_run(void *state, const yf_batch *batch, const yf_call *call)
{
    launcher l = {state};
    for (size_t first = 0, end = 0; end <= batch->task_count; end++) {
        const yf_task *task = &batch->tasks[end];
        if (end < batch->task_count && !is_edge_of_image(l.own, task))
            continue;
        yf_batch part = *batch;
        part.tasks += first;
        part.task_count = end - first;
        if (part.task_count)
            YF_TRY(pack_and_launch(&l, &part, NULL, YF_NO_WARP, call));
        if (end < batch->task_count)
            YF_TRY(yf_cl_copy_edge(l.own, task, &batch->passes[task->pass], call));
        first = end + 1;
    }
    return flush(l.own, call);
}

/* Turns a column into an address in the buffer of its array. */
static yf_status bind_column(launcher *l, int array, yf_items *items, yf_column *column,
                             const char *name, yf_error *error)
{
    YF_TRY(yf_cl_resolve_column(l->own, column, items->memory,
                                array == YF_ITEM_COUNT ? 1 : items->capacity,
                                array == YF_ITEM_VALUES   ? yf_item_bytes(items->kind)
                                : array == YF_ITEM_COLORS ? 48
                                                          : 4,
                                name, error));
    l->bound.buffers[array] = (cl_mem)column->data;
    if (column->data)
        column->data = (void *)(uintptr_t)(address_in(1 + array) + (uint64_t)column->offset);
    return YF_OK;
}

yf_status yf_cl_run_items(void *state, const yf_batch *batch, const yf_items *items,
                          yf_direction direction, const yf_call *call)
{
    launcher l = {state};
    yf_items bound = *items;
    if (!l.own->capabilities.has_doubles)
        return yf_reject(call->error, "items.values is on the device, which cannot plan crops for "
                                      "want of cl_khr_fp64: give the values in host memory");
    if (yf_cl_texel_kind(l.own, batch->tasks[0].in.dst[0]))
        return yf_reject(call->error, "dst is in images, but values on the device need buffers");
    YF_TRY(bind_column(&l, YF_ITEM_VALUES, &bound, &bound.values, "values", call->error));
    YF_TRY(bind_column(&l, YF_ITEM_FRAMES, &bound, &bound.frame, "frame", call->error));
    YF_TRY(bind_column(&l, YF_ITEM_FITS, &bound, &bound.fit, "fit", call->error));
    YF_TRY(bind_column(&l, YF_ITEM_COUNT, &bound, &bound.count, "count", call->error));
    YF_TRY(bind_column(&l, YF_ITEM_FLIPS, &bound, &bound.flip, "flip", call->error));
    YF_TRY(bind_column(&l, YF_ITEM_COLORS, &bound, &bound.color, "color", call->error));
    YF_TRY(pack_and_launch(&l, batch, &bound, direction, call));
    return flush(l.own, call);
}

static void unbind(void *state) { ((launcher *)state)->bound = (objects){0}; }

yf_status yf_cl_draw(void *state, const yf_figure *figure, const yf_call *call)
{
    _Static_assert(YF_BUFFERS - YF_ARRAYS >= 1 + YF_COLUMNS + 3, "one frame always fits");
    launcher l = {state};
    yf_opencl *own = l.own;
    if (!figure->has_marks && figure->plans->maps_boxes && !own->capabilities.has_doubles)
        return yf_reject(call->error, "drawing.boxes is on the device, which cannot map boxes for "
                                      "want of cl_khr_fp64: give them in host memory");
    const yf_launcher functions = {&l,     argument_words(own), upload,
                                   launch, .unbind = unbind,    .bind_buffer = bind_buffer};
    yf_lock(&own->lock);
    own->runs++;
    const yf_status status = yf_launch_figure(&own->packer, &functions, figure, call);
    yf_unlock(&own->lock);
    return status == YF_OK ? flush(own, call) : status;
}
