/* Converts HDR and wide primaries to BT.709, by the steps of docs/pixels.md. The code avoids
 * branches and libm's slow functions, so that a loop over pixels vectorises. A GPU dialect brings
 * its own yf_log2 and yf_exp2. */
#ifndef YF_TONE_H
#define YF_TONE_H

#include "plan/pass.h"

#define YF_SDR_WHITE_NITS 203.0F
#define YF_HLG_PEAK_NITS 1000.0F
#define YF_PQ_PEAK_NITS 10000.0F

/* ITU-R BT.2100, table 4. */
#define YF_PQ_M1 (2610.0F / 16384)
#define YF_PQ_M2 (2523.0F / 32)
#define YF_PQ_C1 (3424.0F / 4096)
#define YF_PQ_C2 (2413.0F / 128)
#define YF_PQ_C3 (2392.0F / 128)

#ifndef YF_DIALECT
typedef union yf_float_bits {
    float value;
    int32_t bits;
} yf_float_bits;

/* log2(x) for a normal float above 0, from its exponent and a series in its mantissa. */
YF_INLINE float yf_log2(float x)
{
    yf_float_bits mantissa = {x};
    const int32_t exponent = (mantissa.bits - 0x3f3504f3) >> 23; /* leaves 0.707 to 1.414 */
    mantissa.bits -= exponent * (1 << 23);
    const float t = (mantissa.value - 1.0F) / (mantissa.value + 1.0F), s = t * t;
    return (float)exponent +
           t * (2.88539008F + s * (0.961798841F + s * (0.576715F + s * 0.43172F)));
}

/* 2^x for x from -126 to 126, from a polynomial in its fraction. */
YF_INLINE float yf_exp2(float x)
{
    const int32_t whole = (int32_t)(x + 127.5F) - 127;
    const float f = x - (float)whole;
    const float high = 9.61843736e-3F + f * (1.33988744e-3F + f * 1.53533619e-4F);
    yf_float_bits power = {
        1.0F + f * (0.693147203F + f * (0.240226479F + f * (5.55033247e-2F + f * high)))};
    power.bits += whole * (1 << 23);
    return power.value;
}
#endif

/* These are fmaxf and fminf in a form that vectorises. A NaN gives the limit. */
YF_INLINE float yf_at_least(float v, float floor) { return v > floor ? v : floor; }
YF_INLINE float yf_at_most(float v, float ceiling) { return v < ceiling ? v : ceiling; }
YF_INLINE float yf_unit(float v) { return yf_at_most(yf_at_least(v, 0.0F), 1.0F); }
YF_INLINE float yf_power(float x, float y) { return yf_exp2(yf_log2(x) * y); }

/* The PQ EOTF, with light as a fraction of 10,000 nits. The formula's signal^(1/m2) is so near 1
 * that subtracting from it would lose most of a float's bits, so its distance from 1 (`gap`) is
 * computed directly, from a series. */
YF_INLINE float yf_pq_to_light(float signal)
{
    const float u = yf_log2(yf_at_least(signal, 1e-5F)) * (0.693147181F / YF_PQ_M2);
    const float gap = -u * (1.0F + u * (0.5F + u * (1.0F / 6 + u * (1.0F / 24))));
    return yf_power((1.0F - YF_PQ_C1 - gap) / (YF_PQ_C2 - YF_PQ_C3 + YF_PQ_C3 * gap),
                    1.0F / YF_PQ_M1);
}

/* The inverse of yf_pq_to_light, which avoids the same loss in the same way. */
YF_INLINE float yf_light_to_pq(float light)
{
    const float y = yf_power(yf_at_least(light, 1e-9F), YF_PQ_M1);
    const float gap = (1.0F - YF_PQ_C1) * (1.0F - y) / (1.0F + YF_PQ_C3 * y);
    const float log = -gap * (1.0F + gap * (0.5F + gap * (1.0F / 3 + gap * 0.25F)));
    return yf_exp2(log * (YF_PQ_M2 * 1.44269504F));
}

/* The inverse OETF of HLG, from ITU-R BT.2100, table 5. */
YF_INLINE float yf_hlg_to_scene(float signal)
{
    const float high = yf_exp2((signal - 0.55991073F) * (1.44269504F / 0.17883277F)) + 0.28466892F;
    return signal <= 0.5F ? signal * signal * (1.0F / 3) : high * (1.0F / 12);
}

