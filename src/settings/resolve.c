/* From settings and a source to a whole job. */
#include "settings/resolve.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/check.h"
#include "plan/names.h"
#include "plan/planner.h"
#include "settings/conflicts.h"
#include "settings/geometry.h"
#include "settings/job.h"
#include "settings/sizing.h"

static const yf_warp IDENTITY = {{1, 0, 0, 0, 1, 0}, YF_SRC_TO_DST};

/* ---- Geometry ---- */

static yf_setting_id given_warp(const yf_settings *settings)
{
    return yf_first_given(settings, YF_WARPS, YF_SETTING_COUNT);
}

static yf_status require_size(const yf_settings *settings, const char *user, const yf_image *dst,
                              yf_error *error)
{
    if (dst->width && dst->height)
        return YF_OK;
    return yf_conflict(error, "%s needs %s and %s, or %s", user, LABEL(settings, SET_width),
                       LABEL(settings, SET_height), LABEL(settings, SET_preset));
}

/* The points of a face or of text, of which the geometry makes its own warp; or NULL. */
static const yf_point *points_for(const yf_settings *settings, yf_geometry geometry)
{
    if (geometry == YF_GEOMETRY_FACE && !yf_has(settings, SET_landmarks_to))
        return settings->values[SET_landmarks].many;
    return geometry == YF_GEOMETRY_TEXT ? settings->values[SET_warp_quad].many : NULL;
}

static yf_status take_warp(const yf_settings *settings, yf_setting_id id, yf_job *job,
                           yf_error *error)
{
    const yf_value *value = &settings->values[id];
    const double *n = value->few;
    const int32_t width = job->dst.width, height = job->dst.height;
    yf_warp warp = {.direction = job->warp.direction};
    if (id == SET_warp_box || id == SET_warp_quad)
        YF_TRY(require_size(settings, LABEL(settings, id), &job->dst, error));
    if (id == SET_warp_box)
        warp = yf_warp_from_box((yf_point){n[0], n[1]}, n[2], n[3], n[4], width, height);
    else if (id == SET_warp_quad)
        warp = yf_warp_from_quad(value->many, width, height);
    else if (id == SET_landmarks)
        warp = yf_warp_from_landmarks(value->many, settings->values[SET_landmarks_to].many,
                                      (size_t)value->count);
    else
        memcpy(warp.matrix, n, sizeof warp.matrix);
    yf_take_warp(job, warp);

    const yf_image any = {YF_FORMAT_RGB24, 1, 1};
    if (yf_job_transform(&(yf_job){any, any, .warp = warp}, &(yf_transform){0}, NULL) == YF_OK)
        return YF_OK;
    return yf_conflict(error, "%s %s", LABEL(settings, id),
                       id == SET_warp_quad
                           ? "must be convex, and have an area"
                           : "gives a singular matrix, but it must have an inverse");
}

/* Takes the settings, and then the preset for what they leave open. */
static yf_status take_all(const yf_settings *settings, size_t frames, yf_job *job, yf_error *error)
{
    const yf_preset *preset = yf_preset_by_name(settings->values[SET_preset].text);
    yf_settings under;
    yf_load_preset(&under, preset);
    const yf_geometry geometry =
        yf_whole_number(yf_has(settings, SET_geometry) ? settings : &under, SET_geometry);
    const yf_point *points = points_for(settings, geometry);
    const yf_setting_id warp = points ? YF_SETTING_COUNT : given_warp(settings);

    if (preset && !job->dst.format)
        job->dst.format = preset->format;
    yf_take_settings(settings, job);
    if (warp != YF_SETTING_COUNT)
        job->warp.direction = YF_SRC_TO_DST;
    if (job->warp.direction && yf_has(settings, SET_inverse))
        job->warp.direction = YF_DST_TO_SRC;
    if (job->dst.format && !yf_format_describe(job->dst.format))
        return yf_reject(error, "dst.format is %d, which is not a format", job->dst.format);
    const yf_image asked = job->dst;
    if (preset)
        yf_take_preset(&under, job);
    yf_lay_over(&under, settings);
    YF_TRY(yf_apply_sizing(settings, &under, &asked, frames, job, error));
    if (warp != YF_SETTING_COUNT)
        return take_warp(settings, warp, job, error);
    if (points && !yf_is_unplaced(job))
        return yf_conflict(error, "%s and %s cannot be used together",
                           LABEL(settings, given_warp(settings)), LABEL(settings, SET_place));
    if (!geometry || !yf_is_unplaced(job))
        return YF_OK;

    YF_TRY(require_size(settings, LABEL(settings, SET_geometry), &job->dst, error));
    return yf_apply_geometry(geometry, points, job, error);
}

