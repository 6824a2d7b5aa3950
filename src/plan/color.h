/* The planner's arithmetic of colour: ranges, matrices, normalisation and padding. */
#ifndef YF_PLAN_COLOR_H
#define YF_PLAN_COLOR_H

#include "plan/format.h"
#include "plan/pass.h"

/* Whether any field of a normalisation is set. */
bool yf_is_normalized(const yf_normalization *normalization);

/* Whether the 3x4 matrix of yf_job.color is set. */
bool yf_is_recolored(const void *color);

bool yf_has_limited_range(const yf_image *image);

/* The unrounded value that an RGB or gray image stores in one channel for a `value` from 0 to 1. */
double yf_stored_value(const yf_image *image, const yf_normalization *normalization, int channel,
                       double value);

/* Fills in the map from R, G and B within [0, 1] to the unrounded values that an image stores, in
 * the order of yf_format_info.component. */
void yf_plan_encoding(const yf_image *image, const yf_normalization *normalization,
                      float encode[3][4]);

/* Whether the job's colours are converted by way of RGB. If not, each component of the destination
 * comes from the same component of the source. */
bool yf_passes_through_rgb(const yf_job *job);

/* How the job treats alpha: YF_NO_BLENDING, YF_KEEP_ALPHA or YF_LAY_OVER. */
int32_t yf_blending_of(const yf_job *job);

/* Fills in the matrices, padding and tone mapping of a pass whose surfaces and blending are set.
 * Returns the order of the colour that lies between the matrices. */
yf_order yf_plan_color(const yf_job *job, yf_order src, yf_order dst, yf_pass *pass);

#endif
