#include "video/source/pace.h"

#include <math.h>

#include <libavutil/avstring.h>

#include "video/source/streams.h"

static const double watched_seconds = 3, most_drift = 0.04;

static bool has_live_protocol(const yf_input *input)
{
    char scheme[16];
    av_url_split(scheme, sizeof scheme, NULL, 0, NULL, 0, NULL, NULL, 0, input->name);
    return av_match_name(scheme, "rtsp,rtsps,satip,rtp,srtp,udp,udplite,srt,rist,"
                                 "rtmp,rtmps,rtmpe,rtmpt,rtmpte,rtmpts");
}

bool input_keeps_all(const yf_input *input)
{
    return __atomic_load_n(&input->keep, __ATOMIC_RELAXED) == YF_KEEP_ALL;
}

void input_keep_all_by_default(yf_input *input)
{
    if (!input->has_keep)
        __atomic_store_n(&input->keep, YF_KEEP_ALL, __ATOMIC_RELAXED);
}

static bool is_remote(yf_place place) { return place == PLACE_URL || place == PLACE_STREAM; }

bool input_seems_live(const yf_input *input)
{
    return is_remote(input_place(input)) && (has_live_protocol(input) || input->reconnect > 0 ||
                                             (input->has_keep && !input_keeps_all(input)));
}

yf_pace pace_of(const yf_source *source, const AVFormatContext *format)
{
    const bool has_duration = format->duration > 0;
    if (format_is(format, "sdp"))
        return PACE_LIVE;
    if (!is_remote(source->place))
        return PACE_OURS;
    if (format_is(format, "hls,dash"))
        return has_duration ? PACE_OURS : PACE_PLAYLIST;
    if (has_live_protocol(source->input))
        return has_duration && format_is(format, "rtsp") ? PACE_RECORDING : PACE_LIVE;
    if (!source->io || source->can_reread || avio_size(source->io) > 0)
        return PACE_OURS;
    return format_is(format, "mpjpeg") || input_seems_live(source->input) ? PACE_LIVE
                                                                          : PACE_UNKNOWN;
}

bool pace_watch(yf_pace_watch *watch, double stamp, double at)
{
    const double elapsed = at - watch->began_at, played = stamp - watch->first_stamp;
    if (watch->began_at && fmax(elapsed, played) < watched_seconds)
        return false;
    const bool is_paced = watch->began_at && fabs(played - elapsed) < most_drift * elapsed;
    *watch = (yf_pace_watch){at, stamp};
    return is_paced;
}
