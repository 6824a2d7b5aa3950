/* The scheduler. A request is a list of frames of any videos. It is cut into tasks that begin where
 * decoding can start, and threads take the tasks, each with a cursor of its own. */
#ifndef YF_VIDEO_REQUEST_H
#define YF_VIDEO_REQUEST_H

#include "video/schedule/pool.h"

typedef struct yf_want {
    yf_video *video;
    int64_t frame;
    size_t place; /* the taker's own number for it */
} yf_want;

/* Its functions are called on any of the request's threads, and on several at once. */
typedef struct yf_taker {
    /* The cursor is at the frame that all of these want. Their places rise. */
    yf_status (*take)(void *self, yf_cursor *cursor, const yf_want *wants, size_t count,
                      yf_error *error);

    /* The first of these could not be reached or taken, or is in doubt since it was taken, and they
     * are what is left of a task. If it returns true the request goes on with the next frame; else
     * no more tasks are begun. */
    bool (*miss)(void *self, const yf_want *wants, size_t count, const yf_error *error);

    /* Optional. Whether a want is no longer worth decoding. */
    bool (*is_moot)(void *self, const yf_want *want);
    void *self;
} yf_taker;

typedef struct yf_request {
    yf_decoder_pool *pool;
    const atomic_bool *stop;
    yf_taker taker;
    yf_want *wants; /* the request sorts them */
    size_t count;

    int share; /* how many requests share the pool's threads, if more than this one */
    bool is_for_key_frames;

    /* If it is not 0, the wants are of one video, each has its position as its place, and the taker
     * can hold only this many from the first that it lacks. The request then never waits on one
     * beyond those while that first has no thread. */
    size_t window;

    yf_cursor *cursor; /* optional: one that is open on the first video. It is taken over */
} yf_request;

/* Returns once the taker has got or heard of every want, or has said to stop. It fails only before
 * it has begun. */
yf_status request_run(yf_request *request, yf_error *error);

#endif
