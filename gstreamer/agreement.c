#include "agreement.h"

#include "refuse.h"
#include "tensors.h"

/* ---- Pictures, as video or as tensors ---- */

static void add_offers(const GstCaps *candidates, guint index, const yf_image *source,
                       GArray *offers, GArray *origins)
{
    const GstStructure *structure = gst_caps_get_structure(candidates, index);
    const yf_memory memory = memory_of(candidates, index);
    if (gst_structure_has_name(structure, TENSORS)) {
        read_tensor_offers(structure, memory, offers);
    } else {
        const yf_offer offer = read_video_offer(structure, memory, source);
        g_array_append_val(offers, offer);
    }
    while (origins->len < offers->len)
        g_array_append_val(origins, index);
}

/* Sets the offer, the job and the caps, of which some fields may still be open. */
static bool choose(const GstCaps *candidates, agreement *agreed, yf_error *error)
{
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(yf_offer));
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(guint));
    /* The source's own format goes first, since I420 and YV12 are the same offer. */
    for (int is_other = 0; is_other < 2; is_other++) {
        for (guint i = 0; i < gst_caps_get_size(candidates); i++) {
            const char *format =
                gst_structure_get_string(gst_caps_get_structure(candidates, i), "format");
            if ((g_strcmp0(format, GST_VIDEO_INFO_NAME(&agreed->in.info)) != 0) == is_other)
                add_offers(candidates, i, &agreed->source, offers, origins);
        }
    }
    if (!offers->len) {
        const GstStructure *first = gst_caps_get_structure(candidates, 0);
        return check_dimensions(first, error) &&
               refuse(error,
                      "the next element takes the dimensions %s, but a picture has C:W:H:1 or "
                      "W:H:C:1, with 1 or 3 channels",
                      gst_structure_get_string(first, "dimensions"));
    }
    size_t chosen;
    agreed->job = (yf_job){agreed->source};
    if (yf_settings_negotiate(agreed->configured->settings, &g_array_index(offers, yf_offer, 0),
                              offers->len, &chosen, &agreed->job, error) != YF_OK)
        return false;
    agreed->offer = g_array_index(offers, yf_offer, chosen);
    gst_caps_take(&agreed->caps,
                  gst_caps_copy_nth(candidates, g_array_index(origins, guint, chosen)));
    return true;
}

static int nearest_side(const GstStructure *structure, const char *field, int side)
{
    const GValue *range = gst_structure_get_value(structure, field);
    if (!range || !GST_VALUE_HOLDS_INT_RANGE(range))
        return side;
    const int step = gst_value_get_int_range_step(range);
    return CLAMP(side / step * step, gst_value_get_int_range_min(range),
                 gst_value_get_int_range_max(range));
}

static double misfit(int side, int nearest)
{
    return (double)MAX(side, nearest) / MIN(side, nearest);
}

/* Fixes one range that the result lies outside, at its nearest value. The side that is further out
 * goes first, since the other then follows it. Returns false if the result is within all. */
static bool narrow(GstStructure *structure, const yf_image *result)
{
    const int width = nearest_side(structure, "width", result->width);
    const int height = nearest_side(structure, "height", result->height);
    if (width != result->width || height != result->height) {
        const bool is_width = misfit(result->width, width) >= misfit(result->height, height);
        gst_structure_set(structure, is_width ? "width" : "height", G_TYPE_INT,
                          is_width ? width : height, NULL);
        return true;
    }
    const GValue *range = gst_structure_get_value(structure, "pixel-aspect-ratio");
    const int num = MAX(result->aspect_num, 1), den = MAX(result->aspect_den, 1);
    g_auto(GValue) aspect = G_VALUE_INIT;
    gst_value_set_fraction(g_value_init(&aspect, GST_TYPE_FRACTION), num, den);
    return range && !gst_value_is_fixed(range) && !gst_value_is_subset(&aspect, range) &&
           gst_structure_fixate_field_nearest_fraction(structure, "pixel-aspect-ratio", num, den);
}

