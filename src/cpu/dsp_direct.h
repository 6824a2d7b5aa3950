/* The inner loops of the direct kernels, which go from words to words in fixed point. */
#ifndef YF_CPU_DSP_DIRECT_H
#define YF_CPU_DSP_DIRECT_H

#include <stddef.h>

#include "cpu/layout.h"

/* ---- YUV to RGB ---- */

/* How samples of one or two bytes are lifted: `(word & mask) << lift` puts a sample of any depth in
 * the top bits of 16. */
typedef struct yf_lifting {
    int32_t bytes, lift;
    uint16_t mask;
} yf_lifting;

/* The two rows that are mixed into one line of each chroma component. If the components are
 * `interleaved`, their samples lie two words apart. */
typedef struct yf_chroma_rows {
    yf_lifting words;
    bool interleaved;
    const uint8_t *upper[2], *lower[2];
    uint16_t blend; /* the weight of the lower row, out of 65536 */
    int64_t ahead;  /* to the row that is read next, for prefetching */
} yf_chroma_rows;

enum { YF_CHROMA_REPEATED, YF_CHROMA_COSITED, YF_CHROMA_CENTERED };
enum { YF_RGB_FRACTION_BITS = 6 };

/* With lifted samples y, a and b, and products cut to their high 16 bits, the channels are
 *
 *     y * luma + offset[0] + a * chroma[0]
 *     y * luma + offset[1] - a * chroma[1] - b * chroma[2]
 *     y * luma + offset[2]                 + b * chroma[3]
 *
 * with YF_RGB_FRACTION_BITS below the point. */
typedef struct yf_to_rgb {
    yf_lifting words;
    int32_t siting, layout;
    uint16_t luma, chroma[4];
    int16_t offset[3];
} yf_to_rgb;

/* One row to convert, which starts on an even pixel. The chroma lines are lifted, and have one more
 * sample before the first and after the last. */
typedef struct yf_yuv_row {
    const uint8_t *luma;
    const uint16_t *chroma[2];
    uint8_t *dst[3];
    int64_t ahead; /* to the next row of luma, for prefetching */
} yf_yuv_row;

/* ---- RGB to YUV ---- */

enum { YF_CHROMA_SUM = 8 }; /* the total weight of the pixels in a chroma sample */

/* The constants for RGB to YUV. A pixel's colours c0, c1 and c2, where c1 is green, make the two
 * pairs (c0, c1) and (c2, c1), and each pair is reduced to one term. For luma, that is the pair's
 * sum weighted by `luma_mix`. For chroma, which is the same for every grey, it is the pair's
 * difference, summed over the sample's pixels. With those two terms, component s is
 *
 *     (matrix[s][0] * term0 + matrix[s][1] * term1 + offset[s]) >> fraction_bits[s] */
typedef struct yf_to_yuv {
    int32_t step, first_byte; /* the bytes of a pixel, and where its colours start */
    int8_t luma_mix[2][2];
    int16_t matrix[3][2];
    int32_t offset[3], fraction_bits[3];
    bool cosited, interleaved;
    int32_t bytes, shift, max_code; /* of the destination's words */
} yf_to_yuv;

/* The two rows of pixels that share one row of chroma. In 4:2:2, both are the same row. */
typedef struct yf_rgb_rows {
    const uint8_t *src[2];
    uint8_t *luma[2], *chroma[2];
    int64_t ahead; /* to the next two, for prefetching */
} yf_rgb_rows;

/* ---- Planes ---- */

/* Rows of one or two components, with words of the same size and depth on both sides. */
typedef struct yf_plane_words {
    int32_t bytes, channels;
    bool src_interleaved, dst_interleaved;
    int32_t src_shift, dst_shift;
    uint16_t max_code;
} yf_plane_words;

/* The work of halving. Each output mixes 2 x 2 samples, with weights in sixteenths, and both sides
 * have the same layout. Memory delivers more when it is read at several distant places at once, so
 * one call makes several distant rows of output. */
typedef struct yf_halving {
    yf_plane_words words;
    const uint8_t *src[2];
    uint8_t weight[2][2];
    int32_t parts; /* how many rows are made; `src` has the source rows of the first */
    int64_t src_apart, dst_apart; /* the bytes from one of those rows to the next */
} yf_halving;

/* Pixel x of source row y becomes pixel y of destination row x. */
typedef struct yf_transposition {
    uint8_t *dst;
    const uint8_t *src;
    int64_t dst_pitch, src_pitch;
    int32_t pixel_bytes;   /* 1, 2 or 4 */
    int32_t width, height; /* of the source */
} yf_transposition;

/* ---- Bytes ---- */

enum { YF_SHUFFLED = 16, YF_OPAQUE = -1 };

/* The layout of one side of a shuffle: `count` planes if `step` is 1, or else pixels of `count`
 * bytes. Either way, a block of YF_SHUFFLED pixels fills `count` vectors of 16 bytes. */
typedef struct yf_byte_channels {
    int32_t count, step;
} yf_byte_channels;

/* The offset of a channel from its pointer in yf_byte_row. A `unit` of 1 gives that of its first
 * sample, and a unit of a vector's size gives that of vector number `channel`. */
YF_INLINE ptrdiff_t yf_channel_start(yf_byte_channels side, ptrdiff_t channel, ptrdiff_t unit)
{
    return side.step == 1 ? 0 : channel * unit;
}

typedef struct yf_shuffling {
    yf_byte_channels src, dst;
    int32_t origin[4]; /* for each output channel, a source channel or YF_OPAQUE */
    /* For each source vector and each output vector, a byte shuffle. YF_NO_BYTE stands where the
     * source vector gives nothing. */
    uint8_t pick[4][4][YF_SHUFFLED];
    uint8_t fill[4][YF_SHUFFLED]; /* 255 where the output is opaque alpha, and else 0 */
} yf_shuffling;

/* For each channel, the first pixel of the row in the plane that holds it. */
typedef struct yf_byte_row {
    const uint8_t *src[4];
    uint8_t *dst[4];
} yf_byte_row;

typedef struct yf_direct_dsp {
    /* Mixes two rows into a line of `count` lifted samples for each chroma component. */
    void (*filter_chroma)(uint16_t *const out[2], const yf_chroma_rows *rows, ptrdiff_t count);

    /* These two convert pixels x0 up to x1 of a row. x0 is even, and x1 is even or the row's
     * end. */
    void (*to_rgb)(const yf_to_rgb *how, const yf_yuv_row *row, ptrdiff_t x0, ptrdiff_t x1);
    void (*to_yuv)(const yf_to_yuv *how, const yf_rgb_rows *rows, ptrdiff_t x0, ptrdiff_t x1);

    /* The pointers are by channel, and `count` is in pixels. */
    void (*repack)(uint8_t *const dst[2], const uint8_t *const src[2], const yf_plane_words *words,
                   ptrdiff_t count);
    void (*halve)(uint8_t *dst, const yf_halving *rows, ptrdiff_t count);
    void (*transpose)(const yf_transposition *block);
    void (*shuffle)(const yf_shuffling *how, const yf_byte_row *row, ptrdiff_t count);
} yf_direct_dsp;

extern const yf_direct_dsp yf_direct_dsp_c;

#endif
