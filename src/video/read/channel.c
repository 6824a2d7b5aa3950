#include "video/read/channel.h"

#include <libavutil/avstring.h>

static bool is_on_gpu(const yf_hub *hub)
{
    return yf_context_device(hub->context)->memory == YF_MEMORY_DEVICE;
}

/* ---- Notices ---- */

/* `text` has its input's name in it unless `label` is given. */
static void leave_notice(yf_channel *channel, yf_notice_kind kind, const char *label,
                         const char *text)
{
    yf_notice notice = {kind, channel->index};
    if (label)
        name_message(notice.message, sizeof notice.message, label, text);
    else
        av_strlcpy(notice.message, text, sizeof notice.message);
    const bool may_flood = kind == YF_NOTICE_CHANGED;
    if (!(may_flood && channel->untold & 1U << kind) &&
        av_fifo_write(channel->hub->notices, &notice, 1) >= 0)
        channel->untold |= 1U << kind;
}

void channel_tell(yf_channel *channel, yf_notice_kind kind, const char *text)
{
    pthread_mutex_lock(&channel->hub->lock);
    leave_notice(channel, kind, input_label(&channel->input), text);
    pthread_mutex_unlock(&channel->hub->lock);
}

bool hub_take_notice(yf_hub *hub, yf_notice *notice)
{
    if (!hub->notices || av_fifo_read(hub->notices, notice, 1) < 0)
        return false;
    hub->channels[notice->input].untold &= ~(1U << notice->kind);
    return true;
}

void channel_tell_damage(yf_channel *channel, bool is_unfinished)
{
    const yf_losses losses = channel->progress.losses;
    const int64_t damage = losses.frames + channel->flagged, returned = channel->returned;
    if (!returned || damage <= channel->damage_told)
        return;
    channel->damage_told = damage;
    char text[400];
    snprintf(text, sizeof text, "it is damaged: read %" PRId64 " frame%s%s", returned,
             returned == 1 ? "" : "s", is_unfinished ? " so far" : "");
    if (losses.frames)
        av_strlcatf(text, sizeof text, ", and found %s%" PRId64 " lost",
                    losses.may_be_more ? "at least " : "", losses.frames);
    if (channel->flagged)
        av_strlcatf(text, sizeof text, "; flagged %" PRId64 " of those read", channel->flagged);
    if (channel->progress.cause.status)
        av_strlcatf(text, sizeof text, " (%s)", channel->progress.cause.message);
    leave_notice(channel, YF_NOTICE_DAMAGED, input_label(&channel->input), text);
}

static bool is_drained(const yf_channel *channel)
{
    return (channel->is_finished || channel->progress.is_final) &&
           channel->returned == channel->delivered;
}

static void tell_end(yf_channel *channel)
{
    if (channel->end_is_told || !is_drained(channel))
        return;
    channel->end_is_told = true;
    channel_tell_damage(channel, false);
    if (channel->failure.status && channel->hub->channel_count > 1)
        leave_notice(channel, YF_NOTICE_FAILED, NULL, channel->failure.message);
}

/* ---- On the channel's thread ---- */

static void on_notice(void *channel, yf_notice_kind kind, const char *text)
{
    channel_tell(channel, kind, text);
}

static void on_connected(void *listener, bool is_live)
{
    yf_channel *channel = listener;
    pthread_mutex_lock(&channel->hub->lock);
    channel->is_connected = true;
    channel->is_live |= is_live;
    pthread_cond_signal(&channel->hub->news);
    pthread_mutex_unlock(&channel->hub->lock);
}

static bool on_opened(void *listener, const yf_video_info *info, yf_sound *sound,
                      const yf_feed_progress *progress)
{
    yf_channel *channel = listener;
    pthread_mutex_lock(&channel->hub->lock);
    channel->info = *info;
    channel->has_info = true;
    channel->sound = sound;
    channel->progress = *progress;
    pthread_cond_signal(&channel->hub->news);
    pthread_mutex_unlock(&channel->hub->lock);
    return true;
}

static void on_picture(void *listener, yf_picture *picture, const yf_feed_progress *progress)
{
    yf_channel *channel = listener;
    yf_hub *hub = channel->hub;
    picture->frame.input = channel->index;
    pthread_mutex_lock(&hub->lock);
    while (channel->queued >= hub->queue_length && !atomic_load(&hub->stop))
        pthread_cond_wait(&channel->room, &hub->lock);
    const bool is_wanted = !atomic_load(&hub->stop);
    if (is_wanted) {
        channel->queue[(channel->head + channel->queued++) % LONGEST_QUEUE] = picture;
        channel->delivered++;
        channel->progress = *progress;
    }
    pthread_mutex_unlock(&hub->lock);
    if (is_wanted)
        pthread_cond_signal(&hub->news);
    else
        picture_release(picture);
}

