/* What FFmpeg's log has told this thread, if yf_silence_ffmpeg was called. */
#ifndef YF_VIDEO_LOG_H
#define YF_VIDEO_LOG_H

#include "video/common.h"

/* Returns `status`. FFmpeg gives any error at all for a picture that is too large, so if it has
 * refused one since the last call, a failure gets that for its message. */
yf_status explain_refused_size(yf_status status, yf_error *error);

#endif
