/* What caps, flags and metadata say about a frame, and what a result says about itself. */
#include <math.h>
#include <string.h>

#include "rig.h"

#define TO_RGB "video/x-raw, format=RGB"

static guint8 byte_at(GstBuffer *buffer, size_t offset)
{
    guint8 byte = 0;
    assert_int_equal(gst_buffer_extract(buffer, offset, &byte, 1), 1);
    return byte;
}

static GstBuffer *frame_of(const guint8 *bytes, size_t size)
{
    return kept(gst_buffer_new_memdup(bytes, size));
}

/* ---- Samples ---- */

static GstBuffer *as_gstreamer_converts(GstBuffer *frame, GstVideoInfo from, GstVideoInfo to)
{
    GstBuffer *result = kept(gst_buffer_new_allocate(NULL, to.size, NULL));
    GstVideoConverter *converter = gst_video_converter_new(&from, &to, NULL);
    GstVideoFrame src, dst;
    assert_true(gst_video_frame_map(&src, &from, frame, GST_MAP_READ));
    assert_true(gst_video_frame_map(&dst, &to, result, GST_MAP_WRITE));
    gst_video_converter_frame(converter, &src, &dst);
    gst_video_frame_unmap(&src);
    gst_video_frame_unmap(&dst);
    gst_video_converter_free(converter);
    return result;
}

static void assert_colour(GstBuffer *rgba, const guint8 *colour, const char *format)
{
    for (size_t i = 0; i < gst_buffer_get_size(rgba); i++)
        if (i % 4 < 3 && abs(byte_at(rgba, i) - colour[i % 4]) > 3)
            fail_msg("byte %zu by way of %s is %d, not %d", i, format, byte_at(rgba, i),
                     colour[i % 4]);
}

/* GStreamer's own converter is the witness that each name has the layout that we take it to have.
 */
static void every_format_is_read_and_written_as_gstreamer_has_it(NO_STATE)
{
    const char *rgba = RAW(RGBA, 6, 4);
    open_harness("yuvfuse", rgba, NULL);
    g_autoptr(GstCaps) taken = gst_pad_get_pad_template_caps(GST_PAD_PEER(harness->srcpad));
    const GValue *formats = gst_structure_get_value(gst_caps_get_structure(taken, 0), "format");
    assert_true(gst_value_list_get_size(formats) >= 35);
    for (guint i = 0; i < gst_value_list_get_size(formats); i++) {
        const char *format = g_value_get_string(gst_value_list_get_value(formats, i));
        g_autofree char *caps =
            g_strdup_printf("video/x-raw, framerate=25/1, width=6, height=4, format=%s", format);
        const guint8 *colour = g_str_has_prefix(format, "GRAY")
                                   ? (const guint8 *)"\x60\x60\x60\xff"
                                   : (const guint8 *)"\xc0\x60\x20\xff";
        guint8 bytes[6 * 4 * 4];
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = colour[at % 4];
        GstBuffer *plain = frame_of(bytes, sizeof bytes);
        GstBuffer *theirs = as_gstreamer_converts(plain, info_of(rgba), info_of(caps));
        assert_colour(convert_once("yuvfuse threads=1", caps, rgba, theirs), colour, format);
        GstBuffer *ours = convert_once("yuvfuse threads=1", rgba, caps, plain);
        assert_colour(as_gstreamer_converts(ours, result_info(), info_of(rgba)), colour, format);
    }
}

