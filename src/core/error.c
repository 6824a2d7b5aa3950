#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

void yf_set_error(yf_error *error, yf_status status, const char *format, ...)
{
    if (!error)
        return;
    error->status = status;
    error->job = -1;
    error->cause = YF_CAUSE_OTHER;
    error->system_error = 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void yf_blame(yf_error *error, const char *noun, size_t index)
{
    if (!error)
        return;
    const yf_error plain = *error;
    yf_set_error(error, plain.status, "%s %zu: %s", noun, index, plain.message);
    error->cause = plain.cause;
    error->job = (int32_t)index;
}
