/* CUDA, on a stream of our own, with graphs for the peers. */
#include <stdint.h>

#include <ffnvcodec/dynlink_cuda.h>

#include "api.h"

enum { CAPTURE_MODE_RELAXED = 2 };

static const char EMPTY_KERNEL[] = ".version 6.0\n.target sm_52\n.address_size 64\n"
                                   ".visible .entry empty() { ret; }\n";

struct runtime {
    tcuGetErrorName *cuGetErrorName;
    tcuCtxPushCurrent_v2 *cuCtxPushCurrent_v2;
    tcuCtxPopCurrent_v2 *cuCtxPopCurrent_v2;
    tcuCtxGetDevice *cuCtxGetDevice;
    tcuDeviceGetAttribute *cuDeviceGetAttribute;
    tcuStreamCreate *cuStreamCreate;
    tcuStreamDestroy_v2 *cuStreamDestroy_v2;
    tcuEventCreate *cuEventCreate;
    tcuEventDestroy_v2 *cuEventDestroy_v2;
    tcuEventRecord *cuEventRecord;
    tcuEventQuery *cuEventQuery;
    tcuMemcpyDtoDAsync_v2 *cuMemcpyDtoDAsync_v2;
    tcuModuleLoadData *cuModuleLoadData;
    tcuModuleUnload *cuModuleUnload;
    tcuModuleGetFunction *cuModuleGetFunction;
    tcuLaunchKernel *cuLaunchKernel;

    /* nv-codec-headers has no types for these. */
    CUresult (*cuEventElapsedTime)(float *milliseconds, CUevent start, CUevent end);
    CUresult (*cuStreamBeginCapture_v2)(CUstream stream, int mode);
    CUresult (*cuStreamEndCapture)(CUstream stream, void **graph);
    CUresult (*cuGraphInstantiateWithFlags)(void **executable, void *graph,
                                            unsigned long long flags);
    CUresult (*cuGraphLaunch)(void *executable, CUstream stream);
    CUresult (*cuGraphExecDestroy)(void *executable);
    CUresult (*cuGraphDestroy)(void *graph);
    CUresult (*cuMemHostAlloc)(void **memory, size_t bytes, unsigned flags);
    CUresult (*cuMemFreeHost)(void *memory);

    bool is_current;
    CUdevice device;
    CUevent marks[2];
    CUmodule module;
    CUfunction empty;
};

static bool check(const struct gpu *gpu, CUresult result, const char *function, yf_error *error)
{
    if (result == CUDA_SUCCESS)
        return true;
    const char *name = NULL;
    gpu->own->cuGetErrorName(result, &name);
    return gpu_fail(error, function, name ? name : "unknown error");
}

#define CALL(function, ...) check(gpu, gpu->own->function(__VA_ARGS__), #function, error)

static bool open_cuda(struct gpu *gpu, yf_error *error)
{
    const struct symbol symbols[] = {
        {SYMBOL(cuGetErrorName)},       {SYMBOL(cuCtxPushCurrent_v2)},
        {SYMBOL(cuCtxPopCurrent_v2)},   {SYMBOL(cuCtxGetDevice)},
        {SYMBOL(cuDeviceGetAttribute)}, {SYMBOL(cuStreamCreate)},
        {SYMBOL(cuStreamDestroy_v2)},   {SYMBOL(cuEventCreate)},
        {SYMBOL(cuEventDestroy_v2)},    {SYMBOL(cuEventRecord)},
        {SYMBOL(cuEventQuery)},         {SYMBOL(cuMemcpyDtoDAsync_v2)},
        {SYMBOL(cuModuleLoadData)},     {SYMBOL(cuModuleUnload)},
        {SYMBOL(cuModuleGetFunction)},  {SYMBOL(cuLaunchKernel)},
        {SYMBOL(cuEventElapsedTime)},   {SYMBOL(cuStreamBeginCapture_v2)},
        {SYMBOL(cuStreamEndCapture)},   {SYMBOL(cuGraphInstantiateWithFlags)},
        {SYMBOL(cuGraphLaunch)},        {SYMBOL(cuGraphExecDestroy)},
        {SYMBOL(cuGraphDestroy)},       {SYMBOL(cuMemHostAlloc)},
        {SYMBOL(cuMemFreeHost)},        {0},
    };
    struct runtime *own = gpu->own;
    own->is_current =
        gpu_find_symbols(yf_open_library(YF_LIBRARY("libcuda.so.1", "nvcuda.dll"), false), symbols,
                         error) &&
        CALL(cuCtxPushCurrent_v2, yf_context_device(gpu->context)->native_context);
    return own->is_current && CALL(cuCtxGetDevice, &own->device) &&
           CALL(cuStreamCreate, (CUstream *)&gpu->stream, CU_STREAM_NON_BLOCKING) &&
           CALL(cuEventCreate, &own->marks[START], 0) && CALL(cuEventCreate, &own->marks[END], 0) &&
           CALL(cuModuleLoadData, &own->module, EMPTY_KERNEL) &&
           CALL(cuModuleGetFunction, &own->empty, own->module, "empty");
}

