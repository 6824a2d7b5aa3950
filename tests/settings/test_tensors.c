/* Sizes that follow the source's, and clips as one tensor. */
#include <stdlib.h>
#include <string.h>

#include <yuvfuse/settings.h>

#include "support/harness.h"

#define PAIRS(...) ((const char *const[]){__VA_ARGS__, NULL})

static yf_settings *settings_of(const char *const *pairs)
{
    yf_settings *settings = yf_settings_new(YF_SCOPE_CONVERSION, YF_SPELL_NAMES, NULL);
    for (; *pairs; pairs += 2)
        assert_int_equal(yf_settings_set(settings, pairs[0], pairs[1], NULL), YF_OK);
    return settings;
}

static void sizes_are_the_models(NO_STATE)
{
    static const struct {
        const char *preset;
        int32_t width, height, frames, to_width, to_height, shape[5];
    } cases[] = {
        {"qwen2-vl", 1920, 1080, 4, 1008, 560, {2 * 40 * 72, 1176}},
        {"qwen2-vl", 768, 432, 3, 756, 420, {2 * 30 * 54, 1176}},
        {"qwen2-vl", 161, 121, 1, 392, 280, {20 * 28, 1176}},
        {"qwen2-vl-image", 161, 121, 1, 168, 112, {8 * 12, 1176}},
        {"qwen3-vl", 1280, 720, 4, 576, 320, {2 * 20 * 36, 1536}},
        {"qwen3-vl", 1280, 720, 20, 256, 128, {10 * 8 * 16, 1536}},
        {"siglip2-naflex", 1920, 1080, 3, 336, 192, {3, 256, 768}},
        {"siglip2-naflex", 640, 480, 1, 288, 224, {1, 256, 768}},
        {"internvl", 1920, 1080, 2, 4 * 448, 2 * 448, {2, 9, 3, 448, 448}},
        {"internvl", 1000, 1000, 1, 3 * 448, 3 * 448, {1, 10, 3, 448, 448}},
        {"internvl", 300, 300, 1, 448, 448, {1, 1, 3, 448, 448}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        yf_settings *settings = settings_of(PAIRS("preset", cases[i].preset));
        const yf_image src = {YF_FORMAT_RGB24, cases[i].width, cases[i].height};
        yf_tensor tensor;
        yf_error error;
        assert_ok(yf_settings_tensor(settings, &src, (size_t)cases[i].frames, &tensor, &error),
                  error);
        assert_int_equal(tensor.width, cases[i].to_width);
        assert_int_equal(tensor.height, cases[i].to_height);
        size_t size = sizeof(float);
        for (int axis = 0; axis < 5; axis++) {
            assert_int_equal(tensor.shape[axis], cases[i].shape[axis]);
            size *= axis < tensor.rank ? (size_t)tensor.shape[axis] : 1;
        }
        assert_int_equal(tensor.size, size);
        yf_settings_free(settings);
    }
}

static void assert_size(const char *const *pairs, yf_image src, int32_t width, int32_t height)
{
    yf_settings *settings = settings_of(pairs);
    yf_job job = {src};
    yf_error error;
    assert_ok(yf_settings_resolve(settings, &job, &error), error);
    assert_int_equal(job.dst.width, width);
    assert_int_equal(job.dst.height, height);
    yf_settings_free(settings);
}

static void rules_see_the_picture_as_it_is_shown(NO_STATE)
{
    const yf_image wide = {YF_FORMAT_RGB24, 768, 432};
    assert_size(PAIRS("preset", "detr"), wide, 1333, 750);
    assert_size(PAIRS("preset", "detr", "size", "100x60"), wide, 100, 60);
    assert_size(PAIRS("preset", "detr", "shortest_side", "216"), wide, 384, 216);
    assert_size(PAIRS("preset", "siglip", "longest_side", "100"), wide, 100, 56);
    assert_size(PAIRS("shortest_side", "216", "rotate", "90"), wide, 216, 384);
    assert_size(PAIRS("shortest_side", "216", "aspect", "1:2"), wide, 216, 243);
    assert_size(PAIRS("shortest_side", "50", "crop", "0,0,100,200"), wide, 50, 100);
    assert_size(PAIRS("multiple", "100"), wide, 800, 400);
    assert_size(PAIRS("multiple", "32", "width", "640"), wide, 640, 352);
    assert_size(PAIRS("max_pixels", "1000000"), wide, 768, 432);
}

static void mistakes_are_named(NO_STATE)
{
    const struct {
        const char *const *pairs;
        const char *message;
    } cases[] = {
        {PAIRS("merge", "2"), "merge needs patch"},
        {PAIRS("max_tiles", "4"), "max_tiles needs width"},
        {PAIRS("patch", "14", "width", "100"), "a side is 100, but patch needs a multiple of 14"},
        {PAIRS("patch", "14", "multiple", "10"), "but patch needs multiples of 14"},
        {PAIRS("patch", "14", "format", "nv12"), "cannot be used with format"},
        {PAIRS("preset", "internvl", "patch", "14"), "patch and max_tiles cannot be used together"},
        {PAIRS("preset", "internvl", "min_tiles", "13"), "min_tiles is more than max_tiles"},
        {PAIRS("preset", "siglip2-naflex", "size", "320x320"),
         "400 patches, but max_patches is 256"},
        {PAIRS("preset", "qwen2-vl", "crop", "0,0,603,3"), "a ratio of at most 200"},
        {PAIRS("budget", "clip"), "budget clip needs patch"},
        {PAIRS("layout", "cthw", "shortest_side", "30000"), "a side may be 32768 at most"},
        {PAIRS("layout", "tchw"), "not one tensor"},
    };
    const yf_image src = {YF_FORMAT_RGB24, 768, 432};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        yf_settings *settings = settings_of(cases[i].pairs);
        yf_error error;
        assert_int_equal(yf_settings_tensor(settings, &src, 2, &(yf_tensor){0}, &error),
                         YF_ERROR_INVALID);
        if (!strstr(error.message, cases[i].message))
            fail_msg("\"%s\" lacks \"%s\"", error.message, cases[i].message);
        yf_settings_free(settings);
    }
}

