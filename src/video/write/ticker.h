/* A thread that calls a function at a steady rate. */
#ifndef YF_VIDEO_TICKER_H
#define YF_VIDEO_TICKER_H

#include "system/system.h"
#include "video/common.h"

/* Set the first four fields. It must not move while it runs. */
typedef struct yf_ticker {
    void (*tick)(void *user);
    void *user;
    yf_mutex *lock; /* held during each tick */
    int milliseconds;

    yf_host_thread thread;
    yf_condition stopping;
    bool is_running;
} yf_ticker;

/* Neither may be called with the lock. One that is not running may be stopped. */
yf_status ticker_start(yf_ticker *ticker, yf_error *error);
void ticker_stop(yf_ticker *ticker);

#endif
