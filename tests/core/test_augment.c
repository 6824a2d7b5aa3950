/* Known values of flips and colour matrices. The random jobs and items have both too. */
#include <math.h>
#include <string.h>

#include "support/items.h"

static yf_image counting_frame(void)
{
    const yf_image frame = new_image(YF_FORMAT_GRAY, 4, 2);
    fill_component(&frame, 0, VALUES(1, 2, 3, 4, 5, 6, 7, 8));
    return frame;
}

static void a_flip_mirrors_the_crop_and_leaves_the_padding(NO_STATE)
{
    const value_list wanted[] = {VALUES(1, 2, 0, 5, 6, 0), VALUES(2, 1, 0, 6, 5, 0),
                                 VALUES(5, 6, 0, 1, 2, 0), VALUES(6, 5, 0, 2, 1, 0)};
    for (yf_flip flip = YF_FLIP_NONE; flip <= YF_FLIP_BOTH; flip++) {
        const yf_image dst =
            convert((yf_job){counting_frame(), new_image(YF_FORMAT_GRAY, 3, 2),
                             yf_make_rect(0, 0, 2, 2), YF_FIT_LETTERBOX, .flip = flip});
        assert_component(&dst, 0, wanted[flip], 0);
    }
}

static void boxes_map_back_through_a_flip(NO_STATE)
{
    const yf_job job = {bare_image(YF_FORMAT_GRAY, 100, 50), bare_image(YF_FORMAT_GRAY, 20, 10),
                        yf_make_rect(10, 20, 40, 20), .flip = YF_FLIP_HORIZONTAL};
    yf_transform transform;
    assert_int_equal(yf_job_transform(&job, &transform, NULL), YF_OK);
    const yf_box box = yf_box_to_src(&transform, (yf_box){0, 0, 5, 5});
    assert_true(box.x0 == 40 && box.y0 == 20 && box.x1 == 50 && box.y1 == 30);
    assert_true(yf_point_to_dst(&transform, (yf_point){10, 20}).x == 20);
}

static void assert_adjusted(yf_adjustment what, double amount, value_list wanted)
{
    yf_job job = {new_image(YF_FORMAT_BGR24, 1, 1), new_image(YF_FORMAT_RGB24, 1, 1)};
    fill_color(&job.src, 200, 100, 0);
    yf_color_adjust(job.color, what, amount);
    convert(job);
    assert_color(&job.dst, wanted, 0.51);
}

static void each_adjustment_gives_its_known_colour(NO_STATE)
{
    assert_adjusted(YF_ADJUST_BRIGHTNESS, 1.5, VALUES(255, 150, 0));
    assert_adjusted(YF_ADJUST_BRIGHTNESS, 0, VALUES(0, 0, 0)); /* though zeros mean no matrix */
    assert_adjusted(YF_ADJUST_CONTRAST, 0.5, VALUES(163.75, 113.75, 63.75));
    assert_adjusted(YF_ADJUST_SATURATION, 0, VALUES(118.5, 118.5, 118.5));
    assert_adjusted(YF_ADJUST_HUE, 1.0 / 3, VALUES(0, 200, 100));
    assert_adjusted(YF_ADJUST_HUE, -0.5, VALUES(0, 100, 200));
}

static void adjustments_follow_each_other_with_no_clip_between(NO_STATE)
{
    yf_job job = {new_image(YF_FORMAT_RGB24, 1, 1), new_image(YF_FORMAT_RGB24, 1, 1)};
    fill_color(&job.src, 200, 100, 0);
    yf_color_adjust(job.color, YF_ADJUST_BRIGHTNESS, 2);
    yf_color_adjust(job.color, YF_ADJUST_CONTRAST, 0.25);
    convert(job);
    assert_color(&job.dst, VALUES(195.6, 145.6, 95.6), 0.5);
}

static void padding_and_backgrounds_keep_their_colour(NO_STATE)
{
    yf_job job = {new_image(YF_FORMAT_RGBA, 2, 1), new_image(YF_FORMAT_RGB24, 3, 1),
                  .placed = yf_make_rect(0, 0, 2, 1), .pad = {9, 9, 9},
                  .color = {{-1, 0, 0, 1}, {0, -1, 0, 1}, {0, 0, -1, 1}}};
    job.src.alpha = YF_ALPHA_OPACITY;
    fill_color(&job.src, 55, 55, 55);
    fill_component(&job.src, ALPHA, VALUES(255, 0));
    convert(job);
    assert_component(&job.dst, 1, VALUES(200, 255, 9), 0);
}

static void each_item_has_its_own_flip_and_colour(NO_STATE)
{
    static const int32_t flips[] = {YF_FLIP_HORIZONTAL, YF_FLIP_NONE, 4, YF_FLIP_NONE, 0};
    static const float colors[][3][4] = {
        {{2}, {2}, {2}}, {{0}}, {{1}, {1}, {1}}, {{1}, {1}, {NAN}}, {{1}, {1}, {17}}};
    const yf_image frame = counting_frame();
    item_call call = new_item_call((yf_job){.dst = {YF_FORMAT_GRAY, 2, 1}, .pad = {9, 9, 9}},
                                   YF_ITEM_BOX, 5, &frame, 1);
    call.items.flip.data = new_block_of(flips, sizeof flips, (block_placement){BARE_END});
    call.items.color.data = new_block_of(colors, sizeof colors, (block_placement){BARE_END});
    for (int i = 0; i < 5; i++)
        memcpy(item_values(&call, i), (float[]){1, 0, 3, 1}, 4 * sizeof(float));
    check_items(&call);
    const yf_image slots = yf_image_packed(YF_FORMAT_GRAY, 10, 1, call.job.dst.planes[0].data);
    assert_component(&slots, 0, VALUES(6, 4, 0, 0, 9, 9, 9, 9, 9, 9), 0);
}

static void bad_flips_and_colours_are_named(NO_STATE)
{
    const yf_image gray = bare_image(YF_FORMAT_GRAY, 2, 2), uv = bare_image(YF_FORMAT_UV, 2, 2);
    yf_job unknown = {gray, gray};
    yf_color_adjust(unknown.color, YF_ADJUST_HUE + 1, 1);
    const struct {
        yf_job job;
        const char *words;
    } cases[] = {
        {{gray, gray, .flip = 4}, "flip is 4"},
        {{gray, gray, .warp = {{1, 0, 0, 0, 1}, YF_SRC_TO_DST}, .flip = 1},
         "a warp takes its place"},
        {{gray, gray, .color = {{1}, {0, 0, -17}}}, "color[1][2] is -17"},
        {{uv, uv, .color = {{1}}}, "a two-channel plane"},
        {unknown, "color[0][0] is"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        yf_error error;
        assert_int_equal(yf_job_transform(&cases[i].job, &(yf_transform){0}, &error),
                         YF_ERROR_INVALID);
        assert_contains(error.message, cases[i].words);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_flip_mirrors_the_crop_and_leaves_the_padding),
        TEST(boxes_map_back_through_a_flip),
        TEST(each_adjustment_gives_its_known_colour),
        TEST(adjustments_follow_each_other_with_no_clip_between),
        TEST(padding_and_backgrounds_keep_their_colour),
        TEST(each_item_has_its_own_flip_and_colour),
        TEST(bad_flips_and_colours_are_named),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
