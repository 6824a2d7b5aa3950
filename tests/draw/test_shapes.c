/* Known values of each shape, and drawings that are large enough to reach the seams of the work. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "drawings.h"
#include "support/random.h"

static yf_image filled(yf_format format, int width, int height, value_list color)
{
    const yf_image image = new_image(format, width, height);
    for (int c = 0; c < color.count; c++)
        fill_component(&image, c, VALUES(color.at[c]));
    return image;
}

/* Draws on one frame, at the boxes listed. */
static void draw_at(const yf_image *frame, yf_drawing drawing, value_list edges)
{
    float boxes[16];
    for (int i = 0; i < edges.count; i++)
        boxes[i] = (float)edges.at[i];
    drawing.frames = frame;
    drawing.frame_count = 1;
    drawing.capacity = edges.count / 4;
    drawing.boxes = new_column(boxes, edges.count * sizeof *boxes, false);
    check_drawing(&drawing);
}

/* ---- Painting ---- */

static void an_outline_lies_inside_its_box_and_closes_at_the_frame(NO_STATE)
{
    const yf_image frame = filled(YF_FORMAT_GRAY, 6, 5, VALUES(0));
    draw_at(&frame, (yf_drawing){.color = 0x090909, .thickness = 1}, VALUES(0.5, 0.4, 99, 3.5));
    assert_component(&frame, 0,
                     VALUES(0, 9, 9, 9, 9, 9, 0, 9, 0, 0, 0, 9, 0, 9, 0, 0, 0, 9, 0, 9, 9, 9, 9, 9,
                            0, 0, 0, 0, 0, 0),
                     0);
}

static void a_colour_goes_by_the_frames_tags(NO_STATE)
{
    const yf_drawing magenta = {.shape = YF_SHAPE_FILL, .color = 0xbf00bf};
    const yf_image nv12 = new_image(YF_FORMAT_NV12, 5, 3), bgr = new_image(YF_FORMAT_BGR24, 2, 2);
    draw_at(&nv12, magenta, VALUES(0, 0, 5, 3));
    assert_color(&nv12, VALUES(63, 193, 204), 0);
    draw_at(&bgr, magenta, VALUES(0, 0, 2, 2));
    assert_color(&bgr, VALUES(191, 0, 191), 0);

    const yf_image tensor = new_image(YF_FORMAT_RGB_CHW_F32, 2, 2);
    fill_color(&tensor, NAN, INFINITY, 0); /* an opaque colour takes nothing from what was there */
    draw_at(&tensor,
            (yf_drawing){.shape = YF_SHAPE_FILL,
                         .color = 0xff0000,
                         .normalize = {.mean = {0.5F, 0.5F, 0.25F}, .std = {0.5F, 0.5F, 0.5F}}},
            VALUES(0, 0, 2, 2));
    assert_color(&tensor, VALUES(1, -1, -0.5), 1e-6);
}

/* ITU-R BT.2408 puts it at 58% of PQ and 75% of HLG. */
static void white_on_hdr_is_the_reference_white(NO_STATE)
{
    for (yf_transfer transfer = YF_TRANSFER_PQ; transfer <= YF_TRANSFER_HLG; transfer++) {
        yf_image frame = new_image(YF_FORMAT_P010, 2, 2);
        frame.transfer = transfer;
        draw_at(&frame, (yf_drawing){.shape = YF_SHAPE_FILL, .color = 0xffffff},
                VALUES(0, 0, 2, 2));
        assert_color(&frame, VALUES(transfer == YF_TRANSFER_PQ ? 573 : 721, 512, 512), 0);
    }
}

static void drawing_on_yuv_equals_drawing_on_rgb_and_converting(NO_STATE)
{
    for (yf_siting siting = YF_SITING_LEFT; siting <= YF_SITING_TOPLEFT; siting++) {
        const yf_image rgb = filled(YF_FORMAT_RGB24, 21, 14, VALUES(0, 0, 0));
        yf_image yuv = filled(YF_FORMAT_YUV420P, 21, 14, VALUES(16, 128, 128));
        yf_image converted = new_image(YF_FORMAT_YUV420P, 21, 14);
        yuv.siting = converted.siting = siting;
        const yf_drawing red = {.color = 0xff0000, .thickness = 3};
        draw_at(&rgb, red, VALUES(3, 2, 21, 13));
        draw_at(&yuv, red, VALUES(3, 2, 21, 13));
        convert((yf_job){rgb, converted});
        for (int i = 0; i < 11 * 7; i++)
            assert_true(fabs(get_sample(&yuv, 2, i % 11, i / 11) -
                             get_sample(&converted, 2, i % 11, i / 11)) <= 1);
    }
}

