/* The pool of NVDEC's decoders, as the stand-in for libnvcuvid sees it. */
#include <stdlib.h>
#include <string.h>

#include "reads.h"
#include "stand_in.h"

#define MIB (INT64_C(1) << 20)

static const int64_t one_frame[] = {3};

static void read_one_frame(yf_decoder_pool *pool, const char *name)
{
    assert_int_equal(check_frames(pool, make_sample(name), one_frame, 1).count[YF_NOTICE_SOFTWARE],
                     0);
}

static int begin(void **state)
{
    memset(&stand_in, 0, sizeof stand_in);
    return begin_test(state);
}

static int end(void **state)
{
    assert_int_equal(stand_in.decoders + stand_in.parsers + stand_in.mapped, 0);
    return end_test(state);
}

#define POOL_TEST(function) cmocka_unit_test_setup_teardown(function, begin, end)

static void one_decoder_serves_files_and_sizes(NO_STATE)
{
    yf_decoder_pool *pool = open_pool(YF_DECODER_HARDWARE, 0);
    for (int i = 0; i < 3; i++)
        read_one_frame(pool, "cropped.mp4");
    assert_int_equal(stand_in.resized, 0);
    read_one_frame(pool, "plain.mp4");
    read_one_frame(pool, "cropped.mp4");
    assert_int_equal(stand_in.resized, 2);
    assert_int_equal(stand_in.made, 1);
    assert_int_equal(stand_in.questions, 1);

    stand_in.failing_resize = 3;
    read_one_frame(pool, "plain.mp4");
    assert_int_equal(stand_in.made, 2);
    assert_int_equal(stand_in.decoders, 1);
    read_one_frame(pool, "cropped.mp4"); /* none grows past its first size */
    assert_int_equal(stand_in.made, 3);
    yf_decoder_pool_close(pool);
}

static void only_wanted_frames_are_mapped(NO_STATE)
{
    yf_decoder_pool *pool = open_pool(YF_DECODER_HARDWARE, 0);
    check_frames(pool, make_sample("plain.mp4"), (int64_t[]){5, 5}, 2);
    assert_int_equal(stand_in.maps, 1);
    assert_in_range(stand_in.decoded, 2, 5);
    yf_decoder_pool_close(pool);
}

/* Each of these decoders counts for about 26 MiB. */
static void the_least_recently_used_makes_room(NO_STATE)
{
    yf_decoder_pool *pool = open_pool(YF_DECODER_HARDWARE, 60 * MIB);
    static const char *const names[] = {"plain.mp4", "hevc.mp4", "plain.mp4", "vp8.webm",
                                        "plain.mp4"};
    for (size_t i = 0; i < COUNT(names); i++)
        read_one_frame(pool, names[i]);
    assert_int_equal(stand_in.made, 3);
    read_one_frame(pool, "hevc.mp4");
    assert_int_equal(stand_in.made, 4);
    assert_int_equal(stand_in.most_decoders, 2);
    yf_decoder_pool_close(pool);
}

static void a_call_stays_within_the_bound_but_gets_one(NO_STATE)
{
    ffmpeg(PATTERN "-frames:v 24 -g 2" H264 "runs.mp4");
    static const int64_t bounds[] = {1, 60 * MIB, 0};
    static const int most[] = {1, 2, 2 * STAND_IN_ENGINES};
    for (size_t i = 0; i < COUNT(bounds); i++) {
        stand_in.made = 0;
        yf_decoder_pool *pool = open_pool(YF_DECODER_HARDWARE, bounds[i]);
        check_frames(pool, "runs.mp4", NULL, 0);
        check_frames(pool, "runs.mp4", NULL, 0);
        assert_in_range(stand_in.made, 1, most[i]);
        yf_decoder_pool_close(pool);
    }
}

static void idle_decoders_yield_when_the_gpu_is_full(NO_STATE)
{
    stand_in.room = 1;
    yf_decoder_pool *pool = open_pool(YF_DECODER_HARDWARE, 0);
    read_one_frame(pool, "plain.mp4");
    read_one_frame(pool, "hevc.mp4");
    yf_decoder_pool_close(pool);
}

