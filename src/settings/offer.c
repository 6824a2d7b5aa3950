#include "settings/offer.h"

#include <math.h>

#include "plan/gamut.h"
#include "settings/conflicts.h"
#include "settings/job.h"

static bool demands(const yf_offer *offer, yf_demand bit, int32_t value)
{
    return value || offer->demands & bit;
}

static yf_model model_of(const yf_image *image) { return yf_format_describe(image->format)->model; }

/* ---- Light ---- */

static bool is_wide(yf_primaries primaries)
{
    return primaries == YF_PRIMARIES_BT2020 || primaries == YF_PRIMARIES_P3 ||
           primaries == YF_PRIMARIES_DCI_P3;
}

/* The narrow primaries pass for each other, as they do in players. */
static bool has_light_of(const yf_offer *offer, const yf_image *dst)
{
    const yf_image *wanted = &offer->image;
    if (demands(offer, YF_DEMAND_TRANSFER, wanted->transfer) && wanted->transfer != dst->transfer)
        return false;
    return !wanted->primaries || !dst->primaries || wanted->primaries == dst->primaries ||
           (!is_wide(wanted->primaries) && !is_wide(dst->primaries));
}

/* ---- Shape ---- */

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool has_aspect(const yf_image *image, int64_t num, int64_t den)
{
    return image->aspect_num ? image->aspect_num * den == image->aspect_den * num : num == den;
}

/* The pixel shape with which a stretched result shows the picture in its own shape. */
static yf_status find_aspect(const yf_job *job, int64_t *num, int64_t *den, yf_error *error)
{
    yf_job natural = {job->src, {YF_FORMAT_RGB24}, job->crop, .remap = job->remap};
    YF_TRY(yf_job_complete(&natural, error));
    const yf_image *shown = &natural.dst;
    const int64_t across = (int64_t)shown->width * job->dst.height;
    const int64_t down = (int64_t)shown->height * job->dst.width;
    const int64_t sides = common_divisor(across, down);
    *num = across / sides * shown->aspect_num;
    *den = down / sides * shown->aspect_den;
    const int64_t divisor = common_divisor(*num, *den);
    *num /= divisor;
    *den /= divisor;
    for (; *num > INT32_MAX || *den > INT32_MAX; *num = *num / 2 + 1)
        *den = *den / 2 + 1;
    return YF_OK;
}

/* A size that is within a pixel of the picture's shape, such as 854x480 for 16:9, counts as having
 * it. */
static yf_status keep_shape(const yf_settings *settings, const yf_offer *offer, yf_job *job,
                            yf_error *error)
{
    const yf_image *wanted = &offer->image;
    if (offer->is_tensor || !wanted->width || !wanted->height || !yf_is_unplaced(job) ||
        yf_first_given(settings, "preset fit width height coded_size " YF_SIZE_RULES,
                       YF_SETTING_COUNT) != YF_SETTING_COUNT)
        return YF_OK;
    yf_image *dst = &job->dst;
    int64_t num, den;
    YF_TRY(find_aspect(job, &num, &den, error));
    const double aspect = dst->aspect_num ? (double)dst->aspect_num / dst->aspect_den : 1;
    if (fabs((double)num / (double)den / aspect - 1) * fmin(dst->width, dst->height) < 1)
        return YF_OK;
    if (dst->aspect_num) {
        job->fit = YF_FIT_LETTERBOX;
    } else {
        dst->aspect_num = (int32_t)num;
        dst->aspect_den = (int32_t)den;
    }
    return YF_OK;
}

/* ---- RGB as video ---- */

/* RGB has no range of its own in a job, but its codes can be scaled like a tensor's. */
static void scale_limited_rgb(const yf_image *image, yf_normalization *scaling)
{
    const yf_format_info *info = yf_format_describe(image->format);
    if (info->model != YF_MODEL_RGB || image->range != YF_RANGE_LIMITED || scaling->scale != 0 ||
        (info->dtype != YF_DTYPE_U8 && info->dtype != YF_DTYPE_U16))
        return;
    const float unit = (float)(1 << (info->depth - 8));
    *scaling = (yf_normalization){219 * unit, {-16 * unit, -16 * unit, -16 * unit}};
}

/* Completing a job settles the fields of a YUV result only. */
static yf_status find_fields(const yf_settings *settings, const yf_offer *offer, yf_job *job,
                             yf_error *error)
{
    if (offer->is_tensor || !job->src.fields)
        return YF_OK;
    yf_job as_yuv = *job;
    as_yuv.dst.format = YF_FORMAT_YUV444P;
    if (!yf_has(settings, SET_out_fields))
        as_yuv.dst.fields = YF_PROGRESSIVE;
    YF_TRY(yf_job_complete(&as_yuv, error));
    job->dst.fields = as_yuv.dst.fields;
    return YF_OK;
}

/* ---- The whole ---- */

static const char *word_or(const char *name, int32_t value, const char *fallback)
{
    const char *word = yf_word_for(name, value);
    return word ? word : fallback;
}

