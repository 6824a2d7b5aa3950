/* Blurs and pixelates regions, as plan/cells.h describes. A block has one box. Its threads are
 * dealt out to the cells, and those of a cell take its columns in turn. */
#include "gpu/kernels/draw/block.h"
#include "plan/cells.h"

enum { LISTED_RIVALS = 512, ROWS_AT_ONCE = 8 };

typedef struct hiding {
    yf_mark mark;
    yf_region samples;
    int32_t index, columns, rows, cell_threads;
    uint32_t rival_count, covering_rivals;
    yf_region rivals[LISTED_RIVALS];
    yf_cell parts[YF_BLOCK_THREADS], cells[YF_MOST_CELLS * YF_MOST_CELLS];
} hiding;

YF_INLINE bool is_smooth(void) { return yf_traits() & YF_TRAIT_SMOOTH; }

/* The samples that another box takes from the block's own, which may be none. */
YF_INLINE yf_region taken_by(const yf_launch *launch, YF_LOCAL const yf_draw_block *block,
                             YF_LOCAL const hiding *work, int32_t index)
{
    const yf_region none = {0};
    yf_mark rival;
    if (!yf_fetch_mark(launch, block, index, &rival) ||
        !yf_outranks(rival, index, work->mark, work->index))
        return none;
    return yf_common_region(yf_marked_samples(&block->plan.grid[yf_block_index(1)], rival),
                            work->samples);
}

YF_INLINE void list_rivals(const yf_launch *launch, YF_LOCAL const yf_draw_block *block,
                           YF_LOCAL hiding *work)
{
    YF_BLOCK_FOR (i, block->boxes) {
        const yf_region taken = taken_by(launch, block, work, i), own = work->samples;
        if (yf_is_empty(taken))
            continue;
        const uint32_t place = yf_add_shared(&work->rival_count, 1);
        if (place < LISTED_RIVALS)
            work->rivals[place] = taken;
        if (taken.x0 == own.x0 && taken.y0 == own.y0 && taken.x1 == own.x1 && taken.y1 == own.y1)
            yf_add_shared(&work->covering_rivals, 1);
    }
    yf_barrier();
}

/* Narrows a remnant of a cell by every rival. If they were too many to list, it reads all the boxes
 * again. Returns false if the cell has no more remnants. */
YF_INLINE bool find_remnant(const yf_launch *launch, YF_LOCAL const yf_draw_block *block,
                            YF_LOCAL const hiding *work, yf_region cell, yf_remnant *remnant)
{
    const bool are_listed = work->rival_count <= LISTED_RIVALS;
    const int32_t count = are_listed ? (int32_t)work->rival_count : block->boxes;
    bool is_left = remnant->region.y0 < cell.y1;
    YF_NO_UNROLL
    for (int32_t i = 0; i < count && is_left; i++)
        is_left = yf_narrow_remnant(
            cell, are_listed ? work->rivals[i] : taken_by(launch, block, work, i), remnant);
    return is_left;
}

YF_INLINE float sum_column(yf_samples samples, int32_t x, int32_t top, int32_t bottom)
{
    uint64_t address = yf_address_of_sample(samples, x, top);
    float sum = 0.0F;
    YF_NO_UNROLL
    for (int32_t y = top; y < bottom; y += ROWS_AT_ONCE) {
        uint32_t words[ROWS_AT_ONCE];
        YF_UNROLLED (i, ROWS_AT_ONCE) {
            words[i] = y + i < bottom ? yf_get_word(address) : 0;
            address += (uint64_t)samples.pitch;
        }
        float some = 0.0F;
        YF_UNROLLED (i, ROWS_AT_ONCE)
            some += yf_sample_value(samples, words[i]);
        sum += some;
    }
    return sum;
}

YF_INLINE yf_cell cell_at(YF_LOCAL const hiding *work, int32_t i, int32_t j)
{
    const yf_cell none = {0.0F, 0.0F};
    const bool exists = (uint32_t)i < (uint32_t)work->columns && (uint32_t)j < (uint32_t)work->rows;
    return exists ? work->cells[j * work->columns + i] : none;
}

