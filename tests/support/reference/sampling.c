#include "sampling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "color.h"
#include "geometry.h"
#include "maps.h"

/* ---- Kernels ---- */

static double cubic(double distance, double a)
{
    const double d = fabs(distance);
    if (d < 1)
        return ((a + 2) * d - (a + 3)) * d * d + 1;
    return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

static double sinc(double x) { return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x); }

static bool is_antialiased(yf_filter filter) { return filter >= YF_FILTER_LINEAR_AA; }

static double widening(yf_filter filter, double step)
{
    return is_antialiased(filter) ? fmax(1, step) : 1;
}

static double radius(yf_filter filter, double step)
{
    static const double radii[] = {
        [YF_FILTER_LINEAR] = 1,   [YF_FILTER_LINEAR_AA] = 1,  [YF_FILTER_CUBIC] = 2,
        [YF_FILTER_CUBIC_AA] = 2, [YF_FILTER_LANCZOS_AA] = 3,
    };
    return filter == YF_FILTER_AREA ? (step + 1) / 2 : radii[filter] * widening(filter, step);
}

static double weight(yf_filter filter, double distance, double step)
{
    const double d = distance / widening(filter, step);
    switch (filter) {
    case YF_FILTER_NEAREST:
        return 1;
    case YF_FILTER_AREA:
        return fmax(0, fmin(d + 0.5, step / 2) - fmax(d - 0.5, -step / 2)) / step;
    case YF_FILTER_CUBIC:
        return cubic(d, -0.75);
    case YF_FILTER_CUBIC_AA:
        return cubic(d, -0.5);
    case YF_FILTER_LANCZOS_AA:
        return fabs(d) < 3 ? sinc(d) * sinc(d / 3) : 0;
    default:
        return fmax(0, 1 - fabs(d));
    }
}

/* ---- Taps ---- */

typedef enum edge_rule { CLAMP, DROP } edge_rule;

/* Weights of consecutive samples. */
typedef struct taps {
    int first, count;
    double *weights;
} taps;

/* `t->weights` has room for 2 * radius + 1 values. Returns the sum of the weights. */
static double fill_taps(taps *t, yf_filter filter, double position, double step, const int range[2],
                        edge_rule edge)
{
    const double reach = radius(filter, step);
    const int64_t from = (int64_t)ceil(position - reach), to = (int64_t)floor(position + reach);
    t->first = (int)clamp((double)from, range[0], range[1]);
    t->count = (int)clamp((double)to, range[0], range[1]) - t->first + 1;
    memset(t->weights, 0, t->count * sizeof *t->weights);
    double sum = 0;
    for (int64_t k = from; k <= to; k++) {
        const int inside = (int)clamp((double)k, range[0], range[1]);
        if (inside == k || edge == CLAMP) {
            const double w = weight(filter, (double)k - position, step);
            t->weights[inside - t->first] += w;
            sum += w;
        }
    }
    return sum;
}

static void scale_taps(taps *t, double factor)
{
    for (int i = 0; i < t->count; i++)
        t->weights[i] *= factor;
}

/* ---- The source ---- */

/* How a component is read along one upright axis. */
typedef struct track {
    upright_axis axis;
    bool interpolated; /* taps are chroma samples, of which there are half as many as pixels */
    bool repeated;     /* taps are pixels, and two of them share a sample */
    double origin;     /* the luma index of the first interpolated sample */
    int samples;       /* how many taps the frame has */
    int field;         /* as sampled_field gives it, or NO_FIELD for an axis along the rows */
    int pixels;        /* how many luma samples the frame, or that field, has */
    int dst_step;      /* destination pixels from one result to the next */
    double dst_origin; /* the destination index of the first result */
} track;

typedef struct source {
    const sample_request *sampling;
    yf_filter filter;
    bool repeats;
    coding coding;
    track tracks[2];
} source;

/* Leaves a track across the rows with those of one field. */
static void keep_field(const source *src, track *t)
{
    const yf_image *image = &src->sampling->job->src;
    const int chroma_rows = ((image->height + 1) / 2 - t->field + 1) / 2;
    t->pixels = (image->height - t->field + 1) / 2;
    if (is_interlaced_420(image) && src->repeats && t->pixels > 2 * chroma_rows)
        t->pixels--;
    t->samples = t->interpolated ? chroma_rows : t->pixels;
    t->origin = t->field ? 0.75 : 0.25;
}

