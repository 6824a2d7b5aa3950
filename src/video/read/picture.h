/* Decoded frames, made ready for the reader's device. */
#ifndef YF_VIDEO_PICTURE_H
#define YF_VIDEO_PICTURE_H

#include "video/decode/repack.h"
#include "video/decode/track.h"

/* Owns the pixels of frame.src, through `decoded` or `copy`. */
typedef struct yf_picture {
    yf_frame frame;
    AVFrame *decoded;
    AVBufferRef *copy;
    atomic_int *surfaces_held; /* counts it, if it holds one of NVDEC's surfaces */
} yf_picture;

/* Makes one input's pictures, on one thread, and must outlive them. */
typedef struct yf_picture_maker {
    yf_context *context; /* NULL to leave them in host memory */
    void *stream;
    atomic_int surfaces_held;
    yf_repacker repacker;
    AVBufferPool *copies;
    size_t copy_size;
} yf_picture_maker;

void picture_maker_close(yf_picture_maker *maker);

/* Describes the track's frame where it lies, after swscale if its format needs that. Release the
 * picture after a failure too. */
yf_status picture_describe(yf_picture_maker *maker, const yf_track *track, yf_picture *picture,
                           uint32_t *guessed, yf_error *error);

/* Has its pixels complete and on the device, for any stream. NVDEC's surfaces are few, so once
 * `spare_surfaces` are held, further frames are copied within the device. */
yf_status picture_make_ready(yf_picture_maker *maker, int spare_surfaces, yf_picture *picture,
                             yf_error *error);

/* On any thread, when nothing reads it any more. */
void picture_release(yf_picture *picture);

#endif
