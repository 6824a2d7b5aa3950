/* Resizing in fixed point, where one instruction multiplies and adds two taps of eight values. */
#include "cpu/x86/integer_sums.h"

#include "cpu/loops_fixed.h"
#include "cpu/x86/avx2.h"

enum { VECTOR = 32 }; /* bytes */

YF_INLINE __m256i add_products(__m256i sums, __m256i pairs, __m256i weights)
{
    return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, weights));
}

/* Adds a vector of each of two rows to four vectors of sums, or two if the codes are words. */
YF_INLINE void add_rows(int32_t codes, __m256i sums[4], __m256i upper, __m256i lower,
                        __m256i weights, const yf_fixed_rows *rows)
{
    const __m256i zero = _mm256_setzero_si256();
    if (codes == YF_BYTE_CODES) {
        const __m256i low = _mm256_unpacklo_epi8(upper, lower);
        const __m256i high = _mm256_unpackhi_epi8(upper, lower);
        sums[0] = add_products(sums[0], _mm256_unpacklo_epi8(low, zero), weights);
        sums[1] = add_products(sums[1], _mm256_unpackhi_epi8(low, zero), weights);
        sums[2] = add_products(sums[2], _mm256_unpacklo_epi8(high, zero), weights);
        sums[3] = add_products(sums[3], _mm256_unpackhi_epi8(high, zero), weights);
        return;
    }
    /* Masking high codes where they lie would leave them too large to multiply as signed words. */
    const __m256i mask = _mm256_set1_epi16((int16_t)yf_max_code(rows->depth));
    const __m256i lowering = _mm256_set1_epi16((int16_t)(1 << rows->depth));
    upper =
        codes == YF_LOW_CODES ? _mm256_and_si256(upper, mask) : _mm256_mulhi_epu16(upper, lowering);
    lower =
        codes == YF_LOW_CODES ? _mm256_and_si256(lower, mask) : _mm256_mulhi_epu16(lower, lowering);
    sums[0] = add_products(sums[0], _mm256_unpacklo_epi16(upper, lower), weights);
    sums[1] = add_products(sums[1], _mm256_unpackhi_epi16(upper, lower), weights);
}

YF_INLINE void store_sums(int32_t codes, int16_t *out, const __m256i sums[4], __m256i shift)
{
    const __m256i low =
        _mm256_packs_epi32(_mm256_srav_epi32(sums[0], shift), _mm256_srav_epi32(sums[1], shift));
    const __m256i high =
        _mm256_packs_epi32(_mm256_srav_epi32(sums[2], shift), _mm256_srav_epi32(sums[3], shift));
    if (codes == YF_BYTE_CODES) {
        store32(out, _mm256_permute2x128_si256(low, high, 0x20));
        store32(out + 16, _mm256_permute2x128_si256(low, high, 0x31));
    } else {
        store32(out, low);
    }
}

/* Rows are summed two at a time, in blocks of `vectors` vectors. An odd first row is paired with
 * itself. */
YF_INLINE void filter_down_as(ptrdiff_t pairs, int32_t codes, ptrdiff_t vectors,
                              int16_t *restrict out, yf_fixed_rows rows, ptrdiff_t count)
{
    const ptrdiff_t bytes = codes == YF_BYTE_CODES ? 1 : 2, values = VECTOR / bytes;
    const ptrdiff_t second = rows.taps % 2 ? 0 : rows.pitch;
    const __m256i bias = _mm256_set1_epi32(rows.bias), shift = _mm256_set1_epi32(rows.shift);
    for (ptrdiff_t x = 0; x < count; x = next_block(x, vectors * values, count)) {
        __m256i sums[2][4] = {{bias, bias, bias, bias}, {bias, bias, bias, bias}};
        const uint8_t *upper = rows.first + x * bytes, *lower = upper + second;
        for (ptrdiff_t pair = 0; pair < pairs; pair++) {
            const __m256i weights =
                _mm256_broadcastd_epi32(_mm_loadu_si32(rows.weights + 2 * pair));
            for (ptrdiff_t i = 0; i < vectors; i++)
                add_rows(codes, sums[i], load32(upper + i * VECTOR), load32(lower + i * VECTOR),
                         weights, &rows);
            prefetch_among(upper, rows.ahead);
            prefetch_among(lower, rows.ahead);
            upper = lower + rows.pitch;
            lower = upper + rows.pitch;
        }
        for (ptrdiff_t i = 0; i < vectors; i++)
            store_sums(codes, out + x + i * values, sums[i], shift);
    }
}

