#include "meta.h"

#include <math.h>
#include <string.h>

#define TRANSFORM_META "YuvfuseTransform"

/* ---- The way back ---- */

static const GstMetaInfo *transform_info;

/* It has no tags, or a model's element would drop it as it turns frames into detections. */
void register_transform_meta(void)
{
    static const char *no_tags[] = {NULL};
    transform_info = gst_meta_register_custom(TRANSFORM_META, no_tags, NULL, NULL, NULL);
}

static GstCustomMeta *transform_meta_of(GstBuffer *buffer)
{
    return (GstCustomMeta *)gst_buffer_get_meta(buffer, transform_info->api);
}

void add_transform_meta(GstBuffer *result, const conversion *planned, bool is_from_our_pool)
{
    GstCustomMeta *meta = transform_meta_of(result);
    if (meta && is_from_our_pool && !planned->moves_pixels &&
        GST_META_FLAG_IS_SET(meta, GST_META_FLAG_POOLED)) { /* it is left from other settings */
        gst_buffer_remove_meta(result, &meta->meta);
        meta = transform_meta_of(result);
    }
    if (meta && !planned->moves_pixels)
        return;
    meta = meta ? meta : gst_buffer_add_custom_meta(result, TRANSFORM_META);
    if (is_from_our_pool && planned->moves_pixels) /* it then stays, which saves making it anew */
        GST_META_FLAG_SET(meta, GST_META_FLAG_POOLED);
    GstStructure *fields = gst_custom_meta_get_structure(meta);
    const char *name = planned->back.matrix ? "to-source" : "positions";
    const GValue *old = gst_structure_get_value(fields, name);
    if (old && g_value_get_boxed(old) == bytes_of(&planned->back))
        return;
    gst_structure_remove_all_fields(fields);
    gst_structure_set(fields, name, G_TYPE_BYTES, bytes_of(&planned->back), "source-width",
                      G_TYPE_INT, planned->source.width, "source-height", G_TYPE_INT,
                      planned->source.height, NULL);
}

/* ---- What comes along ---- */

static bool has_tag(GType api, const char *tag)
{
    return gst_meta_api_type_has_tag(api, g_quark_from_static_string(tag));
}

bool can_carry_meta(GType api)
{
    static const char *const known[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                        GST_META_TAG_VIDEO_ORIENTATION_STR, NULL};
    for (const char *const *tag = gst_meta_api_type_get_tags(api); tag && *tag; tag++)
        if (!g_strv_contains(known, *tag))
            return false;
    return api != GST_VIDEO_CROP_META_API_TYPE;
}

static yf_box move_box(yf_box box, const conversion *planned)
{
    if (planned->back.positions)
        return find_in_positions(&planned->back, box);
    yf_transform backwards = {.src_width = planned->back.width, .src_height = planned->back.height};
    memcpy(backwards.to_src, planned->to_result.m, sizeof backwards.to_src);
    return yf_box_to_src(&backwards, box);
}

/* A region covers all that its box does in the part of the source that is shown. One that lies
 * wholly outside is dropped. */
static void move_region(GstMeta *meta, GstBuffer *result, const conversion *planned,
                        const frame_view *view)
{
    const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;
    const double x = (double)region->x - view->visible.x, y = (double)region->y - view->visible.y;
    const yf_box box = move_box((yf_box){x, y, x + region->w, y + region->h}, planned);
    const double slack = 1e-6; /* so that rounding errors add no pixel */
    const yf_box *shown = &planned->shown;
    const double x0 = floor(fmax(box.x0, shown->x0) + slack),
                 x1 = ceil(fmin(box.x1, shown->x1) - slack);
    const double y0 = floor(fmax(box.y0, shown->y0) + slack),
                 y1 = ceil(fmin(box.y1, shown->y1) - slack);
    if (!(x0 < x1 && y0 < y1))
        return;
    GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id(
        result, region->roi_type, (guint)x0, (guint)y0, (guint)(x1 - x0), (guint)(y1 - y0));
    moved->id = region->id;
    moved->parent_id = region->parent_id;
    for (const GList *each = region->params; each; each = each->next)
        gst_video_region_of_interest_meta_add_param(moved, gst_structure_copy(each->data));
}

static bool is_plain_scaling(point_map map, const GstVideoInfo *in, const GstVideoInfo *out)
{
    const double scaling[9] = {
        (double)out->width / in->width, 0, 0, 0, (double)out->height / in->height, 0, 0, 0, 1};
    for (int i = 0; i < 9; i++)
        if (fabs(map.m[i] - scaling[i]) > 1e-9)
            return false;
    return true;
}

/* Other metadata moves itself. Before GStreamer 1.28 it can follow only a scaling. */
static void move_other(GstBuffer *input, GstMeta *meta, GstBuffer *result,
                       const conversion *planned, point_map map, GstVideoInfo in)
{
    GstVideoInfo out;
    gst_video_info_set_format(&out, GST_VIDEO_FORMAT_GRAY8, (guint)planned->back.width,
                              (guint)planned->back.height);
    const GstMetaTransformFunction transform = meta->info->transform_func;
    if (!transform)
        return;
#if GST_CHECK_VERSION(1, 28, 0)
    GstVideoMetaTransformMatrix moving;
    gst_video_meta_transform_matrix_init(&moving, &in,
                                         &(GstVideoRectangle){0, 0, in.width, in.height}, &out,
                                         &(GstVideoRectangle){0, 0, out.width, out.height});
    for (int i = 0; i < 9; i++)
        moving.matrix[i / 3][i % 3] = (float)map.m[i];
    if (transform(result, meta, input, gst_video_meta_transform_matrix_get_quark(), &moving))
        return;
#endif
    if (is_plain_scaling(map, &in, &out))
        transform(result, meta, input, gst_video_meta_transform_scale_get_quark(),
                  &(GstVideoMetaTransform){&in, &out});
}

bool carry_meta(GstBuffer *input, GstMeta *meta, GstBuffer *result, const conversion *planned,
                const frame_view *view, const GstVideoInfo *in)
{
    const GType api = meta->info->api;
    const bool has_positions = has_tag(api, GST_META_TAG_VIDEO_SIZE_STR) ||
                               has_tag(api, GST_META_TAG_VIDEO_ORIENTATION_STR);
    if (!can_carry_meta(api) || (api == transform_info->api && planned->moves_pixels))
        return false;
    if (!has_positions || (!planned->moves_pixels && !view->is_cropped))
        return true;
    /* Positions are in the whole stored frame, since videocrop leaves them so beside its crop. */
    const point_map map = chain_maps(
        (point_map){{1, 0, -view->visible.x, 0, 1, -view->visible.y, 0, 0, 1}}, planned->to_result);
    if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
        move_region(meta, result, planned, view);
    else if (!planned->back.positions)
        move_other(input, meta, result, planned, map, *in);
    return false;
}
