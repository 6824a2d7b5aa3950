/* What the NEON loops share. A loop that compilers vectorise well from C has no NEON version. */
#ifndef YF_CPU_ARM_NEON_H
#define YF_CPU_ARM_NEON_H

#include <arm_neon.h>

#include "cpu/blocks.h"

/* Each file puts its own functions in the table. */
void yf_install_bilinear_neon(yf_dsp *dsp);
void yf_install_convert_neon(yf_dsp *dsp);
void yf_install_encode_neon(yf_dsp *dsp);
void yf_install_fixed_neon(yf_dsp *dsp);
void yf_install_planes_neon(yf_dsp *dsp);
void yf_install_resize_neon(yf_dsp *dsp);
void yf_install_store_neon(yf_dsp *dsp);
void yf_install_warp_neon(yf_dsp *dsp);

/* Eight words at any address. */
YF_INLINE uint16x8_t load_words(const uint8_t *at) { return vreinterpretq_u16_u8(vld1q_u8(at)); }
YF_INLINE void store_words(uint8_t *at, uint16x8_t v) { vst1q_u8(at, vreinterpretq_u8_u16(v)); }

/* Shifts each word to the left, or for a negative count to the right. */
YF_INLINE uint16x8_t shift_words(uint16x8_t v, int32_t count)
{
    return vshlq_u16(v, vdupq_n_s16((int16_t)count));
}

/* Widens the first four words, or with `half` the last four. */
YF_INLINE uint32x4_t widen(uint16x8_t v, int half)
{
    return half ? vmovl_high_u16(v) : vmovl_u16(vget_low_u16(v));
}

/* The weighted sum of each of four pairs of words. */
YF_INLINE float32x4_t sum_pairs(uint16x8_t words, int16x8_t weights, bool deep, uint16x8_t mask)
{
    /* Words of 16 bits are made signed for the multiplication, so the caller must add DEEP_BIAS. */
    const int16x8_t v = vreinterpretq_s16_u16(
        deep ? veorq_u16(vandq_u16(words, mask), vdupq_n_u16(0x8000)) : words);
    return vcvtq_f32_s32(
        vpaddq_s32(vmull_s16(vget_low_s16(v), vget_low_s16(weights)), vmull_high_s16(v, weights)));
}

/* Sixteen opaque pixels, from a vector of bytes for each channel. */
YF_INLINE void store_block(uint8_t *const dst[3], int32_t layout, const uint8x16_t c[3],
                           ptrdiff_t x)
{
    const uint8x16_t opaque = vdupq_n_u8(UINT8_MAX);
    if (layout == YF_RGB_THEN_ALPHA)
        vst4q_u8(dst[0] + 4 * x, ((uint8x16x4_t){{c[0], c[1], c[2], opaque}}));
    else if (layout == YF_RGB_PACKED)
        vst3q_u8(dst[0] + 3 * x, ((uint8x16x3_t){{c[0], c[1], c[2]}}));
    else if (layout == YF_ALPHA_THEN_RGB)
        vst4q_u8(dst[0] + 4 * x, ((uint8x16x4_t){{opaque, c[0], c[1], c[2]}}));
    else
        for (int i = 0; i < 3; i++)
            vst1q_u8(dst[i] + x, c[i]);
}

#endif
