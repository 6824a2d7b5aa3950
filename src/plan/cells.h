/* Hiding a region: which samples are its own, its cells, and how their means are blended.
 *
 * Each sample belongs to one region at most, and a region reads and writes only its own. So all
 * regions can be hidden at once, in place, and with no memory but that of their cells. */
#ifndef YF_CELLS_H
#define YF_CELLS_H

#include "plan/marks.h"

enum { YF_MOST_CELLS = 16, YF_LEAST_CELL_PIXELS = 4 };

/* The sum of a cell's own samples, and how many they are. */
typedef struct yf_cell {
    float sum, count;
} yf_cell;

YF_INLINE int32_t yf_longer_side(yf_mark mark)
{
    return yf_max(mark.high[0] - mark.low[0], mark.high[1] - mark.low[1]);
}

/* Whether a rival takes the samples that it shares with a mark. Since the larger one wins, no
 * sample gets finer cells than any of its regions would give it. */
YF_INLINE bool yf_outranks(yf_mark rival, int32_t rival_index, yf_mark mark, int32_t index)
{
    const int32_t lead = yf_longer_side(rival) - yf_longer_side(mark);
    return lead > 0 || (lead == 0 && rival_index < index);
}

YF_INLINE yf_region yf_marked_samples(YF_LOCAL const yf_grid *grid, yf_mark mark)
{
    const yf_region pixels = {mark.low[0], mark.low[1], mark.high[0], mark.high[1]};
    return yf_samples_of(grid, pixels);
}

/* ---- Cells ---- */

YF_INLINE int32_t yf_cell_count(YF_LOCAL const yf_brush *brush, yf_mark mark, int32_t a)
{
    const int32_t longer = yf_longer_side(mark), side = mark.high[a] - mark.low[a];
    const int32_t along = yf_clamp(longer / YF_LEAST_CELL_PIXELS, 1, brush->cells);
    return yf_max((2 * side * along + longer) / (2 * longer), 1);
}

/* The first sample of a cell, where `cells` divide `samples`. A sample goes by its centre. */
YF_INLINE int32_t yf_cell_start(int32_t cell, int32_t cells, int32_t samples)
{
    return (2 * cell * samples + cells - 1) / (2 * cells);
}

YF_INLINE yf_region yf_cell_region(yf_region whole, int32_t columns, int32_t rows, int32_t i,
                                   int32_t j)
{
    const int32_t width = whole.x1 - whole.x0, height = whole.y1 - whole.y0;
    const yf_region cell = {whole.x0 + yf_cell_start(i, columns, width),
                            whole.y0 + yf_cell_start(j, rows, height),
                            whole.x0 + yf_cell_start(i + 1, columns, width),
                            whole.y0 + yf_cell_start(j + 1, rows, height)};
    return cell;
}

/* How far a sample lies from the centre of its cell, from -0.5 to 0.5 cells. */
YF_INLINE float yf_offset_in_cell(int32_t sample, int32_t cell, int32_t cells, int32_t samples)
{
    return (float)((2 * sample + 1) * cells - (2 * cell + 1) * samples) * (0.5F / (float)samples);
}

/* Blends a cell with its two neighbours along one axis, by the quadratic B-spline. */
YF_INLINE yf_cell yf_blend_cells(yf_cell before, yf_cell own, yf_cell after, float offset)
{
    const float back = 0.5F * (0.5F - offset) * (0.5F - offset), ahead = back + offset;
    const float here = 0.75F - offset * offset;
    const yf_cell blend = {back * before.sum + here * own.sum + ahead * after.sum,
                           back * before.count + here * own.count + ahead * after.count};
    return blend;
}

/* ---- What rivals leave of an area ---- */

/* Steps through an area in rectangles, along one band of rows after another. To find each, start
 * from the rest of the area, and narrow it by every rival. */
typedef struct yf_remnant {
    yf_region region;
    int32_t taken_until; /* beyond region.x0 if a rival has the remnant, up to this column */
} yf_remnant;

YF_INLINE yf_remnant yf_start_remnant(yf_region area, int32_t x, int32_t y)
{
    const yf_remnant remnant = {{x, y, area.x1, area.y1}, x};
    return remnant;
}

/* Returns false if the rival leaves nothing of the area from this band on. */
YF_INLINE bool yf_narrow_remnant(yf_region area, yf_region rival, yf_remnant *remnant)
{
    yf_region *own = &remnant->region;
    area.y0 = own->y0;
    rival = yf_common_region(rival, area);
    if (yf_is_empty(rival))
        return true;
    own->y1 = yf_min(own->y1, rival.y0 > own->y0 ? rival.y0 : rival.y1);
    if (rival.y0 > own->y0)
        return true;
    if (rival.x0 > own->x0)
        own->x1 = yf_min(own->x1, rival.x0);
    else
        remnant->taken_until = yf_max(remnant->taken_until, rival.x1);
    return rival.x0 > area.x0 || rival.x1 < area.x1 || rival.y1 < area.y1;
}

YF_INLINE bool yf_is_own(yf_remnant remnant) { return remnant.taken_until == remnant.region.x0; }

/* The start of the next remnant. After the last one, it begins at the area's bottom. */
YF_INLINE yf_remnant yf_next_remnant(yf_region area, yf_remnant remnant)
{
    const int32_t x = yf_is_own(remnant) ? remnant.region.x1 : remnant.taken_until;
    return x < area.x1 ? yf_start_remnant(area, x, remnant.region.y0)
                       : yf_start_remnant(area, area.x0, remnant.region.y1);
}

#endif
