/* The local positions of a span, in a subtile that is well inside the frame. `x` and `y` count from
 * the subtile's first pixel. */
#ifndef YF_SAMPLE_INSIDE_H
#define YF_SAMPLE_INSIDE_H

#include "gpu/kernels/sample/taps.h"

YF_INLINE int64_t stepped_position(YF_LOCAL const yf_subtile *subtile, int a, int32_t x, int32_t y)
{
    YF_LOCAL const int64_t *steps = subtile->steps[a];
    return steps[2] + steps[0] * (uint32_t)x + steps[1] * (uint32_t)y;
}

/* Rounds 32.32 fixed point to a local position's fraction bits, and keeps its low 32 bits. */
YF_INLINE uint32_t to_local(int64_t position)
{
    return (uint32_t)((position + (YF_ONE >> (YF_LOCAL_BITS + 1))) >> (32 - YF_LOCAL_BITS));
}

YF_INLINE void step_span(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_subtile *subtile,
                         int32_t x, int32_t y, local_span *positions)
{
    const bool snaps = !yf_is_cubic() && pass->filter == YF_FILTER_NEAREST;
    YF_UNROLLED (a, 2) {
        const uint32_t step = to_local(subtile->steps[a][0]);
        const uint32_t first = to_local(stepped_position(subtile, a, x, y)) -
                               ((uint32_t)subtile->low[a] << YF_LOCAL_BITS);
        YF_UNROLLED (p, 4)
            positions->at[a][p] = (int32_t)(first + (uint32_t)p * step);
    }
    if (snaps) {
        YF_UNROLLED (i, 8)
            positions->at[i / 4][i % 4] =
                (positions->at[i / 4][i % 4] + YF_LOCAL_ONE / 2) & -YF_LOCAL_ONE;
    }
}

YF_INLINE void project_span(YF_LOCAL const yf_projection *projection, int32_t x, int32_t y,
                            local_span *positions)
{
    float firsts[3];
    YF_UNROLLED (row, 3) {
        YF_LOCAL const float *terms = projection->terms[row];
        firsts[row] = terms[0] * (float)x + (terms[1] * (float)y + terms[2]);
    }
    YF_UNROLLED (p, 4) {
        float sums[3];
        YF_UNROLLED (row, 3)
            sums[row] = p ? firsts[row] + projection->terms[row][0] * (float)p : firsts[row];
        const float scale = 1.0F / sums[2];
        YF_UNROLLED (a, 2)
            positions->at[a][p] = (int32_t)(sums[a] * scale);
    }
}

/* Returns false if a pixel lies outside what is cached. */
YF_INLINE bool look_up_span(YF_LOCAL const yf_look_up *up, int32_t x, int32_t y,
                            local_span *positions)
{
    uint32_t entries[2][4];
    uint64_t addresses[2];
    YF_UNROLLED (a, 2)
        addresses[a] =
            yf_advance(up->entries[a] + (uint64_t)((int64_t)y * up->pitch[a]), x, up->entry_bytes);
    if (up->has_vectors) {
        YF_UNROLLED (a, 2)
            yf_load_global(addresses[a], 16, entries[a]);
    } else {
        YF_UNROLLED (i, 8)
            yf_load_global(yf_advance(addresses[i / 4], i % 4, up->entry_bytes), 4,
                           &entries[i / 4][i % 4]);
    }
    float at[2][4];
    bool is_cached = true;
    YF_UNROLLED (i, 8) {
        const int a = i / 4, p = i % 4;
        at[a][p] = (yf_bits_to_float(entries[a][p]) - up->base[a]) * up->scale[a] + up->start[a];
        /* As unsigned numbers, the bits of NaN and of negative floats are greater than any end's.
         */
        is_cached &= yf_float_to_bits(at[a][p]) < yf_float_to_bits(up->end[a]);
    }
    if (!is_cached)
        return false;
    YF_UNROLLED (i, 8)
        positions->at[i / 4][i % 4] = (int32_t)at[i / 4][i % 4];
    return true;
}

/* Returns false if the span must be sampled with regard to the border. */
YF_INLINE bool locate_inside(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_subtile *subtile,
                             int32_t x, int32_t y, local_span *positions)
{
    const int32_t kind = subtile->kind;
    if (kind == YF_IS_STEPPED)
        step_span(pass, subtile, x, y, positions);
    else if (kind == YF_IS_PROJECTED)
        project_span(&subtile->projection, x, y, positions);
    else
        return kind == YF_IS_LOOKED_UP && look_up_span(&subtile->look_up, x, y, positions);
    return true;
}

#endif
