#include "video/write/ticker.h"

static void run(void *argument)
{
    yf_ticker *ticker = argument;
    yf_lock(ticker->lock);
    while (ticker->is_running)
        if (!yf_await_for(&ticker->stopping, ticker->lock, ticker->milliseconds / 1e3) &&
            ticker->is_running)
            ticker->tick(ticker->user);
    yf_unlock(ticker->lock);
}

yf_status ticker_start(yf_ticker *ticker, yf_error *error)
{
    yf_condition_init(&ticker->stopping);
    ticker->is_running = true;
    if (start_thread(&ticker->thread, run, ticker, error) == YF_OK)
        return YF_OK;
    ticker->is_running = false;
    yf_condition_destroy(&ticker->stopping);
    return YF_ERROR_NO_MEMORY;
}

void ticker_stop(yf_ticker *ticker)
{
    if (!ticker->is_running)
        return;
    yf_lock(ticker->lock);
    ticker->is_running = false;
    yf_wake_one(&ticker->stopping);
    yf_unlock(ticker->lock);
    yf_join_thread(&ticker->thread);
    yf_condition_destroy(&ticker->stopping);
}
