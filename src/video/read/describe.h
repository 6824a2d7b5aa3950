/* What a yf_video_info says of a track, apart from its image and its extent. */
#ifndef YF_VIDEO_DESCRIBE_H
#define YF_VIDEO_DESCRIBE_H

#include "video/decode/track.h"

/* Fills in the names, the track's number and HDR's metadata, from the frame at the cursor. */
void describe_track(const yf_track *track, yf_video_info *info);

#endif
