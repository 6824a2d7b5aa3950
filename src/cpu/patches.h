/* The kernel "patches", for destinations that are cut into those, unless the pipeline stores them
 * by itself. It has another kernel write a few rows into the cache, and deals their pieces out. */
#ifndef YF_CPU_PATCHES_H
#define YF_CPU_PATCHES_H

#include "cpu/kernel.h"

extern const yf_kernel yf_patches_kernel;

#endif
