#include "video/decode/decoder.h"

#include <libavutil/avstring.h>
#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>

#include "video/compat.h"

enum {
    NVDEC_SURFACES = 32,   /* the most that it takes */
    WORK_SURFACES = 3,     /* what FFmpeg adds to the number that it reports */
    MOST_IDLE_CALLS = 100, /* that fail without asking for another packet */

    /* Puts a decoder's messages beyond every level that is printed, and marks it as ours. */
    QUIET_LOG_OFFSET = 101,
};

/* Before FFmpeg 6.1, a frame loses its error flags when another thread hands it out. */
void decoder_overhear(const AVCodecContext *codec, const char *format)
{
    if (codec->log_level_offset == QUIET_LOG_OFFSET && av_strstart(format, "concealing", NULL))
        atomic_fetch_add(&((yf_frame_decoder *)codec->opaque)->overheard, 1);
}

static bool drives_nvdec(const AVCodec *codec)
{
    const AVCodecHWConfig *config;
    for (int i = 0; (config = avcodec_get_hw_config(codec, i)); i++)
        if (config->device_type == AV_HWDEVICE_TYPE_CUDA)
            return !codec->wrapper_name;
    return false;
}

/* The default decoder may be a library with no such support, as dav1d is for AV1. */
static const AVCodec *find_nvdec(enum AVCodecID id)
{
    if (id == AV_CODEC_ID_MJPEG) /* NVDEC would bring all chroma down to 4:2:0 */
        return NULL;
    void *state = NULL;
    for (const AVCodec *codec; (codec = av_codec_iterate(&state));)
        if (codec->id == id && av_codec_is_decoder(codec) && drives_nvdec(codec))
            return codec;
    return NULL;
}

static bool reserve_surfaces(yf_frame_decoder *decoder, AVCodecContext *codec)
{
    AVBufferRef *frames = NULL;
    codec->extra_hw_frames = 0;
    if (avcodec_get_hw_frames_parameters(codec, codec->hw_device_ctx, AV_PIX_FMT_CUDA, &frames) < 0)
        return false;
    const int needed = ((AVHWFramesContext *)frames->data)->initial_pool_size + WORK_SURFACES;
    av_buffer_unref(&frames);
    decoder->spare_surfaces = av_clip(NVDEC_SURFACES - needed, 0, decoder->options.surfaces);
    codec->extra_hw_frames = decoder->spare_surfaces;
    return true;
}

/* FFmpeg calls this for every new sequence, and again without CUDA if NVDEC turns it down. */
static enum AVPixelFormat choose_format(AVCodecContext *codec, const enum AVPixelFormat *formats)
{
    yf_frame_decoder *decoder = codec->opaque;
    enum AVPixelFormat software = AV_PIX_FMT_NONE;
    /* Of a frame with an odd side, as VP9 and AV1 allow, NVDEC's chroma comes back wrong. */
    const bool is_even = !((codec->coded_width | codec->coded_height) & 1);
    for (; *formats != AV_PIX_FMT_NONE; formats++) {
        if (*formats == AV_PIX_FMT_CUDA && is_even && reserve_surfaces(decoder, codec))
            return AV_PIX_FMT_CUDA;
        if (!(av_pix_fmt_desc_get(*formats)->flags & AV_PIX_FMT_FLAG_HWACCEL))
            software = *formats;
    }
    /* In mid-stream this decoder carries on, for it holds frames. At the start a better one,
     * with threads, takes over. */
    decoder->is_refused = !decoder->has_decoded;
    return decoder->is_refused ? AV_PIX_FMT_NONE : software;
}

