/* Jobs that between them need every variant of the GPU kernels. */
#ifndef TESTS_EMULATOR_SWEEP_H
#define TESTS_EMULATOR_SWEEP_H

#include "support/harness.h"

/* Calls `visit` with each job. Some are between formats that cannot be converted. It then draws
 * with each variant of the kernels that draw. */
void sweep_variants(void (*visit)(const yf_job *job));

/* Calls yf_prepare. A job that is refused as invalid is passed over; other errors fail the test. */
void prepare_if_valid(const yf_job *job);

#endif
