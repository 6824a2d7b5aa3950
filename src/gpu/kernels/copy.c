/* Planes that stay as they are but for their unused bits. A thread moves pieces that are aligned in
 * the destination. */
#include "gpu/kernels/block.h"

enum { ROWS_APART = YF_BLOCK_THREADS * YF_COPY_PIECE / YF_COPY_TILE_BYTES };
enum { PIECES = YF_COPY_TILE_ROWS / ROWS_APART };

/* What lies of a piece, from byte `x` on, within a row of `bytes`. */
YF_INLINE void copy_end(uint64_t from, uint64_t to, int32_t x, int32_t bytes, uint32_t mask)
{
    YF_NO_UNROLL
    for (int32_t i = yf_max(x, x % 4); i < yf_min(x + YF_COPY_PIECE, bytes); i += 4) {
        uint32_t word = 0;
        YF_UNROLLED (b, 4)
            word |= yf_load_if((uint32_t)(i + b) < (uint32_t)bytes, yf_advance(from, i + b, 1), 1)
                    << 8 * b;
        word &= mask;
        if (i >= 0 && i + 4 <= bytes)
            yf_store(yf_advance(to, i, 1), 4, &word);
        else
            yf_store_bytes(yf_advance(to, i, 1), word, -i, yf_min(bytes - i, 4));
    }
}

YF_INLINE void copy_column(YF_LOCAL const yf_block *block, int32_t component, int32_t byte,
                           int32_t row)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_axis *axes = pass->axis[yf_component_grid(component)];
    const int32_t step = pass->src.component[component].step, bytes = pass->width * step;
    const int32_t pitch = (int32_t)pass->src.pitch[component];
    const uint64_t corner =
        yf_advance(block->at.src[component],
                   yf_whole(axes[0].origin) * step + yf_whole(axes[1].origin) * pitch, 1);
    const uint32_t mask = pass->src.type == YF_DTYPE_U8
                              ? 0xffffffffU
                              : yf_component_mask(&pass->src, component) * 0x10001;
    uint32_t words[PIECES][4];
    YF_UNROLLED (i, 2 * PIECES) { /* all the loads, and then the stores */
        const int32_t y = block->y + row + i % PIECES * ROWS_APART;
        const uint64_t from = yf_advance(corner, yf_min(y, pass->height - 1), pitch);
        const uint64_t to =
            yf_advance(block->at.dst[component], y, (int32_t)pass->dst.pitch[component]);
        const int32_t x = block->x * step + byte - (yf_is_plain() ? 0 : (int32_t)(to & 15));
        const int32_t margin = yf_is_plain() ? 0 : 4; /* of yf_load_shifted */
        const bool is_whole = x >= margin && x + YF_COPY_PIECE + margin <= bytes;
        const uint32_t shifted_mask = x & 1 ? yf_pick_bytes(mask, 0, 0x2301) : mask;
        if (i < PIECES) {
            if (is_whole && yf_is_plain())
                yf_load(yf_advance(from, x, 1), YF_COPY_PIECE, words[i]);
            else if (is_whole)
                yf_load_shifted(yf_advance(from, x, 1), 4, words[i]);
        } else if (y < pass->height && is_whole) {
            YF_UNROLLED (w, 4)
                words[i - PIECES][w] &= shifted_mask;
            yf_store(yf_advance(to, x, 1), YF_COPY_PIECE, words[i - PIECES]);
        } else if (y < pass->height && !yf_is_plain()) {
            copy_end(from, to, x, bytes, shifted_mask);
        }
    }
}

/* Neighbouring threads take two rows, since that is how a texture's tiles lie in memory. */
YF_KERNEL
{
    YF_SHARED yf_block block;
    if (!yf_begin(&launch, YF_NO_ITEMS, &block))
        return;
    YF_LOCAL const yf_surface *src = &block.plan.pass.src;
    const int32_t first = src->components != YF_COMPONENTS_LUMA;
    const int32_t last = first && src->component[2].plane != src->component[1].plane ? 2 : first;
    YF_NO_UNROLL
    for (int32_t component = first; component <= last; component++)
        YF_EACH_THREAD (t)
            copy_column(&block, component, t / 2 % 32 * YF_COPY_PIECE, t / 64 * 2 + t % 2);
}
