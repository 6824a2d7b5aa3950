#include "video/schedule/describe.h"

#include <math.h>

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>

#include "video/avframe.h"
#include "video/compat.h"
#include "video/schedule/picture.h"
#include "video/tags.h"

static void copy_name(char name[32], const char *text)
{
    av_strlcpy(name, text ? text : "unknown", 32);
}

static const char *pixel_format_of(const yf_track *track)
{
    const yf_format raw = track->source.input->raw.format;
    if (raw)
        return yf_format_describe(raw)->name;
    return av_get_pix_fmt_name(avframe_format(track->frame));
}

static uint32_t in_steps(AVRational value, double steps_in_one, double most)
{
    return value.den ? (uint32_t)av_clipd(round(av_q2d(value) * steps_in_one), 0, most) : 0;
}

static void describe_light(const yf_track *track, yf_video_info *info)
{
    const AVContentLightMetadata *content =
        frame_side_data(track->frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, track->stream,
                        AV_PKT_DATA_CONTENT_LIGHT_LEVEL, sizeof *content);
    if (content) {
        info->max_cll = (uint16_t)FFMIN(content->MaxCLL, UINT16_MAX);
        info->max_fall = (uint16_t)FFMIN(content->MaxFALL, UINT16_MAX);
    }
    const AVMasteringDisplayMetadata *display =
        frame_side_data(track->frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, track->stream,
                        AV_PKT_DATA_MASTERING_DISPLAY_METADATA, sizeof *display);
    info->has_mastering = display && (display->has_primaries || display->has_luminance);
    for (int axis = 0; axis < 2 && display && display->has_primaries; axis++) {
        for (int c = 0; c < 3; c++)
            info->mastering_primaries[c][axis] =
                (uint16_t)in_steps(display->display_primaries[c][axis], 50000, UINT16_MAX);
        info->mastering_white[axis] =
            (uint16_t)in_steps(display->white_point[axis], 50000, UINT16_MAX);
    }
    if (display && display->has_luminance) {
        info->mastering_min_luminance = in_steps(display->min_luminance, 10000, UINT32_MAX);
        info->mastering_max_luminance = in_steps(display->max_luminance, 10000, UINT32_MAX);
    }
}

static void describe_track(const yf_track *track, yf_video_info *info)
{
    const yf_tags tags = avframe_tags(track->frame, track->stream);
    copy_name(info->container, track->container);
    copy_name(info->codec, track->codec);
    copy_name(info->pixel_format, pixel_format_of(track));
    copy_name(info->matrix, av_color_space_name(tags.matrix));
    copy_name(info->transfer, av_color_transfer_name(tags.transfer));
    copy_name(info->primaries, av_color_primaries_name(tags.primaries));
    info->track = track->number;
    info->tracks = track->count;
    describe_light(track, info);
}

bool describe_needs_no_pixels(const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    return frame->width && format && !(format->flags & AV_PIX_FMT_FLAG_ALPHA) &&
           format_from_av(frame->format) && !avframe_crop_splits_chroma(frame);
}

static yf_status describe_image(const yf_track *track, const yf_overrides *overrides,
                                yf_video_info *info, yf_error *error)
{
    if (!track->frame->buf[0]) {
        AVFrame view = *track->frame; /* it owns nothing, and its planes are never read */
        for (int i = 0; i < 4; i++)
            view.data[i] = (uint8_t *)&view;
        return avframe_describe(&view, track->stream, overrides, &info->image, &info->guessed,
                                error);
    }
    yf_picture_maker maker = {0};
    yf_picture *picture;
    const yf_status status =
        picture_describe(&maker, track, overrides, &picture, &info->guessed, error);
    if (status == YF_OK)
        info->image = picture->frame.src;
    picture_release(picture);
    picture_maker_close(&maker);
    return status;
}

yf_status describe_first(const yf_track *track, yf_first_frame *first, yf_error *error)
{
    yf_video_info *info = &first->info;
    yf_overrides overrides = track->source.input->overrides;
    *first = (yf_first_frame){0};
    describe_track(track, info);
    const yf_status status = describe_image(track, &overrides, info, &first->refusal);
    overrides.matrix = YF_MATRIX_BT709;
    if (status != YF_OK &&
        (status != YF_ERROR_INVALID || describe_image(track, &overrides, info, NULL) != YF_OK))
        return fail_as(error, &first->refusal);
    if (track->previewed.width) {
        info->image.width = track->previewed.width;
        info->image.height = track->previewed.height;
    }
    memset(info->image.planes, 0, sizeof info->image.planes);
    info->image.memory = YF_MEMORY_HOST;
    return YF_OK;
}

yf_status first_frame_info(const yf_first_frame *first, yf_video_info *info, yf_error *error)
{
    *info = first->info;
    return first->refusal.status ? fail_as(error, &first->refusal) : YF_OK;
}
