#include "crowd.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "draw.h"
#include "items.h"
#include "random.h"

/* A call of the crops is too long for a launch's arguments. */
enum { USUAL_ROUNDS = 4, DRAWN = 4, CROPS = 20, JOBS = DRAWN + 2 * CROPS, BOXES = 4 };

typedef struct member {
    yf_job jobs[JOBS], *lent_jobs;
    item_call items, lent_items;
    yf_image lent_frames[MAX_FRAMES];
    uint64_t hashes[JOBS + BOXES]; /* of the first round */
    void *stream;
    yf_error error;
} member;

static atomic_int arrived;

static void give_work(member *m)
{
    const yf_image frame = new_image(YF_FORMAT_NV12, 96, 64);
    for (int i = 0; i < JOBS; i++)
        m->jobs[i] = i < DRAWN ? draw_job()
                               : (yf_job){frame, new_image(YF_FORMAT_RGB24, 4 + i, 12),
                                          .filter = YF_FILTER_LINEAR};
    if (!on_gpu()) /* enough work for the context's own threads to join in */
        m->jobs[0] = (yf_job){frame, new_image(YF_FORMAT_RGB24, 192, 128),
                              .warp = {{2, 0.1, 0, -0.1, 2, 0}, YF_SRC_TO_DST}};
    const yf_job job = {.dst = {YF_FORMAT_RGB24, 16, 16}, .filter = YF_FILTER_LINEAR};
    m->items = new_item_call(job, YF_ITEM_BOX, BOXES, &m->jobs[DRAWN].src, 1);
    for (int i = 0; i < 4 * BOXES; i++)
        item_values(&m->items, i / 4)[i % 4] = (float)random_int(0, 30) + (i & 2 ? 32.0F : 0);
}

/* Each destination is written once, so that no call can make up for another. */
static void *work(void *argument)
{
    member *m = argument;
    for (arrived++; arrived < CROWD;)
        sched_yield();
    yf_error *error = &m->error;
    yf_free(context, yf_alloc(context, 64, error));
    yf_convert(context, m->lent_jobs + DRAWN, CROPS, m->stream, error);
    yf_convert_items(context, &m->lent_items.job, &m->lent_items.items, m->stream, error);
    yf_prepare(context, m->lent_jobs, DRAWN, error);
    yf_convert(context, m->lent_jobs + DRAWN + CROPS, CROPS, m->stream, error);
    yf_convert(context, m->lent_jobs, DRAWN, m->stream, error);
    yf_wait(context, m->stream, error);
    return NULL;
}

static yf_image destination(const member *m, int i)
{
    return i < JOBS ? m->jobs[i].dst : item_slot(&m->items, i - JOBS);
}

static void run_round(member *members)
{
    for (member *m = members; m < members + CROWD; m++) {
        for (int i = 0; i < JOBS + BOXES; i++)
            fill_with_noise((yf_image[]){destination(m, i)}, NULL);
        m->lent_jobs = lend_jobs_to(context, m->jobs, JOBS);
        m->lent_items = lend_items(&m->items, m->lent_frames);
    }
    pthread_t threads[CROWD];
    arrived = 0;
    for (int i = 0; i < CROWD; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &members[i]), 0);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
    take_back();
    for (member *m = members; m < members + CROWD; m++) {
        free(m->lent_jobs);
        assert_ok(m->error.status, m->error);
        for (int i = 0; i < JOBS + BOXES; i++)
            allow_writes((yf_image[]){destination(m, i)});
    }
    assert_nothing_else_written();
}

void check_crowd(void *const streams[CROWD])
{
    member *members = new_block(CROWD * sizeof *members, (block_placement){.stays_on_host = true});
    for (int i = 0; i < CROWD; i++) {
        members[i] = (member){.stream = streams[i]};
        give_work(&members[i]);
    }
    for (uint64_t round = 0; round < setting("YF_TEST_ROUNDS", USUAL_ROUNDS); round++) {
        run_round(members);
        for (member *m = members; m < members + CROWD; m++) {
            for (int i = 0; i < JOBS + BOXES; i++) {
                const uint64_t hash = hash_image((yf_image[]){destination(m, i)});
                assert_true(round == 0 || hash == m->hashes[i]);
                m->hashes[i] = hash;
            }
            if (round == 0)
                assert_right(m->jobs, JOBS);
        }
    }
    for (member *m = members; m < members + CROWD; m++) {
        check_items(&m->items);
        for (int i = JOBS; i < JOBS + BOXES; i++)
            assert_true(hash_image((yf_image[]){destination(m, i)}) == m->hashes[i]);
    }
}
