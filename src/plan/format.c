/* The format table. To add a format, add its name to yf_format and its row here. */
#include "plan/format.h"

#include <stddef.h>
#include <string.h>

/* clang-format off */
#define WORD(bits) ((bits) > 8 ? YF_DTYPE_U16 : YF_DTYPE_U8)
#define BYTES(type) ((type) == YF_DTYPE_F32 ? 4 : (type) <= YF_DTYPE_I8 ? 1 : 2)
#define BITS(type) (8 * BYTES(type))

/* `b` is the bytes of a word, and `up` the shift of a sample within it. `x` and `y` are the chroma
 * shifts, and `u` is 1 where U comes second in a pair. */
#define SEMI_PLANAR(bits, b, up, x, y, u) YF_MODEL_YUV, WORD(bits), bits, 2, x, y, 0, \
    {{0, 0, b, up}, {1, (u) * (b), 2 * (b), up}, {1, (1 - (u)) * (b), 2 * (b), up}}
#define PLANAR(bits, b, up, x, y) YF_MODEL_YUV, WORD(bits), bits, 3, x, y, 0, \
    {{0, 0, b, up}, {1, 0, b, up}, {2, 0, b, up}}
#define PAIRS(y, u, v) YF_MODEL_YUV, YF_DTYPE_U8, 8, 1, 1, 0, 0, {{0, y, 2}, {0, u, 4}, {0, v, 4}}
#define GRAY(type, bits, up) YF_MODEL_GRAY, type, bits, 1, 0, 0, 0, {{0, 0, BYTES(type), up}}
#define UV(bits, b, up) YF_MODEL_UV, WORD(bits), bits, 1, 0, 0, 0, \
    {{0}, {0, 0, 2 * (b), up}, {0, b, 2 * (b), up}}

/* `r`, `g`, `b` and `a` are each channel's place in a pixel, or its plane, or in RGB30 its
 * shift. */
#define AT(type, place, words) {0, (place) * BYTES(type), (words) * BYTES(type)}
#define RGB3(type, r, g, b) YF_MODEL_RGB, type, BITS(type), 1, 0, 0, 0, \
    {AT(type, r, 3), AT(type, g, 3), AT(type, b, 3)}
#define RGB4(type, r, g, b, a, alpha) YF_MODEL_RGB, type, BITS(type), 1, 0, 0, alpha, \
    {AT(type, r, 4), AT(type, g, 4), AT(type, b, 4), AT(type, a, 4)}
#define RGB30(r, g, b) YF_MODEL_RGB, YF_DTYPE_U32, 10, 1, 0, 0, 0, \
    {{0, 0, 4, r}, {0, 0, 4, g}, {0, 0, 4, b}}
#define RGB_PLANES(type, bits, r, g, b) YF_MODEL_RGB, type, bits, 3, 0, 0, 0, \
    {{r, 0, BYTES(type)}, {g, 0, BYTES(type)}, {b, 0, BYTES(type)}}

