#include "plan/drawing.h"

#include <string.h>

#include "plan/cells.h"
#include "plan/planner.h"

_Static_assert(YF_MOST_CELLS == YF_MAX_CELLS, "the kernels have room for as many cells");

enum { USUAL_CELLS = 6, PIXELS_PER_THICKNESS = 640, LEAST_USUAL_THICKNESS = 2 };

yf_brush yf_plan_brush(const yf_drawing *drawing)
{
    static const int32_t placings[] = {
        [YF_SHAPE_OUTLINE] = YF_AT_BOX,  [YF_SHAPE_FILL] = YF_AT_BOX,
        [YF_SHAPE_PICTURE] = YF_IN_BOX,  [YF_SHAPE_LABEL] = YF_ABOVE_BOX,
        [YF_SHAPE_BLUR] = YF_AROUND_BOX, [YF_SHAPE_PIXELATE] = YF_AROUND_BOX};
    yf_brush brush = {
        .placing = placings[drawing->shape],
        .is_smooth = drawing->shape == YF_SHAPE_BLUR,
        .class_count = drawing->class_count,
        .color = drawing->color,
        .opacity = drawing->opacity != 0 ? drawing->opacity : 1,
        .picture_size = {drawing->picture.width, drawing->picture.height},
    };
    if (yf_hides(drawing->shape))
        brush.cells = drawing->cells ? drawing->cells : USUAL_CELLS;
    for (int c = 0; yf_has_picture(drawing->shape) && c < 4; c++)
        brush.picture_offsets[c] = yf_format_describe(drawing->picture.format)->component[c].offset;
    return brush;
}

static int32_t thickness_on(const yf_drawing *drawing, const yf_image *frame)
{
    if (drawing->shape != YF_SHAPE_OUTLINE)
        return YF_MAX_SIDE;
    const int32_t longer = yf_max(frame->width, frame->height);
    const int32_t usual = (longer + PIXELS_PER_THICKNESS / 2) / PIXELS_PER_THICKNESS;
    return drawing->thickness ? drawing->thickness : yf_max(usual, LEAST_USUAL_THICKNESS);
}

static void plan_grids(const yf_format_info *info, const yf_framing *framing, yf_grid grids[2])
{
    const int32_t first = info->model == YF_MODEL_UV;
    const bool has_luma_alone = info->model == YF_MODEL_GRAY || info->chroma_shift_x;
    grids[0] = (yf_grid){first, has_luma_alone ? 1 : 3 + info->has_alpha - first, {4, 4}};
    if (!info->chroma_shift_x)
        return;
    grids[1] = (yf_grid){1, 2};
    for (int a = 0; a < 2; a++) {
        grids[1].quarters[a] = 4 >> framing->src_shift[a];
        grids[1].bias[a] = framing->src_shift[a] && !framing->src_centered[a];
    }
}

static int64_t pitch_of(const yf_image *image, int plane)
{
    const int64_t given = image->planes[plane].pitch;
    return given ? given : yf_plane_row_bytes(image->format, plane, image->width);
}

yf_frame_plan yf_plan_frame(const yf_drawing *drawing, const yf_image *frame,
                            const yf_transform *box_transform)
{
    const yf_format_info *info = yf_format_describe(frame->format);
    const yf_framing framing = yf_job_framing(&(yf_job){.src = *frame});
    yf_frame_plan plan = {
        .type = (int32_t)info->dtype,
        .depth = info->depth,
        .transposed = framing.transposed,
        .maps_boxes = box_transform != NULL,
        .thickness = thickness_on(drawing, frame),
        .weighs_alpha = info->has_alpha && frame->alpha == YF_ALPHA_OPACITY && !frame->is_opaque,
    };
    for (int c = 0; c < 4; c++) {
        plan.component[c] = info->component[c];
        plan.pitch[c] = pitch_of(frame, info->component[c].plane);
    }
    for (int a = 0; a < 2; a++) {
        const int64_t step = a ^ framing.transposed ? pitch_of(&drawing->picture, 0) : 4;
        plan.size[a] = framing.stored[a];
        plan.flipped[a] = framing.flipped[a];
        plan.picture_step[a] = framing.flipped[a] ? -step : step;
    }
    if (box_transform)
        memcpy(plan.box_to_frame, box_transform->to_src, sizeof plan.box_to_frame);
    plan_grids(info, &framing, plan.grid);
    yf_plan_encoding(frame, &drawing->normalize, plan.encode);
    if (frame->transfer != YF_TRANSFER_SDR) {
        plan.transfer = frame->transfer == YF_TRANSFER_PQ ? YF_TONE_PQ : YF_TONE_HLG;
        yf_plan_from_bt709(frame, plan.gamut, plan.luminance);
    }
    return plan;
}