/* A block of two vectors takes a whole cache line, so it does no harm if many rows evict each other
 * from the cache. */
YF_INLINE void filter_down_codes(int32_t codes, int16_t *out, const yf_fixed_rows *rows,
                                 ptrdiff_t count)
{
    const ptrdiff_t pairs = (rows->taps + 1) / 2,
                    bytes = codes == YF_BYTE_CODES ? count : 2 * count;
    if (bytes < VECTOR)
        yf_float_dsp_c.filter_down_fixed(out, rows, count);
    else if (bytes / VECTOR < 2)
        filter_down_as(pairs, codes, 1, out, *rows, count);
    else
        WITH_SEVERAL(pairs, filter_down_as, codes, 2, out, *rows, count);
}

void yf_filter_down_fixed_avx2(int16_t *out, const yf_fixed_rows *rows, ptrdiff_t count)
{
    YF_WITH_CODES(rows, filter_down_codes, out, rows, count);
}

/* Each lane takes eight pixels out of three vectors. Since 3 and 8 share no factor, a channel's
 * values all have different places within those, so blends can gather them for one shuffle. */
static void split(int16_t *out, ptrdiff_t pitch, const int16_t *line, ptrdiff_t step,
                  ptrdiff_t count)
{
    if (step != 3) {
        yf_split_fixed(out, pitch, line, step, count);
        return;
    }
    const __m256i first =
        both_lanes(_mm_setr_epi8(0, 1, 6, 7, 12, 13, 2, 3, 8, 9, 14, 15, 4, 5, 10, 11));
    const __m256i second = _mm256_alignr_epi8(first, first, 6),
                  third = _mm256_alignr_epi8(first, first, 12);
    for (ptrdiff_t x = 0; x < count; x += 16, line += 48) {
        const __m256i a = load_lanes(line, line + 24), b = load_lanes(line + 8, line + 32);
        const __m256i c = load_lanes(line + 16, line + 40);
        store32(out + x, _mm256_shuffle_epi8(
                             _mm256_blend_epi16(_mm256_blend_epi16(a, b, 0x92), c, 0x24), first));
        store32(out + pitch + x,
                _mm256_shuffle_epi8(_mm256_blend_epi16(_mm256_blend_epi16(c, a, 0x92), b, 0x24),
                                    second));
        store32(out + 2 * pitch + x,
                _mm256_shuffle_epi8(_mm256_blend_epi16(_mm256_blend_epi16(b, c, 0x92), a, 0x24),
                                    third));
    }
}

/* In each lane: a0 + a1, a2 + a3, b0 + b1, b2 + b3. */
YF_INLINE __m256i add_neighbors(__m256i a, __m256i b)
{
    const __m256 x = _mm256_castsi256_ps(a), y = _mm256_castsi256_ps(b);
    return _mm256_add_epi32(_mm256_castps_si256(_mm256_shuffle_ps(x, y, 0x88)),
                            _mm256_castps_si256(_mm256_shuffle_ps(x, y, 0xdd)));
}

/* What a loop over groups is compiled for. */
typedef struct shape {
    ptrdiff_t channels, pairs;
    bool has_one_window; /* for both halves of a vector */
} shape;

/* Sums one vector of a group over its steps, for each channel. With four pairs, a window serves one
 * output, and needs no shuffle. */
