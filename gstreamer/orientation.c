#include "orientation.h"

#include <gst/video/video.h>

static const yf_orientation orientations[] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = YF_UPRIGHT,
    [GST_VIDEO_ORIENTATION_90R] = YF_TURN_90,
    [GST_VIDEO_ORIENTATION_180] = YF_TURN_180,
    [GST_VIDEO_ORIENTATION_90L] = YF_TURN_270,
    [GST_VIDEO_ORIENTATION_HORIZ] = YF_MIRROR,
    [GST_VIDEO_ORIENTATION_VERT] = YF_MIRROR_TURN_180,
    [GST_VIDEO_ORIENTATION_UL_LR] = YF_MIRROR_TURN_270,
    [GST_VIDEO_ORIENTATION_UR_LL] = YF_MIRROR_TURN_90,
};

static GstEvent *follow_tag(orientation_tags *tags, GstEvent *event)
{
    GstTagList *list;
    GstVideoOrientationMethod method;
    gst_event_parse_tag(event, &list);
    if (!gst_video_orientation_from_tag(list, &method) || method >= G_N_ELEMENTS(orientations))
        return event;
    const bool is_global = gst_tag_list_get_scope(list) == GST_TAG_SCOPE_GLOBAL;
    *(is_global ? &tags->global : &tags->stream) = orientations[method];
    tags->has_stream |= !is_global;

    list = gst_tag_list_copy(list);
    gst_tag_list_add(list, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
    GstEvent *upright = gst_event_new_tag(list);
    gst_event_set_seqnum(upright, gst_event_get_seqnum(event));
    gst_event_unref(event);
    return upright;
}

GstEvent *follow_orientation(orientation_tags *tags, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
        const char *id;
        gst_event_parse_stream_start(event, &id);
        if (g_strcmp0(id, tags->stream_id) != 0) {
            forget_orientation(tags);
            tags->stream_id = g_strdup(id);
        }
    }
    return GST_EVENT_TYPE(event) == GST_EVENT_TAG ? follow_tag(tags, event) : event;
}

void forget_orientation(orientation_tags *tags)
{
    g_free(tags->stream_id);
    *tags = (orientation_tags){0};
}
