/* Filtering down and across, for any number of taps. */
#include "cpu/arm/neon.h"

enum { BLOCK = 16 };

YF_INLINE void filter_down_words(int32_t type, float *out, yf_row_taps rows, ptrdiff_t count)
{
    const uint16x8_t mask = vdupq_n_u16((uint16_t)rows.mask);
    for (ptrdiff_t x = 0; x < count; x = next_block(x, BLOCK, count)) {
        float32x4_t sums[4] = {0};
        for (ptrdiff_t tap = 0; tap < rows.taps; tap++) {
            for (int i = 0; i < 4; i++) {
                const uint8_t *at =
                    rows.first + tap * rows.pitch + (x + (i < 2 ? 0 : 8)) * yf_type_bytes(type);
                const uint16x8_t words =
                    type == YF_DTYPE_U8 ? vmovl_u8(vld1_u8(at)) : load_words(at);
                const float16x4_t halves =
                    vreinterpret_f16_u16(i % 2 ? vget_high_u16(words) : vget_low_u16(words));
                const float32x4_t samples =
                    type == YF_DTYPE_F16 ? vcvt_f32_f16(halves)
                                         : vcvtq_f32_u32(widen(vandq_u16(words, mask), i % 2));
                sums[i] = vfmaq_n_f32(sums[i], samples, rows.weights[tap]);
            }
        }
        for (ptrdiff_t i = 0; i < 4; i++)
            vst1q_f32(out + x + 4 * i, sums[i]);
    }
}

static void filter_down(float *out, const yf_row_taps *rows, ptrdiff_t count)
{
    const int32_t type = count < BLOCK ? -1 : rows->type;
    if (type == YF_DTYPE_U8)
        filter_down_words(YF_DTYPE_U8, out, *rows, count);
    else if (type == YF_DTYPE_U16)
        filter_down_words(YF_DTYPE_U16, out, *rows, count);
    else if (type == YF_DTYPE_F16)
        filter_down_words(YF_DTYPE_F16, out, *rows, count);
    else
        yf_float_dsp_c.filter_down(out, rows, count);
}

static void split(float *out, const float *line, ptrdiff_t step, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x += 4) {
        const float *at = line + x * step;
        vst1q_f32(out + x, step == 2   ? vld2q_f32(at).val[0]
                           : step == 3 ? vld3q_f32(at).val[0]
                                       : vld4q_f32(at).val[0]);
    }
}

/* a0 + a2, a1 + a3, b0 + b2, b1 + b3. */
YF_INLINE float32x4_t fold(float32x4_t a, float32x4_t b)
{
    return vaddq_f32(vcombine_f32(vget_low_f32(a), vget_low_f32(b)),
                     vcombine_f32(vget_high_f32(a), vget_high_f32(b)));
}

/* Sums the even and the odd values of four outputs, whose first weights are at `weights`. A vector
 * holds one long piece, or two short ones. */
YF_INLINE float32x4x2_t sum_evens_and_odds(ptrdiff_t piece, ptrdiff_t pieces, const float *line,
                                           const int32_t *first, const float *weights)
{
    float32x4_t sums[YF_LONG_PIECE] = {0};
    for (ptrdiff_t tap = 0; tap < pieces * piece; tap += piece) {
        for (ptrdiff_t i = 0; i < piece; i++) {
            const float *in = line + tap;
            const float32x4_t taps =
                piece == YF_LONG_PIECE
                    ? vld1q_f32(in + first[i])
                    : vcombine_f32(vld1_f32(in + first[2 * i]), vld1_f32(in + first[2 * i + 1]));
            sums[i] = vfmaq_f32(sums[i], taps, vld1q_f32(weights + tap * YF_GROUP + 4 * i));
        }
    }
    return piece == YF_LONG_PIECE ? vuzpq_f32(fold(sums[0], sums[1]), fold(sums[2], sums[3]))
                                  : vuzpq_f32(sums[0], sums[1]);
}

