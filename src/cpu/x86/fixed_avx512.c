/* Resizing in fixed point, with VNNI's dot products and with shuffles of whole vectors. */
#include "cpu/x86/integer_sums.h"

#include "cpu/loops_fixed.h"
#include "cpu/x86/avx512.h"

enum { VECTOR = 64 }; /* bytes */

/* Adds a vector of each of two rows to four vectors of sums, or two if the codes are words. Bytes
 * are parted into even and odd ones, since only one of the two ports can shuffle. */
YF_INLINE void add_rows(int32_t codes, __m512i sums[4], __m512i upper, __m512i lower,
                        __m512i weights, const yf_fixed_rows *rows)
{
    const __m512i mask = each_word((int32_t)yf_max_code(rows->depth));
    const __m512i pairs[2] = {_mm512_unpacklo_epi16(upper, lower),
                              _mm512_unpackhi_epi16(upper, lower)};
    for (int i = 0; i < 2; i++) {
        const __m512i low = codes == YF_HIGH_CODES
                                ? _mm512_srlv_epi16(pairs[i], each_word(rows->code_shift))
                                : _mm512_and_si512(pairs[i], mask);
        sums[i] = _mm512_dpwssd_epi32(sums[i], low, weights);
        if (codes == YF_BYTE_CODES)
            sums[i + 2] = _mm512_dpwssd_epi32(sums[i + 2], _mm512_srli_epi16(pairs[i], 8), weights);
    }
}

YF_INLINE void store_sums(int32_t codes, int16_t *out, const __m512i sums[4], int32_t shift)
{
    const __m512i down = _mm512_set1_epi32(shift), up = _mm512_set1_epi32(16 - shift);
    __m512i low = _mm512_srav_epi32(sums[0], down), high = _mm512_srav_epi32(sums[1], down);
    if (codes != YF_BYTE_CODES) {
        store64(out, _mm512_packs_epi32(low, high));
        return;
    }
    low = _mm512_mask_blend_epi16(0xaaaaaaaa, low, _mm512_sllv_epi32(sums[2], up));
    high = _mm512_mask_blend_epi16(0xaaaaaaaa, high, _mm512_sllv_epi32(sums[3], up));
    store64(out, _mm512_permutex2var_epi64(low, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), high));
    store64(out + VECTOR / 2,
            _mm512_permutex2var_epi64(low, _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15), high));
}

/* Rows are summed two at a time. An odd first row is paired with itself. */
YF_INLINE void filter_down_as(ptrdiff_t pairs, int32_t codes, int16_t *restrict out,
                              yf_fixed_rows rows, ptrdiff_t count)
{
    const ptrdiff_t bytes = codes == YF_BYTE_CODES ? 1 : 2, second = rows.taps % 2 ? 0 : rows.pitch;
    const __m512i bias = _mm512_set1_epi32(rows.bias);
    for (ptrdiff_t x = 0; x < count; x = next_block(x, VECTOR / bytes, count)) {
        __m512i sums[4] = {bias, bias, bias, bias};
        const uint8_t *upper = rows.first + x * bytes, *lower = upper + second;
        for (ptrdiff_t pair = 0; pair < pairs; pair++) {
            const __m512i weights =
                _mm512_broadcastd_epi32(_mm_loadu_si32(rows.weights + 2 * pair));
            add_rows(codes, sums, load64(upper), load64(lower), weights, &rows);
            prefetch_among(upper, rows.ahead);
            prefetch_among(lower, rows.ahead);
            upper = lower + rows.pitch;
            lower = upper + rows.pitch;
        }
        store_sums(codes, out + x, sums, rows.shift);
    }
}

YF_INLINE void filter_down_codes(int32_t codes, int16_t *out, const yf_fixed_rows *rows,
                                 ptrdiff_t count)
{
    if ((codes == YF_BYTE_CODES ? count : 2 * count) < VECTOR)
        yf_filter_down_fixed_avx2(out, rows, count);
    else
        WITH_FEW((rows->taps + 1) / 2, filter_down_as, codes, out, *rows, count);
}

static void filter_down(int16_t *out, const yf_fixed_rows *rows, ptrdiff_t count)
{
    YF_WITH_CODES(rows, filter_down_codes, out, rows, count);
}

/* a0 + a1, a2 + a3, and so on, and then the same of b. */
YF_INLINE __m512i add_neighbors(__m512i a, __m512i b)
{
    return _mm512_add_epi32(_mm512_permutex2var_epi32(a, counting(0, 2), b),
                            _mm512_permutex2var_epi32(a, counting(1, 2), b));
}

