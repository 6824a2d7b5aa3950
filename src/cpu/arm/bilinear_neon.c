/* Two taps each way, looked up in windows of the source's rows. */
#include "cpu/arm/neon.h"

/* The windows of four outputs, which together are one table. */
YF_INLINE uint8x16x4_t load_windows(int32_t windows, const uint8_t *row, const int32_t *starts)
{
    uint8x16x4_t table = {0};
    for (int32_t i = 0; i < windows; i++)
        table.val[i] = vld1q_u8(row + starts[i * 4 / windows]);
    return table;
}

YF_INLINE uint16x8_t pick(int32_t windows, uint8x16x4_t table, uint8x16_t bytes)
{
    return vreinterpretq_u16_u8(
        windows == 1   ? vqtbl1q_u8(table.val[0], bytes)
        : windows == 2 ? vqtbl2q_u8(((uint8x16x2_t){{table.val[0], table.val[1]}}), bytes)
                       : vqtbl4q_u8(table, bytes));
}

YF_INLINE void bilinear_as(int32_t windows, bool deep, bool blends, float *const out[4],
                           yf_bilinear_line in, ptrdiff_t count)
{
    const yf_subplane subplane = *in.subplane;
    const uint16x8_t mask = vdupq_n_u16((uint16_t)subplane.mask);
    uint8_t places[16]; /* of each output's window in the table */
    for (int32_t i = 0; i < 16; i++)
        places[i] = (uint8_t)(i * windows / 16 * YF_WINDOW);
    const uint8x16_t in_table = vld1q_u8(places);
    for (ptrdiff_t x = 0; x < count; x += 4) {
        const yf_picks *picks = &in.picks[x / YF_GROUP];
        const ptrdiff_t first = x % YF_GROUP;
        const uint8x16x4_t upper = load_windows(windows, in.upper, picks->window + first);
        const uint8x16x4_t lower =
            blends ? load_windows(windows, in.lower, picks->window + first) : upper;
        const uint8x16_t first_bytes = vaddq_u8(vld1q_u8(picks->byte[first][0]), in_table);
        const int16x8_t weights = vld1q_s16(picks->weight[first]);
        for (int32_t c = 0; c < subplane.channels; c++) {
            const uint8x16_t bytes = vaddq_u8(first_bytes, vdupq_n_u8((uint8_t)subplane.offset[c]));
            float32x4_t sum =
                vfmaq_n_f32(vdupq_n_f32(deep ? DEEP_BIAS : 0),
                            sum_pairs(pick(windows, upper, bytes), weights, deep, mask),
                            (1.0F - in.blend) / YF_WEIGHT_ONE);
            if (blends)
                sum = vfmaq_n_f32(sum, sum_pairs(pick(windows, lower, bytes), weights, deep, mask),
                                  in.blend / YF_WEIGHT_ONE);
            vst1q_f32(out[subplane.component[c]] + x, sum);
        }
    }
}

YF_INLINE void with_windows(int32_t windows, float *const out[4], const yf_bilinear_line *line,
                            ptrdiff_t count)
{
    const bool blends = line->upper != line->lower;
    if (line->subplane->type != YF_DTYPE_U8)
        bilinear_as(windows, true, blends, out, *line, count);
    else if (blends)
        bilinear_as(windows, false, true, out, *line, count);
    else
        bilinear_as(windows, false, false, out, *line, count);
}

static void bilinear(float *const out[4], const yf_bilinear_line *line, ptrdiff_t count)
{
    if (line->sharing == 4)
        with_windows(1, out, line, count);
    else if (line->sharing == 2)
        with_windows(2, out, line, count);
    else
        with_windows(4, out, line, count);
}

void yf_install_bilinear_neon(yf_dsp *dsp) { dsp->floats.bilinear = bilinear; }
