/* Linear or nearest resizing to RGB, in any orientation: each pixel gathers its own taps. */
#include "gpu/kernels/quad.h"
#include "gpu/kernels/resize.h"

/* Starts the source of a later quad on its way, if the tile has that row. */
YF_INLINE void prefetch_quad(YF_LOCAL const yf_block *block, int slot,
                             YF_LOCAL const yf_tile_taps *taps, int32_t column, int32_t row)
{
    if (row >= YF_RESIZE_TILE_ROWS)
        return;
    const yf_reader reader = yf_reader_for(block, slot, yf_is_transposed(&block->plan.pass));
    const uint64_t first =
        yf_advance(reader.origin, taps->offset[YF_WIDE_TILE + row] + taps->offset[column], 1);
    yf_prefetch(first);
    if (taps->weight[YF_WIDE_TILE + row] != 0.0F)
        yf_prefetch(yf_advance(first, reader.down, 1));
}

YF_INLINE void sample_quad(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps taps[2],
                           bool paired, int32_t column, int32_t row, yf_quad *samples)
{
    prefetch_quad(block, 1, &taps[1], column, row + YF_BLOCK_THREADS / 32);
    yf_resize_quad(block, 0, 1, false, &taps[0], column, row, &samples->v[0]);
    yf_resize_quad(block, 1, 2, paired, &taps[1], column, row, &samples->v[1]);
}

YF_INLINE void gather_quad(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps taps[2],
                           int32_t column, int32_t row, yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    prefetch_quad(block, 0, &taps[0], column, row + YF_BLOCK_THREADS / 32);
    if (!yf_is_plain() && !(pass->src.slots & YF_SLOTS_CHROMA)) {
        yf_resize_quad(block, 0, 1, false, &taps[0], column, row, &quad->v[0]);
        YF_UNROLLED (p, 4)
            quad->v[1][p] = quad->v[2][p] = 0.0F;
    } else if (yf_are_paired(block)) {
        sample_quad(block, taps, true, column, row, quad);
    } else {
        sample_quad(block, taps, false, column, row, quad);
    }
    yf_shade_quad(pass, quad);
    if (!yf_is_plain() && yf_dst_channels() == 4 && pass->src.slots & YF_SLOTS_ALPHA) {
        yf_resize_quad(block, 3, 1, false, &taps[0], column, row, &quad->v[3]);
        YF_UNROLLED (p, 4)
            quad->v[3][p] *= pass->alpha_scale;
    }
}

YF_INLINE void gather_column(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps taps[2],
                             int32_t column, int32_t row)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t x = block->x + column, rows = yf_resized_rows(block);
    const uint32_t padded_columns = yf_padded_columns(pass, x);
    YF_NO_UNROLL
    for (; row < rows; row += YF_BLOCK_THREADS / 32) {
        const int32_t y = block->y + row;
        yf_quad quad;
        if (padded_columns == 15 || yf_is_padded_row(pass, y)) {
            yf_pad_quad(pass, 15, &quad);
        } else {
            gather_quad(block, taps, column, row, &quad);
            yf_pad_quad(pass, padded_columns, &quad);
        }
        yf_store_quad(block, yf_quad_spot(block, column, row), &quad);
    }
}

/* Nearly half the tiles of a letterbox are only padding, and need no taps. */
YF_INLINE void pad_column(YF_LOCAL const yf_block *block, int32_t column, int32_t row)
{
    yf_quad quad;
    yf_pad_quad(&block->plan.pass, 15, &quad);
    YF_UNROLLED_BY (i, YF_RESIZE_TILE_ROWS, YF_BLOCK_THREADS / 32)
        if (row + i < yf_resized_rows(block))
            yf_store_quad(block, yf_quad_spot(block, column, row + i), &quad);
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED yf_tile_taps taps[2];
    if (!yf_begin(&launch, YF_BOXES, &block))
        return;
    YF_LOCAL const yf_pass *pass = &block.plan.pass;
    const bool has_picture =
        yf_meets_picture(pass, block.x, block.y, YF_WIDE_TILE, YF_RESIZE_TILE_ROWS);
    if (has_picture) {
        YF_SHARE_OUT (i, 2 * YF_TILE_TAPS) {
            const int32_t grid = i >= YF_TILE_TAPS;
            yf_plan_tap(&block, grid, i - grid * YF_TILE_TAPS, &taps[grid]);
        }
        yf_barrier();
    }
    YF_EACH_THREAD (t) {
        const int32_t column = yf_quad_column(pass, t), row = yf_quad_row(pass, t);
        if (yf_skips_column(&block, column))
            continue;
        if (has_picture)
            gather_column(&block, taps, column, row);
        else
            pad_column(&block, column, row);
    }
}
