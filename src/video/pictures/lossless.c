/* Lossless WebP through libwebp, which takes half the time that FFmpeg does. */
#include <webp/decode.h>

#include "video/pictures/kind.h"
#include "video/pictures/miniature.h"
#include "video/pictures/still.h"

bool webp_decode_lossless(yf_span file, AVFrame *frame)
{
    /* The miniature has FFmpeg's format and tags, so the frame is as FFmpeg would make it. */
    AVFrame *miniature = av_frame_alloc();
    const yf_picture_size size =
        miniature ? miniature_decode(file, miniature) : (yf_picture_size){0};
    const bool is_decoded =
        size.width && miniature->format == AV_PIX_FMT_ARGB &&
        still_allocate(frame, AV_PIX_FMT_ARGB, size.width, size.height, NULL) == YF_OK &&
        av_frame_copy_props(frame, miniature) >= 0 &&
        WebPDecodeARGBInto(file.data, file.size, frame->data[0],
                           (size_t)frame->linesize[0] * (size_t)size.height, frame->linesize[0]);
    av_frame_free(&miniature);
    if (!is_decoded)
        av_frame_unref(frame);
    return is_decoded;
}
