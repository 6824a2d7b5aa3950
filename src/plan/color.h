/* The planner's arithmetic of colour: ranges, matrices, normalisation and padding. */
#ifndef YF_PLAN_COLOR_H
#define YF_PLAN_COLOR_H

#include "plan/format.h"
#include "plan/pass.h"

bool yf_is_normalized(const yf_normalization *normalization);
bool yf_has_limited_range(const yf_image *image);

/* What an RGB or gray image holds in one of its channels for a value from 0 to 1, unrounded. */
double yf_stored_value(const yf_image *image, const yf_normalization *normalization, int channel,
                       double value);

/* If not, each component of the destination comes from the same one of the source. */
bool yf_passes_through_rgb(const yf_job *job);

/* YF_NO_BLENDING, YF_KEEP_ALPHA or YF_LAY_OVER. */
int32_t yf_blending_of(const yf_job *job);

/* Fills in the matrices, padding and tone mapping of a pass whose surfaces and blending are set. */
void yf_plan_color(const yf_job *job, yf_order src, yf_order dst, yf_pass *pass);

#endif
