/* A figure is a drawing that has been checked and planned, as a back end receives it. */
#ifndef YF_FIGURE_H
#define YF_FIGURE_H

#include <stddef.h>

#include "plan/marks.h"

/* An address; or in memory that has handles, a handle and an offset from it. */
typedef struct yf_location {
    void *handle;
    uint64_t address;
} yf_location;

/* A frame to draw on. */
typedef struct yf_drawn_frame {
    yf_location at[4]; /* the first sample of each component that a grid has */
    size_t plan;       /* index into yf_figure.plans */
    /* The marks that are its own. Without marks, they are the boxes that may be. */
    int32_t first, count;
} yf_drawn_frame;

typedef struct yf_figure {
    yf_brush brush;
    yf_location picture;
    int64_t picture_pitch;
    yf_frame_plan *plans;
    yf_drawn_frame *targets;
    size_t plan_count, target_count;

    /* Boxes in host memory arrive as marks, sorted by frame and otherwise in their order. Boxes on
     * the device arrive as columns, of which the absent ones are all zero. */
    bool has_marks;
    yf_mark *marks;
    yf_location columns[YF_COLUMNS];
    int32_t strides[YF_COLUMNS];
} yf_figure;

#endif
