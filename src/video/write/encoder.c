#include "video/write/encoder.h"

#include <math.h>

#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

#include "video/compat.h"
#include "video/tags.h"

enum {
    TICKS_A_SECOND = 60000, /* about; some codecs count no further than 65535 */
    JPEG_QUANTIZER = 2,
};

/* ---- What is stored ---- */

/* Describes the frames that the codec gets, which are as near to `image` as the kind allows. */
static yf_status plan_repack(yf_encoder *encoder, const yf_output *output, const yf_image *image,
                             yf_error *error)
{
    const yf_output_kind *kind = encoder->kind;
    yf_job *job = &encoder->repack;
    yf_image *held = &job->dst;
    *held = *image;
    held->memory = YF_MEMORY_HOST;
    TRY(kind_format(kind, output, image->format, &held->format, error));

    const yf_format_info *given = yf_format_describe(image->format);
    const yf_format_info *format = yf_format_describe(held->format);
    if (given->model != YF_MODEL_YUV) {
        held->matrix = format->model == YF_MODEL_YUV ? YF_MATRIX_BT709 : YF_MATRIX_UNSET;
        if (given->model == YF_MODEL_RGB || !image->range)
            held->range = YF_RANGE_FULL;
    }
    if (kind->family == FAMILY_PICTURE) {
        held->range = YF_RANGE_FULL;
        held->fields = YF_PROGRESSIVE;
    }
    if (kind->codec == AV_CODEC_ID_MJPEG) {
        held->matrix = YF_MATRIX_BT601;
        held->siting = YF_SITING_CENTER;
    }
    job->visible_width = image->width;
    job->visible_height = image->height;
    if (kind->family == FAMILY_Y4M && format->depth > 8 && !Y4M_WRITES_ANY_WIDTH)
        held->width = FFALIGN(image->width, 1 << format->chroma_shift_x);
    if (kind->family == FAMILY_MOVIE) { /* H.264 and HEVC count in whole chroma samples */
        held->width = FFALIGN(image->width, 1 << format->chroma_shift_x);
        held->height = FFALIGN(image->height, (held->fields ? 2 : 1) << format->chroma_shift_y);
    }
    return YF_OK;
}

static void tell_of_changes(const yf_output *output, const yf_output_kind *kind,
                            const yf_image *image, const yf_image *held)
{
    const bool is_padded = held->width != image->width || held->height != image->height;
    const bool is_recoloured = yf_format_describe(image->format)->model == YF_MODEL_YUV &&
                               (held->matrix != image->matrix || held->range != image->range);
    if (!is_padded && !is_recoloured && !format_loses(image->format, held->format))
        return;
    char given[96], stored[96];
    summarize_image(image, given, sizeof given);
    summarize_image(held, stored, sizeof stored);
    tell_of_output(output, ".%s cannot hold %s, so it gets %s%s", kind->extension, given, stored,
                   is_padded ? ", with the edge repeated" : "");
}

/* A yf_image knows only the tags that change its pixels. The source has finer ones, such as
 * sRGB or PAL's primaries, which still hold if the frames agree with it on the coarse ones. */
static void keep_source_tags(AVCodecContext *codec, const yf_video_info *source,
                             const yf_image *held)
{
    const int matrix = av_color_space_from_name(source->matrix);
    const int transfer = av_color_transfer_from_name(source->transfer);
    const int primaries = av_color_primaries_from_name(source->primaries);
    if (held->matrix && matrix >= 0 && matrix_from_av(matrix) == held->matrix)
        codec->colorspace = matrix;
    if (transfer >= 0 && transfer != AVCOL_TRC_UNSPECIFIED &&
        transfer_from_av(transfer) == held->transfer)
        codec->color_trc = transfer;
    if (primaries >= 0 && primaries != AVCOL_PRI_UNSPECIFIED &&
        primaries_from_av(primaries) == held->primaries)
        codec->color_primaries = primaries;
}

