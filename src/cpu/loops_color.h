/* Steps of shading. Compilers vectorise these, once for each instruction set. */
#ifndef YF_CPU_LOOPS_COLOR_H
#define YF_CPU_LOOPS_COLOR_H

#include "cpu/dsp_float.h"

YF_INLINE float yf_brightest_at(float *const color[3], ptrdiff_t x)
{
    return yf_brightest((yf_color){{color[0][x], color[1][x], color[2][x]}});
}

YF_INLINE void yf_change_gamut(float *restrict c0, float *restrict c1, float *restrict c2,
                               yf_tone tone, const float *gain, const float *most, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++) {
        const yf_color light = {{c0[x], c1[x], c2[x]}};
        const float ratio = yf_at_most(most[x] / yf_at_least(yf_brightest(light), 1e-9F), gain[x]);
        c0[x] = yf_unit(yf_dot(tone.gamut[0], light) * ratio);
        c1[x] = yf_unit(yf_dot(tone.gamut[1], light) * ratio);
        c2[x] = yf_unit(yf_dot(tone.gamut[2], light) * ratio);
    }
}

YF_INLINE void yf_mix_primaries(float *restrict c0, float *restrict c1, float *restrict c2,
                                yf_tone tone, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++) {
        const yf_color light = {{c0[x], c1[x], c2[x]}};
        c0[x] = yf_unit(yf_dot(tone.gamut[0], light));
        c1[x] = yf_unit(yf_dot(tone.gamut[1], light));
        c2[x] = yf_unit(yf_dot(tone.gamut[2], light));
    }
}

/* Does what yf_convert_primaries does, one step at a time over a whole row. */
static inline void yf_convert_primaries_row(float *const color[3], const yf_tone *tone,
                                            ptrdiff_t count)
{
    const yf_sdr_tone curve = tone->sdr;
    for (int32_t i = 0; i < 3; i++)
        for (ptrdiff_t x = 0; x < count; x++)
            color[i][x] = yf_curve_to_light(curve, color[i][x]);
    yf_mix_primaries(color[0], color[1], color[2], *tone, count);
    for (int32_t i = 0; i < 3; i++)
        for (ptrdiff_t x = 0; x < count; x++)
            color[i][x] = yf_light_to_curve(curve, color[i][x]);
}

/* Does what yf_tone_map or yf_convert_primaries does, over a whole row. Each step is a loop of its
 * own, with a body short enough for the processor to overlap its iterations. */
static inline void yf_tone_map_row(float *const color[3], const yf_tone *tone, int32_t transfer,
                                   const yf_shoulder *shoulder, ptrdiff_t count)
{
    float gain[YF_RUN + YF_SLACK], level[YF_RUN + YF_SLACK];
    count = (count + YF_GROUP - 1) & -YF_GROUP;
    if (transfer == YF_TONE_SDR) {
        yf_convert_primaries_row(color, tone, count);
        return;
    }
    if (transfer == YF_TONE_PQ) {
        for (ptrdiff_t x = 0; x < count; x++) {
            gain[x] = 1.0F;
            level[x] = yf_brightest_at(color, x);
        }
        for (int32_t i = 0; i < 3; i++)
            for (ptrdiff_t x = 0; x < count; x++)
                color[i][x] = yf_fitted_pq(color[i][x]);
    } else {
        for (int32_t i = 0; i < 3; i++)
            for (ptrdiff_t x = 0; x < count; x++)
                color[i][x] = yf_fitted_hlg(color[i][x]);
        for (ptrdiff_t x = 0; x < count; x++) {
            const yf_color scene = {{color[0][x], color[1][x], color[2][x]}};
            gain[x] = yf_log2(yf_at_least(yf_dot(tone->hdr.luminance, scene), 1e-12F));
        }
        for (ptrdiff_t x = 0; x < count; x++) {
            gain[x] = yf_exp2(0.2F * gain[x]) * (YF_HLG_PEAK_NITS / YF_SDR_WHITE_NITS);
            level[x] = sqrtf(gain[x] * yf_brightest_at(color, x));
        }
    }
    for (ptrdiff_t x = 0; x < count; x++)
        level[x] = yf_shoulder_at(shoulder, level[x]);
    yf_change_gamut(color[0], color[1], color[2], *tone, gain, level, count);
    for (int32_t i = 0; i < 3; i++)
        for (ptrdiff_t x = 0; x < count; x++)
            color[i][x] = yf_fitted_sdr(color[i][x]);
}

static inline void yf_average_row(float *restrict out, const float *const in[3],
                                  const float down[3], int32_t across, ptrdiff_t count)
{
    const float *a = in[0], *b = in[1], *c = in[2];
    const float wa = down[0], wb = down[1], wc = down[2];
    if (across == YF_KEEP) {
        for (ptrdiff_t x = 0; x < count; x++)
            out[x] = wa * a[x] + wb * b[x] + wc * c[x];
        return;
    }
    float line[YF_RUN + YF_SLACK]; /* from pixel -1 */
    count = (count + YF_GROUP / 2 - 1) & -(YF_GROUP / 2);
    for (ptrdiff_t x = 0; x < 2 * count + YF_GROUP; x++)
        line[x] = wa * a[x - 1] + wb * b[x - 1] + wc * c[x - 1];
    const float before = across == YF_AVERAGE_COSITED ? 0.25F : 0.0F, after = 0.5F - before;
    for (ptrdiff_t x = 0; x < count; x++)
        out[x] = before * line[2 * x] + 0.5F * line[2 * x + 1] + after * line[2 * x + 2];
}

#endif
