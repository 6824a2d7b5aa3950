/* Each preset against the formulas of its model. */
#include <math.h>
#include <yuvfuse/presets.h>

#include "support/jobs.h"
#include "support/random.h"

static yf_job preset_for(const char *name, yf_job job, const yf_point *points, size_t count)
{
    yf_error error;
    assert_ok(yf_job_preset(&job, name, points, count, &error), error);
    return job;
}

static yf_transform transform_of(const yf_job *job)
{
    yf_transform transform;
    yf_error error;
    assert_ok(yf_job_transform(job, &transform, &error), error);
    return transform;
}

typedef struct placing {
    double x, y, width, height, dst_width, dst_height;
} placing;

static void assert_placed(const char *name, yf_fit fit, double w, double h, placing wanted)
{
    const yf_job job =
        preset_for(name, (yf_job){bare_image(YF_FORMAT_NV12, (int)w, (int)h), .fit = fit}, NULL, 0);
    const yf_rect got = transform_of(&job).placed;
    if (got.x != wanted.x || got.y != wanted.y || got.width != wanted.width ||
        got.height != wanted.height || job.dst.width != wanted.dst_width ||
        job.dst.height != wanted.dst_height)
        fail_msg("%s puts %gx%g at %d, %d as %dx%d in %dx%d", name, w, h, got.x, got.y, got.width,
                 got.height, job.dst.width, job.dst.height);
}

static placing centre_crop(double w, double h, double side, double (*round)(double))
{
    const double width = w <= h ? side : floor(side * w / h),
                 height = w <= h ? floor(side * h / w) : side;
    return (placing){
        -round((width - 224) / 2), -round((height - 224) / 2), width, height, 224, 224};
}

static placing ultralytics(double w, double h, double most, double stride)
{
    const double r = fmin(fmin(640 / h, 640 / w), most), width = rint(w * r), height = rint(h * r);
    const double dw = fmod(640 - width, stride), dh = fmod(640 - height, stride);
    return (placing){
        rint(dw / 2 - 0.1) + 0.0, rint(dh / 2 - 0.1), width, height, width + dw, height + dh};
}

static void check_size(double w, double h)
{
    const double r = fmin(640 / h, 640 / w), q = h / w, s = 1024 / fmax(w, h),
                 d = fmin(1, 960 / fmax(w, h));
    const double det[] = {fmax(32, 32 * rint(floor(w * d) / 32)),
                          fmax(32, 32 * rint(floor(h * d) / 32))};
    const volatile double sam[] = {w * s, h * s}; /* as Python, with no fused add */
    assert_placed("yolo", 0, w, h, ultralytics(w, h, INFINITY, 640));
    assert_placed("yolo", YF_FIT_SHRINK, w, h, ultralytics(w, h, 1, 640));
    assert_placed("yolo-rect", 0, w, h, ultralytics(w, h, INFINITY, 32));
    assert_placed("yolo-rect", YF_FIT_SHRINK, w, h, ultralytics(w, h, 1, 32));
    assert_placed("yolox", 0, w, h, (placing){0, 0, floor(w * r), floor(h * r), 640, 640});
    assert_placed(
        "scrfd", 0, w, h,
        (placing){0, 0, q > 1 ? floor(640 / q) : 640, q > 1 ? 640 : floor(640 * q), 640, 640});
    assert_placed("imagenet", 0, w, h, centre_crop(w, h, 256, rint));
    assert_placed("clip", 0, w, h, centre_crop(w, h, 224, rint));
    assert_placed("clip-hf", 0, w, h, centre_crop(w, h, 224, floor));
    assert_placed("siglip", 0, w, h, (placing){0, 0, 224, 224, 224, 224});
    assert_placed("sam", 0, w, h,
                  (placing){0, 0, floor(sam[0] + 0.5), floor(sam[1] + 0.5), 1024, 1024});
    assert_placed("sam2", 0, w, h, (placing){0, 0, 1024, 1024, 1024, 1024});
    assert_placed("sam3", 0, w, h, (placing){0, 0, 1008, 1008, 1008, 1008});
    assert_placed("paddle-det", 0, w, h, (placing){0, 0, det[0], det[1], det[0], det[1]});
}

static void geometry_is_the_models_at_any_size(NO_STATE)
{
    for (int side = 16; side < 4200; side++) {
        check_size(side, side);
        check_size(1280, side);
        check_size(side, 1080);
        for (int i = 0; i < 4; i++)
            check_size(side, random_int(16, 4200));
    }
    assert_placed("yolo-rect", 0, 1920, 1080, (placing){0, 12, 640, 360, 640, 384});
    assert_placed("imagenet", 0, 1920, 1080, (placing){-116, -16, 455, 256, 224, 224});
    assert_placed("imagenet", YF_FIT_TRANSFORMERS, 1920, 1080,
                  (placing){-115, -16, 455, 256, 224, 224});
    assert_placed("paddle-det", 0, 1920, 1080, (placing){0, 0, 960, 544, 960, 544});
}

