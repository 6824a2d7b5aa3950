/* Finding out in which kind of memory an image lies, and whether a context can reach it. */
#ifndef YF_CORE_LOCATE_H
#define YF_CORE_LOCATE_H

#include "core/context.h"

/* Replaces YF_MEMORY_AUTO with the kind of memory that `address` is in, and rejects a kind that the
 * context cannot use. `name` is what an error calls the owner of the memory. */
yf_status yf_locate(const yf_context *context, uint64_t address, yf_memory *memory,
                    const char *name, yf_error *error);

/* Locates both images of a job. A back end whose memory has handles then resolves them. */
yf_status yf_locate_images(const yf_context *context, yf_job *job, yf_error *error);

#endif
