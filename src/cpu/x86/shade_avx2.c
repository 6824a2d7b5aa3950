/* Colour arithmetic on rows of floats. */
#include "cpu/loops_color.h"
#include "cpu/x86/avx2.h"

static void transform(float *const out[3], float *const in[3], const float matrix[3][4], bool clip,
                      ptrdiff_t count)
{
    float *const to[3] = {out[0], out[1], out[2]};
    const float *const from[3] = {in[0], in[1], in[2]};
    const color_matrix m = broadcast_matrix(matrix);
    for (ptrdiff_t x = 0; x < count; x += YF_GROUP) {
        const __m256 sums[3] = {color_at(&m, 0, from, x), color_at(&m, 1, from, x),
                                color_at(&m, 2, from, x)};
        for (int i = 0; i < 3; i++)
            _mm256_storeu_ps(to[i] + x, clip ? clip_to_unit(sums[i]) : sums[i]);
    }
}

void yf_install_shade_avx2(yf_dsp *dsp)
{
    dsp->floats.transform = transform;
    dsp->floats.convert_primaries = yf_convert_primaries_row;
    dsp->floats.average = yf_average_row;
}
