/* The pictures of an album, as frames. */
#include "video/decode/track.h"

typedef struct yf_pictures {
    AVFrame *next;
    int64_t at; /* the frame whose picture, or stand-in, the track shows */
} yf_pictures;

static yf_status find_album(yf_track *track, int threads, yf_error *error)
{
    yf_source *source = &track->source;
    const yf_status status = source->io ? album_open_file(&track->album, source->io, threads, error)
                                        : album_open_series(&track->album, source->url,
                                                            &source->options, threads, error);
    TRY(source_check(source, 0, "read it", error));
    return status;
}

static yf_status open_album(yf_track *track, const yf_decoder_options *options, yf_error *error)
{
    yf_pictures *pictures = track->state;
    pictures->at = -1;
    pictures->next = av_frame_alloc();
    if (!pictures->next)
        return out_of_memory(error);
    if (!track->album) /* a lone picture's is open already */
        TRY(find_album(track, options->threads, error));
    const yf_album_facts *facts = album_facts(track->album);
    track->container = facts->container;
    track->codec = facts->codec;
    track->claimed = (yf_extent){facts->count, album_time(track->album, facts->count), facts->rate};
    track->losses = (yf_losses){facts->lost, facts->has_lost_more};
    track->source.can_reread = true; /* an album holds what it has read from a pipe */
    return YF_OK;
}

static void close_album(yf_track *track)
{
    yf_pictures *pictures = track->state;
    av_frame_free(&pictures->next);
}

static yf_status go_to_picture(yf_track *track, int64_t frame, yf_error *error)
{
    yf_pictures *pictures = track->state;
    track->has_ended = frame >= track->claimed.frames;
    if (track->has_ended)
        return YF_OK;
    track->time = album_time(track->album, frame);
    track->duration = album_time(track->album, frame + 1) - track->time;
    track->is_damaged = true;
    /* For a picture that cannot be decoded, the last one that can stands in. */
    for (int64_t shown = frame; shown >= 0 && shown != pictures->at; shown--) {
        yf_error cause;
        bool is_damaged = false;
        source_expect_data(&track->source);
        const yf_status status =
            album_decode(track->album, shown, pictures->next, &is_damaged, &cause);
        TRY(source_check(&track->source, 0, "read it", error));
        track->decoded++;
        if (status == YF_OK) {
            av_frame_unref(track->frame);
            av_frame_move_ref(track->frame, pictures->next);
            track->is_damaged = is_damaged || shown != frame;
            break;
        }
        if (status != YF_ERROR_IO)
            return fail(error, status, "%s", cause.message);
        if (!track->cause.status)
            track->cause = cause;
    }
    pictures->at = frame;
    return YF_OK;
}

static double time_of(const yf_track *track, int64_t frame)
{
    return album_time(track->album, frame);
}

static yf_status explain_emptiness(const yf_track *track, yf_error *error)
{
    return fail(error, YF_ERROR_IO, "%s", track->cause.message);
}

const yf_track_kind album_track = {sizeof(yf_pictures), open_album,        close_album,
                                   go_to_picture,       explain_emptiness, time_of};
