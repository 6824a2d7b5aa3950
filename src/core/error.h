#ifndef YF_ERROR_H
#define YF_ERROR_H

#include <yuvfuse/yuvfuse.h>

#include "system/compiler.h"

/* Fills `error`, if there is one. */
YF_PRINTF(3, 4)
YF_COLD void yf_set_error(yf_error *error, yf_status status, const char *format, ...);

/* The same, as an expression that is `status`: `return yf_fail(...)`. */
#define yf_fail(error, status, ...) (yf_set_error(error, status, __VA_ARGS__), status)
#define yf_reject(error, ...) yf_fail(error, YF_ERROR_INVALID, __VA_ARGS__)

static inline yf_status yf_with_cause(yf_error *error, yf_cause cause, yf_status status)
{
    if (error)
        error->cause = cause;
    return status;
}

/* yf_reject, with a yf_cause. */
#define yf_reject_for(error, cause, ...) yf_with_cause(error, cause, yf_reject(error, __VA_ARGS__))

/* Returns from the calling function if `call` fails. */
#define YF_TRY(call)                    \
    do {                                \
        const yf_status tried = (call); \
        if (tried != YF_OK)             \
            return tried;               \
    } while (0)

/* Puts "job 3: " or the like before the message. */
YF_COLD void yf_blame(yf_error *error, const char *noun, size_t index);

#endif
