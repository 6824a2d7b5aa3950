#include "video/pictures/composite.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <libheif/heif.h>

#include "video/pictures/plugin.h"
#include "video/pictures/samples.h"
#include "video/pictures/still.h"

struct yf_composite {
    const yf_heif_items *items;
    struct heif_context *context;
    int threads;
    heif_item_id *ids;
};

static yf_status check_heif(struct heif_error result, const char *action, yf_error *error)
{
    if (result.code == heif_error_Ok)
        return YF_OK;
    return fail(error, YF_ERROR_IO, "cannot %s: %.*s", action, (int)strcspn(result.message, "\n"),
                result.message);
}

/* ---- Opening ---- */

yf_status composite_open(yf_composite **composite, const yf_heif_items *items, const char *kind,
                         int threads, int64_t *count, yf_error *error)
{
    (void)kind;
    plugin_start();
    yf_composite *opened = *composite = av_mallocz(sizeof *opened);
    if (!opened || !(opened->context = heif_context_alloc()))
        return out_of_memory(error);
    opened->items = items;
    opened->threads = threads;
    heif_context_set_max_decoding_threads(opened->context,
                                          0); /* its threads would miss the plugin */
    TRY(check_heif(heif_context_read_from_memory_without_copy(opened->context, items->file->data,
                                                              items->file->size, NULL),
                   "read it", error));

    const int listed = heif_context_get_number_of_top_level_images(opened->context);
    heif_item_id *ids = opened->ids = av_calloc((size_t)listed + 1, sizeof *ids);
    if (!ids)
        return out_of_memory(error);
    ids[0] = items->primary->id;
    heif_context_get_list_of_top_level_image_IDs(opened->context, ids + 1, listed);
    *count = 1;
    for (int i = 1; i <= listed; i++)
        if (ids[i] != ids[0])
            ids[(*count)++] = ids[i];
    return YF_OK;
}

void composite_close(yf_composite *composite)
{
    if (!composite)
        return;
    if (composite->context)
        heif_context_free(composite->context);
    av_free(composite->ids);
    av_free(composite);
}

/* ---- From libheif's planes to a frame ---- */

typedef struct yf_heif_plane {
    const uint8_t *data;
    int stride, width, height, depth;
} yf_heif_plane;

static yf_heif_plane plane_of(const struct heif_image *image, enum heif_channel channel)
{
    yf_heif_plane plane = {0};
    if (heif_image_has_channel(image, channel)) {
        plane.data = heif_image_get_plane_readonly(image, channel, &plane.stride);
        plane.width = heif_image_get_width(image, channel);
        plane.height = heif_image_get_height(image, channel);
        plane.depth = heif_image_get_bits_per_pixel_range(image, channel);
    }
    return plane;
}

static bool is_usable(const yf_heif_plane *plane, int width, int height)
{
    return plane->data && plane->width >= width && plane->height >= height && plane->depth >= 8 &&
           plane->depth <= 16;
}

static const uint8_t *row_of(const yf_heif_plane *plane, int y)
{
    return plane->data + (ptrdiff_t)y * plane->stride;
}

/* FFmpeg's format for the image's planes as they are, or AV_PIX_FMT_NONE. */
static enum AVPixelFormat matching_format(const char *family, const yf_heif_plane *planes)
{
    for (int i = 1; i < 4; i++)
        if (planes[i].data && planes[i].depth != planes[0].depth)
            return AV_PIX_FMT_NONE;
    char name[32];
    snprintf(name, sizeof name, "%s%.0d", family, planes[0].depth > 8 ? planes[0].depth : 0);
    return av_get_pix_fmt(name);
}

