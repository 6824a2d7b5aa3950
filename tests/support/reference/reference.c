#include "reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "color.h"
#include "geometry.h"
#include "sampling.h"

/* ---- Which rules apply ---- */

static bool is_tone_mapped(const yf_job *job)
{
    const yf_model model = format_of(job->src.format)->model;
    const bool is_wide = job->src.primaries >= YF_PRIMARIES_BT2020 &&
                         job->src.primaries <= YF_PRIMARIES_DCI_P3 &&
                         (model == YF_MODEL_RGB || model == YF_MODEL_YUV);
    return job->tonemap == YF_TONEMAP_SDR && (job->src.transfer != YF_TRANSFER_SDR || is_wide);
}

static bool is_laid_over(const yf_job *job)
{
    if (!format_of(job->src.format)->has_alpha || format_of(job->dst.format)->has_alpha)
        return false;
    return job->background == YF_BACKGROUND_COLOR ||
           (job->background == YF_BACKGROUND_AUTO && job->src.alpha == YF_ALPHA_OPACITY);
}

bool keeps_opacity(const yf_job *job)
{
    return format_of(job->src.format)->has_alpha && format_of(job->dst.format)->has_alpha &&
           job->src.alpha == YF_ALPHA_OPACITY;
}

static bool weighs_by_alpha(const yf_job *job) { return is_laid_over(job) || keeps_opacity(job); }

static bool names_another_matrix(const yf_image *src, const yf_image *dst)
{
    const bool has_other_primaries =
        dst->matrix == YF_MATRIX_DERIVED && dst->primaries != src->primaries;
    return dst->matrix && (dst->matrix != src->matrix || has_other_primaries);
}

static bool has_color_matrix(const yf_job *job)
{
    for (int i = 0; i < 12; i++)
        if (job->color[i / 4][i % 4] != 0)
            return true;
    return false;
}

static bool passes_through_rgb(const yf_job *job)
{
    const yf_model src = format_of(job->src.format)->model, dst = format_of(job->dst.format)->model;
    const bool other_matrix = src == YF_MODEL_YUV && names_another_matrix(&job->src, &job->dst);
    return src == YF_MODEL_RGB || dst == YF_MODEL_RGB || other_matrix || is_tone_mapped(job) ||
           has_color_matrix(job);
}

static bool has_woven_chroma(const yf_job *job)
{
    return is_interlaced_420(&job->src) && sampled_field(job) == NO_FIELD;
}

static bool keeps_fields(const yf_job *job)
{
    const upright_axis down = axis_of(job, 1);
    return has_woven_chroma(job) && is_interlaced_420(&job->dst) && !is_warped(job) &&
           down.stored == 1 && !down.flipped && down.crop.length == down.placed.length &&
           is_picture(&down, 0) && is_picture(&down, down.dst_size - 1) &&
           down.crop.start % 4 == 0 && down.placed.start == 0;
}

static bool resamples_planes(const yf_job *job)
{
    if (passes_through_rgb(job) || !format_of(job->src.format)->subsampled[0])
        return false;
    return keeps_fields(job) || !(has_woven_chroma(job) || is_interlaced_420(&job->dst));
}

/* ---- One pixel ---- */

typedef struct palette {
    const yf_job *job;
    const ref_format *src, *dst;
    bool through_rgb, clips_gray;
    const yf_image *dst_matrix; /* the image whose matrix the destination takes */
    coding codings[4];
    double pad[4];     /* in the destination's components */
    double pad_rgb[3]; /* the same colour, unclipped */
} palette;

static void find_pad(palette *p)
{
    const yf_job *job = p->job;
    const bool is_final = job->pad_kind == YF_PAD_FINAL;
    for (int c = 0; c < 3; c++) {
        if (!is_final)
            p->pad[c] = job->pad[c] / 255.0;
        else if (has_component(p->dst, c))
            p->pad[c] = (job->pad[p->dst->channel[c]] - p->codings[c].bias) / p->codings[c].gain;
    }
    p->pad[ALPHA] = 1;
    memcpy(p->pad_rgb, p->pad, sizeof p->pad_rgb);
    if (p->dst->model == YF_MODEL_RGB)
        return;
    if (is_final)
        yuv_to_rgb(p->dst_matrix, p->pad_rgb);
    else
        rgb_to_yuv(p->dst_matrix, p->pad);
}

