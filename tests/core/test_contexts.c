/* Contexts: devices, threads, and programs that were built against other versions. */
#include <stdlib.h>
#include <string.h>

#include "support/crowd.h"
#include "support/draw.h"
#include "support/items.h"

static void the_device_is_listed(NO_STATE)
{
    yf_device devices[64];
    const yf_device *ours = yf_context_device(context);
    const size_t count = yf_list_devices(devices, COUNT(devices));
    assert_in_range(count, 1, COUNT(devices));
    assert_int_equal(yf_list_devices(NULL, 0), count);
    assert_true(ours->is_usable);
    assert_int_equal(ours->native_context != NULL, on_cuda() || on_opencl());
    int listed = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(*devices[i].name && *devices[i].description);
        listed += devices[i].is_usable &&
                  strncmp(devices[i].name, ours->name, strlen(devices[i].name)) == 0;
    }
    assert_int_equal(listed, 1);

    yf_device *first = new_block(sizeof *first, (block_placement){BARE_END});
    assert_int_equal(yf_list_devices(first, 1), count);
    assert_string_equal(first->name, devices[0].name);
}

static void auto_opens_the_first_usable_device(NO_STATE)
{
    yf_device devices[64];
    const yf_device *best = devices;
    for (yf_list_devices(devices, COUNT(devices)); !best->is_usable;)
        best++;
    yf_context *opened = yf_open(NULL, NULL);
    assert_non_null(opened);
    assert_string_equal(yf_context_device(opened)->name, best->name);
    yf_close(opened);
    yf_close(NULL);
}

static void assert_not_opened(yf_options options, const char *word)
{
    yf_error error;
    assert_null(yf_open(&options, NULL));
    assert_null(yf_open(&options, &error));
    assert_int_not_equal(error.status, YF_OK);
    assert_contains(error.message, word);
}

static void bad_options_open_nothing(NO_STATE)
{
    assert_not_opened((yf_options){.device = "abacus"}, "abacus");
    assert_not_opened((yf_options){.device = "cpux"}, "cpux");
    assert_not_opened((yf_options){.device = "cpu:mmx"}, "mmx");
    assert_not_opened((yf_options){.device = device_name, .threads = -1}, "threads");
    assert_not_opened((yf_options){.device = device_name, .reserved[20] = 1}, "reserved");
    assert_not_opened((yf_options){.device = "cpu", .native_context = &context}, "native_context");
}

static void bytes_survive_a_trip_through_the_device(NO_STATE)
{
    static const char text[] = "to the device, across it, and back";
    char back[sizeof text] = "";
    char *first = yf_alloc(context, sizeof text, NULL), *second = yf_alloc(context, 99, NULL);
    assert_true(first && second);
    copy_bytes(first, text, sizeof text);
    copy_bytes(second + 1, first, sizeof text);
    copy_bytes(back, second + 1, sizeof text);
    copy_bytes(NULL, NULL, 0);
    yf_free(context, first);
    yf_free(context, second);
    yf_free(context, NULL);
    assert_string_equal(back, text);
}

static void an_allocation_that_fails_says_so(NO_STATE)
{
    yf_error error;
    assert_null(yf_alloc(context, TOO_MANY_BYTES, &error));
    assert_int_equal(error.status, YF_ERROR_NO_MEMORY);
    convert(draw_job());
}

static void preparing_touches_no_image(NO_STATE)
{
    yf_job jobs[20];
    for (size_t i = 0; i < COUNT(jobs); i++)
        jobs[i] = draw_job();
    yf_error error;
    yf_job *lent = lend_jobs(jobs, COUNT(jobs));
    assert_ok(yf_prepare(context, lent, COUNT(jobs), &error), error);
    free(lent);
    collect_jobs(NULL, 0);
}

static void an_explanation_is_cut_to_fit(NO_STATE)
{
    const yf_job job = {new_image(YF_FORMAT_NV12, 8, 8), new_image(YF_FORMAT_NV12, 4, 4)};
    const char *whole = explain(&job);
    yf_job *lent = lend_jobs(&job, 1);
    for (size_t capacity = 1; capacity <= strlen(whole) + 1; capacity++) {
        char *text = new_block(capacity, (block_placement){BARE_END});
        assert_int_equal(yf_explain(context, lent, text, capacity, NULL), YF_OK);
        assert_int_equal(strlen(text), capacity - 1);
        assert_true(strncmp(text, whole, capacity - 1) == 0);
    }
    free(lent);
}

/* ---- Threads ---- */

static void threads_can_share_a_context(NO_STATE) { check_crowd((void *[CROWD]){NULL}); }

/* A pool may run tasks one at a time, in any order. This one counts them too. */
static void run_backwards(void *tasks_run, int count, void (*task)(void *, int), void *argument)
{
    *(int *)tasks_run += count;
    while (count--)
        task(argument, count);
}

static void the_callers_pool_runs_the_work(NO_STATE)
{
    if (on_gpu())
        skip();
    int tasks_run = 0;
    yf_context *pooled =
        open_another((yf_options){.parallel_for = run_backwards, .pool = &tasks_run, .threads = 4});
    const yf_job job = {new_image(YF_FORMAT_NV12, 1280, 720), new_image(YF_FORMAT_RGB24, 640, 360)};
    run_jobs(pooled, &job, 1);
    yf_close(pooled);
    assert_true(tasks_run > 1);
    assert_right(&job, 1);
}

