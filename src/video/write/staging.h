/* Files that get their names only once they are complete. */
#ifndef YF_VIDEO_STAGING_H
#define YF_VIDEO_STAGING_H

#include <libavformat/avio.h>

#include "video/common.h"

/* One file, or a numbered series of them. Temporary names follow from `token` and the number, so
 * a series of any length takes no memory. */
typedef struct yf_staging {
    char *name;
    int number_at, number_length; /* of "%03d" in `name`; the length is 0 if there is none */
    int number_width;
    bool is_in_place;
    uint64_t token;
    char *stem; /* of the temporary names, but for those of a series that are links */
    _Atomic int64_t opened;
    int64_t committed;
    AVIOContext *io; /* of the file that is open */
    char *url;       /* by which FFmpeg can open it again */
} yf_staging;

/* Whether it is standard output, a device or a FIFO, which cannot be replaced. */
bool is_written_in_place(const char *name);

/* Close it after a failure too. */
yf_status staging_init(yf_staging *staging, const char *name, bool may_be_series, yf_error *error);

/* Ends the file that is open, if any, and opens the next. */
yf_status staging_next(yf_staging *staging, yf_error *error);

/* Hands what has been written to the system, and reports any failure so far. */
yf_status staging_flush(yf_staging *staging, yf_error *error);

/* Ends the file that is open, and gives every file its name. */
yf_status staging_commit(yf_staging *staging, yf_error *error);

/* Removes the temporary files, and changes nothing else. Safe in a signal handler. */
void staging_discard(const yf_staging *staging);

/* Removes what was not committed. */
void staging_close(yf_staging *staging);

#endif
