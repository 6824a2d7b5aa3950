/* CUDA memory, on a GPU or on the stand-in for its driver. If YF_TEST_CLIP names an MP4 file of
 * H.264, frames are taken from nvh264dec too. */
#include <dlfcn.h>
#include <string.h>

#include "../../gstreamer/cuda.h"
#include "rig.h"

#define CUDA "video/x-raw(" CUDA_FEATURE ")"
#define FRAME ", framerate=25/1, format=NV12, width=64, height=36"
#define HOST_FRAME "video/x-raw" FRAME
#define CUDA_FRAME CUDA FRAME

/* ---- Watching the driver. All who use it find its functions by dlsym, which this replaces. ----
 */

typedef struct driver_calls {
    int copies, waits, launches;
    void *stream, *context; /* of the last launch */
} driver_calls;

static _Thread_local driver_calls calls;
static int (*copy_rows_now)(const void *);
static int (*copy_rows)(const void *, void *), (*copy_bytes)(void *, void *, size_t, void *),
    (*wait_for)(void *), (*current_context)(void **),
    (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
              void **, void **);

static int count_rows(const void *rows, void *stream)
{
    return calls.copies++, copy_rows(rows, stream);
}
static int count_rows_now(const void *rows) { return calls.copies++, copy_rows_now(rows); }
static int count_wait(void *stream) { return calls.waits++, wait_for(stream); }

static int count_copy(void *to, void *from, size_t size, void *stream)
{
    return calls.copies++, copy_bytes(to, from, size, stream);
}

static int count_launch(void *kernel, unsigned x, unsigned y, unsigned z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared, void *stream,
                        void **arguments, void **extra)
{
    calls.launches++;
    calls.stream = stream;
    current_context(&calls.context);
    return launch(kernel, x, y, z, block_x, block_y, block_z, shared, stream, arguments, extra);
}

__attribute__((visibility("default"))) void *dlsym(void *restrict handle, const char *restrict name)
{
    static const struct {
        const char *name;
        void **real, *counter;
    } watched[] = {{"cuMemcpy2DAsync_v2", (void **)&copy_rows, count_rows},
                   {"cuMemcpy2D_v2", (void **)&copy_rows_now, count_rows_now},
                   {"cuMemcpyAsync", (void **)&copy_bytes, count_copy},
                   {"cuStreamSynchronize", (void **)&wait_for, count_wait},
                   {"cuLaunchKernel", (void **)&launch, count_launch}};
    void *(*find)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    void *found = find(handle, name);
    for (size_t i = 0; found && i < G_N_ELEMENTS(watched); i++) {
        if (!strcmp(name, watched[i].name)) {
            current_context = find(handle, "cuCtxGetCurrent");
            *watched[i].real = found;
            return watched[i].counter;
        }
    }
    return found;
}

/* ---- Frames on the GPU ---- */

static const char *clip;
static GstObject *(*new_context)(guint gpu);
static bool has_streams;

static GstBufferPool *pool_in(GstObject *context, const char *caps)
{
    g_autoptr(GstCaps) parsed = gst_caps_from_string(caps);
    GstBufferPool *pool = new_cuda_pool(context);
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, parsed, (guint)info_of(caps).size, 0, 0);
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    GstMiniObject *stream = new_cuda_stream(context);
    suggest_cuda_stream(config, stream);
    gst_clear_mini_object(&stream);
    assert_true(gst_buffer_pool_set_config(pool, config));
    return pool;
}

/* The noise of HOST_FRAME, in a new context and stream. */
static GstBuffer *uploaded(void)
{
    g_autoptr(GstObject) context = new_context(0);
    g_autoptr(GstBufferPool) pool = pool_in(context, CUDA_FRAME);
    GstBuffer *buffer;
    assert_true(gst_buffer_pool_set_active(pool, TRUE));
    assert_int_equal(gst_buffer_pool_acquire_buffer(pool, &buffer, NULL), GST_FLOW_OK);
    gst_buffer_pool_set_active(pool, FALSE);
    const GstVideoInfo info = info_of(HOST_FRAME);
    GstVideoFrame src, dst;
    assert_true(gst_video_frame_map(&src, &info, noise(HOST_FRAME), GST_MAP_READ));
    assert_true(gst_video_frame_map(&dst, &info, buffer, GST_MAP_WRITE));
    gst_video_frame_copy(&dst, &src);
    gst_video_frame_unmap(&src);
    gst_video_frame_unmap(&dst);
    GstMapInfo map;
    assert_true(gst_buffer_map(buffer, &map, GST_MAP_READ | CUDA_MAP));
    gst_buffer_unmap(buffer, &map);
    return kept(buffer);
}

/* One launch and no copy, in the context of the input, and on its stream with no wait. */
static void assert_worked_in_place(driver_calls made, GstBuffer *input, GstBuffer *result)
{
    GstMiniObject *stream = cuda_stream_of(input);
    assert_int_equal(made.launches, 1);
    assert_int_equal(made.copies, 0);
    assert_ptr_equal(made.context, cuda_context_handle(cuda_context_of(input)));
    assert_ptr_equal(cuda_context_of(result), cuda_context_of(input));
    assert_int_equal(made.waits, !has_streams);
    if (has_streams) {
        assert_ptr_equal(made.stream, cuda_stream_handle(stream));
        assert_ptr_equal(cuda_stream_of(result), stream);
    }
}

