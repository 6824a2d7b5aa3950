/* One component of the source, filtered at the destination's positions. */
#ifndef TESTS_REFERENCE_SAMPLING_H
#define TESTS_REFERENCE_SAMPLING_H

#include "formats.h"

typedef struct sampled {
    double value;     /* as in color.h, with black beyond a constant border */
    double pad_share; /* the weight that fell beyond a constant border */
    bool is_padding;
    bool is_undefined; /* huge terms of a warp cancel here, so doubles cannot say where it lies */
} sampled;

typedef struct sample_request {
    const yf_job *job;
    int component;
    bool at_dst_chroma; /* at the destination's chroma positions, and not at its pixels */
    bool by_field;      /* the component is the 4:2:0 chroma of two fields */
    bool by_alpha;      /* each source pixel is multiplied by its alpha first */
    int size[2];        /* of the result */
    /* -1, 0 or 1 for each axis: the side to take where a warp's position is within rounding of a
     * jump. 0 is the side that it is on. */
    int lean[2];
} sample_request;

/* Both return size[0] * size[1] values, which the caller frees. */
sampled *sample_resized(const sample_request *sampling);
sampled *sample_warped(const sample_request *sampling);

#endif
