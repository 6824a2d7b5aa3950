/* Telling URLs from paths. */
#ifndef YF_VIDEO_NAME_H
#define YF_VIDEO_NAME_H

#include <stdbool.h>

/* Whether a scheme and "://" begin it, also behind other schemes, as in "cache:http://". */
bool is_url(const char *name);

#endif
