#include "video/write/segment.h"

#include <libavutil/opt.h>

#include "video/write/descriptor_io.h"

/* A recording must be playable up to its last two seconds. A packet waits for the other tracks'
 * and then in a fragment or cluster, or else for the ticks to notice. In microseconds: */
enum { RECORDING_INTERLEAVE = 400000, FRAGMENT = 500000 };
enum { MOST_QUIET_TICKS = 3 };

enum {
    MOST_HELD_FRAMES = 128,     /* in an encoder */
    TRANSPORT_DELAY = 700000,   /* that a receiver of MPEG-TS is told to buffer */
    TRANSPORT_START = 10000000, /* so that no time is negative, which would shift one segment */
};

static bool is_muxed_by(const yf_movie_plan *movie, const char *muxer)
{
    return !strcmp(movie->kind->muxer, muxer);
}

static int copy_track(AVFormatContext *format, const AVStream *track)
{
    AVStream *stream = avformat_new_stream(format, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    stream->time_base = track->time_base;
    stream->avg_frame_rate = track->avg_frame_rate;
    stream->sample_aspect_ratio = track->sample_aspect_ratio;
    stream->disposition = track->disposition;
    const int result = avcodec_parameters_copy(stream->codecpar, track->codecpar);
    return result < 0 ? result : av_dict_copy(&stream->metadata, track->metadata, 0);
}

yf_segment *segment_new(const yf_movie_plan *movie, int64_t start)
{
    yf_segment *segment = av_malloc(sizeof *segment);
    if (!segment)
        return NULL;
    *segment = (yf_segment){movie, .start = start, .end = start};
    segment->file = movie->segment_seconds > 0 ? &segment->own_file : &movie->staging->main;
    int result =
        avformat_alloc_output_context2(&segment->format, movie->tracks->oformat, NULL, NULL);
    for (unsigned i = 0; result >= 0 && i < movie->tracks->nb_streams; i++)
        result = copy_track(segment->format, movie->tracks->streams[i]);
    if (result >= 0 && !mastering_to_stream(movie->mastering, segment->format->streams[0], NULL))
        return segment;
    segment_free(segment);
    return NULL;
}

/* The index comes first in every form, so that the file can be read from a pipe. Unless it is told
 * to, the muxer leaves out all colour tags when one of them is unknown. */
static void set_mp4_options(const yf_segment *segment)
{
    void *muxer = segment->format->priv_data;
    if (segment->movie->staging->is_prompt) {
        av_opt_set(muxer, "movflags", "write_colr+empty_moov+delay_moov+default_base_moof", 0);
        av_opt_set_int(muxer, "frag_duration", FRAGMENT, 0);
    } else if (segment->file->is_named) {
        av_opt_set(muxer, "movflags", "write_colr+frag_keyframe+empty_moov+delay_moov", 0);
    } else {
        av_opt_set(muxer, "movflags", "write_colr+faststart", 0);
    }
}

/* To put the index first, MP4's muxer opens its file a second time and copies all of it onward. */
static int read_back(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                     AVDictionary **options)
{
    (void)url, (void)options;
    return flags == AVIO_FLAG_READ ? file_read_back(format->opaque, io) : AVERROR(ENOSYS);
}

static int end_reading(AVFormatContext *format, AVIOContext *io)
{
    (void)format;
    return close_any_io(&io);
}

int segment_write_header(yf_segment *segment)
{
    const yf_movie_plan *movie = segment->movie;
    const bool is_prompt = movie->staging->is_prompt;
    AVFormatContext *format = segment->format;
    format->pb = segment->file->io;
    format->url = av_strdup(segment->file->name);
    if (!segment->file->is_named) {
        format->opaque = segment->file;
        format->io_open = read_back;
        format->io_close2 = end_reading;
    }
    /* FFmpeg asks for this before it writes Y4M of more than 8 bits, or FLAC in MP4. */
    format->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    /* Sound waits in the muxer for the frames that the codec still holds, however far apart. */
    const int64_t held = av_rescale_q(
        MOST_HELD_FRAMES, av_inv_q(movie->tracks->streams[0]->avg_frame_rate), AV_TIME_BASE_Q);
    format->max_interleave_delta =
        is_prompt ? RECORDING_INTERLEAVE : FFMAX(format->max_interleave_delta, held);
    if (is_muxed_by(movie, "mp4"))
        set_mp4_options(segment);
    if (is_muxed_by(movie, "matroska") && is_prompt)
        av_opt_set_int(format->priv_data, "cluster_time_limit", FRAGMENT / 1000, 0);
    if (is_muxed_by(movie, "mpegts")) {
        format->max_delay = TRANSPORT_DELAY;
        format->output_ts_offset = movie->segment_seconds > 0 ? TRANSPORT_START : 0;
        if (segment->start) /* its packets are counted afresh */
            av_opt_set(format->priv_data, "mpegts_flags", "+initial_discontinuity", 0);
    }
    return format->url ? avformat_write_header(format, NULL) : AVERROR(ENOMEM);
}

int segment_write(yf_segment *segment, AVPacket *packet)
{
    AVStream *const *tracks = segment->movie->tracks->streams;
    const AVRational time_base = tracks[packet->stream_index]->time_base;
    if (!packet->stream_index)
        segment->end = FFMAX(segment->end, packet->pts + FFMAX(packet->duration, 1));
    if (!is_muxed_by(segment->movie, "mpegts")) { /* whose segments share one clock */
        const int64_t start = av_rescale_q(segment->start, tracks[0]->time_base, time_base);
        packet->pts -= start;
        packet->dts -= packet->dts == AV_NOPTS_VALUE ? 0 : start;
    }
    av_packet_rescale_ts(packet, time_base,
                         segment->format->streams[packet->stream_index]->time_base);
    segment->packets++;
    return av_interleaved_write_frame(segment->format, packet);
}

int segment_drain(yf_segment *segment)
{
    AVFormatContext *format = segment->format;
    if (segment->drained_packets == segment->packets || segment->end == segment->start)
        return 0;
    segment->drained_packets = segment->packets;
    int result = av_interleaved_write_frame(format, NULL);
    for (int i = 0; i < 2 && result >= 0; i++) /* of MP4, the first may write only the header */
        result = av_write_frame(format, NULL);
    /* The last frame's duration was a guess, by which the muxer would place the next fragment. */
    if (is_muxed_by(segment->movie, "mp4"))
        av_opt_set(format->priv_data, "movflags", "+frag_discont", 0);
    if (format->pb)
        avio_flush(format->pb);
    return FFMIN(result, 0);
}

int segment_tick(yf_segment *segment)
{
    const int64_t progress =
        segment->format->pb ? avio_tell(segment->format->pb) : segment->packets;
    segment->quiet_ticks = progress == segment->progress ? segment->quiet_ticks + 1 : 0;
    segment->progress = progress;
    return segment->quiet_ticks >= MOST_QUIET_TICKS ? segment_drain(segment) : 0;
}

void segment_free(yf_segment *segment)
{
    avformat_free_context(segment->format);
    file_close(&segment->own_file);
    av_free(segment);
}
