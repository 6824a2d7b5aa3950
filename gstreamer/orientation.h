/* The image-orientation tag. */
#ifndef YF_GST_ORIENTATION_H
#define YF_GST_ORIENTATION_H

#include <stdbool.h>

#include <gst/gst.h>
#include <yuvfuse/yuvfuse.h>

/* What the tags have said so far. A stream's own tag lasts as long as the stream, and comes before
 * one for the whole input. */
typedef struct orientation_tags {
    yf_orientation global, stream;
    bool has_stream;
    char *stream_id;
} orientation_tags;

/* Takes an event from upstream, and returns the one to send on, whose tag says that the frames are
 * upright. */
GstEvent *follow_orientation(orientation_tags *tags, GstEvent *event);

static inline yf_orientation tagged_orientation(const orientation_tags *tags)
{
    return tags->has_stream ? tags->stream : tags->global;
}

void forget_orientation(orientation_tags *tags);

#endif
