#include "video/pictures/plugin.h"

#include <libavcodec/avcodec.h>
#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <libheif/heif.h>
#include <libheif/heif_plugin.h>

#include "system/system.h"
#include "video/pictures/still.h"

/* From this version on, libheif takes only plugins that could also decode a sequence. */
#define WITH_SEQUENCES LIBHEIF_MAKE_VERSION(1, 21, 0)

enum { HIGHEST_PRIORITY = 1000 }; /* libheif's own decoders have about 100 */

enum { NAL_PREFIX_SEI = 39, NAL_UNSPECIFIED = 48 };

static _Thread_local yf_plugin_use *in_use;

void plugin_use(yf_plugin_use *use) { in_use = use; }

/* One coded picture, which may be a tile or an alpha plane. */
typedef struct yf_coded_picture {
    enum AVCodecID codec;
    AVBufferRef *bytes;
} yf_coded_picture;

static const struct heif_error success = {heif_error_Ok, heif_suberror_Unspecified, "Success"};
static const struct heif_error no_memory = {heif_error_Memory_allocation_error,
                                            heif_suberror_Unspecified, "out of memory"};
static const struct heif_error damaged = {heif_error_Decoder_plugin_error,
                                          heif_suberror_Unspecified, "its data is damaged"};

/* ---- Taking the data ---- */

static struct heif_error begin_picture(void **opaque, enum AVCodecID codec)
{
    yf_coded_picture *picture = *opaque = av_mallocz(sizeof *picture);
    if (!picture)
        return no_memory;
    picture->codec = codec;
    return success;
}

static void free_picture(void *opaque)
{
    av_buffer_unref(&((yf_coded_picture *)opaque)->bytes);
    av_free(opaque);
}

static struct heif_error add_data(void *opaque, const void *data, size_t size)
{
    yf_coded_picture *picture = opaque;
    const size_t before = picture->bytes ? picture->bytes->size : 0;
    if (size == 0)
        return success;
    if (av_buffer_realloc(&picture->bytes, before + size + AV_INPUT_BUFFER_PADDING_SIZE) < 0)
        return no_memory;
    memcpy(picture->bytes->data + before, data, size);
    memset(picture->bytes->data + before + size, 0, AV_INPUT_BUFFER_PADDING_SIZE);
    picture->bytes->size = before + size;
    return success;
}

/* libheif puts a length before each of HEVC's NAL units, where the decoder wants a start code. A
 * unit never ends in a run of zeros, as a download that broke off does. */
static bool mark_units(AVBufferRef *bytes)
{
    uint8_t *at = bytes->data, *const end = at + bytes->size;
    while (end - at >= 4) {
        const uint32_t length = AV_RB32(at);
        if (length > end - at - 4 || !AV_RB32(at + length))
            return false;
        AV_WB32(at, 1);
        if (at[4] >> 1 == NAL_PREFIX_SEI) /* a fault in a message would count as damage */
            at[4] = NAL_UNSPECIFIED << 1;
        at += 4 + length;
    }
    return true;
}

/* ---- Giving the picture ---- */

/* The tags are the bitstream's, and libheif prefers the item's. Where neither names a matrix,
 * browsers use BT.601. */
static struct heif_error copy_tags(const AVFrame *frame, struct heif_image *image)
{
    if (!in_use->has_tags)
        *in_use = (yf_plugin_use){in_use->threads, frame->color_primaries, frame->color_trc,
                                  frame->color_range, true};
    struct heif_color_profile_nclx *nclx = heif_nclx_color_profile_alloc();
    if (!nclx)
        return no_memory;
    const bool has_matrix = frame->colorspace != AVCOL_SPC_UNSPECIFIED;
    heif_nclx_color_profile_set_color_primaries(nclx, frame->color_primaries);
    heif_nclx_color_profile_set_transfer_characteristics(nclx, frame->color_trc);
    heif_nclx_color_profile_set_matrix_coefficients(nclx, has_matrix ? frame->colorspace
                                                                     : AVCOL_SPC_SMPTE170M);
    nclx->full_range_flag = frame->color_range == AVCOL_RANGE_JPEG;
    const struct heif_error result = heif_image_set_nclx_color_profile(image, nclx);
    heif_nclx_color_profile_free(nclx);
    return result;
}

static struct heif_error copy_picture(const AVFrame *frame, struct heif_image **image)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const bool is_gray = format->nb_components < 3;
    const enum heif_chroma chroma = heif_chroma_444 - format->log2_chroma_w - format->log2_chroma_h;
    struct heif_error result = heif_image_create(
        frame->width, frame->height, is_gray ? heif_colorspace_monochrome : heif_colorspace_YCbCr,
        is_gray ? heif_chroma_monochrome : chroma, image);
    for (int i = 0; i < (is_gray ? 1 : 3) && !result.code; i++) {
        const int width = AV_CEIL_RSHIFT(frame->width, i ? format->log2_chroma_w : 0);
        const int height = AV_CEIL_RSHIFT(frame->height, i ? format->log2_chroma_h : 0);
        if (heif_image_add_plane(*image, heif_channel_Y + i, width, height, format->comp[i].depth)
                .code)
            return no_memory;
        int stride;
        uint8_t *plane = heif_image_get_plane(*image, heif_channel_Y + i, &stride);
        av_image_copy_plane(plane, stride, frame->data[i], frame->linesize[i],
                            width * format->comp[i].step, height);
    }
    return result.code ? result : copy_tags(frame, *image);
}

