/* The table of settings, and the jobs that sets of them resolve to. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include <yuvfuse/presets.h>
#include <yuvfuse/settings.h>
#include <yuvfuse/tags.h>

#include "support/jobs.h"

#define PAIRS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const yf_image HD = {YF_FORMAT_NV12, 1920, 1080, .matrix = YF_MATRIX_BT709,
                            .range = YF_RANGE_LIMITED};

static yf_settings *settings_of(const char *const *pairs)
{
    yf_error error;
    yf_settings *settings = yf_settings_new(YF_SCOPE_ALL, YF_SPELL_NAMES, &error);
    for (; *pairs; pairs += 2)
        assert_ok(yf_settings_set(settings, pairs[0], pairs[1], &error), error);
    return settings;
}

static yf_status try_resolving(const char *const *pairs, yf_job *job, yf_error *error)
{
    yf_settings *settings = settings_of(pairs);
    const yf_status status = yf_settings_resolve(settings, job, error);
    yf_settings_free(settings);
    return status;
}

static yf_job resolved(const char *const *pairs, yf_job job)
{
    yf_error error;
    assert_ok(try_resolving(pairs, &job, &error), error);
    return job;
}

static void assert_says(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static void every_word_of_the_table_is_taken(void **state)
{
    (void)state;
    yf_settings *settings = settings_of(PAIRS(NULL));
    const yf_setting *setting;
    size_t words = 0;
    for (size_t i = 0; (setting = yf_setting_at(i)); i++) {
        assert_ptr_equal(yf_setting_by_name(setting->name), setting);
        assert_true(*setting->help && (setting->form || yf_setting_word(setting, 1)));
        const char *word;
        for (size_t w = 0; setting->type == YF_TYPE_WORD && (word = yf_setting_word(setting, w));
             w++) {
            assert_int_equal(yf_settings_set(settings, setting->name, word, NULL), YF_OK);
            assert_string_equal(yf_settings_get(settings, setting->name), word);
            words++;
        }
    }
    assert_true(words > 150);
    yf_settings_free(settings);
}

static void words_count_as_the_enums_do(void **state)
{
    (void)state;
    static const struct {
        const char *name, *word;
        int32_t value;
    } lasts[] = {
        {"matrix", "derived", YF_MATRIX_DERIVED}, {"range", "full", YF_RANGE_FULL},
        {"siting", "topleft", YF_SITING_TOPLEFT}, {"fields", "bff", YF_BOTTOM_FIELD_FIRST},
        {"transfer", "hlg", YF_TRANSFER_HLG},     {"primaries", "bt470m", YF_PRIMARIES_BT470M},
        {"rotate", "270", YF_TURN_270},           {"fit", "transformers", YF_FIT_TRANSFORMERS},
        {"anchor", "topleft", YF_ANCHOR_TOPLEFT}, {"filter", "lanczos-aa", YF_FILTER_LANCZOS_AA},
        {"chroma", "repeat", YF_CHROMA_REPEAT},   {"border", "replicate", YF_BORDER_REPLICATE},
        {"dtype", "f32", YF_DTYPE_F32},           {"input_layout", "chw", YF_LAYOUT_CHW},
        {"channels", "gray", YF_CHANNELS_GRAY},
    };
    for (size_t i = 0; i < sizeof lasts / sizeof *lasts; i++) {
        assert_string_equal(yf_word_for(lasts[i].name, lasts[i].value), lasts[i].word);
        assert_null(yf_word_for(lasts[i].name, lasts[i].value + 1));
    }
}

/* What remains differs only in how it says the same. */
static yf_job in_plain_terms(yf_job job)
{
    job.given = 0;
    job.tonemap = YF_TONEMAP_OFF;
    job.normalize.scale = job.normalize.scale != 0 ? job.normalize.scale : 1;
    return job;
}

