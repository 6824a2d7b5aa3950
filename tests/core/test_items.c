/* yf_convert_items: each slot equals its equivalent job, and any bits are safe. */
#include <math.h>
#include <string.h>

#include "support/draw.h"
#include "support/items.h"
#include "support/random.h"
#include "support/reference/geometry.h"
#include "support/reference/reference.h"
#include "support/runs.h"

static const yf_job onto_gray = {.dst = {YF_FORMAT_GRAY, 4, 4}, .pad = {9, 9, 9}};

/* Every second item is `good`, and must stay intact between the bad ones. */
static void assert_all_padding(yf_job job, yf_item_kind kind, const float *good, const float *bad,
                               size_t bad_values)
{
    const int count = value_count(kind), capacity = 2 * (int)bad_values / count + 1;
    const yf_image frame = new_image(YF_FORMAT_GRAY, 8, 8);
    fill_component(&frame, 0, VALUES(1, 2, 0, 0, 0, 0, 0, 0, 3, 4, 0, 0, 0, 0, 0, 0));
    const item_call call = new_item_call(job, kind, capacity, &frame, 1);
    for (int i = 0; i < capacity; i++)
        memcpy(item_values(&call, i), i % 2 ? bad + (ptrdiff_t)(i / 2) * count : good,
               count * sizeof *good);
    check_items(&call);
    for (int i = 0; i < capacity; i++) {
        const yf_image slot = item_slot(&call, i);
        const value_list corner = VALUES(9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 1, 2, 9, 9, 3, 4);
        assert_component(&slot, 0, i % 2 ? VALUES(9) : corner, 0);
    }
}

static void bad_boxes_are_padding(NO_STATE)
{
    static const float good[] = {-2.4F, -1.6F, 1.6F, 2.4F};
    static const float bad[][4] = {
        {0, 0, 0, 0},        {2, 2, 2, 6},
        {6, 6, 2, 2},        {2.6F, 0, 3.4F, 8},
        {NAN, 0, 8, 8},      {0, NAN, 8, 8},
        {0, 0, NAN, 8},      {0, 0, 8, NAN},
        {0, 0, INFINITY, 8}, {-INFINITY, 0, 8, 8},
        {0, 0, 3e38F, 8},    {-65537, 0, 8, 8},
        {0, 0, 8, 65537},    {0, 0, 0x1p32F, 0x1p32F},
        {8, 0, 16, 8},
    };
    assert_all_padding(onto_gray, YF_ITEM_BOX, good, (const float *)bad,
                       sizeof bad / sizeof(float));
}

static void bad_matrices_are_padding(NO_STATE)
{
    static const float good[] = {1, 0, 2, 0, 1, 2, 0, 0, 1};
    static const float affine[][6] = {
        {0, 0, 0, 0, 0, 0},     {1, 2, 0, 2, 4, 0},       {NAN, 0, 0, 0, 1, 0},
        {1, 0, NAN, 0, 1, 0},   {1, 0, 0, 0, 1, NAN},     {1, 0, INFINITY, 0, 1, 0},
        {1e-9F, 0, 0, 0, 1, 0}, {1, 0, 0x1p32F, 0, 1, 0},
    };
    static const float perspective[][9] = {
        {0},
        {1, 0, 0, 0, 1, 0, 1, 1, 0},
        {1, 0, 0, 0, 1, 0, NAN, 0, 1},
        {1, 0, 0, 0, 1, 0, 0, 0, INFINITY},
    };
    assert_all_padding(onto_gray, YF_ITEM_AFFINE, good, (const float *)affine,
                       sizeof affine / sizeof(float));
    assert_all_padding(onto_gray, YF_ITEM_PERSPECTIVE, good, (const float *)perspective,
                       sizeof perspective / sizeof(float));
}

/* Along row 12 of the slot, terms of 1e37 cancel and leave a position that no double can find. The
 * other rows are far outside the frame, and are held to the reference like any. */
static void a_matrix_whose_terms_cancel_is_safe(NO_STATE)
{
    static const float matrix[] = {-1.07801747F,    3.48351692e35F,   66,   0, 0.947557628F, -18,
                                   1.35365432e-42F, -0.000655809126F, -1.5F};
    const yf_image frame = new_image(YF_FORMAT_NV12, 80, 68);
    const yf_job job = {.dst = {YF_FORMAT_RGB_CHW_F16, 21, 17}, .warp.border = YF_BORDER_REPLICATE};
    const item_call call = new_item_call(job, YF_ITEM_PERSPECTIVE, 1, &frame, 1);
    memcpy(item_values(&call, 0), matrix, sizeof matrix);
    check_items(&call);

    const yf_job same = equivalent_job(&call, 0);
    exact_image exact = reference_new(&same, 0, 0);
    for (int i = 0; i < 21 * 17; i++)
        assert_int_equal(exact.is_undefined[0][i], i / 21 == 12);
    reference_free(&exact);
}

