#include "video/read/channel.h"

#include <libavutil/cpu.h>

/* NVDEC surfaces to hold for an input: two batches and a queue, at the usual sizes. */
enum { SURFACES_FOR_ONE = 20, SURFACES_FOR_EACH = 8 };

static void leave_notice(yf_channel *channel, yf_notice_kind kind, const char *text)
{
    char *notice = channel->notices[kind];
    if (!notice[0])
        name_message(notice, sizeof channel->notices[kind], input_label(&channel->input), text);
    channel->hub->has_notices = true;
}

/* ---- On the channel's thread ---- */

static void on_notice(void *listener, yf_notice_kind kind, const char *text)
{
    yf_channel *channel = listener;
    pthread_mutex_lock(&channel->hub->lock);
    leave_notice(channel, kind, text);
    pthread_mutex_unlock(&channel->hub->lock);
}

static bool on_opened(void *listener, const yf_video_info *info, const yf_feed_progress *progress)
{
    yf_channel *channel = listener;
    pthread_mutex_lock(&channel->hub->lock);
    channel->info = *info;
    channel->has_info = true;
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
        channel->queue[(channel->head + channel->queued++) % LONGEST_QUEUE] = *picture;
        channel->delivered++;
        channel->progress = *progress;
    }
    pthread_mutex_unlock(&hub->lock);
    if (is_wanted)
        pthread_cond_signal(&hub->news);
    else
        picture_release(picture);
}

static int decoder_threads(const yf_hub *hub)
{
    const int count = (int)hub->channel_count;
    if (hub->options.threads || count == 1)
        return hub->options.threads;
    return FFMIN((av_cpu_count() + count - 1) / count, 16);
}

static yf_status play(yf_channel *channel, yf_feed_progress *progress, yf_error *error)
{
    const yf_hub *hub = channel->hub;
    yf_feed feed = {
        .input = &channel->input,
        .stop = &hub->stop,
        .maker = &channel->maker,
        .decoder.surfaces = hub->channel_count == 1 ? SURFACES_FOR_ONE : SURFACES_FOR_EACH,
        .decoder.threads = decoder_threads(hub),
        .wants_hardware = hub->gpu && hub->options.decoder != YF_DECODER_SOFTWARE,
        .needs_hardware = hub->options.decoder == YF_DECODER_HARDWARE,
        .listener = channel,
        .opened = on_opened,
        .deliver = on_picture,
        .notice = on_notice,
    };
    if (feed.wants_hardware)
        feed.decoder.device = gpu_create_av_device(hub->gpu, channel->maker.stream);
    const yf_status status = feed_play(&feed, progress, error);
    av_buffer_unref(&feed.decoder.device);
    return status;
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

static yf_status copy_input(yf_input *copy, const yf_input *input, yf_error *error)
{
    const yf_selection *select = &input->select;
    *copy = *input;
    copy->name = av_strdup(input->name);
    copy->ffmpeg_options = av_strdup(input->ffmpeg_options);
    copy->select.indices =
        av_memdup(select->indices, (size_t)select->index_count * sizeof *select->indices);
    const bool is_whole = copy->name && !copy->ffmpeg_options == !input->ffmpeg_options &&
                          !copy->select.indices == !select->indices;
    return is_whole ? YF_OK : out_of_memory(error);
}

yf_status channel_open(yf_channel *channel, yf_hub *hub, int32_t index, const yf_input *input,
                       yf_error *error)
{
    channel->hub = hub;
    channel->index = index;
    channel->is_live = input_is_live(input->name);
    pthread_cond_init(&channel->room, NULL);
    TRY(copy_input(&channel->input, input, error));
    if (is_on_gpu(hub))
        channel->maker.context = hub->context;
    if (hub->gpu)
        TRY(gpu_create_stream(hub->gpu, &channel->maker.stream, error));
    const int result = pthread_create(&channel->thread, NULL, run, channel);
    channel->has_thread = result == 0;
    return check_av(AVERROR(result), "start a thread", error);
}

void channel_close(yf_channel *channel)
{
    yf_hub *hub = channel->hub;
    if (!hub)
        return;
    pthread_mutex_lock(&hub->lock);
    pthread_cond_signal(&channel->room);
    pthread_mutex_unlock(&hub->lock);
    if (channel->has_thread)
        pthread_join(channel->thread, NULL);

    for (yf_picture picture; channel_take(channel, &picture);)
        picture_release(&picture);
    picture_maker_close(&channel->maker);
    if (channel->maker.stream)
        gpu_destroy_stream(hub->gpu, channel->maker.stream);
    pthread_cond_destroy(&channel->room);
    av_free((void *)channel->input.name);
    av_free((void *)channel->input.ffmpeg_options);
    av_free((void *)channel->input.select.indices);
}

bool channel_take(yf_channel *channel, yf_picture *picture)
{
    if (!channel->queued)
        return false;
    *picture = channel->queue[channel->head];
    channel->head = (channel->head + 1) % LONGEST_QUEUE;
    channel->queued--;
    pthread_cond_signal(&channel->room);
    return true;
}

yf_input_status channel_status(const yf_channel *channel)
{
    yf_input_status status = {.is_hardware = channel->progress.is_hardware,
                              .returned = channel->returned,
                              .decoded = channel->progress.decoded,
                              .damaged = channel->progress.damaged};
    const bool is_drained = channel->is_finished && channel->returned == channel->delivered;
    if (is_drained || atomic_load(&channel->hub->stop)) {
        status.state = channel->failure.status ? YF_INPUT_FAILED : YF_INPUT_ENDED;
        status.error = channel->failure;
    }
    return status;
}

void channel_tell_end(yf_channel *channel)
{
    if (channel->end_is_told || !channel->is_finished || channel->returned < channel->delivered)
        return;
    channel->end_is_told = true;
    const int64_t damaged = channel->progress.damaged, returned = channel->returned;
    if (damaged && returned) {
        char text[128];
        snprintf(text, sizeof text,
                 "it is damaged: read %" PRId64 " frame%s, and found %" PRId64 " lost or faulty",
                 returned, returned == 1 ? "" : "s", damaged);
        leave_notice(channel, YF_NOTICE_DAMAGED, text);
    }
    if (channel->failure.status && channel->hub->channel_count > 1) {
        memcpy(channel->notices[YF_NOTICE_FAILED], channel->failure.message,
               sizeof channel->failure.message);
        channel->hub->has_notices = true;
    }
}
