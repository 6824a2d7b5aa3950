#include "video/pictures/miniature.h"

#include <libavcodec/avcodec.h>
#include <libavutil/pixdesc.h>

#include "video/pictures/jpeg_segments.h"
#include "video/pictures/png_chunks.h"
#include "video/pictures/riff.h"
#include "video/pictures/still.h"

enum { MOST_GROWTH = 32 }; /* by which a miniature's file may be longer than the picture's */

/* The functions that fill one return false where its decoder might say something else of the
 * picture. That includes pixels that are not square, whose shape FFmpeg checks against the size. */
typedef struct yf_miniature {
    uint8_t *end;          /* of what has been written */
    int64_t width, height; /* of the picture */
} yf_miniature;

/* Returns where the bytes now lie. */
static uint8_t *append(yf_miniature *miniature, const void *bytes, size_t count)
{
    miniature->end += count;
    return memcpy(miniature->end - count, bytes, count);
}

static bool is_square_or_unknown(uint32_t across, uint32_t down)
{
    return across == down || !across || !down;
}

/* ---- JPEG: the segments up to the first scan, and none of its data ---- */

static bool is_for_decoding(int marker)
{
    return marker == DHT || marker == DQT || marker == DRI || marker == SOS;
}

static bool is_usual_segment(int marker, yf_span segment)
{
    enum { DENSITIES = 8 };
    if (span_begins_with(segment, "JFIF", 4) && segment.size >= DENSITIES + 4 &&
        !is_square_or_unknown(AV_RB16(segment.data + DENSITIES),
                              AV_RB16(segment.data + DENSITIES + 2)))
        return false;
    return is_for_decoding(marker) || marker == COM || (marker >= APP0 && marker <= APP15);
}

/* Whether nothing from `at` on could change the description. Only a progressive JPEG has reason to
 * hold further segments. */
static bool has_only_scans(yf_span file, size_t at, bool is_progressive)
{
    yf_span segment;
    for (int marker; (marker = jpeg_next_segment(file, &at, &segment)) != EOI;)
        if (!is_progressive || !is_for_decoding(marker))
            return false;
    return true;
}

static bool shrink_jpeg(yf_span file, yf_miniature *miniature)
{
    enum { HEIGHT = 1, WIDTH = 3 };
    append(miniature, file.data, 2);
    size_t at = 0;
    yf_span segment;
    bool is_progressive = false;
    for (int marker = 0; marker != SOS;) {
        marker = jpeg_next_segment(file, &at, &segment);
        is_progressive |= marker == SOF2;
        const bool is_frame = marker >= SOF0 && marker <= SOF2;
        if (is_frame ? miniature->width || segment.size < WIDTH + 2
                     : !is_usual_segment(marker, segment))
            return false;
        append(miniature, segment.data - SEGMENT_HEADER, SEGMENT_HEADER);
        uint8_t *copy = append(miniature, segment.data, segment.size);
        if (is_frame) {
            miniature->width = AV_RB16(copy + WIDTH);
            miniature->height = AV_RB16(copy + HEIGHT);
            AV_WB16(copy + WIDTH, 1);
            AV_WB16(copy + HEIGHT, 1);
        }
    }
    append(miniature, (uint8_t[]){0xff, EOI}, 2);
    /* FFmpeg refuses a file that has less than two bits for each block. */
    return (miniature->width + 7) / 8 * ((miniature->height + 7) / 8) <= 4 * (int64_t)file.size &&
           has_only_scans(file, at, is_progressive);
}

/* ---- PNG: every chunk, with zeros for the pixels ---- */

/* The decoder is not asked to check the chunks' checksums, so they are left wrong. */
static bool shrink_png(yf_span file, yf_miniature *miniature)
{
    /* A row's filter and the deepest pixel are 9 bytes, here as a stored block of zlib. */
    static const char zeros[] = "\0\0\0\x14IDAT\x78\x01\x01\x09\0\xf6\xff"
                                "\0\0\0\0\0\0\0\0\0\0\x09\0\x01\0\0\0";
    append(miniature, file.data, PNG_SIGNATURE);
    bool has_pixels = false;
    yf_span chunk = {0};
    for (size_t at = 0; png_next_chunk(file, &at, &chunk);) {
        if (png_chunk_is(chunk, "IDAT")) {
            append(miniature, zeros, has_pixels ? 0 : sizeof zeros);
            has_pixels = true;
            continue;
        }
        uint8_t *copy =
            append(miniature, chunk.data - PNG_CHUNK_HEADER, chunk.size + PNG_CHUNK_OVERHEAD);
        copy += PNG_CHUNK_HEADER;
        if (png_chunk_is(chunk, "pHYs") &&
            (chunk.size < 8 || !is_square_or_unknown(AV_RB32(copy), AV_RB32(copy + 4))))
            return false;
        if (png_chunk_is(chunk, "IHDR") && chunk.size >= 8) {
            miniature->width = AV_RB32(copy);
            miniature->height = AV_RB32(copy + 4);
            AV_WB32(copy, 1);
            AV_WB32(copy + 4, 1);
        }
    }
    return chunk.data && png_chunk_is(chunk, "IEND");
}

/* ---- WebP: every chunk, with at most the first block of the pixels ---- */