YF_INLINE void filter_as(ptrdiff_t piece, float *out, float *second, const float *line,
                         yf_columns columns, ptrdiff_t start, ptrdiff_t count)
{
    const int32_t *first = columns.first + start;
    for (ptrdiff_t x = 0; x < count; x += 4) {
        const float32x4x2_t sums = sum_evens_and_odds(piece, columns.pieces, line, first + x,
                                                      yf_weights_of(&columns, start + x));
        if (second)
            vst1q_f32(second + x, sums.val[1]);
        vst1q_f32(out + x, second ? sums.val[0] : vaddq_f32(sums.val[0], sums.val[1]));
    }
}

static void filter_across(float *const out[4], const float *line, const yf_columns *columns,
                          ptrdiff_t start, ptrdiff_t count)
{
    float *second = columns->channels == 2 ? out[1] : NULL;
    if (columns->piece == YF_SHORT_PIECE)
        filter_as(YF_SHORT_PIECE, out[0], second, line, *columns, start, count);
    else
        filter_as(YF_LONG_PIECE, out[0], second, line, *columns, start, count);
}

/* Float j of v[i] becomes float i of v[j]. */
YF_INLINE void transpose_4x4(float32x4_t v[4])
{
    const float32x4x2_t even = vzipq_f32(v[0], v[2]), odd = vzipq_f32(v[1], v[3]);
    for (int i = 0; i < 4; i++)
        v[i] = vzipq_f32(even.val[i / 2], odd.val[i / 2]).val[i % 2];
}

static void filter_pixels(float *const out[4], const float *line, const yf_columns *columns,
                          ptrdiff_t start, ptrdiff_t count)
{
    const yf_columns k = *columns;
    for (ptrdiff_t x = 0; x < count; x += 4) {
        const float *weights = yf_weights_of(&k, start + x);
        float32x4_t sums[4] = {0};
        for (ptrdiff_t tap = 0; tap < k.pieces; tap++)
            for (ptrdiff_t i = 0; i < 4; i++)
                sums[i] =
                    vfmaq_f32(sums[i], vld1q_f32(line + k.first[start + x + i] + tap * k.channels),
                              vld1q_f32(weights + (tap * YF_GROUP + i) * YF_LONG_PIECE));
        transpose_4x4(sums);
        for (ptrdiff_t i = 0; i < 4; i++)
            if (out[i])
                vst1q_f32(out[i] + x, sums[i]);
    }
}

static void double_line(float *out, const float *line, const yf_doubling *how, ptrdiff_t count)
{
    const yf_doubling k = *how;
    for (ptrdiff_t x = 0; x < count; x += YF_GROUP) {
        float32x4x2_t sums = {0};
        for (ptrdiff_t tap = 0; tap < 3; tap++) {
            const float *at = line + (x / 2 + tap - 1) * k.step;
            const float32x4_t samples = k.step == 1 ? vld1q_f32(at) : vld2q_f32(at).val[0];
            for (int i = 0; i < 2; i++)
                sums.val[i] = vfmaq_n_f32(sums.val[i], samples, k.weight[tap][i]);
        }
        vst2q_f32(out + x, sums);
    }
}

static void transpose(float *out, ptrdiff_t out_pitch, const float *in, ptrdiff_t in_pitch,
                      ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x += 4) {
        for (ptrdiff_t y = 0; y < YF_GROUP; y += 4) {
            float32x4_t v[4];
            for (ptrdiff_t i = 0; i < 4; i++)
                v[i] = vld1q_f32(in + (y + i) * in_pitch + x);
            transpose_4x4(v);
            for (ptrdiff_t i = 0; i < 4; i++)
                vst1q_f32(out + (x + i) * out_pitch + y, v[i]);
        }
    }
}

void yf_install_resize_neon(yf_dsp *dsp)
{
    dsp->floats.filter_down = filter_down;
    dsp->floats.split = split;
    dsp->floats.filter_across = filter_across;
    dsp->floats.filter_pixels = filter_pixels;
    dsp->floats.double_line = double_line;
    dsp->floats.transpose = transpose;
}
