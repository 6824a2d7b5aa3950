/* Linear and nearest resizing for gather and plane. The block first tabulates the taps of its
 * tile's columns and rows, and each thread then samples a span at a time from that table. */
#ifndef YF_RESIZE_H
#define YF_RESIZE_H

#include "gpu/kernels/load.h"
#include "gpu/kernels/threads.h"

/* The table for one grid has an entry for each column of the tile, and then for each row. An entry
 * is the byte offset of the first tap, and the weight of the second. */
enum { YF_TILE_TAPS = YF_WIDE_TILE + YF_RESIZE_TILE_ROWS };

typedef struct __attribute__((aligned(16))) yf_tile_taps {
    int32_t offset[YF_TILE_TAPS];
    float weight[YF_TILE_TAPS];
} yf_tile_taps;

/* Whether the grid is interlaced chroma, whose two vertical taps lie in one field and so are two
 * rows apart. The host sends it here only if each output row falls exactly on a luma row. */
YF_INLINE bool yf_reads_fields(YF_LOCAL const yf_pass *pass, int32_t grid)
{
    return !yf_is_aligned() && grid && pass->fields;
}

/* Fills in one entry of the table. Padding takes the taps of the nearest column or row of
 * picture. */
YF_INLINE void yf_plan_tap(YF_LOCAL const yf_block *block, int32_t grid, int32_t entry,
                           YF_LOCAL yf_tile_taps *taps)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const bool is_row = entry >= YF_WIDE_TILE;
    const int32_t index =
        is_row ? yf_min(block->y + entry - YF_WIDE_TILE, pass->picture.y1 - 1) - pass->picture.y0
               : yf_min(yf_column_x(block, entry), pass->picture.x1 - 1) - pass->picture.x0;
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][is_row != yf_is_transposed(pass)];
    yf_two_taps two = yf_two_taps_at(
        axis, yf_snap(pass->filter, axis->origin + (uint32_t)yf_max(index, 0) * axis->step));
    if (is_row && yf_reads_fields(pass, grid)) {
        const yf_row_pair rows = yf_field_rows(pass->fields, pass->chroma_rows, two.sample);
        two.sample = rows.upper;
        two.weight = rows.lower == rows.upper ? 0.0F : rows.blend;
    }
    const yf_src_view view = yf_src_view_of(block, grid, yf_is_transposed(pass));
    taps->offset[entry] = two.sample * (is_row ? view.y_stride : view.x_stride);
    taps->weight[entry] = two.weight;
}

/* Samples `components` components, 1 or 2, for the span at `column` and `row` of the tile. Taps
 * without weight are not read, which at whole ratios saves half the traffic. */
YF_INLINE void yf_resize_span(YF_LOCAL const yf_block *block, int component, int components,
                              bool paired, YF_LOCAL const yf_tile_taps *taps, int32_t column,
                              int32_t row, float values[][4])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_src_view view = yf_src_view_of(block, component, yf_is_transposed(pass));
    const uint32_t mask = yf_word_mask(&pass->src, component);
    const uint64_t upper = yf_advance(view.origin, taps->offset[YF_WIDE_TILE + row], 1);
    const bool by_field = yf_reads_fields(pass, yf_component_grid(component));
    if (!yf_is_aligned() && pass->filter == YF_FILTER_NEAREST && !by_field) {
        YF_UNROLLED (i, 4 * components) {
            const uint64_t row_start = upper + (i < 4 ? 0 : block->at.src[2] - view.origin);
            values[i / 4][i % 4] =
                (float)(yf_load_one(yf_advance(row_start, taps->offset[column + i % 4], 1),
                                    YF_WORD_BYTES) &
                        mask);
        }
        return;
    }
    YF_UNROLLED (p, 4) {
        const uint64_t first = yf_advance(upper, taps->offset[column + p], 1);
        const yf_corner_taps square = {{first, yf_advance(first, view.y_stride, 1 + by_field)},
                                       view.x_stride,
                                       taps->weight[column + p],
                                       taps->weight[YF_WIDE_TILE + row]};
        if (components == 1)
            values[0][p] = yf_sample_one(&square, 0, mask);
        else
            yf_sample_two(&square, paired, block->at.src[2] - view.origin, mask, &values[0][p],
                          &values[1][p]);
    }
}

#endif
