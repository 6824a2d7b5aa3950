/* What holds for textures on every graphics API and route. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"
#include "shown.h"
#include "support/draw.h"
#include "support/random.h"

yf_bridge *bridge;
yf_route route;
const char *stand_in;

static bool on_real_gpu(void) { return on_gpu() && !stand_in; }

yf_textures *new_textures(yf_format format, int width, int height)
{
    yf_error error;
    yf_textures *textures = yf_textures_create(bridge, format, width, height, &error);
    if (!textures)
        fail_msg("%s", error.message);
    assert_int_equal(yf_textures_route(textures, NULL), route);
    return textures;
}

/* With the textures as `side` of a lent job. */
static void run_with(yf_textures *textures, yf_job *job, yf_image *side)
{
    yf_error error;
    assert_ok(
        yf_textures_acquire(textures, side == &job->src ? YF_READ : YF_WRITE, NULL, side, &error),
        error);
    assert_ok(yf_convert(context, job, 1, NULL, &error), error);
    assert_ok(yf_textures_release(textures, &error), error);
}

yf_image check_into(yf_textures *textures, yf_job job)
{
    yf_job lent = job;
    lent.src = lend_image(&job.src);
    run_with(textures, &lent, &lent.dst);
    job.dst = lent.dst;
    const yf_image packed = new_packed_image(job.dst.format, job.dst.width, job.dst.height);
    memcpy(&job.dst, &packed, offsetof(yf_image, matrix));
    yf_error error;
    assert_ok(yf_textures_read(textures, packed.planes[0].data, &error), error);
    assert_right(&job, 1);
    return job.dst;
}

yf_image fill_textures(yf_textures *textures, yf_format format, int width, int height)
{
    const yf_job job = {new_image(format, width, height), bare_image(format, width, height)};
    const yf_image held = check_into(textures, job);
    assert_same_samples(&held, &job.src);
    return held;
}

static void check_out_of(yf_textures *textures, yf_job job)
{
    yf_job lent = job;
    lent.dst = lend_image(&job.dst);
    run_with(textures, &lent, &lent.src);
    collect_jobs(&job, 1);
    assert_right(&job, 1);
}

void check_drawing(const yf_textures *textures, const yf_image *frame)
{
    yf_error error;
    yf_shader_constants constants;
    const bool is_turned = frame->orientation % 2;
    assert_ok(yf_shader_constants_for(frame, &constants, &error), error);
    draw(0, textures, &constants, is_turned ? frame->height : frame->width,
         is_turned ? frame->width : frame->height);
    assert_shows(drawn(0), frame);
}

void check_shared_import(yf_textures *imported, const yf_textures *theirs)
{
    assert_int_equal(yf_textures_route(imported, NULL), route);
    const yf_image held = fill_textures(imported, YF_FORMAT_P010, 33, 21);
    assert_int_equal(yf_textures_offer(imported, NULL), YF_OK);
    yf_textures_free(imported); /* which gives them back */
    check_drawing(theirs, &held);
}

void draw_for_import(void)
{
    yf_textures *frame = new_textures(YF_FORMAT_NV12, 40, 30);
    const yf_image held = fill_textures(frame, YF_FORMAT_NV12, 40, 30);
    check_drawing(frame, &held);
    yf_textures_free(frame);
}

void check_copied_import(yf_textures *imported)
{
    yf_error error;
    assert_int_equal(yf_textures_route(imported, NULL), on_gpu() ? YF_ROUTE_COPY : YF_ROUTE_UPLOAD);
    const yf_image read = new_packed_image(YF_FORMAT_RGBA, 40, 30), shown = drawn(0);
    assert_ok(yf_textures_read(imported, read.planes[0].data, &error), error);
    assert_same_samples(&read, &shown);
}

/* ---- Jobs ---- */

static const yf_job kinds[] = {
    {.src = {.width = 70, .height = 37}},
    {.src = {.width = 140, .height = 74}, .filter = YF_FILTER_LINEAR},
    {.src = {.width = 101, .height = 90}, .fit = YF_FIT_LETTERBOX, .pad = {9, 99, 199}},
    {.src = {.width = 50, .height = 90, .orientation = YF_TURN_90}},
    {.src = {.width = 60, .height = 50}, .warp = {{1, 0.2, 3, -0.1, 1, 2}, YF_DST_TO_SRC}},
    {.src = {.width = 61, .height = 30}, .visible_width = 61, .visible_height = 30},
};

