/* The row functions of the classes that go straight from words to words, in fixed point. */
#ifndef YF_CPU_DSP_DIRECT_H
#define YF_CPU_DSP_DIRECT_H

#include <stddef.h>

#include "cpu/layout.h"

/* ---- YUV to RGB ---- */

/* Samples of one or two bytes, which `(word & mask) << lift` brings to the top of 16 bits. */
typedef struct yf_lifting {
    int32_t bytes, lift;
    uint16_t mask;
} yf_lifting;

/* Two chroma rows, for each of the two components. Interleaved components have a step of two words.
 */
typedef struct yf_chroma_rows {
    yf_lifting words;
    bool interleaved;
    const uint8_t *upper[2], *lower[2];
    uint16_t blend; /* the lower row's part of 65536 */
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

/* A row that starts on an even pixel. Chroma has a sample more at each end. */
typedef struct yf_yuv_row {
    const uint8_t *luma;
    const uint16_t *chroma[2];
    uint8_t *dst[3];
    int64_t ahead; /* to the next row of luma, for prefetching */
} yf_yuv_row;

/* ---- RGB to YUV ---- */

enum { YF_CHROMA_SUM = 8 }; /* the total weight of the pixels in a chroma sample */

/* A pixel's colours make two pairs, (c0, c1) and (c2, c1). Chroma has no part of grey, so it
 * depends only on the difference within each pair; luma depends on each pair's sum by `luma_mix`.
 * Component s is (matrix[s] * those two + offset[s]) >> fraction_bits[s]. */
typedef struct yf_to_yuv {
    int32_t step, first_byte; /* of a pixel, and of the three colours in it */
    int8_t luma_mix[2][2];
    int16_t matrix[3][2];
    int32_t offset[3], fraction_bits[3];
    bool cosited, interleaved;
    int32_t bytes, shift, max_code; /* of the destination's words */
} yf_to_yuv;

/* The two rows under one of chroma, which may be the same. */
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

/* Each output mixes 2 x 2 samples, with weights in sixteenths. Both sides are laid out alike.
 * Memory delivers more from several distant places than from one, so rows go in `parts`. */
typedef struct yf_halving {
    yf_plane_words words;
    const uint8_t *src[2];
    uint8_t weight[2][2];
    int32_t parts;                /* rows of output, of which `src` has the first one's */
    int64_t src_apart, dst_apart; /* from one of them to the next */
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

/* Channels that are planes, with a step of 1, or else the bytes of a pixel. A block of YF_SHUFFLED
 * pixels is a vector for each. */
typedef struct yf_byte_channels {
    int32_t count, step;
} yf_byte_channels;

/* From a row's start to a channel's first sample, where `unit` is 1, or to its first vector. */
YF_INLINE ptrdiff_t yf_channel_start(yf_byte_channels side, ptrdiff_t channel, ptrdiff_t unit)
{
    return side.step == 1 ? 0 : channel * unit;
}

typedef struct yf_shuffling {
    yf_byte_channels src, dst;
    int32_t origin[4];               /* by channel: one of the source's, or YF_OPAQUE */
    uint8_t pick[4][4][YF_SHUFFLED]; /* from each vector, for each: a byte, or YF_NO_BYTE */
    uint8_t fill[4][YF_SHUFFLED];    /* the bytes that none gives; the others are 0 */
} yf_shuffling;

/* By channel, the first pixel in its plane. */
typedef struct yf_byte_row {
    const uint8_t *src[4];
    uint8_t *dst[4];
} yf_byte_row;

typedef struct yf_direct_dsp {
    /* Lifted samples, a line for each component. */
    void (*filter_chroma)(uint16_t *const out[2], const yf_chroma_rows *rows, ptrdiff_t count);

    /* These two do pixels x0 to x1 of a row, where x0 is even and x1 is even or the row's end. */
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
