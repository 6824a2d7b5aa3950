#include "video/pictures/page.h"

#include <stdlib.h>

#include "video/pictures/samples.h"
#include "video/pictures/still.h"

enum { PHOTOMETRIC_DNG_LINEAR_RAW = 34892 };

/* ---- What the samples mean ---- */

/* False for the kinds that libtiff turns into 8-bit RGB itself, such as YCbCr and LogLuv. */
static bool find_ink(TIFF *tiff, yf_sample_layout *layout)
{
    uint16_t photometric = layout->per_pixel < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    switch (photometric) {
    case PHOTOMETRIC_MINISBLACK:
        layout->ink = INK_GRAY;
        return true;
    case PHOTOMETRIC_MINISWHITE:
        layout->ink = INK_INVERTED_GRAY;
        return true;
    case PHOTOMETRIC_RGB:
        layout->ink = INK_RGB;
        return true;
    case PHOTOMETRIC_SEPARATED:
        layout->ink = INK_CMYK;
        return tiff_short(tiff, TIFFTAG_INKSET) == INKSET_CMYK;
    case PHOTOMETRIC_CIELAB: /* libtiff's own conversion is tens of codes off */
        layout->ink = INK_LAB;
        return true;
    case PHOTOMETRIC_PALETTE:
        layout->ink = INK_PALETTE;
        return TIFFGetField(tiff, TIFFTAG_COLORMAP, &layout->palette[0], &layout->palette[1],
                            &layout->palette[2]);
    case PHOTOMETRIC_YCBCR:
        layout->ink = INK_RGB;
        return tiff_short(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG && !layout->is_planar &&
               TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    default:
        return false;
    }
}

/* OpenCV, for one, writes RGBA without saying that the fourth sample is alpha. */
static void find_alpha(TIFF *tiff, const yf_tiff_log *log, yf_sample_layout *layout)
{
    const int colours = samples_colours(layout);
    uint16_t count = 0, *meanings = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &meanings);
    for (int i = 0; i < count && count <= layout->per_pixel - colours && !layout->alpha; i++) {
        layout->is_premultiplied = meanings[i] == EXTRASAMPLE_ASSOCALPHA;
        if (layout->is_premultiplied || meanings[i] == EXTRASAMPLE_UNASSALPHA)
            layout->alpha = layout->per_pixel - count + i;
    }
    if (log->has_unnamed_samples && layout->ink == INK_RGB && layout->per_pixel == 4)
        layout->alpha = 3;
}

/* A palette has 16 bits, but some writers fill it with 8-bit values. */
static int palette_shift(const yf_sample_layout *layout)
{
    for (int i = 0; i < 1 << layout->bits; i++)
        if ((layout->palette[0][i] | layout->palette[1][i] | layout->palette[2][i]) > UINT8_MAX)
            return 8;
    return 0;
}

static bool find_layout(TIFF *tiff, const yf_tiff_log *log, yf_sample_layout *layout)
{
    *layout = (yf_sample_layout){.bits = tiff_short(tiff, TIFFTAG_BITSPERSAMPLE),
                                 .per_pixel = tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL),
                                 .is_planar = tiff_short(tiff, TIFFTAG_PLANARCONFIG) ==
                                              PLANARCONFIG_SEPARATE};
    const int format = tiff_short(tiff, TIFFTAG_SAMPLEFORMAT);
    if (format == SAMPLEFORMAT_INT)
        layout->type = SAMPLE_SIGNED;
    if (format == SAMPLEFORMAT_IEEEFP)
        layout->type = SAMPLE_FLOAT;
    if (format > SAMPLEFORMAT_VOID || !find_ink(tiff, layout) ||
        samples_format(layout) == AV_PIX_FMT_NONE)
        return false;
    find_alpha(tiff, log, layout);
    if (layout->ink == INK_PALETTE)
        layout->palette_shift = palette_shift(layout);
    return true;
}

