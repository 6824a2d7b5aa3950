/* What a HIP application relies on: its pointers, its streams and its current device. Built for
 * HIP itself, and with STAND_IN for the stand-ins, which can tell more. */
#include <hip/hip_runtime_api.h>
#include <stdlib.h>

#include "support/crowd.h"
#include "support/jobs.h"
#ifdef STAND_IN
#include "stand_in.h"
#endif

#define HIP(function, ...) assert_int_equal(function(__VA_ARGS__), hipSuccess)

enum { WIDTH = 60, HEIGHT = 34, PITCH = 256, CODED_HEIGHT = 48, SIDE = 24 };
enum { SURFACE_BYTES = PITCH * CODED_HEIGHT * 3 / 2, PICTURE_BYTES = SIDE * SIDE * 3 };

static yf_job job_at(yf_format format, uint8_t *surface, uint8_t *picture)
{
    return (yf_job){tagged(yf_image_surface(format, WIDTH, HEIGHT, surface, PITCH, CODED_HEIGHT)),
                    yf_image_packed(YF_FORMAT_RGB24, SIDE, SIDE, picture)};
}

static void *host_bytes(size_t size) { return new_block(size, (block_placement){0}); }

static int current_device(void)
{
    int ordinal = -1;
    HIP(hipGetDevice, &ordinal);
    return ordinal;
}

static void require_two_devices(void)
{
    int count = 0;
    HIP(hipGetDeviceCount, &count);
    if (count < 2)
        skip();
}

/* Nothing waits between the upload, the conversion and the download. */
static void a_decoders_surface_converts_on_its_stream(NO_STATE)
{
    static const yf_format formats[] = {YF_FORMAT_NV12, YF_FORMAT_P016};
    hipStream_t stream;
    void *surface, *picture;
    HIP(hipStreamCreateWithFlags, &stream, hipStreamNonBlocking);
    HIP(hipMalloc, &surface, SURFACE_BYTES);
    HIP(hipMalloc, &picture, PICTURE_BYTES);
    for (size_t i = 0; i < COUNT(formats); i++) {
        const yf_job host =
            job_at(formats[i], host_bytes(SURFACE_BYTES), host_bytes(PICTURE_BYTES));
        const yf_job job = job_at(formats[i], surface, picture);
        yf_error error;
        HIP(hipMemcpyAsync, surface, host.src.planes[0].data, SURFACE_BYTES, hipMemcpyHostToDevice,
            stream);
        assert_ok(yf_convert(context, &job, 1, stream, &error), error);
        HIP(hipMemcpyAsync, host.dst.planes[0].data, picture, PICTURE_BYTES, hipMemcpyDeviceToHost,
            stream);
        HIP(hipStreamSynchronize, stream);
        assert_right(&host, 1);
    }
    HIP(hipFree, surface);
    HIP(hipFree, picture);
    HIP(hipStreamDestroy, stream);
}

static void threads_share_a_context_on_streams_of_their_own(NO_STATE)
{
    hipStream_t streams[CROWD];
    for (int i = 0; i < CROWD; i++)
        HIP(hipStreamCreateWithFlags, &streams[i], hipStreamNonBlocking);
    check_crowd((void **)streams);
    for (int i = 0; i < CROWD; i++)
        HIP(hipStreamDestroy, streams[i]);
}

static void host_memory_may_be_pinned_or_not(NO_STATE)
{
    void *pinned;
    HIP(hipHostMalloc, &pinned, PICTURE_BYTES, hipHostMallocDefault);
    const yf_job job = job_at(YF_FORMAT_NV12, host_bytes(SURFACE_BYTES), pinned);
    yf_error error;
    assert_ok(yf_convert(context, &job, 1, NULL, &error), error);
    assert_right(&job, 1);
    HIP(hipHostFree, pinned);
}

