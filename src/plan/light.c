#include "plan/light.h"

#include "plan/tone.h"

double yf_pq_to_nits(double signal)
{
    const double p = pow(signal, 1.0 / YF_PQ_M2);
    return YF_PQ_PEAK_NITS * pow(fmax(p - YF_PQ_C1, 0) / (YF_PQ_C2 - YF_PQ_C3 * p), 1.0 / YF_PQ_M1);
}

static double nits_to_pq(double nits)
{
    const double y = pow(nits / YF_PQ_PEAK_NITS, YF_PQ_M1);
    return pow((YF_PQ_C1 + YF_PQ_C2 * y) / (1 + YF_PQ_C3 * y), YF_PQ_M2);
}

double yf_hlg_to_unit_scene(double signal)
{
    return signal <= 0.5 ? signal * signal / 3
                         : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

/* ---- Polynomials ---- */

/* By Newton's divided differences. */
void yf_interpolate_polynomial(double *terms, const double *nodes, int count)
{
    for (int order = 1; order < count; order++)
        for (int i = count - 1; i >= order; i--)
            terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
    for (int order = count - 2; order >= 0; order--)
        for (int i = order; i < count - 1; i++)
            terms[i] -= nodes[order] * terms[i + 1];
}

double yf_node_between(double low, double high, int index, int count)
{
    return (low + high) / 2 - (high - low) / 2 * cos(M_PI * (index + 0.5) / count);
}

/* ---- Tone curves, from nits to light as a part of the target's white ---- */

typedef struct tone_curve {
    double (*map)(const struct tone_curve *curve, double nits);
    double white, peak;
    double knee; /* in nits: where the shoulder begins */
    union {
        struct {
            double peak, knee, top; /* as PQ signals; `top` is the target's white */
        } pq;
        struct {
            double nominal;          /* the report's L_HDR */
            double log_hdr, log_sdr; /* of its two values of rho */
            double hdr, sdr;         /* those, less 1 */
            double squeeze;          /* fits a peak above `nominal` into the shoulder */
        } a;
    };
} tone_curve;

static double map_by_bt2390(const tone_curve *curve, double nits)
{
    if (nits <= curve->knee)
        return nits / curve->white;
    const double knee = curve->pq.knee, span = curve->pq.peak - knee;
    const double t = (nits_to_pq(nits) - knee) / span;
    return yf_pq_to_nits(knee + (curve->pq.top - knee) * t * t * (3 - 2 * t) +
                         span * t * (1 - t) * (1 - t)) /
           curve->white;
}

static tone_curve bt2390(double peak, double white)
{
    tone_curve curve = {map_by_bt2390, white, peak, .pq = {nits_to_pq(peak), 0, nits_to_pq(white)}};
    curve.pq.knee = 1.5 * curve.pq.top - 0.5 * curve.pq.peak;
    curve.knee = white < peak ? yf_pq_to_nits(curve.pq.knee) : INFINITY;
    return curve;
}

static const double A_KNEE = 0.7399, A_SLOPE = 1.077;

static double perceived(const tone_curve *curve, double nits)
{
    return log(1 + curve->a.hdr * pow(nits / curve->a.nominal, 1 / 2.4)) / curve->a.log_hdr;
}

static double map_by_bt2446a(const tone_curve *curve, double nits)
{
    const double p = perceived(curve, nits), over = fmax(p - A_KNEE, 0);
    const double d = over / (1 + curve->a.squeeze * over), t = d / (1 - A_KNEE);
    const double bent = A_SLOPE * (p - over + d) - (A_SLOPE - 1) * t * t;
    return pow((exp(bent * curve->a.log_sdr) - 1) / curve->a.sdr, 2.4);
}

static tone_curve bt2446a(double peak, double white)
{
    tone_curve curve = {map_by_bt2446a, white, peak, .a.nominal = fmin(peak, 1000)};
    curve.a.hdr = 32 * pow(curve.a.nominal / 10000, 1 / 2.4);
    curve.a.sdr = 32 * pow(white / 10000, 1 / 2.4);
    curve.a.log_hdr = log(1 + curve.a.hdr);
    curve.a.log_sdr = log(1 + curve.a.sdr);
    curve.a.squeeze = 1 / (1 - A_KNEE) - 1 / (perceived(&curve, peak) - A_KNEE);
    curve.knee = curve.a.nominal * pow((exp(A_KNEE * curve.a.log_hdr) - 1) / curve.a.hdr, 2.4);
    return curve;
}

static tone_curve curve_of_job(const yf_job *job)
{
    static const struct {
        tone_curve (*make)(double peak, double white);
        double white;
    } curves[] = {[YF_TONE_CURVE_DEFAULT] = {bt2446a, 100},
                  [YF_TONE_CURVE_BT2390] = {bt2390, YF_SDR_WHITE_NITS},
                  [YF_TONE_CURVE_BT2446A] = {bt2446a, 100}};
    const yf_tone_curve which = job->tone_curve;
    const double white = job->white_nits != 0 ? job->white_nits : curves[which].white;
    const bool has_peak = job->src.transfer == YF_TRANSFER_PQ && job->src.peak_nits != 0;
    return curves[which].make(fmax(has_peak ? job->src.peak_nits : YF_HLG_PEAK_NITS, white), white);
}

/* ---- Their pieces ---- */

/* Levels are as yf_tone_spline defines them. */
static double level_of(double nits, bool is_pq)
{
    return is_pq ? nits_to_pq(nits) : pow(nits / YF_HLG_PEAK_NITS, 1 / 2.4);
}

static double nits_of(double level, bool is_pq)
{
    return is_pq ? yf_pq_to_nits(level) : YF_HLG_PEAK_NITS * pow(level, 2.4);
}

static void fit(const yf_job *job, yf_tone_spline *tone)
{
    const tone_curve curve = curve_of_job(job);
    const bool is_pq = job->src.transfer == YF_TRANSFER_PQ;
    const double top = level_of(curve.peak, is_pq);
    /* A polynomial cannot follow the change of curvature at the knee, so two pieces meet there. The
     * longer that the shoulder is, the more pieces it gets. */
    const double knee = fmin(level_of(fmin(curve.knee, curve.peak), is_pq), 0.995 * top);
    const int below = knee < 0.25 * top ? 3 : knee < 0.33 * top ? 4 : 5;
    const double slope = below / knee, shoulder = (YF_TONE_PIECES - below) / (top - knee);
    tone->knee = (float)knee;
    tone->slope = (float)slope;
    tone->bend = (float)(shoulder - slope);
    for (int piece = 0; piece < YF_TONE_PIECES; piece++) {
        double nodes[YF_TONE_TERMS], terms[YF_TONE_TERMS];
        for (int i = 0; i < YF_TONE_TERMS; i++) {
            /* An error shows least next to black, where the curve is also hardest to follow. */
            nodes[i] = yf_node_between(piece ? piece : 0.1, piece + 1, i, YF_TONE_TERMS);
            const double level =
                piece < below ? nodes[i] / slope : knee + (nodes[i] - below) / shoulder;
            terms[i] = sqrt(curve.map(&curve, nits_of(level, is_pq)));
        }
        yf_interpolate_polynomial(terms, nodes, YF_TONE_TERMS);
        for (int i = 0; i < YF_TONE_TERMS; i++)
            tone->terms[i][piece] = (float)terms[i];
    }
}

yf_tone_spline yf_plan_tone_curve(const yf_job *job, yf_known_curve *known)
{
    if (known->transfer != job->src.transfer || known->curve != job->tone_curve ||
        known->peak_nits != job->src.peak_nits || known->white_nits != job->white_nits) {
        *known = (yf_known_curve){job->src.transfer, job->tone_curve, job->src.peak_nits,
                                  job->white_nits};
        fit(job, &known->spline);
    }
    return known->spline;
}
