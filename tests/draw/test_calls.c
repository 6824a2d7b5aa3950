/* The rules of a call: what is refused, what is allocated, and what a failure leaves behind. */
#include <math.h>
#include <string.h>

#include "drawings.h"
#include "watch/watch.h"

static yf_image frames[2];

static yf_drawing valid(void)
{
    for (size_t i = 0; i < COUNT(frames); i++)
        frames[i] = new_image(YF_FORMAT_NV12, 32, 24);
    return (yf_drawing){frames, .frame_count = 2, .capacity = 4,
                        .boxes = new_boxes(4, frames, 20, false)};
}

/* Changes a valid drawing `d` or its frames by an expression, and expects these words. */
#define REFUSED(change, words)            \
    do {                                  \
        yf_drawing d = valid();           \
        (void)(change);                   \
        assert_drawing_refused(d, words); \
    } while (0)

static void a_bad_drawing_is_named(NO_STATE)
{
    REFUSED(d.shape = 6, "drawing.shape is 6");
    REFUSED(d.frames = NULL, "drawing.frames is NULL");
    REFUSED(d.frame_count = 0, "drawing.frame_count is 0");
    REFUSED(d.capacity = YF_MAX_JOBS + 2, "drawing.capacity is 65538");
    REFUSED(d.capacity = 3, "2 frames cannot share equally");
    REFUSED(d.boxes.data = NULL, "drawing.boxes.data is NULL");
    REFUSED(d.boxes.stride = 12, "drawing.boxes.stride is 12");
    REFUSED(d.boxes.offset = 2, "aligned to 4 bytes");
    REFUSED(d.classes = d.boxes, "drawing.class_count is 0");
    REFUSED(d.class_count = 3, "classes.data is NULL");
    REFUSED(d.opacity = NAN, "drawing.opacity is nan");
    REFUSED(d.thickness = -1, "drawing.thickness is -1");
    REFUSED((d.shape = YF_SHAPE_BLUR, d.cells = 17), "drawing.cells is 17");
    REFUSED(d.normalize.scale = 2, "drawing.normalize is set, but applies to RGB and gray");
}

static void a_field_of_another_shape_is_refused(NO_STATE)
{
    REFUSED(d.cells = 4, "drawing.cells is set, but does not apply to an outline");
    REFUSED((d.shape = YF_SHAPE_BLUR, d.opacity = 0.5F), "does not apply to a blur");
    REFUSED((d.shape = YF_SHAPE_FILL, d.thickness = 2), "does not apply to a fill");
    REFUSED(d.picture = new_image(YF_FORMAT_RGBA, 2, 2), "drawing.picture is set");
}

static void a_bad_image_is_named(NO_STATE)
{
    REFUSED(frames[1].matrix = 0, "frame 1: matrix is unset");
    REFUSED(frames[1].planes[0].pitch = 31, "frame 1: planes[0].pitch is 31");
    REFUSED(frames[1].planes[1].data = NULL, "frame 1: the frame: planes[1].data is NULL");
    REFUSED(frames[1].planes[1] = frames[1].planes[0], "planes[1] overlaps planes[0]");
    REFUSED(frames[1].memory = YF_MEMORY_TEXTURE, "textures");
    REFUSED(d.shape = YF_SHAPE_LABEL, "drawing.picture.format is 0");
    REFUSED((d.shape = YF_SHAPE_LABEL, d.picture = new_image(YF_FORMAT_RGB24, 2, 2)),
            "drawing.picture.format is rgb24");
    REFUSED((d.shape = YF_SHAPE_PICTURE, d.picture = frames[1] = new_image(YF_FORMAT_RGBA, 2, 2)),
            "frame 1: planes[0] overlaps drawing.picture");
}

static void memory_must_be_where_the_work_is(NO_STATE)
{
    const image_layout on_host = {.placement.stays_on_host = true};
    if (!on_gpu()) {
        REFUSED(frames[1].memory = YF_MEMORY_DEVICE, "the context is a CPU's");
        REFUSED(d.memory = YF_MEMORY_DEVICE, "the context is a CPU's");
        return;
    }
    REFUSED(frames[1] = new_image_in(on_host, YF_FORMAT_NV12, 8, 8), "is in host memory");
    REFUSED((d.shape = YF_SHAPE_LABEL, d.picture = new_image_in(on_host, YF_FORMAT_RGBA, 2, 2)),
            "drawing.picture is in host memory");
    REFUSED(d.colors = new_boxes(1, frames, 9, true), "drawing.colors and drawing.boxes must both");
    if (on_opencl()) { /* which knows the size of each buffer */
        REFUSED(d.capacity = 6, "drawing.boxes: it takes 96 bytes");
        REFUSED(frames[1].height = 64, "frame 1: the frame: planes[0]: it takes 2048 bytes");
    }
}

