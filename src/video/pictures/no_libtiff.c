/* TIFF in a build without libtiff. FFmpeg gives black or wrong pixels for many kinds, with no
 * error, so it gets only those that it is known to read right. */
#include "video/pictures/kind.h"
#include "video/pictures/still.h"

enum {
    SUBFILE_TYPE = 254,
    WIDTH = 256,
    HEIGHT = 257,
    BITS_PER_SAMPLE = 258,
    COMPRESSION = 259,
    PHOTOMETRIC = 262,
    SAMPLES_PER_PIXEL = 277,
    PLANAR_CONFIGURATION = 284,
    TILE_WIDTH = 322,
    EXTRA_SAMPLES = 338,
    SAMPLE_FORMAT = 339,
};
enum { MIN_IS_WHITE = 0, MIN_IS_BLACK = 1, RGB = 2, PALETTE = 3, STRAIGHT_ALPHA = 2 };

static bool has_plain_samples(yf_span tiff)
{
    const uint32_t bits = exif_value(tiff, BITS_PER_SAMPLE, 1);
    const uint32_t samples = exif_value(tiff, SAMPLES_PER_PIXEL, 1);
    const bool has_alpha = exif_value(tiff, EXTRA_SAMPLES, 0) == STRAIGHT_ALPHA;
    const bool is_in_bytes = bits == 8 || bits == 16;
    if (exif_value(tiff, SAMPLE_FORMAT, 1) != 1 ||
        (samples < 3 && exif_value(tiff, PLANAR_CONFIGURATION, 1) != 1))
        return false;
    switch (exif_value(tiff, PHOTOMETRIC, MIN_IS_BLACK)) {
    case MIN_IS_WHITE:
        return samples == 1 && (bits == 1 || bits == 8);
    case MIN_IS_BLACK:
        if (samples == 2)
            return is_in_bytes && has_alpha;
        return samples == 1 && (bits == 1 || is_in_bytes);
    case RGB:
        return is_in_bytes && samples == 3U + has_alpha;
    case PALETTE:
        return samples == 1 && bits <= 8;
    default:
        return false;
    }
}

/* Names the kind of a file that only libtiff reads right, or returns NULL. */
static const char *hard_kind(yf_span tiff)
{
    const uint32_t compression = exif_value(tiff, COMPRESSION, 1);
    if (tiff.data[2] == '+' || tiff.data[3] == '+')
        return "a BigTIFF";
    if (exif_value(tiff, TILE_WIDTH, 0))
        return "a tiled TIFF";
    if (compression == 6 || compression == 7)
        return "a JPEG-compressed TIFF";
    if (exif_has_next_directory(tiff) || exif_value(tiff, SUBFILE_TYPE, 0) & 1)
        return "a multi-page TIFF";
    if (compression > 8 && compression != 32773 && compression != 32946)
        return "a TIFF whose compression is not LZW, Deflate, PackBits or fax";
    if (!has_plain_samples(tiff))
        return "a TIFF of CMYK, YCbCr, floats, premultiplied alpha or other unusual samples";
    return NULL;
}

static yf_status open_tiff(yf_album *album, yf_error *error)
{
    album->facts.container = album->facts.codec = "tiff";
    TRY(album_load(album, error));
    const yf_span tiff = span_of(album->file);
    const char *kind = hard_kind(tiff);
    if (kind)
        return refuse_without(kind, "libtiff", "libtiff-dev", error);
    return still_check_size(exif_value(tiff, WIDTH, 0), exif_value(tiff, HEIGHT, 0), error);
}

static yf_status decode_tiff(yf_album *album, int64_t index, AVFrame *frame, bool *is_damaged,
                             yf_error *error)
{
    (void)index;
    return still_decode(AV_CODEC_ID_TIFF, album->file, 1, frame, is_damaged, error);
}

const yf_album_kind tiff_kind = {0, open_tiff, decode_tiff};
