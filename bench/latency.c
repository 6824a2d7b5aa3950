/* yuvfuse-bench-latency: how long a caller waits for one frame on a GPU. That is the first call,
 * a warm one, and one from host memory to host memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "gpu/gpu.h"
#include "workloads.h"

enum { TURNS = 101, ROOM = 16 << 20 }; /* for the source, and as much for the destination */

static yf_context *context;
static yf_error error;

static void require(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "yuvfuse-bench-latency: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static size_t size_of(yf_image image)
{
    return yf_image_size(image.format, image.width, image.height);
}

static double time_job(yf_job job, char *memory, yf_memory where)
{
    yf_image_attach(&job.src, memory);
    yf_image_attach(&job.dst, memory + ROOM);
    job.src.memory = job.dst.memory = where;
    const double start = now_in_microseconds();
    require(!yf_convert(context, &job, 1, NULL, &error) && !yf_wait(context, NULL, &error));
    return now_in_microseconds() - start;
}

/* The job's bytes there and back, without the job. */
static double time_copies(yf_job job, char *host, char *device)
{
    const double start = now_in_microseconds();
    require(!yf_copy(context, device, host, size_of(job.src), NULL, &error) &&
            !yf_copy(context, host + ROOM, device + ROOM, size_of(job.dst), NULL, &error));
    return now_in_microseconds() - start;
}

static void measure(const struct workload *work, char *device, char *hosts[2])
{
    const yf_job job = workload_first_job(work);
    const double first = time_job(job, device, YF_MEMORY_DEVICE);
    double times[5][TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        times[0][turn] = time_job(job, device, YF_MEMORY_DEVICE);
        for (int i = 0; i < 2; i++) {
            times[1 + 2 * i][turn] = time_job(job, hosts[i], YF_MEMORY_HOST);
            times[2 + 2 * i][turn] = time_copies(job, hosts[i], device);
        }
    }
    printf("%-15s %10.0f", work->name, first);
    for (int i = 0; i < 5; i++)
        printf(" %8.1f", median_of(times[i], TURNS));
    printf(" %8.1f\n",
           (double)(size_of(job.src) + size_of(job.dst)) / median_of(times[4], TURNS) / 1e3);
}

int main(int argc, char **argv)
{
    if (argc > 2 || (argc > 1 && strncmp(argv[1], "cuda", 4) != 0)) {
        fputs("Usage: yuvfuse-bench-latency [cuda[:N]]\nWith CUDA_CACHE_DISABLE=1, first calls "
              "are those of a cold driver cache.\n",
              stderr);
        return 2;
    }
    const double start = now_in_microseconds();
    require((context = yf_open(&(yf_options){argc > 1 ? argv[1] : "cuda"}, &error)));
    printf("%s; opening it took %.0f ms\n", yf_context_device(context)->description,
           (now_in_microseconds() - start) / 1e3);

    static char pageable[2 * ROOM];
    memset(pageable, 128, sizeof pageable);
    struct gpu *gpu = gpu_open(context, &error);
    require(gpu);
    char *device = yf_alloc(context, sizeof pageable, &error);
    char *hosts[2] = {pageable, gpu_alloc_pinned(gpu, sizeof pageable, &error)};
    require(device && hosts[1]);

    printf("Microseconds until one frame is done, and for plain copies of its bytes.\n"
           "%15s %19s %17s %26s\n%15s %10s %8s %8s %8s %8s %8s %8s\n",
           "", "on the device", "pageable memory", "pinned memory", "", "first", "warm", "yuvfuse",
           "copies", "yuvfuse", "copies", "GB/s");
    for (const struct workload *work = workloads; work->name; work++)
        if (work->name[0] == 'G' && work->src.height == 1080)
            measure(work, device, hosts);
    gpu_free_pinned(gpu, hosts[1]);
    yf_free(context, device);
    gpu_close(gpu);
    yf_close(context);
    return 0;
}
