/* The inner loops, as a table of functions. It is filled with the C versions, and then each
 * instruction set that the processor has overwrites those that it does faster. */
#ifndef YF_CPU_DSP_H
#define YF_CPU_DSP_H

#include "cpu/dsp_direct.h"
#include "cpu/dsp_float.h"

/* Every function takes images at any alignment, and touches only the bytes that it is asked for. */
typedef struct yf_dsp {
    yf_float_dsp floats;
    yf_direct_dsp direct;
    int32_t window; /* the size of those that `floats.filter_across_fixed` takes */
} yf_dsp;

/* Each overwrites some functions, or returns false and changes nothing if the processor lacks the
 * set. */
bool yf_install_avx2(yf_dsp *dsp);
bool yf_install_avx512(yf_dsp *dsp);
bool yf_install_neon(yf_dsp *dsp);

#endif
