/* Filtering down, for any number of taps, and reordering the lines that result. */
#include "cpu/x86/avx2.h"

enum {
    BLOCK = 32,
    SWEEP = 16, /* rows that are read side by side; more would evict each other from the cache */
};

YF_INLINE void add_or_set(float *out, __m256 sum, bool adds)
{
    _mm256_storeu_ps(out, adds ? _mm256_add_ps(sum, _mm256_loadu_ps(out)) : sum);
}

YF_INLINE __m256 load_samples(const uint8_t *at, int32_t type, __m256i mask)
{
    if (type == YF_DTYPE_F16)
        return _mm256_cvtph_ps(load16(at));
    const __m256i words = yf_type_bytes(type) == 1   ? _mm256_cvtepu8_epi32(_mm_loadu_si64(at))
                          : yf_type_bytes(type) == 2 ? _mm256_cvtepu16_epi32(load16(at))
                                                     : load32(at);
    return words_to_floats(words, type, mask);
}

YF_INLINE void filter_down_words(int32_t type, float *out, const yf_row_taps *rows, ptrdiff_t x,
                                 bool adds)
{
    const ptrdiff_t bytes = yf_type_bytes(type);
    const __m256i mask = _mm256_set1_epi32((int32_t)rows->mask);
    __m256 sums[4] = {0};
    for (ptrdiff_t tap = 0; tap < rows->taps; tap++) {
        const uint8_t *row = rows->first + tap * rows->pitch + x * bytes;
        const __m256 weight = _mm256_set1_ps(rows->weights[tap]);
        for (ptrdiff_t i = 0; i < 4; i++)
            sums[i] =
                _mm256_fmadd_ps(load_samples(row + 8 * i * bytes, type, mask), weight, sums[i]);
        prefetch_among(row, rows->ahead);
    }
    for (ptrdiff_t i = 0; i < 4; i++)
        add_or_set(out + 8 * i, sums[i], adds);
}

YF_INLINE void sweep_as(int32_t type, float *out, yf_row_taps rows, ptrdiff_t count, bool adds)
{
    float tail[BLOCK]; /* the last block overlaps, and must not be added to twice */
    if (adds)
        memcpy(tail, out + count - BLOCK, sizeof tail);
    for (ptrdiff_t x = 0; x < count; x = next_block(x, BLOCK, count)) {
        if (adds && x == count - BLOCK)
            memcpy(out + x, tail, sizeof tail);
        filter_down_words(type, out + x, &rows, x, adds);
    }
}

/* Filters one or two taps, with their number as a constant. */
YF_INLINE void filter_down_few(int32_t type, int32_t taps, float *out, yf_row_taps rows,
                               ptrdiff_t count)
{
    static const float whole = 1;
    const float weights[2] = {rows.weights[0], rows.weights[taps - 1]};
    rows.taps = taps;
    rows.weights = taps == 1 ? &whole : weights;
    sweep_as(type, out, rows, count, false);
}

void yf_filter_down_avx2(float *out, const yf_row_taps *rows, ptrdiff_t count)
{
    if (count < BLOCK) {
        yf_float_dsp_c.filter_down(out, rows, count);
        return;
    }
    if (rows->taps <= 2 && (rows->type == YF_DTYPE_U8 || rows->type == YF_DTYPE_U16)) {
        if (rows->type == YF_DTYPE_U8 && rows->taps == 1)
            filter_down_few(YF_DTYPE_U8, 1, out, *rows, count);
        else if (rows->type == YF_DTYPE_U8)
            filter_down_few(YF_DTYPE_U8, 2, out, *rows, count);
        else if (rows->taps == 1)
            filter_down_few(YF_DTYPE_U16, 1, out, *rows, count);
        else
            filter_down_few(YF_DTYPE_U16, 2, out, *rows, count);
        return;
    }
    for (int32_t tap = 0; tap < rows->taps; tap += SWEEP) {
        yf_row_taps sweep = *rows;
        sweep.first += tap * rows->pitch;
        sweep.taps = yf_min(rows->taps - tap, SWEEP);
        sweep.weights += tap;
        if (tap + SWEEP < rows->taps)
            sweep.ahead = SWEEP * rows->pitch;
        YF_WITH_TYPE(rows->type, sweep_as, out, sweep, count, tap > 0);
    }
}

YF_INLINE __m256 evens(__m256 a, __m256 b)
{
    return _mm256_castsi256_ps(in_order(_mm256_castps_si256(_mm256_shuffle_ps(a, b, 0x88))));
}

YF_INLINE __m256 every(ptrdiff_t step, const float *line)
{
    const __m256 a = _mm256_loadu_ps(line), b = _mm256_loadu_ps(line + 8);
    if (step == 2)
        return evens(a, b);
    const __m256 c = _mm256_loadu_ps(line + 16);
    if (step == 4)
        return evens(evens(a, b), evens(c, _mm256_loadu_ps(line + 24)));
    return _mm256_permutevar8x32_ps(_mm256_blend_ps(_mm256_blend_ps(a, b, 0x92), c, 0x24),
                                    _mm256_setr_epi32(0, 3, 6, 1, 4, 7, 2, 5));
}

static void split(float *out, const float *line, ptrdiff_t step, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x += YF_GROUP)
        _mm256_storeu_ps(out + x, every(step, line + x * step));
}

static void transpose(float *out, ptrdiff_t out_pitch, const float *in, ptrdiff_t in_pitch,
                      ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x += 4) {
        __m256 r[4];
        for (ptrdiff_t y = 0; y < 4; y++)
            r[y] = _mm256_loadu2_m128(in + (y + 4) * in_pitch + x, in + y * in_pitch + x);
        transpose_within_lanes(r);
        for (ptrdiff_t i = 0; i < 4; i++)
            _mm256_storeu_ps(out + (x + i) * out_pitch, r[i]);
    }
}

void yf_install_resize_avx2(yf_dsp *dsp)
{
    dsp->floats.filter_down = yf_filter_down_avx2;
    dsp->floats.split = split;
    dsp->floats.transpose = transpose;
}
