#include "video/schedule/request.h"

#include "video/decode/indexed_track.h"
#include "video/log.h"
#include "video/schedule/crew.h"
#include "video/schedule/shelf.h"
#include "video/schedule/tasks.h"

typedef struct yf_dispatch {
    yf_request *request;
    yf_agenda agenda;
    atomic_int next; /* of the tasks */
    atomic_bool is_over;
} yf_dispatch;

typedef struct yf_worker {
    yf_dispatch *dispatch;
    yf_cursor *cursor;
    int64_t *wishes;
    unsigned wishes_size;
} yf_worker;

/* Sets `*goes_on` if the last call left the cursor just before the want. The next call is then
 * likely to go on from where this one ends. */
static yf_status get_cursor(yf_worker *worker, const yf_want *want, bool *goes_on, yf_error *error)
{
    const yf_request *request = worker->dispatch->request;
    const int threads = worker->dispatch->agenda.threads;
    *goes_on = false;
    if (worker->cursor && worker->cursor->video == want->video)
        return YF_OK;
    if (worker->cursor)
        shelf_put(request->pool, worker->cursor);
    const int64_t start = video_start_for(want->video, want->frame);
    worker->cursor =
        shelf_take(request->pool, want->video, start - 1, want->frame, threads, goes_on);
    if (worker->cursor)
        return video_resume_track(want->video, &worker->cursor->track, request->stop, error);
    TRY(pool_new_cursor(request->pool, threads, 0, &worker->cursor, error));
    yf_cursor *cursor = worker->cursor;
    cursor->video = want->video;
    return video_open_track(want->video, &cursor->track, request->stop, &cursor->decoder, error);
}

static yf_status wish_for(yf_worker *worker, const yf_want *wants, size_t count, bool goes_on,
                          yf_error *error)
{
    yf_track *track = &worker->cursor->track;
    if (!track->packets && !track->album)
        return YF_OK;
    av_fast_malloc(&worker->wishes, &worker->wishes_size, count * sizeof *worker->wishes);
    if (!worker->wishes)
        return out_of_memory(error);
    yf_wishes wishes = {worker->wishes, 0, !goes_on};
    for (size_t i = 0; i < count; i++)
        if (!i || wants[i].frame != wants[i - 1].frame)
            worker->wishes[wishes.count++] = wants[i].frame + track->skipped;
    if (track->album)
        return album_wish(track->album, wishes.frames, wishes.count, wishes.ends_there, error);
    indexed_wish(track, wishes);
    return YF_OK;
}

static size_t count_same_frame(const yf_want *wants, size_t count)
{
    size_t same = 1;
    while (same < count && wants[same].frame == wants->frame)
        same++;
    return same;
}

/* Counts in `*done` the wants that the taker has got. */
static yf_status serve(yf_worker *worker, const yf_want *wants, size_t count, size_t *done,
                       yf_error *error)
{
    const yf_taker *taker = &worker->dispatch->request->taker;
    bool goes_on;
    TRY(get_cursor(worker, wants, &goes_on, error));
    TRY(wish_for(worker, wants, count, goes_on, error));
    yf_cursor *cursor = worker->cursor;
    while (*done < count) {
        const yf_want *want = &wants[*done];
        const size_t same = count_same_frame(want, count - *done);
        TRY(track_go_to(&cursor->track, want->frame, error));
        if (cursor->track.has_ended)
            return input_has_changed(error);
        TRY(video_check_frame(want->video, &cursor->track, error));
        if (*done + same == count &&
            video_resume_track(want->video, &cursor->track, cursor->track.source.stop, error)) {
            *done = 0; /* it has changed meanwhile, so none of these frames can be trusted */
            return error->status;
        }
        cursor->last = want->frame;
        TRY(taker->take(taker->self, cursor, want, same, error));
        *done += same;
    }
    return YF_OK;
}

static void do_task(yf_worker *worker, const yf_want *wants, size_t count)
{
    const yf_taker *taker = &worker->dispatch->request->taker;
    while (count) {
        size_t done = 0;
        yf_error error;
        explain_refused_size(YF_OK, NULL);
        if (taker->is_moot && taker->is_moot(taker->self, wants)) {
            done = 1;
        } else if (explain_refused_size(serve(worker, wants, count, &done, &error), &error)) {
            cursor_free(worker->cursor);
            worker->cursor = NULL;
            if (!taker->miss(taker->self, wants + done, count - done, &error)) {
                atomic_store(&worker->dispatch->is_over, true);
                return;
            }
            done += count_same_frame(wants + done, count - done);
        }
        wants += done;
        count -= done;
    }
}

static void work(void *argument, bool is_caller)
{
    yf_dispatch *dispatch = argument;
    const yf_request *request = dispatch->request;
    yf_worker worker = {dispatch, is_caller ? request->cursor : NULL};
    if (!is_caller && request->pool->gpu)
        gpu_spare_captures(request->pool->gpu);
    while (!atomic_load(&dispatch->is_over)) {
        const int next = atomic_fetch_add(&dispatch->next, 1);
        if (next >= dispatch->agenda.count)
            break;
        const yf_decoding_task *task = &dispatch->agenda.tasks[next];
        do_task(&worker, request->wants + task->first, task->count);
    }
    if (worker.cursor)
        shelf_put(request->pool, worker.cursor);
    av_free(worker.wishes);
}

/* A software decoder keeps the number of threads that it was opened with. */
static bool suits(const yf_cursor *cursor, const yf_agenda *agenda)
{
    const int threads = cursor->decoder.threads;
    return !cursor->track.decoder || decoder_is_hardware(cursor->track.decoder) ||
           threads == agenda->threads || (agenda->workers == 1 && threads > agenda->threads);
}

yf_status request_run(yf_request *request, yf_error *error)
{
    yf_dispatch dispatch = {request};
    const yf_status status = request->count ? plan_tasks(request, &dispatch.agenda, error) : YF_OK;
    if (status != YF_OK || (request->cursor && !suits(request->cursor, &dispatch.agenda))) {
        cursor_free(request->cursor);
        request->cursor = NULL;
    }
    if (status == YF_OK)
        crew_work(FFMIN(dispatch.agenda.workers, dispatch.agenda.count), work, &dispatch);
    av_free(dispatch.agenda.tasks);
    return status;
}
