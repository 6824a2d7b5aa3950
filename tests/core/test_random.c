/* Seeded random jobs against the reference. docs/testing.md lists the settings. */
#include <inttypes.h>
#include <stdio.h>

#include "support/draw.h"
#include "support/jobs.h"
#include "support/random.h"
#include "support/runs.h"

enum { USUAL_JOBS = 2000, MAX_BATCH = 12, MAX_REPORTS = 5 };

typedef struct batch {
    uint64_t seed, first;
    size_t count;
    yf_job jobs[MAX_BATCH];
} batch;

/* Draws the next few jobs of a run, and returns false after the last. */
static bool next_batch(random_run *run, batch *b)
{
    free_blocks();
    *b = (batch){run->seed, run->next};
    seed_random(~run->seed, run->next);
    const size_t wanted = random_int(1, MAX_BATCH);
    while (b->count < wanted && next_draw(run))
        b->jobs[b->count++] = draw_job_or_remap();
    note_draws(b->seed, b->first, b->count);
    if (b->count && run->end - run->first == 1)
        print_job(b->jobs);
    return b->count;
}

static void report(const batch *b, size_t i, const char *fault)
{
    printf("YF_TEST_SEED=%" PRIu64 " YF_TEST_JOB=%" PRIu64 ": %s\n", b->seed, b->first + i, fault);
    print_job(&b->jobs[i]);
    printf("%s\n", explain(&b->jobs[i]));
}

static void jobs_match_the_reference(NO_STATE)
{
    int wrong = 0;
    random_run run = random_run_of(USUAL_JOBS);
    for (batch b; next_batch(&run, &b);) {
        run_jobs(context, b.jobs, b.count);
        for (size_t i = 0; i < b.count; i++) {
            const verdict v = compare_job(&b.jobs[i]);
            if (!v.is_right && wrong++ < MAX_REPORTS)
                report(&b, i, v.fault);
        }
    }
    if (wrong)
        fail_msg("%d of %" PRIu64 " jobs are wrong", wrong, run.end - run.first);
}

/* Runs a batch again, backwards and `per_call` jobs at a time. */
static void assert_same_bits(const batch *b, yf_context *on, size_t per_call)
{
    uint64_t hashes[MAX_BATCH];
    yf_job backwards[MAX_BATCH];
    for (size_t i = 0; i < b->count; i++) {
        hashes[i] = hash_image(&b->jobs[i].dst);
        fill_with_noise(&b->jobs[i].dst, NULL);
        backwards[b->count - 1 - i] = b->jobs[i];
    }
    for (size_t i = 0; i < b->count; i += per_call)
        run_jobs(on, backwards + i, per_call);
    for (size_t i = 0; i < b->count; i++) {
        if (hash_image(&b->jobs[i].dst) != hashes[i]) {
            report(b, i, "the bits differ from one run to the next");
            fail();
        }
    }
}

static void bits_do_not_depend_on_threads_or_order(NO_STATE)
{
    yf_context *one = open_another((yf_options){.threads = 1});
    yf_context *seven = open_another((yf_options){.threads = 7});
    random_run run = random_run_of(USUAL_JOBS / 4);
    for (batch b; next_batch(&run, &b);) {
        run_jobs(one, b.jobs, b.count);
        assert_same_bits(&b, seven, b.count);
        assert_same_bits(&b, seven, 1);
    }
    yf_close(one);
    yf_close(seven);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(jobs_match_the_reference),
        TEST(bits_do_not_depend_on_threads_or_order),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
