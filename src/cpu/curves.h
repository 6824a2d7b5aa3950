/* The curves of plan/tone.h as polynomials, since a CPU has no fast logarithm or power. */
#ifndef YF_CPU_CURVES_H
#define YF_CPU_CURVES_H

#include "plan/tone.h"

enum { YF_SHOULDER_TERMS = 9 };

/* The shoulder of the tone curve: the light that the brightest channel is mapped to, from the knee
 * to the peak. It is a polynomial in `level * scale + offset`, clamped to [-1, 1]. The level is the
 * channel's signal for PQ, and the square root of its light for HLG. A light of 1 is SDR white. */
typedef struct yf_shoulder {
    float scale, offset;
    float terms[YF_SHOULDER_TERMS];
} yf_shoulder;

/* Fits the shoulder of a tone curve. The result is within 3e-5 of the light, at any peak. */
yf_shoulder yf_fit_shoulder(const yf_hdr_tone *tone, int32_t transfer);

/* Evaluates a polynomial whose terms rise in order. Even and odd powers are summed apart, which
 * halves the chain of dependent steps. */
YF_INLINE float yf_polynomial(const float *terms, int32_t count, float x)
{
    float sums[2] = {terms[count - 1], terms[count - 2]};
#pragma GCC unroll 16
    for (int32_t i = 2; i < count; i++)
        sums[i % 2] = sums[i % 2] * (x * x) + terms[count - 1 - i];
    return sums[count % 2] * x + sums[1 - count % 2];
}

YF_INLINE float yf_shoulder_at(const yf_shoulder *shoulder, float level)
{
    const float x = level * shoulder->scale + shoulder->offset;
    return yf_polynomial(shoulder->terms, YF_SHOULDER_TERMS,
                         yf_at_most(yf_at_least(x, -1.0F), 1.0F));
}

/* The next three are minimax fits over [0, 1]. The first two must be close, since a change of gamut
 * subtracts their results and the third is steep at black. */

/* yf_pq_to_light, in SDR whites. Within 6e-6 of the light, or 2e-6 of white if that is more. */
YF_INLINE float yf_fitted_pq(float signal)
{
    static const float terms[] = {1.34820302F,   4.05754017F,  6.43032035F, 8.04098754F,
                                  8.6603905F,    8.05707278F,  8.38601256F, 12.6877874F,
                                  -0.710278636F, -15.4744514F, 39.6811528F};
    const float root = signal * yf_polynomial(terms, 11, signal - 0.5F);
    return root * root;
}

/* yf_hlg_to_scene, within 1e-6 of the light. */
YF_INLINE float yf_fitted_hlg(float signal)
{
    static const float terms[] = {0.51474517F, 1.31033156F,  1.99577543F, 1.74781625F,
                                  1.22676468F, 0.788266544F, 0.263446066F};
    const float root =
        signal <= 0.5F ? signal * 0.577350269F : yf_polynomial(terms, 7, signal - 0.75F);
    return root * root;
}

/* yf_light_to_sdr, within 5e-5. White is exactly 1. */
YF_INLINE float yf_fitted_sdr(float light)
{
    static const float above[] = {1.05985104e-4F, 2.35217907e-2F, 0.540877965F, 1.43258806F,
                                  0.218877F};
    static const float below[] = {4.33484376e-6F, 2.05645044e-3F, 0.128378353F, 1.08553058F, 1.0F};
    return yf_at_most(light * yf_polynomial(above, 5, light) / yf_polynomial(below, 5, light),
                      1.0F);
}

#endif
