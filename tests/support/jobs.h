/* Runs jobs whose images lie in the blocks of memory.h, and judges them. */
#ifndef TESTS_JOBS_H
#define TESTS_JOBS_H

#include "harness.h"
#include "images.h"
#include "reference/compare.h"

/* Copies of jobs with lent images. The caller frees them. */
yf_job *lend_jobs(const yf_job *jobs, size_t count);

/* The same for any context. On OpenCL, images go by their handles if they name their memory, or
 * if the context is not the one that knows their addresses. */
yf_job *lend_jobs_to(const yf_context *on, const yf_job *jobs, size_t count);

/* Takes the images back. Fails the test if anything but the destinations' rows was written. */
void collect_jobs(const yf_job *jobs, size_t count);

/* Lends, converts in one call, and collects. */
void run_jobs(yf_context *on, const yf_job *jobs, size_t count);

/* Fails the test unless jobs that have run agree with the reference. */
void assert_right(const yf_job *jobs, size_t count);

/* Runs on the program's device, and asserts that the results are right. */
void check_jobs(const yf_job *jobs, size_t count);

/* The same for one job. Returns its destination. */
yf_image convert(yf_job job);

/* What yf_explain says. Valid until the next call. */
const char *explain(const yf_job *job);

/* Whether the program's device is a GPU that resizes on matrix units. */
bool has_matrix_units(void);

/* Prints every field that is set. */
void print_job(const yf_job *job);

#endif
