/* Tone mapping, with splines of as many pieces as one vector holds. */
#include "cpu/x86/avx2.h"

#define FLOATS __m256
#define INTEGERS __m256i
#define OP(name) _mm256_##name

enum { PIECES = 8, ROOT_TERMS = 5, POWER_TERMS = 4 };

YF_INLINE __m256i bits_of(__m256 v) { return _mm256_castps_si256(v); }

YF_INLINE __m256 pick_of_8(const float *table, __m256i index)
{
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(table), index);
}

YF_INLINE __m256 pick(const float *table, __m256i index) { return pick_of_8(table, index); }

#include "cpu/x86/loops_tone.h"

void yf_install_tone_avx2(yf_dsp *dsp) { install_tone_map(dsp); }
