/* The ways in which RGB lies in memory. */
#ifndef YF_CPU_LAYOUT_H
#define YF_CPU_LAYOUT_H

#include <stddef.h>
#include <string.h>

#include "plan/pass.h"

enum { YF_RGB_PLANES, YF_RGB_PACKED, YF_RGB_THEN_ALPHA, YF_ALPHA_THEN_RGB };

YF_INLINE int32_t yf_rgb_layout(const yf_surface *dst)
{
    if (!(dst->components & YF_COMPONENTS_ALPHA))
        return dst->component[1].plane ? YF_RGB_PLANES : YF_RGB_PACKED;
    return dst->component[3].offset ? YF_RGB_THEN_ALPHA : YF_ALPHA_THEN_RGB;
}

/* In portable C, each step is a loop over this many pixels, simple enough to be vectorised. */
enum { YF_STRIP = 128 };

YF_INLINE void yf_interleave_rgb(int32_t layout, uint8_t *restrict dst,
                                 uint8_t channels[3][YF_STRIP], ptrdiff_t count)
{
    const ptrdiff_t step = layout == YF_RGB_PACKED ? 3 : 4, first = layout == YF_ALPHA_THEN_RGB;
    for (ptrdiff_t x = 0; x < count; x++) {
        for (ptrdiff_t i = 0; i < 3; i++)
            dst[x * step + first + i] = channels[i][x];
        if (step == 4)
            dst[x * step + (first ? 0 : 3)] = UINT8_MAX;
    }
}

/* Stores opaque pixels from `x` on, in the rows of the three channels. */
YF_INLINE void yf_pack_rgb(int32_t layout, uint8_t *const dst[3], ptrdiff_t x,
                           uint8_t channels[3][YF_STRIP], ptrdiff_t count)
{
    if (layout == YF_RGB_PACKED)
        yf_interleave_rgb(YF_RGB_PACKED, dst[0] + 3 * x, channels, count);
    else if (layout == YF_RGB_THEN_ALPHA)
        yf_interleave_rgb(YF_RGB_THEN_ALPHA, dst[0] + 4 * x, channels, count);
    else if (layout == YF_ALPHA_THEN_RGB)
        yf_interleave_rgb(YF_ALPHA_THEN_RGB, dst[0] + 4 * x, channels, count);
    else
        for (int32_t i = 0; i < 3; i++)
            memcpy(dst[i] + x, channels[i], count);
}

#endif
