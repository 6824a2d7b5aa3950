/* From a file to a detector's tensors, beside decoding alone and beside ffmpeg's filters. */
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <libavutil/cpu.h>
#include <libavutil/hwcontext.h>
#include <libavutil/time.h>

#include "clock.h"
#include "race.h"

enum { ROUNDS = 3 };

/* A clip is repeated until it has tenths of this many pixels, those of 1000 frames of 1080p. */
static const double pixels_to_time = 1000.0 * 1920 * 1080;

/* The two differ in their filters, but must show the same picture in the same place. */
static const double most_mean_difference = 0.02;

static char scratch[] = "/tmp/yuvfuse-bench-XXXXXX";
static char looped[64];

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

double now(void) { return (double)av_gettime_relative() / 1e6; }

static void remove_scratch(void)
{
    remove(looped);
    remove(scratch);
}

static yf_video_info probe(const char *clip)
{
    yf_video_info info;
    yf_error error;
    if (yf_probe(&(yf_input){clip}, &info, &error) != YF_OK)
        die("%s", error.message);
    return info;
}

/* Sets the race over the clip's video, repeated to `tenths` of the full length. */
static void loop_clip(struct race *race, const char *clip, int tenths)
{
    const yf_video_info info = probe(clip);
    const double pixels =
        (double)info.image.width * info.image.height * fmax((double)info.frames, 1);
    const int unit = (int)ceil(pixels_to_time / 10 / pixels);
    char command[256];
    snprintf(command, sizeof command,
             "ffmpeg -nostdin -v error -y -stream_loop %d -i \"file:$CLIP\" -map 0:V:0 -c copy %s",
             unit * tenths - 1, looped);
    if (setenv("CLIP", clip, 1) != 0 || system(command) != 0)
        die("ffmpeg cannot repeat %s", clip);
    race->clip = looped;
    race->info = probe(looped);
}

static void open_device(struct race *race, const char *name)
{
    yf_error error;
    race->context = yf_open(&(yf_options){.device = name}, &error);
    if (race->context)
        race->batch = yf_alloc(race->context, sizeof(float) * TENSOR_FLOATS * BATCH, &error);
    if (!race->batch)
        die("%s", error.message);
    const char *opened = yf_context_device(race->context)->name;
    if (!strncmp(opened, "cuda:", 5) &&
        av_hwdevice_ctx_create(&race->nvdec, AV_HWDEVICE_TYPE_CUDA, opened + 5, NULL, 0) < 0)
        die("FFmpeg cannot open %s", opened);
}

/* In a process of its own, since a peak never falls. */
static void print_peak_memory(const char *device, const char *clip, int tenths)
{
    struct race race = {.streams = 1};
    loop_clip(&race, clip, tenths);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        open_device(&race, device);
        run_ours(&race, NULL);
        _exit(EXIT_SUCCESS);
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status != 0)
        die("cannot measure the memory for %s", clip);
    printf(" %7lld %8.1f", (long long)race.info.frames, (double)usage.ru_maxrss / 1024);
}

static void check_tensors(const struct race *race)
{
    static float ours[TENSOR_FLOATS], theirs[TENSOR_FLOATS];
    run_ours(race, ours);
    first_tensor_of_chain(race, theirs);
    double mean = 0;
    for (size_t i = 0; i < TENSOR_FLOATS; i++)
        mean += fabsf(ours[i] - theirs[i]) / (double)TENSOR_FLOATS;
    if (!(mean <= most_mean_difference))
        die("our tensor differs from ffmpeg's by %.3f on average", mean);
}

static double rate_of(struct lap lap, const struct race *race, const char *contender)
{
    const int64_t expected = race->info.frames * race->streams;
    if (lap.frames != expected)
        die("%s gave %lld frames of %lld", contender, (long long)lap.frames, (long long)expected);
    return (double)lap.frames / lap.seconds;
}

static double median(double rates[ROUNDS]) { return median_of(rates, ROUNDS); }

