#include "gpu/opencl/functions.h"

#include "gpu/runtime.h"

yf_status yf_cl_load(yf_cl *cl, yf_error *error)
{
#define SYMBOL(name) {#name, offsetof(yf_cl, name)},
    static const yf_symbol symbols[] = {YF_OPENCL_FUNCTIONS(SYMBOL){0}};
    /* The program's objects belong to the OpenCL that it is linked with, or is run under. */
    if (!yf_find_symbols(yf_open_library(NULL, true), symbols, cl))
        return YF_OK;
    void *library = yf_open_library(YF_LIBRARY("libOpenCL.so.1", "OpenCL.dll"), false);
    if (!library)
        return yf_fail(error, YF_ERROR_NO_DEVICE, "no OpenCL loader: %s", yf_library_error());
    const char *missing = yf_find_symbols(library, symbols, cl);
    if (missing)
        return yf_fail(error, YF_ERROR_NO_DEVICE,
                       "the OpenCL loader is older than 1.2: it lacks %s", missing);
    return YF_OK;
}

/* OpenCL has no function that names an error. These are the errors that a caller can act on. */
static const char *name_of(cl_int result)
{
#define NAMED(code) \
    case code:      \
        return #code
    switch (result) {
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_MEM_COPY_OVERLAP);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_EVENT_WAIT_LIST);
        NAMED(CL_INVALID_OPERATION);
        NAMED(CL_INVALID_BUFFER_SIZE);
    default:
        return "see CL/cl.h";
    }
}

yf_status yf_cl_fail(cl_int result, const char *function, yf_error *error)
{
    const bool lacks_memory = result == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                              result == CL_OUT_OF_HOST_MEMORY || result == CL_INVALID_BUFFER_SIZE;
    return yf_fail(error, lacks_memory ? YF_ERROR_NO_MEMORY : YF_ERROR_DEVICE,
                   "%s failed with OpenCL error %d (%s)", function, result, name_of(result));
}
