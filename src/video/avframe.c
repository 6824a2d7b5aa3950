#include "video/avframe.h"

#include <math.h>

#include <libavutil/hwcontext.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>

#include "video/colour/icc.h"
#include "video/compat.h"
#include "video/tags.h"

enum AVPixelFormat avframe_format(const AVFrame *frame)
{
    if (frame->format == AV_PIX_FMT_CUDA && frame->hw_frames_ctx)
        return ((const AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format;
    return frame->format;
}

static yf_colour_tags fill_from_container(yf_colour_tags tags, const AVCodecParameters *container)
{
    if (tags.matrix == AVCOL_SPC_UNSPECIFIED)
        tags.matrix = container->color_space;
    if (tags.range == AVCOL_RANGE_UNSPECIFIED)
        tags.range = container->color_range;
    if (tags.transfer == AVCOL_TRC_UNSPECIFIED)
        tags.transfer = container->color_trc;
    if (tags.primaries == AVCOL_PRI_UNSPECIFIED)
        tags.primaries = container->color_primaries;
    if (tags.siting == AVCHROMA_LOC_UNSPECIFIED)
        tags.siting = container->chroma_location;
    return tags;
}

static void fill_from_profile(yf_colour_tags *tags, const AVFrame *frame, const AVStream *stream)
{
    const AVFrameSideData *own = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    if (own) {
        icc_read_tags(own->data, own->size, tags);
        return;
    }
    /* A profile begins with its size. */
    const uint8_t *start = stream ? stream_side_data(stream, AV_PKT_DATA_ICC_PROFILE, 4) : NULL;
    if (start && stream_side_data(stream, AV_PKT_DATA_ICC_PROFILE, AV_RB32(start)))
        icc_read_tags(start, AV_RB32(start), tags);
}

yf_colour_tags avframe_tags(const AVFrame *frame, const AVStream *stream)
{
    yf_colour_tags tags = {frame->colorspace, frame->color_range, frame->color_trc,
                           frame->color_primaries, frame->chroma_location};
    if (is_jpeg_format(frame->format))
        tags.range = AVCOL_RANGE_JPEG;
    if (stream)
        tags = fill_from_container(tags, stream->codecpar);
    if (tags.primaries == AVCOL_PRI_UNSPECIFIED &&
        transfer_from_av(tags.transfer) == YF_TRANSFER_SDR)
        fill_from_profile(&tags, frame, stream);
    return tags;
}

/* The nearest of the eight. The matrix takes (x, y) to (m0 x + m3 y, m1 x + m4 y). */
static yf_orientation orientation_of(const int32_t *m)
{
    const bool is_mirrored = (int64_t)m[0] * m[4] < (int64_t)m[1] * m[3];
    const double sign = is_mirrored ? -1 : 1;
    const long turns = m[0] || m[1] ? lround(atan2(sign * m[1], sign * m[0]) / M_PI_2) : 0;
    return (yf_orientation)((is_mirrored ? YF_MIRROR : YF_UPRIGHT) + (turns + 4) % 4);
}

/* Cameras write zeros, or the wrong unit, where they do not know. */
static bool is_plausible_peak(double nits) { return nits >= 100 && nits <= 10000; }

static float peak_nits_of(const AVFrame *frame, const AVStream *stream)
{
    const AVContentLightMetadata *content =
        frame_side_data(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, stream,
                        AV_PKT_DATA_CONTENT_LIGHT_LEVEL, sizeof *content);
    if (content && is_plausible_peak(content->MaxCLL))
        return (float)content->MaxCLL;
    const AVMasteringDisplayMetadata *display =
        frame_side_data(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, stream,
                        AV_PKT_DATA_MASTERING_DISPLAY_METADATA, sizeof *display);
    if (display && display->has_luminance && is_plausible_peak(av_q2d(display->max_luminance)))
        return (float)av_q2d(display->max_luminance);
    return 0;
}

/* Where the derived matrix has a name, it gets that, which more programs can read. */
static yf_matrix matrix_of(const yf_colour_tags *tags)
{
    const yf_matrix matrix = matrix_from_av(tags->matrix);
    const yf_primaries primaries = primaries_from_av(tags->primaries);
    if (matrix != YF_MATRIX_DERIVED)
        return matrix;
    if (primaries == YF_PRIMARIES_BT709 || primaries == YF_PRIMARIES_BT2020)
        return primaries == YF_PRIMARIES_BT709 ? YF_MATRIX_BT709 : YF_MATRIX_BT2020;
    return primaries ? YF_MATRIX_DERIVED : YF_MATRIX_UNSET;
}

/* Uncompressed 32-bit pixels with no tag are Windows' BI_RGB, or a captured screen. Their fourth
 * byte is not defined, and is often zero. */
static yf_alpha alpha_of(yf_format format, const AVStream *stream)
{
    const bool is_spare = stream && stream->codecpar->codec_id == AV_CODEC_ID_RAWVIDEO &&
                          !stream->codecpar->codec_tag && format == YF_FORMAT_BGRA;
    return yf_format_describe(format)->has_alpha && !is_spare ? YF_ALPHA_OPACITY : YF_ALPHA_UNKNOWN;
}

/* These two return the yf_guess bits of what they did not find. */
static uint32_t describe_colour(yf_image *image, const yf_colour_tags *tags)
{
    uint32_t missing = 0;
    image->matrix = matrix_of(tags);
    if (tags->range != AVCOL_RANGE_UNSPECIFIED)
        image->range = tags->range == AVCOL_RANGE_JPEG ? YF_RANGE_FULL : YF_RANGE_LIMITED;

    if (tags->siting == AVCHROMA_LOC_CENTER)
        image->siting = YF_SITING_CENTER;
    else if (tags->siting == AVCHROMA_LOC_TOPLEFT)
        image->siting = YF_SITING_TOPLEFT;
    else if (tags->siting != AVCHROMA_LOC_LEFT)
        missing |= YF_GUESSED_SITING;

    image->transfer = transfer_from_av(tags->transfer);
    image->curve = curve_from_av(tags->transfer);
    if (tags->transfer == AVCOL_TRC_UNSPECIFIED)
        missing |= YF_GUESSED_TRANSFER;
    image->primaries = primaries_from_av(tags->primaries);
    if (tags->primaries == AVCOL_PRI_UNSPECIFIED)
        missing |= YF_GUESSED_PRIMARIES;
    return missing;
}

static uint32_t describe_shape(yf_image *image, const AVFrame *frame, const AVStream *stream)
{
    uint32_t missing = 0;
    /* As in players, the container's pixel shape wins: that is how a wrong one gets corrected. */
    AVRational aspect = frame->sample_aspect_ratio;
    if (stream && stream->sample_aspect_ratio.num > 0)
        aspect = stream->sample_aspect_ratio;
    if (aspect.num <= 0 || aspect.den <= 0) {
        aspect = (AVRational){1, 1};
        missing |= YF_GUESSED_ASPECT;
    }
    av_reduce(&image->aspect_num, &image->aspect_den, aspect.num, aspect.den, INT32_MAX);

    const int32_t *matrix = frame_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, stream,
                                            AV_PKT_DATA_DISPLAYMATRIX, 9 * sizeof *matrix);
    if (matrix)
        image->orientation = orientation_of(matrix);
    else
        missing |= YF_GUESSED_ORIENTATION;

    image->fields = frame_fields(frame);
    if (image->fields && frame->crop_top % 2) /* the first row is then of the other field */
        image->fields =
            image->fields == YF_TOP_FIELD_FIRST ? YF_BOTTOM_FIELD_FIRST : YF_TOP_FIELD_FIRST;
    if (!image->fields && (!stream || stream->codecpar->field_order == AV_FIELD_UNKNOWN))
        missing |= YF_GUESSED_FIELDS;
    return missing;
}

bool avframe_crop_splits_chroma(const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(avframe_format(frame));
    if (!format)
        return false;
    const int row_bits = format->log2_chroma_h + (format->log2_chroma_h && frame_fields(frame));
    return frame->crop_left % (1U << format->log2_chroma_w) || frame->crop_top % (1U << row_bits);
}

/* The crop costs no copy. Where it splits a chroma sample, chroma starts with that sample and so
 * lies a pixel off, as it does after FFmpeg's own cropping. */
static yf_status describe_planes(yf_image *image, const AVFrame *frame, yf_error *error)
{
    const yf_format_info *format = yf_format_describe(image->format);
    if (frame->width <= 0 || frame->crop_left + frame->crop_right >= (size_t)frame->width ||
        frame->height <= 0 || frame->crop_top + frame->crop_bottom >= (size_t)frame->height)
        return reject(error, "the frame of %dx%d has no visible pixel", frame->width,
                      frame->height);
    const int32_t left = (int32_t)frame->crop_left, top = (int32_t)frame->crop_top;
    if (left & format->chroma_shift_x && format->planes == 1)
        return reject(error, "the frame's crop at column %d splits a pair of %s", left,
                      format->name);

    image->width = frame->width - left - (int32_t)frame->crop_right;
    image->height = frame->height - top - (int32_t)frame->crop_bottom;
    image->memory = frame->format == AV_PIX_FMT_CUDA ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;
    for (int i = 0; i < format->planes; i++) {
        if (!frame->data[i])
            return reject(error, "the frame's plane %d has no data", i);
        const int64_t pitch = frame->linesize[i];
        const int64_t rows = i ? top >> format->chroma_shift_y : top;
        const int32_t column = i ? left & ~format->chroma_shift_x : left;
        const int64_t bytes = yf_plane_row_bytes(image->format, i, column);
        image->planes[i] = (yf_plane){frame->data[i], pitch, rows * pitch + bytes};
    }
    return YF_OK;
}

/* For tags that gave no matrix: it is guessed only if they name none. Encoders that were fed RGB
 * often leave "gbr" on YUV, which says nothing about it. */
static yf_status check_guess(const yf_colour_tags *tags, yf_error *error)
{
    const char *matrix = av_color_space_name(tags->matrix);
    const char *primaries = av_color_primaries_name(tags->primaries);
    if (tags->matrix <= AVCOL_SPC_RESERVED || !matrix)
        return YF_OK;
    if (tags->matrix != AVCOL_SPC_CHROMA_DERIVED_NCL)
        return reject(error, "the colour matrix %s is not supported; override it to go on", matrix);
    if (tags->primaries <= AVCOL_PRI_RESERVED || !primaries)
        return YF_OK;
    return reject(error,
                  "a matrix derived from the primaries %s is not supported; override it to go on",
                  primaries);
}

yf_status avframe_describe(const AVFrame *frame, const AVStream *stream,
                           const yf_overrides *overrides, yf_image *image, uint32_t *guessed,
                           yf_error *error)
{
    static const yf_overrides none;
    overrides = overrides ? overrides : &none;
    TRY(check_overrides(overrides, error));

    yf_image described = {.format = format_from_av(avframe_format(frame))};
    if (!described.format) {
        const char *name = av_get_pix_fmt_name(avframe_format(frame));
        return reject(error, "the pixel format %s is not in yuvfuse's table", name ? name : "none");
    }
    TRY(describe_planes(&described, frame, error));

    const yf_colour_tags tags = avframe_tags(frame, stream);
    uint32_t missing = describe_colour(&described, &tags);
    missing |= describe_shape(&described, frame, stream);
    missing = settle_tags(&described, overrides, missing);
    if (missing & YF_GUESSED_MATRIX)
        TRY(check_guess(&tags, error));
    described.alpha = alpha_of(described.format, stream);
    if (described.transfer == YF_TRANSFER_PQ)
        described.peak_nits = peak_nits_of(frame, stream);

    *image = described;
    if (guessed)
        *guessed = missing;
    return YF_OK;
}

/* FFmpeg gives a container's crop from 7.1 on, and its decoders leave that to their caller. A frame
 * that is no longer of the stream's size has been cropped or scaled since. */
static void add_container_crop(AVFrame *frame, const AVStream *stream)
{
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(61, 7, 100)
    const uint8_t *sides = stream_side_data(stream, AV_PKT_DATA_FRAME_CROPPING, 16);
    if (sides &&
        frame->width - frame->crop_left - frame->crop_right == (size_t)stream->codecpar->width &&
        frame->height - frame->crop_top - frame->crop_bottom == (size_t)stream->codecpar->height) {
        frame->crop_top += AV_RL32(sides);
        frame->crop_bottom += AV_RL32(sides + 4);
        frame->crop_left += AV_RL32(sides + 8);
        frame->crop_right += AV_RL32(sides + 12);
    }
#else
    (void)frame, (void)stream;
#endif
}

yf_status yf_image_from_avframe(const AVFrame *frame, const AVStream *stream,
                                const yf_overrides *overrides, yf_image *image, uint32_t *guessed,
                                yf_error *error)
{
    if (!frame || !image)
        return reject(error, "%s is NULL", frame ? "image" : "frame");
    AVFrame view = *frame; /* it owns nothing */
    if (stream)
        add_container_crop(&view, stream);
    return avframe_describe(&view, stream, overrides, image, guessed, error);
}
