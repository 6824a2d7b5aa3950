#include "drawings.h"

#include <stdlib.h>
#include <string.h>

#include "support/random.h"
#include "support/runs.h"

yf_column new_column(const void *values, size_t bytes, bool on_host)
{
    const block_placement placement = {BARE_END, .stays_on_host = on_host};
    return (yf_column){memcpy(new_block(bytes, placement), values, bytes)};
}

yf_column new_boxes(int count, const yf_image *frame, double longest, bool on_host)
{
    float(*boxes)[4] = calloc((size_t)count, sizeof *boxes);
    for (int i = 0; i < 2 * count; i++) {
        const double side = random_real(1, longest), limit = i % 2 ? frame->height : frame->width;
        boxes[i / 2][i % 2] = (float)(random_real(0, limit) - side / 2);
        boxes[i / 2][2 + i % 2] = boxes[i / 2][i % 2] + (float)side;
    }
    const yf_column column = new_column(boxes, count * sizeof *boxes, on_host);
    free(boxes);
    return column;
}

/* On OpenCL, an image goes by its handles if it names its memory. */
static yf_image lend_named(const yf_image *image)
{
    const yf_image lent = lend_image(image);
    return image->memory == YF_MEMORY_DEVICE ? by_handles(lent) : lent;
}

yf_drawing lend_drawing(const yf_drawing *drawing)
{
    static yf_image frames[1024];
    yf_drawing lent = *drawing;
    for (int i = 0; drawing->frames && i < drawing->frame_count && i < (int)COUNT(frames); i++)
        frames[i] = lend_named(&drawing->frames[i]);
    lent.frames = drawing->frames ? frames : NULL;
    lent.picture = lend_named(&drawing->picture);
    yf_column *columns[] = {&lent.boxes,   &lent.frame,  &lent.count,
                            &lent.classes, &lent.colors, &lent.parts};
    const bool has_handles = on_opencl() && drawing->memory == YF_MEMORY_DEVICE;
    lent.memory = has_handles ? YF_MEMORY_OPENCL : lent.memory;
    for (int i = 0; i < 6; i++) {
        columns[i]->data = lend(columns[i]->data);
        if (has_handles && columns[i]->data)
            columns[i]->data = handle_of(columns[i]->data, &columns[i]->offset);
    }
    return lent;
}

/* One sample of a drawing, and its place among all of them. */
typedef struct sample_cursor {
    const yf_image *image;
    int frame, c, x, y;
    size_t index;
} sample_cursor;

typedef void sample_visitor(const expectation *expected, sample_cursor at, sample_bounds bounds);

static size_t visit_samples(const expectation *expected, sample_visitor *visit)
{
    sample_cursor at = {0};
    for (; at.frame < expected->drawing->frame_count; at.frame++) {
        at.image = &expected->drawing->frames[at.frame];
        for (at.c = 0; at.c < 4; at.c++) {
            const sample_bounds *bounds = expected->bounds[at.frame].component[at.c];
            const int width = sample_count(at.image, at.c, 0);
            for (at.y = 0; bounds && at.y < sample_count(at.image, at.c, 1); at.y++)
                for (at.x = 0; at.x < width; at.x++, at.index++, bounds++)
                    if (visit && bounds->is_drawn)
                        visit(expected, at, *bounds);
        }
    }
    return at.index;
}

static void note_word(const expectation *expected, sample_cursor at, sample_bounds bounds)
{
    (void)bounds;
    expected->words[at.index] = get_word(at.image, at.c, at.x, at.y);
}

/* Trades the bits that drawing may change for those that were noted. */
static void swap_word(const expectation *expected, sample_cursor at, sample_bounds bounds)
{
    (void)bounds;
    const ref_format *format = format_of(at.image->format);
    const yf_component own = format->component[at.c];
    const uint32_t mask = format->dtype == YF_DTYPE_U32 ? 1023U << own.shift : UINT32_MAX;
    const uint32_t now = get_word(at.image, at.c, at.x, at.y);
    const uint32_t word = (now & ~mask) | (expected->words[at.index] & mask);
    const int bytes = format->dtype == YF_DTYPE_U32 ? 4 : (format->depth + 7) / 8;
    memcpy(row_address(at.image, own.plane, at.y) + own.offset + (ptrdiff_t)at.x * own.step, &word,
           (size_t)bytes);
    expected->words[at.index] = now;
}

static void judge(const expectation *expected, sample_cursor at, sample_bounds bounds)
{
    const ref_format *format = format_of(at.image->format);
    const double got = get_sample(at.image, at.c, at.x, at.y);
    const bool has_stray_bits =
        format->dtype == YF_DTYPE_U16 &&
        get_word(at.image, at.c, at.x, at.y) != (uint32_t)got << format->component[at.c].shift;
    if (got >= bounds.low && got <= bounds.high && !has_stray_bits)
        return;
    tell_draws();
    fail_msg("shape %d on frame %d (%s, %dx%d, orientation %d, transfer %d): component %d at (%d, "
             "%d) is %g%s, but must be from %g to %g",
             expected->drawing->shape, at.frame, format->name, at.image->width, at.image->height,
             at.image->orientation, at.image->transfer, at.c, at.x, at.y, got,
             has_stray_bits ? " with unused bits set" : "", bounds.low, bounds.high);
}

expectation expect_drawing(const yf_drawing *drawing)
{
    expectation expected = {drawing, calloc((size_t)drawing->frame_count, sizeof(frame_bounds))};
    for (int i = 0; i < drawing->frame_count; i++)
        expected.bounds[i] = reference_drawing(drawing, i);
    expected.words = calloc(visit_samples(&expected, NULL) + 1, sizeof(uint32_t));
    visit_samples(&expected, note_word);
    return expected;
}

void assert_drawn(expectation expected)
{
    take_back();
    visit_samples(&expected, judge);
    visit_samples(&expected, swap_word); /* with the drawn samples put back, nothing may differ */
    assert_nothing_else_written();
    visit_samples(&expected, swap_word);
    for (int i = 0; i < expected.drawing->frame_count; i++)
        free_bounds(expected.bounds[i]);
    free(expected.bounds);
    free(expected.words);
}

void check_drawing(const yf_drawing *drawing)
{
    const expectation expected = expect_drawing(drawing);
    const yf_drawing lent = lend_drawing(drawing);
    yf_error error;
    assert_ok(yf_draw(context, &lent, NULL, &error), error);
    assert_drawn(expected);
}

void assert_drawing_refused(yf_drawing drawing, const char *words)
{
    const yf_drawing lent = lend_drawing(&drawing);
    yf_error error;
    assert_int_equal(yf_draw(context, &lent, NULL, &error), YF_ERROR_INVALID);
    assert_contains(error.message, words);
    take_back();
    assert_nothing_else_written();
}
