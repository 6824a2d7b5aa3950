#include "files.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "messages.h"
#include "system/console.h"
#include "system/quote.h"
#include "video/pictures/extensions.h"

static const char DIGITS[] = "0123456789";

struct file {
    uint64_t volume, inode;
};

/* In the order of `by_identity`. */
struct files {
    struct file *each;
    size_t count;
    bool is_incomplete; /* for lack of memory */
};

bool is_pipe_name(const char *name) { return name && !strcmp(name, "-"); }

static const char *folder_of(const char *path, char folder[YF_LONGEST_PATH])
{
    snprintf(folder, YF_LONGEST_PATH, "%.*s.", (int)(yf_own_name(path) - path), path);
    return folder;
}

static int by_identity(const void *first, const void *second)
{
    const struct file *a = first, *b = second;
    if (a->volume != b->volume)
        return a->volume < b->volume ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

/* A terminal, a socket or the null device has no inode, and can be read and written at once. */
static void add_file(struct files *files, const yf_file_facts *file)
{
    if (!file->inode || file->kind == YF_FOLDER)
        return;
    struct file *each = grown_by_one(files->each, files->count, sizeof *each);
    files->is_incomplete |= !each;
    if (each) {
        files->each = each;
        each[files->count++] = (struct file){file->volume, file->inode};
    }
}

/* Whether some number in place of a %d, %3d or %03d of `pattern` gives `name`. */
static bool is_in_series(const char *pattern, const char *name)
{
    for (const char *at = pattern; (at = strchr(at, '%')); at++) {
        const char *letter = at + 1 + strspn(at + 1, DIGITS);
        const int before = (int)(at - pattern);
        const int length = (int)strlen(name) - before - (int)strlen(letter) + 1;
        if (*letter != 'd' || length <= 0 || length > (int)strspn(name + before, DIGITS))
            continue;
        char filled[YF_LONGEST_NAME];
        snprintf(filled, sizeof filled, "%.*s%.*s%s", before, pattern, length, name + before,
                 letter + 1);
        const long width = at[1] == 'd' ? 1 : strtol(at + 1, NULL, 10);
        if (yf_is_same_name(filled, name))
            return length == width || (length > width && name[before] != '0');
    }
    return false;
}

struct search {
    struct files *files;
    const char *series; /* the pattern that a file's own name must fit, if any */
};

static int add_found(void *user, const char *path)
{
    const struct search *search = user;
    yf_file_facts file;
    if ((!search->series || is_in_series(search->series, yf_own_name(path))) &&
        yf_path_facts(path, &file) == 0)
        add_file(search->files, &file);
    return 0;
}

static int add_picture(void *search, const char *path)
{
    const char *dot = strrchr(yf_own_name(path), '.');
    char word[16];
    snprintf(word, sizeof word, ",%.12s,", dot ? dot + 1 : "");
    for (char *letter = word; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return strstr("," YF_PICTURE_EXTENSIONS ",", word) ? add_found(search, path) : 0;
}

/* The reader takes only a star as a wildcard, unless an option makes the name a glob with classes
 * and braces. So what matches in either way counts. */
static void add_matches(struct files *files, const char *name)
{
    char stars[3 * YF_LONGEST_PATH] = "";
    size_t length = 0;
    for (const char *at = name; *at && length + 4 < sizeof stars; at++)
        length += (size_t)snprintf(stars + length, 4, strchr("?[", *at) ? "[%c]" : "%c", *at);
    struct search search = {files};
    files->is_incomplete |= yf_match_files(name, true, add_found, &search) == -ENOMEM ||
                            yf_match_files(stars, false, add_found, &search) == -ENOMEM;
}

/* Those that exist. "-" stands for whatever is behind `stream`. The caller frees `each`. */
static struct files files_named(const char *name, yf_standard_stream stream)
{
    struct files files = {0};
    yf_file_facts file;
    if (!name)
        return files;
    const bool is_input = stream == YF_STANDARD_INPUT;
    if (is_input && !strncmp(name, "file:", 5) && !yf_path_exists(name))
        name += 5;
    const bool exists =
        (is_pipe_name(name) ? yf_descriptor_facts(yf_standard_descriptor(stream), &file)
                            : yf_path_facts(name, &file)) == 0;
    if (exists)
        add_file(&files, &file);
    if (strchr(yf_own_name(name), '%') && !(exists && is_input))
        yf_list_files(folder_of(name, (char[YF_LONGEST_PATH]){0}), add_found,
                      &(struct search){&files, yf_own_name(name)});
    if (is_input && exists && file.kind == YF_FOLDER)
        yf_list_files(name, add_picture, &(struct search){&files});
    if (is_input && !exists && strpbrk(name, "*?[{"))
        add_matches(&files, name);
    if (files.count)
        qsort(files.each, files.count, sizeof *files.each, by_identity);
    return files;
}

/* `written` are the files of `option`, and `name` is what `role` is called. */
static int check_apart(const struct files *written, const char *option, const char *role,
                       const char *name, yf_standard_stream stream)
{
    const struct files other = files_named(written->count ? name : NULL, stream);
    bool is_shared = false;
    for (size_t i = 0; written->each && i < other.count && !is_shared; i++)
        is_shared = bsearch(&other.each[i], written->each, written->count, sizeof *other.each,
                            by_identity) != NULL;
    free(other.each);
    if (is_shared)
        return wrong_usage("%s would write over %s '%s'; choose another name", option, role, name);
    return written->is_incomplete || other.is_incomplete ? failure("out of memory") : 0;
}

static int check_output(const struct request *request, const char *option, const char *name,
                        const char *other_output)
{
    const struct files written = files_named(name, YF_STANDARD_OUTPUT);
    int status = check_apart(&written, option, "the output", other_output, YF_STANDARD_OUTPUT);
    if (!status)
        status = check_apart(&written, option, "the list", list_name(request), YF_STANDARD_INPUT);
    if (!status)
        status = check_apart(&written, option, "the map", request->map_name, YF_STANDARD_INPUT);
    for (int i = 0; !status && i < request->input_count; i++)
        status =
            check_apart(&written, option, "the input", request->input_names[i], YF_STANDARD_INPUT);
    free(written.each);
    return status;
}

/* For names that may have no file yet. */
static bool is_same_place(const char *first, const char *second)
{
    char folder[YF_LONGEST_PATH];
    yf_file_facts a, b;
    return yf_is_same_name(yf_own_name(first), yf_own_name(second)) &&
           !yf_path_facts(folder_of(first, folder), &a) &&
           !yf_path_facts(folder_of(second, folder), &b) && yf_is_same_file(&a, &b);
}

int check_files(const struct request *request)
{
    const char *output = request->output, *metadata = request->metadata;
    int pipes = is_pipe_name(list_name(request));
    for (int i = 0; i < request->input_count; i++)
        pipes += is_pipe_name(request->input_names[i]);
    if (pipes > 1)
        return wrong_usage("only one input can be -, the standard input");
    if (is_pipe_name(output) && yf_is_terminal(YF_STANDARD_OUTPUT))
        return wrong_usage("-o - writes frames to standard output, which is a terminal");
    if (metadata && is_same_place(metadata, output))
        return wrong_usage("--metadata and -o are both '%s'", YF_QUOTE(output));
    const int status = check_output(request, "-o", output, NULL);
    return status ? status : check_output(request, "--metadata", metadata, output);
}