/* ---- Other versions of the structs ---- */

/* The layouts that programs were built against. A new field goes after them. */
_Static_assert(sizeof(yf_image) == 208 && sizeof(yf_transform) == 224 && sizeof(yf_device) == 384 &&
                   sizeof(yf_error) == 512,
               "these keep their size for ever");
_Static_assert(offsetof(yf_job, filter) == 544 && offsetof(yf_job, cover_fraction) == 636 &&
                   offsetof(yf_options, threads) == 40 && offsetof(yf_items, count) == 112,
               "fields keep their places");

typedef struct older_job {
    yf_image src, dst;
    yf_rect crop;
    yf_fit fit;
} older_job;

typedef struct newer_job {
    yf_job known;
    int64_t added[3];
} newer_job;

enum { JOBS = 3 };

static void fill_letterbox_jobs(yf_job jobs[JOBS])
{
    for (int i = 0; i < JOBS; i++)
        jobs[i] = (yf_job){new_image(YF_FORMAT_NV12, 64, 20 + i),
                           new_image(YF_FORMAT_RGB24, 32, 32), .fit = YF_FIT_LETTERBOX};
}

static void an_array_of_older_jobs_runs(NO_STATE)
{
    yf_job jobs[JOBS];
    fill_letterbox_jobs(jobs);
    older_job *older = new_block(JOBS * sizeof *older, (block_placement){BARE_END});
    for (int i = 0; i < JOBS; i++)
        older[i] =
            (older_job){lend_image(&jobs[i].src), lend_image(&jobs[i].dst), .fit = jobs[i].fit};
    yf_error error;
    yf_transform transform;
    assert_ok(yf_job_transform_sized((void *)&older[JOBS - 1], sizeof *older, &transform, &error),
              error);
    assert_int_equal(transform.placed.height, 11);
    assert_ok(yf_convert_sized(context, (void *)older, JOBS, sizeof *older, NULL, &error), error);
    collect_jobs(jobs, JOBS);
    assert_right(jobs, JOBS);
}

static void newer_jobs_run_only_if_they_use_nothing_new(NO_STATE)
{
    yf_job jobs[JOBS];
    fill_letterbox_jobs(jobs);
    newer_job newer[JOBS];
    for (int i = 0; i < JOBS; i++)
        newer[i] =
            (newer_job){{lend_image(&jobs[i].src), lend_image(&jobs[i].dst), .fit = jobs[i].fit}};
    yf_error error;
    assert_ok(yf_convert_sized(context, (void *)newer, JOBS, sizeof *newer, NULL, &error), error);
    collect_jobs(jobs, JOBS);
    assert_right(jobs, JOBS);

    newer[1].added[2] = INT64_MIN;
    assert_int_equal(yf_convert_sized(context, (void *)newer, JOBS, sizeof *newer, NULL, &error),
                     YF_ERROR_INVALID);
    assert_int_equal(error.job, 1);
}

static void older_items_run(NO_STATE)
{
    const yf_image frame = new_image(YF_FORMAT_NV12, 32, 32), lent_frame = lend_image(&frame);
    const item_call call =
        new_item_call((yf_job){.dst = {YF_FORMAT_RGB24, 8, 8}}, YF_ITEM_BOX, 1, &frame, 1);
    memcpy(item_values(&call, 0), (float[]){1, 2, 20, 30}, 4 * sizeof(float));
    const yf_items items = {&lent_frame, .frame_count = 1, .capacity = 1,
                            .values = {lend(call.items.values.data)}};
    const size_t size = offsetof(yf_items, frame);
    const void *older = new_block_of(&items, size, (block_placement){BARE_END});
    const yf_job job = {.dst = lend_image(&call.job.dst)};
    yf_error error;
    assert_ok(yf_convert_items_sized(context, &job, sizeof job, older, size, NULL, &error), error);
    assert_items_right(&call);
}

static void a_stream_follows_another(NO_STATE)
{
    yf_error error;
    void *own = on_opencl() ? yf_context_device(context)->native_queue : NULL;
    assert_ok(yf_follow(context, NULL, own, &error), error);
    assert_ok(yf_wait(context, NULL, &error), error);
    assert_int_equal(yf_follow(NULL, NULL, NULL, &error), YF_ERROR_INVALID);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(the_device_is_listed),
        TEST(auto_opens_the_first_usable_device),
        TEST(bad_options_open_nothing),
        TEST(bytes_survive_a_trip_through_the_device),
        TEST(an_allocation_that_fails_says_so),
        TEST(preparing_touches_no_image),
        TEST(an_explanation_is_cut_to_fit),
        TEST(threads_can_share_a_context),
        TEST(the_callers_pool_runs_the_work),
        TEST(an_array_of_older_jobs_runs),
        TEST(newer_jobs_run_only_if_they_use_nothing_new),
        TEST(older_items_run),
        TEST(a_stream_follows_another),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
