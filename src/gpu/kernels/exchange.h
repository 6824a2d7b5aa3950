/* Stores for quads that are not aligned, or too long for one instruction. Stored as they are, they
 * would touch each piece of memory several times. So the neighbours in a warp lay their words out
 * in shared memory, and then store them in turn, aligned and side by side. */
#ifndef YF_EXCHANGE_H
#define YF_EXCHANGE_H

#include "gpu/kernels/block.h"

/* If so, all threads of a warp must reach each store, even those that have no quad. */
YF_INLINE bool yf_stores_together(void)
{
    return YF_LANES > 1 &&
           (!yf_is_plain() || (yf_dst_channels() == 3 && yf_type_bytes(yf_dst_type()) > 1));
}

/* Whether every quad of the pass is stored as it is, with no team. */
YF_INLINE bool yf_stores_alone(YF_LOCAL const yf_block *block)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t bytes = yf_type_bytes(yf_dst_type()), channels = yf_dst_channels();
    const int32_t piece = 4 * (channels == 4 ? 4 : channels == 3 ? bytes : channels * bytes);
    uint32_t bits = 0;
    YF_UNROLLED (s, 3)
        bits |= ((uint32_t)block->at.dst[s] - pass->dst.component[s].offset) |
                (uint32_t)pass->dst.pitch[s];
    return pass->width % 4 == 0 && bits % (uint32_t)piece == 0 && (channels != 3 || bytes == 1);
}

/* Where a quad goes. A team is the threads whose quads follow one another in a row. */
typedef struct yf_spot {
    int32_t x, y;
    int32_t thread, team; /* the team's size is a power of 2 */
    int32_t pixels;       /* that the team has to store */
    bool is_whole;        /* no quad of the row is cut short */
} yf_spot;

/* Nothing is stored from `right` and `bottom` on. */
YF_INLINE yf_spot yf_spot_at(int32_t x, int32_t y, int32_t right, int32_t bottom, int32_t team)
{
    yf_spot spot = {x, y, yf_thread(), YF_LANES > 1 ? team : 1, 0, right % 4 == 0};
    if (y < bottom)
        spot.pixels = yf_clamp(right - x + 4 * (spot.thread & (spot.team - 1)), 0, 4 * spot.team);
    return spot;
}

YF_INLINE bool yf_has_quad(yf_spot spot)
{
    return 4 * (spot.thread & (spot.team - 1)) < spot.pixels;
}

/* For a warp that makes a row of the grid. */
YF_INLINE yf_spot yf_spot_in_row(YF_LOCAL const yf_pass *pass, int32_t x, int32_t y)
{
    return yf_spot_at(x, y, pass->width, y + 1, 32);
}

/* The spots of a region, at most 64 pixels wide, by rows. */
typedef struct __attribute__((aligned(16))) yf_spots {
    yf_region pixels;
    int32_t count, across;
    int32_t inverse; /* of `across`, in 16 bits */
} yf_spots;

YF_INLINE yf_spots yf_spots_of(yf_region pixels)
{
    const int32_t quads = yf_subsampled(pixels.x1 - pixels.x0, 2);
    const int32_t team = quads > 8 || yf_mixes() ? 16 : quads > 4 ? 8 : 4;
    const int32_t across = yf_stores_together() || yf_mixes() ? team : quads;
    const int32_t count = across * (pixels.y1 - pixels.y0);
    const yf_spots spots = {pixels, yf_stores_together() ? (count + 31) & ~31 : count, across,
                            yf_quotient(0x10000, yf_max(across, 1)) + 1};
    return spots;
}

YF_INLINE yf_spot yf_spot_in(yf_spots spots, int32_t index)
{
    const int32_t row = index * spots.inverse >> 16;
    return yf_spot_at(spots.pixels.x0 + 4 * (index - row * spots.across), spots.pixels.y0 + row,
                      spots.pixels.x1, spots.pixels.y1, yf_stores_together() ? spots.across : 1);
}

/* Stores the pixels that a team has laid out, which are aligned to their `bytes`, one by one. A
 * store to part of a memory sector is slow, so the turns begin at an aligned pixel, and wrap round.
 */
YF_INLINE void yf_store_singly(yf_spot spot, YF_LOCAL const uint32_t *laid, uint64_t address,
                               int bytes)
{
    const int32_t skipped = (int32_t)((0 - (uint32_t)address) / (uint32_t)bytes) & (spot.team - 1);
    const int32_t first = skipped + (spot.thread & (spot.team - 1));
    yf_lane_barrier();
    YF_UNROLLED (turn, 4) {
        const int32_t i = first + (turn == 3 && first >= spot.team ? -1 : turn) * spot.team;
        const uint32_t word = bytes == 1   ? ((YF_LOCAL const uint8_t *)laid)[i]
                              : bytes == 2 ? ((YF_LOCAL const uint16_t *)laid)[i]
                                           : laid[i];
        if (i < spot.pixels)
            yf_store(address + (uint32_t)(i * bytes), bytes, &word);
    }
    yf_lane_barrier();
}

