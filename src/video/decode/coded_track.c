/* Coded video. It is read in order as it is scanned, and by its index from the first seek on. */
#include <math.h>

#include "video/decode/run.h"
#include "video/decode/track.h"
#include "video/pictures/marks.h"

/* A seek throws away what the decoder has under way, so it has to skip at least this many.
 * FFmpeg also sets NVDEC up anew, which takes as long as 48 frames of 1080p on an H100. */
enum { SHORTEST_JUMP = 8, SHORTEST_NVDEC_JUMP = 48 };

typedef struct yf_coded {
    yf_demuxer demuxer;
    yf_scan scan;
    yf_index index;
    yf_replay replay; /* its index is NULL until the first seek */
    yf_run run;
    int64_t at; /* the frame that the run gave last */
} yf_coded;

static yf_status supply_from_scan(void *scan, yf_packet *packet, yf_error *error)
{
    return scan_next(scan, packet, error);
}

static yf_status supply_from_index(void *replay, yf_packet *packet, yf_error *error)
{
    return replay_next(replay, packet, error);
}

static yf_status open_coded(yf_track *track, const yf_decoder_options *options, yf_error *error)
{
    yf_coded *coded = track->state;
    yf_demuxer *demuxer = &coded->demuxer;
    TRY(demux_open(demuxer, &track->source, error));
    track->demuxer = demuxer;
    track->container = demuxer->format->iformat->name;
    track->codec = avcodec_get_name(demuxer->stream->codecpar->codec_id);
    track->number = demuxer->track;
    track->count = demuxer->tracks;

    /* A crop that splits chroma samples takes a pass on the host. */
    yf_decoder_options own = *options;
    if ((demuxer->crop.left | demuxer->crop.top) & 1)
        own.gpu = NULL;
    TRY(run_open(&coded->run, demuxer->stream, &own, error));
    run_begin(&coded->run, supply_from_scan, &coded->scan);
    track->decoder = &coded->run.decoder;
    track->offsets = &coded->scan.clock.offsets;
    coded->at = -1;
    return YF_OK;
}

/* This waits for the first frame to be asked for, so that a tap on the sound misses nothing. */
static yf_status begin_scan(yf_track *track, yf_error *error)
{
    yf_coded *coded = track->state;
    TRY(scan_open(&coded->scan, &coded->demuxer, error));
    const double duration = demux_duration(&coded->demuxer);
    const int64_t frames = demux_frames(&coded->demuxer);
    const AVRational rate = coded->scan.rate;
    track->claimed =
        (yf_extent){frames ? frames : llround(fmin(duration * av_q2d(rate), 1e15)), duration, rate};
    return YF_OK;
}

static void close_coded(yf_track *track)
{
    yf_coded *coded = track->state;
    run_close(&coded->run);
    replay_close(&coded->replay);
    index_free(&coded->index);
    scan_close(&coded->scan);
    demux_close(&coded->demuxer);
}

/* ---- Frames ---- */

/* A container may declare the coded size, and crop what the bitstream already has. */
static void add_crop(AVFrame *frame, const yf_demuxer *demuxer)
{
    const yf_margins crop = demuxer->crop;
    const int64_t width = frame->width - (int64_t)(frame->crop_left + frame->crop_right);
    const int64_t height = frame->height - (int64_t)(frame->crop_top + frame->crop_bottom);
    const int64_t right = crop.right + width - demuxer->declared_width;
    const int64_t bottom = crop.bottom + height - demuxer->declared_height;
    if (right < 0 || right > crop.right || bottom < 0 || bottom > crop.bottom)
        return; /* the size has changed in mid-stream */
    frame->crop_left += crop.left;
    frame->crop_right += (size_t)right;
    frame->crop_top += crop.top;
    frame->crop_bottom += (size_t)bottom;
}

static yf_status add_what_the_decoder_leaves_out(yf_track *track, const AVPacket *packet,
                                                 yf_error *error)
{
    const AVCodecParameters *codec = track->decoder->parameters;
    add_crop(track->frame, track->demuxer);
    const bool is_in_header = codec->codec_id == AV_CODEC_ID_APNG;
    return picture_amend(track->frame, codec->codec_id,
                         is_in_header ? codec->extradata : packet->data,
                         (size_t)(is_in_header ? codec->extradata_size : packet->size), error);
}

static void update_losses(yf_track *track)
{
    const yf_coded *coded = track->state;
    if (coded->index.frame_count)
        track->losses = coded->index.losses;
    else
        track->losses = scan_losses(&coded->scan);
    track->losses.frames += coded->run.surplus;
    track->losses.may_be_more |= coded->run.surplus > 0;
}

