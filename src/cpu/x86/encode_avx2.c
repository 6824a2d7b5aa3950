/* Packed 8-bit RGB to subsampled YUV, in fixed point. */
#include "cpu/x86/avx2.h"

enum { BLOCK = 16 }; /* pixels of each row */

/* The shuffle that turns four pixels in each lane into their pairs (c0, c1) and (c2, c1). In the
 * high lane, the pixels start `late` bytes in. */
YF_INLINE __m256i pairing_for(const yf_to_yuv *how, int32_t late)
{
    const __m256i pixels = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3),
                                              _mm256_set1_epi32(how->step * 0x01010101));
    const __m128i low = _mm_set1_epi32(how->first_byte * 0x01010101 + 0x01020100);
    return _mm256_add_epi8(pixels,
                           _mm256_setr_m128i(low, _mm_add_epi8(low, _mm_set1_epi8((char)late))));
}

typedef struct yuv_factors {
    __m256i matrix, offset, bits;
} yuv_factors;

YF_INLINE yuv_factors factors_for(const yf_to_yuv *how, int32_t component)
{
    return (yuv_factors){factor_pair(how->matrix[component][0], how->matrix[component][1]),
                         _mm256_set1_epi32(how->offset[component]),
                         _mm256_set1_epi32(how->fraction_bits[component])};
}

YF_INLINE __m256i codes(__m256i pairs, const yuv_factors *k)
{
    return _mm256_srav_epi32(_mm256_add_epi32(_mm256_madd_epi16(pairs, k->matrix), k->offset),
                             k->bits);
}

/* Sums 16 columns into the terms of 8 chroma samples. `a` has columns 0 to 3 and 8 to 11, and `b`
 * has the rest. `odd` holds the odd columns of the previous block, and is given this block's. */
YF_INLINE __m256i sum_across(__m256i a, __m256i b, __m256i *odd, bool cosited)
{
    const __m256 low = _mm256_castsi256_ps(a), high = _mm256_castsi256_ps(b);
    const __m256i even = _mm256_castps_si256(_mm256_shuffle_ps(low, high, 0x88));
    const __m256i after = _mm256_castps_si256(_mm256_shuffle_ps(low, high, 0xdd));
    const __m256i before =
        _mm256_alignr_epi8(after, _mm256_permute2x128_si256(*odd, after, 0x21), 12);
    *odd = after;
    return _mm256_add_epi16(_mm256_add_epi16(even, even),
                            _mm256_add_epi16(after, cosited ? before : after));
}

/* The chroma terms of column x, summed over its two rows and repeated across a vector. */
YF_INLINE __m256i column_at(const yf_to_yuv *how, const yf_rgb_rows *rows, ptrdiff_t x)
{
    const uint8_t *a = rows->src[0] + x * how->step + how->first_byte;
    const uint8_t *b = rows->src[1] + x * how->step + how->first_byte;
    return factor_pair((int16_t)(a[0] + b[0] - a[1] - b[1]), (int16_t)(a[2] + b[2] - a[1] - b[1]));
}

YF_INLINE __m256i deep_words(__m256i words, const yf_to_yuv *how)
{
    return _mm256_sll_epi16(_mm256_min_epu16(words, _mm256_set1_epi16((int16_t)how->max_code)),
                            _mm_cvtsi32_si128(how->shift));
}

YF_INLINE void store_luma(bool deep, const yf_to_yuv *how, uint8_t *const rows[2],
                          const __m256i words[2], ptrdiff_t x)
{
    if (deep) {
        for (int i = 0; i < 2; i++)
            store32(rows[i] + 2 * x, deep_words(words[i], how));
        return;
    }
    const __m256i bytes = in_order(_mm256_packus_epi16(words[0], words[1]));
    store16(rows[0] + x, low_lane(bytes));
    store16(rows[1] + x, high_lane(bytes));
}

