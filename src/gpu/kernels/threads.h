/* Which thread computes each span of a tile of gather or plane, and which thread stores it. */
#ifndef YF_KERNELS_THREADS_H
#define YF_KERNELS_THREADS_H

#include "gpu/kernels/subsample.h"

YF_INLINE bool yf_is_transposed(YF_LOCAL const yf_pass *pass)
{
    return !yf_is_aligned() && pass->transposed;
}

/* The first pixel of a span, relative to the tile. */
typedef struct yf_tile_position {
    int32_t column, row;
} yf_tile_position;

/* The first span that thread `t` computes; its others follow every 8 rows. Normally a subgroup
 * takes one row of 32 spans. In a transposed pass such a row is a column of the source, so a
 * subgroup takes 4 spans by 8 rows instead, whose loads share cache lines. */
YF_INLINE yf_tile_position yf_computed_position(YF_LOCAL const yf_pass *pass, int32_t t)
{
    const bool is_narrow = yf_is_transposed(pass);
    const yf_tile_position position = {4 * (is_narrow ? t / 32 * 4 + t % 4 : t % 32),
                                       is_narrow ? t % 32 / 4 : t / 32};
    return position;
}

/* Whether the threads of a transposed pass trade spans before they store them, so that each
 * subgroup holds a whole row. Only the cooperative stores of exchange.h need that. */
YF_INLINE bool yf_regroups(YF_LOCAL const yf_block *block)
{
    return YF_TEAM_LANES > 1 && yf_is_transposed(&block->plan.pass) && !yf_stores_alone(block);
}

YF_INLINE yf_tile_position yf_stored_position(YF_LOCAL const yf_pass *pass, bool regroups,
                                              int32_t t)
{
    const yf_tile_position in_rows = {4 * (t % 32), t / 32};
    return regroups ? in_rows : yf_computed_position(pass, t);
}

typedef yf_float4 yf_regroup_buffer[YF_TEAM_LANES > 1 ? YF_BLOCK_THREADS : 1];

/* Trades spans through shared memory: each thread gives `count` rows of `values`, and receives
 * those of the span that it is to store. All threads of the block must call it. `most` is a bound
 * on `count` that does not depend on the traits, so that the loops unroll. */
YF_INLINE void yf_regroup_spans(YF_LOCAL const yf_pass *pass, float values[][4], int most,
                                int count, YF_LOCAL yf_regroup_buffer *buffers)
{
    const int32_t t = yf_thread();
    const yf_tile_position computed = yf_computed_position(pass, t);
    /* Odd rows are swizzled to avoid bank conflicts. */
    const int32_t given = (32 * computed.row + computed.column / 4) ^ 4 * (computed.row & 1);
    yf_barrier();
    YF_UNROLLED (i, most) {
        const yf_float4 four = {{values[i][0], values[i][1], values[i][2], values[i][3]}};
        if (i < count)
            buffers[i][given] = four;
    }
    yf_barrier();
    YF_UNROLLED (i, most) {
        if (i >= count)
            continue;
        const yf_float4 four = buffers[i][t ^ 4 * (t / 32 & 1)];
        YF_UNROLLED (p, 4)
            values[i][p] = four.v[p];
    }
}

/* The column at which the block's stores end. */
YF_INLINE int32_t yf_tile_right(YF_LOCAL const yf_block *block)
{
    YF_LOCAL const yf_kernel_plan *plan = &block->plan;
    return yf_mixes() ? yf_min(block->x + plan->tiling.width, plan->pass.width) : plan->pass.width;
}

YF_INLINE yf_target yf_span_target(YF_LOCAL const yf_block *block, bool regroups, int32_t column,
                                   int32_t row)
{
    const int32_t team = yf_is_transposed(&block->plan.pass) && !regroups ? 1 : 32;
    return yf_target_at(block->x + column, block->y + row, yf_tile_right(block),
                        block->plan.pass.height, team);
}

/* The x of the pixel that is computed for a column of the tile. It is `block->x + column` except
 * for the halo of subsample.h. */
YF_INLINE int32_t yf_column_x(YF_LOCAL const yf_block *block, int32_t column)
{
    return yf_mixes() ? yf_span_x(&block->plan.pass, block->x, column / 4, 32) + column % 4
                      : block->x + column;
}

/* Whether a thread may return at once because its column is beyond the destination. */
YF_INLINE bool yf_skips_column(YF_LOCAL const yf_block *block, int32_t column)
{
    return !yf_stores_together() && !yf_mixes() && block->x + column >= block->plan.pass.width;
}

/* How many rows of the tile the threads loop over. Every thread must reach the barriers of
 * yf_regroup_spans, which covers up to 16 rows at once, so a transposed pass rounds up. */
YF_INLINE int32_t yf_resized_rows(YF_LOCAL const yf_block *block)
{
    const int32_t rows = yf_min(block->plan.pass.height - block->y, YF_RESIZE_TILE_ROWS);
    return yf_stores_together() && yf_is_transposed(&block->plan.pass) ? (rows + 15) & ~15 : rows;
}

#endif
