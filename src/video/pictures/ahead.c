#include "video/pictures/ahead.h"

#include <libavutil/mem.h>

#include "system/system.h"

enum { MOST_THREADS = 16, SPARE_TASKS = 2 };

typedef enum yf_task_state { TASK_FREE, TASK_WAITING, TASK_RUNNING, TASK_DONE } yf_task_state;

typedef struct yf_picture_task {
    yf_task_state state;
    int64_t index;
    AVFrame *frame; /* this and the rest belong to a worker while the task is running */
    bool is_damaged;
    yf_status status;
    yf_error error;
} yf_picture_task;

struct yf_ahead {
    yf_picture_maker *make;
    void *opaque;
    int64_t count;
    int64_t last, step; /* the last index asked for, and its distance from the one before */
    int64_t *wishes;    /* in rising order */
    int64_t wish_count, next_wish;
    bool ends_there;
    bool is_steady; /* the last step was as the one before it */
    int threads, started;
    yf_host_thread workers[MOST_THREADS];

    yf_mutex lock; /* guards all below */
    yf_condition has_work, has_result;
    bool is_closing;
    int task_count;
    yf_picture_task tasks[MOST_THREADS + SPARE_TASKS];
};

/* The waiting task that will be asked for first, or NULL. */
static yf_picture_task *most_urgent(yf_ahead *ahead)
{
    yf_picture_task *best = NULL;
    for (yf_picture_task *task = ahead->tasks; task < ahead->tasks + ahead->task_count; task++)
        if (task->state == TASK_WAITING &&
            (!best || (task->index < best->index) == (best->index > ahead->last)))
            best = task;
    return best;
}

static void work(void *opaque)
{
    yf_ahead *ahead = opaque;
    yf_lock(&ahead->lock);
    while (!ahead->is_closing) {
        yf_picture_task *task = most_urgent(ahead);
        if (!task) {
            yf_await(&ahead->has_work, &ahead->lock);
            continue;
        }
        task->state = TASK_RUNNING;
        yf_unlock(&ahead->lock);
        task->is_damaged = false;
        task->status =
            ahead->make(ahead->opaque, task->index, task->frame, &task->is_damaged, &task->error);
        yf_lock(&ahead->lock);
        task->state = TASK_DONE;
        yf_wake_one(&ahead->has_result);
    }
    yf_unlock(&ahead->lock);
}

yf_ahead *ahead_open(yf_picture_maker *make, void *opaque, int64_t count, int threads)
{
    yf_ahead *ahead = av_malloc(sizeof *ahead);
    if (!ahead)
        return NULL;
    threads = FFMIN(threads, MOST_THREADS);
    *ahead = (yf_ahead){make,
                        opaque,
                        count,
                        .last = -1,
                        .threads = threads,
                        .task_count = threads > 1 ? threads + SPARE_TASKS : 0};
    yf_mutex_init(&ahead->lock);
    yf_condition_init(&ahead->has_work);
    yf_condition_init(&ahead->has_result);
    for (int i = 0; i < ahead->task_count; i++) {
        if (!(ahead->tasks[i].frame = av_frame_alloc())) {
            ahead_close(ahead);
            return NULL;
        }
    }
    return ahead;
}

static yf_picture_task *find_task(yf_ahead *ahead, int64_t index)
{
    for (int i = 0; i < ahead->task_count; i++)
        if (ahead->tasks[i].state != TASK_FREE && ahead->tasks[i].index == index)
            return &ahead->tasks[i];
    return NULL;
}

/* The index that is expected so many turns after the last one. It may be out of range. */
static int64_t expected(const yf_ahead *ahead, int turns)
{
    const int64_t wishes_left = ahead->wish_count - ahead->next_wish;
    if (turns > 0 && turns <= wishes_left)
        return ahead->wishes[ahead->next_wish + turns - 1];
    if (turns > 0 && (ahead->ends_there || !ahead->is_steady))
        return -1;
    const int64_t from = turns && wishes_left ? ahead->wishes[ahead->wish_count - 1] : ahead->last;
    return from + FFMAX(turns - wishes_left, 0) * ahead->step;
}

