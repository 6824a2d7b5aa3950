#include "cpu/pool.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "system/system.h"

/* Waking a thread takes about this long, so a shorter wait is spent awake. */
enum { SPIN_NANOSECONDS = 50000 };

/* One call of yf_pool_run, on its caller's stack. */
typedef struct loop {
    void (*task)(void *argument, int index);
    void *argument;
    int count, started;
    atomic_int finished;
    struct loop *next;
} loop;

/* The atomics change only under the lock. A thread reads them without it only while it spins. */
struct yf_pool {
    yf_mutex lock;
    yf_condition posted, finished;
    loop *waiting;    /* the loops with tasks to start, oldest first */
    atomic_int posts; /* changes whenever idle threads have something to see */
    bool closing;
    int64_t process; /* a forked child has the pool, but none of its threads */
    int thread_count;
    yf_host_thread threads[];
};

/* Waits until `value` changes, spinning at first. It is called with the lock held, and returns with
 * it held. */
static void await_change(yf_pool *pool, yf_condition *condition, const atomic_int *value)
{
    const int seen = *value;
    yf_unlock(&pool->lock);
    const int64_t deadline = yf_nanoseconds() + SPIN_NANOSECONDS;
    while (*value == seen && yf_nanoseconds() < deadline)
        continue;
    yf_lock(&pool->lock);
    while (*value == seen)
        yf_await(condition, &pool->lock);
}

/* The link in the queue that points to `target`. */
static loop **link_to(yf_pool *pool, const loop *target)
{
    loop **link = &pool->waiting;
    while (*link != target)
        link = &(*link)->next;
    return link;
}

/* Runs the next task of a loop. It is called with the lock held, and releases it while the task
 * runs. */
static void run_next_task(yf_pool *pool, loop *work)
{
    const int index = work->started++;
    if (work->started == work->count)
        *link_to(pool, work) = work->next;
    yf_unlock(&pool->lock);
    work->task(work->argument, index);
    yf_lock(&pool->lock);
    work->finished++;
    yf_wake_all(&pool->finished);
}

static void serve(void *argument)
{
    yf_pool *pool = argument;
    yf_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->waiting)
            run_next_task(pool, pool->waiting);
        else
            await_change(pool, &pool->posted, &pool->posts);
    }
    yf_unlock(&pool->lock);
}

void yf_pool_run(void *opaque, int count, void (*task)(void *argument, int index), void *argument)
{
    yf_pool *pool = opaque;
    if (yf_process_id() != pool->process) {
        for (int i = 0; i < count; i++)
            task(argument, i);
        return;
    }
    loop work = {.task = task, .argument = argument, .count = count};
    yf_lock(&pool->lock);
    *link_to(pool, NULL) = &work;
    pool->posts++;
    for (int i = 1; i < count; i++)
        yf_wake_one(&pool->posted);
    while (work.started < count)
        run_next_task(pool, &work);
    while (work.finished < count)
        await_change(pool, &pool->finished, &work.finished);
    yf_unlock(&pool->lock);
}

yf_pool *yf_pool_open(int threads)
{
    yf_pool *pool = calloc(1, sizeof *pool + (size_t)threads * sizeof(yf_host_thread));
    if (!pool)
        return NULL;
    pool->process = yf_process_id();
    yf_mutex_init(&pool->lock);
    yf_condition_init(&pool->posted);
    yf_condition_init(&pool->finished);

    for (; pool->thread_count < threads - 1; pool->thread_count++) {
        pool->threads[pool->thread_count] = (yf_host_thread){serve, pool};
        if (!yf_start_thread(&pool->threads[pool->thread_count]))
            break;
    }
    if (pool->thread_count == threads - 1)
        return pool;
    yf_pool_close(pool);
    return NULL;
}

static void stop_threads(yf_pool *pool)
{
    yf_lock(&pool->lock);
    pool->closing = true;
    pool->posts++;
    yf_wake_all(&pool->posted);
    yf_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++)
        yf_join_thread(&pool->threads[i]);
    yf_condition_destroy(&pool->finished);
    yf_condition_destroy(&pool->posted);
    yf_mutex_destroy(&pool->lock);
}

void yf_pool_close(yf_pool *pool)
{
    if (pool && yf_process_id() == pool->process)
        stop_threads(pool);
    free(pool);
}
