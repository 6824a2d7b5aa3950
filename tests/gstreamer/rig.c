#include "rig.h"

#include <string.h>

GstHarness *harness;
static GstBus *harness_bus;
static GSList *buffers;

static void close_harness(void)
{
    g_clear_pointer(&harness, gst_harness_teardown);
    if (harness_bus)
        gst_bus_set_flushing(harness_bus, TRUE);
    gst_clear_object(&harness_bus);
}

int finish_test(NO_STATE)
{
    close_harness();
    g_clear_slist(&buffers, (GDestroyNotify)gst_buffer_unref);
    gst_task_cleanup_all(); /* a thread may still be letting go of its task */
    GList *tracers = gst_tracing_get_active_tracers();
    assert_non_null(tracers);
    GstStructure *alive = NULL;
    g_signal_emit_by_name(tracers->data, "get-live-objects", &alive);
    g_list_free_full(tracers, gst_object_unref);
    const GValue *list = gst_structure_get_value(alive, "live-objects-list");
    for (guint i = 0; i < gst_value_list_get_size(list); i++) {
        const GstStructure *leak = gst_value_get_structure(gst_value_list_get_value(list, i));
        print_error("a %s has leaked\n",
                    G_VALUE_TYPE_NAME(gst_structure_get_value(leak, "object")));
    }
    if (gst_value_list_get_size(list))
        abort(); /* the later tests would find the same */
    gst_structure_free(alive);
    return 0;
}

void open_harness(const char *description, const char *in, const char *out)
{
    close_harness();
    g_autoptr(GstElement) element = gst_object_ref_sink(gst_parse_launch(description, NULL));
    harness_bus = gst_bus_new();
    gst_element_set_bus(element, harness_bus);
    harness = gst_harness_new_with_element(element, "sink", "src");
    if (out)
        gst_harness_set_sink_caps_str(harness, out);
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    if (in)
        send_caps(in);
    gst_harness_push_event(harness, gst_event_new_segment(&segment));
}

void send_caps(const char *caps)
{
    g_autoptr(GstCaps) parsed = gst_caps_from_string(caps);
    gst_harness_push_event(harness, gst_event_new_caps(parsed));
}

void send_orientation(const char *tag)
{
    gst_harness_push_event(
        harness, gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, tag, NULL)));
}

GstBuffer *kept(GstBuffer *buffer)
{
    assert_non_null(buffer);
    buffers = g_slist_prepend(buffers, buffer);
    return buffer;
}

GstVideoInfo info_of(const char *caps)
{
    g_autoptr(GstCaps) parsed = gst_caps_from_string(caps);
    GstVideoInfo info;
    assert_true(gst_video_info_from_caps(&info, parsed));
    return info;
}

GstVideoInfo result_info(void)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    GstVideoInfo info;
    assert_true(gst_video_info_from_caps(&info, caps));
    return info;
}

GstBuffer *noise(const char *caps)
{
    const size_t size = info_of(caps).size;
    guint8 *bytes = g_malloc(size);
    guint32 state = 1;
    for (size_t i = 0; i < size; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (guint8)(state >> 24);
    }
    return kept(gst_buffer_new_wrapped(bytes, size));
}

GstBuffer *next_result(void) { return kept(gst_harness_try_pull(harness)); }

GstBuffer *convert(GstBuffer *frame)
{
    const GstFlowReturn flow = gst_harness_push(harness, gst_buffer_ref(frame));
    if (flow != GST_FLOW_OK)
        assert_message(GST_MESSAGE_ERROR, NULL);
    assert_int_equal(flow, GST_FLOW_OK);
    return next_result();
}

GstBuffer *convert_once(const char *description, const char *in, const char *out, GstBuffer *frame)
{
    open_harness(description, in, out);
    return convert(frame ? frame : noise(in));
}

void assert_caps(const char *fields)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    g_autoptr(GstCaps) wanted = gst_caps_from_string(fields);
    if (!gst_caps_is_subset(caps, wanted))
        fail_msg("the caps are %s, not %s", gst_caps_to_string(caps), fields);
}

void assert_picture_within(int codes, GstBuffer *a, GstBuffer *b)
{
    const GstVideoInfo info = result_info();
    GstVideoFrame frames[2];
    assert_true(gst_video_frame_map(&frames[0], &info, a, GST_MAP_READ));
    assert_true(gst_video_frame_map(&frames[1], &info, b, GST_MAP_READ));
    for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS(&info); c++) {
        for (ptrdiff_t y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT(&info, c); y++) {
            for (ptrdiff_t x = 0; x < GST_VIDEO_INFO_COMP_WIDTH(&info, c); x++) {
                const guint8 *at[2];
                for (int i = 0; i < 2; i++)
                    at[i] = GST_VIDEO_FRAME_COMP_DATA(&frames[i], c) +
                            y * GST_VIDEO_FRAME_COMP_STRIDE(&frames[i], c) +
                            x * GST_VIDEO_INFO_COMP_PSTRIDE(&info, c);
                if (info.finfo->depth[c] > 8 ? memcmp(at[0], at[1], 2) != 0
                                             : abs(*at[0] - *at[1]) > codes)
                    fail_msg("component %u at %td,%td is %d and %d", c, x, y, *at[0], *at[1]);
            }
        }
    }
    gst_video_frame_unmap(&frames[0]);
    gst_video_frame_unmap(&frames[1]);
}

bool shares_memory(GstBuffer *a, GstBuffer *b)
{
    return gst_buffer_peek_memory(a, 0) == gst_buffer_peek_memory(b, 0);
}

void assert_message_on(GstBus *bus, GstMessageType type, const char *text)
{
    g_autoptr(GstMessage) message =
        gst_bus_pop_filtered(bus, type == GST_MESSAGE_ERROR ? type : type | GST_MESSAGE_ERROR);
    g_autoptr(GError) error = NULL;
    if (message)
        gst_structure_get(gst_message_get_structure(message), "gerror", G_TYPE_ERROR, &error, NULL);
    if (text ? !error || GST_MESSAGE_TYPE(message) != type || !strstr(error->message, text)
             : !!error)
        fail_msg("the bus has \"%s\", not \"%s\"", error ? error->message : "", text ? text : "");
}

void assert_message(GstMessageType type, const char *text)
{
    assert_message_on(harness_bus, type, text);
}
