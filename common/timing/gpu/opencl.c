/* OpenCL, on a queue with profiling. The clock runs between two empty kernels. */

#include <yuvfuse/opencl.h>

#include "api.h"

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(clGetCommandQueueInfo) X(clCreateCommandQueue) X(clReleaseCommandQueue)                      \
    X(clCreateProgramWithSource) X(clBuildProgram) X(clReleaseProgram) X(clCreateKernel)           \
    X(clReleaseKernel) X(clEnqueueCopyBuffer) X(clEnqueueNDRangeKernel) X(clFlush)                 \
    X(clGetEventInfo) X(clGetEventProfilingInfo) X(clReleaseEvent)
/* clang-format on */

struct runtime {
#define MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    FUNCTIONS(MEMBER)
    cl_program program;
    cl_kernel empty;
    cl_event marks[2];
};

#define CALL(function, ...) gpu_check(gpu->own->function(__VA_ARGS__), #function, error)
#define MAKE(object, function, ...) \
    ((object) = gpu->own->function(__VA_ARGS__, &result), gpu_check(result, #function, error))

static bool open_opencl(struct gpu *gpu, yf_error *error)
{
#define LISTED(name) {SYMBOL(name)},
    const struct symbol symbols[] = {FUNCTIONS(LISTED){0}};
    const yf_device *ours = yf_context_device(gpu->context);
    const char *text = "__kernel void empty(void) {}";
    cl_device_id device;
    cl_int result;
    return gpu_find_symbols(yf_open_library(YF_LIBRARY("libOpenCL.so.1", "OpenCL.dll"), false),
                            symbols, error) &&
           CALL(clGetCommandQueueInfo, ours->native_queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                &device, NULL) &&
           MAKE(gpu->stream, clCreateCommandQueue, ours->native_context, device,
                CL_QUEUE_PROFILING_ENABLE) &&
           MAKE(gpu->own->program, clCreateProgramWithSource, ours->native_context, 1, &text,
                NULL) &&
           CALL(clBuildProgram, gpu->own->program, 1, &device, "", NULL, NULL) &&
           MAKE(gpu->own->empty, clCreateKernel, gpu->own->program, "empty");
}

static void close_opencl(struct gpu *gpu)
{
    if (gpu->own->empty)
        gpu->own->clReleaseKernel(gpu->own->empty);
    if (gpu->own->program)
        gpu->own->clReleaseProgram(gpu->own->program);
    if (gpu->stream)
        gpu->own->clReleaseCommandQueue(gpu->stream);
}

static bool copy(struct gpu *gpu, void *dst, const void *src, size_t bytes, yf_error *error)
{
    int64_t to_offset, from_offset;
    cl_mem to = yf_opencl_buffer(gpu->context, dst, &to_offset);
    cl_mem from = yf_opencl_buffer(gpu->context, src, &from_offset);
    return CALL(clEnqueueCopyBuffer, gpu->stream, from, to, from_offset, to_offset, bytes, 0, NULL,
                NULL);
}

static bool launch(struct gpu *gpu, cl_event *event, yf_error *error)
{
    return CALL(clEnqueueNDRangeKernel, gpu->stream, gpu->own->empty, 1, NULL, &(size_t){1}, NULL,
                0, NULL, event) &&
           CALL(clFlush, gpu->stream);
}

static bool launch_empty(struct gpu *gpu, yf_error *error) { return launch(gpu, NULL, error); }

static bool mark(struct gpu *gpu, int which, yf_error *error)
{
    return launch(gpu, &gpu->own->marks[which], error);
}

static bool read_clock(struct gpu *gpu, bool *was_early, double *microseconds, yf_error *error)
{
    cl_event *marks = gpu->own->marks;
    cl_int status = CL_COMPLETE;
    cl_ulong start = 0, end = 0;
    const bool ok = CALL(clGetEventInfo, marks[START], CL_EVENT_COMMAND_EXECUTION_STATUS,
                         sizeof status, &status, NULL) &&
                    yf_wait(gpu->context, gpu->stream, error) == YF_OK &&
                    CALL(clGetEventProfilingInfo, marks[START], CL_PROFILING_COMMAND_END,
                         sizeof start, &start, NULL) &&
                    CALL(clGetEventProfilingInfo, marks[END], CL_PROFILING_COMMAND_START,
                         sizeof end, &end, NULL);
    gpu->own->clReleaseEvent(marks[START]);
    gpu->own->clReleaseEvent(marks[END]);
    *was_early = status > CL_RUNNING;
    *microseconds = (double)(end - start) / 1e3;
    return ok;
}

const struct gpu_api opencl_api = {
    "opencl", sizeof(struct runtime), open_opencl, close_opencl,
    copy,     launch_empty,           mark,        read_clock,
};
