/* The steps by which HDR and wide primaries become BT.709, as docs/pixels.md gives them. The code
 * avoids branches and libm's slow functions, so that a loop over pixels vectorises. A GPU dialect
 * brings its own yf_log2 and yf_exp2. */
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

/* These are fmaxf and fminf, on a CPU in a form that vectorises. A NaN gives the limit. */
#ifdef YF_DIALECT
YF_INLINE float yf_at_least(float v, float floor) { return fmaxf(v, floor); }
YF_INLINE float yf_at_most(float v, float ceiling) { return fminf(v, ceiling); }
#else
YF_INLINE float yf_at_least(float v, float floor) { return v > floor ? v : floor; }
YF_INLINE float yf_at_most(float v, float ceiling) { return v < ceiling ? v : ceiling; }
#endif
YF_INLINE float yf_unit(float v) { return yf_at_most(yf_at_least(v, 0.0F), 1.0F); }
YF_INLINE float yf_power(float x, float y) { return yf_exp2(yf_log2(x) * y); }

/* The PQ EOTF, with light as a fraction of 10,000 nits. This is a minimax fit, within 6e-6 of the
 * light, or of 30 nits if that is more. It must be so close because a change of gamut subtracts one
 * channel's light from another's, and the curve that follows is steep at black. */
YF_INLINE float yf_pq_to_light(float signal)
{
    const float s = signal;
    const float high = -18.2396946F + s * (14.697504F + s * (-6.77595472F + s * 1.41084099F));
    const float log =
        -9.37218189F + s * (11.0528374F + s * (-8.4463377F + s * (15.6657982F + s * high)));
    return s * (s + 0.005F) * yf_exp2(log);
}

/* The inverse of the PQ EOTF. The formula's last base is so near 1 that a float would lose most of
 * its bits, so its distance from 1 (`gap`) is computed directly, and its logarithm from a series.
 */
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
    const float rate = 1.44269504F / 0.17883277F, log_of_12 = 3.5849625F;
    const float high = yf_exp2(signal * rate - (0.55991073F * rate + log_of_12)) + 0.28466892F / 12;
    return signal <= 0.5F ? signal * signal * (1.0F / 3) : high;
}

/* The largest argument of a tone curve's spline, which is still within its last piece. */
#define YF_TONE_END (YF_TONE_PIECES - 0x1p-20F)

/* Light below this, in the units of the two functions above, is taken for black. */
#define YF_LEAST_LIGHT 2e-8F

YF_INLINE float yf_tone_argument(YF_LOCAL const yf_tone_spline *tone, float level)
{
    return yf_at_most(level * tone->slope + yf_unit(level - tone->knee) * tone->bend, YF_TONE_END);
}

/* The new light of a pixel's brightest channel, as a part of white. */
YF_INLINE float yf_mapped_light(YF_LOCAL const yf_tone_spline *tone, float argument)
{
    const int32_t piece = (int32_t)argument;
    float root = tone->terms[YF_TONE_TERMS - 1][piece];
    YF_UNROLLED (i, YF_TONE_TERMS - 1)
        root = root * argument + tone->terms[YF_TONE_TERMS - 2 - i][piece];
    return root * root;
}

/* The light of black on the target's display, as a part of white. */
#define YF_SDR_BLACK 0.001F

/* The inverse EOTF of ITU-R BT.1886, for the display's own light, from YF_SDR_BLACK to 1. */
YF_INLINE float yf_shown_to_sdr(float shown)
{
    const float black = 0.0562341325F; /* YF_SDR_BLACK^(1/2.4) */
    return yf_power(shown, 1.0F / 2.4F) * (1.0F / (1.0F - black)) - black / (1.0F - black);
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

/* The level, as yf_tone_spline defines it, of the light in an HLG scene. A display shows the
 * brightest channel at `brightest * luminance^0.2`. */
YF_INLINE float yf_hlg_level(float brightest, float luminance)
{
    return yf_exp2(yf_log2(brightest) * (1.0F / 2.4F) +
                   yf_log2(yf_at_least(luminance, 1e-12F)) * (0.2F / 2.4F));
}

#endif
