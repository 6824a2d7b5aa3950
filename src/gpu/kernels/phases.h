/* How the kernels that keep a picture's size bring subsampled chroma up to it. */
#ifndef YF_KERNELS_PHASES_H
#define YF_KERNELS_PHASES_H

#include "plan/taps.h"

/* The phases of chroma interpolation along one axis. An even pixel gives the weight `even` to the
 * chroma sample before its own, and an odd pixel gives `odd` to the one after. */
typedef struct yf_chroma_phases {
    float even, odd;
} yf_chroma_phases;

YF_INLINE yf_chroma_phases yf_phases_of(YF_LOCAL const yf_axis *axis)
{
    const float both = axis->step == YF_ONE ? 0.0F : 0.5F;
    const float even = (uint32_t)axis->origin ? 0.5F * both : 0.0F;
    const yf_chroma_phases phases = {even, both - even};
    return phases;
}

/* The nearest sample that the axis lets a tap read. */
YF_INLINE int32_t yf_sample_within(YF_LOCAL const yf_axis *axis, int32_t sample)
{
    return yf_clamp(sample, axis->first >> axis->shift, axis->last >> axis->shift);
}

#endif
