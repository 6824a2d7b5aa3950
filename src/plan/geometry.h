/* The planner's geometry, which turns a crop or a matrix into the sample positions of a pass. That
 * is called aiming the pass. A GPU runs this same code for boxes and matrices that only it can
 * read. */
#ifndef YF_GEOMETRY_H
#define YF_GEOMETRY_H

#include "plan/fits.h"
#include "plan/taps.h"

#define YF_MAX_CROP_EDGE 65536

/* The values of yf_framing.rows. A pass over the odd rows is given the address of row 1. */
enum { YF_ALL_ROWS, YF_EVEN_ROWS, YF_ODD_ROWS };

/* Everything that aiming a pass depends on, other than the crop or the matrix. */
typedef struct yf_framing {
    /* The source, by stored axis: its size, whether the axis runs backwards once the frame is
     * upright, and how its chroma is subsampled and sited. */
    int32_t stored[2];
    int32_t flipped[2];
    int32_t src_shift[2], src_centered[2];
    int32_t on_luma_grid[2]; /* chroma is repeated along this axis, not interpolated */
    int32_t last[2][2];      /* by grid, then by axis: the last of the samples that are read */
    int32_t rows;            /* those that are read: all, or those of one field */
    int32_t unused;

    /* The destination, by axis. */
    int32_t size[2];
    int32_t covered[2]; /* what a covering fit fills; cover_fraction enlarges it */
    int32_t dst_shift[2], dst_centered[2]; /* nonzero only in a pass over subsampled chroma */

    int32_t transposed;
    int32_t fit, centered;
    /* Whether boxes are in a detector's input, from which `box_to_src` maps them to the source. */
    int32_t maps_boxes;
    int32_t flip; /* a yf_flip: a bit for each upright axis along which the crop is mirrored */
    int32_t color_order[3]; /* which of R, G and B each component of the pass's colour is */
    double aspect;          /* of an upright source pixel, over that of a destination pixel */
    double box_to_src[9];
} yf_framing;

/* A rectangle whose sides can be indexed by axis. */
typedef struct yf_window {
    int32_t start[2], size[2];
} yf_window;

#ifndef YF_NO_DOUBLES
typedef struct yf_mat3 {
    double m[9];
} yf_mat3;

typedef struct yf_edges {
    double low[2], high[2];
} yf_edges;

YF_INLINE int32_t yf_upright_size(YF_LOCAL const yf_framing *framing, int32_t axis)
{
    return framing->stored[axis ^ framing->transposed];
}

/* The rectangle of the destination that `fit` places `crop` on. It may reach beyond the edges. */
YF_INLINE yf_window yf_fit_window(YF_LOCAL const yf_framing *framing, int32_t fit, yf_window crop)
{
    yf_window placed = {{0, 0}, {framing->size[0], framing->size[1]}};
    if (fit == YF_FIT_STRETCH)
        return placed;
    YF_LOCAL const int32_t *size = yf_fit_covers(fit) ? framing->covered : framing->size;
    const double room[2] = {(double)size[0], (double)size[1]};
    const double shape[2] = {crop.size[0] * framing->aspect, (double)crop.size[1]};
    YF_UNROLLED (a, 2) {
        placed.size[a] = (int32_t)fmin(fmax(yf_fitted_side(fit, room, shape, a), 1.0), 0x1p30);
        const int32_t start = yf_fitted_start(fit, framing->size[a] - placed.size[a]);
        placed.start[a] = framing->centered ? start : 0;
    }
    return placed;
}

YF_INLINE int64_t yf_position(double index) { return (int64_t)rint(index * 0x1p32); }

/* Whether the pass reads only every other sample along stored axis `a`. */
YF_INLINE bool yf_skips_rows(YF_LOCAL const yf_framing *framing, int32_t a)
{
    return a == 1 && framing->rows != YF_ALL_ROWS;
}

/* The luma index of the first chroma sample along an axis that is subsampled. Within a field, it
 * lies a quarter or three quarters of the way between the two rows that it covers. */