/* PoCL takes seconds to build each for images, which the tests of OpenCL have done already. */
static size_t kinds_to_try(size_t all) { return stand_in && on_opencl() ? 2 : all; }

static void check_as_destination(yf_format from, yf_format format)
{
    yf_textures *textures = new_textures(format, 70, 37);
    for (size_t i = 0; i < kinds_to_try(COUNT(kinds)); i++) {
        yf_job job = kinds[i];
        job.src = new_image(from, job.src.width, job.src.height);
        job.src.orientation = kinds[i].src.orientation;
        job.dst = bare_image(format, 0, 0);
        check_into(textures, job);
    }
    yf_textures_free(textures);
}

static void nv12_goes_into_nv12(NO_STATE) { check_as_destination(YF_FORMAT_NV12, YF_FORMAT_NV12); }
static void p010_goes_into_p010(NO_STATE) { check_as_destination(YF_FORMAT_P010, YF_FORMAT_P010); }
static void rgb_goes_into_nv12(NO_STATE) { check_as_destination(YF_FORMAT_RGB24, YF_FORMAT_NV12); }
static void nv12_goes_into_bgra(NO_STATE) { check_as_destination(YF_FORMAT_NV12, YF_FORMAT_BGRA); }

static void whole_aligned_planes_go_in_and_out(NO_STATE)
{
    for (int deep = 0; deep < 2; deep++) {
        const yf_format format = deep ? YF_FORMAT_P010 : YF_FORMAT_NV12;
        yf_textures *textures = new_textures(format, 1296, 75);
        check_into(textures,
                   (yf_job){new_packed_image(format, 1296, 75), bare_image(format, 0, 0)});
        yf_textures_free(textures);
    }
}

static void check_as_source(yf_format format, yf_format to)
{
    yf_textures *textures = new_textures(format, 70, 37);
    const yf_image held = fill_textures(textures, format, 70, 37);
    for (size_t i = 0; i < kinds_to_try(COUNT(kinds) - 1); i++) {
        yf_job job = kinds[i];
        job.dst = new_image(to, job.src.width, job.src.height);
        job.src = held;
        job.src.orientation = kinds[i].src.orientation;
        check_out_of(textures, job);
    }
    yf_textures_free(textures);
}

static void p010_is_a_source(NO_STATE) { check_as_source(YF_FORMAT_P010, YF_FORMAT_RGB_CHW_F16); }
static void three_planes_are_a_source(NO_STATE)
{
    check_as_source(YF_FORMAT_YUV420P, YF_FORMAT_RGB24);
}

static void a_batch_mixes_textures_and_memory(NO_STATE)
{
    yf_textures *from = new_textures(YF_FORMAT_NV12, 64, 36),
                *to = new_textures(YF_FORMAT_NV12, 64, 36);
    const yf_image held = fill_textures(from, YF_FORMAT_NV12, 64, 36);
    const yf_job jobs[] = {{new_image(YF_FORMAT_NV12, 64, 36), new_image(YF_FORMAT_NV12, 64, 36)},
                           {held, new_packed_image(YF_FORMAT_NV12, 64, 36)},
                           {held, new_image(YF_FORMAT_NV12, 64, 36)}};
    yf_job *lent = lend_jobs(jobs, 3);
    yf_error error;
    assert_ok(yf_textures_acquire(from, YF_READ, NULL, &lent[1].src, &error), error);
    assert_ok(yf_textures_acquire(to, YF_WRITE, NULL, &lent[1].dst, &error), error);
    lent[2].src = lent[1].src;
    assert_ok(yf_convert(context, lent, 3, NULL, &error), error);
    assert_ok(yf_textures_release(to, &error), error);
    free(lent);
    take_back();
    assert_ok(yf_textures_read(to, jobs[1].dst.planes[0].data, &error), error);
    assert_right(jobs, 3);
    yf_textures_free(from); /* while they are acquired */
    yf_textures_free(to);
}

