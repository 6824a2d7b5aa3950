/* The planner: from a checked job to passes. All colour and geometry arithmetic is in this folder.
 */
#ifndef YF_PLANNER_H
#define YF_PLANNER_H

#include <yuvfuse/yuvfuse.h>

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

/* Which component of its format each colour component holds. */
typedef struct yf_order {
    int component[3];
} yf_order;

yf_order yf_memory_order(yf_format format);

/* ---- color.c ---- */

bool yf_is_normalized(const yf_normalization *normalization);
bool yf_has_limited_range(const yf_image *image);

/* What an RGB or gray image holds in one of its channels for a value from 0 to 1, unrounded. */
double yf_stored_value(const yf_image *image, const yf_normalization *normalization, int channel,
                       double value);

/* If not, each component of the destination comes from the same one of the source. */
bool yf_passes_through_rgb(const yf_job *job);

/* YF_NO_BLENDING, YF_KEEP_ALPHA or YF_LAY_OVER. */
int32_t yf_blending_of(const yf_job *job);

/* Fills in the matrices, padding and tone mapping of a pass whose surfaces and blending are set. */
void yf_plan_color(const yf_job *job, yf_order src, yf_order dst, yf_pass *pass);

/* ---- gamut.c ---- */

/* The share of red, green or blue in the luminance of white. */
double yf_luminance_of(yf_primaries primaries, int component);

/* Whether the job's source becomes BT.709, from HDR or from SDR with wide primaries. */
bool yf_maps_tones(const yf_job *job);

/* That of an SDR image, with the default filled in. */
yf_curve yf_curve_of(const yf_image *image);

/* For a job that maps tones, with the channels in this order. */
void yf_plan_tone(const yf_image *src, yf_order order, yf_pass *pass);

#endif
