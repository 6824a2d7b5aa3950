/* HIP, on its default stream. */
#include <stdio.h>
#include <stdlib.h>

#include "api.h"

enum { DEVICE_TO_DEVICE = 3 };

struct runtime {
    int (*hipSetDevice)(int ordinal);
    int (*hipMemcpyAsync)(void *dst, const void *src, size_t bytes, int kind, void *stream);
    int (*hipEventCreateWithFlags)(void **event, unsigned flags);
    int (*hipEventDestroy)(void *event);
    int (*hipEventRecord)(void *event, void *stream);
    int (*hipEventQuery)(void *event);
    int (*hipEventElapsedTime)(float *milliseconds, void *start, void *end);
    void *marks[2];
};

#define CALL(function, ...) gpu_check(gpu->own->function(__VA_ARGS__), #function, error)

static bool open_hip(struct gpu *gpu, yf_error *error)
{
    const struct symbol symbols[] = {
        {SYMBOL(hipSetDevice)},
        {SYMBOL(hipMemcpyAsync)},
        {SYMBOL(hipEventCreateWithFlags)},
        {SYMBOL(hipEventDestroy)},
        {SYMBOL(hipEventRecord)},
        {SYMBOL(hipEventElapsedTime)},
        {SYMBOL(hipEventQuery)},
        {0},
    };
    void *library = NULL;
    for (int version = 9; version > 0 && !library; version--) {
        char name[32];
        snprintf(name, sizeof name, "libamdhip64.so.%d", version);
        library = yf_open_library(name, true);
    }
    const char *ordinal = yf_context_device(gpu->context)->name + sizeof "hip";
    return gpu_find_symbols(library, symbols, error) &&
           CALL(hipSetDevice, (int)strtol(ordinal, NULL, 10)) &&
           CALL(hipEventCreateWithFlags, &gpu->own->marks[START], 0) &&
           CALL(hipEventCreateWithFlags, &gpu->own->marks[END], 0);
}

static void close_hip(struct gpu *gpu)
{
    for (int i = START; i <= END && gpu->own->marks[i]; i++)
        gpu->own->hipEventDestroy(gpu->own->marks[i]);
}

static bool copy(struct gpu *gpu, void *dst, const void *src, size_t bytes, yf_error *error)
{
    return CALL(hipMemcpyAsync, dst, src, bytes, DEVICE_TO_DEVICE, NULL);
}

static bool mark(struct gpu *gpu, int which, yf_error *error)
{
    return CALL(hipEventRecord, gpu->own->marks[which], NULL);
}

static bool read_clock(struct gpu *gpu, bool *was_early, double *microseconds, yf_error *error)
{
    void **marks = gpu->own->marks;
    float milliseconds = 0;
    *was_early = gpu->own->hipEventQuery(marks[START]) != 0;
    const bool ok = yf_wait(gpu->context, NULL, error) == YF_OK &&
                    CALL(hipEventElapsedTime, &milliseconds, marks[START], marks[END]);
    *microseconds = milliseconds * 1e3;
    return ok;
}

const struct gpu_api hip_api = {
    "hip", sizeof(struct runtime), open_hip, close_hip, copy, NULL, mark, read_clock,
};
