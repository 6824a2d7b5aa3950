/* Each allocation and each call of a driver fails in turn. */
#include <stdio.h>
#include <string.h>

#include "support/jobs.h"
#include "support/random.h"
#include "watch/watch.h"

enum { WIDTH = 64, HEIGHT = 48, JOBS = 36, BOXES = 3, SIDE = 8 + JOBS };

/* It lies once on the host and once on the device. */
typedef struct scene {
    uint8_t frame[WIDTH * HEIGHT * 3 / 2];
    float boxes[BOXES][4];
    uint8_t pictures[2][JOBS][SIDE * SIDE * 3], slots[BOXES][SIDE * SIDE * 3];
    uint8_t staged[WIDTH * SIDE];
} scene;

static scene blank, expected, host;

#define TRY(call)                       \
    do {                                \
        const yf_status tried = (call); \
        if (tried != YF_OK)             \
            return tried;               \
    } while (0)

static yf_job job_for(scene *in, uint8_t *picture, int width)
{
    return (yf_job){tagged(yf_image_packed(YF_FORMAT_NV12, WIDTH, HEIGHT, in->frame)),
                    yf_image_packed(YF_FORMAT_RGB24, width, SIDE, picture),
                    .filter = YF_FILTER_LINEAR};
}

/* The default stream under another name, where it has one. */
static void *named_stream(const yf_context *on)
{
    return on_cuda() ? (void *)1 : yf_context_device(on)->native_queue;
}

/* The jobs differ, so that on a GPU they need a table, which the next batch must leave alone. */
static yf_status convert_batch(yf_context *on, scene *device, int batch, yf_error *error)
{
    yf_job jobs[JOBS];
    for (int i = 0; i < JOBS; i++)
        jobs[i] = job_for(device, device->pictures[batch][i], SIDE - i);
    if (batch == 0)
        TRY(yf_prepare(on, jobs, JOBS, error));
    return yf_convert(on, jobs, JOBS, named_stream(on), error);
}

static yf_status convert_scene(yf_context *on, scene *device, yf_error *error)
{
    host = blank;
    TRY(yf_copy(on, device, &host, sizeof host, NULL, error));
    TRY(convert_batch(on, device, 0, error));
    TRY(convert_batch(on, device, 1, error));
    TRY(yf_follow(on, NULL, named_stream(on), error));

    yf_job job = job_for(device, device->slots[0], SIDE);
    const yf_items items = {&job.src, .frame_count = 1, .capacity = BOXES,
                            .values = {device->boxes}};
    TRY(yf_convert_items(on, &job, &items, NULL, error));
    TRY(yf_explain(on, &job, (char[200]){0}, 200, error));
    TRY(yf_copy(on, &host, device, sizeof host, NULL, error));

    job = job_for(&host, host.staged, 9);
    job.dst.planes[0].pitch = WIDTH;
    job.visible_width = 7;
    return yf_convert(on, &job, 1, NULL, error);
}

static void assert_works(yf_context *on, scene *device)
{
    yf_error error;
    assert_ok(convert_scene(on, device, &error), error);
    assert_true(memcmp((char *)&host, (char *)&expected, sizeof host) == 0);
}

static int make_scene(void **state)
{
    begin_test(state);
    random_bytes(blank.frame, sizeof blank.frame);
    for (int i = 0; i < BOXES; i++)
        memcpy(blank.boxes[i], (float[]){(float)i, 2, 40, 30}, sizeof blank.boxes[i]);
    yf_error error;
    scene *device = yf_alloc(context, sizeof *device, NULL);
    assert_ok(convert_scene(context, device, &error), error);
    yf_free(context, device);
    expected = host;
    const yf_job first = job_for(&expected, expected.pictures[1][0], SIDE);
    assert_right(&first, 1);
    return 0;
}

/* A failure that the library can do without must leave the result right. */
static void assert_outcome(yf_status status, const yf_error *error, const char *refused)
{
    if (status == YF_OK && memcmp((char *)&host, (char *)&expected, sizeof host) != 0)
        fail_msg("after %s failed, the result is wrong and there is no error", refused);
    if (status == YF_OK)
        return;
    assert_non_null(refused);
    assert_int_equal(error->status, status);
    const bool is_of_heap = strstr("malloc calloc realloc posix_memalign", refused);
    if (is_of_heap ? status != YF_ERROR_NO_MEMORY : status == YF_ERROR_INVALID)
        fail_msg("after %s failed, the status is %d: %s", refused, status, error->message);
}

static void each_failure_is_an_error_and_leaks_nothing(NO_STATE)
{
    const holdings heap = held_from(HEAP), driver = held_from(DRIVER);
    const int step = (int)setting("YF_TEST_STEP", 1);
    int calls = 0, errors = 0;
    for (const char *refused = ""; refused; calls++) {
        yf_error error = {YF_OK};
        refuse_after(calls * step);
        yf_context *on = yf_open(&(yf_options){device_name, .threads = 3}, &error);
        scene *device = on ? yf_alloc(on, sizeof *device, &error) : NULL;
        const yf_status status = device ? convert_scene(on, device, &error) : error.status;
        refused = stop_refusing();
        assert_true(device || status != YF_OK);
        assert_outcome(status, &error, refused);
        errors += status != YF_OK;

        if (on && status != YF_OK) {
            device = device ? device : yf_alloc(on, sizeof *device, NULL);
            assert_ok(convert_batch(on, device, 1, &error), error); /* with no wait before it */
            assert_works(on, device);
        }
        yf_free(on, device);
        yf_close(on);
        if (held_from(HEAP).count != heap.count || held_from(DRIVER).count != driver.count)
            fail_msg("something leaks after call %d, of %s, failed", calls * step, refused);
    }
    printf("%d calls were refused, and %d of them gave an error\n", calls - 1, errors);
    assert_true(errors > (on_gpu() ? 40 : 8));
}

static void a_lost_device_says_so_and_closes(NO_STATE)
{
    if (!on_gpu())
        skip();
    const holdings heap = held_from(HEAP);
    yf_context *on = open_another((yf_options){0});
    scene *device = yf_alloc(on, sizeof *device, NULL);
    assert_works(on, device);

    yf_error errors[5] = {0};
    const yf_job staged = job_for(&host, host.pictures[0][0], SIDE);
    lose_the_device();
    convert_batch(on, device, 1, &errors[0]);
    yf_convert(on, &staged, 1, NULL, &errors[1]);
    yf_copy(on, &host, device, sizeof host, NULL, &errors[2]);
    yf_wait(on, NULL, &errors[3]);
    yf_alloc(on, 1, &errors[4]);
    yf_free(on, device);
    yf_close(on);
    stop_refusing();
    for (size_t i = 0; i < COUNT(errors); i++)
        assert_int_equal(errors[i].status, YF_ERROR_DEVICE);
    assert_int_equal(held_from(HEAP).count, heap.count);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_failure_is_an_error_and_leaks_nothing, make_scene),
        cmocka_unit_test_setup(a_lost_device_says_so_and_closes, make_scene),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
