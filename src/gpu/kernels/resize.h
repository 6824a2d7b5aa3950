/* Linear and nearest resizing, a quad at a time, from taps that the block plans once. */
#ifndef YF_RESIZE_H
#define YF_RESIZE_H

#include "gpu/kernels/exchange.h"
#include "gpu/kernels/reader.h"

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

/* The first quad of thread `t` in a tile; its others follow every 8 rows. Transposed, a row of the
 * tile is a column of the source, so a warp takes 4 quads by 8 rows to share cache lines. */
YF_INLINE int32_t yf_quad_column(YF_LOCAL const yf_pass *pass, int32_t t)
{
    return 4 * (yf_is_transposed(pass) ? t / 32 * 4 + t % 4 : t % 32);
}

YF_INLINE int32_t yf_quad_row(YF_LOCAL const yf_pass *pass, int32_t t)
{
    return yf_is_transposed(pass) ? t % 32 / 4 : t / 32;
}

YF_INLINE yf_spot yf_quad_spot(YF_LOCAL const yf_block *block, int32_t column, int32_t row)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    return yf_spot_at(block->x + column, block->y + row, pass->width, pass->height,
                      yf_is_transposed(pass) ? 4 : 32);
}

YF_INLINE bool yf_skips_column(YF_LOCAL const yf_block *block, int32_t column)
{
    return !yf_stores_together() && block->x + column >= block->plan.pass.width;
}

/* The rows of the tile that threads take part in. A transposed warp spans up to 16. */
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
               : yf_min(block->x + entry, pass->picture.x1 - 1) - pass->picture.x0;
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][is_row != yf_is_transposed(pass)];
    const yf_two_taps two = yf_two_taps_at(
        axis, yf_snap(pass->filter, axis->origin + (uint32_t)yf_max(index, 0) * axis->step));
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
    if (!yf_is_plain() && pass->filter == YF_NEAREST) {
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
        const yf_square square = {{first, yf_advance(first, reader.down, 1)},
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
