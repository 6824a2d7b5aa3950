/* Waiting, on a clock that is never set. */
#ifndef YF_VIDEO_WAIT_H
#define YF_VIDEO_WAIT_H

#include <math.h>

#include "system/system.h"

/* In seconds. */
static inline double now(void) { return (double)yf_nanoseconds() / 1e9; }

/* Returns after 20 ms at the latest. A signal handler cannot wake a waiting thread, so whoever
 * waits has to look at the flags that one may set. */
static inline void await_until(yf_condition *condition, yf_mutex *lock, double deadline)
{
    yf_await_for(condition, lock, fmin(deadline - now(), 0.02));
}

#endif
