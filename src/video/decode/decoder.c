#include "video/decode/decoder.h"

#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>

#include "video/compat.h"

enum {
    NVDEC_SURFACES = 32, /* the most that it takes */
    WORK_SURFACES = 3,   /* what FFmpeg adds to the number that it reports */
    MOST_THREADS = 64,   /* each holds a packet back, and CANVASES has to cover them */

    /* Puts a decoder's messages beyond every level that is printed. */
    QUIET_LOG_OFFSET = 101,
};

/* ---- NVDEC ---- */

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

/* ---- Opening ---- */

static int get_canvas(AVCodecContext *codec, AVFrame *frame, int flags)
{
    yf_frame_decoder *decoder = codec->opaque;
    const int result = avcodec_default_get_buffer2(codec, frame, flags);
    if (result < 0)
        return result;
    const int prepared = canvas_prepare(&decoder->canvases, frame, decoder->is_careful);
    if (prepared < 0)
        av_frame_unref(frame);
    return prepared;
}

static yf_status find_codec(const yf_frame_decoder *decoder, const AVCodec **found, yf_error *error)
{
    const enum AVCodecID id = decoder->parameters->codec_id;
    if (decoder->has_alpha) { /* FFmpeg's own decoders pass over it */
        *found = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
        return *found ? YF_OK
                      : fail(error, YF_ERROR_IO, "this FFmpeg lacks libvpx, which reads %s's alpha",
                             avcodec_get_name(id));
    }
    *found = decoder->device ? find_nvdec(id) : avcodec_find_decoder(id);
    return *found ? YF_OK
                  : fail(error, YF_ERROR_IO, "this FFmpeg has no decoder for %s",
                         avcodec_get_name(id));
}

static bool replace_extradata(AVCodecContext *codec, const AVBufferRef *extradata)
{
    av_freep(&codec->extradata);
    codec->extradata = av_mallocz(extradata->size + AV_INPUT_BUFFER_PADDING_SIZE);
    codec->extradata_size = codec->extradata ? (int)extradata->size : 0;
    if (codec->extradata)
        memcpy(codec->extradata, extradata->data, extradata->size);
    return codec->extradata;
}

static yf_status open_codec(yf_frame_decoder *decoder, const AVBufferRef *extradata,
                            yf_error *error)
{
    const AVCodec *chosen;
    TRY(find_codec(decoder, &chosen, error));
    AVCodecContext *codec = decoder->codec = avcodec_alloc_context3(chosen);
    if (!codec || avcodec_parameters_to_context(codec, decoder->parameters) < 0 ||
        (extradata && !replace_extradata(codec, extradata)))
        return out_of_memory(error);
    decoder->has_decoded = false;
    decoder->can_judge = !decoder_is_hardware(decoder) && codec_needs_canvases(chosen);
    decoder->has_new_extradata = extradata != NULL;
    codec->opaque = decoder;
    codec->log_level_offset = QUIET_LOG_OFFSET;
    codec->flags |= AV_CODEC_FLAG_UNALIGNED; /* or a crop at the left is rounded down */
    /* The scan has decided which frames are shown, so the decoder is to hold none back. */
    codec->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
    codec->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
    /* Otherwise it guesses how far frames are reordered, and drops one where it guesses short. */
    if (codec->codec_id == AV_CODEC_ID_H264 && codec->has_b_frames)
        codec->strict_std_compliance = FF_COMPLIANCE_STRICT;
    codec->thread_count = decoder->is_careful ? 1 : FFMIN(decoder->options.threads, MOST_THREADS);
    if (decoder_is_hardware(decoder)) {
        codec->thread_count = 1;
        codec->get_format = choose_format;
        codec->hwaccel_flags |= AV_HWACCEL_FLAG_UNSAFE_OUTPUT;
        codec->hw_device_ctx = av_buffer_ref(decoder->device);
        if (!codec->hw_device_ctx)
            return out_of_memory(error);
    } else if (decoder->can_judge) {
        set_thread_safe_allocator(codec, get_canvas);
        if (!decoder->is_careful)
            codec->error_concealment = 0;
    }
    return check_av(avcodec_open2(codec, chosen, NULL), "start its decoder", error);
}

