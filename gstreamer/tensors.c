#include "tensors.h"

#include <string.h>

#include "refuse.h"

enum { MOST_AXES = 16, USUAL_AXES = 4 };

/* NNStreamer has no bf16. */
static const char *const type_names[] = {[YF_DTYPE_U8] = "uint8",
                                         [YF_DTYPE_I8] = "int8",
                                         [YF_DTYPE_F16] = "float16",
                                         [YF_DTYPE_F32] = "float32"};

GstStructure *any_tensor(void)
{
    return gst_structure_from_string(TENSORS ", format=static, num_tensors=1, "
                                             "types={uint8, int8, float16, float32}, "
                                             "framerate=(fraction)[0, max]",
                                     NULL);
}

static yf_dtype type_of(const GstStructure *structure)
{
    yf_dtype dtype = YF_DTYPE_F32;
    while (dtype && g_strcmp0(type_names[dtype], gst_structure_get_string(structure, "types")) != 0)
        dtype--;
    return dtype;
}

/* The last axes may be left out or given as 0, and then have a side of 1. Returns false if the
 * structure has dimensions that are no such list. */
static bool read_dimensions(const GstStructure *structure, gint64 sides[MOST_AXES])
{
    for (int i = 0; i < MOST_AXES; i++)
        sides[i] = 1;
    const char *text = gst_structure_get_string(structure, "dimensions");
    if (!text)
        return !gst_structure_has_field(structure, "dimensions");
    g_auto(GStrv) parts = g_strsplit(text, ":", MOST_AXES);
    int rank = 0;
    for (int i = 0; parts[i]; i++) {
        gint64 side;
        if (!g_ascii_string_to_signed(g_strstrip(parts[i]), 10, 0, G_MAXINT32, &side, NULL) ||
            (side && rank < i))
            return false;
        if (side)
            sides[rank++] = side;
    }
    return rank > 0;
}

bool check_dimensions(const GstStructure *structure, yf_error *error)
{
    gint64 sides[MOST_AXES];
    if (read_dimensions(structure, sides))
        return true;
    g_autofree char *text = gst_value_serialize(gst_structure_get_value(structure, "dimensions"));
    return refuse(error,
                  "the next element takes the dimensions %s, but those must be a string of "
                  "positive whole numbers such as 640:640:3:1, with zeros only after them",
                  text);
}

void read_tensor_offers(const GstStructure *structure, yf_memory memory, GArray *offers)
{
    gint64 sides[MOST_AXES];
    if (!read_dimensions(structure, sides))
        return;
    const bool has_sides = gst_structure_has_field(structure, "dimensions");
    for (int i = 3; i < MOST_AXES; i++)
        if (sides[i] > 1)
            return;
    for (yf_layout layout = YF_LAYOUT_HWC; layout <= YF_LAYOUT_CHW; layout++) {
        const gint64 *size = layout == YF_LAYOUT_HWC ? sides + 1 : sides;
        const gint64 depth = layout == YF_LAYOUT_HWC ? sides[0] : sides[2];
        for (yf_channels channels = YF_CHANNELS_RGB; channels <= YF_CHANNELS_GRAY; channels++) {
            const yf_offer offer = {{yf_tensor_format(type_of(structure), layout, channels),
                                     has_sides ? (int32_t)size[0] : 0,
                                     has_sides ? (int32_t)size[1] : 0, memory},
                                    .is_tensor = 1};
            if (!has_sides || depth == (channels == YF_CHANNELS_GRAY ? 1 : 3))
                g_array_append_val(offers, offer);
        }
    }
}

yf_tensor tensor_of(const yf_image *image, const yf_settings *settings)
{
    const yf_format_info *info = yf_format_describe(image->format);
    const char *layout = yf_settings_get(settings, "layout");
    const bool is_gray = info->model == YF_MODEL_GRAY;
    const int64_t channels = is_gray ? 1 : 3, width = image->width, height = image->height;
    const size_t size = yf_image_size(image->format, image->width, image->height);
    if (is_gray ? layout && strcmp(layout, "hwc") != 0 : info->planes > 1)
        return (yf_tensor){info->dtype, 4, {1, channels, height, width}, size};
    return (yf_tensor){info->dtype, 4, {1, height, width, channels}, size};
}

static gint64 side_of(const yf_tensor *tensor, int axis)
{
    return axis < tensor->rank ? tensor->shape[tensor->rank - 1 - axis] : 1;
}

bool takes_tensor(const GstStructure *structure, const yf_tensor *tensor)
{
    gint64 sides[MOST_AXES];
    if (!read_dimensions(structure, sides))
        return false;
    const bool has_sides = gst_structure_has_field(structure, "dimensions");
    for (int i = 0; has_sides && i < MOST_AXES; i++)
        if (sides[i] != side_of(tensor, i))
            return false;
    return gst_structure_has_name(structure, TENSORS) && type_of(structure) == tensor->dtype;
}

void write_dimensions(GstStructure *structure, const yf_tensor *tensor)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < MAX(tensor->rank, USUAL_AXES); i++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i ? ":" : "", side_of(tensor, i));
    if (!gst_structure_has_field(structure, "dimensions"))
        gst_structure_set(structure, "dimensions", G_TYPE_STRING, text->str, NULL);
}
