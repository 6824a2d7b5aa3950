/* A cutout: the rectangle of the source that part of a warp reads, copied into shared memory.
 * Turned rows cross many cache lines, so taps are read much faster from there. */
#ifndef YF_CUTOUT_H
#define YF_CUTOUT_H

#include "gpu/kernels/reader.h"

enum { YF_CUTOUT_PIECES = 2400 };

/* The cutout's share of one plane. Its spacing equals the plane's pitch in the low four bits, so
 * that aligned pieces of 16 bytes stay aligned, whatever the rows are. */
typedef struct __attribute__((aligned(16))) yf_pane {
    uint64_t start;         /* the first byte that is wanted */
    int32_t pitch, spacing; /* of the rows of the plane, and of the copy */
    int32_t place;          /* of that byte in the copy */
    int32_t bytes, rows;    /* that are wanted */
    int32_t low, high;      /* from `start`: the bytes of a row that may be read */
    int32_t columns;        /* of pieces, each with threads of its own */
    int32_t rows_at_once, first_thread;
} yf_pane;

typedef struct yf_cutout {
    yf_pane panes[3];
    int32_t origin[3], spacing[3]; /* by slot: where sample 0, 0 would be, and the next row */
    int32_t size;                  /* in pieces, which may be more than there is room for */
} yf_cutout;

/* Plans the copy of `samples`, which has a region for each grid. Its ends count. */
YF_INLINE void yf_plan_cutout(YF_LOCAL const yf_block *block, const yf_region samples[2],
                              YF_LOCAL yf_cutout *cutout)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    int32_t used = 0, origin = 0, spacing = 0;
    yf_pane panes[3] = {{0}};
    YF_UNROLLED (s, 3) {
        const yf_region box = samples[yf_slot_grid(s)];
        const yf_extent extent = yf_extent_of(src, s);
        if (extent.is_first) {
            YF_LOCAL const yf_axis *across = &block->plan.pass.axis[yf_slot_grid(s)][0];
            const int32_t step = yf_reader_for(block, s, false).across;
            const int32_t skipped = box.x0 * step + extent.low;
            yf_pane *pane = &panes[s];
            pane->pitch = (int32_t)src->pitch[s];
            pane->start = yf_advance(block->at.src[s], box.y0 * pane->pitch + skipped, 1);
            pane->bytes = box.x1 * step + extent.high - skipped;
            pane->rows = box.y1 - box.y0 + 1;
            pane->low = -box.x0 * step;
            pane->high = (across->last >> across->shift) * step + extent.high - skipped;
            const int32_t lead = (int32_t)(pane->start & 15), slip = pane->pitch & 15;
            pane->columns = ((slip ? 15 : lead) + pane->bytes + 15) >> 4;
            pane->spacing = spacing = 16 * (pane->columns | 1) + slip; /* odd suits the banks */
            pane->place = used + lead;
            origin = pane->place - box.y0 * spacing - skipped - src->slot[s].offset;
            used += (pane->rows * spacing + 31) & ~15;
        }
        cutout->origin[s] = origin + src->slot[s].offset;
        cutout->spacing[s] = spacing;
    }
    const int32_t spare = YF_BLOCK_THREADS - panes[0].columns - panes[1].columns - panes[2].columns;
    int32_t threads = 0;
    YF_UNROLLED (s, 3) {
        panes[s].rows_at_once = 1 + yf_quotient(spare * panes[s].rows, used >> 4);
        panes[s].first_thread = threads;
        threads += panes[s].rows_at_once * panes[s].columns;
        cutout->panes[s] = panes[s];
    }
    cutout->size = spare < 0 ? 0x7fffffff : used >> 4;
}

/* The pieces that a thread copies: one column of a pane, in every so many rows. */
typedef struct yf_column {
    yf_pane pane;
    int32_t index, row;
} yf_column;

YF_INLINE yf_column yf_column_of(YF_LOCAL const yf_cutout *cutout, int32_t t)
{
    yf_column column;
    column.pane =
        cutout->panes[(t >= cutout->panes[1].first_thread) + (t >= cutout->panes[2].first_thread)];
    t -= column.pane.first_thread;
    column.row = yf_quotient(t, yf_max(column.pane.columns, 1));
    column.index = t - column.row * column.pane.columns;
    if (column.row >= column.pane.rows_at_once)
        column.row = column.pane.rows;
    return column;
}

