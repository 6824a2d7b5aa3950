/* Negotiation, properties and errors. */
#include <string.h>

#include <yuvfuse/settings.h>

#include "rig.h"

#define SMALL RAW(NV12, 64, 36) ", colorimetry=bt709"
#define WOVEN SMALL ", interlace-mode=interleaved, field-order=bottom-field-first"
#define WIDE_PIXELS RAW(I420, 48, 36) ", pixel-aspect-ratio=4/3"
#define HDR RAW(P010_10LE, 64, 36) ", colorimetry=bt2100-pq, content-light-level=(string)600:100"
#define VIDEO "video/x-raw, "
#define TENSOR "other/tensors, "

static void caps_follow_the_settings_and_downstream(NO_STATE)
{
    static const struct {
        const char *properties, *in, *out, *result;
    } cases[] = {
        {"", SMALL, VIDEO "format=RGB", RAW(RGB, 64, 36) ", pixel-aspect-ratio=1/1"},
        {"", SMALL, VIDEO "format={GRAY8, RGB, Y444, I420}",
         RAW(I420, 64, 36) ", colorimetry=bt709"},
        {"", SMALL, VIDEO "format={RGBA, RGB}", RAW(RGB, 64, 36)},
        {"", RAW(BGRA, 8, 8), VIDEO "format={NV12, RGB, RGBA}", RAW(RGBA, 8, 8)},
        {"", RAW(RGB, 8, 8), VIDEO "format={GRAY8, NV12, Y444}", RAW(Y444, 8, 8)},
        {"", HDR, VIDEO "format={NV12, I420_10LE}",
         VIDEO "format=I420_10LE, colorimetry=bt2100-pq"},
        {"format=yuv420p", SMALL, NULL, RAW(I420, 64, 36)},
        {"format=p010le", SMALL, NULL, RAW(P010_10LE, 64, 36)},
        {"width=32", RAW(YV12, 64, 36), NULL, RAW(YV12, 32, 18)},
        {"plane=1", RAW(I420, 64, 36), NULL, RAW(GRAY8, 32, 18)},

        /* Sizes, and the shape of the picture. */
        {"", SMALL, VIDEO "width=32", RAW(NV12, 32, 18) ", pixel-aspect-ratio=1/1"},
        {"", SMALL, VIDEO "width=32, height=32", VIDEO "pixel-aspect-ratio=16/9"},
        {"", SMALL, VIDEO "width=43, height=24", VIDEO "pixel-aspect-ratio=1/1"},
        {"", SMALL, VIDEO "width=[1, 48], height=[1, 18]", RAW(NV12, 32, 18)},
        {"", SMALL, VIDEO "width=[96, 200]", RAW(NV12, 96, 54)},
        {"", SMALL, VIDEO "width=[10, 100, 10]", RAW(NV12, 60, 34)},
        {"", SMALL, VIDEO "width={8, 48, 640}", RAW(NV12, 48, 27)},
        {"", SMALL, VIDEO "width=32, height=32, pixel-aspect-ratio=[1/2, 3/2]",
         VIDEO "pixel-aspect-ratio=3/2"},
        {"fit=cover", SMALL, VIDEO "width=32, height=32", VIDEO "pixel-aspect-ratio=1/1"},
        {"size=32x32", SMALL, NULL, RAW(NV12, 32, 32) ", pixel-aspect-ratio=1/1"},
        {"size=32x32 height=8", SMALL, NULL, RAW(NV12, 32, 8)},
        {"height=8 size=32x32", SMALL, NULL, RAW(NV12, 32, 32)},
        {"crop=4,4,20,10", SMALL, NULL, RAW(NV12, 20, 10)},
        {"shortest-side=18", SMALL, NULL, RAW(NV12, 32, 18)},
        {"", WIDE_PIXELS, VIDEO "format=RGB", RAW(RGB, 48, 36) ", pixel-aspect-ratio=4/3"},
        {"", WIDE_PIXELS, VIDEO "pixel-aspect-ratio=1/1", RAW(I420, 64, 36)},
        {"", WIDE_PIXELS, VIDEO "height=18", RAW(I420, 32, 18) ", pixel-aspect-ratio=1/1"},
        {"rotate=90", WIDE_PIXELS, NULL, RAW(I420, 36, 48) ", pixel-aspect-ratio=3/4"},

        /* Colour and fields. */
        {"", RAW(RGB, 8, 8), VIDEO "format=NV12", VIDEO "colorimetry=2:3:7:1, chroma-site=mpeg2"},
        {"", SMALL, VIDEO "colorimetry=bt601, chroma-site=cosited", RAW(NV12, 64, 36)},
        {"", SMALL, VIDEO "format=I420, colorimetry={bt2020, bt601, bt709}",
         VIDEO "colorimetry=bt709"},
        {"out-range=full out-siting=center", SMALL, NULL,
         VIDEO "colorimetry=1:3:5:1, chroma-site=jpeg"},
        {"", HDR, VIDEO "format=NV12", VIDEO "colorimetry=bt709"},
        {"", HDR, VIDEO "colorimetry=bt709", VIDEO "format=P010_10LE"},
        {"", HDR, VIDEO "format=NV12, colorimetry=bt2100-pq",
         VIDEO "content-light-level=(string)600:100"},
        {"", WOVEN, VIDEO "format=RGB",
         VIDEO "interlace-mode=interleaved, field-order=bottom-field-first"},
        {"width=32 height=36", WOVEN, NULL, VIDEO "interlace-mode=interleaved"},
        {"height=18", WOVEN, NULL, VIDEO "interlace-mode=progressive"},
        {"deinterlace=first", WOVEN, NULL, RAW(NV12, 64, 36) ", interlace-mode=progressive"},
        {"deinterlace=both", WOVEN, NULL, VIDEO "framerate=50/1, interlace-mode=progressive"},

        /* Tensors. */
        {"preset=yolo size=32x24", SMALL, NULL,
         TENSOR
         "format=static, num_tensors=1, types=float32, dimensions=32:24:3:1, framerate=25/1"},
        {"preset=yolo-rect size=96x96", SMALL, NULL, TENSOR "dimensions=96:64:3:1"},
        {"preset=yolo size=32x24", SMALL, "video/x-raw", RAW(RGB, 32, 24)},
        {"", HDR, "other/tensors", TENSOR "types=uint8, dimensions=3:64:36:1"},
        {"dtype=f16 channels=gray", SMALL, NULL, TENSOR "types=float16, dimensions=1:64:36:1"},
        {"layout=chw channels=gray", SMALL, NULL, TENSOR "types=uint8, dimensions=64:36:1:1"},
        {"preset=yolo", SMALL, TENSOR "types=int8, dimensions=3:16:8:1:1:1", TENSOR "types=int8"},
        {"preset=yolo", SMALL, TENSOR "dimensions=16:8:3:0:0", TENSOR "types=float32"},
        {"preset=qwen2-vl-image", SMALL, NULL, TENSOR "types=float32, dimensions=1176:24:1:1"},
        {"preset=internvl size=8x8 max-tiles=2", SMALL, NULL, TENSOR "dimensions=8:8:3:3:1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *element = g_strconcat("yuvfuse ", cases[i].properties, NULL);
        convert_once(element, cases[i].in, cases[i].out, NULL);
        assert_caps(cases[i].result);
        assert_message(GST_MESSAGE_WARNING, NULL);
    }
}

static void sdr_has_no_light_levels(NO_STATE)
{
    convert_once("yuvfuse", HDR, VIDEO "format=NV12", NULL);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(harness->sinkpad);
    assert_false(gst_structure_has_field(gst_caps_get_structure(caps, 0), "content-light-level"));
}

static void square_pixels_get_borders(NO_STATE)
{
    GstBuffer *boxed = convert_once("yuvfuse size=32x32 fit=letterbox", SMALL, NULL, NULL);
    assert_same_picture(
        boxed,
        convert_once("yuvfuse", SMALL, VIDEO "width=32, height=32, pixel-aspect-ratio=1/1", NULL));
}

static void errors_name_their_cause(NO_STATE)
{
    static const struct {
        const char *properties, *in, *out, *message;
    } cases[] = {
        {"", RAW(v210, 48, 4), NULL,
         "not supported: video/x-raw, framerate=(fraction)25/1, format=(string)v210"},
        {"", RAW(GRAY8, 40000, 1), NULL, "width=(int)40000"},
        {"", SMALL, VIDEO "format=v210", "which takes video/x-raw, format=(string)v210"},
        {"", SMALL, VIDEO "framerate=30/1", "which takes video/x-raw, framerate=(fraction)30/1"},
        {"width=32", SMALL, VIDEO "width=48",
         "the settings give 32x18, but the next stage takes a width of 48"},
        {"width=32", SMALL, VIDEO "width=[1, 16]", "a width of 16"},
        {"dtype=f32", SMALL, "video/x-raw", "the settings give rgbf32le, which the next stage"},
        {"dtype=bf16", SMALL, NULL, "the settings give rgb_hwc_bf16"},
        {"format=nv12 mean=3", SMALL, NULL, "mean applies to RGB and gray, not to nv12"},
        {"out-matrix=bt601", SMALL, VIDEO "format=NV12, colorimetry=bt709",
         "the matrix bt601, but the next stage takes bt709"},
        {"out-matrix=ycgco format=nv12", SMALL, NULL, "ycgco, for which GStreamer has no caps"},
        {"", SMALL, VIDEO "format=NV12, colorimetry=bt2100-pq",
         "the transfer sdr, but the next stage takes pq"},
        {"", SMALL, VIDEO "format=NV12, colorimetry=bt2020",
         "the primaries bt709, but the next stage takes bt2020"},
        {"height=18", WOVEN, VIDEO "interlace-mode=interleaved",
         "the fields progressive, but the next stage takes bff"},
        {"", SMALL, TENSOR "dimensions=3:8:8:4", "the dimensions 3:8:8:4"},
        {"preset=yolo", SMALL, TENSOR "dimensions=0:0:3:1", "dimensions 0:0:3:1, but those must"},
        {"preset=yolo", SMALL, TENSOR "dimensions=-1:-1:3:1", "-1:-1:3:1, but those must"},
        {"", SMALL, TENSOR "dimensions=abc", "abc, but those must"},
        {"", SMALL, TENSOR "dimensions=3:8x:8", "3:8x:8, but those must"},
        {"", SMALL, TENSOR "dimensions=0:0:0:0", "0:0:0:0, but those must"},
        {"", SMALL, TENSOR "dimensions=8", "8, but those must be a string"},
        {"preset=qwen2-vl-image", SMALL, TENSOR "dimensions=1176:24:0:1", "but those must"},
        {"preset=qwen2-vl-image", SMALL, "video/x-raw", "a tensor of 1176:24:1:1 in f32"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *element = g_strconcat("yuvfuse ", cases[i].properties, NULL);
        open_harness(element, cases[i].in, cases[i].out);
        assert_int_equal(gst_harness_push(harness, gst_buffer_ref(noise(cases[i].in))),
                         GST_FLOW_NOT_NEGOTIATED);
        assert_message(GST_MESSAGE_ERROR, cases[i].message);
        assert_message(GST_MESSAGE_ERROR, NULL);
    }
}

static void bad_properties_keep_it_from_starting(NO_STATE)
{
    static const char *const cases[][2] = {
        {"yuvfuse fit=leterbox", "not 'leterbox'; did you mean letterbox?"},
        {"yuvfuse width=0", "width takes a whole number from 1 to 32768, not '0'"},
        {"yuvfuse cover-fraction=2", "cover_fraction takes a number from 0.01 to 1"},
        {"yuvfuse pad=1 pad-value=2", "pad and pad_value cannot be used together"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GstElement) element = gst_object_ref_sink(gst_parse_launch(cases[i][0], NULL));
        g_autoptr(GstBus) bus = gst_bus_new();
        gst_element_set_bus(element, bus);
        assert_int_equal(gst_element_set_state(element, GST_STATE_PAUSED),
                         GST_STATE_CHANGE_FAILURE);
        assert_message_on(bus, GST_MESSAGE_ERROR, cases[i][1]);
        gst_element_set_state(element, GST_STATE_NULL);
        gst_bus_set_flushing(bus, TRUE);
    }
}

static void bad_caps_give_a_warning_if_asked_for_and_an_error_if_sent(NO_STATE)
{
    open_harness("yuvfuse", SMALL, NULL);
    g_autoptr(GstCaps) caps = gst_caps_from_string(RAW(A420, 8, 8));
    assert_false(gst_pad_peer_query_accept_caps(harness->srcpad, caps));
    assert_message(GST_MESSAGE_WARNING, "format=(string)A420");
    send_caps(RAW(A420, 8, 8));
    send_caps(RAW(A420, 8, 8));
    assert_message(GST_MESSAGE_ERROR, "format=(string)A420");
    assert_message(GST_MESSAGE_WARNING, NULL);
}

static bool is_offered_crops(void)
{
    g_autoptr(GstCaps) caps = gst_caps_from_string(SMALL);
    g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
    assert_true(gst_pad_peer_query(harness->srcpad, query));
    return gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
}

/* While frames pass through, what upstream may send is for downstream to say. */
static void upstream_asks_again_when_passing_begins_or_ends(NO_STATE)
{
    open_harness("yuvfuse", SMALL, NULL);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(is_offered_crops(), i == 1);
        gst_pad_check_reconfigure(harness->srcpad);
        convert(noise(SMALL));
        assert_false(gst_pad_check_reconfigure(harness->srcpad));
        g_object_set(harness->element, "width", i == 1 ? -1 : 8, NULL);
        convert(noise(SMALL));
        assert_true(gst_pad_check_reconfigure(harness->srcpad));
    }
}

static void a_bad_device_is_an_error(NO_STATE)
{
    open_harness("yuvfuse device=gpu", SMALL, NULL);
    assert_int_equal(gst_harness_push(harness, gst_buffer_ref(noise(SMALL))), GST_FLOW_ERROR);
    assert_message(GST_MESSAGE_ERROR, "device is \"gpu\"");
}

static void a_setting_with_no_effect_is_told_once(NO_STATE)
{
    convert_once("yuvfuse border=replicate", SMALL, NULL, NULL);
    g_object_set(harness->element, "width", 8, NULL);
    convert(noise(SMALL));
    assert_message(GST_MESSAGE_WARNING, "border has no effect without a warp");
    assert_message(GST_MESSAGE_WARNING, NULL);
}

static void properties_are_the_table(NO_STATE)
{
    g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make("yuvfuse", NULL));
    const yf_setting *setting;
    for (size_t i = 0; (setting = yf_setting_at(i)); i++) {
        GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), setting->name);
        if (setting->scope != YF_SCOPE_RUN)
            assert_int_equal(spec != NULL, (setting->scope & YF_SCOPE_CONVERSION) != 0);
        if (spec)
            assert_true(g_str_has_prefix(g_param_spec_get_blurb(spec), setting->help));
    }
    int width, height, threads;
    double scale;
    gboolean is_inverse;
    GstVideoOrientationMethod direction;
    g_autofree char *device = NULL, *flip = NULL;
    g_object_set(element, "width", 8, "height", 9, "height", -1, "scale", 0.5, "inverse", TRUE,
                 "device", "cpu", "threads", 2, "video-direction", GST_VIDEO_ORIENTATION_VERT,
                 NULL);
    g_object_get(element, "width", &width, "height", &height, "scale", &scale, "inverse",
                 &is_inverse, "device", &device, "threads", &threads, "video-direction", &direction,
                 "flip", &flip, NULL);
    assert_true(width == 8 && height == -1 && scale == 0.5 && is_inverse && threads == 2);
    assert_int_equal(direction, GST_VIDEO_ORIENTATION_VERT);
    assert_string_equal(device, "cpu");
    assert_string_equal(flip, "vertical");
    assert_true(GST_IS_VIDEO_DIRECTION(element));
}