static void colorimetry_is_honoured(NO_STATE)
{
    static const struct {
        const char *caps;
        guint8 pixel[3], rgb[3];
    } cases[] = {
        {RAW(Y444, 4, 1) ", colorimetry=bt709", {63, 102, 240}, {255, 1, 0}},
        {RAW(Y444, 4, 1) ", colorimetry=bt601", {81, 90, 240}, {254, 0, 0}},
        {RAW(Y444, 4, 1) ", colorimetry=1:4:0:0", {76, 85, 255}, {254, 0, 0}},
        {RAW(Y444, 4, 1) ", colorimetry=1:0:0:0", {76, 85, 255}, {254, 0, 0}},
        {RAW(Y444, 4, 1), {81, 90, 240}, {254, 0, 0}},
        {RAW(RGBP, 4, 1) ", colorimetry=2:1:7:1", {235, 16, 126}, {255, 0, 128}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        guint8 planes[12];
        for (size_t at = 0; at < sizeof planes; at++)
            planes[at] = cases[i].pixel[at / 4];
        GstBuffer *result =
            convert_once("yuvfuse", cases[i].caps, TO_RGB, frame_of(planes, sizeof planes));
        assert_int_equal(gst_buffer_memcmp(result, 0, cases[i].rgb, 3), 0);
    }
}

/* Each tag gives what the setting for it does, and not what another value does. */
static void tags_equal_their_settings(NO_STATE)
{
    static const char *const cases[][3] = {
        {RAW(NV12, 16, 8), "siting=left", "siting=center"},
        {RAW(NV12, 1280, 2), "matrix=bt709", "matrix=bt601"},
        {RAW(NV12, 16, 8) ", chroma-site=mpeg2", "siting=left", "siting=center"},
        {RAW(NV12, 16, 8) ", chroma-site=jpeg", "siting=center", "siting=left"},
        {RAW(NV12, 16, 8) ", chroma-site=cosited", "siting=topleft", "siting=left"},
        {RAW(P010_10LE, 16, 8) ", colorimetry=bt2100-hlg", "transfer=hlg", "transfer=pq"},
        {RAW(P010_10LE, 16, 8) ", colorimetry=bt2100-pq, content-light-level=(string)4000:100",
         "peak-nits=4000", "peak-nits=1000"},
        {RAW(NV12, 16, 8) ", colorimetry=bt2020", "primaries=bt2020", "primaries=bt709"},
        {RAW(NV12, 16, 8) ", interlace-mode=interleaved", "fields=bff", "fields=progressive"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        guint8 by_tag[16 * 8 * 3];
        gst_buffer_extract(convert_once("yuvfuse", cases[i][0], TO_RGB, NULL), 0, by_tag,
                           sizeof by_tag);
        for (int other = 0; other < 2; other++) {
            g_autofree char *element = g_strconcat("yuvfuse ", cases[i][1 + other], NULL);
            GstBuffer *result = convert_once(element, cases[i][0], TO_RGB, NULL);
            if ((gst_buffer_memcmp(result, 0, by_tag, sizeof by_tag) != 0) != other)
                fail_msg("%s on %s", element, cases[i][0]);
        }
    }
}

/* ---- Layouts ---- */

/* The same picture with gaps after its rows, and each plane in a memory of its own. */
static GstBuffer *spread_out(GstBuffer *frame, GstVideoInfo info)
{
    GstBuffer *spread = kept(gst_buffer_new());
    gsize offsets[GST_VIDEO_MAX_PLANES] = {0};
    gint strides[GST_VIDEO_MAX_PLANES] = {0};
    for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES(&info); p++) {
        strides[p] = info.stride[p] + 7 + (int)p;
        offsets[p] = gst_buffer_get_size(spread) + 3;
        gst_buffer_append_memory(
            spread, gst_allocator_alloc(NULL, 3 + (gsize)strides[p] * (gsize)info.height, NULL));
    }
    gst_buffer_add_video_meta_full(spread, 0, GST_VIDEO_INFO_FORMAT(&info), (guint)info.width,
                                   (guint)info.height, GST_VIDEO_INFO_N_PLANES(&info), offsets,
                                   strides);
    GstVideoFrame src, dst;
    assert_true(gst_video_frame_map(&src, &info, frame, GST_MAP_READ));
    assert_true(gst_video_frame_map(&dst, &info, spread, GST_MAP_WRITE));
    assert_true(gst_video_frame_copy(&dst, &src));
    gst_video_frame_unmap(&src);
    gst_video_frame_unmap(&dst);
    return spread;
}

static void strides_are_honoured(NO_STATE)
{
    const char *caps = RAW(I420, 21, 9);
    GstBuffer *frame = noise(caps), *spread = spread_out(frame, info_of(caps));
    GstBuffer *expected = convert_once("yuvfuse", caps, TO_RGB, frame);
    assert_same_picture(convert(spread), expected);

    /* They pass through only to an element that can read them. */
    GstBuffer *packed = convert_once("yuvfuse", caps, NULL, spread);
    assert_int_equal(gst_buffer_get_size(packed), gst_buffer_get_size(frame));
    assert_same_picture(packed, frame);
    gst_harness_add_propose_allocation_meta(harness, GST_VIDEO_META_API_TYPE, NULL);
    gst_harness_push_upstream_event(harness, gst_event_new_reconfigure());
    assert_true(shares_memory(convert(spread), spread));
}

static GstBuffer *cropped(const char *stored, guint x, guint y, guint width, guint height)
{
    const GstVideoInfo info = info_of(stored);
    GstBuffer *frame = noise(stored);
    gst_buffer_add_video_meta(frame, 0, GST_VIDEO_INFO_FORMAT(&info), (guint)info.width,
                              (guint)info.height);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(frame);
    *crop = (GstVideoCropMeta){crop->meta, x, y, width, height};
    return frame;
}

/* An odd offset lies within a chroma sample. */
static void crop_metadata_is_honoured(NO_STATE)
{
    static const char *const formats[] = {"NV12", "YUY2", "P010_10LE", "BGRx"};
    static const char *const then[] = {"rotate=90 flip=horizontal", "rotate=180 crop=2,1,5,4",
                                       "rotate=270 warp=1,0,0,0,1,-2 size=4x8",
                                       "warp=1,0,1,0,1,2 inverse=true size=8x4"};
    for (guint i = 0; i < 16; i++) {
        const guint x = 4 + i / 4 % 2, y = 2 + i / 8;
        g_autofree char *stored =
            g_strdup_printf("video/x-raw, width=24, height=16, format=%s", formats[i % 4]);
        g_autofree char *shown =
            g_strdup_printf("video/x-raw, width=11, height=7, format=%s", formats[i % 4]);
        g_autofree char *cut = g_strdup_printf("yuvfuse chroma=repeat crop=%u,%u,11,7", x, y);
        GstBuffer *expected = convert_once(cut, stored, TO_RGB, NULL),
                  *frame = cropped(stored, x, y, 11, 7);
        GstBuffer *result = convert_once("yuvfuse chroma=repeat", shown, TO_RGB, frame);
        assert_picture_within(1, result, expected); /* another kernel may round the other way */
        assert_null(gst_buffer_get_video_crop_meta(result));
        for (size_t j = 0; i % 4 == 0 && j < G_N_ELEMENTS(then); j++) {
            g_autofree char *element =
                g_strconcat("yuvfuse chroma=repeat filter=nearest ", then[j], NULL);
            GstBuffer *in_two_steps = convert_once(element, RAW(RGB, 11, 7), TO_RGB, expected);
            assert_picture_within(1, convert_once(element, shown, TO_RGB, frame), in_two_steps);
        }
    }
}

static void a_crop_of_another_size_is_fitted_to_the_caps(NO_STATE)
{
    const char *caps = RAW(GRAY8, 24, 16);
    GstBuffer *expected =
        convert_once("yuvfuse crop=2,4,8,8 size=24x16 fit=letterbox", caps, NULL, NULL);
    assert_same_picture(convert_once("yuvfuse", caps, NULL, cropped(caps, 2, 4, 8, 8)), expected);
    GstBuffer *whole = noise(caps);
    assert_true(shares_memory(convert(whole), whole));
}

static void bad_buffers_are_errors(NO_STATE)
{
    const char *caps = RAW(NV12, 24, 16);
    GstBuffer *overlong = cropped(caps, 0, 0, 24, 16);
    gst_buffer_get_video_meta(overlong)->stride[1] = 100;
    const struct {
        GstBuffer *frame;
        const char *message;
    } cases[] = {
        {noise(RAW(NV12, 8, 8)), "a buffer has 96 bytes, but 24x16 NV12 takes 576"},
        {cropped(RAW(NV12, 8, 8), 0, 0, 8, 8), "holds 8x8 NV12, but the caps say 24x16 NV12"},
        {cropped(caps, 20, 0, 8, 8), "crop is 8x8 at 20,0, which is not within its 24x16"},
        {overlong, "plane 1 of a buffer, with a stride of 100, lies outside it"}};
    open_harness("yuvfuse", caps, TO_RGB);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(gst_harness_push(harness, gst_buffer_ref(cases[i].frame)), GST_FLOW_ERROR);
        assert_message(GST_MESSAGE_ERROR, cases[i].message);
    }
    open_harness("yuvfuse", NULL, NULL);
    assert_int_equal(gst_harness_push(harness, gst_buffer_ref(overlong)), GST_FLOW_ERROR);
    assert_message(GST_MESSAGE_ERROR, "before any caps");
}

