#include "color.h"

#include <math.h>

#include "geometry.h"

static bool has_std(const yf_normalization *n)
{
    return n->std[0] != 0 || n->std[1] != 0 || n->std[2] != 0;
}

static bool has_mean(const yf_normalization *n)
{
    return n->mean[0] != 0 || n->mean[1] != 0 || n->mean[2] != 0;
}

bool is_normalized(const yf_normalization *normalization)
{
    return normalization->scale != 0 || has_mean(normalization) || has_std(normalization);
}

static coding tensor_coding(const ref_format *format, const yf_normalization *n, int component)
{
    const int channel = format->channel[component];
    const double std = has_std(n) ? n->std[channel] : 1;
    double scale = n->scale, mean = n->mean[channel];
    if (scale == 0) {
        scale = is_float(format) ? 1 : highest_code(format) - lowest_code(format);
        if (format->dtype == YF_DTYPE_I8 && !has_mean(n))
            mean = 128;
    }
    return (coding){scale / std, -mean / std};
}

coding coding_of(const yf_image *image, const yf_normalization *normalization, int component)
{
    const ref_format *format = format_of(image->format);
    const bool limited = image->range == YF_RANGE_LIMITED && !is_tensor_type(format);
    if (component == ALPHA)
        return (coding){highest_code(format), 0};
    if (format->model == YF_MODEL_RGB || (format->model == YF_MODEL_GRAY && !limited))
        return tensor_coding(format, normalization, component);
    const double unit = ldexp(1, format->depth - 8);
    if (!limited)
        return (coding){highest_code(format), component ? 128 * unit : 0};
    const bool is_ycgco = format->model == YF_MODEL_YUV && image->matrix == YF_MATRIX_YCGCO;
    return component ? (coding){(is_ycgco ? 219 : 224) * unit, 128 * unit}
                     : (coding){219 * unit, 16 * unit};
}

/* ---- Primaries ---- */

/* The chromaticities of red, green, blue and white. */
typedef yf_point gamut[4];

enum { WHITE = 3 };

