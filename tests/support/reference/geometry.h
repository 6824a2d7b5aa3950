/* Orientation, crop, placement and warp matrices. Axis 0 runs across and axis 1 down. */
#ifndef TESTS_REFERENCE_GEOMETRY_H
#define TESTS_REFERENCE_GEOMETRY_H

#include "formats.h"

typedef struct span {
    int64_t start, length;
} span;

/* One axis of the upright source, and the same axis of the destination. */
typedef struct upright_axis {
    int stored;   /* the axis of the stored frame that it runs along */
    bool flipped; /* and whether against it */
    int src_size, dst_size;
    span crop, placed;
} upright_axis;

upright_axis axis_of(const yf_job *job, int direction);

/* A position in upright pixels, as one in stored pixels; and the reverse. */
double stored_position(const upright_axis *axis, double upright);

/* The upright source pixel under a destination position, which is given in half pixels. */
int64_t pixel_under(const upright_axis *axis, int64_t halves);

/* Whether a destination pixel is picture, as far as this axis goes. */
bool is_picture(const upright_axis *axis, int pixel);

/* The luma index of chroma sample 0 on a subsampled axis. */
double chroma_origin(const yf_image *image, int direction);

bool is_interlaced_420(const yf_image *image);

/* The first stored row of the one field that a job samples, or NO_FIELD if it samples the frame. */
enum { NO_FIELD = -1 };
int sampled_field(const yf_job *job);

static inline bool is_warped(const yf_job *job) { return job->warp.direction || job->remap; }

/* The matrix from destination pixels to upright source pixels. */
void warp_to_src(const yf_warp *warp, double matrix[9]);

static inline double clamp(double value, double low, double high)
{
    if (value < low)
        return low;
    return value > high ? high : value;
}

#endif
