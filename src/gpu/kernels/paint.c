/* Paints outlines, fills and pictures. A block has one tile of a frame to itself. It takes the
 * frame's boxes in rounds, a box for each thread, and then paints those that meet its tile one
 * after another, so that their order is kept and no other sample is touched. */
#include "gpu/kernels/draw/block.h"
#include "plan/strokes.h"

enum { ROUND = YF_BLOCK_THREADS, MOST_ROUNDS = 65536 / ROUND, HITS_WORTH_A_PREFETCH = 4 };

/* A rectangle of samples, which a quarter of the block's threads paint. */
typedef struct __attribute__((aligned(8))) bar {
    uint16_t x0, y0, x1, y1;
} bar;

enum { BARS = 4, BAR_THREADS = YF_BLOCK_THREADS / BARS };

/* The samples of the tile that a mark touches. Where they surround a hole, the bars lie above,
 * below and beside that. Otherwise each has some of the rows. */
typedef struct __attribute__((aligned(16))) ring {
    bar bars[BARS];
    yf_stroke stroke;
    yf_mark mark;
    float color[4]; /* as it is stored */
} ring;

typedef struct painting {
    ring rings[ROUND];
    uint32_t hits[ROUND / 32]; /* a bit for each ring of this round that has samples */
    uint32_t hit_count;
    uint32_t boxes_in_round[MOST_ROUNDS];
} painting;

YF_INLINE bool has_picture(void) { return yf_traits() & YF_TRAIT_PICTURE; }

/* Only a frame's second grid is. */
YF_INLINE bool is_subsampled(void) { return yf_block_index(1) != 0; }

YF_INLINE bar bar_of(int32_t x0, int32_t y0, int32_t x1, int32_t y1)
{
    const bar made = {(uint16_t)x0, (uint16_t)y0, (uint16_t)x1, (uint16_t)y1};
    return made;
}

YF_INLINE bool cut_ring(YF_LOCAL const yf_draw_block *block, yf_mark mark, yf_region tile,
                        YF_LOCAL ring *own)
{
    YF_LOCAL const yf_frame_plan *plan = &block->plan;
    const yf_stroke stroke = yf_stroke_of(plan, &plan->grid[yf_block_index(1)], mark);
    const yf_region all = yf_common_region(yf_touched_samples(stroke.outer), tile);
    const yf_region whole_inner = {(stroke.inner.x0 + 3) >> 2, (stroke.inner.y0 + 3) >> 2,
                                   stroke.inner.x1 >> 2, stroke.inner.y1 >> 2};
    const yf_region hole = yf_common_region(whole_inner, tile);
    if (yf_is_empty(all) ||
        (hole.x0 == all.x0 && hole.y0 == all.y0 && hole.x1 == all.x1 && hole.y1 == all.y1))
        return false;
    if (yf_is_empty(hole)) {
        const int32_t height = all.y1 - all.y0;
        YF_UNROLLED (i, BARS)
            own->bars[i] = bar_of(all.x0, all.y0 + height * i / BARS, all.x1,
                                  all.y0 + height * (i + 1) / BARS);
    } else {
        own->bars[0] = bar_of(all.x0, all.y0, all.x1, hole.y0);
        own->bars[1] = bar_of(all.x0, hole.y1, all.x1, all.y1);
        own->bars[2] = bar_of(all.x0, hole.y0, hole.x0, hole.y1);
        own->bars[3] = bar_of(hole.x1, hole.y0, all.x1, hole.y1);
    }
    own->stroke = stroke;
    own->mark = mark;
    if (!has_picture()) {
        yf_pigment pigment = {{{0.0F}}};
        yf_add_color(plan, yf_unpack_color(mark.color), 1.0F, &pigment);
        YF_UNROLLED (c, 4)
            own->color[c] = yf_pigment_value(plan, pigment, c);
    }
    return true;
}

YF_INLINE void add_picture_pixel(YF_LOCAL const yf_draw_block *block, yf_mark mark, int32_t x,
                                 int32_t y, float weight, yf_pigment *pigment)
{
    const uint64_t address =
        block->header.picture +
        (uint64_t)yf_picture_offset(&block->plan, block->header.picture_pitch, mark, x, y);
    uint32_t pixel = 0;
    if (yf_is_aligned())
        yf_load_global(address, 4, &pixel);
    YF_UNROLLED (b, 4)
        pixel |= yf_is_aligned() ? 0 : yf_load_one(address + (uint32_t)b, 1) << 8 * b;
    yf_add_pixel(&block->header.brush, &block->plan, pixel, mark.color, weight, pigment);
}

