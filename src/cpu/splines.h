/* The fixed curves of tone mapping as splines, for instruction sets that can permute a vector. */
#ifndef YF_CPU_SPLINES_H
#define YF_CPU_SPLINES_H

#include "plan/light.h"

enum { YF_MOST_PIECES = 32 };

/* A polynomial for each piece, in the spline's own argument. Its terms rise in order. */
typedef struct yf_spline {
    _Alignas(64) float terms[YF_MOST_TERMS][YF_MOST_PIECES];
} yf_spline;

/* The argument of a spline of roots, for a signal from 0 to 1. Its nearest integer, modulo the
 * number of pieces, picks the piece. It is zero among the highlights, where the terms would
 * otherwise cancel and lose the most. */
static inline float yf_root_argument(float signal, int pieces)
{
    const float margin = 0x1p-16F;
    return signal * ((float)pieces - 2 * margin) + (margin - 0.75F * (float)pieces - 0.5F);
}

/* The argument of a spline of powers spans these eight octaves, whose bits pick the piece. */
#define YF_LOWEST_BASE 0x1p-8F
#define YF_HIGHEST_BASE (1 - 0x1p-24F)

typedef struct yf_splines {
    /* The square roots of yf_pq_to_light and yf_hlg_to_scene, which are nearer to polynomials. */
    yf_spline pq_root, hlg_root;

    /* yf_shown_to_sdr, with black at the lowest base and white at the highest; and x^(1/12). */
    yf_spline sdr, twelfth_root;
} yf_splines;

/* `pieces` is 8 or 32. */
void yf_fit_splines(yf_splines *splines, int pieces, int root_terms, int power_terms);

#endif