static void a_later_shape_lies_over_an_earlier_one(NO_STATE)
{
    const yf_image frame = filled(YF_FORMAT_GRAY, 4, 1, VALUES(0));
    draw_at(&frame,
            (yf_drawing){.shape = YF_SHAPE_FILL,
                         .opacity = 0.5F,
                         .colors = COLUMN(uint32_t, 0xc8c8c8, 0x282828)},
            VALUES(0, 0, 2, 1, 1, 0, 3, 1));
    assert_component(&frame, 0, VALUES(100, 70, 20, 0), 0);
}

static void a_clear_frame_takes_the_colour_at_full_strength(NO_STATE)
{
    yf_image frame = filled(YF_FORMAT_RGBA, 1, 1, VALUES(0, 255, 0, 0));
    frame.alpha = YF_ALPHA_OPACITY;
    draw_at(&frame, (yf_drawing){.shape = YF_SHAPE_FILL, .color = 0xff0000, .opacity = 0.2F},
            VALUES(0, 0, 1, 1));
    assert_color(&frame, VALUES(255, 0, 0, 51), 0);
}

static yf_image gray_picture(int width, int height, value_list grays, value_list alphas)
{
    const yf_image picture = new_image(YF_FORMAT_RGBA, width, height);
    for (int c = 0; c < 4; c++)
        fill_component(&picture, c, c == ALPHA ? alphas : grays);
    return picture;
}

static void a_picture_stands_upright_on_a_turned_frame(NO_STATE)
{
    yf_image frame = filled(YF_FORMAT_GRAY, 3, 2, VALUES(0));
    frame.orientation = YF_TURN_90;
    draw_at(&frame,
            (yf_drawing){.shape = YF_SHAPE_PICTURE,
                         .picture = gray_picture(2, 3, VALUES(4, 1, 5, 2, 6, 3), VALUES(255))},
            VALUES(0, 0, 9, 9));
    assert_component(&frame, 0, VALUES(1, 2, 3, 4, 5, 6), 0);
}

static void a_label_sits_above_its_box_and_stays_in_the_frame(NO_STATE)
{
    const yf_image frame = filled(YF_FORMAT_GRAY, 5, 3, VALUES(0));
    draw_at(&frame,
            (yf_drawing){.shape = YF_SHAPE_LABEL,
                         .color = 0x070707,
                         .picture = gray_picture(2, 1, VALUES(9), VALUES(255, 0))},
            VALUES(1, 2, 3, 3, 4, 0, 5, 3));
    assert_component(&frame, 0, VALUES(0, 0, 0, 9, 7, 0, 9, 7, 0, 0, 0, 0, 0, 0, 0), 0);
}

/* ---- Hiding ---- */

static void pixelation_gives_each_cell_its_mean(NO_STATE)
{
    const yf_image frame = new_image(YF_FORMAT_GRAY, 10, 1);
    fill_component(&frame, 0, VALUES(1, 0, 10, 20, 50, 100, 100, 200, 0, 2));
    draw_at(&frame, (yf_drawing){.shape = YF_SHAPE_PIXELATE}, VALUES(1.9, 0, 8.1, 0.1));
    assert_component(&frame, 0, VALUES(1, 20, 20, 20, 20, 100, 100, 100, 100, 2), 0);
}

/* Whatever the region's size, nothing but 36 means is left to recover a face from. */
static void a_blur_keeps_nothing_but_the_means_of_its_cells(NO_STATE)
{
    for (int cell = 4; cell <= 64; cell *= 4) {
        const int side = 6 * cell;
        const yf_image face = new_image(YF_FORMAT_GRAY, side, side);
        const yf_image scrambled = new_image(YF_FORMAT_GRAY, side, side);
        for (int i = 0; i < side * side; i++) {
            const int x = i % side, y = i / side, mask = cell - 1;
            set_sample(&scrambled, 0, (x & ~mask) | (y & mask), (y & ~mask) | (~x & mask),
                       get_sample(&face, 0, x, y));
        }
        draw_at(&face, (yf_drawing){.shape = YF_SHAPE_BLUR}, VALUES(0, 0, side, side));
        draw_at(&scrambled, (yf_drawing){.shape = YF_SHAPE_BLUR}, VALUES(0, 0, side, side));
        assert_same_samples(&face, &scrambled);
    }
}

static void a_small_region_does_not_sharpen_a_large_one(NO_STATE)
{
    const yf_image alone = new_image(YF_FORMAT_GRAY, 96, 96),
                   both = new_image(YF_FORMAT_GRAY, 96, 96);
    convert((yf_job){alone, both});
    draw_at(&alone, (yf_drawing){.shape = YF_SHAPE_BLUR}, VALUES(0, 0, 96, 96));
    draw_at(&both, (yf_drawing){.shape = YF_SHAPE_BLUR},
            VALUES(9, 9, 40, 30, -INFINITY, 0, INFINITY, 1e9, 50, 50, 90, 80));
    assert_same_samples(&alone, &both);
}

/* ---- Seams ---- */

