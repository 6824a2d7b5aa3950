/* The inner loops of the float pipeline. Its rows of floats have YF_SLACK spare values at both
 * ends, so a function that writes one may round `count` up to a multiple of two groups. */
#ifndef YF_CPU_DSP_FLOAT_H
#define YF_CPU_DSP_FLOAT_H

#include <stddef.h>

#include "cpu/curves.h"
#include "cpu/layout.h"
#include "cpu/subplanes.h"

enum {
    YF_RUN = 1024, /* the most pixels that go through the stages together */
    YF_GROUP = 8,  /* outputs that a table describes together */
    YF_SLACK = 16,
    YF_WEIGHT_ONE = 1 << 14, /* a weight of 1, in 16-bit fixed point */
};

/* ---- Resizing ---- */

/* The vertical taps of one line: the rows of a plane whose weighted sum it is. */
typedef struct yf_row_taps {
    const uint8_t *first;
    int64_t pitch;
    int64_t ahead; /* from these rows to those of the next line, for prefetching */
    int32_t type;
    uint32_t mask;
    int32_t taps;
    const float *weights;
    /* For a source of bytes, the weights as multiples of `unit`, followed by a zero. It may be
     * NULL. */
    const int16_t *fixed;
    float unit;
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

/* ---- Warping ---- */

enum {
    /* a tile's width, and room for the pixel that co-sited chroma adds */
    YF_WARP_RUN = 128 + YF_GROUP,
    YF_WARP_TAPS = 8, /* the most along one axis: cubic's 4, each on two rows of a field */
    /* The size of the load that fetches two neighbouring taps. */
    YF_PAIR_BYTES = 8,
};
#define YF_WARP_MARGIN 4.0   /* no tap of a pixel this far from the frame is inside it */
#define YF_UNCOVERED (-2.0F) /* the coverage of a pixel that is padding */

/* The taps of a run of pixels along one axis, by tap and then by pixel. They may lie anywhere. */
typedef struct yf_run_taps {
    int32_t sample[YF_WARP_TAPS][YF_WARP_RUN];
    float weight[YF_WARP_TAPS][YF_WARP_RUN];
    int32_t count;
} yf_run_taps;

/* The taps of a run that is well inside the frame. None is clamped there, so the taps of each pixel
 * form a square of neighbouring samples. */
typedef struct yf_run_squares {
    int32_t x[YF_WARP_RUN], y[YF_WARP_RUN]; /* the top left sample */
    uint32_t across[2][YF_WARP_RUN];        /* pairs of 16-bit weights */
    float down[4][YF_WARP_RUN];
    int32_t side; /* 2 or 4 */
} yf_run_squares;

/* What the runs of a pass that are well inside the frame have in common. */
typedef struct yf_warp_inside {
    yf_region region; /* the luma positions whose taps form squares; may be empty */
    /* In an affine warp, the offset from the position of a run's first pixel to that of each, by
     * axis. */
    int32_t steps[2][YF_WARP_RUN];
    int32_t last_grid; /* 1 if chroma needs squares of its own, and otherwise 0 */
} yf_warp_inside;

/* One subplane of a frame that is warped. Sample x of row y starts at `first + y * pitch + x *
 * subplane->step`. */
typedef struct yf_warp_source {
    const yf_subplane *subplane;
    const uint8_t *first;
    int64_t pitch;
    int64_t ahead;     /* from a pixel's samples to those of one a few rows down, for prefetching */
    int32_t row_bytes; /* from `first` */
    bool is_small;     /* every offset from `first` fits 32 bits */
} yf_warp_source;

/* ---- Storing ---- */

/* How the components that share a plane lie in a pixel of it. Channels are in memory order. */
typedef struct yf_packing {
    int32_t plane, type, step, channels;
    int32_t component[4], offset[4], shift[4];
    float max_code;  /* the largest code of an unsigned type */
    uint32_t filler; /* the other bits of a YF_DTYPE_U32 */
} yf_packing;

/* What is stored for component s of pixel x is row[s][x] * scale[s] + offset[s]. */
typedef struct yf_values {
    const float *row[4];
    float scale[4], offset[4];
} yf_values;

/* The constants for shading and storing three colours in one step. Component s is `matrix[s] *
 * (samples, 1)`. For a picture, that is saturated to a byte. For a tensor, it is clipped to [0, 1],
 * and then scaled and offset. */
typedef struct yf_coloring {
    float matrix[3][4], scale[3], offset[3];
    int32_t type;   /* of a tensor, which has three planes of floats */
    int32_t layout; /* of a picture */
} yf_coloring;

/* `dst` is the start of each component's first pixel. */
typedef void yf_store_colors(uint8_t *const dst[3], float *const samples[3], const yf_coloring *how,
                             ptrdiff_t count);

/* Whole rows of `count` patches, each of `size` pixels, which lie at `offsets` in each plane. Those
 * of the next row lie `ahead` bytes further on. */
typedef struct yf_pieces {
    const uint32_t *offsets;
    ptrdiff_t count, size, ahead;
} yf_pieces;

/* An `out[4]` has a row for each component, and a function fills those of its subplane. */
typedef struct yf_float_dsp {
    /* Filters vertically: out[i] is the weighted sum of word i of the rows, for `count` words. */
    void (*filter_down)(float *out, const yf_row_taps *rows, ptrdiff_t count);

    /* Takes one channel out of a line: out[i] = line[i * step], for a step of 2, 3 or 4. */
    void (*split)(float *out, const float *line, ptrdiff_t step, ptrdiff_t count);

    /* These filter horizontally, for whole groups of outputs from `start` on. `out` has a row for
     * each channel of the line. The first is for 1 or 2 channels. The second is for 3 or 4, and
     * skips a channel whose row is NULL. */
    yf_across_filter *filter_across, *filter_pixels;

    void (*double_line)(float *out, const float *line, const yf_doubling *how, ptrdiff_t count);

    /* Filters both ways at once. The first output must be the first of a group. */
    void (*bilinear)(float *const out[4], const yf_bilinear_line *line, ptrdiff_t count);

    /* out[x * out_pitch + y] = in[y * in_pitch + x], for YF_GROUP rows y. */
    void (*transpose)(float *out, ptrdiff_t out_pitch, const float *in, ptrdiff_t in_pitch,
                      ptrdiff_t count);

    /* `locate` finds the taps, by grid and axis, and the coverage of a warp's run that starts at
     * pixel (x, y). `gather` then sums the taps of one subplane. */
    void (*locate)(yf_run_taps taps[2][2], float *coverage, const yf_pass *pass, int32_t x,
                   int32_t y, int32_t count);
    void (*gather)(float *const out[4], const yf_warp_source *source, const yf_run_taps taps[2],
                   ptrdiff_t count);

    /* The same two steps for a run whose luma positions are all in `inside`. The gather reads
     * YF_PAIR_BYTES at every second sample of a square. */
    void (*locate_squares)(yf_run_squares squares[2], const yf_pass *pass,
                           const yf_warp_inside *inside, int32_t x, int32_t y, int32_t count);
    void (*gather_squares)(float *const out[4], const yf_warp_source *source,
                           const yf_run_squares *squares, ptrdiff_t count);

    /* out = matrix * (in, 1), clipped to [0, 1] if asked. `out` may be `in`. */
    void (*transform)(float *const out[3], float *const in[3], const float matrix[3][4], bool clip,
                      ptrdiff_t count);

    void (*tone_map)(float *const color[3], const yf_tone *tone, int32_t transfer,
                     const yf_shoulder *shoulder, ptrdiff_t count);

    /* Makes `count` chroma samples. It sums three rows with the weights `down`, and averages the
     * result as `across` says. Unless that is YF_KEEP, it reads in[j][-1] to in[j][2 * count -
     * 1]. */
    void (*average)(float *out, const float *const in[3], const float down[3], int32_t across,
                    ptrdiff_t count);

    /* `dst` is the start of the first pixel. Bytes of other components are left alone. */
    void (*store)(uint8_t *dst, const yf_packing *packing, const yf_values *values,
                  ptrdiff_t count);

    yf_store_colors *store_tensor, *store_picture;

    /* Works as `store_tensor` does for each piece, which is no shorter than a group. It may be
     * NULL. */
    void (*store_pieces)(uint8_t *const dst[3], float *const samples[3], const yf_coloring *how,
                         const yf_pieces *pieces);

    /* These serve a pass that blends. The first two are `filter_down` and `gather` with colours
     * weighted by alpha. `unweigh` divides by the filtered alpha and decodes, before tone mapping.
     * `layer` then mixes in the border and the background, which leaves `out` ready to be
     * encoded. */
    void (*filter_down_weighted)(float *out, const yf_row_taps *rows, bool is_alpha_first,
                                 ptrdiff_t count);
    void (*gather_weighted)(float *const out[4], const yf_warp_source *source,
                            const yf_run_taps taps[2], ptrdiff_t count);
    void (*unweigh)(float *const out[4], float *const in[4], const float *coverage,
                    const yf_pass *pass, ptrdiff_t count);
    void (*layer)(float *const out[4], const float *alpha, const float *coverage,
                  const yf_pass *pass, ptrdiff_t count);
} yf_float_dsp;

extern const yf_float_dsp yf_float_dsp_c;

#endif