/* ---- Orientation ---- */

static void assert_tag_is_upright(void)
{
    g_autoptr(GstEvent) event = gst_pad_get_sticky_event(harness->sinkpad, GST_EVENT_TAG, 0);
    GstTagList *tags;
    const char *tag = NULL;
    gst_event_parse_tag(event, &tags);
    gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &tag);
    assert_string_equal(tag, "rotate-0");
}

static void tags_and_directions_turn_as_videoflip_does(NO_STATE)
{
    const char *caps = RAW(RGBA, 6, 4);
    for (int i = 0; i < 8; i++) {
        g_autofree char *tag = g_strdup_printf("%srotate-%d", i / 4 ? "flip-" : "", i % 4 * 90);
        GstBuffer *results[2];
        for (int is_ours = 0; is_ours < 2; is_ours++) {
            open_harness(is_ours ? "yuvfuse" : "videoflip video-direction=auto", caps, NULL);
            send_orientation(tag);
            results[is_ours] = convert(noise(caps));
        }
        assert_same_picture(results[0], results[1]);
        assert_tag_is_upright();

        g_autofree char *theirs = g_strdup_printf("videoflip video-direction=%d", i);
        g_autofree char *ours = g_strdup_printf("yuvfuse video-direction=%d", i);
        results[0] = convert_once(theirs, caps, NULL, NULL);
        open_harness(ours, caps, NULL);
        send_orientation("rotate-90");
        assert_same_picture(results[0], convert(noise(caps)));
    }
}

