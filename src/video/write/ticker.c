#include "video/write/ticker.h"

#include <time.h>

static void *run(void *argument)
{
    yf_ticker *ticker = argument;
    pthread_mutex_lock(ticker->lock);
    while (ticker->is_running) {
        struct timespec due;
        clock_gettime(CLOCK_MONOTONIC, &due);
        const int64_t nanoseconds = due.tv_nsec + ticker->milliseconds * INT64_C(1000000);
        due = (struct timespec){due.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        if (pthread_cond_timedwait(&ticker->stopping, ticker->lock, &due) && ticker->is_running)
            ticker->tick(ticker->user);
    }
    pthread_mutex_unlock(ticker->lock);
    return NULL;
}

yf_status ticker_start(yf_ticker *ticker, yf_error *error)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&ticker->stopping, &monotonic);
    pthread_condattr_destroy(&monotonic);
    ticker->is_running = true;
    if (!pthread_create(&ticker->thread, NULL, run, ticker))
        return YF_OK;
    ticker->is_running = false;
    pthread_cond_destroy(&ticker->stopping);
    return fail(error, YF_ERROR_NO_MEMORY, "cannot start a thread");
}

void ticker_stop(yf_ticker *ticker)
{
    if (!ticker->is_running)
        return;
    pthread_mutex_lock(ticker->lock);
    ticker->is_running = false;
    pthread_cond_signal(&ticker->stopping);
    pthread_mutex_unlock(ticker->lock);
    pthread_join(ticker->thread, NULL);
    pthread_cond_destroy(&ticker->stopping);
}
