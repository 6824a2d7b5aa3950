#include "properties.h"

#include <string.h>

#define DIRECTION "video-direction"

enum { MOST_WORDS_IN_HELP = 24 };

static const GParamFlags FLAGS = G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING;

/* video-direction is another spelling of two settings. */
static const struct {
    const char *rotate, *flip;
} directions[] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = {"0"},
    [GST_VIDEO_ORIENTATION_90R] = {"90"},
    [GST_VIDEO_ORIENTATION_180] = {"180"},
    [GST_VIDEO_ORIENTATION_90L] = {"270"},
    [GST_VIDEO_ORIENTATION_HORIZ] = {"0", "horizontal"},
    [GST_VIDEO_ORIENTATION_VERT] = {"0", "vertical"},
    [GST_VIDEO_ORIENTATION_UL_LR] = {"90", "horizontal"},
    [GST_VIDEO_ORIENTATION_UR_LL] = {"90", "vertical"},
    [GST_VIDEO_ORIENTATION_AUTO] = {NULL},
};

/* ---- Installing ---- */

static bool is_offered(const yf_setting *setting)
{
    return setting->scope & YF_SCOPE_CONVERSION || !strcmp(setting->name, "device") ||
           !strcmp(setting->name, "threads");
}

static char *help_for(const yf_setting *setting)
{
    GString *help = g_string_new(setting->help);
    const bool lists_words =
        setting->type == YF_TYPE_WORD && !yf_setting_word(setting, MOST_WORDS_IN_HELP);
    for (size_t i = 0; lists_words && yf_setting_word(setting, i); i++)
        g_string_append_printf(help, "%s%s", i ? "|" : ". Value: ", yf_setting_word(setting, i));
    if (!lists_words && setting->form && *setting->form)
        g_string_append_printf(help, ". Value: %s", setting->form);
    if (setting->fallback)
        g_string_append_printf(help, ". If unset: %s", setting->fallback);
    return g_string_free(help, FALSE);
}

/* A default stands for a setting that is not given. Words are strings and not enums, so that a
 * program needs no header for them, and a wrong one gets the library's suggestion. */
static GParamSpec *spec_for(const yf_setting *setting)
{
    g_autofree char *help = help_for(setting);
    const char *name = setting->name;
    switch (setting->type) {
    case YF_TYPE_SWITCH:
        return g_param_spec_boolean(name, name, help, FALSE, FLAGS);
    case YF_TYPE_INTEGER:
        return g_param_spec_int(name, name, help, -1, G_MAXINT, -1, FLAGS);
    case YF_TYPE_NUMBER:
        return g_param_spec_double(name, name, help, -G_MAXDOUBLE, G_MAXDOUBLE, 0, FLAGS);
    default:
        return g_param_spec_string(name, name, help, NULL, FLAGS);
    }
}

void install_properties(GObjectClass *class)
{
    guint id = 1;
    for (size_t i = 0; yf_setting_at(i); i++)
        if (is_offered(yf_setting_at(i)))
            g_object_class_install_property(class, id++, spec_for(yf_setting_at(i)));
    g_object_class_install_property(
        class, id,
        g_param_spec_enum(DIRECTION, DIRECTION, "rotate and flip together, as videoflip has them",
                          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO, FLAGS));
}

/* ---- Values. A field's name is the spec's nick, which keeps the setting's underscores. ---- */

static void store_text(GstStructure *values, const char *name, const char *text)
{
    gst_structure_remove_field(values, name);
    if (text && *text)
        gst_structure_set(values, name, G_TYPE_STRING, text, NULL);
}

void store_property(GstStructure *values, const GParamSpec *spec, const GValue *value)
{
    const char *name = g_param_spec_get_nick((GParamSpec *)spec);
    if (G_VALUE_HOLDS_ENUM(value)) {
        const size_t direction = (size_t)g_value_get_enum(value);
        if (direction < G_N_ELEMENTS(directions)) {
            store_text(values, "rotate", directions[direction].rotate);
            store_text(values, "flip", directions[direction].flip);
        }
    } else if (G_VALUE_HOLDS_STRING(value)) {
        store_text(values, name, g_value_get_string(value));
    } else {
        gst_structure_remove_field(values, name);
        if (!g_param_value_defaults((GParamSpec *)spec, value))
            gst_structure_set_value(values, name, value);
    }
}

