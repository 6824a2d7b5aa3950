/* The arithmetic keeps the order that transformers has, so that a tie falls as it does there. */
#include "settings/sizing.h"

#include <math.h>

#include "settings/conflicts.h"
#include "settings/geometry.h"

enum { MOST_OBLONG = 200 };

typedef struct yf_sides {
    double width, height;
} yf_sides;

static double area_of(yf_sides size) { return size.width * size.height; }

static yf_sides times(yf_sides size, double scale)
{
    return (yf_sides){size.width * scale, size.height * scale};
}

static yf_sides to_multiples(yf_sides size, double step, double (*rounding)(double))
{
    return (yf_sides){rounding(size.width / step) * step, rounding(size.height / step) * step};
}

static yf_sides at_least(yf_sides size, double side)
{
    return (yf_sides){fmax(size.width, side), fmax(size.height, side)};
}

/* ---- The rules. `all` has the preset's settings too. ---- */

static yf_sides by_sides(const yf_settings *all, yf_sides size)
{
    const double low = fmin(size.width, size.height), high = fmax(size.width, size.height);
    const double longest = yf_number(all, SET_longest_side);
    double shortest = yf_number(all, SET_shortest_side);
    if (shortest == 0)
        return to_multiples(times(size, longest / high), 1, round);
    if (longest > 0 && high / low * shortest > longest)
        shortest = longest * low / high;
    if (rint(shortest) == low)
        return size;
    const double other = trunc(shortest * high / low);
    return size.width < size.height ? (yf_sides){rint(shortest), other}
                                    : (yf_sides){other, rint(shortest)};
}

static yf_sides by_pixels(const yf_settings *all, yf_sides size, double step, size_t frames)
{
    const double least = yf_number(all, SET_min_pixels), most = yf_number(all, SET_max_pixels);
    double counted = 1;
    if (yf_whole_number(all, SET_budget) == YF_BUDGET_CLIP) {
        const double group = fmax(yf_number(all, SET_patch_frames), 1);
        counted = ceil((double)frames / group) * group;
        size = to_multiples(times(size, fmax(step / fmin(size.width, size.height), 1)), 1, trunc);
    }
    const yf_sides rounded = to_multiples(size, step, rint);
    if (most > 0 && counted * area_of(rounded) > most) {
        const double excess = sqrt(counted * area_of(size) / most);
        return to_multiples((yf_sides){size.width / excess, size.height / excess}, step, floor);
    }
    if (counted * area_of(rounded) < least)
        return to_multiples(times(size, sqrt(least / (counted * area_of(size)))), step, ceil);
    return rounded;
}

/* The scale is found by bisection, with the model's own bounds. */
static yf_sides by_patches(const yf_settings *all, yf_sides size, double step)
{
    const double patch = yf_number(all, SET_patch);
    const double most = yf_number(all, SET_max_patches) * patch * patch;
    double low = 1e-5 / 10, high = 100;
    while (high - low >= 1e-5) {
        const double scale = (low + high) / 2;
        *(area_of(to_multiples(times(size, scale), step, ceil)) <= most ? &low : &high) = scale;
    }
    return to_multiples(times(size, low), step, ceil);
}

/* Of grids that are equally near the picture's shape, a larger one wins if the picture has over
 * half of its pixels. */
static yf_sides by_tiles(const yf_settings *all, yf_sides size, yf_sides tile)
{
    const int most = yf_whole_number(all, SET_max_tiles);
    yf_sides best = tile;
    double nearest = INFINITY;
    for (int count = yf_whole_number(all, SET_min_tiles); count <= most; count++) {
        for (int columns = 1; columns <= count; columns++) {
            const int rows = count / columns;
            const yf_sides grid = {columns * tile.width, rows * tile.height};
            const double distance = fabs(size.width / size.height - (double)columns / rows);
            if (columns * rows != count || distance > nearest)
                continue;
            if (distance < nearest || area_of(size) > area_of(grid) / 2)
                best = grid;
            nearest = distance;
        }
    }
    return best;
}