static void a_preset_is_its_list_of_settings(void **state)
{
    (void)state;
    const yf_preset *preset;
    for (size_t i = 0; (preset = yf_preset_at(i)); i++) {
        yf_job filled = {HD};
        yf_settings *settings = settings_of(preset->settings);
        assert_int_equal(yf_settings_need_tensor(settings), preset->makes_tensor);
        yf_settings_free(settings);
        if (preset->makes_tensor) {
            assert_int_equal(yf_job_preset(&filled, preset->name, NULL, 0, NULL), YF_ERROR_INVALID);
            continue;
        }
        assert_int_equal(yf_job_preset(&filled, preset->name, NULL, 0, NULL), YF_OK);
        assert_int_equal(yf_job_complete(&filled, NULL), YF_OK);
        filled = in_plain_terms(filled);
        const yf_job named = in_plain_terms(resolved(PAIRS("preset", preset->name), (yf_job){HD}));
        const yf_job listed = in_plain_terms(resolved(preset->settings, (yf_job){HD}));
        assert_int_equal(listed.dst.format, preset->format);
        assert_memory_equal(&named, &filled, sizeof filled);
        assert_memory_equal(&listed, &filled, sizeof filled);
    }
}

static void settings_override_a_preset_even_with_zeros(void **state)
{
    (void)state;
    yf_job job = resolved(PAIRS("fit", "stretch", "pad", "0", "chroma", "interpolate", "dtype",
                                "f16", "width", "320", "preset", "yolo"),
                          (yf_job){HD});
    assert_true(!job.fit && job.pad[0] == 0 && !job.chroma && job.filter == YF_FILTER_LINEAR);
    assert_true(job.dst.format == YF_FORMAT_RGB_CHW_F16 && job.dst.width == 320 &&
                job.dst.height == 640);
    job = resolved(PAIRS("preset", "imagenet", "channels", "bgr"), (yf_job){HD});
    assert_true(job.normalize.mean[0] == 0.406F && job.normalize.std[2] == 0.229F);
    job = resolved(PAIRS("preset", "yolo-rect", "format", "nv12"), (yf_job){HD});
    assert_int_equal(job.dst.height, 384);
    job = resolved(PAIRS("preset", "yolo-rect", "geometry", "plain"), (yf_job){HD});
    assert_int_equal(job.dst.height, 640);
}

static void defaults_follow_the_source(void **state)
{
    (void)state;
    yf_job job = resolved(PAIRS("width", "640", "rotate", "90"), (yf_job){HD});
    assert_true(job.dst.format == YF_FORMAT_RGB24 && job.dst.height == 1138 && job.tonemap);
    job = resolved(PAIRS("format", "p010", "coded_size", "1920x1088"), (yf_job){HD});
    assert_true(!job.tonemap && job.dst.matrix == YF_MATRIX_BT709);
    assert_true(job.dst.height == 1088 && job.visible_height == 1080);
    job = resolved(PAIRS("plane", "1"), (yf_job){HD});
    assert_true(job.dst.format == YF_FORMAT_UV && job.dst.width == 960);
}

static void memory_keeps_its_format_and_size(void **state)
{
    (void)state;
    const yf_job into = {HD, yf_image_packed(YF_FORMAT_BGR_CHW_F16, 64, 32, &(char){0})};
    const yf_job job = resolved(PAIRS("preset", "clip", "dtype", "f16"), into);
    assert_true(job.dst.format == into.dst.format && job.dst.width == 64);
    yf_job refused = into;
    yf_error error;
    assert_int_equal(try_resolving(PAIRS("dtype", "f32"), &refused, &error), YF_ERROR_INVALID);
    assert_int_equal(error.cause, YF_CAUSE_CONFLICT);
    assert_memory_equal(&refused, &into, sizeof into);
}

static void mistakes_get_a_cause_and_a_suggestion(void **state)
{
    (void)state;
    static const struct {
        const char *name, *value, *ending;
        yf_cause cause;
    } mistakes[] = {
        {"szie", "4x4", "did you mean size?", YF_CAUSE_UNKNOWN_SETTING},
        {"cover-fraction", "1", "did you mean cover_fraction?", YF_CAUSE_UNKNOWN_SETTING},
        {"zzzz", "1", "there is no setting zzzz", YF_CAUSE_UNKNOWN_SETTING},
        {"fps", "1", "fps does not apply here", YF_CAUSE_UNKNOWN_SETTING},
        {"preset", "yolov8", "did you mean yolo?", YF_CAUSE_BAD_VALUE},
        {"filter", "bicubic", "did you mean cubic-aa?", YF_CAUSE_BAD_VALUE},
        {"fit", "LetterBox", "did you mean letterbox?", YF_CAUSE_BAD_VALUE},
        {"format", "nv13", "did you mean nv12?", YF_CAUSE_BAD_VALUE},
        {"width", "0", "not '0'", YF_CAUSE_BAD_VALUE},
    };
    yf_settings *settings = yf_settings_new(YF_SCOPE_CONVERSION, YF_SPELL_NAMES, NULL);
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        yf_error error;
        assert_int_equal(yf_settings_set(settings, mistakes[i].name, mistakes[i].value, &error),
                         YF_ERROR_INVALID);
        assert_int_equal(error.cause, mistakes[i].cause);
        assert_string_equal(error.message + strlen(error.message) - strlen(mistakes[i].ending),
                            mistakes[i].ending);
    }
    assert_int_equal(yf_settings_print(settings, NULL, 0), 0);
    yf_settings_free(settings);
}