static yf_status copy_planes(const yf_heif_plane *planes, enum AVPixelFormat format, AVFrame *frame,
                             yf_error *error)
{
    TRY(still_allocate(frame, format, planes[0].width, planes[0].height, error));
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    for (int i = 0; i < layout->nb_components; i++) {
        const bool is_chroma = i == 1 || i == 2;
        const int width = AV_CEIL_RSHIFT(frame->width, is_chroma ? layout->log2_chroma_w : 0);
        const int height = AV_CEIL_RSHIFT(frame->height, is_chroma ? layout->log2_chroma_h : 0);
        if (!is_usable(&planes[i], width, height))
            return fail(error, YF_ERROR_IO, "its planes differ in size");
        const int to = layout->comp[i].plane;
        for (int y = 0; y < height; y++)
            memcpy(frame->data[to] + (ptrdiff_t)y * frame->linesize[to], row_of(&planes[i], y),
                   (size_t)width * layout->comp[i].step);
    }
    return YF_OK;
}

/* Stretches a row of samples to 16 bits. A limited range is that of luma. */
static void widen_row(const yf_heif_plane *plane, int y, int count, bool is_limited, uint16_t *to)
{
    const uint8_t *from = row_of(plane, y);
    const int black = is_limited ? 16 << (plane->depth - 8) : 0;
    const int span = is_limited ? 219 << (plane->depth - 8) : (1 << plane->depth) - 1;
    for (ptrdiff_t x = 0; x < count; x++) {
        const int value = plane->depth > 8 ? AV_RN16(from + 2 * x) : from[x];
        to[x] =
            (uint16_t)(((uint32_t)av_clip(value - black, 0, span) * UINT16_MAX + span / 2) / span);
    }
}

/* For what FFmpeg has no format for: premultiplied alpha, alpha of another depth, and gray with
 * alpha. It makes 16-bit RGBA of the first `colours` planes and alpha. */
static yf_status convert_planes(const yf_heif_plane *planes, int colours, bool is_premultiplied,
                                bool is_limited, AVFrame *frame, yf_error *error)
{
    const int count = colours + (planes[3].data != NULL);
    const yf_sample_layout layout = {.ink = colours == 1 ? INK_GRAY : INK_RGB,
                                     .bits = 16,
                                     .per_pixel = count,
                                     .alpha = count > colours ? colours : 0,
                                     .is_premultiplied = is_premultiplied && count > colours,
                                     .is_planar = true};
    const int width = planes[0].width, height = planes[0].height;
    for (int i = 0; i < count; i++)
        if (!is_usable(&planes[i < colours ? i : 3], width, height))
            return fail(error, YF_ERROR_IO, "its planes differ in size");
    TRY(still_allocate(frame, samples_format(&layout), width, height, error));
    uint16_t *wide = av_calloc((size_t)count * width, sizeof *wide);
    if (!wide)
        return out_of_memory(error);
    for (int y = 0; y < height; y++) {
        const uint8_t *rows[MOST_CHANNELS];
        for (int i = 0; i < count; i++) {
            uint16_t *row = wide + (ptrdiff_t)i * width;
            widen_row(&planes[i < colours ? i : 3], y, width, is_limited && i < colours, row);
            rows[i] = (const uint8_t *)row;
        }
        samples_convert(&layout, rows, width, frame, 0, y);
    }
    av_free(wide);
    return YF_OK;
}

/* ---- Decoding ---- */

typedef struct yf_decoded {
    struct heif_image *image;
    yf_heif_plane planes[4];
    enum AVPixelFormat format; /* that holds the planes as they are, if any does */
    bool is_yuv, is_gray;
} yf_decoded;

