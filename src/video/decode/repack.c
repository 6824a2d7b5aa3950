#include "video/decode/repack.h"

#include <libavutil/pixdesc.h>

#include "video/avframe.h"
#include "video/decode/alpha.h"
#include "video/tags.h"

/* ---- Formats ---- */

static bool is_xyz(const AVPixFmtDescriptor *format) { return !strncmp(format->name, "xyz", 3); }

/* For planar YUV with alpha, the format of ours that its first three planes have. */
static yf_format without_alpha(enum AVPixelFormat format)
{
    const char *name = av_get_pix_fmt_name(format);
    char plain[32];
    if (!name || strncmp(name, "yuva", 4) != 0)
        return YF_FORMAT_NONE;
    snprintf(plain, sizeof plain, "yuv%s", name + 4);
    return yf_format_by_name(plain);
}

static bool needs_swscale(enum AVPixelFormat format)
{
    return !format_from_av(format) && !without_alpha(format);
}

/* A format that we read and that holds the same samples, so that swscale applies no matrix. */
static enum AVPixelFormat stand_in_for(const AVPixFmtDescriptor *format)
{
    /* By subsampling, then alpha, then depth. */
    static const enum AVPixelFormat yuv[3][2][2] = {
        {{AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P16LE},
         {AV_PIX_FMT_YUVA444P, AV_PIX_FMT_YUVA444P16LE}},
        {{AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV422P16LE},
         {AV_PIX_FMT_YUVA422P, AV_PIX_FMT_YUVA422P16LE}},
        {{AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P16LE},
         {AV_PIX_FMT_YUVA420P, AV_PIX_FMT_YUVA420P16LE}},
    };
    const bool is_deep = format->comp[0].depth > 8;
    const bool has_alpha = format->flags & AV_PIX_FMT_FLAG_ALPHA;
    if (format->nb_components == 1 && !(format->flags & AV_PIX_FMT_FLAG_PAL))
        return is_deep ? AV_PIX_FMT_GRAY16LE : AV_PIX_FMT_GRAY8;
    if (format->flags & AV_PIX_FMT_FLAG_RGB || format->nb_components <= 2 || is_xyz(format)) {
        if (has_alpha)
            return is_deep ? AV_PIX_FMT_RGBA64LE : AV_PIX_FMT_RGBA;
        return is_deep ? AV_PIX_FMT_RGB48LE : AV_PIX_FMT_RGB24;
    }
    const bool is_halved = format->log2_chroma_w == 1 && format->log2_chroma_h <= 1;
    return yuv[is_halved ? 1 + format->log2_chroma_h : 0][has_alpha][is_deep];
}

/* ---- Steps. Each fills the empty frame `to` from `from`. ---- */

static yf_status make_like(const AVFrame *from, enum AVPixelFormat format, int width, int height,
                           AVFrame *to, yf_error *error)
{
    to->format = format;
    to->width = width;
    to->height = height;
    if (av_frame_get_buffer(to, 0) < 0 || av_frame_copy_props(to, from) < 0)
        return out_of_memory(error);
    return YF_OK;
}

static yf_status run_swscale(yf_repacker *repacker, const AVFrame *from, AVFrame *to,
                             yf_error *error)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(from->format);
    TRY(make_like(from, stand_in_for(format), from->width, from->height, to, error));
    if (is_jpeg_format(from->format))
        to->color_range = AVCOL_RANGE_JPEG;
    if (is_xyz(format)) { /* whatever the file says, swscale makes sRGB of it */
        to->color_primaries = AVCOL_PRI_BT709;
        to->color_trc = AVCOL_TRC_IEC61966_2_1;
    }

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

/* The format in which each pixel of a YUV frame has all of its own samples. */
static yf_format expanded_format(yf_format format, bool has_alpha)
{
    const int32_t depth = yf_format_describe(format)->depth;
    if (has_alpha)
        return depth > 8 ? YF_FORMAT_RGBA64 : YF_FORMAT_RGBA;
    if (depth <= 10)
        return depth == 8 ? YF_FORMAT_YUV444P : YF_FORMAT_YUV444P10;
    return depth == 12 ? YF_FORMAT_YUV444P12 : YF_FORMAT_YUV444P16;
}

static yf_status convert_on_cpu(yf_repacker *repacker, const yf_job *job, yf_error *error)
{
    yf_error why;
    if (!repacker->cpu)
        repacker->cpu = yf_open(&(yf_options){"cpu", .threads = 1}, &why);
    if (!repacker->cpu || yf_convert(repacker->cpu, job, 1, NULL, &why) != YF_OK)
        return fail_as(error, &why);
    return YF_OK;
}

/* Converts the visible part of a YUV frame to its expanded format. `whole` describes the colour
 * planes of `from` with no crop, and `image` the same with the crop. It then describes `to`. */
