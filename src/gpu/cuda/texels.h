/* The addresses by which kernels reach a CUDA surface, which has none of its own. From the top: a
 * mark, the surface object, the row, and the byte in the row. So the host and the kernels compute
 * with them as with any other. */
#ifndef YF_CUDA_TEXELS_H
#define YF_CUDA_TEXELS_H

#include "plan/portable.h"

enum { YF_TEXEL_ROW_BIT = 17, YF_SURFACE_BIT = 38, YF_TEXEL_MARK_BIT = 60 };
enum { YF_SURFACE_LIMIT = 1 << (YF_TEXEL_MARK_BIT - YF_SURFACE_BIT) };

YF_INLINE bool yf_is_in_surface(uint64_t address) { return address >> YF_TEXEL_MARK_BIT & 1; }

/* Of the first texel. */
YF_INLINE uint64_t yf_surface_address(uint64_t surface)
{
    return (YF_SURFACE_LIMIT | surface) << YF_SURFACE_BIT;
}

#endif