YF_INLINE void write_column(YF_LOCAL const hiding *work, yf_samples samples, int32_t i, int32_t j,
                            int32_t x, int32_t top, int32_t bottom)
{
    const yf_region whole = work->samples;
    const int32_t rows = work->rows, height = whole.y1 - whole.y0;
    const float across = yf_offset_in_cell(x - whole.x0, i, work->columns, whole.x1 - whole.x0);
    yf_cell line[3];
    YF_UNROLLED (k, 3)
        line[k] = is_smooth()
                      ? yf_blend_cells(cell_at(work, i - 1, j + k - 1), cell_at(work, i, j + k - 1),
                                       cell_at(work, i + 1, j + k - 1), across)
                      : cell_at(work, i, j);
    uint64_t address = yf_address_of_sample(samples, x, top);
    YF_NO_UNROLL
    for (int32_t y = top; y < bottom; y++, address += (uint64_t)samples.pitch) {
        const float down = yf_offset_in_cell(y - whole.y0, j, rows, height);
        const yf_cell blend =
            is_smooth() ? yf_blend_cells(line[0], line[1], line[2], down) : line[1];
        yf_put_sample(samples, address, blend.sum / blend.count);
    }
}

/* Has thread `t` go through its columns, to write them or else to sum them. */
YF_INLINE void visit_columns(const yf_launch *launch, YF_LOCAL const yf_draw_block *block,
                             YF_LOCAL hiding *work, int32_t component, bool writes, int32_t t)
{
    const int32_t threads = work->cell_threads, index = yf_quotient(t, threads);
    const int32_t j = yf_quotient(index, work->columns), i = index - j * work->columns;
    if (j >= work->rows)
        return;
    const yf_region cell = yf_cell_region(work->samples, work->columns, work->rows, i, j);
    const yf_samples samples = yf_samples_in(block, component);
    yf_cell part = {0.0F, 0.0F};
    YF_NO_UNROLL
    for (yf_remnant remnant = yf_start_remnant(cell, cell.x0, cell.y0);
         find_remnant(launch, block, work, cell, &remnant);
         remnant = yf_next_remnant(cell, remnant)) {
        const yf_region own = remnant.region;
        YF_NO_UNROLL
        for (int32_t x = own.x0 + t - index * threads; yf_is_own(remnant) && x < own.x1;
             x += threads) {
            if (writes) {
                write_column(work, samples, i, j, x, own.y0, own.y1);
            } else {
                part.sum += sum_column(samples, x, own.y0, own.y1);
                part.count += (float)(own.y1 - own.y0);
            }
        }
    }
    work->parts[t] = part;
}

YF_INLINE void add_up_cells(YF_LOCAL hiding *work)
{
    YF_BLOCK_FOR (index, work->columns * work->rows) {
        yf_cell cell = {0.0F, 0.0F};
        YF_NO_UNROLL
        for (int32_t k = 0; k < work->cell_threads; k++) {
            cell.sum += work->parts[index * work->cell_threads + k].sum;
            cell.count += work->parts[index * work->cell_threads + k].count;
        }
        work->cells[index] = cell;
    }
}

YF_INLINE void place_own_mark(const yf_launch *launch, YF_LOCAL const yf_draw_block *block,
                              YF_LOCAL hiding *work)
{
    const int32_t index = (int32_t)yf_block_index(0);
    yf_mark mark;
    work->rival_count = work->covering_rivals = 0;
    work->columns = 0;
    if (index >= block->boxes || !yf_fetch_mark(launch, block, index, &mark))
        return;
    work->mark = mark;
    work->index = index;
    work->samples = yf_marked_samples(&block->plan.grid[yf_block_index(1)], mark);
    work->columns = yf_cell_count(&block->header.brush, mark, 0);
    work->rows = yf_cell_count(&block->header.brush, mark, 1);
    work->cell_threads = YF_BLOCK_THREADS / (work->columns * work->rows);
}

/* A block's x is its box. Its z is its frame, unless a column says which that is. */
YF_KERNEL
{
    YF_SHARED yf_draw_block block;
    YF_SHARED hiding work;
    yf_fetch_header(&launch, &block);
    uint32_t record = yf_block_index(2);
    if (block.header.columns[YF_COLUMN_FRAME])
        record = yf_column_word(&block, YF_COLUMN_FRAME, yf_block_index(0), 0) -
                 (uint32_t)block.header.first_frame;
    if (record >= launch.records || !yf_fetch_frame(&launch, record, &block))
        return;
    YF_BLOCK_FOR (t, 1)
        place_own_mark(&launch, &block, &work);
    yf_barrier();
    if (!work.columns)
        return;
    list_rivals(&launch, &block, &work);
    if (work.covering_rivals)
        return;
    YF_LOCAL const yf_grid *grid = &block.plan.grid[yf_block_index(1)];
    YF_NO_UNROLL
    for (int32_t step = 0; step < 2 * grid->count; step++) {
        YF_EACH_THREAD (t)
            visit_columns(&launch, &block, &work, grid->first + step / 2, step % 2, t);
        yf_memory_barrier();
        if (step % 2 == 0)
            add_up_cells(&work);
        yf_barrier();
    }
}
