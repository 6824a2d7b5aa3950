/* yf_convert and yf_prepare: check the jobs, plan them and run them. */
#ifndef YF_CORE_CONVERT_H
#define YF_CORE_CONVERT_H

#include "core/context.h"

/* yf_convert, with everything that a yf_call can carry. */
yf_status yf_call_jobs(yf_context *context, const yf_job *jobs, size_t count, size_t job_size,
                       const yf_call *call);

/* Checks and plans all the jobs into `work`, and runs them only if every one is valid. */
yf_status yf_run_jobs(yf_context *context, yf_work *work, const yf_jobs *jobs, const yf_call *call);

#endif
