/* What differs between the versions of FFmpeg, from 5.1 on, for writing only. */
#ifndef YF_VIDEO_WRITE_COMPAT_H
#define YF_VIDEO_WRITE_COMPAT_H

#include <stdbool.h>
#include <string.h>

#include "video/compat.h"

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
