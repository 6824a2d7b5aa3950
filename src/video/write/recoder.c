#include "video/write/recoder.h"

#include "video/compat.h"

enum {
    ANY_FRAME_SIZE = 1024, /* for an encoder that takes any */
    JITTERS_A_SECOND =
        25, /* timestamps that are off by less than one of these are just imprecise */
};

static int frame_size(const yf_recoder *recoder)
{
    return recoder->encoder->frame_size > 0 ? recoder->encoder->frame_size : ANY_FRAME_SIZE;
}

int recoder_open(yf_recoder *recoder, const AVCodecParameters *track)
{
    const AVCodec *codec = avcodec_find_encoder(track->codec_id);
    const enum AVSampleFormat *formats = codec ? encoder_sample_formats(codec) : NULL;
    if (!formats)
        return AVERROR_ENCODER_NOT_FOUND;
    AVCodecContext *encoder = recoder->encoder = avcodec_alloc_context3(codec);
    if (!encoder)
        return AVERROR(ENOMEM);
    encoder->sample_fmt = formats[0];
    for (; *formats != AV_SAMPLE_FMT_NONE; formats++)
        if (*formats == track->format)
            encoder->sample_fmt = *formats;
    encoder->sample_rate = track->sample_rate;
    encoder->time_base = (AVRational){1, track->sample_rate};
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (track->bit_rate > 0)
        encoder->bit_rate = track->bit_rate;
    if (track->ch_layout.order == AV_CHANNEL_ORDER_NATIVE)
        encoder->ch_layout = track->ch_layout;
    else
        av_channel_layout_default(&encoder->ch_layout, track->ch_layout.nb_channels);
    const int result = avcodec_open2(encoder, NULL, NULL);
    if (result < 0)
        return result;

    recoder->resampler = swr_alloc();
    recoder->queue = av_audio_fifo_alloc(encoder->sample_fmt, encoder->ch_layout.nb_channels, 1);
    recoder->decoded = av_frame_alloc();
    recoder->resampled = av_frame_alloc();
    recoder->whole = av_frame_alloc();
    recoder->packet = av_packet_alloc();
    const bool has_all = recoder->resampler && recoder->queue && recoder->decoded &&
                         recoder->resampled && recoder->whole && recoder->packet;
    return has_all ? 0 : AVERROR(ENOMEM);
}

int recoder_set_source(yf_recoder *recoder, const AVCodecParameters *source)
{
    const AVCodec *codec = avcodec_find_decoder(source->codec_id);
    avcodec_free_context(&recoder->decoder);
    swr_close(recoder->resampler);
    recoder->is_in_step = false;
    if (!codec)
        return AVERROR_DECODER_NOT_FOUND;
    recoder->decoder = avcodec_alloc_context3(codec);
    if (!recoder->decoder)
        return AVERROR(ENOMEM);
    recoder->decoder->pkt_timebase = recoder->encoder->time_base;
    const int result = avcodec_parameters_to_context(recoder->decoder, source);
    return result < 0 ? result : avcodec_open2(recoder->decoder, NULL, NULL);
}

/* ---- Encoding ---- */

static void describe_frame(const yf_recoder *recoder, AVFrame *frame, int samples)
{
    av_frame_unref(frame);
    frame->format = recoder->encoder->sample_fmt;
    frame->sample_rate = recoder->encoder->sample_rate;
    frame->ch_layout = recoder->encoder->ch_layout; /* which is never one that owns memory */
    frame->nb_samples = samples;
}

/* NULL drains the encoder. */
static int encode(yf_recoder *recoder, const AVFrame *frame)
{
    int result = avcodec_send_frame(recoder->encoder, frame);
    while (result >= 0 &&
           (result = avcodec_receive_packet(recoder->encoder, recoder->packet)) >= 0) {
        result = recoder->sink(recoder->user, recoder->packet);
        av_packet_unref(recoder->packet);
    }
    return result == AVERROR(EAGAIN) || result == AVERROR_EOF ? 0 : result;
}

static int enqueue(yf_recoder *recoder, const AVFrame *samples, int count)
{
    int result = av_audio_fifo_write(recoder->queue, (void **)samples->extended_data, count);
    recoder->next += count;
    AVFrame *whole = recoder->whole;
    while (result >= 0 && av_audio_fifo_size(recoder->queue) >= frame_size(recoder)) {
        describe_frame(recoder, whole, frame_size(recoder));
        whole->pts = recoder->next - av_audio_fifo_size(recoder->queue);
        result = av_frame_get_buffer(whole, 0);
        if (result >= 0)
            result = av_audio_fifo_read(recoder->queue, (void **)whole->extended_data,
                                        whole->nb_samples);
        if (result >= 0)
            result = encode(recoder, whole);
    }
    return result;
}