static const yf_format_info formats[] = {
    [YF_FORMAT_NV12]         = {"nv12",           SEMI_PLANAR(8, 1, 0, 1, 1, 0)},
    [YF_FORMAT_NV21]         = {"nv21",           SEMI_PLANAR(8, 1, 0, 1, 1, 1)},
    [YF_FORMAT_NV16]         = {"nv16",           SEMI_PLANAR(8, 1, 0, 1, 0, 0)},
    [YF_FORMAT_NV24]         = {"nv24",           SEMI_PLANAR(8, 1, 0, 0, 0, 0)},
    [YF_FORMAT_P010]         = {"p010le",         SEMI_PLANAR(10, 2, 6, 1, 1, 0)},
    [YF_FORMAT_P012]         = {"p012le",         SEMI_PLANAR(12, 2, 4, 1, 1, 0)},
    [YF_FORMAT_P016]         = {"p016le",         SEMI_PLANAR(16, 2, 0, 1, 1, 0)},
    [YF_FORMAT_P210]         = {"p210le",         SEMI_PLANAR(10, 2, 6, 1, 0, 0)},
    [YF_FORMAT_P212]         = {"p212le",         SEMI_PLANAR(12, 2, 4, 1, 0, 0)},
    [YF_FORMAT_P216]         = {"p216le",         SEMI_PLANAR(16, 2, 0, 1, 0, 0)},
    [YF_FORMAT_P410]         = {"p410le",         SEMI_PLANAR(10, 2, 6, 0, 0, 0)},
    [YF_FORMAT_P412]         = {"p412le",         SEMI_PLANAR(12, 2, 4, 0, 0, 0)},
    [YF_FORMAT_P416]         = {"p416le",         SEMI_PLANAR(16, 2, 0, 0, 0, 0)},
    [YF_FORMAT_YUV420P]      = {"yuv420p",        PLANAR(8, 1, 0, 1, 1)},
    [YF_FORMAT_YUV420P10]    = {"yuv420p10le",    PLANAR(10, 2, 0, 1, 1)},
    [YF_FORMAT_YUV420P12]    = {"yuv420p12le",    PLANAR(12, 2, 0, 1, 1)},
    [YF_FORMAT_YUV420P16]    = {"yuv420p16le",    PLANAR(16, 2, 0, 1, 1)},
    [YF_FORMAT_YUV422P]      = {"yuv422p",        PLANAR(8, 1, 0, 1, 0)},
    [YF_FORMAT_YUV422P10]    = {"yuv422p10le",    PLANAR(10, 2, 0, 1, 0)},
    [YF_FORMAT_YUV422P12]    = {"yuv422p12le",    PLANAR(12, 2, 0, 1, 0)},
    [YF_FORMAT_YUV422P16]    = {"yuv422p16le",    PLANAR(16, 2, 0, 1, 0)},
    [YF_FORMAT_YUV444P]      = {"yuv444p",        PLANAR(8, 1, 0, 0, 0)},
    [YF_FORMAT_YUV444P10]    = {"yuv444p10le",    PLANAR(10, 2, 0, 0, 0)},
    [YF_FORMAT_YUV444P12]    = {"yuv444p12le",    PLANAR(12, 2, 0, 0, 0)},
    [YF_FORMAT_YUV444P16]    = {"yuv444p16le",    PLANAR(16, 2, 0, 0, 0)},
    [YF_FORMAT_YUV444P10MSB] = {"yuv444p10msble", PLANAR(10, 2, 6, 0, 0)},
    [YF_FORMAT_YUV444P12MSB] = {"yuv444p12msble", PLANAR(12, 2, 4, 0, 0)},
    [YF_FORMAT_YUYV422]      = {"yuyv422",        PAIRS(0, 1, 3)},
    [YF_FORMAT_UYVY422]      = {"uyvy422",        PAIRS(1, 0, 2)},
    [YF_FORMAT_GRAY]         = {"gray",           GRAY(YF_DTYPE_U8, 8, 0)},
    [YF_FORMAT_GRAY10]       = {"gray10le",       GRAY(YF_DTYPE_U16, 10, 0)},
    [YF_FORMAT_GRAY12]       = {"gray12le",       GRAY(YF_DTYPE_U16, 12, 0)},
    [YF_FORMAT_GRAY16]       = {"gray16le",       GRAY(YF_DTYPE_U16, 16, 0)},
    [YF_FORMAT_GRAY10MSB]    = {"gray10msble",    GRAY(YF_DTYPE_U16, 10, 6)},
    [YF_FORMAT_GRAY12MSB]    = {"gray12msble",    GRAY(YF_DTYPE_U16, 12, 4)},
    [YF_FORMAT_UV]           = {"uv",             UV(8, 1, 0)},
    [YF_FORMAT_UV10MSB]      = {"uv10msble",      UV(10, 2, 6)},
    [YF_FORMAT_UV12MSB]      = {"uv12msble",      UV(12, 2, 4)},
    [YF_FORMAT_UV16]         = {"uv16le",         UV(16, 2, 0)},
    [YF_FORMAT_RGB24]        = {"rgb24",          RGB3(YF_DTYPE_U8, 0, 1, 2)},
    [YF_FORMAT_BGR24]        = {"bgr24",          RGB3(YF_DTYPE_U8, 2, 1, 0)},
    [YF_FORMAT_RGBA]         = {"rgba",           RGB4(YF_DTYPE_U8, 0, 1, 2, 3, 1)},
    [YF_FORMAT_BGRA]         = {"bgra",           RGB4(YF_DTYPE_U8, 2, 1, 0, 3, 1)},
    [YF_FORMAT_ARGB]         = {"argb",           RGB4(YF_DTYPE_U8, 1, 2, 3, 0, 1)},
    [YF_FORMAT_ABGR]         = {"abgr",           RGB4(YF_DTYPE_U8, 3, 2, 1, 0, 1)},
    [YF_FORMAT_RGB0]         = {"rgb0",           RGB4(YF_DTYPE_U8, 0, 1, 2, 3, 0)},
    [YF_FORMAT_BGR0]         = {"bgr0",           RGB4(YF_DTYPE_U8, 2, 1, 0, 3, 0)},
    [YF_FORMAT_RGB48]        = {"rgb48le",        RGB3(YF_DTYPE_U16, 0, 1, 2)},
    [YF_FORMAT_BGR48]        = {"bgr48le",        RGB3(YF_DTYPE_U16, 2, 1, 0)},
    [YF_FORMAT_RGBA64]       = {"rgba64le",       RGB4(YF_DTYPE_U16, 0, 1, 2, 3, 1)},
    [YF_FORMAT_X2RGB10]      = {"x2rgb10le",      RGB30(20, 10, 0)},
    [YF_FORMAT_X2BGR10]      = {"x2bgr10le",      RGB30(0, 10, 20)},
    [YF_FORMAT_GBRP]         = {"gbrp",           RGB_PLANES(YF_DTYPE_U8, 8, 2, 0, 1)},
    [YF_FORMAT_GBRP10]       = {"gbrp10le",       RGB_PLANES(YF_DTYPE_U16, 10, 2, 0, 1)},
    [YF_FORMAT_GBRP12]       = {"gbrp12le",       RGB_PLANES(YF_DTYPE_U16, 12, 2, 0, 1)},
    [YF_FORMAT_GBRP16]       = {"gbrp16le",       RGB_PLANES(YF_DTYPE_U16, 16, 2, 0, 1)},
    [YF_FORMAT_GBRPF32]      = {"gbrpf32le",      RGB_PLANES(YF_DTYPE_F32, 32, 2, 0, 1)},
    [YF_FORMAT_RGB_HWC_I8]   = {"rgb_hwc_i8",     RGB3(YF_DTYPE_I8, 0, 1, 2)},
    [YF_FORMAT_RGB_HWC_F16]  = {"rgbf16le",       RGB3(YF_DTYPE_F16, 0, 1, 2)},
    [YF_FORMAT_RGB_HWC_BF16] = {"rgb_hwc_bf16",   RGB3(YF_DTYPE_BF16, 0, 1, 2)},
    [YF_FORMAT_RGB_HWC_F32]  = {"rgbf32le",       RGB3(YF_DTYPE_F32, 0, 1, 2)},
    [YF_FORMAT_BGR_HWC_I8]   = {"bgr_hwc_i8",     RGB3(YF_DTYPE_I8, 2, 1, 0)},
    [YF_FORMAT_BGR_HWC_F16]  = {"bgr_hwc_f16",    RGB3(YF_DTYPE_F16, 2, 1, 0)},
    [YF_FORMAT_BGR_HWC_BF16] = {"bgr_hwc_bf16",   RGB3(YF_DTYPE_BF16, 2, 1, 0)},
    [YF_FORMAT_BGR_HWC_F32]  = {"bgr_hwc_f32",    RGB3(YF_DTYPE_F32, 2, 1, 0)},
    [YF_FORMAT_RGB_CHW_U8]   = {"rgb_chw_u8",     RGB_PLANES(YF_DTYPE_U8, 8, 0, 1, 2)},
    [YF_FORMAT_RGB_CHW_I8]   = {"rgb_chw_i8",     RGB_PLANES(YF_DTYPE_I8, 8, 0, 1, 2)},
    [YF_FORMAT_RGB_CHW_F16]  = {"rgb_chw_f16",    RGB_PLANES(YF_DTYPE_F16, 16, 0, 1, 2)},
    [YF_FORMAT_RGB_CHW_BF16] = {"rgb_chw_bf16",   RGB_PLANES(YF_DTYPE_BF16, 16, 0, 1, 2)},
    [YF_FORMAT_RGB_CHW_F32]  = {"rgb_chw_f32",    RGB_PLANES(YF_DTYPE_F32, 32, 0, 1, 2)},
    [YF_FORMAT_BGR_CHW_U8]   = {"bgr_chw_u8",     RGB_PLANES(YF_DTYPE_U8, 8, 2, 1, 0)},
    [YF_FORMAT_BGR_CHW_I8]   = {"bgr_chw_i8",     RGB_PLANES(YF_DTYPE_I8, 8, 2, 1, 0)},
    [YF_FORMAT_BGR_CHW_F16]  = {"bgr_chw_f16",    RGB_PLANES(YF_DTYPE_F16, 16, 2, 1, 0)},
    [YF_FORMAT_BGR_CHW_BF16] = {"bgr_chw_bf16",   RGB_PLANES(YF_DTYPE_BF16, 16, 2, 1, 0)},
    [YF_FORMAT_BGR_CHW_F32]  = {"bgr_chw_f32",    RGB_PLANES(YF_DTYPE_F32, 32, 2, 1, 0)},
    [YF_FORMAT_GRAY_I8]      = {"gray_i8",        GRAY(YF_DTYPE_I8, 8, 0)},
    [YF_FORMAT_GRAY_F16]     = {"grayf16le",      GRAY(YF_DTYPE_F16, 16, 0)},
    [YF_FORMAT_GRAY_BF16]    = {"gray_bf16",      GRAY(YF_DTYPE_BF16, 16, 0)},
    [YF_FORMAT_GRAY_F32]     = {"grayf32le",      GRAY(YF_DTYPE_F32, 32, 0)},
};
/* clang-format on */