/* HIP keeps the last failure of each thread, where the application's next check would find it. */
static void no_error_is_left_for_the_caller(NO_STATE)
{
    enum { JOBS = 20 };
    yf_job jobs[JOBS];
    for (int i = 0; i < JOBS; i++)
        jobs[i] = (yf_job){new_image(YF_FORMAT_NV12, 40, 40), new_image(YF_FORMAT_RGB24, 9 + i, 9)};
    yf_job *lent = lend_jobs(jobs, JOBS);
    for (int i = 0; i < 40; i++) /* which finds tables still in use */
        assert_int_equal(yf_convert(context, lent, JOBS, NULL, NULL), YF_OK);
    free(lent);
    assert_int_equal(hipGetLastError(), hipSuccess);
    collect_jobs(jobs, JOBS);
    assert_right(jobs, JOBS);
    assert_int_equal(yf_convert(context, jobs, 1, NULL, NULL), YF_OK); /* on the host */
    assert_int_equal(hipGetLastError(), hipSuccess);
    yf_error error;
    assert_null(yf_alloc(context, TOO_MANY_BYTES, &error));
    assert_int_equal(error.status, YF_ERROR_NO_MEMORY);
    assert_int_equal(hipGetLastError(), hipSuccess);
}

static void the_current_device_is_the_default_and_is_restored(NO_STATE)
{
    require_two_devices();
    yf_job job = {new_image(YF_FORMAT_NV12, 40, 40), new_image(YF_FORMAT_RGBA, 30, 20)};
    HIP(hipSetDevice, 1);
    yf_context *second = yf_open(&(yf_options){"hip"}, NULL);
    assert_string_equal(yf_context_device(second)->name, "hip:1");
    convert(job);
    assert_int_equal(current_device(), 1);

    HIP(hipSetDevice, 0);
    assert_int_equal(yf_convert(second, &job, 1, NULL, NULL), YF_OK);
    assert_right(&job, 1);
    assert_int_equal(current_device(), 0);
    yf_error error;
    job.src = lend_image(&job.src);
    assert_int_equal(yf_convert(second, &job, 1, NULL, &error), YF_ERROR_INVALID);
    assert_contains(error.message, "the memory is on hip:0, but the context is on hip:1");
    yf_close(second);
    assert_int_equal(current_device(), 0);
}

static void a_missing_gpu_is_an_error(NO_STATE)
{
    yf_error error;
    assert_null(yf_open(&(yf_options){"hip:999"}, &error));
    assert_int_equal(error.status, YF_ERROR_NO_DEVICE);
    assert_contains(error.message, "the last GPU is hip:");
    assert_null(yf_open(&(yf_options){"hip", &error}, &error));
    assert_contains(error.message, "native_context is set, but hip takes none");
}

#ifdef STAND_IN
static int builds;

static const char *fail_the_first(const char *text, int count, const char **options)
{
    (void)text, (void)count, (void)options;
    return builds++ ? NULL : "a remark\nblock.h:1:2: error: a planted fault\n";
}

static void builds_are_kept_and_closing_frees_everything(NO_STATE)
{
    enum { JOBS = 20 };
    yf_job jobs[JOBS];
    for (int i = 0; i < JOBS; i++)
        jobs[i] = (yf_job){new_image(YF_FORMAT_NV12, 40, 40), new_image(YF_FORMAT_RGB24, 9, 9 + i)};
    const int before = stand_in_objects();
    yf_context *fresh = open_another((yf_options){0});
    yf_error error;
    stand_in_on_compile = fail_the_first;
    assert_int_equal(yf_convert(fresh, jobs, JOBS, NULL, &error), YF_ERROR_DEVICE);
    assert_contains(error.message, "cannot build the kernel separable8: block.h:1:2: error: a pl");
    for (int i = 0; i < 2; i++)
        assert_ok(yf_convert(fresh, jobs, JOBS, NULL, &error), error);
    stand_in_on_compile = NULL;
    assert_right(jobs, JOBS);
    assert_int_equal(builds, 2);
    assert_true(stand_in_objects() > before);
    yf_close(fresh);
    assert_int_equal(stand_in_objects(), before);
}

static void the_runtime_that_the_program_has_is_used(NO_STATE)
{
    assert_contains(yf_context_device(context)->description, "for HIP " STAND_IN);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_decoders_surface_converts_on_its_stream),
        TEST(threads_share_a_context_on_streams_of_their_own),
        TEST(host_memory_may_be_pinned_or_not),
        TEST(no_error_is_left_for_the_caller),
        TEST(the_current_device_is_the_default_and_is_restored),
        TEST(a_missing_gpu_is_an_error),
#ifdef STAND_IN
        TEST(builds_are_kept_and_closing_frees_everything),
        TEST(the_runtime_that_the_program_has_is_used),
#endif
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