static const yf_point face[] = {{60, 40}, {95, 44}, {75, 60}, {60, 80}, {88, 82}};
static const yf_point line[] = {{10, 20}, {110, 30}, {108, 55}, {9, 44}};

static void every_preset_runs(NO_STATE)
{
    for (size_t i = 0; yf_preset_at(i); i++, free_blocks()) {
        const yf_preset *preset = yf_preset_at(i);
        assert_ptr_equal(yf_preset_by_name(preset->name), preset);
        if (preset->makes_tensor)
            continue;
        yf_job job = {new_image(YF_FORMAT_NV12, 160, 90),
                      .dst = {.width = 192, .height = preset->points ? 0 : 96}};
        job = preset_for(preset->name, job, preset->points == 5 ? face : line, preset->points);
        job.dst = new_image(job.dst.format, job.dst.width, job.dst.height);
        convert(job);
    }
}

static void text_keeps_its_shape_and_is_turned_if_tall(NO_STATE)
{
    const yf_point tall[] = {{10, 10}, {30, 10}, {30, 90}, {10, 90}};
    const yf_job frame = {bare_image(YF_FORMAT_NV12, 160, 90)};
    assert_int_equal(preset_for("paddle-rec", frame, line, 4).placed.width, 192);
    assert_int_equal(preset_for("paddle-rec", frame, NULL, 0).placed.width, 86);
    const yf_job job = preset_for("paddle-rec", frame, tall, 4);
    const yf_transform transform = transform_of(&job);
    const yf_point corner = yf_point_to_src(&transform, (yf_point){0, 0});
    assert_int_equal(job.placed.width, 192);
    assert_true(fabs(corner.x - 30) < 1e-9 && fabs(corner.y - 10) < 1e-9);
}

static void settings_of_the_job_stand(NO_STATE)
{
    yf_job job = preset_for(
        "imagenet", (yf_job){.dst = {YF_FORMAT_BGR_HWC_F16, 448, 448}, .filter = YF_FILTER_AREA},
        NULL, 0);
    job.src = bare_image(YF_FORMAT_NV12, 1000, 1000);
    assert_int_equal(transform_of(&job).placed.width, 512);
    assert_int_equal(job.filter, YF_FILTER_AREA);
    assert_true(job.normalize.mean[0] == 0.406F && job.normalize.std[2] == 0.229F);
    job = preset_for("sam", (yf_job){.dst.format = YF_FORMAT_RGB24}, NULL, 0);
    assert_true(job.normalize.scale == 0 && job.normalize.mean[0] == 0);
}

static void zeros_that_are_given_stand(NO_STATE)
{
    const yf_job given = {bare_image(YF_FORMAT_NV12, 160, 90),
                          .given = YF_GIVEN_FIT | YF_GIVEN_ANCHOR | YF_GIVEN_BORDER |
                                   YF_GIVEN_CHROMA | YF_GIVEN_PAD | YF_GIVEN_MEAN};
    for (size_t i = 0; yf_preset_at(i); i++) {
        if (yf_preset_at(i)->makes_tensor)
            continue;
        const yf_job job = preset_for(yf_preset_at(i)->name, given, NULL, 0);
        assert_true(!job.fit && !job.anchor && !job.warp.border && !job.chroma && !job.pad_kind);
        assert_true(job.pad[1] == 0 && job.normalize.mean[1] == 0 && job.normalize.scale != 0);
    }
    /* A stretched picture has no padding to trim. */
    assert_int_equal(preset_for("yolo-rect", given, NULL, 0).dst.height, 640);

    yf_job job = {given.src, .dst.format = YF_FORMAT_NV12};
    job.src.siting = YF_SITING_CENTER;
    job.src.fields = YF_TOP_FIELD_FIRST;
    job.given = YF_GIVEN_SITING | YF_GIVEN_FIELDS;
    assert_int_equal(yf_job_complete(&job, NULL), YF_OK);
    assert_true(job.dst.siting == YF_SITING_LEFT && job.dst.fields == YF_PROGRESSIVE);
}

static void mistakes_are_named(NO_STATE)
{
    const yf_point same[5] = {0};
    const struct {
        const char *name;
        size_t count;
        const char *words;
    } cases[] = {{"yolo9", 0, "yolo9"},
                 {"yolo", 4, "takes 0 points, not 4"},
                 {"arcface", 5, "landmarks"},
                 {"paddle-rec", 4, "convex"},
                 {"yolo-rect", 0, "src.format"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        yf_job job = {0};
        yf_error error;
        assert_int_equal(yf_job_preset(&job, cases[i].name, same, cases[i].count, &error),
                         YF_ERROR_INVALID);
        assert_contains(error.message, cases[i].words);
        assert_int_equal(job.dst.width, 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(geometry_is_the_models_at_any_size),
        TEST(every_preset_runs),
        TEST(text_keeps_its_shape_and_is_turned_if_tall),
        TEST(settings_of_the_job_stand),
        TEST(zeros_that_are_given_stand),
        TEST(mistakes_are_named),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
