/* Which frames of a set of cameras make up the next batch: one of each that has any. They stay in
 * their queues until the batch is due, so that it has the newest. */
#ifndef YF_VIDEO_ROUND_H
#define YF_VIDEO_ROUND_H

#include "video/read/channel.h"

/* Fills the empty `batch` with up to `wanted` pictures, and returns true, if they are due or every
 * camera has ended. If not, `*deadline` is when they will be due. `*turn` is the camera that comes
 * first when not all fit. Needs the lock, and no picture may be lent. */
bool round_take(yf_hub *hub, size_t *turn, yf_picture **batch, size_t *count, size_t wanted,
                double *deadline);

#endif
