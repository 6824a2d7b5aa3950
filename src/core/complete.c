/* The defaults of a destination. */
#include <math.h>
#include <stdbool.h>

#include "core/check.h"
#include "plan/planner.h"

typedef struct ratio {
    int32_t num, den;
} ratio;

static ratio upright_aspect(const yf_image *image)
{
    if (image->aspect_num <= 0 || image->aspect_den <= 0)
        return (ratio){1, 1};
    return image->orientation & 1 ? (ratio){image->aspect_den, image->aspect_num}
                                  : (ratio){image->aspect_num, image->aspect_den};
}

static double value_of(ratio r) { return (double)r.num / r.den; }

static int32_t nearest_side(double side) { return (int32_t)fmin(fmax(rint(side), 1), INT32_MAX); }

static yf_status complete_size(yf_job *job, yf_error *error)
{
    const yf_image placed = yf_placed_image(job), *src = &placed;
    yf_image *dst = &job->dst;
    const bool is_turned = src->orientation & 1;
    const yf_rect frame = yf_make_rect(0, 0, is_turned ? src->height : src->width,
                                       is_turned ? src->width : src->height);
    const yf_rect shown = job->crop.is_set ? job->crop : frame;
    if (shown.width < 1 || shown.height < 1)
        return yf_reject(error, "%s is %dx%d, which is empty", job->crop.is_set ? "crop" : "src",
                         shown.width, shown.height);

    const ratio aspect = upright_aspect(src);
    const double shape =
        value_of(aspect) / value_of(upright_aspect(dst)) * shown.width / shown.height;
    if (!dst->width && !dst->height) {
        dst->width = shown.width;
        dst->height = shown.height;
        if (!dst->aspect_num) {
            dst->aspect_num = aspect.num;
            dst->aspect_den = aspect.den;
        }
    } else if (!dst->width) {
        dst->width = nearest_side(dst->height * shape);
    } else if (!dst->height) {
        dst->height = nearest_side(dst->width / shape);
    }
    if (dst->width < 1 || dst->width > YF_MAX_SIDE || dst->height < 1 || dst->height > YF_MAX_SIDE)
        return yf_reject(error, "the result would be %dx%d, but each side must be 1 to %d",
                         dst->width, dst->height, YF_MAX_SIDE);
    return YF_OK;
}

/* Whether each row of the source stays the same row, so that fields stay fields. */
static bool keeps_rows(const yf_job *job)
{
    const yf_image *src = &job->src, *dst = &job->dst;
    return yf_rows_to_read(job, false) == YF_ALL_ROWS && !src->orientation && !job->crop.is_set &&
           !job->placed.is_set && !yf_is_warped(job) && !(job->flip & YF_FLIP_VERTICAL) &&
           dst->height == src->height && (job->fit == YF_FIT_STRETCH || dst->width == src->width);
}

static void complete_colour(yf_job *job)
{
    static const yf_image hd = {.matrix = YF_MATRIX_BT709, .range = YF_RANGE_LIMITED};
    const yf_image *src = &job->src;
    yf_image *dst = &job->dst;
    const bool is_mapped = yf_maps_tones(job);
    if (!dst->transfer && !is_mapped) {
        dst->transfer = src->transfer;
        dst->peak_nits = src->peak_nits;
    }
    if (!dst->curve && src->transfer == YF_TRANSFER_SDR) /* a change of primaries keeps the curve */
        dst->curve = is_mapped ? yf_curve_of(src) : src->curve;
    if (!dst->alpha && yf_format_describe(src->format)->has_alpha &&
        yf_format_describe(dst->format)->has_alpha)
        dst->alpha = src->alpha;
    if (!dst->primaries)
        dst->primaries = is_mapped ? YF_PRIMARIES_BT709 : src->primaries;
    if (yf_format_describe(dst->format)->model != YF_MODEL_YUV)
        return;

    const bool is_kept = yf_format_describe(src->format)->model == YF_MODEL_YUV && !is_mapped;
    const yf_image *like = is_kept ? src : &hd;
    dst->matrix = dst->matrix ? dst->matrix : like->matrix;
    dst->range = dst->range ? dst->range : like->range;
    if (!dst->siting && !(job->given & YF_GIVEN_SITING))
        dst->siting = like->siting;
    if (!dst->fields && !(job->given & YF_GIVEN_FIELDS) && keeps_rows(job))
        dst->fields = src->fields;
}

yf_status yf_job_complete_sized(yf_job *job, size_t job_size, yf_error *error)
{
    yf_job own;
    YF_TRY(yf_load_job(&own, job, job_size, error));
    own.dst.format = own.dst.format ? own.dst.format : YF_FORMAT_RGB24;
    const bool has_src = yf_format_describe(own.src.format);
    if (!has_src || !yf_format_describe(own.dst.format))
        return yf_reject(error, "%s.format is %d, which is no yf_format", has_src ? "dst" : "src",
                         has_src ? own.dst.format : own.src.format);
    YF_TRY(complete_size(&own, error));
    complete_colour(&own);
    yf_store_job(job, job_size, &own);
    return YF_OK;
}
