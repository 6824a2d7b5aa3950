#include "video/decode/track.h"

#include "video/pictures/album.h"
#include "video/source/streams.h"

yf_status track_connect(yf_track *track, const yf_input *input, const atomic_bool *stop,
                        yf_error *error)
{
    *track = (yf_track){.count = 1, .index = -1, .claimed.rate = {0, 1}};
    TRY(source_open(&track->source, input, stop, error));
    track->frame = av_frame_alloc();
    return track->frame ? YF_OK : out_of_memory(error);
}

yf_status track_open(yf_track *track, const yf_decoder_options *options, yf_error *error)
{
    yf_source *source = &track->source;
    const yf_track_kind *kind = &raw_track;
    if (!source->input->raw.format) {
        TRY(source_peek(source, error));
        const bool is_album =
            source->place == PLACE_PATTERN || album_takes(source->head, (size_t)source->head_size);
        kind = is_album ? &album_track : &coded_track;
    }
    track->state = av_mallocz(kind->state_size);
    if (!track->state)
        return out_of_memory(error);
    track->kind = kind;
    TRY(kind->open(track, options, error));
    TRY(check_track(source->input, track->count, error));
    return source_check_options(source, error);
}

yf_status track_begin(yf_track *track, yf_error *error)
{
    /* What follows a lost first picture refers to it, so that goes too. */
    for (;; track->skipped++) {
        TRY(track->kind->go_to(track, track->skipped, error));
        if (track->has_ended)
            return track->kind->explain_emptiness(track, error);
        if (track->frame->buf[0] && !(track->skipped && track->is_damaged))
            break;
    }
    track->first_time = track->time;
    track->time = 0;
    track->index = 0;
    return YF_OK;
}

void track_close(yf_track *track)
{
    av_frame_free(&track->frame);
    if (track->kind)
        track->kind->close(track);
    av_freep(&track->state);
    av_freep(&track->timeline.times);
    source_close(&track->source);
}

yf_status track_go_to(yf_track *track, int64_t index, yf_error *error)
{
    if (index == track->index)
        return YF_OK;
    TRY(track->kind->go_to(track, index + track->skipped, error));
    if (track->has_ended && index < track->timeline.count)
        return fail(error, YF_ERROR_IO, "it changed while it was being read");
    track->index = index;
    track->time -= track->first_time;
    return YF_OK;
}

yf_status track_make_timeline(yf_track *track, int64_t count, bool is_whole, yf_error *error)
{
    track->timeline =
        (yf_timeline){av_malloc_array((size_t)count + 1, sizeof(double)), count, is_whole};
    return track->timeline.times ? YF_OK : out_of_memory(error);
}

yf_status track_survey(yf_track *track, yf_horizon horizon, yf_error *error)
{
    yf_timeline *timeline = &track->timeline;
    horizon =
        (yf_horizon){av_sat_add64(horizon.index, track->skipped), horizon.time + track->first_time};
    TRY(track->kind->survey(track, horizon, error));
    if (timeline->count <= track->skipped)
        return fail(error, YF_ERROR_IO, "it changed while it was being read");
    timeline->count -= track->skipped;
    for (int64_t i = 0; i < timeline->count; i++)
        timeline->times[i] = timeline->times[i + track->skipped] - track->first_time;
    if (timeline->is_whole) {
        track->counted.frames = timeline->count;
        track->counted.duration -= track->first_time;
    }
    return YF_OK;
}

double track_offset(const yf_track *track, int stretch)
{
    const bool is_known = track->offsets && stretch < track->offsets->count;
    return (is_known ? track->offsets->values[stretch] : 0) + track->first_time;
}
