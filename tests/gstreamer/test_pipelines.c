/* The element among others, on threads of their own. */
#include "rig.h"

#define SOURCE "videotestsrc pattern=ball num-buffers=%d ! " RAW(NV12, 64, 36) " ! "
#define PATIENCE (30 * GST_SECOND)

static GstElement *playing, *under_test, *app_sink;

static void play(const char *middle, int frames)
{
    g_autofree char *description =
        g_strdup_printf(SOURCE "%s ! appsink name=sink sync=false max-buffers=2", frames, middle);
    playing = gst_object_ref_sink(gst_parse_launch(description, NULL));
    under_test = gst_bin_get_by_name(GST_BIN(playing), "ours");
    app_sink = gst_bin_get_by_name(GST_BIN(playing), "sink");
    assert_int_not_equal(gst_element_set_state(playing, GST_STATE_PLAYING),
                         GST_STATE_CHANGE_FAILURE);
}

static void shut_down(void)
{
    assert_message_on(GST_ELEMENT_BUS(playing), GST_MESSAGE_WARNING, NULL);
    gst_element_set_state(playing, GST_STATE_NULL);
    gst_clear_object(&under_test);
    gst_clear_object(&app_sink);
    gst_clear_object(&playing);
}

/* NULL at the end of the stream. */
static GstSample *pull(void)
{
    GstSample *sample = NULL;
    g_signal_emit_by_name(app_sink, "try-pull-sample", PATIENCE, &sample);
    return sample;
}

static int width_of(GstSample *sample)
{
    int width = 0;
    gst_structure_get_int(gst_caps_get_structure(gst_sample_get_caps(sample), 0), "width", &width);
    return width;
}

static void pull_until_width(int width)
{
    for (int i = 0; i < 1000; i++) {
        g_autoptr(GstSample) sample = pull();
        assert_non_null(sample);
        if (width_of(sample) == width)
            return;
    }
    fail_msg("no frame was %d wide", width);
}

static int count_to_the_end(void)
{
    int count = 0;
    for (GstSample *sample; (sample = pull()); count++)
        gst_sample_unref(sample);
    gboolean has_ended;
    g_object_get(app_sink, "eos", &has_ended, NULL);
    assert_true(has_ended);
    return count;
}

static void every_frame_comes_before_the_end_and_again_after_a_restart(NO_STATE)
{
    play("yuvfuse name=ours preset=yolo size=32x32 deinterlace=both ! queue", 10);
    assert_int_equal(count_to_the_end(), 20);
    gst_element_set_state(playing, GST_STATE_NULL);
    g_object_set(under_test, "deinterlace", NULL, NULL);
    gst_element_set_state(playing, GST_STATE_PLAYING);
    assert_int_equal(count_to_the_end(), 10);
    shut_down();
}

static void seeks_flush_and_keep_the_orientation(NO_STATE)
{
    play("taginject tags=image-orientation=rotate-90 ! queue max-size-buffers=2 ! "
         "yuvfuse name=ours deinterlace=both ! queue max-size-buffers=2",
         -1);
    pull_until_width(36);
    for (int i = 0; i < 8; i++) {
        const GstClockTime start = (GstClockTime)(i * 5 % 8) * GST_SECOND;
        assert_true(gst_element_seek(playing, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                     GST_SEEK_TYPE_SET, (gint64)start, GST_SEEK_TYPE_SET,
                                     (gint64)(start + GST_SECOND)));
        for (GstClockTime field = 0; field < 3; field++) {
            g_autoptr(GstSample) sample = pull();
            assert_int_equal(GST_BUFFER_PTS(gst_sample_get_buffer(sample)),
                             start + field * 20 * GST_MSECOND);
            assert_int_equal(width_of(sample), 36);
        }
    }
    assert_in_range(count_to_the_end(), 47, 49); /* the source may add the frame at the stop */
    shut_down();
}

static void either_side_renegotiates(NO_STATE)
{
    play("videocrop name=before ! yuvfuse name=ours ! capsfilter name=after", -1);
    g_autoptr(GstElement) before = gst_bin_get_by_name(GST_BIN(playing), "before");
    g_autoptr(GstElement) after = gst_bin_get_by_name(GST_BIN(playing), "after");
    pull_until_width(64);
    gst_util_set_object_arg(G_OBJECT(after), "caps", "video/x-raw, format=BGRx");
    g_object_set(before, "left", 5, NULL);
    pull_until_width(59);
    gst_util_set_object_arg(G_OBJECT(after), "caps", "video/x-raw, width=100");
    pull_until_width(100);
    gst_util_set_object_arg(G_OBJECT(after), "caps", "video/x-raw");
    pull_until_width(59);
    shut_down();
}

static void an_odd_crop_can_come_before_a_map(NO_STATE)
{
    play("videocrop left=3 top=3 ! yuvfuse name=ours remap=pinhole:size=61x33:camera=32,32,30,16",
         2);
    assert_int_equal(count_to_the_end(), 2);
    shut_down();
}

/* videorate needs a second frame, and the other branch takes nothing more until all have one. */
static void branches_of_a_tee_preroll(NO_STATE)
{
    play("taginject tags=image-orientation=rotate-90 ! tee name=t ! queue ! fakesink "
         "t. ! queue ! yuvfuse name=ours ! yuvfuse ! videorate",
         5);
    assert_true(count_to_the_end() >= 5);
    shut_down();
}

/* `crop` and `warp` contradict each other, so each change must reach a frame whole. */
static void properties_change_from_another_thread(NO_STATE)
{
    play("yuvfuse name=ours ! queue max-size-buffers=4", -1);
    for (int i = 0; i < 20; i++) {
        g_object_set(under_test, "crop", "1,1,20,20", "warp", NULL, "width", 10 + i, NULL);
        pull_until_width(10 + i);
        g_object_set(under_test, "warp", "1,0,0,0,1,0", "crop", NULL, "threads", 1 + i % 2, NULL);
    }
    g_object_set(under_test, "warp", NULL, "width", -1, NULL);
    pull_until_width(64);
    shut_down();
}

int test_pipelines(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_frame_comes_before_the_end_and_again_after_a_restart),
        TEST(seeks_flush_and_keep_the_orientation),
        TEST(branches_of_a_tee_preroll),
        TEST(an_odd_crop_can_come_before_a_map),
        TEST(either_side_renegotiates),
        TEST(properties_change_from_another_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
