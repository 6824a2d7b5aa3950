/* A stream is the components of a source that are read together: they share a plane, a step and a
 * mask. NV12 has two, planar YUV three, and packed RGB one. */
#ifndef YF_CPU_STREAMS_H
#define YF_CPU_STREAMS_H

#include "plan/pass.h"

typedef struct yf_stream {
    int32_t plane, grid, type, step;
    int32_t start, extent; /* the bytes of a pixel that hold its components */
    uint32_t mask;
    int32_t channels;
    int32_t component[4], offset[4]; /* by channel; offsets count from `start` */
} yf_stream;

typedef struct yf_streams {
    yf_stream stream[4];
    int32_t count;
} yf_streams;

yf_streams yf_find_streams(const yf_surface *src);

/* For a stream of all four components. */
YF_INLINE bool yf_has_alpha_first(const yf_stream *stream) { return stream->offset[3] == 0; }

/* The bytes of a row that the pass may read, from the stream's `start`. */
YF_INLINE int32_t yf_stream_bytes(const yf_pass *pass, const yf_stream *stream)
{
    const yf_axis *axis = &pass->axis[stream->grid][0];
    return (axis->last >> axis->shift) * stream->step + stream->extent;
}

#endif
