/* Between GStreamer's caps for video and the tags of an image. */
#ifndef YF_GST_CAPS_H
#define YF_GST_CAPS_H

#include <stdbool.h>

#include <yuvfuse/offers.h>

#include "formats.h"

/* The fixed caps of a pad that carries video. */
typedef struct video_side {
    GstVideoInfo info;
    format_match match;
    bool is_cuda;
} video_side;

bool read_side(const GstCaps *caps, video_side *side, yf_error *error);

/* Where the buffers of structure `index` lie. */
yf_memory memory_of(const GstCaps *caps, guint index);

/* The image that the caps of the sink pad describe. It has no planes. */
bool read_source(const GstCaps *caps, const video_side *side, yf_image *image, yf_error *error);

/* The fixed fields of a structure that has one format, as demands on a result from `source`. */
yf_offer read_video_offer(const GstStructure *structure, yf_memory memory, const yf_image *source);

/* Gives `structure` the size and the tags of job->dst, where it has none that are fixed. What an
 * image cannot tell, such as the exact transfer curve, is taken from `source`. */
bool write_result(GstStructure *structure, const yf_job *job, const GstVideoInfo *source,
                  yf_error *error);

/* What can be on the other pad, if `caps` are on one. `other` is the other pad's template. */
GstCaps *caps_across(const GstCaps *caps, GstCaps *other, int rate_num, int rate_den);

#endif
