/* Telling URLs from paths. */
#ifndef YF_VIDEO_NAME_H
#define YF_VIDEO_NAME_H

#include <stdbool.h>

/* Whether FFmpeg would take it for a URL, or a person would. FFmpeg needs no slashes after a scheme
 * that it knows, and Python's Path leaves only one. */
bool is_url(const char *name);

#endif