static yf_status step(yf_track *track, yf_error *error)
{
    yf_coded *coded = track->state;
    yf_outcome outcome;
    TRY(run_next(&coded->run, track->frame, &outcome, error));
    track->decoded = coded->run.decoded;
    track->has_ended = outcome.frame < 0;
    if (track->has_ended) {
        update_losses(track);
        return coded->replay.index ? YF_OK : scan_failure(&coded->scan, error);
    }
    yf_moment moment;
    if (coded->replay.index)
        moment = coded->index.moments[outcome.frame];
    else
        TRY(scan_moment(&coded->scan, !track->source.can_reread, &moment, error));
    coded->at = outcome.frame;
    track->time = moment.time;
    track->duration = moment.duration;
    track->is_damaged = outcome.is_damaged;
    update_losses(track);
    return outcome.packet ? add_what_the_decoder_leaves_out(track, outcome.packet, error) : YF_OK;
}

static yf_status seek(yf_track *track, int start, yf_error *error)
{
    yf_coded *coded = track->state;
    if (!coded->replay.index)
        coded->replay = (yf_replay){&coded->index, &coded->demuxer, coded->scan.serial};
    av_frame_unref(track->frame);
    run_begin(&coded->run, supply_from_index, &coded->replay);
    coded->at = coded->index.starts[start].frame - 1;
    return replay_seek(&coded->replay, start, error);
}

static yf_status step_to(yf_track *track, int64_t frame, yf_error *error)
{
    const yf_coded *coded = track->state;
    for (track->has_ended = false; coded->at < frame && !track->has_ended;)
        TRY(step(track, error));
    return YF_OK;
}

static yf_status go_to_coded(yf_track *track, int64_t frame, yf_error *error)
{
    yf_coded *coded = track->state;
    if (!coded->scan.demuxer)
        TRY(begin_scan(track, error));
    if (!coded->index.start_count)
        return step_to(track, frame, error);

    int start = index_start_for(&coded->index, frame);
    const int shortest = decoder_is_hardware(track->decoder) ? SHORTEST_NVDEC_JUMP : SHORTEST_JUMP;
    if (frame < coded->at || coded->index.starts[start].frame - coded->at > shortest)
        TRY(seek(track, start, error));
    TRY(step_to(track, frame, error));
    /* A frame that is lost shows the last picture, which may lie before the start. */
    while (!track->frame->buf[0] && start > 0) {
        TRY(seek(track, --start, error));
        TRY(step_to(track, frame, error));
    }
    track->has_ended |= !track->frame->buf[0];
    return YF_OK;
}

/* ---- The whole ---- */

/* A round rate that puts frame `last` where it is, to within the timestamps' rounding; or 0/1. */
static AVRational round_rate(const yf_track *track, const yf_index *index, int last)
{
    const double span = index->moments[last].time, steps = (double)(last + index->frames_in_gaps);
    const double slack = 1.01 * fmin(av_q2d(track->demuxer->stream->time_base), 0.001);
    const int whole = (int)fmin(round(steps / span), 1e6);
    const AVRational candidates[] = {track->claimed.rate, {whole, 1}, {whole * 1000, 1001}};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(candidates); i++)
        if (candidates[i].num && fabs(steps / av_q2d(candidates[i]) - span) <= slack)
            return candidates[i];
    return (AVRational){0, 1};
}

/* The mean rate. A cut in the order of decoding leaves gaps before the last frames, and where the
 * rate is otherwise the one claimed, those do not count. */
static AVRational true_rate(const yf_track *track, const yf_index *index)
{
    const int last = index->frame_count - 1;
    const AVRational claimed = track->claimed.rate;
    if (!last)
        return claimed;
    const AVRational whole = round_rate(track, index, last);
    if (whole.num)
        return whole;
    const int ragged = FFMIN(track_stream(track)->codecpar->video_delay + 1, last / 2);
    if (claimed.num && !av_cmp_q(round_rate(track, index, last - ragged), claimed))
        return claimed;
    return av_d2q((double)(last + index->frames_in_gaps) / index->moments[last].time, 1001000);
}

static yf_status survey_coded(yf_track *track, yf_horizon horizon, yf_error *error)
{
    yf_index *index = &((yf_coded *)track->state)->index;
    TRY(index_build(index, track->source.input, track->source.stop, horizon, error));
    TRY(track_make_timeline(track, index->frame_count, index->is_whole, error));
    for (int i = 0; i < index->frame_count; i++)
        track->timeline.times[i] = index->moments[i].time;
    track->offsets = &index->offsets;
    update_losses(track);
    if (index->is_whole && index->frame_count) {
        const yf_moment *last = &index->moments[index->frame_count - 1];
        track->counted =
            (yf_extent){.duration = last->time + last->duration, true_rate(track, index)};
    }
    return YF_OK;
}

static yf_status explain_emptiness(const yf_track *track, yf_error *error)
{
    const yf_coded *coded = track->state;
    if (!track->source.can_reread && demux_is(track->demuxer, "mp4"))
        return fail(error, YF_ERROR_IO,
                    "no frame could be read; from a pipe, an MP4 needs its index at the start");
    TRY(check_av(coded->run.last_error, "decode any frame", error));
    return fail(error, YF_ERROR_IO, "it has no %s that can be decoded",
                coded->scan.lost_at_start ? "key frame" : "frame");
}

const yf_track_kind coded_track = {sizeof(yf_coded), open_coded,   close_coded,
                                   go_to_coded,      survey_coded, explain_emptiness};
