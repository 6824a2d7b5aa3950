#include "cpu/curves.h"

#define PQ_WHITES (YF_PQ_PEAK_NITS / YF_SDR_WHITE_NITS)

static float level_of(float signal, int32_t transfer)
{
    return transfer == YF_TONE_PQ ? signal : sqrtf(yf_pq_to_light(signal) * PQ_WHITES);
}

static float signal_of(float level, int32_t transfer)
{
    return transfer == YF_TONE_PQ ? level : yf_light_to_pq(level * level / PQ_WHITES);
}

/* Replaces the values at `nodes` with the coefficients of the polynomial through them, by Newton's
 * divided differences. */
static void interpolate(double terms[YF_SHOULDER_TERMS], const double nodes[YF_SHOULDER_TERMS])
{
    for (int32_t order = 1; order < YF_SHOULDER_TERMS; order++)
        for (int32_t i = YF_SHOULDER_TERMS - 1; i >= order; i--)
            terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
    for (int32_t order = YF_SHOULDER_TERMS - 2; order >= 0; order--)
        for (int32_t i = order; i < YF_SHOULDER_TERMS - 1; i++)
            terms[i] -= nodes[order] * terms[i + 1];
}

yf_shoulder yf_fit_shoulder(const yf_hdr_tone *tone, int32_t transfer)
{
    const float knee = level_of(tone->knee * tone->peak, transfer);
    const float half = yf_at_least((level_of(tone->peak, transfer) - knee) / 2, 1e-6F);
    double nodes[YF_SHOULDER_TERMS], terms[YF_SHOULDER_TERMS];
    for (int32_t i = 0; i < YF_SHOULDER_TERMS; i++) {
        nodes[i] = cos(M_PI * i / (YF_SHOULDER_TERMS - 1)); /* Chebyshev's, with both ends */
        const float signal = signal_of(knee + half * (float)(1 + nodes[i]), transfer);
        terms[i] = yf_pq_to_light(yf_roll_off(tone, signal)) * PQ_WHITES;
    }
    interpolate(terms, nodes);

    yf_shoulder shoulder = {1 / half, -1 - knee / half};
    for (int32_t i = 0; i < YF_SHOULDER_TERMS; i++)
        shoulder.terms[i] = (float)terms[i];
    return shoulder;
}