/* They keep a decoder out of the pool, and nobody waits for it. */
static void held_frames_outlive_reader_and_pool(NO_STATE)
{
    yf_error error;
    yf_decoder_pool *pool = open_pool(YF_DECODER_AUTO, 1);
    const yf_input input = {make_sample("plain.mp4"), .select.stop = 3};
    yf_reader *reader =
        yf_reader_open(context, &input, 1, &(yf_reader_options){.pool = pool}, &error);
    yf_frame frame;
    size_t count;
    assert_ok(yf_read_sources(reader, &frame, 1, &count, NULL, &error), error);
    yf_hold *hold = yf_reader_hold(reader, &error);
    yf_reader_close(reader);
    assert_int_equal(stand_in.mapped, 1);

    stand_in.room = 1;
    assert_contains(check_frames(pool, "plain.mp4", one_frame, 1).text[YF_NOTICE_SOFTWARE],
                    "could not make another decoder");
    stand_in.room = 0;
    read_one_frame(pool, "plain.mp4");
    yf_decoder_pool_close(pool);
    assert_int_equal(stand_in.decoders, 1);

    reading *read = calloc(1, sizeof *read);
    yf_job job = {frame.src,
                  yf_image_packed(YF_FORMAT_RGB_CHW_F32, TENSOR_SIDE, TENSOR_SIDE, read->tensors)};
    job.dst.memory = YF_MEMORY_HOST;
    assert_ok(yf_convert(context, &job, 1, NULL, &error), error);
    assert_ok(yf_wait(context, NULL, &error), error);
    yf_hold_release(hold);
    memset(frame.src.planes, 0, sizeof frame.src.planes);
    read->frames[read->count++] = frame;
    assert_as_in_software(read, "plain.mp4", (int64_t[]){0});
    free(read);
}

static void a_surface_is_saved_before_it_is_reused(NO_STATE)
{
    stand_in.reuses_eagerly = stand_in.has_av1 = true;
    yf_decoder_pool *pool = open_pool(YF_DECODER_HARDWARE, 0);
    check_frames(pool, make_sample("plain.mp4"), NULL, 0);
    check_frames(pool, make_sample("av1.mp4"), NULL, 0);
    yf_decoder_pool_close(pool);
}

static void software_takes_over_from_a_driver_that_fails(NO_STATE)
{
    static const int64_t run[] = {0, 1, 2, 3, 4, 5};
    yf_decoder_pool *pool = open_pool(YF_DECODER_AUTO, 0);
    for (int step = 1; step <= 12; step++) {
        stand_in.decoded = stand_in.maps = 0;
        stand_in.failing_decode = step <= 6 ? step : 0;
        stand_in.failing_map = step - 6;
        const notices told = check_frames(pool, make_sample("plain.mp4"), run, COUNT(run));
        assert_contains(told.text[YF_NOTICE_SOFTWARE], "the driver failed");
        assert_int_equal(stand_in.decoders, 0);
    }
    yf_decoder_pool_close(pool);
}

/* The picture that has the error is not asked for, and so is never mapped. */
static void an_error_in_a_reference_flags_its_run(NO_STATE)
{
    stand_in.concealed_decode = 1;
    yf_decoder_pool *pool = open_pool(YF_DECODER_HARDWARE, 1);
    reading *read = read_frames(pool, make_sample("plain.mp4"), (int64_t[]){5, 8}, 2);
    assert_ok(read->error.status, read->error);
    assert_true(read->frames[0].is_damaged && !read->frames[1].is_damaged);
    assert_int_equal(read->frames[1].src.format, YF_FORMAT_NV12);
    free(read);
    yf_decoder_pool_close(pool);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(one_decoder_serves_files_and_sizes),
        POOL_TEST(only_wanted_frames_are_mapped),
        POOL_TEST(the_least_recently_used_makes_room),
        POOL_TEST(a_call_stays_within_the_bound_but_gets_one),
        POOL_TEST(idle_decoders_yield_when_the_gpu_is_full),
        POOL_TEST(held_frames_outlive_reader_and_pool),
        POOL_TEST(a_surface_is_saved_before_it_is_reused),
        POOL_TEST(software_takes_over_from_a_driver_that_fails),
        POOL_TEST(an_error_in_a_reference_flags_its_run),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
