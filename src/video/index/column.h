/* An array of numbers that never changes, in a byte or two each. Numbers that are all the same, or
 * rise evenly, take a fifth of a byte. Any one of them is found in constant time. */
#ifndef YF_VIDEO_COLUMN_H
#define YF_VIDEO_COLUMN_H

#include "video/common.h"

/* It is one block of memory, for av_free. NULL is a column of zeros. */
typedef struct yf_packed_column yf_packed_column;

/* Packs `count` numbers that lie `stride` numbers apart. */
yf_status column_pack(yf_packed_column **column, const int64_t *values, size_t stride, size_t count,
                      yf_error *error);

int64_t column_get(const yf_packed_column *column, int64_t row);

#endif