static void what_was_drawn_becomes_an_encoders_surface(NO_STATE)
{
    yf_textures *frame = new_textures(YF_FORMAT_NV12, 122, 70);
    yf_textures *rgba = new_textures(YF_FORMAT_RGBA, 122, 70);
    for (int i = 0; i < 2; i++) {
        const yf_image held = fill_textures(frame, YF_FORMAT_NV12, 122, 70);
        check_drawing(frame, &held);
        copy_drawn(0, rgba);
        check_out_of(rgba, (yf_job){drawn(0), new_image(YF_FORMAT_NV12, 128, 80),
                                    .visible_width = 122, .visible_height = 70});
    }
    yf_textures_free(rgba);
    yf_textures_free(frame);
}

/* ---- Drawing ---- */

static void drawings_follow_the_tags(NO_STATE)
{
    static const yf_format formats[] = {YF_FORMAT_NV12, YF_FORMAT_P010, YF_FORMAT_NV21,
                                        YF_FORMAT_P216};
    for (int i = 0; i < 32; i++) {
        const int width = i < 2 ? 1279 : random_int(1, 60),
                  height = i < 2 ? 719 : random_int(1, 60);
        yf_textures *textures = new_textures(formats[i % 4], width, height);
        yf_image frame = fill_textures(textures, formats[i % 4], width, height);
        frame.matrix = random_int(YF_MATRIX_BT601, YF_MATRIX_BT2020);
        frame.range = random_int(YF_RANGE_LIMITED, YF_RANGE_FULL);
        frame.siting = i % 3;
        frame.orientation = i / 4;
        if (i > 2 && one_in(2)) {
            frame.width = random_int(1, width);
            frame.height = random_int(1, height);
        }
        check_drawing(textures, &frame);
        yf_textures_free(textures);
        free_blocks();
    }
}

/* ---- A ring ---- */

enum { FRAMES = 1000, MARGIN = 100 };

typedef struct movie {
    yf_image noise, lent; /* each frame is another crop of it */
    yf_context *cpu;
    uint8_t *nv12, *rgba;
} movie;

static yf_rect crop_of(const movie *m, int frame)
{
    const int shrink = frame < FRAMES / 2 ? 0 : 34;
    return yf_make_rect(frame % 50 * 2, frame / 50 * 2, m->noise.width - MARGIN - shrink,
                        m->noise.height - MARGIN - shrink);
}

/* Any other frame, in any plane or part, is noise that differs by far more than is allowed here. */
static void assert_is_frame(const movie *m, int frame)
{
    const yf_rect crop = crop_of(m, frame);
    const yf_image nv12 = tagged(yf_image_packed(YF_FORMAT_NV12, crop.width, crop.height, m->nv12));
    const yf_job steps[] = {
        {m->noise, nv12, crop},
        {nv12, yf_image_packed(YF_FORMAT_RGBA, crop.width, crop.height, m->rgba)}};
    for (int i = 0; i < 2; i++)
        assert_int_equal(yf_convert(m->cpu, &steps[i], 1, NULL, NULL), YF_OK);
    const yf_image shown = drawn(frame % SLOTS);
    int wrong = 0;
    for (int y = 0; y < crop.height; y++) {
        const uint8_t *got = row_address(&shown, 0, y), *wanted = row_address(&steps[1].dst, 0, y);
        for (int x = 0; x < 4 * crop.width; x++)
            wrong += abs(got[x] - wanted[x]) > 3;
    }
    if (wrong)
        fail_msg("frame %d has %d samples of another", frame, wrong);
}

static void a_ring_shows_every_frame_whole(NO_STATE)
{
    const int width = MARGIN + (on_real_gpu() ? 1280 : 96),
              height = MARGIN + (on_real_gpu() ? 720 : 54);
    movie m = {new_image(YF_FORMAT_NV12, width, height), .cpu = yf_open(&(yf_options){"cpu"}, NULL),
               .nv12 = malloc(2UL * width * height), .rgba = malloc(4UL * width * height)};
    m.lent = lend_image(&m.noise);
    yf_textures *ring[2] = {
        0}; /* fewer than the drawings under way, so that fences must order them */
    int objects = 0, imports = 0;
    for (int frame = 0; frame < FRAMES + SLOTS; frame++) {
        yf_job job = {m.lent, bare_image(YF_FORMAT_NV12, 0, 0), crop_of(&m, frame)};
        yf_textures **next = &ring[frame % 2];
        if (frame < FRAMES && frame % (FRAMES / 2) < 2) {
            yf_textures_free(*next);
            *next = new_textures(YF_FORMAT_NV12, job.crop.width, job.crop.height);
            imports = count_imports();
        }
        if (frame < FRAMES)
            run_with(*next, &job, &job.dst);
        if (frame >= SLOTS)
            assert_is_frame(&m, frame - SLOTS);
        if (frame >= FRAMES)
            continue;
        yf_shader_constants constants;
        assert_int_equal(yf_shader_constants_for(&job.dst, &constants, NULL), YF_OK);
        draw(frame % SLOTS, *next, &constants, job.crop.width, job.crop.height);
        if (frame % 5)
            assert_int_equal(yf_textures_offer(*next, NULL), YF_OK);
        objects = frame == 100 ? count_objects() : objects;
        assert_int_equal(count_imports(), imports);
    }
    assert_int_equal(count_objects(), objects);
    yf_textures_free(ring[0]);
    yf_textures_free(ring[1]);
    yf_close(m.cpu);
    free(m.nv12);
    free(m.rgba);
}

