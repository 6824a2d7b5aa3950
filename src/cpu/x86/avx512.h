/* What the AVX-512 loops share. */
#ifndef YF_CPU_X86_AVX512_H
#define YF_CPU_X86_AVX512_H

#include "cpu/x86/avx2.h"

enum { LANES = 16 }; /* floats in a vector */

YF_INLINE __m512i load64(const void *at) { return _mm512_loadu_si512(at); }
YF_INLINE void store64(void *at, __m512i v) { _mm512_storeu_si512(at, v); }
YF_INLINE __m512i each_word(int32_t word) { return _mm512_set1_epi16((int16_t)word); }

/* first, first + step, and so on. */
YF_INLINE __m512i counting(int32_t first, int32_t step)
{
    const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return _mm512_add_epi32(_mm512_mullo_epi32(lanes, _mm512_set1_epi32(step)),
                            _mm512_set1_epi32(first));
}

typedef struct wide_matrix {
    __m512 row[3][4];
} wide_matrix;

YF_INLINE wide_matrix widen_matrix(const float matrix[3][4])
{
    wide_matrix m;
    for (int i = 0; i < 12; i++)
        m.row[i / 4][i % 4] = _mm512_set1_ps(matrix[i / 4][i % 4]);
    return m;
}

/* The three components of the pixels from x. */
YF_INLINE void colors_at(__m512 out[3], const wide_matrix *m, const float *const in[3], ptrdiff_t x)
{
    for (int i = 0; i < 3; i++)
        out[i] = m->row[i][3];
    for (int j = 0; j < 3; j++) {
        const __m512 samples = _mm512_loadu_ps(in[j] + x);
        for (int i = 0; i < 3; i++)
            out[i] = _mm512_fmadd_ps(m->row[i][j], samples, out[i]);
    }
}

YF_INLINE __m512 clip_wide(__m512 v)
{
    return _mm512_min_ps(_mm512_max_ps(v, _mm512_setzero_ps()), _mm512_set1_ps(1));
}

#endif
