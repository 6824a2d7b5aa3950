#include "video/read/describe.h"

#include <math.h>

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>

#include "video/avframe.h"
#include "video/compat.h"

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
        frame_side_data(track->frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, track_stream(track),
                        AV_PKT_DATA_CONTENT_LIGHT_LEVEL, sizeof *content);
    if (content) {
        info->max_cll = (uint16_t)FFMIN(content->MaxCLL, UINT16_MAX);
        info->max_fall = (uint16_t)FFMIN(content->MaxFALL, UINT16_MAX);
    }
    const AVMasteringDisplayMetadata *display =
        frame_side_data(track->frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, track_stream(track),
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

void describe_track(const yf_track *track, yf_video_info *info)
{
    const yf_tags tags = avframe_tags(track->frame, track_stream(track));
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
