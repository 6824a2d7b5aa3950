#include "job.h"

#include <math.h>
#include <string.h>

#include "messages.h"

/* A mirror after a turn equals a mirror before the opposite turn. */
static yf_orientation flipped(yf_orientation orientation, enum flip flip)
{
    const unsigned half_turn = flip == FLIP_VERTICAL ? YF_TURN_180 : 0;
    return (yf_orientation)((half_turn - orientation) % 4 | (~orientation & YF_MIRROR));
}

yf_image requested_source(const struct request *request, const yf_image *decoded)
{
    yf_image image = *decoded;
    if (request->fields != UNSET)
        image.fields = (yf_fields)request->fields;
    if (request->transfer != UNSET)
        image.transfer = (yf_transfer)request->transfer;
    if (request->primaries)
        image.primaries = (yf_primaries)request->primaries;
    if (request->peak_nits > 0)
        image.peak_nits = request->peak_nits;
    if (request->aspect.first) {
        image.aspect_num = request->aspect.first;
        image.aspect_den = request->aspect.second;
    }
    if (request->flip != FLIP_NONE)
        image.orientation = flipped(image.orientation, request->flip);
    return request->plane == UNSET ? image : yf_image_plane(&image, request->plane);
}

static size_t as_points(const struct numbers *numbers, yf_point *points)
{
    const size_t count = numbers->count / 2;
    for (size_t i = 0; i < count; i++)
        points[i] = (yf_point){numbers->values[2 * i], numbers->values[2 * i + 1]};
    return count;
}

static yf_direction warp_direction(const struct request *request)
{
    if (request->is_inverse)
        return YF_DST_TO_SRC;
    const bool warps = request->warps || request->warp.count || request->warp_box.count ||
                       request->warp_quad.count || request->landmarks.count;
    return warps ? YF_SRC_TO_DST : YF_NO_WARP;
}

static yf_warp requested_warp(const struct request *request, int32_t width, int32_t height)
{
    const double *box = request->warp_box.values;
    yf_point from[MOST_NUMBERS / 2], to[MOST_NUMBERS / 2];
    if (request->warp_box.count)
        return yf_warp_from_box((yf_point){box[0], box[1]}, box[2], box[3], box[4], width, height);
    if (as_points(&request->warp_quad, from))
        return yf_warp_from_quad(from, width, height);
    if (as_points(&request->landmarks, from))
        return yf_warp_from_landmarks(from, to, as_points(&request->landmarks_to, to));

    /* The identity stands in for the matrices of a file. */
    yf_warp warp = {{1, 0, 0, 0, 1, 0}, warp_direction(request)};
    memcpy(warp.matrix, request->warp.values, request->warp.count * sizeof(double));
    return warp;
}

/* A preset that takes points makes its own warp of them. Any other warp needs the preset's size. */
static int aim(const struct request *request, yf_job *job)
{
    const yf_preset *preset = request->preset;
    const struct numbers *given =
        preset && preset->points == 4 ? &request->warp_quad : &request->landmarks;
    yf_point points[MOST_NUMBERS / 2];
    const size_t count =
        preset && preset->points && !request->landmarks_to.count ? as_points(given, points) : 0;
    const bool has_own_warp = !count && warp_direction(request);
    if (has_own_warp)
        job->warp.direction = warp_direction(request);
    yf_error error;
    if (preset && yf_job_preset(job, preset->name, points, count, &error) != YF_OK)
        return library_failure(&error);
    if (has_own_warp) {
        const yf_border border = job->warp.border;
        job->warp = requested_warp(request, job->dst.width, job->dst.height);
        job->warp.border = border;
    }
    return 0;
}

static bool is_deep_picture(yf_format format)
{
    const yf_format_info *info = yf_format_describe(format);
    return info && (info->dtype == YF_DTYPE_U16 || info->dtype == YF_DTYPE_U32);
}

static bool maps_tones(const struct request *request)
{
    if (request->tonemap != TONEMAP_AUTO)
        return request->tonemap == TONEMAP_ON;
    return request->plane == UNSET && !is_deep_picture(request->job.dst.format);
}

static int fill_coded_surface(struct pair coded, yf_job *job)
{
    if (coded.first < job->dst.width || coded.second < job->dst.height)
        return wrong_usage("--coded-size is %dx%d, but the picture takes %dx%d", coded.first,
                           coded.second, job->dst.width, job->dst.height);
    job->visible_width = job->dst.width;
    job->visible_height = job->dst.height;
    job->dst.width = coded.first;
    job->dst.height = coded.second;
    return 0;
}

static int check_colour(const struct request *request, const yf_job *job)
{
    const yf_image *asked = &request->job.dst;
    const yf_format_info *info = yf_format_describe(job->dst.format);
    if (info->model == YF_MODEL_RGB &&
        (asked->matrix || asked->range || job->given & YF_GIVEN_SITING))
        return wrong_usage("--out-matrix, --out-range and --out-siting apply to YUV, not to %s",
                           info->name);

    const yf_normalization *n = &job->normalize;
    for (int c = 1; c < 3; c++)
        if (info->model == YF_MODEL_GRAY && (n->mean[c] != n->mean[0] || n->std[c] != n->std[0]))
            return wrong_usage("--mean and --std take one value for a gray output");
    char advice[256];
    if (yf_job_advise(job, advice, sizeof advice))
        notice("%s", advice);
    return 0;
}

int make_job(const struct request *request, const yf_image *decoded, const yf_output *output,
             yf_job *job)
{
    const yf_format_info *stored = yf_format_describe(decoded->format);
    if (request->plane >= stored->planes)
        return wrong_usage("--plane is %d, but the last plane of %s is %d", request->plane,
                           stored->name, stored->planes - 1);
    *job = request->job;
    job->src = requested_source(request, decoded);
    job->tonemap = maps_tones(request) ? YF_TONEMAP_SDR : YF_TONEMAP_OFF;
    if (request->tonemap != TONEMAP_AUTO || request->plane != UNSET)
        job->given |= YF_GIVEN_TONEMAP;
    int status = aim(request, job);
    if (status)
        return status;
    for (int i = 0; i < 9; i++)
        if (!isfinite(job->warp.matrix[i]))
            return wrong_usage(request->warp_quad.count
                                   ? "--warp-quad must be convex, and have an area"
                                   : "no matrix fits --landmarks or --warp-box");

    yf_error error;
    if (request->plane != UNSET && !job->dst.format) { /* a lone plane keeps its codes and size */
        job->dst.format = job->src.format;
        job->dst.range = job->dst.range ? job->dst.range : job->src.range;
        if (yf_job_complete(job, &error) != YF_OK)
            return library_failure(&error);
    }
    if (yf_job_complete_for(job, output, &error) != YF_OK)
        return library_failure(&error);

    status = request->coded_size.first ? fill_coded_surface(request->coded_size, job) : 0;
    if (status)
        return status;
    if (yf_job_transform(job, &(yf_transform){0}, &error) != YF_OK)
        return library_failure(&error);
    return check_colour(request, job);
}