static yf_status play(yf_channel *channel, yf_feed_progress *progress, yf_error *error)
{
    const yf_hub *hub = channel->hub;
    const yf_feed feed = {
        .input = &channel->input,
        .stop = &hub->stop,
        .pool = hub->pool,
        .side_by_side = (int)hub->side_by_side,
        .holds_frames = hub->options.holds_frames,
        .is_unordered = hub->options.is_unordered,
        .counts_frames = hub->options.counts_frames,
        .keeps_sound = hub->options.keeps_sound,
        .listener = channel,
        .connected = on_connected,
        .opened = on_opened,
        .deliver = on_picture,
        .notice = on_notice,
    };
    return feed_play(&feed, progress, error);
}

static void *run(void *argument)
{
    yf_channel *channel = argument;
    yf_hub *hub = channel->hub;
    yf_feed_progress progress = {0};
    yf_error error;
    const yf_status status = play(channel, &progress, &error);
    pthread_mutex_lock(&hub->lock);
    if (status != YF_OK && !atomic_load(&hub->stop))
        channel->failure = error;
    channel->progress = progress;
    channel->is_finished = true;
    pthread_cond_signal(&hub->news);
    pthread_mutex_unlock(&hub->lock);
    return NULL;
}

/* ---- On the reader's thread ---- */

yf_status channel_open(yf_channel *channel, yf_hub *hub, int32_t index, const yf_input *input,
                       yf_error *error)
{
    channel->hub = hub;
    channel->index = index;
    channel->place = place_of(input->name);
    channel->is_live = channel->place == PLACE_PIPE || channel->place == PLACE_STREAM;
    pthread_cond_init(&channel->room, NULL);
    return input_copy(&channel->input, input, error);
}

yf_status channel_probe(const yf_channel *channel, yf_video_info *info, yf_error *error)
{
    const yf_hub *hub = channel->hub;
    if (channel->is_live)
        return blame(reject(error, "it can be read only once, and its turn has not come"),
                     input_label(&channel->input), error);
    TRY(feed_probe(&channel->input, &hub->stop, hub->options.counts_frames, info, error));
    info->image.memory = is_on_gpu(hub) ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;
    return YF_OK;
}

void channel_start(yf_channel *channel)
{
    channel->is_started = true;
    channel->started_at = now();
    const int result = pthread_create(&channel->thread, NULL, run, channel);
    channel->has_thread = result == 0;
    channel->is_finished = result != 0;
    blame(check_av(AVERROR(result), "start a thread", &channel->failure),
          input_label(&channel->input), &channel->failure);
}

yf_picture *channel_take(yf_channel *channel)
{
    if (!channel->queued)
        return NULL;
    yf_picture *picture = channel->queue[channel->head];
    channel->head = (channel->head + 1) % LONGEST_QUEUE;
    channel->queued--;
    pthread_cond_signal(&channel->room);
    return picture;
}

static void join(yf_channel *channel)
{
    if (channel->has_thread)
        pthread_join(channel->thread, NULL);
    channel->has_thread = false;
}

void channel_retire(yf_channel *channel)
{
    join(channel);
    tell_end(channel);
}

void channel_count_returned(yf_channel *channel, const yf_picture *picture)
{
    channel->returned++;
    channel->flagged += picture->frame.is_damaged;
    /* A stream may never end, so its first damage is told at once. */
    if (channel->place != PLACE_PIPE && channel->is_live && !channel->damage_told &&
        !is_drained(channel))
        channel_tell_damage(channel, true);
    tell_end(channel);
}

yf_input_status channel_status(const yf_channel *channel)
{
    const yf_feed_progress *progress = &channel->progress;
    yf_input_status status = {.is_hardware = progress->is_hardware,
                              .returned = channel->returned,
                              .decoded = progress->decoded,
                              .damaged = progress->losses.frames + channel->flagged,
                              .lost = progress->losses.frames,
                              .may_have_lost_more = progress->losses.may_be_more};
    if (is_drained(channel) || atomic_load(&channel->hub->stop)) {
        status.state = channel->failure.status ? YF_INPUT_FAILED : YF_INPUT_ENDED;
        status.error = channel->failure;
    }
    return status;
}

void channel_stop(yf_channel *channel)
{
    if (!channel->hub)
        return;
    pthread_mutex_lock(&channel->hub->lock);
    pthread_cond_signal(&channel->room);
    pthread_mutex_unlock(&channel->hub->lock);
    join(channel);
    while (channel->queued)
        picture_release(channel_take(channel));
}

void channel_close(yf_channel *channel)
{
    if (!channel->hub)
        return;
    sound_close(channel->sound);
    pthread_cond_destroy(&channel->room);
    input_free(&channel->input);
}