static int enqueue_silence(yf_recoder *recoder, int64_t until)
{
    if (until <= recoder->next)
        return 0;
    AVFrame *silence = av_frame_alloc();
    if (!silence)
        return AVERROR(ENOMEM);
    describe_frame(recoder, silence, ANY_FRAME_SIZE);
    int result = av_frame_get_buffer(silence, 0);
    if (result >= 0)
        av_samples_set_silence(silence->extended_data, 0, ANY_FRAME_SIZE,
                               silence->ch_layout.nb_channels, silence->format);
    while (result >= 0 && recoder->next < until)
        result = enqueue(recoder, silence, (int)FFMIN(until - recoder->next, ANY_FRAME_SIZE));
    av_frame_free(&silence);
    return result;
}

static int fill_frame(yf_recoder *recoder)
{
    const int queued = av_audio_fifo_size(recoder->queue);
    return enqueue_silence(recoder, recoder->next + (queued ? frame_size(recoder) - queued : 0));
}

int recoder_add_silence(yf_recoder *recoder, int64_t until)
{
    if ((double)(until - recoder->next) <= recoder->longest_silence * recoder->encoder->sample_rate)
        return enqueue_silence(recoder, until);
    const int result = fill_frame(recoder);
    recoder->next = until;
    return result;
}

int recoder_drain(yf_recoder *recoder)
{
    const int result = fill_frame(recoder);
    return result < 0 ? result : encode(recoder, NULL);
}

/* ---- Decoding ---- */

static int resample(yf_recoder *recoder)
{
    AVFrame *decoded = recoder->decoded;
    if (decoded->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&decoded->ch_layout, decoded->ch_layout.nb_channels);
    describe_frame(recoder, recoder->resampled, 0);
    const int result = swr_convert_frame(recoder->resampler, recoder->resampled, decoded);
    if (result != AVERROR_INPUT_CHANGED)
        return result;
    swr_close(recoder->resampler);
    return swr_convert_frame(recoder->resampler, recoder->resampled, decoded);
}

static int add_decoded(yf_recoder *recoder, int64_t start, int64_t end)
{
    const int rate = recoder->encoder->sample_rate;
    int64_t position = recoder->decoded->pts;
    if (position != AV_NOPTS_VALUE && swr_is_initialized(recoder->resampler))
        position -= swr_get_delay(recoder->resampler, rate);
    if (position == AV_NOPTS_VALUE ||
        (recoder->is_in_step && llabs(position - recoder->next) < rate / JITTERS_A_SECOND))
        position = recoder->next;
    int result = resample(recoder);
    if (result < 0)
        return result == AVERROR(ENOMEM) ? result : 0;

    AVFrame *samples = recoder->resampled;
    const int64_t first = FFMAX3(position, start, recoder->next);
    const int64_t count = FFMIN(position + samples->nb_samples, end) - first;
    if (count <= 0)
        return 0;
    av_samples_copy(samples->extended_data, samples->extended_data, 0, (int)(first - position),
                    (int)count, samples->ch_layout.nb_channels, samples->format);
    recoder->is_in_step = true;
    result = recoder_add_silence(recoder, first);
    return result < 0 ? result : enqueue(recoder, samples, (int)count);
}

int recoder_add(yf_recoder *recoder, const AVPacket *packet, int64_t start, int64_t end)
{
    int result = avcodec_send_packet(recoder->decoder, packet);
    while (result >= 0 &&
           (result = avcodec_receive_frame(recoder->decoder, recoder->decoded)) >= 0) {
        const int added = add_decoded(recoder, start, end);
        if (added < 0)
            return added;
    }
    return result == AVERROR(ENOMEM) ? result : 0;
}

void recoder_close(yf_recoder *recoder)
{
    avcodec_free_context(&recoder->encoder);
    avcodec_free_context(&recoder->decoder);
    swr_free(&recoder->resampler);
    if (recoder->queue)
        av_audio_fifo_free(recoder->queue);
    av_frame_free(&recoder->decoded);
    av_frame_free(&recoder->resampled);
    av_frame_free(&recoder->whole);
    av_packet_free(&recoder->packet);
    *recoder = (yf_recoder){recoder->sink, recoder->user, recoder->longest_silence};
}
