/* Paints outlines, fills and pictures. */
#include "cpu/draw.h"
#include "plan/strokes.h"

enum { RUN = 128 }; /* the samples of a row that get their pigments together */

/* One grid of a frame, and the band of it that is being painted. */
typedef struct band {
    const yf_figure *figure;
    const yf_frame_plan *plan;
    const yf_grid *grid;
    yf_region samples;
    yf_raster rasters[4]; /* by component */
} band;

/* ---- Runs whose samples each have a pigment of their own ---- */

/* Pigments of R, G and B. There is room for the pixels under a run of subsampled samples. */
typedef struct pigment_run {
    float color[3][2 * RUN + 1], alpha[2 * RUN + 1];
} pigment_run;

/* Makes each sample `values` plus `kept` of what it was, unless `alpha` is 0 there. */
YF_INLINE void lay_values(int32_t type, int32_t step, yf_raster raster, uint8_t *restrict row,
                          const float *values, const float *kept, const float *alpha,
                          ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++) {
        const float old = yf_get_value(type, raster, row + x * step);
        if (type == YF_DTYPE_U8) /* a byte stays as it is anyway, so this needs no branch */
            yf_set_value(type, raster, row + x * step, values[x] + old * kept[x]);
        else if (alpha[x] > 0)
            yf_set_value(type, raster, row + x * step,
                         values[x] + (kept[x] > 0 ? old * kept[x] : 0));
    }
}

/* Weighs the colours of a run by the frame's own alpha, which is opacity. */
static void weigh_by_alpha(const band *on, const float *alpha, int32_t x, int32_t y, int32_t count,
                           float *values, float *kept)
{
    const yf_raster own = on->rasters[3];
    for (int32_t i = 0; i < count; i++) {
        const float opacity = yf_get_value(own.type, own, yf_raster_at(own, x + i, y));
        const float behind = kept[i] * opacity / (float)own.largest;
        values[i] = alpha[i] > 0 ? values[i] / (alpha[i] + behind) : 0;
        kept[i] = alpha[i] > 0 ? behind / (alpha[i] + behind) : 1;
    }
}

static void lay_run(const band *on, const pigment_run *run, int32_t x, int32_t y, int32_t count)
{
    for (int32_t c = on->grid->first; c < on->grid->first + on->grid->count; c++) {
        const float opaque[4] = {0, 0, 0, (float)on->rasters[c].largest};
        const float *encode = c < 3 ? on->plan->encode[c] : opaque;
        float values[RUN], kept[RUN];
        for (int32_t i = 0; i < count; i++) {
            values[i] = encode[0] * run->color[0][i] + encode[1] * run->color[1][i] +
                        encode[2] * run->color[2][i] + encode[3] * run->alpha[i];
            kept[i] = 1 - run->alpha[i];
        }
        if (c < 3 && on->plan->weighs_alpha)
            weigh_by_alpha(on, run->alpha, x, y, count, values, kept);
        YF_WITH_LAYOUT(on->rasters[c], lay_values, on->rasters[c],
                       yf_raster_at(on->rasters[c], x, y), values, kept, run->alpha, count);
    }
}

/* ---- Outlines and fills ---- */