/* Together they are more than any GPU holds. */
static void freed_textures_give_their_memory_back(NO_STATE)
{
    if (!on_real_gpu() || route == YF_ROUTE_UPLOAD)
        skip();
    for (int i = 0; i < 160; i++)
        yf_textures_free(new_textures(YF_FORMAT_RGBA, 16384, 16384));
}

/* ---- Failures ---- */

#define assert_refused(call, words)               \
    do {                                          \
        assert_int_equal(call, YF_ERROR_INVALID); \
        assert_contains(error.message, words);    \
    } while (0)

static void misuse_is_refused(NO_STATE)
{
    static const yf_format unfit[] = {YF_FORMAT_RGB24, YF_FORMAT_YUYV422, YF_FORMAT_ARGB,
                                      YF_FORMAT_RGB_CHW_F16};
    yf_error error;
    for (size_t i = 0; i < COUNT(unfit); i++) {
        assert_null(yf_textures_create(bridge, unfit[i], 8, 8, &error));
        assert_contains(error.message, format_of(unfit[i])->name);
    }
    assert_null(yf_textures_create(bridge, YF_FORMAT_NV12, 0, 8, &error));
    assert_contains(error.message, "width is 0");
    assert_null(yf_textures_create(NULL, YF_FORMAT_NV12, 8, 8, &error));
    assert_null(open_bridge((yf_bridge_options){.route = 9}, &error));
    assert_contains(error.message, "options.route is 9");

    yf_textures *textures = new_textures(YF_FORMAT_NV12, 8, 8);
    yf_job job = {new_image(YF_FORMAT_NV12, 8, 8)};
    assert_refused(yf_textures_release(textures, &error), "not acquired");
    assert_refused(yf_textures_acquire(textures, 0, NULL, &job.dst, &error), "access is 0");
    assert_ok(yf_textures_acquire(textures, YF_WRITE, NULL, &job.dst, &error), error);
    assert_refused(yf_textures_acquire(textures, YF_READ, NULL, &job.dst, &error),
                   "released first");
    assert_refused(yf_textures_offer(textures, &error), "released first");
    assert_refused(yf_convert(context, &job, 1, NULL, &error), "dst.matrix is unset");
    assert_ok(yf_textures_release(textures, &error), error);
    fill_textures(textures, YF_FORMAT_NV12, 8, 8);
    yf_textures_free(textures);

    yf_shader_constants constants;
    assert_refused(yf_shader_constants_for(&job.dst, &constants, &error), "matrix is unset");
    job.src.format = YF_FORMAT_YUV420P;
    assert_refused(yf_shader_constants_for(&job.src, &constants, &error), "two planes");
}

static void a_cpu_context_uploads_and_says_why(NO_STATE)
{
    yf_error error;
    const char *why;
    yf_context *cpu = yf_open(&(yf_options){"cpu"}, NULL);
    assert_null(open_bridge((yf_bridge_options){cpu, YF_ROUTE_SHARED}, &error));
    assert_contains(error.message, "nothing can be shared: the context is on cpu");
    yf_bridge *other = open_bridge((yf_bridge_options){cpu}, &error);
    assert_ptr_equal(yf_bridge_context(other), cpu);
    const yf_textures *textures = yf_textures_create(other, YF_FORMAT_P010, 9, 9, &error);
    assert_int_equal(yf_textures_route(textures, &why), YF_ROUTE_UPLOAD);
    assert_contains(why, "the context is on cpu");
    yf_bridge_close(other);
    yf_close(cpu);
}

