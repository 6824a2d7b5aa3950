/* Painting: how much of each sample a mark covers, and with what colour. */
#ifndef YF_STROKES_H
#define YF_STROKES_H

#include "plan/marks.h"
#include "plan/tone.h"

/* A mark on one grid, in quarters of a sample. What lies within `inner` is not painted. */
typedef struct yf_stroke {
    yf_region outer, inner;
} yf_stroke;

/* What is laid over a sample: a colour that is already multiplied by its alpha. */
typedef struct yf_pigment {
    yf_color color;
    float alpha;
} yf_pigment;

/* Where the edge before a pixel lies on a grid. The outermost pixels stand in for those beyond
 * them, so the frame's own edges are those of the outermost samples. */
YF_INLINE int32_t yf_edge_on_grid(YF_LOCAL const yf_frame_plan *plan, YF_LOCAL const yf_grid *grid,
                                  int32_t a, int32_t pixel)
{
    if (pixel >= plan->size[a])
        return (plan->size[a] * grid->quarters[a] + 3) & ~3;
    return pixel > 0 ? pixel * grid->quarters[a] + grid->bias[a] : 0;
}

YF_INLINE yf_region yf_region_on_grid(YF_LOCAL const yf_frame_plan *plan,
                                      YF_LOCAL const yf_grid *grid, yf_mark mark, int32_t inset)
{
    const yf_region region = {yf_edge_on_grid(plan, grid, 0, mark.low[0] + inset),
                              yf_edge_on_grid(plan, grid, 1, mark.low[1] + inset),
                              yf_edge_on_grid(plan, grid, 0, mark.high[0] - inset),
                              yf_edge_on_grid(plan, grid, 1, mark.high[1] - inset)};
    return region;
}

/* A mark that has no hole gets an inner region of no size at its first corner. */
YF_INLINE yf_stroke yf_stroke_of(YF_LOCAL const yf_frame_plan *plan, YF_LOCAL const yf_grid *grid,
                                 yf_mark mark)
{
    yf_stroke stroke = {yf_region_on_grid(plan, grid, mark, 0),
                        yf_region_on_grid(plan, grid, mark, plan->thickness)};
    if (yf_is_empty(stroke.inner)) {
        stroke.inner.x0 = stroke.inner.x1 = stroke.outer.x0;
        stroke.inner.y0 = stroke.inner.y1 = stroke.outer.y0;
    }
    return stroke;
}

/* The samples that a region of quarters covers at all. */
YF_INLINE yf_region yf_touched_samples(yf_region quarters)
{
    const yf_region samples = {quarters.x0 >> 2, quarters.y0 >> 2, (quarters.x1 + 3) >> 2,
                               (quarters.y1 + 3) >> 2};
    return samples;
}

YF_INLINE int32_t yf_quarters_between(int32_t from, int32_t to, int32_t sample)
{
    return yf_max(yf_min(to, 4 * sample + 4) - yf_max(from, 4 * sample), 0);
}

YF_INLINE int32_t yf_sixteenths_in(yf_region quarters, int32_t x, int32_t y)
{
    return yf_quarters_between(quarters.x0, quarters.x1, x) *
           yf_quarters_between(quarters.y0, quarters.y1, y);
}

YF_INLINE float yf_stroke_coverage(yf_stroke stroke, int32_t x, int32_t y)
{
    return (float)(yf_sixteenths_in(stroke.outer, x, y) - yf_sixteenths_in(stroke.inner, x, y)) *
           (1.0F / 16);
}

/* The pixels of a mark that have weight in sample (x, y). */
YF_INLINE yf_region yf_pixels_under(YF_LOCAL const yf_grid *grid, yf_mark mark, int32_t x,
                                    int32_t y)
{
    const int32_t across = grid->quarters[0] == 4 ? 1 : 2, down = grid->quarters[1] == 4 ? 1 : 2;
    const yf_region under = {x * across - grid->bias[0], y * down - grid->bias[1], (x + 1) * across,
                             (y + 1) * down};
    const yf_region marked = {mark.low[0], mark.low[1], mark.high[0], mark.high[1]};
    return yf_common_region(under, marked);
}

YF_INLINE float yf_weight_of_pixel(YF_LOCAL const yf_frame_plan *plan, YF_LOCAL const yf_grid *grid,
                                   int32_t a, int32_t pixel, int32_t sample)
{
    return 0.25F * (float)yf_quarters_between(yf_edge_on_grid(plan, grid, a, pixel),
                                              yf_edge_on_grid(plan, grid, a, pixel + 1), sample);
}

