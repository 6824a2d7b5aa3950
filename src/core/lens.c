/* Maps from lenses. Each pixel of a view is a ray, with x to the right, y down and z ahead, and the
 * lens's model says where in its frames that ray lands. */
#include <string.h>

#include "core/check.h"
#include "core/map.h"
#include "plan/planner.h"

/* A panorama's map is made for this size, and is scaled to each frame's. */
enum { PANORAMA_WIDTH = 4096, PANORAMA_HEIGHT = 2048 };

/* The places of a pinhole's coefficients. */
enum { K1, K2, P1, P2, K3, K4, K5, K6, S1, S2, S3, S4, TAU_X, TAU_Y, FISHEYE_COEFFICIENTS = 4 };

typedef struct ray {
    double x, y, z;
} ray;

static ray apply(const yf_mat3 *matrix, ray r)
{
    const double *m = matrix->m;
    return (ray){m[0] * r.x + m[1] * r.y + m[2] * r.z, m[3] * r.x + m[4] * r.y + m[5] * r.z,
                 m[6] * r.x + m[7] * r.y + m[8] * r.z};
}

/* The turn about an axis that takes the next axis towards the one after that. */
static yf_mat3 turn_about(int axis, double radians)
{
    const int from = (axis + 1) % 3, to = (axis + 2) % 3;
    yf_mat3 turn = {{1, 0, 0, 0, 1, 0, 0, 0, 1}};
    turn.m[3 * from + from] = turn.m[3 * to + to] = cos(radians);
    turn.m[3 * to + from] = sin(radians);
    turn.m[3 * from + to] = -sin(radians);
    return turn;
}

/* ---- The models ---- */

static yf_point to_pixels(const yf_lens *lens, double x, double y)
{
    return (yf_point){lens->camera[0] * x + lens->camera[2], lens->camera[4] * y + lens->camera[5]};
}

/* The projection onto a sensor that is tilted against the lens. */
static yf_mat3 sensor_tilt(const yf_lens *lens)
{
    const yf_mat3 turn = yf_multiply(turn_about(1, -lens->distortion[TAU_Y]),
                                     turn_about(0, -lens->distortion[TAU_X]));
    const double *t = turn.m;
    return yf_multiply((yf_mat3){{t[8], 0, -t[2], 0, t[8], -t[5], 0, 0, 1}}, turn);
}

static yf_point through_pinhole(const yf_lens *lens, const yf_mat3 *tilt, ray r)
{
    if (!(r.z > 0))
        return (yf_point){NAN, NAN};
    const double *d = lens->distortion, x = r.x / r.z, y = r.y / r.z, r2 = x * x + y * y;
    const double radial = (1 + r2 * (d[K1] + r2 * (d[K2] + r2 * d[K3]))) /
                          (1 + r2 * (d[K4] + r2 * (d[K5] + r2 * d[K6])));
    const ray bent = {
        x * radial + 2 * d[P1] * x * y + d[P2] * (r2 + 2 * x * x) + r2 * (d[S1] + r2 * d[S2]),
        y * radial + 2 * d[P2] * x * y + d[P1] * (r2 + 2 * y * y) + r2 * (d[S3] + r2 * d[S4]), 1};
    const ray tilted = apply(tilt, bent);
    return to_pixels(lens, tilted.x / tilted.z, tilted.y / tilted.z);
}

static yf_point through_fisheye(const yf_lens *lens, ray r)
{
    const double *k = lens->distortion, aside = sqrt(r.x * r.x + r.y * r.y);
    const double angle = atan2(aside, r.z), a2 = angle * angle;
    const double bent = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
    const double scale = bent == 0 ? 0 : bent / aside;
    return to_pixels(lens, r.x * scale, r.y * scale);
}

static yf_point in_panorama(ray r)
{
    const double longitude = atan2(r.x, r.z), latitude = atan2(r.y, sqrt(r.x * r.x + r.z * r.z));
    return (yf_point){(longitude / (2 * M_PI) + 0.5) * PANORAMA_WIDTH - 0.5,
                      (latitude / M_PI + 0.5) * PANORAMA_HEIGHT - 0.5};
}

/* ---- Checks and defaults ---- */

static bool is_set(const double *values, size_t count)
{
    while (count && values[count - 1] == 0)
        count--;
    return count;
}