static void downstream_never_sees_the_size_before_the_turn(NO_STATE)
{
    static const GstEventType order[] = {GST_EVENT_STREAM_START, GST_EVENT_CAPS, GST_EVENT_SEGMENT,
                                         GST_EVENT_TAG, GST_EVENT_EOS};
    for (int frames = 0; frames < 2; frames++) {
        open_harness("yuvfuse", RAW(RGBA, 6, 4), NULL);
        send_orientation("rotate-90");
        if (frames)
            convert(noise(RAW(RGBA, 6, 4)));
        gst_harness_push_event(harness, gst_event_new_eos());
        assert_int_equal(gst_harness_events_in_queue(harness), G_N_ELEMENTS(order));
        for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
            g_autoptr(GstEvent) event = gst_harness_pull_event(harness);
            assert_int_equal(GST_EVENT_TYPE(event), order[i]);
        }
        assert_caps(RAW(RGBA, 4, 6));
    }
}

static void a_flush_before_the_first_frame_loses_nothing(NO_STATE)
{
    open_harness("yuvfuse", RAW(RGBA, 6, 4), NULL);
    send_orientation("rotate-90");
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.start = GST_SECOND;
    gst_harness_push_event(harness, gst_event_new_flush_start());
    gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE));
    gst_harness_push_event(harness, gst_event_new_segment(&segment));
    convert(noise(RAW(RGBA, 6, 4)));
    assert_caps(RAW(RGBA, 4, 6));
    assert_tag_is_upright();
    g_autoptr(GstEvent) sent = gst_pad_get_sticky_event(harness->sinkpad, GST_EVENT_SEGMENT, 0);
    gst_event_copy_segment(sent, &segment);
    assert_int_equal(segment.start, GST_SECOND);
}

