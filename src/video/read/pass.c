#include "video/read/pass.h"

typedef struct yf_single_pass {
    yf_outlet *outlet;
    yf_cursor *cursor;
    yf_sound *sound;
    yf_feed_progress *progress;
    yf_resumption before; /* its index and time are added to the track's */
    yf_resumption reached;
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

/* Delivers the frame at the cursor as often as it is selected, and moves on. A file's next frame is
 * decoded first, so that its last picture can bring the news of any loss at the end. */
static yf_status pass_frame(yf_single_pass *pass, bool *is_over, yf_error *error)
{
    const yf_track *track = &pass->cursor->track;
    const yf_feed *feed = pass->outlet->feed;
    const yf_selection *selection = &feed->input->select;
    const int64_t index = track->index + pass->before.index;
    const double time = track->time + pass->before.time;
    const bool is_eligible =
        !track->is_passed_over && !(track->is_predicted && wants_only_keys(feed));
    int64_t count = picker_take(&pass->reached.picker, selection, index, time, is_eligible);
    pass->reached.index = index + 1;
    pass->reached.time = time + track->duration;
    *is_over = selection_ends_at(selection, index, time);

    yf_picture *picture = NULL;
    if (count)
        TRY(take(pass, &picture, error));
    const bool looks_ahead = track->source.can_reread;
    yf_status moved = looks_ahead && !*is_over ? advance(pass, error) : YF_OK;
    const bool is_last =
        looks_ahead && moved == YF_OK && !selection->indices && (*is_over || track->has_ended);
    yf_status status = YF_OK;
    while (count-- && status == YF_OK) {
        progress_follow(pass->progress, pass->cursor);
        pass->progress->is_final = is_last && !count;
        status = outlet_deliver(pass->outlet, picture_retain(picture), pass->progress, error);
    }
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
    return picker_finish(&pass->reached.picker, &pass->outlet->feed->input->select,
                         pass->reached.index, error);
}

yf_status play_in_one_pass(yf_outlet *outlet, yf_cursor *cursor, yf_sound *sound,
                           yf_feed_progress *progress, yf_error *error)
{
    yf_resumption *resumption = outlet->feed->resumption;
    const yf_resumption before = resumption ? *resumption : (yf_resumption){0};
    yf_single_pass pass = {outlet, cursor, sound, progress, before, before};
    const yf_status status = pass_all(&pass, error);
    if (resumption)
        *resumption = pass.reached;
    return status;
}