static void frames_pass_through_where_nothing_changes(NO_STATE)
{
    static const struct {
        const char *element, *in;
        bool passes;
    } cases[] = {
        {"yuvfuse", SMALL, true},
        {"yuvfuse", WOVEN, true},
        {"yuvfuse", HDR, true},
        {"yuvfuse", RAW(YV12, 33, 17), true},
        {"yuvfuse", RAW(RGBA, 8, 8), true},
        {"yuvfuse", RAW(GRAY8, 8, 8), true},
        {"yuvfuse size=64x36 fit=letterbox filter=lanczos-aa deinterlace=first", SMALL, true},
        {"yuvfuse matrix=bt601", SMALL, true},
        {"yuvfuse format=yuv420p", RAW(I420, 8, 8), true},
        {"yuvfuse rotate=180", SMALL, false},
        {"yuvfuse crop=1,0,64,36", SMALL, false},
        {"yuvfuse out-range=full", SMALL, false},
        {"yuvfuse out-siting=topleft", SMALL, false},
        {"yuvfuse deinterlace=second", WOVEN, false},
        {"yuvfuse tonemap=on", HDR, false},
        {"yuvfuse scale=100", RAW(RGBA, 8, 8), false},
        {"yuvfuse color=0,1,0,0,1,0,0,0,0,0,1,0", RAW(RGBA, 8, 8), false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GstBuffer *frame = noise(cases[i].in);
        if (shares_memory(frame, convert_once(cases[i].element, cases[i].in, NULL, frame)) !=
            cases[i].passes)
            fail_msg("%s on %s", cases[i].element, cases[i].in);
    }
    convert_once("yuvfuse", RAW(NV12, 8, 8), NULL, NULL);
    g_autoptr(GstCaps) in = gst_pad_get_current_caps(harness->srcpad);
    g_autoptr(GstCaps) out = gst_pad_get_current_caps(harness->sinkpad);
    assert_true(gst_caps_is_equal(in, out));
}

static GstPadProbeReturn count_allocation(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *probe,
                                          gpointer count)
{
    *(int *)count += GST_QUERY_TYPE(probe->data) == GST_QUERY_ALLOCATION;
    return GST_PAD_PROBE_OK;
}

static void properties_and_caps_change_while_playing(NO_STATE)
{
    GstBuffer *frame = noise(SMALL);
    GstBuffer *right = convert_once("yuvfuse crop=32,0,16,16", SMALL, NULL, frame);
    assert_true(shares_memory(frame, convert_once("yuvfuse", SMALL, NULL, frame)));
    g_object_set(harness->element, "crop", "0,0,16,16", NULL);
    convert(frame);
    assert_caps(RAW(NV12, 16, 16));

    int allocations = 0;
    gst_pad_add_probe(harness->sinkpad,
                      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
                      count_allocation, &allocations, NULL);
    g_object_set(harness->element, "crop", "32,0,16,16", "threads", 1, NULL);
    assert_same_picture(convert(frame), right);
    assert_int_equal(allocations, 0);

    g_object_set(harness->element, "warp", "1,0,0,0,1,0", "crop", NULL, "width", 32, NULL);
    convert(frame);
    assert_caps(RAW(NV12, 32, 18));
    send_caps(RAW(RGB, 8, 16));
    convert(noise(RAW(RGB, 8, 16)));
    assert_caps(RAW(RGB, 32, 64));
    gst_harness_set_sink_caps_str(harness, "other/tensors");
    gst_harness_push_upstream_event(harness, gst_event_new_reconfigure());
    convert(noise(RAW(RGB, 8, 16)));
    assert_caps(TENSOR "dimensions=3:32:64:1");
    assert_message(GST_MESSAGE_WARNING, NULL);

    g_object_set(harness->element, "filter", "bicubic", NULL);
    assert_int_not_equal(gst_harness_push(harness, gst_buffer_ref(noise(RAW(RGB, 8, 16)))),
                         GST_FLOW_OK);
    assert_message(GST_MESSAGE_ERROR, "did you mean cubic-aa?");
    g_object_set(harness->element, "filter", "cubic", NULL);
    convert(noise(RAW(RGB, 8, 16)));
    assert_true(allocations > 0);
}

int test_caps(void)
{
    const struct CMUnitTest tests[] = {
        TEST(caps_follow_the_settings_and_downstream),
        TEST(sdr_has_no_light_levels),
        TEST(square_pixels_get_borders),
        TEST(errors_name_their_cause),
        TEST(bad_properties_keep_it_from_starting),
        TEST(bad_caps_give_a_warning_if_asked_for_and_an_error_if_sent),
        TEST(upstream_asks_again_when_passing_begins_or_ends),
        TEST(a_bad_device_is_an_error),
        TEST(a_setting_with_no_effect_is_told_once),
        TEST(properties_are_the_table),
        TEST(frames_pass_through_where_nothing_changes),
        TEST(properties_and_caps_change_while_playing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
