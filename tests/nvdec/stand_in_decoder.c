#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/pixdesc.h>

#include "gpu.h"
#include "stand_in.h"

EXPORT(cuvidGetDecoderCaps)
EXPORT(cuvidCreateDecoder)
EXPORT(cuvidReconfigureDecoder)
EXPORT(cuvidDestroyDecoder)
EXPORT(cuvidDecodePicture)
EXPORT(cuvidGetDecodeStatus)
EXPORT(cuvidMapVideoFrame64)
EXPORT(cuvidUnmapVideoFrame64)

CUresult cuCtxGetCurrent(CUcontext *context);

#define OUT_OF_MEMORY ((CUresult)2)
#define NOT_SUPPORTED ((CUresult)801)
#define UNKNOWN_ERROR ((CUresult)999)

enum { MOST_SURFACES = 32, PITCH_ALIGNMENT = 512 };

typedef struct decoder {
    CUVIDDECODECREATEINFO info;
    pthread_mutex_t lock; /* held while it decodes, which one thread may do at a time */
    AVBufferRef *surfaces[MOST_SURFACES];
    cuvidDecodeStatus statuses[MOST_SURFACES];
    atomic_ulong mapped;
} decoder;

nvdec_stand_in stand_in;

void obey(bool holds, const char *rule)
{
    if (holds)
        return;
    fprintf(stderr, "libnvcuvid's stand-in requires: %s\n", rule);
    abort();
}

static bool has_context(void)
{
    CUcontext context;
    return cuCtxGetCurrent(&context) == CUDA_SUCCESS && context;
}

static void fill_capabilities(CUVIDDECODECAPS *caps)
{
    const cudaVideoCodec codec = caps->eCodecType;
    const bool is_hevc = codec == cudaVideoCodec_HEVC;
    const bool is_8_bit_only = codec == cudaVideoCodec_H264 || codec == cudaVideoCodec_VP8;
    const bool is_444 = caps->eChromaFormat == cudaVideoChromaFormat_444;
    if ((caps->eChromaFormat != cudaVideoChromaFormat_420 && !(is_hevc && is_444)) ||
        (caps->nBitDepthMinus8 && is_8_bit_only) ||
        (codec == cudaVideoCodec_AV1 && !stand_in.has_av1))
        return;
    caps->bIsSupported = true;
    caps->nNumNVDECs = STAND_IN_ENGINES;
    caps->nOutputFormatMask = (caps->nBitDepthMinus8 ? 3 : 1) << 2 * is_444;
    caps->nMinWidth = is_8_bit_only ? 48 : 128 + 16 * is_hevc;
    caps->nMinHeight = is_8_bit_only ? 16 : 128 + 16 * is_hevc;
    caps->nMaxWidth = caps->nMaxHeight = is_8_bit_only ? 4096 : 8192;
    caps->nMaxMBCount = caps->nMaxWidth / 16 * caps->nMaxHeight / 16;
}

CUresult cuvidGetDecoderCaps(CUVIDDECODECAPS *caps)
{
    RULE(has_context());
    stand_in.questions++;
    fill_capabilities(caps);
    return CUDA_SUCCESS;
}

static void check_size(const CUVIDDECODECREATEINFO *info)
{
    CUVIDDECODECAPS caps = {info->CodecType, info->ChromaFormat, (unsigned)info->bitDepthMinus8};
    fill_capabilities(&caps);
    RULE(caps.nOutputFormatMask >> info->OutputFormat & 1);
    RULE(info->ulWidth >= caps.nMinWidth && info->ulHeight >= caps.nMinHeight);
    RULE(info->ulWidth <= info->ulMaxWidth && info->ulHeight <= info->ulMaxHeight);
    RULE(info->ulMaxWidth <= caps.nMaxWidth && info->ulMaxHeight <= caps.nMaxHeight);
    RULE(info->ulTargetWidth % 2 == 0 && info->ulTargetHeight % 2 == 0);
    /* Or the driver would scale or deinterlace. */
    RULE(!info->display_area.left && info->display_area.right == (short)info->ulTargetWidth);
    RULE(!info->display_area.top && info->display_area.bottom == (short)info->ulTargetHeight);
    RULE(info->DeinterlaceMode == cudaVideoDeinterlaceMode_Weave);
}