/* libheif has no way to pass on that a tile is partly there, so any damage is an error. */
static struct heif_error decode_picture(void *opaque, struct heif_image **image)
{
    yf_coded_picture *picture = opaque;
    *image = NULL;
    if (!picture->bytes || (picture->codec == AV_CODEC_ID_HEVC && !mark_units(picture->bytes)))
        return damaged;
    AVFrame *frame = av_frame_alloc();
    bool is_damaged = false;
    const yf_status status = frame ? still_decode(picture->codec, picture->bytes, in_use->threads,
                                                  frame, &is_damaged, NULL)
                                   : YF_ERROR_NO_MEMORY;
    struct heif_error result = status == YF_ERROR_NO_MEMORY ? no_memory : damaged;
    if (status == YF_OK && !is_damaged)
        result = copy_picture(frame, image);
    av_frame_free(&frame);
    if (result.code && *image) {
        heif_image_release(*image);
        *image = NULL;
    }
    return result;
}

/* ---- The two plugins, since libheif does not tell a decoder which codec it is for ---- */

static const char *plugin_name(void) { return "libavcodec, for yuvfuse"; }
static void ignore_strictness(void *opaque, int is_strict) { (void)opaque, (void)is_strict; }
static struct heif_error begin_hevc(void **opaque)
{
    return begin_picture(opaque, AV_CODEC_ID_HEVC);
}
static struct heif_error begin_av1(void **opaque) { return begin_picture(opaque, AV_CODEC_ID_AV1); }

static int priority_if(bool is_its_format, enum AVCodecID codec)
{
    return in_use && is_its_format && avcodec_find_decoder(codec) ? HIGHEST_PRIORITY : 0;
}

static int priority_for_hevc(enum heif_compression_format format)
{
    return priority_if(format == heif_compression_HEVC, AV_CODEC_ID_HEVC);
}

static int priority_for_av1(enum heif_compression_format format)
{
    return priority_if(format == heif_compression_AV1, AV_CODEC_ID_AV1);
}

#if LIBHEIF_NUMERIC_VERSION >= WITH_SEQUENCES

static struct heif_error begin_sequence(void **opaque, const heif_decoder_plugin_options *options)
{
    return options->format == heif_compression_HEVC ? begin_hevc(opaque) : begin_av1(opaque);
}

static struct heif_error add_to_sequence(void *opaque, const void *data, size_t size, uintptr_t tag)
{
    (void)tag;
    return add_data(opaque, data, size);
}

static struct heif_error end_sequence(void *opaque)
{
    (void)opaque;
    return success;
}

static struct heif_error decode_sequence(void *opaque, heif_image **image, uintptr_t *tag,
                                         const heif_security_limits *limits)
{
    (void)limits;
    if (tag)
        *tag = 0;
    return decode_picture(opaque, image);
}

static bool settle_version(struct heif_decoder_plugin *plugin)
{
    plugin->plugin_api_version = 5;
    plugin->new_decoder2 = begin_sequence;
    plugin->push_data2 = add_to_sequence;
    plugin->flush_data = end_sequence;
    plugin->decode_next_image2 = decode_sequence;
    return true;
}

#else

/* False if libheif has been upgraded since the build to one that would choose it and then fail. */
static bool settle_version(struct heif_decoder_plugin *plugin)
{
    plugin->plugin_api_version = 3;
    return heif_get_version_number() < WITH_SEQUENCES;
}

#endif

/* This is never undone, since heif_deinit would take the decoders from a host program that uses
 * libheif without heif_init. */
static void register_plugins(void)
{
    static struct heif_decoder_plugin plugins[] = {
        {.does_support_format = priority_for_hevc, .new_decoder = begin_hevc},
        {.does_support_format = priority_for_av1, .new_decoder = begin_av1}};
    heif_init(NULL);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(plugins); i++) {
        plugins[i].id_name = "yuvfuse";
        plugins[i].get_plugin_name = plugin_name;
        plugins[i].free_decoder = free_picture;
        plugins[i].push_data = add_data;
        plugins[i].decode_image = decode_picture;
        plugins[i].set_strict_decoding = ignore_strictness;
        if (settle_version(&plugins[i]))
            heif_register_decoder_plugin(&plugins[i]);
    }
}

void plugin_start(void)
{
    static yf_once once = YF_ONCE_INIT;
    yf_call_once(&once, register_plugins);
}
