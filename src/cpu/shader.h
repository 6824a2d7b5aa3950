/* The colour arithmetic of a pass, on runs of floats, in as few steps as the pass allows. */
#ifndef YF_CPU_SHADER_H
#define YF_CPU_SHADER_H

#include "cpu/kernel.h"

typedef struct yf_shader {
    const yf_pass *pass;
    const yf_float_dsp *dsp;

    /* Which steps yf_shade takes. A last step that is only a scale and an offset is left to the
     * store, and `rest` holds it. */
    bool decodes, clips, encodes;
    float decode[3][4];
    yf_values rest;
    int32_t source[3]; /* the samples that `rest` applies to, unless the shader decodes */

    /* If this is not NULL, it does the work of yf_shade and of the store in one step. */
    yf_store_colors *store_colors;
    yf_coloring coloring;
} yf_shader;

/* Whether the shader of a pass has the DSP table's `store_tensor` for its `store_colors`. */
bool yf_stores_tensor(const yf_pass *pass);

void yf_set_up_shader(yf_shader *shader, const yf_pass *pass, const yf_float_dsp *dsp);

/* Turns the samples `in` into the values to store. Each row of the result is one of `in` or of
 * `out`. */
yf_values yf_shade(const yf_shader *shader, float *const in[4], float *const out[4], int32_t count);

/* The same for a run where a warp meets its border. */
yf_values yf_shade_border(const yf_shader *shader, float *const in[4], const float *coverage,
                          float *const out[4], int32_t count);

/* The same for any run of a pass that blends. Unless it `is_at_border`, `coverage` is overwritten
 * with ones. */
yf_values yf_shade_blended(const yf_shader *shader, float *const in[4], float *coverage,
                           bool is_at_border, float *const out[4], int32_t count);

#endif