/* What a picture lays over a sample. */
YF_INLINE yf_pigment picture_pigment(YF_LOCAL const yf_draw_block *block, yf_mark mark, int32_t x,
                                     int32_t y)
{
    YF_LOCAL const yf_frame_plan *plan = &block->plan;
    YF_LOCAL const yf_grid *grid = &plan->grid[yf_block_index(1)];
    yf_pigment pigment = {{{0.0F}}};
    if (!is_subsampled()) {
        add_picture_pixel(block, mark, x, y, 1.0F, &pigment);
        return pigment;
    }
    const yf_region pixels = yf_pixels_under(grid, mark, x, y);
    YF_NO_UNROLL
    for (int32_t px = pixels.x0; px < pixels.x1; px++) {
        const float across = yf_weight_of_pixel(plan, grid, 0, px, x);
        YF_NO_UNROLL
        for (int32_t py = pixels.y0; py < pixels.y1; py++)
            add_picture_pixel(block, mark, px, py,
                              across * yf_weight_of_pixel(plan, grid, 1, py, y), &pigment);
    }
    return pigment;
}

/* Paints all of the grid's components at one position. */
YF_INLINE void paint_pixel(YF_LOCAL const yf_draw_block *block, YF_LOCAL const ring *own, int32_t x,
                           int32_t y)
{
    YF_LOCAL const yf_frame_plan *plan = &block->plan;
    YF_LOCAL const yf_grid *grid = &plan->grid[yf_block_index(1)];
    yf_pigment pigment = {{{0.0F}}, block->header.brush.opacity};
    if (has_picture())
        pigment = picture_pigment(block, own->mark, x, y);
    if (pigment.alpha == 0.0F)
        return;
    float kept = 1.0F - pigment.alpha, scale = 1.0F;
    if (plan->weighs_alpha) {
        const yf_samples alphas = yf_samples_in(block, 3);
        kept *= yf_sample_value(alphas, yf_get_word(yf_address_of_sample(alphas, x, y))) /
                (float)alphas.largest;
        scale = 1.0F / (pigment.alpha + kept);
    }
    YF_NO_UNROLL
    for (int32_t c = grid->first; c < grid->first + grid->count; c++) {
        const yf_samples samples = yf_samples_in(block, c);
        const uint64_t address = yf_address_of_sample(samples, x, y);
        const float old =
            pigment.alpha < 1.0F ? yf_sample_value(samples, yf_get_word(address)) : 0.0F;
        const float value =
            has_picture() ? yf_pigment_value(plan, pigment, c) : pigment.alpha * own->color[c];
        yf_put_sample(samples, address,
                      c < 3 ? (value + old * kept) * scale : value + old * (1.0F - pigment.alpha));
    }
}

/* The part of a sample's height that lies between two edges, which are counted in samples. */
YF_INLINE float part_between(float top, float bottom, float y)
{
    return yf_saturate(bottom - y) - yf_saturate(top - y);
}

/* Blends `count` components in every `step`-th row of a column, from `y` up to `end`. It reads
 * several rows before it writes the first, so that their loads overlap. */
