/* Deinterlacing. A pass reads one field as a picture with half the rows and twice the pitch, at
 * positions that are moved to match, so that kernels need know nothing of it. */
#ifndef YF_PLAN_FIELDS_H
#define YF_PLAN_FIELDS_H

#include <yuvfuse/yuvfuse.h>

#include "plan/geometry.h"

/* The rows that a job reads: YF_ALL_ROWS, YF_EVEN_ROWS or YF_ODD_ROWS. `mixes_rows` says whether it
 * warps the source, or scales it across its rows. */
int32_t yf_rows_to_read(const yf_job *job, bool mixes_rows);

/* Confines a pass that is yet to be aimed to the even or the odd rows of the job's source. */
void yf_confine_to_field(const yf_job *job, int32_t rows, yf_pass *pass, yf_framing *framing);

#endif
