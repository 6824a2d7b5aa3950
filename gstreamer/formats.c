#include "formats.h"

#include "cuda.h"
#include "tensors.h"

/* GStreamer's name for each row of the format table that has one. Its own descriptions of formats
 * cannot serve, since those of P010 and VYUY give wrong offsets. A version that lacks a name simply
 * never asks for it. */
/* clang-format off */
static const char *const names[] = {
    [YF_FORMAT_NV12] = "NV12", [YF_FORMAT_NV21] = "NV21", [YF_FORMAT_NV16] = "NV16", [YF_FORMAT_NV24] = "NV24",
    [YF_FORMAT_P010] = "P010_10LE", [YF_FORMAT_P012] = "P012_LE", [YF_FORMAT_P016] = "P016_LE",
    [YF_FORMAT_YUV420P] = "I420", [YF_FORMAT_YUV420P10] = "I420_10LE", [YF_FORMAT_YUV420P12] = "I420_12LE",
    [YF_FORMAT_YUV422P] = "Y42B", [YF_FORMAT_YUV422P10] = "I422_10LE", [YF_FORMAT_YUV422P12] = "I422_12LE",
    [YF_FORMAT_YUV444P] = "Y444", [YF_FORMAT_YUV444P10] = "Y444_10LE", [YF_FORMAT_YUV444P12] = "Y444_12LE",
    [YF_FORMAT_YUV444P16] = "Y444_16LE", [YF_FORMAT_YUYV422] = "YUY2", [YF_FORMAT_UYVY422] = "UYVY",
    [YF_FORMAT_GRAY] = "GRAY8", [YF_FORMAT_GRAY10] = "GRAY10_LE16", [YF_FORMAT_GRAY16] = "GRAY16_LE",
    [YF_FORMAT_RGB24] = "RGB", [YF_FORMAT_BGR24] = "BGR", [YF_FORMAT_RGB0] = "RGBx", [YF_FORMAT_BGR0] = "BGRx",
    [YF_FORMAT_RGBA] = "RGBA", [YF_FORMAT_BGRA] = "BGRA", [YF_FORMAT_ARGB] = "ARGB", [YF_FORMAT_ABGR] = "ABGR",
    [YF_FORMAT_RGBA64] = "RGBA64_LE", [YF_FORMAT_X2RGB10] = "BGR10x2_LE", [YF_FORMAT_X2BGR10] = "RGB10x2_LE",
    [YF_FORMAT_GBRP] = "GBR", [YF_FORMAT_GBRP10] = "GBR_10LE", [YF_FORMAT_GBRP12] = "GBR_12LE",
    [YF_FORMAT_GBRP16] = "GBR_16LE", [YF_FORMAT_RGB_CHW_U8] = "RGBP", [YF_FORMAT_BGR_CHW_U8] = "BGRP",
};
/* clang-format on */

format_match match_format(GstVideoFormat format)
{
    if (format == GST_VIDEO_FORMAT_YV12)
        return (format_match){YF_FORMAT_YUV420P, {0, 2, 1}};
    yf_format ours = G_N_ELEMENTS(names) - 1;
    while (ours && g_strcmp0(names[ours], gst_video_format_get_info(format)->name) != 0)
        ours--;
    return (format_match){ours, {0, 1, 2}};
}

static GstCaps *video_caps(bool is_cuda, GstPadDirection direction)
{
    guint count;
    const GstVideoFormat *all = gst_video_formats_raw(&count);
    g_autoptr(GArray) formats = g_array_new(FALSE, FALSE, sizeof *all);
    for (guint i = 0; i < count; i++)
        if (match_format(all[i]).format &&
            (!is_cuda || direction == GST_PAD_SINK || cuda_can_allocate(all[i])))
            g_array_append_val(formats, all[i]);
    GstCaps *caps = gst_video_make_raw_caps_with_features(
        (const GstVideoFormat *)(gpointer)formats->data, formats->len,
        is_cuda ? gst_caps_features_new(CUDA_FEATURE, NULL) : NULL);
    gst_caps_set_simple(caps, "width", GST_TYPE_INT_RANGE, 1, YF_MAX_SIDE, "height",
                        GST_TYPE_INT_RANGE, 1, YF_MAX_SIDE, NULL);
    return caps;
}

GstCaps *template_caps(GstPadDirection direction)
{
    GstCaps *caps = video_caps(false, direction);
    gst_caps_append(caps, video_caps(true, direction));
    if (direction == GST_PAD_SRC) {
        gst_caps_append_structure(caps, any_tensor());
        gst_caps_append_structure_full(caps, any_tensor(),
                                       gst_caps_features_new(CUDA_FEATURE, NULL));
    }
    return caps;
}
