/* "Unit" values are R, G, B and Y from 0 to 1, and U and V from -0.5 to 0.5. Maps are built in
 * double precision and in the format's order of components, and permuted into the pass's order
 * last. */
#include "plan/color.h"

#include "plan/gamut.h"

typedef struct affine {
    double m[3][4];
} affine;

static const affine identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

/* The map that applies `first`, and then `second`. */
static affine chain(affine first, affine second)
{
    affine both;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            both.m[r][c] = second.m[r][0] * first.m[0][c] + second.m[r][1] * first.m[1][c] +
                           second.m[r][2] * first.m[2][c] + (c == 3 ? second.m[r][3] : 0);
    return both;
}

/* A colour, written as the map that always gives it, so that it can be chained with others. */
static affine constant(double a, double b, double c)
{
    return (affine){{{0, 0, 0, a}, {0, 0, 0, b}, {0, 0, 0, c}}};
}

static affine invert_diagonal(affine map)
{
    for (int c = 0; c < 3; c++) {
        map.m[c][c] = 1 / map.m[c][c];
        map.m[c][3] *= -map.m[c][c];
    }
    return map;
}

/* Kr and Kb, from ITU-T H.273. They determine every matrix except YCgCo's. */
typedef struct luma_weights {
    double red, blue;
    bool is_ycgco;
} luma_weights;

static const luma_weights named_weights[] = {
    [YF_MATRIX_BT601] = {0.299, 0.114},    [YF_MATRIX_BT709] = {0.2126, 0.0722},
    [YF_MATRIX_BT2020] = {0.2627, 0.0593}, [YF_MATRIX_SMPTE240M] = {0.212, 0.087},
    [YF_MATRIX_FCC] = {0.30, 0.11},        [YF_MATRIX_YCGCO] = {0.25, 0.25, true},
};

static luma_weights weights_of(const yf_image *image)
{
    if (yf_format_describe(image->format)->model == YF_MODEL_RGB) /* RGB ignores its matrix */
        return named_weights[YF_MATRIX_BT709];
    if (image->matrix != YF_MATRIX_DERIVED)
        return named_weights[image->matrix];
    return (luma_weights){yf_luminance_of(image->primaries, 0),
                          yf_luminance_of(image->primaries, 2)};
}

static affine to_rgb(yf_model model, luma_weights weights)
{
    if (model == YF_MODEL_RGB)
        return identity;
    if (model == YF_MODEL_GRAY)
        return (affine){{{1}, {1}, {1}}};
    if (weights.is_ycgco)
        return (affine){{{1, -1, 1}, {1, 1, 0}, {1, -1, -1}}};
    const double r = weights.red, b = weights.blue, g = 1 - r - b;
    return (affine){{{1, 0, 2 * (1 - r)},
                     {1, -2 * b * (1 - b) / g, -2 * r * (1 - r) / g},
                     {1, 2 * (1 - b), 0}}};
}

static affine from_rgb(yf_model model, luma_weights weights)
{
    if (model == YF_MODEL_RGB)
        return identity;
    if (weights.is_ycgco)
        return (affine){{{0.25, 0.5, 0.25}, {-0.25, 0.5, -0.25}, {0.5, 0, -0.5}}};
    const double r = weights.red, b = weights.blue, g = 1 - r - b;
    const double u = 0.5 / (1 - b), v = 0.5 / (1 - r);
    return (affine){{{r, g, b}, {-r * u, -g * u, 0.5}, {0.5, -g * v, -b * v}}};
}

bool yf_is_normalized(const yf_normalization *normalization)
{
    bool set = normalization->scale != 0;
    for (int c = 0; c < 3; c++)
        set |= normalization->mean[c] != 0 || normalization->std[c] != 0;
    return set;
}

bool yf_is_recolored(const void *color)
{
    bool set = false;
    for (int i = 0; i < 12; i++)
        set |= ((const float *)color)[i] != 0;
    return set;
}

static bool holds_codes(const yf_format_info *info)
{
    return info->dtype != YF_DTYPE_I8 && !yf_type_is_float((int32_t)info->dtype);
}

bool yf_has_limited_range(const yf_image *image)
{
    const yf_format_info *info = yf_format_describe(image->format);
    return image->range == YF_RANGE_LIMITED && info->model != YF_MODEL_RGB && holds_codes(info);
}

