#include "video/decode/gpu.h"

#include <libavutil/avstring.h>

#include "video/decode/nvdec_pool.h"

struct yf_driver {
    yf_contexts *contexts;
    yf_nvdec_pool *pool;
};

/* Calls a function of the driver in the caller's context. */
#define CALL(gpu, function, ...) \
    IN_CONTEXT((gpu)->contexts, (gpu)->contexts->own, (gpu)->contexts->cuda->function(__VA_ARGS__))

yf_status gpu_open(yf_driver **opened, yf_context *context, int64_t memory, yf_error *error)
{
    const yf_device *device = yf_context_device(context);
    *opened = NULL;
    if (!av_strstart(device->name, "cuda", NULL))
        return YF_OK;
    yf_driver *gpu = *opened = av_mallocz(sizeof *gpu);
    if (!gpu)
        return out_of_memory(error);
    TRY(contexts_open(&gpu->contexts, device->native_context, error));
    gpu->pool = nvdec_pool_open(gpu->contexts, memory);
    return gpu->pool ? YF_OK : out_of_memory(error);
}

void gpu_close(yf_driver *gpu)
{
    if (!gpu)
        return;
    nvdec_pool_close(gpu->pool);
    contexts_release(gpu->contexts);
    av_free(gpu);
}

const char *gpu_refusal(yf_driver *gpu, enum AVCodecID codec)
{
    if (nvdec_codec_for(codec) == cudaVideoCodec_NumCodecs)
        return "only H.264, HEVC, AV1, VP8 and VP9 are decoded there";
    if (!nvdec_pool_is_usable(gpu->pool))
        return "the driver's libnvcuvid was not found";
    return nvdec_pool_has_codec(gpu->pool, nvdec_codec_for(codec)) ? NULL
                                                                   : "the GPU lacks its codec";
}

struct yf_nvdec_pool *gpu_nvdec_pool(yf_driver *gpu) { return gpu->pool; }

int gpu_decoder_limit(yf_driver *gpu, int width, int height)
{
    return nvdec_pool_is_usable(gpu->pool) ? nvdec_pool_limit(gpu->pool, width, height) : 1;
}

void gpu_spare_captures(yf_driver *gpu)
{
    contexts_set_capture_mode(gpu->contexts, CAPTURE_MODE_RELAXED);
}

yf_status gpu_create_stream(yf_driver *gpu, bool is_for_nvdec, void **stream, yf_error *error)
{
    yf_contexts *contexts = gpu->contexts;
    return contexts_take_stream(
        contexts, is_for_nvdec ? contexts_decoding(contexts) : contexts->own, stream, error);
}

void gpu_destroy_stream(yf_driver *gpu, void *stream)
{
    contexts_return_stream(gpu->contexts, stream);
}

/* ---- Fences ---- */

yf_status gpu_create_fence(yf_driver *gpu, void **fence, yf_error *error)
{
    CUevent created = NULL;
    const CUresult result = CALL(gpu, cuEventCreate, &created, CU_EVENT_DISABLE_TIMING);
    *fence = created;
    return contexts_check(gpu->contexts, result, "create an event", error);
}

void gpu_destroy_fence(yf_driver *gpu, void *fence)
{
    if (fence)
        CALL(gpu, cuEventDestroy, fence);
}

yf_status gpu_set_fence(yf_driver *gpu, void *fence, void *stream, yf_error *error)
{
    const CUresult result = CALL(gpu, cuEventRecord, fence, stream);
    return contexts_check(gpu->contexts, result, "record an event on the read's stream", error);
}

bool gpu_passed_fence(yf_driver *gpu, void *fence)
{
    return CALL(gpu, cuEventQuery, fence) == CUDA_SUCCESS;
}

void gpu_await_fence(yf_driver *gpu, void *fence) { CALL(gpu, cuEventSynchronize, fence); }
