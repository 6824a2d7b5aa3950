/* The table of fits. Everything that differs between them is here. */
#ifndef YF_FITS_H
#define YF_FITS_H

#include "plan/portable.h"

/* A row for each yf_fit, in the enum's order. The columns are:
 *
 *   id      what follows YF_FIT_ in its constant
 *   name    the word that settings and messages use
 *   covers  whether the picture is scaled to cover the room, or else to lie within it
 *   side    the picture's side along axis `a`, in whole pixels
 *   start   where a centred picture starts along that axis
 *
 * The last two are expressions. `room` is the size to fill, `shape` that of the crop, `scale` the
 * factor from one to the other, and `exact` the side before rounding. `spare` is the destination's
 * side less the picture's, which is negative where the picture is cut off.
 *
 * The models' formulas differ in their last bit, and then by a whole pixel, so each is evaluated in
 * the order of the software that it is named for. */
/* clang-format off */
#define YF_FITS(ROW)                                                                               \
    ROW(STRETCH,      "stretch",      false, room[a],                            0)                \
    ROW(LETTERBOX,    "letterbox",    false, rint(exact),                        spare >> 1)       \
    ROW(COVER,        "cover",        true,  rint(exact),                        spare >> 1)       \
    ROW(SHRINK,       "shrink",       false, rint(fmin(exact, shape[a])),        spare >> 1)       \
    ROW(YOLOX,        "yolox",        false, floor(exact),                       spare >> 1)       \
    ROW(SCRFD,        "scrfd",        false, yf_scrfd_side(room, shape, a),      spare >> 1)       \
    ROW(SAM,          "sam",          false, yf_half_up(exact),                  spare >> 1)       \
    ROW(TORCHVISION,  "torchvision",  true,  yf_cut_side(room, shape, scale, a), rint(0.5 * spare))\
    ROW(TRANSFORMERS, "transformers", true,  yf_cut_side(room, shape, scale, a), spare / 2)
/* clang-format on */

#ifdef YF_DIALECT /* a kernel cannot include the public header; names.c checks that these agree */
#define YF_FIT_CONSTANT(id, name, covers, side, start) YF_FIT_##id,
enum { YF_FITS(YF_FIT_CONSTANT) };
#endif

#define YF_FIT_ROW(id, name, covers, side, start) YF_FIT_ROW_##id,
enum { YF_FITS(YF_FIT_ROW) YF_FIT_COUNT };

#define YF_FIT_COVERS(id, name, covers, side, start) | (covers) << YF_FIT_##id

YF_INLINE bool yf_fit_covers(int32_t fit) { return (0 YF_FITS(YF_FIT_COVERS)) >> fit & 1; }

#ifndef YF_NO_DOUBLES
/* floor(x + 0.5), in a form whose addition a compiler cannot fuse with the product that made x. */
YF_INLINE double yf_half_up(double x) { return floor(0.5 * (floor(2 * x) + 1)); }

/* One side fills the room, and the other comes from the ratio of height to width. */
YF_INLINE double yf_scrfd_side(const double room[2], const double shape[2], int a)
{
    const double tallness = shape[1] / shape[0];
    const bool is_tall = tallness > room[1] / room[0];
    return is_tall == (a == 1) ? room[a] : floor(a ? room[0] * tallness : room[1] / tallness);
}

/* The side that set the scale fills the room, and the other is in proportion, rounded down. */
YF_INLINE double yf_cut_side(const double room[2], const double shape[2], double scale, int a)
{
    return room[a] / shape[a] == scale ? room[a] : floor(room[1 - a] * shape[a] / shape[1 - a]);
}

/* NOLINTBEGIN(bugprone-branch-clone): rows may agree in a column */
#define YF_FIT_SIDE(id, name, covers, side, start) \
    case YF_FIT_##id:                              \
        return side;

YF_INLINE double yf_fitted_side(int32_t fit, const double room[2], const double shape[2], int a)
{
    const double own = room[a] / shape[a], other = room[1 - a] / shape[1 - a];
    const double scale = yf_fit_covers(fit) ? fmax(own, other) : fmin(own, other);
    const double exact = shape[a] * scale;
    switch (fit) {
        YF_FITS(YF_FIT_SIDE)
    }
    return room[a]; /* callers have checked that the fit has a row */
}

#define YF_FIT_START(id, name, covers, side, start) \
    case YF_FIT_##id:                               \
        return (int32_t)(start);

YF_INLINE int32_t yf_fitted_start(int32_t fit, int32_t spare)
{
    switch (fit) {
        YF_FITS(YF_FIT_START)
    }
    return 0;
}
/* NOLINTEND(bugprone-branch-clone) */
#endif

#endif
