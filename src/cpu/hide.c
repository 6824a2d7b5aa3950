/* Blurs and pixelates regions, as plan/cells.h describes. */
#include "cpu/draw.h"
#include "plan/cells.h"

enum { RUN = 256 }; /* the columns whose blends across are kept while their rows are written */

enum { LISTED_RIVALS = 512 };

/* One grid of one mark, and the component of it that is being hidden. */
typedef struct veil {
    const yf_mark *marks; /* of the frame */
    int32_t count, index;
    const yf_grid *grid;
    yf_raster raster;
    yf_region samples;
    int32_t columns, rows;
    int32_t rival_count;
    yf_region rivals[LISTED_RIVALS];
    double sums[YF_MOST_CELLS][YF_MOST_CELLS], counts[YF_MOST_CELLS][YF_MOST_CELLS];
} veil;

/* A function for the samples of a region that lie within cell (i, j). */
typedef void cell_visitor(veil *own, yf_region region, int32_t i, int32_t j);

/* Codes are summed as integers, which vectorises. */
YF_INLINE double sum_rows(int32_t type, int32_t step, yf_raster raster, yf_region region)
{
    const ptrdiff_t width = region.x1 - region.x0;
    double sum = 0;
    for (int32_t y = region.y0; y < region.y1; y++) {
        const uint8_t *row = yf_raster_at(raster, region.x0, y);
        int32_t codes = 0; /* the widest row of the deepest ones just fits */
        for (ptrdiff_t x = 0; x < width; x++) {
            if (type == YF_DTYPE_U8)
                codes += row[x * step];
            else if (yf_type_is_float(type))
                sum += yf_get_value(type, raster, row + x * step);
            else
                codes += (int32_t)yf_get_value(type, raster, row + x * step);
        }
        sum += codes;
    }
    return sum;
}

static void add_to_cell(veil *own, yf_region region, int32_t i, int32_t j)
{
    own->sums[j][i] += YF_WITH_LAYOUT(own->raster, sum_rows, own->raster, region);
    own->counts[j][i] += (region.x1 - region.x0) * (region.y1 - region.y0);
}

static yf_cell cell_at(const veil *own, int32_t i, int32_t j)
{
    if (i < 0 || i >= own->columns || j < 0 || j >= own->rows)
        return (yf_cell){0};
    return (yf_cell){(float)own->sums[j][i], (float)own->counts[j][i]};
}

/* A run of columns, each blended across in the rows of cells above, at and below its own. */
typedef struct blended_run {
    float sums[3][RUN], counts[3][RUN];
} blended_run;

YF_INLINE void blend_rows(int32_t type, int32_t step, const veil *own, const blended_run *run,
                          yf_region region, int32_t j)
{
    const yf_raster raster = own->raster;
    const ptrdiff_t width = region.x1 - region.x0;
    for (int32_t y = region.y0; y < region.y1; y++) {
        const float down =
            yf_offset_in_cell(y - own->samples.y0, j, own->rows, own->samples.y1 - own->samples.y0);
        uint8_t *restrict row = yf_raster_at(raster, region.x0, y);
        for (ptrdiff_t x = 0; x < width; x++) {
            const yf_cell blend =
                yf_blend_cells((yf_cell){run->sums[0][x], run->counts[0][x]},
                               (yf_cell){run->sums[1][x], run->counts[1][x]},
                               (yf_cell){run->sums[2][x], run->counts[2][x]}, down);
            yf_set_value(type, raster, row + x * step, blend.sum / blend.count);
        }
    }
}