YF_INLINE void tint_rows(int32_t type, int32_t step, yf_raster raster, yf_region region,
                         float value, float alpha)
{
    enum { NARROW = 8 }; /* so few columns are quicker one by one than in a vector loop's tail */
    const ptrdiff_t width = region.x1 - region.x0, height = region.y1 - region.y0;
    uint8_t *corner = yf_raster_at(raster, region.x0, region.y0);
    const bool goes_down = width < NARROW;
    for (ptrdiff_t x = 0; goes_down && x < width; x++) {
        uint8_t *at = corner + x * step;
        for (ptrdiff_t y = 0; y < height; y++, at += raster.pitch)
            yf_set_value(type, raster, at,
                         alpha < 1 ? value + yf_get_value(type, raster, at) * (1 - alpha) : value);
    }
    for (ptrdiff_t y = 0; !goes_down && y < height; y++) {
        uint8_t *row = corner + y * raster.pitch;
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

/* Lays an opaque pigment over a region of samples, with only `alpha` of its strength. */
static void tint(const band *on, yf_region region, yf_pigment opaque, float alpha)
{
    if (!on->plan->weighs_alpha || alpha >= 1) {
        for (int32_t c = on->grid->first; c < on->grid->first + on->grid->count; c++)
            yf_tint(on->rasters[c], region, alpha * yf_pigment_value(on->plan, opaque, c), alpha);
        return;
    }
    pigment_run run;
    for (int32_t i = 0; i < RUN; i++) {
        for (int32_t c = 0; c < 3; c++)
            run.color[c][i] = alpha * opaque.color.c[c];
        run.alpha[i] = alpha;
    }
    for (int32_t y = region.y0; y < region.y1; y++)
        for (int32_t x = region.x0; x < region.x1; x += RUN)
            lay_run(on, &run, x, y, yf_min(region.x1 - x, RUN));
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
    yf_pigment opaque = {0};
    yf_add_color(on->plan, yf_unpack_color(mark.color), 1, &opaque);
    for (yf_region piece = touched; piece.y0 < touched.y1; piece.y0 = piece.y1) {
        piece.y1 = next_change(down, piece.y0, touched.y1);
        for (piece.x0 = touched.x0; piece.x0 < touched.x1; piece.x0 = piece.x1) {
            piece.x1 = next_change(across, piece.x0, touched.x1);
            const float coverage = yf_stroke_coverage(stroke, piece.x0, piece.y0);
            if (coverage > 0)
                tint(on, piece, opaque, coverage * on->figure->brush.opacity);
        }
    }
}

/* ---- Pictures ---- */

/* Adds `weight` of a row of the picture's pixels to a run, from its entry `first` on. The brush and
 * the plan are copies in which the two choices are constants, so that the loop vectorises. */
YF_INLINE void add_pixels(const band *on, bool is_label, bool is_hdr, const uint32_t *pixels,
                          uint32_t backing, float weight, pigment_run *run, int32_t first,
                          int32_t count)
{
    static const yf_frame_plan sdr = {.transfer = YF_TONE_NONE};
    yf_brush brush = on->figure->brush;
    brush.placing = is_label ? YF_ABOVE_BOX : YF_IN_BOX;
    for (ptrdiff_t i = 0; i < count; i++) {
        yf_pigment pigment = {0};
        yf_add_pixel(&brush, is_hdr ? on->plan : &sdr, pixels[i], backing, weight, &pigment);
        for (int32_t c = 0; c < 3; c++)
            run->color[c][first + i] += pigment.color.c[c];
        run->alpha[first + i] += pigment.alpha;
    }
}

/* Filters the pixels under a row of samples down, into a run that begins at pixel `left`. */
static void filter_down(const band *on, yf_mark mark, yf_region under, int32_t left, int32_t y,
                        pigment_run *run)
{
    const yf_figure *figure = on->figure;
    const int32_t first = under.x0 - left, count = under.x1 - under.x0;
    const bool is_label = figure->brush.placing == YF_ABOVE_BOX;
    for (int32_t py = under.y0; py < under.y1; py++) {
        const uint8_t *row = (const uint8_t *)(uintptr_t)figure->picture.address +
                             yf_picture_offset(on->plan, figure->picture_pitch, mark, under.x0, py);
        const float weight = yf_weight_of_pixel(on->plan, on->grid, 1, py, y);
        uint32_t pixels[2 * RUN + 1];
        for (int32_t i = 0; i < count; i++)
            pixels[i] = yf_read_word(row + i * on->plan->picture_step[0], 4);
        if (on->plan->transfer)
            add_pixels(on, is_label, true, pixels, mark.color, weight, run, first, count);
        else if (is_label)
            add_pixels(on, true, false, pixels, mark.color, weight, run, first, count);
        else
            add_pixels(on, false, false, pixels, mark.color, weight, run, first, count);
    }
}

/* Turns the pixels of a run into `count` subsampled samples from `x` on, in place. Entry 0 is the
 * pixel before the first sample's own two. */
static void filter_across(const band *on, int32_t x, int32_t count, pigment_run *run)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        const int32_t sample = x + (int32_t)i;
        float weights[3];
        for (int32_t tap = 0; tap < 3; tap++)
            weights[tap] = yf_weight_of_pixel(on->plan, on->grid, 0, 2 * sample - 1 + tap, sample);
        for (int32_t c = 0; c < 4; c++) {
            float *row = c < 3 ? run->color[c] : run->alpha;
            row[i] =
                weights[0] * row[2 * i] + weights[1] * row[2 * i + 1] + weights[2] * row[2 * i + 2];
        }
    }
}

static void paint_picture(const band *on, yf_mark mark, yf_region touched)
{
    const bool is_subsampled = on->grid->quarters[0] != 4;
    pigment_run run;
    for (int32_t y = touched.y0; y < touched.y1; y++) {
        for (int32_t x = touched.x0; x < touched.x1; x += RUN) {
            const int32_t count = yf_min(touched.x1 - x, RUN);
            yf_region under = yf_pixels_under(on->grid, mark, x, y);
            under.x1 = yf_pixels_under(on->grid, mark, x + count - 1, y).x1;
            for (int32_t c = 0; c < 4; c++)
                memset(c < 3 ? run.color[c] : run.alpha, 0,
                       sizeof(float) * (size_t)(is_subsampled ? 2 * count + 1 : count));
            filter_down(on, mark, under, is_subsampled ? 2 * x - 1 : x, y, &run);
            if (is_subsampled)
                filter_across(on, x, count, &run);
            lay_run(on, &run, x, y, count);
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
        for (int32_t c = 0; c < 4; c++)
            on.rasters[c] = yf_raster_of(plan, target, c);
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