static yf_status check_offer(const yf_offer *offer, const yf_image *dst, yf_error *error)
{
    const yf_image *wanted = &offer->image;
    const yf_format_info *info = yf_format_describe(dst->format);
    const bool is_wrong_width = wanted->width && wanted->width != dst->width;
    if (is_wrong_width || (wanted->height && wanted->height != dst->height))
        return yf_conflict(error, "the settings give %dx%d, but the next stage takes a %s of %d",
                           dst->width, dst->height, is_wrong_width ? "width" : "height",
                           is_wrong_width ? wanted->width : wanted->height);
    if (wanted->aspect_num && !has_aspect(dst, wanted->aspect_num, wanted->aspect_den))
        return yf_conflict(error, "the result has pixels of %d:%d, but the next stage takes %d:%d",
                           dst->aspect_num, dst->aspect_den, wanted->aspect_num,
                           wanted->aspect_den);
    const bool has_light = has_light_of(offer, dst);
    const struct {
        const char *name;
        bool is_demanded;
        int32_t wanted, given;
    } tags[] = {
        {"matrix", wanted->matrix && info->model == YF_MODEL_YUV, wanted->matrix, dst->matrix},
        {"range", wanted->range, wanted->range, dst->range},
        {"siting", demands(offer, YF_DEMAND_SITING, wanted->siting) && info->chroma_shift_x,
         wanted->siting, dst->siting},
        {"fields", demands(offer, YF_DEMAND_FIELDS, wanted->fields), wanted->fields, dst->fields},
        {"transfer", demands(offer, YF_DEMAND_TRANSFER, wanted->transfer), wanted->transfer,
         dst->transfer},
        {"primaries", !has_light, wanted->primaries, dst->primaries},
    };
    for (size_t i = 0; i < sizeof tags / sizeof *tags; i++)
        if (tags[i].is_demanded && tags[i].wanted != tags[i].given)
            return yf_conflict(error, "the result has the %s %s, but the next stage takes %s",
                               tags[i].name, word_or(tags[i].name, tags[i].given, "unset"),
                               word_or(tags[i].name, tags[i].wanted, "another"));
    return YF_OK;
}

static void take_demands(const yf_offer *offer, yf_job *job)
{
    const yf_image *wanted = &offer->image;
    job->dst =
        (yf_image){wanted->format,           wanted->width,          wanted->height,
                   .matrix = wanted->matrix, .range = wanted->range, .siting = wanted->siting,
                   .fields = wanted->fields};
    if (model_of(wanted) == YF_MODEL_GRAY) /* its matrix would weigh the colours anew */
        job->dst.matrix = YF_MATRIX_UNSET;
    if (demands(offer, YF_DEMAND_SITING, wanted->siting))
        job->given |= YF_GIVEN_SITING;
    if (offer->is_tensor || (offer->demands & YF_DEMAND_FIELDS && !wanted->fields))
        job->given |= YF_GIVEN_FIELDS;
}

yf_status yf_resolve_offer(const yf_settings *settings, const yf_offer *offer, yf_job *job,
                           yf_error *error)
{
    const yf_image *wanted = &offer->image;
    yf_job asked = *job;
    take_demands(offer, &asked);
    if (yf_has(settings, SET_plane)) { /* with no format, a plane keeps its codes */
        YF_TRY(yf_settings_describe(settings, &job->src, error));
        asked.dst.format = wanted->format == job->src.format ? YF_FORMAT_NONE : wanted->format;
    }
    *job = asked;
    YF_TRY(yf_settings_resolve(settings, job, error));
    if (job->dst.format != wanted->format)
        return YF_OK;

    /* That first result shows which of the other demands need more than the defaults. */
    const bool changes_light = !has_light_of(offer, &job->dst);
    const bool changes_aspect =
        wanted->aspect_num && !has_aspect(&job->dst, wanted->aspect_num, wanted->aspect_den);
    if (changes_light) {
        asked.tonemap = yf_maps_tones(job) ? YF_TONEMAP_OFF : YF_TONEMAP_SDR;
        asked.given |= YF_GIVEN_TONEMAP;
    }
    if (changes_aspect) { /* a result that had no size keeps its rows, and its width follows */
        asked.dst.height = job->dst.aspect_num ? job->dst.height : asked.dst.height;
        asked.dst.aspect_num = wanted->aspect_num;
        asked.dst.aspect_den = wanted->aspect_den;
    }
    if (changes_light || changes_aspect) {
        *job = asked;
        YF_TRY(yf_settings_resolve(settings, job, error));
    }
    if (!job->dst.aspect_num) {
        job->dst.aspect_num = wanted->aspect_num;
        job->dst.aspect_den = wanted->aspect_den;
    }
    YF_TRY(keep_shape(settings, offer, job, error));
    YF_TRY(find_fields(settings, offer, job, error));
    if (model_of(wanted) == YF_MODEL_RGB) /* the settings' range is for YUV */
        job->dst.range = wanted->range;
    scale_limited_rgb(&job->src, &job->denormalize);
    scale_limited_rgb(&job->dst, &job->normalize);
    return check_offer(offer, &job->dst, error);
}
