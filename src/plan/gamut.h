/* The planner's arithmetic of light: primaries, and the constants of plan/tone.h. */
#ifndef YF_PLAN_GAMUT_H
#define YF_PLAN_GAMUT_H

#include "plan/format.h"
#include "plan/pass.h"

/* The share of red, green or blue in the luminance of white. */
double yf_luminance_of(yf_primaries primaries, int component);

/* Whether the job's source becomes BT.709, from HDR or from SDR with wide primaries. */
bool yf_maps_tones(const yf_job *job);

/* The curve of an SDR image, with the default filled in. */
yf_curve yf_curve_of(const yf_image *image);

/* Fills in `transfer` and `tone` for a pass that maps tones, whose components are in `order`. The
 * curve of HDR is left to yf_plan_tone_curve. */
void yf_plan_tone(const yf_image *src, yf_order order, yf_pass *pass);

/* Fills in the map from linear BT.709 to the primaries of an HDR image, and their luminances. */
void yf_plan_from_bt709(const yf_image *image, float gamut[3][3], float luminance[3]);

#endif