CUresult cuvidCreateDecoder(CUvideodecoder *handle, CUVIDDECODECREATEINFO *info)
{
    RULE(has_context());
    /* The driver's outputs keep their first size, so one that grows is written past its end. */
    RULE(info->ulMaxWidth <= info->ulTargetWidth && info->ulMaxHeight <= info->ulTargetHeight);
    RULE(info->ulNumDecodeSurfaces <= MOST_SURFACES && info->ulNumOutputSurfaces <= 64);
    check_size(info);
    const int count = ++stand_in.decoders;
    if (stand_in.room && count > stand_in.room) {
        stand_in.decoders--;
        return OUT_OF_MEMORY;
    }
    for (int most = stand_in.most_decoders; most < count;)
        atomic_compare_exchange_weak(&stand_in.most_decoders, &most, count);
    stand_in.made++;
    *handle = av_memdup(&(decoder){*info, PTHREAD_MUTEX_INITIALIZER}, sizeof(decoder));
    return CUDA_SUCCESS;
}

static void clear_surfaces(decoder *self)
{
    RULE(has_context() && !self->mapped);
    for (int i = 0; i < MOST_SURFACES; i++)
        av_buffer_unref(&self->surfaces[i]);
}

CUresult cuvidReconfigureDecoder(CUvideodecoder handle, CUVIDRECONFIGUREDECODERINFO *change)
{
    decoder *self = handle;
    clear_surfaces(self);
    RULE(change->ulNumDecodeSurfaces <= self->info.ulNumDecodeSurfaces);
    if (++stand_in.resized == stand_in.failing_resize)
        return UNKNOWN_ERROR;
    self->info.ulWidth = change->ulWidth;
    self->info.ulHeight = change->ulHeight;
    self->info.ulTargetWidth = change->ulTargetWidth;
    self->info.ulTargetHeight = change->ulTargetHeight;
    memcpy(&self->info.display_area, &change->display_area, sizeof change->display_area);
    check_size(&self->info);
    return CUDA_SUCCESS;
}

CUresult cuvidDestroyDecoder(CUvideodecoder handle)
{
    clear_surfaces(handle);
    av_free(handle);
    stand_in.decoders--;
    return CUDA_SUCCESS;
}

CUresult cuvidDecodePicture(CUvideodecoder handle, CUVIDPICPARAMS *parameters)
{
    decoder *self = handle;
    const AVBufferRef *reference;
    memcpy(&reference, parameters->Reserved, sizeof(void *));
    const parsed_picture *picture = (const parsed_picture *)reference->data;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(picture->frame->format);
    const int index = parameters->CurrPicIdx;
    RULE(has_context() && (unsigned)index < self->info.ulNumDecodeSurfaces);
    RULE((unsigned)FFALIGN(picture->frame->width, 2) == self->info.ulWidth);
    RULE((unsigned)FFALIGN(picture->frame->height, 2) == self->info.ulHeight);
    RULE((unsigned)format->comp[0].depth == 8 + self->info.bitDepthMinus8);
    RULE(!format->log2_chroma_w == (self->info.ChromaFormat == cudaVideoChromaFormat_444));
    const int count = ++stand_in.decoded;
    if (count == stand_in.failing_decode)
        return UNKNOWN_ERROR;
    RULE(pthread_mutex_trylock(&self->lock) == 0);
    av_buffer_replace(&self->surfaces[index], reference);
    self->statuses[index] = picture->is_damaged || count == stand_in.concealed_decode
                                ? cuvidDecodeStatus_Error_Concealed
                                : cuvidDecodeStatus_Success;
    pthread_mutex_unlock(&self->lock);
    return CUDA_SUCCESS;
}

