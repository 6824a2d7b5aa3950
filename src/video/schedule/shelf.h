/* The cursors that no call is using, so that the next call need not open a file or a decoder, and
 * may decode on. The process has one shelf, since descriptors and memory are the process's. It is
 * safe on any thread, and empty in the child of a fork. */
#ifndef YF_VIDEO_SHELF_H
#define YF_VIDEO_SHELF_H

#include "video/schedule/cursor.h"

/* Takes the cursor over. Those that have lain longest are freed, to make room for it. */
void shelf_put(const yf_decoder_pool *pool, yf_cursor *cursor);

/* Gives a cursor of the video that was last sent to a frame from `from` to `to`, the latest such,
 * and sets `*is_near`. Failing that it gives any with that number of threads, or NULL. */
yf_cursor *shelf_take(const yf_decoder_pool *pool, const yf_video *video, int64_t from, int64_t to,
                      int threads, bool *is_near);

/* Returns once no cursor of this pool, or of this video, is left. */
void shelf_clear(const void *owner);

#endif
