/* A batch's images, which lie at equal steps from the first. */
#ifndef YF_VIDEO_SLOTS_H
#define YF_VIDEO_SLOTS_H

#include "video/common.h"

/* Fails if `count` images like `first` would run into each other at yf_image_size apart. */
yf_status slots_check(const yf_image *first, size_t count, yf_error *error);

/* A `stride` of 0 stands for yf_image_size. */
yf_image slot_at(const yf_image *first, int64_t stride, size_t number);

/* Writes zeros into `count` slots from the job's dst on, and returns when that is done. */
yf_status slots_clear(yf_context *context, const yf_job *slots, int64_t stride, size_t count,
                      void *stream, yf_error *error);

#endif