YF_INLINE double yf_chroma_start(YF_LOCAL const yf_framing *framing, int32_t a)
{
    if (yf_skips_rows(framing, a))
        return framing->rows == YF_ODD_ROWS ? 0.75 : 0.25;
    return 0.5 * framing->src_centered[a];
}

/* Aims the luma and chroma grids along stored axis `a`. The outputs lie at luma index `origin` and
 * every `step` from there, and taps are confined to luma samples `first` to `last`. */
YF_INLINE void yf_aim_axis(YF_LOCAL yf_pass *pass, YF_LOCAL const yf_framing *framing, int32_t a,
                           double origin, double step, int32_t first, int32_t last)
{
    for (int grid = 0; grid < 2; grid++) {
        YF_LOCAL yf_axis *axis = &pass->axis[grid][a];
        axis->shift = grid && framing->on_luma_grid[a] ? framing->src_shift[a] : 0;
        if (grid && framing->src_shift[a] && !framing->on_luma_grid[a]) {
            origin = 0.5 * (origin - yf_chroma_start(framing, a));
            step *= 0.5;
            first = yf_max((first - framing->src_centered[a]) >> 1, 0);
            last = yf_min((last + 1) >> 1, framing->last[1][a]);
        }
        axis->origin = yf_position(origin);
        axis->step = yf_position(step);
        axis->first = first;
        axis->last = last;
        const float footprint = (float)fabs(step);
        const bool is_tiny = pass->filter == YF_FILTER_AREA && footprint < 0x1p-4F;
        axis->drift = is_tiny ? (float)(step * 0x1p32 - rint(step * 0x1p32)) : 0.0F;
        axis->width = pass->filter == YF_FILTER_AREA    ? footprint
                      : yf_is_antialiased(pass->filter) ? fmaxf(footprint, 1.0F)
                                                        : 1.0F;
    }
}

/* The same, for indices that count the whole frame's samples even if only a field is read. Taps
 * then reach the rows of the field that `first` and `last` are interpolated from. */
YF_INLINE void yf_aim_frame_axis(YF_LOCAL yf_pass *pass, YF_LOCAL const yf_framing *framing,
                                 int32_t a, double origin, double step, int32_t first, int32_t last)
{
    if (yf_skips_rows(framing, a)) {
        const int32_t top = framing->rows == YF_ODD_ROWS;
        origin = 0.5 * (origin - top);
        step *= 0.5;
        first = yf_clamp((first - top) >> 1, 0, framing->last[0][a]);
        last = yf_min((last - top + 1) >> 1, framing->last[0][a]);
    }
    yf_aim_axis(pass, framing, a, origin, step, first, last);
}

/* Leaves the pass without a picture, so that it writes only padding. */
YF_INLINE void yf_aim_at_nothing(YF_LOCAL yf_pass *pass)
{
    pass->picture.x0 = pass->picture.y0 = pass->picture.x1 = pass->picture.y1 = 0;
}

/* Along upright axis `u`, the first destination pixel whose centre maps to source edge `edge` or
 * beyond. The result is clamped to between 0 and `size`. */
YF_INLINE int32_t yf_first_pixel_from(yf_window crop, yf_window placed, int32_t u, int32_t edge,
                                      int32_t size)
{
    const double in = crop.size[u], out = placed.size[u];
    const double pixel = ceil((2 * out * (edge - crop.start[u]) - in) / (2 * in)) + placed.start[u];
    return (int32_t)fmin(fmax(pixel, 0.0), (double)size);
}

