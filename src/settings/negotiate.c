/* Choosing among the offers of the next stage. */
#include <math.h>

#include "core/check.h"
#include "plan/format.h"
#include "plan/gamut.h"
#include "settings/conflicts.h"
#include "settings/offer.h"

/* What an offer costs. Each outweighs all that follow it together. */
enum {
    OTHER_KIND = 1 << 24, /* a picture for a tensor, or the reverse */
    OTHER_MEMORY = 1 << 23,
    LOSES_COLOUR = 1 << 22,
    LOSES_DEPTH = 1 << 20, /* twice this if it leaves only 8 bits */
    LOSES_ALPHA = 1 << 19,
    LOSES_CHROMA = 1 << 17, /* on each axis */
    OTHER_MODEL = 1 << 16,
    GROWS = 1 << 10, /* for each further bit, doubling of chroma or alpha channel */
    OTHER_ORDER = 1 << 9,
    OTHER_LAYOUT = 1 << 8,
    OTHER_FORMAT = 1 << 7,
    OTHER_SIZE = 1 << 3, /* and up to 14 times more, as the sizes differ more */
    OTHER_TAG = 1,
};

/* What the settings would make of the source if the next stage took anything. */
typedef struct yf_wish {
    yf_format format;
    bool is_tensor;
    const yf_image *src;
} yf_wish;

static yf_wish wish_of(const yf_settings *settings, const yf_image *src)
{
    const yf_preset *preset = yf_preset_by_name(settings->values[SET_preset].text);
    yf_wish wish = {yf_tensor_of(settings, SET_dtype, preset ? preset->format : YF_FORMAT_NONE),
                    .src = src};
    wish.is_tensor = wish.format && !yf_has(settings, SET_format);
    TAKE(wish.format, SET_format);
    return wish;
}

static int growth(int from, int to) { return to > from ? to - from : 0; }

static int cost_of_format(yf_format ideal, yf_format format)
{
    const yf_format_info *from = yf_format_describe(ideal), *to = yf_format_describe(format);
    const int from_shift = from->chroma_shift_x + from->chroma_shift_y;
    const int to_shift = to->chroma_shift_x + to->chroma_shift_y;
    int cost = ideal != format ? OTHER_FORMAT : 0;
    cost += from->model != YF_MODEL_GRAY && to->model == YF_MODEL_GRAY ? LOSES_COLOUR : 0;
    cost += to->depth < from->depth ? LOSES_DEPTH << (to->depth == 8) : 0;
    cost += from->has_alpha && !to->has_alpha ? LOSES_ALPHA : 0;
    cost += from->model != to->model ? OTHER_MODEL : 0;
    cost += LOSES_CHROMA * growth(from_shift, to_shift);
    cost += GROWS * (growth(from->depth, to->depth) + growth(to_shift, from_shift) +
                     (from->dtype != to->dtype) + (to->has_alpha && !from->has_alpha));
    if (yf_memory_order(ideal).component[0] != yf_memory_order(format).component[0])
        cost += OTHER_ORDER;
    return cost + (from->planes != to->planes ? OTHER_LAYOUT : 0);
}

/* What can be told without resolving. A tensor is of bytes unless it is asked to be otherwise, and
 * so is a picture of what a model would see. */
static int cost_of_kind(const yf_wish *wish, const yf_offer *offer)
{
    const yf_memory from = wish->src->memory, to = offer->image.memory;
    yf_format ideal = wish->format ? wish->format : wish->src->format;
    if (wish->is_tensor ? !offer->is_tensor : offer->is_tensor && !wish->format)
        ideal = YF_FORMAT_RGB24;
    return (wish->is_tensor != (offer->is_tensor != 0) ? OTHER_KIND : 0) +
           (from && to && from != to ? OTHER_MEMORY : 0) +
           cost_of_format(ideal, offer->image.format);
}

static int cost_of_changes(const yf_job *job)
{
    const yf_image *src = &job->src, *dst = &job->dst;
    const double scale = (double)dst->width * dst->height / ((double)src->width * src->height);
    const int size = scale == 1 ? 0 : 1 + (int)fmin(fabs(log2(scale)) * 2, 13);
    const int tags = (src->matrix != dst->matrix) + (src->range != dst->range) +
                     (src->siting != dst->siting) + (src->fields != dst->fields) +
                     (job->fit != YF_FIT_STRETCH) + 2 * yf_maps_tones(job);
    return OTHER_SIZE * size + OTHER_TAG * tags;
}

