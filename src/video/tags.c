#include "video/tags.h"

#include <stdio.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>

bool is_jpeg_format(enum AVPixelFormat format)
{
    const char *name = av_get_pix_fmt_name(format);
    return name && av_strstart(name, "yuvj", NULL);
}

yf_format format_from_av(enum AVPixelFormat format)
{
    const char *name = av_get_pix_fmt_name(format);
    if (!name)
        return YF_FORMAT_NONE;
    if (!is_jpeg_format(format))
        return yf_format_by_name(name);
    char plain[32];
    snprintf(plain, sizeof plain, "yuv%s", name + strlen("yuvj"));
    return yf_format_by_name(plain);
}

enum AVPixelFormat format_to_av(yf_format format)
{
    return av_get_pix_fmt(yf_format_describe(format)->name);
}

static const enum AVColorSpace matrices[] = {
    [YF_MATRIX_UNSET] = AVCOL_SPC_UNSPECIFIED,   [YF_MATRIX_BT601] = AVCOL_SPC_SMPTE170M,
    [YF_MATRIX_BT709] = AVCOL_SPC_BT709,         [YF_MATRIX_BT2020] = AVCOL_SPC_BT2020_NCL,
    [YF_MATRIX_SMPTE240M] = AVCOL_SPC_SMPTE240M, [YF_MATRIX_FCC] = AVCOL_SPC_FCC,
    [YF_MATRIX_YCGCO] = AVCOL_SPC_YCGCO,         [YF_MATRIX_DERIVED] = AVCOL_SPC_CHROMA_DERIVED_NCL,
};

enum AVColorSpace matrix_to_av(yf_matrix matrix)
{
    return (size_t)matrix < FF_ARRAY_ELEMS(matrices) ? matrices[matrix] : AVCOL_SPC_UNSPECIFIED;
}

static const enum AVColorPrimaries gamuts[] = {
    [YF_PRIMARIES_UNSET] = AVCOL_PRI_UNSPECIFIED,   [YF_PRIMARIES_BT709] = AVCOL_PRI_BT709,
    [YF_PRIMARIES_BT2020] = AVCOL_PRI_BT2020,       [YF_PRIMARIES_P3] = AVCOL_PRI_SMPTE432,
    [YF_PRIMARIES_DCI_P3] = AVCOL_PRI_SMPTE431,     [YF_PRIMARIES_BT470BG] = AVCOL_PRI_BT470BG,
    [YF_PRIMARIES_SMPTE170M] = AVCOL_PRI_SMPTE170M, [YF_PRIMARIES_BT470M] = AVCOL_PRI_BT470M,
};

enum AVColorPrimaries primaries_to_av(yf_primaries primaries)
{
    return (size_t)primaries < FF_ARRAY_ELEMS(gamuts) ? gamuts[primaries] : AVCOL_PRI_UNSPECIFIED;
}

enum AVColorTransferCharacteristic transfer_to_av(yf_transfer transfer)
{
    if (transfer == YF_TRANSFER_PQ)
        return AVCOL_TRC_SMPTE2084;
    return transfer == YF_TRANSFER_HLG ? AVCOL_TRC_ARIB_STD_B67 : AVCOL_TRC_BT709;
}

enum AVChromaLocation siting_to_av(yf_siting siting)
{
    if (siting == YF_SITING_CENTER)
        return AVCHROMA_LOC_CENTER;
    return siting == YF_SITING_TOPLEFT ? AVCHROMA_LOC_TOPLEFT : AVCHROMA_LOC_LEFT;
}

yf_status check_overrides(const yf_overrides *overrides, yf_error *error)
{
    if ((unsigned)overrides->matrix > YF_MATRIX_DERIVED)
        return reject(error, "overrides.matrix is %d, which is no yf_matrix", overrides->matrix);
    if ((unsigned)overrides->range > YF_RANGE_FULL)
        return reject(error, "overrides.range is %d, which is no yf_range", overrides->range);
    if ((unsigned)overrides->siting > YF_SITING_TOPLEFT)
        return reject(error, "overrides.siting is %d, which is no yf_siting", overrides->siting);
    if ((unsigned)overrides->orientation > YF_MIRROR_TURN_270)
        return reject(error, "overrides.orientation is %d, which is no yf_orientation",
                      overrides->orientation);
    return YF_OK;
}

uint32_t settle_tags(yf_image *image, const yf_overrides *overrides, uint32_t missing)
{
    const yf_format_info *format = yf_format_describe(image->format);
    if (overrides->matrix)
        image->matrix = overrides->matrix;
    if (overrides->range)
        image->range = overrides->range;
    if (overrides->has_siting || overrides->siting) {
        image->siting = overrides->siting;
        missing &= ~YF_GUESSED_SITING;
    }
    if (overrides->has_orientation || overrides->orientation) {
        image->orientation = overrides->orientation;
        missing &= ~YF_GUESSED_ORIENTATION;
    }

    if (!format->chroma_shift_x) {
        image->siting = YF_SITING_LEFT;
        missing &= ~YF_GUESSED_SITING;
    }
    missing |= format->model == YF_MODEL_YUV && !image->matrix ? YF_GUESSED_MATRIX : 0;
    missing |= format->model != YF_MODEL_RGB && !image->range ? YF_GUESSED_RANGE : 0;
    yf_image_guess(image, NULL, NULL);
    return missing;
}

static void add_phrase(char *text, size_t capacity, const char *phrase)
{
    av_strlcatf(text, capacity, "%s%s", text[0] ? ", " : "", phrase);
}

void summarize_colour(const yf_image *image, uint32_t bits, char *text, size_t capacity)
{
    static const char *const matrix[] = {"",           "BT.601", "BT.709", "BT.2020",
                                         "SMPTE 240M", "FCC",    "YCgCo",  "a derived matrix"};
    static const char *const siting[] = {"left-sited", "center-sited", "topleft-sited"};
    if (bits & YF_GUESSED_MATRIX && image->matrix)
        add_phrase(text, capacity, matrix[image->matrix]);
    if (bits & YF_GUESSED_RANGE)
        add_phrase(text, capacity, image->range == YF_RANGE_FULL ? "full range" : "limited range");
    if (bits & YF_GUESSED_SITING)
        add_phrase(text, capacity, siting[image->siting]);
}

void summarize_image(const yf_image *image, char *text, size_t capacity)
{
    snprintf(text, capacity, "%dx%d %s", image->width, image->height,
             yf_format_describe(image->format)->name);
    summarize_colour(image, YF_GUESSED_MATRIX | YF_GUESSED_RANGE, text, capacity);
    if (image->transfer != YF_TRANSFER_SDR)
        add_phrase(text, capacity, image->transfer == YF_TRANSFER_PQ ? "PQ" : "HLG");
}