static void older_and_newer_structs_are_taken(NO_STATE)
{
    struct {
        yf_drawing drawing;
        int64_t newer;
    } own = {valid()};
    const yf_drawing given = own.drawing;
    const expectation expected = expect_drawing(&given);
    yf_error error;
    own.drawing = lend_drawing(&given);
    own.newer = 1;
    assert_int_equal(yf_draw_sized(context, &own.drawing, sizeof own, NULL, &error),
                     YF_ERROR_INVALID);
    assert_int_equal(yf_draw(NULL, &own.drawing, NULL, &error), YF_ERROR_INVALID);
    assert_int_equal(yf_draw(context, NULL, NULL, &error), YF_ERROR_INVALID);
    own.drawing.color = 0xffffff; /* beyond the size */
    assert_ok(yf_draw_sized(context, &own.drawing, offsetof(yf_drawing, frame), NULL, &error),
              error);
    assert_drawn(expected);
}

static void no_boxes_draw_nothing(NO_STATE)
{
    valid();
    check_drawing(&(yf_drawing){frames, .frame_count = 2});
}

/* Its boxes in host memory are too many for the arguments of a launch. */
static yf_drawing crowded(yf_shape_kind shape, bool on_host)
{
    yf_drawing drawing = valid();
    drawing.shape = shape;
    drawing.capacity = 300;
    drawing.boxes = new_boxes(300, frames, 5, on_host);
    return drawing;
}

static void a_warm_call_does_not_allocate(NO_STATE)
{
    for (int i = 0; i < 4; i++) {
        const yf_drawing drawing = crowded(i & 1 ? YF_SHAPE_BLUR : YF_SHAPE_OUTLINE, i & 2);
        check_drawing(&drawing);
        const int64_t heap = held_from(HEAP).taken, driver = held_from(DRIVER).count;
        check_drawing(&drawing);
        assert_true(heap > 0); /* so the watch works */
        assert_int_equal(held_from(HEAP).taken, heap);
        assert_int_equal(held_from(DRIVER).count, driver);
    }
}

static void each_failure_is_an_error_and_leaks_nothing(NO_STATE)
{
    yf_drawing drawing = crowded(YF_SHAPE_OUTLINE, true);
    frames[0].memory = frames[1].memory = on_gpu() ? YF_MEMORY_DEVICE : YF_MEMORY_HOST;
    drawing = lend_drawing(&drawing);
    const holdings heap = held_from(HEAP), driver = held_from(DRIVER);
    int errors = 0;
    const char *refused = "";
    for (int calls = 0; refused; calls += on_opencl() ? 7 : 1) { /* each costs it a build */
        yf_context *fresh = open_another((yf_options){.threads = 1});
        yf_error error;
        refuse_after(calls);
        const yf_status status = yf_draw(fresh, &drawing, NULL, &error);
        refused = stop_refusing();
        errors += status != YF_OK;
        assert_true(status == YF_OK || refused);
        assert_ok(yf_draw(fresh, &drawing, NULL, &error), error);
        assert_ok(yf_wait(fresh, NULL, &error), error);
        yf_close(fresh);
        assert_int_equal(held_from(HEAP).count, heap.count);
        assert_int_equal(held_from(DRIVER).count, driver.count);
    }
    assert_true(errors > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_bad_drawing_is_named),
        TEST(a_field_of_another_shape_is_refused),
        TEST(a_bad_image_is_named),
        TEST(memory_must_be_where_the_work_is),
        TEST(older_and_newer_structs_are_taken),
        TEST(no_boxes_draw_nothing),
        TEST(a_warm_call_does_not_allocate),
        TEST(each_failure_is_an_error_and_leaks_nothing),
    };
    return RUN_ON_DEVICE(tests, argc, argv);
}
