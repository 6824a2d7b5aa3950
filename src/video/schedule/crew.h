/* Threads that work for one call, and the caller's observer, which only its own thread may ask. */
#ifndef YF_VIDEO_CREW_H
#define YF_VIDEO_CREW_H

#include <stdatomic.h>

#include "system/system.h"
#include "video/common.h"

/* Runs `work` on this thread and on up to `threads` - 1 new ones, and returns when all are done. It
 * must get everything done on however many there are. */
void crew_work(int threads, void (*work)(void *argument, bool is_caller), void *argument);

/* It must not move between its beginning and its end, both on the caller's thread. */
typedef struct yf_watch {
    yf_observer observer;
    atomic_bool stop;
    bool is_cancelled;
    bool has_several; /* inputs */
    int64_t total;    /* frames that the call is to convert, if it tells of its progress */
    _Atomic int64_t done;
    int64_t next_poll;      /* in microseconds */
    struct yf_watch *outer; /* of a call from whose callback this one was made */

    yf_mutex lock;
    AVFifo *notices;
    unsigned told; /* for is_news */
} yf_watch;

/* From now on, whenever this thread reads or waits, it asks whether the call is cancelled, and if
 * so sets `stop`. `observer` may be NULL. */
void watch_begin(yf_watch *watch, const yf_observer *observer);

/* Leaves a notice for the end. Safe on any thread. */
void watch_tell(yf_watch *watch, yf_notice_kind kind, size_t input, const char *label,
                const char *text);

/* Returns `status`, or else a failure if the call was cancelled. */
yf_status watch_status(const yf_watch *watch, yf_status status, yf_error *error);

/* Gives the notices. */
void watch_end(yf_watch *watch);

#endif
