/* The segments of a JPEG file. */
#ifndef YF_VIDEO_JPEG_SEGMENTS_H
#define YF_VIDEO_JPEG_SEGMENTS_H

#include <string.h>

#include <libavutil/intreadwrite.h>

#include "video/span.h"

enum {
    SOF0 = 0xc0, /* baseline */
    SOF2 = 0xc2, /* progressive */
    DHT = 0xc4,
    RST0 = 0xd0,
    SOI = 0xd8,
    EOI = 0xd9,
    SOS = 0xda,
    DQT = 0xdb,
    DRI = 0xdd,
    APP0 = 0xe0,
    APP1 = 0xe1,
    APP15 = 0xef,
    COM = 0xfe,

    SEGMENT_HEADER = 4, /* the marker and the length */
};

static inline bool is_jpeg(yf_span file) { return span_begins_with(file, "\xff\xd8\xff", 3); }

/* Moves `at` past the next marker and its segment, skipping any compressed data on the way.
 * Returns the marker, or 0 at the end of the file. */
static inline int jpeg_next_segment(yf_span file, size_t *at, yf_span *segment)
{
    *segment = (yf_span){0};
    while (*at + 1 < file.size) {
        const uint8_t *found = memchr(file.data + *at, 0xff, file.size - *at - 1);
        if (!found)
            break;
        const int marker = found[1];
        *at = (size_t)(found - file.data) + 1;
        if (marker < SOF0 || marker == 0xff || (marker >= RST0 && marker <= SOI))
            continue;
        const size_t left = file.size - ++*at;
        if (marker == EOI)
            return EOI;
        const size_t length = left >= 2 ? AV_RB16(found + 2) : 0;
        if (length < 2 || length > left)
            break;
        *segment = (yf_span){found + SEGMENT_HEADER, length - 2};
        *at += length;
        return marker;
    }
    return 0;
}

#endif