YF_INLINE void blend_column(YF_LOCAL const yf_draw_block *block, YF_LOCAL const ring *own,
                            int32_t first, int count, int32_t x, int32_t y, int32_t end,
                            int32_t step)
{
    enum { ROWS = 4 };
    const yf_stroke stroke = own->stroke;
    const float unit = 0.25F * block->header.brush.opacity;
    const float outer = unit * (float)yf_quarters_between(stroke.outer.x0, stroke.outer.x1, x);
    const float inner = unit * (float)yf_quarters_between(stroke.inner.x0, stroke.inner.x1, x);
    const float edges[4] = {0.25F * (float)stroke.outer.y0, 0.25F * (float)stroke.outer.y1,
                            0.25F * (float)stroke.inner.y0, 0.25F * (float)stroke.inner.y1};
    YF_NO_UNROLL
    for (; y < end; y += ROWS * step) {
        float alphas[ROWS];
        uint32_t words[2][ROWS];
        YF_UNROLLED (r, ROWS) {
            const float row = (float)(y + r * step);
            alphas[r] = outer * part_between(edges[0], edges[1], row) -
                        inner * part_between(edges[2], edges[3], row);
        }
        YF_UNROLLED (i, 2 * count) { /* all the loads, and then the stores */
            const int c = i % count;
            const yf_samples samples = yf_samples_in(block, first + c);
            const float color = own->color[first + c];
            uint64_t address = yf_address_of_sample(samples, x, y);
            YF_UNROLLED (r, ROWS) {
                const bool is_row = y + r * step < end;
                if (i < count)
                    words[c][r] = is_row && alphas[r] < 1.0F ? yf_get_word(address) : 0;
                else if (is_row)
                    yf_put_sample(samples, address,
                                  alphas[r] * color +
                                      yf_sample_value(samples, words[c][r]) * (1.0F - alphas[r]));
                address += (uint64_t)(samples.pitch * step);
            }
        }
    }
}

/* Paints one component in such a column; or both, of subsampled chroma. */
YF_INLINE void paint_column(YF_LOCAL const yf_draw_block *block, YF_LOCAL const ring *own,
                            int32_t component, int32_t x, int32_t y, int32_t end, int32_t step)
{
    if (is_subsampled()) {
        blend_column(block, own, 1, 2, x, y, end, step);
    } else if (block->header.brush.opacity < 1.0F) {
        blend_column(block, own, component, 1, x, y, end, step);
    } else {
        const yf_samples samples = yf_samples_in(block, component);
        const float color = own->color[component];
        uint64_t address = yf_address_of_sample(samples, x, y);
        YF_NO_UNROLL
        for (; y < end; y += step, address += (uint64_t)(samples.pitch * step))
            yf_put_sample(samples, address, color);
    }
}

/* The exponent of a number as a float, which is the index of its highest bit. */
YF_INLINE int32_t highest_bit(uint32_t bits)
{
    return (int32_t)(yf_float_to_bits((float)bits) >> 23) - 127;
}

/* The threads of a bar lie in rows as wide as the bar, rounded up to a power of 2. Each component
 * of a pixel has a thread to itself, so that interleaved ones are stored together. That is unless
 * they share work: a word, an alpha, a picture's pixel, or the coverage of subsampled chroma. */
YF_INLINE void paint_bar(YF_LOCAL const yf_draw_block *block, YF_LOCAL const ring *own, int32_t t)
{
    YF_LOCAL const yf_grid *grid = &block->plan.grid[yf_block_index(1)];
    const bool by_pixel =
        has_picture() || yf_dst_type() == YF_DTYPE_U32 || block->plan.weighs_alpha;
    const bar mine = own->bars[t / BAR_THREADS];
    const int32_t count = by_pixel || is_subsampled() ? 1 : grid->count, lane = t % BAR_THREADS;
    const int32_t width = (mine.x1 - mine.x0) * count;
    const int32_t shift = highest_bit((uint32_t)yf_clamp(2 * width - 1, 1, BAR_THREADS));
    const int32_t top = mine.y0 + (lane >> shift), step = BAR_THREADS >> shift;
    if (top >= mine.y1)
        return;
    YF_NO_UNROLL
    for (int32_t i = lane & ((1 << shift) - 1); i < width; i += BAR_THREADS) {
        const int32_t pixel = count == 3 ? (int32_t)((uint32_t)i / 3) : i >> count / 2;
        YF_NO_UNROLL
        for (int32_t y = top; by_pixel && y < mine.y1; y += step)
            paint_pixel(block, own, mine.x0 + i, y);
        if (!by_pixel)
            paint_column(block, own, grid->first + i - pixel * count, mine.x0 + pixel, top, mine.y1,
                         step);
    }
}

YF_INLINE void paint_hits(YF_LOCAL const yf_draw_block *block, YF_LOCAL const painting *work)
{
    YF_NO_UNROLL
    for (int32_t word = 0; word < ROUND / 32; word++) {
        YF_NO_UNROLL
        for (uint32_t bits = work->hits[word]; bits; bits &= bits - 1) {
            YF_EACH_THREAD (t)
                paint_bar(block, &work->rings[32 * word + highest_bit(bits & (0U - bits))], t);
            yf_memory_barrier();
        }
    }
}