/* The EETF of ITU-R BT.2390, from PQ signal to PQ signal. */
YF_INLINE float yf_roll_off(YF_LOCAL const yf_hdr_tone *tone, float signal)
{
    const float e = yf_at_most(signal / tone->peak, 1.0F);
    const float span = yf_at_least(1.0F - tone->knee, 1e-6F);
    const float t = (e - tone->knee) / span;
    const float bent = tone->knee + (tone->top - tone->knee) * t * t * (3.0F - 2.0F * t) +
                       span * t * (1.0F - t) * (1.0F - t);
    return (e < tone->knee ? e : bent) * tone->peak;
}

/* The inverse EOTF of ITU-R BT.1886, with black at 1/1000 of white. */
YF_INLINE float yf_light_to_sdr(float light)
{
    const float black = 0.0562341325F; /* 0.001^(1/2.4) */
    return (yf_power(0.001F + 0.999F * yf_unit(light), 1.0F / 2.4F) - black) *
           (1.0F / (1.0F - black));
}

/* An SDR source's own curve, and its inverse. Both take values within [0, 1]. */
YF_INLINE float yf_curve_to_light(yf_sdr_tone curve, float signal)
{
    const float base = (signal + curve.offset) * (1.0F / (1.0F + curve.offset));
    const float bent = yf_power(yf_at_least(base, 1e-9F), curve.gamma);
    return signal <= curve.toe ? signal * (1.0F / curve.slope) : bent;
}

YF_INLINE float yf_light_to_curve(yf_sdr_tone curve, float light)
{
    const float root = yf_power(yf_at_least(light, 1e-9F), 1.0F / curve.gamma);
    const float straight = light * curve.slope;
    return straight <= curve.toe ? straight : root + (root - 1.0F) * curve.offset;
}

typedef struct yf_color {
    float c[3];
} yf_color;

YF_INLINE float yf_dot(YF_LOCAL const float *row, yf_color v)
{
    return row[0] * v.c[0] + row[1] * v.c[1] + row[2] * v.c[2];
}

YF_INLINE float yf_brightest(yf_color v)
{
    return yf_at_least(yf_at_least(v.c[0], v.c[1]), v.c[2]);
}

/* Converts an SDR signal within [0, 1] to BT.709's primaries, and keeps its curve. */
YF_INLINE yf_color yf_convert_primaries(YF_LOCAL const yf_tone *tone, yf_color signal)
{
    const yf_sdr_tone curve = tone->sdr;
    yf_color light, converted;
    for (int i = 0; i < 3; i++)
        light.c[i] = yf_curve_to_light(curve, signal.c[i]);
    for (int i = 0; i < 3; i++)
        converted.c[i] = yf_light_to_curve(curve, yf_unit(yf_dot(tone->gamut[i], light)));
    return converted;
}

/* Tone maps a PQ or HLG signal within [0, 1] to SDR with BT.709's primaries. */
YF_INLINE yf_color yf_tone_map(YF_LOCAL const yf_tone *tone, int32_t transfer, yf_color signal)
{
    yf_color light;
    float brightest_signal;
    if (transfer == YF_TONE_PQ) {
        for (int i = 0; i < 3; i++)
            light.c[i] = yf_pq_to_light(signal.c[i]);
        brightest_signal = yf_brightest(signal);
    } else {
        for (int i = 0; i < 3; i++)
            light.c[i] = yf_hlg_to_scene(signal.c[i]);
        const float gain = yf_power(yf_at_least(yf_dot(tone->hdr.luminance, light), 1e-12F), 0.2F);
        for (int i = 0; i < 3; i++)
            light.c[i] *= gain * (YF_HLG_PEAK_NITS / YF_PQ_PEAK_NITS);
        brightest_signal = yf_light_to_pq(yf_brightest(light));
    }
    const float mapped = yf_pq_to_light(yf_roll_off(&tone->hdr, brightest_signal));
    const float ratio = mapped / yf_at_least(yf_brightest(light), 1e-9F);
    yf_color sdr;
    for (int i = 0; i < 3; i++)
        sdr.c[i] = yf_light_to_sdr(yf_dot(tone->gamut[i], light) * ratio *
                                   (YF_PQ_PEAK_NITS / YF_SDR_WHITE_NITS));
    return sdr;
}

#endif