/* Aims a pass so that it stretches `crop` of the upright source onto `placed`. */
YF_INLINE void yf_aim_resize(YF_LOCAL yf_pass *pass, YF_LOCAL const yf_framing *framing,
                             yf_window crop, yf_window placed)
{
    int32_t begin[2], end[2];
    YF_UNROLLED (u, 2) {
        const int32_t a = u ^ framing->transposed, side = framing->stored[a];
        const bool is_mirrored = framing->flip >> u & 1;
        if (is_mirrored) /* the frame is taken to be mirrored, and the crop with it */
            crop.start[u] = side - crop.start[u] - crop.size[u];
        const int32_t low = yf_max(crop.start[u], 0);
        const int32_t high = yf_min(crop.start[u] + crop.size[u], side);
        const int32_t from = yf_first_pixel_from(crop, placed, u, low, framing->size[u]);
        const int32_t to = yf_first_pixel_from(crop, placed, u, high, framing->size[u]);
        if (low >= high || from >= to) {
            yf_aim_at_nothing(pass);
            return;
        }
        const int32_t shift = framing->dst_shift[u];
        begin[u] = from >> shift;
        end[u] = yf_subsampled(to, shift);

        const double ratio = (double)crop.size[u] / placed.size[u];
        const double pixel = (begin[u] << shift) + 0.5 * framing->dst_centered[u];
        double origin = crop.start[u] + (pixel - placed.start[u] + 0.5) * ratio - 0.5;
        if (pass->filter == YF_FILTER_NEAREST) /* ties go up, however the step was rounded */
            origin += 0.25 / placed.size[u];
        const double step = ratio * (1 << shift);
        const bool flipped = framing->flipped[a] != is_mirrored;
        yf_aim_frame_axis(pass, framing, a, flipped ? side - 1 - origin : origin,
                          flipped ? -step : step, flipped ? side - high : low,
                          flipped ? side - 1 - low : high - 1);
    }
    pass->picture.x0 = begin[0];
    pass->picture.y0 = begin[1];
    pass->picture.x1 = end[0];
    pass->picture.y1 = end[1];
}

/* Inverts `a`. Returns false if it is not finite, or is singular to within the rounding of its
 * determinant. */
YF_INLINE bool yf_invert(yf_mat3 a, yf_mat3 *inverse)
{
    double determinant = 0, terms = 0;
    for (int i = 0; i < 9; i++) {
        const int r1 = (i + 1) % 3 * 3, r2 = (i + 2) % 3 * 3;
        const int c1 = (i / 3 + 1) % 3, c2 = (i / 3 + 2) % 3;
        const double plus = a.m[r1 + c1] * a.m[r2 + c2], minus = a.m[r1 + c2] * a.m[r2 + c1];
        inverse->m[i] = plus - minus;
        if (i >= 6) { /* the cofactors of the last column */
            const double entry = a.m[i % 3 * 3 + 2];
            determinant += entry * inverse->m[i];
            terms += fabs(entry) * (fabs(plus) + fabs(minus));
        }
    }
    const double scale = 1 / determinant;
    double sum = 0;
    for (int i = 0; i < 9; i++) {
        inverse->m[i] *= scale;
        sum += fabs(inverse->m[i]);
    }
    return fabs(determinant) > 1e-12 * terms && sum < 0x1p1000;
}

/* Whether an affine warp maps every pixel of a destination of this size to a position that fixed
 * point can hold. */
YF_INLINE bool yf_fits_fixed_point(yf_mat3 to_src, int32_t width, int32_t height)
{
    bool fits = true;
    for (int row = 0; row < 6; row += 3)
        for (int corner = 0; corner < 4; corner++)
            fits &= fabs(to_src.m[row] * (corner & 1) * width +
                         to_src.m[row + 1] * (corner >> 1) * height + to_src.m[row + 2]) <
                    0x1p30 - 0x1p16;
    return fits;
}

