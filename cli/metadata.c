#include "metadata.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "files.h"
#include "json.h"
#include "messages.h"

static int fail(const struct metadata *metadata)
{
    return failure("%s: cannot write it: %s", metadata->name, strerror(errno));
}

/* As for the output: a link is followed, and a file that is replaced keeps its permissions. */
static FILE *open_temporary(struct metadata *metadata, const struct stat *existing)
{
    if (existing &&
        (access(metadata->name, W_OK) != 0 || !realpath(metadata->name, metadata->path)))
        return NULL;
    if (!existing)
        snprintf(metadata->path, sizeof metadata->path, "%s", metadata->name);
    const char *slash = strrchr(metadata->path, '/');
    snprintf(metadata->temporary, sizeof metadata->temporary, "%.*s.yuvfuse-%x-%lx.tmp",
             slash ? (int)(slash + 1 - metadata->path) : 0, metadata->path, (unsigned)getpid(),
             (unsigned long)time(NULL));
    FILE *file = fopen(metadata->temporary, "wx");
    metadata->is_staged = file != NULL;
    if (file && existing)
        fchmod(fileno(file), existing->st_mode & 0777);
    return file;
}

int open_metadata(struct metadata *metadata, const char *name)
{
    *metadata = (struct metadata){.name = is_pipe_name(name) ? "standard output" : name};
    struct stat existing;
    if (is_pipe_name(name))
        metadata->file = stdout;
    else if (stat(name, &existing) != 0)
        metadata->file = errno == ENOENT ? open_temporary(metadata, NULL) : NULL;
    else if (S_ISREG(existing.st_mode))
        metadata->file = open_temporary(metadata, &existing);
    else
        metadata->file = fopen(name, "w");
    return metadata->file ? 0 : fail(metadata);
}

static void write_rect(FILE *file, const char *key, yf_rect rect)
{
    if (rect.is_set)
        json_numbers(file, ", ", key, (double[]){rect.x, rect.y, rect.width, rect.height}, 4);
}

int write_metadata(struct metadata *metadata, const yf_frame *frame, const yf_job *job,
                   const struct item *item)
{
    FILE *file = metadata->file;
    json_number(file, "{", "input", frame->input);
    json_number(file, ", ", "frame", (double)frame->index);
    json_number(file, ", ", "time", frame->time);
    json_number(file, ", ", "duration", frame->duration);
    json_bool(file, ", ", "damaged", frame->is_damaged);
    if (item)
        json_number(file, ", ", "line", (double)item->line);

    yf_transform transform;
    const yf_rect nowhere = yf_make_rect(-1, -1, 1, 1); /* the crop of a bad item */
    if (!(item && !memcmp(&job->crop, &nowhere, sizeof nowhere)) &&
        yf_job_transform(job, &transform, NULL) == YF_OK) {
        json_numbers(file, ", ", "source_size",
                     (double[]){transform.src_width, transform.src_height}, 2);
        write_rect(file, "crop", transform.crop);
        write_rect(file, "placed", transform.placed);
        json_numbers(file, ", ", "to_output", transform.to_dst, 9);
        json_numbers(file, ", ", "to_source", transform.to_src, 9);
    }
    fputs("}\n", file);

    /* Whoever reads a pipe is waiting for this line. */
    return ferror(file) || (!metadata->is_staged && fflush(file)) ? fail(metadata) : 0;
}

static bool close_file(struct metadata *metadata)
{
    FILE *file = metadata->file;
    metadata->file = NULL;
    return !file || file == stdout || fclose(file) == 0;
}

int end_metadata(struct metadata *metadata) { return close_file(metadata) ? 0 : fail(metadata); }

int name_metadata(struct metadata *metadata)
{
    if (metadata->is_staged && rename(metadata->temporary, metadata->path) != 0)
        return fail(metadata);
    metadata->is_staged = false;
    return 0;
}

void close_metadata(struct metadata *metadata)
{
    close_file(metadata);
    if (metadata->is_staged)
        remove(metadata->temporary);
}
