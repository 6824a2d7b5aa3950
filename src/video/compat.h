/* Everything that differs between the versions of FFmpeg, from 5.1 on. */
#ifndef YF_VIDEO_COMPAT_H
#define YF_VIDEO_COMPAT_H

#include <stdbool.h>
#include <string.h>

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <yuvfuse/yuvfuse.h>

/* What a write callback of an AVIOContext is given. */
#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t yf_written_byte;
#else
typedef uint8_t yf_written_byte;
#endif

/* Older muxers cut half a sample off each row of deep chroma when the width is odd. */
#define Y4M_WRITES_ANY_WIDTH (LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 16, 100))

static inline yf_fields frame_fields(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    const int interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
    const int top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    const int interlaced = frame->interlaced_frame, top_first = frame->top_field_first;
#endif
    if (!interlaced)
        return YF_PROGRESSIVE;
    return top_first ? YF_TOP_FIELD_FIRST : YF_BOTTOM_FIELD_FIRST;
}

static inline void set_frame_fields(AVFrame *frame, yf_fields fields)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    frame->flags |= fields != YF_PROGRESSIVE ? AV_FRAME_FLAG_INTERLACED : 0;
    frame->flags |= fields == YF_TOP_FIELD_FIRST ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0;
#else
    frame->interlaced_frame = fields != YF_PROGRESSIVE;
    frame->top_field_first = fields == YF_TOP_FIELD_FIRST;
#endif
}

/* Before 6.0, a decoder's threads would otherwise each wait for the caller's to run it. */
static inline void set_thread_safe_allocator(AVCodecContext *codec,
                                             int allocate(AVCodecContext *, AVFrame *, int))
{
    codec->get_buffer2 = allocate;
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    codec->thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#endif
}

/* What the decoders of H.264 and HEVC make of their streams' messages and layers. */
#define H264_TELLS_OF_LIGHT (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100))
#define CHECKS_MASTERING_DISPLAY (LIBAVCODEC_VERSION_MAJOR >= 61)
#define HEVC_DECODES_ALPHA (LIBAVCODEC_VERSION_MAJOR >= 62)

/* Whether a decoder gives each frame the container's display matrix. */
static inline bool decoder_adds_display_matrix(const AVCodecParameters *container)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    return av_packet_side_data_get(container->coded_side_data, container->nb_coded_side_data,
                                   AV_PKT_DATA_DISPLAYMATRIX);
#else
    (void)container;
    return false;
#endif
}

/* With OpenSSL, it takes any certificate that a trusted authority has signed: before 8.0 from any
 * host, and before 9.0 from one that is given by its number. */
static inline bool tls_checks_host(bool is_numeric)
{
    return LIBAVFORMAT_VERSION_MAJOR >= 62 + is_numeric ||
           !strstr(avformat_configuration(), "--enable-openssl");
}

#define TLS_VERIFIES_BY_DEFAULT (LIBAVFORMAT_VERSION_MAJOR >= 63)

/* NULL unless the stream has such data, of `size` bytes or more. */
static inline const void *stream_side_data(const AVStream *stream, enum AVPacketSideDataType type,
                                           size_t size)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVPacketSideData *found = av_packet_side_data_get(
        stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);
    return found && found->size >= size ? found->data : NULL;
#else
    size_t found_size = 0;
    const uint8_t *found = av_stream_get_side_data(stream, type, &found_size);
    return found_size >= size ? found : NULL;
#endif
}

/* From 6.1 a stream's side data is among its parameters, and is copied with them. */
static inline int copy_stream_side_data(AVStream *to, const AVStream *from)
{
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 31, 100)
    for (int i = 0; i < from->nb_side_data; i++) {
        const AVPacketSideData *each = &from->side_data[i];
        uint8_t *copy = av_stream_new_side_data(to, each->type, each->size);
        if (!copy)
            return AVERROR(ENOMEM);
        memcpy(copy, each->data, each->size);
    }
#endif
    (void)to, (void)from;
    return 0;
}

/* The frame's own, or else that of `stream`, which may be NULL. */
static inline const void *frame_side_data(const AVFrame *frame, enum AVFrameSideDataType in_frame,
                                          const AVStream *stream,
                                          enum AVPacketSideDataType in_stream, size_t size)
{
    const AVFrameSideData *found = av_frame_get_side_data(frame, in_frame);
    if (found && found->size >= size)
        return found->data;
    return stream ? stream_side_data(stream, in_stream, size) : NULL;
}

/* Ends with AV_PIX_FMT_NONE. NULL if the encoder takes any. */
static inline const enum AVPixelFormat *encoder_formats(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, NULL);
    return formats;
#else
    return codec->pix_fmts;
#endif
}

#define PNG_WRITES_CICP (LIBAVCODEC_VERSION_MAJOR >= 60)

/* False if there is no memory. */
static inline bool add_stream_side_data(AVStream *stream, enum AVPacketSideDataType type,
                                        const void *data, size_t size)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVPacketSideData *added = av_packet_side_data_new(
        &stream->codecpar->coded_side_data, &stream->codecpar->nb_coded_side_data, type, size, 0);
    uint8_t *room = added ? added->data : NULL;
#else
    uint8_t *room = av_stream_new_side_data(stream, type, size);
#endif
    return room && memcpy(room, data, size);
}

/* Ends with AV_SAMPLE_FMT_NONE. NULL if they are unknown. */
static inline const enum AVSampleFormat *encoder_sample_formats(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_SAMPLE_FORMAT, 0, &formats, NULL);
    return formats;
#else
    return codec->sample_fmts;
#endif
}

#endif
