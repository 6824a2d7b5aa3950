#ifndef YF_SETTINGS_CONFLICTS_H
#define YF_SETTINGS_CONFLICTS_H

#include "settings/set.h"

/* The first of some settings, with spaces between their names, that is given and is not `except`.
 * YF_SETTING_COUNT if there is none. */
yf_setting_id yf_first_given(const yf_settings *settings, const char *names, yf_setting_id except);

/* Fails if the settings make one tensor of a clip. `user` names what cannot take that. */
yf_status yf_refuse_tensor(const yf_settings *settings, const char *user, yf_error *error);

#endif
