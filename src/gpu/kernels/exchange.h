/* Coalesced stores. If each thread stored a span that is unaligned, or too long for one
 * instruction, every memory sector would be written several times. So neighbouring lanes form a
 * team, which lays its words out in shared memory and then stores them aligned and side by side. */
#ifndef YF_EXCHANGE_H
#define YF_EXCHANGE_H

#include "gpu/kernels/block.h"

/* Whether this variant may store in teams. If it may, all lanes of a subgroup must reach each
 * store, even those that have no span. */
YF_INLINE bool yf_stores_together(void)
{
    return YF_TEAM_LANES > 1 &&
           (!yf_is_aligned() || (yf_dst_channels() == 3 && yf_type_bytes(yf_dst_type()) > 1));
}

/* Whether the pass is aligned well enough for each thread to store its own spans, with no team. */
YF_INLINE bool yf_stores_alone(YF_LOCAL const yf_block *block)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t bytes = yf_type_bytes(yf_dst_type()), channels = yf_dst_channels();
    const int32_t vector = 4 * (channels == 4 ? 4 : channels == 3 ? bytes : channels * bytes);
    uint32_t bits = 0;
    YF_UNROLLED (s, 3)
        bits |= ((uint32_t)block->at.dst[s] - pass->dst.component[s].offset) |
                (uint32_t)pass->dst.pitch[s];
    return pass->width % 4 == 0 && bits % (uint32_t)vector == 0 && (channels != 3 || bytes == 1);
}

/* Where a span is stored. A team is the lanes whose spans follow one another in a row. */
typedef struct yf_target {
    int32_t x, y;
    int32_t thread, team; /* the team's size is a power of 2 */
    int32_t pixels;       /* how many the whole team has to store */
    bool is_whole;        /* the row ends with a whole span */
    uint32_t pairs[2];    /* in patches: the offsets of the span's two pairs; see yf_cut_target */
} yf_target;

/* The target of the span at x, y. Pixels from column `right` and row `bottom` on are not stored. */
YF_INLINE yf_target yf_target_at(int32_t x, int32_t y, int32_t right, int32_t bottom, int32_t team)
{
    yf_target target = {x, y, yf_thread(), YF_TEAM_LANES > 1 ? team : 1, 0, right % 4 == 0};
    if (y < bottom)
        target.pixels =
            yf_clamp(right - x + 4 * (target.thread & (target.team - 1)), 0, 4 * target.team);
    return target;
}

YF_INLINE bool yf_has_span(yf_target target)
{
    return 4 * (target.thread & (target.team - 1)) < target.pixels;
}

/* The target of a span, where each subgroup computes 128 pixels of one row. */
YF_INLINE yf_target yf_target_in_row(YF_LOCAL const yf_pass *pass, int32_t x, int32_t y)
{
    return yf_target_at(x, y, pass->width, y + 1, 32);
}

/* The targets of a region that is at most 64 pixels wide, numbered row by row. */
typedef struct __attribute__((aligned(16))) yf_targets {
    yf_region pixels;
    int32_t count, across;
    int32_t inverse; /* 65536 / across, to divide by */
} yf_targets;

YF_INLINE yf_targets yf_targets_of(yf_region pixels)
{
    const int32_t spans = yf_subsampled(pixels.x1 - pixels.x0, 2);
    const int32_t team = spans > 8 || yf_mixes() ? 16 : spans > 4 ? 8 : 4;
    const int32_t across = yf_stores_together() || yf_mixes() ? team : spans;
    const int32_t count = across * (pixels.y1 - pixels.y0);
    const yf_targets targets = {pixels, yf_stores_together() ? (count + 31) & ~31 : count, across,
                                yf_quotient(0x10000, yf_max(across, 1)) + 1};
    return targets;
}

YF_INLINE yf_target yf_target_in(yf_targets targets, int32_t index)
{
    const int32_t row = index * targets.inverse >> 16;
    return yf_target_at(targets.pixels.x0 + 4 * (index - row * targets.across),
                        targets.pixels.y0 + row, targets.pixels.x1, targets.pixels.y1,
                        yf_stores_together() ? targets.across : 1);
}

/* Stores `vectors` of `size` words each, one after another, at an address that is aligned to one.
 */
