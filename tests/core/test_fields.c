/* Known values of deinterlacing. The random jobs and items have it too. */
#include <string.h>

#include "support/items.h"

/* A column of 8 rows, whose even ones hold ten times their number, and the odd ones 100 more. */
static yf_image combed(yf_fields fields)
{
    yf_image frame = new_image(YF_FORMAT_GRAY, 1, 8);
    fill_component(&frame, 0, VALUES(0, 110, 20, 130, 40, 150, 60, 170));
    frame.fields = fields;
    return frame;
}

#define WOVEN VALUES(0, 110, 20, 130, 40, 150, 60, 170)
#define TOP VALUES(0, 10, 20, 30, 40, 50, 60, 60)
#define BOTTOM VALUES(110, 110, 120, 130, 140, 150, 160, 170)

static void assert_gives(yf_job job, int width, int height, value_list wanted)
{
    job.dst.format = YF_FORMAT_GRAY;
    job.dst.width = width;
    job.dst.height = height;
    job.filter = YF_FILTER_LINEAR;
    allocate_image(&job.dst, (image_layout){0}, NULL);
    convert(job);
    assert_component(&job.dst, 0, wanted, 0);
}

static void each_field_lies_at_its_true_position(NO_STATE)
{
    const yf_image tff = combed(YF_TOP_FIELD_FIRST), bff = combed(YF_BOTTOM_FIELD_FIRST);
    assert_gives((yf_job){tff, .deinterlace = YF_DEINTERLACE_FIRST}, 1, 8, TOP);
    assert_gives((yf_job){tff, .deinterlace = YF_DEINTERLACE_SECOND}, 1, 8, BOTTOM);
    assert_gives((yf_job){bff, .deinterlace = YF_DEINTERLACE_FIRST}, 1, 8, BOTTOM);
    assert_gives((yf_job){bff, .deinterlace = YF_DEINTERLACE_SECOND}, 1, 8, TOP);
    assert_gives(
        (yf_job){tff, .crop = yf_make_rect(0, 3, 1, 1), .deinterlace = YF_DEINTERLACE_FIRST}, 1, 1,
        VALUES(30));
    assert_gives((yf_job){tff, .flip = YF_FLIP_VERTICAL, .deinterlace = YF_DEINTERLACE_FIRST}, 1, 8,
                 VALUES(60, 60, 50, 40, 30, 20, 10, 0));
}

static void auto_takes_the_first_field_only_where_rows_would_mix(NO_STATE)
{
    const yf_image frame = combed(YF_TOP_FIELD_FIRST);
    const yf_warp same = {{1, 0, 0, 0, 1}, YF_DST_TO_SRC, YF_BORDER_REPLICATE};
    const value_list blended = VALUES(55, 75, 95, 115), halved = VALUES(5, 25, 45, 60);
    assert_gives((yf_job){frame}, 1, 4, halved);
    assert_gives((yf_job){frame, .warp = same}, 1, 8, TOP);
    assert_gives((yf_job){frame}, 1, 8, WOVEN);
    assert_gives((yf_job){frame, .crop = yf_make_rect(0, 1, 1, 2)}, 2, 2, VALUES(110, 110, 20, 20));
    assert_gives((yf_job){frame, .deinterlace = YF_DEINTERLACE_OFF}, 1, 4, blended);
    assert_gives((yf_job){frame, .dst.fields = YF_TOP_FIELD_FIRST}, 1, 4, blended);

    yf_image turned = frame;
    turned.orientation = YF_TURN_270;
    assert_gives((yf_job){turned}, 4, 1, halved);
    assert_gives((yf_job){turned}, 8, 3, WOVEN);
}

static void a_progressive_frame_is_never_deinterlaced(NO_STATE)
{
    yf_image frame = combed(YF_PROGRESSIVE);
    for (yf_deinterlace how = 0; how <= YF_DEINTERLACE_BOTH; how++) {
        frame.field = how % 3;
        assert_gives((yf_job){frame, .deinterlace = how}, 1, 8, WOVEN);
    }
}

