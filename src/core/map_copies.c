#include "core/map_copies.h"

#include <stdlib.h>

#include "core/error.h"
#include "core/map_rows.h"

/* All of x and then all of y, in rows that kernels can load as vectors. */
typedef struct map_copy {
    const yf_map *map;
    const yf_gpu *gpu;
    void *state;
    uint64_t address;
    struct map_copy *next;
} map_copy;

static yf_once once = YF_ONCE_INIT;
static yf_mutex lock;
static map_copy *copies;

static void init_lock(void) { yf_mutex_init(&lock); }

static void lock_copies(void)
{
    yf_call_once(&once, init_lock);
    yf_lock(&lock);
}

static size_t floats_in_row(const yf_map *map) { return ((size_t)map->arrays.width + 3) / 4 * 4; }

/* It waits, since other streams may use the copy from then on. */
static yf_status upload(map_copy *copy, const yf_call *call)
{
    const yf_map_arrays *arrays = &copy->map->arrays;
    const yf_gpu *gpu = copy->gpu;
    const yf_call own = {.stream = call->stream, .error = call->error};
    const size_t pitch = floats_in_row(copy->map), count = 2 * pitch * (size_t)arrays->height;
    if (gpu->check_can_wait && gpu->check_can_wait(copy->state, &own) != YF_OK)
        return yf_reject(call->error, "the map is not on the GPU yet, and cannot be uploaded "
                                      "during a graph capture: call yf_prepare first");
    float *entries = calloc(count, sizeof *entries);
    if (!entries)
        return yf_fail(call->error, YF_ERROR_NO_MEMORY, "out of memory to upload a map");
    for (int32_t row = 0; row < 2 * arrays->height; row++)
        for (int32_t x = 0; x < arrays->width; x++)
            entries[(size_t)row * pitch + (size_t)x] =
                yf_map_entry(copy->map, row >= arrays->height, x, row % arrays->height);
    yf_status status = gpu->alloc(copy->state, count * sizeof *entries, &copy->address, own.error);
    if (status == YF_OK) {
        status = gpu->copy(copy->state, copy->address, (uintptr_t)entries, count * sizeof *entries,
                           &own);
        const yf_status waited =
            gpu->wait(copy->state, status ? &(yf_call){.stream = own.stream} : &own);
        status = status ? status : waited;
        if (status != YF_OK)
            gpu->free(copy->state, copy->address);
    }
    free(entries);
    return status;
}

static yf_status add_copy(map_copy wanted, const yf_call *call)
{
    map_copy *copy = malloc(sizeof *copy);
    if (!copy)
        return yf_fail(call->error, YF_ERROR_NO_MEMORY, "out of memory to upload a map");
    *copy = wanted;
    const yf_status status = upload(copy, call);
    if (status != YF_OK) {
        free(copy);
        return status;
    }
    ((yf_map *)copy->map)->has_copies = true;
    copy->next = copies;
    copies = copy;
    return YF_OK;
}

static yf_status find_copy(map_copy wanted, yf_rows rows[2], const yf_call *call)
{
    lock_copies();
    const map_copy *copy = copies;
    while (copy && (copy->map != wanted.map || copy->state != wanted.state))
        copy = copy->next;
    const yf_status status = copy ? YF_OK : add_copy(wanted, call);
    const uint64_t address = status ? 0 : (copy ? copy : copies)->address;
    yf_unlock(&lock);
    const int64_t pitch = (int64_t)(floats_in_row(wanted.map) * sizeof(float));
    const int32_t height = wanted.map->arrays.height;
    for (int a = 0; a < 2; a++)
        rows[a] = (yf_rows){NULL, address + (uint64_t)(a * pitch * height), pitch, pitch, height};
    return status;
}

static yf_status find_map(const yf_gpu *gpu, void *state, yf_task *task, yf_pass_map *found,
                          const yf_call *call)
{
    yf_rows rows[2] = {yf_map_rows(task->map, 0), yf_map_rows(task->map, 1)};
    yf_memory memory = task->map->arrays.memory;
    found->entry_bytes = yf_map_entry_bytes(task->map);
    if (gpu && memory == YF_MEMORY_HOST) {
        YF_TRY(find_copy((map_copy){task->map, gpu, state}, rows, call));
        memory = YF_MEMORY_DEVICE;
        found->entry_bytes = sizeof(float);
    }
    for (int a = 0; a < 2; a++) {
        yf_error why;
        if (gpu && gpu->resolve_rows && gpu->resolve_rows(state, memory, false, &rows[a], &why))
            return yf_fail(call->error, why.status, "remap: %s", why.message);
        task->in.map[a] = rows[a].handle;
        found->at[a] = rows[a].address;
        found->pitch[a] = (int32_t)rows[a].pitch;
    }
    return YF_OK;
}

yf_status yf_find_maps(const yf_gpu *gpu, void *state, const yf_batch *batch, const yf_call *call)
{
    for (size_t i = 0; i < batch->task_count; i++) {
        yf_task *task = &batch->tasks[i];
        if (task->map)
            YF_TRY(find_map(gpu, state, task, &batch->passes[task->pass].map, call));
    }
    return YF_OK;
}

static void free_copy(map_copy *copy)
{
    const yf_gpu *gpu = copy->gpu;
    int outer = 0;
    if (!gpu->enter || gpu->enter(copy->state, &outer, NULL) == YF_OK) {
        gpu->free(copy->state, copy->address);
        if (gpu->leave)
            gpu->leave(copy->state, outer);
    }
    free(copy);
}

static void free_copies(const yf_map *map, const void *state)
{
    lock_copies();
    for (map_copy **link = &copies, *copy; (copy = *link);) {
        if (copy->map == map || copy->state == state) {
            *link = copy->next;
            free_copy(copy);
        } else {
            link = &copy->next;
        }
    }
    yf_unlock(&lock);
}

void yf_free_copies_of(const yf_map *map) { free_copies(map, NULL); }
void yf_free_copies_on(const void *state) { free_copies(NULL, state); }
