/* What the kernels that draw share: finding the block's frame, reading its marks, and reading and
 * writing samples in place. A block works on one grid of one frame, and its y says which grid. */
#ifndef YF_DRAW_BLOCK_H
#define YF_DRAW_BLOCK_H

#include "gpu/kernels/draw/launch.h"
#include "gpu/kernels/values.h"

typedef struct yf_draw_block {
    union {
        yf_figure_header header;
        uint64_t header_words[YF_HEADER_WORDS];
    };
    union {
        yf_frame_record record;
        uint64_t record_words[YF_FRAME_RECORD_WORDS];
    };
    union {
        yf_frame_plan plan;
        uint64_t plan_words[YF_FRAME_PLAN_WORDS];
    };
    int32_t frame; /* its number in the drawing */
    int32_t boxes; /* how many of the record's are valid */
} yf_draw_block;

YF_INLINE uint32_t yf_column_word(YF_LOCAL const yf_draw_block *block, int column, uint32_t entry,
                                  int word)
{
    uint32_t value;
    yf_load_global(block->header.columns[column] +
                       (uint64_t)entry * (uint32_t)block->header.strides[column] +
                       (uint32_t)(4 * word),
                   4, &value);
    return value;
}

/* The block's first step. The header begins with its addresses. */
YF_INLINE void yf_fetch_header(const yf_launch *launch, YF_LOCAL yf_draw_block *block)
{
    YF_BLOCK_FOR (i, YF_HEADER_WORDS) {
        const uint64_t word = yf_launch_word(launch, (uint32_t)i);
        block->header_words[i] = i <= YF_COLUMNS && word ? yf_pixel_address(word) : word;
    }
    yf_barrier();
}

/* Its second step. Returns false, to all threads alike, if the frame lacks the block's grid. */
YF_INLINE bool yf_fetch_frame(const yf_launch *launch, uint32_t record,
                              YF_LOCAL yf_draw_block *block)
{
    const uint32_t start = YF_HEADER_WORDS + record * YF_FRAME_RECORD_WORDS;
    YF_EACH_THREAD (t) {
        if (t < YF_FRAME_PLAN_WORDS) {
            const uint32_t plan = (uint32_t)yf_launch_word(launch, start + 5);
            block->plan_words[t] = yf_launch_word(launch, plan + (uint32_t)t);
        } else if (t >= 64 && t < 64 + YF_FRAME_RECORD_WORDS) {
            const uint64_t word = yf_launch_word(launch, start + (uint32_t)t - 64);
            block->record_words[t - 64] = t < 64 + 4 ? yf_pixel_address(word) : word;
        } else if (t == 96) {
            YF_LOCAL const uint64_t *columns = block->header.columns;
            const uint32_t frame = (uint32_t)block->header.first_frame + record;
            int32_t boxes = (int32_t)(yf_launch_word(launch, start + 4) >> 32);
            if (columns[YF_COLUMN_COUNT])
                boxes = yf_clamp((int32_t)yf_column_word(block, YF_COLUMN_COUNT,
                                                         columns[YF_COLUMN_FRAME] ? 0 : frame, 0),
                                 0, boxes);
            block->frame = (int32_t)frame;
            block->boxes = boxes;
        }
    }
    yf_barrier();
    return block->plan.grid[yf_block_index(1)].count != 0;
}

/* Whether one of the record's valid boxes is on its frame. */
YF_INLINE bool yf_is_on_frame(YF_LOCAL const yf_draw_block *block, int32_t index)
{
    return !block->header.columns[YF_COLUMN_FRAME] ||
           (int32_t)yf_column_word(block, YF_COLUMN_FRAME, (uint32_t)index, 0) == block->frame;
}

/* This is not inlined, so that its doubles do not compete with the rest for registers. It returns a
 * mark of no width for a box that has none. */
YF_OUTLINE yf_mark yf_mark_from_columns(YF_LOCAL const yf_draw_block *block, uint32_t box)
{
    YF_LOCAL const yf_figure_header *header = &block->header;
    yf_box_entry entry = yf_default_entry(&header->brush);
    YF_UNROLLED (i, 4)
        entry.box[i] = yf_bits_to_float(yf_column_word(block, YF_COLUMN_BOXES, box, i));
    const uint32_t given =
        header->columns[YF_COLUMN_CLASSES] ? yf_column_word(block, YF_COLUMN_CLASSES, box, 0) : box;
    const uint32_t style = yf_style_of(&header->brush, given);
    if (header->columns[YF_COLUMN_COLORS])
        entry.color = yf_column_word(block, YF_COLUMN_COLORS, style, 0);
    YF_UNROLLED (i, 4)
        if (header->columns[YF_COLUMN_PARTS])
            entry.part[i] =
                style == given ? (int32_t)yf_column_word(block, YF_COLUMN_PARTS, style, i) : 0;
    yf_mark mark = {{0}};
    if (!yf_place_mark(&header->brush, &block->plan, entry, &mark))
        mark.high[0] = 0;
    return mark;
}

