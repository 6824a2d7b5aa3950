#include "video/write/splice.h"

#include <math.h>

#include "video/write/sound_codec.h"

/* A decoder needs the packets before a cut to get the first samples right. MP4 hides them by an
 * edit list. Matroska plays them and delays the video to match, so it gets only an encoder's own
 * priming, and a long packet that the cut would otherwise lose most of. In seconds. */
static const double MP4_LEAD_IN = 0.1, PRIMING = 0.05;

static const double ROUNDING = 0.002;     /* of timestamps, which in Matroska count milliseconds */
static const double SHORTEST_HOLE = 0.05; /* in an input's sound, that is filled with silence */

/* In a recording, a longer hole stays one. To encode hours of silence would stall its frames. */
static const double OUTAGE = 10;

/* Positions are held within these, so that no timestamp can make their sums overflow. */
static const int64_t FARTHEST = INT64_C(1) << 56, NO_END = INT64_C(1) << 60;

static int64_t samples_in(const yf_splice *splice, double seconds)
{
    return llrint(
        av_clipd(seconds * splice->parameters->sample_rate, -(double)FARTHEST, (double)FARTHEST));
}

static AVRational sample_period(const yf_splice *splice)
{
    return (AVRational){1, splice->parameters->sample_rate};
}

/* Bytes for a sample of all channels, or 0 unless it is PCM that can be cut anywhere. */
static int pcm_block(const AVCodecParameters *sound)
{
    const int bits = av_get_exact_bits_per_sample(sound->codec_id);
    const bool is_planar = strstr(avcodec_get_name(sound->codec_id), "planar") != NULL;
    return bits % 8 || is_planar ? 0 : bits / 8 * sound->ch_layout.nb_channels;
}

/* ---- Into the file ---- */

/* Where another input follows, the track ends with whichever packet comes nearest to the join. */
static int put_packet(void *user, AVPacket *packet)
{
    yf_splice *splice = user;
    if (packet->pts + (splice->is_last ? 0 : packet->duration / 2) >= splice->end)
        return 0;
    if (splice->is_last)
        packet->duration = FFMIN(packet->duration, splice->end - packet->pts);
    else if (splice->end != NO_END || splice->start)
        av_packet_free_side_data(packet); /* samples to skip, which would shift all that follows */
    splice->next = packet->pts + packet->duration;
    splice->has_packets = true;
    packet->dts = packet->pts;
    packet->stream_index = splice->stream->index;
    packet->flags &= AV_PKT_FLAG_KEY;
    return muxer_write(splice->muxer, packet);
}

/* An encoder's first packet begins before its first sample, and must not overlap the last copy. */
static int start_encoding(yf_splice *splice)
{
    yf_recoder *recoder = &splice->recoder;
    if (recoder->encoder)
        return 0;
    const int result = recoder_open(recoder, splice->parameters);
    if (result >= 0 && splice->has_packets)
        recoder->next = splice->next + recoder->encoder->initial_padding;
    return result;
}

/* An encoder that has got no sample at all would not even give its priming. */
static int stop_encoding(yf_splice *splice, int64_t end)
{
    const int64_t input_end = splice->end;
    splice->end = FFMIN(end, input_end);
    int result = recoder_add_silence(&splice->recoder, FFMAX(end, splice->recoder.next + 1));
    result = result < 0 ? result : recoder_drain(&splice->recoder);
    recoder_close(&splice->recoder);
    splice->end = input_end;
    return result;
}

/* ---- Copying ---- */

static void trim_pcm(const yf_splice *splice, AVPacket *packet, int block)
{
    const int64_t early = av_clip64(splice->start - packet->pts, 0, packet->size / block);
    packet->pts += early;
    packet->duration = av_clip64(splice->end - packet->pts, 0, packet->size / block - early);
    packet->data += early * block;
    packet->size = (int)packet->duration * block;
}

static bool is_too_early(const yf_splice *splice, const AVPacket *packet)
{
    const int64_t half = packet->duration / 2;
    if (splice->start)
        return packet->pts + half < FFMAX(splice->next, splice->start - half);
    double lead_in = splice->shift ? 0 : PRIMING;
    if (!strcmp(splice->muxer->movie.kind->muxer, "mp4"))
        lead_in = MP4_LEAD_IN;
    return packet->pts < -samples_in(splice, lead_in) &&
           packet->pts + packet->duration < samples_in(splice, PRIMING);
}

/* Some players count samples rather than trust timestamps. So a gap is filled with silence, and the
 * packet follows that directly. This moves it by half a packet at most, which never adds up. */
