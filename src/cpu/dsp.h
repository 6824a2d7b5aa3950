/* The inner loops, as a table that is filled with C and then overwritten by instruction set. */
#ifndef YF_CPU_DSP_H
#define YF_CPU_DSP_H

#include "cpu/dsp_direct.h"
#include "cpu/dsp_float.h"

/* A function touches only the image bytes that it is asked for, at any alignment. */
typedef struct yf_dsp {
    yf_float_dsp floats;
    yf_direct_dsp direct;
} yf_dsp;

/* Overwrites some functions. False, with nothing changed, where the processor lacks the set. */
bool yf_install_avx2(yf_dsp *dsp);
bool yf_install_avx512(yf_dsp *dsp);
bool yf_install_neon(yf_dsp *dsp);

#endif
