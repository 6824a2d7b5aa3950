/* Paints outlines, fills and pictures. A block has one tile of a frame to itself. It takes the
 * frame's boxes in rounds, a box for each thread, and then paints those that meet its tile one
 * after another, so that their order is kept and no other sample is touched. */
#include "gpu/kernels/draw/block.h"
#include "plan/strokes.h"

enum { ROUND = YF_BLOCK_THREADS, MOST_ROUNDS = 65536 / ROUND };

/* The samples of the tile that a mark touches: a rectangle with a hole. They are numbered through
 * the rows above and below the hole, and then through what lies beside it. */
typedef struct __attribute__((aligned(16))) ring {
    int32_t x, y, width, count;
    int32_t hole_x, hole_y, hole_width, hole_height;
    yf_stroke stroke;
    yf_mark mark;
    yf_color color; /* as it is stored */
    int32_t in_whole_rows;
} ring;

typedef struct painting {
    ring rings[ROUND];
    uint32_t hits[ROUND / 32]; /* a bit for each ring of this round that has samples */
    uint32_t boxes_in_round[MOST_ROUNDS];
} painting;

YF_INLINE bool has_picture(void) { return yf_traits() & YF_TRAIT_PICTURE; }

YF_INLINE bool cut_ring(YF_LOCAL const yf_draw_block *block, yf_mark mark, yf_region tile,
                        YF_LOCAL ring *own)
{
    YF_LOCAL const yf_frame_plan *plan = &block->plan;
    const yf_stroke stroke = yf_stroke_of(plan, &plan->grid[yf_block_index(1)], mark);
    const yf_region outer = yf_common_region(yf_touched_samples(stroke.outer), tile);
    const yf_region whole_inner = {(stroke.inner.x0 + 3) >> 2, (stroke.inner.y0 + 3) >> 2,
                                   stroke.inner.x1 >> 2, stroke.inner.y1 >> 2};
    const yf_region hole = yf_common_region(whole_inner, tile);
    const int32_t width = outer.x1 - outer.x0, height = outer.y1 - outer.y0;
    const int32_t hole_width = yf_is_empty(hole) ? 0 : hole.x1 - hole.x0;
    const int32_t hole_height = yf_is_empty(hole) ? 0 : hole.y1 - hole.y0;
    if (yf_is_empty(outer) || width * height == hole_width * hole_height)
        return false;
    own->x = outer.x0, own->y = outer.y0, own->width = width;
    own->hole_x = hole.x0, own->hole_y = hole.y0;
    own->hole_width = hole_width, own->hole_height = hole_height;
    own->count = width * height - hole_width * hole_height;
    own->in_whole_rows = width * (height - hole_height);
    own->stroke = stroke;
    own->mark = mark;
    if (!has_picture()) {
        yf_pigment ink = {{{0.0F}}};
        yf_add_color(plan, yf_unpack_color(mark.color), 1.0F, &ink);
        YF_UNROLLED (c, 3)
            own->color.c[c] = yf_ink_value(plan, ink, c);
    }
    return true;
}

/* The ink that a picture gives a sample. */
YF_INLINE yf_pigment picture_ink(YF_LOCAL const yf_draw_block *block, YF_LOCAL const ring *own,
                                 int32_t x, int32_t y)
{
    YF_LOCAL const yf_frame_plan *plan = &block->plan;
    YF_LOCAL const yf_grid *grid = &plan->grid[yf_block_index(1)];
    const yf_mark mark = own->mark;
    const yf_region pixels = yf_pixels_under(grid, mark, x, y);
    yf_pigment ink = {{{0.0F}}};
    YF_NO_UNROLL
    for (int32_t py = pixels.y0; py < pixels.y1; py++) {
        const float down = yf_weight_of_pixel(plan, grid, 1, py, y);
        YF_NO_UNROLL
        for (int32_t px = pixels.x0; px < pixels.x1; px++) {
            const uint64_t address =
                block->header.picture +
                (uint64_t)yf_picture_offset(plan, block->header.picture_pitch, mark, px, py);
            uint32_t pixel = 0;
            if (yf_is_aligned())
                yf_load_global(address, 4, &pixel);
            YF_UNROLLED (b, 4)
                pixel |= yf_is_aligned() ? 0 : yf_load_one(address + (uint32_t)b, 1) << 8 * b;
            yf_add_pixel(&block->header.brush, plan, pixel, mark.color,
                         down * yf_weight_of_pixel(plan, grid, 0, px, x), &ink);
        }
    }
    return ink;
}