static bool is_due(const yf_ahead *ahead, int64_t index)
{
    for (int turns = 0; turns < ahead->task_count; turns++)
        if (expected(ahead, turns) == index)
            return true;
    return false;
}

static void drop_stale_tasks(yf_ahead *ahead)
{
    for (yf_picture_task *task = ahead->tasks; task < ahead->tasks + ahead->task_count; task++) {
        if (task->state != TASK_RUNNING && !is_due(ahead, task->index)) {
            av_frame_unref(task->frame);
            task->state = TASK_FREE;
        }
    }
}

/* A thread that cannot be started is done without, as the caller makes what no worker has begun. */
static void add_tasks(yf_ahead *ahead)
{
    yf_picture_task *task = ahead->tasks, *const end = task + ahead->task_count;
    for (int turns = 1; turns < ahead->task_count; turns++) {
        const int64_t index = expected(ahead, turns);
        while (task < end && task->state != TASK_FREE)
            task++;
        if (index < 0 || index >= ahead->count || task == end)
            break;
        if (find_task(ahead, index))
            continue;
        task->index = index;
        task->state = TASK_WAITING;
        if (ahead->started < ahead->threads &&
            start_thread(&ahead->workers[ahead->started], work, ahead, NULL) == YF_OK)
            ahead->started++;
        yf_wake_one(&ahead->has_work);
    }
}

yf_status ahead_wish(yf_ahead *ahead, const int64_t *indices, int64_t count, bool ends_there,
                     yf_error *error)
{
    av_free(ahead->wishes);
    ahead->wishes = av_memdup(indices, (size_t)count * sizeof *indices);
    ahead->wish_count = ahead->wishes ? count : 0;
    ahead->next_wish = 0;
    ahead->ends_there = ends_there;
    return ahead->wishes ? YF_OK : out_of_memory(error);
}

yf_status ahead_get(yf_ahead *ahead, int64_t index, AVFrame *frame, bool *is_damaged,
                    yf_error *error)
{
    yf_lock(&ahead->lock);
    if (index != ahead->last) {
        ahead->is_steady = index - ahead->last == ahead->step;
        ahead->step = index - ahead->last;
        ahead->last = index;
        while (ahead->next_wish < ahead->wish_count && ahead->wishes[ahead->next_wish] <= index)
            ahead->next_wish++;
        drop_stale_tasks(ahead);
        add_tasks(ahead);
    }
    yf_picture_task *task = find_task(ahead, index);
    while (task && task->state == TASK_RUNNING)
        yf_await(&ahead->has_result, &ahead->lock);
    const bool is_made = task && task->state == TASK_DONE;
    if (task)
        task->state = TASK_FREE; /* only this thread gives out tasks, so the result stays */
    yf_unlock(&ahead->lock);

    if (!is_made)
        return ahead->make(ahead->opaque, index, frame, is_damaged, error);
    av_frame_move_ref(frame, task->frame);
    *is_damaged = task->is_damaged;
    return task->status ? fail_as(error, &task->error) : YF_OK;
}

void ahead_close(yf_ahead *ahead)
{
    if (!ahead)
        return;
    yf_lock(&ahead->lock);
    ahead->is_closing = true;
    yf_wake_all(&ahead->has_work);
    yf_unlock(&ahead->lock);
    for (int i = 0; i < ahead->started; i++)
        yf_join_thread(&ahead->workers[i]);
    for (int i = 0; i < ahead->task_count; i++)
        av_frame_free(&ahead->tasks[i].frame);
    yf_condition_destroy(&ahead->has_result);
    yf_condition_destroy(&ahead->has_work);
    yf_mutex_destroy(&ahead->lock);
    av_free(ahead->wishes);
    av_free(ahead);
}
