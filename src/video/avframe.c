#include "video/avframe.h"

#include <math.h>

#include <libavutil/hwcontext.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>

#include "video/compat.h"
#include "video/tags.h"

enum AVPixelFormat avframe_format(const AVFrame *frame)
{
    if (frame->format == AV_PIX_FMT_CUDA && frame->hw_frames_ctx)
        return ((const AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format;
    return frame->format;
}

yf_colour_tags avframe_tags(const AVFrame *frame, const AVStream *stream)
{
    yf_colour_tags tags = {frame->colorspace, frame->color_range, frame->color_trc,
                           frame->color_primaries, frame->chroma_location};
    if (is_jpeg_format(frame->format))
        tags.range = AVCOL_RANGE_JPEG;
    if (!stream)
        return tags;
    const AVCodecParameters *container = stream->codecpar;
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

static const void *side_data(const AVFrame *frame, enum AVFrameSideDataType in_frame,
                             const AVStream *stream, enum AVPacketSideDataType in_stream,
                             size_t size)
{
    const AVFrameSideData *found = av_frame_get_side_data(frame, in_frame);
    if (found && found->size >= size)
        return found->data;
    return stream ? stream_side_data(stream, in_stream, size) : NULL;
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
        side_data(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL,
                  sizeof *content);
    if (content && is_plausible_peak(content->MaxCLL))
        return (float)content->MaxCLL;
    const AVMasteringDisplayMetadata *display =
        side_data(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, stream,
                  AV_PKT_DATA_MASTERING_DISPLAY_METADATA, sizeof *display);
    if (display && display->has_luminance && is_plausible_peak(av_q2d(display->max_luminance)))
        return (float)av_q2d(display->max_luminance);
    return 0;
}

/* These two return the yf_guess bits of what they did not find. */
static uint32_t describe_colour(yf_image *image, const yf_colour_tags *tags)
{
    uint32_t missing = 0;
    image->matrix = matrix_from_av(tags->matrix);
    if (tags->range != AVCOL_RANGE_UNSPECIFIED)
        image->range = tags->range == AVCOL_RANGE_JPEG ? YF_RANGE_FULL : YF_RANGE_LIMITED;

    if (tags->siting == AVCHROMA_LOC_CENTER)
        image->siting = YF_SITING_CENTER;
    else if (tags->siting == AVCHROMA_LOC_TOPLEFT)
        image->siting = YF_SITING_TOPLEFT;
    else if (tags->siting != AVCHROMA_LOC_LEFT)
        missing |= YF_GUESSED_SITING;

    image->transfer = transfer_from_av(tags->transfer);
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

    const int32_t *matrix = side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, stream,
                                      AV_PKT_DATA_DISPLAYMATRIX, 9 * sizeof *matrix);
    if (matrix)
        image->orientation = orientation_of(matrix);
    else
        missing |= YF_GUESSED_ORIENTATION;

    image->fields = frame_fields(frame);
    if (!image->fields && (!stream || stream->codecpar->field_order == AV_FIELD_UNKNOWN))
        missing |= YF_GUESSED_FIELDS;
    return missing;
}

/* FFmpeg leaves a crop at the top or the left of a GPU's frame for its reader to apply. */
static yf_status describe_planes(yf_image *image, const AVFrame *frame, yf_error *error)
{
    const yf_format_info *format = yf_format_describe(image->format);
    if (frame->width <= 0 || frame->crop_left + frame->crop_right >= (size_t)frame->width ||
        frame->height <= 0 || frame->crop_top + frame->crop_bottom >= (size_t)frame->height)
        return reject(error, "the frame of %dx%d has no visible pixel", frame->width,
                      frame->height);
    const int32_t left = (int32_t)frame->crop_left, top = (int32_t)frame->crop_top;
    if (left & format->chroma_shift_x || top & format->chroma_shift_y)
        return reject(error, "the frame's crop at %d,%d splits a chroma sample", left, top);

    image->width = frame->width - left - (int32_t)frame->crop_right;
    image->height = frame->height - top - (int32_t)frame->crop_bottom;
    image->memory = frame->format == AV_PIX_FMT_CUDA ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;
    for (int i = 0; i < format->planes; i++) {
        if (!frame->data[i])
            return reject(error, "the frame's plane %d has no data", i);
        const int64_t pitch = frame->linesize[i];
        const int64_t rows = top ? yf_plane_rows(image->format, i, top) : 0;
        const int64_t bytes = left ? yf_plane_row_bytes(image->format, i, left) : 0;
        image->planes[i] = (yf_plane){frame->data[i], pitch, rows * pitch + bytes};
    }
    return YF_OK;
}

/* Encoders that were fed RGB often leave "gbr" on YUV, which says nothing about it. */
static bool names_a_matrix(enum AVColorSpace matrix)
{
    return matrix > AVCOL_SPC_RESERVED && av_color_space_name(matrix);
}

yf_status yf_image_from_avframe(const AVFrame *frame, const AVStream *stream,
                                const yf_overrides *overrides, yf_image *image, uint32_t *guessed,
                                yf_error *error)
{
    static const yf_overrides none;
    if (!frame || !image)
        return reject(error, "%s is NULL", frame ? "image" : "frame");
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
    if (missing & YF_GUESSED_MATRIX && names_a_matrix(tags.matrix))
        return reject(error, "the colour matrix %s is not supported; override it to go on",
                      av_color_space_name(tags.matrix));
    if (described.transfer == YF_TRANSFER_PQ)
        described.peak_nits = peak_nits_of(frame, stream);

    *image = described;
    if (guessed)
        *guessed = missing;
    return YF_OK;
}
