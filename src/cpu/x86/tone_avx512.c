/* Tone mapping, with splines of as many pieces as two vectors hold. */
#include "cpu/x86/avx512.h"

#define FLOATS __m512
#define INTEGERS __m512i
#define OP(name) _mm512_##name

enum { PIECES = 32, ROOT_TERMS = 4, POWER_TERMS = 3 };

YF_INLINE __m512i bits_of(__m512 v) { return _mm512_castps_si512(v); }

YF_INLINE __m512 pick_of_8(const float *table, __m512i index)
{
    return _mm512_permutexvar_ps(index, _mm512_broadcast_f32x8(_mm256_loadu_ps(table)));
}

YF_INLINE __m512 pick(const float *table, __m512i index)
{
    return _mm512_permutex2var_ps(_mm512_loadu_ps(table), index, _mm512_loadu_ps(table + LANES));
}

#include "cpu/x86/loops_tone.h"

void yf_install_tone_avx512(yf_dsp *dsp) { install_tone_map(dsp); }