static void another_gpu_is_an_error_unless_uploading(NO_STATE)
{
    if (!stand_in)
        skip();
    yf_error error;
    become_another_gpu(true);
    yf_bridge *refused = open_bridge((yf_bridge_options){context}, &error);
    yf_bridge *uploads = open_bridge((yf_bridge_options){context, YF_ROUTE_UPLOAD}, NULL);
    yf_bridge *chooses = open_bridge((yf_bridge_options){0}, NULL);
    become_another_gpu(false);
    assert_null(refused);
    assert_contains(error.message, "use the same GPU, or ask for YF_ROUTE_UPLOAD");
    assert_non_null(uploads);
    assert_string_equal(yf_context_device(yf_bridge_context(chooses))->name, "cpu");
    yf_bridge_close(uploads);
    yf_bridge_close(chooses);
}

void check_each_failure(void)
{
    const int objects = count_objects();
    int n = 1;
    for (bool has_failed = true; has_failed; n++) {
        yf_error error = {YF_OK};
        yf_image image;
        fail_call(n);
        yf_textures *textures = yf_textures_create(bridge, YF_FORMAT_NV12, 16, 16, &error);
        if (textures && !yf_textures_acquire(textures, YF_READ_WRITE, NULL, &image, &error) &&
            yf_textures_release(textures, &error))
            assert_int_equal(yf_textures_release(textures, NULL), YF_OK);
        has_failed = fail_call(0) == 0;
        assert_int_equal(error.status != YF_OK, has_failed);
        if (textures)
            fill_textures(textures, YF_FORMAT_NV12, 16, 16);
        yf_textures_free(textures);
        assert_int_equal(count_objects(), objects);
    }
    assert_true(n > 4);
}

static void each_failure_of_a_driver_is_an_error(NO_STATE)
{
    if (!stand_in || route == YF_ROUTE_UPLOAD)
        skip();
    check_each_failure();
}

/* ---- Running ---- */

int run_suite(const struct CMUnitTest *own, size_t count, int argc, char **argv)
{
    const struct CMUnitTest common[] = {
        TEST(nv12_goes_into_nv12),
        TEST(p010_goes_into_p010),
        TEST(rgb_goes_into_nv12),
        TEST(nv12_goes_into_bgra),
        TEST(whole_aligned_planes_go_in_and_out),
        TEST(p010_is_a_source),
        TEST(three_planes_are_a_source),
        TEST(a_batch_mixes_textures_and_memory),
        TEST(what_was_drawn_becomes_an_encoders_surface),
        TEST(drawings_follow_the_tags),
        TEST(a_ring_shows_every_frame_whole),
        TEST(freed_textures_give_their_memory_back),
        TEST(misuse_is_refused),
        TEST(a_cpu_context_uploads_and_says_why),
        TEST(another_gpu_is_an_error_unless_uploading),
        TEST(each_failure_of_a_driver_is_an_error),
    };
    static const char *const routes[] = {"", "shared", "copy", "upload"};
    for (route = YF_ROUTE_UPLOAD; route && argc > 1 && strcmp(argv[1], routes[route]) != 0;)
        route--;
    stand_in = argc > 2 && strcmp(argv[2], "-") != 0 ? argv[2] : NULL;
    setvbuf(stdout, NULL, _IONBF, 0);
    if (!open_rig()) {
        puts("skipped: the graphics API has no device here");
        return SKIPPED;
    }
    yf_error error;
    if (!(bridge = open_bridge((yf_bridge_options){.route = route}, &error))) {
        const bool is_missing = error.status == YF_ERROR_NO_DEVICE && !stand_in;
        printf("%s: %s\n", is_missing ? "skipped" : "failed", error.message);
        close_rig();
        return is_missing ? SKIPPED : 1;
    }
    context = yf_bridge_context(bridge);
    printf("%s, by %s\n", yf_context_device(context)->description, routes[route]);
    if (argc > 3)
        cmocka_set_test_filter(argv[3]);
    const int failures = cmocka_run_group_tests(common, NULL, NULL) +
                         _cmocka_run_group_tests(argv[0], own, count, NULL, NULL);
    yf_bridge_close(bridge);
    close_rig();
    return failures != 0;
}
