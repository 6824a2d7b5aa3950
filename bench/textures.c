/* yuvfuse-bench-textures: a 4K frame from device memory to Vulkan textures, by each route. */
#include <stdio.h>
#include <stdlib.h>

#include "clock.h"
#include "gpu/gpu.h"
#include "player/vulkan/vulkan.h"

/* The ring is larger than any cache. */
enum { WIDTH = 3840, HEIGHT = 2160, RING = 8, TURNS = 15, FRAMES_IN_A_TURN = 2 * RING };

typedef struct race {
    yf_vulkan_device vulkan;
    yf_context *context;
    struct gpu *gpu;
    yf_job jobs[RING];
    yf_textures *textures[RING];
    int next;
} race;

static yf_error error;

static void require(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "yuvfuse-bench-textures: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void print_median(double samples[TURNS]) { printf(" %10.1f", median_of(samples, TURNS)); }

static bool convert_next(void *argument)
{
    race *r = argument;
    return !yf_convert(r->context, &r->jobs[r->next++ % RING], 1, gpu_stream(r->gpu), &error);
}

static bool copy_next(void *argument)
{
    race *r = argument;
    const yf_image *from = &r->jobs[r->next % RING].src,
                   *to = &r->jobs[(r->next + RING / 2) % RING].src;
    r->next++;
    return gpu_copy(r->gpu, to->planes[0].data, from->planes[0].data,
                    yf_image_size(from->format, WIDTH, HEIGHT), &error);
}

static void time_on_gpu(race *r, gpu_work *work)
{
    double samples[TURNS];
    for (int i = 0; i < TURNS; i++)
        require(gpu_time(r->gpu, work, r, FRAMES_IN_A_TURN, &samples[i], &error));
    print_median(samples);
}

static void acquire(race *r, int i)
{
    require(!yf_textures_acquire(r->textures[i], YF_WRITE, gpu_stream(r->gpu), &r->jobs[i].dst,
                                 &error));
}

static void time_job(race *r)
{
    for (int i = 0; i < RING; i++)
        acquire(r, i);
    time_on_gpu(r, convert_next);
    for (int i = 0; i < RING; i++)
        require(!yf_textures_release(r->textures[i], &error));
}

/* From the first acquire until the graphics queue has the last frame. */
static void time_frames(race *r)
{
    double calls[TURNS], whole[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        const double start = now_in_microseconds();
        for (int frame = 0; frame < FRAMES_IN_A_TURN; frame++) {
            const int i = r->next % RING;
            acquire(r, i);
            require(convert_next(r) && !yf_textures_release(r->textures[i], &error) &&
                    !yf_textures_offer(r->textures[i], &error));
        }
        calls[turn] = (now_in_microseconds() - start) / FRAMES_IN_A_TURN;
        VK(vkQueueWaitIdle, r->vulkan.queue);
        whole[turn] = (now_in_microseconds() - start) / FRAMES_IN_A_TURN;
    }
    print_median(calls);
    print_median(whole);
}

static void time_route(race *r, yf_route route, const char *name)
{
    const yf_format format = r->jobs->src.format;
    printf("%-7s %-11s", yf_format_describe(format)->name, name);
    yf_bridge *bridge =
        yf_vulkan_bridge(&r->vulkan, &(yf_bridge_options){r->context, route}, &error);
    if (!bridge) {
        printf(" %s\n", error.message);
        return;
    }
    for (int i = 0; i < RING; i++)
        require((r->textures[i] = yf_textures_create(bridge, format, WIDTH, HEIGHT, &error)));
    if (route == YF_ROUTE_UPLOAD)
        printf(" %10s", "-");
    else
        time_job(r);
    time_frames(r);
    printf("\n");
    yf_bridge_close(bridge);
}

static void time_format(race *r, yf_format format)
{
    const size_t bytes = yf_image_size(format, WIDTH, HEIGHT);
    uint8_t *noise = malloc(bytes), *frames = yf_alloc(r->context, RING * bytes, &error);
    require(noise && frames);
    for (size_t i = 0; i < bytes; i++)
        noise[i] = (uint8_t)random();
    for (int i = 0; i < RING; i++) {
        yf_job *job = &r->jobs[i];
        *job = (yf_job){yf_image_item(format, WIDTH, HEIGHT, frames, i)};
        job->src.matrix = job->dst.matrix = YF_MATRIX_BT709;
        job->src.range = job->dst.range = YF_RANGE_LIMITED;
        require(!yf_copy(r->context, job->src.planes[0].data, noise, bytes, NULL, &error));
    }
    if (r->gpu) {
        printf("%-7s %-11s", yf_format_describe(format)->name, "plain copy");
        time_on_gpu(r, copy_next);
        printf("\n");
    }
    time_route(r, YF_ROUTE_SHARED, "shared");
    time_route(r, YF_ROUTE_COPY, "copy");
    time_route(r, YF_ROUTE_UPLOAD, "upload");
    yf_free(r->context, frames);
    free(noise);
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        fprintf(stderr, "Usage: yuvfuse-bench-textures [DEVICE]\n");
        return 2;
    }
    race r = {.context = yf_open(&(yf_options){argv[1]}, &error)};
    require(r.context);
    const yf_device *device = yf_context_device(r.context);
    r.vulkan = open_device(open_instance(NULL, 0), device->uuid, VK_NULL_HANDLE);
    if (!r.vulkan.device) {
        puts("No GPU has a driver for Vulkan 1.2, so no textures are timed.");
        return 0;
    }
    if (device->memory == YF_MEMORY_DEVICE)
        require((r.gpu = gpu_open(r.context, &error)));
    printf(
        "%s to Vulkan on %s\n"
        "Median microseconds a 4K frame: the GPU's time for the job; the host's for acquire, job\n"
        "and release; and the time from frame to frame, with the fences and any copy.\n\n"
        "%30s %10s %10s\n",
        device->name, describe_gpu(r.vulkan.physical_device, (uint8_t[16]){0}).deviceName, "job",
        "host", "frame");
    time_format(&r, YF_FORMAT_NV12);
    time_format(&r, YF_FORMAT_P010);
    gpu_close(r.gpu);
    yf_close(r.context);
    return 0;
}