/* ---- Choosing one ---- */

/* The size of the crop or the upright source, in square pixels, or that for one given side. */
static yf_status natural_size(const yf_job *job, const yf_image *asked, yf_sides *size,
                              yf_error *error)
{
    yf_job bare = {yf_without_colour(&job->src),
                   {YF_FORMAT_RGB24, asked->width, asked->height, .aspect_num = 1, .aspect_den = 1},
                   job->crop,
                   .remap = job->remap};
    YF_TRY(yf_job_complete(&bare, error));
    if (!asked->width && !asked->height) { /* only beside a given side does a pixel's shape count */
        bare.dst.width = 0;
        YF_TRY(yf_job_complete(&bare, error));
    }
    *size = (yf_sides){bare.dst.width, bare.dst.height};
    return YF_OK;
}

static yf_status check_asked(const yf_settings *all, const yf_image *asked, int32_t step,
                             yf_error *error)
{
    const int32_t side = asked->width % step ? asked->width : asked->height;
    if (side % step == 0)
        return YF_OK;
    return yf_conflict(error, "a side is %d, but %s needs a multiple of %d", side,
                       LABEL(all, yf_has(all, SET_multiple) ? SET_multiple : SET_patch), step);
}

static yf_status follow_rule(const yf_settings *all, yf_setting_id rule, int32_t step,
                             size_t frames, yf_sides *size, yf_error *error)
{
    const double shape = fmax(size->width, size->height) / fmin(size->width, size->height);
    const bool is_budget = rule == SET_min_pixels || rule == SET_max_pixels;
    if (is_budget && shape > MOST_OBLONG)
        return yf_conflict(error, "%s takes sides in a ratio of at most %d, not %.0fx%.0f",
                           LABEL(all, rule), MOST_OBLONG, size->width, size->height);
    if (is_budget)
        *size = by_pixels(all, *size, step, frames);
    else if (rule == SET_max_patches)
        *size = by_patches(all, *size, step);
    else if (rule != YF_SETTING_COUNT)
        *size = by_sides(all, *size);
    *size = at_least(to_multiples(*size, step, rint), step);
    return YF_OK;
}

yf_status yf_apply_sizing(const yf_settings *settings, const yf_settings *all,
                          const yf_image *asked, size_t frames, yf_job *job, yf_error *error)
{
    const int32_t block =
        (int32_t)fmax(yf_number(all, SET_patch), 1) * (int32_t)fmax(yf_number(all, SET_merge), 1);
    const int32_t step = yf_has(all, SET_multiple) ? yf_whole_number(all, SET_multiple) : block;
    yf_setting_id rule = yf_first_given(settings, YF_SIZE_RULES, YF_SETTING_COUNT);
    if (rule == YF_SETTING_COUNT && !asked->width && !asked->height)
        rule = yf_first_given(all, YF_SIZE_RULES, YF_SETTING_COUNT);
    const bool has_rule = rule != YF_SETTING_COUNT, has_tiles = yf_has(all, SET_max_tiles);
    if (!has_rule && !has_tiles && step == 1)
        return YF_OK;

    yf_sides size;
    const yf_image none = {0};
    YF_TRY(natural_size(job, has_rule || has_tiles ? &none : &job->dst, &size, error));
    if (has_tiles) {
        size = by_tiles(all, size, (yf_sides){job->dst.width, job->dst.height});
    } else {
        YF_TRY(check_asked(all, has_rule ? &none : asked, step, error));
        YF_TRY(follow_rule(all, rule, step, frames, &size, error));
    }
    if (fmax(size.width, size.height) > YF_MAX_SIDE)
        return yf_conflict(error, "the result would be %.0fx%.0f, but a side may be %d at most",
                           size.width, size.height, YF_MAX_SIDE);
    job->dst.width = (int32_t)size.width;
    job->dst.height = (int32_t)size.height;
    return YF_OK;
}