static int join(yf_splice *splice, AVPacket *packet)
{
    const int64_t half = (packet->duration + 1) / 2;
    packet->pts -= splice->nudge;
    splice->nudge = 0;
    int result = 0;
    if (splice->can_encode && packet->pts - splice->next > half)
        result = start_encoding(splice);
    if (result >= 0 && splice->recoder.encoder)
        result = stop_encoding(splice, packet->pts);
    if (splice->has_packets && llabs(packet->pts - splice->next) <= half) {
        splice->nudge += splice->next - packet->pts;
        packet->pts = splice->next;
    }
    return result;
}

static int copy_packet(yf_splice *splice, AVPacket *packet)
{
    const int block = pcm_block(splice->parameters);
    if (block)
        trim_pcm(splice, packet, block);
    if (has_adts_headers(splice->source->parameters) && packet->size > 9 &&
        packet->data[0] == 0xff) {
        const int header = packet->data[1] & 1 ? 7 : 9; /* without a checksum, or with one */
        packet->data += header;
        packet->size -= header;
    }
    if (!packet->size || packet->pts >= splice->end ||
        (!splice->is_joined && is_too_early(splice, packet)))
        return 0;
    const bool follows_hole =
        splice->has_packets && packet->pts - splice->next > samples_in(splice, SHORTEST_HOLE);
    const bool follows_input = !splice->is_joined && splice->start;
    const int result = follows_hole || follows_input ? join(splice, packet) : 0;
    splice->is_joined = true;
    if (result < 0 || !splice->has_packets)
        return result < 0 ? result : put_packet(splice, packet);

    if (llabs(packet->pts - splice->next) <= samples_in(splice, ROUNDING))
        packet->pts = splice->next;
    return packet->pts + packet->duration / 2 < splice->next ? 0 : put_packet(splice, packet);
}

/* ---- An input's stretch ---- */

static int64_t samples_of_ticks(const yf_splice *splice, int64_t ticks)
{
    return av_clip64(av_rescale_q(ticks, splice->source->time_base, sample_period(splice)),
                     -FARTHEST, FARTHEST);
}

/* A container rounds durations, and stretches one over a hole. The codec's own count is believed
 * where it is sure, or agrees. */
static int64_t duration_of(const yf_splice *splice, const AVPacket *packet)
{
    AVCodecParameters *sound = splice->parameters;
    const int64_t stated = samples_of_ticks(splice, packet->duration);
    const int counted = samples_of_packet(sound, packet);
    const bool is_believed = pcm_block(sound) || sound->codec_id == AV_CODEC_ID_AAC ||
                             stated <= 0 || llabs(counted - stated) <= samples_in(splice, ROUNDING);
    return splice->mode == SPLICE_COPY && counted > 0 && is_believed ? counted : FFMAX(stated, 1);
}

static int release_held(yf_splice *splice)
{
    AVPacket *packet = splice->held;
    if (!packet->data)
        return 0;
    packet->duration = duration_of(splice, packet);
    packet->pts = packet->dts =
        samples_of_ticks(splice, packet->pts) + splice->shift + splice->nudge;
    int result = 0;
    if (splice->mode == SPLICE_COPY)
        result = copy_packet(splice, packet);
    else if (packet->pts + packet->duration > splice->start - samples_in(splice, 1) &&
             packet->pts < splice->end + samples_in(splice, PRIMING))
        result = recoder_add(&splice->recoder, packet, splice->start, splice->end);
    av_packet_unref(packet);
    return result;
}

int splice_add(yf_splice *splice, AVPacket *packet)
{
    AVPacket *held = splice->held;
    /* Silence would be put over a packet of unknown length, as if a hole began with it. */
    if (held->data && held->duration <= 0 && packet->pts > held->pts &&
        !samples_of_packet(splice->parameters, held))
        held->duration = av_sat_sub64(packet->pts, held->pts);
    const int result = release_held(splice);
    if (splice->mode != SPLICE_SILENCE && packet->pts != AV_NOPTS_VALUE)
        av_packet_move_ref(splice->held, packet);
    return result;
}

int splice_begin(yf_splice *splice, const yf_sound_track *source, double offset, double start)
{
    splice->source = source;
    splice->shift = samples_in(splice, offset);
    splice->start = samples_in(splice, start);
    splice->end = NO_END;
    splice->nudge = 0;
    splice->is_joined = false;
    splice->mode = SPLICE_COPY;
    if (source && is_same_kind(splice->parameters, source->parameters))
        return 0;
    splice->mode = SPLICE_SILENCE;
    int result = splice->can_encode ? start_encoding(splice) : 0;
    if (result < 0 || !source || !splice->can_encode)
        return result;
    result = recoder_set_source(&splice->recoder, source->parameters);
    if (result >= 0)
        splice->mode = SPLICE_RECODE;
    return result == AVERROR(ENOMEM) ? result : 0;
}

