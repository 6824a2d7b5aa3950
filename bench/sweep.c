/* yuvfuse-bench-sweep: looks for slow corners. It times every kind of job between the usual
 * formats, aligned and not, and then shows how time grows with the pixels and with the batch. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yuvfuse/yuvfuse.h>

#include "clock.h"
#include "workloads.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { MOST_JOBS = 1024, SHOWN = 20, NOISE_BYTES = 64 << 20 };

static const char *const sources[] = {
    "nv12",    "p010le",      "nv16",    "yuv420p", "yuv420p10le", "yuv422p", "yuv422p10le",
    "yuv444p", "yuv444p16le", "yuyv422", "gray",    "rgb24",       "rgba",    "gbrp"};
static const char *const destinations[] = {"rgb24",       "bgra",        "rgb_chw_u8",
                                           "rgb_chw_f16", "rgb_chw_f32", "rgbf32le",
                                           "nv12",        "p010le",      "yuv420p"};

typedef struct kind {
    const char *name;
    yf_job job; /* a size of 0 is 1080p */
} kind;

#define SIZE(w, h) .width = (w), .height = (h)
#define TURNED .src.orientation = YF_TURN_90
#define PQ .src.transfer = YF_TRANSFER_PQ, .tonemap = YF_TONEMAP_SDR
#define LETTERBOX .dst = {SIZE(608, 608)}, .fit = YF_FIT_LETTERBOX, .filter = YF_FILTER_LINEAR
#define WARP(lean) .warp = {{0.9, 0.1, 20, -0.1, 0.9, 150, lean, 0, 1}, YF_DST_TO_SRC}

static const kind kinds[] = {
    {"same size"},
    {"interlaced", {.src.fields = YF_TOP_FIELD_FIRST}},
    {"turned", {TURNED, .dst = {SIZE(1080, 1920)}}},
    {"tone mapped", {PQ}},
    {"608 nearest", {.dst = {SIZE(608, 342)}, .filter = YF_FILTER_NEAREST}},
    {"608 letterbox", {LETTERBOX}},
    {"608 letterbox turned", {LETTERBOX, TURNED}},
    {"224 linear-aa", {.dst = {SIZE(224, 224)}}},
    {"224 linear-aa turned", {.dst = {SIZE(224, 224)}, TURNED}},
    {"224 linear-aa tone mapped", {.dst = {SIZE(224, 224)}, PQ}},
    {"224 cubic-aa", {.dst = {SIZE(224, 224)}, .filter = YF_FILTER_CUBIC_AA}},
    {"32 linear-aa", {.dst = {SIZE(32, 32)}}},
    {"720p linear-aa", {.dst = {SIZE(1280, 720)}}},
    {"720p area", {.dst = {SIZE(1280, 720)}, .filter = YF_FILTER_AREA}},
    {"720p lanczos-aa", {.dst = {SIZE(1280, 720)}, .filter = YF_FILTER_LANCZOS_AA}},
    {"from 540p linear", {.src = {SIZE(960, 540)}}},
    {"from 540p cubic", {.src = {SIZE(960, 540)}, .filter = YF_FILTER_CUBIC}},
    {"affine", {WARP(0)}},
    {"affine cubic", {WARP(0), .filter = YF_FILTER_CUBIC}},
    {"perspective", {WARP(1e-5)}},
};

/* Odd sides are a pixel shorter, in rows without gaps. Unaligned images begin a sample late, and
 * their rows are a sample apart. */
enum { ALIGNED, ODD, UNALIGNED, FORMS };

typedef struct result {
    double microseconds[FORMS], bytes; /* of one job */
    char name[80];
} result;

static yf_context *context;
static yf_error error;
static uint8_t *memory[2];
static size_t room; /* on each side; larger than any cache */
static int usual_jobs, calls_in_a_row;
static double copy_rate; /* bytes read and written in a microsecond */

