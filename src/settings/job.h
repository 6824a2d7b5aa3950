/* Putting settings into the fields of a job. */
#ifndef YF_SETTINGS_JOB_H
#define YF_SETTINGS_JOB_H

#include "settings/set.h"

/* Overwrites each field that a setting is given for, except the warp's matrix and the tone map. */
void yf_take_settings(const yf_settings *settings, yf_job *job);

/* Fills in what `job` leaves open from a preset, but for its geometry. job->dst has a format. */
void yf_take_preset(const yf_settings *preset, yf_job *job);

/* Whether a job is still open to a fit and a geometry. */
static inline bool yf_is_unplaced(const yf_job *job)
{
    return !job->warp.direction && !job->placed.is_set;
}

#endif
