/* yuvfuse-bench-draw: the time to draw on a batch of 1080p frames, beside that of copying them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <yuvfuse/draw.h>

#include "clock.h"
#include "gpu/gpu.h"

enum { WIDTH = 1920, HEIGHT = 1080, MOST_FRAMES = 32, MOST_BOXES = 3200, ROUNDS = 7 };
enum { LABEL_WIDTH = 96, LABEL_HEIGHT = 20 };

/* Calls take these batches in turn, so that none finds its frames in a cache. */
enum { BATCHES = 4 };
static const size_t batch_bytes = (size_t)MOST_FRAMES * WIDTH * HEIGHT * 3;

/* How the boxes are given. */
typedef enum box_source { IN_SHARES, WITH_FRAMES, ON_HOST } box_source;

typedef struct draw_case {
    const char *name;
    yf_shape_kind shape;
    int frames, boxes; /* on each frame */
    int least, most;   /* side of a box */
    box_source source;
    yf_format format; /* Default: NV12 */
    float opacity;
} draw_case;

static const draw_case cases[] = {
    {"outlines", YF_SHAPE_OUTLINE, 32, 100, 32, 256},
    {"outlines, with a frame column", YF_SHAPE_OUTLINE, 32, 100, 32, 256, WITH_FRAMES},
    {"outlines, boxes on the host", YF_SHAPE_OUTLINE, 32, 100, 32, 256, ON_HOST},
    {"outlines, small", YF_SHAPE_OUTLINE, 32, 100, 16, 128},
    {"outlines, large", YF_SHAPE_OUTLINE, 32, 100, 64, 512},
    {"outlines on rgb24", YF_SHAPE_OUTLINE, 32, 100, 32, 256, .format = YF_FORMAT_RGB24},
    {"outlines on p010", YF_SHAPE_OUTLINE, 32, 100, 32, 256, .format = YF_FORMAT_P010},
    {"outlines", YF_SHAPE_OUTLINE, 1, 100, 32, 256},
    {"labels of 96x20", YF_SHAPE_LABEL, 32, 100, 32, 256},
    {"fills", YF_SHAPE_FILL, 32, 100, 32, 256},
    {"fills at half opacity", YF_SHAPE_FILL, 32, 100, 32, 256, .opacity = 0.5F},
    {"pixelation", YF_SHAPE_PIXELATE, 32, 10, 32, 256},
    {"blurs", YF_SHAPE_BLUR, 32, 10, 32, 256},
    {"blurs", YF_SHAPE_BLUR, 32, 100, 32, 256},
    {"blurs", YF_SHAPE_BLUR, 1, 1, 1000, 1000},
};

/* What lies beside the frames, once on the host and once on the device. */
typedef struct annotations {
    float boxes[MOST_BOXES][4];
    int32_t frames[MOST_BOXES];
    uint32_t colors[MOST_BOXES];
    uint8_t label[LABEL_WIDTH * LABEL_HEIGHT * 4];
} annotations;

static yf_context *context;
static struct gpu *gpu;
static yf_error error;
static char *memory;
static annotations host, *device;
static size_t turn;

static void require(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "yuvfuse-bench-draw: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static int random_up_to(int most)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % ((uint64_t)most + 1));
}

static void scatter_boxes(const draw_case *work)
{
    for (int i = 0; i < work->frames * work->boxes; i++) {
        for (int a = 0; a < 2; a++) {
            const int side = work->least + random_up_to(work->most - work->least);
            host.boxes[i][a] = (float)random_up_to((a ? HEIGHT : WIDTH) - side);
            host.boxes[i][2 + a] = host.boxes[i][a] + (float)side;
        }
        host.frames[i] = i / work->boxes;
        host.colors[i] = (uint32_t)random_up_to(0xffffff);
    }
    for (size_t i = 0; i < sizeof host.label; i++)
        host.label[i] = (uint8_t)random_up_to(255);
    require(!yf_copy(context, device, &host, sizeof host, NULL, &error));
}

