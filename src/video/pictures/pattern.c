#include "video/pictures/pattern.h"

#include <stdlib.h>

#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
#include <libavutil/mem.h>

#include "video/pictures/album.h"

#define DIGITS "0123456789"

enum { MOST_DIGITS = 18 }; /* that are sure to fit an int64_t */

/* Where a pattern's number stands in the names that it matches. */
typedef struct yf_number_field {
    size_t before, after; /* the lengths of the rest of the name */
    size_t width;         /* to which zeros pad it */
} yf_number_field;

/* The length of the "%d" or "%03d" at the start of `text`, or 0. */
static size_t field_length(const char *text)
{
    if (*text != '%')
        return 0;
    const size_t digits = strspn(text + 1, DIGITS);
    return text[1 + digits] == 'd' ? digits + 2 : 0;
}

static bool has_field(const char *text)
{
    for (; *text; text += av_strstart(text, "%%", NULL) ? 2 : 1)
        if (field_length(text))
            return true;
    return false;
}

bool album_is_pattern(const char *name) { return strpbrk(name, "*?[{") || has_field(name); }

static void add_literal(AVBPrint *wildcards, char letter)
{
    av_bprintf(wildcards, "%s%c", strchr("*?[\\", letter) ? "\\" : "", letter);
}

/* These two write a pattern in the language of glob(). */
static void translate_stars(const char *pattern, AVBPrint *wildcards)
{
    for (; *pattern; pattern++) {
        if (*pattern == '*')
            av_bprintf(wildcards, "*");
        else
            add_literal(wildcards, *pattern);
    }
}

static yf_number_field translate_numbered(const char *pattern, AVBPrint *wildcards)
{
    yf_number_field field = {0};
    size_t *literals = &field.before;
    while (*pattern) {
        if (literals == &field.before && field_length(pattern)) {
            av_bprintf(wildcards, "[0-9]*");
            field.width = strtoul(pattern + 1, NULL, 10);
            literals = &field.after;
            pattern += field_length(pattern);
            continue;
        }
        add_literal(wildcards, *pattern);
        ++*literals;
        pattern += av_strstart(pattern, "%%", NULL) ? 2 : 1;
    }
    return field;
}

/* The number that the pattern would turn into this path, or -1. */
static int64_t number_in(const char *path, const yf_number_field *field)
{
    if (strlen(path) <= field->before + field->after)
        return -1;
    const char *digits = path + field->before;
    const size_t length = strlen(digits) - field->after;
    if (strspn(digits, DIGITS) < length || length < field->width)
        return -1;
    const size_t zeros = FFMIN(strspn(digits, "0"), length - 1);
    if ((zeros && length > field->width) || length - zeros > MOST_DIGITS)
        return -1;
    int64_t number = 0;
    for (size_t i = 0; i < length; i++)
        number = 10 * number + (digits[i] - '0');
    return number;
}

static int by_number(const void *a, const void *b)
{
    return FFDIFFSIGN(((const yf_match *)a)->number, ((const yf_match *)b)->number);
}

/* Natural order: runs of digits compare as numbers, and all else by its bytes. */
static int by_name(const void *first, const void *second)
{
    const char *const paths[] = {((const yf_match *)first)->path, ((const yf_match *)second)->path};
    const char *a = paths[0], *b = paths[1];
    while (*a && *b) {
        size_t length = 1;
        if (av_isdigit(*a) && av_isdigit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, DIGITS);
            if (length != strspn(b, DIGITS))
                return FFDIFFSIGN(length, strspn(b, DIGITS));
        }
        const int order = memcmp(a, b, length);
        if (order)
            return order;
        a += length;
        b += length;
    }
    return *a || *b ? strcmp(a, b) : strcmp(paths[0], paths[1]);
}

static yf_status list_files(yf_matches *matches, const yf_number_field *field, int64_t least,
                            yf_error *error)
{
    matches->files = av_calloc(matches->paths.gl_pathc + 1, sizeof *matches->files);
    if (!matches->files)
        return out_of_memory(error);
    for (size_t i = 0; i < matches->paths.gl_pathc; i++) {
        const char *path = matches->paths.gl_pathv[i];
        const bool is_folder = path[strlen(path) - 1] == '/';
        const int64_t number = field ? number_in(path, field) : 0;
        if (!is_folder && (!field || number >= FFMAX(least, 0)))
            matches->files[matches->count++] = (yf_match){path, number};
    }
    qsort(matches->files, (size_t)matches->count, sizeof(yf_match), field ? by_number : by_name);
    for (int64_t i = 0; !field && i < matches->count; i++)
        matches->files[i].number = i;
    return matches->count ? YF_OK : check_av(AVERROR(ENOENT), "open it", error);
}

yf_status pattern_expand(const char *pattern, yf_pattern_type type, int64_t least,
                         yf_matches *matches, yf_error *error)
{
    const bool is_numbered =
        has_field(pattern) &&
        (type == PATTERN_NUMBERED || (type == PATTERN_USUAL && !strchr(pattern, '*')));
    yf_number_field field = {0};
    int flags = GLOB_MARK | GLOB_NOSORT;
    AVBPrint wildcards;
    av_bprint_init(&wildcards, 0, AV_BPRINT_SIZE_UNLIMITED);
    if (is_numbered) {
        field = translate_numbered(pattern, &wildcards);
    } else if (type == PATTERN_GLOB) {
        av_bprintf(&wildcards, "%s", pattern);
#ifdef GLOB_BRACE
        flags |= GLOB_BRACE;
#endif
    } else {
        translate_stars(pattern, &wildcards);
    }
    const bool has_room = av_bprint_is_complete(&wildcards) &&
                          glob(wildcards.str, flags, NULL, &matches->paths) != GLOB_NOSPACE;
    av_bprint_finalize(&wildcards, NULL);
    return has_room ? list_files(matches, is_numbered ? &field : NULL, least, error)
                    : out_of_memory(error);
}

void pattern_free(yf_matches *matches)
{
    av_freep(&matches->files);
    globfree(&matches->paths);
}
