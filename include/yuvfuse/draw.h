/* Drawing on frames where they lie: boxes, labels, pictures, and regions that are hidden.
 *
 * One call draws one kind of shape, at any number of boxes, on any number of frames:
 *
 *     const float boxes[][4] = {{100, 80, 420, 600}, {900, 300, 1200, 520}};
 *     const yf_drawing outlines = {.frames = &frame, .frame_count = 1,
 *                                  .boxes = {boxes}, .capacity = 2, .color = 0xff3000};
 *     if (yf_draw(context, &outlines, NULL, &error) != YF_OK)
 *         fprintf(stderr, "%s\n", error.message);
 *
 * The rules at the top of yuvfuse.h hold here too, and yf_drawing may grow as yf_job does.
 * docs/drawing.md defines every pixel. */
#ifndef YUVFUSE_DRAW_H
#define YUVFUSE_DRAW_H

#include "yuvfuse.h"

#ifdef __cplusplus
extern "C" {
#endif

#define YF_MAX_CELLS 16 /* the most that yf_drawing.cells may be */

/* What is drawn at each box. */
typedef enum yf_shape_kind {
    YF_SHAPE_OUTLINE,  /* a line along the inside of the box */
    YF_SHAPE_FILL,     /* all of the box, in its colour */
    YF_SHAPE_PICTURE,  /* the picture, unscaled, from the box's top left corner and cut to it */
    YF_SHAPE_LABEL,    /* the picture on the box's colour, above the box and within the frame */
    YF_SHAPE_BLUR,     /* a smooth blend of the mean colours of a few cells */
    YF_SHAPE_PIXELATE, /* those cells, each in its mean colour */
} yf_shape_kind;

typedef struct yf_drawing {
    /* The frames, which are changed in place. They may differ in everything, but none may share a
     * byte with another, and they must lie on the context's device. A decoder goes on using the
     * frames that a reader gives you, so draw on a conversion of those. */
    const yf_image *frames;
    /* For boxes that are in a detector's input, not in the frame: the transform of the job that
     * made that input, for each frame. Only its `to_src` is read. Optional */
    const yf_transform *box_transforms;
    int32_t frame_count; /* the length of both arrays, which are in host memory; at least 1 */
    int32_t capacity;    /* how many boxes are read, up to YF_MAX_JOBS */

    /* The columns are read when the work runs, and all lie in `memory`, which may be the host's or
     * the device's. Only `boxes` is required. They may hold any bits: nothing is drawn for a box
     * that is empty, has a NaN, is beyond its count, or has no such frame or part. */
    yf_column boxes; /* 4 floats: x0, y0, x1, y1, in upright pixels */
    /* An int32_t index into `frames`. Default: the frames have equal shares of the boxes, in turn,
     * as in a detector's output of the shape (frames, boxes, 4) */
    yf_column frame;
    /* How many boxes are valid: an int32_t for each frame's share, or with `frame` only one.
     * Default: all */
    yf_column count;
    /* An int32_t that picks the box's entry in `colors` and in `parts`, which then have
     * `class_count` entries. Beyond those, the colours repeat and there is no part. Default: the
     * two have an entry for each box */
    yf_column classes;
    yf_column colors; /* a uint32_t, as in `color`. Default: `color` */
    /* 4 int32_t: the x, y, width and height of the part of `picture` to draw, such as one text of
     * many. Default: all of it */
    yf_column parts;
    yf_memory memory;
    int32_t class_count;

    yf_shape_kind shape; /* Default: an outline */
    uint32_t color;      /* 0xRRGGBB; the top byte is ignored. Default: black */
    float opacity;       /* up to 1, of all but hidden regions. Default, for 0: 1 */
    int32_t thickness;   /* of an outline. Default: 1/640 of the frame's longer side, at least 2 */
    int32_t cells;       /* along a hidden region's longer side; fewer hide more. Default: 6 */

    yf_normalization normalize; /* the one that the frames were made with, if they are tensors */
    /* For pictures and labels: upright RGBA, BGRA, ARGB or ABGR, on the context's device. Its alpha
     * is opacity, and is not premultiplied. */
    yf_image picture;
} yf_drawing;

YF_API yf_status yf_draw_sized(yf_context *context, const yf_drawing *drawing, size_t drawing_size,
                               void *stream, yf_error *error);

/* Draws a shape at each box. Where shapes overlap, a later one lies over an earlier one, except
 * that of two hidden regions the larger wins. If the drawing breaks a rule, the call fails with
 * YF_ERROR_INVALID and writes nothing.
 *
 * On a GPU the work is queued on `stream`. Columns in host memory are copied during the call, and
 * the host never reads those on the device. A warm call neither allocates nor waits, and can be
 * captured in a CUDA graph. The exception is a frame with over 200 boxes in host memory: that
 * cannot be captured, and waits if the GPU is many calls behind. */
static inline yf_status yf_draw(yf_context *context, const yf_drawing *drawing, void *stream,
                                yf_error *error)
{
    return yf_draw_sized(context, drawing, sizeof *drawing, stream, error);
}

#ifdef __cplusplus
}
#endif
#endif
