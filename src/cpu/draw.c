/* Deals a drawing out to workers. Painting is cut into bands of rows, which keeps the order of the
 * marks, and hiding into single marks, which share no sample. */
#include "cpu/draw.h"

#include <stdatomic.h>

enum { BAND_ROWS = 128, LEAST_SHARE = 64 * 1024 /* the pixels that repay waking another worker */ };

typedef struct deal {
    const yf_figure *figure;
    _Atomic uint64_t cursor; /* the next target in the high half, and its next piece in the low */
} deal;

static int32_t pieces_of(const yf_figure *figure, const yf_drawn_frame *target)
{
    if (figure->brush.cells || !target->count)
        return target->count;
    return (figure->plans[target->plan].size[1] + BAND_ROWS - 1) / BAND_ROWS;
}

static void work(void *argument, int index)
{
    (void)index;
    deal *all = argument;
    const yf_figure *figure = all->figure;
    for (uint64_t cursor = all->cursor; cursor >> 32 < figure->target_count;) {
        const yf_drawn_frame *target = &figure->targets[cursor >> 32];
        const int32_t piece = (int32_t)(uint32_t)cursor;
        const bool exists = piece < pieces_of(figure, target);
        const uint64_t next = (exists ? cursor : cursor | UINT32_MAX) + 1;
        if (!atomic_compare_exchange_weak(&all->cursor, &cursor, next))
            continue;
        if (exists && figure->brush.cells)
            yf_hide_mark(figure, target, piece);
        else if (exists)
            yf_paint_band(figure, target, piece * BAND_ROWS, (piece + 1) * BAND_ROWS);
        cursor = all->cursor;
    }
}

static int64_t marked_pixels(const yf_figure *figure, const yf_drawn_frame *target)
{
    const int32_t rim = 2 * figure->plans[target->plan].thickness;
    int64_t pixels = 0;
    for (int32_t i = 0; i < target->count; i++) {
        const yf_mark *mark = &figure->marks[target->first + i];
        const int32_t width = mark->high[0] - mark->low[0], height = mark->high[1] - mark->low[1];
        pixels += width * height - yf_max(width - rim, 0) * yf_max(height - rim, 0);
    }
    return pixels;
}

void yf_draw_on_threads(const yf_scheduler *scheduler, const yf_figure *figure)
{
    int64_t shares = 0;
    for (size_t i = 0; i < figure->target_count; i++)
        shares += marked_pixels(figure, &figure->targets[i]);
    shares /= LEAST_SHARE;
    const int32_t workers = shares < scheduler->threads ? (int32_t)shares : scheduler->threads;
    deal all = {figure};
    if (workers <= 1)
        work(&all, 0);
    else
        scheduler->parallel_for(scheduler->pool, workers, work, &all);
}