static source source_of(const sample_request *s, yf_filter default_filter)
{
    const yf_job *job = s->job;
    source src = {.sampling = s,
                  .filter = job->filter ? job->filter : default_filter,
                  .repeats = job->chroma == YF_CHROMA_REPEAT || job->filter == YF_FILTER_NEAREST,
                  .coding = coding_of(&job->src, &job->denormalize, s->component)};
    for (int d = 0; d < 2; d++) {
        track *t = &src.tracks[d];
        t->axis = axis_of(job, d);
        const bool halved =
            is_subsampled(format_of(job->src.format), s->component, t->axis.stored) &&
            !(s->by_field && t->axis.stored == 1);
        const bool dst_halved = s->at_dst_chroma && format_of(job->dst.format)->subsampled[d];
        t->repeated = halved && (src.filter == YF_FILTER_NEAREST || (src.repeats && !dst_halved));
        t->interpolated = halved && !t->repeated;
        t->origin = chroma_origin(&job->src, t->axis.stored);
        t->samples = t->interpolated ? (t->axis.src_size + 1) / 2 : t->axis.src_size;
        t->pixels = t->axis.src_size;
        t->field = t->axis.stored ? sampled_field(job) : NO_FIELD;
        if (t->field != NO_FIELD)
            keep_field(&src, t);
        t->dst_step = dst_halved ? 2 : 1;
        t->dst_origin = dst_halved ? chroma_origin(&job->dst, d) : 0;
    }
    return src;
}

/* An upright index, as one of the stored luma samples that are read. */
static double luma_position(const track *t, double upright)
{
    const double stored = stored_position(&t->axis, upright);
    return t->field == NO_FIELD ? stored : (stored - t->field) / 2;
}

/* The luma sample that is nearest to an upright index. A tie goes up in the upright picture. */
static double nearest_luma(const track *t, double upright)
{
    const double position = luma_position(t, upright);
    return t->axis.flipped ? ceil(position - 0.5) : floor(position + 0.5);
}

/* A luma position, as an index of taps. */
static double tap_position(const track *t, double luma)
{
    return t->interpolated ? (luma - t->origin) / 2 : luma;
}

/* The first and the last of `count` samples that lie around two positions. */
static void enclose(double a, double b, int count, int range[2])
{
    range[0] = (int)clamp(floor(fmin(a, b)), 0, count - 1);
    range[1] = (int)clamp(ceil(fmax(a, b)), 0, count - 1);
}

/* Interlaced 4:2:0 chroma, at the height of a luma row. */
static double field_chroma(const source *src, int x, int luma_row)
{
    const yf_image *image = &src->sampling->job->src;
    const int component = src->sampling->component, rows = sample_count(image, component, 1);
    const int field = luma_row % 2, row = luma_row / 2, last = (rows - field + 1) / 2 - 1;
    if (last < 0)
        return get_sample(image, component, x, 0);
    const double exact = src->repeats ? floor(row / 2.0) : (row - (field ? 0.75 : 0.25)) / 2;
    const double position = clamp(exact, 0, last), fraction = position - floor(position);
    return (1 - fraction) * get_sample(image, component, x, 2 * (int)floor(position) + field) +
           fraction * get_sample(image, component, x, 2 * (int)ceil(position) + field);
}

/* The value under the tap `across` of upright axis 0 and the tap `down` of upright axis 1. */
static double tap_value(const source *src, int across, int down)
{
    const sample_request *s = src->sampling;
    const int a = across >> src->tracks[0].repeated, b = down >> src->tracks[1].repeated;
    const bool turned = src->tracks[0].axis.stored;
    const int x = turned ? b : a, row = turned ? a : b, field = src->tracks[!turned].field;
    const int y = field == NO_FIELD ? row : 2 * row + field;
    const double stored =
        s->by_field ? field_chroma(src, x, y) : get_sample(&s->job->src, s->component, x, y);
    const yf_image *image = &s->job->src;
    const double opacity =
        s->by_alpha ? get_sample(image, ALPHA, x, y) / highest_code(format_of(image->format)) : 1;
    return opacity * (stored - src->coding.bias) / src->coding.gain;
}

/* ---- Resizing ---- */

static bool is_placed(const track *t, int index)
{
    const int pixel = index * t->dst_step;
    return is_picture(&t->axis, pixel) || is_picture(&t->axis, pixel + t->dst_step - 1);
}

