#include "video/read/queue.h"

#include "video/source/wait.h"

/* How late a read may be: by this many frames, or if that is more by this many seconds. */
enum { SLACK = SHORTEST_QUEUE - 1 };
static const double least_slack = 0.1;

bool queue_has_room(const yf_queue *queue, int share)
{
    const int room = queue->may_drop ? share + SLACK : share;
    return queue->count < av_clip(room, SHORTEST_QUEUE, LONGEST_QUEUE);
}

static yf_queued pop(yf_queue *queue)
{
    const yf_queued oldest = *queue_oldest(queue);
    queue->head = (queue->head + 1) % LONGEST_QUEUE;
    queue->count--;
    return oldest;
}

int queue_shed(yf_queue *queue, int share)
{
    share = FFMIN(share, LONGEST_QUEUE - SLACK);
    if (!queue->may_drop || queue->count <= share)
        return 0;
    const yf_queued *oldest = queue_oldest(queue);
    const double period = oldest->picture->frame.duration;
    queue->is_behind |=
        now() - oldest->queued_at > share * period + fmax(SLACK * period, least_slack);
    int shed = 0;
    for (; queue->is_behind && queue->count > share; shed++) {
        const yf_queued stale = pop(queue);
        queue_oldest(queue)->dropped += stale.dropped + 1;
        picture_release(stale.picture);
        queue->has_dropped = true;
    }
    return shed;
}

void queue_push(yf_queue *queue, yf_queued entry)
{
    queue->entries[(queue->head + queue->count++) % LONGEST_QUEUE] = entry;
}

yf_queued queue_take(yf_queue *queue)
{
    queue->is_behind = queue->has_dropped;
    queue->has_dropped = false;
    return pop(queue);
}
