/* Linear and nearest resizing, a quad at a time, from taps that the block plans once. */
#ifndef YF_RESIZE_H
#define YF_RESIZE_H

#include "gpu/kernels/reader.h"
#include "gpu/kernels/subsample.h"

/* The taps of a tile on one grid, as offsets in bytes: its columns, then its rows. */
enum { YF_TILE_TAPS = YF_WIDE_TILE + YF_RESIZE_TILE_ROWS };

typedef struct __attribute__((aligned(16))) yf_tile_taps {
    int32_t offset[YF_TILE_TAPS];
    float weight[YF_TILE_TAPS];
} yf_tile_taps;

YF_INLINE bool yf_is_transposed(YF_LOCAL const yf_pass *pass)
{
    return !yf_is_plain() && pass->transposed;
}

/* Rows of interlaced chroma have two taps in one field, as long as each row is one of luma. */
YF_INLINE bool yf_reads_fields(YF_LOCAL const yf_pass *pass, int32_t grid)
{
    return !yf_is_plain() && grid && pass->fields;
}

/* A quad of the tile. */
typedef struct yf_cell {
    int32_t column, row;
} yf_cell;

/* The first quad that thread `t` makes; its others follow every 8 rows. Transposed, a row of the
 * tile is a column of the source, so a warp takes 4 quads by 8 rows to share cache lines. */
YF_INLINE yf_cell yf_cell_made(YF_LOCAL const yf_pass *pass, int32_t t)
{
    const bool is_narrow = yf_is_transposed(pass);
    const yf_cell cell = {4 * (is_narrow ? t / 32 * 4 + t % 4 : t % 32),
                          is_narrow ? t % 32 / 4 : t / 32};
    return cell;
}

/* Unless each thread can store its own, such quads then change hands, so that a warp stores a
 * whole row. */
YF_INLINE bool yf_hands_over(YF_LOCAL const yf_block *block)
{
    return YF_LANES > 1 && yf_is_transposed(&block->plan.pass) && !yf_stores_alone(block);
}

YF_INLINE yf_cell yf_cell_stored(YF_LOCAL const yf_pass *pass, bool hands_over, int32_t t)
{
    const yf_cell in_rows = {4 * (t % 32), t / 32};
    return hands_over ? in_rows : yf_cell_made(pass, t);
}

typedef yf_four yf_counter[YF_LANES > 1 ? YF_BLOCK_THREADS : 1];

/* For the whole block: each thread gives `count` fours of values, at most 4, and takes as many. */
YF_INLINE void yf_hand_over(YF_LOCAL const yf_pass *pass, float values[][4], int most, int count,
                            YF_LOCAL yf_counter *counters)
{
    const int32_t t = yf_thread();
    const yf_cell made = yf_cell_made(pass, t);
    const int32_t given =
        (32 * made.row + made.column / 4) ^ 4 * (made.row & 1); /* for the banks */
    yf_barrier();
    YF_UNROLLED (i, most) {
        const yf_four four = {{values[i][0], values[i][1], values[i][2], values[i][3]}};
        if (i < count)
            counters[i][given] = four;
    }
    yf_barrier();
    YF_UNROLLED (i, most) {
        if (i >= count)
            continue;
        const yf_four four = counters[i][t ^ 4 * (t / 32 & 1)];
        YF_UNROLLED (p, 4)
            values[i][p] = four.v[p];
    }
}

/* Nothing is stored from here on. */
YF_INLINE int32_t yf_tile_right(YF_LOCAL const yf_block *block)
{
    YF_LOCAL const yf_kernel_plan *plan = &block->plan;
    return yf_mixes() ? yf_min(block->x + plan->tiling.width, plan->pass.width) : plan->pass.width;
}

YF_INLINE yf_spot yf_quad_spot(YF_LOCAL const yf_block *block, bool hands_over, int32_t column,
                               int32_t row)
{
    const int32_t team = yf_is_transposed(&block->plan.pass) && !hands_over ? 1 : 32;
    return yf_spot_at(block->x + column, block->y + row, yf_tile_right(block),
                      block->plan.pass.height, team);
}

/* Where a column of the tile is made. */
YF_INLINE int32_t yf_column_x(YF_LOCAL const yf_block *block, int32_t column)
{
    return yf_mixes() ? yf_quad_x(&block->plan.pass, block->x, column / 4, 32) + column % 4
                      : block->x + column;
}

YF_INLINE bool yf_skips_column(YF_LOCAL const yf_block *block, int32_t column)
{
    return !yf_stores_together() && !yf_mixes() && block->x + column >= block->plan.pass.width;
}

/* The rows of the tile that threads take part in. They hand over up to 16 at once. */
YF_INLINE int32_t yf_resized_rows(YF_LOCAL const yf_block *block)
{
    const int32_t rows = yf_min(block->plan.pass.height - block->y, YF_RESIZE_TILE_ROWS);
    return yf_stores_together() && yf_is_transposed(&block->plan.pass) ? (rows + 15) & ~15 : rows;
}

/* Outside the picture, a tap is that of the nearest column or row inside. */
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
    const yf_reader reader = yf_reader_for(block, grid, yf_is_transposed(pass));
    taps->offset[entry] = two.sample * (is_row ? reader.down : reader.across);
    taps->weight[entry] = two.weight;
}

/* Samples `slots` slots, 1 or 2, for the quad at `column` and `row` of the tile. Taps without
 * weight are not read, which at whole ratios saves half the traffic. */
YF_INLINE void yf_resize_quad(YF_LOCAL const yf_block *block, int slot, int slots, bool paired,
                              YF_LOCAL const yf_tile_taps *taps, int32_t column, int32_t row,
                              float values[][4])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_reader reader = yf_reader_for(block, slot, yf_is_transposed(pass));
    const uint32_t mask = yf_word_mask(&pass->src, slot);
    const uint64_t upper = yf_advance(reader.origin, taps->offset[YF_WIDE_TILE + row], 1);
    const bool by_field = yf_reads_fields(pass, yf_slot_grid(slot));
    if (!yf_is_plain() && pass->filter == YF_NEAREST && !by_field) {
        YF_UNROLLED (i, 4 * slots) {
            const uint64_t row_start = upper + (i < 4 ? 0 : block->at.src[2] - reader.origin);
            values[i / 4][i % 4] =
                (float)(yf_load_one(yf_advance(row_start, taps->offset[column + i % 4], 1), YF_IN) &
                        mask);
        }
        return;
    }
    YF_UNROLLED (p, 4) {
        const uint64_t first = yf_advance(upper, taps->offset[column + p], 1);
        const yf_square square = {{first, yf_advance(first, reader.down, 1 + by_field)},
                                  reader.across,
                                  taps->weight[column + p],
                                  taps->weight[YF_WIDE_TILE + row]};
        if (slots == 1)
            values[0][p] = yf_sample_one(&square, 0, mask);
        else
            yf_sample_two(&square, paired, block->at.src[2] - reader.origin, mask, &values[0][p],
                          &values[1][p]);
    }
}

#endif