/* At (6, 15), x is a tie, and y is so sensitive that a float's rounding would move it off the
 * frame. */
static void a_tie_of_a_nearly_singular_matrix_may_go_either_way(NO_STATE)
{
    static const float matrix[] = {0.15384616F,   5.95711924e-7F,  1.46153843F,
                                   -0.307692319F, 1.59640482e-19F, 24.0769234F};
    const yf_image frame = new_image(YF_FORMAT_GRAY12, 85, 25);
    const yf_job job = {.dst = {YF_FORMAT_RGB_CHW_F16, 24, 33}, .filter = YF_FILTER_NEAREST};
    const item_call call = new_item_call(job, YF_ITEM_AFFINE, 1, &frame, 1);
    memcpy(item_values(&call, 0), matrix, sizeof matrix);
    check_items(&call);
}

static void slots_past_the_count_are_padding(NO_STATE)
{
    static const int32_t counts[] = {5, 0, 3, 6, -1, INT32_MAX, INT32_MIN};
    const yf_image frame = new_image(YF_FORMAT_GRAY, 8, 8);
    fill_component(&frame, 0, VALUES(200));
    const item_call call = new_item_call(onto_gray, YF_ITEM_BOX, 5, &frame, 1);
    for (int i = 0; i < 5; i++)
        memcpy(item_values(&call, i), (float[]){0, 0, 8, 8}, 4 * sizeof(float));
    for (size_t k = 0; k < COUNT(counts); k++) {
        *item_integer(call.items.count, 0) = counts[k];
        check_items(&call);
        for (int i = 0; i < 5; i++) {
            const yf_image slot = item_slot(&call, i);
            assert_component(&slot, 0, VALUES(i < counts[k] ? 200 : 9), 0);
        }
    }
}

static void boxes_map_back_from_a_detectors_input(NO_STATE)
{
    const yf_image frame = new_image(YF_FORMAT_NV12, 1280, 720);
    const yf_job detector = {frame, bare_image(YF_FORMAT_RGB_CHW_F16, 640, 640),
                             .fit = YF_FIT_LETTERBOX};
    yf_transform transform;
    assert_int_equal(yf_job_transform(&detector, &transform, NULL), YF_OK);
    item_call call =
        new_item_call((yf_job){.dst = {YF_FORMAT_RGB24, 20, 30}}, YF_ITEM_BOX, 1, &frame, 1);
    call.items.box_transforms = &transform;
    memcpy(item_values(&call, 0), (float[]){100, 150, 110, 165}, 4 * sizeof(float));
    check_items(&call);
    assert_right(&(yf_job){frame, call.job.dst, .crop = yf_make_rect(200, 20, 20, 30)}, 1);
}

static void the_largest_capacity_works(NO_STATE)
{
    const yf_image frame = new_image(YF_FORMAT_NV12, 256, 256);
    const item_call call = new_item_call((yf_job){.dst = {YF_FORMAT_RGB24, 1, 1}}, YF_ITEM_BOX,
                                         YF_MAX_JOBS, &frame, 1);
    for (int y = 0; y < 256; y++)
        for (int x = 0; x < 256; x++)
            for (int k = 0; k < 4; k++)
                item_values(&call, 256 * y + x)[k] = (float)((k % 2 ? y : x) + (k >= 2));
    run_items(&call);
    take_back();
    assert_right(
        &(yf_job){frame, yf_image_packed(YF_FORMAT_RGB24, 256, 256, call.job.dst.planes[0].data)},
        1);
}

/* ---- Random calls ---- */

typedef struct drawn_call {
    item_call call;
    yf_image frames[MAX_FRAMES];
    yf_transform transforms[MAX_FRAMES];
    bool values_on_host;
} drawn_call;

static void draw_frames(drawn_call *d, yf_format first)
{
    const bool differ = one_in(2);
    for (int i = 0; i < d->call.items.frame_count; i++) {
        const int width = random_int(1, 150), height = random_int(1, 150);
        yf_image *frame = &d->frames[i];
        *frame = draw_image(i && differ ? draw_format_for(first) : first, width, height);
        if (differ)
            draw_source_tags(frame);
        allocate_image(frame, draw_layout(d->values_on_host), NULL);

        const yf_job detector = {*frame, draw_image(first, 96, 96),
                                 .fit = random_int(0, YF_FIT_TRANSFORMERS)};
        assert_int_equal(yf_job_transform(&detector, &d->transforms[i], NULL), YF_OK);
    }
}

