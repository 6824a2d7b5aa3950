#include "files.h"

#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "array.h"
#include "messages.h"

static const char DIGITS[] = "0123456789";

struct file {
    dev_t device;
    ino_t inode;
};

/* In the order of `by_identity`. */
struct files {
    struct file *each;
    size_t count;
    bool is_incomplete; /* for lack of memory */
};

bool is_pipe_name(const char *name) { return name && !strcmp(name, "-"); }

static const char *own_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *folder_of(const char *path, char folder[PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%.*s.", (int)(own_name(path) - path), path);
    return folder;
}

static int by_identity(const void *first, const void *second)
{
    const struct file *a = first, *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

/* A terminal, a socket or /dev/null can be read and written at once. */
static void add_file(struct files *files, const struct stat *file)
{
    if (!S_ISREG(file->st_mode) && !S_ISFIFO(file->st_mode) && !S_ISBLK(file->st_mode))
        return;
    struct file *each = grown_by_one(files->each, files->count, sizeof *each);
    files->is_incomplete |= !each;
    if (each) {
        files->each = each;
        each[files->count++] = (struct file){file->st_dev, file->st_ino};
    }
}

/* Whether some number in place of a %d, %3d or %03d of `pattern` gives `name`. */
static bool is_in_series(const char *pattern, const char *name)
{
    for (; *pattern && *name; pattern++, name++) {
        const char *letter = pattern + 1 + strspn(pattern + 1, DIGITS);
        const long length = (long)strlen(name) - (long)strlen(letter) + 1;
        if (*pattern == '%' && *letter == 'd' && length > 0 &&
            length <= (long)strspn(name, DIGITS) && !strcmp(name + length, letter + 1)) {
            const long width = pattern[1] == 'd' ? 1 : strtol(pattern + 1, NULL, 10);
            return length == width || (length > width && *name != '0');
        }
        if (*pattern != *name)
            break;
    }
    return false;
}

static void add_series(struct files *files, const char *pattern)
{
    DIR *folder = opendir(folder_of(pattern, (char[PATH_MAX]){0}));
    if (!folder)
        return;
    struct stat file;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_in_series(own_name(pattern), entry->d_name) &&
            !fstatat(dirfd(folder), entry->d_name, &file, 0))
            add_file(files, &file);
    closedir(folder);
}

static void add_matches(struct files *files, const char *pattern)
{
    glob_t matches = {0};
    files->is_incomplete |= glob(pattern, GLOB_NOSORT, NULL, &matches) == GLOB_NOSPACE;
    struct stat file;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        if (!stat(matches.gl_pathv[i], &file))
            add_file(files, &file);
    globfree(&matches);
}

/* Those that exist. "-" stands for whatever is behind `descriptor`. The caller frees `each`. */
static struct files files_named(const char *name, int descriptor)
{
    struct files files = {0};
    struct stat file;
    if (!name)
        return files;
    const bool is_input = descriptor == STDIN_FILENO;
    if (is_input && !strncmp(name, "file:", 5) && stat(name, &file) != 0)
        name += 5;
    const bool exists = (is_pipe_name(name) ? fstat(descriptor, &file) : stat(name, &file)) == 0;
    if (exists)
        add_file(&files, &file);
    if (strchr(own_name(name), '%') && !(exists && is_input))
        add_series(&files, name);
    if (is_input && !exists && strpbrk(name, "*?["))
        add_matches(&files, name);
    if (files.count)
        qsort(files.each, files.count, sizeof *files.each, by_identity);
    return files;
}

/* `written` are the files of `option`, and `name` is what `role` is called. */
static int check_apart(const struct files *written, const char *option, const char *role,
                       const char *name, int descriptor)
{
    const struct files other = files_named(written->count ? name : NULL, descriptor);
    bool is_shared = false;
    for (size_t i = 0; i < other.count && !is_shared; i++)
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
    const struct files written = files_named(name, STDOUT_FILENO);
    int status = check_apart(&written, option, "the output", other_output, STDOUT_FILENO);
    if (!status)
        status = check_apart(&written, option, "the list", list_name(request), STDIN_FILENO);
    for (int i = 0; !status && i < request->input_count; i++)
        status = check_apart(&written, option, "the input", request->input_names[i], STDIN_FILENO);
    free(written.each);
    return status;
}

/* For names that may have no file yet. */
static bool is_same_place(const char *first, const char *second)
{
    char folder[PATH_MAX];
    struct stat a, b;
    return !strcmp(own_name(first), own_name(second)) && !stat(folder_of(first, folder), &a) &&
           !stat(folder_of(second, folder), &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int check_files(const struct request *request)
{
    const char *output = request->output, *metadata = request->metadata;
    int pipes = is_pipe_name(list_name(request));
    for (int i = 0; i < request->input_count; i++)
        pipes += is_pipe_name(request->input_names[i]);
    if (pipes > 1)
        return wrong_usage("only one input can be -, the standard input");
    if (is_pipe_name(output) && isatty(STDOUT_FILENO))
        return wrong_usage("-o - writes frames to standard output, which is a terminal");
    if (metadata && is_same_place(metadata, output))
        return wrong_usage("--metadata and -o are both '%s'", output);
    const int status = check_output(request, "-o", output, NULL);
    return status ? status : check_output(request, "--metadata", metadata, output);
}
