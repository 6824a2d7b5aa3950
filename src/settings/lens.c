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

static double *angle_of(const char *key, yf_view *view)
{
    return !strcmp(key, "fov")     ? &view->field_of_view
           : !strcmp(key, "yaw")   ? &view->yaw
           : !strcmp(key, "pitch") ? &view->pitch
           : !strcmp(key, "roll")  ? &view->roll
                                   : NULL;
}

static yf_status expect(bool is_read, const char *key, const char *form, const char *text,
                        yf_error *error)
{
    return is_read ? YF_OK : yf_reject(error, "%s takes %s, not '%.60s'", key, form, text);
}

static yf_status read_part(const char *key, const char *text, yf_lens *lens, yf_view *view,
                           yf_error *error)
{
    static const char camera[] = "FX,FY,CX,CY or a matrix of 9 numbers";
    double *angle = angle_of(key, view);
    if (angle)
        return expect(yf_read_numbers(text, angle, 1), key, "degrees", text, error);
    if (!strcmp(key, "size"))
        return expect(read_size(text, &lens->width, &lens->height), key, "WxH", text, error);
    if (!strcmp(key, "view"))
        return expect(read_size(text, &view->width, &view->height), key, "WxH", text, error);
    if (!strcmp(key, "camera"))
        return expect(read_camera(text, lens->camera), key, camera, text, error);
    if (!strcmp(key, "view_camera"))
        return expect(read_camera(text, view->camera), key, camera, text, error);
    if (!strcmp(key, "distortion"))
        return expect(yf_read_numbers(text, lens->distortion, 14), key, "up to 14 numbers", text,
                      error);
    if (!strcmp(key, "rectification"))
        return expect(yf_read_numbers(text, view->rectification, 9) == 9, key, "9 numbers", text,
                      error);
    return yf_reject(error, "'%.40s' is none of " KEYS, key);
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
