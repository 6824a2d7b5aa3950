/* Positions: the transform of a job, mapping points and boxes, and matrices for common warps. */
#include <string.h>

#include "core/check.h"
#include "core/map_points.h"
#include "plan/planner.h"

/* The same map, for coordinates that are larger by `by` in both source and destination. A pixel's
 * centre is an integer in a yf_warp, and 0.5 more in a yf_point. */
static yf_mat3 shift_coordinates(yf_mat3 map, double by)
{
    const yf_mat3 back = {{1, 0, -by, 0, 1, -by, 0, 0, 1}}, forth = {{1, 0, by, 0, 1, by, 0, 0, 1}};
    return yf_multiply(forth, yf_multiply(map, back));
}

/* The same window, from its other end along each axis that is flipped. */
static yf_window reversed(yf_window window, yf_flip flip)
{
    for (int u = 0; u < 2; u++) {
        if (flip >> u & 1) {
            window.start[u] += window.size[u];
            window.size[u] = -window.size[u];
        }
    }
    return window;
}

static yf_mat3 stretch(yf_window from, yf_window to)
{
    const double x = (double)to.size[0] / from.size[0], y = (double)to.size[1] / from.size[1];
    return (yf_mat3){
        {x, 0, to.start[0] - x * from.start[0], 0, y, to.start[1] - y * from.start[1], 0, 0, 1}};
}

static yf_rect rect_of(yf_window window)
{
    return yf_make_rect(window.start[0], window.start[1], window.size[0], window.size[1]);
}

yf_status yf_job_transform_sized(const yf_job *job, size_t job_size, yf_transform *transform,
                                 yf_error *error)
{
    yf_job own;
    YF_TRY(yf_load_job(&own, job, job_size, error));
    YF_TRY(yf_check_job(&own, error));
    if (!transform)
        return yf_reject(error, "transform is NULL");

    const yf_framing frame = yf_job_framing(&own), framing = yf_placing_framing(&own);
    *transform = (yf_transform){.src_width = yf_upright_size(&frame, 0),
                                .src_height = yf_upright_size(&frame, 1),
                                .map = own.remap};
    yf_mat3 to_src, to_dst;
    if (own.warp.direction == YF_NO_WARP) {
        const yf_window crop = yf_job_crop(&own, &framing), placed = yf_job_placed(&own, &framing);
        transform->crop = rect_of(crop);
        transform->placed = rect_of(placed);
        to_src = stretch(placed, reversed(crop, own.flip));
        to_dst = stretch(reversed(crop, own.flip), placed);
    } else {
        yf_warp_matrices(&own.warp, &to_src, &to_dst);
        to_src = shift_coordinates(to_src, 0.5);
        to_dst = shift_coordinates(to_dst, 0.5);
    }
    memcpy(transform->to_src, to_src.m, sizeof to_src.m);
    memcpy(transform->to_dst, to_dst.m, sizeof to_dst.m);
    return YF_OK;
}

static yf_point map_point(const double m[9], yf_point p)
{
    const double w = m[6] * p.x + m[7] * p.y + m[8];
    return (yf_point){(m[0] * p.x + m[1] * p.y + m[2]) / w, (m[3] * p.x + m[4] * p.y + m[5]) / w};
}

yf_point yf_point_to_src(const yf_transform *transform, yf_point point)
{
    point = map_point(transform->to_src, point);
    return transform->map ? yf_point_through_map(transform, point) : point;
}

yf_point yf_point_to_dst(const yf_transform *transform, yf_point point)
{
    return map_point(transform->to_dst,
                     transform->map ? yf_point_against_map(transform, point) : point);
}

yf_box yf_box_to_src(const yf_transform *transform, yf_box box)
{
    if (transform->map)
        return yf_box_through_map(transform,
                                  map_point(transform->to_src, (yf_point){box.x0, box.y0}),
                                  map_point(transform->to_src, (yf_point){box.x1, box.y1}));
    const yf_edges edges =
        yf_map_edges(transform->to_src, (yf_edges){{box.x0, box.y0}, {box.x1, box.y1}},
                     transform->src_width, transform->src_height);
    return (yf_box){edges.low[0], edges.low[1], edges.high[0], edges.high[1]};
}

