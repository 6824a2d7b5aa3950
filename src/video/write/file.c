#include "video/write/file.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/avstring.h>
#include <libavutil/random_seed.h>

static const char scheme[] = "file:";

bool is_written_in_place(const char *name)
{
    struct stat status;
    return !strcmp(name, "-") ||
           (stat(name, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool name_is_taken(const char *name) { return lstat(name, &(struct stat){0}) == 0; }

const char *own_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *extension_dot(const char *path)
{
    const char *dot = strrchr(own_name(path), '.');
    return dot ? dot : path + strlen(path);
}

static int folder_length(const char *path) { return (int)(own_name(path) - path); }

static char *folder_of(const char *path) { return av_asprintf("%.*s.", folder_length(path), path); }

/* A name that nothing has, in the folder of `path`, since a rename is atomic only there. */
static char *spare_url(const char *path)
{
    return av_asprintf("%s%.*syuvfuse-%x-%08x.part", scheme, folder_length(path), path,
                       (unsigned)getpid(), av_get_random_seed());
}

/* ---- Opening ---- */

static int check_target(const char *target, bool may_replace)
{
    struct stat old;
    if (stat(target, &old) != 0)
        return errno == ENOENT ? 0 : AVERROR(errno);
    if (S_ISDIR(old.st_mode))
        return AVERROR(EISDIR);
    return may_replace && access(target, W_OK) != 0 ? AVERROR(errno) : 0;
}

/* Leaves the file without a URL where the file system has no nameless files, as with NFS and FAT,
 * or where there is no /proc to reach one by. */
static int create_nameless(yf_file *file)
{
    char *folder = folder_of(file->target);
    if (!folder)
        return AVERROR(ENOMEM);
    file->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    av_free(folder);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file->descriptor);
    file->is_nameless = file->descriptor >= 0 && access(path, W_OK) == 0;
    if (!file->is_nameless && file->descriptor >= 0)
        close(file->descriptor);
    file->url = file->is_nameless ? av_asprintf("%s%s", scheme, path) : NULL;
    return file->is_nameless && !file->url ? AVERROR(ENOMEM) : 0;
}

/* Makes an empty file, unless the name is taken. */
static int claim(const char *path)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return descriptor < 0 || close(descriptor) != 0 ? AVERROR(errno) : 0;
}

/* The target holds in any working directory. */
static int find_target(yf_file *file, bool may_replace)
{
    char *linked = may_replace ? realpath(file->name, NULL) : NULL;
    char *folder = folder_of(file->name), *resolved = folder ? realpath(folder, NULL) : NULL;
    const int cause = folder ? errno : ENOMEM;
    if (resolved)
        file->target =
            linked ? av_strdup(linked) : av_asprintf("%s/%s", resolved, own_name(file->name));
    const int result = file->target ? 0 : AVERROR(resolved ? ENOMEM : cause);
    free(resolved);
    av_free(folder);
    free(linked);
    return result;
}

static int create(yf_file *file, bool may_replace)
{
    int result = find_target(file, may_replace);
    if (!file->target || (result = check_target(file->target, may_replace)) < 0 ||
        (result = create_nameless(file)) < 0 || file->url)
        return result;
    file->url = spare_url(file->target);
    result = file->url ? claim(file->url + strlen(scheme)) : AVERROR(ENOMEM);
    if (result < 0)
        av_freep(&file->url);
    return result;
}

yf_status file_open(yf_file *file, const char *name, bool may_replace, yf_error *error)
{
    *file = (yf_file){av_strdup(name), .is_named = is_written_in_place(name)};
    if (!file->name)
        return out_of_memory(error);
    if (!file->is_named)
        TRY(check_av(create(file, may_replace), "create it", error));
    else
        file->url = !strcmp(name, "-") ? av_strdup("pipe:1") : av_asprintf("%s%s", scheme, name);
    if (!file->url)
        return out_of_memory(error);
    return check_av(avio_open(&file->io, file->url, AVIO_FLAG_WRITE), "open it", error);
}

/* ---- Writing ---- */

yf_status file_flush(yf_file *file, yf_error *error)
{
    if (!file->io)
        return YF_OK;
    avio_flush(file->io);
    struct pollfd out = {STDOUT_FILENO}; /* an array for a pipe is not written until its end */
    if (!avio_tell(file->io) && !strcmp(file->name, "-") && poll(&out, 1, 0) > 0)
        return check_av(AVERROR(EPIPE), "write it", error);
    return check_av(file->io->error, "write it", error);
}

yf_status file_end(yf_file *file, yf_error *error)
{
    TRY(file_flush(file, error));
    return check_av(avio_closep(&file->io), "write it", error);
}

/* ---- Naming ---- */

/* Fails with EEXIST if the name is taken, even by another process at the same moment. */
static int take_free_name(const yf_file *file, const char *name)
{
    const char *path = file->url + strlen(scheme);
    if (file->is_nameless)
        return linkat(AT_FDCWD, path, AT_FDCWD, name, AT_SYMLINK_FOLLOW) ? AVERROR(errno) : 0;
    int result = claim(name);
    if (result >= 0 && rename(path, name) != 0) {
        result = AVERROR(errno);
        unlink(name);
    }
    return result;
}

/* A file that is replaced keeps its permissions. Only a file that has a name can be renamed. */
static int replace_target(const yf_file *file)
{
    const char *path = file->url + strlen(scheme);
    struct stat old;
    if (stat(file->target, &old) == 0)
        chmod(path, old.st_mode & 0777);
    if (!file->is_nameless)
        return rename(path, file->target) ? AVERROR(errno) : 0;
    char *spare = spare_url(file->target);
    int result = spare ? take_free_name(file, spare + strlen(scheme)) : AVERROR(ENOMEM);
    if (result >= 0 && rename(spare + strlen(scheme), file->target) != 0) {
        result = AVERROR(errno);
        unlink(spare + strlen(scheme));
    }
    av_free(spare);
    return result;
}

static char *with_number(const char *path, int number)
{
    const char *dot = extension_dot(path);
    return av_asprintf("%.*s-%d%s", (int)(dot - path), path, number, dot);
}

/* The new name lies beside the target, which a link may have put in another folder. */
static int take_numbered_name(yf_file *file)
{
    struct stat named, target;
    const bool is_target = !lstat(file->name, &named) && !lstat(file->target, &target) &&
                           named.st_dev == target.st_dev && named.st_ino == target.st_ino;
    int result = AVERROR(EEXIST);
    for (int number = 1; result == AVERROR(EEXIST); number++) {
        char *path = with_number(file->target, number);
        char *name = with_number(is_target ? file->name : file->target, number);
        result = path && name ? take_free_name(file, path) : AVERROR(ENOMEM);
        if (result >= 0) {
            file->taken_name = file->name;
            file->name = name;
        } else {
            av_free(name);
        }
        av_free(path);
    }
    return result;
}

yf_status file_name(yf_file *file, yf_clash clash, yf_error *error)
{
    if (file->is_named || !file->url)
        return YF_OK;
    int result = take_free_name(file, file->target);
    if (result == AVERROR(EEXIST) && clash == CLASH_YIELD)
        return YF_OK;
    if (result == AVERROR(EEXIST))
        result = clash == CLASH_REPLACE ? replace_target(file) : take_numbered_name(file);
    file->is_named = result >= 0;
    return check_av(result, "give it its name", error);
}

void file_close(yf_file *file)
{
    avio_closep(&file->io);
    if (file->is_nameless)
        close(file->descriptor);
    else if (file->url && !file->is_named)
        unlink(file->url + strlen(scheme));
    av_free(file->name);
    av_free(file->taken_name);
    av_free(file->target);
    av_free(file->url);
    *file = (yf_file){0};
}
