/* Resizing in fixed point. */
#include "cpu/arm/neon.h"
#include "cpu/loops_fixed.h"

enum { BLOCK = 16 };

YF_INLINE int16x8_t load_codes(int32_t codes, const uint8_t *row, ptrdiff_t x,
                               const yf_fixed_rows *rows)
{
    if (codes == YF_BYTE_CODES)
        return vreinterpretq_s16_u16(vmovl_u8(vld1_u8(row + x)));
    const uint16x8_t words = load_words(row + 2 * x);
    return vreinterpretq_s16_u16(
        codes == YF_HIGH_CODES ? shift_words(words, -rows->code_shift)
                               : vandq_u16(words, vdupq_n_u16((uint16_t)yf_max_code(rows->depth))));
}

YF_INLINE void filter_down_as(int32_t codes, int16_t *out, yf_fixed_rows rows, ptrdiff_t count)
{
    const int32x4_t bias = vdupq_n_s32(rows.bias), shift = vdupq_n_s32(-rows.shift);
    const int16_t *weights = rows.weights + rows.taps % 2;
    for (ptrdiff_t x = 0; x < count; x = next_block(x, BLOCK, count)) {
        int32x4_t sums[2][2] = {{bias, bias}, {bias, bias}};
        for (ptrdiff_t tap = 0; tap < rows.taps; tap++) {
            for (ptrdiff_t i = 0; i < 2; i++) {
                const int16x8_t v =
                    load_codes(codes, rows.first + tap * rows.pitch, x + 8 * i, &rows);
                sums[i][0] = vmlal_n_s16(sums[i][0], vget_low_s16(v), weights[tap]);
                sums[i][1] = vmlal_high_n_s16(sums[i][1], v, weights[tap]);
            }
        }
        for (ptrdiff_t i = 0; i < 2; i++)
            vst1q_s16(out + x + 8 * i, vmovn_high_s32(vmovn_s32(vshlq_s32(sums[i][0], shift)),
                                                      vshlq_s32(sums[i][1], shift)));
    }
}

static void filter_down(int16_t *out, const yf_fixed_rows *rows, ptrdiff_t count)
{
    if (count < BLOCK)
        yf_float_dsp_c.filter_down_fixed(out, rows, count);
    else
        YF_WITH_CODES(rows, filter_down_as, out, *rows, count);
}

/* The sums of a window's four pairs over all its steps. */
YF_INLINE int32x4_t sum_window(ptrdiff_t pairs, ptrdiff_t steps, const int16_t *line,
                               const int16_t *vector)
{
    const uint8x16_t shuffle = vreinterpretq_u8_s16(vld1q_s16(vector));
    int32x4_t low = vdupq_n_s32(0), high = low;
    for (ptrdiff_t at = 0; at < 2 * pairs * steps; at += 2 * pairs) {
        const int16x8_t weights = vld1q_s16(vector + (at + 2 * pairs) * YF_GROUP);
        int16x8_t taps = vld1q_s16(line + at);
        if (pairs < 4)
            taps = vreinterpretq_s16_u8(vqtbl1q_u8(vreinterpretq_u8_s16(taps), shuffle));
        low = vmlal_s16(low, vget_low_s16(taps), vget_low_s16(weights));
        high = vmlal_high_s16(high, taps, weights);
    }
    return vpaddq_s32(low, high);
}

YF_INLINE void filter_across_as(ptrdiff_t pairs, float *out, const int16_t *line,
                                yf_windows windows, ptrdiff_t start, ptrdiff_t count)
{
    const int32_t *starts = yf_window_starts(&windows, start);
    const int16_t *vectors = yf_window_vectors(&windows, start);
    for (ptrdiff_t x = 0; x < count; x += YF_GROUP) {
        for (ptrdiff_t half = 0; half < 2; half++) {
            int32x4_t sums[4];
            for (ptrdiff_t i = 0; i < pairs; i++)
                sums[i] = sum_window(pairs, windows.steps, line + starts[2 * i + half],
                                     vectors + (2 * i + half) * YF_NARROW_WINDOW);
            int32x4_t sum = pairs > 1 ? vpaddq_s32(sums[0], sums[1]) : sums[0];
            if (pairs > 2)
                sum = vpaddq_s32(sum, vpaddq_s32(sums[2], sums[3]));
            vst1q_f32(out + x + 4 * half,
                      vfmaq_n_f32(vdupq_n_f32(windows.offset), vcvtq_f32_s32(sum), windows.scale));
        }
        starts += 2 * pairs;
        vectors += pairs * (windows.steps + 1) * 2 * YF_GROUP;
    }
}

static void filter_across(float *const out[], const int16_t *const lines[], int32_t channels,
                          const yf_windows *windows, ptrdiff_t start, ptrdiff_t count)
{
    for (int32_t c = 0; c < channels; c++)
        YF_WITH_PAIRS(windows->pairs, filter_across_as, out[c], lines[c], *windows, start, count);
}

void yf_install_fixed_neon(yf_dsp *dsp)
{
    dsp->floats.filter_down_fixed = filter_down;
    dsp->floats.split_fixed = yf_split_fixed;
    dsp->floats.widen_fixed = yf_widen_fixed;
    dsp->floats.filter_across_fixed = filter_across;
}
