/* What the host and the reduce kernel agree on. */
#ifndef YF_KERNELS_REDUCE_H
#define YF_KERNELS_REDUCE_H

#include "gpu/kernels/launch.h"

/* The most pixels of a tile, with its halo. */
enum { YF_REDUCED_PIXELS = 256 };

/* The stored axis that is summed first. Going down is faster, but makes a line for each output row,
 * which is too much work where rows are enlarged a lot. */
YF_INLINE int32_t yf_summed_axis(YF_LOCAL const yf_pass *pass)
{
    const int64_t step = pass->axis[0][1].step;
    return step >= YF_ONE / 8 || step <= -YF_ONE / 8;
}

#endif
