/* Giving settings their values, and reading them back. */
#include "settings/set.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "settings/lens.h"

#include "system/quote.h"

enum { MOST_WORDS = 128 };

/* Text that grows, and counts on when it is full, as snprintf does. */
typedef struct yf_writing {
    char *text;
    size_t capacity, length;
} yf_writing;

YF_PRINTF(2, 3) static void append(yf_writing *line, const char *format, ...)
{
    const bool has_room = line->length < line->capacity;
    va_list arguments;
    va_start(arguments, format);
    line->length +=
        (size_t)vsnprintf(has_room ? line->text + line->length : NULL,
                          has_room ? line->capacity - line->length : 0, format, arguments);
    va_end(arguments);
}

static const char *dashes_of(const yf_settings *settings)
{
    return settings->spelling == YF_SPELL_OPTIONS ? "--" : "";
}

static const char *spelling_of(const yf_settings *settings, yf_setting_id id)
{
    const yf_setting *setting = &yf_row_of(id)->about;
    return settings->spelling == YF_SPELL_OPTIONS ? setting->option : setting->name;
}

yf_label yf_label_of(const yf_settings *settings, yf_setting_id id)
{
    yf_label label;
    snprintf(label.text, sizeof label.text, "%s%s", dashes_of(settings), spelling_of(settings, id));
    return label;
}

/* ---- Setting ---- */

yf_settings *yf_settings_new(unsigned scopes, yf_spelling spelling, yf_error *error)
{
    yf_settings *settings = calloc(1, sizeof *settings);
    if (!settings) {
        yf_set_error(error, YF_ERROR_NO_MEMORY, "out of memory");
        return NULL;
    }
    settings->scopes = scopes;
    settings->spelling = spelling;
    return settings;
}

static void replace(yf_value *value, yf_value by)
{
    free((void *)value->text);
    free(value->many);
    *value = by;
}

void yf_settings_free(yf_settings *settings)
{
    for (int id = 0; settings && id < YF_SETTING_COUNT; id++)
        replace(&settings->values[id], (yf_value){0});
    if (settings)
        yf_map_free(settings->own_map);
    free(settings);
}

static yf_status refuse_name(const yf_settings *settings, const char *name, yf_error *error)
{
    const char *names[YF_SETTING_COUNT], *dashes = dashes_of(settings);
    size_t count = 0;
    for (yf_setting_id id = 0; id < YF_SETTING_COUNT; id++)
        if (yf_row_of(id)->about.scope & settings->scopes)
            names[count++] = spelling_of(settings, id);
    const char *meant = yf_suggest(name, names, count);
    char text[sizeof error->message];
    yf_writing line = {text, sizeof text};
    append(&line, "there is no setting %s%s", dashes, YF_QUOTE(name ? name : ""));
    if (meant)
        append(&line, "; did you mean %s%s?", dashes, meant);
    return yf_reject_for(error, YF_CAUSE_UNKNOWN_SETTING, "%s", text);
}

yf_status yf_refuse_value(const yf_settings *settings, yf_setting_id id, const char *value,
                          yf_error *error)
{
    const yf_row *row = yf_row_of(id);
    const char *words[MOST_WORDS];
    size_t count = 0;
    while (count < MOST_WORDS && (words[count] = yf_setting_word(&row->about, count)))
        count++;
    const char *meant = yf_suggest(value, words, count);
    for (const char *const *twin = row->kind->twins; twin && *twin; twin += 2)
        meant = strcmp(twin[0], value) != 0 ? meant : twin[1];

    char text[sizeof error->message];
    yf_writing line = {text, sizeof text};
    append(&line, "%s takes %s", LABEL(settings, id),
           row->kind->expected ? row->kind->expected : "");
    for (size_t i = 0; i < count && !row->kind->expected; i++)
        append(&line, "%s%s", i ? "|" : "", words[i]);
    append(&line, ", not '%s'", YF_QUOTE(value));
    if (meant)
        append(&line, "; did you mean %s?", meant);
    return yf_reject_for(error, YF_CAUSE_BAD_VALUE, "%s", text);
}

