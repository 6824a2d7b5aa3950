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

/* Describes a surface as yf_image_surface does, but in a memory object: a buffer, in which it
 * begins at `offset`, or one CL_R image that holds every plane. Nothing is checked until a job uses
 * the result, and no reference is added to `memory`. */
YF_API yf_image yf_opencl_surface(yf_format format, int32_t width, int32_t height, cl_mem memory,
                                  int64_t offset, int64_t pitch, int32_t coded_height);

/* Describes an image that has a buffer or an OpenCL image for each plane of its format. Each plane
 * begins at the start of its object, and has no gaps between its rows. Nothing is checked until a
 * job uses the result, and no reference is added. */
YF_API yf_image yf_opencl_planes(yf_format format, int32_t width, int32_t height,
                                 const cl_mem *planes);

/* On OpenCL, yf_alloc makes a buffer and returns an address that only this context understands.
 * This function returns the buffer in which such an address lies, and sets `*offset`, unless that
 * is NULL, to where it lies in it. The buffer still belongs to the context, so do not release it.
 * For any other address the result is NULL. */
YF_API cl_mem yf_opencl_buffer(yf_context *context, const void *address, int64_t *offset);

/* These two take the sizes of the caller's structs, so that the structs can grow. From C, call the
 * two functions after them. */
YF_API yf_status yf_opencl_convert_sized(yf_context *context, const yf_job *jobs, size_t count,
                                         size_t job_size, cl_command_queue queue,
                                         cl_uint wait_count, const cl_event *wait_list,
                                         cl_event *event, yf_error *error);
YF_API yf_status yf_opencl_convert_items_sized(yf_context *context, const yf_job *job,
                                               size_t job_size, const yf_items *items,
                                               size_t items_size, cl_command_queue queue,
                                               cl_uint wait_count, const cl_event *wait_list,
                                               cl_event *event, yf_error *error);

/* Does what yf_convert does, with the events of a clEnqueue function. The work is queued on
 * `queue`, or on the context's own if that is NULL, and waits for the `wait_count` events of
 * `wait_list`. Unless `event` is NULL, a successful call sets it to an event that completes after
 * the work, and that you must release. The context must be on OpenCL. */
static inline yf_status yf_opencl_convert(yf_context *context, const yf_job *jobs, size_t count,
                                          cl_command_queue queue, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *event,
                                          yf_error *error)
{
    return yf_opencl_convert_sized(context, jobs, count, sizeof *jobs, queue, wait_count, wait_list,
                                   event, error);
}

/* Does what yf_convert_items does, with the queue and the events of yf_opencl_convert. */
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
