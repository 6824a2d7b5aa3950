/* The words for filters and fits, which come from their tables. */
#ifndef YF_NAMES_H
#define YF_NAMES_H

#include <stdint.h>

/* The word for a yf_filter, such as "cubic-aa", or NULL if there is no such value. That of
 * YF_FILTER_DEFAULT is "default". */
const char *yf_filter_name(int32_t filter);

/* The word for a yf_fit, such as "letterbox", or NULL if there is no such value. */
const char *yf_fit_name(int32_t fit);

#endif
