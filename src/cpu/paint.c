/* Paints outlines, fills and pictures. */
#include "cpu/draw.h"
#include "plan/strokes.h"

/* One grid of a frame, and the band of it that is being painted. */
typedef struct band {
    const yf_figure *figure;
    const yf_frame_plan *plan;
    const yf_grid *grid;
    yf_region samples;
    yf_raster rasters[4]; /* of the grid's components */
} band;

/* Lays an ink over one sample of each component. `values` is what it adds to each. */
YF_INLINE void lay_ink(int32_t type, const band *on, const float *values, float alpha, int32_t x,
                       int32_t y)
{
    const int32_t count = on->grid->count;
    float samples[4] = {0};
    for (int32_t c = 0; alpha < 1 && c < count; c++)
        samples[c] = yf_get_value(type, on->rasters[c], yf_raster_at(on->rasters[c], x, y));
    if (on->plan->weighs_alpha)
        yf_lay_over_clear(on->plan, values, alpha, samples);
    for (int32_t c = 0; c < count; c++)
        yf_set_value(type, on->rasters[c], yf_raster_at(on->rasters[c], x, y),
                     on->plan->weighs_alpha ? samples[c] : values[c] + samples[c] * (1 - alpha));
}

static void find_values(const band *on, yf_pigment ink, float values[4])
{
    for (int32_t c = 0; c < on->grid->count; c++)
        values[c] = yf_ink_value(on->plan, ink, on->grid->first + c);
}

/* ---- Outlines and fills ---- */

YF_INLINE void tint_rows(int32_t type, int32_t step, yf_raster raster, yf_region region,
                         float value, float alpha)
{
    const ptrdiff_t width = region.x1 - region.x0;
    for (int32_t y = region.y0; y < region.y1; y++) {
        uint8_t *row = yf_raster_at(raster, region.x0, y);
        for (ptrdiff_t x = 0; alpha >= 1 && x < width; x++)
            yf_set_value(type, raster, row + x * step, value);
        for (ptrdiff_t x = 0; alpha < 1 && x < width; x++)
            yf_set_value(type, raster, row + x * step,
                         value + yf_get_value(type, raster, row + x * step) * (1 - alpha));
    }
}

void yf_tint(yf_raster raster, yf_region region, float value, float alpha)
{
    YF_WITH_LAYOUT(raster, tint_rows, raster, region, value, alpha);
}

/* Lays an opaque ink over a region of samples, with only `alpha` of its strength. */
static void tint(const band *on, yf_region region, const float opaque[4], float alpha)
{
    float values[4];
    for (int32_t c = 0; c < 4; c++)
        values[c] = opaque[c] * alpha;
    if (on->plan->weighs_alpha && alpha < 1) {
        for (int32_t y = region.y0; y < region.y1; y++)
            for (int32_t x = region.x0; x < region.x1; x++)
                lay_ink(on->plan->type, on, values, alpha, x, y);
        return;
    }
    for (int32_t c = 0; c < on->grid->count; c++)
        yf_tint(on->rasters[c], region, values[c], alpha);
}

/* The first sample after `sample` whose coverage along an axis may differ from that one's. */
static int32_t next_change(const int32_t edges[4], int32_t sample, int32_t end)
{
    for (int i = 0; i < 4; i++)
        if (edges[i] > 4 * sample)
            end = yf_min(end, yf_max(edges[i] >> 2, sample + 1));
    return end;
}

/* The four edges along each axis cut a stroke into rectangles of one coverage each. */
static void paint_stroke(const band *on, yf_mark mark, yf_stroke stroke, yf_region touched)
{
    const int32_t across[4] = {stroke.outer.x0, stroke.inner.x0, stroke.inner.x1, stroke.outer.x1};
    const int32_t down[4] = {stroke.outer.y0, stroke.inner.y0, stroke.inner.y1, stroke.outer.y1};
    yf_pigment ink = {0};
    float values[4] = {0};
    yf_add_color(on->plan, yf_unpack_color(mark.color), 1, &ink);
    find_values(on, ink, values);
    for (yf_region piece = touched; piece.y0 < touched.y1; piece.y0 = piece.y1) {
        piece.y1 = next_change(down, piece.y0, touched.y1);
        for (piece.x0 = touched.x0; piece.x0 < touched.x1; piece.x0 = piece.x1) {
            piece.x1 = next_change(across, piece.x0, touched.x1);
            const float coverage = yf_stroke_coverage(stroke, piece.x0, piece.y0);
            if (coverage > 0)
                tint(on, piece, values, coverage * on->figure->brush.opacity);
        }
    }
}

/* ---- Pictures ---- */

static yf_pigment picture_ink(const band *on, yf_mark mark, int32_t x, int32_t y)
{
    const yf_figure *figure = on->figure;
    const uint8_t *picture = (const uint8_t *)(uintptr_t)figure->picture.address;
    const yf_region pixels = yf_pixels_under(on->grid, mark, x, y);
    yf_pigment ink = {0};
    for (int32_t py = pixels.y0; py < pixels.y1; py++) {
        const float down = yf_weight_of_pixel(on->plan, on->grid, 1, py, y);
        for (int32_t px = pixels.x0; px < pixels.x1; px++) {
            const int64_t offset = yf_picture_offset(on->plan, figure->picture_pitch, mark, px, py);
            yf_add_pixel(&figure->brush, on->plan, yf_read_word(picture + offset, 4), mark.color,
                         down * yf_weight_of_pixel(on->plan, on->grid, 0, px, x), &ink);
        }
    }
    return ink;
}

static void paint_picture(const band *on, yf_mark mark, yf_region touched)
{
    for (int32_t y = touched.y0; y < touched.y1; y++) {
        for (int32_t x = touched.x0; x < touched.x1; x++) {
            const yf_pigment ink = picture_ink(on, mark, x, y);
            float values[4] = {0};
            if (ink.alpha == 0)
                continue;
            find_values(on, ink, values);
            lay_ink(on->plan->type, on, values, ink.alpha, x, y);
        }
    }
}

void yf_paint_band(const yf_figure *figure, const yf_drawn_frame *target, int32_t top,
                   int32_t bottom)
{
    const yf_frame_plan *plan = &figure->plans[target->plan];
    for (const yf_grid *grid = plan->grid; grid < plan->grid + 2 && grid->count; grid++) {
        band on = {figure, plan, grid,
                   yf_samples_of(grid, (yf_region){0, top, plan->size[0], bottom})};
        for (int32_t c = 0; c < grid->count; c++)
            on.rasters[c] = yf_raster_of(plan, target, grid->first + c);
        for (int32_t i = 0; i < target->count; i++) {
            const yf_mark mark = figure->marks[target->first + i];
            if (mark.high[1] < top || mark.low[1] > bottom)
                continue;
            const yf_stroke stroke = yf_stroke_of(plan, grid, mark);
            const yf_region touched =
                yf_common_region(yf_touched_samples(stroke.outer), on.samples);
            if (figure->brush.placing >= YF_IN_BOX)
                paint_picture(&on, mark, touched);
            else
                paint_stroke(&on, mark, stroke, touched);
        }
    }
}
