/* How the matrix kernel reads the source. A stream is the components that share a grid, and so
 * their weights. A lane loads a run of adjacent pixels of a stream from each of two rows, and sorts
 * their bytes by component. */
#ifndef YF_MATRIX_SOURCE_H
#define YF_MATRIX_SOURCE_H

#include "gpu/kernels/load.h"
#include "gpu/kernels/matrix/tiles.h"

/* The kinds of stream, by their numbers of components. */
enum { LUMA = 1, CHROMA = 2, PACKED = 3 };

enum { RUN_WORDS = 8 }; /* the most that a run has */

typedef struct __attribute__((aligned(16))) source_stream {
    uint64_t origin; /* of pixel 0, 0 */
    int32_t pitch, last_row;
    int32_t end;        /* the bytes of a row that may be read */
    int32_t step;       /* from a pixel to the next */
    uint64_t second;    /* the origin of chroma's second plane, if it has one */
    uint32_t offset[2]; /* of its first two components in a pixel */
} source_stream;

YF_INLINE bool reads_pairs(void) { return yf_traits() & YF_TRAIT_PAIRS; }
YF_INLINE bool reads_packed(void) { return yf_traits() & YF_TRAIT_PACKED; }

YF_INLINE bool has_two_planes(const source_stream *stream, int kind)
{
    return kind == CHROMA && !reads_pairs() && stream->step == 1;
}

YF_INLINE int grid_of(int kind) { return kind == CHROMA; }

/* The pixels of a run. */
YF_INLINE int run_of(int kind) { return kind == LUMA ? 16 : 8; }

YF_INLINE void plan_stream(YF_LOCAL const yf_block *block, int32_t grid,
                           YF_LOCAL source_stream *stream)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    YF_LOCAL const yf_axis *axes = block->plan.pass.axis[grid];
    const yf_component own = src->component[grid];
    const source_stream planned = {block->at.src[grid] - own.offset,
                                   (int32_t)src->pitch[grid],
                                   axes[1].last >> axes[1].shift,
                                   ((axes[0].last >> axes[0].shift) + 1) * own.step,
                                   own.step,
                                   block->at.src[2],
                                   {own.offset, src->component[grid + 1].offset}};
    *stream = planned;
}

/* Loads `bytes` at each of two addresses, one at a time, into `count` words from `at` on. */
YF_INLINE void load_singly(const uint64_t addresses[2], int32_t bytes, int at, int count,
                           uint32_t words[2][RUN_WORDS])
{
    YF_UNROLLED (i, 2 * count)
        words[i / count][at + i % count] = 0;
    YF_NO_UNROLL
    do {
        bytes--;
        YF_UNROLLED (r, 2) {
            uint32_t below = yf_load_one(yf_advance(addresses[r], bytes, 1), 1) << 24;
            YF_UNROLLED (i, count) {
                const uint32_t word = words[r][at + i];
                words[r][at + i] = yf_pick_bytes(below, word, 0x6543);
                below = word;
            }
        }
    } while (bytes > 0);
}

/* The runs that a lane loads: those from pixel `x` on, a multiple of their length, in two rows. */
typedef struct run_place {
    int32_t x, rows[2];
} run_place;

/* Loads the runs' `pixels` of `step` bytes from the plane at `origin`, to the words from `at` on.
 */
YF_INLINE void load_pixels(const source_stream *stream, uint64_t origin, int step, int pixels,
                           run_place place, int at, uint32_t words[2][RUN_WORDS])
{
    const int bytes = pixels * step, vector = yf_min(bytes & -bytes, 16);
    const int32_t byte = place.x * step, pitch = stream->pitch;
    const bool is_aligned = reads_pairs() || (((int32_t)origin | pitch) & (vector - 1)) == 0;
    const uint64_t addresses[2] = {yf_advance(origin, place.rows[0] * pitch + byte, 1),
                                   yf_advance(origin, place.rows[1] * pitch + byte, 1)};
    if (is_aligned && byte + bytes <= stream->end) {
        YF_UNROLLED (r, 2) {
            YF_UNROLLED_BY (i, bytes, vector)
                yf_load(addresses[r] + (uint32_t)i, vector, &words[r][at + i / 4]);
        }
    } else if (!is_aligned && byte > 0 && byte + bytes + 4 <= stream->end) {
        YF_UNROLLED (r, 2)
            yf_load_shifted(addresses[r], bytes / 4, &words[r][at]);
    } else {
        load_singly(addresses, yf_min(stream->end - byte, bytes), at, bytes / 4, words);
    }
}

YF_INLINE void load_runs(const source_stream *stream, int kind, run_place place,
                         uint32_t words[2][RUN_WORDS])
{
    const int pixels = run_of(kind);
    if (kind == PACKED && stream->step == 4) {
        load_pixels(stream, stream->origin, 4, pixels, place, 0, words);
    } else if (has_two_planes(stream, kind)) {
        YF_UNROLLED (c, 2)
            load_pixels(stream, c ? stream->second : stream->origin, 1, pixels, place, 2 * c,
                        words);
    } else {
        load_pixels(stream, stream->origin, kind, pixels, place, 0, words);
    }
}

/* Gives word `i` of one component's samples in a run. */
YF_INLINE uint32_t pick_samples(const source_stream *stream, int kind, int component,
                                const uint32_t *run, int i)
{
    if (kind == LUMA || has_two_planes(stream, kind))
        return run[2 * component + i];
    const uint32_t c = (uint32_t)component;
    const int two = 2 * i, three = 3 * i, four = 4 * i;
    if (kind == CHROMA)
        return yf_pick_bytes(run[two], run[two + 1],
                             0x6420 + 0x1111 * (reads_pairs() ? c : stream->offset[component]));
    if (stream->step == 4) {
        const uint32_t picks = 0x40 + 0x11 * (stream->offset[0] + c);
        return yf_pick_bytes(yf_pick_bytes(run[four], run[four + 1], picks),
                             yf_pick_bytes(run[four + 2], run[four + 3], picks), 0x5410);
    }
    /* Of twelve bytes, the first eight have two or three of the four. */
    return yf_pick_bytes(
        yf_pick_bytes(run[three], run[three + 1], c == 2 ? 0x52 : 0x630 + 0x111 * c),
        run[three + 2], c == 2 ? 0x7410 : 0x5210 + 0x1000 * c);
}

#endif
