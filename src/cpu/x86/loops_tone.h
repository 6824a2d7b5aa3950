/* Tone mapping, for vectors of either width. Every curve is a spline whose terms lie side by side
 * in a vector or two, so that a permutation looks them up for all pixels at once.
 *
 * The file that includes this defines:
 *
 *   FLOATS, INTEGERS  the types of a vector
 *   OP(name)          the intrinsic for that width
 *   PIECES            of the splines that are not the pass's own: 8 or 32
 *   ROOT_TERMS, POWER_TERMS
 *   bits_of           a vector's floats as integers
 *   pick, pick_of_8   entry `index` of PIECES floats, and of 8; the index wraps around */
#ifndef YF_CPU_X86_LOOPS_TONE_H
#define YF_CPU_X86_LOOPS_TONE_H

#include "cpu/splines.h"
#include "system/system.h"

enum { WIDTH = sizeof(FLOATS) / sizeof(float) };

static yf_splines splines;

static void fit_splines(void) { yf_fit_splines(&splines, PIECES, ROOT_TERMS, POWER_TERMS); }

YF_INLINE FLOATS all(float value) { return OP(set1_ps)(value); }

/* A NaN gives `low`. */
YF_INLINE FLOATS between(FLOATS v, float low, float high)
{
    return OP(min_ps)(OP(max_ps)(v, all(low)), all(high));
}

YF_INLINE FLOATS largest(const FLOATS v[3]) { return OP(max_ps)(OP(max_ps)(v[0], v[1]), v[2]); }

YF_INLINE FLOATS weighted_sum(const FLOATS weights[3], const FLOATS v[3], FLOATS sum)
{
    for (int i = 0; i < 3; i++)
        sum = OP(fmadd_ps)(weights[i], v[i], sum);
    return sum;
}

YF_INLINE FLOATS spline_at(const yf_spline *spline, int terms, INTEGERS piece, FLOATS x)
{
    FLOATS sum = pick(spline->terms[terms - 1], piece);
    for (int i = terms - 2; i >= 0; i--)
        sum = OP(fmadd_ps)(sum, x, pick(spline->terms[i], piece));
    return sum;
}

/* The piece is the low bits of the exponent, and with 32 pieces the top of the mantissa too. */
YF_INLINE FLOATS power_at(const yf_spline *spline, FLOATS x)
{
    x = between(x, YF_LOWEST_BASE, YF_HIGHEST_BASE);
    return spline_at(spline, POWER_TERMS, OP(srli_epi32)(bits_of(x), PIECES == 8 ? 23 : 21), x);
}

/* Each step below is a loop over a run, since the processor could not overlap the iterations of one
 * that did them all. This one decodes samples, and leaves the square roots of their light. A level
 * is the largest signal, as the argument of a spline of roots. */
YF_INLINE void find_roots(float *const roots[3], float *levels, float *const in[3],
                          const float decode[3][4], const yf_spline *spline, ptrdiff_t count)
{
    const float lowest = yf_root_argument(0, PIECES), highest = yf_root_argument(1, PIECES);
    const float *const from[3] = {in[0], in[1], in[2]};
    FLOATS matrix[3][4];
    for (int i = 0; i < 12; i++)
        matrix[i / 4][i % 4] =
            all(decode[i / 4][i % 4] * (highest - lowest) + (i % 4 == 3 ? lowest : 0));
    for (ptrdiff_t x = 0; x < count; x += WIDTH) {
        FLOATS samples[3], signal[3];
        for (int i = 0; i < 3; i++)
            samples[i] = OP(loadu_ps)(from[i] + x);
        for (int i = 0; i < 3; i++)
            signal[i] = between(weighted_sum(matrix[i], samples, matrix[i][3]), lowest, highest);
        OP(storeu_ps)(levels + x, largest(signal));
        for (int i = 0; i < 3; i++) {
            const FLOATS root =
                spline_at(spline, ROOT_TERMS, OP(cvtps_epi32)(signal[i]), signal[i]);
            OP(storeu_ps)(roots[i] + x, root);
        }
    }
}

/* Loads the roots of the pixels from x on, and returns the brightest. */
YF_INLINE FLOATS load_roots(FLOATS root[3], float *const roots[3], ptrdiff_t x)
{
    for (int i = 0; i < 3; i++)
        root[i] = OP(loadu_ps)(roots[i] + x);
    return OP(max_ps)(largest(root), all(sqrtf(YF_LEAST_LIGHT)));
}