/* Adds the step at value `at` to the sums of one vector, and with one pair also the next step, if
 * there is one before `end`. */
YF_INLINE void add_window(ptrdiff_t pairs, ptrdiff_t channels, __m512i sums[3],
                          const int16_t *const lines[3], ptrdiff_t start, const int16_t *vector,
                          ptrdiff_t at, ptrdiff_t end)
{
    __m512i shuffle = load64(vector), windows[3];
    for (ptrdiff_t c = 0; c < channels; c++)
        windows[c] = load64(lines[c] + start + at);
    for (ptrdiff_t i = 0; i < (pairs == 1 ? 2 : 1) && at + 2 * i < end; i++) {
        const __m512i weights = load64(vector + (at + 2 * i + 2 * pairs) * LANES);
        for (ptrdiff_t c = 0; c < channels; c++)
            sums[c] =
                _mm512_dpwssd_epi32(sums[c], _mm512_permutexvar_epi8(shuffle, windows[c]), weights);
        shuffle = _mm512_add_epi8(shuffle, _mm512_set1_epi8(4));
    }
}

YF_INLINE void filter_across_as(ptrdiff_t steps, ptrdiff_t pairs, ptrdiff_t channels,
                                float *const rows[], const int16_t *const given[],
                                const yf_windows *windows, ptrdiff_t start, ptrdiff_t count)
{
    const __m512 scale = _mm512_set1_ps(windows->scale), offset = _mm512_set1_ps(windows->offset);
    const int32_t *starts = yf_window_starts(windows, start);
    const int16_t *vectors = yf_window_vectors(windows, start);
    const int16_t *lines[3];
    float *out[3];
    for (ptrdiff_t c = 0; c < channels; c++) {
        lines[c] = given[c];
        out[c] = rows[c];
    }
    const ptrdiff_t end = 2 * pairs * steps;
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        __m512i sums[4][3] = {0};
        for (ptrdiff_t at = 0; at < end; at += pairs == 4 ? 8 : 4)
#pragma GCC unroll 4
            for (ptrdiff_t i = 0; i < pairs; i++)
                add_window(pairs, channels, sums[i], lines, starts[i], vectors + i * YF_WIDE_WINDOW,
                           at, end);
        for (ptrdiff_t c = 0; c < channels; c++) {
            __m512i sum = pairs > 1 ? add_neighbors(sums[0][c], sums[1][c]) : sums[0][c];
            if (pairs > 2)
                sum = add_neighbors(sum, add_neighbors(sums[2][c], sums[3][c]));
            _mm512_storeu_ps(out[c] + x, _mm512_fmadd_ps(_mm512_cvtepi32_ps(sum), scale, offset));
        }
        starts += pairs;
        vectors += (steps + 1) * pairs * YF_WIDE_WINDOW;
    }
}

YF_INLINE void with_steps(ptrdiff_t pairs, ptrdiff_t channels, float *const out[],
                          const int16_t *const lines[], const yf_windows *windows, ptrdiff_t start,
                          ptrdiff_t count)
{
    if (pairs == 1)
        WITH_FEW(windows->steps, filter_across_as, 1, channels, out, lines, windows, start, count);
    else
        filter_across_as(windows->steps, pairs, channels, out, lines, windows, start, count);
}

static void filter_across(float *const out[], const int16_t *const lines[], int32_t channels,
                          const yf_windows *windows, ptrdiff_t start, ptrdiff_t count)
{
    if (channels == 3) {
        YF_WITH_PAIRS(windows->pairs, with_steps, 3, out, lines, windows, start, count);
    } else if (channels == 1) {
        YF_WITH_PAIRS(windows->pairs, with_steps, 1, out, lines, windows, start, count);
    } else {
        for (int32_t c = 0; c < channels; c += 2)
            YF_WITH_PAIRS(windows->pairs, with_steps, 2, out + c, lines + c, windows, start, count);
    }
}

void yf_install_fixed_avx512(yf_dsp *dsp)
{
    dsp->floats.filter_down_fixed = filter_down;
    dsp->floats.split_fixed = yf_split_fixed;
    dsp->floats.widen_fixed = yf_widen_fixed;
    dsp->floats.filter_across_fixed = filter_across;
    dsp->window = YF_WIDE_WINDOW;
}
