/* Host images on a GPU context. They are copied through one device buffer, and the jobs run in
 * as many rounds as it takes to fit them in it. */
#ifndef YF_CORE_STAGING_H
#define YF_CORE_STAGING_H

#include "core/context.h"

/* Runs checked jobs on a GPU, with their host images copied there and back, and waits for them. */
yf_status yf_run_staged(yf_context *context, yf_work *work, const yf_jobs *jobs,
                        const yf_call *call);

/* Changes a host image to describe its copy on the device, laid out from `address` on. Returns the
 * bytes that the copy takes. Any other image is left alone, and takes none. */
size_t yf_stage_layout(yf_image *image, uint64_t address);

#endif
