/* Tone mapping in loops that compilers vectorise. The fixed curves of plan/tone.h are polynomials
 * here, since a CPU has no fast logarithm or power. */
#include "cpu/c/tone.h"

/* Evaluates a polynomial whose terms rise in order. Even and odd powers are summed apart, which
 * halves the chain of dependent steps. */
YF_INLINE float polynomial(const float *terms, int32_t count, float x)
{
    float sums[2] = {terms[count - 1], terms[count - 2]};
#pragma GCC unroll 16
    for (int32_t i = 2; i < count; i++)
        sums[i % 2] = sums[i % 2] * (x * x) + terms[count - 1 - i];
    return sums[count % 2] * x + sums[1 - count % 2];
}

/* The next three are minimax fits over [0, 1]. The first two must be close, since a change of gamut
 * subtracts their results and the third is steep at black. */

/* yf_pq_to_light. Within 6e-6 of the light, or 0.0004 nits if that is more. */
YF_INLINE float fitted_pq(float signal)
{
    static const float terms[] = {1.34820302F,   4.05754017F,  6.43032035F, 8.04098754F,
                                  8.6603905F,    8.05707278F,  8.38601256F, 12.6877874F,
                                  -0.710278636F, -15.4744514F, 39.6811528F};
    const float root = signal * polynomial(terms, 11, signal - 0.5F);
    return root * root * (YF_SDR_WHITE_NITS / YF_PQ_PEAK_NITS);
}

/* yf_hlg_to_scene, within 1e-6 of the light. */
YF_INLINE float fitted_hlg(float signal)
{
    static const float terms[] = {0.51474517F, 1.31033156F,  1.99577543F, 1.74781625F,
                                  1.22676468F, 0.788266544F, 0.263446066F};
    const float root =
        signal <= 0.5F ? signal * 0.577350269F : polynomial(terms, 7, signal - 0.75F);
    return root * root;
}

/* yf_shown_to_sdr, of light that runs from 0 to 1, within 5e-5. White is exactly 1. */
YF_INLINE float fitted_sdr(float light)
{
    static const float above[] = {1.05985104e-4F, 2.35217907e-2F, 0.540877965F, 1.43258806F,
                                  0.218877F};
    static const float below[] = {4.33484376e-6F, 2.05645044e-3F, 0.128378353F, 1.08553058F, 1.0F};
    return yf_at_most(light * polynomial(above, 5, light) / polynomial(below, 5, light), 1.0F);
}

YF_INLINE yf_color color_at(float *const color[3], ptrdiff_t x)
{
    return (yf_color){{color[0][x], color[1][x], color[2][x]}};
}

YF_INLINE void decode_row(float *restrict signal, float *const in[3], const float *row,
                          ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++)
        signal[x] = yf_unit(yf_dot(row, color_at(in, x)) + row[3]);
}

/* Turns signals into light, and finds each pixel's level. */
static void find_light(float *const color[3], float *restrict level, const yf_pass *pass,
                       ptrdiff_t count)
{
    if (pass->transfer == YF_TONE_PQ) {
        for (ptrdiff_t x = 0; x < count; x++)
            level[x] = yf_brightest(color_at(color, x));
        for (int32_t i = 0; i < 3; i++)
            for (ptrdiff_t x = 0; x < count; x++)
                color[i][x] = fitted_pq(color[i][x]);
        return;
    }
    for (int32_t i = 0; i < 3; i++)
        for (ptrdiff_t x = 0; x < count; x++)
            color[i][x] = fitted_hlg(color[i][x]);
    for (ptrdiff_t x = 0; x < count; x++)
        level[x] = yf_hlg_level(yf_at_least(yf_brightest(color_at(color, x)), YF_LEAST_LIGHT),
                                yf_dot(pass->tone.hdr.luminance, color_at(color, x)));
}

YF_INLINE void encode_row(float *restrict out, float *const light[3], const float *ratio,
                          const float *gamut, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++)
        out[x] = fitted_sdr(yf_unit(yf_dot(gamut, color_at(light, x)) * ratio[x]));
}

void yf_tone_map_c(float *const out[3], float *const in[3], const float decode[3][4],
                   const yf_pass *pass, ptrdiff_t count)
{
    const yf_tone_spline *tone = &pass->tone.hdr.curve;
    float rows[3][YF_RUN + YF_SLACK], ratio[YF_RUN + YF_SLACK];
    float *const light[3] = {rows[0], rows[1], rows[2]};
    for (int32_t i = 0; i < 3; i++)
        decode_row(light[i], in, decode[i], count);
    find_light(light, ratio, pass, count);
    for (ptrdiff_t x = 0; x < count; x++)
        ratio[x] = yf_tone_argument(tone, ratio[x]);
    for (ptrdiff_t x = 0; x < count; x++) /* only this loop looks values up */
        ratio[x] = yf_mapped_light(tone, ratio[x]);
    for (ptrdiff_t x = 0; x < count; x++)
        ratio[x] /= yf_at_least(yf_brightest(color_at(light, x)), YF_LEAST_LIGHT);
    for (int32_t i = 0; i < 3; i++)
        encode_row(out[i], light, ratio, pass->tone.gamut[i], count);
}
