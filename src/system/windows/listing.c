/* The files in a folder, and those that match a pattern, for which Windows has no glob(). */
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "system/paths.h"
#include "system/windows/native.h"

/* ---- One name ---- */

/* In upper case, since the file system ignores case too. */
static bool widen_name(const char *name, size_t length, wchar_t wide[YF_LONGEST_NAME])
{
    const int count = MultiByteToWideChar(CP_UTF8, 0, name, (int)length, wide, YF_LONGEST_NAME - 1);
    wide[count] = L'\0';
    CharUpperW(wide);
    return count > 0;
}

/* What follows the first item of `pattern` if that stands for `letter`, or else NULL. */
static const wchar_t *after_match(const wchar_t *pattern, wchar_t letter)
{
    const bool is_set = *pattern == L'[';
    const bool is_negated = is_set && (pattern[1] == L'!' || pattern[1] == L'^');
    const wchar_t *first = pattern + 1 + is_negated;
    const wchar_t *end = is_set && *first ? wcschr(first + 1, L']') : NULL;
    if (!end)
        return *pattern == letter || *pattern == L'?' ? pattern + 1 : NULL;
    bool is_member = false;
    for (const wchar_t *at = first; at < end; at++) {
        const wchar_t low = *at;
        if (at[1] == L'-' && at + 2 < end)
            at += 2;
        is_member |= letter >= low && letter <= *at;
    }
    return is_member != is_negated ? end + 1 : NULL;
}

/* After a mismatch the last star takes one more letter. As in glob(), no wildcard stands for the
 * dot that begins a hidden name. */
static bool matches(const wchar_t *pattern, const wchar_t *name)
{
    if (*name == L'.' && *pattern != L'.')
        return false;
    const wchar_t *after_star = NULL, *taken = NULL;
    while (*name) {
        const wchar_t *rest = NULL;
        if (*pattern == L'*') {
            after_star = ++pattern;
            taken = name;
        } else if ((rest = after_match(pattern, *name))) {
            pattern = rest;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++taken;
        } else {
            return false;
        }
    }
    return !pattern[wcsspn(pattern, L"*")];
}

/* ---- Folders ---- */

/* A walk down through folders, which adds to `path` and takes away again. */
typedef struct yf_walk {
    yf_path_visitor *visit;
    void *user;
    char path[YF_LONGEST_PATH];
} yf_walk;

static int put(yf_walk *walk, size_t at, const char *text, size_t length)
{
    if (at + length >= YF_LONGEST_PATH)
        return -ENAMETOOLONG;
    memcpy(walk->path + at, text, length);
    walk->path[at + length] = '\0';
    return 0;
}

static int start_search(yf_walk *walk, size_t folder_length, HANDLE *search,
                        WIN32_FIND_DATAW *first)
{
    yf_wide_path wide;
    int result = put(walk, folder_length, "*", 1);
    if (result < 0 || (result = yf_widen_path(walk->path, &wide)) < 0)
        return result;
    *search = FindFirstFileExW(wide.text, FindExInfoBasic, first, FindExSearchNameMatch, NULL,
                               FIND_FIRST_EX_LARGE_FETCH);
    return *search == INVALID_HANDLE_VALUE ? yf_last_errno() : 0;
}

static int put_entry(yf_walk *walk, size_t folder_length, const WIN32_FIND_DATAW *entry)
{
    char name[YF_LONGEST_PATH];
    const int result = yf_narrow_path(entry->cFileName, name);
    return result < 0 ? result : put(walk, folder_length, name, strlen(name));
}

static int walk_pattern(yf_walk *walk, size_t length, const char *pattern);