static void an_orientation_lasts_as_long_as_its_stream(NO_STATE)
{
    const char *caps = RAW(RGBA, 6, 4);
    open_harness("yuvfuse", caps, NULL);
    send_orientation("rotate-90");
    gst_harness_push_event(harness, gst_event_new_tag(gst_tag_list_new(GST_TAG_BITRATE, 1, NULL)));
    convert(noise(caps));
    assert_caps(RAW(RGBA, 4, 6));
    gst_harness_push_event(harness, gst_event_new_stream_start("the next file"));
    convert(noise(caps));
    assert_caps(caps);
}

/* ---- Fields ---- */

/* Its top field is 40, and its bottom field 200. */
static GstBuffer *woven(guint flags)
{
    guint8 rows[8][4];
    for (int y = 0; y < 8; y++)
        memset(rows[y], y % 2 ? 200 : 40, sizeof *rows);
    GstBuffer *frame = frame_of(*rows, sizeof rows);
    GST_BUFFER_FLAG_SET(frame, flags);
    return frame;
}

static void the_fields_of_each_buffer_are_honoured(NO_STATE)
{
    const guint interlaced = GST_VIDEO_BUFFER_FLAG_INTERLACED, top = GST_VIDEO_BUFFER_FLAG_TFF;
    const char *mixed = RAW(GRAY8, 4, 8) ", interlace-mode=mixed";
    GstBuffer *result =
        convert_once("yuvfuse height=4 filter=area", mixed, NULL, woven(interlaced | top));
    assert_int_equal(byte_at(result, 0), 40);
    assert_false(GST_BUFFER_FLAGS(result) & (interlaced | top));
    assert_int_equal(byte_at(convert(woven(interlaced)), 0), 200);
    assert_int_equal(byte_at(convert(woven(0)), 0), 120);

    open_harness("yuvfuse", mixed, TO_RGB);
    for (guint flags = 0; flags <= (interlaced | top); flags = flags ? flags + top : interlaced)
        assert_int_equal(GST_BUFFER_FLAGS(convert(woven(flags))) & (interlaced | top), flags);
    assert_caps("video/x-raw, interlace-mode=mixed");
}

static void both_fields_double_the_rate(NO_STATE)
{
    GstBuffer *frame = woven(GST_BUFFER_FLAG_DISCONT);
    GST_BUFFER_PTS(frame) = GST_SECOND;
    GstBuffer *first = convert_once(
        "yuvfuse deinterlace=both",
        RAW(GRAY8, 4, 8) ", interlace-mode=interleaved, field-order=bottom-field-first", NULL,
        frame);
    GstBuffer *second = next_result();
    assert_null(gst_harness_try_pull(harness));
    assert_true(byte_at(first, 0) == 200 && byte_at(second, 4) == 40);
    assert_true(GST_BUFFER_IS_DISCONT(first) && !GST_BUFFER_IS_DISCONT(second));
    assert_int_equal(GST_BUFFER_PTS(first), GST_SECOND);
    assert_int_equal(GST_BUFFER_PTS(second), GST_SECOND + 20 * GST_MSECOND);
    assert_int_equal(GST_BUFFER_DURATION(second), 20 * GST_MSECOND);
    g_object_set(harness->element, "deinterlace", "first", NULL);
    convert(frame);
    assert_caps("video/x-raw, framerate=25/1");
    assert_null(gst_harness_try_pull(harness));
}

