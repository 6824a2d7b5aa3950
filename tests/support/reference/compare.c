#include "compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "color.h"
#include "geometry.h"
#include "reference.h"

enum { LEANS = 4 };

typedef struct comparison {
    const yf_job *job;
    const ref_format *format;
    exact_image exact;
    double opacity; /* of the pixel at hand, if its colour is weighted by that; otherwise 1 */
    exact_image leaning[LEANS]; /* made when a warp first needs them */
    verdict verdict;
} comparison;

static bool is_shallow(const ref_format *format)
{
    return !is_float(format) && format->depth <= 10;
}

static double type_rounding(yf_dtype dtype, double value)
{
    const double binade = ldexp(1, ilogb(fmax(fabs(value), 0x1p-14)));
    switch (dtype) {
    case YF_DTYPE_F16:
        return binade * 0x1p-11;
    case YF_DTYPE_BF16:
        return binade * 0x1p-8;
    case YF_DTYPE_F32:
        return binade * 0x1p-24;
    default:
        return 0.5;
    }
}

double tolerance(const yf_job *job, int component, double exact)
{
    const ref_format *format = format_of(job->dst.format);
    if (is_shallow(format))
        return 1;
    const double bound = fabs(coding_of(&job->dst, &job->normalize, component).gain) / 1024;
    return bound + type_rounding(format->dtype, fabs(exact) + bound);
}

static double saturate(const ref_format *format, double code)
{
    return clamp(code, lowest_code(format), highest_code(format));
}

static bool is_near(const comparison *cmp, int component, double got, double code)
{
    const double exact = saturate(cmp->format, code);
    return fabs(got - exact) * cmp->opacity <= tolerance(cmp->job, component, exact);
}

/* Whether `got` is right for some choice of side at each of the terms that lie on a jump. */
static bool is_near_some_side(comparison *cmp, int component, double got, const term *terms,
                              int count)
{
    for (int i = 0; i < LEANS && !cmp->leaning[LEANS - 1].job; i++)
        cmp->leaning[i] = reference_new(cmp->job, i % 2 ? 1 : -1, i / 2 ? 1 : -1);
    for (int choice = 0; choice < 1 << 2 * count; choice++) {
        double code = 0;
        for (int i = 0; i < count; i++)
            code += terms[i].weight *
                    cmp->leaning[choice >> 2 * i & 3].codes[component][terms[i].index];
        if (is_near(cmp, component, got, code))
            return true;
    }
    return false;
}

/* Sums for the mean signed error. */
typedef struct error_sums {
    double count, actual, ideal;
} error_sums;

/* The bound is for random input. That means enough samples, and a spread of fractions on which
 * perfect rounding has no bias of its own. */
static bool is_biased(const error_sums *b)
{
    return b->count >= 4000 && fabs(b->ideal / b->count) < 0.02 &&
           fabs(b->actual / b->count) >= 0.05;
}

/* The bound holds for a colour as it shows, which is times its alpha. */
static double opacity_at(const comparison *cmp, int component, int x, int y)
{
    if (component == ALPHA || !keeps_opacity(cmp->job))
        return 1;
    term terms[MAX_TERMS];
    reference_terms(&cmp->exact, ALPHA, x, y, terms);
    return clamp(cmp->exact.codes[ALPHA][terms[0].index] / highest_code(cmp->format), 0, 1);
}

/* YCgCo's weights are quarters, so that random codes often fall halfway, where neither side is
 * the nearer. */
static bool is_ycgco_tie(const yf_job *job, double code)
{
    return (job->src.matrix == YF_MATRIX_YCGCO || job->dst.matrix == YF_MATRIX_YCGCO) &&
           fabs(code - floor(code) - 0.5) < 1e-9;
}

