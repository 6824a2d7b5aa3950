/* What the kernels that draw find in the words of a launch: a header, then a record for each frame,
 * the frames' plans, and any marks that the host has placed. */
#ifndef YF_DRAW_LAUNCH_H
#define YF_DRAW_LAUNCH_H

#include "gpu/kernels/launch.h"
#include "plan/marks.h"

typedef struct yf_figure_header {
    uint64_t picture, columns[YF_COLUMNS]; /* an absent one is 0 */
    int64_t picture_pitch;
    int32_t strides[YF_COLUMNS];
    yf_brush brush;
    int32_t first_frame; /* the number of the first record's frame */
    int32_t has_marks;
    int32_t tile[2]; /* in pixels; paint only */
} yf_figure_header;

typedef struct yf_frame_record {
    uint64_t at[4];       /* the first sample of each component */
    int32_t first, count; /* its boxes; or the word at which its marks begin, and their number */
    uint32_t plan;        /* the word at which its plan begins */
    uint32_t unused;
} yf_frame_record;

enum {
    YF_HEADER_WORDS = sizeof(yf_figure_header) / 8,
    YF_FRAME_RECORD_WORDS = sizeof(yf_frame_record) / 8,
    YF_FRAME_PLAN_WORDS = sizeof(yf_frame_plan) / 8,
    YF_MARK_WORDS = sizeof(yf_mark) / 8,
};

#endif
