#include "cpu/splines.h"

#include "plan/tone.h"

static double pq_root(double signal) { return sqrt(yf_pq_to_nits(signal) / YF_PQ_PEAK_NITS); }
static double hlg_root(double signal) { return sqrt(yf_hlg_to_unit_scene(signal)); }
static double twelfth_root(double base) { return pow(base, 1.0 / 12); }

static double sdr(double base)
{
    const double light = (base - YF_LOWEST_BASE) / (1 - YF_LOWEST_BASE);
    return yf_shown_to_sdr((float)(YF_SDR_BLACK + (1 - YF_SDR_BLACK) * light));
}

static void set_piece(yf_spline *spline, int piece, double *values, const double *nodes, int terms)
{
    yf_interpolate_polynomial(values, nodes, terms);
    for (int i = 0; i < terms; i++)
        spline->terms[i][piece] = (float)values[i];
}

static void fit_root(yf_spline *spline, double (*curve)(double), int pieces, int terms)
{
    const double black = yf_root_argument(0, pieces), span = yf_root_argument(1, pieces) - black;
    for (int piece = 0; piece < pieces; piece++) {
        const int middle = piece - 3 * pieces / 4;
        double nodes[YF_MOST_TERMS], values[YF_MOST_TERMS];
        for (int i = 0; i < terms; i++) {
            /* Black is a node, so that it stays black. */
            nodes[i] = piece || i ? yf_node_between(middle - 0.5, middle + 0.5, i, terms) : black;
            values[i] = curve((nodes[i] - black) / span);
        }
        set_piece(spline, (middle + pieces) % pieces, values, nodes, terms);
    }
}

/* The piece of a spline of powers that holds `base`. */
static int piece_of(float base, int pieces)
{
    return ((yf_float_bits){base}.bits >> (pieces == 8 ? 23 : 21)) % pieces;
}

static void fit_power(yf_spline *spline, double (*curve)(double), int pieces, int terms)
{
    const int in_octave = pieces == 8 ? 1 : 4;
    for (int piece = 0; piece < pieces; piece++) {
        const double width = ldexp(YF_LOWEST_BASE, piece / in_octave) / in_octave;
        const double low = width * (in_octave + piece % in_octave);
        double nodes[YF_MOST_TERMS], values[YF_MOST_TERMS];
        for (int i = 0; i < terms; i++) {
            nodes[i] = yf_node_between(low, low + width, i, terms);
            if ((piece == 0 && i == 0) || (piece == pieces - 1 && i == terms - 1))
                nodes[i] = piece ? 1 : low;
            values[i] = curve(nodes[i]);
        }
        set_piece(spline, piece_of((float)low, pieces), values, nodes, terms);
    }
}

/* Takes the rounding of floats out of a spline's value at one base. */
static void pin(yf_spline *spline, float base, float value, int pieces, int terms)
{
    const int piece = piece_of(base, pieces);
    float sum = 0;
    for (int i = terms - 1; i > 0; i--)
        sum = fmaf(sum, base, spline->terms[i][piece]);
    spline->terms[0][piece] = fmaf(-sum, base, value);
}

void yf_fit_splines(yf_splines *splines, int pieces, int root_terms, int power_terms)
{
    fit_root(&splines->pq_root, pq_root, pieces, root_terms);
    fit_root(&splines->hlg_root, hlg_root, pieces, root_terms);
    fit_power(&splines->twelfth_root, twelfth_root, pieces, power_terms);
    fit_power(&splines->sdr, sdr, pieces, power_terms);
    pin(&splines->sdr, YF_LOWEST_BASE, 0, pieces, power_terms);
    pin(&splines->sdr, YF_HIGHEST_BASE, 1, pieces, power_terms);
}
