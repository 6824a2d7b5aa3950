#include "video/decode/gpu.h"

/* The loader prints unless it is given these. It also stands in for the toolkit's cuda.h, so it
 * comes before FFmpeg's header. */
#define FFNV_LOG_FUNC(context, ...) ((void)(context))
#define FFNV_DEBUG_LOG_FUNC(context, ...) ((void)(context))
#include <ffnvcodec/dynlink_loader.h>

#include <pthread.h>

#include <libavutil/avstring.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>

struct yf_driver {
    CudaFunctions *driver;
    CUcontext context;

    /* The context of the decoders and their streams, once one has been asked for. */
    pthread_mutex_t lock;
    CUcontext decoding;
    AVBufferRef *green; /* of yf_green_context, if `decoding` is that */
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

yf_status gpu_open(yf_driver **opened, yf_context *context, int64_t memory, yf_error *error)
{
    (void)memory;
    const yf_device *device = yf_context_device(context);
    *opened = NULL;
    if (!av_strstart(device->name, "cuda", NULL))
        return YF_OK;
    yf_driver *gpu = *opened = calloc(1, sizeof *gpu);
    if (!gpu)
        return out_of_memory(error);
    *gpu = (yf_driver){.context = device->native_context, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (cuda_load_functions(&gpu->driver, NULL) < 0)
        return fail(error, YF_ERROR_NO_DEVICE, "the CUDA driver lacks a function for video");
    return YF_OK;
}

int gpu_decoder_limit(yf_driver *gpu, int width, int height)
{
    (void)gpu, (void)width, (void)height;
    return 8;
}

void gpu_close(yf_driver *gpu)
{
    if (!gpu)
        return;
    av_buffer_unref(&gpu->green);
    cuda_free_functions(&gpu->driver);
    free(gpu);
}

/* ---- Beside a graph's capture ---- */

/* Looks up a function that is newer than FFmpeg's headers, and that a driver may lack. */
#define FIND(driver, function) (*(void **)&(function) = dlsym((driver)->lib, #function))

void gpu_spare_captures(yf_driver *gpu)
{
    enum { CAPTURE_MODE_RELAXED = 2 };
    CUresult (*cuThreadExchangeStreamCaptureMode)(int *mode);
    if (FIND(gpu->driver, cuThreadExchangeStreamCaptureMode))
        cuThreadExchangeStreamCaptureMode(&(int){CAPTURE_MODE_RELAXED});
}

/* Making or destroying an NVDEC decoder waits for its whole context, which spoils any capture
 * there. A green context, of CUDA 12.4, has streams of its own but shares the primary context's
 * memory. Frames keep their decoder alive, so it may outlive the reader. */
typedef struct yf_green_context {
    CudaFunctions *driver;
    void *handle;
    CUcontext context;
} yf_green_context;

static void free_green_context(void *opaque, uint8_t *data)
{
    (void)opaque;
    yf_green_context *green = (yf_green_context *)data;
    CUresult (*cuGreenCtxDestroy)(void *handle);
    if (green->handle && FIND(green->driver, cuGreenCtxDestroy))
        cuGreenCtxDestroy(green->handle);
    cuda_free_functions(&green->driver);
    free(green);
}

static bool is_primary(const yf_driver *gpu, CUdevice *device)
{
    const CudaFunctions *driver = gpu->driver;
    unsigned flags;
    int is_active;
    CUcontext primary;
    if (IN_CONTEXT(gpu, cuCtxGetDevice, device) ||
        driver->cuDevicePrimaryCtxGetState(*device, &flags, &is_active) || !is_active ||
        driver->cuDevicePrimaryCtxRetain(&primary, *device))
        return false;
    driver->cuDevicePrimaryCtxRelease(*device);
    return primary == gpu->context;
}

/* NULL with an older driver, or beside a context that is not the primary one. */
static AVBufferRef *create_green_context(const yf_driver *gpu)
{
    enum { RESOURCE_SM = 1, WITH_DEFAULT_STREAM = 1 };
    CUresult (*cuDeviceGetDevResource)(CUdevice device, void *resource, int type);
    CUresult (*cuDevResourceGenerateDesc)(void **description, void *resources, unsigned count);
    CUresult (*cuGreenCtxCreate)(void **handle, void *description, CUdevice device, unsigned flags);
    CUresult (*cuCtxFromGreenCtx)(CUcontext * context, void *handle);
    CUdevice device;
    if (!FIND(gpu->driver, cuDeviceGetDevResource) ||
        !FIND(gpu->driver, cuDevResourceGenerateDesc) || !FIND(gpu->driver, cuGreenCtxCreate) ||
        !FIND(gpu->driver, cuCtxFromGreenCtx) || !is_primary(gpu, &device))
        return NULL;
    yf_green_context *green = calloc(1, sizeof *green);
    AVBufferRef *owner =
        green ? av_buffer_create((uint8_t *)green, sizeof *green, free_green_context, NULL, 0)
              : NULL;
    if (!owner) {
        free(green);
        return NULL;
    }
    uint64_t resource[32] = {0}; /* a CUdevResource, which takes 144 bytes */
    void *description;
    if (cuda_load_functions(&green->driver, NULL) < 0 ||
        cuDeviceGetDevResource(device, resource, RESOURCE_SM) ||
        cuDevResourceGenerateDesc(&description, resource, 1) ||
        cuGreenCtxCreate(&green->handle, description, device, WITH_DEFAULT_STREAM) ||
        cuCtxFromGreenCtx(&green->context, green->handle))
        av_buffer_unref(&owner);
    return owner;
}

static CUcontext decoding_context(yf_driver *gpu)
{
    pthread_mutex_lock(&gpu->lock);
    if (!gpu->decoding) {
        gpu->green = create_green_context(gpu);
        gpu->decoding = gpu->green ? ((yf_green_context *)gpu->green->data)->context : gpu->context;
    }
    pthread_mutex_unlock(&gpu->lock);
    return gpu->decoding;
}

/* ---- Streams, FFmpeg's device and the fence ---- */

yf_status gpu_create_stream(yf_driver *gpu, bool is_for_nvdec, void **stream, yf_error *error)
{
    const yf_driver place = {gpu->driver, is_for_nvdec ? decoding_context(gpu) : gpu->context};
    CUstream created = NULL;
    const CUresult result = IN_CONTEXT(&place, cuStreamCreate, &created, CU_STREAM_NON_BLOCKING);
    *stream = created;
    return check(gpu, result, "create a stream", error);
}

void gpu_destroy_stream(yf_driver *gpu, void *stream) { IN_CONTEXT(gpu, cuStreamDestroy, stream); }

static void release_green_context(AVHWDeviceContext *device)
{
    AVBufferRef *green = device->user_opaque;
    av_buffer_unref(&green);
}

AVBufferRef *gpu_create_av_device(yf_driver *gpu, void *stream)
{
    AVBufferRef *owner = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!owner)
        return NULL;
    AVHWDeviceContext *device = (AVHWDeviceContext *)owner->data;
    AVCUDADeviceContext *cuda = device->hwctx;
    cuda->cuda_ctx = decoding_context(gpu);
    cuda->stream = stream;
    device->user_opaque = gpu->green ? av_buffer_ref(gpu->green) : NULL;
    device->free = release_green_context;
    if ((gpu->green && !device->user_opaque) || av_hwdevice_ctx_init(owner) < 0)
        av_buffer_unref(&owner);
    return owner;
}

yf_status gpu_create_fence(yf_driver *gpu, void **fence, yf_error *error)
{
    CUevent created = NULL;
    const CUresult result = IN_CONTEXT(gpu, cuEventCreate, &created, CU_EVENT_DISABLE_TIMING);
    *fence = created;
    return check(gpu, result, "create an event", error);
}

void gpu_destroy_fence(yf_driver *gpu, void *fence)
{
    if (fence)
        IN_CONTEXT(gpu, cuEventDestroy, fence);
}

yf_status gpu_set_fence(yf_driver *gpu, void *fence, void *stream, yf_error *error)
{
    const CUresult result = IN_CONTEXT(gpu, cuEventRecord, fence, stream);
    return check(gpu, result, "record an event on the read's stream", error);
}

bool gpu_passed_fence(yf_driver *gpu, void *fence)
{
    return IN_CONTEXT(gpu, cuEventQuery, fence) == CUDA_SUCCESS;
}

void gpu_await_fence(yf_driver *gpu, void *fence) { IN_CONTEXT(gpu, cuEventSynchronize, fence); }
