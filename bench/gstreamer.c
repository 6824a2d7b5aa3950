/* yuvfuse-bench-gstreamer: the element beside videoconvertscale on one thread, and beside
 * cudaconvertscale if there is a GPU. Each takes 1080p NV12, and the two take turns. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <gst/check/gstharness.h>

#include "clock.h"

#define HOST "video/x-raw"
#define CUDA "video/x-raw(memory:CUDAMemory)"
#define FRAME \
    ", format=NV12, width=1920, height=1080, framerate=30/1, colorimetry=bt709, chroma-site=mpeg2"
#define BOXED(format) "format=" #format ", width=640, height=640"
#define ON_CPU(filter, method) \
    "yuvfuse threads=1 filter=" filter, "videoconvertscale n-threads=1 method=" method
#define ON_GPU(filter) "yuvfuse filter=" filter, "cudaconvertscale add-borders=true", true

/* The ring of sources is larger than an H100's cache. */
enum { FRAME_BYTES = 1920 * 1080 * 3 / 2, RING = 24, TURNS = 9, GPU_ROUNDS = 50 };

/* Both elements add borders to keep the picture's shape. cudaconvertscale has only `linear`. */
static const struct race {
    const char *result, *ours, *theirs;
    bool is_cuda;
} races[] = {
    {BOXED(RGB), ON_CPU("nearest", "nearest-neighbour")},
    {BOXED(RGB), ON_CPU("linear", "bilinear")},
    {BOXED(RGB), ON_CPU("linear-aa", "bilinear2")},
    {BOXED(RGB), ON_CPU("cubic-aa", "catrom")},
    {BOXED(RGB), ON_CPU("lanczos-aa", "lanczos")},
    {"format=NV12, width=1280, height=720", ON_CPU("linear", "bilinear")},
    {"format=BGRx, width=1920, height=1080", ON_CPU("linear", "bilinear")},
    {BOXED(RGB), ON_GPU("linear")},
    {BOXED(RGBP), ON_GPU("linear")},
    {BOXED(RGBA), ON_GPU("linear")},
    {BOXED(RGB), ON_GPU("linear-aa")},
    {"format=NV12, width=1280, height=720", ON_GPU("linear")},
    {"format=BGRx, width=1920, height=1080", ON_GPU("linear")},
};

static GstBuffer *convert(GstHarness *harness, GstBuffer *frame)
{
    const GstFlowReturn flow = gst_harness_push(harness, gst_buffer_ref(frame));
    if (flow != GST_FLOW_OK) {
        fprintf(stderr, "yuvfuse-bench-gstreamer: a frame failed: %s\n", gst_flow_get_name(flow));
        exit(EXIT_FAILURE);
    }
    return gst_harness_pull(harness);
}

static GstHarness *open_harness(const char *description, const char *in, const char *out,
                                GstContext *context)
{
    g_autoptr(GstElement) element = gst_object_ref_sink(gst_parse_launch(description, NULL));
    if (context)
        gst_element_set_context(element, context);
    GstHarness *harness = gst_harness_new_with_element(element, "sink", "src");
    gst_harness_set_caps_str(harness, in, out);
    return harness;
}

/* Reading the last result waits for the GPU to finish. */
static double time_turn(GstHarness *harness, GstBuffer **frames, int rounds)
{
    const double start = now_in_microseconds();
    for (int i = 1; i <= rounds * RING; i++) {
        g_autoptr(GstBuffer) result = convert(harness, frames[i % RING]);
        guint8 byte;
        if (i == rounds * RING)
            gst_buffer_extract(result, 0, &byte, 1);
    }
    return (now_in_microseconds() - start) / (rounds * RING);
}

static void run(const struct race *race, GstBuffer **frames, GstContext *context)
{
    g_autofree char *out =
        g_strconcat(race->is_cuda ? CUDA : HOST, ", pixel-aspect-ratio=1/1, ", race->result, NULL);
    const char *in = race->is_cuda ? CUDA FRAME : HOST FRAME;
    GstHarness *harnesses[] = {open_harness(race->ours, in, out, context),
                               open_harness(race->theirs, in, out, context)};
    double times[2][TURNS];
    for (int turn = 0; turn < 2 * TURNS; turn++)
        times[turn % 2][turn / 2] =
            time_turn(harnesses[turn % 2], frames, race->is_cuda ? GPU_ROUNDS : 1);
    const double ours = median_of(times[0], TURNS), theirs = median_of(times[1], TURNS);
    printf("%-37s %-36s %8.1f  %-55s %8.1f %6.2f\n", race->result, race->ours, ours, race->theirs,
           theirs, theirs / ours);
    gst_harness_teardown(harnesses[0]);
    gst_harness_teardown(harnesses[1]);
}

static void run_all(bool is_cuda, GstBuffer **frames, GstContext *context)
{
    for (size_t i = 0; i < G_N_ELEMENTS(races); i++)
        if (races[i].is_cuda == is_cuda)
            run(&races[i], frames, context);
}

static void run_on_gpu(GstBuffer **frames)
{
    GstHarness *upload = open_harness("cudaupload", HOST FRAME, CUDA, NULL);
    GstBuffer *uploaded[RING];
    for (int i = 0; i < RING; i++)
        uploaded[i] = convert(upload, frames[i]);
    g_autoptr(GstQuery) query = gst_query_new_context("gst.cuda.context");
    GstContext *context = NULL;
    gst_pad_peer_query(upload->sinkpad, query);
    gst_query_parse_context(query, &context);
    run_all(true, uploaded, context);
    for (int i = 0; i < RING; i++)
        gst_buffer_unref(uploaded[i]);
    gst_harness_teardown(upload);
}

/* An argument of "cpu" or "cuda" runs only those rows. */
int main(int count, char **arguments)
{
    gst_init(&count, &arguments);
    gst_registry_scan_path(gst_registry_get(), PLUGIN_FOLDER);
    g_autofree char *version = gst_version_string();
    printf("%s: the median microseconds a frame of each, and their ratio\n", version);
    GstBuffer *frames[RING];
    for (int i = 0; i < RING; i++) {
        guint32 *words = g_malloc(FRAME_BYTES);
        for (size_t at = 0; at < FRAME_BYTES / sizeof *words; at++)
            words[at] = g_random_int();
        frames[i] = gst_buffer_new_wrapped(words, FRAME_BYTES);
    }
    g_autoptr(GstElementFactory) peer = gst_element_factory_find("cudaconvertscale");
    if (g_strcmp0(arguments[1], "cuda") != 0)
        run_all(false, frames, NULL);
    if (!peer)
        puts("cudaconvertscale is not there; it needs a GPU, NVRTC and gst-plugins-bad");
    else if (g_strcmp0(arguments[1], "cpu") != 0)
        run_on_gpu(frames);
    for (int i = 0; i < RING; i++)
        gst_buffer_unref(frames[i]);
    return EXIT_SUCCESS;
}