static void require(bool succeeded)
{
    if (!succeeded) {
        fprintf(stderr, "yuvfuse-bench-sweep: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

/* Completes an image, and gives it the next stretch of a side's memory. */
static void place(yf_image *image, const char *format, int side, int form)
{
    static size_t used[2];
    image->format = yf_format_by_name(format);
    image->height = (image->width ? image->height : 1080) - (form == ODD);
    image->width = (image->width ? image->width : 1920) - (form == ODD);
    image->matrix = YF_MATRIX_BT709;
    image->range = YF_RANGE_LIMITED;
    image->memory = yf_context_device(context)->memory;

    const yf_format_info *info = yf_format_describe(image->format);
    const int64_t gap = form == UNALIGNED ? (info->depth + 7) / 8 : 0;
    const size_t bytes = yf_image_size(image->format, image->width + 2, image->height + 2);
    size_t offset = (used[side] + bytes > room ? 0 : used[side]) + (size_t)gap;
    for (int p = 0; p < info->planes; p++) {
        const int64_t pitch = yf_plane_row_bytes(image->format, p, image->width) + gap;
        image->planes[p] = (yf_plane){memory[side] + offset, pitch};
        offset += (size_t)pitch * (size_t)yf_plane_rows(image->format, p, image->height);
    }
    used[side] = (offset + 255) / 256 * 256;
}

static yf_job next_job(const kind *k, const char *from, const char *to, int form)
{
    yf_job job = k->job;
    place(&job.src, from, 0, form);
    place(&job.dst, to, 1, form);
    return job;
}

/* Microseconds a job, in the best of three turns, or in one long one, after a call to warm up. */
static double time_jobs(const kind *k, const char *from, const char *to, int form, int count)
{
    static yf_job jobs[MOST_JOBS];
    double best = INFINITY, timed = 0;
    for (int turn = 0; turn < 4 && timed < 2000; turn++) {
        const int calls = turn ? calls_in_a_row : 1;
        const double start = now_in_microseconds();
        for (int call = 0; call < calls; call++) {
            for (int i = 0; i < count; i++)
                jobs[i] = next_job(k, from, to, form);
            require(!yf_convert(context, jobs, count, NULL, &error));
        }
        require(!yf_wait(context, NULL, &error));
        if (turn) {
            const double taken = now_in_microseconds() - start;
            best = fmin(best, taken / count / calls);
            timed += taken;
        }
    }
    return best;
}

/* Only deep sources are HDR, and only subsampled rows make fields matter. */
static bool makes_sense(const kind *k, const char *from)
{
    const yf_format_info *info = yf_format_describe(yf_format_by_name(from));
    return (!k->job.tonemap || info->depth > 8) && (!k->job.src.fields || info->chroma_shift_y);
}

static double slowness(const result *r) { return r->microseconds[ALIGNED] * copy_rate / r->bytes; }

static double awkwardness(const result *r)
{
    return fmax(r->microseconds[ODD], r->microseconds[UNALIGNED]) / r->microseconds[ALIGNED];
}

static double (*sort_key)(const result *);

static int by_key(const void *first, const void *second)
{
    const double a = sort_key(first), b = sort_key(second);
    return (a < b) - (a > b);
}

static void sort_worst_first(result *results, size_t count, double (*key)(const result *))
{
    sort_key = key;
    qsort(results, count, sizeof *results, by_key);
}

static void print_spread(result *results, size_t count, double (*key)(const result *))
{
    sort_worst_first(results, count, key);
    printf("  %6.2f %6.2f %6.2f", key(results + count - 1), key(results + count / 2), key(results));
}

static void print_worst(const char *title, result *results, size_t count, size_t shown,
                        double (*key)(const result *))
{
    sort_worst_first(results, count, key);
    printf("\n%s\n%9s %9s %9s %7s\n", title, "aligned", "odd", "unaligned", "copies");
    for (const result *r = results; r < results + count && r < results + shown; r++)
        printf("%9.2f %9.2f %9.2f %7.2f  %s\n", r->microseconds[ALIGNED], r->microseconds[ODD],
               r->microseconds[UNALIGNED], slowness(r), r->name);
}

static size_t time_kind(const kind *k, const char *words, result *results)
{
    result *r = results;
    for (size_t i = 0; i < COUNT(sources) * COUNT(destinations); i++) {
        const char *from = sources[i / COUNT(destinations)];
        const char *to = destinations[i % COUNT(destinations)];
        snprintf(r->name, sizeof r->name, "%s to %s, %s", from, to, k->name);
        if (!strstr(r->name, words) || !makes_sense(k, from))
            continue;
        const yf_job job = next_job(k, from, to, ALIGNED);
        r->bytes = (double)job_least_bytes(&job);
        for (int form = 0; form < FORMS; form++)
            r->microseconds[form] = time_jobs(k, from, to, form, usual_jobs);
        r++;
    }
    return (size_t)(r - results);
}

/* With `words`, which may be empty, it lists every job that has them in its name. */
static void sweep(const char *words)
{
    static result results[COUNT(kinds) * COUNT(sources) * COUNT(destinations) + 1];
    size_t total = 0;
    printf("The best, the median and the worst pair of formats. A copy moves the least bytes that\n"
           "the job must.\n%-26s  %20s  %20s\n",
           "", "time in copies", "awkward over aligned");
    for (const kind *k = kinds; k < kinds + COUNT(kinds); k++) {
        const size_t found = time_kind(k, words ? words : "", results + total);
        if (found) {
            printf("%-26s", k->name);
            print_spread(results + total, found, slowness);
            print_spread(results + total, found, awkwardness);
            printf("\n");
        }
        total += found;
    }
    print_worst("The slowest, in microseconds a frame:", results, total, words ? total : SHOWN,
                slowness);
    if (!words)
        print_worst("Those that mind most being odd or unaligned:", results, total, SHOWN,
                    awkwardness);
}

static void show_growth(void)
{
    printf("\nNanoseconds a pixel, from NV12 to RGB24 and to fp16 of a third the size:\n");
    for (int height = 540; height <= 4320; height *= 2) {
        const yf_image frame = {SIZE(height / 9 * 16, height)};
        const kind same = {"", {frame, frame}};
        const kind third = {"", {frame, {SIZE(frame.width / 3, height / 3)}}};
        const double pixels = 1e-3 * frame.width * height;
        printf("%8dp %8.4f %8.4f\n", height,
               time_jobs(&same, "nv12", "rgb24", ALIGNED, usual_jobs) / pixels,
               time_jobs(&third, "nv12", "rgb_chw_f16", ALIGNED, usual_jobs) / pixels);
    }
    printf("\nMicroseconds a frame, from 1080p NV12 to 224x224 fp16, by the jobs in a call:\n");
    const kind small = {"", {.dst = {SIZE(224, 224)}}};
    for (int jobs = 1; jobs <= MOST_JOBS; jobs *= 4)
        printf("%9d %8.2f\n", jobs, time_jobs(&small, "nv12", "rgb_chw_f16", ALIGNED, jobs));
}

static void fill_with_noise(void)
{
    uint8_t *noise = malloc(NOISE_BYTES);
    require(noise);
    for (size_t i = 0; i < NOISE_BYTES; i++)
        noise[i] = (uint8_t)(i * i * 0x9e3779b97f4a7c15 >> 56);
    for (size_t done = 0; done < room; done += NOISE_BYTES)
        require(!yf_copy(context, memory[0] + done, noise, NOISE_BYTES, NULL, &error));
    free(noise);
}

static void measure_copy_rate(size_t piece)
{
    for (int turn = 0; turn < 3; turn++) {
        const double start = now_in_microseconds();
        for (size_t done = 0; done < room; done += piece)
            require(!yf_copy(context, memory[1] + done, memory[0] + done, piece, NULL, &error));
        copy_rate = fmax(copy_rate, 2.0 * (double)room / (now_in_microseconds() - start));
    }
}

int main(int argc, char **argv)
{
    if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
        fputs("Usage: yuvfuse-bench-sweep [DEVICE [WORDS]]\nWith WORDS, such as 'nv12 to', only "
              "such jobs run, and all are listed.\n",
              stderr);
        return 2;
    }
    require((context = yf_open(&(yf_options){argv[1], .threads = 1}, &error)));
    const yf_device *device = yf_context_device(context);
    const bool on_gpu = device->memory != YF_MEMORY_HOST;
    room = (size_t)NOISE_BYTES * (on_gpu ? 16 : 10);
    usual_jobs = on_gpu ? 32 : 1;
    calls_in_a_row = on_gpu ? 4 : 1;
    require((memory[0] = yf_alloc(context, room, &error)) &&
            (memory[1] = yf_alloc(context, room, &error)));
    fill_with_noise();
    measure_copy_rate(on_gpu ? room : 4 << 20);
    printf("%s: %s; a copy moves %.0f GB/s\n", device->name, device->description, copy_rate / 1e3);
    sweep(argc > 2 ? argv[2] : NULL);
    if (argc < 3 || !argv[2][0])
        show_growth();
    yf_free(context, memory[0]);
    yf_free(context, memory[1]);
    yf_close(context);
    return 0;
}
