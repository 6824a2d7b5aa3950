/* The file of --metadata: a line of JSON for each frame that is written. */
#ifndef CLI_METADATA_H
#define CLI_METADATA_H

#include <yuvfuse/video.h>

#include "items.h"

/* Adds the line to the writer's text. Returns 0, or an exit status after printing why. `item` may
 * be NULL. */
int write_metadata(yf_writer *writer, const yf_frame *frame, const yf_job *job,
                   const struct item *item);

#endif
