/* yuvfuse with OpenCL's own objects: buffers, images and events. See docs/opencl.md. */
#ifndef YUVFUSE_OPENCL_H
#define YUVFUSE_OPENCL_H

#include <CL/cl.h>

#include "yuvfuse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A plane of YF_MEMORY_OPENCL has a cl_mem as its `data`: a buffer, or a 2D image.
 *
 * An image counts as a buffer with no gaps between its rows, so a plane's pitch is the bytes of the
 * image's row, or 0, and its offset says where in the image it begins. The image is CL_R, or CL_RG
 * for chroma pairs, of 8 or 16 bits like the format; or CL_RGBA or CL_BGRA of 8 bits. It may be
 * normalised or unsigned. The planes of one yf_image are all buffers or all images. */

/* yf_image_surface, `offset` bytes into a buffer, or in one CL_R image that has every plane. */
YF_API yf_image yf_opencl_surface(yf_format format, int32_t width, int32_t height, cl_mem memory,
                                  int64_t offset, int64_t pitch, int32_t coded_height);

/* A buffer or an image for each of the format's planes, which begins at its start. */
YF_API yf_image yf_opencl_planes(yf_format format, int32_t width, int32_t height,
                                 const cl_mem *planes);

/* On OpenCL, yf_alloc makes a buffer and gives an address that only this context understands.
 * Returns the buffer that such an address lies in, which stays ours, or else NULL. */
YF_API cl_mem yf_opencl_buffer(yf_context *context, const void *address, int64_t *offset);

YF_API yf_status yf_opencl_convert_sized(yf_context *context, const yf_job *jobs, size_t count,
                                         size_t job_size, cl_command_queue queue,
                                         cl_uint wait_count, const cl_event *wait_list,
                                         cl_event *event, yf_error *error);
YF_API yf_status yf_opencl_convert_items_sized(yf_context *context, const yf_job *job,
                                               size_t job_size, const yf_items *items,
                                               size_t items_size, cl_command_queue queue,
                                               cl_uint wait_count, const cl_event *wait_list,
                                               cl_event *event, yf_error *error);

/* yf_convert, with the events of a clEnqueue function: the work waits for `wait_list`, and
 * `*event`, which you release, completes after it. `event` may be NULL; a failure sets none. */
static inline yf_status yf_opencl_convert(yf_context *context, const yf_job *jobs, size_t count,
                                          cl_command_queue queue, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *event,
                                          yf_error *error)
{
    return yf_opencl_convert_sized(context, jobs, count, sizeof *jobs, queue, wait_count, wait_list,
                                   event, error);
}

/* The same for yf_convert_items. */
static inline yf_status yf_opencl_convert_items(yf_context *context, const yf_job *job,
                                                const yf_items *items, cl_command_queue queue,
                                                cl_uint wait_count, const cl_event *wait_list,
                                                cl_event *event, yf_error *error)
{
    return yf_opencl_convert_items_sized(context, job, sizeof *job, items, sizeof *items, queue,
                                         wait_count, wait_list, event, error);
}

#ifdef __cplusplus
}
#endif
#endif
