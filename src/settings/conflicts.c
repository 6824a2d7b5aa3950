/* Finding settings that contradict each other, whatever the source. */
#include "settings/conflicts.h"

#include <string.h>

#include <yuvfuse/reader.h>

static bool is_listed(yf_setting_id id, const char *names)
{
    const char *name = yf_row_of(id)->about.name;
    const size_t length = strlen(name);
    for (const char *at = names; (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

yf_setting_id yf_first_given(const yf_settings *settings, const char *names, yf_setting_id except)
{
    for (yf_setting_id id = 0; names && id < YF_SETTING_COUNT; id++)
        if (yf_has(settings, id) && id != except && is_listed(id, names))
            return id;
    return YF_SETTING_COUNT;
}

static yf_status check_row(const yf_settings *settings, yf_setting_id id, yf_error *error)
{
    const yf_row *row = yf_row_of(id);
    const yf_setting_id other = yf_first_given(settings, row->excludes, id);
    if (other != YF_SETTING_COUNT)
        return yf_conflict(error, "%s and %s cannot be used together", LABEL(settings, id),
                           LABEL(settings, other));
    const char *needs = row->needs;
    if (!needs || yf_first_given(settings, needs, id) != YF_SETTING_COUNT)
        return YF_OK;
    yf_setting_id needed = 0;
    while (!is_listed(needed, needs))
        needed++;
    return yf_conflict(error, "%s needs %s%s", LABEL(settings, id), LABEL(settings, needed),
                       strchr(needs, ' ') ? " or the like" : "");
}

static yf_status check_input(const yf_settings *settings, yf_error *error)
{
    yf_input input = {0};
    yf_settings_to_input(settings, &input);
    const yf_raw *raw = &input.raw;
    const long long row = yf_plane_row_bytes(raw->format, 0, raw->width);
    if (raw->pitch && raw->pitch < row)
        return yf_conflict(error, "%s is %lld, but a row takes %lld bytes",
                           LABEL(settings, SET_input_pitch), (long long)raw->pitch, row);
    if (raw->coded_height && raw->coded_height < raw->height)
        return yf_conflict(error, "%s is %d, but %s has %d", LABEL(settings, SET_input_rows),
                           raw->coded_height, LABEL(settings, SET_input_size), raw->height);
    if (input.select.until > 0 && input.select.until <= input.select.from)
        return yf_conflict(error, "%s must be later than %s", LABEL(settings, SET_until),
                           LABEL(settings, SET_start));
    return YF_OK;
}

/* The setting that makes one tensor of a clip, or YF_SETTING_COUNT. */
static yf_setting_id why_tensor(const yf_settings *settings)
{
    if (!settings)
        return YF_SETTING_COUNT;
    if (yf_has(settings, SET_patch))
        return SET_patch;
    if (yf_has(settings, SET_max_tiles))
        return SET_max_tiles;
    if (yf_whole_number(settings, SET_layout) == YF_AXES_CTHW)
        return SET_layout;
    const yf_preset *preset = yf_preset_by_name(settings->values[SET_preset].text);
    return preset && preset->makes_tensor ? SET_preset : YF_SETTING_COUNT;
}

int yf_settings_need_tensor(const yf_settings *settings)
{
    return why_tensor(settings) != YF_SETTING_COUNT;
}

yf_status yf_refuse_tensor(const yf_settings *settings, const char *user, yf_error *error)
{
    const yf_setting_id id = why_tensor(settings);
    if (id == YF_SETTING_COUNT)
        return YF_OK;
    return yf_conflict(error, "%s %s makes one tensor of a clip, and so cannot be used with %s",
                       LABEL(settings, id), settings->values[id].text, user);
}

/* Unlike the rules of the table, these hold between given settings and the preset's too. */
static yf_status check_tensor(const yf_settings *settings, yf_error *error)
{
    static const struct {
        const char *names;
        yf_setting_id needed;
    } needs[] = {{"merge patch_frames max_patches", SET_patch},
                 {"min_tiles thumbnail", SET_max_tiles},
                 {"max_tiles", SET_width},
                 {"max_tiles", SET_height}};
    const yf_setting_id why = why_tensor(settings);
    yf_settings loaded;
    if (why != YF_SETTING_COUNT) /* other presets have no setting that matters here */
        yf_with_preset(&loaded, settings);
    const yf_settings *all = why == YF_SETTING_COUNT ? settings : &loaded;
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++) {
        const yf_setting_id id = yf_first_given(all, needs[i].names, YF_SETTING_COUNT);
        if (id != YF_SETTING_COUNT && !yf_has(all, needs[i].needed))
            return yf_conflict(error, "%s needs %s", LABEL(all, id), LABEL(all, needs[i].needed));
    }
    if (why == YF_SETTING_COUNT && yf_whole_number(all, SET_budget) == YF_BUDGET_CLIP)
        return yf_conflict(error, "%s clip needs %s, or %s cthw", LABEL(all, SET_budget),
                           LABEL(all, SET_patch), LABEL(all, SET_layout));
    if (yf_number(all, SET_min_tiles) > yf_number(all, SET_max_tiles))
        return yf_conflict(error, "%s is more than %s", LABEL(all, SET_min_tiles),
                           LABEL(all, SET_max_tiles));
    const yf_setting_id tiled = yf_first_given(
        all, YF_SIZE_RULES " " YF_WARPS " patch multiple place geometry", YF_SETTING_COUNT);
    if (yf_has(all, SET_max_tiles) && tiled != YF_SETTING_COUNT)
        return yf_conflict(error, "%s and %s cannot be used together", LABEL(all, tiled),
                           LABEL(all, SET_max_tiles));
    const yf_setting_id rival = yf_first_given(all, "format coded_size plane", YF_SETTING_COUNT);
    return rival == YF_SETTING_COUNT ? YF_OK : yf_refuse_tensor(settings, LABEL(all, rival), error);
}

yf_status yf_settings_check(const yf_settings *settings, yf_error *error)
{
    if (!settings)
        return yf_reject(error, "settings is NULL");
    for (yf_setting_id id = 0; id < YF_SETTING_COUNT; id++)
        if (yf_has(settings, id))
            YF_TRY(check_row(settings, id, error));
    const int points = settings->values[SET_landmarks].count;
    const int places = settings->values[SET_landmarks_to].count;
    const char *geometry = yf_settings_get(settings, "geometry");
    if (places && points != places)
        return yf_conflict(error, "%s has %d points, but %s has %d", LABEL(settings, SET_landmarks),
                           points, LABEL(settings, SET_landmarks_to), places);
    if (points && !places && !(points == 5 && geometry && !strcmp(geometry, "face")))
        return yf_conflict(error, "%s needs %s, or 5 points and a preset for faces",
                           LABEL(settings, SET_landmarks), LABEL(settings, SET_landmarks_to));
    YF_TRY(check_tensor(settings, error));
    return check_input(settings, error);
}