/* Where the column's piece of a row begins, from the first byte that is wanted. */
YF_INLINE int32_t yf_piece_byte(const yf_column *column, int32_t row)
{
    return 16 * column->index - ((column->pane.place + row * column->pane.spacing) & 15);
}

/* The share of thread `t` in making the copy. Pieces that the frame's sides cut go byte by byte. */
YF_INLINE void yf_make_cutout(YF_LOCAL const yf_cutout *cutout, int32_t t, YF_LOCAL yf_piece *copy)
{
    enum { AT_ONCE = 6 };
    const yf_column column = yf_column_of(cutout, t);
    const yf_pane pane = column.pane;
    const int32_t whole_end = yf_min(pane.bytes, pane.high - 15);
    YF_NO_UNROLL
    for (int32_t top = column.row; top < pane.rows; top += AT_ONCE * pane.rows_at_once) {
        yf_piece pieces[AT_ONCE] = {{{0}}};
        int32_t places[AT_ONCE];
        YF_UNROLLED (i, AT_ONCE) {
            const int32_t row = top + i * pane.rows_at_once, byte = yf_piece_byte(&column, row);
            const bool is_whole = (row < pane.rows) & (byte >= pane.low) & (byte < whole_end);
            places[i] = is_whole ? pane.place + row * pane.spacing + byte : -1;
            if (is_whole)
                yf_load(yf_advance(pane.start, row * pane.pitch + byte, 1), 16, pieces[i].words);
        }
        YF_UNROLLED (i, AT_ONCE)
            if (places[i] >= 0)
                copy[places[i] >> 4] = pieces[i];
    }
    if (16 * column.index - 15 >= pane.low && 16 * column.index + 16 <= pane.high)
        return;
    YF_NO_UNROLL
    for (int32_t row = column.row; row < pane.rows; row += pane.rows_at_once) {
        const int32_t byte = yf_piece_byte(&column, row);
        if (byte >= pane.low && byte < whole_end)
            continue;
        YF_NO_UNROLL
        for (int32_t b = yf_max(byte, 0); b < yf_min(byte + 16, pane.bytes); b++)
            ((YF_LOCAL uint8_t *)copy)[pane.place + row * pane.spacing + b] =
                (uint8_t)yf_load_one(yf_advance(pane.start, row * pane.pitch + b, 1), 1);
    }
}

/* Starts on its way what thread `t` will copy later. */
YF_INLINE void yf_prefetch_cutout(YF_LOCAL const yf_cutout *cutout, int32_t t)
{
    const yf_column column = yf_column_of(cutout, t);
    const int32_t byte = yf_min(16 * column.index, column.pane.bytes - 1);
    YF_NO_UNROLL
    for (int32_t row = column.row; row < column.pane.rows; row += column.pane.rows_at_once)
        yf_prefetch(yf_advance(column.pane.start, row * column.pane.pitch + byte, 1));
}

/* A slot of the source, or with `is_copied` of its copy. */
typedef struct yf_view {
    yf_reader reader;
    YF_LOCAL const uint8_t *copy;
    bool is_copied;
} yf_view;

YF_INLINE yf_view yf_view_of(YF_LOCAL const yf_block *block, int slot, bool is_copied,
                             YF_LOCAL const yf_cutout *cutout, YF_LOCAL const yf_piece *copy)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    yf_view view = {yf_reader_for(block, slot, false), (YF_LOCAL const uint8_t *)copy, is_copied};
    if (is_copied) {
        view.reader.origin =
            (uint32_t)(cutout->origin[slot % 3] +
                       (slot == 3 ? src->slot[3].offset - src->slot[0].offset : 0));
        view.reader.down = cutout->spacing[slot % 3];
    }
    return view;
}

/* The word `further` bytes after the one at `offset`. */
YF_INLINE uint32_t yf_view_word(const yf_view *view, int32_t offset, int32_t further, int bytes)
{
    if (!view->is_copied)
        return yf_load_one(yf_advance(view->reader.origin, offset, 1) + (uint32_t)further, bytes);
    YF_LOCAL const uint8_t *at = view->copy + ((int32_t)view->reader.origin + offset) + further;
    return bytes == 1   ? *at
           : bytes == 2 ? *(YF_LOCAL const uint16_t *)at
                        : *(YF_LOCAL const uint32_t *)at;
}

#endif