static yf_status open_codec(yf_frame_decoder *decoder, yf_error *error)
{
    const AVStream *stream = decoder->demuxer->stream;
    const enum AVCodecID id = stream->codecpar->codec_id;
    const AVCodec *nvdec = decoder->options.device ? find_nvdec(id) : NULL;
    const AVCodec *chosen = nvdec ? nvdec : avcodec_find_decoder(id);
    if (!chosen)
        return fail(error, YF_ERROR_IO, "this FFmpeg has no decoder for %s", avcodec_get_name(id));

    avcodec_free_context(&decoder->codec);
    AVCodecContext *codec = decoder->codec = avcodec_alloc_context3(chosen);
    if (!codec || avcodec_parameters_to_context(codec, stream->codecpar) < 0)
        return out_of_memory(error);
    codec->opaque = decoder;
    codec->log_level_offset = QUIET_LOG_OFFSET;
    codec->pkt_timebase = stream->time_base;
    codec->flags |= AV_CODEC_FLAG_UNALIGNED; /* or a crop at the left is rounded down */
    codec->thread_count = nvdec ? 1 : decoder->options.threads;
    if (nvdec) {
        codec->get_format = choose_format;
        codec->hwaccel_flags |= AV_HWACCEL_FLAG_UNSAFE_OUTPUT;
        codec->hw_device_ctx = av_buffer_ref(decoder->options.device);
        if (!codec->hw_device_ctx)
            return out_of_memory(error);
    }
    return check_av(avcodec_open2(codec, chosen, NULL), "start its decoder", error);
}

static yf_status fall_back(yf_frame_decoder *decoder, yf_error *error)
{
    decoder->is_refused = false;
    decoder->options.device = NULL;
    decoder->has_packet = decoder->packet->data != NULL;
    return open_codec(decoder, error);
}

yf_status decoder_open(yf_frame_decoder *decoder, yf_demuxer *demuxer,
                       const yf_decoder_options *options, yf_error *error)
{
    *decoder = (yf_frame_decoder){demuxer, *options, .packet = av_packet_alloc()};
    if (!decoder->packet)
        return out_of_memory(error);
    const yf_status status = open_codec(decoder, error);
    return status != YF_OK && options->device ? fall_back(decoder, error) : status;
}

void decoder_close(yf_frame_decoder *decoder)
{
    avcodec_free_context(&decoder->codec);
    av_packet_free(&decoder->packet);
}

/* A failure to read is put off until the frames under way are out. The packet is kept, in case
 * another decoder has to take over. */
static int send_packet(yf_frame_decoder *decoder)
{
    AVPacket *packet = decoder->packet;
    if (!decoder->has_packet && demux_read(decoder->demuxer, packet, &decoder->failure) != YF_OK)
        av_packet_unref(packet);
    decoder->has_packet = false;
    decoder->is_draining = !packet->data;
    decoder->torn += !!(packet->flags & AV_PKT_FLAG_CORRUPT);
    return avcodec_send_packet(decoder->codec, decoder->is_draining ? NULL : packet);
}

static yf_status end_of_frames(const yf_frame_decoder *decoder, yf_error *error)
{
    const yf_error *failure = &decoder->failure;
    return failure->status ? fail(error, failure->status, "%s", failure->message) : YF_OK;
}

yf_status decoder_next(yf_frame_decoder *decoder, AVFrame *frame, yf_error *error)
{
    for (int idle = 0; idle < MOST_IDLE_CALLS; idle++) {
        int result = avcodec_receive_frame(decoder->codec, frame);
        if (result >= 0) {
            decoder->has_decoded = true;
            return YF_OK;
        }
        if (result == AVERROR_EOF || (result == AVERROR(EAGAIN) && decoder->is_draining))
            return end_of_frames(decoder, error);
        if (result == AVERROR(EAGAIN)) {
            idle = 0;
            result = send_packet(decoder);
        }

        if (decoder->is_refused) {
            TRY(fall_back(decoder, error));
        } else if (result == AVERROR(ENOMEM)) {
            return out_of_memory(error);
        } else if (result < 0) {
            decoder->lost++;
            decoder->last_error = result;
        }
    }
    return check_av(decoder->last_error, "decode it", error);
}

yf_status decoder_seek(yf_frame_decoder *decoder, const yf_keyframe *key, yf_error *error)
{
    decoder->is_draining = false;
    decoder->has_packet = key != NULL;
    if (key) {
        avcodec_flush_buffers(decoder->codec);
        return demux_seek(decoder->demuxer, key, decoder->packet, error);
    }
    /* A decoder that has seen later headers can find frames that a new one would not. */
    avcodec_free_context(&decoder->codec);
    atomic_store(&decoder->overheard, 0);
    decoder->lost = decoder->torn = 0;
    decoder->has_decoded = false;
    TRY(demux_rewind(decoder->demuxer, error));
    return open_codec(decoder, error);
}
