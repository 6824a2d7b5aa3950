/* Copies and waits on OpenCL. */
#include <string.h>

#include "gpu/opencl/opencl.h"

static yf_status locate(void *state, uint64_t address, yf_memory *memory, yf_error *error)
{
    (void)state, (void)error;
    *memory = yf_cl_is_device_address(address) ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;
    return YF_OK;
}

static yf_status wait_for_queue(void *state, const yf_call *call)
{
    const yf_opencl *own = state;
    cl_command_queue queue;
    YF_TRY(yf_cl_queue(own, call, &queue));
    return YF_CL(&own->cl, call->error, clFinish, queue);
}

static yf_status follow(void *state, void *earlier, const yf_call *call)
{
    const yf_opencl *own = state;
    const yf_cl *cl = &own->cl;
    cl_command_queue first, then;
    cl_event reached;
    YF_TRY(yf_cl_queue(own, &(yf_call){earlier, .error = call->error}, &first));
    YF_TRY(yf_cl_queue(own, call, &then));
    YF_TRY(YF_CL(cl, call->error, clEnqueueMarkerWithWaitList, first, 0, NULL, &reached));
    cl->clFlush(first);
    const yf_status status =
        YF_CL(cl, call->error, clEnqueueBarrierWithWaitList, then, 1, &reached, NULL);
    cl->clReleaseEvent(reached);
    return status;
}

static yf_status copy(void *state, uint64_t dst, uint64_t src, size_t bytes, const yf_call *call)
{
    yf_opencl *own = state;
    const yf_cl *cl = &own->cl;
    cl_mem to = NULL, from = NULL;
    int64_t to_offset = 0, from_offset = 0;
    cl_command_queue queue;
    if (yf_cl_is_device_address(dst))
        YF_TRY(yf_cl_find_buffer(own, dst, &to, &to_offset, call->error));
    if (yf_cl_is_device_address(src))
        YF_TRY(yf_cl_find_buffer(own, src, &from, &from_offset, call->error));
    YF_TRY(yf_cl_next_in_queue(own, call, &queue));
    if (to && from)
        return YF_CL(cl, call->error, clEnqueueCopyBuffer, queue, from, to, (size_t)from_offset,
                     (size_t)to_offset, bytes, 0, NULL, NULL);
    if (to)
        return YF_CL(cl, call->error, clEnqueueWriteBuffer, queue, to, CL_FALSE, (size_t)to_offset,
                     bytes, (void *)(uintptr_t)src, 0, NULL, NULL);
    if (from)
        return YF_CL(cl, call->error, clEnqueueReadBuffer, queue, from, CL_FALSE,
                     (size_t)from_offset, bytes, (void *)(uintptr_t)dst, 0, NULL, NULL);
    YF_TRY(wait_for_queue(own, call));
    memcpy((void *)(uintptr_t)dst, (void *)(uintptr_t)src, bytes);
    return YF_OK;
}

static yf_status copy_rows(void *state, yf_rows host, yf_rows device, bool upload,
                           const yf_call *call)
{
    yf_opencl *own = state;
    const yf_rows src = upload ? host : device, dst = upload ? device : host;
    if (host.pitch == host.bytes && device.pitch == device.bytes)
        return copy(own, dst.address, src.address, (size_t)(host.bytes * host.count), call);
    cl_mem buffer;
    int64_t offset;
    cl_command_queue queue;
    YF_TRY(yf_cl_find_buffer(own, device.address, &buffer, &offset, call->error));
    YF_TRY(yf_cl_next_in_queue(own, call, &queue));
    const size_t start[3] = {(size_t)offset}, zero[3] = {0};
    const size_t size[3] = {(size_t)host.bytes, (size_t)host.count, 1};
    void *rows = (void *)(uintptr_t)host.address;
    if (upload)
        return YF_CL(&own->cl, call->error, clEnqueueWriteBufferRect, queue, buffer, CL_FALSE,
                     start, zero, size, (size_t)device.pitch, 0, (size_t)host.pitch, 0, rows, 0,
                     NULL, NULL);
    return YF_CL(&own->cl, call->error, clEnqueueReadBufferRect, queue, buffer, CL_FALSE, start,
                 zero, size, (size_t)device.pitch, 0, (size_t)host.pitch, 0, rows, 0, NULL, NULL);
}

const yf_gpu yf_opencl_gpu = {
    .locate = locate,
    .resolve = yf_cl_resolve,
    .resolve_rows = yf_cl_resolve_rows,
    .alloc = yf_cl_alloc,
    .free = yf_cl_free,
    .copy = copy,
    .copy_rows = copy_rows,
    .wait = wait_for_queue,
    .follow = follow,
    .run_items = yf_cl_run_items,
};