/* No taps at all where result `index` is padding. */
static taps resize_taps(const source *src, const track *t, int index)
{
    const upright_axis *a = &t->axis;
    const int pixel = index * t->dst_step;
    if (!is_placed(t, index))
        return (taps){0};

    const double first = fmax((double)a->crop.start, 0);
    const double last = fmin((double)(a->crop.start + a->crop.length), a->src_size) - 1;
    int range[2];
    enclose(luma_position(t, first), luma_position(t, last), t->pixels, range);
    enclose(tap_position(t, range[0]), tap_position(t, range[1]), t->samples, range);

    const double ratio = (double)a->crop.length / (double)a->placed.length;
    const double step =
        ratio * t->dst_step / (t->interpolated ? 2 : 1) / (t->field == NO_FIELD ? 1 : 2);
    const double at = pixel + t->dst_origin;
    const double upright =
        (double)a->crop.start + (at - (double)a->placed.start + 0.5) * ratio - 0.5;
    /* Positions are multiples of 2^-26 or more, so this much only undoes the rounding of a tie. */
    double position =
        tap_position(t, src->filter == YF_FILTER_NEAREST ? nearest_luma(t, upright + 0x1p-30)
                                                         : luma_position(t, upright));
    const bool antialiased = is_antialiased(src->filter);
    if (antialiased) {
        const double slack = 0.75 * widening(src->filter, step);
        position = clamp(position, range[0] - slack, range[1] + slack);
    }
    taps result = {.weights = calloc((size_t)(2 * radius(src->filter, step)) + 2, sizeof(double))};
    const double sum =
        fill_taps(&result, src->filter, position, step, range, antialiased ? DROP : CLAMP);
    scale_taps(&result, 1 / sum);
    return result;
}

/* One line of the source, filtered across. */
static double *filter_line(const source *src, const taps *across, int line)
{
    const int width = src->sampling->size[0], samples = src->tracks[0].samples;
    double *values = malloc(samples * sizeof *values), *filtered = calloc(width, sizeof *filtered);
    int known = -1;
    for (int i = 0; i < width; i++) {
        /* Taps run in stored order, so this order reads each sample only once. */
        const int x = src->tracks[0].axis.flipped ? width - 1 - i : i;
        for (int k = 0; k < across[x].count; k++) {
            const int tap = across[x].first + k;
            if (tap > known)
                values[known = tap] = tap_value(src, tap, line);
            filtered[x] += across[x].weights[k] * values[tap];
        }
    }
    free(values);
    return filtered;
}

sampled *sample_resized(const sample_request *sampling)
{
    const source src = source_of(sampling, YF_FILTER_LINEAR_AA);
    const int width = sampling->size[0], height = sampling->size[1];
    sampled *results = calloc((size_t)width * height, sizeof *results);
    double **lines = calloc(src.tracks[1].samples, sizeof *lines);
    taps *across = calloc(width, sizeof *across);
    for (int x = 0; x < width; x++)
        across[x] = resize_taps(&src, &src.tracks[0], x);

    for (int y = 0; y < height; y++) {
        sampled *row = results + (size_t)y * width;
        const taps down = resize_taps(&src, &src.tracks[1], y);
        for (int k = 0; k < down.count; k++) {
            const int line = down.first + k;
            if (!lines[line])
                lines[line] = filter_line(&src, across, line);
            for (int x = 0; x < width; x++)
                row[x].value += down.weights[k] * lines[line][x];
        }
        for (int x = 0; x < width; x++)
            row[x].is_padding = !down.count || !across[x].count;
        free(down.weights);
    }

    for (int x = 0; x < width; x++)
        free(across[x].weights);
    for (int line = 0; line < src.tracks[1].samples; line++)
        free(lines[line]);
    free(across);
    free(lines);
    return results;
}

/* ---- Warping ---- */

/* Returns the weight of the luma taps inside the frame, or NaN if there are none. `leaning` is
 * the position as it is taken for choices that jump. */
static double warp_taps(const source *src, const track *t, double position, double leaning,
                        taps *result)
{
    const yf_job *job = src->sampling->job;
    const bool is_panorama = job->remap && yf_map_describe(job->remap)->wraps;
    const bool constant = job->warp.border == YF_BORDER_CONSTANT && !is_panorama;
    const int beyond = is_panorama && t == src->tracks ? 4 * YF_MAX_SIDE : 0; /* see warp_sum() */
    const int frame[2] = {-beyond, t->pixels - 1 + beyond},
              plane[2] = {-beyond, t->samples - 1 + beyond};
    if (src->filter == YF_FILTER_NEAREST) {
        position = leaning = nearest_luma(t, leaning);
    } else {
        position = luma_position(t, position);
        leaning = luma_position(t, leaning);
    }
    if (!constant)
        position = leaning = clamp(position, frame[0], frame[1]);
    /* Taps begin at the sample that is at or before the position in the upright picture. */
    const double before = floor(t->axis.flipped ? frame[1] - leaning : leaning);
    const double reach = radius(src->filter, 1);
    if (constant && (before + reach < frame[0] || before - fmax(reach - 1, 0) > frame[1]))
        return NAN;

    const double inside =
        fill_taps(result, src->filter, position, 1, frame, constant ? DROP : CLAMP);
    if (t->interpolated) {
        fill_taps(result, src->filter, tap_position(t, position), 1, plane, CLAMP);
        scale_taps(result, inside);
    }
    return inside;
}

