/* The rules by which some models size or warp their input, where no fit does the same. */
#ifndef YF_SETTINGS_GEOMETRY_H
#define YF_SETTINGS_GEOMETRY_H

#include "settings/values.h"

/* Changes the size of job->dst, or gives the job a warp. `points` are 5 landmarks for a face, 4
 * corners for text, or NULL. */
yf_status yf_apply_geometry(yf_geometry geometry, const yf_point *points, yf_job *job,
                            yf_error *error);

/* For where only positions matter, since a job's colour may be incomplete as yet. */
yf_image yf_without_colour(const yf_image *image);

/* Gives a job another warp, and keeps its border. */
void yf_take_warp(yf_job *job, yf_warp warp);

#endif