static palette palette_of(const yf_job *job)
{
    palette p = {.job = job,
                 .src = format_of(job->src.format),
                 .dst = format_of(job->dst.format),
                 .through_rgb = passes_through_rgb(job),
                 .dst_matrix = &job->dst};
    p.clips_gray =
        p.dst->model == YF_MODEL_GRAY && (is_tensor_type(p.dst) || is_normalized(&job->normalize));
    if (!job->dst.matrix && !is_tone_mapped(job) && p.src->model == YF_MODEL_YUV)
        p.dst_matrix = &job->src;
    for (int c = 0; c < 4; c++)
        p.codings[c] = coding_of(&job->dst, &job->normalize, c);
    find_pad(&p);
    return p;
}

static void add_pad_and_clip(const palette *p, double pad_share, double rgb[3])
{
    for (int c = 0; c < 3; c++)
        rgb[c] = clamp(rgb[c] + pad_share * p->pad_rgb[c], 0, 1);
}

static void lay_over_background(const yf_job *job, double opacity, double divisor, double rgb[3])
{
    for (int c = 0; c < 3; c++) {
        const double behind =
            job->background == YF_BACKGROUND_COLOR ? job->background_color[c] / 255.0 : 1;
        rgb[c] = rgb[c] * divisor + (1 - opacity) * behind;
    }
}

/* The colour has faded to `share` of itself at a warp's border, so the offsets fade too. */
static void apply_color_matrix(const yf_job *job, double share, double rgb[3])
{
    const double r = rgb[0], g = rgb[1], b = rgb[2];
    for (int c = 0; c < 3; c++) {
        const float *row = job->color[c];
        rgb[c] = row[0] * r + row[1] * g + row[2] * b + row[3] * share;
    }
}

/* `opacity` is 1 unless the colour is weighted by alpha. */
static void convert_through_rgb(const palette *p, double pad_share, double opacity, double color[3])
{
    const double divisor = fmax(opacity, 0x1p-17);
    for (int c = 0; c < 3; c++)
        color[c] /= divisor;
    if (p->src->model == YF_MODEL_YUV)
        yuv_to_rgb(&p->job->src, color);
    if (p->src->model == YF_MODEL_GRAY)
        color[1] = color[2] = color[0];
    if (is_tone_mapped(p->job)) {
        add_pad_and_clip(p, 0, color);
        tone_map(p->job, color);
    }
    if (has_color_matrix(p->job))
        apply_color_matrix(p->job, (opacity - pad_share) / divisor, color);
    if (is_laid_over(p->job))
        lay_over_background(p->job, opacity, divisor, color);
    add_pad_and_clip(p, keeps_opacity(p->job) ? pad_share / divisor : pad_share, color);
    if (p->dst->model != YF_MODEL_RGB)
        rgb_to_yuv(p->dst_matrix, color);
}

/* ---- The whole image ---- */

static sampled *sample(const exact_image *ref, int component, const int lean[2])
{
    yf_job job = *ref->job;
    const bool by_plane = resamples_planes(&job);
    if (by_plane && keeps_fields(&job)) {
        job.src.fields = YF_PROGRESSIVE;
        if (job.src.siting == YF_SITING_TOPLEFT)
            job.src.siting = YF_SITING_LEFT;
        if (job.dst.siting == YF_SITING_TOPLEFT)
            job.dst.siting = YF_SITING_LEFT;
    }
    const bool is_chroma = component == 1 || component == 2;
    const sample_request request = {.job = &job,
                                    .component = component,
                                    .at_dst_chroma = is_chroma && by_plane,
                                    .by_field = is_chroma && has_woven_chroma(&job),
                                    .by_alpha = component != ALPHA && weighs_by_alpha(&job),
                                    .size = {ref->size[component][0], ref->size[component][1]},
                                    .lean = {lean[0], lean[1]}};
    return is_warped(&job) ? sample_warped(&request) : sample_resized(&request);
}

static size_t code_count(const exact_image *ref, int component)
{
    return (size_t)ref->size[component][0] * ref->size[component][1];
}

static void store(exact_image *ref, const palette *p, int component, size_t i, double value)
{
    ref->codes[component][i] = value * p->codings[component].gain + p->codings[component].bias;
}

static void fill_colors(exact_image *ref, const palette *p, sampled *const samples[4])
{
    const sampled *first = samples[0]; /* all components have its padding and border */
    for (size_t i = 0; first && i < code_count(ref, 0); i++) {
        double color[3];
        for (int c = 0; c < 3; c++)
            color[c] = samples[c] ? samples[c][i].value : 0;
        const double opacity =
            weighs_by_alpha(p->job) ? samples[ALPHA][i].value + first[i].pad_share : 1;
        convert_through_rgb(p, first[i].pad_share, opacity, color);
        for (int c = 0; c < 3; c++)
            if (ref->codes[c])
                store(ref, p, c, i, first[i].is_padding ? p->pad[c] : color[c]);
    }
}