YF_INLINE void yf_store_vectors(uint64_t address, uint32_t words[][4], int vectors, int size)
{
    YF_UNROLLED (p, vectors) {
        if (size == 4)
            yf_store(address + (uint64_t)p * 16, 16, words[p]);
        else if (size == 2)
            yf_store(address + (uint64_t)p * 8, 8, words[p]);
        else
            yf_store(address + (uint64_t)p * 4, 4, words[p]);
    }
}

/* Finds where a span lies in patches, once for all planes. */
YF_INLINE yf_target yf_cut_target(YF_LOCAL const yf_pass *pass, yf_target target)
{
    if (!yf_stores_patches())
        return target;
    const int32_t step = yf_dst_channels() * yf_type_bytes(yf_dst_type());
    const uint32_t row = yf_cut_offset(&pass->cuts, 1, target.y, (int32_t)pass->dst.pitch[0]);
    target.pairs[0] = row + yf_cut_offset(&pass->cuts, 0, target.x, step);
    target.pairs[1] = yf_has_whole_spans()
                          ? target.pairs[0] + 2 * (uint32_t)step
                          : row + yf_cut_offset(&pass->cuts, 0, target.x + 2, step);
    return target;
}

/* A span may straddle two patches, but a pair of pixels never does. Where it may, each vector of
 * four samples, which are `size` bytes wide, is stored in halves. */
YF_INLINE void yf_store_in_patches(YF_LOCAL const yf_cuts *cuts, yf_target target, uint64_t origin,
                                   uint32_t words[][4], int vectors, int size)
{
    const bool has_all = yf_is_aligned() && !yf_stores_together();
    const int32_t pixels = has_all ? 4 : target.pixels - 4 * (target.thread & (target.team - 1));
    if (pixels <= 0)
        return;
    if (yf_has_whole_spans() && cuts->copies == 1 &&
        (((uint32_t)origin + target.pairs[0]) & (uint32_t)(4 * size - 1)) == 0) {
        yf_store_vectors(origin + target.pairs[0], words, vectors, size);
        return;
    }
    const uint32_t copy_stride = cuts->copy_stride;
    int32_t copies = cuts->copies;
    YF_NO_UNROLL
    do {
        YF_UNROLLED (part, 2 * vectors) {
            const uint64_t address =
                origin + (target.pairs[part / vectors] + (uint32_t)(part % vectors * 2 * size));
            const uint32_t *vector = words[part / 2], two_bytes = vector[0] >> 16 * (part % 2);
            if (part >= vectors && pixels <= 2)
                continue;
            if (size == 4)
                yf_store(address, 8, part % 2 ? vector + 2 : vector);
            else if (size == 2)
                yf_store(address, 4, vector + part % 2);
            else
                yf_store(address, 2, &two_bytes);
        }
        origin += copy_stride;
    } while (--copies > 0);
}

/* Stores the pixels that a team has laid out, one pixel of `bytes` to an instruction. `address`
 * must be aligned to `bytes`. Writing part of a memory sector is slow, so the team starts at the
 * first pixel that is aligned to the team's width, and stores the pixels before that one last. */
YF_INLINE void yf_store_by_pixel(yf_target target, YF_LOCAL const uint32_t *buffer,
                                 uint64_t address, int bytes)
{
    const int32_t skipped =
        (int32_t)((0 - (uint32_t)address) / (uint32_t)bytes) & (target.team - 1);
    const int32_t first = skipped + (target.thread & (target.team - 1));
    yf_team_barrier();
    YF_UNROLLED (turn, 4) {
        const int32_t i = first + (turn == 3 && first >= target.team ? -1 : turn) * target.team;
        const uint32_t word = bytes == 1   ? ((YF_LOCAL const uint8_t *)buffer)[i]
                              : bytes == 2 ? ((YF_LOCAL const uint16_t *)buffer)[i]
                                           : buffer[i];
        if (i < target.pixels)
            yf_store(address + (uint32_t)(i * bytes), bytes, &word);
    }
    yf_team_barrier();
}

/* Stores the first `bytes` that a team has laid out to any address: first as aligned words, of
 * which each lane has at most `turns`, and then the odd bytes at both ends. */
