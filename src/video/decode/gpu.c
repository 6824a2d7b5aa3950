#include "video/decode/gpu.h"

/* The loader prints unless it is given these. It also stands in for the toolkit's cuda.h, so it
 * comes before FFmpeg's header. */
#define FFNV_LOG_FUNC(context, ...) ((void)(context))
#define FFNV_DEBUG_LOG_FUNC(context, ...) ((void)(context))
#include <ffnvcodec/dynlink_loader.h>

#include <libavutil/avstring.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>

struct yf_driver {
    CudaFunctions *driver;
    CUcontext context;
    CUevent fence;
};

static CUresult leave(const yf_driver *gpu, CUresult result)
{
    CUcontext ours;
    gpu->driver->cuCtxPopCurrent(&ours);
    return result;
}

/* Calls a function with our context current, and gives the first failure. */
#define IN_CONTEXT(gpu, function, ...)               \
    ((gpu)->driver->cuCtxPushCurrent((gpu)->context) \
         ?: leave(gpu, (gpu)->driver->function(__VA_ARGS__)))

static yf_status check(const yf_driver *gpu, CUresult result, const char *action, yf_error *error)
{
    if (result == CUDA_SUCCESS)
        return YF_OK;
    const char *cause = NULL;
    gpu->driver->cuGetErrorString(result, &cause);
    return fail(error, YF_ERROR_DEVICE, "CUDA cannot %s: %s", action, cause ? cause : "unknown");
}

yf_status gpu_open(yf_driver **opened, yf_context *context, yf_error *error)
{
    const yf_device *device = yf_context_device(context);
    *opened = NULL;
    if (!av_strstart(device->name, "cuda", NULL))
        return YF_OK;
    yf_driver *gpu = *opened = calloc(1, sizeof *gpu);
    if (!gpu)
        return out_of_memory(error);
    gpu->context = device->native_context;
    if (cuda_load_functions(&gpu->driver, NULL) < 0)
        return fail(error, YF_ERROR_NO_DEVICE, "the CUDA driver lacks a function for video");
    const CUresult result = IN_CONTEXT(gpu, cuEventCreate, &gpu->fence, CU_EVENT_DISABLE_TIMING);
    return check(gpu, result, "create an event", error);
}

void gpu_close(yf_driver *gpu)
{
    if (!gpu)
        return;
    if (gpu->fence)
        IN_CONTEXT(gpu, cuEventDestroy, gpu->fence);
    cuda_free_functions(&gpu->driver);
    free(gpu);
}

void gpu_spare_captures(yf_driver *gpu)
{
    enum { CAPTURE_MODE_RELAXED = 2 };
    int mode = CAPTURE_MODE_RELAXED;
    CUresult (*exchange)(int *);
    *(void **)&exchange = dlsym(gpu->driver->lib, "cuThreadExchangeStreamCaptureMode");
    if (exchange)
        exchange(&mode);
}

yf_status gpu_create_stream(yf_driver *gpu, void **stream, yf_error *error)
{
    CUstream created = NULL;
    const CUresult result = IN_CONTEXT(gpu, cuStreamCreate, &created, CU_STREAM_NON_BLOCKING);
    *stream = created;
    return check(gpu, result, "create a stream", error);
}

void gpu_destroy_stream(yf_driver *gpu, void *stream) { IN_CONTEXT(gpu, cuStreamDestroy, stream); }

AVBufferRef *gpu_create_av_device(yf_driver *gpu, void *stream)
{
    AVBufferRef *device = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!device)
        return NULL;
    AVCUDADeviceContext *cuda = ((AVHWDeviceContext *)device->data)->hwctx;
    cuda->cuda_ctx = gpu->context;
    cuda->stream = stream;
    if (av_hwdevice_ctx_init(device) < 0)
        av_buffer_unref(&device);
    return device;
}

yf_status gpu_set_fence(yf_driver *gpu, void *stream, yf_error *error)
{
    const CUresult result = IN_CONTEXT(gpu, cuEventRecord, gpu->fence, stream);
    return check(gpu, result, "record an event on the last read's stream", error);
}

bool gpu_passed_fence(yf_driver *gpu)
{
    return IN_CONTEXT(gpu, cuEventQuery, gpu->fence) == CUDA_SUCCESS;
}

void gpu_await_fence(yf_driver *gpu) { IN_CONTEXT(gpu, cuEventSynchronize, gpu->fence); }
