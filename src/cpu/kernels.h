/* The table of kernels. */
#ifndef YF_CPU_KERNELS_H
#define YF_CPU_KERNELS_H

#include "cpu/kernel.h"

/* The fastest kernel of the table that accepts `pass`. There always is one. */
const yf_kernel *yf_kernel_from_table(const yf_pass *pass);

#endif