static yf_status expand(yf_repacker *repacker, const AVFrame *from, const yf_image *whole,
                        AVFrame *to, yf_image *image, yf_error *error)
{
    const bool has_alpha = without_alpha(from->format);
    const int32_t left = (int32_t)from->crop_left, top = (int32_t)from->crop_top;
    image->format = expanded_format(whole->format, has_alpha);
    TRY(make_like(from, format_to_av(image->format), image->width, image->height, to, error));
    to->crop_left = to->crop_top = to->crop_right = to->crop_bottom = 0;
    for (int i = 0; i < 4; i++)
        image->planes[i] = (yf_plane){to->data[i], to->linesize[i]};

    yf_job job = {*whole, *image, yf_make_rect(left, top, image->width, image->height)};
    job.src.orientation = job.dst.orientation = YF_UPRIGHT;
    TRY(convert_on_cpu(repacker, &job, error));
    if (has_alpha) {
        const int depth = yf_format_describe(whole->format)->depth;
        const ptrdiff_t pitch = from->linesize[3], bytes = depth > 8 ? 2 : 1;
        alpha_insert(image, from->data[3] + top * pitch + left * bytes, pitch, depth);
        image->alpha = YF_ALPHA_OPACITY;
    }
    return YF_OK;
}

/* ---- A frame ---- */

/* Makes `kept` a frame that needs no swscale. */
static yf_status make_readable(yf_repacker *repacker, const AVFrame *frame, AVFrame *kept,
                               yf_error *error)
{
    if (needs_swscale(avframe_format(frame)))
        return run_swscale(repacker, frame, kept, error);
    return av_frame_ref(kept, frame) < 0 ? out_of_memory(error) : YF_OK;
}

/* Replaces `kept` with its expansion, and describes that. */
static yf_status describe_expanded(yf_repacker *repacker, const AVStream *stream,
                                   const yf_overrides *overrides, AVFrame *kept, yf_image *image,
                                   uint32_t *guessed, yf_error *error)
{
    AVFrame view = *kept; /* it owns nothing */
    yf_image whole;
    if (without_alpha(kept->format))
        view.format = format_to_av(without_alpha(kept->format));
    view.crop_right += view.crop_left; /* the same size, at a column where any format can start */
    view.crop_left = 0;
    TRY(avframe_describe(&view, stream, overrides, image, guessed, error));
    view.crop_top = view.crop_right = view.crop_bottom = 0;
    TRY(avframe_describe(&view, stream, overrides, &whole, NULL, error));
    whole.matrix = image->matrix; /* a guess goes by the visible size */

    AVFrame *expanded = av_frame_alloc();
    if (!expanded)
        return out_of_memory(error);
    const yf_status status = expand(repacker, kept, &whole, expanded, image, error);
    av_frame_unref(kept);
    av_frame_move_ref(kept, expanded);
    av_frame_free(&expanded);
    return status;
}

/* OpenEXR's colours always are. FFmpeg tells of other formats from 8.1 on. */
static bool is_premultiplied(const AVFrame *frame, const AVStream *stream)
{
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(60, 26, 100)
    if (frame->alpha_mode != AVALPHA_MODE_UNSPECIFIED)
        return frame->alpha_mode == AVALPHA_MODE_PREMULTIPLIED;
#else
    (void)frame;
#endif
    return stream && stream->codecpar->codec_id == AV_CODEC_ID_EXR;
}

/* Most pictures with alpha are opaque all over. Saying so lets their jobs take the fast kernels. */
static yf_status settle_alpha(const AVFrame *frame, const AVStream *stream, AVFrame *kept,
                              yf_image *image, yf_error *error)
{
    if (image->alpha != YF_ALPHA_OPACITY || image->memory != YF_MEMORY_HOST)
        return YF_OK;
    if (frame->format == AV_PIX_FMT_PAL8 && palette_is_opaque(frame->data[1]))
        image->alpha = YF_ALPHA_UNKNOWN;
    image->is_opaque = alpha_is_opaque(image);
    if (image->is_opaque || !is_premultiplied(frame, stream))
        return YF_OK;
    TRY(check_av(av_frame_make_writable(kept), "copy a frame", error));
    const int64_t first_pixel = (int64_t)kept->crop_top * kept->linesize[0] +
                                yf_plane_row_bytes(image->format, 0, (int32_t)kept->crop_left);
    image->planes[0] = (yf_plane){kept->data[0], kept->linesize[0], first_pixel};
    alpha_unmultiply(image);
    return YF_OK;
}

yf_status repack_frame(yf_repacker *repacker, const AVFrame *frame, const AVStream *stream,
                       const yf_overrides *overrides, AVFrame *kept, yf_image *image,
                       uint32_t *guessed, yf_error *error)
{
    TRY(make_readable(repacker, frame, kept, error));
    if (without_alpha(kept->format) || avframe_crop_splits_chroma(kept))
        TRY(describe_expanded(repacker, stream, overrides, kept, image, guessed, error));
    else
        TRY(avframe_describe(kept, stream, overrides, image, guessed, error));
    return settle_alpha(frame, stream, kept, image, error);
}

bool repack_explain(const AVFrame *frame, const yf_image *image, char *text, size_t capacity)
{
    const enum AVPixelFormat decoded = avframe_format(frame);
    if (format_from_av(decoded))
        return false;
    snprintf(text, capacity, "%s is not in yuvfuse's table, so %s makes it %s first",
             av_get_pix_fmt_name(decoded), needs_swscale(decoded) ? "swscale" : "an extra pass",
             yf_format_describe(image->format)->name);
    return true;
}

void repacker_close(yf_repacker *repacker)
{
    sws_freeContext(repacker->swscale);
    yf_close(repacker->cpu);
}
