/* The file of --metadata: a line of JSON for each frame that is written. */
#ifndef CLI_METADATA_H
#define CLI_METADATA_H

#include <limits.h>
#include <stdio.h>

#include "items.h"

struct metadata {
    FILE *file;
    const char *name;
    bool is_staged; /* it is at `temporary` until it is moved to `path` */
    char path[PATH_MAX], temporary[PATH_MAX + 64];
};

/* These return 0, or an exit status after printing why. `item` may be NULL. */
int open_metadata(struct metadata *metadata, const char *name);
int write_metadata(struct metadata *metadata, const yf_frame *frame, const yf_job *job,
                   const struct item *item);

/* Completes the file, and then gives it its name. They do nothing to one that was not opened. */
int end_metadata(struct metadata *metadata);
int name_metadata(struct metadata *metadata);

/* Removes what was not named. */
void close_metadata(struct metadata *metadata);

#endif
