#include "video/source/pump.h"

#include "video/compat.h"
#include "video/source/timing.h"
#include "video/source/wait.h"

enum {
    MOST_LIVE_BYTES = 64 << 20,
    MOST_READ_AHEAD = 8 << 20, /* of what is not live, and can be made to wait */
};

/* In seconds. */
static const double longest_opening = 0.2; /* from the first key frame */
static const double longest_backlog = 1;   /* if only the newest frames are wanted */
static const double longest_shortfall = 2; /* of a recording, from its stated duration */

struct yf_pump {
    yf_inflow inflow;
    yf_syntax *syntax;
    yf_timing timing;
    yf_pace_watch watch;
    double last_time;
    bool has_parser;
    yf_host_thread thread;
    bool has_thread;

    yf_mutex lock; /* of what follows */
    yf_condition change;
    yf_backlog backlog;
    bool has_ended;
    yf_error failure;
};

/* ---- Packets coming in ---- */

static double seconds(const yf_pump *pump, int64_t ticks)
{
    return (double)ticks * av_q2d(pump->inflow.stream->time_base);
}

static yf_status inspect(yf_pump *pump, yf_parcel *parcel, yf_error *error)
{
    const AVPacket *packet = parcel->packet;
    yf_inflow *inflow = &pump->inflow;
    TRY(syntax_inspect(pump->syntax, packet, &parcel->facts, error));
    if (parcel_is_start(parcel))
        TRY(syntax_parameters(pump->syntax, &parcel->parameters, error));
    const bool is_frame = parcel->facts.is_shown || parcel->facts.is_broken;
    const yf_arrival arrival = timing_note(&pump->timing, packet, is_frame);
    const int64_t stamp = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    if (stamp != AV_NOPTS_VALUE) {
        pump->last_time = seconds(pump, stamp);
        if (inflow->pace == PACE_UNKNOWN && pace_watch(&pump->watch, pump->last_time, arrival.at))
            inflow->pace = PACE_LIVE;
    }
    if (!pace_is_live(inflow->pace))
        return YF_OK;
    parcel->arrival = arrival;
    parcel->arrival.is_live = true;
    parcel->arrival.prefers_all = inflow->pace == PACE_PLAYLIST && !inflow->source->input->has_keep;
    return YF_OK;
}

/* Where reading fails, FFmpeg closes its parser and hands out whatever part of a frame that had. */
static bool is_remnant(yf_pump *pump)
{
    const bool had_parser = pump->has_parser;
    pump->has_parser = av_stream_get_parser(pump->inflow.stream);
    return had_parser && !pump->has_parser && pump->inflow.pace == PACE_LIVE;
}

static yf_status check_end(const yf_pump *pump, yf_error *error)
{
    const double duration = (double)pump->inflow.format->duration / AV_TIME_BASE;
    if (pump->inflow.pace == PACE_LIVE)
        set_error(error, YF_ERROR_IO, "the connection was closed");
    else if (pump->inflow.pace == PACE_RECORDING && pump->last_time < duration - longest_shortfall)
        set_error(error, YF_ERROR_IO, "the connection was closed after %.1f of %.1f s",
                  pump->last_time, duration);
    else
        return YF_OK;
    set_system_error(error, AVERROR(ECONNRESET));
    return YF_ERROR_IO;
}

/* Leaves the parcel without a packet at the end. Release it after a failure too. */
static yf_status receive(yf_pump *pump, yf_parcel *parcel, yf_error *error)
{
    *parcel = (yf_parcel){av_packet_alloc()};
    if (!parcel->packet)
        return out_of_memory(error);
    TRY(pump->inflow.read(pump->inflow.demuxer, parcel, error));
    if (parcel->packet->data && parcel->is_sound)
        return YF_OK;
    if (parcel->packet->data && !is_remnant(pump))
        return inspect(pump, parcel, error);
    parcel_release(parcel);
    TRY(source_check(pump->inflow.source, 0, "read it", error));
    return check_end(pump, error);
}

/* Needs the lock, and takes the parcel over. */
static yf_status store(yf_pump *pump, yf_parcel *parcel, yf_error *error)
{
    yf_source *source = pump->inflow.source;
    const bool is_live = pace_is_live(pump->inflow.pace);
    if (is_live && parcel_is_start(parcel) && !parcel->arrival.prefers_all &&
        !input_keeps_all(source->input))
        backlog_expire(&pump->backlog, now() - longest_backlog);
    TRY(backlog_add(&pump->backlog, parcel, error));
    if (is_live)
        backlog_trim(&pump->backlog, MOST_LIVE_BYTES);
    yf_wake_all(&pump->change);

    while (!is_live && pump->backlog.bytes > MOST_READ_AHEAD && !source_is_stopped(source)) {
        await_until(&pump->change, &pump->lock, INFINITY);
        pump->watch = (yf_pace_watch){0}; /* or a reader's own pace would pass for the sender's */
    }
    /* A camera whose picture has stopped may go on with its sound. */
    if (!is_live || !parcel->is_sound)
        source_expect_data(source);
    return YF_OK;
}

/* Moves one packet into the backlog, or else marks the end. */
static void stroke(yf_pump *pump)
{
    yf_parcel parcel;
    yf_error failure = {YF_OK};
    yf_status status = receive(pump, &parcel, &failure);
    if (status != YF_OK)
        parcel_release(&parcel);
    const bool is_over = !parcel.packet;
    yf_lock(&pump->lock);
    status = is_over ? status : store(pump, &parcel, &failure);
    if (is_over || status != YF_OK) {
        pump->has_ended = true;
        pump->failure = failure;
        yf_wake_all(&pump->change);
    }
    yf_unlock(&pump->lock);
}

