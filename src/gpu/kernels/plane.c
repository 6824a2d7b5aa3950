/* Linear or nearest resizing of luma (YF_COMPONENTS 1) or chroma (2) that stays YUV. */
#include "gpu/kernels/quad.h"
#include "gpu/kernels/resize.h"

enum {
    FIRST_COMPONENT = YF_COMPONENTS - 1,
    ROWS_AT_ONCE = YF_COMPONENTS == 1 ? 2 : 1, /* enough to keep loads under way */
};

/* Single loads would leave this, the commonest rendition, limited by the cache. */
YF_INLINE void halve_quad(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps *taps,
                          int32_t column, int32_t row, float values[][4])
{
    enum { WORDS = 2 * YF_COMPONENTS * YF_IN, PIECE = WORDS < 4 ? WORDS : 4 };
    const yf_reader reader = yf_reader_for(block, FIRST_COMPONENT, false);
    const yf_square square = {{0, 0}, 0, taps->weight[0], taps->weight[YF_WIDE_TILE + row]};
    const int32_t upper = taps->offset[YF_WIDE_TILE + row] + taps->offset[column];
    uint32_t words[2][WORDS];
    YF_UNROLLED (r, 2) {
        const uint64_t address =
            yf_advance(reader.origin, r && square.down != 0.0F ? upper + reader.down : upper, 1);
        YF_UNROLLED (i, WORDS / PIECE)
            yf_load(address + (uint64_t)i * 16, 4 * PIECE, &words[r][(int64_t)i * PIECE]);
    }
    const uint32_t mask = yf_word_mask(&block->plan.pass.src, FIRST_COMPONENT);
    YF_UNROLLED (i, 2 * WORDS)
        words[i / WORDS][i % WORDS] &= mask;
    YF_UNROLLED (i, 4 * YF_COMPONENTS) {
        float corners[4];
        YF_UNROLLED (c, 4)
            corners[c] =
                yf_unpack_raised(words[c / 2], YF_IN, (i % 4 * 2 + c % 2) * YF_COMPONENTS + i / 4);
        values[i / 4][i % 4] = yf_blend(&square, corners, YF_MAGIC);
    }
}

YF_INLINE void resize_column(YF_LOCAL const yf_block *block, YF_LOCAL const yf_tile_taps *taps,
                             int32_t t, YF_LOCAL yf_tray *trays)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const bool hands_over = yf_hands_over(block);
    const yf_cell made = yf_cell_made(pass, t), stored = yf_cell_stored(pass, hands_over, t);
    const int32_t column = made.column, rows = yf_resized_rows(block);
    const uint32_t padded = yf_padded_columns(pass, block->x + stored.column);
    YF_NO_UNROLL
    for (int32_t row = made.row * ROWS_AT_ONCE; row < rows;
         row += ROWS_AT_ONCE * YF_BLOCK_THREADS / 32) {
        float values[2][4]; /* by row, or by component */
        YF_UNROLLED (r, ROWS_AT_ONCE) {
            if (yf_is_plain() && yf_traits() & YF_TRAIT_HALVE)
                halve_quad(block, taps, column, row + r, &values[r]);
            else if (YF_COMPONENTS == 2 && yf_are_paired(block))
                yf_resize_quad(block, FIRST_COMPONENT, YF_COMPONENTS, true, taps, column, row + r,
                               &values[r]);
            else
                yf_resize_quad(block, FIRST_COMPONENT, YF_COMPONENTS, false, taps, column, row + r,
                               &values[r]);
        }
        if (hands_over)
            yf_hand_over(pass, values, 2, 2, trays);
        YF_UNROLLED (r, ROWS_AT_ONCE) {
            const int32_t own = row + (stored.row - made.row) * ROWS_AT_ONCE + r;
            if (own >= rows)
                break;
            const yf_spot spot = yf_quad_spot(block, hands_over, stored.column, own);
            yf_scale_plane_quad(pass, YF_COMPONENTS, &values[r],
                                yf_is_padded_row(pass, spot.y) ? 15 : padded);
            yf_store_plane_quad(block, YF_COMPONENTS, &values[r], spot);
        }
    }
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED yf_tile_taps taps;
    YF_SHARED yf_tray trays[2];
    if (!yf_begin(&launch, YF_BOXES, &block))
        return;
    YF_SHARE_OUT (entry, YF_TILE_TAPS)
        yf_plan_tap(&block, FIRST_COMPONENT, entry, &taps);
    yf_barrier();
    YF_EACH_THREAD (t) {
        if (!yf_skips_column(&block, yf_cell_made(&block.plan.pass, t).column))
            resize_column(&block, &taps, t, trays);
    }
}
