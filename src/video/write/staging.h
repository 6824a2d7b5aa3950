/* When an output's files get their names, and whether they replace others.
 *
 * A recording's files are named as soon as they hold a frame, and stay whatever happens. Any other
 * output is all or nothing: a failure takes away what it has made, and no file is replaced before
 * the whole is complete. */
#ifndef YF_VIDEO_STAGING_H
#define YF_VIDEO_STAGING_H

#include "video/write/file.h"

/* Set the first three fields. */
typedef struct yf_staging {
    const yf_output *output;
    bool is_recording;
    bool is_prompt; /* it is kept playable, since it is a recording or may yet become one */

    yf_file main; /* has the output's own name; a series has none */
    yf_file text; /* see yf_writer_add_text */

    /* The series of pictures or segments. A journal lists the members that were made, and holds
     * those that wait to replace a file, so a series of any length takes no memory. */
    int64_t members;
    char *last_member;
    yf_file journal;
    char *first_clash;
    bool is_committed;
} yf_staging;

/* Opens `main`, `text` or a member. */
yf_status staging_open(const yf_staging *staging, yf_file *file, const char *name, yf_error *error);

/* Flushes a file that holds a frame, and names it if it is a recording's. */
yf_status staging_show(yf_staging *staging, yf_file *file, yf_error *error);

/* Ends a member of the series, which the caller then closes. */
yf_status staging_add(yf_staging *staging, yf_file *member, yf_error *error);

/* Ends every file, and then gives each its name. With CLASH_YIELD it fails, and names none, if any
 * name is taken. Errors name their file. */
yf_status staging_commit(yf_staging *staging, yf_clash clash, yf_error *error);

void staging_close(yf_staging *staging);

#endif