static void write_blur(veil *own, yf_region region, int32_t i, int32_t j)
{
    const int32_t end = region.x1, width = own->samples.x1 - own->samples.x0;
    blended_run run;
    for (; region.x0 < end; region.x0 = region.x1) {
        region.x1 = yf_min(region.x0 + RUN, end);
        for (int32_t k = 0; k < 3; k++) {
            const yf_cell before = cell_at(own, i - 1, j + k - 1),
                          here = cell_at(own, i, j + k - 1);
            const yf_cell after = cell_at(own, i + 1, j + k - 1);
            const int32_t first = region.x0 - own->samples.x0;
            for (int32_t x = 0; x < region.x1 - region.x0; x++) {
                const yf_cell blend = yf_blend_cells(
                    before, here, after, yf_offset_in_cell(first + x, i, own->columns, width));
                run.sums[k][x] = blend.sum;
                run.counts[k][x] = blend.count;
            }
        }
        YF_WITH_LAYOUT(own->raster, blend_rows, own, &run, region, j);
    }
}

static void write_mean(veil *own, yf_region region, int32_t i, int32_t j)
{
    yf_tint(own->raster, region, (float)(own->sums[j][i] / own->counts[j][i]), 1);
}

/* The samples that another mark takes from this one, which may be none. */
static yf_region taken_by(const veil *own, int32_t index)
{
    if (!yf_outranks(own->marks[index], index, own->marks[own->index], own->index))
        return (yf_region){0};
    return yf_common_region(yf_marked_samples(own->grid, own->marks[index]), own->samples);
}

static void list_rivals(veil *own)
{
    own->rival_count = 0;
    for (int32_t i = 0; i < own->count; i++) {
        const yf_region taken = taken_by(own, i);
        if (!yf_is_empty(taken) && own->rival_count++ < LISTED_RIVALS)
            own->rivals[own->rival_count - 1] = taken;
    }
}

/* Narrows a remnant by every rival. If they were too many to list, it goes through all the marks.
 * Returns false if the mark has no more remnants. */
static bool find_remnant(const veil *own, yf_remnant *remnant)
{
    const bool are_listed = own->rival_count <= LISTED_RIVALS;
    bool is_left = remnant->region.y0 < own->samples.y1;
    for (int32_t i = 0; i < (are_listed ? own->rival_count : own->count) && is_left; i++)
        is_left = yf_narrow_remnant(own->samples, are_listed ? own->rivals[i] : taken_by(own, i),
                                    remnant);
    return is_left;
}

static void visit_own_samples(veil *own, cell_visitor *visit)
{
    const yf_region whole = own->samples;
    for (yf_remnant remnant = yf_start_remnant(whole, whole.x0, whole.y0);
         find_remnant(own, &remnant); remnant = yf_next_remnant(whole, remnant)) {
        for (int32_t j = 0; yf_is_own(remnant) && j < own->rows; j++) {
            for (int32_t i = 0; i < own->columns; i++) {
                const yf_region region = yf_common_region(
                    remnant.region, yf_cell_region(whole, own->columns, own->rows, i, j));
                if (!yf_is_empty(region))
                    visit(own, region, i, j);
            }
        }
    }
}

void yf_hide_mark(const yf_figure *figure, const yf_drawn_frame *target, int32_t index)
{
    const yf_frame_plan *plan = &figure->plans[target->plan];
    const yf_mark *marks = &figure->marks[target->first];
    veil own;
    own.marks = marks;
    own.count = target->count;
    own.index = index;
    own.columns = yf_cell_count(&figure->brush, marks[index], 0);
    own.rows = yf_cell_count(&figure->brush, marks[index], 1);
    for (own.grid = plan->grid; own.grid < plan->grid + 2 && own.grid->count; own.grid++) {
        own.samples = yf_marked_samples(own.grid, marks[index]);
        list_rivals(&own);
        for (int32_t c = own.grid->first; c < own.grid->first + own.grid->count; c++) {
            own.raster = yf_raster_of(plan, target, c);
            memset(own.sums, 0, sizeof own.sums);
            memset(own.counts, 0, sizeof own.counts);
            visit_own_samples(&own, add_to_cell);
            visit_own_samples(&own, figure->brush.is_smooth ? write_blur : write_mean);
        }
    }
}
