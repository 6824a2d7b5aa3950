/* The boxes that MP4, MOV, HEIC and AVIF files are made of. */
#ifndef YF_VIDEO_BOX_H
#define YF_VIDEO_BOX_H

#include "video/pictures/crop.h"

typedef struct yf_iso_box {
    char type[4];
    int64_t start, end; /* of its contents, in the file */
} yf_iso_box;

static inline bool box_is(const yf_iso_box *box, const char *type)
{
    return !memcmp(box->type, type, 4);
}

/* Takes the first box off the front of `rest`, and leaves `io` at its contents. */
bool box_next(AVIOContext *io, yf_iso_box *rest, yf_iso_box *box);

/* Follows a path such as "mdia/minf" down from `parent`, and leaves `io` at the contents. */
bool box_find(AVIOContext *io, yf_iso_box parent, const char *path, yf_iso_box *box);

/* Reads a `clap` box's contents, for a picture of that size. The margins are zero if the aperture
 * does not lie within the picture. */
yf_margins box_read_aperture(AVIOContext *io, int width, int height);

#endif
