/* GStreamer's video formats that are rows of the format table, and the pads' templates. */
#ifndef YF_GST_FORMATS_H
#define YF_GST_FORMATS_H

#include <gst/video/video.h>
#include <yuvfuse/formats.h>

typedef struct format_match {
    yf_format format; /* YF_FORMAT_NONE if there is no match */
    guint8 planes[3]; /* our number for each plane of GStreamer's, which differs in YV12 */
} format_match;

format_match match_format(GstVideoFormat format);

/* All that a pad can take or give. */
GstCaps *template_caps(GstPadDirection direction);

#endif