/* ---- Positions ---- */

static void assert_leads_back(GstBuffer *result, double x, double y, double to_x, double to_y)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(result, "YuvfuseTransform");
    assert_non_null(meta);
    const GValue *bytes = gst_structure_get_value(gst_custom_meta_get_structure(meta), "to-source");
    const double *matrix = g_bytes_get_data(g_value_get_boxed(bytes), NULL);
    double mapped[3] = {0};
    for (guint i = 0; i < 9; i++)
        mapped[i / 3] += matrix[i] * (double[]){x, y, 1}[i % 3];
    assert_float_equal(mapped[0] / mapped[2], to_x, 1e-6);
    assert_float_equal(mapped[1] / mapped[2], to_y, 1e-6);
}

static void each_result_leads_back_to_its_source(NO_STATE)
{
    const char *caps = RAW(NV12, 64, 32);
    assert_leads_back(convert_once("yuvfuse", caps, NULL, NULL), 3, 5, 3, 5);
    assert_leads_back(convert_once("yuvfuse preset=yolo size=16x16", caps, NULL, NULL), 1, 4, 4, 0);
    assert_leads_back(convert_once("yuvfuse warp=2,0,0,0,2,0", caps, NULL, NULL), 0.5, 2.5, 0.5,
                      1.5);
    GstBuffer *turned = convert_once("yuvfuse rotate=90 width=16", caps, NULL, NULL);
    assert_leads_back(turned, 1, 4, 8, 30);

    gst_harness_push_upstream_event(harness, gst_navigation_event_new_mouse_move(1, 4, 0));
    double x = 0, y = 0;
    for (GstEvent *event; (event = gst_harness_try_pull_upstream_event(harness));
         gst_event_unref(event))
        if (GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION)
            gst_navigation_event_get_coordinates(event, &x, &y);
    assert_true(x == 8 && y == 30);

    /* An element that moves no pixel keeps the earlier way back. */
    assert_leads_back(convert_once("yuvfuse", RAW(NV12, 16, 32), TO_RGB, turned), 1, 4, 8, 30);
    assert_leads_back(convert_once("yuvfuse width=8", RAW(NV12, 16, 32), NULL, turned), 1, 4, 2, 8);
}

/* The meta stays on a buffer as it goes back to the pool. */
static void a_recycled_buffer_leads_back_by_the_newest_settings(NO_STATE)
{
    const char *caps = RAW(NV12, 16, 16);
    GstBuffer *turned = convert_once("yuvfuse rotate=180", caps, NULL, NULL);
    open_harness("yuvfuse format=rgb24", caps, NULL);
    static const struct {
        const char *flip;
        double x, y;
    } steps[] = {{"horizontal", 15, 2}, {"horizontal", 15, 2}, {"vertical", 1, 14}, {NULL, 15, 14}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_object_set(harness->element, "flip", steps[i].flip, NULL);
        g_autoptr(GstBuffer) result = gst_harness_push_and_pull(harness, gst_buffer_ref(turned));
        assert_leads_back(result, 1, 2, steps[i].x, steps[i].y);
        assert_int_equal(gst_buffer_get_n_meta(result, gst_meta_get_info("YuvfuseTransform")->api),
                         1);
    }
}

/* With no distortion, this view is the middle of the frame at twice the size. */
#define ZOOM_LENS "remap=pinhole:size=64x32:camera=32,32,31.5,15.5:fov=53.130102354156"
#define ZOOM "yuvfuse " ZOOM_LENS

