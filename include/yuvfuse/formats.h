/* Pixel formats, and the table that describes them. docs/formats.md lists them with their names. */
#ifndef YUVFUSE_FORMATS_H
#define YUVFUSE_FORMATS_H

#include <stdint.h>

#if defined(_WIN32) && defined(YF_BUILDING)
#define YF_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define YF_API __attribute__((visibility("default")))
#else
#define YF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Values are consecutive and never change. Samples wider than a byte are little-endian. */
typedef enum yf_format {
    YF_FORMAT_NONE,

    /* A luma plane and an interleaved chroma plane; deep samples lie in the high bits. */
    YF_FORMAT_NV12,
    YF_FORMAT_NV21,
    YF_FORMAT_NV16,
    YF_FORMAT_NV24,
    YF_FORMAT_P010,
    YF_FORMAT_P012,
    YF_FORMAT_P016,
    YF_FORMAT_P210,
    YF_FORMAT_P212,
    YF_FORMAT_P216,
    YF_FORMAT_P410,
    YF_FORMAT_P412,
    YF_FORMAT_P416,

    /* Three planes; deep samples lie in the low bits, except in the MSB formats. */
    YF_FORMAT_YUV420P,
    YF_FORMAT_YUV420P10,
    YF_FORMAT_YUV420P12,
    YF_FORMAT_YUV420P16,
    YF_FORMAT_YUV422P,
    YF_FORMAT_YUV422P10,
    YF_FORMAT_YUV422P12,
    YF_FORMAT_YUV422P16,
    YF_FORMAT_YUV444P,
    YF_FORMAT_YUV444P10,
    YF_FORMAT_YUV444P12,
    YF_FORMAT_YUV444P16,
    YF_FORMAT_YUV444P10MSB,
    YF_FORMAT_YUV444P12MSB,

    /* One plane of pixel pairs. */
    YF_FORMAT_YUYV422,
    YF_FORMAT_UYVY422,

    /* Lone planes of one and of two channels. */
    YF_FORMAT_GRAY,
    YF_FORMAT_GRAY10,
    YF_FORMAT_GRAY12,
    YF_FORMAT_GRAY16,
    YF_FORMAT_GRAY10MSB,
    YF_FORMAT_GRAY12MSB,
    YF_FORMAT_UV,
    YF_FORMAT_UV10MSB,
    YF_FORMAT_UV12MSB,
    YF_FORMAT_UV16,

    /* Pictures, named in memory order; the X2 formats from the top bit of a 32-bit word. */
    YF_FORMAT_RGB24,
    YF_FORMAT_BGR24,
    YF_FORMAT_RGBA,
    YF_FORMAT_BGRA,
    YF_FORMAT_ARGB,
    YF_FORMAT_ABGR,
    YF_FORMAT_RGB0,
    YF_FORMAT_BGR0,
    YF_FORMAT_RGB48,
    YF_FORMAT_BGR48,
    YF_FORMAT_RGBA64,
    YF_FORMAT_X2RGB10,
    YF_FORMAT_X2BGR10,
    YF_FORMAT_GBRP,
    YF_FORMAT_GBRP10,
    YF_FORMAT_GBRP12,
    YF_FORMAT_GBRP16,
    YF_FORMAT_GBRPF32,

    /* Tensors. Those of u8 in HWC order are RGB24, BGR24 and GRAY. */
    YF_FORMAT_RGB_HWC_I8,
    YF_FORMAT_RGB_HWC_F16,
    YF_FORMAT_RGB_HWC_BF16,
    YF_FORMAT_RGB_HWC_F32,
    YF_FORMAT_BGR_HWC_I8,
    YF_FORMAT_BGR_HWC_F16,
    YF_FORMAT_BGR_HWC_BF16,
    YF_FORMAT_BGR_HWC_F32,
    YF_FORMAT_RGB_CHW_U8,
    YF_FORMAT_RGB_CHW_I8,
    YF_FORMAT_RGB_CHW_F16,
    YF_FORMAT_RGB_CHW_BF16,
    YF_FORMAT_RGB_CHW_F32,
    YF_FORMAT_BGR_CHW_U8,
    YF_FORMAT_BGR_CHW_I8,
    YF_FORMAT_BGR_CHW_F16,
    YF_FORMAT_BGR_CHW_BF16,
    YF_FORMAT_BGR_CHW_F32,
    YF_FORMAT_GRAY_I8,
    YF_FORMAT_GRAY_F16,
    YF_FORMAT_GRAY_BF16,
    YF_FORMAT_GRAY_F32,
} yf_format;

/* What a format's components are, in the order of yf_format_info.component. */
typedef enum yf_model {
    YF_MODEL_RGB,  /* R, G, B */
    YF_MODEL_YUV,  /* Y, U, V */
    YF_MODEL_GRAY, /* Y */
    YF_MODEL_UV,   /* -, U, V */
} yf_model;

/* The word that holds a sample. */
typedef enum yf_dtype {
    YF_DTYPE_U8,
    YF_DTYPE_I8,
    YF_DTYPE_F16,
    YF_DTYPE_BF16,
    YF_DTYPE_F32,
    YF_DTYPE_U16,
    YF_DTYPE_U32,
} yf_dtype;

/* Whether a tensor's channels are interleaved (HWC) or are planes (CHW), and which they are. */
typedef enum yf_layout { YF_LAYOUT_HWC, YF_LAYOUT_CHW } yf_layout;
typedef enum yf_channels { YF_CHANNELS_RGB, YF_CHANNELS_BGR, YF_CHANNELS_GRAY } yf_channels;

/* Where one component lies. Sample x of a row of plane `plane` is in the word at byte `offset + x *
 * step` of that row, from bit `shift` up. */
typedef struct yf_component {
    uint8_t plane, offset, step, shift;
} yf_component;

/* The description of a format. The library owns it, and may add fields at the end. */
typedef struct yf_format_info {
    const char *name; /* FFmpeg's, where it has one */
    yf_model model;
    yf_dtype dtype;
    int32_t depth;                          /* significant bits of a sample */
    int32_t planes;                         /* 1 to 3 */
    int32_t chroma_shift_x, chroma_shift_y; /* 1 on an axis where U and V are subsampled */
    int32_t has_alpha;         /* 0 where component 3 is absent, or only fills the pixel */
    yf_component component[4]; /* in the model's order, then alpha; an absent one has step 0 */
} yf_format_info;

/* All of these are pure functions, safe on any thread. */

/* Returns the description of a format, which is static. Returns NULL for YF_FORMAT_NONE and for any
 * value past the last format, so a loop from 1 until NULL visits them all. */
YF_API const yf_format_info *yf_format_describe(yf_format format);

/* Returns the format with this name, such as "nv12", "p010le" or "rgb_chw_f16". Returns
 * YF_FORMAT_NONE for any other name, and for NULL. */
YF_API yf_format yf_format_by_name(const char *name);

/* Returns the format of a tensor with this type, layout and channels, or YF_FORMAT_NONE if there is
 * none. Gray is the same in both layouts. */
YF_API yf_format yf_tensor_format(yf_dtype dtype, yf_layout layout, yf_channels channels);

/* These return the bytes in one row of a plane, without any gap, and the number of its rows, for an
 * image of `width` or `height` pixels. Both return 0 for a bad format, a plane that the format
 * lacks, or a size below 1. */
YF_API int64_t yf_plane_row_bytes(yf_format format, int plane, int32_t width);
YF_API int32_t yf_plane_rows(yf_format format, int plane, int32_t height);

#ifdef __cplusplus
}
#endif
#endif
