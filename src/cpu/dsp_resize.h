/* The tables that the inner loops of a resize read. */
#ifndef YF_CPU_DSP_RESIZE_H
#define YF_CPU_DSP_RESIZE_H

#include <stddef.h>

#include "cpu/subplanes.h"

enum { YF_GROUP = 8 }; /* outputs that a table describes together */

/* ---- In floats ---- */

/* The vertical taps of one line: the rows of a plane whose weighted sum it is. */
typedef struct yf_row_taps {
    const uint8_t *first;
    int64_t pitch;
    int64_t ahead; /* from these rows to those of the next line, for prefetching */
    int32_t type;
    uint32_t mask;
    int32_t taps;
    const float *weights;
} yf_row_taps;

enum { YF_SHORT_PIECE = 2, YF_LONG_PIECE = 4 };

/* The horizontal taps of a resize. Output i is a weighted sum of the values of a line from first[i]
 * on, with a separate sum for each of the line's interleaved channels. The values are taken in
 * `pieces` pieces of `piece` values each.
 *
 * With 3 or 4 channels, a piece is long and starts on a pixel, so each piece is one tap. With 1 or
 * 2, pieces follow one another. They are short if neighbouring outputs lie close enough to be
 * permuted out of one vector: the first pieces of a group must lie within 16 values, and those of
 * each half of it within 8. Otherwise they are long. */
typedef struct yf_columns {
    int32_t *first;
    int32_t (*pairs)[2]; /* first[i] and first[i] + 1, as indices for a permutation */
    /* For each group, the first piece of each of its outputs, then the second of each, and so
     * on. */
    const float **weights;
    int32_t piece, pieces, channels;
    bool descends; /* `first` falls from one output to the next */
} yf_columns;

/* The weights of an output's first piece. */
YF_INLINE const float *yf_weights_of(const yf_columns *columns, size_t output)
{
    return columns->weights[output / YF_GROUP] + output % YF_GROUP * columns->piece;
}

typedef void yf_across_filter(float *const out[4], const float *line, const yf_columns *columns,
                              ptrdiff_t start, ptrdiff_t count);

/* The weights for doubling a line. Outputs 2i and 2i + 1 each mix samples i - 1, i and i + 1. */
typedef struct yf_doubling {
    float weight[3][2]; /* by sample, then by output */
    int32_t step;       /* between samples: 1 or 2 */
} yf_doubling;

/* ---- In fixed point ---- */

/* A line in fixed point has a 16-bit value for each sample. The middle code is 0, and the whole
 * range of codes spans 2^YF_LINE_BITS, which leaves room for a filter to overshoot. */
enum { YF_LINE_BITS = 14 };

/* As yf_row_taps. A value of the line is (bias + the weighted sum of the codes) >> shift. */
typedef struct yf_fixed_rows {
    const uint8_t *first;
    int64_t pitch, ahead;
    int32_t depth;
    int32_t code_shift; /* 0, or 16 - depth for codes at the top of their words */
    int32_t taps;
    const int16_t *weights; /* in pairs; an odd number of taps has a zero before the first */
    int32_t bias, shift;
} yf_fixed_rows;

enum { YF_BYTE_CODES, YF_LOW_CODES, YF_HIGH_CODES };

/* Calls function(codes, ...), with a constant that says where the codes of `rows` lie. */
#define YF_WITH_CODES(rows, function, ...)                       \
    ((rows)->depth == 8   ? function(YF_BYTE_CODES, __VA_ARGS__) \
     : (rows)->code_shift ? function(YF_HIGH_CODES, __VA_ARGS__) \
                          : function(YF_LOW_CODES, __VA_ARGS__))

/* Vectors multiply values in pairs, which they first shuffle out of a window of the line. These are
 * the values in a window: as many as one shuffle can reach. */
enum { YF_NARROW_WINDOW = 8, YF_WIDE_WINDOW = 32 };

/* The horizontal taps of a resize in fixed point.
 *
 * Neighbouring outputs share a window, and in each step each takes `pairs` pairs of taps from it.
 * The window slides on by as much, so one shuffle serves all the steps. The greater the reduction,
 * the more pairs an output takes, so that fewer outputs share a window. An output that still starts
 * beyond its window begins with weights of zero. With one pair, the window has room for two steps,
 * and need only be loaded for every other.
 *
 * A group of outputs has `pairs` vectors, each with as many pairs as the group has outputs. A
 * vector is one wide window, or two narrow ones, of which the first serves the group's first half.
 */
typedef struct yf_windows {
    int32_t size, group; /* of a window, in values; and of a group, in outputs */
    int32_t pairs;       /* 1, 2 or 4 */
    int32_t sharing;     /* the outputs whose windows start alike, which may be two windows' */
    int32_t steps;
    /* The first value of each window, by group, then by vector. */
    int32_t *starts;
    /* For each group, the vectors of its shuffle, which has the places of each value's two bytes in
     * the window, and then the vectors of weights for each step. */
    int16_t *vectors;
    float scale, offset; /* from a sum to a sample */
} yf_windows;

YF_INLINE const int32_t *yf_window_starts(const yf_windows *windows, ptrdiff_t output)
{
    return windows->starts + output * 2 * windows->pairs / windows->size;
}

YF_INLINE const int16_t *yf_window_vectors(const yf_windows *windows, ptrdiff_t output)
{
    return windows->vectors + output * 2 * windows->pairs * (windows->steps + 1);
}

/* Calls function(pairs, ...) with the pairs as a constant. */
#define YF_WITH_PAIRS(pairs, function, ...)    \
    ((pairs) == 1   ? function(1, __VA_ARGS__) \
     : (pairs) == 2 ? function(2, __VA_ARGS__) \
                    : function(4, __VA_ARGS__))

/* Filters `channels` lines, for whole groups of outputs from `start` on. */
typedef void yf_fixed_across_filter(float *const out[], const int16_t *const lines[],
                                    int32_t channels, const yf_windows *windows, ptrdiff_t start,
                                    ptrdiff_t count);

/* ---- With two taps each way ---- */

enum { YF_WINDOW = 16, YF_NO_BYTE = 0x80 };

/* The two horizontal taps of each output of a group. Output i picks both out of the YF_WINDOW bytes
 * that start at byte window[i] of the row. */
typedef struct yf_picks {
    /* For each output and tap, where in the window its low and high bytes are. A sample of one byte
     * has YF_NO_BYTE for its high one. */
    uint8_t byte[YF_GROUP][2][2];
    int16_t weight[YF_GROUP][2];
    int32_t window[YF_GROUP];
} yf_picks;

/* One line of a bilinear resize, which mixes two rows of a subplane. */
typedef struct yf_bilinear_line {
    const yf_subplane *subplane;
    const yf_picks *picks;
    int32_t sharing; /* 1, 2 or 4 neighbouring outputs have the same window */
    const uint8_t *upper, *lower;
    float blend;
    int64_t ahead; /* as in yf_row_taps */
} yf_bilinear_line;

#endif