/* Finds the mark of one of the record's valid boxes. Returns false if it has none on this frame. */
YF_INLINE bool yf_fetch_mark(const yf_launch *launch, YF_LOCAL const yf_draw_block *block,
                             int32_t index, yf_mark *mark)
{
    if (block->header.has_marks) {
        const uint32_t start = (uint32_t)(block->record.first + index * YF_MARK_WORDS);
        const uint64_t edges = yf_launch_word(launch, start);
        const uint64_t rest = yf_launch_word(launch, start + 1);
        YF_UNROLLED (a, 2) {
            mark->low[a] = (uint16_t)(edges >> 16 * a);
            mark->high[a] = (uint16_t)(edges >> 16 * (2 + a));
            mark->corner[a] = (uint16_t)(rest >> 16 * (2 + a));
        }
        mark->color = (uint32_t)rest;
        return true;
    }
    if (!yf_is_on_frame(block, index))
        return false;
    *mark = yf_mark_from_columns(block, (uint32_t)(block->record.first + index));
    return mark->high[0] != 0;
}

/* ---- Samples ---- */

/* Where the samples of one component lie, for a thread to hold in registers. */
typedef struct yf_samples {
    uint64_t origin;
    int64_t pitch;
    int32_t step, shift;
    uint32_t largest;
} yf_samples;

YF_INLINE yf_samples yf_samples_in(YF_LOCAL const yf_draw_block *block, int32_t component)
{
    YF_LOCAL const yf_frame_plan *plan = &block->plan;
    const bool is_coded = yf_dst_type() == YF_DTYPE_U16 || yf_dst_type() == YF_DTYPE_U32;
    const yf_samples samples = {
        block->record.at[component], plan->pitch[component], plan->component[component].step,
        is_coded ? plan->component[component].shift : 0, is_coded ? yf_max_code(plan->depth) : 255};
    return samples;
}

YF_INLINE uint64_t yf_address_of_sample(yf_samples samples, int32_t x, int32_t y)
{
    return samples.origin + (uint64_t)(samples.pitch * (uint32_t)y) + (uint32_t)(x * samples.step);
}

/* With YF_TRAIT_ALIGNED, every word of the frames is aligned. Otherwise they go byte by byte. */
YF_INLINE uint32_t yf_get_word(uint64_t address)
{
    const int32_t bytes = yf_type_bytes(yf_dst_type());
    if (yf_is_aligned())
        return yf_load_written(address, bytes);
    uint32_t word = 0;
    YF_UNROLLED (b, 4)
        if (b < bytes)
            word |= yf_load_written(address + (uint32_t)b, 1) << 8 * b;
    return word;
}

YF_INLINE void yf_put_word(uint64_t address, uint32_t word)
{
    const int32_t bytes = yf_type_bytes(yf_dst_type());
    if (yf_is_aligned() && bytes == 4) {
        yf_store_global(address, 4, &word);
    } else if (yf_is_aligned() && bytes == 2) {
        yf_store_global(address, 2, &word);
    } else {
        YF_UNROLLED (b, 4) {
            const uint32_t byte = word >> 8 * b;
            if (b < bytes)
                yf_store_global(address + (uint32_t)b, 1, &byte);
        }
    }
}

YF_INLINE float yf_sample_value(yf_samples samples, uint32_t word)
{
    return yf_word_value(yf_dst_type(), word >> samples.shift, samples.largest);
}

/* The components of a YF_DTYPE_U32 share a word, so no other thread may be writing that pixel. */
YF_INLINE void yf_put_sample(yf_samples samples, uint64_t address, float value)
{
    const int32_t type = yf_dst_type();
    uint32_t word;
    if (type <= YF_DTYPE_I8)
        word = yf_round(value + (float)yf_sign_bias(type), 1) ^ yf_sign_bias(type);
    else if (type == YF_DTYPE_F16)
        word = yf_pack_halves(value, 0.0F);
    else if (type == YF_DTYPE_BF16)
        word = yf_bf16_in_high_bits(value) >> 16;
    else if (type == YF_DTYPE_F32)
        word = yf_float_to_bits(value);
    else
        word = (uint32_t)yf_min((int32_t)yf_round(value, 2), (int32_t)samples.largest)
               << samples.shift;
    if (type == YF_DTYPE_U32)
        word |= yf_get_word(address) & ~(samples.largest << samples.shift);
    yf_put_word(address, word);
}

#endif
