/* Resolving settings for a frame of a tensor. */
#ifndef YF_SETTINGS_RESOLVE_H
#define YF_SETTINGS_RESOLVE_H

#include "settings/set.h"

/* As yf_settings_resolve, for one of `frames`. job->dst is then the whole picture, not yet cut. */
yf_status yf_resolve_frame(const yf_settings *settings, size_t frames, yf_job *job,
                           yf_error *error);

#endif