static yf_status check_offers(const yf_offer *offers, size_t count, yf_error *error)
{
    if (!offers || !count)
        return yf_reject(error, "there are no offers");
    for (size_t i = 0; i < count; i++) {
        const yf_image *image = &offers[i].image;
        YF_TRY(yf_check_reserved("offers.", offers[i].reserved, sizeof offers->reserved, error));
        if (!yf_format_describe(image->format))
            return yf_reject(error, "offers[%zu].image.format is %d, which is not a format", i,
                             image->format);
        if ((image->aspect_num || image->aspect_den) &&
            (image->aspect_num < 1 || image->aspect_den < 1))
            return yf_reject(error, "offers[%zu] has pixels of %d:%d, but both must be positive", i,
                             image->aspect_num, image->aspect_den);
    }
    return YF_OK;
}

yf_status yf_settings_negotiate_sized(const yf_settings *settings, const yf_offer *offers,
                                      size_t count, size_t *chosen, yf_job *given, size_t job_size,
                                      yf_error *error)
{
    yf_job start, best;
    YF_TRY(yf_load_job(&start, given, job_size, error));
    YF_TRY(check_offers(offers, count, error));
    yf_image src = start.src;
    YF_TRY(yf_settings_describe(settings, &src, error));
    const yf_wish wish = wish_of(settings, &src);

    int least = INT32_MAX, nearest = INT32_MAX;
    yf_error reason = {0}, why;
    for (size_t i = 0; i < count; i++) {
        int cost = cost_of_kind(&wish, &offers[i]);
        yf_job job = start;
        if (cost >= least)
            continue;
        if (yf_resolve_offer(settings, &offers[i], &job, &why) != YF_OK) {
            reason = cost < nearest ? why : reason;
            nearest = cost < nearest ? cost : nearest;
        } else if (job.dst.format == offers[i].image.format) {
            cost += cost_of_changes(&job);
            if (cost < least) {
                least = cost;
                best = job;
                *chosen = i;
            }
        }
    }
    if (least < INT32_MAX) {
        yf_store_job(given, job_size, &best);
        return YF_OK;
    }
    if (!reason.status)
        return yf_conflict(error, "the settings give %s, which the next stage does not take",
                           yf_format_describe(wish.format ? wish.format : src.format)->name);
    if (error)
        *error = reason;
    return reason.status;
}

/* ---- Jobs that change nothing ---- */

static bool has_same_samples(const yf_image *src, const yf_image *dst)
{
    const yf_format_info *info = yf_format_describe(src->format);
    const bool is_yuv = info->model == YF_MODEL_YUV;
    return src->format == dst->format && src->width == dst->width && src->height == dst->height &&
           !src->orientation && (!is_yuv || src->matrix == dst->matrix) &&
           (src->range == YF_RANGE_LIMITED) == (dst->range == YF_RANGE_LIMITED) &&
           (!info->chroma_shift_x || src->siting == dst->siting) &&
           (!info->chroma_shift_y || !src->fields == !dst->fields);
}

static bool is_whole(yf_rect rect, const yf_image *image)
{
    return rect.is_set && !rect.x && !rect.y && rect.width == image->width &&
           rect.height == image->height;
}

/* Only the fields that are known to be harmless are cleared, so that a new one counts as a change
 * until it is named here. */
static bool asks_for_more(const yf_job *job)
{
    union {
        yf_job job;
        unsigned char bytes[sizeof(yf_job)];
    } rest = {*job};
    const size_t geometry = offsetof(yf_job, normalize);
    memset(rest.bytes, 0, geometry);
    rest.job.tonemap = YF_TONEMAP_OFF;
    rest.job.cover_fraction = 0;
    rest.job.given = 0;
    rest.job.background = YF_BACKGROUND_AUTO;
    memset(rest.job.background_color, 0, sizeof job->background_color);
    rest.job.tone_curve = YF_TONE_CURVE_DEFAULT;
    rest.job.white_nits = 0;
    if (!job->src.fields || job->deinterlace == YF_DEINTERLACE_OFF)
        rest.job.deinterlace = YF_DEINTERLACE_AUTO;
    for (size_t i = 0; i < sizeof rest.bytes; i++)
        if (rest.bytes[i])
            return true;
    return job->src.fields && job->src.field;
}

int yf_job_is_copy_sized(const yf_job *given, size_t job_size)
{
    yf_job job;
    yf_transform transform;
    return yf_load_job(&job, given, job_size, NULL) == YF_OK &&
           yf_job_transform(&job, &transform, NULL) == YF_OK &&
           has_same_samples(&job.src, &job.dst) && is_whole(transform.crop, &job.src) &&
           is_whole(transform.placed, &job.dst) && !yf_maps_tones(&job) && !asks_for_more(&job);
}