static yf_status fill_coded_surface(const yf_settings *settings, yf_job *job, yf_error *error)
{
    if (!yf_has(settings, SET_coded_size))
        return YF_OK;
    yf_image *dst = &job->dst;
    job->visible_width = dst->width;
    job->visible_height = dst->height;
    yf_take_pair(settings, SET_coded_size, &dst->width, &dst->height);
    if (dst->width >= job->visible_width && dst->height >= job->visible_height)
        return YF_OK;
    return yf_conflict(error, "%s is %dx%d, but the picture takes %dx%d",
                       LABEL(settings, SET_coded_size), dst->width, dst->height, job->visible_width,
                       job->visible_height);
}

/* ---- Colour ---- */

/* By default HDR is kept only in pictures that are deep enough to hold it, and in a lone plane. */
static void choose_tonemap(const yf_settings *settings, yf_job *job)
{
    const yf_tone_choice choice = yf_whole_number(settings, SET_tonemap);
    if (!yf_has(settings, SET_tonemap) && (job->tonemap || job->given & YF_GIVEN_TONEMAP))
        return;
    const yf_format_info *info = yf_format_describe(job->dst.format);
    const bool is_deep = info && (info->dtype == YF_DTYPE_U16 || info->dtype == YF_DTYPE_U32);
    const bool is_plane = yf_has(settings, SET_plane);
    const bool maps = choice == YF_TONES_AUTO ? !is_deep && !is_plane : choice == YF_TONES_ON;
    job->tonemap = maps ? YF_TONEMAP_SDR : YF_TONEMAP_OFF;
    job->given |= choice != YF_TONES_AUTO || is_plane ? YF_GIVEN_TONEMAP : 0;
}

/* ---- Settings that do not suit the job, in their own words rather than as fields ---- */

static yf_status check_statistics(const yf_settings *settings, const char *names,
                                  const yf_image *image, yf_error *error)
{
    const yf_setting_id id = yf_first_given(settings, names, YF_SETTING_COUNT);
    const yf_format_info *info = yf_format_describe(image->format);
    if (id == YF_SETTING_COUNT || info->model == YF_MODEL_RGB)
        return YF_OK;
    if (info->model != YF_MODEL_GRAY)
        return yf_conflict(error, "%s applies to RGB and gray, not to %s", LABEL(settings, id),
                           info->name);
    if (yf_has_limited_range(image))
        return yf_conflict(error, "%s applies to gray of full range only", LABEL(settings, id));
    return YF_OK;
}

static yf_status check_suits(const yf_settings *settings, const yf_job *job, yf_error *error)
{
    const yf_format_info *src = yf_format_describe(job->src.format),
                         *dst = yf_format_describe(job->dst.format);
    if ((src->model == YF_MODEL_UV) != (dst->model == YF_MODEL_UV))
        return yf_conflict(
            error,
            "the source is %s and the result %s, but a two-channel plane converts only to another",
            src->name, dst->name);
    if (job->warp.direction && job->remap)
        return yf_conflict(error, "%s cannot be used with a warp, such as a preset for text makes",
                           LABEL(settings, SET_remap));
    if (yf_is_warped(job) && job->filter > YF_FILTER_CUBIC)
        return yf_conflict(error, "%s is %s, but a %s takes nearest, linear or cubic",
                           LABEL(settings, SET_filter), yf_filter_name((int32_t)job->filter),
                           job->remap ? "remap" : "warp");
    if (job->fit && !yf_is_unplaced(job))
        return yf_conflict(error, "%s cannot be used with %s", LABEL(settings, SET_fit),
                           job->warp.direction ? "a warp" : LABEL(settings, SET_place));
    if (job->deinterlace == YF_DEINTERLACE_BOTH && job->src.fields && !job->src.field)
        return yf_conflict(error,
                           "%s is both, which makes two frames of one, as only a reader can; here, "
                           "use first or second",
                           LABEL(settings, SET_deinterlace));
    YF_TRY(check_statistics(settings, "scale mean std", &job->dst, error));
    YF_TRY(check_statistics(settings, "input_scale input_mean input_std", &job->src, error));
    return yf_job_transform(job, &(yf_transform){0}, error);
}

static yf_status check_fixed(const yf_image *fixed, const yf_image *dst, yf_error *error)
{
    if (dst->format == fixed->format && dst->width == fixed->width && dst->height == fixed->height)
        return YF_OK;
    const yf_format_info *info = yf_format_describe(fixed->format);
    return yf_conflict(error, "the destination is %dx%d %s, but the settings give %dx%d %s",
                       fixed->width, fixed->height, info ? info->name : "of no format", dst->width,
                       dst->height, yf_format_describe(dst->format)->name);
}

/* ---- The whole ---- */

