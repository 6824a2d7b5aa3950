/* Turns a decoded frame into an image, through an extra pass if yf_image cannot describe it. */
#ifndef YF_VIDEO_REPACK_H
#define YF_VIDEO_REPACK_H

#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

#include "video/common.h"

/* Serves one input, on one thread. Start it from zero. */
typedef struct yf_repacker {
    struct SwsContext *swscale;
    yf_context *cpu;
} yf_repacker;

/* Describes `frame` as yf_image_from_avframe does, but with no crop other than the frame's own.
 * YUV with alpha becomes RGBA, whose matrix, range and siting tell what it was made from. The
 * image's pixels belong to `kept`, an empty frame that gets a reference to `frame` or to its
 * repacked copy. `stream` may be NULL. */
yf_status repack_frame(yf_repacker *repacker, const AVFrame *frame, const AVStream *stream,
                       const yf_overrides *overrides, AVFrame *kept, yf_image *image,
                       uint32_t *guessed, yf_error *error);

/* Whether the format of `frame` took an extra pass to become `image`. If so, writes the text of a
 * notice. */
bool repack_explain(const AVFrame *frame, const yf_image *image, char *text, size_t capacity);

void repacker_close(yf_repacker *repacker);

#endif
