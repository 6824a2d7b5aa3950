/* The outputs that hold frames as they are: raw files, and NumPy's arrays. */
#ifndef YF_VIDEO_PACKED_H
#define YF_VIDEO_PACKED_H

#include "video/write/staging.h"

/* Set the first two fields. */
typedef struct yf_packed {
    yf_staging *staging;
    bool is_array;

    yf_image image; /* of the last frame */
    int64_t frames;
    AVIOContext *spool; /* holds an array for a pipe, since its header needs the count */
    int spool_file;
} yf_packed;

yf_status packed_write(yf_packed *packed, const yf_image *image, yf_error *error);

/* Leaves the staging to be committed. */
yf_status packed_finish(yf_packed *packed, yf_error *error);

void packed_close(yf_packed *packed);

#endif