/* ---- Tests ---- */

#define BOXED "yuvfuse size=32x32 fit=letterbox format=rgb24"

static void frames_are_converted_where_they_lie(NO_STATE)
{
    GstBuffer *expected = convert_once(BOXED " device=cuda", HOST_FRAME, NULL, NULL);
    open_harness(BOXED, CUDA_FRAME, NULL);
    for (int context = 0; context < 2; context++) {
        GstBuffer *frame = uploaded();
        convert(frame);
        calls = (driver_calls){0};
        GstBuffer *result = convert(frame);
        assert_worked_in_place(calls, frame, result);
        assert_caps(CUDA ", format=RGB, width=32, height=32");
        assert_same_picture(result, expected);
        assert_int_equal(calls.copies, 1); /* which shows that a copy would have been seen */
    }
    GstBuffer *frame = uploaded();
    assert_true(shares_memory(frame, convert_once("yuvfuse", CUDA_FRAME, NULL, frame)));
}

static void tensors_stay_on_the_gpu_unless_downstream_is_on_the_host(NO_STATE)
{
    const char *element = "yuvfuse preset=yolo size=20x12 device=cuda";
    float expected[3 * 12 * 20];
    gst_buffer_extract(convert_once(element, HOST_FRAME, NULL, NULL), 0, expected, sizeof expected);
    GstBuffer *frame = uploaded();
    for (int on_host = 0; on_host < 2; on_host++) {
        convert_once(element, CUDA_FRAME, on_host ? "other/tensors" : NULL, frame);
        calls = (driver_calls){0};
        GstBuffer *result = convert(frame);
        if (!on_host)
            assert_worked_in_place(calls, frame, result);
        assert_caps(on_host ? "other/tensors" : "other/tensors(" CUDA_FEATURE ")");
        assert_int_equal(gst_buffer_get_size(result), sizeof expected);
        assert_int_equal(gst_buffer_memcmp(result, 0, expected, sizeof expected), 0);
    }
}

static void every_format_that_is_offered_can_be_allocated(NO_STATE)
{
    GstBuffer *frame = uploaded();
    open_harness("yuvfuse size=18x10", CUDA_FRAME, NULL);
    g_autoptr(GstCaps) offered = gst_pad_get_pad_template_caps(GST_PAD_PEER(harness->sinkpad));
    const GValue *formats = gst_structure_get_value(gst_caps_get_structure(offered, 1), "format");
    for (guint i = 0; i < gst_value_list_get_size(formats); i++) {
        GstBuffer *results[2];
        for (int is_cuda = 0; is_cuda < 2; is_cuda++) {
            g_autofree char *caps = g_strconcat(
                is_cuda ? CUDA : "video/x-raw",
                ", format=", g_value_get_string(gst_value_list_get_value(formats, i)), NULL);
            gst_harness_set_sink_caps_str(harness, caps);
            gst_harness_push_upstream_event(harness, gst_event_new_reconfigure());
            results[is_cuda] = convert(frame);
        }
        assert_same_picture(results[0], results[1]);
    }
}

static void the_cpu_can_take_cuda_memory(NO_STATE)
{
    GstBuffer *expected = convert_once(BOXED, HOST_FRAME, NULL, NULL), *frame = uploaded();
    calls = (driver_calls){0};
    assert_same_picture(convert_once(BOXED " device=cpu", CUDA_FRAME, CUDA, frame), expected);
    assert_int_equal(calls.launches, 0);
}

static GstPadProbeReturn offer_pool(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *probe,
                                    gpointer pool)
{
    if (GST_QUERY_TYPE(probe->data) != GST_QUERY_ALLOCATION)
        return GST_PAD_PROBE_OK;
    gst_query_add_allocation_pool(probe->data, pool, 0, 0, 0);
    return GST_PAD_PROBE_HANDLED;
}

static void the_pool_of_downstream_is_filled_on_its_stream(NO_STATE)
{
    GstBuffer *expected = convert_once(BOXED " device=cuda", HOST_FRAME, NULL, NULL);
    GstBuffer *frame = uploaded();
    for (int from_host = 0; from_host < 2; from_host++) {
        GstBufferPool *pool = pool_in(cuda_context_of(frame), CUDA_FRAME);
        open_harness(BOXED, CUDA_FRAME, CUDA);
        gst_pad_add_probe(harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_pool, pool,
                          gst_object_unref);
        if (from_host)
            send_caps(HOST_FRAME);
        GstBuffer *result = convert(from_host ? noise(HOST_FRAME) : frame);
        assert_ptr_equal(result->pool, pool);
        if (has_streams)
            assert_ptr_equal(calls.stream, cuda_stream_handle(cuda_stream_of(result)));
        assert_same_picture(result, expected);
    }
}

