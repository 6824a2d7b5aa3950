/* yuvfuse-bench-extras: what a flip, a colour matrix and a layout of patches add to the time of a
 * conversion to plain CHW. The variants of a row take turns, and each gives its least time. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "gpu/gpu.h"

enum { GPU_FRAMES = 32, CPU_FRAMES = 4, ROOM = 16 << 20 /* for a source, and for a result */ };
enum { PLAIN, FLIP, COLOR, COLOR_BY_CLIP, PATCHES, VARIANTS };

typedef struct model_input {
    const char *name;
    yf_format src, dst;
    int width, height;
    yf_filter filter;
    int patch;
    bool is_qwens; /* in blocks of 2x2, with frames in pairs; or else by rows */
} model_input;

static const model_input inputs[] = {
    {"nv12 to Qwen2-VL, f32", YF_FORMAT_NV12, YF_FORMAT_RGB_CHW_F32, 1008, 560, YF_FILTER_CUBIC_AA,
     14, true},
    {"nv12 to Qwen2-VL, bf16", YF_FORMAT_NV12, YF_FORMAT_RGB_CHW_BF16, 1008, 560,
     YF_FILTER_CUBIC_AA, 14, true},
    {"rgb24 to Qwen2-VL, f32", YF_FORMAT_RGB24, YF_FORMAT_RGB_CHW_F32, 1008, 560,
     YF_FILTER_CUBIC_AA, 14, true},
    {"nv12 to Qwen3-VL, f32", YF_FORMAT_NV12, YF_FORMAT_RGB_CHW_F32, 576, 320, YF_FILTER_CUBIC_AA,
     16, true},
    {"nv12 to SigLIP2, HWC f32", YF_FORMAT_NV12, YF_FORMAT_RGB_HWC_F32, 336, 192,
     YF_FILTER_LINEAR_AA, 16},
    {"nv12 to 224, f16", YF_FORMAT_NV12, YF_FORMAT_RGB_CHW_F16, 224, 224, YF_FILTER_LINEAR_AA, 16},
    {"nv12 to 640x352 linear, f16", YF_FORMAT_NV12, YF_FORMAT_RGB_CHW_F16, 640, 352,
     YF_FILTER_LINEAR, 16},
};

static yf_context *context;
static struct gpu *gpu;
static yf_error error;
static char *memory;
static int frames;

static void require(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "yuvfuse-bench-extras: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static void cut_into_patches(const model_input *input, int frame, yf_job *job)
{
    const int side = input->patch, together = input->is_qwens ? 2 : 1;
    const int64_t plane = yf_plane_row_bytes(input->dst, 0, side) * side;
    const int64_t patch = (int64_t)yf_image_size(input->dst, side, side) * together;
    const int64_t patch_row = patch * (input->width / side);
    const yf_patches by_rows = {.x = {{side, .stride = patch}}, .y = {{side, .stride = patch_row}}};
    const yf_patches in_blocks = {
        .x = {{side, .stride = patch}, {2 * side, .stride = 4 * patch}},
        .y = {{side, .stride = 2 * patch}, {2 * side, .stride = 2 * patch_row}}};
    const yf_image first = yf_image_item(input->dst, input->width, input->height, memory,
                                         (size_t)(frame - frame % together));
    job->patches = input->is_qwens ? in_blocks : by_rows;
    for (int c = 0; c < 3; c++)
        job->dst.planes[c] =
            (yf_plane){first.planes[0].data, .offset = (c * together + frame % together) * plane};
}

static yf_job job_for(const model_input *input, int variant, int frame)
{
    yf_job job = {yf_image_item(input->src, 1920, 1080, memory + (size_t)frames * ROOM, frame),
                  yf_image_item(input->dst, input->width, input->height, memory, frame),
                  .filter = input->filter,
                  .normalize = {1, {0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}},
                  .flip = variant == FLIP ? YF_FLIP_HORIZONTAL : YF_FLIP_NONE};
    job.src.memory = job.dst.memory = yf_context_device(context)->memory;
    job.src.matrix = YF_MATRIX_BT709;
    job.src.range = YF_RANGE_LIMITED;
    if (variant == COLOR || variant == COLOR_BY_CLIP) { /* a clip has 8 frames */
        const int clip = variant == COLOR ? 0 : frame / 8;
        yf_color_adjust(job.color, YF_ADJUST_SATURATION, 0.5 + 0.1 * clip);
        yf_color_adjust(job.color, YF_ADJUST_CONTRAST, 1.2);
    }
    if (variant == PATCHES)
        cut_into_patches(input, frame, &job);
    return job;
}

static bool convert(void *jobs)
{
    return yf_convert(context, jobs, (size_t)frames, gpu_stream(gpu), &error) == YF_OK;
}

/* On the CPU, it is the time for which the one thread ran. */
static double time_of(yf_job *jobs)
{
    const clock_t start = clock();
    double on_gpu = 0;
    require(gpu ? gpu_time(gpu, convert, jobs, 10, &on_gpu, &error) : convert(jobs));
    return gpu ? on_gpu : (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC;
}

static void measure(const model_input *input)
{
    static yf_job jobs[VARIANTS][GPU_FRAMES];
    double least[VARIANTS];
    for (int variant = 0; variant < VARIANTS; variant++) {
        least[variant] = INFINITY;
        for (int frame = 0; frame < frames; frame++)
            jobs[variant][frame] = job_for(input, variant, frame);
    }
    for (int turn = 0; turn < (gpu ? 5 : 25) * VARIANTS; turn++)
        least[turn % VARIANTS] = fmin(least[turn % VARIANTS], time_of(jobs[turn % VARIANTS]));
    printf("%-28s %9.1f", input->name, least[PLAIN]);
    for (int variant = FLIP; variant < VARIANTS; variant++)
        printf(" %+7.1f%%", 100 * (least[variant] / least[PLAIN] - 1));
    printf("\n");
}

int main(int argc, char **argv)
{
    if (argc > 2 || (argc > 1 && argv[1][0] == '-')) {
        fputs("Usage: yuvfuse-bench-extras [DEVICE]\n", stderr);
        return 2;
    }
    require((context = yf_open(&(yf_options){argc > 1 ? argv[1] : NULL, .threads = 1}, &error)));
    if (yf_context_device(context)->memory == YF_MEMORY_DEVICE)
        require((gpu = gpu_open(context, &error)));
    frames = gpu ? GPU_FRAMES : CPU_FRAMES;
    require((memory = yf_alloc(context, 2 * (size_t)frames * ROOM, &error)));
    if (!gpu)
        memset(memory, 128, 2 * (size_t)frames * ROOM);
    printf("%s: microseconds for %d frames of 1080p\n%-28s %9s %8s %8s %8s %8s\n",
           yf_context_device(context)->description, frames, "", "plain", "flip", "color", "by clip",
           "patches");
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++)
        measure(&inputs[i]);
    yf_free(context, memory);
    if (gpu)
        gpu_close(gpu);
    yf_close(context);
    return 0;
}