/* The bytes from the start of the picture to its pixel for stored pixel (x, y) of a mark. */
YF_INLINE int64_t yf_picture_offset(YF_LOCAL const yf_frame_plan *plan, int64_t pitch, yf_mark mark,
                                    int32_t x, int32_t y)
{
    return mark.corner[1] * pitch + (int64_t)mark.corner[0] * 4 +
           (x - mark.low[0]) * plan->picture_step[0] + (y - mark.low[1]) * plan->picture_step[1];
}

/* ---- Colours ---- */

YF_INLINE yf_color yf_unpack_color(uint32_t rgb)
{
    yf_color color;
    YF_UNROLLED (i, 3)
        color.c[i] = (float)(int32_t)(rgb >> (16 - 8 * i) & 255) * (1.0F / 255);
    return color;
}

/* The OETF of HLG, from ITU-R BT.2100, table 5. */
YF_INLINE float yf_scene_to_hlg(float scene)
{
    const float high = yf_log2(yf_at_least(12 * scene - 0.28466892F, 1e-9F));
    return scene <= 1.0F / 12 ? yf_power(yf_at_least(3 * scene, 1e-20F), 0.5F)
                              : high * (0.17883277F * 0.693147181F) + 0.55991073F;
}

/* Takes an SDR colour to the signal of a PQ or HLG frame, with white at the reference white. */
YF_INLINE yf_color yf_color_to_hdr(YF_LOCAL const yf_frame_plan *plan, yf_color sdr)
{
    const bool is_pq = plan->transfer == YF_TONE_PQ;
    const float white = YF_SDR_WHITE_NITS / (is_pq ? YF_PQ_PEAK_NITS : YF_HLG_PEAK_NITS);
    yf_color light, signal;
    YF_UNROLLED (i, 3)
        sdr.c[i] = yf_power(yf_at_least(sdr.c[i], 1e-9F), 2.4F) * white;
    YF_UNROLLED (i, 3)
        light.c[i] = yf_dot(plan->gamut[i], sdr);
    const float gain = yf_power(yf_at_least(yf_dot(plan->luminance, light), 1e-12F), -1.0F / 6);
    YF_UNROLLED (i, 3)
        signal.c[i] = is_pq ? yf_light_to_pq(light.c[i]) : yf_scene_to_hlg(light.c[i] * gain);
    return signal;
}

/* Adds `weight` of an SDR colour to a pigment of R, G and B. */
YF_INLINE void yf_add_color(YF_LOCAL const yf_frame_plan *plan, yf_color color, float weight,
                            yf_pigment *pigment)
{
    if (plan->transfer)
        color = yf_color_to_hdr(plan, color);
    YF_UNROLLED (i, 3)
        pigment->color.c[i] += weight * color.c[i];
    pigment->alpha += weight;
}

/* The same for a pixel of the picture, whose bytes are in `pixel` as they lie in memory. A label's
 * is first laid over the colour of its mark. */
YF_INLINE void yf_add_pixel(YF_LOCAL const yf_brush *brush, YF_LOCAL const yf_frame_plan *plan,
                            uint32_t pixel, uint32_t backing, float weight, yf_pigment *pigment)
{
    const yf_color behind = yf_unpack_color(backing);
    const float alpha =
        (float)(int32_t)(pixel >> 8 * brush->picture_offsets[3] & 255) * (1.0F / 255);
    const bool is_label = brush->placing == YF_ABOVE_BOX;
    yf_color color;
    YF_UNROLLED (i, 3) {
        color.c[i] = (float)(int32_t)(pixel >> 8 * brush->picture_offsets[i] & 255) * (1.0F / 255);
        if (is_label)
            color.c[i] = color.c[i] * alpha + behind.c[i] * (1.0F - alpha);
    }
    yf_add_color(plan, color, weight * brush->opacity * (is_label ? 1.0F : alpha), pigment);
}

/* What a pigment of R, G and B adds to a stored component. */
YF_INLINE float yf_pigment_value(YF_LOCAL const yf_frame_plan *plan, yf_pigment pigment,
                                 int32_t component)
{
    if (component == 3)
        return (float)yf_max_code(plan->depth) * pigment.alpha;
    return yf_dot(plan->encode[component], pigment.color) +
           plan->encode[component][3] * pigment.alpha;
}

#endif
