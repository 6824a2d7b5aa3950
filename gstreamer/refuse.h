#ifndef YF_GST_REFUSE_H
#define YF_GST_REFUSE_H

#include <stdbool.h>

#include <glib.h>
#include <yuvfuse/yuvfuse.h>

/* Gives `error` a message, and is false: `return refuse(error, ...)`. */
#define refuse(error, ...)                        \
    (*(error) = (yf_error){YF_ERROR_INVALID, -1}, \
     g_snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), false)

#endif
