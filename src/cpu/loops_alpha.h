/* Sampling and shading with colours weighted by alpha: see plan/alpha.h. The source is packed RGBA
 * of 8 or 16 bits, in any order. Compilers vectorise these, once for each instruction set. */
#ifndef YF_CPU_LOOPS_ALPHA_H
#define YF_CPU_LOOPS_ALPHA_H

#include "cpu/dsp_float.h"
#include "cpu/words.h"
#include "plan/alpha.h"

/* Adds a pixel, with its colours weighted by its alpha, to four sums in memory order. */
YF_INLINE void yf_add_weighted(int32_t bytes, ptrdiff_t alpha_place, float *restrict sums,
                               const uint8_t *pixel, float weight)
{
    const float unit = 1.0F / (float)yf_max_code(8 * bytes);
    const float alpha = (float)(int32_t)yf_read_word(pixel + alpha_place * bytes, bytes);
    const float opacity = alpha * unit;
#pragma GCC unroll 4
    for (ptrdiff_t c = 0; c < 4; c++)
        sums[c] += weight * ((float)(int32_t)yf_read_word(pixel + c * bytes, bytes) *
                             (c == alpha_place ? 1.0F : opacity));
}

YF_INLINE void yf_filter_down_weighted_as(int32_t bytes, ptrdiff_t alpha_place, float *restrict out,
                                          const yf_row_taps *rows, ptrdiff_t count)
{
    memset(out, 0, count * sizeof *out);
    for (int32_t tap = 0; tap < rows->taps; tap++) {
        const uint8_t *row = rows->first + tap * rows->pitch;
        const float weight = rows->weights[tap];
        for (ptrdiff_t x = 0; x < count / 4; x++)
            yf_add_weighted(bytes, alpha_place, out + 4 * x, row + 4 * x * bytes, weight);
    }
}

static inline void yf_filter_down_weighted(float *out, const yf_row_taps *rows, bool is_alpha_first,
                                           ptrdiff_t count)
{
    if (rows->type == YF_DTYPE_U16)
        yf_filter_down_weighted_as(2, 3, out, rows, count);
    else if (is_alpha_first)
        yf_filter_down_weighted_as(1, 0, out, rows, count);
    else
        yf_filter_down_weighted_as(1, 3, out, rows, count);
}

YF_INLINE void yf_gather_weighted_as(int32_t bytes, ptrdiff_t alpha_place, float *const out[4],
                                     const yf_warp_source *source, const yf_run_taps taps[2],
                                     ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++) {
        float sums[4] = {0};
        for (int32_t j = 0; j < taps[1].count; j++) {
            const uint8_t *row = source->first + taps[1].sample[j][x] * source->pitch;
            for (int32_t i = 0; i < taps[0].count; i++)
                yf_add_weighted(bytes, alpha_place, sums,
                                row + (ptrdiff_t)taps[0].sample[i][x] * 4 * bytes,
                                taps[1].weight[j][x] * taps[0].weight[i][x]);
        }
#pragma GCC unroll 4
        for (ptrdiff_t component = 0; component < 4; component++)
            out[component][x] = sums[(component + (alpha_place == 0)) % 4];
    }
}

static inline void yf_gather_weighted(float *const out[4], const yf_warp_source *source,
                                      const yf_run_taps taps[2], ptrdiff_t count)
{
    if (source->subplane->type == YF_DTYPE_U16)
        yf_gather_weighted_as(2, 3, out, source, taps, count);
    else if (yf_has_alpha_first(source->subplane))
        yf_gather_weighted_as(1, 0, out, source, taps, count);
    else
        yf_gather_weighted_as(1, 3, out, source, taps, count);
}

/* The source is RGB, so each component decodes by itself. */
static inline void yf_unweigh_row(float *const out[4], float *const in[4], const float *coverage,
                                  const yf_pass *pass, ptrdiff_t count)
{
    const float unit = yf_alpha_unit(&pass->src);
    for (int32_t i = 0; i < 3; i++) {
        const float *row = pass->decode[i], constant = row[3];
        const int32_t from = row[0] != 0 ? 0 : row[1] != 0 ? 1 : 2;
        const float gain = row[from], *samples = in[from], *alpha = in[3];
        float *restrict color = out[i];
        for (ptrdiff_t x = 0; x < count; x++) {
            const yf_layers layers = yf_layers_at(YF_KEEP_ALPHA, alpha[x] * unit, coverage[x]);
            color[x] = gain * samples[x] * layers.samples + constant * layers.offsets;
        }
    }
}

YF_INLINE void yf_layer_row_as(int32_t blending, float *const out[4], const float *alpha,
                               const float *coverage, const yf_pass *pass, ptrdiff_t count)
{
    const float unit = yf_alpha_unit(&pass->src), scale = pass->alpha_scale, opaque = pass->pad[3];
    for (int32_t i = 0; i < 3; i++) {
        const float border = pass->border[i], background = pass->background[i];
        float *restrict color = out[i];
        for (ptrdiff_t x = 0; x < count; x++) {
            const yf_layers layers = yf_layers_at(blending, alpha[x] * unit, coverage[x]);
            color[x] = yf_unit(color[x] * layers.picture + border * layers.border +
                               background * layers.background);
        }
    }
    float *restrict stored = out[3];
    for (ptrdiff_t x = 0; x < count; x++)
        stored[x] =
            blending == YF_KEEP_ALPHA ? alpha[x] * scale + (1.0F - coverage[x]) * opaque : opaque;
}

static inline void yf_layer_row(float *const out[4], const float *alpha, const float *coverage,
                                const yf_pass *pass, ptrdiff_t count)
{
    if (pass->blending == YF_KEEP_ALPHA)
        yf_layer_row_as(YF_KEEP_ALPHA, out, alpha, coverage, pass, count);
    else
        yf_layer_row_as(YF_LAY_OVER, out, alpha, coverage, pass, count);
}

#endif
