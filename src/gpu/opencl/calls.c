/* The functions of opencl.h that take a context. Nothing else in the back end calls them. */
#include "core/convert.h"
#include "core/items.h"
#include "gpu/opencl/opencl.h"

static yf_status check_call(const yf_context *context, const yf_call *call)
{
    if (!context)
        return yf_reject(call->error, "context is NULL");
    if (context->backend != &yf_opencl_backend)
        return yf_reject(call->error, "the context is on %s, not on OpenCL", context->device.name);
    if (call->event_count && !call->events)
        return yf_reject(call->error, "wait_list is NULL, but wait_count is %u", call->event_count);
    return YF_OK;
}

static yf_status mark_end(const yf_opencl *own, const yf_call *call, cl_event *event)
{
    cl_command_queue queue;
    if (!event)
        return YF_OK;
    YF_TRY(yf_cl_next_in_queue(own, call, &queue));
    YF_TRY(YF_CL(&own->cl, call->error, clEnqueueMarkerWithWaitList, queue, 0, NULL, event));
    own->cl.clFlush(queue); /* or another queue could wait for it for ever */
    return YF_OK;
}

yf_status yf_opencl_convert_sized(yf_context *context, const yf_job *jobs, size_t count,
                                  size_t job_size, cl_command_queue queue, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event, yf_error *error)
{
    const yf_call call = {queue, .events = wait_list, .event_count = wait_count, .error = error};
    YF_TRY(check_call(context, &call));
    YF_TRY(yf_call_jobs(context, jobs, count, job_size, &call));
    return mark_end(context->state, &call, event);
}

yf_status yf_opencl_convert_items_sized(yf_context *context, const yf_job *job, size_t job_size,
                                        const yf_items *items, size_t items_size,
                                        cl_command_queue queue, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *event, yf_error *error)
{
    const yf_call call = {queue, .events = wait_list, .event_count = wait_count, .error = error};
    YF_TRY(check_call(context, &call));
    YF_TRY(yf_call_items(context, job, job_size, items, items_size, &call));
    return mark_end(context->state, &call, event);
}

cl_mem yf_opencl_buffer(yf_context *context, const void *address, int64_t *offset)
{
    cl_mem buffer = NULL;
    int64_t within = 0;
    if (context && context->backend == &yf_opencl_backend)
        yf_cl_find_buffer(context->state, (uintptr_t)address, &buffer, &within, NULL);
    if (offset)
        *offset = within;
    return buffer;
}
