#include "video/write/staging.h"

#include <string.h>

#include "video/write/descriptor_io.h"
#include "video/write/kind.h"

/* An entry of the journal is a name, a size, and that many bytes. */
enum { ALREADY_NAMED = -1 }; /* in place of a size */

yf_status staging_open(const yf_staging *staging, yf_file *file, const char *name, yf_error *error)
{
    return file_open(file, name, !staging->is_recording || staging->output->overwrites, error);
}

static yf_status name_and_tell(const yf_staging *staging, yf_file *file, yf_clash clash,
                               yf_error *error)
{
    if (file->is_named)
        return YF_OK;
    TRY(file_name(file, clash, error));
    if (file->taken_name)
        tell_of_file(staging->output, YF_NOTICE_RENAMED, file->taken_name,
                     "it exists and stays as it is, so this goes to %s", file->name);
    return YF_OK;
}

yf_status staging_show(yf_staging *staging, yf_file *file, yf_error *error)
{
    TRY(file_flush(file, error));
    const yf_clash clash = staging->output->overwrites ? CLASH_REPLACE : CLASH_RENAME;
    return staging->is_recording ? name_and_tell(staging, file, clash, error) : YF_OK;
}

/* ---- The journal ---- */

static int copy_bytes(AVIOContext *from, AVIOContext *to, int64_t count)
{
    uint8_t block[1 << 14];
    for (int got; count > 0; count -= got) {
        got = avio_read(from, block, (int)FFMIN(count, (int64_t)sizeof block));
        if (got <= 0)
            return got ? got : AVERROR_EOF;
        avio_write(to, block, got);
    }
    return 0;
}

static yf_status add_entry(yf_staging *staging, const yf_file *member, yf_error *error)
{
    yf_file *journal = &staging->journal;
    if (!journal->name)
        TRY(file_open(journal, member->name, false, error));
    AVIOContext *bytes = NULL;
    if (!member->is_named)
        TRY(check_av(file_read_back(member, &bytes), "read it back", error));
    const int64_t size = bytes ? avio_size(bytes) : ALREADY_NAMED;
    avio_put_str(journal->io, bytes ? member->name : member->target);
    avio_wl64(journal->io, (uint64_t)size);
    const int result = bytes && size < 0 ? (int)size : copy_bytes(bytes, journal->io, size);
    close_any_io(&bytes);
    TRY(check_av(result, "read it back", error));
    return file_flush(journal, error);
}

/* False at the end, and for an entry that was cut short. */
static bool next_entry(AVIOContext *journal, char name[YF_LONGEST_PATH], int64_t *size)
{
    avio_get_str(journal, YF_LONGEST_PATH, name, YF_LONGEST_PATH);
    *size = (int64_t)avio_rl64(journal);
    return !avio_feof(journal);
}

static yf_status note_member(yf_staging *staging, yf_file *member, yf_error *error)
{
    TRY(file_name(member, CLASH_YIELD, error));
    yf_status status = add_entry(staging, member, error);
    if (status != YF_OK && member->is_named)
        yf_remove_file(member->target);
    if (status == YF_OK && !member->is_named && !staging->first_clash &&
        !(staging->first_clash = av_strdup(member->name)))
        status = out_of_memory(error);
    return status;
}

yf_status staging_add(yf_staging *staging, yf_file *member, yf_error *error)
{
    TRY(file_end(member, error));
    if (staging->is_recording || member->is_named)
        TRY(staging_show(staging, member, error));
    else
        TRY(note_member(staging, member, error));
    staging->members++;
    av_free(staging->last_member);
    staging->last_member = av_strdup(member->name);
    return staging->last_member ? YF_OK : out_of_memory(error);
}

static yf_status restore_member(const yf_staging *staging, AVIOContext *journal, const char *name,
                                int64_t size, yf_clash clash, yf_error *error)
{
    yf_file member;
    yf_status status = staging_open(staging, &member, name, error);
    status = status ? status : check_av(copy_bytes(journal, member.io, size), "write it", error);
    status = status ? status : file_end(&member, error);
    status = status ? status : name_and_tell(staging, &member, clash, error);
    blame(status, member.name ? member.name : name, error);
    file_close(&member);
    return status;
}

static yf_status name_waiting_members(yf_staging *staging, yf_clash clash, yf_error *error)
{
    AVIOContext *journal = NULL;
    yf_status status =
        blame(check_av(file_read_back(&staging->journal, &journal), "write it", error),
              staging->first_clash, error);
    char name[YF_LONGEST_PATH];
    for (int64_t size; status == YF_OK && next_entry(journal, name, &size);)
        if (size != ALREADY_NAMED)
            status = restore_member(staging, journal, name, size, clash, error);
    close_any_io(&journal);
    return status;
}

static void remove_new_members(const yf_staging *staging)
{
    AVIOContext *journal = NULL;
    if (file_read_back(&staging->journal, &journal) < 0)
        return;
    char name[YF_LONGEST_PATH];
    for (int64_t size; next_entry(journal, name, &size);) {
        if (size == ALREADY_NAMED)
            yf_remove_file(name);
        else if (avio_skip(journal, size) < 0)
            break;
    }
    close_any_io(&journal);
}

/* ---- The end ---- */

yf_status staging_commit(yf_staging *staging, yf_clash clash, yf_error *error)
{
    yf_file *const files[] = {&staging->main, &staging->text};
    const char *taken = staging->first_clash;
    for (int i = 0; i < 2; i++) {
        if (!files[i]->name)
            continue;
        TRY(blame(file_end(files[i], error), label_of(files[i]->name), error));
        if (!taken && !files[i]->is_named && name_is_taken(files[i]->target))
            taken = files[i]->name;
    }
    if (taken && clash == CLASH_YIELD) {
        set_error(error, YF_ERROR_IO, "it exists, and an incomplete result does not replace it");
        set_system_error(error, AVERROR(EEXIST));
        return blame(YF_ERROR_IO, taken, error);
    }
    clash = clash == CLASH_YIELD ? CLASH_RENAME : clash; /* for a file that has just appeared */
    if (staging->first_clash)
        TRY(name_waiting_members(staging, clash, error));
    for (int i = 0; i < 2; i++) {
        const yf_status status = name_and_tell(staging, files[i], clash, error);
        TRY(blame(status, files[i]->name, error));
    }
    staging->is_committed = true;
    return YF_OK;
}

void staging_close(yf_staging *staging)
{
    if (!staging->is_committed)
        remove_new_members(staging);
    file_close(&staging->journal);
    file_close(&staging->main);
    file_close(&staging->text);
    av_freep(&staging->last_member);
    av_freep(&staging->first_clash);
}
