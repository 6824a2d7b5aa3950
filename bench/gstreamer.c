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

typedef struct contender {
    GstHarness *harness;
    GstBuffer *frames[RING];
    double times[TURNS];
} contender;

/* CUDA memory comes from the pool that the element offers, as it does in a pipeline. */
static void enter(contender *entered, const char *description, const struct race *race,
                  const guint8 *noise)
{
    g_autoptr(GstElement) element = gst_object_ref_sink(gst_parse_launch(description, NULL));
    g_autoptr(GstCaps) in = gst_caps_from_string(race->is_cuda ? CUDA FRAME : HOST FRAME);
    g_autofree char *out =
        g_strconcat(race->is_cuda ? CUDA : HOST, ", pixel-aspect-ratio=1/1, ", race->result, NULL);
    entered->harness = gst_harness_new_with_element(element, "sink", "src");
    gst_harness_set_caps(entered->harness, gst_caps_ref(in), gst_caps_from_string(out));
    g_autoptr(GstBufferPool) pool = NULL;
    if (race->is_cuda) {
        g_autoptr(GstQuery) query = gst_query_new_allocation(in, TRUE);
        gst_pad_peer_query(entered->harness->srcpad, query);
        gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
        gst_buffer_pool_set_active(pool, TRUE);
    }
    for (int i = 0; i < RING; i++) {
        if (pool)
            gst_buffer_pool_acquire_buffer(pool, &entered->frames[i], NULL);
        else
            entered->frames[i] = gst_buffer_new_allocate(NULL, FRAME_BYTES, NULL);
        gst_buffer_fill(entered->frames[i], 0, noise, FRAME_BYTES);
    }
    if (pool)
        gst_buffer_pool_set_active(pool, FALSE);
}

/* Returns its median time. */
static double leave(contender *entered)
{
    gst_harness_teardown(entered->harness);
    for (int i = 0; i < RING; i++)
        gst_buffer_unref(entered->frames[i]);
    return median_of(entered->times, TURNS);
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

static void run(const struct race *race, const guint8 *noise)
{
    contender both[2];
    enter(&both[0], race->ours, race, noise);
    enter(&both[1], race->theirs, race, noise);
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        contender *next = &both[turn % 2];
        next->times[turn / 2] =
            time_turn(next->harness, next->frames, race->is_cuda ? GPU_ROUNDS : 1);
    }
    const double ours = leave(&both[0]), theirs = leave(&both[1]);
    printf("%-37s %-36s %8.1f  %-55s %8.1f %6.2f\n", race->result, race->ours, ours, race->theirs,
           theirs, theirs / ours);
}

/* An argument of "cpu" or "cuda" runs only those rows. */
int main(int count, char **arguments)
{
    gst_init(&count, &arguments);
    gst_registry_scan_path(gst_registry_get(), PLUGIN_FOLDER);
    g_autofree char *version = gst_version_string();
    printf("%s: the median microseconds a frame of each, and their ratio\n", version);
    g_autofree guint8 *noise = g_malloc(FRAME_BYTES);
    for (size_t at = 0; at < FRAME_BYTES; at++)
        noise[at] = (guint8)g_random_int();
    g_autoptr(GstElementFactory) peer = gst_element_factory_find("cudaconvertscale");
    for (const struct race *race = races; race < races + G_N_ELEMENTS(races); race++)
        if ((count < 2 || race->is_cuda == g_str_equal(arguments[1], "cuda")) &&
            (peer || !race->is_cuda))
            run(race, noise);
    if (!peer)
        puts("cudaconvertscale is not there; it needs a GPU, NVRTC and gst-plugins-bad");
    return EXIT_SUCCESS;
}
