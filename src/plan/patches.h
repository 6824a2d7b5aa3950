/* Where the samples of a destination with patches lie. */
#ifndef YF_PLAN_PATCHES_H
#define YF_PLAN_PATCHES_H

#include "plan/pass.h"

static inline bool yf_has_patches(const yf_job *job)
{
    return job->patches.x[0].size || job->patches.y[0].size || job->patches.copies > 1;
}

/* The destination, narrowed to the pixels that lie together in a row. */
static inline yf_image yf_unbroken_rows(const yf_job *job)
{
    yf_image dst = job->dst;
    dst.width = job->patches.x[0].size ? job->patches.x[0].size : dst.width;
    return dst;
}

/* An axis of the tensor that one plane is. */
typedef struct yf_tensor_axis {
    int64_t count, stride;
} yf_tensor_axis;

enum { YF_PATCH_AXES = 7 };

/* The axes of a plane: the pixels of a patch's row and the two cuts across, the same three down,
 * and the copies. An absent cut has a count of 1. The sides must be multiples of the cuts. */
void yf_patch_axes(const yf_job *job, yf_tensor_axis axes[YF_PATCH_AXES]);

/* The bytes from a plane's first sample to just past its last. */
int64_t yf_patch_span(const yf_job *job);

/* The cuts of a pass over a checked job that has patches. */
yf_cuts yf_plan_cuts(const yf_job *job);

#endif
