/* Plays an input through the losses of its connection, as if it had had only one. Indices, times
 * and counts go on from where they were, and an outage is a gap in the times. */
#ifndef YF_VIDEO_RECONNECT_H
#define YF_VIDEO_RECONNECT_H

#include "video/read/feed.h"

/* Gets the feed's listener, and why a connection or an attempt at one has failed. When frames come
 * again, `cause` is NULL. */
typedef void yf_on_outage(void *listener, const yf_error *cause);

/* Like feed_play. `input` is the feed's own, and is marked as live once it has turned out to be. */
yf_status play_reconnecting(const yf_feed *feed, yf_input *input, yf_on_outage *on_outage,
                            yf_feed_progress *progress, yf_error *error);

#endif