/* Slots with a pitch, a gap between them, and either order. */
static void spread_slots(item_call *call)
{
    yf_image *dst = &call->job.dst;
    const int64_t pitch = 2 * (row_bytes(dst, 0) + random_int(1, 8));
    const int64_t stride = 3 * pitch * dst->height + random_int(0, 9);
    uint8_t *first = new_block(call->items.capacity * stride, (block_placement){0});
    call->items.dst_stride = one_in(2) ? -stride : stride;
    if (call->items.dst_stride < 0)
        first += (call->items.capacity - 1) * stride;
    const yf_image surface =
        yf_image_surface(dst->format, dst->width, dst->height, first, pitch, 0);
    memcpy(dst->planes, surface.planes, sizeof surface.planes);
}

/* Columns of one table, as a detector writes them, with noise between them. */
static void draw_table(drawn_call *d)
{
    yf_items *items = &d->call.items;
    const block_placement placement = {BARE_END, .stays_on_host = d->values_on_host};
    const int words = value_count(items->kind) + random_int(2, 5);
    const int64_t stride = words * (int64_t)sizeof(int32_t);
    int32_t *table = new_block(items->capacity * stride, placement);
    items->values = (yf_column){table + words - value_count(items->kind), stride};
    items->frame = (yf_column){one_in(4) ? NULL : table, stride};
    items->fit = (yf_column){items->kind == YF_ITEM_BOX && one_in(2) ? table + 1 : NULL, stride};
    if (items->kind == YF_ITEM_BOX && one_in(3))
        items->flip.data = new_block(items->capacity * sizeof(int32_t), placement);
    if (one_in(3) && format_of(d->call.job.dst.format)->model != YF_MODEL_UV)
        items->color =
            (yf_column){new_block(items->capacity * 52UL, placement), one_in(2) ? 52 : 0};
    const int32_t count = random_int(items->capacity / 2, items->capacity + 2);
    items->count.data = one_in(2) ? NULL : new_block_of(&count, sizeof count, placement);
}

static void draw_item(const item_call *call, int index)
{
    const yf_items *items = &call->items;
    float *values = item_values(call, index);
    yf_job job = call->job;
    job.src = items->frames[0];
    if (items->frame.data) {
        *item_integer(items->frame, index) = random_int(0, items->frame_count - 1);
        job.src = items->frames[*item_integer(items->frame, index)];
    }
    if (items->fit.data)
        *item_integer(items->fit, index) = random_int(0, YF_FIT_TRANSFORMERS);
    if (items->flip.data)
        *item_integer(items->flip, index) = random_int(0, YF_FLIP_BOTH);
    if (items->color.data)
        draw_color_matrix((void *)item_color(items->color, index));
    for (int d = 0; d < 2 && items->kind == YF_ITEM_BOX; d++) {
        const int side = items->box_transforms ? 96 : axis_of(&job, d).src_size;
        values[d] = (float)(side * random_real(-0.2, 0.8));
        values[d + 2] = values[d] + (float)(side * random_real(0, 0.8));
    }
    if (items->kind == YF_ITEM_BOX)
        return;
    yf_warp warp;
    do
        warp = draw_warp(&job, items->kind == YF_ITEM_PERSPECTIVE);
    while ((warp.direction == YF_DST_TO_SRC) != (job.warp.direction == YF_DST_TO_SRC));
    const double divisor =
        items->kind == YF_ITEM_AFFINE && warp.matrix[8] != 0 ? warp.matrix[8] : 1;
    for (int i = 0; i < value_count(items->kind); i++)
        values[i] = (float)(warp.matrix[i] / divisor);
}

static yf_job draw_template(yf_format src, yf_item_kind kind)
{
    const int width = one_in(2) ? 8 * random_int(1, 5) : random_int(1, 40),
              height = random_int(1, 40);
    const bool is_usual = src == YF_FORMAT_NV12 && one_in(2);
    yf_job job = {
        .dst = draw_image(is_usual ? YF_FORMAT_RGB_CHW_F16 : draw_format_for(src), width, height)};
    if (!job.dst.matrix) /* or a gray pad would depend on the frame, which a bad item lacks */
        job.dst.matrix = YF_MATRIX_BT709;
    draw_output(&job);
    if (one_in(8) && format_of(src)->model != YF_MODEL_UV)
        draw_color_matrix(job.color);
    if (one_in(8)) {
        job.visible_width = random_int(1, width);
        job.visible_height = random_int(1, height);
    }
    job.filter = random_int(0, kind == YF_ITEM_BOX ? YF_FILTER_LANCZOS_AA : YF_FILTER_CUBIC);
    if (kind == YF_ITEM_BOX) {
        job.fit = random_int(0, YF_FIT_TRANSFORMERS);
        job.anchor = random_int(0, YF_ANCHOR_TOPLEFT);
        job.flip = one_in(6) ? random_int(0, YF_FLIP_BOTH) : YF_FLIP_NONE;
    } else {
        job.warp.direction = random_int(0, YF_DST_TO_SRC);
        job.warp.border = random_int(0, YF_BORDER_REPLICATE);
    }
    return job;
}