/* Goes through the folder that the first `length` bytes of the path are. `wanted` is a pattern of
 * one name, or NULL for any. Folders that match it go on with the pattern `rest`, if there is any.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int walk_folder(yf_walk *walk, size_t length, const wchar_t *wanted, const char *rest)
{
    HANDLE search = NULL;
    WIN32_FIND_DATAW entry;
    int result = start_search(walk, length, &search, &entry);
    if (result < 0) /* a pattern passes over what cannot be listed, as glob() does */
        return wanted ? 0 : result;
    do {
        wchar_t upper[MAX_PATH];
        const bool is_folder = entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
        CharUpperW(wcscpy(upper, entry.cFileName));
        if (is_folder != (*rest != '\0') || (wanted && !matches(wanted, upper)))
            continue;
        result = put_entry(walk, length, &entry);
        if (!result)
            result = is_folder ? walk_pattern(walk, strlen(walk->path), rest)
                               : walk->visit(walk->user, walk->path);
    } while (!result && FindNextFileW(search, &entry));
    if (!result && GetLastError() != ERROR_NO_MORE_FILES)
        result = yf_last_errno();
    FindClose(search);
    return result;
}

/* Adds all of `pattern` that comes before the first name with a wildcard, and then searches. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int walk_pattern(yf_walk *walk, size_t length, const char *pattern)
{
    const char *name = pattern + strcspn(pattern, "*?["), *rest = name + strcspn(name, "/\\");
    while (name > pattern && !strchr("/\\:", name[-1]))
        name--;
    wchar_t wanted[YF_LONGEST_NAME];
    const int result = put(walk, length, pattern, (size_t)(name - pattern));
    if (result < 0 || !widen_name(name, (size_t)(rest - name), wanted))
        return result;
    return walk_folder(walk, strlen(walk->path), wanted, rest);
}

/* The question mark of a long path's prefix is no wildcard, whether or not it has been escaped. */
static int start_walk(yf_walk *walk, const char *pattern)
{
    static const char *const prefixes[] = {"\\\\?\\", "\\\\[?]\\"};
    for (size_t i = 0; i < ARRAYSIZE(prefixes); i++) {
        if (!strncmp(pattern, prefixes[i], strlen(prefixes[i]))) {
            put(walk, 0, prefixes[0], strlen(prefixes[0]));
            return walk_pattern(walk, strlen(walk->path), pattern + strlen(prefixes[i]));
        }
    }
    return walk_pattern(walk, 0, pattern);
}

int yf_list_files(const char *folder, yf_path_visitor *visit, void *user)
{
    yf_walk walk = {visit, user};
    int result = put(&walk, 0, folder, strlen(folder));
    if (!result && *yf_own_name(folder))
        result = put(&walk, strlen(folder), "\\", 1);
    return result < 0 ? result : walk_folder(&walk, strlen(walk.path), NULL, "");
}

/* ---- Braces ---- */

/* The first of `ends` in `text` that is not within further braces, or NULL. */
static const char *find_outside_braces(const char *text, const char *ends)
{
    for (int depth = 0; *text; text++) {
        if (!depth && strchr(ends, *text))
            return text;
        depth += (*text == '{') - (*text == '}');
    }
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
int yf_match_files(const char *pattern, bool has_braces, yf_path_visitor *visit, void *user)
{
    enum { MOST_BRACES = 32 }; /* each takes a level of recursion */
    int braces = 0;
    for (const char *at = pattern; has_braces && *at; at++)
        braces += *at == '{';
    if (braces > MOST_BRACES || strlen(pattern) >= YF_LONGEST_PATH)
        return -ENAMETOOLONG;
    const char *open = braces ? strchr(pattern, '{') : NULL;
    const char *close = open ? find_outside_braces(open + 1, "}") : NULL;
    if (!close)
        return start_walk(&(yf_walk){visit, user}, pattern);
    int result = 0;
    for (const char *choice = open + 1, *end; !result && choice <= close; choice = end + 1) {
        end = find_outside_braces(choice, ",}");
        char chosen[YF_LONGEST_PATH];
        snprintf(chosen, sizeof chosen, "%.*s%.*s%s", (int)(open - pattern), pattern,
                 (int)(end - choice), choice, close + 1);
        result = yf_match_files(chosen, true, visit, user);
    }
    return result;
}