static void set_tags(AVCodecContext *codec, yf_family family, const yf_video_info *source,
                     const yf_image *held)
{
    const yf_format_info *format = yf_format_describe(held->format);
    codec->color_range = held->range == YF_RANGE_LIMITED ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
    codec->colorspace = format->model == YF_MODEL_RGB ? AVCOL_SPC_RGB : matrix_to_av(held->matrix);
    if (format->chroma_shift_x)
        codec->chroma_sample_location = siting_to_av(held->siting);
    const bool has_aspect = held->aspect_num > 0 && held->aspect_den > 0;
    codec->sample_aspect_ratio =
        has_aspect ? (AVRational){held->aspect_num, held->aspect_den} : (AVRational){1, 1};
    codec->field_order = AV_FIELD_PROGRESSIVE;
    if (held->fields) {
        codec->field_order = held->fields == YF_TOP_FIELD_FIRST ? AV_FIELD_TT : AV_FIELD_BB;
        codec->flags |= AV_CODEC_FLAG_INTERLACED_DCT;
    }
    /* Viewers would take BT.709's camera curve literally, and show a picture too light. */
    if (family == FAMILY_PICTURE && !held->transfer)
        return;
    const bool is_hd = held->matrix == YF_MATRIX_BT709 && !held->primaries;
    codec->color_trc = transfer_to_av(held->transfer);
    codec->color_primaries = is_hd ? AVCOL_PRI_BT709 : primaries_to_av(held->primaries);
    if (source)
        keep_source_tags(codec, source, held);
}

static bool is_deep_png(const yf_encoder *encoder)
{
    return encoder->kind->codec == AV_CODEC_ID_PNG &&
           yf_format_describe(encoder->repack.dst.format)->depth > 8;
}

/* ---- Opening ---- */

static yf_status set_timing(yf_encoder *encoder, const yf_output *output, yf_error *error)
{
    AVRational rate = {output->rate_num, FFMAX(output->rate_den, 1)};
    if (rate.num && fmax(av_q2d(rate), 1 / av_q2d(rate)) > TICKS_A_SECOND)
        return reject(error, "the rate is %d/%d, but must be from 1/%d to %d", rate.num, rate.den,
                      TICKS_A_SECOND, TICKS_A_SECOND);
    if (!rate.num && output->source)
        rate = (AVRational){output->source->rate_num, output->source->rate_den};
    av_reduce(&rate.num, &rate.den, rate.num, rate.den, TICKS_A_SECOND);
    if (rate.num <= 0 || rate.den <= 0)
        rate = (AVRational){25, 1};

    AVCodecContext *codec = encoder->codec;
    codec->framerate = rate;
    codec->time_base = av_inv_q(rate);
    if (encoder->kind->family == FAMILY_MOVIE) /* fine ticks, a whole number to a frame */
        codec->time_base = (AVRational){1, TICKS_A_SECOND / rate.num * rate.num};
    encoder->period = av_rescale_q(1, av_inv_q(rate), codec->time_base);
    return YF_OK;
}

static yf_status open_codec(AVCodecContext *codec, const char *text, yf_error *error)
{
    AVDictionary *options = NULL;
    if (!strcmp(codec->codec->name, "libx264")) { /* its defaults are slow, and show their loss */
        av_opt_set(codec->priv_data, "preset", "veryfast", 0);
        if (!text || (!strstr(text, "b=") && !strstr(text, "qp=")))
            av_opt_set(codec->priv_data, "crf", "18", 0);
    }
    yf_status status = parse_options(&options, text, error);
    if (status == YF_OK) {
        char action[96];
        snprintf(action, sizeof action, "start %s for %dx%d %s", codec->codec->name, codec->width,
                 codec->height, av_get_pix_fmt_name(codec->pix_fmt));
        const int result = avcodec_open2(codec, NULL, &options);
        status = check_av(result, action, error);
        if (result == AVERROR_EXTERNAL)
            set_error(error, status,
                      "cannot %s: it refuses that size or an option, or lacks memory", action);
    }
    const AVDictionaryEntry *unused = av_dict_get(options, "", NULL, AV_DICT_IGNORE_SUFFIX);
    if (status == YF_OK && unused)
        status = reject(error, "%s has no option \"%s\"", codec->codec->name, unused->key);
    av_dict_free(&options);
    return status;
}

