/* Turns a checked drawing into the brush and the plans of plan/marks.h. */
#ifndef YF_PLAN_DRAWING_H
#define YF_PLAN_DRAWING_H

#include <yuvfuse/draw.h>

#include "plan/marks.h"

static inline bool yf_has_picture(yf_shape_kind shape)
{
    return shape == YF_SHAPE_PICTURE || shape == YF_SHAPE_LABEL;
}

static inline bool yf_hides(yf_shape_kind shape)
{
    return shape == YF_SHAPE_BLUR || shape == YF_SHAPE_PIXELATE;
}

yf_brush yf_plan_brush(const yf_drawing *drawing);

/* `box_transform` may be NULL. */
yf_frame_plan yf_plan_frame(const yf_drawing *drawing, const yf_image *frame,
                            const yf_transform *box_transform);

#endif
