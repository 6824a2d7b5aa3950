/* A warm call takes nothing from the heap or a driver, and a long run holds no more than a short.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/draw.h"
#include "support/items.h"
#include "support/pages.h"
#include "support/random.h"
#include "watch/watch.h"

static int64_t allocations(void) { return held_from(HEAP).taken; }

enum { JOBS = 40 };

static void draw_jobs(yf_job jobs[JOBS])
{
    for (int i = 0; i < JOBS; i++)
        jobs[i] = draw_job();
}

static void a_prepared_call_does_not_allocate(NO_STATE)
{
    for (int round = 0; round < 10; round++, free_blocks()) {
        yf_job jobs[JOBS];
        draw_jobs(jobs);
        const size_t count = round % 2 ? JOBS : 1;
        const int64_t cold = allocations();
        yf_context *fresh = open_another((yf_options){.threads = 1 + round % 4});
        yf_job *lent = lend_jobs_to(fresh, jobs, count);
        yf_error error;
        assert_ok(yf_prepare(fresh, lent, count, &error), error);
        free(lent);
        const int64_t warm = allocations();
        assert_true(warm > cold); /* so the watch works */

        run_jobs(fresh, jobs, count);
        run_jobs(fresh, jobs, count);
        assert_int_equal(allocations(), warm);
        yf_close(fresh);
    }
}

static void a_warm_call_of_items_does_not_allocate(NO_STATE)
{
    const yf_image frames[] = {new_image(YF_FORMAT_NV12, 640, 480),
                               new_image(YF_FORMAT_P010, 900, 300)};
    const yf_job job = {.dst = {YF_FORMAT_RGB_CHW_F16, 48, 48}, .fit = YF_FIT_LETTERBOX};
    const item_call call = new_item_call(job, YF_ITEM_BOX, 20, frames, 2);
    for (int i = 0; i < 20; i++) {
        const float far = 30.0F * (float)(i + 1);
        memcpy(item_values(&call, i), (float[]){3, 5, far + 200, far}, 4 * sizeof(float));
        *item_integer(call.items.frame, i) = i % 2;
    }
    *item_integer(call.items.count, 0) = on_gpu() ? 0 : 20;
    check_items(&call);
    *item_integer(call.items.count, 0) = 20;
    const int64_t warm = allocations();
    check_items(&call);
    assert_int_equal(allocations(), warm);
}

/* ---- A long run ---- */

enum { USUAL_FRAMES = 1000, LARGEST = 160, MOST_IN_A_CALL = 24, MEBIBYTE = 1 << 20 };

typedef struct usage {
    holdings heap, driver;
    int64_t resident, on_gpu, descriptors; /* of the process, and so with the driver's own */
} usage;

/* 0 unless CUDA tells. */
static int64_t bytes_in_use_on_gpu(void)
{
    if (!on_cuda() || on_emulator())
        return 0;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW),
         *own = yf_context_device(context)->native_context;
    size_t left, all;
    ((int (*)(void *))dlsym(driver, "cuCtxPushCurrent_v2"))(own);
    assert_int_equal(((int (*)(size_t *, size_t *))dlsym(driver, "cuMemGetInfo_v2"))(&left, &all),
                     0);
    ((int (*)(void **))dlsym(driver, "cuCtxPopCurrent_v2"))(&own);
    return (int64_t)(all - left);
}

static usage measure_usage(uint64_t frames)
{
    usage now = {held_from(HEAP), held_from(DRIVER), .on_gpu = bytes_in_use_on_gpu()};
    DIR *descriptors = opendir("/proc/self/fd");
    while (readdir(descriptors))
        now.descriptors++;
    closedir(descriptors);
    FILE *pages = fopen("/proc/self/statm", "r");
    assert_int_equal(fscanf(pages, "%*d %" SCNd64, &now.resident), 1);
    fclose(pages);
    now.resident *= (int64_t)page_size();
    printf("after %" PRIu64 " frames: heap %" PRId64 " bytes in %" PRId64 " blocks, driver %" PRId64
           " bytes in %" PRId64 " handles; %" PRId64 " bytes resident, %" PRId64
           " on the GPU, %" PRId64 " descriptors\n",
           frames, now.heap.bytes, now.heap.count, now.driver.bytes, now.driver.count, now.resident,
           now.on_gpu, now.descriptors);
    return now;
}

/* Every frame has sizes of its own. Some calls have their sources on the host. */
static void convert_frames(uint64_t count, uint8_t *const sources[2], uint8_t *tensors)
{
    for (uint64_t done = 0; done < count;) {
        yf_job jobs[MOST_IN_A_CALL];
        const int batch = one_in(4) ? MOST_IN_A_CALL : random_int(1, MOST_IN_A_CALL);
        uint8_t *source = sources[one_in(2)];
        for (int i = 0; i < batch; i++, done++) {
            yf_image src = yf_image_packed(YF_FORMAT_NV12, random_int(1, LARGEST),
                                           random_int(1, LARGEST), source);
            jobs[i] = (yf_job){tagged(src),
                               yf_image_packed(YF_FORMAT_RGB_CHW_F16, random_int(1, LARGEST / 4),
                                               random_int(1, LARGEST / 4),
                                               tensors + (size_t)i * LARGEST * LARGEST),
                               .fit = YF_FIT_LETTERBOX,
                               .filter = ONE_OF(YF_FILTER_LINEAR, YF_FILTER_LINEAR_AA)};
        }
        yf_error error;
        assert_ok(yf_convert(context, jobs, batch, NULL, &error), error);
        assert_ok(yf_wait(context, NULL, &error), error);
    }
}

/* Buffers may still grow to their largest call, and a rare size may need another kernel. */
static void frames_of_changing_sizes_leave_usage_flat(NO_STATE)
{
    const uint64_t frames = setting("YF_TEST_JOBS", USUAL_FRAMES);
    const size_t area = (size_t)LARGEST * LARGEST;
    uint8_t *const sources[] = {new_block(2 * area, (block_placement){.stays_on_host = true}),
                                lend(new_block(2 * area, (block_placement){0}))};
    uint8_t *tensors = lend(new_block(MOST_IN_A_CALL * area, (block_placement){0}));
    convert_frames(frames / 2, sources, tensors);
    const usage early = measure_usage(frames / 2);
    convert_frames(frames / 2, sources, tensors);
    const usage late = measure_usage(frames);
    assert_true(late.heap.count <= early.heap.count + 4);
    assert_true(late.heap.bytes <= early.heap.bytes + early.heap.bytes / 8);
    assert_true(late.driver.count <= early.driver.count + 4);
    assert_true(late.driver.bytes <= early.driver.bytes + early.driver.bytes / 8);
    assert_true(late.on_gpu <= early.on_gpu + 4L * MEBIBYTE);
    assert_int_equal(late.descriptors, early.descriptors);
#ifndef YF_SANITIZED /* which sets freed memory aside */
    assert_true(late.resident <= early.resident + 4L * MEBIBYTE);
#endif
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_prepared_call_does_not_allocate),
        TEST(a_warm_call_of_items_does_not_allocate),
        TEST(frames_of_changing_sizes_leave_usage_flat),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
