/* Follows a container's chain of units, to tell whether a file ends where a unit does, which
 * demuxers keep to themselves. A file is followed once it has been read, from near its end, and a
 * pipe as its bytes go by. */
#ifndef YF_VIDEO_FRAMING_H
#define YF_VIDEO_FRAMING_H

#include "video/source/source.h"
#include "video/source/units.h"

typedef enum yf_ending {
    ENDING_UNKNOWN,
    ENDING_WHOLE,
    ENDING_PADDED, /* it is whole, and zeros follow it */
    ENDING_CUT,    /* also where a unit's end and all after it are zeros */
} yf_ending;

typedef struct yf_container_walk {
    yf_source *source;
    const yf_units *units; /* NULL if the container has no such units */

    int64_t size;       /* of the input, as far as it has been seen */
    int64_t blank_from; /* the bytes from here to `size` are zeros */
    yf_chain chain;
    uint8_t header[LONGEST_UNIT_HEADER];
    int header_size; /* how much of the next unit has come */
    bool is_broken;  /* what lies there is no unit */
} yf_container_walk;

/* Call it once `kind` has been probed, before a demuxer reads. It must not move after that. */
void framing_start(yf_container_walk *framing, yf_source *source, const AVInputFormat *kind);

/* Reads to the end, since a stream's length is known in no other way. */
int64_t framing_actual_size(const yf_container_walk *framing);

/* Whether whole units lead from the packet at `from` to the one at `to`, or that is unknown. Of a
 * pipe only the first break is known, and of a server's file none. */
bool framing_links(const yf_container_walk *framing, int64_t from, int64_t to);

/* Call it when the demuxer has ended. The last packet of `stream` had the position `last`. */
yf_ending framing_end(yf_container_walk *framing, const AVFormatContext *format, AVStream *stream,
                      int64_t last);

#endif
