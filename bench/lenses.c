/* yuvfuse-bench-lenses: what a remap costs beside an affine warp of the same frames, each of which
 * has a map that stays on the device. They take turns, and each gives its least time. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <yuvfuse/lenses.h>

#include "gpu/gpu.h"

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    MOST_FRAMES = 32,
    ROOM = 32 << 20 /* for a frame and its result */
};
enum { AFFINE, PINHOLE, FISHEYE, PANORAMA, WAYS };

static const struct row {
    const char *name;
    yf_format src, dst;
    int width, height;
    yf_filter filter;
} rows[] = {
    {"nv12 to f16 CHW", YF_FORMAT_NV12, YF_FORMAT_RGB_CHW_F16, WIDTH, HEIGHT},
    {"nv12 to f16 CHW, cubic", YF_FORMAT_NV12, YF_FORMAT_RGB_CHW_F16, WIDTH, HEIGHT,
     YF_FILTER_CUBIC},
    {"nv12 to f16 CHW of 640x360", YF_FORMAT_NV12, YF_FORMAT_RGB_CHW_F16, 640, 360},
    {"nv12 to f32 CHW", YF_FORMAT_NV12, YF_FORMAT_RGB_CHW_F32, WIDTH, HEIGHT},
    {"yuv420p to rgb24", YF_FORMAT_YUV420P, YF_FORMAT_RGB24, WIDTH, HEIGHT},
    {"rgb24 to rgb24", YF_FORMAT_RGB24, YF_FORMAT_RGB24, WIDTH, HEIGHT},
    {"nv12 to nv12", YF_FORMAT_NV12, YF_FORMAT_NV12, WIDTH, HEIGHT},
};

static const yf_lens lenses[WAYS] = {
    [PINHOLE] = {YF_LENS_PINHOLE,
                 WIDTH,
                 HEIGHT,
                 {1400, 0, 960, 0, 1400, 540, 0, 0, 1},
                 {-0.25, 0.08, 1e-3, -5e-4}},
    [FISHEYE] =
        {YF_LENS_FISHEYE, WIDTH, HEIGHT, {800, 0, 960, 0, 800, 540, 0, 0, 1}, {-0.02, 0.004}},
    [PANORAMA] = {YF_LENS_PANORAMA},
};

static struct {
    yf_context *context;
    struct gpu *gpu;
    yf_error error;
    char *memory;
    size_t frames;
} bench;

static bool convert(void *jobs)
{
    return !yf_convert(bench.context, jobs, bench.frames, gpu_stream(bench.gpu), &bench.error);
}

/* The warp is the sweep's, which shows about as much of the frame as the lenses do. */
static void write_jobs(const struct row *row, const yf_map *map, yf_job *jobs)
{
    const double step = 0.9 * WIDTH / row->width;
    for (size_t i = 0; i < bench.frames; i++) {
        char *memory = bench.memory + i * ROOM;
        jobs[i] = (yf_job){
            yf_image_packed(row->src, WIDTH, HEIGHT, memory),
            yf_image_packed(row->dst, row->width, row->height, memory + ROOM / 5 / 256 * 256L),
            .filter = row->filter, .remap = map};
        jobs[i].src.matrix = jobs[i].dst.matrix = YF_MATRIX_BT709;
        jobs[i].src.range = jobs[i].dst.range = YF_RANGE_LIMITED;
        if (!map)
            jobs[i].warp = (yf_warp){{step, step / 9, 20, -step / 9, step, 150}, YF_DST_TO_SRC};
    }
}

/* On the CPU, it is the time for which the one thread ran. */
static bool keep_least(yf_job *jobs, double *least)
{
    double taken = (double)clock();
    if (!(bench.gpu ? gpu_time(bench.gpu, convert, jobs, 4, &taken, &bench.error) : convert(jobs)))
        return false;
    taken = bench.gpu ? taken : ((double)clock() - taken) * 1e6 / CLOCKS_PER_SEC;
    *least = fmin(*least, taken / (double)bench.frames);
    return true;
}

static bool measure(const struct row *row)
{
    static yf_job jobs[WAYS][MOST_FRAMES];
    yf_map *maps[WAYS] = {0};
    double least[WAYS];
    bool is_fine = true;
    for (int way = 0; way < WAYS; way++) {
        const yf_view view = {row->width, row->height, .yaw = way == PANORAMA ? 170 : 0};
        if (way != AFFINE)
            is_fine &= (maps[way] = yf_map_from_lens(&lenses[way], &view, &bench.error)) != NULL;
        write_jobs(row, maps[way], jobs[way]);
        least[way] = INFINITY;
    }
    for (int turn = 0; is_fine && turn < 5 * WAYS; turn++)
        is_fine = keep_least(jobs[turn % WAYS], &least[turn % WAYS]);
    if (is_fine)
        printf("%-28s %9.1f %9.2f %9.2f %9.2f\n", row->name, least[AFFINE],
               least[PINHOLE] / least[AFFINE], least[FISHEYE] / least[AFFINE],
               least[PANORAMA] / least[AFFINE]);
    for (int way = 0; way < WAYS; way++)
        yf_map_free(maps[way]);
    return is_fine;
}

static bool run(const char *device)
{
    if (!(bench.context = yf_open(&(yf_options){device, .threads = 1}, &bench.error)))
        return false;
    const yf_device *opened = yf_context_device(bench.context);
    if (opened->memory == YF_MEMORY_DEVICE && !(bench.gpu = gpu_open(bench.context, &bench.error)))
        return false;
    bench.frames = bench.gpu ? MOST_FRAMES : 4;
    if (!(bench.memory = yf_alloc(bench.context, bench.frames * ROOM, &bench.error)))
        return false;
    if (!bench.gpu)
        memset(bench.memory, 128, bench.frames * ROOM);
    printf("%s: microseconds for an affine warp of a 1080p frame, and remaps as multiples of that\n"
           "%-28s %9s %9s %9s %9s\n",
           opened->description, "", "affine", "pinhole", "fisheye", "panorama");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (!measure(&rows[i]))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (argc > 2 || (argc > 1 && argv[1][0] == '-')) {
        fputs("Usage: yuvfuse-bench-lenses [DEVICE]\n", stderr);
        return 2;
    }
    const bool succeeded = run(argc > 1 ? argv[1] : NULL);
    if (!succeeded)
        fprintf(stderr, "yuvfuse-bench-lenses: %s\n", bench.error.message);
    yf_free(bench.context, bench.memory);
    if (bench.gpu)
        gpu_close(bench.gpu);
    yf_close(bench.context);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
