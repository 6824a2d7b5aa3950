/* A thread that calls a function at a steady rate. */
#ifndef YF_VIDEO_TICKER_H
#define YF_VIDEO_TICKER_H

#include <pthread.h>

#include "video/common.h"

/* Set the first four fields. It must not move while it runs. */
typedef struct yf_ticker {
    void (*tick)(void *user);
    void *user;
    pthread_mutex_t *lock; /* held during each tick */
    int milliseconds;

    pthread_t thread;
    pthread_cond_t stopping;
    bool is_running;
} yf_ticker;

/* Neither may be called with the lock. One that is not running may be stopped. */
yf_status ticker_start(yf_ticker *ticker, yf_error *error);
void ticker_stop(yf_ticker *ticker);

#endif
