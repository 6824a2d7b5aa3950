/* Runs drawings whose memory lies in the blocks of support/memory.h, and judges them. */
#ifndef TESTS_DRAW_DRAWINGS_H
#define TESTS_DRAW_DRAWINGS_H

#include "reference.h"
#include "support/jobs.h"

/* A column with a copy of `bytes` of values. On a GPU it lies there, unless `on_host`. */
yf_column new_column(const void *values, size_t bytes, bool on_host);

/* A column of the floats or integers listed, on the device. */
#define COLUMN(type, ...) \
    new_column((const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}), false)

/* Random boxes that lie mostly within a frame, with sides of up to `longest`. */
yf_column new_boxes(int count, const yf_image *frame, double longest, bool on_host);

/* A drawing as the library is given it. Its frames last until the next call. */
yf_drawing lend_drawing(const yf_drawing *drawing);

/* What a drawing's frames held, and what they must become. */
typedef struct expectation {
    const yf_drawing *drawing;
    frame_bounds *bounds;
    uint32_t *words;
} expectation;

expectation expect_drawing(const yf_drawing *drawing);

/* Takes the frames back, and fails the test unless the samples that were to be drawn are right and
 * no other bit of any block has changed. It frees the expectation. */
void assert_drawn(expectation expected);

/* Does all of that around a call on the program's device. */
void check_drawing(const yf_drawing *drawing);

/* Fails the test unless the drawing is refused with these words, and nothing is written. */
void assert_drawing_refused(yf_drawing drawing, const char *words);

#endif
