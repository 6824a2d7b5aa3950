/* Settling the caps of the source pad. The choice is yf_settings_negotiate's. */
#ifndef YF_GST_AGREEMENT_H
#define YF_GST_AGREEMENT_H

#include "caps.h"
#include "properties.h"

typedef struct agreement {
    configuration *configured;
    video_side in;
    yf_image source; /* as the caps and the tags describe it */

    GstCaps *caps; /* of the source pad */
    yf_offer offer;
    yf_job job;          /* for a frame that is as the caps say */
    video_side out;      /* for a tensor, only `is_cuda` */
    size_t tensor_bytes; /* 0 for video */
    bool passes;         /* such a frame goes on as it is */
} agreement;

/* `candidates` are what downstream takes. They have no lists, as after gst_caps_normalize. After a
 * failure `agreed` is empty. */
bool agree(configuration *configured, const GstCaps *in, yf_orientation orientation,
           const GstCaps *candidates, agreement *agreed, yf_error *error);

void clear_agreement(agreement *agreed);

#endif
