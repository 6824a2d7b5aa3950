#include "video/decode/contexts.h"

struct yf_kept_stream {
    yf_kept_stream *next;
    CUcontext context;
    CUstream stream;
    bool is_taken;
};

yf_status contexts_open(yf_contexts **opened, CUcontext own, yf_error *error)
{
    yf_contexts *contexts = *opened = av_malloc(sizeof *contexts);
    if (!contexts)
        return out_of_memory(error);
    *contexts = (yf_contexts){1, .own = own, .lock = YF_MUTEX_INIT};
    if (cuda_load_functions(&contexts->cuda, NULL) < 0)
        return fail(error, YF_ERROR_NO_DEVICE, "the CUDA driver lacks a function for video");
    contexts->exchange_capture_mode = (CUresult(*)(int *))yf_find_function(
        contexts->cuda->lib, "cuThreadExchangeStreamCaptureMode");
    return YF_OK;
}

yf_contexts *contexts_retain(yf_contexts *contexts)
{
    atomic_fetch_add(&contexts->references, 1);
    return contexts;
}

void contexts_release(yf_contexts *contexts)
{
    if (!contexts || atomic_fetch_sub(&contexts->references, 1) > 1)
        return;
    for (yf_kept_stream *kept; (kept = contexts->streams);) {
        IN_CONTEXT(contexts, kept->context, contexts->cuda->cuStreamDestroy(kept->stream));
        contexts->streams = kept->next;
        av_free(kept);
    }
    CUresult (*cuGreenCtxDestroy)(void *green);
    if (contexts->green && FIND_IN_DRIVER(contexts->cuda, cuGreenCtxDestroy)) {
        const int mode = contexts_set_capture_mode(contexts, CAPTURE_MODE_RELAXED);
        cuGreenCtxDestroy(contexts->green);
        contexts_set_capture_mode(contexts, mode);
    }
    cuda_free_functions(&contexts->cuda);
    av_free(contexts);
}

yf_status contexts_check(const yf_contexts *contexts, CUresult result, const char *action,
                         yf_error *error)
{
    if (result == CUDA_SUCCESS)
        return YF_OK;
    const char *cause = NULL;
    contexts->cuda->cuGetErrorString(result, &cause);
    return fail(error, YF_ERROR_DEVICE, "CUDA cannot %s: %s", action, cause ? cause : "unknown");
}

/* ---- Beside a graph's capture ---- */

int contexts_set_capture_mode(const yf_contexts *contexts, int mode)
{
    if (contexts->exchange_capture_mode)
        contexts->exchange_capture_mode(&mode);
    return mode;
}

yf_cuda_visit contexts_enter(const yf_contexts *contexts, CUcontext context)
{
    const int mode = contexts_set_capture_mode(contexts, CAPTURE_MODE_RELAXED);
    return (yf_cuda_visit){contexts->cuda->cuCtxPushCurrent(context), mode};
}

void contexts_leave(const yf_contexts *contexts, yf_cuda_visit visit)
{
    if (visit.result == CUDA_SUCCESS)
        contexts->cuda->cuCtxPopCurrent(&(CUcontext){NULL});
    contexts_set_capture_mode(contexts, visit.capture_mode);
}

static bool is_primary(const yf_contexts *contexts, CUdevice *device)
{
    const CudaFunctions *cuda = contexts->cuda;
    unsigned flags;
    int is_active;
    CUcontext primary;
    if (IN_CONTEXT(contexts, contexts->own, cuda->cuCtxGetDevice(device)) ||
        cuda->cuDevicePrimaryCtxGetState(*device, &flags, &is_active) || !is_active ||
        cuda->cuDevicePrimaryCtxRetain(&primary, *device))
        return false;
    cuda->cuDevicePrimaryCtxRelease(*device);
    return primary == contexts->own;
}

/* Making or destroying an NVDEC decoder waits for its whole context, which spoils any capture
 * there. A green context, of CUDA 12.4, has streams of its own but shares the primary context's
 * memory. With an older driver, or beside another context, the caller's has to do. */
static CUcontext create_green_context(yf_contexts *contexts)
{
    enum { RESOURCE_SM = 1, WITH_DEFAULT_STREAM = 1 };
    CUresult (*cuDeviceGetDevResource)(CUdevice device, void *resource, int type);
    CUresult (*cuDevResourceGenerateDesc)(void **description, void *resources, unsigned count);
    CUresult (*cuGreenCtxCreate)(void **green, void *description, CUdevice device, unsigned flags);
    CUresult (*cuCtxFromGreenCtx)(CUcontext * context, void *green);
    const CudaFunctions *cuda = contexts->cuda;
    CUdevice device;
    if (!FIND_IN_DRIVER(cuda, cuDeviceGetDevResource) ||
        !FIND_IN_DRIVER(cuda, cuDevResourceGenerateDesc) ||
        !FIND_IN_DRIVER(cuda, cuGreenCtxCreate) || !FIND_IN_DRIVER(cuda, cuCtxFromGreenCtx) ||
        !is_primary(contexts, &device))
        return contexts->own;
    uint64_t resource[32] = {0}; /* a CUdevResource, which takes 144 bytes */
    void *description;
    CUcontext context;
    if (cuDeviceGetDevResource(device, resource, RESOURCE_SM) ||
        cuDevResourceGenerateDesc(&description, resource, 1) ||
        cuGreenCtxCreate(&contexts->green, description, device, WITH_DEFAULT_STREAM) ||
        cuCtxFromGreenCtx(&context, contexts->green))
        return contexts->own;
    return context;
}

CUcontext contexts_decoding(yf_contexts *contexts)
{
    yf_lock(&contexts->lock);
    if (!contexts->decoding) {
        const int mode = contexts_set_capture_mode(contexts, CAPTURE_MODE_RELAXED);
        contexts->decoding = create_green_context(contexts);
        contexts_set_capture_mode(contexts, mode);
    }
    yf_unlock(&contexts->lock);
    return contexts->decoding;
}

/* ---- Streams ---- */

yf_status contexts_take_stream(yf_contexts *contexts, CUcontext context, void **stream,
                               yf_error *error)
{
    yf_lock(&contexts->lock);
    yf_kept_stream *kept = contexts->streams;
    while (kept && (kept->is_taken || kept->context != context))
        kept = kept->next;
    if (kept)
        kept->is_taken = true;
    yf_unlock(&contexts->lock);
    *stream = kept ? kept->stream : NULL;
    if (kept)
        return YF_OK;

    kept = av_mallocz(sizeof *kept);
    if (!kept)
        return out_of_memory(error);
    const CUresult result = IN_CONTEXT(
        contexts, context, contexts->cuda->cuStreamCreate(&kept->stream, CU_STREAM_NON_BLOCKING));
    if (result != CUDA_SUCCESS) {
        av_free(kept);
        return contexts_check(contexts, result, "create a stream", error);
    }
    *stream = kept->stream;
    yf_lock(&contexts->lock);
    *kept = (yf_kept_stream){contexts->streams, context, *stream, .is_taken = true};
    contexts->streams = kept;
    yf_unlock(&contexts->lock);
    return YF_OK;
}

void contexts_return_stream(yf_contexts *contexts, const void *stream)
{
    yf_lock(&contexts->lock);
    for (yf_kept_stream *kept = contexts->streams; kept; kept = kept->next)
        kept->is_taken &= kept->stream != stream;
    yf_unlock(&contexts->lock);
}