/* ITU-T H.273, table 2. */
static const gamut gamuts[] = {
    [YF_PRIMARIES_BT709] = {{0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}, {0.3127, 0.3290}},
    [YF_PRIMARIES_BT2020] = {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, {0.3127, 0.3290}},
    [YF_PRIMARIES_P3] = {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.3127, 0.3290}},
    [YF_PRIMARIES_DCI_P3] = {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}},
    [YF_PRIMARIES_BT470BG] = {{0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}, {0.3127, 0.3290}},
    [YF_PRIMARIES_SMPTE170M] = {{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, {0.3127, 0.3290}},
    [YF_PRIMARIES_BT470M] = {{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, {0.310, 0.316}},
};

static double cross(yf_point origin, yf_point a, yf_point b)
{
    return (a.x - origin.x) * (b.y - origin.y) - (a.y - origin.y) * (b.x - origin.x);
}

/* How much of a primary is in the light of a chromaticity: its barycentric coordinate. */
static double share(const gamut g, int primary, yf_point color)
{
    const yf_point a = g[(primary + 1) % 3], b = g[(primary + 2) % 3];
    return cross(color, a, b) / cross(g[primary], a, b);
}

static double luminance(const gamut g, const double rgb[3])
{
    double sum = 0;
    for (int c = 0; c < 3; c++)
        sum += rgb[c] * share(g, c, g[WHITE]) * g[c].y / g[WHITE].y;
    return sum;
}

static double bradford_response(int cone, yf_point p)
{
    static const double cones[3][3] = {
        {0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}};
    return cones[cone][0] * p.x + cones[cone][1] * p.y + cones[cone][2] * (1 - p.x - p.y);
}

/* The gamut as an eye adapted to its white sees it, in a plane where every white is one point. */
static void adapt(const gamut g, gamut adapted)
{
    for (int i = 0; i < 4; i++) {
        double seen[3];
        for (int cone = 0; cone < 3; cone++)
            seen[cone] = bradford_response(cone, g[i]) / bradford_response(cone, g[WHITE]);
        const double sum = seen[0] + seen[1] + seen[2];
        adapted[i] = (yf_point){seen[0] / sum, seen[1] / sum};
    }
}

static void convert_light(const gamut g, const gamut wanted, const double light[3],
                          double converted[3])
{
    gamut from, to;
    adapt(g, from);
    adapt(wanted, to);
    for (int primary = 0; primary < 3; primary++) {
        double sum = 0;
        for (int c = 0; c < 3; c++)
            sum += light[c] * share(from, c, from[WHITE]) * share(to, primary, from[c]);
        converted[primary] = sum / share(to, primary, to[WHITE]);
    }
}

/* Converts light, and clips it. */
static void to_bt709(const gamut g, const double light[3], double converted[3])
{
    convert_light(g, gamuts[YF_PRIMARIES_BT709], light, converted);
    for (int c = 0; c < 3; c++)
        converted[c] = clamp(converted[c], 0, 1);
}

/* ---- Matrices ---- */

typedef struct weights {
    double red, blue;
} weights;

static weights weights_of(const yf_image *image)
{
    /* ITU-T H.273, table 4. */
    static const weights named[] = {
        [YF_MATRIX_UNSET] = {0.2126, 0.0722},   [YF_MATRIX_BT601] = {0.299, 0.114},
        [YF_MATRIX_BT709] = {0.2126, 0.0722},   [YF_MATRIX_BT2020] = {0.2627, 0.0593},
        [YF_MATRIX_SMPTE240M] = {0.212, 0.087}, [YF_MATRIX_FCC] = {0.30, 0.11},
    };
    if (image->matrix != YF_MATRIX_DERIVED)
        return named[image->matrix];
    return (weights){luminance(gamuts[image->primaries], (double[]){1, 0, 0}),
                     luminance(gamuts[image->primaries], (double[]){0, 0, 1})};
}

void rgb_to_yuv(const yf_image *image, double color[3])
{
    const double r = color[0], g = color[1], b = color[2];
    if (image->matrix == YF_MATRIX_YCGCO) {
        color[0] = g / 2 + (r + b) / 4;
        color[1] = g / 2 - (r + b) / 4;
        color[2] = (r - b) / 2;
        return;
    }
    const weights k = weights_of(image);
    color[0] = k.red * r + (1 - k.red - k.blue) * g + k.blue * b;
    color[1] = (b - color[0]) / (2 * (1 - k.blue));
    color[2] = (r - color[0]) / (2 * (1 - k.red));
}

void yuv_to_rgb(const yf_image *image, double color[3])
{
    const double y = color[0], u = color[1], v = color[2];
    if (image->matrix == YF_MATRIX_YCGCO) {
        color[0] = y - u + v;
        color[1] = y + u;
        color[2] = y - u - v;
        return;
    }
    const weights k = weights_of(image);
    color[0] = y + 2 * (1 - k.red) * v;
    color[2] = y + 2 * (1 - k.blue) * u;
    color[1] = (y - k.red * color[0] - k.blue * color[2]) / (1 - k.red - k.blue);
}

/* ---- Wide SDR ---- */

static yf_curve curve_of(const yf_image *image)
{
    static const yf_curve usual[] = {[YF_PRIMARIES_BT2020] = YF_CURVE_BT1886,
                                     [YF_PRIMARIES_P3] = YF_CURVE_SRGB,
                                     [YF_PRIMARIES_DCI_P3] = YF_CURVE_GAMMA26};
    return image->curve ? image->curve : usual[image->primaries];
}

static const double gammas[] = {[YF_CURVE_BT1886] = 2.4,
                                [YF_CURVE_GAMMA22] = 2.2,
                                [YF_CURVE_GAMMA26] = 2.6,
                                [YF_CURVE_GAMMA28] = 2.8,
                                [YF_CURVE_LINEAR] = 1};

static double signal_to_light(yf_curve curve, double v)
{
    if (curve == YF_CURVE_SRGB)
        return v <= 0.04045 ? v / 12.92 : pow((v + 0.055) / 1.055, 2.4);
    return fmax(pow(v, gammas[curve]), v / 128);
}

static double light_to_signal(yf_curve curve, double light)
{
    if (curve == YF_CURVE_SRGB)
        return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
    return fmin(pow(light, 1 / gammas[curve]), 128 * light);
}

static void convert_primaries(const yf_image *src, double rgb[3])
{
    double light[3];
    for (int c = 0; c < 3; c++)
        light[c] = signal_to_light(curve_of(src), rgb[c]);
    to_bt709(gamuts[src->primaries], light, rgb);
    for (int c = 0; c < 3; c++)
        rgb[c] = light_to_signal(curve_of(src), rgb[c]);
}

/* ---- Tone mapping ---- */

static const double sdr_white = 203;
static const double pq_m1 = 2610 / 16384.0, pq_m2 = 2523 / 32.0;
static const double pq_c1 = 3424 / 4096.0, pq_c2 = 2413 / 128.0, pq_c3 = 2392 / 128.0;

static double pq_to_nits(double signal)
{
    const double p = pow(signal, 1 / pq_m2);
    return 10000 * pow(fmax(p - pq_c1, 0) / (pq_c2 - pq_c3 * p), 1 / pq_m1);
}

static double nits_to_pq(double nits)
{
    const double p = pow(nits / 10000, pq_m1);
    return pow((pq_c1 + pq_c2 * p) / (1 + pq_c3 * p), pq_m2);
}

static double hlg_to_scene(double signal)
{
    const double a = 0.17883277, b = 1 - 4 * a, c = 0.5 - a * log(4 * a);
    return signal <= 0.5 ? signal * signal / 3 : (exp((signal - c) / a) + b) / 12;
}

/* The EETF of ITU-R BT.2390. This and the next give light as a part of white. */
static double by_bt2390(double nits, double peak, double white)
{
    const double black = nits_to_pq(0), range = nits_to_pq(peak) - black;
    const double top = (nits_to_pq(white) - black) / range, knee = 1.5 * top - 0.5;
    const double e = (nits_to_pq(nits) - black) / range;
    if (e <= knee)
        return nits / white;
    const double t = (e - knee) / (1 - knee), t2 = t * t, t3 = t2 * t;
    const double spline =
        (2 * t3 - 3 * t2 + 1) * knee + (t3 - 2 * t2 + t) * (1 - knee) + (3 * t2 - 2 * t3) * top;
    return pq_to_nits(spline * range + black) / white;
}

static double rho(double nits) { return 1 + 32 * pow(nits / 10000, 1 / 2.4); }

static double perceptual(double nits, double nominal)
{
    return log1p((rho(nominal) - 1) * pow(nits / nominal, 1 / 2.4)) / log(rho(nominal));
}

/* The tone curve of ITU-R BT.2446, method A. */
static double by_bt2446a(double nits, double peak, double white)
{
    const double knee = 0.7399, nominal = fmin(peak, 1000);
    double p = perceptual(nits, nominal), compressed = 1.077 * p;
    if (p > knee) {
        p = knee + 1 / (1 / (p - knee) + 1 / (1 - knee) - 1 / (perceptual(peak, nominal) - knee));
        compressed = 1.077 * p - 0.077 * pow((p - knee) / (1 - knee), 2);
    }
    return pow((pow(rho(white), compressed) - 1) / (rho(white) - 1), 2.4);
}

static double tone_curve(const yf_job *job, double nits)
{
    const bool is_bt2390 = job->tone_curve == YF_TONE_CURVE_BT2390;
    const bool has_peak = job->src.transfer == YF_TRANSFER_PQ && job->src.peak_nits != 0;
    const double white = job->white_nits != 0 ? job->white_nits : is_bt2390 ? sdr_white : 100;
    const double peak = fmax(has_peak ? job->src.peak_nits : 1000, white);
    if (nits >= peak)
        return 1;
    return is_bt2390 ? by_bt2390(nits, peak, white) : by_bt2446a(nits, peak, white);
}

static double encode_bt1886(double light)
{
    const double b = 0.001, black = pow(b, 1 / 2.4);
    return (pow(b + (1 - b) * light, 1 / 2.4) - black) / (1 - black);
}

void tone_map(const yf_job *job, double rgb[3])
{
    const yf_image *src = &job->src;
    if (src->transfer == YF_TRANSFER_SDR) {
        convert_primaries(src, rgb);
        return;
    }
    const yf_point *g = gamuts[src->primaries ? src->primaries : YF_PRIMARIES_BT2020];
    const bool pq = src->transfer == YF_TRANSFER_PQ;
    double nits[3];
    for (int c = 0; c < 3; c++)
        nits[c] = pq ? pq_to_nits(rgb[c]) : hlg_to_scene(rgb[c]);
    const double display_gain = pq ? 1 : 1000 * pow(luminance(g, nits), 0.2);
    for (int c = 0; c < 3; c++)
        nits[c] *= display_gain;

    const double brightest = fmax(nits[0], fmax(nits[1], nits[2]));
    const double ratio = brightest > 0 ? tone_curve(job, brightest) / brightest : 0;
    for (int c = 0; c < 3; c++)
        nits[c] *= ratio;
    to_bt709(g, nits, rgb);
    for (int c = 0; c < 3; c++)
        rgb[c] = encode_bt1886(rgb[c]);
}

static double scene_to_hlg(double scene)
{
    const double a = 0.17883277, b = 1 - 4 * a, c = 0.5 - a * log(4 * a);
    return 12 * scene <= 1 ? sqrt(3 * scene) : a * log(12 * scene - b) + c;
}

void sdr_to_hdr(const yf_image *image, double rgb[3])
{
    const yf_point *g = gamuts[image->primaries ? image->primaries : YF_PRIMARIES_BT2020];
    double sdr[3], nits[3];
    for (int c = 0; c < 3; c++)
        sdr[c] = sdr_white * pow(rgb[c], 2.4);
    convert_light(gamuts[YF_PRIMARIES_BT709], g, sdr, nits);
    const double shown = fmax(luminance(g, nits) / 1000, 1e-30);
    const double display_gain = 1000 * pow(pow(shown, 1 / 1.2), 0.2);
    for (int c = 0; c < 3; c++)
        rgb[c] = image->transfer == YF_TRANSFER_PQ ? nits_to_pq(fmax(nits[c], 0))
                                                   : scene_to_hlg(fmax(nits[c], 0) / display_gain);
}
