/* The textures of a frame, whatever the graphics API: their shapes, their route and their owner. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/check.h"
#include "share/share.h"

bool yf_is_bgra(yf_format format) { return yf_format_describe(format)->component[2].offset == 0; }

static yf_status find_shapes(yf_textures *textures, yf_error *error)
{
    const yf_image *image = &textures->image;
    const yf_format_info *info = yf_format_describe(image->format);
    if (!info)
        return yf_reject(error, "format is %d, which is not a format", image->format);
    YF_TRY(yf_check_between("", "width", image->width, 1, YF_MAX_SIDE, error));
    YF_TRY(yf_check_between("", "height", image->height, 1, YF_MAX_SIDE, error));
    const int32_t bytes = info->dtype == YF_DTYPE_U8 ? 1 : 2;
    textures->planes = info->planes;
    for (int p = 0; p < info->planes; p++) {
        const int32_t texel = (int32_t)yf_plane_row_bytes(image->format, p, 1);
        const bool is_pixel = info->planes == 1 && texel > 2 * bytes;
        if ((info->dtype != YF_DTYPE_U8 && info->dtype != YF_DTYPE_U16) ||
            (is_pixel &&
             (info->model != YF_MODEL_RGB || texel != 4 || info->component[1].offset != 1)) ||
            (info->planes == 1 && info->chroma_shift_x))
            return yf_reject(error,
                             "no texture holds a plane of %s: take one such as nv12, p010le, "
                             "yuv420p, rgba or bgra",
                             info->name);
        textures->shapes[p] = (yf_texture_shape){
            (int32_t)(yf_plane_row_bytes(image->format, p, image->width) / texel),
            yf_plane_rows(image->format, p, image->height), texel / bytes, bytes, is_pixel};
    }
    return YF_OK;
}

/* Finds the earlier import of the same planes, or leaves `*found` NULL. Fails if a plane is already
 * part of a different import. */
static yf_status find_known(const yf_textures *wanted, yf_textures **found, yf_error *error)
{
    for (*found = wanted->bridge->all; *found; *found = (*found)->next) {
        const yf_textures *known = *found;
        bool has_any = false;
        for (int i = 0; i < 9 && known->key[3] == wanted->key[3]; i++)
            has_any |= wanted->key[i / 3] && wanted->key[i / 3] == known->key[i % 3];
        if (!has_any)
            continue;
        if (!memcmp(known->key, wanted->key, sizeof known->key) &&
            known->image.format == wanted->image.format &&
            known->image.width == wanted->image.width &&
            known->image.height == wanted->image.height)
            return YF_OK;
        *found = NULL;
        return yf_reject(
            error, "a texture is already a plane of %dx%d %s: free those textures first",
            known->image.width, known->image.height, yf_format_describe(known->image.format)->name);
    }
    return YF_OK;
}

yf_status yf_new_textures(yf_bridge *bridge, yf_format format, int32_t width, int32_t height,
                          const uint64_t key[4], yf_textures **textures, yf_error *error)
{
    yf_textures wanted = {bridge, bridge->all, {format, width, height}, .is_imported = key != NULL};
    *textures = NULL;
    YF_TRY(find_shapes(&wanted, error));
    if (key) {
        memcpy(wanted.key, key, sizeof wanted.key);
        YF_TRY(find_known(&wanted, textures, error));
    }
    if (*textures)
        return YF_OK;
    if (!(*textures = calloc(1, bridge->api->textures_size)))
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory for textures");
    **textures = wanted;
    bridge->all = *textures;
    return YF_OK;
}

yf_status yf_settle_route(yf_textures *textures, const char *hindrance, yf_error *error)
{
    const yf_bridge *bridge = textures->bridge;
    if (hindrance && bridge->wanted == YF_ROUTE_SHARED)
        return yf_reject(error, "the textures cannot be shared: %s", hindrance);
    const char *why = *bridge->hindrance                ? bridge->hindrance
                      : bridge->wanted == YF_ROUTE_COPY ? "a copy was asked for"
                                                        : hindrance;
    snprintf(textures->why, sizeof textures->why, "%.199s", why ? why : "");
    textures->route = !why                                           ? YF_ROUTE_SHARED
                      : bridge->api->can_copy && !*bridge->hindrance ? YF_ROUTE_COPY
                                                                     : YF_ROUTE_UPLOAD;
    return YF_OK;
}

yf_textures *yf_finish_textures(yf_textures *textures, yf_status status)
{
    if (status == YF_OK)
        return textures;
    yf_textures_free(textures);
    return NULL;
}

void yf_textures_free(yf_textures *textures)
{
    if (!textures)
        return;
    if (textures->access)
        yf_textures_release(textures, NULL);
    textures->bridge->api->destroy(textures);
    yf_textures **link = &textures->bridge->all;
    while (*link != textures)
        link = &(*link)->next;
    *link = textures->next;
    free(textures);
}

bool yf_has_plane(const yf_textures *textures, const yf_graphics *api, int plane)
{
    return textures && textures->bridge->api == api && plane >= 0 && plane < textures->planes;
}

yf_route yf_textures_route(const yf_textures *textures, const char **why)
{
    if (why)
        *why = textures ? textures->why : "textures is NULL";
    return textures ? textures->route : YF_ROUTE_UPLOAD;
}

/* ---- Changing hands ---- */

static yf_status check_owner(const yf_textures *textures, bool is_acquired, yf_error *error)
{
    if (!textures)
        return yf_reject(error, "textures is NULL");
    if ((textures->access != 0) != is_acquired)
        return yf_reject(error, "the textures are %s",
                         is_acquired ? "not acquired" : "acquired, and must be released first");
    return YF_OK;
}

yf_status yf_textures_acquire(yf_textures *textures, yf_access access, void *stream,
                              yf_image *image, yf_error *error)
{
    YF_TRY(check_owner(textures, false, error));
    YF_TRY(yf_check_between("", "access", access, YF_READ, YF_READ_WRITE, error));
    if (!image)
        return yf_reject(error, "image is NULL");
    textures->access = access;
    textures->stream = stream;
    const yf_status status = textures->bridge->api->acquire(textures, error);
    if (status != YF_OK) {
        textures->access = 0;
        return status;
    }
    memcpy(image, &textures->image, offsetof(yf_image, matrix));
    return YF_OK;
}

yf_status yf_textures_release(yf_textures *textures, yf_error *error)
{
    YF_TRY(check_owner(textures, true, error));
    YF_TRY(textures->bridge->api->release(textures, error));
    textures->access = 0;
    return YF_OK;
}

yf_status yf_textures_offer(yf_textures *textures, yf_error *error)
{
    YF_TRY(check_owner(textures, false, error));
    const yf_graphics *api = textures->bridge->api;
    return api->offer ? api->offer(textures, error) : YF_OK;
}

yf_status yf_textures_read(yf_textures *textures, void *packed, yf_error *error)
{
    if (!packed)
        return yf_reject(error, "packed is NULL");
    yf_job job = {0};
    YF_TRY(yf_textures_acquire(textures, YF_READ, NULL, &job.src, error));
    job.dst = yf_image_packed(job.src.format, job.src.width, job.src.height, packed);
    job.dst.memory = YF_MEMORY_HOST;
    job.src.matrix = job.dst.matrix = YF_MATRIX_BT709; /* any, as it is the same on both sides */
    job.src.range = job.dst.range = YF_RANGE_FULL;
    const yf_status status = yf_convert(textures->bridge->context, &job, 1, NULL, error);
    const yf_status released = yf_textures_release(textures, status == YF_OK ? error : NULL);
    return status == YF_OK ? released : status;
}