static GstVideoOrientationMethod direction_of(const GstStructure *values)
{
    for (size_t i = 0; i < G_N_ELEMENTS(directions); i++)
        if (!g_strcmp0(directions[i].rotate, gst_structure_get_string(values, "rotate")) &&
            !g_strcmp0(directions[i].flip, gst_structure_get_string(values, "flip")))
            return (GstVideoOrientationMethod)i;
    return GST_VIDEO_ORIENTATION_CUSTOM;
}

void load_property(const GstStructure *values, GParamSpec *spec, GValue *value)
{
    const GValue *stored = gst_structure_get_value(values, g_param_spec_get_nick(spec));
    if (G_VALUE_HOLDS_ENUM(value))
        g_value_set_enum(value, direction_of(values));
    else if (stored)
        g_value_copy(stored, value);
    else
        g_param_value_set_default(spec, value);
}

/* ---- Settings ---- */

static yf_status take_values(configuration *made)
{
    yf_status status = YF_OK;
    for (int i = 0; status == YF_OK && i < gst_structure_n_fields(made->values); i++) {
        const char *name = gst_structure_nth_field_name(made->values, (guint)i);
        const GValue *value = gst_structure_get_value(made->values, name);
        g_autofree char *text =
            G_VALUE_HOLDS_STRING(value) ? g_value_dup_string(value) : gst_value_serialize(value);
        status = made->map_owner && !strcmp(name, "remap")
                     ? yf_settings_set_map(made->settings,
                                           yf_settings_map(made->map_owner->settings), &made->error)
                     : yf_settings_set(made->settings, name, text, &made->error);
    }
    return status == YF_OK ? yf_settings_check(made->settings, &made->error) : status;
}

static configuration *find_map_owner(const GstStructure *values, configuration *last)
{
    configuration *owner = last && last->map_owner ? last->map_owner : last;
    return owner && yf_settings_map(owner->settings) &&
                   !g_strcmp0(gst_structure_get_string(values, "remap"),
                              gst_structure_get_string(owner->values, "remap"))
               ? configuration_ref(owner)
               : NULL;
}

/* The order of the values matters only to the sides, which `size` sets too. */
static bool means_the_same(const configuration *a, const configuration *b)
{
    return a->error.status == b->error.status && gst_structure_is_equal(a->values, b->values) &&
           !g_strcmp0(yf_settings_get(a->settings, "width"),
                      yf_settings_get(b->settings, "width")) &&
           !g_strcmp0(yf_settings_get(a->settings, "height"),
                      yf_settings_get(b->settings, "height"));
}

configuration *configuration_for(const GstStructure *values, configuration *last)
{
    g_autoptr(configuration) made = g_atomic_rc_box_new0(configuration);
    made->values = gst_structure_copy(values);
    made->map_owner = find_map_owner(values, last);
    made->settings =
        yf_settings_new(YF_SCOPE_CONVERSION | YF_SCOPE_RUN, YF_SPELL_NAMES, &made->error);
    if (made->settings && take_values(made) == YF_OK)
        made->both_fields = !g_strcmp0(yf_settings_get(made->settings, "deinterlace"), "both");
    return configuration_ref(last && means_the_same(made, last) ? last : made);
}

configuration *configuration_ref(configuration *shared) { return g_atomic_rc_box_acquire(shared); }

static void clear(gpointer shared)
{
    configuration *unused = shared;
    yf_settings_free(unused->settings);
    gst_structure_free(unused->values);
    g_clear_pointer(&unused->map_owner, configuration_unref);
}

void configuration_unref(configuration *shared) { g_atomic_rc_box_release_full(shared, clear); }
