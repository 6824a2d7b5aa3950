#include "video/pictures/pattern.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
#include <libavutil/mem.h>

#include "video/pictures/album.h"

#define DIGITS "0123456789"

enum { MOST_DIGITS = 18 }; /* that are sure to fit an int64_t */

/* By which the pictures in a folder are told from its other files. */
static const char picture_extensions[] =
    "apng,avif,bmp,dpx,exr,gif,hdr,heic,heif,j2k,jfif,jls,jp2,jpe,jpeg,jpg,jxl,mpo,pam,pbm,pcx,pfm,"
    "pgm,png,pnm,ppm,qoi,sgi,tga,tif,tiff,webp";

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

static yf_status add_match(yf_matches *matches, char *path, int64_t number, yf_error *error)
{
    yf_match *files = path ? av_fast_realloc(matches->files, &matches->room,
                                             (size_t)(matches->count + 1) * sizeof *files)
                           : NULL;
    if (!files) {
        av_free(path);
        return out_of_memory(error);
    }
    matches->files = files;
    files[matches->count++] = (yf_match){path, number};
    return YF_OK;
}

static void number_by_name(yf_matches *matches)
{
    qsort(matches->files, (size_t)matches->count, sizeof(yf_match), by_name);
    for (int64_t i = 0; i < matches->count; i++)
        matches->files[i].number = i;
}

/* ---- Folders ---- */

static bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static yf_status add_pictures(DIR *folder, const char *name, yf_matches *matches, yf_error *error)
{
    const char *slash = name[strlen(name) - 1] == '/' ? "" : "/";
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            return check_av(AVERROR(errno), "list it", error);
        if (entry->d_name[0] == '.' || !av_match_ext(entry->d_name, picture_extensions))
            continue;
        char *path = av_asprintf("%s%s%s", name, slash, entry->d_name);
        if (path && entry->d_type != DT_REG && is_folder(path))
            av_free(path);
        else
            TRY(add_match(matches, path, 0, error));
    }
}

static yf_status list_folder(const char *name, yf_matches *matches, yf_error *error)
{
    DIR *folder = opendir(name);
    if (!folder)
        return check_av(AVERROR(errno), "open it", error);
    const yf_status status = add_pictures(folder, name, matches, error);
    closedir(folder);
    TRY(status);
    if (!matches->count) {
        set_error(error, YF_ERROR_IO, "it is a directory with no picture files in it");
        set_system_error(error, AVERROR(EISDIR));
        return YF_ERROR_IO;
    }
    number_by_name(matches);
    return YF_OK;
}

/* ---- Patterns ---- */

static yf_status list_files(const glob_t *paths, const yf_number_field *field, int64_t least,
                            yf_matches *matches, yf_error *error)
{
    for (size_t i = 0; i < paths->gl_pathc; i++) {
        const char *path = paths->gl_pathv[i];
        const int64_t number = field ? number_in(path, field) : 0;
        if (path[strlen(path) - 1] != '/' && (!field || number >= FFMAX(least, 0)))
            TRY(add_match(matches, av_strdup(path), number, error));
    }
    if (!matches->count)
        return check_av(AVERROR(ENOENT), "open it", error);
    if (field)
        qsort(matches->files, (size_t)matches->count, sizeof(yf_match), by_number);
    else
        number_by_name(matches);
    return YF_OK;
}

yf_status pattern_expand(const char *pattern, yf_pattern_type type, int64_t least,
                         yf_matches *matches, yf_error *error)
{
    if (is_folder(pattern))
        return list_folder(pattern, matches, error);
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
    glob_t paths = {0};
    const bool has_room = av_bprint_is_complete(&wildcards) &&
                          glob(wildcards.str, flags, NULL, &paths) != GLOB_NOSPACE;
    av_bprint_finalize(&wildcards, NULL);
    const yf_status status =
        has_room ? list_files(&paths, is_numbered ? &field : NULL, least, matches, error)
                 : out_of_memory(error);
    globfree(&paths);
    return status;
}

void pattern_free(yf_matches *matches)
{
    for (int64_t i = 0; i < matches->count; i++)
        av_free(matches->files[i].path);
    av_freep(&matches->files);
}
