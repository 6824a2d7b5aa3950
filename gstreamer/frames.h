/* A buffer of video as an image: its strides, its crop and its fields. */
#ifndef YF_GST_FRAMES_H
#define YF_GST_FRAMES_H

#include "caps.h"

/* What a buffer's flags and metadata say beyond its caps. */
typedef struct frame_view {
    GstVideoRectangle visible; /* within the stored frame */
    yf_fields fields;
    bool is_cropped;
    bool is_plain; /* its planes lie where the caps alone would put them */
} frame_view;

bool view_frame(GstBuffer *buffer, const video_side *side, frame_view *view, yf_error *error);

typedef struct mapped_frame {
    GstMapInfo on_gpu;     /* of CUDA memory, if its `memory` is set */
    GstVideoFrame on_host; /* otherwise */
} mapped_frame;

/* Maps a buffer, and gives `image` its memory and its planes from the pixel (x, y) on. That pixel
 * must begin a chroma sample. With `on_device`, the buffer is one CUDA memory, and the planes are
 * its addresses on the GPU. After a success the frame must be unmapped. */
bool map_frame(mapped_frame *frame, GstBuffer *buffer, const video_side *side, GstMapFlags access,
               bool on_device, int x, int y, yf_image *image, yf_error *error);

void unmap_frame(mapped_frame *frame);

/* Makes the flags of a result say what its caps and its job do. */
void flag_fields(GstBuffer *buffer, yf_fields fields);

#endif
