/* The element's side of caps, sticky events and allocation queries. */
#ifndef YF_GST_NEGOTIATION_H
#define YF_GST_NEGOTIATION_H

#include "state.h"

void install_negotiation(GstBaseTransformClass *class);
void watch_sink_pad(GstYuvfuse *self);

/* Sends on the caps and the other events that were waiting for a stream's first data. */
void release_events(GstYuvfuse *self);

/* Takes up new properties or a new orientation. Where the caps stay, as for a crop that moves on
 * every frame, downstream is not asked again and the pool is kept. */
void catch_up(GstYuvfuse *self);

/* The base class fails without a word if downstream takes nothing that can be made of `caps`. */
void explain_refusal(GstYuvfuse *self, GstCaps *caps);

#endif
