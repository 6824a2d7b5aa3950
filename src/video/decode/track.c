#include "video/decode/track.h"

#include <math.h>

#include <libavutil/avstring.h>

#include "video/compat.h"
#include "video/source/raw.h"

enum { DEFAULT_RATE = 25 };

double track_time_of(const yf_track *track, int64_t pts)
{
    const AVRational unit = track->demuxer.stream->time_base;
    return (double)av_sat_sub64(pts, track->first_pts) * unit.num / unit.den;
}

/* A frame with no timestamp, or with one that does not rise, follows the frame before it. */
static void advance_clock(yf_track *track)
{
    const double unit = av_q2d(track->demuxer.stream->time_base);
    const int64_t pts = track->frame->best_effort_timestamp;
    const double expected = track->index ? track->time + track->duration : 0;
    if (track->index == 0) {
        track->first_pts = pts == AV_NOPTS_VALUE ? 0 : pts;
        track->origin = (double)track->first_pts * unit;
        track->shift = 0;
    }
    if (pts == AV_NOPTS_VALUE) {
        track->time = expected;
    } else {
        const double stamped = track_time_of(track, pts);
        if (stamped + track->shift <= track->time)
            track->shift = expected - stamped;
        track->time = stamped + track->shift;
    }
    if (frame_duration(track->frame) > 0)
        track->duration = (double)frame_duration(track->frame) * unit;
    else
        track->duration = track->rate.num ? 1 / av_q2d(track->rate) : 1.0 / DEFAULT_RATE;
}

static yf_status read_raw(yf_track *track, yf_error *error)
{
    AVBufferRef *buffer = track->frame->buf[0] = av_buffer_pool_get(track->raw_pool);
    if (!buffer)
        return out_of_memory(error);
    int got;
    TRY(demux_read_bytes(&track->demuxer, buffer->data, track->raw_size, &got, error));
    if (got < track->raw_size) {
        track->raw_leftover = got;
        av_frame_unref(track->frame);
    }
    track->time = (double)track->index * track->rate.den / track->rate.num;
    track->duration = 1 / av_q2d(track->rate);
    return YF_OK;
}

/* Reads the frame at track->index, passing over those stamped before `earliest`. */
static yf_status read_frame(yf_track *track, int64_t earliest, yf_error *error)
{
    AVFrame *frame = track->frame;
    do {
        av_frame_unref(frame);
        TRY(track->raw_size ? read_raw(track, error) : decoder_next(&track->decoder, frame, error));
        track->has_ended = !frame->buf[0];
        if (track->has_ended)
            return YF_OK;
        track->decoded++;
    } while (frame->best_effort_timestamp < earliest);
    track->concealed += track_frame_is_damaged(track);
    if (!track->raw_size)
        advance_clock(track);
    return YF_OK;
}

yf_status track_next(yf_track *track, yf_error *error)
{
    track->index++;
    return read_frame(track, INT64_MIN, error);
}

yf_status track_seek(yf_track *track, const yf_keyframe *key, yf_error *error)
{
    av_frame_unref(track->frame);
    track->index = key ? key->index : 0;
    track->time = -1;
    if (track->raw_size) {
        const int64_t at = avio_seek(track->demuxer.io, track->index * track->raw_size, SEEK_SET);
        TRY(check_av((int)FFMIN(at, 0), "seek in it", error));
        return read_frame(track, INT64_MIN, error);
    }
    if (!key)
        track->concealed = 0;
    TRY(decoder_seek(&track->decoder, key, error));
    /* The frames that lead an open GOP refer to the one before, which was not decoded. */
    return read_frame(track, key ? key->pts : INT64_MIN, error);
}

static yf_status explain_emptiness(const yf_track *track, yf_error *error)
{
    const yf_demuxer *demuxer = &track->demuxer;
    if (track->raw_size)
        return fail(error, YF_ERROR_IO, "it has %d bytes, but one raw frame takes %d",
                    track->raw_leftover, track->raw_size);
    if (!demuxer->can_reread && av_match_name("mp4", demuxer->format->iformat->name))
        return fail(error, YF_ERROR_IO,
                    "no frame could be read; from a pipe, an MP4 needs its index at the start");
    TRY(check_av(track->decoder.last_error, "decode any frame", error));
    return fail(error, YF_ERROR_IO, "it has no frame that can be decoded");
}

yf_status track_open(yf_track *track, const yf_input *input, const atomic_bool *stop,
                     const yf_decoder_options *options, yf_error *error)
{
    *track = (yf_track){.frame = av_frame_alloc(), .time = -1};
    if (!track->frame)
        return out_of_memory(error);
    TRY(demux_open(&track->demuxer, input, stop, error));
    if (input->raw.format) {
        const yf_raw *raw = &input->raw;
        TRY(raw_frame_size(raw, &track->raw_size, error));
        track->rate = (AVRational){raw->rate_num ? raw->rate_num : DEFAULT_RATE,
                                   raw->rate_num && raw->rate_den ? raw->rate_den : 1};
        track->raw_pool = av_buffer_pool_init((size_t)track->raw_size, NULL);
        if (!track->raw_pool)
            return out_of_memory(error);
    } else {
        track->rate = demux_rate(&track->demuxer);
        TRY(decoder_open(&track->decoder, &track->demuxer, options, error));
    }
    TRY(read_frame(track, INT64_MIN, error));
    return track->has_ended ? explain_emptiness(track, error) : YF_OK;
}

void track_close(yf_track *track)
{
    av_frame_free(&track->frame);
    av_buffer_pool_uninit(&track->raw_pool);
    decoder_close(&track->decoder);
    demux_close(&track->demuxer);
}

bool track_frame_is_damaged(const yf_track *track)
{
    return track->frame->decode_error_flags || track->frame->flags & AV_FRAME_FLAG_CORRUPT;
}

int64_t track_damage(const yf_track *track)
{
    /* The same frame can be flagged, logged and torn. */
    const int64_t overheard = atomic_load(&track->decoder.overheard);
    const int64_t concealed = FFMAX(track->concealed, overheard);
    const int64_t faulty = FFMAX(concealed + track->decoder.lost, track->decoder.torn);
    return faulty + track->demuxer.lost + (track->raw_leftover > 0);
}

static int64_t raw_frames(const yf_track *track)
{
    const int64_t bytes = avio_size(track->demuxer.io);
    return FFMAX(bytes, 0) / track->raw_size;
}

int64_t track_claimed_frames(const yf_track *track)
{
    if (track->raw_size)
        return raw_frames(track);
    if (track->demuxer.stream->nb_frames > 0)
        return track->demuxer.stream->nb_frames;
    return llround(fmin(demux_duration(&track->demuxer) * av_q2d(track->rate), 1e15));
}

double track_claimed_duration(const yf_track *track)
{
    if (track->raw_size)
        return (double)raw_frames(track) / av_q2d(track->rate);
    return demux_duration(&track->demuxer);
}