static void both_needs_an_image_that_is_one_field(NO_STATE)
{
    yf_job job = {combed(YF_TOP_FIELD_FIRST), bare_image(YF_FORMAT_GRAY, 1, 8),
                  .deinterlace = YF_DEINTERLACE_BOTH};
    yf_error error;
    assert_int_equal(yf_job_transform(&job, &(yf_transform){0}, &error), YF_ERROR_INVALID);
    assert_contains(error.message, "both_fields");
    job.src.field = YF_SECOND_FIELD;
    assert_gives(job, 1, 8, BOTTOM);
}

/* Chroma row c lies at row 2c + 0.5 of the frame, in either field. */
static void chroma_comes_from_the_same_field(NO_STATE)
{
    yf_job job = {new_image(YF_FORMAT_NV12, 2, 8), new_image(YF_FORMAT_YUV444P, 1, 8),
                  .filter = YF_FILTER_LINEAR, .deinterlace = YF_DEINTERLACE_FIRST};
    fill_component(&job.src, 1, VALUES(40, 160, 120, 240));
    job.src.fields = YF_TOP_FIELD_FIRST;
    convert(job);
    assert_component(&job.dst, 1, VALUES(40, 50, 70, 90, 110, 120, 120, 120), 0);
    job.src.fields = YF_BOTTOM_FIELD_FIRST;
    convert(job);
    assert_component(&job.dst, 1, VALUES(160, 160, 160, 170, 190, 210, 230, 240), 0);
    job.dst = new_image(YF_FORMAT_YUV420P, 2, 8);
    convert(job);
    assert_component(&job.dst, 1, VALUES(160, 160, 200, 240), 0);
}

static void low_frames_stay_within_their_planes(NO_STATE)
{
    for (int i = 0; i < 4 * 10; i++, free_blocks()) {
        const image_layout bare = {.placement.bare_edge = BARE_END};
        yf_job job = {new_image_in(bare, YF_FORMAT_NV12, 16, 1 + i / 4),
                      new_image(i & 1 ? YF_FORMAT_NV12 : YF_FORMAT_RGB24, 16, 12),
                      .chroma = i / 2 % 2, .deinterlace = YF_DEINTERLACE_SECOND};
        job.src.fields = YF_TOP_FIELD_FIRST;
        convert(job);
    }
}

static void an_item_is_deinterlaced_even_at_its_own_size(NO_STATE)
{
    yf_image frames[2] = {combed(YF_TOP_FIELD_FIRST), combed(YF_TOP_FIELD_FIRST)};
    frames[1].field = YF_SECOND_FIELD;
    const yf_job job = {.dst = bare_image(YF_FORMAT_GRAY, 1, 8), .filter = YF_FILTER_LINEAR};
    const item_call call = new_item_call(job, YF_ITEM_BOX, 2, frames, 2);
    for (int i = 0; i < 2; i++) {
        memcpy(item_values(&call, i), (float[]){0, 0, 1, 8}, sizeof(float[4]));
        *item_integer(call.items.frame, i) = i;
    }
    *item_integer(call.items.count, 0) = 2;
    check_items(&call);
    const yf_image slots[2] = {item_slot(&call, 0), item_slot(&call, 1)};
    assert_component(&slots[0], 0, TOP, 0);
    assert_component(&slots[1], 0, BOTTOM, 0);
}

static void a_deinterlaced_result_is_completed_as_progressive(NO_STATE)
{
    for (yf_deinterlace how = 0; how <= YF_DEINTERLACE_SECOND; how++) {
        yf_job job = {bare_image(YF_FORMAT_NV12, 8, 8), {YF_FORMAT_NV12}, .deinterlace = how};
        job.src.fields = YF_BOTTOM_FIELD_FIRST;
        assert_int_equal(yf_job_complete(&job, NULL), YF_OK);
        assert_int_equal(job.dst.fields,
                         how >= YF_DEINTERLACE_FIRST ? YF_PROGRESSIVE : YF_BOTTOM_FIELD_FIRST);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(each_field_lies_at_its_true_position),
        TEST(auto_takes_the_first_field_only_where_rows_would_mix),
        TEST(a_progressive_frame_is_never_deinterlaced),
        TEST(both_needs_an_image_that_is_one_field),
        TEST(chroma_comes_from_the_same_field),
        TEST(low_frames_stay_within_their_planes),
        TEST(an_item_is_deinterlaced_even_at_its_own_size),
        TEST(a_deinterlaced_result_is_completed_as_progressive),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
