/* A strict stand-in for HIP's runtime, written to HIP's own header, with two GPUs. STAND_IN_MAJOR
 * is the release whose ways it follows.
 *
 * Work stays queued until something must wait for it, and copies read their source only then. Each
 * object belongs to the device that was current when it was made, and serves no other. */
#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "stand_in.h"

enum { DEVICES = 2, PINNED = DEVICES };

typedef struct command {
    struct command *next;
    hipEvent_t event;
    struct {
        char *dst;
        const char *src;
        size_t dst_pitch, src_pitch, bytes, rows;
    } copy;
    int fill; /* stands for a copy's source, if that is NULL */
    emulated_kernel kernel;
    unsigned grid[3];
    _Alignas(8) char argument[ARGUMENT_BYTES];
} command;

struct ihipStream_t {
    struct ihipStream_t *next;
    int device;
    command *first, *last;
};

struct ihipEvent_t {
    int device;
    atomic_int pending;
    clock_t time;
};

struct ihipModuleSymbol_t { /* a module is its one function */
    code_object code;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the streams */
static struct ihipStream_t defaults[DEVICES] = {{&defaults[1], 0}, {NULL, 1}};
static hipStream_t streams = defaults;
static atomic_int objects;
static _Thread_local int current;
static _Thread_local hipError_t last_error;

int stand_in_objects(void) { return objects; }

#define REQUIRE(condition, error)        \
    do {                                 \
        if (!(condition))                \
            return last_error = (error); \
    } while (0)

static void run(const command *c)
{
    if (c->copy.dst && !c->copy.src)
        memset(c->copy.dst, c->fill, c->copy.bytes);
    for (size_t y = 0; c->copy.dst && c->copy.src && y < c->copy.rows; y++)
        memcpy(c->copy.dst + y * c->copy.dst_pitch, c->copy.src + y * c->copy.src_pitch,
               c->copy.bytes);
    if (c->grid[0])
        run_kernel(c->kernel, c->grid, c->argument);
    if (c->event) {
        c->event->time = clock();
        c->event->pending--;
    }
}

/* Of one stream, or of all for NULL. */
static hipError_t drain(hipStream_t only)
{
    pthread_mutex_lock(&lock);
    for (hipStream_t stream = streams; stream; stream = stream->next) {
        while ((!only || stream == only) && stream->first) {
            command *c = stream->first;
            stream->first = c->next;
            run(c);
            free(c);
        }
    }
    pthread_mutex_unlock(&lock);
    return hipSuccess;
}

static hipStream_t or_default(hipStream_t stream) { return stream ? stream : &defaults[current]; }

static hipError_t enqueue(hipStream_t stream, const command *given)
{
    stream = or_default(stream);
    REQUIRE(stream->device == current, hipErrorInvalidHandle);
    command *c = memcpy(malloc(sizeof *c), given, sizeof *c);
    if (c->event)
        c->event->pending++;
    pthread_mutex_lock(&lock);
    *(stream->first ? &stream->last->next : &stream->first) = c;
    stream->last = c;
    pthread_mutex_unlock(&lock);
    return hipSuccess;
}

static void *new_object(size_t bytes)
{
    objects++;
    return calloc(1, bytes);
}

static hipError_t free_object(void *object)
{
    objects--;
    free(object);
    return hipSuccess;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* ---- Devices and errors ---- */

hipError_t hipInit(unsigned flags)
{
    REQUIRE(flags == 0, hipErrorInvalidValue);
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) { return *count = DEVICES, hipSuccess; }
hipError_t hipGetDevice(int *ordinal) { return *ordinal = current, hipSuccess; }

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal)
{
    REQUIRE(ordinal >= 0 && ordinal < DEVICES, hipErrorInvalidDevice);
    *device = ordinal;
    return hipSuccess;
}

hipError_t hipSetDevice(int ordinal) { return hipDeviceGet(&current, ordinal); }

hipError_t hipDeviceGetName(char *name, int capacity, hipDevice_t device)
{
    snprintf(name, (size_t)capacity, "Kernel emulator %d for HIP %d", device, STAND_IN_MAJOR);
    return hipSuccess;
}

hipError_t hipGetLastError(void)
{
    const hipError_t last = last_error;
    last_error = hipSuccess;
    return last;
}

const char *hipGetErrorString(hipError_t error) { return error ? "refused by the stand-in" : ""; }

/* ---- Memory ---- */

static hipError_t allocate(void **memory, size_t bytes, int owner)
{
    REQUIRE(*memory = emulated_alloc(bytes, owner), hipErrorOutOfMemory);
    objects++;
    return hipSuccess;
}

static hipError_t release(void *memory, int owner)
{
    REQUIRE(emulated_owner(memory, 1) == owner, hipErrorInvalidValue);
    drain(NULL);
    REQUIRE(emulated_free(memory), hipErrorInvalidValue);
    objects--;
    return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes) { return allocate(memory, bytes, current); }
hipError_t hipFree(void *memory) { return release(memory, current); }
hipError_t hipHostFree(void *memory) { return release(memory, PINNED); }

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags)
{
    REQUIRE(flags == hipHostMallocDefault, hipErrorInvalidValue);
    return allocate(memory, bytes, PINNED);
}

