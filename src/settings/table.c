#include "settings/table.h"

#include <string.h>

#include "system/system.h"

enum { LONGEST_NAME = 24 };

#define SECTION_NAME(name, scope, heading) IN_##name,
#define SECTION_ROW(name, scope, heading) {scope, heading},
enum { YF_SECTIONS(SECTION_NAME) };
static const struct {
    yf_scope scope;
    const char *heading;
} sections[] = {YF_SECTIONS(SECTION_ROW)};

/* A row as it is written. The rest of a yf_row follows from its section and its kind. */
typedef struct yf_written_row {
    const char *name;
    int section;
    const yf_value_kind *kind;
    const char *help, *fallback, *option, *excludes, *needs;
} yf_written_row;

#define WRITTEN_ROW(name, section, kind, ...) {#name, IN_##section, &(kind), __VA_ARGS__},
static const yf_written_row written[] = {YF_SETTINGS(WRITTEN_ROW)};

static yf_row rows[YF_SETTING_COUNT];
static char options[YF_SETTING_COUNT][LONGEST_NAME];

static void make_rows(void)
{
    for (int id = 0; id < YF_SETTING_COUNT; id++) {
        const yf_written_row *row = &written[id];
        for (int i = 0; row->name[i] && i < LONGEST_NAME - 1; i++)
            options[id][i] = (char)(row->name[i] == '_' ? '-' : row->name[i]);
        rows[id] = (yf_row){{row->name, row->option ? row->option : options[id],
                             sections[row->section].heading, sections[row->section].scope,
                             row->kind->type, row->kind->form, row->fallback, row->help},
                            row->kind,
                            row->excludes,
                            row->needs};
    }
}

const yf_row *yf_row_of(yf_setting_id id)
{
    static yf_once once = YF_ONCE_INIT;
    yf_call_once(&once, make_rows);
    return &rows[id];
}

yf_setting_id yf_find_setting(const char *word, yf_spelling spelling)
{
    const yf_row *row = yf_row_of(0);
    for (; row < rows + YF_SETTING_COUNT; row++)
        if (word &&
            !strcmp(word, spelling == YF_SPELL_OPTIONS ? row->about.option : row->about.name))
            break;
    return (yf_setting_id)(row - rows);
}

const yf_setting *yf_setting_at(size_t index)
{
    return index < YF_SETTING_COUNT ? &yf_row_of((yf_setting_id)index)->about : NULL;
}

const yf_setting *yf_setting_by_name(const char *name)
{
    return yf_setting_at(yf_find_setting(name, YF_SPELL_NAMES));
}

const char *yf_setting_word(const yf_setting *setting, size_t index)
{
    const yf_value_kind *kind = setting ? ((const yf_row *)setting)->kind : NULL;
    return kind && index < INT16_MAX ? yf_word_of(kind, (int32_t)kind->low + (int32_t)index) : NULL;
}

const char *yf_word_for(const char *name, int32_t value)
{
    const yf_setting *setting = yf_setting_by_name(name);
    return setting ? yf_word_of(((const yf_row *)setting)->kind, value) : NULL;
}
