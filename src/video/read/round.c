#include "video/read/round.h"

/* A frame waits for the other cameras for no more than this part of its duration, so that it is
 * gone before its successor comes. */
static const double longest_wait = 0.8;

typedef struct yf_tally {
    size_t cameras, running, ready;
    bool awaits_stream, awaits_file;
    double live_deadline, other_deadline;
} yf_tally;

static void count_ready(yf_tally *tally, yf_channel *channel)
{
    const yf_queued *oldest = queue_oldest(&channel->queue);
    const double patience = channel->hub->options.patience;
    const double own = channel->queue.is_behind && channel->queue.has_dropped
                           ? 0
                           : longest_wait * oldest->picture->frame.duration;
    tally->ready++;
    if (channel->progress.arrival.is_live)
        tally->live_deadline = fmin(tally->live_deadline, oldest->queued_at + fmin(patience, own));
    else
        tally->other_deadline = fmin(tally->other_deadline, oldest->queued_at + patience);
}

static void count_camera(yf_tally *tally, yf_channel *channel)
{
    tally->cameras++;
    tally->running += channel->queue.count || !channel->is_finished;
    if (channel->queue.count)
        count_ready(tally, channel);
    else if (channel->is_finished)
        channel_retire(channel);
    else if (channel->place == PLACE_FILE && !channel->is_live)
        tally->awaits_file = true;
    else
        tally->awaits_stream |= channel->connection == YF_CONNECTED && !channel->wants_only_keys;
}

bool round_take(yf_hub *hub, size_t *turn, yf_picture **batch, size_t *count, size_t wanted,
                double *deadline)
{
    yf_tally tally = {.live_deadline = INFINITY, .other_deadline = INFINITY};
    for (yf_channel *each = hub->channels; each < hub->channels + hub->channel_count; each++) {
        if (each->membership == MEMBER_STOPPED)
            channel_vacate(each);
        if (each->membership == MEMBER_PRESENT)
            count_camera(&tally, each);
    }
    *deadline = fmin(tally.live_deadline, tally.awaits_file ? INFINITY : tally.other_deadline);
    if (!tally.ready)
        return tally.cameras && !tally.running;
    if (tally.ready < wanted && (tally.awaits_stream || tally.awaits_file) && now() < *deadline)
        return false;

    const size_t first = tally.ready > wanted ? *turn : 0;
    for (size_t i = 0; i < hub->channel_count && *count < wanted; i++) {
        yf_channel *channel = &hub->channels[(first + i) % hub->channel_count];
        if (channel->membership != MEMBER_PRESENT || !channel->queue.count)
            continue;
        batch[(*count)++] = channel_take(channel);
        *turn = (size_t)channel->index + 1;
    }
    return true;
}
