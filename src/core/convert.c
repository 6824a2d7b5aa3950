#include "core/convert.h"

#include "core/check.h"
#include "core/locate.h"
#include "core/staging.h"

static yf_status add_job(const yf_context *context, yf_work *work, const yf_jobs *jobs,
                         size_t index, bool *on_host, yf_error *error)
{
    yf_job job;
    YF_TRY(jobs->get(jobs, index, &job, error));
    YF_TRY(yf_locate_images(context, &job, error));
    YF_TRY(yf_work_add(work, &job, NULL, error));
    *on_host |= job.src.memory == YF_MEMORY_HOST || job.dst.memory == YF_MEMORY_HOST;
    return YF_OK;
}

yf_status yf_run_jobs(yf_context *context, yf_work *work, const yf_jobs *jobs, const yf_call *call)
{
    bool on_host = false;
    yf_work_clear(work);
    for (size_t i = 0; i < jobs->count; i++) {
        const yf_status status = add_job(context, work, jobs, i, &on_host, call->error);
        if (status != YF_OK) {
            yf_blame(call->error, jobs->noun, i);
            return status;
        }
    }
    if (on_host && context->backend->gpu)
        return yf_run_staged(context, work, jobs, call);
    return yf_run_work(context, work, call);
}

static yf_status get_from_array(const yf_jobs *jobs, size_t index, yf_job *job, yf_error *error)
{
    return yf_load_job(job, (const char *)jobs->source + index * jobs->size, jobs->size, error);
}

yf_status yf_call_jobs(yf_context *context, const yf_job *jobs, size_t count, size_t job_size,
                       const yf_call *call)
{
    if (count > YF_MAX_JOBS)
        return yf_reject(call->error, "count is %zu, but a call takes at most %d jobs", count,
                         YF_MAX_JOBS);
    if (count && !jobs)
        return yf_reject(call->error, "jobs is NULL, but count is %zu", count);
    yf_visit visit;
    YF_TRY(yf_enter(context, true, &visit, call->error));
    const yf_jobs array = {get_from_array, jobs, count, job_size, "job"};
    const yf_status status = yf_run_jobs(context, visit.work, &array, call);
    yf_leave(context, &visit);
    return status;
}

yf_status yf_convert_sized(yf_context *context, const yf_job *jobs, size_t count, size_t job_size,
                           void *stream, yf_error *error)
{
    return yf_call_jobs(context, jobs, count, job_size,
                        &(yf_call){.stream = stream, .error = error});
}

yf_status yf_prepare_sized(yf_context *context, const yf_job *jobs, size_t count, size_t job_size,
                           yf_error *error)
{
    return yf_call_jobs(context, jobs, count, job_size,
                        &(yf_call){.warm_up_only = true, .error = error});
}
