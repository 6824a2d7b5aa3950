/* The row functions of the float pipeline. Rows of floats are ours: a function may round `count`
 * up to two whole groups there, so each has YF_SLACK spare values at both ends. */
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
    YF_WEIGHT_ONE = 1 << 14, /* the sum of 16-bit weights */
};

/* ---- Resizing ---- */

/* The rows of a plane whose weighted sum is one line. */
typedef struct yf_row_taps {
    const uint8_t *first;
    int64_t pitch;
    int64_t ahead; /* from these rows to those of the next line, for prefetching */
    int32_t type;
    uint32_t mask;
    int32_t taps;
    const float *weights;
    const int16_t *fixed; /* for bytes: the same in multiples of `unit`, then a zero. Optional */
    float unit;
} yf_row_taps;

enum { YF_SHORT_PIECE = 2, YF_LONG_PIECE = 4 };

/* Output i sums `pieces` pieces of a line, from value first[i] on. Each of the line's interleaved
 * channels has its own sum.
 *
 * With 3 or 4 channels, a piece is the YF_LONG_PIECE of values that starts with a pixel. With fewer, it
 * is a YF_SHORT_PIECE where outputs lie close enough to be permuted out of one vector: the first pairs of
 * each group lie within 16 values, and those of each half group within 8. Else it is a YF_LONG_PIECE. */
typedef struct yf_columns {
    int32_t *first;
    int32_t (*pairs)[2];   /* first[i] and the place after it */
    const float **weights; /* by group: a piece of each output, then the next piece of each */
    int32_t piece, pieces, channels;
    bool descends; /* `first` falls from one output to the next */
} yf_columns;

/* Those of the output's first piece. */
YF_INLINE const float *yf_weights_of(const yf_columns *columns, size_t output)
{
    return columns->weights[output / YF_GROUP] + output % YF_GROUP * columns->piece;
}

typedef void yf_across_filter(float *const out[4], const float *line, const yf_columns *columns,
                           ptrdiff_t start, ptrdiff_t count);

/* Outputs 2i and 2i + 1 each mix samples i - 1, i and i + 1 of a line. */
typedef struct yf_doubling {
    float weight[3][2]; /* by sample, then by output */
    int32_t step;     /* between samples: 1 or 2 */
} yf_doubling;

enum { YF_WINDOW = 16, YF_NO_BYTE = 0x80 };

/* The two taps of each output of a group, picked from a window of YF_WINDOW bytes in the row. */
typedef struct yf_picks {
    uint8_t byte[YF_GROUP][2][2]; /* of the window: a tap's low byte, and its high or YF_NO_BYTE */
    int16_t weight[YF_GROUP][2];
    int32_t window[YF_GROUP];
} yf_picks;

/* A line between two rows of a stream. */
typedef struct yf_bilinear {
    const yf_subplane *subplane;
    const yf_picks *picks;
    int32_t sharing; /* 1, 2 or 4 neighbouring outputs have the same window */
    const uint8_t *upper, *lower;
    float blend;
    int64_t ahead; /* as in yf_row_taps */
} yf_bilinear;

/* ---- Warping ---- */

enum {
    YF_WARP_RUN = 128 + YF_GROUP, /* a tile, and the pixel more that co-sited chroma needs */
    YF_WARP_TAPS = 8,             /* along one axis: cubic, in both fields */
    YF_PAIR_BYTES = 8,
};
#define YF_WARP_MARGIN 4.0   /* no tap of a pixel this far from the frame is inside it */
#define YF_UNCOVERED (-2.0F) /* the coverage of a pixel that is padding */

/* The taps of a run of pixels along one axis, wherever they lie. */
typedef struct yf_warp_taps {
    int32_t sample[YF_WARP_TAPS][YF_WARP_RUN];
    float weight[YF_WARP_TAPS][YF_WARP_RUN];
    int32_t count;
} yf_warp_taps;

/* The taps of a run of pixels that is well inside the frame, where they form squares. */
typedef struct yf_warp_squares {
    int32_t x[YF_WARP_RUN], y[YF_WARP_RUN]; /* the top left sample */
    uint32_t across[2][YF_WARP_RUN];        /* pairs of 16-bit weights */
    float down[4][YF_WARP_RUN];
    int32_t side; /* 2 or 4 */
} yf_warp_squares;

/* What the runs of a pass that are well inside the frame have in common. */
typedef struct yf_warp_inside {
    yf_region region;              /* the luma positions whose taps form squares; may be empty */
    int32_t steps[2][YF_WARP_RUN]; /* if affine: from a run's first position to each, by axis */
    int32_t last_grid;             /* 0 unless there is chroma, with squares other than luma's */
} yf_warp_inside;

/* A stream of one frame. Sample x of row y starts at `first + y * pitch + x * stream->step`. */
typedef struct yf_warp_source {
    const yf_subplane *subplane;
    const uint8_t *first;
    int64_t pitch;
    int64_t ahead;     /* from a pixel's samples to those of one a few rows down, for prefetching */
    int32_t row_bytes; /* from `first` */
    bool is_small;     /* offsets fit 32 bits */
} yf_warp_source;

