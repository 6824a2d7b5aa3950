/* Most containers are a chain of units that each state their length: boxes, elements, tags, chunks
 * or pages. This reads those lengths, and nothing of what the units hold. */
#ifndef YF_VIDEO_UNITS_H
#define YF_VIDEO_UNITS_H

#include <libavformat/avformat.h>

#include "video/common.h"

enum { TS_PACKET = 188, LONGEST_UNIT_HEADER = 27 + 255 /* Ogg's */ };
enum { NEEDS_MORE = 0, NO_UNIT = -1 };

/* What the units so far have said. */
typedef struct yf_chain {
    int64_t next;       /* where the next one should begin */
    int64_t owed_until; /* more of them must follow, up to here */
    bool is_closed;     /* only tables are left, whose loss costs no frame */
    bool has_fragments; /* as an MP4 may */
} yf_chain;

typedef struct yf_units {
    const char *demuxer;
    /* Gets the first `size` bytes of the unit at `chain->next`, one more each time. Returns the
     * distance to the next unit, which may lie within this one, or NEEDS_MORE or NO_UNIT. */
    int64_t (*measure)(yf_chain *chain, const uint8_t *unit, int size);
    int lead;      /* how far a unit begins before its packet's position; -1 if that varies */
    int spare;     /* bytes at a unit's end that a writer may leave out */
    bool has_gaps; /* between its units, as a Video CD does */
} yf_units;

/* NULL if the container has none that are known here. */
const yf_units *units_of(const AVInputFormat *kind);

/* With what M2TS or DVB adds to each packet. */
int64_t ts_packet_size(const AVFormatContext *format);

/* The size that a source's `head` gives the file, or 0 if its writer never went back to say. */
int64_t units_stated_size(const AVFormatContext *format, const uint8_t *head);

#endif
