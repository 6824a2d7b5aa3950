#include "video/decode/repack.h"

#include <libavutil/pixdesc.h>

#include "video/avframe.h"
#include "video/tags.h"

/* A format of ours that holds the same samples, so that swscale does no colour arithmetic. */
static enum AVPixelFormat stand_in_for(const AVPixFmtDescriptor *format)
{
    const bool is_deep = format->comp[0].depth > 8;
    const bool has_alpha = format->flags & AV_PIX_FMT_FLAG_ALPHA;
    if (format->nb_components == 1 && !(format->flags & AV_PIX_FMT_FLAG_PAL))
        return is_deep ? AV_PIX_FMT_GRAY16LE : AV_PIX_FMT_GRAY8;
    if (format->flags & AV_PIX_FMT_FLAG_RGB || format->nb_components <= 2 ||
        !strncmp(format->name, "xyz", 3)) {
        if (has_alpha)
            return is_deep ? AV_PIX_FMT_RGBA64LE : AV_PIX_FMT_RGBA;
        return is_deep ? AV_PIX_FMT_RGB48LE : AV_PIX_FMT_RGB24;
    }
    if (format->log2_chroma_w == 1 && format->log2_chroma_h == 1)
        return is_deep ? AV_PIX_FMT_YUV420P16LE : AV_PIX_FMT_YUV420P;
    if (format->log2_chroma_w == 1 && format->log2_chroma_h == 0)
        return is_deep ? AV_PIX_FMT_YUV422P16LE : AV_PIX_FMT_YUV422P;
    return is_deep ? AV_PIX_FMT_YUV444P16LE : AV_PIX_FMT_YUV444P;
}

static yf_status run_swscale(yf_repacker *repacker, const AVFrame *from, AVFrame *to,
                             yf_error *error)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(from->format);
    to->format = stand_in_for(format);
    to->width = from->width;
    to->height = from->height;
    if (av_frame_get_buffer(to, 0) < 0 || av_frame_copy_props(to, from) < 0)
        return out_of_memory(error);
    if (is_jpeg_format(from->format))
        to->color_range = AVCOL_RANGE_JPEG;

    const int flags = SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
    repacker->swscale =
        sws_getCachedContext(repacker->swscale, from->width, from->height, from->format, to->width,
                             to->height, to->format, flags, NULL, NULL, NULL);
    if (!repacker->swscale)
        return fail(error, YF_ERROR_IO, "neither yuvfuse nor swscale reads the pixel format %s",
                    format->name);
    if (is_jpeg_format(from->format)) { /* it would otherwise squeeze the range */
        const int *any = sws_getCoefficients(SWS_CS_DEFAULT);
        sws_setColorspaceDetails(repacker->swscale, any, 1, any, 1, 0, 1 << 16, 1 << 16);
    }
    const int rows = sws_scale(repacker->swscale, (const uint8_t *const *)from->data,
                               from->linesize, 0, from->height, to->data, to->linesize);
    return check_av(rows, "convert its pixel format", error);
}

yf_status repack_frame(yf_repacker *repacker, const AVFrame *frame, const AVStream *stream,
                       const yf_overrides *overrides, AVFrame *kept, yf_image *image,
                       uint32_t *guessed, yf_error *error)
{
    if (!format_from_av(avframe_format(frame)))
        TRY(run_swscale(repacker, frame, kept, error));
    else if (av_frame_ref(kept, frame) < 0)
        return out_of_memory(error);
    return yf_image_from_avframe(kept, stream, overrides, image, guessed, error);
}

bool repack_explain(const AVFrame *frame, const yf_image *image, char *text, size_t capacity)
{
    const enum AVPixelFormat decoded = avframe_format(frame);
    if (format_from_av(decoded))
        return false;
    const AVPixFmtDescriptor *from = av_pix_fmt_desc_get(decoded);
    const yf_format_info *to = yf_format_describe(image->format);
    snprintf(text, capacity, "%s is not in yuvfuse's table, so swscale makes it %s first%s",
             from->name, to->name,
             from->flags & AV_PIX_FMT_FLAG_ALPHA && !to->has_alpha ? ", without its alpha" : "");
    return true;
}

void repacker_close(yf_repacker *repacker) { sws_freeContext(repacker->swscale); }