yf_status decoder_open(yf_frame_decoder *decoder, const AVStream *stream,
                       const yf_decoder_options *options, yf_error *error)
{
    const enum AVCodecID id = stream->codecpar->codec_id;
    const AVDictionaryEntry *alpha = av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
    *decoder = (yf_frame_decoder){
        avcodec_parameters_alloc(),
        *options,
        .has_alpha =
            alpha && !strcmp(alpha->value, "1") && (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9),
        .packet = av_packet_alloc(),
        .canvases.lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!decoder->parameters || !decoder->packet ||
        avcodec_parameters_copy(decoder->parameters, stream->codecpar) < 0)
        return out_of_memory(error);
    if (options->gpu && !decoder->has_alpha && find_nvdec(id))
        decoder->device = gpu_create_av_device(options->gpu, options->stream);
    const AVCodec *unused;
    return find_codec(decoder, &unused, error);
}

static void forget_all(yf_frame_decoder *decoder)
{
    for (int i = 0; i < CANVASES; i++)
        decoder_forget(decoder, i);
}

void decoder_close(yf_frame_decoder *decoder)
{
    avcodec_free_context(&decoder->codec);
    forget_all(decoder);
    av_buffer_unref(&decoder->device);
    av_packet_free(&decoder->packet);
    avcodec_parameters_free(&decoder->parameters);
}

yf_status decoder_restart(yf_frame_decoder *decoder, const yf_packet *start, bool is_careful,
                          yf_error *error)
{
    const AVBufferRef *extradata = start->parameters.extradata;
    if (decoder->is_refused)
        av_buffer_unref(&decoder->device);
    is_careful &= !decoder_is_hardware(decoder);
    /* Other codecs may keep state through a flush, such as a palette or the last picture. */
    const bool can_flush = codec_is_inspected(decoder->parameters->codec_id) ||
                           decoder->parameters->codec_id == AV_CODEC_ID_RAWVIDEO;
    if (decoder->codec && can_flush && !is_careful && !decoder->is_careful &&
        !decoder->is_refused && !extradata && !decoder->has_new_extradata) {
        avcodec_flush_buffers(decoder->codec);
        forget_all(decoder);
        return YF_OK;
    }
    avcodec_free_context(&decoder->codec);
    forget_all(decoder);
    decoder->is_careful = is_careful;
    decoder->is_refused = false;
    const yf_status status = open_codec(decoder, extradata, error);
    if (status != YF_ERROR_IO || !decoder_is_hardware(decoder))
        return status;
    av_buffer_unref(&decoder->device);
    avcodec_free_context(&decoder->codec);
    return open_codec(decoder, extradata, error);
}

void decoder_rest(yf_frame_decoder *decoder)
{
    if (decoder_is_hardware(decoder))
        avcodec_free_context(&decoder->codec);
}

/* ---- Decoding ---- */

static int copy_with_sets(AVPacket *copy, const AVPacket *packet, const AVBufferRef *sets)
{
    const int result = av_new_packet(copy, (int)sets->size + packet->size);
    if (result < 0)
        return result;
    memcpy(copy->data, sets->data, sets->size);
    memcpy(copy->data + sets->size, packet->data, (size_t)packet->size);
    return av_packet_copy_props(copy, packet);
}

int decoder_send(yf_frame_decoder *decoder, const yf_packet *packet, int64_t number, bool is_first)
{
    if (!packet)
        return avcodec_send_packet(decoder->codec, NULL);
    AVPacket *own = decoder->packet;
    const AVBufferRef *sets = is_first ? packet->parameters.sets : NULL;
    int result = sets ? copy_with_sets(own, packet->data, sets) : av_packet_ref(own, packet->data);
    if (result >= 0) {
        decoder->has_new_extradata |=
            !!av_packet_get_side_data(own, AV_PKT_DATA_NEW_EXTRADATA, NULL);
        own->pts = number;
        own->dts = AV_NOPTS_VALUE;
        own->flags &= ~AV_PKT_FLAG_DISCARD;
        result = avcodec_send_packet(decoder->codec, own);
    }
    av_packet_unref(own);
    return result;
}

int decoder_receive(yf_frame_decoder *decoder, AVFrame *frame)
{
    const int result = avcodec_receive_frame(decoder->codec, frame);
    if (result >= 0 && decoder_is_hardware(decoder))
        decoder->has_decoded = true;
    /* With concealment off, H.264's decoder takes every second slice for an error. */
    if (result >= 0 && decoder->codec->codec_id == AV_CODEC_ID_H264 &&
        !decoder->codec->error_concealment)
        frame->decode_error_flags = 0;
    return result;
}

bool decoder_is_hardware(const yf_frame_decoder *decoder) { return decoder->device; }

yf_verdict decoder_judge(yf_frame_decoder *decoder, int64_t number)
{
    return decoder->can_judge ? canvas_judge(&decoder->canvases, number) : PICTURE_WHOLE;
}

void decoder_forget(yf_frame_decoder *decoder, int64_t number)
{
    canvas_release(&decoder->canvases, number);
}