static void draw_call(drawn_call *d)
{
    const yf_format format = one_in(2) ? YF_FORMAT_NV12 : draw_format();
    const yf_item_kind kind = ONE_OF(YF_ITEM_BOX, YF_ITEM_BOX, YF_ITEM_AFFINE, YF_ITEM_PERSPECTIVE);
    const int capacity = random_int(1, 12), frame_count = random_int(1, 4);
    d->call = new_item_call(draw_template(format, kind), kind, capacity, d->frames, frame_count);
    d->values_on_host = one_in(5);
    draw_frames(d, format);
    if (one_in(3))
        spread_slots(&d->call);
    if (d->values_on_host || one_in(2))
        draw_table(d);
    if (one_in(2))
        d->call.items.memory = on_gpu() && !d->values_on_host ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;
    if (kind == YF_ITEM_BOX && one_in(3))
        d->call.items.box_transforms = d->transforms;
    for (int i = 0; i < capacity; i++)
        draw_item(&d->call, i);
}

/* Puts any bits in some of an item's words. */
static void spoil_item(const item_call *call, int index)
{
    const yf_items *items = &call->items;
    static const float awkward[] = {NAN,    INFINITY, -INFINITY, 0,       -0.0F,
                                    1e-42F, 3e38F,    65536,     -0x1p31F};
    const int odds = ONE_OF(1, 3, 9);
    for (int i = 0; i < value_count(items->kind); i++) {
        if (!one_in(odds))
            continue;
        if (one_in(3))
            item_values(call, index)[i] =
                awkward[random_bits() % COUNT(awkward)] * (1 + (float)i / 17);
        else
            random_bytes(&item_values(call, index)[i], sizeof(float));
    }
    if (items->color.data && one_in(4))
        item_color(items->color, index)[random_int(0, 11)] =
            awkward[random_bits() % COUNT(awkward)];
    const yf_column integers[] = {items->frame, items->fit, items->flip};
    for (size_t i = 0; i < COUNT(integers); i++)
        if (integers[i].data && one_in(6))
            *item_integer(integers[i], index) = ONE_OF(-1, 3, 4, 256, 65536, INT32_MAX, INT32_MIN);
}

static void check_random_calls(bool spoils)
{
    for (random_run run = random_run_of(250); next_draw(&run); free_blocks()) {
        drawn_call drawn;
        draw_call(&drawn);
        for (int i = 0; spoils && i < drawn.call.items.capacity; i++)
            if (!one_in(3))
                spoil_item(&drawn.call, i);
        check_items(&drawn.call);
    }
}

static void each_slot_is_what_its_job_gives(NO_STATE)
{
    for (random_run run = random_run_of(50); next_draw(&run); free_blocks()) {
        drawn_call drawn;
        draw_call(&drawn);
        const item_call *call = &drawn.call;
        drawn.call.items.memory = YF_MEMORY_HOST;
        for (int i = 0; i < call->items.capacity; i++) {
            if (one_in(3))
                spoil_item(call, i);
            yf_job job;
            yf_error error;
            assert_ok(yf_job_for_item(&call->job, &call->items, i, &job, &error), error);
            const yf_job expected = equivalent_job(call, i);
            assert_memory_equal(&job.src, &expected.src, sizeof job.src);
            assert_memory_equal(job.dst.planes, expected.dst.planes, sizeof job.dst.planes[0]);
            assert_memory_equal(&job.crop, &expected.crop, sizeof job.crop);
            assert_memory_equal(&job.warp, &expected.warp, sizeof job.warp);
            assert_int_equal(job.fit, expected.fit);
        }
        yf_job job;
        assert_int_equal(
            yf_job_for_item(&call->job, &call->items, call->items.capacity, &job, NULL),
            YF_ERROR_INVALID);
    }
}

static void random_items_equal_their_jobs(NO_STATE) { check_random_calls(false); }

static void any_bits_are_safe(NO_STATE) { check_random_calls(true); }

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(bad_boxes_are_padding),
        TEST(bad_matrices_are_padding),
        TEST(a_matrix_whose_terms_cancel_is_safe),
        TEST(a_tie_of_a_nearly_singular_matrix_may_go_either_way),
        TEST(slots_past_the_count_are_padding),
        TEST(boxes_map_back_from_a_detectors_input),
        TEST(the_largest_capacity_works),
        TEST(random_items_equal_their_jobs),
        TEST(each_slot_is_what_its_job_gives),
        TEST(any_bits_are_safe),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
