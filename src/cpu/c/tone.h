/* The portable `tone_map` of cpu/dsp_float.h. */
#ifndef YF_CPU_C_TONE_H
#define YF_CPU_C_TONE_H

#include "cpu/dsp_float.h"

void yf_tone_map_c(float *const out[3], float *const in[3], const float decode[3][4],
                   const yf_pass *pass, ptrdiff_t count);

#endif
