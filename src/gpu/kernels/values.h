/* Conversions between stored words and floats, and the colour arithmetic between them. */
#ifndef YF_VALUES_H
#define YF_VALUES_H

#include "gpu/kernels/block.h"
#include "plan/tone.h"

/* The alignment lets one instruction move these to or from shared memory. */
typedef struct __attribute__((aligned(16))) yf_float4 {
    float v[4];
} yf_float4;

typedef struct __attribute__((aligned(8))) yf_float2 {
    float v[2];
} yf_float2;

/* The last bit of a float of 2^23 is worth 1. So putting an integer in its low bits adds that
 * integer to it, which is several times faster than a conversion instruction. */
#define YF_MAGIC 0x1p23F
#define YF_MAGIC_BITS 0x4b000000U

/* Returns YF_MAGIC plus sample `index` of the unsigned samples, each `bytes` wide, in `words`. */
YF_INLINE float yf_unpack_biased(const uint32_t *words, int bytes, int index)
{
    const uint32_t offset = (uint32_t)(index * bytes % 4);
    const uint32_t picks = bytes == 1 ? 0x3004 + offset : 0x3054 + offset * 0x11;
    return yf_bits_to_float(yf_pick_bytes(YF_MAGIC_BITS, words[index * bytes / 4], picks));
}

YF_INLINE float yf_unpack(const uint32_t *words, int bytes, int index)
{
    return yf_unpack_biased(words, bytes, index) - YF_MAGIC;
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

/* An i8 is computed as a u8: this bias is added to the value, and then XORed out of the byte. */
YF_INLINE uint32_t yf_sign_bias(int32_t type) { return type == YF_DTYPE_I8 ? 128 : 0; }

/* Rounds a value to the nearest code of the destination's depth, which is at most 16 bits. */
YF_INLINE uint32_t yf_deep_code(YF_LOCAL const yf_surface *dst, float v)
{
    return (uint32_t)yf_min((int32_t)yf_round(v, 2), (int32_t)yf_max_code(dst->depth));
}

/* Rounds to the nearest bfloat16, with ties to even. The result is in the high 16 bits. */
YF_INLINE uint32_t yf_bf16_in_high_bits(float v)
{
    const uint32_t bits = yf_float_to_bits(v);
    return bits + 0x7fff + (bits >> 16 & 1);
}

YF_INLINE yf_color yf_clip(yf_color c)
{
    const yf_color clipped = {{yf_saturate(c.c[0]), yf_saturate(c.c[1]), yf_saturate(c.c[2])}};
    return clipped;
}

/* Tone maps a PQ or HLG signal within [0, 1] to SDR with BT.709's primaries. */
YF_INLINE yf_color yf_tone_map(YF_LOCAL const yf_tone *tone, bool is_pq, yf_color signal)
{
    yf_color light, sdr;
    YF_UNROLLED (i, 3)
        light.c[i] = is_pq ? yf_pq_to_light(signal.c[i]) : yf_hlg_to_scene(signal.c[i]);
    const float brightest = fmaxf(yf_brightest(light), YF_LEAST_LIGHT);
    const float level =
        is_pq ? yf_brightest(signal) : yf_hlg_level(brightest, yf_dot(tone->hdr.luminance, light));
    /* The power is (1 - YF_SDR_BLACK) / brightest, in fewer steps than a division takes. */
    const float ratio =
        yf_mapped_light(&tone->hdr.curve, yf_tone_argument(&tone->hdr.curve, level)) *
        yf_exp2(-0.00144342F - yf_log2(brightest));
    /* What lies below black is clipped last, where a GPU does that for free. */
    YF_UNROLLED (i, 3)
        sdr.c[i] = yf_saturate(
            yf_shown_to_sdr(yf_saturate(yf_dot(tone->gamut[i], light) * ratio + YF_SDR_BLACK)));
    return sdr;
}

/* This is not inlined, so a kernel has one copy of it however many pixels a thread computes. */
YF_OUTLINE yf_color yf_tone_map_call(YF_LOCAL const yf_pass *pass, yf_color signal, float coverage)
{
    signal = yf_clip(signal);
    /* Only the general kernels, which read words of any size, have the registers for this. */
    if (YF_WORD_BYTES == 4 && pass->transfer == YF_TONE_SDR)
        signal = yf_convert_primaries(&pass->tone, signal);
    else
        signal = yf_tone_map(&pass->tone, pass->transfer == YF_TONE_PQ, signal);
    return pass->recolors ? yf_recolor(pass, signal, coverage) : signal;
}

/* The colour matrices of a pass, copied out of shared memory for a thread to hold in registers. */
typedef struct yf_matrices {
    float decode[3][4], encode[3][4];
    bool maps_tones, clip;
} yf_matrices;

YF_INLINE yf_matrices yf_matrices_of(YF_LOCAL const yf_pass *pass)
{
    yf_matrices matrices;
    YF_UNROLLED (i, 12) {
        matrices.decode[i / 4][i % 4] = pass->decode[i / 4][i % 4];
        matrices.encode[i / 4][i % 4] = pass->encode[i / 4][i % 4];
    }
    matrices.maps_tones = YF_WORD_BYTES == 4 ? pass->transfer != YF_TONE_NONE : yf_is_hdr();
    matrices.clip = pass->clip;
    return matrices;
}

YF_INLINE float yf_encode(const yf_matrices *matrices, int component, yf_color c)
{
    const float *row = matrices->encode[component];
    return row[0] * c.c[0] + (row[1] * c.c[1] + (row[2] * c.c[2] + row[3]));
}

/* Applies `decode` to source samples. `coverage` is 1 except at the edge of a warp, and the samples
 * have already been multiplied by it. */
YF_INLINE yf_color yf_apply_decode(const yf_matrices *matrices, yf_color v, float coverage)
{
    yf_color c;
    YF_UNROLLED (s, 3) {
        /* Luma is added last, so pixels with the same chroma can share the rest of the sum. */
        const float *row = matrices->decode[s];
        c.c[s] = row[0] * v.c[0] + (row[1] * v.c[1] + (row[2] * v.c[2] + row[3] * coverage));
    }
    return c;
}

/* Turns those samples into the colour `c` of plan/pass.h, before its last clip. */
YF_INLINE yf_color yf_decode(YF_LOCAL const yf_pass *pass, const yf_matrices *matrices, yf_color v,
                             float coverage)
{
    const yf_color c = yf_apply_decode(matrices, v, coverage);
    return matrices->maps_tones ? yf_tone_map_call(pass, c, coverage) : c;
}

#endif
