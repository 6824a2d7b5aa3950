/* docs/drawing.md in double precision, pixel by pixel. It shares nothing with the library. */
#ifndef TESTS_DRAW_REFERENCE_H
#define TESTS_DRAW_REFERENCE_H

#include <yuvfuse/draw.h>

#include "support/reference/formats.h"

/* A sample is rounded after each shape, and a value that lies almost halfway may go either way, so
 * the reference follows the least and the most that each sample may be. */
typedef struct sample_bounds {
    double low, high;
    bool is_drawn;
} sample_bounds;

typedef struct frame_bounds {
    sample_bounds *component[4]; /* row by row; NULL for one that the format lacks */
} frame_bounds;

/* What frame `index` must become, from what it holds now. All addresses are the host's, and the
 * drawing must be valid. */
frame_bounds reference_drawing(const yf_drawing *drawing, int index);
void free_bounds(frame_bounds bounds);

#endif
