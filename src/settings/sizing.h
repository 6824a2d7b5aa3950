/* The rules by which the size of a result follows that of its source. */
#ifndef YF_SETTINGS_SIZING_H
#define YF_SETTINGS_SIZING_H

#include "settings/set.h"

/* Gives job->dst the size that a rule asks for, in a clip of `frames`. With tiles that is the size
 * of the whole grid. `all` has the preset's settings too. `asked` is dst before the preset filled
 * it in: a side that it has was asked for, and then the preset's rule gives way. */
yf_status yf_apply_sizing(const yf_settings *settings, const yf_settings *all,
                          const yf_image *asked, size_t frames, yf_job *job, yf_error *error);

#endif
