#include "video/read/playback.h"

#include "system/system.h"
#include "video/schedule/request.h"

/* Frames that are decoded before their turn wait in a window of this size. */
enum { WINDOW_BYTES = 256 << 20, PICTURE_OVERHEAD = 4096, UNORDERED_WINDOW = 4 };

typedef struct yf_playback {
    yf_outlet *outlet;
    const int64_t *indices; /* of the playlist */
    size_t count, window;
    atomic_bool has_counted; /* the losses, which only a read of every frame is owed */

    yf_mutex lock; /* of what follows */
    yf_condition moved;
    yf_picture **waiting; /* each at its position modulo the window */
    size_t next;          /* the position to deliver */
    size_t claimed;       /* positions, which unordered frames take as they come */
    size_t limit;         /* at which a failure ends the list */
    yf_error failure;
    bool is_delivering;
    yf_feed_progress *progress;
} yf_playback;

/* ---- With the lock ---- */

static void end_at(yf_playback *playback, size_t position, const yf_error *error)
{
    if (position >= playback->limit)
        return;
    playback->limit = position;
    playback->failure = *error;
    yf_wake_all(&playback->moved);
}

/* Whichever thread has the next picture delivers it, and any that were waiting for it. */
static void deliver_due(yf_playback *playback)
{
    playback->is_delivering = true;
    while (playback->next < playback->limit) {
        yf_picture **slot = &playback->waiting[playback->next % playback->window], *picture = *slot;
        if (!picture)
            break;
        *slot = NULL;
        playback->progress->is_final = ++playback->next == playback->count;
        const yf_feed_progress progress = *playback->progress;
        yf_wake_all(&playback->moved);
        yf_unlock(&playback->lock);
        yf_error error;
        const yf_status status = outlet_deliver(playback->outlet, picture, &progress, &error);
        yf_lock(&playback->lock);
        if (status != YF_OK)
            end_at(playback, 0, &error);
    }
    playback->is_delivering = false;
}

static yf_status put(yf_playback *playback, size_t position, yf_picture *picture, int64_t index,
                     yf_error *error)
{
    while (position >= playback->next + playback->window && position < playback->limit)
        yf_await(&playback->moved, &playback->lock);
    if (position >= playback->limit)
        return fail_as(error, &playback->failure);
    TRY(picture_select(picture, &playback->outlet->feed->input->select, index,
                       &playback->waiting[position % playback->window], error));
    if (!playback->is_delivering)
        deliver_due(playback);
    return YF_OK;
}

/* ---- On the request's threads ---- */

static yf_status take(void *self, yf_cursor *cursor, const yf_want *wants, size_t count,
                      yf_error *error)
{
    yf_playback *playback = self;
    const bool is_unordered = playback->outlet->feed->is_unordered;
    yf_picture *picture;
    TRY(outlet_take(playback->outlet, cursor, &picture, error));
    yf_losses losses = {0};
    if (picture->frame.is_damaged && !atomic_exchange(&playback->has_counted, true))
        video_count_losses(cursor->video, playback->outlet->feed->stop, &losses);
    yf_status status = YF_OK;
    yf_lock(&playback->lock);
    if (losses.frames)
        playback->progress->losses = losses;
    progress_follow(playback->progress, cursor);
    for (size_t i = 0; i < count && status == YF_OK; i++)
        status = put(playback, is_unordered ? playback->claimed++ : wants[i].place, picture,
                     playback->indices[wants[i].place], error);
    yf_unlock(&playback->lock);
    picture_release(picture);
    return status;
}

/* The frames before the first that will never come are still delivered. */
static bool give_up(void *self, const yf_want *wants, size_t count, const yf_error *error)
{
    yf_playback *playback = self;
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        first = FFMIN(first, wants[i].place);
    yf_lock(&playback->lock);
    end_at(playback, playback->outlet->feed->is_unordered ? playback->claimed : first, error);
    yf_unlock(&playback->lock);
    return false;
}

/* ---- On the feed's thread ---- */

/* A list out of order needs the whole window to decode less. One in order needs it only to decode
 * side by side, which several inputs do anyway. */
static size_t window_for(const yf_outlet *outlet, const yf_playlist *playlist)
{
    if (outlet->feed->is_unordered)
        return UNORDERED_WINDOW;
    int share = FFMAX(outlet->feed->side_by_side, 1);
    for (int64_t i = 1; i < playlist->count && share > 1; i++)
        share = playlist->indices[i] < playlist->indices[i - 1] ? 1 : share;
    const yf_image *image = &outlet->first;
    const size_t bytes = yf_image_size(image->format, image->width, image->height);
    const size_t room = WINDOW_BYTES / (size_t)share / (bytes + PICTURE_OVERHEAD);
    return FFMAX(FFMIN(room, (size_t)playlist->count), 1);
}

yf_status play_list(yf_outlet *outlet, yf_video *video, const yf_playlist *playlist,
                    yf_cursor *cursor, yf_feed_progress *progress, yf_error *error)
{
    const yf_feed *feed = outlet->feed;
    const int parts = selection_parts(&feed->input->select);
    const size_t count = (size_t)playlist->count, window = window_for(outlet, playlist);
    yf_playback playback = {outlet,
                            playlist->indices,
                            count,
                            window,
                            playlist->count < video->timeline.count * parts,
                            YF_MUTEX_INIT,
                            .waiting = av_calloc(window, sizeof(yf_picture *)),
                            .limit = SIZE_MAX,
                            .progress = progress};
    yf_condition_init(&playback.moved);
    yf_request request = {feed->pool,
                          feed->stop,
                          {take, give_up, .self = &playback},
                          av_malloc_array(count + 1, sizeof(yf_want)),
                          count,
                          .share = feed->side_by_side,
                          .is_for_key_frames = feed->input->select.key_frames,
                          .window = feed->is_unordered ? 0 : window,
                          .cursor = cursor};
    yf_status status;
    if (playback.waiting && request.wants) {
        for (size_t i = 0; i < count; i++)
            request.wants[i] = (yf_want){video, playlist->indices[i] / parts, i};
        status = request_run(&request, error);
    } else {
        cursor_free(cursor);
        status = out_of_memory(error);
    }
    for (size_t i = 0; i < window && playback.waiting; i++)
        picture_release(playback.waiting[i]);
    av_free(playback.waiting);
    av_free(request.wants);
    yf_condition_destroy(&playback.moved);
    yf_mutex_destroy(&playback.lock);
    return playback.failure.status ? fail_as(error, &playback.failure) : status;
}
