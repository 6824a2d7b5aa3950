/* What an element holds. */
#ifndef YF_GST_STATE_H
#define YF_GST_STATE_H

#include <gst/base/gstbasetransform.h>

#include "conversion.h"
#include "orientation.h"
#include "pools.h"

typedef struct GstYuvfuse {
    GstBaseTransform parent;

    /* Making settings of the values can take as long as several frames, if they have a lens. */
    GMutex editing;
    GstStructure *values;

    /* The object's lock guards these four. */
    configuration *newest;
    way_back pointer_way;            /* from the last result to its source */
    char *last_error, *last_warning; /* so that what is tried again is told once */

    /* The rest belongs to the streaming thread. */
    orientation_tags tags;
    enum { FLOWING, AWAITING_CAPS, HOLDING_EVENTS } phase;
    enum { NOT_ASKED, OUR_ANSWER, DOWNSTREAMS_ANSWER } allocation; /* that upstream goes by */
    GstCaps *in_caps, *candidates;                                 /* what `agreed` was made from */
    agreement agreed;
    bool sends_layout, sends_crop; /* downstream reads GstVideoMeta, and GstVideoCropMeta */
    cuda_place place;
    device device;
    conversion planned;
    frame_view view;      /* of the buffer at hand */
    yf_field field;       /* that is being made of it */
    GstBuffer *half_done; /* an input whose second field is still to come */
} GstYuvfuse;

#define SELF(object) ((GstYuvfuse *)(object))

extern GstBaseTransformClass *base_class;

static inline configuration *newest_configuration(GstYuvfuse *self)
{
    GST_OBJECT_LOCK(self);
    configuration *newest = configuration_ref(self->newest);
    GST_OBJECT_UNLOCK(self);
    return newest;
}

#endif