static void close_cuda(struct gpu *gpu)
{
    const struct runtime *own = gpu->own;
    if (own->module)
        own->cuModuleUnload(own->module);
    for (int i = START; i <= END && own->marks[i]; i++)
        own->cuEventDestroy_v2(own->marks[i]);
    if (gpu->stream)
        own->cuStreamDestroy_v2(gpu->stream);
    if (own->is_current)
        own->cuCtxPopCurrent_v2(&(CUcontext){0});
}

int gpu_ordinal(const struct gpu *gpu) { return gpu->own->device; }

int gpu_attribute(const struct gpu *gpu, int attribute)
{
    int value = 0;
    gpu->own->cuDeviceGetAttribute(&value, (CUdevice_attribute)attribute, gpu->own->device);
    return value;
}

void *gpu_alloc_pinned(struct gpu *gpu, size_t bytes, yf_error *error)
{
    void *memory;
    return CALL(cuMemHostAlloc, &memory, bytes, 0) ? memory : NULL;
}

void gpu_free_pinned(struct gpu *gpu, void *memory) { gpu->own->cuMemFreeHost(memory); }

static bool copy(struct gpu *gpu, void *dst, const void *src, size_t bytes, yf_error *error)
{
    return CALL(cuMemcpyDtoDAsync_v2, (uintptr_t)dst, (uintptr_t)src, bytes, gpu->stream);
}

static bool launch_empty(struct gpu *gpu, yf_error *error)
{
    return CALL(cuLaunchKernel, gpu->own->empty, 1, 1, 1, 32, 1, 1, 0, gpu->stream, NULL, NULL);
}

void *gpu_capture(struct gpu *gpu, gpu_work *work, void *argument, yf_error *error)
{
    void *graph = NULL, *executable = NULL;
    if (!CALL(cuStreamBeginCapture_v2, gpu->stream, CAPTURE_MODE_RELAXED))
        return NULL;
    const bool recorded = work(argument);
    const CUresult ended = gpu->own->cuStreamEndCapture(gpu->stream, &graph);
    const bool ok = recorded && check(gpu, ended, "cuStreamEndCapture", error) &&
                    CALL(cuGraphInstantiateWithFlags, &executable, graph, 0);
    if (graph)
        gpu->own->cuGraphDestroy(graph);
    return ok ? executable : NULL;
}

bool gpu_launch_graph(struct gpu *gpu, void *graph, yf_error *error)
{
    return CALL(cuGraphLaunch, graph, gpu->stream);
}

void gpu_free_graph(struct gpu *gpu, void *graph)
{
    if (graph)
        gpu->own->cuGraphExecDestroy(graph);
}

static bool mark(struct gpu *gpu, int which, yf_error *error)
{
    return CALL(cuEventRecord, gpu->own->marks[which], gpu->stream);
}

static bool read_clock(struct gpu *gpu, bool *was_early, double *microseconds, yf_error *error)
{
    const CUevent *marks = gpu->own->marks;
    float milliseconds = 0;
    *was_early = gpu->own->cuEventQuery(marks[START]) == CUDA_ERROR_NOT_READY;
    const bool ok = yf_wait(gpu->context, gpu->stream, error) == YF_OK &&
                    CALL(cuEventElapsedTime, &milliseconds, marks[START], marks[END]);
    *microseconds = milliseconds * 1e3;
    return ok;
}

const struct gpu_api cuda_api = {
    "cuda", sizeof(struct runtime), open_cuda, close_cuda, copy, launch_empty, mark, read_clock,
};