/* The map from unit values to what an image stores. A normalisation lists its channels in memory
 * order, which `order` gives. */
static affine levels(const yf_image *image, const yf_normalization *given, yf_order order)
{
    const yf_format_info *info = yf_format_describe(image->format);
    const double largest = yf_max_code(info->depth), eight_bit_code = (largest + 1) / 256;
    const bool limited = yf_has_limited_range(image);
    affine map = {0};
    if (info->model != YF_MODEL_RGB) {
        /* H.273 makes YCgCo of RGB that is already limited, so its chroma has luma's scale. */
        const bool is_ycgco = info->model == YF_MODEL_YUV && image->matrix == YF_MATRIX_YCGCO;
        map.m[0][0] = limited ? 219 * eight_bit_code : largest;
        map.m[0][3] = limited ? 16 * eight_bit_code : 0;
        map.m[1][1] = map.m[2][2] = limited ? (is_ycgco ? 219 : 224) * eight_bit_code : largest;
        map.m[1][3] = map.m[2][3] = 128 * eight_bit_code;
        if (info->model != YF_MODEL_GRAY || limited)
            return map;
    }
    const double default_scale = yf_type_is_float((int32_t)info->dtype) ? 1 : largest;
    const bool recenter = info->dtype == YF_DTYPE_I8 && given->scale == 0 && given->mean[0] == 0 &&
                          given->mean[1] == 0 && given->mean[2] == 0;
    for (int s = 0; s < (info->model == YF_MODEL_GRAY ? 1 : 3); s++) {
        const int c = order.component[s];
        const double std = given->std[s] != 0 ? given->std[s] : 1;
        map.m[c][c] = (given->scale != 0 ? given->scale : default_scale) / std;
        map.m[c][3] = (recenter ? -128 : 0.0 - given->mean[s]) / std;
    }
    return map;
}

double yf_stored_value(const yf_image *image, const yf_normalization *normalization, int channel,
                       double value)
{
    const affine map = levels(image, normalization, (yf_order){{0, 1, 2}});
    return map.m[channel][channel] * value + map.m[channel][3];
}

/* The map from the words that a pass samples, which are not shifted down, to unit values. */
static affine read_levels(const yf_job *job, yf_order order)
{
    const yf_format_info *info = yf_format_describe(job->src.format);
    affine map = invert_diagonal(levels(&job->src, &job->denormalize, order));
    for (int c = 0; c < 3; c++) {
        map.m[c][c] /= 1 << info->component[c].shift;
        if (!info->component[c].step)
            map.m[c][c] = map.m[c][3] = 0;
    }
    return map;
}

static luma_weights dst_weights(const yf_job *job)
{
    if (job->dst.matrix)
        return weights_of(&job->dst);
    const bool is_yuv = yf_format_describe(job->src.format)->model == YF_MODEL_YUV;
    return is_yuv && !yf_maps_tones(job) ? weights_of(&job->src) : named_weights[YF_MATRIX_BT709];
}

static bool changes_matrix(const yf_job *job)
{
    const luma_weights src = weights_of(&job->src), dst = dst_weights(job);
    return src.red != dst.red || src.blue != dst.blue;
}

bool yf_passes_through_rgb(const yf_job *job)
{
    const yf_model src = yf_format_describe(job->src.format)->model;
    return src == YF_MODEL_RGB || yf_format_describe(job->dst.format)->model == YF_MODEL_RGB ||
           yf_maps_tones(job) || yf_is_recolored(job->color) ||
           (src == YF_MODEL_YUV && changes_matrix(job));
}

int32_t yf_blending_of(const yf_job *job)
{
    const bool is_opacity = job->src.alpha == YF_ALPHA_OPACITY;
    if (!yf_format_describe(job->src.format)->has_alpha || job->src.is_opaque)
        return YF_NO_BLENDING;
    if (yf_format_describe(job->dst.format)->has_alpha)
        return is_opacity ? YF_KEEP_ALPHA : YF_NO_BLENDING;
    const bool is_laid =
        job->background == YF_BACKGROUND_AUTO ? is_opacity : job->background == YF_BACKGROUND_COLOR;
    return is_laid ? YF_LAY_OVER : YF_NO_BLENDING;
}