/* Each shape would wait for memory in turn. Where they are many, it is quicker to fetch the whole
 * tile into the cache at once, unless they only store whole pixels, which are more bytes. */
YF_INLINE void prefetch_tile(YF_LOCAL const yf_draw_block *block, yf_region tile)
{
    enum { LINE_BYTES = 64 };
    YF_LOCAL const yf_grid *grid = &block->plan.grid[yf_block_index(1)];
    const yf_region frame = {0, 0, block->plan.size[0], block->plan.size[1]};
    const yf_region all = yf_common_region(tile, yf_samples_of(grid, frame));
    YF_NO_UNROLL
    for (int32_t c = grid->first; c < grid->first + grid->count; c++) {
        const yf_samples samples = yf_samples_in(block, c);
        const int32_t lines = (all.x1 - all.x0 - 1) * samples.step / LINE_BYTES + 1;
        if (c > grid->first && block->plan.component[c].plane == block->plan.component[c - 1].plane)
            continue;
        YF_BLOCK_FOR (i, lines * (all.y1 - all.y0)) {
            const int32_t row = yf_quotient(i, lines);
            yf_prefetch_global(yf_address_of_sample(samples, all.x0, all.y0 + row) +
                               (uint32_t)((i - row * lines) * LINE_BYTES));
        }
    }
}

/* Where every block must look at every box, this finds the rounds that have some of its frame. */
YF_INLINE void count_boxes_by_round(YF_LOCAL const yf_draw_block *block, YF_LOCAL painting *work)
{
    YF_BLOCK_FOR (round, MOST_ROUNDS)
        work->boxes_in_round[round] = 0;
    yf_barrier();
    YF_BLOCK_FOR (i, (block->boxes + 3) / 4) {
        bool has_box = false; /* four loads are in flight at once */
        YF_UNROLLED (k, 4)
            has_box |= yf_is_on_frame(block, yf_min(4 * i + k, block->boxes - 1));
        if (has_box)
            yf_add_shared(&work->boxes_in_round[4 * i / ROUND], 1);
    }
    yf_barrier();
}

YF_KERNEL
{
    YF_SHARED yf_draw_block block;
    YF_SHARED painting work;
    yf_fetch_header(&launch, &block);
    if (!yf_fetch_frame(&launch, yf_block_index(2), &block))
        return;
    const int32_t width = block.header.tile[0], height = block.header.tile[1];
    const uint32_t columns = (uint32_t)(block.plan.size[0] + width - 1) / (uint32_t)width;
    const int32_t x = (int32_t)(yf_block_index(0) % columns) * width;
    const int32_t y = (int32_t)(yf_block_index(0) / columns) * height;
    if (y >= block.plan.size[1])
        return;
    const yf_region pixels = {x, y, x + width, y + height};
    const yf_region tile = yf_samples_of(&block.plan.grid[yf_block_index(1)], pixels);
    const bool skips_rounds = block.header.columns[YF_COLUMN_FRAME] && block.boxes > ROUND;
    if (skips_rounds)
        count_boxes_by_round(&block, &work);

    YF_NO_UNROLL
    for (int32_t first = 0; first < block.boxes; first += ROUND) {
        if (skips_rounds && !work.boxes_in_round[first / ROUND])
            continue;
        yf_barrier(); /* every thread has seen the last round's hits */
        YF_BLOCK_FOR (word, ROUND / 32 + 1)
            *(word < ROUND / 32 ? &work.hits[word] : &work.hit_count) = 0;
        yf_barrier();
        YF_BLOCK_FOR (t, yf_min(block.boxes - first, ROUND)) {
            yf_mark mark;
            if (yf_fetch_mark(&launch, &block, first + t, &mark) &&
                cut_ring(&block, mark, tile, &work.rings[t])) {
                yf_add_shared(&work.hits[t / 32], 1U << t % 32);
                yf_add_shared(&work.hit_count, 1);
            }
        }
        yf_barrier();
        const bool stores_pixels =
            block.plan.grid[0].count > 2 && block.header.brush.opacity == 1.0F;
        if (!stores_pixels && work.hit_count >= HITS_WORTH_A_PREFETCH)
            prefetch_tile(&block, tile);
        paint_hits(&block, &work);
    }
}
