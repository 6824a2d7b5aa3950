/* How well-known models prepare their input. docs/presets.md describes each.
 *
 * All of these are pure functions, safe on any thread. */
#ifndef YUVFUSE_PRESETS_H
#define YUVFUSE_PRESETS_H

#include "yuvfuse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The library owns it, and may add fields at the end. */
typedef struct yf_preset {
    const char *name, *description;
    yf_format format; /* of its tensor */
    int32_t points;   /* that it can be given: 5 landmarks, 4 corners, or 0 */

    /* What it stands for, in the terms of settings.h: a name, its value, and so on until NULL. */
    const char *const *settings;

    int32_t makes_tensor; /* of a whole clip, so that only settings.h can put it to use */
} yf_preset;

/* NULL past the last, so a loop from 0 visits them all. */
YF_API const yf_preset *yf_preset_at(size_t index);

/* NULL for an unknown name. */
YF_API const yf_preset *yf_preset_by_name(const char *name);

YF_API yf_status yf_job_preset_sized(yf_job *job, size_t job_size, const char *name,
                                     const yf_point *points, size_t count, yf_error *error);

/* Fills in what `job` leaves at zero, from dst's format and size to the normalisation. To override
 * a setting with zero, name it in job->given. An integer dst gets plain codes.
 *
 * The job then suits any source. The exceptions read job->src, which needs no planes: yolo-rect and
 * paddle-det, whose size follows the source's and is at most dst's, detr without a size, and
 * paddle-rec without points. A preset that makes patches or tiles is refused: see settings.h.
 * `points` have pixel centres at integers, as models give them. They may be NULL and 0. */
static inline yf_status yf_job_preset(yf_job *job, const char *name, const yf_point *points,
                                      size_t count, yf_error *error)
{
    return yf_job_preset_sized(job, sizeof *job, name, points, count, error);
}

#ifdef __cplusplus
}
#endif
#endif
