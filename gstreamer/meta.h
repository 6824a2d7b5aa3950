/* The metadata of a result: the way back to its source, and what comes along from there. */
#ifndef YF_GST_META_H
#define YF_GST_META_H

#include "conversion.h"

void register_transform_meta(void);

/* Gives a writable buffer the map back to its source. It keeps that of an earlier element instead,
 * if this one has moved no pixel. */
void add_transform_meta(GstBuffer *result, const conversion *planned, bool is_from_our_pool);

/* Whether an API of metadata still holds after a job, or can be made to. */
bool can_carry_meta(GType api);

/* Returns true if `meta` of the input can be copied as it is. Otherwise it moves it along with the
 * picture, if it can. */
bool carry_meta(GstBuffer *input, GstMeta *meta, GstBuffer *result, const conversion *planned,
                const frame_view *view, const GstVideoInfo *in);

#endif