/* Each sample holds its own number, so that a value tells where it came from. */
static void patches_are_in_qwens_order(NO_STATE)
{
    enum { FRAMES = 3, W = 8, H = 4, VALUES = 4 * W * H * 3 };
    float samples[FRAMES][3][H][W], tensor[VALUES + 1] = {[VALUES] = -1};
    yf_image frames[FRAMES];
    for (int i = 0; i < FRAMES * 3 * H * W; i++)
        samples[i / (3 * H * W)][i / (H * W) % 3][i / W % H][i % W] = (float)i / 512;
    for (int t = 0; t < FRAMES; t++)
        frames[t] = yf_image_packed(YF_FORMAT_RGB_CHW_F32, W, H, samples[t]);
    yf_settings *settings = settings_of(
        PAIRS("dtype", "f32", "layout", "cthw", "patch", "2", "merge", "2", "patch_frames", "2"));
    yf_error error;
    yf_context *cpu = yf_open(&(yf_options){"cpu"}, &error);
    assert_ok(yf_convert_tensor(cpu, settings, frames, FRAMES, tensor, NULL, &error), error);
    for (int i = 0; i < VALUES; i++) {
        const int in_row = i % 24, row = i / 24, t = row / 8 * 2 + in_row / 4 % 2;
        const int x = row / 4 % 2 * 4 + row % 2 * 2 + in_row % 2,
                  y = row / 2 % 2 * 2 + in_row / 2 % 2;
        assert_float_equal(tensor[i], samples[t < FRAMES ? t : FRAMES - 1][in_row / 8][y][x],
                           1e-5F);
    }
    assert_true(tensor[VALUES] == -1);
    frames[1].width = 4;
    assert_int_equal(yf_convert_tensor(cpu, settings, frames, FRAMES, tensor, NULL, &error),
                     YF_ERROR_INVALID);
    yf_close(cpu);
    yf_settings_free(settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_the_models),
        cmocka_unit_test(rules_see_the_picture_as_it_is_shown),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(patches_are_in_qwens_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
