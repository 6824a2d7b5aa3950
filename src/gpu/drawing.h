/* Turns a figure into launches. Common to all GPU back ends. */
#ifndef YF_GPU_DRAWING_H
#define YF_GPU_DRAWING_H

#include "gpu/packer.h"

yf_status yf_launch_figure(yf_packer *packer, const yf_launcher *launcher, const yf_figure *figure,
                           const yf_call *call);

#endif
