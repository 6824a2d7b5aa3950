/* Errors and warnings on the bus. */
#ifndef YF_GST_MESSAGES_H
#define YF_GST_MESSAGES_H

#include "state.h"

/* Notes `text` as the last warning, and returns whether it differs from the one before and from
 * the last error. */
bool is_new_warning(GstYuvfuse *self, const char *text);

void forget_complaints(GstYuvfuse *self);

/* Posts an error unless it is the last error again, and returns false. */
bool fail(GstYuvfuse *self, const yf_error *error);

yf_error blame_caps(const char *what, const GstCaps *caps);

/* Warns of a setting that has no effect on the agreed job, or that cannot be what was meant. */
void warn_of_settings(GstYuvfuse *self);

#endif
