/* Decodes, on other threads, the pictures that a reader is about to ask for. */
#ifndef YF_VIDEO_AHEAD_H
#define YF_VIDEO_AHEAD_H

#include <libavutil/frame.h>

#include "video/common.h"

typedef struct yf_ahead yf_ahead;

/* It is called on several threads at once, each time with an empty frame. */
typedef yf_status yf_picture_maker(void *opaque, int64_t index, AVFrame *frame, bool *is_damaged,
                                   yf_error *error);

/* Returns NULL for lack of memory. No thread starts until pictures are wished for, or asked for at
 * a steady step, so a look at the first one costs no more than that picture. */
yf_ahead *ahead_open(yf_picture_maker *make, void *opaque, int64_t count, int threads);

/* As album_wish. There is at least one index. */
yf_status ahead_wish(yf_ahead *ahead, const int64_t *indices, int64_t count, bool ends_there,
                     yf_error *error);

/* Gives what `make` gives for that index. */
yf_status ahead_get(yf_ahead *ahead, int64_t index, AVFrame *frame, bool *is_damaged,
                    yf_error *error);

/* Waits for the pictures that are under way. Takes NULL too. */
void ahead_close(yf_ahead *ahead);

#endif