static yf_status open_muxer(yf_encoder *encoder, yf_error *error)
{
    TRY(check_av(avformat_alloc_output_context2(&encoder->muxer, NULL, encoder->kind->muxer, NULL),
                 "find its muxer", error));
    const AVOutputFormat *format = encoder->muxer->oformat;
    if (encoder->kind->family == FAMILY_MOVIE &&
        avformat_query_codec(format, encoder->codec->codec_id, FF_COMPLIANCE_NORMAL) == 0)
        return reject(error, "a .%s file cannot hold %s", encoder->kind->extension,
                      avcodec_get_name(encoder->codec->codec_id));
    if (format->flags & AVFMT_GLOBALHEADER)
        encoder->codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    /* Y4M of more than 8 bits is a convention, not a standard. */
    encoder->muxer->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    return YF_OK;
}

yf_status encoder_open(yf_encoder *encoder, const yf_output_kind *kind, const yf_output *output,
                       const yf_image *image, yf_error *error)
{
    *encoder = (yf_encoder){kind, .frame = av_frame_alloc(), .packet = av_packet_alloc()};
    const AVCodec *chosen;
    TRY(kind_encoder(kind, output, &chosen, error));
    TRY(plan_repack(encoder, output, image, error));
    encoder->cpu = yf_open(&(yf_options){.device = "cpu", .threads = 1}, error);
    AVCodecContext *codec = encoder->codec = avcodec_alloc_context3(chosen);
    if (!encoder->cpu || !encoder->frame || !encoder->packet || !codec)
        return out_of_memory(error);

    const yf_image *held = &encoder->repack.dst;
    if (av_image_check_size((unsigned)held->width, (unsigned)held->height, 0, NULL) < 0)
        return reject(error,
                      "the frames are %dx%d, but " FFMPEG_SIZE_LIMIT "; .npy and .raw hold more",
                      held->width, held->height);
    codec->width = held->width;
    codec->height = held->height;
    codec->pix_fmt = format_to_av(held->format);
    if (is_deep_png(encoder))
        codec->pix_fmt = av_pix_fmt_swap_endianness(codec->pix_fmt);
    codec->thread_count = 0;
    if (kind->codec == AV_CODEC_ID_MJPEG) {
        codec->flags |= AV_CODEC_FLAG_QSCALE;
        codec->global_quality = JPEG_QUANTIZER * FF_QP2LAMBDA;
    }
    set_tags(codec, kind->family, output->source, held);
    TRY(set_timing(encoder, output, error));
    if (kind->muxer)
        TRY(open_muxer(encoder, error));
    TRY(open_codec(codec, output->encoder_options, error));
    tell_of_changes(output, kind, image, held);
    return YF_OK;
}

yf_status encoder_start(yf_encoder *encoder, yf_staging *staging, yf_error *error)
{
    encoder->staging = staging;
    AVFormatContext *muxer = encoder->muxer;
    if (!muxer)
        return YF_OK;
    const AVCodecContext *codec = encoder->codec;
    AVStream *stream = avformat_new_stream(muxer, NULL);
    muxer->url = av_strdup(staging->url);
    if (!stream || !muxer->url || avcodec_parameters_from_context(stream->codecpar, codec) < 0)
        return out_of_memory(error);
    stream->time_base = codec->time_base;
    stream->avg_frame_rate = codec->framerate;
    stream->sample_aspect_ratio = codec->sample_aspect_ratio;
    muxer->pb = staging->io;
    /* Either way the index comes first, so that the file can be read from a pipe. */
    if (!strcmp(encoder->kind->muxer, "mp4"))
        av_opt_set(muxer->priv_data, "movflags",
                   staging->is_in_place ? "frag_keyframe+empty_moov+delay_moov" : "faststart", 0);
    return check_av(avformat_write_header(muxer, NULL), "write its header", error);
}

/* ---- Writing ---- */