static void upstream_is_offered_a_pool_that_needs_no_wait(NO_STATE)
{
    open_harness(BOXED, CUDA_FRAME, NULL);
    g_autoptr(GstCaps) caps = gst_caps_from_string(CUDA_FRAME);
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    g_autoptr(GstBufferPool) pool = NULL;
    GstBuffer *frame;
    assert_true(gst_pad_peer_query(harness->srcpad, query));
    gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
    assert_true(gst_buffer_pool_set_active(pool, TRUE));
    assert_int_equal(gst_buffer_pool_acquire_buffer(pool, &frame, NULL), GST_FLOW_OK);
    gst_buffer_pool_set_active(pool, FALSE);
    convert(kept(frame));
    calls = (driver_calls){0};
    GstBuffer *result = convert(frame);
    assert_worked_in_place(calls, frame, result);
}

static void host_frames_go_to_one_context_for_the_pipeline(NO_STATE)
{
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(
        gst_parse_launch("videotestsrc ! " HOST_FRAME " ! yuvfuse ! " CUDA " ! fakesink name=a "
                         "videotestsrc name=late ! " HOST_FRAME " ! yuvfuse ! " CUDA
                         " ! fakesink name=b async=false",
                         NULL));
    g_autoptr(GstElement) late = gst_bin_get_by_name(GST_BIN(pipeline), "late");
    GstObject *contexts[2];
    gst_element_set_locked_state(late, TRUE);
    gst_element_set_state(pipeline, GST_STATE_PAUSED);
    for (int i = 0; i < 2; i++) {
        g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), i ? "b" : "a");
        g_autoptr(GstSample) sample = NULL;
        gst_element_set_state(late, i ? GST_STATE_PAUSED : GST_STATE_NULL);
        for (int waited = 0;
             waited < 30000 && (g_object_get(sink, "last-sample", &sample, NULL), !sample);
             waited++)
            g_usleep(1000);
        assert_non_null(sample);
        contexts[i] = cuda_context_of(gst_sample_get_buffer(sample));
    }
    assert_true(contexts[0] && contexts[0] == contexts[1]);
    gst_element_set_locked_state(late, FALSE);
    gst_element_set_state(pipeline, GST_STATE_NULL);
}

static void host_memory_under_cuda_caps_is_an_error(NO_STATE)
{
    open_harness(BOXED, CUDA_FRAME, NULL);
    assert_int_equal(gst_harness_push(harness, gst_buffer_ref(noise(HOST_FRAME))), GST_FLOW_ERROR);
    assert_message(GST_MESSAGE_ERROR, "but a buffer has other memory");
}

typedef struct decoding {
    GstBuffer *input;
    int frames;
} decoding;

/* The first frames load the kernel and fill the pool. */
static GstPadProbeReturn watch_frame(GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
    decoding *seen = data;
    if (GST_PAD_IS_SINK(pad)) {
        gst_buffer_replace(&seen->input, probe->data);
        calls = (driver_calls){0};
    } else if (seen->frames++ > 2) {
        assert_worked_in_place(calls, seen->input, probe->data);
    }
    return GST_PAD_PROBE_OK;
}

static void nothing_is_copied_after_nvh264dec(NO_STATE)
{
    if (!clip)
        skip();
    g_autofree char *description =
        g_strdup_printf("filesrc location=\"%s\" ! qtdemux ! h264parse ! nvh264dec ! yuvfuse "
                        "name=ours preset=yolo ! fakesink",
                        clip);
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_parse_launch(description, NULL));
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), "ours");
    decoding seen = {0};
    for (GList *pad = element->pads; pad; pad = pad->next)
        gst_pad_add_probe(pad->data, GST_PAD_PROBE_TYPE_BUFFER, watch_frame, &seen, NULL);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    gst_clear_buffer(&seen.input);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    assert_int_equal(GST_MESSAGE_TYPE(end), GST_MESSAGE_EOS);
    assert_true(seen.frames > 10);
}

int test_cuda(void)
{
    const struct CMUnitTest tests[] = {
        TEST(frames_are_converted_where_they_lie),
        TEST(tensors_stay_on_the_gpu_unless_downstream_is_on_the_host),
        TEST(every_format_that_is_offered_can_be_allocated),
        TEST(the_cpu_can_take_cuda_memory),
        TEST(the_pool_of_downstream_is_filled_on_its_stream),
        TEST(upstream_is_offered_a_pool_that_needs_no_wait),
        TEST(host_frames_go_to_one_context_for_the_pipeline),
        TEST(host_memory_under_cuda_caps_is_an_error),
        TEST(nothing_is_copied_after_nvh264dec),
    };
    yf_error error;
    if (!load_cuda(&error)) {
        print_message("%s\n", error.message);
        return 77;
    }
    void *module = dlopen("libgstcuda-1.0.so.0", RTLD_NOW);
    new_context = dlsym(module, "gst_cuda_context_new");
    has_streams = dlsym(module, "gst_cuda_stream_new");
    clip = g_getenv("YF_TEST_CLIP");

    /* The library keeps its one allocator for ever. */
    GstAllocator *allocator = gst_allocator_find("gst.cuda.memory");
    GST_OBJECT_FLAG_SET(allocator, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
