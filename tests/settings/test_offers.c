/* Choosing among a next stage's offers. tests/gstreamer has many more cases, by way of caps. */
#include <string.h>

#include <yuvfuse/offers.h>

#include "support/harness.h"

static const yf_image FRAME = {
    YF_FORMAT_NV12, 64, 36, YF_MEMORY_DEVICE, .matrix = YF_MATRIX_BT709, .range = YF_RANGE_LIMITED};

static yf_error error;

/* Returns the index of the offer that is chosen, or -1. */
static int negotiate(const char *name, const char *value, const yf_offer *offers, size_t count,
                     yf_job *job)
{
    yf_settings *settings = yf_settings_new(YF_SCOPE_CONVERSION, YF_SPELL_NAMES, NULL);
    assert_int_equal(yf_settings_set(settings, name, value, NULL), YF_OK);
    size_t chosen;
    *job = (yf_job){FRAME};
    const yf_status status = yf_settings_negotiate(settings, offers, count, &chosen, job, &error);
    yf_settings_free(settings);
    return status == YF_OK ? (int)chosen : -1;
}

static void the_nearest_offer_wins(NO_STATE)
{
    const yf_offer offers[] = {{{YF_FORMAT_NV12, .memory = YF_MEMORY_HOST}},
                               {{YF_FORMAT_GRAY, .memory = YF_MEMORY_DEVICE}},
                               {{YF_FORMAT_NV12, 32}},
                               {{YF_FORMAT_NV12}},
                               {{YF_FORMAT_RGB_HWC_F32, 16, 16}, .is_tensor = 1},
                               {{YF_FORMAT_BGR_HWC_F32, 16, 16}, .is_tensor = 1}};
    yf_job job;
    assert_int_equal(negotiate("preset", NULL, offers, 2, &job), 1);
    assert_int_equal(negotiate("preset", NULL, offers, 6, &job), 3);
    assert_true(yf_job_is_copy(&job));
    job.flip = YF_FLIP_VERTICAL;
    assert_false(yf_job_is_copy(&job));
    assert_int_equal(negotiate("format", "gray", offers, 6, &job), 1);
    assert_int_equal(negotiate("preset", "yolox", offers, 6, &job), 5);
    assert_true(job.dst.width == 16 && job.fit == YF_FIT_YOLOX && job.normalize.scale == 255);
}

static void a_failure_leaves_the_job(NO_STATE)
{
    const struct {
        yf_offer offer;
        const char *message;
    } cases[] = {
        {{{YF_FORMAT_NV12, 16}}, "the settings give 32x18, but the next stage takes a width of 16"},
        {{{YF_FORMAT_NONE}}, "offers[0].image.format is 0"},
        {{{YF_FORMAT_NV12, .aspect_num = 1}}, "offers[0] has pixels of 1:0"},
        {{{YF_FORMAT_NV12}, .reserved = {1}}, "reserved"}};
    yf_job job;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(negotiate("width", "32", &cases[i].offer, 1, &job), -1);
        assert_non_null(strstr(error.message, cases[i].message));
        assert_int_equal(job.dst.format, YF_FORMAT_NONE);
    }
    assert_int_equal(negotiate("width", "32", NULL, 0, &job), -1);
    assert_false(yf_job_is_copy(&job));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_nearest_offer_wins),
                                       cmocka_unit_test(a_failure_leaves_the_job)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
