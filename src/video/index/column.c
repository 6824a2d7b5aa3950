#include "video/index/column.h"

#include <libavutil/common.h>
#include <libavutil/intreadwrite.h>

enum { BLOCK = 128, SPARE_BYTES = 8 /* so that every number can be read and written as 64 bits */ };

/* A column begins with one of these for each block of rows. A number is stored as its distance
 * above a line, and all arithmetic wraps, so that any numbers will do. */
struct yf_packed_column {
    uint64_t base, step;
    uint64_t offset : 56; /* of the distances, from this header */
    uint64_t width : 8;   /* of each, in bytes */
};

static yf_packed_column fit_line(const int64_t *values, size_t stride, size_t count, uint64_t step)
{
    const uint64_t first = (uint64_t)values[0];
    int64_t least = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t distance = (int64_t)((uint64_t)values[i * stride] - first - i * step);
        least = FFMIN(least, distance);
        most = FFMAX(most, distance);
    }
    yf_packed_column block = {first + (uint64_t)least, step};
    for (uint64_t range = (uint64_t)most - (uint64_t)least; range; range >>= 8)
        block.width++;
    return block;
}

static yf_packed_column fit_block(const int64_t *values, size_t stride, size_t count)
{
    const int64_t rise = (int64_t)((uint64_t)values[(count - 1) * stride] - (uint64_t)values[0]);
    const uint64_t step = count > 1 ? (uint64_t)(rise / (int64_t)(count - 1)) : 0;
    const yf_packed_column sloped = fit_line(values, stride, count, step);
    const yf_packed_column level =
        step && sloped.width ? fit_line(values, stride, count, 0) : sloped;
    return level.width < sloped.width ? level : sloped;
}

yf_status column_pack(yf_packed_column **column, const int64_t *values, size_t stride, size_t count,
                      yf_error *error)
{
    *column = NULL;
    size_t zeros = 0;
    while (zeros < count && !values[zeros * stride])
        zeros++;
    if (zeros == count)
        return YF_OK;

    const size_t block_count = (count + BLOCK - 1) / BLOCK;
    size_t size = block_count * sizeof **column;
    yf_packed_column *blocks = av_realloc(NULL, size);
    for (size_t b = 0; blocks && b < block_count; b++) {
        const size_t rows = FFMIN(BLOCK, count - b * BLOCK);
        blocks[b] = fit_block(values + b * BLOCK * stride, stride, rows);
        blocks[b].offset = size - b * sizeof *blocks;
        size += rows * blocks[b].width;
    }
    if (!blocks || av_reallocp(&blocks, size + SPARE_BYTES) < 0)
        return out_of_memory(error);
    for (size_t b = 0; b < block_count; b++) {
        const yf_packed_column block = blocks[b];
        uint8_t *at = (uint8_t *)&blocks[b] + block.offset;
        for (size_t i = 0; block.width && i < FFMIN(BLOCK, count - b * BLOCK); i++)
            AV_WL64(at + i * block.width,
                    (uint64_t)values[(b * BLOCK + i) * stride] - block.base - i * block.step);
    }
    *column = blocks;
    return YF_OK;
}

int64_t column_get(const yf_packed_column *column, int64_t row)
{
    if (!column)
        return 0;
    const yf_packed_column *block = &column[row / BLOCK];
    const uint64_t i = (uint64_t)row % BLOCK, width = block->width;
    const uint8_t *at = (const uint8_t *)block + block->offset + i * width;
    const uint64_t distance = width ? AV_RL64(at) & UINT64_MAX >> (64 - 8 * width) : 0;
    return (int64_t)(block->base + i * block->step + distance);
}
