/* Linear or nearest resizing of whole pixels, in any orientation: each gathers its own taps. */
#include "gpu/kernels/quad.h"
#include "gpu/kernels/resize.h"

enum { ROWS_A_ROUND = YF_BLOCK_THREADS / 32 };

/* Starts the source of a later quad on its way, if the tile has that row. */
YF_INLINE void prefetch_quad(YF_LOCAL const yf_block *block, int component,
                             YF_LOCAL const yf_tile_taps *taps, int32_t column, int32_t row)
{
    if (row >= YF_RESIZE_TILE_ROWS)
        return;
    const yf_reader reader = yf_reader_for(block, component, yf_is_transposed(&block->plan.pass));
    const uint64_t first =
        yf_advance(reader.origin, taps->offset[YF_WIDE_TILE + row] + taps->offset[column], 1);
    yf_prefetch(first);
    if (taps->weight[YF_WIDE_TILE + row] != 0.0F)
        yf_prefetch(yf_advance(first, reader.down, 1));
}

YF_INLINE void sample_quad(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps taps[2],
                           bool paired, int32_t column, int32_t row, yf_quad *samples)
{
    prefetch_quad(block, 1, &taps[1], column, row + ROWS_A_ROUND);
    yf_resize_quad(block, 0, 1, false, &taps[0], column, row, &samples->v[0]);
    yf_resize_quad(block, 1, 2, paired, &taps[1], column, row, &samples->v[1]);
}

YF_INLINE void gather_quad(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps taps[2],
                           int32_t column, int32_t row, yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    prefetch_quad(block, 0, &taps[0], column, row + ROWS_A_ROUND);
    if (!yf_is_plain() && !(pass->src.components & YF_COMPONENTS_CHROMA)) {
        yf_resize_quad(block, 0, 1, false, &taps[0], column, row, &quad->v[0]);
        YF_UNROLLED (p, 4)
            quad->v[1][p] = quad->v[2][p] = 0.0F;
    } else if (yf_are_paired(block)) {
        sample_quad(block, taps, true, column, row, quad);
    } else {
        sample_quad(block, taps, false, column, row, quad);
    }
    yf_shade_quad(pass, quad);
    if (!yf_is_plain() && yf_dst_channels() == 4 && pass->src.components & YF_COMPONENTS_ALPHA) {
        yf_resize_quad(block, 3, 1, false, &taps[0], column, row, &quad->v[3]);
        YF_UNROLLED (p, 4)
            quad->v[3][p] *= pass->alpha_scale;
    }
}

typedef struct workspace {
    yf_tray trays[4];
    yf_shares shares[ROWS_A_ROUND];
} workspace;

/* The quads of thread `t` in the tile's rows from `top` to `bottom`. */
YF_INLINE void gather_column(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps taps[2],
                             bool has_picture, int32_t t, int32_t top, int32_t bottom,
                             YF_LOCAL workspace *work)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const bool hands_over = yf_hands_over(block);
    const yf_cell made = yf_cell_made(pass, t), stored = yf_cell_stored(pass, hands_over, t);
    const uint32_t padded_columns =
        has_picture ? yf_padded_columns(pass, yf_column_x(block, made.column)) : 15;
    YF_NO_UNROLL
    for (int32_t row = top + made.row; row < bottom; row += ROWS_A_ROUND) {
        yf_quad quad;
        if (padded_columns == 15 || yf_is_padded_row(pass, block->y + row)) {
            yf_pad_quad(pass, 15, &quad);
        } else {
            gather_quad(block, taps, made.column, row, &quad);
            yf_pad_quad(pass, padded_columns, &quad);
        }
        if (hands_over)
            yf_hand_over(pass, quad.v, 4, yf_max(yf_dst_channels(), 3), work->trays);
        if (yf_subsamples(pass))
            yf_share_chroma(pass, yf_column_x(block, stored.column), &quad, stored.column / 4,
                            &work->shares[stored.row]);
        yf_store_quad(block,
                      yf_quad_spot(block, hands_over, stored.column, row - made.row + stored.row),
                      &quad);
    }
}

/* Nearly half the tiles of a letterbox are only padding, and need no taps. */
YF_INLINE void pad_column(YF_LOCAL const yf_block *block, int32_t column, int32_t row)
{
    yf_quad quad;
    yf_pad_quad(&block->plan.pass, 15, &quad);
    YF_UNROLLED_BY (i, YF_RESIZE_TILE_ROWS, ROWS_A_ROUND)
        if (block->y + row + i < block->plan.pass.height)
            yf_store_quad(block,
                          yf_spot_in_row(&block->plan.pass, block->x + column, block->y + row + i),
                          &quad);
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED yf_tile_taps taps[2];
    YF_SHARED workspace work;
    if (!yf_begin(&launch, YF_BOXES, &block))
        return;
    YF_LOCAL const yf_pass *pass = &block.plan.pass;
    const int32_t left = yf_subsamples(pass) ? block.x - 4 : block.x;
    const bool has_picture =
        yf_meets_picture(pass, left, block.y, YF_WIDE_TILE, YF_RESIZE_TILE_ROWS);
    if (has_picture) {
        YF_SHARE_OUT (i, 2 * YF_TILE_TAPS) {
            const int32_t grid = i >= YF_TILE_TAPS;
            yf_plan_tap(&block, grid, i - grid * YF_TILE_TAPS, &taps[grid]);
        }
        yf_barrier();
    }
    const int32_t rows = yf_resized_rows(&block);
    int32_t top = 0;
    YF_NO_UNROLL
    do {
        const int32_t bottom = yf_subsamples(pass) ? yf_min(top + ROWS_A_ROUND, rows) : rows;
        YF_EACH_THREAD (t) {
            if (has_picture || yf_mixes()) {
                if (!yf_skips_column(&block, yf_cell_made(pass, t).column))
                    gather_column(&block, taps, has_picture, t, top, bottom, &work);
            } else if (!yf_skips_column(&block, 4 * (t % 32))) {
                pad_column(&block, 4 * (t % 32), t / 32);
            }
        }
        if (!yf_subsamples(pass))
            break;
        const yf_region made = {block.x, block.y + top, yf_tile_right(&block),
                                yf_min(block.y + bottom, pass->height)};
        yf_barrier();
        YF_EACH_THREAD (t)
            yf_store_chroma(&block, made, 32, t, work.shares, sizeof(yf_shares));
        yf_barrier();
        top = bottom;
    } while (top < rows);
}
