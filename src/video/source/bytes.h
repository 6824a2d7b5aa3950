/* An input that the user's own code holds in memory, or fetches through a callback. */
#ifndef YF_VIDEO_BYTES_H
#define YF_VIDEO_BYTES_H

#include "video/common.h"

static inline bool input_has_bytes(const yf_input *input)
{
    return input->bytes.data || input->bytes.read;
}

yf_status bytes_check(const yf_bytes *bytes, yf_error *error);

/* Reads all of a range that lies within `bytes->size`. It fails with the callback's own error, and
 * also if the callback ends before that size. */
yf_status bytes_read(const yf_bytes *bytes, uint8_t *buffer, int64_t size, int64_t position,
                     yf_error *error);

#endif
