/* Packed 8-bit RGB to subsampled YUV, in fixed point. */
#include "cpu/arm/neon.h"

enum { BLOCK = 16 }; /* pixels of each row */

YF_INLINE uint8x16x3_t load_colors(const uint8_t *at, const yf_to_yuv *how)
{
    if (how->step == 3)
        return vld3q_u8(at);
    const uint8x16x4_t all = vld4q_u8(at);
    return how->first_byte ? (uint8x16x3_t){{all.val[1], all.val[2], all.val[3]}}
                           : (uint8x16x3_t){{all.val[0], all.val[1], all.val[2]}};
}

/* The even pixels, or the odd ones. */
YF_INLINE int16x8_t alternate(uint8x16_t bytes, int is_odd)
{
    const uint16x8_t pairs = vreinterpretq_u16_u8(bytes);
    return vreinterpretq_s16_u16(is_odd ? vshrq_n_u16(pairs, 8)
                                        : vandq_u16(pairs, vdupq_n_u16(0xff)));
}

YF_INLINE uint16x8_t codes(const int16x8_t pairs[2], const yf_to_yuv *how, int component)
{
    const int32x4_t bits = vdupq_n_s32(-how->fraction_bits[component]);
    int32x4_t low = vdupq_n_s32(how->offset[component]), high = low;
    for (int i = 0; i < 2; i++) {
        low = vmlal_n_s16(low, vget_low_s16(pairs[i]), how->matrix[component][i]);
        high = vmlal_high_n_s16(high, pairs[i], how->matrix[component][i]);
    }
    return vminq_u16(vqmovun_high_s32(vqmovun_s32(vshlq_s32(low, bits)), vshlq_s32(high, bits)),
                     vdupq_n_u16((uint16_t)how->max_code));
}

/* Sixteen samples from sample x on, which come from `a` and `b` in turn. */
YF_INLINE void store_in_turn(uint8_t *row, ptrdiff_t x, uint16x8_t a, uint16x8_t b,
                             const yf_to_yuv *how)
{
    if (how->bytes == 1) {
        store_words(row + x, vsliq_n_u16(a, b, 8));
        return;
    }
    store_words(row + 2 * x, shift_words(vzip1q_u16(a, b), how->shift));
    store_words(row + 2 * x + 16, shift_words(vzip2q_u16(a, b), how->shift));
}

/* Stores a row's luma, and adds its differences to `columns`: the even ones, and the odd ones. */
YF_INLINE void take_row(const yf_to_yuv *how, const uint8_t *src, uint8_t *luma, ptrdiff_t x,
                        int16x8_t columns[2][2])
{
    const uint8x16x3_t colors = load_colors(src + x * how->step, how);
    uint16x8_t words[2];
    for (int odd = 0; odd < 2; odd++) {
        const int16x8_t green = alternate(colors.val[1], odd);
        int16x8_t mixes[2];
        for (ptrdiff_t i = 0; i < 2; i++) {
            const int16x8_t outer = alternate(colors.val[2 * i], odd);
            mixes[i] =
                vmlaq_n_s16(vmulq_n_s16(outer, how->luma_mix[i][0]), green, how->luma_mix[i][1]);
            columns[odd][i] = vaddq_s16(columns[odd][i], vsubq_s16(outer, green));
        }
        words[odd] = codes(mixes, how, 0);
    }
    store_in_turn(luma, x, words[0], words[1], how);
}

YF_INLINE void to_yuv_as(int32_t step, yf_to_yuv how, yf_rgb_rows rows, ptrdiff_t x0, ptrdiff_t x1)
{
    how.step = step;
    for (ptrdiff_t x = x0; x < x1; x = next_block(x, BLOCK, x1)) {
        const ptrdiff_t last = (x > 0 ? x - 1 : 0) * step + how.first_byte; /* before the block */
        const uint8_t *a = rows.src[0] + last, *b = rows.src[1] + last;
        int16x8_t columns[2][2] = {0}, sums[2];
        for (int i = 0; i < 2; i++)
            take_row(&how, rows.src[i], rows.luma[i], x, columns);
        for (ptrdiff_t i = 0; i < 2; i++) {
            const int16x8_t even = columns[0][i], after = columns[1][i];
            const int16x8_t before =
                vextq_s16(vdupq_n_s16((int16_t)(a[2 * i] + b[2 * i] - a[1] - b[1])), after, 7);
            sums[i] =
                vaddq_s16(vaddq_s16(even, even), vaddq_s16(after, how.cosited ? before : after));
        }
        const uint16x8_t chroma[2] = {codes(sums, &how, 1), codes(sums, &how, 2)};
        if (how.interleaved)
            store_in_turn(rows.chroma[0], x, chroma[0], chroma[1], &how);
        for (int i = 0; i < 2 && !how.interleaved; i++) {
            if (how.bytes == 1)
                vst1_u8(rows.chroma[i] + x / 2, vmovn_u16(chroma[i]));
            else
                store_words(rows.chroma[i] + x, shift_words(chroma[i], how.shift));
        }
    }
}

static void to_yuv(const yf_to_yuv *how, const yf_rgb_rows *rows, ptrdiff_t x0, ptrdiff_t x1)
{
    const ptrdiff_t end = whole_pairs(x0, x1, BLOCK);
    if (how->step == 4)
        to_yuv_as(4, *how, *rows, x0, end);
    else
        to_yuv_as(3, *how, *rows, x0, end);
    if (end < x1)
        yf_direct_dsp_c.to_yuv(how, rows, end, x1);
}

void yf_install_encode_neon(yf_dsp *dsp) { dsp->direct.to_yuv = to_yuv; }