static yf_status check_finite(const char *name, const double *values, int count, yf_error *error)
{
    for (int i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return yf_reject(error, "%s has %g, but must be finite", name, values[i]);
    return YF_OK;
}

static yf_status check_lens(const yf_lens *lens, yf_error *error)
{
    if (!lens)
        return yf_reject(error, "lens is NULL");
    YF_TRY(yf_check_enum("lens.", "model", lens->model, YF_LENS_PANORAMA, error));
    YF_TRY(yf_check_reserved("lens.", lens->reserved, sizeof lens->reserved, error));
    if (lens->model == YF_LENS_PANORAMA)
        return is_set(lens->camera, 9) || is_set(lens->distortion, 14)
                   ? yf_reject(error, "a panorama has no camera matrix and no distortion")
                   : YF_OK;
    YF_TRY(yf_check_between("lens.", "width", lens->width, 1, YF_MAX_SIDE, error));
    YF_TRY(yf_check_between("lens.", "height", lens->height, 1, YF_MAX_SIDE, error));
    YF_TRY(check_finite("lens.camera", lens->camera, 9, error));
    YF_TRY(check_finite("lens.distortion", lens->distortion, 14, error));
    if (!(lens->camera[0] > 0 && lens->camera[4] > 0) || is_set(lens->camera + 6, 2))
        return yf_reject(error, "lens.camera must be fx, 0, cx, 0, fy, cy, 0, 0, 1, with positive "
                                "focal lengths");
    if (lens->model == YF_LENS_FISHEYE &&
        is_set(lens->distortion + FISHEYE_COEFFICIENTS, 14 - FISHEYE_COEFFICIENTS))
        return yf_reject(error, "lens.distortion has more than the 4 coefficients of a fisheye");
    return YF_OK;
}

static yf_status complete_view(const yf_lens *lens, yf_view *view, yf_error *error)
{
    const bool is_panorama = lens->model == YF_LENS_PANORAMA, has_matrix = is_set(view->camera, 9);
    if (!view->width && !view->height) {
        if (is_panorama)
            return yf_reject(error, "a view into a panorama needs its width and height");
        view->width = lens->width;
        view->height = lens->height;
    }
    YF_TRY(yf_check_between("view.", "width", view->width, 1, YF_MAX_SIDE, error));
    YF_TRY(yf_check_between("view.", "height", view->height, 1, YF_MAX_SIDE, error));
    YF_TRY(yf_check_reserved("view.", view->reserved, sizeof view->reserved, error));
    YF_TRY(
        check_finite("the view's turn", (double[]){view->yaw, view->pitch, view->roll}, 3, error));
    if (!(view->field_of_view >= 0 && view->field_of_view < 180))
        return yf_reject(error, "the field of view is %g, but must be between 0 and 180 degrees",
                         view->field_of_view);
    if (has_matrix && view->field_of_view != 0)
        return yf_reject(error, "the view has both a camera matrix and a field of view");
    if (is_panorama && !has_matrix && view->field_of_view == 0)
        view->field_of_view = 90;
    return YF_OK;
}

static yf_mat3 camera_of(const yf_lens *lens, const yf_view *view)
{
    if (view->field_of_view != 0) {
        const double focal = view->width / (2 * tan(view->field_of_view * (M_PI / 360)));
        return (yf_mat3){
            {focal, 0, (view->width - 1) / 2.0, 0, focal, (view->height - 1) / 2.0, 0, 0, 1}};
    }
    yf_mat3 given;
    memcpy(given.m, view->camera, sizeof given.m);
    if (is_set(view->camera, 9))
        return given;
    const double *k = lens->camera;
    const double x = (double)view->width / lens->width, y = (double)view->height / lens->height;
    return (yf_mat3){
        {k[0] * x, 0, (k[2] + 0.5) * x - 0.5, 0, k[4] * y, (k[5] + 0.5) * y - 0.5, 0, 0, 1}};
}

/* The matrix from a pixel of the view to its ray in the real camera. */
static yf_status find_rays(const yf_lens *lens, const yf_view *view, yf_mat3 *rays, yf_error *error)
{
    if (!yf_invert(camera_of(lens, view), rays))
        return yf_reject(error, "view.camera must be finite, and have an inverse");
    const double degree = M_PI / 180;
    *rays = yf_multiply(turn_about(2, view->roll * degree), *rays);
    *rays = yf_multiply(turn_about(0, view->pitch * degree), *rays);
    *rays = yf_multiply(turn_about(1, view->yaw * degree), *rays);
    if (!is_set(view->rectification, 9))
        return YF_OK;
    yf_mat3 rectification, back;
    memcpy(rectification.m, view->rectification, sizeof rectification.m);
    if (!yf_invert(rectification, &back))
        return yf_reject(error, "view.rectification must be finite, and have an inverse");
    *rays = yf_multiply(back, *rays);
    return YF_OK;
}

yf_map *yf_map_from_lens(const yf_lens *lens, const yf_view *given, yf_error *error)
{
    yf_view view = given ? *given : (yf_view){0};
    yf_mat3 rays;
    if (check_lens(lens, error) || complete_view(lens, &view, error) ||
        find_rays(lens, &view, &rays, error))
        return NULL;
    const bool is_panorama = lens->model == YF_LENS_PANORAMA;
    const yf_map_arrays shape = {.width = view.width,
                                 .height = view.height,
                                 .src_width = is_panorama ? PANORAMA_WIDTH : lens->width,
                                 .src_height = is_panorama ? PANORAMA_HEIGHT : lens->height,
                                 .wraps = is_panorama};
    const yf_mat3 tilt = sensor_tilt(lens);
    float *entries[2];
    yf_map *map = yf_allocate_map(&shape, entries, error);
    for (int32_t y = 0; map && y < view.height; y++) {
        for (int32_t x = 0; x < view.width; x++) {
            const ray r = apply(&rays, (ray){x, y, 1});
            const yf_point at = is_panorama                      ? in_panorama(r)
                                : lens->model == YF_LENS_FISHEYE ? through_fisheye(lens, r)
                                                                 : through_pinhole(lens, &tilt, r);
            *entries[0]++ = (float)at.x;
            *entries[1]++ = (float)at.y;
        }
    }
    return map;
}
