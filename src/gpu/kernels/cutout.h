/* A cutout: the rectangle of the source that part of a warp reads, copied into shared memory.
 * Turned rows cross many cache lines, so taps are read much faster from there. */
#ifndef YF_CUTOUT_H
#define YF_CUTOUT_H

#include "gpu/kernels/reader.h"

enum { YF_CUTOUT_PIECES = 2400 };

/* The cutout's share of one plane. Its pitch equals the plane's in the low four bits, so that
 * aligned pieces of 16 bytes stay aligned, whatever the rows are. */
typedef struct __attribute__((aligned(16))) yf_pane {
    uint64_t start;                 /* the first byte that is wanted */
    int32_t pitch, spacing;         /* of the plane, and of the copy */
    int32_t place;                  /* of that byte in the copy */
    int32_t bytes;                  /* that are wanted of a row */
    int32_t low, high;              /* from `start`: the bytes of a row that may be read */
    int32_t columns;                /* of pieces */
    int32_t first_piece, end_piece; /* counted over all panes */
} yf_pane;

typedef struct yf_cutout {
    yf_piece pieces[YF_CUTOUT_PIECES];
    yf_pane panes[3];
    int32_t origin[3], spacing[3]; /* by slot: where sample 0, 0 would be, and the next row */
    int32_t bytes;                 /* that it takes, which may be more than there is room for */
} yf_cutout;

/* Plans the copy of `samples`, which has a region for each grid. Its ends count. */
YF_INLINE void yf_plan_cutout(YF_LOCAL const yf_block *block, const yf_region samples[2],
                              YF_LOCAL yf_cutout *copy)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    int32_t used = 0, pieces = 0, origin = 0, spacing = 0;
    YF_UNROLLED (s, 3) {
        const yf_region box = samples[yf_slot_grid(s)];
        const yf_extent extent = yf_extent_of(src, s);
        const int32_t step = yf_reader_for(block, s, false).across;
        yf_pane pane = {0};
        pane.first_piece = pieces;
        if (extent.is_first) {
            const int32_t skipped = box.x0 * step + extent.low, rows = box.y1 - box.y0 + 1;
            YF_LOCAL const yf_axis *across = &block->plan.pass.axis[yf_slot_grid(s)][0];
            pane.pitch = (int32_t)src->pitch[s];
            pane.start = yf_advance(block->at.src[s], box.y0 * pane.pitch + skipped, 1);
            pane.bytes = box.x1 * step + extent.high - skipped;
            pane.low = -box.x0 * step;
            pane.high = (across->last >> across->shift) * step + extent.high - skipped;
            const int32_t lead = (int32_t)(pane.start & 15), slip = pane.pitch & 15;
            pane.columns = ((slip ? 15 : lead) + pane.bytes + 15) >> 4;
            pane.spacing = spacing =
                16 * (pane.columns | 1) + slip; /* odd spreads over the banks */
            pane.place = used + lead;
            origin = pane.place - box.y0 * spacing - skipped - src->slot[s].offset;
            used += (rows * spacing + 31) & ~15;
            pieces += rows * pane.columns;
        }
        pane.end_piece = pieces;
        copy->panes[s] = pane;
        copy->origin[s] = origin + src->slot[s].offset;
        copy->spacing[s] = spacing;
    }
    copy->bytes = used;
}

YF_INLINE bool yf_cutout_fits(YF_LOCAL const yf_cutout *copy)
{
    return copy->bytes <= 16 * YF_CUTOUT_PIECES;
}

/* Loads piece `index`, and returns its place in the copy, or -1 if that is all. A piece that the
 * frame's side cuts is copied here, byte by byte. */
YF_INLINE int32_t yf_load_piece(YF_LOCAL yf_cutout *copy, int32_t index, yf_piece *piece)
{
    const int slot = (index >= copy->panes[1].first_piece) + (index >= copy->panes[2].first_piece);
    const yf_pane pane = copy->panes[slot];
    if (index >= pane.end_piece)
        return -1;
    index -= pane.first_piece;
    const int32_t row = yf_quotient(index, pane.columns), place = pane.place + row * pane.spacing;
    const int32_t byte = 16 * (index - row * pane.columns) - (place & 15);
    const uint64_t address = yf_advance(pane.start, row * pane.pitch + byte, 1);
    if (byte >= pane.bytes)
        return -1;
    if (byte >= pane.low && byte + 16 <= pane.high) {
        yf_load(address, 16, piece->words);
        return (place + byte) >> 4;
    }
    YF_NO_UNROLL
    for (int32_t b = yf_max(byte, 0); b < yf_min(byte + 16, pane.bytes); b++)
        ((YF_LOCAL uint8_t *)copy->pieces)[place + b] =
            (uint8_t)yf_load_one(yf_advance(address, b - byte, 1), 1);
    return -1;
}

/* The share of thread `t` in making the copy. */
YF_INLINE void yf_make_cutout(int32_t t, YF_LOCAL yf_cutout *copy)
{
    enum { AT_ONCE = 4 };
    YF_NO_UNROLL
    for (; t < copy->panes[2].end_piece; t += AT_ONCE * YF_BLOCK_THREADS) {
        yf_piece pieces[AT_ONCE] = {{{0}}};
        int32_t places[AT_ONCE];
        YF_UNROLLED (i, AT_ONCE)
            places[i] = yf_load_piece(copy, t + i * YF_BLOCK_THREADS, &pieces[i]);
        YF_UNROLLED (i, AT_ONCE)
            if (places[i] >= 0)
                copy->pieces[places[i]] = pieces[i];
    }
}

/* As yf_reader_for. With a `copy`, addresses count from its start. */
YF_INLINE yf_reader yf_cutout_reader(YF_LOCAL const yf_block *block, bool is_copied,
                                     YF_LOCAL const yf_cutout *copy, int slot)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    yf_reader reader = yf_reader_for(block, slot, false);
    if (is_copied) {
        reader.origin = (uint32_t)(copy->origin[slot % 3] +
                                   (slot == 3 ? src->slot[3].offset - src->slot[0].offset : 0));
        reader.down = copy->spacing[slot % 3];
    }
    return reader;
}

YF_INLINE uint32_t yf_cutout_read(bool is_copied, YF_LOCAL const yf_cutout *copy, yf_reader reader,
                                  int32_t offset, int bytes)
{
    if (!is_copied)
        return yf_load_one(yf_advance(reader.origin, offset, 1), bytes);
    YF_LOCAL const uint8_t *at =
        (YF_LOCAL const uint8_t *)copy->pieces + ((int32_t)reader.origin + offset);
    return bytes == 1   ? *at
           : bytes == 2 ? *(YF_LOCAL const uint16_t *)at
                        : *(YF_LOCAL const uint32_t *)at;
}

#endif
