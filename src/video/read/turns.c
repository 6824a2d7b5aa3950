#include "video/read/turns.h"

enum { OPENED_AHEAD = 2 };

/* A URL that does not answer for this long may be a stream, and is waited for no longer. */
static const double longest_connection = 5;

static bool is_in_sequence(const yf_turns *turns)
{
    return turns->hub->options.order == YF_INPUTS_IN_SEQUENCE;
}

/* Streams are all open from the start, and take no file's place. */
static bool needs_place(const yf_turns *turns, const yf_channel *channel)
{
    return !channel->is_live || is_in_sequence(turns);
}

static bool joined_at_start(const yf_turns *turns, const yf_channel *channel)
{
    return !is_in_sequence(turns) &&
           (channel->place == PLACE_PIPE || channel->place == PLACE_STREAM);
}

static void join_ring(yf_turns *turns, yf_channel *channel)
{
    turns->ring[turns->count++] = channel;
    if (!channel->is_started)
        channel_start(channel);
}

/* Gives the free places to the next files, and opens a few more so that they are ready in time. */
static void fill_places(yf_turns *turns)
{
    const yf_hub *hub = turns->hub;
    int free_places = hub->options.open_files;
    for (size_t i = 0; i < turns->count; i++)
        free_places -= needs_place(turns, turns->ring[i]);
    for (size_t i = turns->next; i < hub->channel_count && free_places > -OPENED_AHEAD; i++) {
        yf_channel *channel = &hub->channels[i];
        if (joined_at_start(turns, channel))
            continue;
        if (free_places-- > 0) {
            join_ring(turns, channel);
            turns->next = i + 1;
        } else if (!channel->is_started) {
            channel_start(channel);
        }
    }
}

yf_status turns_open(yf_turns *turns, yf_hub *hub, yf_error *error)
{
    *turns = (yf_turns){hub, av_calloc(hub->channel_count, sizeof(yf_channel *))};
    if (!turns->ring)
        return out_of_memory(error);
    size_t streams = 0;
    for (size_t i = 0; i < hub->channel_count; i++)
        streams += joined_at_start(turns, &hub->channels[i]);
    hub->side_by_side = FFMIN(hub->channel_count, streams + (size_t)hub->options.open_files);

    yf_lock(&hub->lock);
    for (size_t i = 0; i < hub->channel_count; i++)
        if (joined_at_start(turns, &hub->channels[i]))
            join_ring(turns, &hub->channels[i]);
    fill_places(turns);
    yf_unlock(&hub->lock);
    return YF_OK;
}

void turns_close(yf_turns *turns) { av_freep(&turns->ring); }

static bool may_stall(const yf_channel *channel)
{
    return channel->is_live || (channel->place == PLACE_URL && !channel->is_connected &&
                                now() - channel->started_at > longest_connection);
}

static void leave_ring(yf_turns *turns)
{
    yf_channel **place = &turns->ring[turns->turn];
    channel_retire(*place);
    memmove(place, place + 1, (--turns->count - turns->turn) * sizeof(yf_channel *));
    fill_places(turns);
}

yf_outlook turns_take(yf_turns *turns, yf_picture **batch, size_t *count, size_t wanted)
{
    fill_places(turns); /* a URL may have turned out to be a stream */
    for (size_t passed = 0; *count < wanted && passed < turns->count;) {
        turns->turn %= turns->count;
        yf_channel *channel = turns->ring[turns->turn];
        yf_picture *picture = channel_take(channel);
        if (picture) {
            batch[(*count)++] = picture;
            turns->turn++;
            passed = 0;
        } else if (channel->is_finished) {
            leave_ring(turns);
            passed = 0;
        } else if (may_stall(channel)) {
            turns->turn++;
            passed++;
        } else {
            return OUTLOOK_SURE;
        }
    }
    return turns->count ? OUTLOOK_MAYBE : OUTLOOK_NONE;
}