/* Stores the first `bytes` that a team has laid out, of at most `turns` words for each of it. */
YF_INLINE void yf_store_as_team(yf_spot spot, YF_LOCAL const uint32_t *words, uint64_t address,
                                int32_t bytes, int turns)
{
    const int32_t own = spot.thread & (spot.team - 1);
    const int32_t lead = yf_is_plain() ? 0 : (int32_t)((0 - (uint32_t)address) & 3);
    const int32_t whole = yf_max(bytes - lead, 0) >> 2;
    const uint64_t first = address + (uint32_t)(lead + 4 * own);
    yf_lane_barrier();
    YF_UNROLLED (turn, 4) {
        const int32_t ahead = turn * spot.team;
        if ((turn < turns) & (own + ahead < whole)) {
            YF_LOCAL const uint32_t *pair = words + own + ahead;
            const uint32_t word = yf_is_plain() ? pair[0]
                                                : yf_pick_bytes(pair[0], pair[lead != 0],
                                                                0x3210 + 0x1111 * (uint32_t)lead);
            yf_store(first + (uint64_t)(uint32_t)ahead * 4, 4, &word);
        }
    }
    const int32_t ends = yf_is_plain() ? 0 : bytes - 4 * whole; /* at most 6 bytes */
    const int32_t unit = (lead | ends << 2) & 5 ? 1 : 2; /* pairs, where they could be texels */
    YF_NO_UNROLL
    for (int32_t i = own * unit; i < ends; i += spot.team * unit) {
        const uint32_t byte = (uint32_t)(i < lead ? i : i + 4 * whole);
        const uint32_t word = words[byte >> 2] >> 8 * (byte & 3);
        if (unit == 2)
            yf_store(address + byte, 2, &word);
        else
            yf_store(address + byte, 1, &word);
        if (spot.team >= 6)
            break;
    }
    yf_lane_barrier();
}

/* Stores a quad: 1 or 3 `pieces`, each of `size` words, which is 1, 2 or 4. The traits give the
 * size, so no loop here depends on it. */
YF_INLINE void yf_store_run(YF_LOCAL const yf_block *block, yf_spot spot, uint64_t origin,
                            int32_t pitch, uint32_t words[][4], int pieces, int size)
{
    const int count = pieces * size; /* which is also the bytes of a pixel */
    const bool is_aligned =
        yf_is_plain() || (spot.is_whole && (((int32_t)origin | pitch) & (4 * size - 1)) == 0);
    if (is_aligned && (count <= 4 || YF_LANES == 1)) {
        const uint64_t address = yf_advance(origin, spot.y * pitch + spot.x * count, 1);
        if (!yf_is_plain() && !yf_has_quad(spot))
            return;
        YF_UNROLLED (p, pieces) {
            if (size == 4)
                yf_store(address + (uint64_t)p * 16, 16, words[p]);
            else if (size == 2)
                yf_store(address + (uint64_t)p * 8, 8, words[p]);
            else
                yf_store(address + (uint64_t)p * 4, 4, words[p]);
        }
        return;
    }
    const int32_t own = spot.thread & (spot.team - 1);
    YF_LOCAL uint32_t *laid =
        (YF_LOCAL uint32_t *)block->exchange + (int64_t)((spot.thread - own) * 4);
    const int at_once = count <= 4 ? pieces : 1; /* that there is room for */
    const int32_t room = 4 * size * at_once * spot.team;
    int32_t round = 0;
    YF_NO_UNROLL
    do {
        const int32_t place = pieces * own - round * spot.team, done = round * room;
        YF_UNROLLED (i, 4 * pieces)
            if ((i % 4 < size) & (count <= 4 || (uint32_t)(place + i / 4) < (uint32_t)spot.team))
                laid[(place + i / 4) * size + i % 4] = words[i / 4][i % 4];
        const uint64_t address =
            yf_advance(origin, spot.y * pitch + (spot.x - 4 * own) * count + done, 1);
        /* The two samples of a pair may be one texel. */
        if (pieces == 1 && yf_dst_channels() != 2 &&
            (((int32_t)origin | pitch) & (size - 1)) == 0) {
            YF_UNROLLED (log, 3)
                if (size == 1 << log)
                    yf_store_singly(spot, laid, address, 1 << log);
            return;
        }
        yf_store_as_team(spot, laid, address,
                         count <= 4 ? spot.pixels * count
                                    : yf_clamp(spot.pixels * count - done, 0, room),
                         size * at_once);
    } while (count > 4 && ++round < 3);
}

#endif