static bool draw(void *argument)
{
    const draw_case *work = argument;
    const yf_memory there = yf_context_device(context)->memory;
    const annotations *given = work->source == ON_HOST ? &host : device;
    const size_t first = turn++ % BATCHES * MOST_FRAMES;
    yf_image frames[MOST_FRAMES];
    for (int i = 0; i < work->frames; i++) {
        frames[i] = yf_image_item(work->format ? work->format : YF_FORMAT_NV12, WIDTH, HEIGHT,
                                  memory, first + (size_t)i);
        frames[i].memory = there;
        frames[i].matrix = YF_MATRIX_BT709;
        frames[i].range = YF_RANGE_LIMITED;
    }
    yf_drawing drawing = {frames,
                          .frame_count = work->frames,
                          .capacity = work->frames * work->boxes,
                          .boxes = {given->boxes},
                          .frame = {work->source == WITH_FRAMES ? given->frames : NULL},
                          .colors = {work->shape < YF_SHAPE_BLUR ? given->colors : NULL},
                          .memory = work->source == ON_HOST ? YF_MEMORY_HOST : there,
                          .shape = work->shape,
                          .opacity = work->opacity};
    if (work->shape == YF_SHAPE_LABEL)
        drawing.picture = yf_image_packed(YF_FORMAT_RGBA, LABEL_WIDTH, LABEL_HEIGHT, device->label);
    return yf_draw(context, &drawing, gpu_stream(gpu), &error) == YF_OK;
}

static bool copy(void *argument)
{
    const size_t bytes = MOST_FRAMES * yf_image_size(YF_FORMAT_NV12, WIDTH, HEIGHT);
    char *from = memory + turn++ % BATCHES * batch_bytes;
    (void)argument;
    if (gpu)
        return gpu_copy(gpu, from + bytes, from, bytes, &error);
    return memcpy(from + bytes, from, bytes);
}

/* Prints the median time of the work, and how long its call keeps the host. */
static void measure(gpu_work *work, const void *argument)
{
    double times[ROUNDS], calls[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        if (gpu)
            require(gpu_time(gpu, work, (void *)argument, 3 * BATCHES, &times[round], &error));
        const clock_t ran = clock();
        const double start = now_in_microseconds();
        require(work((void *)argument));
        calls[round] = now_in_microseconds() - start;
        if (!gpu) /* the time for which the one thread ran */
            times[round] = (double)(clock() - ran) * 1e6 / CLOCKS_PER_SEC;
    }
    printf("%10.1f %10.1f\n", median_of(times, ROUNDS), median_of(calls, ROUNDS));
}

int main(int argc, char **argv)
{
    if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
        fputs("Usage: yuvfuse-bench-draw [DEVICE [PART_OF_A_NAME]]\n", stderr);
        return 2;
    }
    require((context = yf_open(&(yf_options){argc > 1 ? argv[1] : NULL, .threads = 1}, &error)));
    if (yf_context_device(context)->memory == YF_MEMORY_DEVICE)
        require((gpu = gpu_open(context, &error)));
    require((memory = yf_alloc(context, BATCHES * batch_bytes, &error)));
    require((device = yf_alloc(context, sizeof *device, &error)));
    if (!gpu)
        memset(memory, 128, BATCHES * batch_bytes);

    printf("%s: microseconds, on 1080p NV12\n%-32s %6s %6s %10s %10s %10s\n",
           yf_context_device(context)->description, "", "frames", "boxes", "sides", "work", "call");
    for (const draw_case *work = cases; work < cases + sizeof cases / sizeof *cases; work++) {
        if (argc > 2 && !strstr(work->name, argv[2]))
            continue;
        scatter_boxes(work);
        printf("%-32s %6d %6d %5d-%-4d ", work->name, work->frames, work->boxes, work->least,
               work->most);
        measure(draw, work);
    }
    printf("%-32s %6d %17s ", "a plain copy", MOST_FRAMES, "");
    measure(copy, NULL);
    yf_free(context, device);
    yf_free(context, memory);
    if (gpu)
        gpu_close(gpu);
    yf_close(context);
    return 0;
}