enum { FORMAT_END = sizeof formats / sizeof *formats };

const yf_format_info *yf_format_describe(yf_format format)
{
    return format != YF_FORMAT_NONE && (unsigned)format < FORMAT_END ? &formats[format] : NULL;
}

yf_format yf_format_by_name(const char *name)
{
    for (int format = 1; name && format < FORMAT_END; format++)
        if (strcmp(formats[format].name, name) == 0)
            return (yf_format)format;
    return YF_FORMAT_NONE;
}

yf_format yf_format_like(const yf_format_info *wanted)
{
    const size_t from = offsetof(yf_format_info, model);
    const size_t to = offsetof(yf_format_info, component) + sizeof wanted->component;
    for (int format = 1; format < FORMAT_END; format++)
        if (!memcmp((const char *)&formats[format] + from, (const char *)wanted + from, to - from))
            return (yf_format)format;
    return YF_FORMAT_NONE;
}

yf_format yf_tensor_format(yf_dtype dtype, yf_layout layout, yf_channels channels)
{
    if ((unsigned)dtype > YF_DTYPE_U16 || (unsigned)layout > YF_LAYOUT_CHW ||
        (unsigned)channels > YF_CHANNELS_GRAY)
        return YF_FORMAT_NONE;
    const uint8_t red = channels == YF_CHANNELS_BGR ? 2 : 0, blue = 2 - red;
    const yf_format_info gray = {"", GRAY(dtype, BITS(dtype), 0)};
    const yf_format_info layouts[] = {
        [YF_LAYOUT_HWC] = {"", RGB3(dtype, red, 1, blue)},
        [YF_LAYOUT_CHW] = {"", RGB_PLANES(dtype, BITS(dtype), red, 1, blue)},
    };
    return yf_format_like(channels == YF_CHANNELS_GRAY ? &gray : &layouts[layout]);
}

