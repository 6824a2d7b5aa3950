/* The functions that only the CUDA back end calls. */
#ifndef YF_CUDA_FUNCTIONS_H
#define YF_CUDA_FUNCTIONS_H

#include "gpu/driver/functions.h"

/* What nv-codec-headers 11 lacks, from the CUDA driver API's reference. */
typedef CUresult CUDAAPI yf_cuCtxGetCurrent(CUcontext *context);
typedef CUresult CUDAAPI yf_cuPointerGetAttributes(unsigned count, int *attributes, void **values,
                                                   CUdeviceptr address);
typedef CUresult CUDAAPI yf_cuDeviceGetLuid(char *luid, unsigned *node_mask, CUdevice device);
typedef CUresult CUDAAPI yf_cuSurfObjectCreate(unsigned long long *surface,
                                               const CUDA_RESOURCE_DESC *resource);
typedef CUresult CUDAAPI yf_cuSurfObjectDestroy(unsigned long long surface);
enum { YF_CU_DEDICATED = 1, YF_CU_ARRAY_SURFACE = 2, YF_CU_ARRAY_COLOR_ATTACHMENT = 0x20 };
enum { YF_CU_POINTER_MEMORY_TYPE = 2, YF_CU_POINTER_DEVICE_ORDINAL = 9 };

/* In the PTX, this and three more hexadecimal digits are the traits: see dialect.h. */
#define YF_TRAITS_MARK "0x7ea17"

#ifdef _WIN32
#define YF_CUDA_WINDOWS_FUNCTIONS(X) X(cuDeviceGetLuid, yf_cuDeviceGetLuid)
#else
#define YF_CUDA_WINDOWS_FUNCTIONS(X)
#endif

/* X(symbol, its type) */
#define YF_CUDA_FUNCTIONS(X)                                                             \
    X(cuGetErrorString, tcuGetErrorString)                                               \
    X(cuDeviceGetAttribute, tcuDeviceGetAttribute)                                       \
    X(cuDevicePrimaryCtxGetState, tcuDevicePrimaryCtxGetState)                           \
    X(cuDevicePrimaryCtxRetain, tcuDevicePrimaryCtxRetain)                               \
    X(cuDevicePrimaryCtxRelease_v2, tcuDevicePrimaryCtxRelease)                          \
    X(cuCtxGetCurrent, yf_cuCtxGetCurrent)                                               \
    X(cuCtxGetDevice, tcuCtxGetDevice)                                                   \
    X(cuCtxPushCurrent_v2, tcuCtxPushCurrent_v2)                                         \
    X(cuCtxPopCurrent_v2, tcuCtxPopCurrent_v2)                                           \
    X(cuPointerGetAttributes, yf_cuPointerGetAttributes)                                 \
    X(cuMemcpyAsync, tcuMemcpyAsync)                                                     \
    X(cuMemcpy2DAsync_v2, tcuMemcpy2DAsync_v2)                                           \
    X(cuDeviceGetUuid, tcuDeviceGetUuid)                                                 \
    X(cuImportExternalMemory, tcuImportExternalMemory)                                   \
    X(cuDestroyExternalMemory, tcuDestroyExternalMemory)                                 \
    X(cuExternalMemoryGetMappedBuffer, tcuExternalMemoryGetMappedBuffer)                 \
    X(cuExternalMemoryGetMappedMipmappedArray, tcuExternalMemoryGetMappedMipmappedArray) \
    X(cuMipmappedArrayGetLevel, tcuMipmappedArrayGetLevel)                               \
    X(cuMipmappedArrayDestroy, tcuMipmappedArrayDestroy)                                 \
    X(cuImportExternalSemaphore, tcuImportExternalSemaphore)                             \
    X(cuDestroyExternalSemaphore, tcuDestroyExternalSemaphore)                           \
    X(cuSignalExternalSemaphoresAsync, tcuSignalExternalSemaphoresAsync)                 \
    X(cuWaitExternalSemaphoresAsync, tcuWaitExternalSemaphoresAsync)                     \
    X(cuSurfObjectCreate, yf_cuSurfObjectCreate)                                         \
    X(cuSurfObjectDestroy, yf_cuSurfObjectDestroy)                                       \
    YF_CUDA_WINDOWS_FUNCTIONS(X)

#endif