static yf_warp degenerate_warp(void)
{
    return (yf_warp){.matrix = {NAN}, .direction = YF_SRC_TO_DST};
}

/* The warp that fills a destination with the quadrilateral to which `square` maps the unit
 * square. */
static yf_warp fill_from_square(yf_mat3 square, int32_t width, int32_t height)
{
    if (width <= 0 || height <= 0)
        return degenerate_warp();
    const yf_mat3 to_square = {{1.0 / width, 0, 0, 0, 1.0 / height, 0, 0, 0, 1}};
    const yf_mat3 to_src = shift_coordinates(yf_multiply(square, to_square), -0.5);
    yf_warp warp = {.direction = YF_DST_TO_SRC};
    memcpy(warp.matrix, to_src.m, sizeof to_src.m);
    return warp;
}

yf_warp yf_warp_from_box(yf_point center, double width, double height, double degrees,
                         int32_t dst_width, int32_t dst_height)
{
    if (!(width > 0 && height > 0))
        return degenerate_warp();
    const double angle = degrees * (M_PI / 180);
    const yf_point across = {width * cos(angle), width * sin(angle)};
    const yf_point down = {-height * sin(angle), height * cos(angle)};
    const yf_mat3 square = {{across.x, down.x, center.x - (across.x + down.x) / 2, across.y, down.y,
                             center.y - (across.y + down.y) / 2, 0, 0, 1}};
    return fill_from_square(square, dst_width, dst_height);
}

yf_warp yf_warp_from_quad(const yf_point corners[4], int32_t dst_width, int32_t dst_height)
{
    if (!corners)
        return degenerate_warp();
    /* g and h are the last row of the matrix from the unit square. Both are 0 for a
     * parallelogram. */
    const yf_point *p = corners;
    const yf_point skew = {p[0].x - p[1].x + p[2].x - p[3].x, p[0].y - p[1].y + p[2].y - p[3].y};
    const yf_point right = {p[1].x - p[2].x, p[1].y - p[2].y};
    const yf_point bottom = {p[3].x - p[2].x, p[3].y - p[2].y};
    const double area = right.x * bottom.y - bottom.x * right.y;
    const double g = (skew.x * bottom.y - bottom.x * skew.y) / area;
    const double h = (right.x * skew.y - skew.x * right.y) / area;
    if (!(fmin(fmin(g, h), g + h) > -1 + 1e-9)) /* not convex: infinity would lie inside */
        return degenerate_warp();
    const yf_mat3 square = {{(1 + g) * p[1].x - p[0].x, (1 + h) * p[3].x - p[0].x, p[0].x,
                             (1 + g) * p[1].y - p[0].y, (1 + h) * p[3].y - p[0].y, p[0].y, g, h,
                             1}};
    return fill_from_square(square, dst_width, dst_height);
}

/* The mean of the points. It sums their offsets from the first, so that equal points give exactly
 * that point. */
static yf_point centroid(const yf_point *points, size_t count)
{
    yf_point sum = {0, 0};
    for (size_t i = 1; i < count; i++) {
        sum.x += points[i].x - points[0].x;
        sum.y += points[i].y - points[0].y;
    }
    return (yf_point){points[0].x + sum.x / (double)count, points[0].y + sum.y / (double)count};
}

yf_warp yf_warp_from_landmarks(const yf_point *src, const yf_point *dst, size_t count)
{
    if (!src || !dst || count < 2)
        return degenerate_warp();
    const yf_point from = centroid(src, count), to = centroid(dst, count);
    double spread = 0, along = 0, around = 0;
    for (size_t i = 0; i < count; i++) {
        const yf_point s = {src[i].x - from.x, src[i].y - from.y};
        const yf_point d = {dst[i].x - to.x, dst[i].y - to.y};
        spread += s.x * s.x + s.y * s.y;
        along += s.x * d.x + s.y * d.y;
        around += s.x * d.y - s.y * d.x;
    }
    const double a = along / spread, b = around / spread;
    return (yf_warp){
        .matrix = {a, -b, to.x - a * from.x + b * from.y, b, a, to.y - b * from.x - a * from.y, 0,
                   0, 1},
        .direction = YF_SRC_TO_DST,
    };
}