static yf_status write_packet(yf_encoder *encoder, AVPacket *packet, yf_error *error)
{
    yf_staging *staging = encoder->staging;
    if (encoder->muxer) {
        packet->duration = encoder->period; /* muxers use it for the last frame only */
        av_packet_rescale_ts(packet, encoder->codec->time_base,
                             encoder->muxer->streams[0]->time_base);
        return check_av(av_write_frame(encoder->muxer, packet), "write it", error);
    }
    if (encoder->packets++ && staging->number_length)
        TRY(staging_next(staging, error));
    avio_write(staging->io, packet->data, packet->size);
    return YF_OK;
}

/* NULL drains the codec. */
static yf_status encode(yf_encoder *encoder, const AVFrame *frame, yf_error *error)
{
    int result = avcodec_send_frame(encoder->codec, frame);
    while (result >= 0 && (result = avcodec_receive_packet(encoder->codec, encoder->packet)) >= 0) {
        const yf_status status = write_packet(encoder, encoder->packet, error);
        av_packet_unref(encoder->packet);
        TRY(status);
    }
    const bool is_done = result == AVERROR(EAGAIN) || result == AVERROR_EOF;
    return check_av(is_done ? 0 : result, "encode it", error);
}

static int64_t next_pts(yf_encoder *encoder, double time)
{
    if (encoder->kind->family != FAMILY_MOVIE)
        return encoder->frames;
    const double tick = av_q2d(encoder->codec->time_base);
    const double stamped = rint((time - encoder->time_zero) / tick);
    if (encoder->frames && stamped > (double)encoder->last_pts && stamped < 0x1p53)
        return (int64_t)stamped;
    const int64_t pts = encoder->frames ? encoder->last_pts + encoder->period : 0;
    encoder->time_zero = time - (double)pts * tick;
    return pts;
}

static yf_status renew_frame(yf_encoder *encoder, yf_error *error)
{
    const AVCodecContext *codec = encoder->codec;
    AVFrame *frame = encoder->frame;
    if (av_frame_is_writable(frame))
        return YF_OK;
    av_frame_unref(frame);
    frame->format = codec->pix_fmt;
    frame->width = codec->width;
    frame->height = codec->height;
    frame->sample_aspect_ratio = codec->sample_aspect_ratio;
    frame->color_range = codec->color_range;
    frame->colorspace = codec->colorspace;
    frame->color_trc = codec->color_trc;
    frame->color_primaries = codec->color_primaries;
    frame->chroma_location = codec->chroma_sample_location;
    frame->quality = codec->global_quality;
    set_frame_fields(frame, encoder->repack.dst.fields);
    return av_frame_get_buffer(frame, 0) < 0 ? out_of_memory(error) : YF_OK;
}

static void swap_bytes(const yf_image *image)
{
    const int64_t bytes = yf_plane_row_bytes(image->format, 0, image->width);
    for (int32_t y = 0; y < image->height; y++) {
        uint8_t *row = plane_start(image, 0) + y * plane_pitch(image, 0);
        for (int64_t x = 0; x < bytes; x += 2)
            FFSWAP(uint8_t, row[x], row[x + 1]);
    }
}

yf_status encoder_write(yf_encoder *encoder, const yf_image *image, double time, yf_error *error)
{
    AVFrame *frame = encoder->frame;
    yf_job *job = &encoder->repack;
    TRY(renew_frame(encoder, error));
    job->src = *image;
    for (int i = 0; i < 4; i++)
        job->dst.planes[i] = (yf_plane){frame->data[i], frame->linesize[i]};
    TRY(yf_convert(encoder->cpu, job, 1, NULL, error));
    if (is_deep_png(encoder))
        swap_bytes(&job->dst);
    frame->pts = encoder->last_pts = next_pts(encoder, time);
    encoder->frames++;
    return encode(encoder, frame, error);
}

yf_status encoder_finish(yf_encoder *encoder, yf_error *error)
{
    TRY(encode(encoder, NULL, error));
    return check_av(encoder->muxer ? av_write_trailer(encoder->muxer) : 0, "write it", error);
}

void encoder_close(yf_encoder *encoder)
{
    avformat_free_context(encoder->muxer);
    avcodec_free_context(&encoder->codec);
    av_frame_free(&encoder->frame);
    av_packet_free(&encoder->packet);
    yf_close(encoder->cpu);
}
