/* Lists and opens OpenCL devices. */
#include <stdlib.h>
#include <string.h>

#include "gpu/opencl/opencl.h"
#include "gpu/runtime.h"

static size_t list_some(bool gpus, yf_device *devices, size_t capacity)
{
    yf_cl cl;
    yf_cl_devices all;
    yf_error why;
    if (yf_cl_find_devices(&cl, &all, &why) != YF_OK)
        return gpus ? yf_list_missing("opencl", &why, devices, capacity) : 0;
    const int first = gpus ? 0 : all.gpus, count = gpus ? all.gpus : all.count - all.gpus;
    for (int i = 0; i < count && (size_t)i < capacity; i++)
        if (yf_cl_describe(&cl, all.ids[first + i], first + i, &devices[i],
                           &(yf_cl_capabilities){0}, &why) != YF_OK)
            yf_note_unusable(&devices[i], &why);
    return (size_t)count;
}

static size_t list(yf_device *devices, size_t capacity)
{
    return list_some(true, devices, capacity);
}

static size_t list_last(yf_device *devices, size_t capacity)
{
    return list_some(false, devices, capacity);
}

/* The context that the caller gave, if any, and the devices that it or their queue allows. */
typedef struct borrowed {
    cl_context context;
    cl_device_id devices[YF_CL_MAX_DEVICES];
} borrowed;

static yf_status inspect(const yf_cl *cl, const yf_options *options, borrowed *theirs,
                         yf_error *error)
{
    cl_command_queue queue = options->native_queue;
    *theirs = (borrowed){options->native_context};
    if (!queue)
        return theirs->context ? YF_CL_GET(cl, error, clGetContextInfo, theirs->context,
                                           CL_CONTEXT_DEVICES, theirs->devices)
                               : YF_OK;
    YF_TRY(YF_CL_GET(cl, error, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, theirs->context));
    if (options->native_context && options->native_context != theirs->context)
        return yf_reject(error, "native_queue belongs to another context than native_context");
    return YF_CL_GET(cl, error, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, theirs->devices[0]);
}

/* The caller's own handle for a device, which may be a sub-device of it. NULL if their context does
 * not have the device. */
static cl_device_id their_part(const yf_cl *cl, const borrowed *theirs, cl_device_id whole)
{
    for (int i = 0; i < YF_CL_MAX_DEVICES && theirs->devices[i]; i++) {
        cl_device_id id = theirs->devices[i];
        while (id && id != whole)
            if (YF_CL_GET(cl, NULL, clGetDeviceInfo, id, CL_DEVICE_PARENT_DEVICE, id) != YF_OK)
                id = NULL;
        if (id)
            return theirs->devices[i];
    }
    return theirs->context ? NULL : whole;
}

/* Takes the first device that the name and the borrowed objects allow, and that can be used. */
static yf_status choose(yf_opencl *own, const char *suffix, const yf_options *options,
                        yf_device *device, yf_error *error)
{
    const bool wants_gpu = suffix && strcmp(suffix, "gpu") == 0;
    int ordinal;
    yf_cl_devices all;
    borrowed theirs;
    YF_TRY(yf_parse_ordinal("opencl", wants_gpu ? NULL : suffix, &ordinal, error));
    YF_TRY(yf_cl_find_devices(&own->cl, &all, error));
    YF_TRY(inspect(&own->cl, options, &theirs, error));
    if (ordinal >= all.count)
        return yf_fail(error, YF_ERROR_NO_DEVICE,
                       "device is \"opencl:%d\", but the last is opencl:%d", ordinal,
                       all.count - 1);
    yf_error why;
    if (theirs.context)
        yf_set_error(&why, YF_ERROR_INVALID, "native_%s is not on the device \"%s\"",
                     options->native_queue ? "queue" : "context",
                     options->device ? options->device : "opencl");
    else
        yf_set_error(&why, YF_ERROR_NO_DEVICE, "no OpenCL device is a GPU");
    for (int i = 0; i < (wants_gpu ? all.gpus : all.count); i++) {
        own->device = their_part(&own->cl, &theirs, all.ids[i]);
        if ((ordinal < 0 || ordinal == i) && own->device &&
            yf_cl_describe(&own->cl, own->device, i, device, &own->capabilities, &why) == YF_OK) {
            device->native_context = theirs.context;
            return YF_OK;
        }
    }
    return yf_fail(error, why.status, "%s", why.message);
}

/* Holds a reference to the context and the queue, whoever made them. */
static yf_status start(yf_opencl *own, cl_context context, cl_command_queue queue, yf_error *error)
{
    const yf_cl *cl = &own->cl;
    cl_int result;
    if (context) {
        YF_TRY(YF_CL(cl, error, clRetainContext, context));
        own->context = context;
    } else {
        cl_platform_id platform;
        YF_TRY(YF_CL_GET(cl, error, clGetDeviceInfo, own->device, CL_DEVICE_PLATFORM, platform));
        const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                    (cl_context_properties)platform, 0};
        own->context = cl->clCreateContext(properties, 1, &own->device, NULL, NULL, &result);
        YF_TRY(yf_cl_status(result, "clCreateContext", error));
    }
    if (queue) {
        YF_TRY(YF_CL(cl, error, clRetainCommandQueue, queue));
        own->queue = queue;
        return YF_OK;
    }
    own->queue = cl->clCreateCommandQueue(own->context, own->device, 0, &result);
    return yf_cl_status(result, "clCreateCommandQueue", error);
}

static void close_opencl(void *state)
{
    yf_opencl *own = state;
    yf_cl_free_tables(own);
    yf_cl_free_kernels(own);
    yf_cl_free_allocations(own);
    if (own->queue)
        own->cl.clReleaseCommandQueue(own->queue);
    if (own->context)
        own->cl.clReleaseContext(own->context);
    yf_packer_free(&own->packer);
    yf_mutex_destroy(&own->allocation_lock);
    yf_mutex_destroy(&own->lock);
    free(own);
}

static yf_status open_opencl(const char *suffix, const yf_options *options, void **state,
                             yf_device *device, yf_error *error)
{
    yf_opencl *own = calloc(1, sizeof *own);
    if (!own)
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for a context");
    yf_mutex_init(&own->lock);
    yf_mutex_init(&own->allocation_lock);
    yf_status status = choose(own, suffix, options, device, error);
    if (status == YF_OK)
        status = start(own, device->native_context, options->native_queue, error);
    if (status != YF_OK) {
        close_opencl(own);
        return status;
    }
    device->native_context = own->context;
    device->native_queue = own->queue;
    *state = own;
    return YF_OK;
}

static void name_kernel(void *state, const yf_pass *pass, const yf_addresses *at, char *name,
                        size_t capacity)
{
    const yf_opencl *own = state;
    yf_name_variant("opencl", own->capabilities.matrix_processors, pass, at, name, capacity);
}

const yf_backend yf_opencl_backend = {
    .name = "opencl",
    .auto_variant = "gpu",
    .takes_context = true,
    .takes_queue = true,
    .list = list,
    .list_last = list_last,
    .open = open_opencl,
    .close = close_opencl,
    .run = yf_cl_run,
    .draw = yf_cl_draw,
    .name_kernel = name_kernel,
    .gpu = &yf_opencl_gpu,
};