yf_status page_check(TIFF *tiff, yf_error *error)
{
    TRY(still_check_size(tiff_long(tiff, TIFFTAG_IMAGEWIDTH), tiff_long(tiff, TIFFTAG_IMAGELENGTH),
                         error));
    const uint16_t compression = tiff_short(tiff, TIFFTAG_COMPRESSION);
    const int photometric = tiff_short(tiff, TIFFTAG_PHOTOMETRIC);
    if (photometric == PHOTOMETRIC_CFA || photometric == PHOTOMETRIC_DNG_LINEAR_RAW)
        return fail(error, YF_ERROR_IO, "it is a camera's raw file, which has to be developed");
    if (!TIFFIsCODECConfigured(compression))
        return fail(error, YF_ERROR_IO, "this libtiff has no decoder for compression %d",
                    compression);
    if ((TIFFIsTiled(tiff) ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff)) > INT_MAX)
        return fail(error, YF_ERROR_IO, "it has a strip or a tile of over 2 GiB");
    yf_sample_layout layout;
    char reason[1024] = "its samples are complex numbers";
    if (!find_layout(tiff, &(yf_tiff_log){0}, &layout) &&
        (tiff_short(tiff, TIFFTAG_SAMPLEFORMAT) > SAMPLEFORMAT_VOID ||
         !TIFFRGBAImageOK(tiff, reason)))
        return fail(error, YF_ERROR_IO, "it is a kind of TIFF that cannot be shown: %.200s",
                    reason);
    return YF_OK;
}

static yf_status report_failure(const yf_tiff_log *log, yf_error *error)
{
    return fail(error, YF_ERROR_IO, "cannot decode it: %s",
                log->first_error[0] ? log->first_error : "it has no data");
}

/* ---- Strips and tiles, which are both blocks here ---- */

typedef struct yf_blocks {
    TIFF *tiff;
    yf_tiff_log *log;
    const yf_sample_layout *layout;
    int64_t width, height;   /* of one block, in pixels */
    tmsize_t row_size, size; /* of one plane of it, in bytes */
    int planes;
    bool has_pixels; /* whether any block so far has given some */
} yf_blocks;

static bool is_all_zeros(const uint8_t *data, size_t size)
{
    return !data[0] && !memcmp(data, data + 1, size - 1);
}

/* Decodes into zeros, and returns whether any of the block was there. */
static bool read_plane(const yf_blocks *blocks, int x, int y, int plane, uint8_t *data)
{
    TIFF *tiff = blocks->tiff;
    const uint16_t sample = plane < samples_colours(blocks->layout) ? plane : blocks->layout->alpha;
    const uint32_t number = TIFFIsTiled(tiff) ? TIFFComputeTile(tiff, x, y, 0, sample)
                                              : TIFFComputeStrip(tiff, y, sample);
    int has_failed = 0;
    const bool is_left_out = !TIFFGetStrileByteCountWithErr(tiff, number, &has_failed) &&
                             !TIFFGetStrileOffset(tiff, number);
    if (is_left_out && !has_failed && TIFFIsTiled(tiff)) /* as GDAL stores a tile of zeros */
        return true;
    const tmsize_t got = TIFFIsTiled(tiff) ? TIFFReadEncodedTile(tiff, number, data, blocks->size)
                                           : TIFFReadEncodedStrip(tiff, number, data, blocks->size);
    blocks->log->has_damage |= got < 0;
    return got >= 0 || !is_all_zeros(data, (size_t)blocks->size);
}

static void clear_frame(AVFrame *frame)
{
    for (int i = 0; frame->data[i]; i++)
        memset(frame->data[i], 0, (size_t)frame->linesize[i] * frame->height);
}

/* The frame is not touched until some block has pixels, and calloc's pages not until they are
 * written, so that a few bytes that claim to be a vast picture fail without filling the memory. */
static yf_status read_block(yf_blocks *blocks, int x, int y, AVFrame *frame, yf_error *error)
{
    uint8_t *data = calloc((size_t)blocks->planes, (size_t)blocks->size);
    if (!data)
        return out_of_memory(error);
    const uint8_t *rows[MOST_CHANNELS] = {0};
    bool has_pixels = false;
    for (int i = 0; i < blocks->planes; i++) {
        rows[i] = data + i * blocks->size;
        has_pixels |= read_plane(blocks, x, y, i, data + i * blocks->size);
    }
    if (has_pixels && !blocks->has_pixels && (x || y))
        clear_frame(frame);
    blocks->has_pixels |= has_pixels;

    const int count = (int)FFMIN(blocks->width, frame->width - x);
    const int end = (int)FFMIN(y + blocks->height, frame->height);
    for (; blocks->has_pixels && y < end; y++) {
        samples_convert(blocks->layout, rows, count, frame, x, y);
        for (int i = 0; i < blocks->planes; i++)
            rows[i] += blocks->row_size;
    }
    free(data);
    return YF_OK;
}

