/* Imports the memory and fences of a graphics API into a CUDA context. */
#ifndef YF_CUDA_EXTERNAL_H
#define YF_CUDA_EXTERNAL_H

#include <stdbool.h>

#include "core/error.h"

/* What the graphics API has exported: a Direct3D 12 object's NT handle, or else a Vulkan object's
 * file descriptor. An import closes it, or has CUDA do so, whether it succeeds or not. */
typedef struct yf_export {
    void *handle;
    int descriptor;

    /* These describe memory, and are unused for a fence. */
    uint64_t bytes, offset;
    bool is_dedicated;
} yf_export;

/* The shape of a texture. A width of 0 stands for a buffer that takes all the memory. */
typedef struct yf_texture_shape {
    int32_t width, height, channels, channel_bytes;
    bool is_render_target;
} yf_texture_shape;

/* Imported memory. It must start as zeros, and must be freed even after a failed import. */
typedef struct yf_cuda_memory {
    void *memory, *array;
    uint64_t buffer, surface;
    yf_plane plane; /* a buffer's address, or the plane of YF_MEMORY_TEXTURE that a texture is */
} yf_cuda_memory;

yf_status yf_cuda_import_memory(yf_context *context, yf_export exported, yf_texture_shape shape,
                                yf_cuda_memory *imported, yf_error *error);
void yf_cuda_free_memory(yf_context *context, const yf_cuda_memory *imported);

/* Imports a timeline fence, whose value only rises. Freeing NULL does nothing. */
yf_status yf_cuda_import_fence(yf_context *context, yf_export exported, void **fence,
                               yf_error *error);
void yf_cuda_free_fence(yf_context *context, void *fence);

/* Queues a signal of the fence, or else a wait for it. */
yf_status yf_cuda_queue_fence(yf_context *context, void *fence, bool signals, uint64_t value,
                              void *stream, yf_error *error);

#endif