enum { SIDE_BITS = 14, SIDE_MASK = (1 << SIDE_BITS) - 1 };

/* A lossy picture's first block is decoded in the same way whatever its size. */
static bool shrink_lossy(yf_span chunk, yf_miniature *miniature)
{
    enum { WIDTH = 6, HEIGHT = 8 };
    if (chunk.size < HEIGHT + 2)
        return false;
    uint8_t *copy = append(miniature, chunk.data, chunk.size);
    miniature->width = AV_RL16(copy + WIDTH) & SIDE_MASK;
    miniature->height = AV_RL16(copy + HEIGHT) & SIDE_MASK;
    AV_WL16(copy + WIDTH, 1);
    AV_WL16(copy + HEIGHT, 1);
    return true;
}

static bool shrink_lossless(yf_span chunk, yf_miniature *miniature)
{
    /* No transform, no cache and one group of five codes, each of which has only the symbol 0. */
    static const uint8_t zeros[] = {0x88, 0x88, 0x08, 0, 0};
    enum { SIDES = 1, HEADER = 5 };
    if (chunk.size < HEADER)
        return false;
    uint8_t *copy = append(miniature, chunk.data, HEADER);
    const uint32_t sides = AV_RL32(copy + SIDES);
    miniature->width = (sides & SIDE_MASK) + 1;
    miniature->height = (sides >> SIDE_BITS & SIDE_MASK) + 1;
    AV_WL32(copy + SIDES, sides >> 2 * SIDE_BITS << 2 * SIDE_BITS);
    append(miniature, zeros, sizeof zeros);
    return true;
}

static bool shrink_webp_chunk(const uint8_t *type, yf_span chunk, yf_miniature *miniature)
{
    enum { CANVAS = 4, IS_COMPRESSED = 0x01 };
    if (!memcmp(type, "VP8 ", 4))
        return !miniature->width && shrink_lossy(chunk, miniature);
    if (!memcmp(type, "VP8L", 4))
        return !miniature->width && shrink_lossless(chunk, miniature);
    uint8_t *copy = append(miniature, chunk.data, chunk.size);
    if (!memcmp(type, "VP8X", 4) && chunk.size >= WEBP_FEATURES_SIZE)
        memset(copy + CANVAS, 0, WEBP_FEATURES_SIZE - CANVAS);
    if (!memcmp(type, "ALPH", 4) && chunk.size)
        copy[0] &= ~IS_COMPRESSED; /* so that its next byte is the pixel's alpha */
    return true;
}

static bool shrink_webp(yf_span file, yf_miniature *miniature)
{
    uint8_t *riff = append(miniature, file.data, RIFF_HEADER);
    size_t at = RIFF_HEADER;
    for (size_t end; (end = riff_chunk_end(file, at)); at = end) {
        uint8_t *header = append(miniature, file.data + at, CHUNK_HEADER);
        const yf_span chunk = {file.data + at + CHUNK_HEADER, AV_RL32(header + 4)};
        if (!shrink_webp_chunk(header, chunk, miniature))
            return false;
        const size_t length = (size_t)(miniature->end - header) - CHUNK_HEADER;
        AV_WL32(header + 4, length);
        append(miniature, "", length % 2);
    }
    AV_WL32(riff + 4, miniature->end - riff - CHUNK_HEADER);
    return at == file.size && AV_RL32(file.data + 4) <= file.size - CHUNK_HEADER;
}

/* ---- Any of them ---- */

/* Returns the codec, or none. */
static enum AVCodecID shrink(yf_span file, yf_miniature *miniature)
{
    if (is_jpeg(file))
        return shrink_jpeg(file, miniature) ? AV_CODEC_ID_MJPEG : AV_CODEC_ID_NONE;
    if (is_png(file))
        return shrink_png(file, miniature) ? AV_CODEC_ID_PNG : AV_CODEC_ID_NONE;
    const bool is_still = is_webp(file) && !webp_is_animated(file);
    return is_still && shrink_webp(file, miniature) ? AV_CODEC_ID_WEBP : AV_CODEC_ID_NONE;
}

/* The matrix of YUV that names none is guessed from the size. */
static bool needs_its_size(const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    return format->nb_components > 2 && !(format->flags & AV_PIX_FMT_FLAG_RGB) &&
           frame->colorspace == AVCOL_SPC_UNSPECIFIED;
}

yf_picture_size miniature_decode(yf_span file, AVFrame *frame)
{
    AVBufferRef *small = av_buffer_alloc(file.size + MOST_GROWTH + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!small)
        return (yf_picture_size){0};
    yf_miniature miniature = {small->data};
    const enum AVCodecID codec = shrink(file, &miniature);
    memset(miniature.end, 0, AV_INPUT_BUFFER_PADDING_SIZE);
    small->size = (size_t)(miniature.end - small->data);
    const bool is_told = codec &&
                         still_check_size(miniature.width, miniature.height, NULL) == YF_OK &&
                         still_decode_leniently(codec, small, frame) && !needs_its_size(frame);
    av_buffer_unref(&small);
    if (is_told)
        return (yf_picture_size){(int)miniature.width, (int)miniature.height};
    av_frame_unref(frame);
    return (yf_picture_size){0};
}
