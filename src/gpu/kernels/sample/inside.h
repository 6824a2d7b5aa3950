/* The local positions of a span, in each kind of subtile that is cached. */
#ifndef YF_SAMPLE_INSIDE_H
#define YF_SAMPLE_INSIDE_H

#include "gpu/kernels/sample/taps.h"

/* In these, `x` and `y` count from the subtile's first pixel. */
YF_INLINE int64_t stepped_position(YF_LOCAL const yf_stepping *stepping, int a, int32_t x,
                                   int32_t y)
{
    return stepping->first[a] + stepping->across[a] * (uint32_t)x + stepping->down[a] * (uint32_t)y;
}

YF_INLINE void step_span(YF_LOCAL const yf_stepping *stepping, int32_t x, int32_t y,
                         local_span *positions)
{
    YF_UNROLLED (a, 2) {
        const uint32_t first =
            (uint32_t)(stepped_position(stepping, a, x, y) >> (32 - YF_LOCAL_BITS));
        YF_UNROLLED (p, 4)
            positions->at[a][p] = (int32_t)(first + (uint32_t)p * stepping->narrow.across[a]);
    }
    if (!yf_is_cubic() && stepping->snaps) {
        yf_compiler_barrier(); /* which keeps this a branch */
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
        const float scale = yf_reciprocal(sums[2]);
        YF_UNROLLED (a, 2)
            positions->at[a][p] = (int32_t)(sums[a] * scale);
    }
}

/* The local position of an entry along axis `a`. As unsigned numbers, the bits of NaN and of
 * negative floats are greater than the end's, so any that the cache does not serve becomes the end.
 */
YF_INLINE float entry_position(YF_LOCAL const yf_look_up *up, int a, uint32_t entry)
{
    const float at = (yf_bits_to_float(entry) - up->base[a]) * up->scale[a] + up->start[a];
    const uint32_t bits = yf_float_to_bits(at), end = yf_float_to_bits(up->end[a]);
    return yf_bits_to_float(bits < end ? bits : end);
}

/* `firsts` are the addresses of the entries that the span's first pixel starts from. The cache must
 * serve each entry, and not only their blend, which means nothing across a seam. */
YF_INLINE void blend_span(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_look_up *up,
                          const uint64_t firsts[2], local_span *positions)
{
    YF_LOCAL const yf_pass_map *map = &pass->map;
    const float right = yf_fraction(map->origin[0]), lower = yf_fraction(map->origin[1]);
    float sums[2][4] = {{0}};
    bool is_served = true;
    YF_NO_UNROLL
    for (int32_t corner = 0; corner < 4; corner++) {
        const float weight =
            (corner & 1 ? right : 1.0F - right) * (corner & 2 ? lower : 1.0F - lower);
        if (weight == 0.0F)
            continue;
        YF_UNROLLED (a, 2) {
            const uint64_t first =
                firsts[a] +
                yf_map_offset(map, yf_warp_entry(pass, 3 * a) == 0.0F, corner & 1, corner >> 1);
            YF_UNROLLED (p, 4) {
                uint32_t entry;
                yf_load_global(yf_advance(first, p, up->across), 4, &entry);
                const float at = entry_position(up, a, entry);
                is_served &= at < up->end[a];
                sums[a][p] += weight * at;
            }
        }
    }
    YF_UNROLLED (i, 8)
        positions->at[i / 4][i % 4] = is_served ? (int32_t)sums[i / 4][i % 4] : -1;
}

YF_INLINE void look_up_span(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_look_up *up, int32_t x,
                            int32_t y, local_span *positions)
{
    uint64_t firsts[2];
    YF_UNROLLED (a, 2)
        firsts[a] =
            yf_advance(up->entries[a] + (uint64_t)((int64_t)y * up->down[a]), x, up->across);
    if (!up->has_vectors) {
        blend_span(pass, up, firsts, positions);
        return;
    }
    uint32_t entries[2][4];
    YF_UNROLLED (a, 2)
        yf_load_global(firsts[a], 16, entries[a]);
    YF_UNROLLED (i, 8)
        positions->at[i / 4][i % 4] = (int32_t)entry_position(up, i / 4, entries[i / 4][i % 4]);
}

/* This takes the pixel's own x and y. Registers cannot be indexed, so each new position goes last,
 * and moves the others one to the left. */
YF_INLINE local_span locate_exactly(YF_LOCAL const yf_pass *pass,
                                    YF_LOCAL const yf_subtile *subtile, int32_t x, int32_t y)
{
    local_span positions = {{{0}}};
    YF_NO_UNROLL
    for (int32_t p = 0; p < 4; p++) {
        const yf_source_point point = yf_warped_point(pass, x + p, y);
        YF_UNROLLED (a, 2) {
            const int64_t within = yf_snap(pass->filter, point.at[a]) - subtile->low[a] * YF_ONE;
            YF_UNROLLED (i, 3)
                positions.at[a][i] = positions.at[a][i + 1];
            positions.at[a][3] = (uint32_t)yf_whole(within) <= YF_LOCAL_REACH + 1
                                     ? (int32_t)(within >> (32 - YF_LOCAL_BITS))
                                     : -1;
        }
    }
    return positions;
}

/* In a clean subtile, 32 bits step as closely as floats project. */
YF_INLINE void locate_clean_span(YF_LOCAL const yf_subtile *subtile, int32_t x, int32_t y,
                                 local_span *positions)
{
    const int32_t column = x - subtile->left, row = y - subtile->pixels.y0;
    if (subtile->kind == YF_IS_PROJECTED) {
        project_span(&subtile->projection, column, row, positions);
        return;
    }
    const yf_local_stepping narrow = subtile->stepping.narrow;
    YF_UNROLLED (a, 2) {
        const uint32_t first =
            narrow.first[a] + (uint32_t)column * narrow.across[a] + (uint32_t)row * narrow.down[a];
        YF_UNROLLED (p, 4)
            positions->at[a][p] = (int32_t)(first + (uint32_t)p * narrow.across[a]);
    }
}

/* Finds the local positions of the span at x, y. Returns false if the cache does not serve them. */
YF_INLINE bool locate_span(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_subtile *subtile,
                           int32_t x, int32_t y, local_span *positions)
{
    const int32_t kind = subtile->kind, column = x - subtile->left, row = y - subtile->pixels.y0;
    if (kind == YF_IS_STEPPED)
        step_span(&subtile->stepping, column, row, positions);
    else if (kind == YF_IS_PROJECTED)
        project_span(&subtile->projection, column, row, positions);
    else if (kind == YF_IS_LOOKED_UP)
        look_up_span(pass, &subtile->look_up, column, row, positions);
    else
        *positions = locate_exactly(pass, subtile, x, y);
    bool is_served = true;
    YF_UNROLLED (i, 8)
        is_served &= (uint32_t)positions->at[i / 4][i % 4] < subtile->ends[i / 4];
    return is_served;
}

#endif
