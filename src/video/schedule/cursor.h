/* A track, and what it takes to bring its frames to a device. One thread at a time uses it. */
#ifndef YF_VIDEO_CURSOR_H
#define YF_VIDEO_CURSOR_H

#include "video/schedule/remarks.h"
#include "video/schedule/video.h"

typedef struct yf_cursor {
    yf_video *video; /* NULL if its track is of no video */
    yf_track track;
    yf_picture_maker maker;
    yf_driver *gpu;    /* whose stream the maker has, or NULL */
    yf_decoder wanted; /* software, where there is no other */
    yf_decoder_options decoder;

    int64_t last;       /* the frame that it was last sent to */
    size_t frame_bytes; /* of the last that it looked at */
    int64_t reported;   /* of the frames that the track has decoded */
} yf_cursor;

/* Closes it too. NULL is fine. */
void cursor_free(yf_cursor *cursor);

/* H.264 and HEVC may say once, with the first frame, what holds for all. */
bool cursor_inherits(const yf_cursor *cursor);

/* Describes the track's frame where it lies, and says what is of note about it. `first` is the
 * input's first frame, if it inherits from that. Release the picture after a failure too. */
yf_status cursor_look(yf_cursor *cursor, const yf_overrides *overrides, const yf_image *first,
                      const yf_audience *audience, yf_picture **picture, yf_error *error);

/* The frames that its track has decoded since the last such call. */
int64_t cursor_report(yf_cursor *cursor);

#endif
