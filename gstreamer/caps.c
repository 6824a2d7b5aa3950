#include "caps.h"

#include <yuvfuse/tags.h>

#include "cuda.h"
#include "refuse.h"
#include "tensors.h"

#define MASTERING "mastering-display-info"
#define LIGHT_LEVEL "content-light-level"

/* ---- Reading ---- */

yf_memory memory_of(const GstCaps *caps, guint index)
{
    return gst_caps_features_contains(gst_caps_get_features(caps, index), CUDA_FEATURE)
               ? YF_MEMORY_DEVICE
               : YF_MEMORY_HOST;
}

/* Returns false if the structure has no colorimetry, or one that does not suit its format, such as
 * bt709 on RGB. GStreamer ignores those too. */
static bool read_colorimetry(const GstStructure *structure, bool is_rgb,
                             GstVideoColorimetry *colour)
{
    const char *text = gst_structure_get_string(structure, "colorimetry");
    GstVideoColorimetry read;
    if (!text || !gst_video_colorimetry_from_string(&read, text) ||
        is_rgb != (read.matrix == GST_VIDEO_COLOR_MATRIX_RGB))
        return false;
    *colour = read;
    return true;
}

/* The tags are read anew, since gst_video_info_from_caps puts its defaults in place of all of them
 * where one is lacking: full range with no matrix would become limited. */
bool read_side(const GstCaps *caps, video_side *side, yf_error *error)
{
    GstVideoInfo *info = &side->info;
    if (!gst_video_info_from_caps(info, caps)) {
        g_autofree char *text = gst_caps_to_string(caps);
        return refuse(error, "these caps do not describe a frame: %s", text);
    }
    side->match = match_format(GST_VIDEO_INFO_FORMAT(info));
    side->is_cuda = memory_of(caps, 0) == YF_MEMORY_DEVICE;
    const GstStructure *structure = gst_caps_get_structure(caps, 0);
    const char *site = gst_structure_get_string(structure, "chroma-site");
    info->chroma_site =
        site ? gst_video_chroma_site_from_string(site) : GST_VIDEO_CHROMA_SITE_MPEG2;
    yf_image untagged = {side->match.format, info->width, info->height};
    if (!read_colorimetry(structure, GST_VIDEO_INFO_IS_RGB(info), &info->colorimetry) &&
        yf_image_guess(&untagged, NULL, NULL) == YF_OK && untagged.matrix)
        gst_video_colorimetry_from_string(&info->colorimetry,
                                          yf_word_for("matrix", untagged.matrix));
    return true;
}

static yf_tags tags_of(const GstVideoColorimetry *colour)
{
    static const yf_range ranges[] = {[GST_VIDEO_COLOR_RANGE_0_255] = YF_RANGE_FULL,
                                      [GST_VIDEO_COLOR_RANGE_16_235] = YF_RANGE_LIMITED};
    return (yf_tags){(int32_t)gst_video_color_matrix_to_iso(colour->matrix),
                     (int32_t)gst_video_color_primaries_to_iso(colour->primaries),
                     (int32_t)gst_video_transfer_function_to_iso(colour->transfer),
                     colour->range < G_N_ELEMENTS(ranges) ? ranges[colour->range] : YF_RANGE_UNSET};
}

static yf_image tagged(GstVideoColorimetry colour)
{
    const yf_tags tags = tags_of(&colour);
    yf_image image = {0};
    yf_image_tag(&image, &tags);
    return image;
}

static yf_siting siting_of(GstVideoChromaSite site)
{
    if (site & GST_VIDEO_CHROMA_SITE_H_COSITED)
        return site & GST_VIDEO_CHROMA_SITE_V_COSITED ? YF_SITING_TOPLEFT : YF_SITING_LEFT;
    return site ? YF_SITING_CENTER : YF_SITING_LEFT;
}

bool read_source(const GstCaps *caps, const video_side *side, yf_image *image, yf_error *error)
{
    const GstVideoInfo *info = &side->info;
    if (GST_VIDEO_INFO_INTERLACE_MODE(info) > GST_VIDEO_INTERLACE_MODE_MIXED)
        return refuse(error, "the interlace-mode is %s, but both fields must lie in one frame",
                      gst_video_interlace_mode_to_string(info->interlace_mode));
    *image = (yf_image){side->match.format,
                        info->width,
                        info->height,
                        memory_of(caps, 0),
                        .siting = siting_of(info->chroma_site),
                        .aspect_num = info->par_n,
                        .aspect_den = info->par_d};
    if (GST_VIDEO_INFO_IS_INTERLACED(info))
        image->fields = GST_VIDEO_INFO_FIELD_ORDER(info) == GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
                            ? YF_BOTTOM_FIELD_FIRST
                            : YF_TOP_FIELD_FIRST;

    yf_tags tags = tags_of(&info->colorimetry);
    GstVideoContentLightLevel content;
    GstVideoMasteringDisplayInfo display;
    if (gst_video_content_light_level_from_caps(&content, caps))
        tags.max_cll = content.max_content_light_level;
    if (gst_video_mastering_display_info_from_caps(&display, caps))
        tags.mastering_nits = display.max_display_mastering_luminance / 10000.0;
    yf_image_tag(image, &tags);
    if (yf_image_guess(image, &tags, error) != YF_OK)
        return false;
    if (GST_VIDEO_INFO_IS_RGB(info) && tags.range)
        image->range = tags.range;
    return true;
}