static yf_status read_blocks(TIFF *tiff, yf_tiff_log *log, const yf_sample_layout *layout,
                             AVFrame *frame, yf_error *error)
{
    yf_blocks blocks = {tiff, log, layout};
    blocks.planes = layout->is_planar ? samples_colours(layout) + (layout->alpha > 0) : 1;
    if (TIFFIsTiled(tiff)) {
        blocks.width = tiff_long(tiff, TIFFTAG_TILEWIDTH);
        blocks.height = tiff_long(tiff, TIFFTAG_TILELENGTH);
        blocks.row_size = TIFFTileRowSize(tiff);
        blocks.size = TIFFTileSize(tiff);
    } else {
        blocks.width = frame->width;
        blocks.height = FFMIN(tiff_long(tiff, TIFFTAG_ROWSPERSTRIP), (uint32_t)frame->height);
        blocks.row_size = TIFFScanlineSize(tiff);
        blocks.size = TIFFStripSize(tiff);
    }
    const int64_t row_bits =
        blocks.width * layout->bits * (layout->is_planar ? 1 : layout->per_pixel);
    if (row_bits <= 0 || blocks.height <= 0 || blocks.row_size < (row_bits + 7) / 8 ||
        blocks.size / blocks.height < blocks.row_size)
        return fail(error, YF_ERROR_IO, "its strips or tiles have an impossible size");

    for (int64_t y = 0; y < frame->height; y += blocks.height)
        for (int64_t x = 0; x < frame->width; x += blocks.width)
            TRY(read_block(&blocks, (int)x, (int)y, frame, error));
    return blocks.has_pixels ? YF_OK : report_failure(log, error);
}

/* ---- The kinds that libtiff converts ---- */

static yf_status read_converted(TIFF *tiff, yf_tiff_log *log, AVFrame *frame, yf_error *error)
{
    uint32_t *pixels = calloc((size_t)frame->width * frame->height, sizeof *pixels);
    if (!pixels)
        return out_of_memory(error);
    /* Asking for the page's own orientation keeps the rows as they are stored. */
    log->has_damage |= !TIFFReadRGBAImageOriented(tiff, frame->width, frame->height, pixels,
                                                  tiff_short(tiff, TIFFTAG_ORIENTATION), 1);
    const bool has_pixels = !log->has_damage || pixels[0];
    const uint32_t *from = pixels;
    for (int y = 0; has_pixels && y < frame->height; y++) {
        uint8_t *to = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        for (int x = 0; x < frame->width; x++, from++) {
            *to++ = TIFFGetR(*from);
            *to++ = TIFFGetG(*from);
            *to++ = TIFFGetB(*from);
        }
    }
    free(pixels);
    return has_pixels ? YF_OK : report_failure(log, error);
}

/* ---- The page ---- */

static yf_status describe_page(TIFF *tiff, bool keeps_its_colours, AVFrame *frame, yf_error *error)
{
    float across = 0, down = 0; /* pixels to the inch, which differ in a fax */
    if (TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &across) &&
        TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &down) && across > 0 && down > 0)
        frame->sample_aspect_ratio = av_d2q((double)down / across, UINT16_MAX);
    uint32_t size = 0;
    const void *profile = NULL;
    if (keeps_its_colours && TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile))
        TRY(still_add_profile(frame, (yf_span){profile, size}, error));
    uint16_t orientation = 0;
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    return exif_orient(frame, orientation, error);
}

yf_status page_decode(TIFF *tiff, yf_tiff_log *log, AVFrame *frame, yf_error *error)
{
    TRY(page_check(tiff, error));
    yf_sample_layout layout;
    const bool has_layout = find_layout(tiff, log, &layout);
    TRY(still_allocate(frame, has_layout ? samples_format(&layout) : AV_PIX_FMT_RGB24,
                       tiff_long(tiff, TIFFTAG_IMAGEWIDTH), tiff_long(tiff, TIFFTAG_IMAGELENGTH),
                       error));
    TRY(has_layout ? read_blocks(tiff, log, &layout, frame, error)
                   : read_converted(tiff, log, frame, error));
    const bool is_ycbcr = tiff_short(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR;
    return describe_page(tiff,
                         has_layout ? layout.ink != INK_CMYK && layout.ink != INK_LAB : is_ycbcr,
                         frame, error);
}
