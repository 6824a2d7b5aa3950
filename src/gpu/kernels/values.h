/* Words to floats, colour, and floats to words. */
#ifndef YF_VALUES_H
#define YF_VALUES_H

#include "gpu/kernels/block.h"
#include "plan/tone.h"

/* Moves to or from shared memory in one instruction. */
typedef struct __attribute__((aligned(16))) yf_four {
    float v[4];
} yf_four;

typedef struct __attribute__((aligned(8))) yf_two {
    float v[2];
} yf_two;

/* A float of this size counts in ones, so its low bits hold an integer. Going through it is
 * several times faster than the conversion instructions. */
#define YF_MAGIC 0x1p23F
#define YF_MAGIC_BITS 0x4b000000U

/* YF_MAGIC plus unsigned sample `index` of those, `bytes` wide, that are packed in `words`. */
YF_INLINE float yf_unpack_raised(const uint32_t *words, int bytes, int index)
{
    const uint32_t place = (uint32_t)(index * bytes % 4);
    const uint32_t picks = bytes == 1 ? 0x3004 + place : 0x3054 + place * 0x11;
    return yf_bits_to_float(yf_pick_bytes(YF_MAGIC_BITS, words[index * bytes / 4], picks));
}

YF_INLINE float yf_unpack(const uint32_t *words, int bytes, int index)
{
    return yf_unpack_raised(words, bytes, index) - YF_MAGIC;
}

/* The value of a word of any type; `mask` applies to the unsigned ones. */
YF_INLINE float yf_word_value(int32_t type, uint32_t word, uint32_t mask)
{
    if (type == YF_DTYPE_F16)
        return yf_half_to_float(word);
    if (type == YF_DTYPE_BF16 || type == YF_DTYPE_F32)
        return yf_bits_to_float(type == YF_DTYPE_BF16 ? word << 16 : word);
    return (float)(type == YF_DTYPE_I8 ? (int32_t)(int8_t)word : (int32_t)(word & mask));
}

/* An i8 is made as a u8: this much is added to its value, and flipped in its bits. */
YF_INLINE uint32_t yf_sign_bias(int32_t type) { return type == YF_DTYPE_I8 ? 128 : 0; }

YF_INLINE uint32_t yf_deep_code(YF_LOCAL const yf_surface *dst, float v)
{
    return (uint32_t)yf_min((int32_t)yf_round(v, 2), (int32_t)yf_max_code(dst->depth));
}

YF_INLINE uint32_t yf_bf16_in_high_bits(float v)
{
    const uint32_t bits = yf_float_to_bits(v);
    return bits + 0x7fff + (bits >> 16 & 1);
}

/* One copy for a kernel, however many pixels a thread makes. */
YF_OUTLINE yf_color yf_tone_map_call(YF_LOCAL const yf_pass *pass, yf_color signal)
{
    YF_UNROLLED (s, 3)
        signal.c[s] = yf_saturate(signal.c[s]);
    /* Only the general kernels, which read words of any size, have the registers for this. */
    if (YF_IN == 4 && pass->transfer == YF_TONE_SDR)
        return yf_convert_primaries(&pass->tone, signal);
    return yf_tone_map(&pass->tone, pass->transfer, signal);
}

/* The colour arithmetic of a pass, for a thread to hold in registers. */
typedef struct yf_palette {
    float decode[3][4], encode[3][4];
    bool maps_tones, clip;
} yf_palette;

YF_INLINE yf_palette yf_palette_of(YF_LOCAL const yf_pass *pass)
{
    yf_palette palette;
    YF_UNROLLED (i, 12) {
        palette.decode[i / 4][i % 4] = pass->decode[i / 4][i % 4];
        palette.encode[i / 4][i % 4] = pass->encode[i / 4][i % 4];
    }
    palette.maps_tones = pass->transfer;
    palette.clip = pass->clip;
    return palette;
}

YF_INLINE float yf_encode(const yf_palette *palette, int component, yf_color c)
{
    const float *row = palette->encode[component];
    return row[0] * c.c[0] + (row[1] * c.c[1] + (row[2] * c.c[2] + row[3]));
}

/* From samples to the pass's `c`, before the last clip. `coverage` is 1 except at a warp's edge,
 * and the samples have been multiplied by it. */
YF_INLINE yf_color yf_decode(YF_LOCAL const yf_pass *pass, const yf_palette *palette, yf_color v,
                             float coverage)
{
    yf_color c;
    YF_UNROLLED (s, 3) {
        const float *row = palette->decode[s]; /* luma last: pixels may share the chroma terms */
        c.c[s] = row[0] * v.c[0] + (row[1] * v.c[1] + (row[2] * v.c[2] + row[3] * coverage));
    }
    return palette->maps_tones ? yf_tone_map_call(pass, c) : c;
}

#endif