static void read_colour_demands(const GstStructure *structure, yf_offer *offer)
{
    const bool is_rgb = yf_format_describe(offer->image.format)->model == YF_MODEL_RGB;
    GstVideoColorimetry colour;
    if (!read_colorimetry(structure, is_rgb, &colour))
        return;
    const yf_image wanted = tagged(colour);
    offer->image.matrix = wanted.matrix;
    offer->image.range = wanted.range;
    offer->image.primaries = wanted.primaries;
    offer->image.transfer = wanted.transfer;
    offer->demands |= colour.transfer ? YF_DEMAND_TRANSFER : 0;
}

static void read_field_demands(const GstStructure *structure, const yf_image *source,
                               yf_offer *offer)
{
    const char *mode = gst_structure_get_string(structure, "interlace-mode");
    const char *order = gst_structure_get_string(structure, "field-order");
    offer->demands |= mode ? YF_DEMAND_FIELDS : 0;
    if (!mode || gst_video_interlace_mode_from_string(mode) == GST_VIDEO_INTERLACE_MODE_PROGRESSIVE)
        return;
    const GstVideoFieldOrder known = order ? gst_video_field_order_from_string(order) : 0;
    const bool is_bottom_first = known ? known == GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
                                       : source->fields == YF_BOTTOM_FIELD_FIRST;
    offer->image.fields = is_bottom_first ? YF_BOTTOM_FIELD_FIRST : YF_TOP_FIELD_FIRST;
}

yf_offer read_video_offer(const GstStructure *structure, yf_memory memory, const yf_image *source)
{
    const char *format = gst_structure_get_string(structure, "format");
    const char *site = gst_structure_get_string(structure, "chroma-site");
    yf_offer offer = {
        {match_format(gst_video_format_from_string(format)).format, .memory = memory}};
    yf_image *image = &offer.image;
    gst_structure_get_int(structure, "width", &image->width);
    gst_structure_get_int(structure, "height", &image->height);
    gst_structure_get_fraction(structure, "pixel-aspect-ratio", &image->aspect_num,
                               &image->aspect_den);
    read_colour_demands(structure, &offer);
    read_field_demands(structure, source, &offer);
    if (site) {
        image->siting = siting_of(gst_video_chroma_site_from_string(site));
        offer.demands |= YF_DEMAND_SITING;
    }
    return offer;
}

/* ---- Writing ---- */

static GstVideoColorMatrix matrix_for(const yf_image *image)
{
    const yf_model model = yf_format_describe(image->format)->model;
    if (model != YF_MODEL_YUV) /* these are GStreamer's defaults for RGB and for gray */
        return model == YF_MODEL_RGB ? GST_VIDEO_COLOR_MATRIX_RGB : GST_VIDEO_COLOR_MATRIX_BT601;
    GstVideoColorMatrix matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
    while (matrix && tagged((GstVideoColorimetry){.matrix = matrix}).matrix != image->matrix)
        matrix--;
    return matrix;
}

static GstVideoColorimetry colorimetry_for(const yf_image *image, GstVideoColorimetry source)
{
    static const GstVideoTransferFunction transfers[] = {
        [YF_TRANSFER_SDR] = GST_VIDEO_TRANSFER_BT709,
        [YF_TRANSFER_PQ] = GST_VIDEO_TRANSFER_SMPTE2084,
        [YF_TRANSFER_HLG] = GST_VIDEO_TRANSFER_ARIB_STD_B67};
    const yf_image was = tagged(source);
    GstVideoColorimetry colour = {image->range == YF_RANGE_LIMITED ? GST_VIDEO_COLOR_RANGE_16_235
                                                                   : GST_VIDEO_COLOR_RANGE_0_255,
                                  matrix_for(image),
                                  was.transfer == image->transfer ? source.transfer
                                                                  : transfers[image->transfer],
                                  source.primaries};
    for (GstVideoColorPrimaries each = GST_VIDEO_COLOR_PRIMARIES_EBU3213;
         each && was.primaries != image->primaries; each--)
        if (tagged((GstVideoColorimetry){.primaries = each}).primaries == image->primaries)
            colour.primaries = each;
    return colour;
}

