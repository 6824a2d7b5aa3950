/* AVFrames whose pixels are a picture of an NVDEC session. */
#ifndef YF_VIDEO_NVDEC_FRAME_H
#define YF_VIDEO_NVDEC_FRAME_H

#include "video/decode/headers.h"
#include "video/decode/nvdec_pool.h"

/* How the last picture of `headers` is laid out once it is mapped, or AV_PIX_FMT_NONE if no format
 * gives its samples the same meaning as software's does. */
enum AVPixelFormat nvdec_format_of(const yf_headers *headers);

/* Makes a frame without pixels of AV_PIX_FMT_CUDA. Its hw_frames_ctx has only the formats, so it is
 * of no use to FFmpeg's functions for hardware. NULL if there is no memory. */
AVFrame *nvdec_frame_alloc(enum AVPixelFormat format);

/* Waits until a surface is decoded, and queues the copy of it that becomes the frame's pixels from
 * the column `left` and the row `top` on. The frame keeps the session. Returns FFmpeg's codes. */
int nvdec_frame_map(AVFrame *frame, const AVBufferRef *session, int surface, uint32_t left,
                    uint32_t top);

#endif
