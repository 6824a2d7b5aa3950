/* A cutout: the rectangle of the source that part of a warp reads, copied into shared memory.
 * Turned rows cross many cache lines, so taps are read much faster from there. */
#ifndef YF_SAMPLE_CUTOUT_H
#define YF_SAMPLE_CUTOUT_H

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
    int32_t origin[3], spacing[3]; /* by component: where sample 0, 0 would be, and the next row */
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
        const yf_region box = samples[yf_component_grid(s)];
        const yf_extent extent = yf_extent_of(src, s);
        if (extent.is_first) {
            YF_LOCAL const yf_axis *across = &block->plan.pass.axis[yf_component_grid(s)][0];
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
            origin = pane->place - box.y0 * spacing - skipped - src->component[s].offset;
            used += (pane->rows * spacing + 31) & ~15;
        }
        cutout->origin[s] = origin + src->component[s].offset;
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

YF_INLINE uint64_t yf_piece_address(const yf_column *column, int32_t row)
{
    const yf_pane *pane = &column->pane;
    return yf_advance(pane->start, row * pane->pitch + 16 * column->index, 1) & ~(uint64_t)15;
}

YF_INLINE int32_t yf_piece_place(const yf_column *column, int32_t row)
{
    return ((column->pane.place + row * column->pane.spacing) >> 4) + column->index;
}

/* For a column that the frame's sides may cut. */
YF_INLINE void yf_copy_carefully(const yf_column *column, YF_LOCAL yf_piece *copy)
{
    const yf_pane *pane = &column->pane;
    YF_NO_UNROLL
    for (int32_t row = column->row; row < pane->rows; row += pane->rows_at_once) {
        const int32_t byte = 16 * column->index - ((pane->place + row * pane->spacing) & 15);
        const uint64_t address = yf_piece_address(column, row);
        if (byte >= pane->bytes)
            continue;
        yf_piece piece = {{0}};
        YF_UNROLLED (b, 16)
            piece.words[b / 4] |=
                yf_load_if(byte + b >= pane->low && byte + b < pane->high, address + (uint32_t)b, 1)
                << 8 * (b % 4);
        copy[yf_piece_place(column, row)] = piece;
    }
}

/* The share of thread `t` in making the copy. */
YF_INLINE void yf_make_cutout(YF_LOCAL const yf_cutout *cutout, int32_t t, YF_LOCAL yf_piece *copy)
{
    enum { AT_ONCE = 8 };
    const yf_column column = yf_column_of(cutout, t);
    const yf_pane pane = column.pane;
    const bool slips = pane.pitch & 15;
    const int32_t byte = 16 * column.index - (slips ? 15 : pane.place & 15);
    if (byte < pane.low || byte + (slips ? 31 : 16) > pane.high) {
        yf_copy_carefully(&column, copy);
        return;
    }
    YF_NO_UNROLL
    for (int32_t top = column.row; top < pane.rows; top += AT_ONCE * pane.rows_at_once) {
        yf_piece pieces[AT_ONCE];
        YF_UNROLLED (i, AT_ONCE)
            yf_load(yf_piece_address(&column, yf_min(top + i * pane.rows_at_once, pane.rows - 1)),
                    16, pieces[i].words);
        YF_UNROLLED (i, AT_ONCE)
            if (top + i * pane.rows_at_once < pane.rows)
                copy[yf_piece_place(&column, top + i * pane.rows_at_once)] = pieces[i];
    }
}

/* A component of the source, or with `is_copied` of its copy. */
typedef struct yf_view {
    yf_reader reader;
    YF_LOCAL const uint8_t *copy;
    bool is_copied;
} yf_view;

YF_INLINE yf_view yf_view_of(YF_LOCAL const yf_block *block, int component, bool is_copied,
                             YF_LOCAL const yf_cutout *cutout, YF_LOCAL const yf_piece *copy)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    yf_view view = {yf_reader_for(block, component, false), (YF_LOCAL const uint8_t *)copy,
                    is_copied};
    if (is_copied) {
        view.copy += cutout->origin[component % 3] +
                     (component == 3 ? src->component[3].offset - src->component[0].offset : 0);
        view.reader.down = cutout->spacing[component % 3];
    }
    return view;
}

/* The word `further` bytes after the one at `offset`. */
YF_INLINE uint32_t yf_view_word(const yf_view *view, int32_t offset, int32_t further, int bytes)
{
    if (!view->is_copied)
        return yf_load_one(yf_advance(view->reader.origin, offset, 1) + (uint32_t)further, bytes);
    YF_LOCAL const uint8_t *at = view->copy + offset + further;
    return bytes == 1   ? *at
           : bytes == 2 ? *(YF_LOCAL const uint16_t *)at
                        : *(YF_LOCAL const uint32_t *)at;
}

#endif
