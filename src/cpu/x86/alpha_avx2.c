/* Colours weighted by alpha. */
#include "cpu/loops_alpha.h"
#include "cpu/x86/avx2.h"

/* Two pixels, with their colours weighted by their alpha. */
YF_INLINE __m256 load_weighted(int32_t bytes, bool is_alpha_first, const uint8_t *at)
{
    const __m256 unit = _mm256_set1_ps(1.0F / (float)yf_max_code(8 * bytes));
    const __m256 pixels = _mm256_cvtepi32_ps(
        bytes == 1 ? _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)at))
                   : _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)at)));
    const __m256 alpha =
        is_alpha_first ? _mm256_permute_ps(pixels, 0x00) : _mm256_permute_ps(pixels, 0xff);
    const __m256 weighted = _mm256_mul_ps(pixels, _mm256_mul_ps(alpha, unit));
    return is_alpha_first ? _mm256_blend_ps(weighted, pixels, 0x11)
                          : _mm256_blend_ps(weighted, pixels, 0x88);
}

YF_INLINE void filter_down_weighted_as(int32_t bytes, bool is_alpha_first, float *out,
                                       const yf_row_taps *given, ptrdiff_t count)
{
    const yf_row_taps rows = *given;
    for (ptrdiff_t next = 0; next < count; next += YF_GROUP) {
        const ptrdiff_t x = next + YF_GROUP <= count ? next : count - YF_GROUP; /* may overlap */
        __m256 sum = _mm256_setzero_ps();
        for (int32_t tap = 0; tap < rows.taps; tap++) {
            const uint8_t *at = rows.first + tap * rows.pitch + x * bytes;
            sum = _mm256_fmadd_ps(load_weighted(bytes, is_alpha_first, at),
                                  _mm256_set1_ps(rows.weights[tap]), sum);
        }
        _mm256_storeu_ps(out + x, sum);
    }
}

static void filter_down_weighted(float *out, const yf_row_taps *rows, bool is_alpha_first,
                                 ptrdiff_t count)
{
    if (count < YF_GROUP)
        yf_filter_down_weighted(out, rows, is_alpha_first, count);
    else if (rows->type == YF_DTYPE_U16)
        filter_down_weighted_as(2, false, out, rows, count);
    else if (is_alpha_first)
        filter_down_weighted_as(1, true, out, rows, count);
    else
        filter_down_weighted_as(1, false, out, rows, count);
}

void yf_install_alpha_avx2(yf_dsp *dsp)
{
    dsp->floats.filter_down_weighted = filter_down_weighted;
    dsp->floats.gather_weighted = yf_gather_weighted;
    dsp->floats.unweigh = yf_unweigh_row;
    dsp->floats.layer = yf_layer_row;
}