static void a_map_leads_back_by_a_table(NO_STATE)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(
        convert_once(ZOOM, RAW(NV12, 64, 32), NULL, NULL), "YuvfuseTransform");
    const GstStructure *fields = gst_custom_meta_get_structure(meta);
    assert_false(gst_structure_has_field(fields, "to-source"));
    gsize size;
    const float(*positions)[64][2] =
        g_bytes_get_data(g_value_get_boxed(gst_structure_get_value(fields, "positions")), &size);
    assert_int_equal(size, 32 * sizeof *positions);
    assert_float_equal(positions[4][10][0], 21.25, 1e-3);
    assert_float_equal(positions[4][10][1], 10.25, 1e-3);

    gst_harness_push(harness, gst_buffer_ref(cropped(RAW(NV12, 66, 32), 1, 0, 64, 32)));
    assert_message(GST_MESSAGE_ERROR, "begins at 1,0, but remap needs whole chroma samples");
}

static GBytes *positions_of(GstBuffer *result)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(result, "YuvfuseTransform");
    return g_value_get_boxed(
        gst_structure_get_value(gst_custom_meta_get_structure(meta), "positions"));
}

static void a_map_lasts_until_its_lens_changes(NO_STATE)
{
    const char *caps = RAW(NV12, 64, 32);
    GstBuffer *frame = noise(caps),
              *flipped = convert_once(ZOOM " flip=vertical", caps, NULL, frame);
    GBytes *first =
        positions_of(convert_once("yuvfuse filter=linear " ZOOM_LENS, caps, NULL, frame));
    g_object_set(harness->element, "qos", FALSE, "filter", "linear", NULL);
    assert_ptr_equal(positions_of(convert(frame)), first);

    g_object_set(harness->element, "flip", "horizontal", NULL);
    assert_false(g_bytes_equal(positions_of(convert(frame)), first));
    g_object_set(harness->element, "flip", "vertical", "filter", NULL, NULL);
    assert_same_picture(convert(frame), flipped);

    g_object_set(harness->element, "flip", NULL, "remap",
                 "pinhole:size=64x32:camera=32,32,31.5,15.5", NULL);
    assert_false(g_bytes_equal(positions_of(convert(frame)), first));
}

