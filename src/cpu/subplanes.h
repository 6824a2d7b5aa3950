/* A subplane is those components of a source that are read together, because they share a plane, a
 * step and a mask. NV12 and YUYV have two, planar YUV has three, and packed RGB has one. */
#ifndef YF_CPU_SUBPLANES_H
#define YF_CPU_SUBPLANES_H

#include "plan/pass.h"

typedef struct yf_subplane {
    int32_t plane, grid, type, step;
    int32_t start, extent; /* the bytes of a pixel that hold its components */
    uint32_t mask;
    int32_t channels;
    int32_t component[4], offset[4]; /* by channel; offsets count from `start` */
} yf_subplane;

typedef struct yf_subplanes {
    yf_subplane subplane[4];
    int32_t count;
} yf_subplanes;

yf_subplanes yf_find_subplanes(const yf_surface *src);

/* Whether alpha comes first in a pixel, for a subplane that has all four components. */
YF_INLINE bool yf_has_alpha_first(const yf_subplane *subplane) { return subplane->offset[3] == 0; }

/* How many bytes of a row the pass may read, counted from the subplane's `start`. */
YF_INLINE int32_t yf_subplane_bytes(const yf_pass *pass, const yf_subplane *subplane)
{
    const yf_axis *axis = &pass->axis[subplane->grid][0];
    return (axis->last >> axis->shift) * subplane->step + subplane->extent;
}

#endif