int64_t yf_plane_row_bytes(yf_format format, int plane, int32_t width)
{
    const yf_format_info *info = yf_format_describe(format);
    /* Chroma is tried first, since its step is what rounds a row of pixel pairs up to a whole
     * pair. */
    for (int c = 2; info && width > 0 && c >= 0; c--) {
        const yf_component *component = &info->component[c];
        const int shift = c ? info->chroma_shift_x : 0;
        if (component->step && component->plane == plane)
            return (((int64_t)width + shift) >> shift) * component->step;
    }
    return 0;
}

int32_t yf_plane_rows(yf_format format, int plane, int32_t height)
{
    const yf_format_info *info = yf_format_describe(format);
    if (!info || plane < 0 || plane >= info->planes || height <= 0)
        return 0;
    return plane && info->chroma_shift_y ? height - height / 2 : height;
}

/* A key that sorts components by their place in memory. Within one word, the top bits come first,
 * as in the names of such formats. */
static int place_in_memory(yf_component component)
{
    return (component.plane << 16) + (component.offset << 8) - component.shift;
}

yf_order yf_memory_order(yf_format format)
{
    const yf_format_info *info = yf_format_describe(format);
    const int first = info->model == YF_MODEL_RGB ? 0 : 1;
    yf_order order = {{0, 1, 2}};
    for (int c = first; c < 3 && info->model != YF_MODEL_GRAY; c++) {
        int rank = first;
        for (int other = first; other < 3; other++)
            rank += place_in_memory(info->component[other]) < place_in_memory(info->component[c]);
        order.component[rank] = c;
    }
    return order;
}