static void regions_move_with_the_picture(NO_STATE)
{
    static const struct {
        const char *element;
        bool is_cropped;
        guint region[4]; /* all zeros if it is dropped */
    } cases[] = {
        {"yuvfuse", false, {8, 4, 16, 8}},
        {"yuvfuse format=rgb24", false, {8, 4, 16, 8}},
        {"yuvfuse preset=yolo size=16x16", false, {2, 5, 4, 2}},
        {"yuvfuse rotate=90", false, {20, 8, 8, 16}},
        {"yuvfuse flip=horizontal", false, {40, 4, 16, 8}},
        {"yuvfuse width=20", false, {2, 1, 6, 3}},
        {"yuvfuse crop=12,0,8,8 size=16x8 fit=letterbox", false, {4, 4, 8, 4}},
        {"yuvfuse crop=32,0,8,8", false, {0}},
        {ZOOM, false, {0, 0, 16, 8}},
        {ZOOM " crop=32,0,32,32", false, {0}},
        {"yuvfuse", true, {6, 2, 16, 8}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *caps = RAW(NV12, 64, 32);
        GstBuffer *frame =
            cases[i].is_cropped ? cropped(RAW(NV12, 68, 36), 2, 2, 64, 32) : noise(caps);
        GstVideoRegionOfInterestMeta *region =
            gst_buffer_add_video_region_of_interest_meta(frame, "face", 8, 4, 16, 8);
        region->id = 7;
        gst_video_region_of_interest_meta_add_param(region, gst_structure_new_empty("detection"));
        GstBuffer *result = convert_once(cases[i].element, caps, NULL, frame);
        region = gst_buffer_get_video_region_of_interest_meta_id(result, 7);
        assert_int_equal(gst_buffer_get_n_meta(result, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
                         cases[i].region[2] != 0);
        if (!region)
            continue;
        assert_memory_equal(((guint[]){region->x, region->y, region->w, region->h}),
                            cases[i].region, sizeof cases->region);
        assert_string_equal(g_quark_to_string(region->roi_type), "face");
        assert_non_null(gst_video_region_of_interest_meta_get_param(region, "detection"));
    }
}

static void other_metadata_comes_along(NO_STATE)
{
    const char *caps = RAW(NV12, 64, 32);
    g_autoptr(GstCaps) clock = gst_caps_new_empty_simple("timestamp/x-ntp");
    GstBuffer *frame = noise(caps);
    GST_BUFFER_PTS(frame) = 5;
    gst_buffer_add_reference_timestamp_meta(frame, clock, 9, 1);
    gst_buffer_add_video_caption_meta(frame, GST_VIDEO_CAPTION_TYPE_CEA608_RAW,
                                      (const guint8 *)"hi", 2);
    GstBuffer *result = convert_once("yuvfuse preset=yolo size=8x8", caps, NULL, frame);
    assert_int_equal(GST_BUFFER_PTS(result), 5);
    assert_int_equal(gst_buffer_get_size(result), 8 * 8 * 3 * 4);
    assert_non_null(gst_buffer_get_reference_timestamp_meta(result, clock));
    assert_non_null(gst_buffer_get_video_caption_meta(result));
}

static int moved_x; /* where the last metadata that was asked to move put the point (8, 4) */

static gboolean move_point(G_GNUC_UNUSED GstBuffer *to, G_GNUC_UNUSED GstCustomMeta *meta,
                           G_GNUC_UNUSED GstBuffer *from, GQuark how, gpointer data,
                           G_GNUC_UNUSED gpointer user)
{
    const GstVideoMetaTransform *scaling = data;
    moved_x = 8;
    if (GST_VIDEO_META_TRANSFORM_IS_SCALE(how))
        moved_x = moved_x * scaling->out_info->width / scaling->in_info->width;
#if GST_CHECK_VERSION(1, 28, 0)
    if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(how))
        gst_video_meta_transform_matrix_point(data, &moved_x, &(int){4});
#endif
    return TRUE;
}

static void metadata_with_positions_is_moved_or_dropped(NO_STATE)
{
    static const char *tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, NULL};
    gst_meta_register_custom("Point", tags, move_point, NULL, NULL);
    const char *caps = RAW(NV12, 64, 32);
    GstBuffer *frame = noise(caps);
    gst_buffer_add_custom_meta(frame, "Point");
    convert_once("yuvfuse width=16", caps, NULL, frame);
    assert_int_equal(moved_x, 2);
    moved_x = -1;
    convert_once("yuvfuse rotate=90", caps, NULL, frame);
    assert_int_equal(moved_x, GST_CHECK_VERSION(1, 28, 0) ? 28 : -1);
}

int test_buffers(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_format_is_read_and_written_as_gstreamer_has_it),
        TEST(colorimetry_is_honoured),
        TEST(tags_equal_their_settings),
        TEST(strides_are_honoured),
        TEST(crop_metadata_is_honoured),
        TEST(a_crop_of_another_size_is_fitted_to_the_caps),
        TEST(bad_buffers_are_errors),
        TEST(tags_and_directions_turn_as_videoflip_does),
        TEST(downstream_never_sees_the_size_before_the_turn),
        TEST(a_flush_before_the_first_frame_loses_nothing),
        TEST(an_orientation_lasts_as_long_as_its_stream),
        TEST(the_fields_of_each_buffer_are_honoured),
        TEST(both_fields_double_the_rate),
        TEST(each_result_leads_back_to_its_source),
        TEST(a_recycled_buffer_leads_back_by_the_newest_settings),
        TEST(a_map_leads_back_by_a_table),
        TEST(a_map_lasts_until_its_lens_changes),
        TEST(regions_move_with_the_picture),
        TEST(other_metadata_comes_along),
        TEST(metadata_with_positions_is_moved_or_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