static void run(void *argument)
{
    yf_pump *pump = argument;
    while (!pump->has_ended)
        stroke(pump);
}

/* ---- On the decoder's thread ---- */

static bool has_seen_enough(const yf_pump *pump, double deadline)
{
    const AVRational rate = timing_rate(&pump->timing, pump->inflow.rate);
    if (!rate.num)
        return now() > deadline + 1;
    return timing_is_settled(&pump->timing, pump->inflow.rate) ||
           now() + 1 / av_q2d(rate) > deadline;
}

static bool shows_loss(const yf_parcel *from)
{
    while (from && !from->facts.follows_loss)
        from = from->next;
    return from;
}

static yf_status await_first_frames(yf_pump *pump, yf_error *error)
{
    const double began = now(), patience = 6 * pump->inflow.source->timeout;
    while (!pump->has_ended && !pump->backlog.has_begun) {
        if (now() - began > fmax(patience, 60))
            return fail(error, YF_ERROR_IO, "it has sent no key frame for %.0f s", now() - began);
        stroke(pump);
    }
    yf_parcel *first = pump->backlog.oldest;
    if (!first)
        return pump->failure.status ? fail_as(error, &pump->failure) : YF_OK;
    const double deadline = first->arrival.at + longest_opening;
    while (!pump->has_ended && !has_seen_enough(pump, deadline))
        stroke(pump);
    const AVRational rate = timing_rate(&pump->timing, pump->inflow.rate);
    pump->backlog.nominal_rate = av_q2d(rate);
    first = pump->backlog.oldest;
    if (first && timing_is_settled(&pump->timing, pump->inflow.rate) && !shows_loss(first))
        timing_stamp_first(&pump->timing, rate, first->packet, &first->arrival);
    return YF_OK;
}

yf_status pump_open(yf_pump **opened, const yf_inflow *inflow, yf_error *error)
{
    yf_pump *pump = *opened = av_malloc(sizeof *pump);
    if (!pump)
        return out_of_memory(error);
    *pump = (yf_pump){*inflow, .lock = YF_MUTEX_INIT};
    yf_condition_init(&pump->change);
    timing_start(&pump->timing, inflow->format, inflow->stream);
    backlog_start(&pump->backlog, pace_is_live(inflow->pace));
    TRY(syntax_open(&pump->syntax, inflow->stream->codecpar, error));
    source_expect_data(inflow->source);
    return pace_is_live(inflow->pace) ? await_first_frames(pump, error) : YF_OK;
}

static int copy_stream(AVFormatContext *format, const AVStream *stream)
{
    AVStream *copy = avformat_new_stream(format, NULL);
    if (!copy || avcodec_parameters_copy(copy->codecpar, stream->codecpar) < 0 ||
        av_dict_copy(&copy->metadata, stream->metadata, 0) < 0)
        return AVERROR(ENOMEM);
    copy->time_base = stream->time_base;
    copy->start_time = stream->start_time;
    copy->duration = stream->duration;
    copy->disposition = stream->disposition;
    copy->sample_aspect_ratio = stream->sample_aspect_ratio;
    return copy_stream_side_data(copy, stream);
}

static void add_what_was_seen(const yf_pump *pump, AVStream *stream)
{
    AVCodecParameters *codec = stream->codecpar;
    const AVCodecParserContext *parser = av_stream_get_parser(pump->inflow.stream);
    if (parser && !codec->width) {
        codec->width = parser->width;
        codec->height = parser->height;
    }
    codec->video_delay = FFMAX(codec->video_delay, pump->timing.reordering);
    stream->avg_frame_rate = stream->r_frame_rate = timing_rate(&pump->timing, pump->inflow.rate);
}

yf_status pump_copy_format(const yf_pump *pump, AVFormatContext **copy, yf_error *error)
{
    const AVFormatContext *format = pump->inflow.format;
    *copy = avformat_alloc_context();
    if (!*copy)
        return out_of_memory(error);
    (*copy)->iformat = format->iformat;
    (*copy)->duration = format->duration;
    for (unsigned i = 0; i < format->nb_streams; i++)
        TRY(check_av(copy_stream(*copy, format->streams[i]), "open it", error));
    add_what_was_seen(pump, (*copy)->streams[pump->inflow.stream->index]);
    return YF_OK;
}

yf_status pump_start(yf_pump *pump, yf_error *error)
{
    TRY(start_thread(&pump->thread, run, pump, error));
    pump->has_thread = true;
    return YF_OK;
}

yf_status pump_take(yf_pump *pump, yf_parcel *parcel, yf_error *error)
{
    yf_lock(&pump->lock);
    while (!pump->backlog.oldest && !pump->has_ended)
        yf_await(&pump->change, &pump->lock);
    yf_status status = backlog_take(&pump->backlog, parcel, error);
    if (!parcel->packet && pump->failure.status)
        status = fail_as(error, &pump->failure);
    yf_wake_all(&pump->change);
    yf_unlock(&pump->lock);
    return status;
}

void pump_close(yf_pump **closed)
{
    yf_pump *pump = *closed;
    if (!pump)
        return;
    atomic_store(&pump->inflow.source->is_abandoned, true);
    if (pump->has_thread)
        yf_join_thread(&pump->thread);
    backlog_trim(&pump->backlog, 0);
    syntax_close(&pump->syntax);
    yf_condition_destroy(&pump->change);
    av_freep(closed);
}
