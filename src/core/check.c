#include "core/check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/image.h"
#include "core/map_rows.h"
#include "core/patches.h"
#include "plan/names.h"
#include "plan/planner.h"
#include "plan/recolor.h"

enum { MAX_PLACED = 1 << 24 };

static bool all_zero(const void *data, size_t size)
{
    const unsigned char *bytes = data;
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

yf_status yf_load_struct(void *ours, size_t our_size, const void *given, size_t given_size,
                         size_t least, const char *name, yf_error *error)
{
    if (!given)
        return yf_reject(error, "the pointer to %s is NULL", name);
    if (given_size < least)
        return yf_reject(error, "the size of %s is %zu, but it takes at least %zu bytes", name,
                         given_size, least);
    if (given_size > our_size && !all_zero((const char *)given + our_size, given_size - our_size))
        return yf_reject(error, "%s sets fields that yuvfuse " YF_VERSION " lacks", name);
    const size_t shared = given_size < our_size ? given_size : our_size;
    memcpy(ours, given, shared);
    memset((char *)ours + shared, 0, our_size - shared);
    return YF_OK;
}

yf_status yf_check_between(const char *owner, const char *field, int64_t value, int64_t low,
                           int64_t high, yf_error *error)
{
    if (value >= low && value <= high)
        return YF_OK;
    return yf_reject(error, "%s%s is %" PRId64 ", but must be from %" PRId64 " to %" PRId64, owner,
                     field, value, low, high);
}

yf_status yf_check_reserved(const char *owner, const void *reserved, size_t size, yf_error *error)
{
    if (all_zero(reserved, size))
        return YF_OK;
    return yf_reject(error, "%sreserved is set, but must be zero in yuvfuse " YF_VERSION, owner);
}

static yf_status check_tags(const yf_image *image, const char *side, yf_error *error)
{
    if (image->memory == YF_MEMORY_D3D11)
        return yf_reject(
            error, "%smemory is YF_MEMORY_D3D11: give the frame to yf_d3d11_acquire_frame first",
            side);
    YF_TRY(yf_check_enum(side, "memory", image->memory, YF_MEMORY_TEXTURE, error));
    YF_TRY(yf_check_enum(side, "matrix", image->matrix, YF_MATRIX_DERIVED, error));
    YF_TRY(yf_check_enum(side, "range", image->range, YF_RANGE_FULL, error));
    YF_TRY(yf_check_enum(side, "siting", image->siting, YF_SITING_TOPLEFT, error));
    YF_TRY(yf_check_enum(side, "fields", image->fields, YF_BOTTOM_FIELD_FIRST, error));
    YF_TRY(yf_check_enum(side, "field", image->field, YF_SECOND_FIELD, error));
    YF_TRY(yf_check_enum(side, "orientation", image->orientation, YF_MIRROR_TURN_270, error));
    YF_TRY(yf_check_enum(side, "transfer", image->transfer, YF_TRANSFER_HLG, error));
    YF_TRY(yf_check_enum(side, "primaries", image->primaries, YF_PRIMARIES_BT470M, error));
    YF_TRY(yf_check_enum(side, "alpha", image->alpha, YF_ALPHA_OPACITY, error));
    YF_TRY(yf_check_between(side, "is_opaque", image->is_opaque, 0, 1, error));
    YF_TRY(yf_check_enum(side, "curve", image->curve, YF_CURVE_LINEAR, error));
    if ((image->aspect_num || image->aspect_den) &&
        (image->aspect_num <= 0 || image->aspect_den <= 0))
        return yf_reject(
            error,
            "%saspect_num and aspect_den are %d and %d, but must both be positive, or both 0", side,
            image->aspect_num, image->aspect_den);
    if (!(image->peak_nits >= 0 && image->peak_nits <= 10000))
        return yf_reject(error, "%speak_nits is %g, but must be from 0 to 10000", side,
                         image->peak_nits);
    return yf_check_reserved(side, image->reserved, sizeof image->reserved, error);
}

yf_status yf_check_image(const yf_image *image, const char *side, yf_error *error)
{
    const yf_format_info *info = yf_format_describe(image->format);
    if (!info)
        return yf_reject(error, "%sformat is %d, which is not a format", side, image->format);
    YF_TRY(yf_check_between(side, "width", image->width, 1, YF_MAX_SIDE, error));
    YF_TRY(yf_check_between(side, "height", image->height, 1, YF_MAX_SIDE, error));
    YF_TRY(check_tags(image, side, error));
    if (info->model == YF_MODEL_YUV && (!image->matrix || !image->range))
        return yf_reject(error, "%s%s is unset, but %s needs it: it is never guessed", side,
                         image->matrix ? "range" : "matrix", info->name);
    if (info->model != YF_MODEL_RGB && image->matrix == YF_MATRIX_DERIVED && !image->primaries)
        return yf_reject(error, "%sprimaries is unset, but the matrix is derived from them", side);
    for (int p = 0; p < info->planes; p++) {
        const yf_rows rows = yf_image_rows(image, p);
        if (rows.pitch < -YF_MAX_PITCH || rows.pitch > YF_MAX_PITCH)
            return yf_reject(error, "%splanes[%d].pitch is %" PRId64 ", beyond the limit of 2^40",
                             side, p, rows.pitch);
        if (llabs(rows.pitch) < rows.bytes)
            return yf_reject(error,
                             "%splanes[%d].pitch is %" PRId64 ", but a row takes %" PRId64 " bytes",
                             side, p, rows.pitch, rows.bytes);
    }
    return YF_OK;
}

static yf_status check_rect(yf_rect rect, const char *name, int64_t limit, yf_error *error)
{
    if (!rect.is_set) {
        if (all_zero(&rect, sizeof rect))
            return YF_OK;
        return yf_reject(error, "%sis_set is 0, but the rectangle is filled in: use yf_make_rect",
                         name);
    }
    YF_TRY(yf_check_between(name, "x", rect.x, -limit, limit - 1, error));
    YF_TRY(yf_check_between(name, "y", rect.y, -limit, limit - 1, error));
    YF_TRY(yf_check_between(name, "width", rect.width, 1, limit - rect.x, error));
    return yf_check_between(name, "height", rect.height, 1, limit - rect.y, error);
}

static yf_status check_warp(const yf_job *job, yf_error *error)
{
    const yf_warp *warp = &job->warp;
    YF_TRY(yf_check_enum("warp.", "direction", warp->direction, YF_DST_TO_SRC, error));
    YF_TRY(yf_check_enum("warp.", "border", warp->border, YF_BORDER_REPLICATE, error));
    if (yf_is_warped(job) && job->filter > YF_FILTER_CUBIC)
        return yf_reject(error, "filter is %s, but a %s takes nearest, linear or cubic",
                         yf_filter_name((int32_t)job->filter), job->remap ? "remap" : "warp");
    if (warp->direction == YF_NO_WARP) {
        if (all_zero(warp->matrix, sizeof warp->matrix))
            return YF_OK;
        return yf_reject(error, "warp.direction is unset, but warp.matrix is filled in");
    }
    if (job->crop.is_set || job->fit != YF_FIT_STRETCH)
        return yf_reject(error, "%s is set, but a warp takes its place",
                         job->crop.is_set ? "crop" : "fit");
    if (job->flip)
        return yf_reject(error, "flip is set, but a warp takes its place");
    for (int i = 0; i < 9; i++)
        if (!isfinite(warp->matrix[i]))
            return yf_reject(error, "warp.matrix[%d] is %g, but must be finite", i,
                             warp->matrix[i]);
    yf_mat3 to_src, to_dst;
    if (!yf_warp_matrices(warp, &to_src, &to_dst))
        return yf_reject(error, "warp.matrix is singular, but must have an inverse");
    return YF_OK;
}

static bool are_alike(double shape, double other) { return fabs(shape / other - 1) <= 0.02; }

/* A map for frames of another shape is that of another camera, mode or orientation. */
static yf_status check_remap(const yf_job *job, yf_error *error)
{
    if (!job->remap)
        return YF_OK;
    if (job->warp.direction)
        return yf_reject(error, "warp.direction is set, but remap takes the place of a warp");
    const yf_map_arrays *map = &job->remap->arrays;
    const yf_image *src = &job->src;
    const bool is_turned = src->orientation & 1;
    const int32_t width = is_turned ? src->height : src->width;
    const int32_t height = is_turned ? src->width : src->height;
    if (!map->src_width)
        return YF_OK;
    const double wanted = (double)map->src_width / map->src_height, shape = (double)width / height;
    const double aspect = src->aspect_den ? (double)src->aspect_num / src->aspect_den : 1;
    const bool has_shape = map->wraps || are_alike(shape, wanted) ||
                           are_alike(is_turned ? shape / aspect : shape * aspect, wanted);
    if (has_shape && width <= YF_MAX_MAP_SCALE * map->src_width &&
        height <= YF_MAX_MAP_SCALE * map->src_height)
        return YF_OK;
    return yf_reject(error, "remap is for frames of %dx%d, but the source is %dx%d, which %s",
                     map->src_width, map->src_height, width, height,
                     has_shape ? "is over 256 times as large" : "has another shape");
}

static yf_status check_geometry(const yf_job *job, yf_error *error)
{
    if (job->dst.orientation != YF_UPRIGHT)
        return yf_reject(error, "dst.orientation is %d, but a destination must be upright",
                         job->dst.orientation);
    YF_TRY(yf_check_between("", "visible_width", job->visible_width, 0, job->dst.width, error));
    YF_TRY(yf_check_between("", "visible_height", job->visible_height, 0, job->dst.height, error));
    YF_TRY(check_rect(job->crop, "crop.", YF_MAX_CROP_EDGE, error));
    YF_TRY(check_rect(job->placed, "placed.", MAX_PLACED, error));
    YF_TRY(yf_check_enum("", "fit", job->fit, YF_FIT_COUNT - 1, error));
    if (job->cover_fraction != 0 && !(job->cover_fraction >= 0.01F && job->cover_fraction <= 1))
        return yf_reject(error, "cover_fraction is %g, but must be from 0.01 to 1",
                         job->cover_fraction);
    if (job->given >= 2ULL * YF_GIVEN_TONEMAP)
        return yf_reject(error, "given is %llu, which has a bit that is no yf_given",
                         (unsigned long long)job->given);
    YF_TRY(yf_check_enum("", "anchor", job->anchor, YF_ANCHOR_TOPLEFT, error));
    YF_TRY(yf_check_enum("", "filter", job->filter, YF_FILTER_COUNT - 1, error));
    YF_TRY(yf_check_enum("", "chroma", job->chroma, YF_CHROMA_REPEAT, error));
    YF_TRY(yf_check_enum("", "flip", job->flip, YF_FLIP_BOTH, error));
    if (job->placed.is_set && job->fit != YF_FIT_STRETCH)
        return yf_reject(error, "fit is set, but placed takes its place");
    YF_TRY(check_remap(job, error));
    return check_warp(job, error);
}

yf_status yf_check_normalization(const yf_normalization *given, const yf_image *image,
                                 const char *name, yf_error *error)
{
    if (!yf_is_normalized(given))
        return YF_OK;
    const yf_format_info *info = yf_format_describe(image->format);
    if (info->model != YF_MODEL_RGB && info->model != YF_MODEL_GRAY)
        return yf_reject(error, "%s is set, but applies to RGB and gray, not to %s", name,
                         info->name);
    if (yf_has_limited_range(image))
        return yf_reject(error, "%s is set, but applies to gray of full range only", name);
    if (!isfinite(given->scale))
        return yf_reject(error, "%s.scale is %g, but must be finite", name, given->scale);
    const bool has_std = given->std[0] != 0 || given->std[1] != 0 || given->std[2] != 0;
    for (int c = 0; c < (info->model == YF_MODEL_GRAY ? 1 : 3); c++) {
        if (!isfinite(given->mean[c]))
            return yf_reject(error, "%s.mean[%d] is %g, but must be finite", name, c,
                             given->mean[c]);
        if (has_std && !isnormal(given->std[c]))
            return yf_reject(error, "%s.std[%d] is %g, but must be finite and not 0", name, c,
                             given->std[c]);
    }
    return YF_OK;
}

static yf_status check_background(const yf_job *job, yf_error *error)
{
    YF_TRY(yf_check_enum("", "background", job->background, YF_BACKGROUND_COLOR, error));
    for (int c = 0; c < 3; c++) {
        const float value = job->background_color[c];
        if (!(value >= 0 && value <= 255))
            return yf_reject(error, "background_color[%d] is %g, but must be from 0 to 255", c,
                             value);
        if (value != 0 && job->background != YF_BACKGROUND_COLOR)
            return yf_reject(error,
                             "background_color is set, but background is not YF_BACKGROUND_COLOR");
    }
    return YF_OK;
}

static yf_status check_color(const yf_job *job, yf_error *error)
{
    if (!yf_is_recolored(job->color))
        return YF_OK;
    if (yf_format_describe(job->src.format)->model == YF_MODEL_UV)
        return yf_reject(error, "color is set, but a two-channel plane has no R, G and B");
    for (int i = 0; i < 12; i++)
        if (!(fabsf(job->color[i / 4][i % 4]) <= YF_MAX_COLOR_ENTRY))
            return yf_reject(error, "color[%d][%d] is %g, but must be from -16 to 16", i / 4, i % 4,
                             job->color[i / 4][i % 4]);
    return YF_OK;
}

static yf_status check_deinterlacing(const yf_job *job, yf_error *error)
{
    YF_TRY(yf_check_enum("", "deinterlace", job->deinterlace, YF_DEINTERLACE_BOTH, error));
    if (job->deinterlace == YF_DEINTERLACE_BOTH && job->src.fields && !job->src.field)
        return yf_reject(error, "deinterlace is both, but src.field does not say which this is: "
                                "open the input with select.both_fields");
    return YF_OK;
}

static yf_status check_tone_mapping(const yf_job *job, yf_error *error)
{
    YF_TRY(yf_check_enum("", "tonemap", job->tonemap, YF_TONEMAP_SDR, error));
    YF_TRY(yf_check_enum("", "tone_curve", job->tone_curve, YF_TONE_CURVE_BT2446A, error));
    if (job->white_nits != 0 && !(job->white_nits >= 50 && job->white_nits <= 1000))
        return yf_reject(error, "white_nits is %g, but must be from 50 to 1000", job->white_nits);
    return YF_OK;
}

static yf_status check_values(const yf_job *job, yf_error *error)
{
    const yf_format_info *src = yf_format_describe(job->src.format);
    const yf_format_info *dst = yf_format_describe(job->dst.format);
    if ((src->model == YF_MODEL_UV) != (dst->model == YF_MODEL_UV))
        return yf_reject(error,
                         "src.format is %s and dst.format is %s, but a two-channel plane converts "
                         "only to another",
                         src->name, dst->name);
    YF_TRY(check_tone_mapping(job, error));
    YF_TRY(yf_check_enum("", "pad_kind", job->pad_kind, YF_PAD_FINAL, error));
    for (int c = 0; c < 3; c++) {
        const float pad = job->pad[c];
        if (job->pad_kind == YF_PAD_RGB ? !(pad >= 0 && pad <= 255) : !isfinite(pad))
            return yf_reject(error, "pad[%d] is %g, but must be %s", c, pad,
                             job->pad_kind == YF_PAD_RGB ? "from 0 to 255" : "finite");
    }
    YF_TRY(check_background(job, error));
    YF_TRY(check_color(job, error));
    YF_TRY(yf_check_normalization(&job->normalize, &job->dst, "normalize", error));
    return yf_check_normalization(&job->denormalize, &job->src, "denormalize", error);
}

static yf_status check_destination(const yf_job *job, yf_error *error)
{
    yf_image dst = job->dst;
    if (job->patches.x[0].size > 0 && job->patches.x[0].size < dst.width &&
        dst.width <= YF_MAX_SIDE)
        dst = yf_unbroken_rows(job); /* which is all that the pitch must step over */
    YF_TRY(yf_check_image(&dst, "dst.", error));
    return all_zero(&job->patches, sizeof job->patches) ? YF_OK : yf_check_patches(job, error);
}

yf_status yf_check_job(const yf_job *job, yf_error *error)
{
    YF_TRY(yf_check_image(&job->src, "src.", error));
    YF_TRY(check_destination(job, error));
    YF_TRY(check_deinterlacing(job, error));
    YF_TRY(check_geometry(job, error));
    return check_values(job, error);
}

yf_status yf_check_box_transforms(const yf_transform *transforms, int32_t count, const char *owner,
                                  yf_error *error)
{
    for (int32_t i = 0; transforms && i < count; i++)
        if (transforms[i].map)
            return yf_reject(error,
                             "%sbox_transforms[%d] has a map: give boxes in the frame instead, as "
                             "yf_box_to_src makes them",
                             owner, i);
    return YF_OK;
}

yf_status yf_complete_column(yf_column *column, yf_memory memory, int64_t bytes, const char *owner,
                             const char *name, yf_error *error)
{
    if (column->stride == 0)
        column->stride = bytes;
    const bool has_handle = yf_has_handles(memory);
    const uintptr_t first = (has_handle ? 0 : (uintptr_t)column->data) + (uintptr_t)column->offset;
    if (first % 4 != 0)
        return yf_reject(error, "%s%s begins at %#" PRIxPTR ", but must be aligned to 4 bytes",
                         owner, name, first);
    if (column->data && !has_handle)
        *column = (yf_column){(const void *)first, column->stride};
    if (column->stride % 4 != 0 || column->stride < bytes || column->stride > INT32_MAX)
        return yf_reject(error,
                         "%s%s.stride is %" PRId64 ", but must be a multiple of 4, from %" PRId64
                         " to 2^31",
                         owner, name, column->stride, bytes);
    return YF_OK;
}

static uint64_t end_of(const yf_rows *rows)
{
    return rows->address + (uint64_t)(rows->pitch * (rows->count - 1) + rows->bytes);
}

bool yf_rows_overlap(yf_rows a, yf_rows b)
{
    a = yf_rows_ascending(a);
    b = yf_rows_ascending(b);
    while (a.handle == b.handle && a.count > 0 && b.count > 0) {
        if (a.address > b.address) {
            const yf_rows lower = b;
            b = a;
            a = lower;
        }
        const uint64_t gap = b.address - a.address;
        if (gap < (uint64_t)a.bytes)
            return true;
        if (b.address >= end_of(&a))
            return false;
        const int64_t passed = ((int64_t)gap - a.bytes) / a.pitch + 1; /* rows wholly below b */
        a.address += (uint64_t)(passed * a.pitch);
        a.count -= (int32_t)passed;
    }
    return false;
}

yf_job_rows yf_rows_of_job(const yf_job *job)
{
    yf_job_rows rows;
    for (int p = 0; p < 3; p++) {
        rows.planes[0][p] = yf_image_rows(&job->src, p);
        rows.planes[1][p] = yf_dst_rows(job, p);
    }
    return rows;
}

yf_status yf_check_addresses(const yf_job *job, yf_error *error)
{
    const yf_job_rows shapes = yf_rows_of_job(job);
    return yf_check_addresses_like(job, &shapes, error);
}

yf_status yf_check_addresses_like(const yf_job *job, const yf_job_rows *shapes, yf_error *error)
{
    yf_rows rows[6] = {{0}};
    const int src_planes = yf_format_describe(job->src.format)->planes;
    const int planes = src_planes + yf_format_describe(job->dst.format)->planes;
    for (int i = 0; i < planes; i++) {
        const bool is_dst = i >= src_planes;
        const yf_image *image = is_dst ? &job->dst : &job->src;
        const int p = is_dst ? i - src_planes : i;
        if (!image->planes[p].data)
            return yf_reject(error, "%s.planes[%d].data is NULL, but %s has that plane",
                             is_dst ? "dst" : "src", p, yf_format_describe(image->format)->name);
        yf_rows own = shapes->planes[is_dst][p];
        own.handle = yf_plane_handle(image, p);
        own.address = yf_plane_address(&image->planes[p]) - (uintptr_t)own.handle;
        rows[i] = yf_rows_ascending(own);
    }
    const bool interleave = planes - src_planes == 3 && yf_has_patches(job) &&
                            yf_planes_interleave(job, rows + src_planes);
    for (int i = src_planes; i < planes; i++)
        for (int j = 0; j < (interleave ? src_planes : i); j++)
            if (rows[i].address < end_of(&rows[j]) && rows[j].address < end_of(&rows[i]) &&
                yf_rows_overlap(rows[i], rows[j]))
                return yf_reject(
                    error, "dst.planes[%d] overlaps %s.planes[%d], but may share no byte with it",
                    i - src_planes, j < src_planes ? "src" : "dst",
                    j < src_planes ? j : j - src_planes);
    for (int i = 2 * src_planes; job->remap && i < 2 * planes; i++)
        if (yf_rows_overlap(rows[i / 2], yf_map_rows(job->remap, i % 2)))
            return yf_reject(error,
                             "dst.planes[%d] overlaps the map, but may share no byte with it",
                             i / 2 - src_planes);
    return YF_OK;
}