static void shapes_cross_tiles_and_bands(NO_STATE)
{
    const yf_image picture = new_image(YF_FORMAT_BGRA, 80, 70);
    for (yf_shape_kind shape = 0; shape <= YF_SHAPE_PIXELATE; shape++) {
        yf_image frame = new_image(YF_FORMAT_NV12, 331, 263);
        frame.siting = YF_SITING_TOPLEFT;
        yf_drawing drawing = {&frame, .frame_count = 1, .capacity = 12,
                              .boxes = new_boxes(12, &frame, 200, false), .shape = shape};
        if (shape == YF_SHAPE_PICTURE || shape == YF_SHAPE_LABEL)
            drawing.picture = picture;
        check_drawing(&drawing);
    }
}

/* The largest tiles are used only where there are hundreds of them. */
static void many_frames_share_many_boxes(NO_STATE)
{
    enum { FRAMES = 270, BOXES = 3 * FRAMES };
    static yf_image frames[FRAMES];
    int32_t frame_of[BOXES];
    for (int i = 0; i < FRAMES; i++)
        frames[i] = new_packed_image(YF_FORMAT_NV12, 270, i % 100 ? 4 : 270);
    for (int i = 0; i < BOXES; i++)
        frame_of[i] = one_in(8) ? random_int(0, FRAMES - 1) : i / 3;
    for (int i = 0; i < 8; i++) {
        const bool on_host = i & 1;
        yf_drawing drawing = {frames, .frame_count = FRAMES, .capacity = BOXES,
                              .boxes = new_boxes(BOXES, &frames[i / 2 % 2], 150, on_host),
                              .shape = i & 4 ? YF_SHAPE_BLUR : YF_SHAPE_OUTLINE};
        if (i & 2)
            drawing.frame = new_column(frame_of, sizeof frame_of, on_host);
        check_drawing(&drawing);
    }
}

static void hundreds_of_shapes_keep_their_order(NO_STATE)
{
    enum { BOXES = 700 };
    uint32_t colors[BOXES];
    random_bytes(colors, sizeof colors);
    for (int on_host = 0; on_host < 2; on_host++) {
        const yf_image frame = new_image(YF_FORMAT_NV12, 40, 30);
        check_drawing(&(yf_drawing){&frame, .frame_count = 1, .capacity = BOXES,
                                    .boxes = new_boxes(BOXES, &frame, 12, on_host),
                                    .colors = new_column(colors, sizeof colors, on_host)});
    }
}

/* The last box has more rivals than are listed, and they leave it some samples. */
static void a_region_has_hundreds_of_rivals(NO_STATE)
{
    enum { BOXES = 600 };
    float boxes[BOXES][4];
    for (int i = 0; i < BOXES - 1; i++)
        memcpy(boxes[i], (float[]){0, (float)(i % 3 * 6), 40, (float)(i % 3 * 6 + 2)}, 16);
    memcpy(boxes[BOXES - 1], (float[]){3, 0, 33, 20}, 16);
    const yf_image frame = new_image(YF_FORMAT_NV12, 40, 20);
    check_drawing(&(yf_drawing){&frame, .frame_count = 1, .capacity = BOXES,
                                .boxes = new_column(boxes, sizeof boxes, false),
                                .shape = YF_SHAPE_BLUR});
}

static void the_longest_sides_are_reached(NO_STATE)
{
    for (int i = 0; i < 4; i++) {
        const yf_image frame =
            new_image(YF_FORMAT_P016, i & 1 ? 2 : YF_MAX_SIDE, i & 1 ? YF_MAX_SIDE : 2);
        draw_at(&frame,
                (yf_drawing){.shape = i & 2 ? YF_SHAPE_BLUR : YF_SHAPE_OUTLINE, .cells = i & 2},
                VALUES(0, 0, 1e9, 1e9));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(an_outline_lies_inside_its_box_and_closes_at_the_frame),
        TEST(a_colour_goes_by_the_frames_tags),
        TEST(white_on_hdr_is_the_reference_white),
        TEST(drawing_on_yuv_equals_drawing_on_rgb_and_converting),
        TEST(a_later_shape_lies_over_an_earlier_one),
        TEST(a_clear_frame_takes_the_colour_at_full_strength),
        TEST(a_picture_stands_upright_on_a_turned_frame),
        TEST(a_label_sits_above_its_box_and_stays_in_the_frame),
        TEST(pixelation_gives_each_cell_its_mean),
        TEST(a_blur_keeps_nothing_but_the_means_of_its_cells),
        TEST(a_small_region_does_not_sharpen_a_large_one),
        TEST(shapes_cross_tiles_and_bands),
        TEST(many_frames_share_many_boxes),
        TEST(hundreds_of_shapes_keep_their_order),
        TEST(a_region_has_hundreds_of_rivals),
        TEST(the_longest_sides_are_reached),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