static yf_status resolve(const yf_settings *settings, size_t frames, yf_job *job,
                         yf_completion *complete, const void *argument, yf_error *error)
{
    YF_TRY(yf_settings_check(settings, error));
    const yf_image before = job->dst;
    const bool is_fixed = before.memory || before.planes[0].data;
    if (is_fixed && yf_has(settings, SET_coded_size))
        job->dst.width = job->dst.height = 0;
    YF_TRY(yf_settings_describe(settings, &job->src, error));
    YF_TRY(take_all(settings, frames, job, error));
    choose_tonemap(settings, job);
    if (yf_has(settings, SET_plane) && !job->dst.format) { /* it keeps its codes and its size */
        job->dst.format = job->src.format;
        job->dst.range = job->dst.range ? job->dst.range : job->src.range;
        YF_TRY(yf_job_complete(job, error));
    }
    YF_TRY(complete ? complete(job, sizeof *job, argument, error) : yf_job_complete(job, error));
    YF_TRY(fill_coded_surface(settings, job, error));
    if (is_fixed)
        YF_TRY(check_fixed(&before, &job->dst, error));
    return check_suits(settings, job, error);
}

yf_status yf_resolve_frame(const yf_settings *settings, size_t frames, yf_job *job, yf_error *error)
{
    return resolve(settings, frames, job, NULL, NULL, error);
}

yf_status yf_settings_resolve_sized(const yf_settings *settings, yf_job *given, size_t job_size,
                                    yf_completion *complete, const void *argument, yf_error *error)
{
    yf_job job;
    YF_TRY(yf_load_job(&job, given, job_size, error));
    YF_TRY(yf_refuse_tensor(settings, "a single job", error));
    YF_TRY(resolve(settings, 1, &job, complete, argument, error));
    yf_store_job(given, job_size, &job);
    return YF_OK;
}

yf_status yf_settings_for_items(const yf_settings *settings, yf_item_kind kind, yf_job *job,
                                yf_error *error)
{
    if (!settings || !job)
        return yf_reject(error, "%s is NULL", settings ? "job" : "settings");
    const char *items = kind == YF_ITEM_BOX ? "a list of boxes" : "a list of warps";
    const yf_setting_id rival =
        yf_first_given(settings, YF_WARPS " remap crop place " YF_SIZE_RULES, YF_SETTING_COUNT);
    YF_TRY(yf_refuse_tensor(settings, items, error));
    if (rival != YF_SETTING_COUNT)
        return yf_conflict(error, "%s cannot be used with %s", LABEL(settings, rival), items);
    yf_image sized = job->dst;
    TAKE(sized.width, SET_width);
    TAKE(sized.height, SET_height);
    if (!yf_has(settings, SET_preset) || !yf_settings_get(settings, "width"))
        YF_TRY(require_size(settings, items, &sized, error));
    if (kind != YF_ITEM_BOX)
        yf_take_warp(job, IDENTITY);
    job->given |= YF_GIVEN_FIELDS; /* slots are progressive, even if they have the frame's height */
    return YF_OK;
}

/* ---- Settings that have no effect ---- */

static bool differs_by_channel(const yf_settings *settings, yf_setting_id id)
{
    const double *n = settings->values[id].few;
    return n[0] != n[1] || n[0] != n[2];
}

int yf_settings_idle_sized(const yf_settings *settings, const yf_job *given, size_t job_size,
                           char *text, size_t capacity)
{
    yf_job job;
    if (text && capacity)
        *text = '\0';
    if (!settings || yf_load_job(&job, given, job_size, NULL) != YF_OK ||
        !yf_format_describe(job.dst.format))
        return 0;
    const yf_model model = yf_format_describe(job.dst.format)->model;
    const bool has_preset = yf_has(settings, SET_preset);
    const yf_setting_id warp = given_warp(settings);
    const struct {
        const char *names;
        bool is_idle;
        const char *why;
    } rules[] = {
        {"inverse",
         job.warp.direction != YF_DST_TO_SRC || (warp != SET_warp && warp != YF_SETTING_COUNT),
         "has no effect without a warp's matrix"},
        {"border", !yf_is_warped(&job) && !has_preset, "has no effect without a warp"},
        {"cover_fraction", !yf_has(settings, SET_fit) && !has_preset,
         "has no effect without a fit that covers"},
        {"fit anchor", job.warp.direction && (!job.placed.is_set || warp != YF_SETTING_COUNT),
         "has no effect beside a warp"},
        {"fit anchor", yf_has(settings, SET_place),
         "has no effect where the picture's place is given"},
        {"out_matrix out_range out_siting", model == YF_MODEL_RGB, "applies to YUV, not to RGB"},
        {"tone_curve white_nits", job.tonemap == YF_TONEMAP_OFF,
         "has no effect without tone mapping"},
        {"mean", model == YF_MODEL_GRAY && differs_by_channel(settings, SET_mean),
         "takes one value for a gray result"},
        {"std", model == YF_MODEL_GRAY && differs_by_channel(settings, SET_std),
         "takes one value for a gray result"},
    };
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        const yf_setting_id id = yf_first_given(settings, rules[i].names, YF_SETTING_COUNT);
        if (rules[i].is_idle && id != YF_SETTING_COUNT) {
            snprintf(text, text ? capacity : 0, "%s %s", LABEL(settings, id), rules[i].why);
            return 1;
        }
    }
    return 0;
}
