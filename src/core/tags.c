#include <math.h>
#include <stdbool.h>

#include "core/error.h"
#include "core/h273.h"

/* An entry of a table by code point, or zero. */
#define LOOK_UP(table, code) \
    ((uint32_t)(code) < sizeof(table) / sizeof *(table) ? (table)[code] : 0)

/* clang-format off */
static const yf_matrix matrices[] = {
    [1] = YF_MATRIX_BT709, [4] = YF_MATRIX_FCC, [5] = YF_MATRIX_BT601, [6] = YF_MATRIX_BT601,
    [7] = YF_MATRIX_SMPTE240M, [8] = YF_MATRIX_YCGCO, [9] = YF_MATRIX_BT2020, [12] = YF_MATRIX_DERIVED};
static const char *const lacking_matrices[] = {
    [10] = "bt2020c", [11] = "smpte2085", [13] = "chroma-derived-c", [14] = "ictcp", [15] = "ipt-c2",
    [16] = "ycgco-re", [17] = "ycgco-ro"};

static const yf_primaries gamuts[] = {
    [1] = YF_PRIMARIES_BT709, [4] = YF_PRIMARIES_BT470M, [5] = YF_PRIMARIES_BT470BG,
    [6] = YF_PRIMARIES_SMPTE170M, [7] = YF_PRIMARIES_SMPTE170M, [YF_H273_BT2020] = YF_PRIMARIES_BT2020,
    [YF_H273_DCI_P3] = YF_PRIMARIES_DCI_P3, [YF_H273_P3] = YF_PRIMARIES_P3};
static const char *const lacking_gamuts[] = {[8] = "film", [10] = "smpte428", [22] = "ebu3213"};

/* The cameras' curves of BT.601, SMPTE 240M, xvYCC, BT.1361 and BT.2020 are all shown by BT.1886. */
static const yf_curve curves[] = {
    [YF_H273_BT709] = YF_CURVE_BT1886, [6] = YF_CURVE_BT1886, [7] = YF_CURVE_BT1886, [11] = YF_CURVE_BT1886,
    [12] = YF_CURVE_BT1886, [14] = YF_CURVE_BT1886, [15] = YF_CURVE_BT1886,
    [YF_H273_SRGB] = YF_CURVE_SRGB, [YF_H273_GAMMA22] = YF_CURVE_GAMMA22, [YF_H273_GAMMA26] = YF_CURVE_GAMMA26,
    [YF_H273_GAMMA28] = YF_CURVE_GAMMA28, [YF_H273_LINEAR] = YF_CURVE_LINEAR};
static const yf_transfer transfers[] = {[YF_H273_PQ] = YF_TRANSFER_PQ, [YF_H273_HLG] = YF_TRANSFER_HLG};
/* clang-format on */

/* Where the derived matrix has a name, it gets that, which more programs can read. */
static yf_matrix derived_from(yf_primaries primaries)
{
    if (primaries == YF_PRIMARIES_BT709 || primaries == YF_PRIMARIES_BT2020)
        return primaries == YF_PRIMARIES_BT709 ? YF_MATRIX_BT709 : YF_MATRIX_BT2020;
    return primaries ? YF_MATRIX_DERIVED : YF_MATRIX_UNSET;
}

/* The nearest of the eight. The matrix takes (x, y) to (m0 x + m3 y, m1 x + m4 y). */
static yf_orientation orientation_of(const int32_t *m)
{
    const bool is_mirrored = (int64_t)m[0] * m[4] < (int64_t)m[1] * m[3];
    const double sign = is_mirrored ? -1 : 1, quarter_turn = atan2(1, 0);
    const long turns = m[0] || m[1] ? lround(atan2(sign * m[1], sign * m[0]) / quarter_turn) : 0;
    return (yf_orientation)((is_mirrored ? YF_MIRROR : YF_UPRIGHT) + (turns + 4) % 4);
}

/* Cameras write zeros, or the wrong unit, where they do not know. */
static bool is_plausible_peak(double nits) { return nits >= 100 && nits <= 10000; }

void yf_image_tag(yf_image *image, const yf_tags *tags)
{
    const double peak = is_plausible_peak(tags->max_cll) ? tags->max_cll : tags->mastering_nits;
    image->primaries = LOOK_UP(gamuts, tags->primaries);
    image->matrix = LOOK_UP(matrices, tags->matrix);
    if (image->matrix == YF_MATRIX_DERIVED)
        image->matrix = derived_from(image->primaries);
    image->range = tags->range;
    image->transfer = LOOK_UP(transfers, tags->transfer);
    image->curve = LOOK_UP(curves, tags->transfer);
    image->peak_nits =
        image->transfer == YF_TRANSFER_PQ && is_plausible_peak(peak) ? (float)peak : 0;
    image->orientation = tags->display_matrix ? orientation_of(tags->display_matrix) : YF_UPRIGHT;
}

/* Encoders that were fed RGB often leave the matrix 0 on YUV, which says nothing about it. */
static yf_status check_guess(const yf_tags *tags, yf_error *error)
{
    const char *matrix = LOOK_UP(lacking_matrices, tags->matrix);
    const char *primaries = LOOK_UP(lacking_gamuts, tags->primaries);
    if (matrix)
        return yf_reject(error, "the colour matrix %s is not supported; override it to go on",
                         matrix);
    if (primaries && LOOK_UP(matrices, tags->matrix) == YF_MATRIX_DERIVED)
        return yf_reject(
            error, "a matrix derived from the primaries %s is not supported; override it to go on",
            primaries);
    return YF_OK;
}

yf_status yf_image_guess(yf_image *image, const yf_tags *tags, yf_error *error)
{
    const yf_format_info *info = image ? yf_format_describe(image->format) : NULL;
    if (!info)
        return yf_reject(error, "the image has no format");
    const bool is_yuv = info->model == YF_MODEL_YUV,
               is_hd = image->width >= 1280 || image->height > 576;
    if (is_yuv && !image->matrix && tags)
        YF_TRY(check_guess(tags, error));
    if (!is_yuv)
        image->matrix = YF_MATRIX_UNSET;
    else if (!image->matrix)
        image->matrix = is_hd ? YF_MATRIX_BT709 : YF_MATRIX_BT601;
    if (!image->range || info->model == YF_MODEL_RGB)
        image->range = is_yuv ? YF_RANGE_LIMITED : YF_RANGE_FULL;
    return YF_OK;
}