/* yf_hlg_level is also the brightest root times (luminance / brightest light)^(1/12), and that
 * ratio spans few octaves. */
YF_INLINE void find_hlg_levels(float *levels, float *const roots[3], const float luminance[3],
                               ptrdiff_t count)
{
    const FLOATS weights[3] = {all(luminance[0]), all(luminance[1]), all(luminance[2])};
    for (ptrdiff_t x = 0; x < count; x += WIDTH) {
        FLOATS light[3];
        const FLOATS most = load_roots(light, roots, x);
        for (int i = 0; i < 3; i++)
            light[i] = OP(mul_ps)(light[i], light[i]);
        const FLOATS ratio =
            OP(div_ps)(weighted_sum(weights, light, all(0)), OP(mul_ps)(most, most));
        OP(storeu_ps)(levels + x, OP(mul_ps)(most, power_at(&splines.twelfth_root, ratio)));
    }
}

/* Turns each level into the factor for its pixel's roots. The levels are `black` at black, and
 * `span` more at 1. */
YF_INLINE void find_factors(float *levels, float *const roots[3], const yf_tone_spline *curve,
                            float black, float span, ptrdiff_t count)
{
    const float knee = black + curve->knee * span, slope = curve->slope / span;
    const float bend = curve->bend / span;
    for (ptrdiff_t x = 0; x < count; x += WIDTH) {
        const FLOATS level = OP(loadu_ps)(levels + x);
        const FLOATS line = OP(fmadd_ps)(level, all(slope), all(-black * slope - knee * bend));
        const FLOATS bent = OP(fmadd_ps)(OP(max_ps)(level, all(knee)), all(bend), line);
        const FLOATS argument = OP(min_ps)(bent, all(YF_TONE_END));
        const INTEGERS piece = OP(cvttps_epi32)(argument);
        FLOATS root[3], mapped = pick_of_8(curve->terms[YF_TONE_TERMS - 1], piece);
        for (int i = YF_TONE_TERMS - 2; i >= 0; i--)
            mapped = OP(fmadd_ps)(mapped, argument, pick_of_8(curve->terms[i], piece));
        OP(storeu_ps)(levels + x, OP(div_ps)(mapped, load_roots(root, roots, x)));
    }
}

/* Scales the roots, converts their light to BT.709's primaries, and encodes it in their place. */
YF_INLINE void encode_light(float *const color[3], const float *factors, const yf_tone *tone,
                            ptrdiff_t count)
{
    FLOATS gamut[3][3];
    for (int i = 0; i < 9; i++)
        gamut[i / 3][i % 3] = all(tone->gamut[i / 3][i % 3] * (1 - YF_LOWEST_BASE));
    for (ptrdiff_t x = 0; x < count; x += WIDTH) {
        FLOATS light[3];
        for (int i = 0; i < 3; i++) {
            const FLOATS root = OP(mul_ps)(OP(loadu_ps)(color[i] + x), OP(loadu_ps)(factors + x));
            light[i] = OP(mul_ps)(root, root);
        }
        for (int i = 0; i < 3; i++) {
            const FLOATS base = weighted_sum(gamut[i], light, all(YF_LOWEST_BASE));
            OP(storeu_ps)(color[i] + x, power_at(&splines.sdr, base));
        }
    }
}

static void tone_map(float *const out[3], float *const in[3], const float decode[3][4],
                     const yf_pass *pass, ptrdiff_t count)
{
    const yf_hdr_tone *tone = &pass->tone.hdr;
    const bool is_pq = pass->transfer == YF_TONE_PQ;
    const float black = is_pq ? yf_root_argument(0, PIECES) : 0;
    const float span = is_pq ? yf_root_argument(1, PIECES) - black : 1;
    float *const color[3] = {out[0], out[1], out[2]};
    _Alignas(64) float levels[YF_RUN + YF_SLACK];
    find_roots(color, levels, in, decode, is_pq ? &splines.pq_root : &splines.hlg_root, count);
    if (!is_pq)
        find_hlg_levels(levels, color, tone->luminance, count);
    find_factors(levels, color, &tone->curve, black, span, count);
    encode_light(color, levels, &pass->tone, count);
}

static void install_tone_map(yf_dsp *dsp)
{
    static yf_once once = YF_ONCE_INIT;
    yf_call_once(&once, fit_splines);
    dsp->floats.tone_map = tone_map;
}

#endif
