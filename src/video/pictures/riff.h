/* The chunks of a WebP file. */
#ifndef YF_VIDEO_RIFF_H
#define YF_VIDEO_RIFF_H

#include <string.h>

#include <libavutil/intreadwrite.h>

#include "video/pictures/exif.h"

enum {
    RIFF_HEADER = 12,
    CHUNK_HEADER = 8,

    /* The extended format begins with a VP8X chunk: flags, and at byte 4 the canvas's size. */
    WEBP_FEATURES = RIFF_HEADER + CHUNK_HEADER,
    WEBP_FEATURES_SIZE = 10,
    WEBP_IS_ANIMATED = 0x02,
    WEBP_HAS_ALPHA = 0x10,
};

static inline bool is_webp(yf_span file)
{
    return span_begins_with(file, "RIFF", 4) && span_begins_with(span_after(file, 8), "WEBP", 4);
}

static inline bool webp_is_animated(yf_span file)
{
    return file.size >= WEBP_FEATURES + WEBP_FEATURES_SIZE &&
           !memcmp(file.data + RIFF_HEADER, "VP8X", 4) &&
           file.data[WEBP_FEATURES] & WEBP_IS_ANIMATED;
}

/* Where the chunk at `at` ends, with its padding, or 0 if no whole chunk is there. */
static inline size_t riff_chunk_end(yf_span file, size_t at)
{
    if (at + CHUNK_HEADER > file.size || !AV_RL32(file.data + at))
        return 0;
    const size_t length = AV_RL32(file.data + at + 4);
    return length <= file.size - at - CHUNK_HEADER ? at + CHUNK_HEADER + length + length % 2 : 0;
}

/* The contents of the first whole chunk of that type, which are empty if there is none. */
static inline yf_span riff_find(yf_span file, const char *type)
{
    for (size_t at = RIFF_HEADER, end; (end = riff_chunk_end(file, at)); at = end)
        if (!memcmp(file.data + at, type, 4))
            return (yf_span){file.data + at + CHUNK_HEADER, AV_RL32(file.data + at + 4)};
    return (yf_span){0};
}

#endif
