#include "video/schedule/crew.h"

#include <libavutil/common.h>
#include <libavutil/time.h>

#include "video/source/source.h"

enum { MOST_THREADS = 256, POLL_MICROSECONDS = 50000 };

/* ---- The observer ---- */

typedef struct yf_message {
    yf_notice_kind kind;
    int32_t input;
    char text[sizeof(yf_error){0}.message];
} yf_message;

static _Thread_local yf_watch *own_watch;

static void poll_observer(void *argument)
{
    yf_watch *watch = argument;
    if (watch->is_cancelled || av_gettime_relative() < watch->next_poll)
        return;
    watch->is_cancelled = watch->observer.is_cancelled(watch->observer.user);
    watch->next_poll = av_gettime_relative() + POLL_MICROSECONDS;
    if (watch->is_cancelled)
        atomic_store(&watch->stop, true);
}

static void set_own_watch(yf_watch *watch)
{
    own_watch = watch && watch->observer.is_cancelled ? watch : NULL;
    source_poll_with(own_watch ? poll_observer : NULL, own_watch);
}

void watch_begin(yf_watch *watch, const yf_observer *observer)
{
    *watch = (yf_watch){.next_poll = av_gettime_relative() + POLL_MICROSECONDS,
                        .outer = own_watch,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    if (observer)
        watch->observer = *observer;
    set_own_watch(watch);
}

void watch_tell(yf_watch *watch, yf_notice_kind kind, size_t input, const char *label,
                const char *text)
{
    yf_message message = {kind, (int32_t)input};
    name_message(message.text, sizeof message.text, label, text);
    pthread_mutex_lock(&watch->lock);
    if (!watch->notices)
        watch->notices = new_queue(sizeof message);
    if (watch->notices)
        av_fifo_write(watch->notices, &message, 1);
    pthread_mutex_unlock(&watch->lock);
}

yf_status watch_status(const yf_watch *watch, yf_status status, yf_error *error)
{
    return watch->is_cancelled ? check_av(AVERROR(ECANCELED), "finish the call", error) : status;
}

void watch_end(yf_watch *watch)
{
    set_own_watch(watch->outer);
    const yf_observer *observer = &watch->observer;
    for (yf_message each; watch->notices && av_fifo_read(watch->notices, &each, 1) >= 0;)
        if (observer->notify)
            observer->notify(observer->user, each.kind, each.input, each.text);
    av_fifo_freep2(&watch->notices);
    pthread_mutex_destroy(&watch->lock);
}

/* ---- Threads ---- */

typedef struct yf_crew {
    void (*work)(void *argument, bool is_caller);
    void *argument;
    pthread_mutex_t lock;
    pthread_cond_t progress;
    int finished;
} yf_crew;

static void *serve(void *argument)
{
    yf_crew *crew = argument;
    crew->work(crew->argument, false);
    pthread_mutex_lock(&crew->lock);
    crew->finished++;
    pthread_cond_signal(&crew->progress);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void poll_until_finished(yf_crew *crew, int count)
{
    pthread_mutex_lock(&crew->lock);
    while (crew->finished < count) {
        const int64_t until = av_gettime() + POLL_MICROSECONDS;
        const struct timespec time = {until / 1000000, until % 1000000 * 1000};
        pthread_cond_timedwait(&crew->progress, &crew->lock, &time);
        pthread_mutex_unlock(&crew->lock);
        poll_observer(own_watch);
        pthread_mutex_lock(&crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
}

void crew_work(int threads, void (*work)(void *argument, bool is_caller), void *argument)
{
    yf_crew crew = {work, argument, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    pthread_t others[MOST_THREADS];
    int count = 0;
    while (count < FFMIN(threads, MOST_THREADS) - 1 &&
           pthread_create(&others[count], NULL, serve, &crew) == 0)
        count++;
    work(argument, true);
    if (own_watch)
        poll_until_finished(&crew, count);
    while (count)
        pthread_join(others[--count], NULL);
    pthread_cond_destroy(&crew.progress);
    pthread_mutex_destroy(&crew.lock);
}
