/* Which thread makes which quad of a resize's tile, and which stores it. */
#ifndef YF_CELLS_H
#define YF_CELLS_H

#include "gpu/kernels/subsample.h"

YF_INLINE bool yf_is_transposed(YF_LOCAL const yf_pass *pass)
{
    return !yf_is_plain() && pass->transposed;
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

typedef yf_four yf_tray[YF_LANES > 1 ? YF_BLOCK_THREADS : 1];

/* For the whole block: each thread gives `count` fours of values, and takes as many. Unlike
 * `count`, `most` does not depend on the traits. */
YF_INLINE void yf_hand_over(YF_LOCAL const yf_pass *pass, float values[][4], int most, int count,
                            YF_LOCAL yf_tray *trays)
{
    const int32_t t = yf_thread();
    const yf_cell made = yf_cell_made(pass, t);
    /* Odd rows are out of order, which spreads them over the banks. */
    const int32_t given = (32 * made.row + made.column / 4) ^ 4 * (made.row & 1);
    yf_barrier();
    YF_UNROLLED (i, most) {
        const yf_four four = {{values[i][0], values[i][1], values[i][2], values[i][3]}};
        if (i < count)
            trays[i][given] = four;
    }
    yf_barrier();
    YF_UNROLLED (i, most) {
        if (i >= count)
            continue;
        const yf_four four = trays[i][t ^ 4 * (t / 32 & 1)];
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

#endif
