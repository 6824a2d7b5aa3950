/* Plays a list of a video's frames: the scheduler decodes them side by side, and they are put back
 * in the list's order unless the feed is unordered. */
#ifndef YF_VIDEO_PLAYBACK_H
#define YF_VIDEO_PLAYBACK_H

#include "video/read/outlet.h"

/* `cursor` is optional. It is open on the video, and is taken over. */
yf_status play_list(yf_outlet *outlet, yf_video *video, const yf_playlist *playlist,
                    yf_cursor *cursor, yf_feed_progress *progress, yf_error *error);

#endif