/* Taps lie outside the frame only across a panorama's seam, and go on from its other side. */
static sampled warp_sum(const source *src, const taps t[2], double inside)
{
    const int columns = src->tracks[0].samples;
    sampled result = {.pad_share = 1 - inside};
    for (int j = 0; j < t[1].count; j++)
        for (int i = 0; i < t[0].count; i++)
            result.value +=
                t[0].weights[i] * t[1].weights[j] *
                tap_value(src, ((t[0].first + i) % columns + columns) % columns, t[1].first + j);
    return result;
}

static double dot(const double row[3], double x, double y)
{
    return row[0] * x + row[1] * y + row[2];
}

/* A bound on the terms of dot(), which is what its rounding error scales with. */
static double dot_size(const double row[3], double x, double y)
{
    return fabs(row[0] * x) + fabs(row[1] * y) + fabs(row[2]);
}

/* Whether a position that may lie in a side of `size` pixels is what is left of `terms` so large
 * that their rounding could show. Two floats, which stand in for a double on some GPUs, carry 44
 * bits. */
static bool is_lost(double position, double terms, int size)
{
    const double error = 0x1p-44 * terms;
    return error > 0x1p-11 && position + error > -4 && position - error < size + 4;
}

static sampled warp_one(const source *src, const double matrix[9], double x, double y)
{
    const double *last_row = matrix + 6, w = dot(last_row, x, y);
    double weights[2][5], inside = 1;
    bool is_undefined = false;
    taps t[2] = {{.weights = weights[0]}, {.weights = weights[1]}};
    for (size_t d = 0; d < 2; d++) {
        const double *row = matrix + 3 * d, position = dot(row, x, y) / w;
        if (!isfinite(position))
            return (sampled){.is_padding = true};
        const double terms =
            (dot_size(row, x, y) + fabs(position) * dot_size(last_row, x, y)) / fabs(w);
        const int size = src->tracks[d].axis.src_size;
        if (is_lost(position, terms, size)) {
            is_undefined = true;
            continue;
        }
        /* Four roundings of a 32-bit float, in a frame that may be stored the other way round. A
         * longer lean would pass over the pixel on the other side of a jump. */
        const double rounding = fmin(0x1p-22 * (terms + size), 0.25);
        inside *= warp_taps(src, &src->tracks[d], position,
                            position + src->sampling->lean[d] * rounding, &t[d]);
    }
    if (isnan(inside))
        return (sampled){.is_padding = true};
    return is_undefined ? (sampled){.is_undefined = true} : warp_sum(src, t, inside);
}

static sampled remap_one(const source *src, double x, double y)
{
    const int *lean = src->sampling->lean;
    const map_position found = position_in_map(src->sampling->job, x, y, lean[0]);
    if (found.is_lost)
        return (sampled){.is_undefined = true};
    if (isnan(found.at[0] + found.at[1]))
        return (sampled){.is_padding = true};
    double weights[2][5], inside = 1;
    taps t[2] = {{.weights = weights[0]}, {.weights = weights[1]}};
    for (int d = 0; d < 2; d++)
        inside *= warp_taps(src, &src->tracks[d], found.at[d],
                            found.at[d] + lean[d] * fmin(found.error[d], 0.25), &t[d]);
    return isnan(inside) ? (sampled){.is_padding = true} : warp_sum(src, t, inside);
}

sampled *sample_warped(const sample_request *sampling)
{
    const source src = source_of(sampling, YF_FILTER_LINEAR);
    const yf_job *job = sampling->job;
    track across = src.tracks[0], down = src.tracks[1];
    if (job->remap) {
        across.axis = map_axis_of(job, 0);
        down.axis = map_axis_of(job, 1);
    }
    const int width = sampling->size[0], height = sampling->size[1];
    sampled *results = calloc((size_t)width * height, sizeof *results);
    double matrix[9];
    warp_to_src(&job->warp, matrix);
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++) {
            const double x = column * across.dst_step + across.dst_origin;
            const double y = row * down.dst_step + down.dst_origin;
            results[(size_t)row * width + column] =
                !is_placed(&across, column) || !is_placed(&down, row)
                    ? (sampled){.is_padding = true}
                : job->remap ? remap_one(&src, x, y)
                             : warp_one(&src, matrix, x, y);
        }
    }
    return results;
}
