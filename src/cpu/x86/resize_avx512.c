/* Filtering bytes down. A load takes a whole cache line, so rows cannot evict each other's. */
#include "cpu/x86/avx2.h"

enum { BLOCK = 64, MOST_TAPS = 48 };

/* Lane j of vector i becomes lane i of vector j. */
YF_INLINE void transpose_lanes(__m512i v[4])
{
    const __m512i halves[4] = {
        _mm512_shuffle_i32x4(v[0], v[1], 0x44), _mm512_shuffle_i32x4(v[2], v[3], 0x44),
        _mm512_shuffle_i32x4(v[0], v[1], 0xee), _mm512_shuffle_i32x4(v[2], v[3], 0xee)};
    for (int i = 0; i < 4; i += 2) {
        v[i] = _mm512_shuffle_i32x4(halves[i], halves[i + 1], 0x88);
        v[i + 1] = _mm512_shuffle_i32x4(halves[i], halves[i + 1], 0xdd);
    }
}

/* Two rows at a time, with 16-bit weights. An odd row out pairs with itself. */
static void blend_bytes(float *out, yf_blend rows, ptrdiff_t count)
{
    const __m512i zero = _mm512_setzero_si512();
    for (ptrdiff_t x = 0; x < count; x = next_block(x, BLOCK, count)) {
        __m512i sums[4] = {zero, zero, zero, zero};
        for (ptrdiff_t tap = 0; tap < rows.taps; tap += 2) {
            const __m512i weights = _mm512_broadcastd_epi32(_mm_loadu_si32(rows.fixed + tap));
            const uint8_t *upper = rows.first + x + tap * rows.pitch;
            const uint8_t *lower = tap + 1 < rows.taps ? upper + rows.pitch : upper;
            const __m512i a = _mm512_loadu_si512(upper), b = _mm512_loadu_si512(lower);
            const __m512i low = _mm512_unpacklo_epi8(a, b), high = _mm512_unpackhi_epi8(a, b);
            const __m512i pairs[4] = {
                _mm512_unpacklo_epi8(low, zero), _mm512_unpackhi_epi8(low, zero),
                _mm512_unpacklo_epi8(high, zero), _mm512_unpackhi_epi8(high, zero)};
            for (int i = 0; i < 4; i++)
                sums[i] = _mm512_add_epi32(sums[i], _mm512_madd_epi16(pairs[i], weights));
            prefetch_among(upper, rows.ahead);
            prefetch_among(lower, rows.ahead);
        }
        transpose_lanes(sums);
        for (ptrdiff_t i = 0; i < 4; i++)
            _mm512_storeu_ps(out + x + 16 * i,
                             _mm512_mul_ps(_mm512_cvtepi32_ps(sums[i]), _mm512_set1_ps(rows.unit)));
    }
}

static void blend(float *out, const yf_blend *rows, ptrdiff_t count)
{
    if (rows->type == YF_U8 && rows->fixed && rows->taps > 1 && rows->taps <= MOST_TAPS &&
        count >= BLOCK)
        blend_bytes(out, *rows, count);
    else
        yf_blend_avx2(out, rows, count);
}

void yf_install_resize_avx512(yf_rows *rows) { rows->floats.blend = blend; }
