/* The curves between signals and light, in double precision, and polynomials that stand in for
 * them. Kernels never evaluate a tone curve: they get it as the pieces that are fitted here. */
#ifndef YF_PLAN_LIGHT_H
#define YF_PLAN_LIGHT_H

#include "plan/pass.h"

enum { YF_MOST_TERMS = 5 };

/* The PQ EOTF, in nits, and the inverse OETF of HLG, from 0 to 1. */
double yf_pq_to_nits(double signal);
double yf_hlg_to_unit_scene(double signal);

/* Replaces the `count` values at `nodes` with the terms, in rising order, of the polynomial through
 * them. */
void yf_interpolate_polynomial(double *terms, const double *nodes, int count);

/* Node `index` of the `count` at which a polynomial is best made to meet a curve from `low` to
 * `high`. These are Chebyshev's. */
double yf_node_between(double low, double high, int index, int count);

/* The last tone curve that was fitted, which took longer than all the rest of its plan. Start it
 * from zero. */
typedef struct yf_known_curve {
    yf_transfer transfer;
    yf_tone_curve curve;
    float peak_nits, white_nits;
    yf_tone_spline spline;
} yf_known_curve;

/* Returns the tone curve of a job whose source is PQ or HLG. */
yf_tone_spline yf_plan_tone_curve(const yf_job *job, yf_known_curve *known);

#endif
