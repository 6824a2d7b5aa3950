/* Errors and warnings on the bus. */
#ifndef YF_GST_MESSAGES_H
#define YF_GST_MESSAGES_H

#include "state.h"

/* Notes `text` as the last complaint, and returns whether it differs from the one before. NULL
 * forgets that. */
bool is_news(GstYuvfuse *self, const char *text);

/* Posts an error unless it is the last complaint again, and returns false. */
bool fail(GstYuvfuse *self, const yf_error *error);

yf_error blame_caps(const char *what, const GstCaps *caps);

/* Warns of a setting that has no effect on the agreed job, or that cannot be what was meant. */
void warn_of_settings(GstYuvfuse *self);

#endif
