#include "settings/geometry.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "plan/planner.h"

static yf_status upright_crop(const yf_job *job, yf_rect *crop, yf_error *error)
{
    yf_transform transform;
    const yf_job plain = {job->src, job->dst, job->crop};
    YF_TRY(yf_job_transform(&plain, &transform, error));
    *crop = transform.crop;
    return YF_OK;
}

/* Takes whole strides of a network away from the padding. */
static yf_status trim_padding(yf_job *job, yf_error *error)
{
    yf_transform before, after;
    YF_TRY(yf_job_transform(job, &before, error));
    const yf_rect picture = before.placed;
    job->dst.width -= yf_max(job->dst.width - picture.width, 0) / 32 * 32;
    job->dst.height -= yf_max(job->dst.height - picture.height, 0) / 32 * 32;
    YF_TRY(yf_job_transform(job, &after, error));
    if (after.placed.width != picture.width || after.placed.height != picture.height) {
        const bool is_centered = job->anchor == YF_ANCHOR_CENTER;
        job->fit = YF_FIT_STRETCH;
        job->placed = yf_make_rect(is_centered * (job->dst.width - picture.width) / 2,
                                   is_centered * (job->dst.height - picture.height) / 2,
                                   picture.width, picture.height);
    }
    return YF_OK;
}

static yf_status round_to_strides(yf_job *job, yf_error *error)
{
    yf_rect crop;
    YF_TRY(upright_crop(job, &crop, error));
    const double ratio =
        fmin(fmin((double)job->dst.width / crop.width, (double)job->dst.height / crop.height), 1);
    job->dst.width = 32 * yf_max((int32_t)rint(trunc(crop.width * ratio) / 32), 1);
    job->dst.height = 32 * yf_max((int32_t)rint(trunc(crop.height * ratio) / 32), 1);
    return YF_OK;
}

void yf_take_warp(yf_job *job, yf_warp warp)
{
    warp.border = job->warp.border;
    job->warp = warp;
}

/* InsightFace's places for the eyes, the nose and the corners of the mouth. */
static yf_status align_face(yf_job *job, const yf_point *points, yf_error *error)
{
    yf_point places[] = {{38.2946, 51.6963},
                         {73.5318, 51.5014},
                         {56.0252, 71.7366},
                         {41.5493, 92.3655},
                         {70.7299, 92.2041}};
    if (!points)
        return YF_OK;
    for (int i = 0; i < 5; i++)
        places[i] =
            (yf_point){places[i].x * job->dst.width / 112, places[i].y * job->dst.height / 112};
    yf_take_warp(job, yf_warp_from_landmarks(points, places, 5));
    return isfinite(job->warp.matrix[0])
               ? YF_OK
               : yf_reject(error, "the landmarks must be finite, and differ");
}

static double longer_side(yf_point a, yf_point b, yf_point c, yf_point d)
{
    return fmax(floor(fmax(hypot(a.x - b.x, a.y - b.y), hypot(c.x - d.x, c.y - d.y))), 1);
}

/* PaddleOCR warps the quad to its own size, with the first corner on the centre of the first pixel,
 * turns it if it is tall, and resizes that. This is the three in one. */
static yf_status straighten_text(yf_job *job, const yf_point *points, yf_error *error)
{
    yf_rect c = {0};
    if (!points)
        YF_TRY(upright_crop(job, &c, error));
    const yf_point whole[] = {
        {c.x, c.y}, {c.x + c.width, c.y}, {c.x + c.width, c.y + c.height}, {c.x, c.y + c.height}};
    const yf_point *p = points ? points : whole;
    const double width = longer_side(p[0], p[1], p[2], p[3]),
                 height = longer_side(p[0], p[3], p[1], p[2]);
    const bool is_turned = height >= 1.5 * width;
    const double shape = is_turned ? height / width : width / height;
    yf_transform to_quad = {0};
    const yf_warp unit = yf_warp_from_quad(p, 1, 1);
    if (!isfinite(unit.matrix[0]))
        return yf_reject(error, "the corners must make a convex quad that has an area");
    memcpy(to_quad.to_src, unit.matrix, sizeof unit.matrix);

    yf_point corners[4];
    for (int i = 0; i < 4; i++) { /* a warp's coordinates are half a pixel less, on both sides */
        const int corner = (i + is_turned) % 4;
        const yf_point at =
            yf_point_to_src(&to_quad, (yf_point){(corner == 1 || corner == 2) - 0.5 / width - 0.5,
                                                 (corner >= 2) - 0.5 / height - 0.5});
        corners[i] = (yf_point){at.x + 1, at.y + 1};
    }
    const int32_t used = (int32_t)fmin(ceil(job->dst.height * shape), job->dst.width);
    yf_take_warp(job, yf_warp_from_quad(corners, used, job->dst.height));
    job->placed = yf_make_rect(0, 0, used, job->dst.height);
    job->crop = points ? job->crop : (yf_rect){0};
    return YF_OK;
}

static yf_status apply(yf_geometry geometry, const yf_point *points, yf_job *job, yf_error *error)
{
    switch (geometry) {
    case YF_GEOMETRY_TRIM_PADDING:
        return trim_padding(job, error);
    case YF_GEOMETRY_ROUND_SIDES:
        return round_to_strides(job, error);
    case YF_GEOMETRY_FACE:
        return align_face(job, points, error);
    case YF_GEOMETRY_TEXT:
        return straighten_text(job, points, error);
    case YF_GEOMETRY_PLAIN:
        break;
    }
    return YF_OK;
}

yf_image yf_without_colour(const yf_image *image)
{
    return (yf_image){YF_FORMAT_RGB24,
                      image->width,
                      image->height,
                      .aspect_num = image->aspect_num,
                      .aspect_den = image->aspect_den,
                      .orientation = image->orientation};
}

yf_status yf_apply_geometry(yf_geometry geometry, const yf_point *points, yf_job *job,
                            yf_error *error)
{
    yf_job bare = *job;
    const yf_image placed = yf_placed_image(job);
    bare.src = placed.format ? yf_without_colour(&placed) : placed;
    bare.remap = NULL;
    bare.dst = yf_without_colour(&job->dst);
    YF_TRY(apply(geometry, points, &bare, error));
    job->dst.width = bare.dst.width;
    job->dst.height = bare.dst.height;
    job->crop = bare.crop;
    job->fit = bare.fit;
    job->placed = bare.placed;
    job->warp = bare.warp;
    return YF_OK;
}
