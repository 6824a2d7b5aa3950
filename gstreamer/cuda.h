/* GStreamer's CUDA memory. Its library, libgstcuda, is loaded when a pad first has such memory, so
 * the plugin needs neither that nor CUDA's headers, and one build suits its several versions.
 * A context is a GstCudaContext, and a stream is a GstCudaStream, which 1.24 brought. */
#ifndef YF_GST_CUDA_H
#define YF_GST_CUDA_H

#include <stdbool.h>

#include <gst/video/video.h>
#include <yuvfuse/settings.h>

#define CUDA_FEATURE "memory:CUDAMemory"
#define CUDA_MAP (GST_MAP_FLAG_LAST << 1) /* maps a buffer to its address on the GPU */

/* Whether every version's allocator has a layout for the format. */
bool cuda_can_allocate(GstVideoFormat format);

/* These take no reference. They give NULL for a buffer or a pool of other memory. */
GstObject *cuda_context_of(GstBuffer *buffer);
GstObject *cuda_context_of_pool(GstBufferPool *pool);

/* The functions below may be called only after this has succeeded. */
bool load_cuda(yf_error *error);

/* Returns a reference to the context that the application or another element has, or to a new one
 * on the settings' device, which is then announced to them. */
GstObject *find_cuda_context(GstElement *element, const yf_settings *settings, yf_error *error);

/* These two give NULL where there are no streams. */
GstMiniObject *new_cuda_stream(GstObject *context);
GstMiniObject *cuda_stream_of(GstBuffer *buffer);

void *cuda_context_handle(GstObject *context);
void *cuda_stream_handle(GstMiniObject *stream);

GstBufferPool *new_cuda_pool(GstObject *context);

/* Has a pool's buffers belong to `stream`, unless its configuration names one or that is NULL. */
void suggest_cuda_stream(GstStructure *config, GstMiniObject *stream);

#endif
