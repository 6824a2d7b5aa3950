/* The planner: from a checked job to passes. All colour and geometry arithmetic is in this folder.
 */
#ifndef YF_PLANNER_H
#define YF_PLANNER_H

#include <yuvfuse/yuvfuse.h>

#include "plan/color.h"
#include "plan/gamut.h"
#include "plan/geometry.h"

enum { YF_MAX_PASSES = 2, YF_MAX_EDGE_PASSES = 4 };

/* Returns how many passes the job takes. With `items`, they are left for yf_aim_resize or
 * yf_aim_warp to aim, and nothing is assumed of the crop or matrix. */
int yf_plan(const yf_job *job, const yf_items *items, yf_pass passes[YF_MAX_PASSES],
            yf_framing framings[YF_MAX_PASSES]);

/* The passes that then repeat the edge of a coded surface. Each reads the job's destination,
 * and writes a strip of it that begins yf_edge_offset bytes into a plane. */
bool yf_repeats_edges(const yf_job *job);
int yf_plan_edges(const yf_job *job, yf_pass passes[YF_MAX_EDGE_PASSES]);
int64_t yf_edge_offset(const yf_pass *pass, int plane);

/* The framing of a pass over whole pixels, and the two rectangles of a resize. */
yf_framing yf_job_framing(const yf_job *job);
yf_window yf_job_crop(const yf_job *job, const yf_framing *framing);
yf_window yf_job_placed(const yf_job *job, const yf_framing *framing);

/* Of the floats of one item. */
static inline int64_t yf_item_bytes(yf_item_kind kind)
{
    return (int64_t)sizeof(float) * (kind == YF_ITEM_BOX ? 4 : kind == YF_ITEM_AFFINE ? 6 : 9);
}

/* Has yf_item_crop take boxes in the destination of `transform`. */
void yf_map_boxes_by(yf_framing *framing, const yf_transform *transform);

/* A warp both ways round; false if it is singular. */
bool yf_warp_matrices(const yf_warp *warp, yf_mat3 *to_src, yf_mat3 *to_dst);

#endif
