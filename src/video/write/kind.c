#include "video/write/kind.h"

#include <libavutil/avstring.h>

#include "video/compat.h"
#include "video/tags.h"
#include "video/write/staging.h"

static const yf_output_kind kinds[] = {
    {"raw", FAMILY_RAW, YF_FORMAT_RGB24, .is_data = true},
    {"yuv", FAMILY_RAW, YF_FORMAT_YUV420P},
    {"npy", FAMILY_NPY, YF_FORMAT_RGB24, .is_data = true},
    {"png", FAMILY_PICTURE, YF_FORMAT_RGB24, AV_CODEC_ID_PNG},
    {"jpg", FAMILY_PICTURE, YF_FORMAT_YUV420P, AV_CODEC_ID_MJPEG},
    {"jpeg", FAMILY_PICTURE, YF_FORMAT_YUV420P, AV_CODEC_ID_MJPEG},
    {"y4m", FAMILY_Y4M, YF_FORMAT_YUV420P, AV_CODEC_ID_WRAPPED_AVFRAME, .muxer = "yuv4mpegpipe"},
    {"mp4", FAMILY_MOVIE, YF_FORMAT_YUV420P, AV_CODEC_ID_H264, .muxer = "mp4"},
    {"mkv", FAMILY_MOVIE, YF_FORMAT_YUV420P, AV_CODEC_ID_H264, .muxer = "matroska"},
};

const char *output_label(const yf_output *output)
{
    return strcmp(output->name, "-") != 0 ? output->name : "standard output";
}

void tell_of_output(const yf_output *output, const char *format, ...)
{
    char text[256], message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    name_message(message, sizeof message, output_label(output), text);
    if (output->notify)
        output->notify(output->user, YF_NOTICE_OUTPUT, -1, message);
}

static const yf_output_kind *find_kind(const char *extension)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(kinds); i++)
        if (!av_strcasecmp(extension, kinds[i].extension))
            return &kinds[i];
    return NULL;
}

yf_status kind_of(const yf_output *output, const yf_output_kind **kind, yf_error *error)
{
    static const char choices[] = "npy, png, jpg, y4m, mp4, mkv, raw or yuv";
    if (!output || !output->name || !output->name[0])
        return reject(error, "the output has no name");
    const char *dot = strrchr(output->name, '.');
    const char *extension = dot ? dot + 1 : "";
    *kind = find_kind(output->kind ? output->kind : extension);
    if (!*kind && output->kind)
        return reject(error, "the kind of output is \"%s\", but must be %s", output->kind, choices);
    if (!*kind && is_written_in_place(output->name))
        *kind = find_kind("raw");
    if (!*kind)
        return blame(reject(error, "the extension must be %s", choices), output->name, error);
    if (output->encoder && (*kind)->family != FAMILY_MOVIE)
        return reject(error, "only mp4 and mkv have a choice of encoder");
    if (output->encoder_options && !(*kind)->codec)
        return reject(error, "%s has no encoder to take options", (*kind)->extension);
    return YF_OK;
}

yf_status kind_encoder(const yf_output_kind *kind, const yf_output *output, const AVCodec **codec,
                       yf_error *error)
{
    *codec = output->encoder ? avcodec_find_encoder_by_name(output->encoder)
                             : avcodec_find_encoder(kind->codec);
    if (*codec && (*codec)->type == AVMEDIA_TYPE_VIDEO)
        return YF_OK;
    return reject(error, "this FFmpeg has no video encoder for %s",
                  output->encoder ? output->encoder : avcodec_get_name(kind->codec));
}

static int chroma_shifts(const yf_format_info *format)
{
    return format->chroma_shift_x + format->chroma_shift_y;
}

bool format_loses(yf_format given, yf_format held)
{
    const yf_format_info *from = yf_format_describe(given), *to = yf_format_describe(held);
    return to->depth < from->depth || to->has_alpha < from->has_alpha ||
           (from->model != YF_MODEL_GRAY && chroma_shifts(to) > chroma_shifts(from));
}

static bool is_picture_format(const yf_format_info *format)
{
    return format->model != YF_MODEL_UV &&
           (format->dtype == YF_DTYPE_U8 || format->dtype == YF_DTYPE_U16 ||
            format->dtype == YF_DTYPE_U32);
}

static bool encoder_takes(const AVCodec *codec, yf_format format)
{
    const enum AVPixelFormat *formats = encoder_formats(codec);
    for (; formats && *formats != AV_PIX_FMT_NONE; formats++)
        if (format_from_av(*formats) == format)
            return true;
    return !formats && format_to_av(format) != AV_PIX_FMT_NONE;
}

static bool holds(const yf_output_kind *kind, const AVCodec *codec, yf_format format)
{
    const yf_format_info *info = yf_format_describe(format);
    if (kind->codec == AV_CODEC_ID_PNG) /* the encoder's deep formats are these, big-endian */
        return format == YF_FORMAT_RGB48 || format == YF_FORMAT_RGBA64 ||
               format == YF_FORMAT_GRAY16 || encoder_takes(codec, format);
    const bool is_planar_yuv = info->model == YF_MODEL_YUV && info->planes == 3;
    if (kind->family == FAMILY_Y4M &&
        (info->component[0].shift || !(is_planar_yuv || info->model == YF_MODEL_GRAY)))
        return false;
    return is_picture_format(info) && encoder_takes(codec, format);
}

/* How far `held` is from `given`; negative if it cannot stand for it. */
static int distance(const yf_output_kind *kind, yf_format given, yf_format held)
{
    const yf_format_info *from = yf_format_describe(given), *to = yf_format_describe(held);
    /* People think of a JPEG as an RGB picture, and gray is luma. */
    const bool may_become_yuv = from->model == YF_MODEL_GRAY || kind->codec == AV_CODEC_ID_MJPEG;
    if (from->model != to->model && !(may_become_yuv && to->model == YF_MODEL_YUV))
        return -1;
    return 1000 * format_loses(given, held) + 100 * (from->model != to->model) +
           20 * abs(chroma_shifts(from) - chroma_shifts(to)) + 2 * abs(from->depth - to->depth) +
           2 * (from->has_alpha != to->has_alpha) + (given != held);
}

yf_status kind_format(const yf_output_kind *kind, const yf_output *output, yf_format given,
                      yf_format *held, yf_error *error)
{
    const yf_format_info *info = yf_format_describe(given);
    if (!info)
        return reject(error, "the format is %d, which is no yf_format", given);
    *held = kind->codec ? YF_FORMAT_NONE : given;
    if (*held)
        return YF_OK;
    const AVCodec *codec;
    TRY(kind_encoder(kind, output, &codec, error));
    int least = INT_MAX;
    for (yf_format format = 1; yf_format_describe(format) && is_picture_format(info); format++) {
        const int away = distance(kind, given, format);
        if (away >= 0 && away < least && holds(kind, codec, format)) {
            least = away;
            *held = format;
        }
    }
    if (*held)
        return YF_OK;
    return reject(error, "a .%s file cannot hold %s; choose a format such as %s, or .npy or .raw",
                  kind->extension, info->name, yf_format_describe(kind->usual_format)->name);
}