static char *copy_of(const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

/* `size` is kept as the two settings that it stands for. */
static yf_status set_sides(yf_settings *settings, const double sides[2], yf_error *error)
{
    yf_value values[2] = {{0}};
    for (int i = 0; i < 2; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", (int)sides[i]);
        values[i] = (yf_value){sides[i] ? copy_of(text) : NULL, .few = {sides[i]}};
    }
    const bool is_whole = !values[0].text == !sides[0] && !values[1].text == !sides[1];
    for (int i = 0; i < 2; i++)
        replace(is_whole ? &settings->values[SET_width + i] : &values[i],
                is_whole ? values[i] : (yf_value){0});
    return is_whole ? YF_OK : yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory");
}

/* `own` is the map too, if the set is to free it. */
static yf_status set_map(yf_settings *settings, const char *text, const yf_map *map, yf_map *own,
                         yf_error *error)
{
    const yf_value value = {map ? copy_of(text) : NULL};
    if (map && !value.text) {
        yf_map_free(own);
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory");
    }
    replace(&settings->values[SET_remap], value);
    if (settings->own_map != map) {
        yf_map_free(settings->own_map);
        settings->own_map = own;
    }
    settings->map = map;
    return YF_OK;
}

static yf_status set_lens(yf_settings *settings, const char *text, yf_error *error)
{
    yf_map *map = NULL;
    yf_error why;
    const yf_status status = text ? yf_parse_lens(text, &map, &why) : YF_OK;
    if (status == YF_OK)
        return set_map(settings, text, map, map, error);
    yf_set_error(error, status, "%s: %s", LABEL(settings, SET_remap), why.message);
    return status == YF_ERROR_INVALID ? yf_with_cause(error, YF_CAUSE_BAD_VALUE, status) : status;
}

static yf_status check_offered(const yf_settings *settings, yf_setting_id id, yf_error *error)
{
    if (yf_row_of(id)->about.scope & settings->scopes)
        return YF_OK;
    return yf_reject_for(error, YF_CAUSE_UNKNOWN_SETTING, "%s does not apply here",
                         LABEL(settings, id));
}

yf_status yf_settings_set_map(yf_settings *settings, const yf_map *map, yf_error *error)
{
    if (!settings)
        return yf_reject(error, "settings is NULL");
    YF_TRY(check_offered(settings, SET_remap, error));
    return set_map(settings, "(a map)", map, NULL, error);
}

const yf_map *yf_settings_map(const yf_settings *settings)
{
    return settings ? settings->map : NULL;
}

yf_status yf_settings_set(yf_settings *settings, const char *name, const char *value,
                          yf_error *error)
{
    if (!settings)
        return yf_reject(error, "settings is NULL");
    const yf_setting_id id = yf_find_setting(name, settings->spelling);
    if (id == YF_SETTING_COUNT)
        return refuse_name(settings, name, error);
    YF_TRY(check_offered(settings, id, error));
    if (id == SET_remap)
        return set_lens(settings, value, error);
    const yf_value_kind *kind = yf_row_of(id)->kind;
    yf_value parsed = {0};
    if (value && !kind->parse(kind, value, &parsed)) {
        free(parsed.many);
        return yf_refuse_value(settings, id, value, error);
    }
    if (id == SET_size)
        return set_sides(settings, parsed.few, error);
    const bool is_given = value && !(kind->type == YF_TYPE_SWITCH && !parsed.few[0]);
    parsed.text = is_given ? copy_of(value) : NULL;
    if (is_given && !parsed.text) {
        free(parsed.many);
        return yf_fail(error, YF_ERROR_NO_MEMORY, "out of memory");
    }
    replace(&settings->values[id], parsed);
    return YF_OK;
}

/* ---- Reading back ---- */

void yf_load_preset(yf_settings *loaded, const yf_preset *preset)
{
    *loaded = (yf_settings){0};
    for (const char *const *pair = preset ? preset->settings : NULL; pair && *pair; pair += 2) {
        const yf_setting_id id = yf_find_setting(pair[0], YF_SPELL_NAMES);
        const yf_value_kind *kind = yf_row_of(id)->kind;
        kind->parse(kind, pair[1], &loaded->values[id]);
        loaded->values[id].text = pair[1];
    }
}

const char *yf_settings_get(const yf_settings *settings, const char *name)
{
    const yf_setting_id id = yf_find_setting(name, YF_SPELL_NAMES);
    if (!settings || id == YF_SETTING_COUNT)
        return NULL;
    if (yf_has(settings, id))
        return settings->values[id].text;
    const yf_preset *preset = yf_preset_by_name(settings->values[SET_preset].text);
    for (const char *const *pair = preset ? preset->settings : NULL; pair && *pair; pair += 2)
        if (!strcmp(pair[0], name))
            return pair[1];
    return NULL;
}

size_t yf_settings_print(const yf_settings *settings, char *text, size_t capacity)
{
    yf_writing line = {text, text ? capacity : 0};
    if (line.capacity)
        *text = '\0';
    for (yf_setting_id id = 0; settings && id < YF_SETTING_COUNT; id++) {
        const yf_value_kind *kind = yf_row_of(id)->kind;
        const bool is_option = settings->spelling == YF_SPELL_OPTIONS;
        if (!yf_has(settings, id))
            continue;
        append(&line, "%s%s", line.length ? " " : "", LABEL(settings, id));
        if (!is_option || kind->type != YF_TYPE_SWITCH)
            append(&line, "%s%s", is_option ? " " : "=",
                   kind->is_secret ? "***" : settings->values[id].text);
    }
    return line.length;
}

static yf_format tensor_of_words(const int32_t words[3])
{
    return yf_tensor_format((yf_dtype)words[0], (yf_layout)words[1], (yf_channels)words[2]);
}

void yf_with_preset(yf_settings *all, const yf_settings *settings)
{
    yf_load_preset(all, yf_preset_by_name(settings->values[SET_preset].text));
    yf_lay_over(all, settings);
}

void yf_lay_over(yf_settings *all, const yf_settings *settings)
{
    all->spelling = settings->spelling;
    all->map = settings->map;
    for (yf_setting_id id = 0; id < YF_SETTING_COUNT; id++)
        if (yf_has(settings, id))
            all->values[id] = settings->values[id];
}

yf_format yf_tensor_of(const yf_settings *settings, yf_setting_id dtype, yf_format under)
{
    int32_t words[3] = {0};
    for (int32_t each = (YF_DTYPE_F32 + 1) * 6 - 1; each >= 0; each--) {
        const int32_t tried[3] = {each / 6, each % 2, each / 2 % 3};
        if (tensor_of_words(tried) == under)
            memcpy(words, tried, sizeof words);
    }
    bool is_named = false;
    for (int i = 0; i < 3; i++) {
        const yf_setting_id id = (yf_setting_id)((int)dtype + i);
        is_named |= yf_has(settings, id);
        words[i] = yf_has(settings, id) ? yf_whole_number(settings, id) : words[i];
    }
    words[1] = words[1] != YF_AXES_HWC;
    return is_named ? tensor_of_words(words) : under;
}
