/* Resizes whole pixels with the linear or nearest filter, in any orientation. Each pixel loads its
 * own taps from global memory. */
#include "gpu/kernels/resize.h"
#include "gpu/kernels/span.h"

enum { ROWS_A_ROUND = YF_BLOCK_THREADS / 32 };

/* Prefetches the source of a later span, if the tile has that row. */
YF_INLINE void prefetch_span(YF_LOCAL const yf_block *block, int component,
                             YF_LOCAL const yf_tile_taps *taps, int32_t column, int32_t row)
{
    if (row >= YF_RESIZE_TILE_ROWS)
        return;
    const yf_src_view view = yf_src_view_of(block, component, yf_is_transposed(&block->plan.pass));
    const uint64_t first =
        yf_advance(view.origin, taps->offset[YF_WIDE_TILE + row] + taps->offset[column], 1);
    yf_prefetch(first);
    if (taps->weight[YF_WIDE_TILE + row] != 0.0F)
        yf_prefetch(yf_advance(first, view.y_stride, 1));
}

YF_INLINE void sample_span(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps taps[2],
                           bool paired, int32_t column, int32_t row, yf_pixel_span *samples)
{
    prefetch_span(block, 1, &taps[1], column, row + ROWS_A_ROUND);
    yf_resize_span(block, 0, 1, false, &taps[0], column, row, &samples->v[0]);
    yf_resize_span(block, 1, 2, paired, &taps[1], column, row, &samples->v[1]);
}

YF_INLINE void gather_span(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps taps[2],
                           int32_t column, int32_t row, yf_pixel_span *span)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    prefetch_span(block, 0, &taps[0], column, row + ROWS_A_ROUND);
    if (!yf_is_aligned() && !(pass->src.components & YF_COMPONENTS_CHROMA)) {
        yf_resize_span(block, 0, 1, false, &taps[0], column, row, &span->v[0]);
        YF_UNROLLED (p, 4)
            span->v[1][p] = span->v[2][p] = 0.0F;
    } else if (yf_are_paired(block)) {
        sample_span(block, taps, true, column, row, span);
    } else {
        sample_span(block, taps, false, column, row, span);
    }
    yf_shade_span(pass, span);
    if (!yf_is_aligned() && yf_dst_channels() == 4 && pass->src.components & YF_COMPONENTS_ALPHA) {
        yf_resize_span(block, 3, 1, false, &taps[0], column, row, &span->v[3]);
        YF_UNROLLED (p, 4)
            span->v[3][p] *= pass->alpha_scale;
    }
}

typedef struct gather_shared {
    yf_regroup_buffer buffers[4];
    yf_chroma_sums sums[ROWS_A_ROUND];
} gather_shared;

/* Computes and stores the spans of thread `t` in the tile's rows from `top` to `bottom`. */
YF_INLINE void gather_column(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps taps[2],
                             bool has_picture, int32_t t, int32_t top, int32_t bottom,
                             YF_LOCAL gather_shared *work)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const bool regroups = yf_regroups(block);
    const yf_tile_position computed = yf_computed_position(pass, t),
                           stored = yf_stored_position(pass, regroups, t);
    const uint32_t padded_columns =
        has_picture ? yf_padded_columns(pass, yf_column_x(block, computed.column)) : 15;
    YF_NO_UNROLL
    for (int32_t row = top + computed.row; row < bottom; row += ROWS_A_ROUND) {
        yf_pixel_span span;
        if (padded_columns == 15 || yf_is_padded_row(pass, block->y + row)) {
            yf_pad_span(pass, 15, &span);
        } else {
            gather_span(block, taps, computed.column, row, &span);
            yf_pad_span(pass, padded_columns, &span);
        }
        if (regroups)
            yf_regroup_spans(pass, span.v, 4, yf_max(yf_dst_channels(), 3), work->buffers);
        if (yf_subsamples(pass))
            yf_sum_chroma(pass, yf_column_x(block, stored.column), &span, stored.column / 4,
                          &work->sums[stored.row]);
        yf_store_span(
            block, yf_span_target(block, regroups, stored.column, row - computed.row + stored.row),
            &span);
    }
}

/* Fills a tile that is all padding and needs no taps, as nearly half of those of a letterbox
 * are. */
YF_INLINE void pad_column(YF_LOCAL const yf_block *block, int32_t column, int32_t row)
{
    yf_pixel_span span;
    yf_pad_span(&block->plan.pass, 15, &span);
    YF_UNROLLED_BY (i, YF_RESIZE_TILE_ROWS, ROWS_A_ROUND)
        if (block->y + row + i < block->plan.pass.height)
            yf_store_span(
                block, yf_target_in_row(&block->plan.pass, block->x + column, block->y + row + i),
                &span);
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED yf_tile_taps taps[2];
    YF_SHARED gather_shared work;
    if (!yf_begin(&launch, YF_BOXES, &block))
        return;
    YF_LOCAL const yf_pass *pass = &block.plan.pass;
    const int32_t left = yf_subsamples(pass) ? block.x - 4 : block.x;
    const bool has_picture =
        yf_meets_picture(pass, left, block.y, YF_WIDE_TILE, YF_RESIZE_TILE_ROWS);
    if (has_picture) {
        YF_BLOCK_FOR (i, 2 * YF_TILE_TAPS) {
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
                if (!yf_skips_column(&block, yf_computed_position(pass, t).column))
                    gather_column(&block, taps, has_picture, t, top, bottom, &work);
            } else if (!yf_skips_column(&block, 4 * (t % 32))) {
                pad_column(&block, 4 * (t % 32), t / 32);
            }
        }
        if (!yf_subsamples(pass))
            break;
        const yf_region computed = {block.x, block.y + top, yf_tile_right(&block),
                                    yf_min(block.y + bottom, pass->height)};
        yf_barrier();
        YF_EACH_THREAD (t)
            yf_store_chroma(&block, computed, 32, t, work.sums, sizeof(yf_chroma_sums));
        yf_barrier();
        top = bottom;
    } while (top < rows);
}
