/* The colour arithmetic of a pass, on runs of floats, in as few steps as the pass allows. */
#ifndef YF_CPU_SHADER_H
#define YF_CPU_SHADER_H

#include "cpu/kernel.h"

typedef struct yf_shader {
    const yf_pass *pass;
    const yf_float_dsp *dsp;
    yf_shoulder shoulder;

    /* The steps of yf_shade. Whatever is only a scale and an offset is left to the store. */
    bool decodes, clips, encodes;
    float decode[3][4];
    yf_values rest;

    /* If there is one, it does the work of yf_shade and of the store. */
    yf_store_colors *store_colors;
    yf_coloring coloring;
} yf_shader;

void yf_set_up_shader(yf_shader *shader, const yf_pass *pass, const yf_float_dsp *dsp);

/* What to store for samples `in`. Each row of the result is one of `in` or of `out`. */
yf_values yf_shade(const yf_shader *shader, float *const in[4], float *const out[4], int32_t count);

/* The same where a warp meets its border. */
yf_values yf_shade_border(const yf_shader *shader, float *const in[4], const float *coverage,
                          float *const out[4], int32_t count);

/* Either, for a pass that blends. Away from the border, `coverage` is only room for a row. */
yf_values yf_shade_blended(const yf_shader *shader, float *const in[4], float *coverage,
                           bool is_at_border, float *const out[4], int32_t count);

#endif
