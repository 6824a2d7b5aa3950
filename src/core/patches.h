/* The rules of a destination with patches. */
#ifndef YF_CORE_PATCHES_H
#define YF_CORE_PATCHES_H

#include "core/error.h"
#include "core/image.h"
#include "plan/patches.h"

/* Checks job->patches, for a job whose dst is otherwise valid. */
yf_status yf_check_patches(const yf_job *job, yf_error *error);

/* A plane of a checked job's dst. With patches, that is one row that spans all its samples. */
yf_rows yf_dst_rows(const yf_job *job, int plane);

/* Whether three planes with patches, whose spans overlap, are one more axis of the same tensor, and
 * so share no byte. */
bool yf_planes_interleave(const yf_job *job, const yf_rows planes[3]);

#endif