YF_INLINE void sum_vector(ptrdiff_t steps, shape k, __m256i sums[3], const int16_t *const lines[3],
                          const int32_t starts[2], const int16_t *vector)
{
    const ptrdiff_t values = 2 * k.pairs, held = k.pairs == 1 ? 2 : 1;
    const __m256i shuffles[2] = {load32(vector),
                                 _mm256_add_epi8(load32(vector), _mm256_set1_epi8(4))};
    for (ptrdiff_t c = 0; c < k.channels; c++)
        sums[c] = _mm256_setzero_si256();
    for (ptrdiff_t step = 0; step < steps; step += held) {
        __m256i windows[3];
        for (ptrdiff_t c = 0; c < k.channels; c++) {
            const int16_t *line = lines[c] + step * values;
            windows[c] = k.has_one_window ? both_lanes(load16(line + starts[0]))
                                          : load_lanes(line + starts[0], line + starts[1]);
        }
        for (ptrdiff_t i = 0; i < held && step + i < steps; i++) {
            const __m256i weights = load32(vector + (step + i + 1) * values * YF_GROUP);
            for (ptrdiff_t c = 0; c < k.channels; c++)
                sums[c] = add_products(sums[c],
                                       k.pairs == 4 ? windows[c]
                                                    : _mm256_shuffle_epi8(windows[c], shuffles[i]),
                                       weights);
        }
    }
}

YF_INLINE void filter_across_as(ptrdiff_t steps, shape k, float *const rows[],
                                const int16_t *const given[], const yf_windows *windows,
                                ptrdiff_t start, ptrdiff_t count)
{
    const __m256 scale = _mm256_set1_ps(windows->scale), offset = _mm256_set1_ps(windows->offset);
    const int32_t *starts = yf_window_starts(windows, start);
    const int16_t *vectors = yf_window_vectors(windows, start);
    const int16_t *lines[3];
    float *out[3];
    for (ptrdiff_t c = 0; c < k.channels; c++) {
        lines[c] = given[c];
        out[c] = rows[c];
    }
    for (ptrdiff_t x = 0; x < count; x += YF_GROUP) {
        __m256i sums[4][3];
#pragma GCC unroll 4
        for (ptrdiff_t i = 0; i < k.pairs; i++)
            sum_vector(steps, k, sums[i], lines, starts + 2 * i, vectors + i * 2 * YF_GROUP);
        for (ptrdiff_t c = 0; c < k.channels; c++) {
            __m256i sum = k.pairs > 1 ? add_neighbors(sums[0][c], sums[1][c]) : sums[0][c];
            if (k.pairs > 2)
                sum = add_neighbors(sum, add_neighbors(sums[2][c], sums[3][c]));
            _mm256_storeu_ps(out[c] + x, _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum), scale, offset));
        }
        starts += 2 * k.pairs;
        vectors += (steps + 1) * k.pairs * 2 * YF_GROUP;
    }
}

YF_INLINE void with_shape(ptrdiff_t channels, float *const out[], const int16_t *const lines[],
                          const yf_windows *windows, ptrdiff_t start, ptrdiff_t count)
{
    const int32_t steps = windows->steps;
    if (windows->sharing == YF_GROUP)
        WITH_FEW(steps, filter_across_as, (shape){channels, 1, true}, out, lines, windows, start,
                 count);
    else if (windows->pairs == 1)
        WITH_SEVERAL(steps, filter_across_as, (shape){channels, 1}, out, lines, windows, start,
                     count);
    else if (windows->pairs == 2)
        WITH_FEW(steps, filter_across_as, (shape){channels, 2}, out, lines, windows, start, count);
    else
        WITH_FEW(steps, filter_across_as, (shape){channels, 4}, out, lines, windows, start, count);
}

static void filter_across(float *const out[], const int16_t *const lines[], int32_t channels,
                          const yf_windows *windows, ptrdiff_t start, ptrdiff_t count)
{
    if (channels == 3)
        with_shape(3, out, lines, windows, start, count);
    else if (channels == 1)
        with_shape(1, out, lines, windows, start, count);
    else
        for (int32_t c = 0; c < channels; c += 2)
            with_shape(2, out + c, lines + c, windows, start, count);
}

void yf_install_fixed_avx2(yf_dsp *dsp)
{
    dsp->floats.filter_down_fixed = yf_filter_down_fixed_avx2;
    dsp->floats.split_fixed = split;
    dsp->floats.widen_fixed = yf_widen_fixed;
    dsp->floats.filter_across_fixed = filter_across;
}
