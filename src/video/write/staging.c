#include "video/write/staging.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <libavutil/random_seed.h>

bool is_written_in_place(const char *name)
{
    struct stat status;
    return !strcmp(name, "-") ||
           (stat(name, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Finds %d, %3d, %03d or %010d in the file's own name. Any other % is a letter like the rest, as
 * in "100%.png", "50%done.png" and "a%20d.png". */
static void find_number(yf_staging *staging)
{
    const char *name = staging->name;
    for (const char *at = name + folder_length(name); (at = strchr(at, '%')); at++) {
        const char *end = at + 1;
        int width = 0;
        for (int digits = *end == '0' ? 3 : 1; digits && isdigit((unsigned char)*end); digits--)
            width = 10 * width + *end++ - '0';
        if (end[0] == 'd' && !isalpha((unsigned char)end[1])) {
            staging->number_at = (int)(at - name);
            staging->number_length = (int)(end + 1 - at);
            staging->number_width = width;
            return;
        }
    }
}

/* What the temporary names beside `path` begin with. */
static char *temporary_stem(const yf_staging *staging, const char *path)
{
    return av_asprintf("%.*s.yuvfuse-%" PRIx64 "-", folder_length(path), path, staging->token);
}

yf_status staging_init(yf_staging *staging, const char *name, bool may_be_series, yf_error *error)
{
    *staging = (yf_staging){.name = av_strdup(name), .is_in_place = is_written_in_place(name)};
    if (!staging->name)
        return out_of_memory(error);
    staging->token = (uint64_t)getpid() << 32 | av_get_random_seed();
    if (may_be_series && !staging->is_in_place)
        find_number(staging);
    char *resolved = staging->number_length ? NULL : realpath(name, NULL);
    staging->stem = temporary_stem(staging, resolved ? resolved : name);
    free(resolved);
    return staging->stem ? YF_OK : out_of_memory(error);
}

typedef struct yf_paths {
    char *final, *temporary;
} yf_paths;

/* A link is followed, so that the file is replaced and not the link. Both paths are in one
 * folder, or the rename would not be atomic. */
static yf_paths paths_of(const yf_staging *staging, int64_t number)
{
    const char *name = staging->name;
    char *named =
        !staging->number_length
            ? av_strdup(name)
            : av_asprintf("%.*s%0*" PRId64 "%s", staging->number_at, name, staging->number_width,
                          number, name + staging->number_at + staging->number_length);
    char *resolved = named ? realpath(named, NULL) : NULL;
    yf_paths paths = {av_strdup(resolved ? resolved : named)};
    char *stem = paths.final ? temporary_stem(staging, paths.final) : NULL;
    paths.temporary = stem ? av_asprintf("%s%" PRId64 ".tmp", stem, number) : NULL;
    av_free(stem);
    free(resolved);
    av_free(named);
    return paths;
}

static void free_paths(yf_paths *paths)
{
    av_free(paths->final);
    av_free(paths->temporary);
}

/* A file that is replaced keeps its permissions, and one that is read-only is not replaced. */
static int create_temporary(const yf_paths *paths)
{
    if (!paths->temporary)
        return AVERROR(ENOMEM);
    struct stat old;
    const bool exists = stat(paths->final, &old) == 0;
    if (!exists && errno != ENOENT)
        return AVERROR(errno);
    if (exists && !S_ISREG(old.st_mode))
        return AVERROR(S_ISDIR(old.st_mode) ? EISDIR : EEXIST);
    if (exists && access(paths->final, W_OK) != 0)
        return AVERROR(errno);
    const int file = open(paths->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return AVERROR(errno);
    if (exists)
        fchmod(file, old.st_mode & 0777);
    close(file);
    return 0;
}

yf_status staging_flush(yf_staging *staging, yf_error *error)
{
    avio_flush(staging->io);
    struct pollfd out = {STDOUT_FILENO}; /* an array for a pipe is not written until its end */
    if (!avio_tell(staging->io) && !strcmp(staging->name, "-") && poll(&out, 1, 0) > 0)
        return check_av(AVERROR(EPIPE), "write it", error);
    return check_av(staging->io->error, "write it", error);
}

static yf_status end_file(yf_staging *staging, yf_error *error)
{
    av_freep(&staging->url);
    if (!staging->io)
        return YF_OK;
    TRY(staging_flush(staging, error));
    return check_av(avio_closep(&staging->io), "write it", error);
}

yf_status staging_next(yf_staging *staging, yf_error *error)
{
    TRY(end_file(staging, error));
    if (staging->is_in_place) {
        const bool is_stdout = !strcmp(staging->name, "-");
        staging->url = is_stdout ? av_strdup("pipe:1") : av_asprintf("file:%s", staging->name);
    } else {
        yf_paths paths = paths_of(staging, staging->opened);
        const int result = create_temporary(&paths);
        if (result >= 0) {
            staging->opened++;
            staging->url = av_asprintf("file:%s", paths.temporary);
        }
        free_paths(&paths);
        TRY(check_av(result, "create it", error));
    }
    if (!staging->url)
        return out_of_memory(error);
    return check_av(avio_open(&staging->io, staging->url, AVIO_FLAG_WRITE), "open it", error);
}

yf_status staging_commit(yf_staging *staging, yf_error *error)
{
    TRY(end_file(staging, error));
    for (; staging->committed < staging->opened; staging->committed++) {
        yf_paths paths = paths_of(staging, staging->committed);
        const bool is_renamed = paths.temporary && rename(paths.temporary, paths.final) == 0;
        const int result = is_renamed ? 0 : AVERROR(errno);
        free_paths(&paths);
        TRY(check_av(result, "give it its name", error));
    }
    return YF_OK;
}

void staging_discard(const yf_staging *staging)
{
    char path[PATH_MAX];
    /* The one after the last may just be coming into being. */
    for (int64_t number = staging->opened; number >= 0 && !staging->is_in_place; number--) {
        char ending[32] = {[27] = '.', 't', 'm', 'p'}, *digits = ending + 27;
        int64_t left = number;
        do /* by hand, since printf is not safe in a signal handler */
            *--digits = (char)('0' + left % 10);
        while (left /= 10);
        av_strlcpy(path, staging->stem, sizeof path);
        if (av_strlcat(path, digits, sizeof path) < sizeof path)
            unlink(path);
    }
}

void staging_close(yf_staging *staging)
{
    avio_closep(&staging->io);
    for (int64_t number = staging->committed; number < staging->opened; number++) {
        yf_paths paths = paths_of(staging, number);
        if (paths.temporary)
            unlink(paths.temporary);
        free_paths(&paths);
    }
    av_freep(&staging->url);
    av_freep(&staging->stem);
    av_freep(&staging->name);
}
