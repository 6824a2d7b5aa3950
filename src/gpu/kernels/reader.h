/* The fetch of the fast kernels: samples of YF_IN bytes, aligned to as many, in planes of
 * under 2 GiB. Components 1 and 2 travel as a pair in one word. */
#ifndef YF_READER_H
#define YF_READER_H

#include "gpu/kernels/values.h"

/* One component. A resize that transposes swaps the two strides, so `across` follows a quad. */
typedef struct yf_reader {
    uint64_t origin;
    int32_t across, down;
} yf_reader;

YF_INLINE yf_reader yf_reader_for(YF_LOCAL const yf_block *block, int32_t component,
                                  bool transposed)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    const int32_t plain_step = (1 + yf_component_grid(component)) * YF_IN;
    const int32_t step = yf_is_plain() ? plain_step : src->component[component].step,
                  pitch = (int32_t)yf_component_pitch(src, component);
    const yf_reader reader = {yf_component_origin(src, block->at.src, component),
                              transposed ? pitch : step, transposed ? step : pitch};
    return reader;
}

YF_INLINE uint64_t yf_sample_address(yf_reader reader, int32_t x, int32_t y)
{
    return yf_advance(reader.origin, y * reader.down + x * reader.across, 1);
}

YF_INLINE uint32_t yf_read(yf_reader reader, int32_t x, int32_t y)
{
    return yf_load_one(yf_sample_address(reader, x, y), YF_IN);
}

/* Whether a single load reads a pair. */
YF_INLINE bool yf_are_paired(YF_LOCAL const yf_block *block)
{
    const yf_reader u = yf_reader_for(block, 1, false);
    return yf_is_plain() ||
           (block->at.src[2] == u.origin + YF_IN &&
            ((uint32_t)u.origin | (uint32_t)(u.down | u.across)) % (2 * YF_IN) == 0);
}

YF_INLINE uint32_t yf_read_pair(yf_reader u, yf_reader v, bool paired, int32_t x, int32_t y)
{
    if (paired)
        return yf_load_one(yf_sample_address(u, x, y), 2 * YF_IN);
    const uint64_t address = yf_sample_address(u, x, y); /* the two have the same strides */
    return yf_load_one(address, YF_IN) | yf_load_one(address + (v.origin - u.origin), YF_IN)
                                             << (8 * YF_IN % 32);
}

typedef struct __attribute__((aligned(16))) yf_piece {
    uint32_t words[4];
} yf_piece;

/* The bytes, from a component's sample, that it and the components interleaved with it take. */
typedef struct yf_extent {
    int32_t low, high;
    bool is_first; /* of those components */
} yf_extent;

YF_INLINE yf_extent yf_extent_of(YF_LOCAL const yf_surface *src, int32_t component)
{
    const yf_component own = src->component[component];
    yf_extent extent = {0, YF_IN, (bool)own.step};
    YF_UNROLLED (s, 4) {
        const bool is_partner =
            yf_is_plain()
                ? s < 3 && yf_component_grid(s) == yf_component_grid(component)
                : src->component[s].plane == own.plane && src->component[s].step == own.step;
        if (is_partner) {
            extent.low = yf_min(extent.low, src->component[s].offset - own.offset);
            extent.high = yf_max(extent.high, src->component[s].offset - own.offset + YF_IN);
            extent.is_first &= s >= component;
        }
    }
    return extent;
}

/* The bits that count in a word full of samples. */
YF_INLINE uint32_t yf_word_mask(YF_LOCAL const yf_surface *src, int32_t component)
{
    return YF_IN == 1 ? 0xffffffffU : yf_component_mask(src, component) * 0x10001;
}

/* The taps of a linear or nearest filter along an axis: a sample, and the weight of the next.
 * That weight is 0 where both taps read the same sample, so the next one may not exist. */
typedef struct yf_two_taps {
    int32_t sample;
    float weight;
} yf_two_taps;

YF_INLINE int64_t yf_snap(int32_t filter, int64_t position)
{
    return filter == YF_FILTER_NEAREST ? (position + YF_ONE / 2) & -YF_ONE : position;
}

YF_INLINE yf_two_taps yf_two_taps_at(YF_LOCAL const yf_axis *axis, int64_t position)
{
    const int32_t tap = yf_whole(position), sample = yf_tap_sample(axis, tap);
    const yf_two_taps taps = {
        sample, yf_tap_sample(axis, tap + 1) == sample ? 0.0F : yf_fraction(position)};
    return taps;
}

/* Where the four taps of a pixel lie, and how much the second of each two weighs. Those without
 * weight are not read. */
typedef struct yf_square {
    uint64_t rows[2];
    int32_t next; /* bytes to the second tap of a row */
    float across, down;
} yf_square;

YF_INLINE uint32_t yf_read_corner(const yf_square *square, int corner, uint64_t offset, int bytes)
{
    const uint64_t address =
        yf_advance(square->rows[corner / 2] + offset, corner % 2, square->next);
    if (corner == 0)
        return yf_load_one(address, bytes);
    return yf_load_if((corner == 2 || square->across != 0.0F) &&
                          (corner == 1 || square->down != 0.0F),
                      address, bytes);
}

/* Blends four corners, row by row, whose values are all `raised` by the same amount. */
YF_INLINE float yf_blend(const yf_square *square, const float v[4], float raised)
{
    const float upper = (v[0] - raised) + square->across * (v[1] - v[0]);
    const float lower = (v[2] - raised) + square->across * (v[3] - v[2]);
    return upper + square->down * (lower - upper);
}

YF_INLINE float yf_sample_one(const yf_square *square, uint64_t offset, uint32_t mask)
{
    float corners[4];
    YF_UNROLLED (i, 4)
        corners[i] = (float)(yf_read_corner(square, i, offset, YF_IN) & mask);
    return yf_blend(square, corners, 0.0F);
}

/* Samples components 1 and 2. `to_second` leads from the one to the other, unless they are
 * `paired`. */
YF_INLINE void yf_sample_two(const yf_square *square, bool paired, uint64_t to_second,
                             uint32_t mask, float *first, float *second)
{
    if (!paired) {
        *first = yf_sample_one(square, 0, mask);
        *second = yf_sample_one(square, to_second, mask);
        return;
    }
    float corners[2][4];
    YF_UNROLLED (i, 4) {
        const uint32_t word = yf_read_corner(square, i, 0, 2 * YF_IN) & mask;
        corners[0][i] = yf_unpack_raised(&word, YF_IN, 0);
        corners[1][i] = yf_unpack_raised(&word, YF_IN, 1);
    }
    *first = yf_blend(square, corners[0], YF_MAGIC);
    *second = yf_blend(square, corners[1], YF_MAGIC);
}

#endif