/* The numbers for the kinds of memory differ between releases, so no caller may rely on them. */
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address)
{
    const int owner = emulated_owner(address, 1);
    REQUIRE(address && (owner >= 0 || STAND_IN_MAJOR > 5), hipErrorInvalidValue);
    memset(attributes, 0x55, sizeof *attributes);
    attributes->device = owner < 0 ? -2 : owner == PINNED ? current : owner;
    attributes->devicePointer = owner < 0 ? NULL : (void *)address;
    attributes->hostPointer = owner == PINNED ? (void *)address : NULL;
    attributes->isManaged = 0;
    return hipSuccess;
}

static bool suits(const void *first, size_t bytes, bool may_be_host, bool may_be_device)
{
    const int owner = emulated_owner(first, bytes);
    return owner == -1 || owner == PINNED ? may_be_host : owner == current && may_be_device;
}

hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                            size_t bytes, size_t rows, hipMemcpyKind kind, hipStream_t stream)
{
    const bool up = kind == hipMemcpyHostToDevice, down = kind == hipMemcpyDeviceToHost;
    const bool any = kind == hipMemcpyDefault;
    REQUIRE(kind != hipMemcpyHostToHost, hipErrorInvalidMemcpyDirection);
    REQUIRE(dst_pitch >= bytes && src_pitch >= bytes, hipErrorInvalidPitchValue);
    REQUIRE(rows && suits(dst, dst_pitch * (rows - 1) + bytes, down || any, !down) &&
                suits(src, src_pitch * (rows - 1) + bytes, up || any, !up),
            hipErrorInvalidValue);
    return enqueue(stream, &(command){.copy = {dst, src, dst_pitch, src_pitch, bytes, rows}});
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream)
{
    return hipMemcpy2DAsync(dst, bytes, src, bytes, bytes, 1, kind, stream);
}

hipError_t hipMemsetAsync(void *dst, int value, size_t bytes, hipStream_t stream)
{
    REQUIRE(suits(dst, bytes, false, true), hipErrorInvalidValue);
    return enqueue(stream, &(command){.copy = {dst, .bytes = bytes}, .fill = value});
}

/* ---- Streams and events ---- */

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    REQUIRE(flags == hipStreamNonBlocking, hipErrorNotSupported);
    *stream = new_object(sizeof **stream);
    pthread_mutex_lock(&lock);
    **stream = (struct ihipStream_t){streams, current};
    streams = *stream;
    pthread_mutex_unlock(&lock);
    return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream)
{
    drain(stream);
    pthread_mutex_lock(&lock);
    hipStream_t *link = &streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    pthread_mutex_unlock(&lock);
    return free_object(stream);
}

hipError_t hipStreamSynchronize(hipStream_t stream) { return drain(or_default(stream)); }

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status)
{
    REQUIRE(stream, hipErrorInvalidValue);
    *status = hipStreamCaptureStatusNone;
    return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    REQUIRE(!(flags & ~hipEventDisableTiming), hipErrorInvalidValue);
    *event = new_object(sizeof **event);
    (*event)->device = current;
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
    REQUIRE(event && event->device == current, hipErrorInvalidHandle);
    return enqueue(stream, &(command){.event = event});
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags)
{
    REQUIRE(event && !flags && or_default(stream)->device == current, hipErrorInvalidValue);
    return drain(NULL);
}

hipError_t hipEventQuery(hipEvent_t event)
{
    REQUIRE(event, hipErrorInvalidHandle);
    REQUIRE(!event->pending, hipErrorNotReady);
    return hipSuccess;
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end)
{
    REQUIRE(!start->pending && !end->pending, hipErrorNotReady);
    *milliseconds = (float)(end->time - start->time) * 1000 / CLOCKS_PER_SEC;
    return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event)
{
    drain(NULL);
    return free_object(event);
}

/* ---- Kernels ---- */

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    const code_object *code = image;
    REQUIRE(memcmp(code->magic, CODE_MAGIC, sizeof code->magic) == 0, hipErrorInvalidImage);
    REQUIRE(code->device == current, hipErrorNoBinaryForGpu);
    *module = memcpy(new_object(sizeof *code), code, sizeof *code);
    return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) { return free_object(module); }

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
    *function = (hipFunction_t)module;
    REQUIRE(strcmp(name, kernel_name((*function)->code.kernel)) == 0, hipErrorNotFound);
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void **arguments, void **extra)
{
    command c = {.kernel = function->code.kernel, .grid = {grid_x, grid_y, grid_z}};
    const size_t size = copy_argument(arguments, extra, HIP_LAUNCH_PARAM_END, c.argument);
    REQUIRE(function->code.device == current, hipErrorInvalidDeviceFunction);
    REQUIRE(size == ARGUMENT_BYTES && shared_bytes == 0 &&
                is_valid_launch(c.grid, (unsigned[]){block_x, block_y, block_z}),
            hipErrorInvalidValue);
    return enqueue(stream, &c);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