/* The pad colour, in unit values of the destination's model. */
static affine unit_pad(const yf_job *job, yf_order order, affine write_levels)
{
    const yf_model model = yf_format_describe(job->dst.format)->model;
    if (job->pad_kind == YF_PAD_RGB)
        return chain(constant(job->pad[0] / 255.0, job->pad[1] / 255.0, job->pad[2] / 255.0),
                     from_rgb(model, dst_weights(job)));
    affine stored = {0};
    for (int s = 0; s < 3; s++)
        stored.m[model == YF_MODEL_RGB ? order.component[s] : s][3] = job->pad[s];
    return chain(stored, invert_diagonal(write_levels));
}

static void permute(affine map, yf_order in, yf_order out, float matrix[3][4])
{
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++)
            matrix[r][c] = (float)map.m[out.component[r]][c < 3 ? in.component[c] : c];
}

void yf_plan_encoding(const yf_image *image, const yf_normalization *normalization,
                      float encode[3][4])
{
    const yf_order natural = {{0, 1, 2}};
    const luma_weights weights = image->matrix ? weights_of(image) : named_weights[YF_MATRIX_BT709];
    permute(chain(from_rgb(yf_format_describe(image->format)->model, weights),
                  levels(image, normalization, yf_memory_order(image->format))),
            natural, natural, encode);
}

/* Whether the store's saturation to the destination's codes is all the clipping that the job
 * needs. */
static bool store_clips(const yf_job *job)
{
    return !yf_type_is_float((int32_t)yf_format_describe(job->dst.format)->dtype) &&
           !yf_is_normalized(&job->normalize);
}

/* Whether the job takes RGB or gray to RGB codes, which needs only a scale and an offset. */
static bool only_rescales(const yf_job *job)
{
    return yf_format_describe(job->src.format)->model != YF_MODEL_YUV && !yf_maps_tones(job) &&
           yf_format_describe(job->dst.format)->model == YF_MODEL_RGB && store_clips(job);
}

yf_order yf_plan_color(const yf_job *job, yf_order src_order, yf_order dst_order, yf_pass *pass)
{
    const yf_format_info *src = yf_format_describe(job->src.format);
    const yf_format_info *dst = yf_format_describe(job->dst.format);
    const affine write_levels = levels(&job->dst, &job->normalize, dst_order);
    const affine pad = unit_pad(job, dst_order, write_levels);
    affine decode = read_levels(job, src_order), encode = write_levels, border = pad;
    yf_order middle = dst_order;

    if (yf_passes_through_rgb(job) && (pass->blending || pass->recolors || !only_rescales(job))) {
        pass->clip = true;
        pass->mixes = dst->model != YF_MODEL_RGB;
        decode = chain(decode, to_rgb(src->model, weights_of(&job->src)));
        encode = chain(from_rgb(dst->model, dst_weights(job)), encode);
        const bool has_chroma = dst->model == YF_MODEL_GRAY && job->pad_kind == YF_PAD_RGB;
        border = chain(pad, to_rgb(has_chroma ? YF_MODEL_YUV : dst->model, dst_weights(job)));
        if (pass->mixes)
            middle = src_order;
    } else if (!store_clips(job)) {
        pass->clip = true;
    } else { /* With one matrix, a copy is exactly the identity, and a rounding tie stays a tie. */
        if (dst->model == YF_MODEL_RGB)
            decode = chain(decode, to_rgb(src->model, weights_of(&job->src)));
        decode = chain(decode, encode);
        border = chain(pad, encode);
        encode = identity;
    }
    permute(decode, src_order, middle, pass->decode);
    permute(encode, middle, dst_order, pass->encode);
    if (yf_maps_tones(job))
        yf_plan_tone(&job->src, middle, pass);

    const affine stored_pad = chain(pad, write_levels);
    for (int s = 0; s < 3; s++) {
        const int c = dst_order.component[s];
        pass->background[s] = job->background == YF_BACKGROUND_COLOR
                                  ? job->background_color[middle.component[s]] / 255
                                  : 1;
        pass->border[s] = (float)border.m[middle.component[s]][3];
        pass->pad[s] = job->pad_kind == YF_PAD_FINAL ? job->pad[dst->model == YF_MODEL_RGB ? s : c]
                                                     : (float)stored_pad.m[c][3];
    }
    pass->pad[3] = (float)yf_max_code(dst->depth);
    pass->alpha_scale = pass->pad[3] / (float)yf_max_code(src->depth);
    return middle;
}