/* Aims a pass so that each destination pixel samples the upright source where `to_src` maps it. */
YF_INLINE void yf_aim_warp(YF_LOCAL yf_pass *pass, YF_LOCAL const yf_framing *framing,
                           yf_mat3 to_src)
{
    for (int row = 0; row < 9; row += 3) { /* the grid may count chroma samples */
        for (int u = 0; u < 2; u++) {
            to_src.m[row + 2] += to_src.m[row + u] * 0.5 * framing->dst_centered[u];
            to_src.m[row + u] *= 1 << framing->dst_shift[u];
        }
    }
    const double tie_break = pass->filter == YF_FILTER_NEAREST ? 0x1p-22 : 0.0;
    for (int column = 0; column < 3; column++) {
        const double w = to_src.m[6 + column];
        for (int u = 0; u < 2; u++) {
            const int32_t a = u ^ framing->transposed;
            const double upright = to_src.m[3 * u + column] + tie_break * w;
            pass->warp[3 * a + column] =
                framing->flipped[a] ? (framing->stored[a] - 1) * w - upright : upright;
        }
        if (framing->rows != YF_ALL_ROWS)
            pass->warp[3 + column] =
                0.5 * (pass->warp[3 + column] - (framing->rows == YF_ODD_ROWS) * w);
        pass->warp[6 + column] = w;
    }
}

/* The smallest box around the mapped corners of `box`, cut to a frame of `size`. */
YF_INLINE yf_edges yf_map_edges(YF_LOCAL const double *m, yf_edges box, int32_t width,
                                int32_t height)
{
    yf_edges mapped = {{(double)width, (double)height}, {0.0, 0.0}};
    for (int corner = 0; corner < 4; corner++) {
        const double x = corner & 1 ? box.high[0] : box.low[0];
        const double y = corner & 2 ? box.high[1] : box.low[1];
        const double scale = 1 / (m[6] * x + m[7] * y + m[8]);
        for (int a = 0, row = 0; a < 2; a++, row += 3) {
            const double place = (m[row] * x + m[row + 1] * y + m[row + 2]) * scale;
            const double cut = fmin(fmax(place, 0.0), (double)(a ? height : width));
            mapped.low[a] = fmin(mapped.low[a], cut);
            mapped.high[a] = fmax(mapped.high[a], cut);
        }
    }
    return mapped;
}

/* Rounds an item's box (x0, y0, x1, y1) to the nearest pixel edges. This is the only place where
 * boxes are rounded. The floats may hold any bits: it returns false for a box that is not finite,
 * is out of range, or is empty once rounded. */
YF_INLINE bool yf_item_crop(YF_LOCAL const yf_framing *framing, const float *values,
                            yf_window *crop)
{
    yf_edges box = {{values[0], values[1]}, {values[2], values[3]}};
    for (int a = 0; a < 2; a++)
        if (!(box.low[a] >= -YF_MAX_CROP_EDGE && box.low[a] < box.high[a] &&
              box.high[a] <= YF_MAX_CROP_EDGE))
            return false;
    if (framing->maps_boxes)
        box = yf_map_edges(framing->box_to_src, box, yf_upright_size(framing, 0),
                           yf_upright_size(framing, 1));
    for (int a = 0; a < 2; a++) {
        crop->start[a] = (int32_t)floor(box.low[a] + 0.5);
        crop->size[a] = (int32_t)floor(box.high[a] + 0.5) - crop->start[a];
    }
    return crop->size[0] > 0 && crop->size[1] > 0;
}

/* Makes the matrix from destination to source out of an item's six or nine floats, which may hold
 * any bits. Returns false for a matrix that is not finite, is singular, or is affine and maps the
 * destination out of range. */
YF_INLINE bool yf_item_warp(YF_LOCAL const yf_framing *framing, const float *values, bool affine,
                            bool given_to_src, yf_mat3 *to_src)
{
    yf_mat3 given, inverse;
    for (int i = 0; i < 9; i++)
        given.m[i] = affine && i >= 6 ? 0.0 : values[i];
    if (given.m[6] == 0 && given.m[7] == 0 && given.m[8] == 0)
        given.m[8] = 1;
    const bool invertible = yf_invert(given, &inverse);
    for (int i = 0; i < 9; i++)
        to_src->m[i] = given_to_src ? given.m[i] : inverse.m[i];
    if (!affine)
        return invertible;
    to_src->m[8] = 1;
    return invertible && yf_fits_fixed_point(*to_src, framing->size[0], framing->size[1]);
}
#endif

#endif
