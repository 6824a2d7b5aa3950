/* Subsampled YUV to 8-bit RGB, in 16-bit fixed point. */
#include "cpu/arm/neon.h"

enum { BLOCK = 16 }; /* pixels */

YF_INLINE uint16x8_t high_product(uint16x8_t a, uint16_t b)
{
    return vuzp2q_u16(vreinterpretq_u16_u32(vmull_n_u16(vget_low_u16(a), b)),
                      vreinterpretq_u16_u32(vmull_high_n_u16(a, b)));
}

YF_INLINE uint16x8_t lift(uint16x8_t words, yf_lifting how)
{
    return shift_words(vandq_u16(words, vdupq_n_u16(how.mask)), how.lift);
}

/* Sixteen lifted samples: the even ones, and the odd ones. */
YF_INLINE uint16x8x2_t load_pairs(const uint8_t *at, yf_lifting words)
{
    const uint16x8_t first = load_words(at);
    if (words.bytes == 1)
        return (uint16x8x2_t){{vshlq_n_u16(first, 8), vandq_u16(first, vdupq_n_u16(0xff00))}};
    return vuzpq_u16(lift(first, words), lift(load_words(at + 16), words));
}

YF_INLINE uint16x8x2_t load_chroma(const uint8_t *const row[2], const yf_chroma_rows *how,
                                   ptrdiff_t x)
{
    if (how->interleaved)
        return load_pairs(row[0] + 2 * x * how->words.bytes, how->words);
    uint16x8x2_t components;
    for (int i = 0; i < 2; i++)
        components.val[i] = how->words.bytes == 1 ? vshll_n_u8(vld1_u8(row[i] + x), 8)
                                                  : lift(load_words(row[i] + 2 * x), how->words);
    return components;
}

static void filter_chroma(uint16_t *const out[2], const yf_chroma_rows *rows, ptrdiff_t count)
{
    const yf_chroma_rows in = *rows;
    if (count < BLOCK / 2) {
        yf_direct_dsp_c.filter_chroma(out, rows, count);
        return;
    }
    for (ptrdiff_t x = 0; x < count; x = next_block(x, BLOCK / 2, count)) {
        uint16x8x2_t line = load_chroma(in.upper, &in, x);
        if (in.blend) {
            const uint16x8x2_t lower = load_chroma(in.lower, &in, x);
            for (int i = 0; i < 2; i++)
                line.val[i] = vaddq_u16(high_product(line.val[i], (uint16_t)-in.blend),
                                        high_product(lower.val[i], in.blend));
        }
        for (int i = 0; i < 2; i++)
            vst1q_u16(out[i] + x, line.val[i]);
    }
}

/* Upsamples chroma for the even pixels, or with `is_odd` for the odd ones. */
YF_INLINE uint16x8_t upsample(const uint16_t *line, int32_t siting, int is_odd)
{
    const uint16x8_t own = vld1q_u16(line);
    if (siting == YF_CHROMA_REPEATED || (siting == YF_CHROMA_COSITED && !is_odd))
        return own;
    const uint16x8_t between = vrhaddq_u16(own, vld1q_u16(line + (is_odd ? 1 : -1)));
    return siting == YF_CHROMA_COSITED ? between : vrhaddq_u16(own, between);
}

/* What chroma adds to a channel fits 16 signed bits, though a product may not. */
YF_INLINE uint8x8_t to_bytes(uint16x8_t luma, int16_t offset, uint16x8_t term)
{
    const int16x8_t added = vaddq_s16(vdupq_n_s16(offset), vreinterpretq_s16_u16(term));
    return vqshrun_n_s16(vqaddq_s16(vreinterpretq_s16_u16(luma), added), YF_RGB_FRACTION_BITS);
}

YF_INLINE void to_rgb_as(int32_t siting, yf_to_rgb k, yf_yuv_row row, ptrdiff_t x0, ptrdiff_t x1)
{
    for (ptrdiff_t x = x0; x < x1; x = next_block(x, BLOCK, x1)) {
        const uint16x8x2_t luma = load_pairs(row.luma + x * k.words.bytes, k.words);
        uint8x8_t bytes[2][3];
        for (int odd = 0; odd < 2; odd++) {
            const uint16x8_t y = high_product(luma.val[odd], k.luma);
            const uint16x8_t a = upsample(row.chroma[0] + x / 2, siting, odd);
            const uint16x8_t b = upsample(row.chroma[1] + x / 2, siting, odd);
            const uint16x8_t from_green =
                vaddq_u16(high_product(a, k.chroma[1]), high_product(b, k.chroma[2]));
            bytes[odd][0] = to_bytes(y, k.offset[0], high_product(a, k.chroma[0]));
            bytes[odd][1] = to_bytes(y, k.offset[1], vsubq_u16(vdupq_n_u16(0), from_green));
            bytes[odd][2] = to_bytes(y, k.offset[2], high_product(b, k.chroma[3]));
        }
        uint8x16_t channels[3];
        for (int i = 0; i < 3; i++)
            channels[i] = vzip1q_u8(vcombine_u8(bytes[0][i], bytes[0][i]),
                                    vcombine_u8(bytes[1][i], bytes[1][i]));
        store_block(row.dst, k.layout, channels, x);
    }
}

static void to_rgb(const yf_to_rgb *how, const yf_yuv_row *row, ptrdiff_t x0, ptrdiff_t x1)
{
    const ptrdiff_t end = whole_pairs(x0, x1, BLOCK);
    if (how->siting == YF_CHROMA_REPEATED)
        to_rgb_as(YF_CHROMA_REPEATED, *how, *row, x0, end);
    else if (how->siting == YF_CHROMA_COSITED)
        to_rgb_as(YF_CHROMA_COSITED, *how, *row, x0, end);
    else
        to_rgb_as(YF_CHROMA_CENTERED, *how, *row, x0, end);
    if (end < x1)
        yf_direct_dsp_c.to_rgb(how, row, end, x1);
}

void yf_install_convert_neon(yf_dsp *dsp)
{
    dsp->direct.filter_chroma = filter_chroma;
    dsp->direct.to_rgb = to_rgb;
}