CUresult cuvidGetDecodeStatus(CUvideodecoder handle, int index, CUVIDGETDECODESTATUS *status)
{
    const decoder *self = handle;
    RULE(has_context() && (unsigned)index < MOST_SURFACES && self->surfaces[index]);
    if (self->info.CodecType != cudaVideoCodec_H264 && self->info.CodecType != cudaVideoCodec_HEVC)
        return NOT_SUPPORTED;
    status->decodeStatus = self->statuses[index];
    return CUDA_SUCCESS;
}

/* 4:2:0 has its chroma interleaved, and deep samples are in the high bits. */
static void write_planes(uint8_t *to, size_t pitch, size_t rows, const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const size_t bytes = format->comp[0].depth > 8 ? 2 : 1;
    for (int plane = 0; plane < 3; plane++) {
        const int shift = plane ? format->log2_chroma_w : 0;
        uint8_t *first = to + (shift ? 1 : plane) * rows * pitch + (shift && plane == 2) * bytes;
        for (int y = 0; y < AV_CEIL_RSHIFT(frame->height, shift); y++) {
            const uint8_t *from = frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane];
            uint8_t *row = first + y * pitch;
            for (int x = 0; x < AV_CEIL_RSHIFT(frame->width, shift); x++) {
                if (bytes == 1)
                    row[x << shift] = from[x];
                else
                    ((uint16_t *)row)[x << shift] =
                        (uint16_t)(((const uint16_t *)from)[x] << (16 - format->comp[0].depth));
            }
        }
    }
}

CUresult cuvidMapVideoFrame64(CUvideodecoder handle, int index, unsigned long long *address,
                              unsigned *pitch, CUVIDPROCPARAMS *how)
{
    decoder *self = handle;
    RULE(has_context() && how->output_stream);
    RULE((unsigned)index < MOST_SURFACES && self->surfaces[index]);
    if (++stand_in.maps == stand_in.failing_map)
        return UNKNOWN_ERROR;
    RULE(++self->mapped <= self->info.ulNumOutputSurfaces);
    stand_in.mapped++;
    const size_t rows = self->info.ulTargetHeight;
    const bool is_444 = self->info.ChromaFormat == cudaVideoChromaFormat_444;
    *pitch = FFALIGN(self->info.ulTargetWidth << !!self->info.bitDepthMinus8, PITCH_ALIGNMENT);
    uint8_t *pixels = emulated_alloc(*pitch * rows * 3 / (is_444 ? 1 : 2), 0);
    write_planes(pixels, *pitch, rows, ((parsed_picture *)self->surfaces[index]->data)->frame);
    *address = (uintptr_t)pixels;
    return CUDA_SUCCESS;
}

CUresult cuvidUnmapVideoFrame64(CUvideodecoder handle, unsigned long long address)
{
    decoder *self = handle;
    RULE(has_context() && self->mapped-- && emulated_free((void *)(uintptr_t)address));
    stand_in.mapped--;
    return CUDA_SUCCESS;
}

/* The loader of nv-codec-headers insists on these. */
#define UNUSED(function) \
    __attribute__((visibility("default"))) int function(void) { return NOT_SUPPORTED; }
UNUSED(cuvidCtxLockCreate)
UNUSED(cuvidCtxLockDestroy)
UNUSED(cuvidCtxLock)
UNUSED(cuvidCtxUnlock)
UNUSED(cuvidCreateVideoSource)
UNUSED(cuvidCreateVideoSourceW)
UNUSED(cuvidDestroyVideoSource)
UNUSED(cuvidSetVideoSourceState)
UNUSED(cuvidGetVideoSourceState)
UNUSED(cuvidGetSourceVideoFormat)
UNUSED(cuvidGetSourceAudioFormat)