/* ---- Storing ---- */

/* How the components that share a plane lie in a pixel of it. Channels are in memory order. */
typedef struct yf_packing {
    int32_t plane, type, step, channels;
    int32_t component[4], offset[4], shift[4];
    float max_code;       /* the largest code of an unsigned type */
    uint32_t filler; /* the other bits of a YF_DTYPE_U32 */
} yf_packing;

/* What is stored for component s of pixel x is row[s][x] * scale[s] + offset[s]. */
typedef struct yf_values {
    const float *row[4];
    float scale[4], offset[4];
} yf_values;

/* All that follows sampling, for three colours. Component s is `matrix[s] * (samples, 1)`. A
 * picture saturates that to a byte; a tensor clips it to [0, 1], and then scales and offsets it. */
typedef struct yf_coloring {
    float matrix[3][4], scale[3], offset[3];
    int32_t type;   /* of a tensor, which has three planes of floats */
    int32_t layout; /* of a picture */
} yf_coloring;

/* `dst` is the start of each component's first pixel. */
typedef void yf_store_colors(uint8_t *const dst[3], float *const samples[3], const yf_coloring *how,
                             ptrdiff_t count);

/* An `out[4]` has a row for each component, and a function fills those of its stream. */
typedef struct yf_float_dsp {
    /* `count` consecutive words of each row. */
    void (*filter_down)(float *out, const yf_row_taps *rows, ptrdiff_t count);

    /* out[i] = line[i * stride], for a stride of 2, 3 or 4. */
    void (*split)(float *out, const float *line, ptrdiff_t step, ptrdiff_t count);

    /* Whole groups of outputs, from output `start`. `out` has a row for each channel. The first
     * function is for 1 or 2 of them; the second is for 3 or 4, and passes over a NULL. */
    yf_across_filter *filter_across, *filter_pixels;

    void (*double_line)(float *out, const float *line, const yf_doubling *how, ptrdiff_t count);

    /* From the start of a group. */
    void (*bilinear)(float *const out[4], const yf_bilinear *line, ptrdiff_t count);

    /* out[x * out_pitch + y] = in[y * in_pitch + x], for YF_GROUP rows y. */
    void (*transpose)(float *out, ptrdiff_t out_pitch, const float *in, ptrdiff_t in_pitch,
                      ptrdiff_t count);

    /* The taps, by grid and axis, and the coverage of a run from pixel (x, y). */
    void (*locate)(yf_warp_taps taps[2][2], float *coverage, const yf_pass *pass, int32_t x,
                   int32_t y, int32_t count);
    void (*gather)(float *const out[4], const yf_warp_source *source, const yf_warp_taps taps[2],
                   ptrdiff_t count);

    /* The same by grid, for a run whose luma positions are all in `inside`.
     * A gather reads YF_PAIR_BYTES at every second sample of a square. */
    void (*locate_squares)(yf_warp_squares squares[2], const yf_pass *pass,
                           const yf_warp_inside *inside, int32_t x, int32_t y, int32_t count);
    void (*gather_squares)(float *const out[4], const yf_warp_source *source,
                           const yf_warp_squares *squares, ptrdiff_t count);

    /* out = matrix * (in, 1), clipped to [0, 1] if asked. `out` may be `in`. */
    void (*transform)(float *const out[3], float *const in[3], const float matrix[3][4], bool clip,
                      ptrdiff_t count);

    void (*tone_map)(float *const color[3], const yf_tone *tone, int32_t transfer,
                     const yf_shoulder *shoulder, ptrdiff_t count);

    /* The sum of three rows, weighted by `down`, then averaged as `across` says. That reads
     * in[j][-1] to in[j][2 * count - 1] unless it is YF_KEEP. */
    void (*average)(float *out, const float *const in[3], const float down[3], int32_t across,
                    ptrdiff_t count);

    /* `dst` is the start of the first pixel. Bytes of other components are left alone. */
    void (*store)(uint8_t *dst, const yf_packing *packing, const yf_values *values,
                  ptrdiff_t count);

    yf_store_colors *store_tensor, *store_picture;

    /* For a pass that blends. `blend` and `gather` again, with colours weighted by alpha; then the
     * steps before tone mapping and after it, which leave `out` ready to be encoded. */
    void (*filter_down_weighted)(float *out, const yf_row_taps *rows, bool is_alpha_first, ptrdiff_t count);
    void (*gather_weighted)(float *const out[4], const yf_warp_source *source,
                            const yf_warp_taps taps[2], ptrdiff_t count);
    void (*unweigh)(float *const out[4], float *const in[4], const float *coverage,
                    const yf_pass *pass, ptrdiff_t count);
    void (*layer)(float *const out[4], const float *alpha, const float *coverage,
                  const yf_pass *pass, ptrdiff_t count);
} yf_float_dsp;

extern const yf_float_dsp yf_float_dsp_c;

#endif
