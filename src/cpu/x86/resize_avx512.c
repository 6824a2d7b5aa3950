/* Filtering down and across. One load takes a whole cache line of bytes, so it does no harm if many
 * rows evict each other from the cache. */
#include "cpu/x86/avx512.h"

enum { BLOCK = 64, MOST_TAPS = 48 };

YF_INLINE void filter_down_words(ptrdiff_t taps, ptrdiff_t bytes, float *out, yf_row_taps rows,
                                 ptrdiff_t count)
{
    const __m512i mask = _mm512_set1_epi32((int32_t)rows.mask);
    for (ptrdiff_t x = 0; x < count; x = next_block(x, BLOCK, count)) {
        __m512 sums[4] = {0};
        for (ptrdiff_t tap = 0; tap < taps; tap++) {
            const uint8_t *row = rows.first + tap * rows.pitch + x * bytes;
            for (ptrdiff_t i = 0; i < 4; i++) {
                const uint8_t *at = row + i * LANES * bytes;
                const __m512i words =
                    bytes == 1 ? _mm512_cvtepu8_epi32(load16(at))
                               : _mm512_and_si512(_mm512_cvtepu16_epi32(load32(at)), mask);
                sums[i] = _mm512_fmadd_ps(_mm512_cvtepi32_ps(words),
                                          _mm512_set1_ps(rows.weights[tap]), sums[i]);
            }
            for (ptrdiff_t line = 0; line < bytes; line++)
                prefetch_among(row + 64 * line, rows.ahead);
        }
        for (ptrdiff_t i = 0; i < 4; i++)
            _mm512_storeu_ps(out + x + i * LANES, sums[i]);
    }
}

static void filter_down(float *out, const yf_row_taps *rows, ptrdiff_t count)
{
    const int32_t type = rows->taps <= MOST_TAPS && count >= BLOCK ? rows->type : -1;
    if (type == YF_DTYPE_U8)
        WITH_FEW(rows->taps, filter_down_words, 1, out, *rows, count);
    else if (type == YF_DTYPE_U16)
        WITH_FEW(rows->taps, filter_down_words, 2, out, *rows, count);
    else
        yf_filter_down_avx2(out, rows, count);
}

/* Filters across with short pieces. Each vector sums those of one group of outputs. */
YF_INLINE void filter_short_pieces(ptrdiff_t pieces, float *const out[4], const float *line,
                                   const yf_columns *columns, ptrdiff_t start, ptrdiff_t count)
{
    const yf_columns k = *columns;
    const ptrdiff_t lowest = k.descends ? YF_GROUP - 1 : 0;
    float *first = out[0], *second = k.channels == 2 ? out[1] : NULL;
    for (ptrdiff_t x = 0; x < count; x = next_block(x, LANES, count)) {
        const float *const *weights = k.weights + (size_t)(start + x) / YF_GROUP, *windows[2];
        __m512i places[2];
        for (ptrdiff_t half = 0; half < 2; half++) {
            const ptrdiff_t group = start + x + half * YF_GROUP;
            const int32_t window = k.pairs[group + lowest][0];
            windows[half] = line + window;
            places[half] = _mm512_sub_epi32(load64(k.pairs + group), _mm512_set1_epi32(window));
        }
        __m512 sums[2] = {0};
        for (ptrdiff_t tap = 0; tap < pieces * YF_SHORT_PIECE; tap += YF_SHORT_PIECE)
            for (ptrdiff_t half = 0; half < 2; half++)
                sums[half] = _mm512_fmadd_ps(
                    _mm512_permutexvar_ps(places[half], _mm512_loadu_ps(windows[half] + tap)),
                    _mm512_load_ps(weights[half] + tap * YF_GROUP), sums[half]);
        const __m512 even = _mm512_permutex2var_ps(sums[0], counting(0, 2), sums[1]);
        const __m512 odd = _mm512_permutex2var_ps(sums[0], counting(1, 2), sums[1]);
        if (second)
            _mm512_storeu_ps(second + x, odd);
        _mm512_storeu_ps(first + x, second ? even : _mm512_add_ps(even, odd));
    }
}

static void filter_across(float *const out[4], const float *line, const yf_columns *columns,
                          ptrdiff_t start, ptrdiff_t count)
{
    if (columns->piece == YF_SHORT_PIECE && count >= LANES)
        WITH_FEW(columns->pieces, filter_short_pieces, out, line, columns, start, count);
    else
        yf_filter_across_avx2(out, line, columns, start, count);
}

static void double_line(float *out, const float *line, const yf_doubling *how, ptrdiff_t count)
{
    const ptrdiff_t step = how->step;
    const __m512i twice =
        _mm512_mullo_epi32(_mm512_srli_epi32(counting(0, 1), 1), _mm512_set1_epi32(how->step));
    __m512 weights[3];
    for (int32_t tap = 0; tap < 3; tap++)
        weights[tap] =
            _mm512_castsi512_ps(_mm512_broadcastq_epi64(_mm_loadu_si64(how->weight[tap])));
    const bool looks_back = how->weight[0][0] != 0;
    for (ptrdiff_t x = 0; x < count; x += LANES, line += LANES / 2 * step) {
        __m512 sum = _mm512_mul_ps(_mm512_permutexvar_ps(twice, _mm512_loadu_ps(line)), weights[1]);
        sum = _mm512_fmadd_ps(_mm512_permutexvar_ps(twice, _mm512_loadu_ps(line + step)),
                              weights[2], sum);
        if (looks_back)
            sum = _mm512_fmadd_ps(_mm512_permutexvar_ps(twice, _mm512_loadu_ps(line - step)),
                                  weights[0], sum);
        _mm512_storeu_ps(out + x, sum);
    }
}

void yf_install_resize_avx512(yf_dsp *dsp)
{
    dsp->floats.filter_down = filter_down;
    dsp->floats.filter_across = filter_across;
    dsp->floats.double_line = double_line;
}
