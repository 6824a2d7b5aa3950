/* Alpha that is kept, dropped, or laid over a background. */
#include "support/items.h"

enum { WIDTH = 74, HEIGHT = 22 };

static const yf_format translucent_formats[] = {YF_FORMAT_RGBA, YF_FORMAT_BGRA, YF_FORMAT_ARGB,
                                                YF_FORMAT_ABGR, YF_FORMAT_RGBA64};

/* Resizes, a turn, a letterboxed crop, and warps that meet their border. */
static const yf_job geometries[] = {
    {.dst = {.width = WIDTH, .height = HEIGHT}},
    {.dst = {.width = 31, .height = 9}},
    {.dst = {.width = 100, .height = 40}, .filter = YF_FILTER_LINEAR},
    {.dst = {.width = 40, .height = 30}, .filter = YF_FILTER_LANCZOS_AA},
    {.dst = {.width = HEIGHT, .height = WIDTH}, .src.orientation = YF_TURN_90},
    {.dst = {.width = 32, .height = 32}, .crop = {-3, 2, 50, 15, 1}, .fit = YF_FIT_LETTERBOX},
    {.dst = {.width = 60, .height = 30}, .warp = {{1.1, 0.2, -3, -0.1, 0.9, 2}, YF_DST_TO_SRC}},
    {.dst = {.width = 60, .height = 30},
     .warp = {{1.1, 0.2, -3, -0.1, 0.9, 2, 0.001, 0, 1}, YF_DST_TO_SRC},
     .filter = YF_FILTER_CUBIC},
};

static double largest_code(const yf_image *image) { return highest_code(format_of(image->format)); }

static yf_image noise_with_opacity(yf_format format)
{
    yf_image image = new_image(format, WIDTH, HEIGHT);
    image.alpha = YF_ALPHA_OPACITY;
    return image;
}

static yf_image convert_as(yf_job job, yf_image src, yf_format format)
{
    src.orientation = job.src.orientation;
    job.src = src;
    job.dst = new_image(format, job.dst.width, job.dst.height);
    return convert(job);
}

static void assert_colors_within(const yf_image *a, const yf_image *b, double slack)
{
    for (int c = 0; c < 3 && has_component(format_of(a->format), c); c++)
        for (int y = 0; y < sample_count(a, c, 1); y++)
            for (int x = 0; x < sample_count(a, c, 0); x++)
                assert_float_equal(get_sample(a, c, x, y), get_sample(b, c, x, y), slack);
}

