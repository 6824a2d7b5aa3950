/* A video encoder's options: the caller's, and our defaults for what those leave open. */
#ifndef YF_VIDEO_TUNING_H
#define YF_VIDEO_TUNING_H

#include "video/write/hdr.h"

/* Opens `codec`, whose size, format and tags are set, with the options of `output`. One that
 * `is_prompt` gives each frame's packet at once. */
yf_status open_tuned(AVCodecContext *codec, const yf_output *output, const yf_mastering *mastering,
                     bool is_prompt, yf_error *error);

#endif
