/* A job for one offer of the next stage. */
#ifndef YF_SETTINGS_OFFER_H
#define YF_SETTINGS_OFFER_H

#include <yuvfuse/offers.h>

/* Resolves `job` with the offer's demands, and fails if the result does not meet them. The format
 * alone may come out otherwise, where the settings name another. */
yf_status yf_resolve_offer(const yf_settings *settings, const yf_offer *offer, yf_job *job,
                           yf_error *error);

#endif