static bool check_component(comparison *cmp, int c, int width)
{
    const yf_image *dst = &cmp->job->dst;
    char *fault = cmp->verdict.fault;
    const size_t capacity = sizeof cmp->verdict.fault;
    double *above = calloc(width, sizeof *above), left = 0;
    error_sums bias = {0};
    for (int y = 0; y < sample_count(dst, c, 1) && !*fault; y++) {
        for (int x = 0; x < width && !*fault; x++) {
            term terms[MAX_TERMS];
            const int count = reference_terms(&cmp->exact, c, x, y, terms);
            const double got = get_sample(dst, c, x, y);
            cmp->opacity = opacity_at(cmp, c, x, y);
            double code = 0;
            bool is_undefined = false;
            for (int i = 0; i < count; i++) {
                code += terms[i].weight * cmp->exact.codes[c][terms[i].index];
                is_undefined |= cmp->exact.is_undefined[c][terms[i].index];
            }
            if (is_undefined && !isnan(got))
                continue;

            /* Padding, clipped runs and enlarged pixels repeat one error, which proves nothing. */
            const bool is_fresh = fabs(code - left) > 1e-6 && fabs(code - above[x]) > 1e-6 &&
                                  code == saturate(cmp->format, code) && cmp->opacity > 0.001 &&
                                  !is_ycgco_tie(cmp->job, code);
            left = above[x] = code;
            if (is_near(cmp, c, got, code)) {
                bias.count += is_fresh;
                bias.actual += is_fresh * (got - code);
                bias.ideal += is_fresh * (nearbyint(code) - code);
            } else if (!is_warped(cmp->job) || !is_near_some_side(cmp, c, got, terms, count)) {
                snprintf(fault, capacity, "component %d at (%d, %d) is %.7g, not %.7g +- %.3g", c,
                         x, y, got, saturate(cmp->format, code), tolerance(cmp->job, c, code));
            }
        }
    }
    free(above);
    if (!*fault && is_shallow(cmp->format) && is_biased(&bias))
        snprintf(fault, capacity, "component %d has a mean signed error of %.3f in %.0f samples", c,
                 bias.actual / bias.count, bias.count);
    return !*fault;
}

/* Unused bits are zeros, and a filler is ones. */
static bool check_spare_bits(comparison *cmp, int c)
{
    const ref_format *format = cmp->format;
    const yf_image *dst = &cmp->job->dst;
    const bool is_filler = c == ALPHA && format->has_filler;
    if (!is_filler && (format->dtype != YF_DTYPE_U16 || !has_component(format, c)))
        return true;
    const uint32_t field = ((1U << format->depth) - 1) << format->component[c].shift;
    for (int y = 0; y < sample_count(dst, c, 1); y++) {
        for (int x = 0; x < sample_count(dst, c, 0); x++) {
            const uint32_t word = get_word(dst, c, x, y);
            if (is_filler ? ~word & field : word & ~field) {
                snprintf(cmp->verdict.fault, sizeof cmp->verdict.fault,
                         "component %d at (%d, %d) has wrong spare bits in 0x%x", c, x, y, word);
                return false;
            }
        }
    }
    return true;
}

static verdict compare(const yf_job *job, bool checks_spare_luma)
{
    comparison cmp = {job, format_of(job->dst.format), reference_new(job, 0, 0)};
    const bool has_pairs = cmp.format->planes == 1 && cmp.format->subsampled[0];
    bool is_right = true;
    for (int c = 0; c < 4 && is_right; c++) {
        int width = sample_count(&job->dst, c, 0);
        if (c == 0 && has_pairs && checks_spare_luma)
            width += width % 2;
        is_right = (!has_component(cmp.format, c) || check_component(&cmp, c, width)) &&
                   check_spare_bits(&cmp, c);
    }
    reference_free(&cmp.exact);
    for (int i = 0; i < LEANS; i++)
        reference_free(&cmp.leaning[i]);
    cmp.verdict.is_right = is_right;
    return cmp.verdict;
}

verdict compare_job(const yf_job *job) { return compare(job, true); }

verdict compare_item(const yf_job *job) { return compare(job, false); }
