/* The way from a feed's cursors to its listener. */
#ifndef YF_VIDEO_OUTLET_H
#define YF_VIDEO_OUTLET_H

#include "video/read/feed.h"

typedef struct yf_outlet {
    const yf_feed *feed;
    yf_image first; /* the input's first frame */
    yf_image last;  /* that was delivered, to notice a change */
    atomic_uint told;
    yf_copies copies;
} yf_outlet;

static inline yf_audience outlet_audience(yf_outlet *outlet)
{
    return (yf_audience){&outlet->told, outlet->feed->notice, outlet->feed->listener};
}

/* Makes a picture of the cursor's frame, ready for the device. Threads may share the outlet for
 * this. `*picture` is NULL after a failure. */
yf_status outlet_take(yf_outlet *outlet, yf_cursor *cursor, yf_picture **picture, yf_error *error);

/* Takes the picture over. It fails once the feed has been stopped. */
yf_status outlet_deliver(yf_outlet *outlet, yf_picture *picture, const yf_feed_progress *progress,
                         yf_error *error);

/* Brings `progress` up to date with what a cursor has done and found. */
void progress_follow(yf_feed_progress *progress, yf_cursor *cursor);

#endif
