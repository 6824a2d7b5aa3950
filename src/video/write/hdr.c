#include "video/write/hdr.h"

#include <libavutil/crc.h>

#include "video/compat.h"

/* HEVC's SEI counts in these fractions of a chromaticity, and of a nit. */
enum { CHROMATICITY_UNIT = 50000, LUMINANCE_UNIT = 10000 };

static AVMasteringDisplayMetadata display_of(const yf_video_info *source)
{
    AVMasteringDisplayMetadata display = {
        .min_luminance = {(int)FFMIN(source->mastering_min_luminance, INT_MAX), LUMINANCE_UNIT},
        .max_luminance = {(int)FFMIN(source->mastering_max_luminance, INT_MAX), LUMINANCE_UNIT},
        .has_primaries = true,
        .has_luminance = true,
    };
    for (int axis = 0; axis < 2; axis++) {
        for (int c = 0; c < 3; c++)
            display.display_primaries[c][axis] =
                av_make_q(source->mastering_primaries[c][axis], CHROMATICITY_UNIT);
        display.white_point[axis] = av_make_q(source->mastering_white[axis], CHROMATICITY_UNIT);
    }
    return display;
}

yf_mastering mastering_of(const yf_video_info *source, const yf_image *stored)
{
    yf_mastering mastering = {0};
    if (stored->transfer == YF_TRANSFER_SDR)
        return mastering;
    if (source && source->image.transfer == stored->transfer) {
        mastering.content = (AVContentLightMetadata){source->max_cll, source->max_fall};
        if (source->has_mastering)
            mastering.display = display_of(source);
    }
    /* A peak that the source did not give is the caller's, and is what readers should map from. */
    if (!source || source->image.peak_nits != stored->peak_nits)
        mastering.content.MaxCLL = (unsigned)av_clipf(stored->peak_nits, 0, 10000);
    return mastering;
}

static bool has_content(const yf_mastering *mastering)
{
    return mastering->content.MaxCLL || mastering->content.MaxFALL;
}

int mastering_to_parameters(const yf_mastering *mastering, const char *display_key,
                            const char *content_key, AVDictionary **parameters)
{
    const AVMasteringDisplayMetadata *display = &mastering->display;
    const AVRational(*rgb)[2] = display->display_primaries;
    char text[160];
    snprintf(text, sizeof text, "G(%d,%d)B(%d,%d)R(%d,%d)WP(%d,%d)L(%d,%d)", rgb[1][0].num,
             rgb[1][1].num, rgb[2][0].num, rgb[2][1].num, rgb[0][0].num, rgb[0][1].num,
             display->white_point[0].num, display->white_point[1].num, display->max_luminance.num,
             display->min_luminance.num);
    if (display->has_luminance &&
        av_dict_set(parameters, display_key, text, AV_DICT_DONT_OVERWRITE) < 0)
        return AVERROR(ENOMEM);
    snprintf(text, sizeof text, "%u,%u", mastering->content.MaxCLL, mastering->content.MaxFALL);
    return has_content(mastering)
               ? av_dict_set(parameters, content_key, text, AV_DICT_DONT_OVERWRITE)
               : 0;
}

yf_status mastering_to_stream(const yf_mastering *mastering, AVStream *stream, yf_error *error)
{
    if (mastering->display.has_luminance &&
        !add_stream_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, &mastering->display,
                              sizeof mastering->display))
        return out_of_memory(error);
    if (has_content(mastering) &&
        !add_stream_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, &mastering->content,
                              sizeof mastering->content))
        return out_of_memory(error);
    return YF_OK;
}

void write_tagged_png(AVIOContext *io, const AVCodecContext *codec, const AVPacket *png)
{
    enum { HEADER_SIZE = 33 }; /* the signature and the IHDR chunk */
    avio_write(io, png->data, HEADER_SIZE);
    if (!PNG_WRITES_CICP && codec->color_trc != AVCOL_TRC_UNSPECIFIED) {
        const uint8_t chunk[] = {
            'c', 'I', 'C', 'P', codec->color_primaries, codec->color_trc, AVCOL_SPC_RGB, true};
        avio_wb32(io, sizeof chunk - 4);
        avio_write(io, chunk, sizeof chunk);
        avio_wb32(io, ~av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), ~0U, chunk, sizeof chunk));
    }
    avio_write(io, png->data + HEADER_SIZE, png->size - HEADER_SIZE);
}