static void the_background_setting_says_what_lies_behind(NO_STATE)
{
    static const struct {
        yf_alpha alpha;
        yf_background background;
        double wanted[3];
    } cases[] = {
        {YF_ALPHA_OPACITY, YF_BACKGROUND_AUTO, {244, 224, 214}},
        {YF_ALPHA_OPACITY, YF_BACKGROUND_NONE, {200, 100, 50}},
        {YF_ALPHA_OPACITY, YF_BACKGROUND_COLOR, {48, 60, 90}},
        {YF_ALPHA_UNKNOWN, YF_BACKGROUND_AUTO, {200, 100, 50}},
        {YF_ALPHA_UNKNOWN, YF_BACKGROUND_COLOR, {48, 60, 90}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        yf_job job = {new_image(YF_FORMAT_BGRA, WIDTH, HEIGHT),
                      new_image(YF_FORMAT_RGB0, WIDTH, HEIGHT), .background = cases[i].background};
        for (int c = 0; c < 3 && job.background == YF_BACKGROUND_COLOR; c++)
            job.background_color[c] = (float[]){10, 50, 100}[c];
        job.src.alpha = cases[i].alpha;
        fill_color(&job.src, 200, 100, 50);
        fill_component(&job.src, ALPHA, VALUES(51));
        convert(job);
        assert_color(&job.dst, (value_list){cases[i].wanted, 3}, 0);

        job.dst = new_image(YF_FORMAT_RGBA, WIDTH, HEIGHT); /* which keeps it, whatever is set */
        convert(job);
        assert_color(&job.dst, VALUES(200, 100, 50, 51), 0);
    }
}

static yf_image composite(const yf_image *src, const float background[3])
{
    const yf_image flat = new_image(YF_FORMAT_RGB_HWC_F32, src->width, src->height);
    for (int y = 0; y < src->height; y++) {
        for (int x = 0; x < src->width; x++) {
            const double alpha = get_sample(src, ALPHA, x, y) / largest_code(src);
            for (int c = 0; c < 3; c++)
                set_sample(&flat, c, x, y,
                           alpha * get_sample(src, c, x, y) / largest_code(src) +
                               (1 - alpha) * background[c] / 255);
        }
    }
    return flat;
}

static void laying_over_equals_compositing_first(NO_STATE)
{
    static const yf_format formats[] = {YF_FORMAT_BGR24, YF_FORMAT_NV12, YF_FORMAT_GRAY,
                                        YF_FORMAT_RGB_CHW_F32};
    for (size_t i = 0; i < COUNT(geometries) * COUNT(formats); i++, free_blocks()) {
        const yf_format format = formats[i % COUNT(formats)];
        const yf_image src =
            noise_with_opacity(translucent_formats[i % COUNT(translucent_formats)]);
        yf_job job = geometries[i / COUNT(formats)];
        job.pad[0] = 90;
        job.background = YF_BACKGROUND_COLOR;
        job.background_color[1] = 200;
        job.background_color[2] = 30;
        const yf_image fused = convert_as(job, src, format);
        const yf_image in_steps = convert_as(job, composite(&src, job.background_color), format);
        assert_colors_within(&fused, &in_steps, is_float(format_of(format)) ? 1e-4 : 1);
    }
}

/* Red stripes on clear green: all that shows must be red. */
static void color_under_clear_pixels_does_not_bleed(NO_STATE)
{
    for (size_t i = 0; i < COUNT(geometries); i++, free_blocks()) {
        const yf_image src =
            noise_with_opacity(translucent_formats[i % COUNT(translucent_formats)]);
        const double top = largest_code(&src);
        fill_component(&src, 0, VALUES(top, top, 0, 0, 0));
        fill_component(&src, 1, VALUES(0, 0, top, top, top));
        fill_component(&src, 2, VALUES(0));
        fill_component(&src, ALPHA, VALUES(top, top, 0, 0, 0));
        yf_job job = geometries[i];
        job.pad[0] = 255;
        const yf_image dst = convert_as(job, src, YF_FORMAT_RGBA);
        for (int y = 0; y < dst.height; y++)
            for (int x = 0; x < dst.width; x++)
                if (get_sample(&dst, ALPHA, x, y) > 0)
                    assert_true(get_sample(&dst, 0, x, y) == 255 && get_sample(&dst, 1, x, y) == 0);
    }
}

static void a_copy_keeps_the_color_under_clear_pixels(NO_STATE)
{
    const yf_image src = noise_with_opacity(YF_FORMAT_ARGB);
    fill_component(&src, ALPHA, VALUES(0, 1, 255));
    const yf_image dst = convert_as(geometries[0], src, YF_FORMAT_BGRA);
    assert_same_samples(&src, &dst);
    assert_component(&dst, ALPHA, VALUES(0, 1, 255), 0);
}

static void an_opaque_source_needs_no_blending(NO_STATE)
{
    for (size_t i = 0; i < COUNT(geometries); i++, free_blocks()) {
        yf_image src = new_image(YF_FORMAT_RGBA, WIDTH, HEIGHT);
        fill_component(&src, ALPHA, VALUES(255));
        const yf_image dropped = convert_as(geometries[i], src, YF_FORMAT_RGB24);
        src.alpha = YF_ALPHA_OPACITY;
        const yf_image blended = convert_as(geometries[i], src, YF_FORMAT_RGB24);
        assert_colors_within(&blended, &dropped, 1);
        src.is_opaque = 1;
        const yf_image promised = convert_as(geometries[i], src, YF_FORMAT_RGB24);
        assert_same_samples(&promised, &dropped);
    }
}

static void items_are_laid_over_white(NO_STATE)
{
    const yf_image frames[] = {noise_with_opacity(YF_FORMAT_RGBA),
                               new_image(YF_FORMAT_RGBA, WIDTH, HEIGHT)};
    fill_component(&frames[0], ALPHA, VALUES(0));
    const item_call call = new_item_call((yf_job){.dst = bare_image(YF_FORMAT_RGB24, 16, 16)},
                                         YF_ITEM_BOX, 2, frames, 2);
    for (int i = 0; i < 2; i++) {
        item_values(&call, i)[2] = 40;
        item_values(&call, i)[3] = 20;
        *item_integer(call.items.frame, i) = i;
    }
    check_items(&call);
    const yf_image clear = item_slot(&call, 0);
    assert_color(&clear, VALUES(255, 255, 255), 0);
}

static void completing_carries_alpha_to_a_destination_that_holds_it(NO_STATE)
{
    for (int holds = 0; holds < 2; holds++) {
        yf_job job = {noise_with_opacity(YF_FORMAT_RGBA),
                      {holds ? YF_FORMAT_BGRA : YF_FORMAT_BGR0}};
        assert_int_equal(yf_job_complete(&job, NULL), YF_OK);
        assert_int_equal(job.dst.alpha, holds ? YF_ALPHA_OPACITY : YF_ALPHA_UNKNOWN);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(the_background_setting_says_what_lies_behind),
        TEST(laying_over_equals_compositing_first),
        TEST(color_under_clear_pixels_does_not_bleed),
        TEST(a_copy_keeps_the_color_under_clear_pixels),
        TEST(an_opaque_source_needs_no_blending),
        TEST(items_are_laid_over_white),
        TEST(completing_carries_alpha_to_a_destination_that_holds_it),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
