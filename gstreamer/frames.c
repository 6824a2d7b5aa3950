#include "frames.h"

#include "cuda.h"
#include "refuse.h"

static yf_fields fields_of(GstBuffer *buffer, const GstVideoInfo *info)
{
    const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(info);
    if (!GST_VIDEO_INFO_IS_INTERLACED(info) ||
        (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
         !GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)))
        return YF_PROGRESSIVE;
    const bool is_top_first = order ? order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                                    : GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF);
    return is_top_first ? YF_TOP_FIELD_FIRST : YF_BOTTOM_FIELD_FIRST;
}

bool view_frame(GstBuffer *buffer, const video_side *side, frame_view *view, yf_error *error)
{
    const GstVideoInfo *info = &side->info;
    const GstVideoMeta *layout = gst_buffer_get_video_meta(buffer);
    const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
    const guint width = layout ? layout->width : (guint)info->width;
    const guint height = layout ? layout->height : (guint)info->height;
    if (layout && (layout->format != GST_VIDEO_INFO_FORMAT(info) || width < (guint)info->width ||
                   height < (guint)info->height))
        return refuse(error, "a buffer holds %ux%u %s, but the caps say %dx%d %s", width, height,
                      gst_video_format_to_string(layout->format), info->width, info->height,
                      GST_VIDEO_INFO_NAME(info));
    if (!layout && gst_buffer_get_size(buffer) < info->size)
        return refuse(error, "a buffer has %zu bytes, but %dx%d %s takes %zu",
                      gst_buffer_get_size(buffer), info->width, info->height,
                      GST_VIDEO_INFO_NAME(info), info->size);
    if (crop && (!crop->width || !crop->height || (guint64)crop->x + crop->width > width ||
                 (guint64)crop->y + crop->height > height))
        return refuse(error, "a buffer's crop is %ux%u at %u,%u, which is not within its %ux%u",
                      crop->width, crop->height, crop->x, crop->y, width, height);

    *view = (frame_view){{0, 0, info->width, info->height}, fields_of(buffer, info), crop, true};
    if (crop)
        view->visible =
            (GstVideoRectangle){(int)crop->x, (int)crop->y, (int)crop->width, (int)crop->height};
    for (guint p = 0; layout && p < GST_VIDEO_INFO_N_PLANES(info); p++)
        view->is_plain &=
            layout->stride[p] == info->stride[p] && layout->offset[p] == info->offset[p];
    return true;
}

typedef struct found_plane {
    const GstMapInfo *map;
    guint8 *first_row;
    gint64 stride; /* it may be negative, with the first row at the highest address */
} found_plane;

static bool is_within(const found_plane *plane, gint64 row_bytes, gint64 rows)
{
    const gint64 start = plane->first_row - plane->map->data, span = plane->stride * (rows - 1);
    return start + MIN(span, 0) >= 0 &&
           start + MAX(span, 0) + row_bytes <= (gint64)plane->map->size;
}

/* gst_video_frame_map maps each plane by itself, at a cost that shows beside a kernel's launch. */
static bool map_planes(mapped_frame *frame, GstBuffer *buffer, const GstVideoInfo *info,
                       GstMapFlags access, bool on_device, found_plane planes[])
{
    frame->on_gpu.memory = NULL;
    if (on_device) {
        const GstVideoMeta *layout = gst_buffer_get_video_meta(buffer);
        if (!gst_memory_map(gst_buffer_peek_memory(buffer, 0), &frame->on_gpu, access | CUDA_MAP))
            return false;
        for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES(info); p++)
            planes[p] = (found_plane){
                &frame->on_gpu, frame->on_gpu.data + (layout ? layout->offset : info->offset)[p],
                (layout ? layout->stride : info->stride)[p]};
        return true;
    }
    GstVideoFrame *host = &frame->on_host;
    if (!gst_video_frame_map(host, info, buffer, access | GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
        return false;
    for (guint p = 0; p < GST_VIDEO_INFO_N_PLANES(info); p++)
        planes[p] =
            (found_plane){&host->map[host->meta ? p : 0], host->data[p], host->info.stride[p]};
    return true;
}

bool map_frame(mapped_frame *frame, GstBuffer *buffer, const video_side *side, GstMapFlags access,
               bool on_device, int x, int y, yf_image *image, yf_error *error)
{
    found_plane planes[GST_VIDEO_MAX_PLANES];
    if (!map_planes(frame, buffer, &side->info, access, on_device, planes))
        return refuse(error, "a buffer of %s cannot be mapped", GST_VIDEO_INFO_NAME(&side->info));
    const yf_format format = side->match.format;
    image->memory = on_device ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;
    for (int theirs = 0; theirs < (int)GST_VIDEO_INFO_N_PLANES(&side->info); theirs++) {
        const int p = side->match.planes[theirs];
        const found_plane *plane = &planes[theirs];
        /* A meta with a map function of its own need not fill in `map`. */
        if (plane->map->memory && !is_within(plane, yf_plane_row_bytes(format, p, x + image->width),
                                             yf_plane_rows(format, p, y + image->height))) {
            unmap_frame(frame);
            return refuse(error, "plane %d of a buffer, with a stride of %d, lies outside it",
                          theirs, (int)plane->stride);
        }
        image->planes[p] = (yf_plane){plane->first_row, plane->stride};
        if (x || y)
            image->planes[p].offset =
                plane->stride * yf_plane_rows(format, p, y) + yf_plane_row_bytes(format, p, x);
    }
    return true;
}

void unmap_frame(mapped_frame *frame)
{
    if (frame->on_gpu.memory)
        gst_memory_unmap(frame->on_gpu.memory, &frame->on_gpu);
    else
        gst_video_frame_unmap(&frame->on_host);
}

void flag_fields(GstBuffer *buffer, yf_fields fields)
{
    GST_BUFFER_FLAG_UNSET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF);
    if (fields)
        GST_BUFFER_FLAG_SET(buffer,
                            GST_VIDEO_BUFFER_FLAG_INTERLACED |
                                (fields == YF_TOP_FIELD_FIRST ? GST_VIDEO_BUFFER_FLAG_TFF : 0));
    else
        GST_BUFFER_FLAG_UNSET(buffer, GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
}