static void set_if_open(GstStructure *structure, const char *field, const char *text)
{
    if (!gst_structure_has_field(structure, field))
        gst_structure_set(structure, field, G_TYPE_STRING, text, NULL);
}

/* Where the source's field order varies from buffer to buffer, so does the result's. */
static void write_fields(GstStructure *structure, const yf_image *image, const GstVideoInfo *source)
{
    GstVideoInterlaceMode mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
    if (image->fields)
        mode =
            source->interlace_mode ? source->interlace_mode : GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    set_if_open(structure, "interlace-mode", gst_video_interlace_mode_to_string(mode));
    if (image->fields && (!source->interlace_mode || GST_VIDEO_INFO_FIELD_ORDER(source)))
        set_if_open(structure, "field-order",
                    image->fields == YF_TOP_FIELD_FIRST ? "top-field-first" : "bottom-field-first");
}

bool write_result(GstStructure *structure, const yf_job *job, const GstVideoInfo *source,
                  yf_error *error)
{
    static const char *const sites[] = {
        [YF_SITING_LEFT] = "mpeg2", [YF_SITING_CENTER] = "jpeg", [YF_SITING_TOPLEFT] = "cosited"};
    const yf_image *dst = &job->dst;
    const GstVideoColorimetry colour = colorimetry_for(dst, source->colorimetry);
    if (!colour.matrix)
        return refuse(error, "the result has the matrix %s, for which GStreamer has no caps",
                      yf_word_for("matrix", dst->matrix));
    g_autofree char *colorimetry = gst_video_colorimetry_to_string(&colour);
    gst_structure_set(structure, "width", G_TYPE_INT, dst->width, "height", G_TYPE_INT, dst->height,
                      "pixel-aspect-ratio", GST_TYPE_FRACTION, MAX(dst->aspect_num, 1),
                      MAX(dst->aspect_den, 1), NULL);
    set_if_open(structure, "colorimetry", colorimetry);
    if (yf_format_describe(dst->format)->chroma_shift_x)
        set_if_open(structure, "chroma-site", sites[dst->siting]);
    write_fields(structure, dst, source);
    if (dst->transfer != job->src.transfer)
        gst_structure_remove_fields(structure, MASTERING, LIGHT_LEVEL, NULL);
    return true;
}

/* ---- From one pad to the other ---- */

static void scale_rate(GstStructure *structure, int by_num, int by_den)
{
    int num, den;
    if (by_num == by_den)
        return;
    if (gst_structure_get_fraction(structure, "framerate", &num, &den) &&
        gst_util_fraction_multiply(num, den, by_num, by_den, &num, &den))
        gst_structure_set(structure, "framerate", GST_TYPE_FRACTION, num, den, NULL);
    else
        gst_structure_remove_field(structure, "framerate");
}

/* Only the frame rate passes between video and tensors. Between video and video, all passes that a
 * job does not touch. */
static GstStructure *what_passes(const GstStructure *from, const GstStructure *to)
{
    GstStructure *passed = gst_structure_new_empty(gst_structure_get_name(to));
    if (gst_structure_has_name(from, TENSORS) || gst_structure_has_name(to, TENSORS)) {
        if (gst_structure_has_field(from, "framerate"))
            gst_structure_set_value(passed, "framerate",
                                    gst_structure_get_value(from, "framerate"));
        return passed;
    }
    gst_structure_free(passed);
    passed = gst_structure_copy(from);
    gst_structure_remove_fields(passed, "format", "width", "height", "pixel-aspect-ratio",
                                "colorimetry", "chroma-site", "interlace-mode", "field-order",
                                NULL);
    return passed;
}

GstCaps *caps_across(const GstCaps *caps, GstCaps *other, int rate_num, int rate_den)
{
    g_autoptr(GstCaps) across = gst_caps_new_empty();
    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        for (guint j = 0; j < gst_caps_get_size(other); j++) {
            GstStructure *passed =
                what_passes(gst_caps_get_structure(caps, i), gst_caps_get_structure(other, j));
            scale_rate(passed, rate_num, rate_den);
            across = gst_caps_merge_structure_full(
                across, passed, gst_caps_features_copy(gst_caps_get_features(other, j)));
        }
    }
    return gst_caps_intersect_full(across, other, GST_CAPS_INTERSECT_FIRST);
}
