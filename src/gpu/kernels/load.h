/* How the fast kernels read the source. Its samples are YF_WORD_BYTES wide and aligned to that, in
 * planes of under 2 GiB. Where they can, components 1 and 2 are loaded as a pair in one word. */
#ifndef YF_KERNELS_LOAD_H
#define YF_KERNELS_LOAD_H

#include "gpu/kernels/values.h"

/* The samples of one component. A resize that transposes swaps the two strides, so that `x_stride`
 * always leads along a span. */
typedef struct yf_src_view {
    uint64_t origin;
    int32_t x_stride, y_stride;
} yf_src_view;

YF_INLINE yf_src_view yf_src_view_of(YF_LOCAL const yf_block *block, int32_t component,
                                     bool transposed)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    const int32_t aligned_step = (1 + yf_component_grid(component)) * YF_WORD_BYTES;
    const int32_t step = yf_is_aligned() ? aligned_step : src->component[component].step,
                  pitch = (int32_t)yf_component_pitch(src, component);
    const yf_src_view view = {yf_component_origin(src, block->at.src, component),
                              transposed ? pitch : step, transposed ? step : pitch};
    return view;
}

YF_INLINE uint64_t yf_sample_address(yf_src_view view, int32_t x, int32_t y)
{
    return yf_advance(view.origin, y * view.y_stride + x * view.x_stride, 1);
}

YF_INLINE uint32_t yf_read(yf_src_view view, int32_t x, int32_t y)
{
    return yf_load_one(yf_sample_address(view, x, y), YF_WORD_BYTES);
}

/* Whether components 1 and 2 are adjacent and aligned, so that one load reads both. */
YF_INLINE bool yf_are_paired(YF_LOCAL const yf_block *block)
{
    const yf_src_view u = yf_src_view_of(block, 1, false);
    return yf_is_aligned() ||
           (block->at.src[2] == u.origin + YF_WORD_BYTES &&
            ((uint32_t)u.origin | (uint32_t)(u.y_stride | u.x_stride)) % (2 * YF_WORD_BYTES) == 0);
}

YF_INLINE uint32_t yf_read_pair(yf_src_view u, yf_src_view v, bool paired, int32_t x, int32_t y)
{
    if (paired)
        return yf_load_one(yf_sample_address(u, x, y), 2 * YF_WORD_BYTES);
    const uint64_t address = yf_sample_address(u, x, y); /* the two have the same strides */
    return yf_load_one(address, YF_WORD_BYTES) |
           yf_load_one(address + (v.origin - u.origin), YF_WORD_BYTES) << (8 * YF_WORD_BYTES % 32);
}

/* The 16 bytes that the widest load or store moves. */
typedef struct __attribute__((aligned(16))) yf_vector {
    uint32_t words[4];
} yf_vector;

/* The bytes that a sample and those interleaved with it occupy, relative to the sample. */
typedef struct yf_interleaving {
    int32_t low, high;
    bool is_first; /* no earlier component is interleaved with this one */
} yf_interleaving;

YF_INLINE yf_interleaving yf_interleaving_of(YF_LOCAL const yf_surface *src, int32_t component)
{
    const yf_component own = src->component[component];
    yf_interleaving extent = {0, YF_WORD_BYTES, (bool)own.step};
    YF_UNROLLED (s, 4) {
        const bool is_partner =
            yf_is_aligned()
                ? s < 3 && yf_component_grid(s) == yf_component_grid(component)
                : src->component[s].plane == own.plane && src->component[s].step == own.step;
        if (is_partner) {
            extent.low = yf_min(extent.low, src->component[s].offset - own.offset);
            extent.high =
                yf_max(extent.high, src->component[s].offset - own.offset + YF_WORD_BYTES);
            extent.is_first &= s >= component;
        }
    }
    return extent;
}

/* The mask of the valid bits in a 32-bit word that is full of samples. */
YF_INLINE uint32_t yf_word_mask(YF_LOCAL const yf_surface *src, int32_t component)
{
    return YF_WORD_BYTES == 1 ? 0xffffffffU : yf_component_mask(src, component) * 0x10001;
}

/* The two taps of a linear or nearest filter along one axis: a sample, and the weight of the next
 * one. That weight is 0 where both taps read the same sample, so the next one need not exist. */
typedef struct yf_two_taps {
    int32_t sample;
    float weight;
} yf_two_taps;

/* Rounds a position to a whole sample for the nearest filter, which can then run as linear. */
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

/* The 2x2 taps of a pixel. `across` and `down` are the weights of the second column and the second
 * row. A tap with no weight is not read. */
typedef struct yf_corner_taps {
    uint64_t rows[2];
    int32_t next; /* bytes to the second tap of a row */
    float across, down;
} yf_corner_taps;

YF_INLINE uint32_t yf_read_corner(const yf_corner_taps *square, int corner, uint64_t offset,
                                  int bytes)
{
    const uint64_t address =
        yf_advance(square->rows[corner / 2] + offset, corner % 2, square->next);
    if (corner == 0)
        return yf_load_one(address, bytes);
    return yf_load_if((corner == 2 || square->across != 0.0F) &&
                          (corner == 1 || square->down != 0.0F),
                      address, bytes);
}

/* Interpolates between four corners, which are given row by row and all have `bias` added to
 * them. */
YF_INLINE float yf_interpolate(const yf_corner_taps *square, const float v[4], float bias)
{
    const float upper = (v[0] - bias) + square->across * (v[1] - v[0]);
    const float lower = (v[2] - bias) + square->across * (v[3] - v[2]);
    return upper + square->down * (lower - upper);
}

YF_INLINE float yf_sample_one(const yf_corner_taps *square, uint64_t offset, uint32_t mask)
{
    float corners[4];
    YF_UNROLLED (i, 4)
        corners[i] = (float)(yf_read_corner(square, i, offset, YF_WORD_BYTES) & mask);
    return yf_interpolate(square, corners, 0.0F);
}

/* Samples components 1 and 2. `to_second` leads from the one to the other, unless they are
 * `paired`. */
YF_INLINE void yf_sample_two(const yf_corner_taps *square, bool paired, uint64_t to_second,
                             uint32_t mask, float *first, float *second)
{
    if (!paired) {
        *first = yf_sample_one(square, 0, mask);
        *second = yf_sample_one(square, to_second, mask);
        return;
    }
    float corners[2][4];
    YF_UNROLLED (i, 4) {
        const uint32_t word = yf_read_corner(square, i, 0, 2 * YF_WORD_BYTES) & mask;
        corners[0][i] = yf_unpack_biased(&word, YF_WORD_BYTES, 0);
        corners[1][i] = yf_unpack_biased(&word, YF_WORD_BYTES, 1);
    }
    *first = yf_interpolate(square, corners[0], YF_MAGIC);
    *second = yf_interpolate(square, corners[1], YF_MAGIC);
}

#endif