static bool agree_on_picture(const GstCaps *in, const GstCaps *candidates, agreement *agreed,
                             yf_error *error)
{
    bool is_chosen = choose(candidates, agreed, error);
    while (is_chosen && narrow(gst_caps_get_structure(agreed->caps, 0), &agreed->job.dst))
        is_chosen = choose(agreed->caps, agreed, error);
    if (!is_chosen)
        return false;
    GstStructure *structure = gst_caps_get_structure(agreed->caps, 0);
    if (agreed->offer.is_tensor) {
        const yf_tensor tensor = tensor_of(&agreed->job.dst, agreed->configured->settings);
        write_dimensions(structure, &tensor);
        agreed->tensor_bytes = tensor.size;
        return true;
    }

    const bool takes_input = gst_caps_is_subset(in, agreed->caps);
    if (!write_result(structure, &agreed->job, &agreed->in.info, error))
        return false;
    agreed->caps = gst_caps_fixate(agreed->caps);
    if (!read_side(agreed->caps, &agreed->out, error))
        return false;
    agreed->passes = yf_job_is_copy(&agreed->job) && agreed->in.is_cuda == agreed->out.is_cuda &&
                     agreed->in.info.finfo == agreed->out.info.finfo &&
                     !agreed->configured->both_fields;
    /* Caps that mean the same as the input's are passed on in the same words. */
    if (takes_input && gst_video_info_is_equal(&agreed->in.info, &agreed->out.info))
        gst_caps_take(&agreed->caps, gst_caps_copy(in));
    return true;
}

/* ---- Patches and tiles, of which a frame gives one tensor ---- */

static bool agree_on_tensor(const GstCaps *candidates, agreement *agreed, yf_error *error)
{
    const yf_settings *settings = agreed->configured->settings;
    yf_tensor tensor;
    yf_tensor_part part;
    if (yf_settings_tensor(settings, &agreed->source, 1, &tensor, error) != YF_OK ||
        yf_settings_tensor_part(settings, &agreed->source, 1, 0, &part, &agreed->job, error) !=
            YF_OK)
        return false;
    for (guint i = 0; i < gst_caps_get_size(candidates); i++)
        if (takes_tensor(gst_caps_get_structure(candidates, i), &tensor) &&
            (!agreed->caps || memory_of(candidates, i) == agreed->source.memory))
            gst_caps_take(&agreed->caps, gst_caps_copy_nth(candidates, i));
    if (!agreed->caps) {
        if (!check_dimensions(gst_caps_get_structure(candidates, 0), error))
            return false;
        g_autoptr(GstStructure) ours = gst_structure_new_empty(TENSORS);
        write_dimensions(ours, &tensor);
        return refuse(
            error, "the settings give a tensor of %s in %s, which the next element does not take",
            gst_structure_get_string(ours, "dimensions"), yf_word_for("dtype", tensor.dtype));
    }
    write_dimensions(gst_caps_get_structure(agreed->caps, 0), &tensor);
    agreed->tensor_bytes = tensor.size;
    return true;
}

/* ---- Either ---- */

static bool fill_in(const GstCaps *in, yf_orientation orientation, const GstCaps *candidates,
                    agreement *agreed, yf_error *error)
{
    const configuration *configured = agreed->configured;
    *error = configured->error;
    if (error->status || !read_side(in, &agreed->in, error) ||
        !read_source(in, &agreed->in, &agreed->source, error))
        return false;
    agreed->source.orientation = orientation;
    agreed->source.field = configured->both_fields ? YF_FIRST_FIELD : YF_WHOLE_FRAME;
    if (yf_settings_need_tensor(configured->settings)
            ? !agree_on_tensor(candidates, agreed, error)
            : !agree_on_picture(in, candidates, agreed, error))
        return false;
    agreed->caps = gst_caps_fixate(agreed->caps);
    agreed->out.is_cuda = memory_of(agreed->caps, 0) == YF_MEMORY_DEVICE;
    return true;
}

bool agree(configuration *configured, const GstCaps *in, yf_orientation orientation,
           const GstCaps *candidates, agreement *agreed, yf_error *error)
{
    *agreed = (agreement){configuration_ref(configured)};
    if (fill_in(in, orientation, candidates, agreed, error))
        return true;
    clear_agreement(agreed);
    return false;
}

void clear_agreement(agreement *agreed)
{
    g_clear_pointer(&agreed->configured, configuration_unref);
    gst_clear_caps(&agreed->caps);
    *agreed = (agreement){0};
}
