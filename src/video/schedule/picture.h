/* Decoded frames, made ready for the reader's device. */
#ifndef YF_VIDEO_PICTURE_H
#define YF_VIDEO_PICTURE_H

#include "system/system.h"
#include "video/decode/repack.h"
#include "video/decode/track.h"

/* Owns the pixels of frame.src, through `decoded`, `copy` or `whole`. It may outlive its maker. */
typedef struct yf_picture {
    yf_frame frame;
    atomic_int references;
    AVFrame *decoded;
    AVBufferRef *copy;
    AVBufferRef *surface;     /* a reference to its maker's count, if it holds one of NVDEC's */
    struct yf_picture *whole; /* of which it is a field */
    bool was_delivered;       /* a frame that is selected several times is one picture */
} yf_picture;

/* Makes one input's pictures, on one thread. Start it from zero. */
typedef struct yf_picture_maker {
    yf_context *context; /* NULL to leave them in host memory */
    void *stream;
    yf_repacker repacker;
    AVBufferRef *surfaces; /* each of its other references stands for a surface that is held */
} yf_picture_maker;

void picture_maker_close(yf_picture_maker *maker);

/* Device memory for the pictures of one input, which its makers share. Start it with its lock. */
typedef struct yf_copies {
    yf_mutex lock;
    AVBufferPool *pool;
    size_t size;
} yf_copies;

void copies_close(yf_copies *copies);

/* Describes the track's frame where it lies, after an extra pass if its format needs one. Release
 * the picture after a failure too. */
yf_status picture_describe(yf_picture_maker *maker, const yf_track *track,
                           const yf_overrides *overrides, yf_picture **described, uint32_t *guessed,
                           yf_error *error);

/* Has its pixels complete and on the device, for any stream. NVDEC's surfaces are few, so once
 * `spare_surfaces` are held, further frames are copied within the device. */
yf_status picture_make_ready(yf_picture_maker *maker, yf_copies *copies, int spare_surfaces,
                             yf_picture *picture, yf_error *error);

/* Gives a reference to what has this index in a selection: the picture itself, or with
 * `both_fields` a view of one of its fields, which has that index and half the frame's time. */
yf_status picture_select(yf_picture *picture, const yf_selection *selection, int64_t index,
                         yf_picture **selected, yf_error *error);

/* These two are safe on any thread. The last release frees the pixels. NULL is fine. */
yf_picture *picture_retain(yf_picture *picture);
void picture_release(yf_picture *picture);

#endif
