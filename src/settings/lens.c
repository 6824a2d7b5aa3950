#include "settings/lens.h"

#include <stdio.h>
#include <string.h>

#include "core/error.h"
#include "settings/values.h"

#define KEYS "size, camera, distortion, view, view_camera, fov, yaw, pitch, roll or rectification"

enum { LONGEST_PART = 512 };

static bool read_size(const char *text, int32_t *width, int32_t *height)
{
    yf_value size = {0};
    const bool is_valid = yf_size.parse(&yf_size, text, &size);
    *width = (int32_t)size.few[0];
    *height = (int32_t)size.few[1];
    return is_valid;
}

/* The whole matrix, or just fx, fy, cx and cy. */
static bool read_camera(const char *text, double matrix[9])
{
    double n[9] = {0};
    const int count = yf_read_numbers(text, n, 9);
    memcpy(matrix, count == 4 ? (double[]){n[0], 0, n[2], 0, n[1], n[3], 0, 0, 1} : n, sizeof n);
    return count == 4 || count == 9;
}

static yf_status read_part(const char *key, const char *text, yf_lens *lens, yf_view *view,
                           yf_error *error)
{
    double *angle = !strcmp(key, "fov")     ? &view->field_of_view
                    : !strcmp(key, "yaw")   ? &view->yaw
                    : !strcmp(key, "pitch") ? &view->pitch
                    : !strcmp(key, "roll")  ? &view->roll
                                            : NULL;
    const bool is_of_view = !strncmp(key, "view", 4);
    const char *expected;
    if (angle)
        expected = yf_read_numbers(text, angle, 1) ? NULL : "degrees";
    else if (!strcmp(key, "size") || !strcmp(key, "view"))
        expected = read_size(text, is_of_view ? &view->width : &lens->width,
                             is_of_view ? &view->height : &lens->height)
                       ? NULL
                       : "WxH";
    else if (!strcmp(key, "camera") || !strcmp(key, "view_camera"))
        expected = read_camera(text, is_of_view ? view->camera : lens->camera)
                       ? NULL
                       : "FX,FY,CX,CY or a matrix of 9 numbers";
    else if (!strcmp(key, "distortion"))
        expected = yf_read_numbers(text, lens->distortion, 14) ? NULL : "up to 14 numbers";
    else if (!strcmp(key, "rectification"))
        expected = yf_read_numbers(text, view->rectification, 9) == 9 ? NULL : "9 numbers";
    else
        return yf_reject(error, "'%.40s' is none of " KEYS, key);
    return expected ? yf_reject(error, "%s takes %s, not '%.60s'", key, expected, text) : YF_OK;
}

static yf_status read_model(const char *text, yf_lens *lens, yf_error *error)
{
    static const char *const models[] = {[YF_LENS_PINHOLE] = "pinhole",
                                         [YF_LENS_FISHEYE] = "fisheye",
                                         [YF_LENS_PANORAMA] = "panorama"};
    const size_t length = strcspn(text, ":");
    for (lens->model = 0; lens->model <= YF_LENS_PANORAMA; lens->model++)
        if (strlen(models[lens->model]) == length && !strncmp(text, models[lens->model], length))
            return YF_OK;
    return yf_reject(error, "it must begin with pinhole, fisheye or panorama, not '%.*s'",
                     length < 60 ? (int)length : 60, text);
}

yf_status yf_parse_lens(const char *text, yf_map **map, yf_error *error)
{
    yf_lens lens = {0};
    yf_view view = {0};
    YF_TRY(read_model(text, &lens, error));
    while ((text = strchr(text, ':'))) {
        char part[LONGEST_PART];
        const size_t length = strcspn(++text, ":");
        if (length >= sizeof part)
            return yf_reject(error, "'%.40s...' is too long", text);
        snprintf(part, sizeof part, "%.*s", (int)length, text);
        char *value = part + strcspn(part, "=");
        if (*value)
            *value++ = '\0';
        YF_TRY(read_part(part, value, &lens, &view, error));
    }
    if (lens.model == YF_LENS_PANORAMA && !view.width)
        return yf_reject(error, "a panorama needs view=WxH, the size of the picture to make");
    if (lens.model != YF_LENS_PANORAMA && (!lens.width || lens.camera[0] == 0))
        return yf_reject(error,
                         "a lens needs size=WxH and camera=FX,FY,CX,CY, as it was calibrated");
    *map = yf_map_from_lens(&lens, &view, error);
    return *map ? YF_OK : error->status;
}