/* What the source lacks is neutral chroma or opaque alpha, wherever it has luma. */
static void fill_alone(exact_image *ref, const palette *p, sampled *const samples[4], int c)
{
    const sampled *own = samples[c] ? samples[c] : samples[0];
    for (size_t i = 0; own && i < code_count(ref, c); i++) {
        sampled s = own[i];
        if (!samples[c])
            s.value = c == ALPHA ? 1 - s.pad_share : 0;
        const double value = s.value + s.pad_share * p->pad[c];
        const double clipped = p->clips_gray ? clamp(value, 0, 1) : value;
        store(ref, p, c, i, s.is_padding ? p->pad[c] : clipped);
    }
}

static void mark_undefined(exact_image *ref, sampled *const samples[4], int c)
{
    const sampled *own = samples[c] ? samples[c] : samples[0];
    ref->is_undefined[c] = calloc(code_count(ref, c), sizeof(bool));
    for (size_t i = 0; own && i < code_count(ref, c); i++)
        ref->is_undefined[c][i] = own[i].is_undefined;
}

exact_image reference_new(const yf_job *job, int lean_x, int lean_y)
{
    const palette p = palette_of(job);
    exact_image ref = {.job = job, .averages_chroma = !resamples_planes(job)};
    sampled *samples[4] = {0};
    for (int c = 0; c < 4; c++) {
        for (int d = 0; d < 2; d++) {
            const int pixels = axis_of(job, d).dst_size;
            const bool halved = !ref.averages_chroma && is_subsampled(p.dst, c, d);
            ref.size[c][d] = halved ? (pixels + 1) / 2 : pixels;
        }
        if (has_component(p.dst, c))
            ref.codes[c] = calloc(code_count(&ref, c), sizeof(double));
        if (has_component(p.src, c) && (ref.codes[c] || p.through_rgb))
            samples[c] = sample(&ref, c, (int[]){lean_x, lean_y});
    }
    if (p.through_rgb)
        fill_colors(&ref, &p, samples);
    for (int c = p.through_rgb ? ALPHA : 0; c < 4; c++)
        if (ref.codes[c])
            fill_alone(&ref, &p, samples, c);
    for (int c = 0; c < 4; c++)
        if (ref.codes[c])
            mark_undefined(&ref, samples, c);
    for (int c = 0; c < 4; c++)
        free(samples[c]);
    return ref;
}

void reference_free(exact_image *reference)
{
    for (int c = 0; c < 4; c++) {
        free(reference->codes[c]);
        free(reference->is_undefined[c]);
    }
}

/* ---- Averaging chroma ---- */

static term clamped_term(int index, int size, double weight)
{
    return (term){(size_t)clamp(index, 0, size - 1), weight};
}

static int axis_terms(const exact_image *ref, int component, int direction, int index,
                      term terms[3])
{
    const yf_image *dst = &ref->job->dst;
    const int size = ref->size[component][direction];
    if (!ref->averages_chroma || !is_subsampled(format_of(dst->format), component, direction)) {
        terms[0] = clamped_term(index, size, 1);
        return 1;
    }
    const int last = (size - 1) / 2, i = index < last ? index : last;
    if (direction == 1 && is_interlaced_420(dst)) {
        const int field = i % 2, first = 2 * i - field;
        terms[0] = (term){first, field ? 0.25 : 0.75};
        terms[1] = (term){first + 2 < size ? first + 2 : first, field ? 0.75 : 0.25};
        return 2;
    }
    const bool cosited = chroma_origin(dst, direction) == 0;
    terms[0] = clamped_term(2 * i, size, 0.5);
    terms[1] = clamped_term(2 * i + 1, size, cosited ? 0.25 : 0.5);
    terms[2] = clamped_term(2 * i - 1, size, 0.25);
    return cosited ? 3 : 2;
}

int reference_terms(const exact_image *reference, int component, int x, int y,
                    term terms[MAX_TERMS])
{
    term across[3], down[3];
    const int columns = axis_terms(reference, component, 0, x, across);
    const int rows = axis_terms(reference, component, 1, y, down);
    for (int j = 0; j < rows; j++)
        for (int i = 0; i < columns; i++)
            terms[j * columns + i] =
                (term){down[j].index * reference->size[component][0] + across[i].index,
                       down[j].weight * across[i].weight};
    return rows * columns;
}