static void a_set_is_printed_without_its_secrets(void **state)
{
    (void)state;
    static const char wanted[] = "--from 1:30 --width 8 --no-audio --input-options ***";
    yf_settings *settings = yf_settings_new(YF_SCOPE_ALL, YF_SPELL_OPTIONS, NULL);
    for (const char *const *pair = PAIRS("input-options", "headers=key", "no-audio", "true", "size",
                                         "8x", "fit", "cover", "from", "1:30");
         *pair; pair += 2)
        assert_int_equal(yf_settings_set(settings, pair[0], pair[1], NULL), YF_OK);
    assert_int_equal(yf_settings_set(settings, "fit", NULL, NULL), YF_OK);
    char text[sizeof wanted];
    assert_int_equal(yf_settings_print(settings, text, 10), strlen(wanted));
    assert_string_equal(text, "--from 1:");
    yf_settings_print(settings, text, sizeof text);
    assert_string_equal(text, wanted);
    yf_settings_free(settings);
}

static void a_setting_with_no_effect_is_found(void **state)
{
    (void)state;
    char text[128];
    yf_settings *settings = settings_of(PAIRS("border", "replicate"));
    yf_job job = resolved(PAIRS("border", "replicate"), (yf_job){HD});
    assert_true(yf_settings_idle(settings, &job, text, sizeof text));
    assert_says(text, "border has no effect");
    job = resolved(PAIRS("border", "replicate", "warp", "1,0,0,0,1,0"), (yf_job){HD});
    assert_false(yf_settings_idle(settings, &job, text, sizeof text));
    yf_settings_free(settings);
}

static void tags_become_fields(void **state)
{
    (void)state;
    static const int32_t mirror[9] = {-65536, 0, 0, 0, 65536, 0, 0, 0, 1 << 30};
    yf_image image = {YF_FORMAT_P010, 720, 576};
    yf_image_tag(&image, &(yf_tags){9, 9, 16, YF_RANGE_FULL, mirror, 0, 4000});
    assert_true(image.matrix == YF_MATRIX_BT2020 && image.transfer == YF_TRANSFER_PQ);
    assert_true(image.peak_nits == 4000 && image.orientation == YF_MIRROR);

    yf_error error;
    yf_tags tags = {14, YF_UNSPECIFIED, -1};
    yf_image_tag(&image, &tags);
    assert_int_equal(yf_image_guess(&image, &tags, &error), YF_ERROR_INVALID);
    assert_says(error.message, "ictcp");
    tags.matrix = YF_UNSPECIFIED;
    assert_ok(yf_image_guess(&image, &tags, &error), error);
    assert_true(image.matrix == YF_MATRIX_BT601 && image.range == YF_RANGE_LIMITED);
}

static void a_decimal_point_is_a_dot_in_any_locale(void **state)
{
    (void)state;
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        skip();
    const yf_job job = resolved(PAIRS("dtype", "f32", "mean", "0.5,0.25,1.25e-1"), (yf_job){HD});
    setlocale(LC_NUMERIC, "C");
    assert_memory_equal(job.normalize.mean, ((float[]){0.5F, 0.25F, 0.125F}), 3 * sizeof(float));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_word_of_the_table_is_taken),
        cmocka_unit_test(words_count_as_the_enums_do),
        cmocka_unit_test(a_preset_is_its_list_of_settings),
        cmocka_unit_test(settings_override_a_preset_even_with_zeros),
        cmocka_unit_test(defaults_follow_the_source),
        cmocka_unit_test(memory_keeps_its_format_and_size),
        cmocka_unit_test(mistakes_get_a_cause_and_a_suggestion),
        cmocka_unit_test(a_set_is_printed_without_its_secrets),
        cmocka_unit_test(a_setting_with_no_effect_is_found),
        cmocka_unit_test(tags_become_fields),
        cmocka_unit_test(a_decimal_point_is_a_dot_in_any_locale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
