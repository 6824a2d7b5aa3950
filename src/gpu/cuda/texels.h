/* A CUDA surface has no address, so we make one up. From the top, its bits are a mark, the surface
 * object, the row, and the byte in the row. The host and the kernels can then compute with it as
 * with any other address, and ptx.c takes it apart at each access. */
#ifndef YF_CUDA_TEXELS_H
#define YF_CUDA_TEXELS_H

#include "plan/portable.h"

enum { YF_TEXEL_ROW_BIT = 17, YF_SURFACE_BIT = 38, YF_TEXEL_MARK_BIT = 60 };
enum { YF_SURFACE_LIMIT = 1 << (YF_TEXEL_MARK_BIT - YF_SURFACE_BIT) };

YF_INLINE bool yf_is_in_surface(uint64_t address) { return address >> YF_TEXEL_MARK_BIT & 1; }

/* The address of a surface's first texel. */
YF_INLINE uint64_t yf_surface_address(uint64_t surface)
{
    return (YF_SURFACE_LIMIT | surface) << YF_SURFACE_BIT;
}

#endif
