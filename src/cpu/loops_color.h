/* Steps of shading. Compilers vectorise these, once for each instruction set. */
#ifndef YF_CPU_LOOPS_COLOR_H
#define YF_CPU_LOOPS_COLOR_H

#include "cpu/dsp_float.h"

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
    count = (count + YF_GROUP - 1) & -YF_GROUP;
    for (int32_t i = 0; i < 3; i++)
        for (ptrdiff_t x = 0; x < count; x++)
            color[i][x] = yf_curve_to_light(curve, color[i][x]);
    yf_mix_primaries(color[0], color[1], color[2], *tone, count);
    for (int32_t i = 0; i < 3; i++)
        for (ptrdiff_t x = 0; x < count; x++)
            color[i][x] = yf_light_to_curve(curve, color[i][x]);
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
