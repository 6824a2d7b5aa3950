/* What GStreamer's CUDA library asks of the driver, beyond what yuvfuse does. */
#include "cuda.h"

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

enum { PITCH_UNIT = 512, NOT_SUPPORTED = 801 };

CUresult cuDriverGetVersion(int *version)
{
    *version = 11000;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult result, const char **text)
{
    return cuGetErrorString(result, text);
}

/* There is only the one context. A new one is current. */
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    cuDevicePrimaryCtxRetain(context, device);
    return cuCtxPushCurrent_v2(*context);
}

CUresult cuCtxDestroy_v2(CUcontext context) { return CUDA_SUCCESS; }

CUresult cuStreamDestroy(CUstream stream) { return cuMemFreeHost(stream); }

CUresult cuMemAllocHost_v2(void **memory, size_t bytes) { return cuMemHostAlloc(memory, bytes, 0); }

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t bytes, size_t rows,
                            unsigned word)
{
    *pitch = (bytes + PITCH_UNIT - 1) / PITCH_UNIT * PITCH_UNIT;
    return cuMemAlloc_v2(address, *pitch * rows);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy) { return cuMemcpy2DAsync_v2(copy, NULL); }

/* The library does not load without these. */
#define UNSUPPORTED(name) \
    int name(void) { return NOT_SUPPORTED; }
UNSUPPORTED(cuCtxDisablePeerAccess)
UNSUPPORTED(cuCtxEnablePeerAccess)
UNSUPPORTED(cuCtxGetLimit)
UNSUPPORTED(cuCtxSynchronize)
UNSUPPORTED(cuDeviceCanAccessPeer)
UNSUPPORTED(cuGraphicsGLRegisterBuffer)
UNSUPPORTED(cuGraphicsResourceSetMapFlags_v2)
UNSUPPORTED(cuIpcCloseMemHandle)
UNSUPPORTED(cuIpcGetEventHandle)
UNSUPPORTED(cuIpcGetMemHandle)
UNSUPPORTED(cuIpcOpenEventHandle)
UNSUPPORTED(cuIpcOpenMemHandle)
UNSUPPORTED(cuMemsetD2D8_v2)
UNSUPPORTED(cuMemsetD2D8Async)
UNSUPPORTED(cuMemsetD2D16_v2)
UNSUPPORTED(cuMemsetD2D16Async)
UNSUPPORTED(cuMemsetD2D32_v2)
UNSUPPORTED(cuMemsetD2D32Async)

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
#pragma GCC visibility pop
