#include "video/decode/track.h"

#include "video/source/streams.h"

static yf_status prepare(yf_track *track, yf_error *error)
{
    *track = (yf_track){{.pipe = -1}, .count = 1, .index = -1, .claimed.rate = {0, 1}};
    track->frame = av_frame_alloc();
    return track->frame ? YF_OK : out_of_memory(error);
}

static yf_status open_as(yf_track *track, const yf_track_kind *kind,
                         const yf_decoder_options *options, yf_error *error)
{
    track->state = av_mallocz(kind->state_size);
    if (!track->state)
        return out_of_memory(error);
    track->kind = kind;
    return kind->open(track, options, error);
}

yf_status track_connect(yf_track *track, const yf_input *input, const atomic_bool *stop,
                        yf_error *error)
{
    TRY(prepare(track, error));
    return source_open(&track->source, input, stop, error);
}

yf_status track_find_kind(yf_track *track, const yf_track_kind **kind, yf_error *error)
{
    yf_source *source = &track->source;
    *kind = &raw_track;
    if (source->input->raw.format)
        return YF_OK;
    TRY(source_peek(source, error));
    const bool is_album =
        source->place == PLACE_PATTERN || album_takes(source->head, (size_t)source->head_size);
    *kind = is_album ? &album_track : &coded_track;
    return YF_OK;
}

/* Options that are left over are for a demuxer. */
static yf_status try_as_lone_picture(yf_track *track, yf_error *error)
{
    yf_source *source = &track->source;
    if (!source->can_reread || !album_may_be_lone(source->head, (size_t)source->head_size) ||
        source_check_options(source, NULL) != YF_OK)
        return YF_OK;
    const yf_status status =
        album_open_lone(&track->album, source->io, source_is_photograph(source), error);
    TRY(source_check(source, 0, "read it", error));
    return status;
}

yf_status track_open(yf_track *track, const yf_decoder_options *options, yf_error *error)
{
    const yf_track_kind *kind;
    TRY(track_find_kind(track, &kind, error));
    if (kind == &coded_track)
        TRY(try_as_lone_picture(track, error));
    TRY(open_as(track, track->album ? &album_track : kind, options, error));
    TRY(check_track(track->source.input, track->count, error));
    return source_check_options(&track->source, error);
}

yf_status track_open_indexed(yf_track *track, const yf_input *input, yf_index *index,
                             const atomic_bool *stop, const yf_decoder_options *options,
                             yf_error *error)
{
    TRY(prepare(track, error));
    track->source.input = input;
    track->source.stop = stop;
    track->source.can_reread = true;
    track->packets = index;
    return open_as(track, &indexed_track, options, error);
}

yf_status track_begin(yf_track *track, yf_error *error)
{
    /* What follows a lost first picture refers to it, so that goes too. */
    for (;; track->skipped++) {
        TRY(track->kind->go_to(track, track->skipped, error));
        if (track->has_ended)
            return track->kind->explain_emptiness(track, error);
        if (track->frame->buf[0] && !track->is_passed_over &&
            !(track->skipped && track->is_damaged))
            break;
    }
    track->first_time = track->time;
    track->time = 0;
    track->index = 0;
    return YF_OK;
}

bool track_preview(yf_track *track)
{
    if (track->album)
        track->previewed = album_preview(track->album, track->frame);
    return track->previewed.width > 0;
}

void track_close(yf_track *track)
{
    av_frame_free(&track->frame);
    if (track->kind)
        track->kind->close(track);
    av_freep(&track->state);
    album_close(track->album);
    if (track->source.input && !track->packets)
        source_close(&track->source);
    *track = (yf_track){0};
}

yf_status track_go_to(yf_track *track, int64_t index, yf_error *error)
{
    if (index == track->index)
        return YF_OK;
    TRY(track->kind->go_to(track, index + track->skipped, error));
    if (track->album && !track->has_ended && !track->frame->buf[0]) /* it was only previewed */
        return track->kind->explain_emptiness(track, error);
    track->index = index;
    track->time -= track->first_time;
    return YF_OK;
}

double track_offset(const yf_track *track, int stretch)
{
    const bool is_known = track->offsets && stretch < track->offsets->count;
    return (is_known ? track->offsets->values[stretch] : 0) + track->first_time;
}
