/* The rules of a drawing, apart from those on where its memory lies. */
#ifndef YF_DRAW_CHECK_H
#define YF_DRAW_CHECK_H

#include "core/check.h"
#include "plan/drawing.h"

/* A column of a drawing, with what it takes to check it. */
typedef struct yf_drawing_column {
    yf_column *column;
    const char *name;
    int32_t bytes, entries; /* of an entry, and how many there are */
} yf_drawing_column;

/* `which` is YF_COLUMN_BOXES or the like. */
yf_drawing_column yf_column_of(yf_drawing *drawing, int which);

/* Checks all but the frames, and completes the columns as yf_complete_column does. */
yf_status yf_complete_drawing(yf_drawing *drawing, yf_error *error);

/* Checks everything about a frame except its addresses. */
yf_status yf_check_frame(const yf_drawing *drawing, const yf_image *frame, yf_error *error);

#endif
