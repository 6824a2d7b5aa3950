#include "video/read/pass.h"

#include <math.h>

typedef struct yf_single_pass {
    yf_outlet *outlet;
    yf_cursor *cursor;
    yf_sound *sound;
    yf_feed_progress *progress;
    yf_resumption before; /* its index and time are added to the track's */
    yf_resumption reached;
    struct {
        int64_t index;
        double time;
    } latest; /* of the fields that have been delivered */
} yf_single_pass;

static bool wants_only_keys(const yf_feed *feed)
{
    return feed->input->select.key_frames ||
           (feed->wants_only_keys && atomic_load(feed->wants_only_keys));
}

static yf_status advance(const yf_single_pass *pass, yf_error *error)
{
    yf_track *track = &pass->cursor->track;
    track->wants_only_keys = wants_only_keys(pass->outlet->feed);
    return track_go_to(track, track->index + 1, error);
}

static yf_status take(const yf_single_pass *pass, yf_picture **picture, yf_error *error)
{
    TRY(sound_follow_clock(pass->sound, &pass->cursor->track, error));
    TRY(outlet_take(pass->outlet, pass->cursor, picture, error));
    yf_frame *frame = &(*picture)->frame;
    frame->index += pass->before.index;
    frame->time += pass->before.time;
    frame->origin -= pass->before.time;
    return YF_OK;
}

/* How often the frame at the cursor is selected, or each of its fields. */
typedef struct yf_pick {
    int64_t index; /* of the first, as the selection counts */
    int64_t counts[2], total;
} yf_pick;

static yf_pick pick(yf_single_pass *pass, bool *is_over)
{
    const yf_track *track = &pass->cursor->track;
    const yf_feed *feed = pass->outlet->feed;
    const yf_selection *selection = &feed->input->select;
    const int parts = selection_parts(selection);
    const int64_t frame = track->index + pass->before.index;
    const double start = track->time + pass->before.time;
    const bool is_eligible =
        !track->is_passed_over && !(track->is_predicted && wants_only_keys(feed));
    yf_pick picked = {frame * parts};
    for (int part = 0; part < parts && !*is_over; part++) {
        const double time = start + part * track->duration / 2;
        picked.total += picked.counts[part] =
            picker_take(&pass->reached.picker, selection, picked.index + part, time, is_eligible);
        *is_over = selection_ends_at(selection, picked.index + part, time);
    }
    pass->reached.index = frame + 1;
    pass->reached.time = start + track->duration;
    return picked;
}

static yf_status deliver(yf_single_pass *pass, yf_picture *picture, yf_pick picked, bool is_last,
                         yf_error *error)
{
    const yf_selection *selection = &pass->outlet->feed->input->select;
    for (int64_t i = 0; i < picked.total; i++) {
        yf_picture *selected;
        TRY(picture_select(picture, selection, picked.index + (i >= picked.counts[0]), &selected,
                           error));
        /* A live frame's duration is a guess, so its second field can fall after the next frame. */
        if (selection->both_fields && selected->frame.index != pass->latest.index) {
            selected->frame.time = fmax(selected->frame.time, pass->latest.time + 1e-6);
            pass->latest.index = selected->frame.index;
            pass->latest.time = selected->frame.time;
        }
        progress_follow(pass->progress, pass->cursor);
        pass->progress->is_final = is_last && i == picked.total - 1;
        TRY(outlet_deliver(pass->outlet, selected, pass->progress, error));
    }
    return YF_OK;
}

/* Delivers the frame at the cursor as often as it is selected, and moves on. A file's next frame is
 * decoded first, so that its last picture can bring the news of any loss at the end. */
static yf_status pass_frame(yf_single_pass *pass, bool *is_over, yf_error *error)
{
    const yf_track *track = &pass->cursor->track;
    const yf_pick picked = pick(pass, is_over);
    yf_picture *picture = NULL;
    if (picked.total)
        TRY(take(pass, &picture, error));
    const bool looks_ahead = track->source.can_reread;
    yf_status moved = looks_ahead && !*is_over ? advance(pass, error) : YF_OK;
    const bool is_last = looks_ahead && moved == YF_OK &&
                         !pass->outlet->feed->input->select.indices &&
                         (*is_over || track->has_ended);
    const yf_status status = deliver(pass, picture, picked, is_last, error);
    picture_release(picture);
    if (!looks_ahead && !*is_over && status == YF_OK)
        moved = advance(pass, error);
    return status ? status : moved;
}

static yf_status pass_all(yf_single_pass *pass, yf_error *error)
{
    yf_track *track = &pass->cursor->track;
    for (bool is_over = false; !is_over && !track->has_ended;)
        TRY(pass_frame(pass, &is_over, error));
    TRY(sound_follow_clock(pass->sound, track, error));
    TRY(sound_catch_up(pass->sound, track, track->time + track->duration, error));
    const yf_selection *selection = &pass->outlet->feed->input->select;
    return picker_finish(&pass->reached.picker, selection,
                         pass->reached.index * selection_parts(selection), error);
}

yf_status play_in_one_pass(yf_outlet *outlet, yf_cursor *cursor, yf_sound *sound,
                           yf_feed_progress *progress, yf_error *error)
{
    yf_resumption *resumption = outlet->feed->resumption;
    const yf_resumption before = resumption ? *resumption : (yf_resumption){0};
    yf_single_pass pass = {outlet, cursor, sound, progress, before, before, {-1, -1}};
    const yf_status status = pass_all(&pass, error);
    if (resumption)
        *resumption = pass.reached;
    return status;
}