/* `count` is a constant: the components of the grid, from `first` on. */
YF_INLINE void paint_sample(YF_LOCAL const yf_draw_block *block, YF_LOCAL const ring *own,
                            int32_t first, int count, int32_t x, int32_t y)
{
    YF_LOCAL const yf_frame_plan *plan = &block->plan;
    float alpha = block->header.brush.opacity, values[4], results[4];
    if (has_picture()) {
        const yf_pigment ink = picture_ink(block, own, x, y);
        alpha = ink.alpha;
        if (alpha == 0.0F)
            return;
        YF_UNROLLED (c, count)
            values[c] = yf_ink_value(plan, ink, first + c);
    } else {
        if (count == 2) /* only chroma is ever covered in part */
            alpha *= yf_stroke_coverage(own->stroke, x, y);
        YF_UNROLLED (c, count)
            values[c] = alpha * (c < 3 ? own->color.c[first + c] : (float)yf_max_code(plan->depth));
    }
    uint64_t addresses[4];
    YF_UNROLLED (c, count) {
        addresses[c] = yf_address_of_sample(yf_samples_in(block, first + c), x, y);
        results[c] = values[c];
    }
    if (alpha < 1.0F) {
        uint32_t words[4];
        YF_UNROLLED (c, count)
            words[c] = yf_get_word(addresses[c]);
        YF_UNROLLED (c, count)
            results[c] = yf_sample_value(yf_samples_in(block, first + c), words[c]);
        if (count == 4 && plan->weighs_alpha)
            yf_lay_over_clear(plan, values, alpha, results);
        else
            YF_UNROLLED (c, count)
                results[c] = values[c] + results[c] * (1.0F - alpha);
    }
    YF_UNROLLED (c, count)
        yf_put_sample(yf_samples_in(block, first + c), addresses[c], results[c]);
}

YF_INLINE void paint_ring(YF_LOCAL const yf_draw_block *block, YF_LOCAL const ring *own, int count)
{
    YF_BLOCK_FOR (i, own->count) {
        const bool is_beside = i >= own->in_whole_rows;
        const int32_t index = is_beside ? i - own->in_whole_rows : i;
        const int32_t width = own->width - (is_beside ? own->hole_width : 0);
        const int32_t row = yf_quotient(index, width);
        int32_t x = own->x + index - row * width, y = (is_beside ? own->hole_y : own->y) + row;
        x += is_beside && x >= own->hole_x ? own->hole_width : 0;
        y += !is_beside && y >= own->hole_y ? own->hole_height : 0;
        paint_sample(block, own, count == 2, count, x, y);
    }
}

/* The index of the lowest bit that is set, from the exponent of that bit as a float. */
YF_INLINE int32_t lowest_bit(uint32_t bits)
{
    return (int32_t)(yf_float_to_bits((float)(bits & (0U - bits))) >> 23) - 127;
}

YF_INLINE void paint_hits(YF_LOCAL const yf_draw_block *block, YF_LOCAL const painting *work)
{
    const int32_t count = block->plan.grid[yf_block_index(1)].count;
    YF_NO_UNROLL
    for (int32_t word = 0; word < ROUND / 32; word++) {
        YF_NO_UNROLL
        for (uint32_t bits = work->hits[word]; bits; bits &= bits - 1) {
            YF_LOCAL const ring *own = &work->rings[32 * word + lowest_bit(bits)];
            YF_UNROLLED (i, 4)
                if (count == i + 1)
                    paint_ring(block, own, i + 1);
            yf_memory_barrier();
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
        YF_BLOCK_FOR (word, ROUND / 32)
            work.hits[word] = 0;
        yf_barrier();
        YF_BLOCK_FOR (t, yf_min(block.boxes - first, ROUND)) {
            yf_mark mark;
            if (yf_fetch_mark(&launch, &block, first + t, &mark) &&
                cut_ring(&block, mark, tile, &work.rings[t]))
                yf_add_shared(&work.hits[t / 32], 1U << t % 32);
        }
        yf_barrier();
        paint_hits(&block, &work);
    }
}