/* Each lane of `words` has four samples of one component, and then four of the other. */
YF_INLINE void store_chroma(bool deep, const yf_to_yuv *how, uint8_t *const rows[2], __m256i words,
                            ptrdiff_t x)
{
    const __m128i paired = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
    words = how->interleaved ? _mm256_shuffle_epi8(words, both_lanes(paired)) : in_order(words);
    if (deep) {
        words = deep_words(words, how);
        store16(how->interleaved ? rows[0] + 2 * x : rows[0] + x, low_lane(words));
        store16(how->interleaved ? rows[0] + 2 * x + 16 : rows[1] + x, high_lane(words));
        return;
    }
    const __m128i bytes = _mm_packus_epi16(low_lane(words), high_lane(words));
    if (how->interleaved) {
        store16(rows[0] + x, bytes);
    } else {
        store8(rows[0] + (x >> 1), bytes);
        store8(rows[1] + (x >> 1), _mm_unpackhi_epi64(bytes, bytes));
    }
}

YF_INLINE void to_yuv_as(ptrdiff_t step, bool deep, yf_to_yuv how, yf_rgb_rows rows, ptrdiff_t x0,
                         ptrdiff_t x1)
{
    /* The last load of a block ends with it, so with three bytes a pixel it starts early. */
    const ptrdiff_t lane = 4 * step, early = 16 - lane;
    const __m256i pairings[2] = {pairing_for(&how, 0), pairing_for(&how, (int32_t)early)};
    const __m256i mix = _mm256_broadcastd_epi32(_mm_loadu_si32(how.luma_mix));
    const __m256i difference = _mm256_set1_epi16(1 - 0x100);
    const yuv_factors k[3] = {factors_for(&how, 0), factors_for(&how, 1), factors_for(&how, 2)};
    __m256i odd = {0};
    for (ptrdiff_t x = x0, expected = -1; x < x1; x = next_block(x, BLOCK, x1)) {
        if (YF_RARELY(x != expected))
            odd = column_at(&how, &rows, x > 0 ? x - 1 : 0);
        expected = x + BLOCK;
        __m256i luma[2], columns[2] = {0};
        for (int i = 0; i < 2; i++) {
            const uint8_t *at = rows.src[i] + x * step;
            const __m256i a = _mm256_shuffle_epi8(load_lanes(at, at + 2 * lane), pairings[0]);
            const __m256i b = _mm256_shuffle_epi8(load_lanes(at + lane, at + 3 * lane - early),
                                                  pairings[early > 0]);
            luma[i] = _mm256_packus_epi32(codes(_mm256_maddubs_epi16(a, mix), &k[0]),
                                          codes(_mm256_maddubs_epi16(b, mix), &k[0]));
            columns[0] = _mm256_add_epi16(columns[0], _mm256_maddubs_epi16(a, difference));
            columns[1] = _mm256_add_epi16(columns[1], _mm256_maddubs_epi16(b, difference));
            prefetch_among(at, rows.ahead);
        }
        store_luma(deep, &how, rows.luma, luma, x);
        const __m256i sum = sum_across(columns[0], columns[1], &odd, how.cosited);
        store_chroma(deep, &how, rows.chroma,
                     _mm256_packus_epi32(codes(sum, &k[1]), codes(sum, &k[2])), x);
    }
}

static void to_yuv(const yf_to_yuv *how, const yf_rgb_rows *rows, ptrdiff_t x0, ptrdiff_t x1)
{
    const ptrdiff_t end = whole_pairs(x0, x1, BLOCK);
    if (how->bytes == 2)
        to_yuv_as(how->step, true, *how, *rows, x0, end);
    else if (how->step == 4)
        to_yuv_as(4, false, *how, *rows, x0, end);
    else
        to_yuv_as(3, false, *how, *rows, x0, end);
    if (end < x1)
        yf_direct_dsp_c.to_yuv(how, rows, end, x1);
}

void yf_install_encode_avx2(yf_dsp *dsp) { dsp->direct.to_yuv = to_yuv; }