/* Unless it is asked for RGB, libheif 1.15 gives RGB or gray, and later versions what is stored. */
static yf_status decode_planes(const struct heif_image_handle *handle, const yf_heif_item *item,
                               bool wants_rgb, yf_decoded *decoded, yf_error *error)
{
    *decoded = (yf_decoded){0};
    TRY(check_heif(heif_decode_image(handle, &decoded->image,
                                     wants_rgb ? heif_colorspace_RGB : heif_colorspace_undefined,
                                     wants_rgb ? heif_chroma_444 : heif_chroma_undefined, NULL),
                   "decode it", error));
    const struct heif_image *image = decoded->image;
    const bool is_rgb = heif_image_get_colorspace(image) == heif_colorspace_RGB;
    yf_heif_plane *planes = decoded->planes;
    for (int i = 0; i < 3; i++)
        planes[i] = plane_of(image, (is_rgb ? heif_channel_R : heif_channel_Y) + i);
    planes[3] = plane_of(image, heif_channel_Alpha);

    /* libheif 1.15 makes RGB of gray tiles by copying luma, whatever its range. */
    const bool has_alpha = planes[3].data;
    decoded->is_gray = !planes[1].data || (is_rgb && item->is_gray && !wants_rgb);
    decoded->is_yuv = !is_rgb && !decoded->is_gray;
    static const char *const yuv[2][4] = {{"", "yuv420p", "yuv422p", "yuv444p"},
                                          {"", "yuva420p", "yuva422p", "yuva444p"}};
    const char *family = has_alpha ? "gbrap" : "gbrp";
    if (decoded->is_gray)
        family = has_alpha ? "" : "gray";
    if (decoded->is_yuv)
        family = yuv[has_alpha][heif_image_get_chroma_format(image) & 3];
    decoded->format = matching_format(family, planes);
    return YF_OK;
}

/* Takes the tags that libheif has for the planes, which it may have from the bitstream. */
static void read_tags(const yf_decoded *decoded, AVFrame *frame)
{
    struct heif_color_profile_nclx *nclx = NULL;
    if (heif_image_get_nclx_color_profile(decoded->image, &nclx).code != heif_error_Ok)
        return;
    frame->color_primaries = (enum AVColorPrimaries)nclx->color_primaries;
    frame->color_trc = (enum AVColorTransferCharacteristic)nclx->transfer_characteristics;
    if (decoded->is_yuv)
        frame->colorspace = (enum AVColorSpace)nclx->matrix_coefficients;
    if (decoded->is_yuv || decoded->is_gray)
        frame->color_range = nclx->full_range_flag ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    heif_nclx_color_profile_free(nclx);
}

static yf_status decode_handle(const yf_heif_items *items, const yf_heif_item *item,
                               const struct heif_image_handle *handle, yf_decoded *decoded,
                               AVFrame *frame, yf_error *error)
{
    const bool is_premultiplied = heif_image_handle_is_premultiplied_alpha(handle);
    TRY(decode_planes(handle, item, false, decoded, error));
    if (decoded->is_yuv &&
        (is_premultiplied || item_has_odd_crop(item) || decoded->format == AV_PIX_FMT_NONE)) {
        heif_image_release(decoded->image);
        TRY(decode_planes(handle, item, true, decoded, error));
    }
    if (!is_premultiplied && decoded->format != AV_PIX_FMT_NONE) {
        TRY(copy_planes(decoded->planes, decoded->format, frame, error));
        read_tags(decoded, frame);
        return YF_OK;
    }
    frame->color_range = AVCOL_RANGE_JPEG;
    read_tags(decoded, frame);
    const bool is_limited = item_range(items, item, frame->color_range) == AVCOL_RANGE_MPEG;
    return convert_planes(decoded->planes, decoded->is_gray ? 1 : 3, is_premultiplied,
                          decoded->is_gray && is_limited, frame, error);
}

yf_status composite_decode(yf_composite *composite, int64_t index, AVFrame *frame,
                           const yf_heif_item **item, yf_error *error)
{
    *item = items_find(composite->items, composite->ids[index]);
    if (!*item)
        return fail(error, YF_ERROR_IO, "its header names no such picture");
    TRY(item_check_size(composite->items, *item, error));
    struct heif_image_handle *handle;
    TRY(check_heif(heif_context_get_image_handle(composite->context, (*item)->id, &handle),
                   "decode it", error));
    yf_decoded decoded = {0};
    plugin_use(composite->threads);
    const yf_status status = decode_handle(composite->items, *item, handle, &decoded, frame, error);
    plugin_use(0);
    if (decoded.image)
        heif_image_release(decoded.image);
    heif_image_handle_release(handle);
    return status;
}