int splice_advance(yf_splice *splice, double time)
{
    const bool is_silent = splice->mode == SPLICE_SILENCE && splice->recoder.encoder;
    return is_silent ? recoder_add_silence(&splice->recoder, samples_in(splice, time)) : 0;
}

void splice_limit(yf_splice *splice, double end, bool is_last)
{
    splice->end = samples_in(splice, end);
    splice->is_last = is_last;
}

int splice_end(yf_splice *splice)
{
    const int result = release_held(splice);
    if (result < 0 || splice->mode != SPLICE_RECODE)
        return result;
    return recoder_add(&splice->recoder, NULL, splice->start, splice->end);
}

int splice_finish(yf_splice *splice)
{
    splice->is_last = true;
    if (!splice->recoder.encoder)
        return 0;
    return stop_encoding(splice,
                         splice->mode == SPLICE_SILENCE ? splice->end : splice->recoder.next);
}

/* ---- Opening ---- */

/* Describes what an encoder makes when it is asked for `wanted`. */
static int try_encoder(const AVCodecParameters *wanted, AVCodecParameters *made)
{
    yf_recoder recoder = {0};
    int result = recoder_open(&recoder, wanted);
    if (result >= 0)
        result = avcodec_parameters_from_context(made, recoder.encoder);
    recoder_close(&recoder);
    return result;
}

/* An MP4 recording has its header before any sound, and some codecs' headers need a packet. */
static const char *codecs_of(const yf_movie_plan *movie)
{
    const bool is_early = movie->staging->is_prompt && !strcmp(movie->kind->muxer, "mp4");
    return is_early ? "aac,mp3,mp2,opus,flac,alac" : movie->kind->sound_codecs;
}

/* Leaves the codec at none where no coding will do. */
static int choose_coding(yf_splice *splice, const AVCodecParameters *source, bool needs_encoder,
                         AVCodecParameters *scratch)
{
    const yf_movie_plan *movie = &splice->muxer->movie;
    AVCodecParameters *chosen = splice->parameters;
    int result = describe_copy(chosen, source);
    if (result < 0 || (result = try_encoder(chosen, scratch)) == AVERROR(ENOMEM))
        return result;
    splice->can_encode = result >= 0 && can_follow(chosen, scratch) && joins_exactly(chosen);
    const bool is_held = container_holds(movie->tracks->oformat, codecs_of(movie), chosen);
    if (is_held && (splice->can_encode || !needs_encoder))
        return 0;

    describe_aac(scratch, source);
    scratch->format = AV_SAMPLE_FMT_NONE;
    result = avcodec_find_decoder(source->codec_id) ? try_encoder(scratch, chosen)
                                                    : AVERROR_DECODER_NOT_FOUND;
    splice->can_encode = result >= 0;
    if (result < 0 && !is_held)
        chosen->codec_id = AV_CODEC_ID_NONE;
    return result == AVERROR(ENOMEM) ? result : 0;
}

int splice_open(yf_splice *splice, yf_muxer *muxer, const yf_sound_track *source,
                bool needs_encoder)
{
    const double longest_silence = muxer->movie.staging->is_prompt ? OUTAGE : INFINITY;
    *splice =
        (yf_splice){muxer, .parameters = avcodec_parameters_alloc(),
                    .recoder = {put_packet, splice, longest_silence}, .held = av_packet_alloc()};
    if (source->parameters->sample_rate <= 0 || source->parameters->ch_layout.nb_channels <= 0)
        return 0;
    AVCodecParameters *scratch = avcodec_parameters_alloc();
    int result = splice->parameters && splice->held && scratch
                     ? choose_coding(splice, source->parameters, needs_encoder, scratch)
                     : AVERROR(ENOMEM);
    avcodec_parameters_free(&scratch);
    if (result < 0 || !splice->parameters->codec_id)
        return result;

    AVStream *stream = splice->stream = avformat_new_stream(muxer->movie.tracks, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    stream->time_base = sample_period(splice);
    stream->disposition = source->disposition;
    result = avcodec_parameters_copy(stream->codecpar, splice->parameters);
    /* Other entries, such as a duration, may no longer be true. */
    static const char *const kept[] = {"language", "title", "name", "handler_name"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(kept) && result >= 0; i++) {
        const AVDictionaryEntry *entry = av_dict_get(source->metadata, kept[i], NULL, 0);
        result = entry ? av_dict_set(&stream->metadata, kept[i], entry->value, 0) : 0;
    }
    return result;
}

void splice_close(yf_splice *splice)
{
    recoder_close(&splice->recoder);
    avcodec_parameters_free(&splice->parameters);
    av_packet_free(&splice->held);
}