/* On the CPU we run twice: with the default threads, and with those of `lean`. */
static void print_rates(const struct race *race, yf_context *lean)
{
    struct race leaner = *race;
    leaner.context = lean;
    double alone[ROUNDS], ours[ROUNDS], ours_lean[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        alone[i] = rate_of(run_decoding(race), race, "decoding alone");
        ours[i] = rate_of(run_ours(race, NULL), race, "yuvfuse");
        ours_lean[i] = lean ? rate_of(run_ours(&leaner, NULL), race, "yuvfuse") : 0;
    }
    const double chain = rate_of(run_chain(race), race, "ffmpeg");
    printf(" %7d %9.0f %8.0f %5.0f%% %7.0f %5.1fx", race->streams, median(alone), median(ours),
           100 * median(ours) / median(alone), chain, median(ours) / chain);
    if (lean)
        printf(" %6.0f %5.0f%%", median(ours_lean), 100 * median(ours_lean) / median(alone));
    putchar('\n');
    fflush(stdout);
}

static void print_name(const char *clip)
{
    const char *slash = strrchr(clip, '/');
    printf("%-34.34s", slash ? slash + 1 : clip);
}

static void measure_memory(const char *device, char **clips)
{
    printf("%-34s %7s %8s %7s %8s\n", "peak host memory", "frames", "MiB", "frames", "MiB");
    for (; *clips; clips++) {
        print_name(*clips);
        print_peak_memory(device, *clips, 1);
        print_peak_memory(device, *clips, 10);
        putchar('\n');
    }
}

static void measure_rates(const char *device, int only_streams, char **clips)
{
    struct race race = {0};
    open_device(&race, device);
    const yf_options few = {device, .threads = (av_cpu_count() + 3) / 4};
    yf_context *lean = race.nvdec ? NULL : yf_open(&few, NULL);
    const yf_device *opened = yf_context_device(race.context);
    printf("%s: %s\n%-34s %7s %9s %8s %6s %7s %6s%s\n", opened->name, opened->description,
           "frames a second", "streams", "decoding", "yuvfuse", "share", "ffmpeg", "ratio",
           lean ? "  with a quarter of the threads" : "");
    for (; *clips; clips++) {
        for (int streams = 1; streams <= MOST_STREAMS; streams *= MOST_STREAMS) {
            if (only_streams && streams != only_streams)
                continue;
            const int cpu_tenths =
                streams == 1 ? 6 : 2; /* so that each lap takes a second or two */
            loop_clip(&race, *clips, race.nvdec ? 10 : cpu_tenths);
            race.streams = 1;
            check_tensors(&race);
            race.streams = streams;
            print_name(*clips);
            print_rates(&race, lean);
        }
    }
    av_buffer_unref(&race.nvdec);
    yf_free(race.context, race.batch);
    yf_close(race.context);
    yf_close(lean);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"streams", required_argument, NULL, 's'},
                                            {"memory", no_argument, NULL, 'm'},
                                            {0}};
    const char *device = "auto";
    int streams = 0;
    bool is_memory = false, is_wrong = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'd')
            device = optarg;
        else if (option == 's' && (!strcmp(optarg, "1") || !strcmp(optarg, "8")))
            streams = optarg[0] - '0';
        else if (option == 'm')
            is_memory = true;
        else
            is_wrong = true;
    }
    if (is_wrong || optind == argc) {
        fprintf(stderr, "usage: %s [--device D] [--streams 1|8] [--memory] CLIP...\n", argv[0]);
        return 2;
    }
    yf_silence_ffmpeg();
    if (!mkdtemp(scratch))
        die("cannot create %s", scratch);
    snprintf(looped, sizeof looped, "%s/clip.mp4", scratch);
    atexit(remove_scratch);
    if (is_memory)
        measure_memory(device, argv + optind);
    else
        measure_rates(device, streams, argv + optind);
    return 0;
}
