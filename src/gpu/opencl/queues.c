/* Finds the queue of a call, and keeps the commands of the call in order on it. */
#include "gpu/opencl/opencl.h"

yf_status yf_cl_queue(const yf_opencl *own, const yf_call *call, cl_command_queue *queue)
{
    *queue = call->stream ? call->stream : own->queue;
    if (*queue == own->queue)
        return YF_OK;
    const yf_cl *cl = &own->cl;
    cl_context context;
    cl_device_id device;
    YF_TRY(YF_CL_GET(cl, call->error, clGetCommandQueueInfo, *queue, CL_QUEUE_CONTEXT, context));
    YF_TRY(YF_CL_GET(cl, call->error, clGetCommandQueueInfo, *queue, CL_QUEUE_DEVICE, device));
    if (context != own->context || device != own->device)
        return yf_reject(call->error, "the queue is of another OpenCL %s than ours",
                         context != own->context ? "context" : "device");
    return YF_OK;
}

/* The steps of a call build on each other, so a queue that is out of order is put in order. */
yf_status yf_cl_next_in_queue(const yf_opencl *own, const yf_call *call, cl_command_queue *queue)
{
    const yf_cl *cl = &own->cl;
    cl_command_queue_properties properties;
    YF_TRY(yf_cl_queue(own, call, queue));
    YF_TRY(
        YF_CL_GET(cl, call->error, clGetCommandQueueInfo, *queue, CL_QUEUE_PROPERTIES, properties));
    if (call->event_count)
        YF_TRY(YF_CL(cl, call->error, clEnqueueBarrierWithWaitList, *queue, call->event_count,
                     call->events, NULL));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        YF_TRY(YF_CL(cl, call->error, clEnqueueBarrierWithWaitList, *queue, 0, NULL, NULL));
    return YF_OK;
}
