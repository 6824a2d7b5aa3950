/* The rules of the API. Each error names the field, its value and the rule. */
#ifndef YF_CHECK_H
#define YF_CHECK_H

#include "core/error.h"
#include "core/image.h"

#include <string.h>

#define YF_MAX_PITCH ((int64_t)1 << 40)

/* Copies a struct that the caller compiled as `given_size` bytes, no fewer than `least`.
 * Fields that the caller lacks become zero; fields that we lack must be zero. */
yf_status yf_load_struct(void *ours, size_t our_size, const void *given, size_t given_size,
                         size_t least, const char *name, yf_error *error);

static inline yf_status yf_load_job(yf_job *job, const void *given, size_t size, yf_error *error)
{
    return yf_load_struct(job, sizeof *job, given, size, offsetof(yf_job, crop), "yf_job", error);
}

/* Copies back as much of a job as the caller's struct holds. */
static inline void yf_store_job(void *given, size_t size, const yf_job *job)
{
    memcpy(given, job, size < sizeof *job ? size : sizeof *job);
}

/* Checks that `value` is from `low` to `high`. `owner` and `field` together name it in the error,
 * as "src." and "width" do. */
yf_status yf_check_between(const char *owner, const char *field, int64_t value, int64_t low,
                           int64_t high, yf_error *error);

static inline yf_status yf_check_enum(const char *owner, const char *field, unsigned value,
                                      int last, yf_error *error)
{
    return yf_check_between(owner, field, (int32_t)value, 0, last, error);
}

yf_status yf_check_reserved(const char *owner, const void *reserved, size_t size, yf_error *error);

/* Checks everything about an image except its addresses. `side` goes before the names of its
 * fields, as "src." does. */
yf_status yf_check_image(const yf_image *image, const char *side, yf_error *error);

/* Checks a normalisation, which an error calls `name`, and that it suits the image. */
yf_status yf_check_normalization(const yf_normalization *given, const yf_image *image,
                                 const char *name, yf_error *error);

/* Checks a column with entries of `bytes`, fills in its default stride, and adds its offset to its
 * address if it has one. */
yf_status yf_complete_column(yf_column *column, yf_memory memory, int64_t bytes, const char *owner,
                             const char *name, yf_error *error);

/* Whether two sets of rows share a byte. Their rows may interleave without that, as the left and
 * right halves of one picture do. */
bool yf_rows_overlap(yf_rows a, yf_rows b);

/* Checks everything about a job except its addresses. */
yf_status yf_check_job(const yf_job *job, yf_error *error);

/* Checks that no plane is NULL, and that no destination plane overlaps another plane. The job must
 * have passed yf_check_job. */
yf_status yf_check_addresses(const yf_job *job, yf_error *error);

/* The rows of every plane of a job. Given those of a job that differs only in its addresses,
 * yf_check_addresses_like does what yf_check_addresses does, at less cost. */
typedef struct yf_job_rows {
    yf_rows planes[2][3]; /* the source's, then the destination's */
} yf_job_rows;

yf_job_rows yf_rows_of_job(const yf_job *job);
yf_status yf_check_addresses_like(const yf_job *job, const yf_job_rows *shapes, yf_error *error);

/* Kernels take boxes back to their frames by a matrix, and so cannot follow a map. */
yf_status yf_check_box_transforms(const yf_transform *transforms, int32_t count, const char *owner,
                                  yf_error *error);

#endif
