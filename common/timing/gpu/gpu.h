/* Timing on a GPU, through its runtime, which the library has already loaded. */
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#include <stdbool.h>

#include <yuvfuse/yuvfuse.h>

struct gpu;

/* Work that is queued on gpu_stream. It and the functions below return false on failure. */
typedef bool gpu_work(void *argument);

/* Makes the device of `context` current until gpu_close. */
struct gpu *gpu_open(yf_context *context, yf_error *error);
void gpu_close(struct gpu *gpu);

/* NULL when `gpu` is. */
void *gpu_stream(const struct gpu *gpu);

bool gpu_copy(struct gpu *gpu, void *dst, const void *src, size_t bytes, yf_error *error);

bool gpu_has_empty_launch(const struct gpu *gpu);
bool gpu_launch_empty(struct gpu *gpu, yf_error *error);

/* The GPU's time for one of `calls` calls in a row, after one that is not timed. */
bool gpu_time(struct gpu *gpu, gpu_work *work, void *argument, int calls, double *microseconds,
              yf_error *error);

/* ---- On CUDA only ---- */

bool gpu_is_cuda(const struct gpu *gpu);
int gpu_ordinal(const struct gpu *gpu);

/* A CUdevice_attribute, which has the number of its cudaDeviceAttr. */
int gpu_attribute(const struct gpu *gpu, int attribute);

/* NULL on failure. */
void *gpu_alloc_pinned(struct gpu *gpu, size_t bytes, yf_error *error);
void gpu_free_pinned(struct gpu *gpu, void *memory);

/* Records `work` as a graph; NULL on failure. */
void *gpu_capture(struct gpu *gpu, gpu_work *work, void *argument, yf_error *error);
bool gpu_launch_graph(struct gpu *gpu, void *graph, yf_error *error);
void gpu_free_graph(struct gpu *gpu, void *graph);

#endif
