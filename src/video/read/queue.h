/* An input's pictures that wait for a read. Those of a live stream are dropped once reads fall
 * behind it, but not for a burst of frames or a read that is a little late. */
#ifndef YF_VIDEO_QUEUE_H
#define YF_VIDEO_QUEUE_H

#include "video/read/feed.h"

enum { SHORTEST_QUEUE = 4, LONGEST_QUEUE = 32 };

typedef struct yf_queued {
    yf_picture *picture;
    double arrived_at, queued_at;
    int64_t dropped; /* frames between the one before it and itself */
} yf_queued;

typedef struct yf_queue {
    yf_queued entries[LONGEST_QUEUE];
    int head, count;
    bool may_drop;
    bool is_behind;   /* so only the newest are kept, until a read comes in time */
    bool has_dropped; /* since the last was taken */
} yf_queue;

static inline yf_queued *queue_oldest(yf_queue *queue) { return &queue->entries[queue->head]; }

/* `share` is how many of its pictures one read may take. */
bool queue_has_room(const yf_queue *queue, int share);

/* Drops the pictures that are stale, and returns their number. */
int queue_shed(yf_queue *queue, int share);

/* These two need room, and a picture. */
void queue_push(yf_queue *queue, yf_queued entry);
yf_queued queue_take(yf_queue *queue);

#endif
