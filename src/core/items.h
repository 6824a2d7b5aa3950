/* yf_convert_items. A GPU reads the values that lie in its memory by itself. Values in host
 * memory are turned into one job for each slot. */
#ifndef YF_CORE_ITEMS_H
#define YF_CORE_ITEMS_H

#include "core/context.h"

/* yf_convert_items, with everything that a yf_call can carry. */
yf_status yf_call_items(yf_context *context, const yf_job *job, size_t job_size,
                        const yf_items *items, size_t items_size, const yf_call *call);

#endif
