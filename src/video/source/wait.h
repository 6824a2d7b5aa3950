/* Waiting, on a clock that is never set. */
#ifndef YF_VIDEO_WAIT_H
#define YF_VIDEO_WAIT_H

#include <math.h>
#include <pthread.h>
#include <time.h>

/* In seconds. */
static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Makes a condition for await_until. */
static inline void init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

/* Returns after 20 ms at the latest. A signal handler cannot wake a waiting thread, so whoever
 * waits has to look at the flags that one may set. */
static inline void await_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline)
{
    const double until = fmin(deadline, now() + 0.02);
    const struct timespec time = {(time_t)until, (long)(fmod(until, 1) * 1e9)};
    pthread_cond_timedwait(condition, lock, &time);
}

#endif
