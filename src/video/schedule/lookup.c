/* From times to frames. */
#include <math.h>

#include "video/schedule/video.h"

/* A time that was computed, or stored as a float, is this close to the one that was meant. */
static const double rounding = 1e-9;

/* The last frame that begins at `time` or before, or else the first. */
static int64_t frame_before(const yf_timeline *timeline, double time)
{
    int64_t low = 1, high = timeline->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (timeline_time(timeline, middle) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

static int64_t frame_for(const yf_timeline *timeline, double time, yf_time_match match)
{
    const int64_t before = frame_before(timeline, time);
    if (before == timeline->count - 1)
        return before;
    const double since = time - timeline_time(timeline, before);
    const double until = timeline_time(timeline, before + 1) - time;
    return before +
           (until < since - rounding && (match == YF_MATCH_NEAREST || until <= time_slack));
}

static yf_status find(const yf_video *video, double time, const yf_lookup *lookup, int64_t *index,
                      yf_error *error)
{
    const yf_timeline *timeline = &video->timeline;
    if (isnan(time))
        return reject(error, "a time is not a number");
    const double end = video->counted.duration;
    const bool is_past_end =
        time >= end - rounding && time > timeline_time(timeline, timeline->count - 1) + time_slack;
    if (time < -time_slack || (is_past_end && !lookup->repeats_last)) {
        set_error(error, YF_ERROR_INVALID, "no frame is on show at %g s; it lasts from 0 to %g s",
                  time, end);
        return with_cause(YF_CAUSE_NO_SUCH_FRAME, error);
    }
    *index = frame_for(timeline, time, lookup->match);
    const double found = timeline_time(timeline, *index);
    if ((lookup->has_tolerance || lookup->tolerance > 0) && !is_past_end &&
        fabs(found - time) > lookup->tolerance + rounding) {
        set_error(error, YF_ERROR_INVALID,
                  "the frame for %.9g s is at %.9g s, which is beyond the tolerance of %g s", time,
                  found, lookup->tolerance);
        return with_cause(YF_CAUSE_NO_SUCH_FRAME, error);
    }
    return YF_OK;
}

yf_status yf_video_find(const yf_video *video, const double *seconds, size_t count,
                        const yf_lookup *lookup, int64_t *indices, yf_error *error)
{
    static const yf_lookup defaults;
    lookup = lookup ? lookup : &defaults;
    if (!video || (count && (!seconds || !indices)))
        return reject(error, "video, seconds and indices must not be NULL");
    if ((unsigned)lookup->match > YF_MATCH_NEAREST)
        return reject(error, "match is %d, which is no yf_time_match", lookup->match);
    if (!(lookup->tolerance >= 0))
        return reject(error, "tolerance is %g, but must be 0 or more seconds", lookup->tolerance);
    for (size_t i = 0; i < count; i++)
        TRY(blame(find(video, seconds[i], lookup, &indices[i], error), video->label, error));
    return YF_OK;
}