YF_INLINE void yf_store_as_team(yf_target target, YF_LOCAL const uint32_t *words, uint64_t address,
                                int32_t bytes, int turns)
{
    const int32_t lane = target.thread & (target.team - 1);
    const int32_t lead = yf_is_aligned() ? 0 : (int32_t)((0 - (uint32_t)address) & 3);
    const int32_t whole = yf_max(bytes - lead, 0) >> 2;
    const uint64_t first = address + (uint32_t)(lead + 4 * lane);
    yf_team_barrier();
    YF_UNROLLED (turn, 4) {
        const int32_t ahead = turn * target.team;
        if ((turn < turns) & (lane + ahead < whole)) {
            YF_LOCAL const uint32_t *pair = words + lane + ahead;
            const uint32_t word = yf_is_aligned() ? pair[0]
                                                  : yf_pick_bytes(pair[0], pair[lead != 0],
                                                                  0x3210 + 0x1111 * (uint32_t)lead);
            yf_store(first + (uint64_t)(uint32_t)ahead * 4, 4, &word);
        }
    }
    const int32_t ends = yf_is_aligned() ? 0 : bytes - 4 * whole; /* at most 6 bytes */
    const int32_t unit = (lead | ends << 2) & 5 ? 1 : 2;          /* two bytes may be one texel */
    YF_NO_UNROLL
    for (int32_t i = lane * unit; i < ends; i += target.team * unit) {
        const uint32_t byte = (uint32_t)(i < lead ? i : i + 4 * whole);
        const uint32_t word = words[byte >> 2] >> 8 * (byte & 3);
        if (unit == 2)
            yf_store(address + byte, 2, &word);
        else
            yf_store(address + byte, 1, &word);
        if (target.team >= 6)
            break;
    }
    yf_team_barrier();
}

/* Stores a span that is packed into 1 or 3 `vectors` of `size` words each, which is 1, 2 or 4. The
 * size follows from the traits, which the PTX does not know yet, so every loop has a constant
 * count. */
YF_INLINE void yf_store_packed(YF_LOCAL const yf_block *block, yf_target target, uint64_t origin,
                               int32_t pitch, uint32_t words[][4], int vectors, int size)
{
    const int count = vectors * size; /* which is also the bytes of a pixel */
    const bool is_aligned =
        yf_is_aligned() || (target.is_whole && (((int32_t)origin | pitch) & (4 * size - 1)) == 0);
    if (is_aligned && (count <= 4 || YF_TEAM_LANES == 1)) {
        const uint64_t address = yf_advance(origin, target.y * pitch + target.x * count, 1);
        if (yf_is_aligned() || yf_has_span(target))
            yf_store_vectors(address, words, vectors, size);
        return;
    }
    const int32_t lane = target.thread & (target.team - 1);
    YF_LOCAL uint32_t *buffer =
        (YF_LOCAL uint32_t *)block->exchange + (int64_t)((target.thread - lane) * 4);
    const int at_once = count <= 4 ? vectors : 1; /* the vectors that fit in the buffer */
    const int32_t room = 4 * size * at_once * target.team;
    int32_t round = 0;
    YF_NO_UNROLL
    do {
        const int32_t offset = vectors * lane - round * target.team, done = round * room;
        YF_UNROLLED (i, 4 * vectors)
            if ((i % 4 < size) & (count <= 4 || (uint32_t)(offset + i / 4) < (uint32_t)target.team))
                buffer[(offset + i / 4) * size + i % 4] = words[i / 4][i % 4];
        const uint64_t address =
            yf_advance(origin, target.y * pitch + (target.x - 4 * lane) * count + done, 1);
        /* Chroma pairs do not go this way, since the two samples of a pair may be one texel. */
        if (vectors == 1 && yf_dst_channels() != 2 &&
            (((int32_t)origin | pitch) & (size - 1)) == 0) {
            YF_UNROLLED (log, 3)
                if (size == 1 << log)
                    yf_store_by_pixel(target, buffer, address, 1 << log);
            return;
        }
        yf_store_as_team(target, buffer, address,
                         count <= 4 ? target.pixels * count
                                    : yf_clamp(target.pixels * count - done, 0, room),
                         size * at_once);
    } while (count > 4 && ++round < 3);
}

#endif
