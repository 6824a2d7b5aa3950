/* A pass: the plain data that the planner makes of a job, and all that a back end sees of it.
 *
 * For each pixel of a width x height grid, a pass computes up to four components:
 *
 *     v = sample(src)                      raw words under their mask, not shifted down
 *     c = decode * (v0, v1, v2, 1)         then, as flagged: clip to [0, 1], tone map
 *     d = encode * (c0, c1, c2, 1)         and d3 = v3 * alpha_scale, or pad[3] with no alpha read
 *     store(dst, d)                        rounded and saturated, then shifted up
 *
 * A pass that blends weighs its colours by alpha: see plan/alpha.h.
 *
 * A job is one pass, or a luma and a chroma pass where YUV stays YUV. */
#ifndef YF_PASS_H
#define YF_PASS_H

#include "plan/filters.h"

/* Sets of components. Luma and chroma of YUV are as named; RGB fills the same three. */
enum {
    YF_COMPONENTS_LUMA = 1,
    YF_COMPONENTS_CHROMA = 6,
    YF_COMPONENTS_COLOR = 7,
    YF_COMPONENTS_ALPHA = 8
};

#ifdef YF_DIALECT /* what a kernel needs of yuvfuse/formats.h, which it cannot include */
enum {
    YF_DTYPE_U8,
    YF_DTYPE_I8,
    YF_DTYPE_F16,
    YF_DTYPE_BF16,
    YF_DTYPE_F32,
    YF_DTYPE_U16,
    YF_DTYPE_U32
};

typedef struct yf_component {
    uint8_t plane, offset, step, shift;
} yf_component;
#endif

enum { YF_RESIZE, YF_AFFINE, YF_PERSPECTIVE };
enum { YF_FRAME_CHROMA, YF_FIELD_CHROMA_REPEATED, YF_FIELD_CHROMA_INTERPOLATED };
enum { YF_TONE_NONE, YF_TONE_PQ, YF_TONE_HLG, YF_TONE_SDR }; /* the last only changes primaries */
enum { YF_NO_BLENDING, YF_KEEP_ALPHA, YF_LAY_OVER };

/* How a destination's chroma comes from the pixels along one axis. */
enum { YF_KEEP, YF_AVERAGE_CENTERED, YF_AVERAGE_COSITED, YF_AVERAGE_FIELDS };

/* Where one side's samples lie. The colour components are in memory order (luma stays component 0),
 * and the matrices are permuted to match, so BGR looks like RGB and NV21 like NV12. The exception
 * is the source of a chroma pass, whose components pair with the destination's: `decode` stays
 * diagonal. */
typedef struct yf_surface {
    int64_t pitch[3];
    yf_component component[4];
    int32_t components; /* those in use; the others are zero, and read as zero */
    int32_t type;
    int32_t depth;
    int32_t unused;
} yf_surface;

/* One stored axis of the source, for one grid of samples. Positions are 32.32 fixed point.
 *
 * In a resize, the i-th column (or row) of the picture lies at `origin + i * step`.
 * In a warp, luma position p lies at `origin + p * step`, where the step is 1 or 1/2.
 * Tap t, between `first` and `last`, reads sample `t >> shift`. plan/taps.h gives the weights. */
typedef struct yf_axis {
    int64_t origin, step; /* the step is negative along a flipped axis */
    int32_t first, last;
    int32_t shift;
    float width; /* by how much the filter is stretched; for area, the footprint */
    float drift; /* what rounding took from `step`, where a tiny footprint would show it */
    int32_t unused;
} yf_axis;

typedef struct yf_region {
    int32_t x0, y0, x1, y1;
} yf_region;

typedef struct yf_hdr_tone {
    float luminance[3];
    float peak;      /* of the source, as a PQ signal */
    float knee, top; /* as parts of `peak`: where the curve starts to bend, and where it ends */
} yf_hdr_tone;

/* Light is signal / slope up to a signal of `toe`, and then ((signal + offset) / (1 + offset)) to
 * the power of `gamma`. */
typedef struct yf_sdr_tone {
    float gamma, offset, slope, toe;
} yf_sdr_tone;

/* The constants of plan/tone.h, with channels in component order. */
typedef struct yf_tone {
    float gamut[3][3];
    union {
        yf_hdr_tone hdr;
        yf_sdr_tone sdr;
    };
    float unused;
} yf_tone;

typedef struct yf_pass {
    yf_surface src, dst;
    int32_t width, height; /* of the destination's grid: chroma samples in a chroma pass */
    yf_region picture;     /* the rest of the grid is `pad`; all zero when there is no picture */

    int32_t mapping;     /* YF_RESIZE, YF_AFFINE or YF_PERSPECTIVE */
    int32_t filter;      /* the cheapest that gives the job's result: unscaled, often nearest */
    int32_t transposed;  /* a resize whose stored x axis runs down the destination */
    int32_t replicate;   /* a warp's border */
    int32_t fields;      /* if not YF_FRAME_CHROMA, axis[1][1] counts luma rows: yf_field_rows */
    int32_t chroma_rows; /* of the source */
    int32_t average[2];  /* across and down, for components 1 and 2 of the destination */
    yf_axis axis[2][2];  /* [0] for components 0 and 3, [1] for 1 and 2; then stored x, stored y */

    /* A warp with a constant border has a coverage k, the weight of the luma taps inside the
     * frame. There c = decode * (v0, v1, v2, k), tone mapped if flagged (after a clip), plus
     * (1 - k) * border, and then clipped if flagged; d3 gains (1 - k) * pad[3]. */
    float decode[3][4];
    float encode[3][4];
    float pad[4]; /* as d */
    float border[3];
    float alpha_scale;
    int32_t clip;
    int32_t mixes; /* `encode` is not diagonal: RGB becomes YUV or gray */
    int32_t transfer;
    int32_t blending;

    /* From a place in the grid to a luma position in the stored frame. If YF_AFFINE, the last
     * row is 0, 0, 1 and every position in the grid is within 2^30 of zero. */
    double warp[9];
    yf_tone tone;
    float background[3]; /* as c */
    float unused;
} yf_pass;

/* The first row of each plane. */
typedef struct yf_addresses {
    uint64_t src[3], dst[3];
} yf_addresses;

YF_INLINE int32_t yf_type_bytes(int32_t type)
{
    return type <= YF_DTYPE_I8 ? 1 : type == YF_DTYPE_F32 || type == YF_DTYPE_U32 ? 4 : 2;
}

YF_INLINE bool yf_type_is_float(int32_t type)
{
    return type >= YF_DTYPE_F16 && type <= YF_DTYPE_F32;
}

/* The largest code of an unsigned type. */
YF_INLINE uint32_t yf_max_code(int32_t depth) { return 0xffffffffU >> (32 - depth); }

/* The bits of an unsigned word that hold a component. The components of a YF_DTYPE_U32 share one
 * word, whose other bits are stored as ones. */
YF_INLINE uint32_t yf_component_mask(YF_LOCAL const yf_surface *surface, int32_t component)
{
    return yf_max_code(surface->depth) << surface->component[component].shift;
}

YF_INLINE int32_t yf_component_count(int32_t components)
{
    return (components & 1) + (components >> 1 & 1) + (components >> 2 & 1) + (components >> 3);
}

/* Which of yf_pass.axis a component is sampled on. */
YF_INLINE int32_t yf_component_grid(int32_t component) { return component == 1 || component == 2; }

#endif
