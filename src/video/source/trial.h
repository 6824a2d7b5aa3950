/* Finds the first key frame where the container flags none and the codec's headers are not read, as
 * in SWF and the formats of many games. */
#ifndef YF_VIDEO_TRIAL_H
#define YF_VIDEO_TRIAL_H

#include "video/source/demux.h"

/* Gives a packet AV_PKT_FLAG_KEY if a new decoder takes it for a key frame. */
yf_status mark_if_key(const yf_demuxer *demuxer, AVPacket *packet, bool is_first, yf_error *error);

#endif
