/* The chunks of a PNG file. */
#ifndef YF_VIDEO_PNG_CHUNKS_H
#define YF_VIDEO_PNG_CHUNKS_H

#include <libavutil/intreadwrite.h>

#include "video/span.h"

/* A chunk is its length, its type, its contents and a checksum. */
enum { PNG_SIGNATURE = 8, PNG_CHUNK_HEADER = 8, PNG_CHUNK_OVERHEAD = 12 };

static inline bool is_png(yf_span file)
{
    return span_begins_with(file, "\x89PNG\r\n\x1a\n", PNG_SIGNATURE);
}

/* The type lies just before the contents. */
static inline bool png_chunk_is(yf_span contents, const char *type)
{
    return !memcmp(contents.data - 4, type, 4);
}

/* Moves `at`, which begins as 0, past the next chunk. False after IEND, or if no whole chunk is
 * there. The signature may be missing. */
static inline bool png_next_chunk(yf_span file, size_t *at, yf_span *contents)
{
    if (*at == 0 && is_png(file))
        *at = PNG_SIGNATURE;
    else if (*at && png_chunk_is(*contents, "IEND"))
        return false;
    if (*at + PNG_CHUNK_OVERHEAD > file.size)
        return false;
    const uint8_t *chunk = file.data + *at;
    const size_t length = AV_RB32(chunk);
    if (length > file.size - *at - PNG_CHUNK_OVERHEAD || !AV_RB32(chunk + 4))
        return false;
    *contents = (yf_span){chunk + PNG_CHUNK_HEADER, length};
    *at += PNG_CHUNK_OVERHEAD + length;
    return true;
}

/* The contents of the first chunk of that type. They have no address if there is none. */
static inline yf_span png_find(yf_span file, const char *type)
{
    yf_span contents = {0};
    for (size_t at = 0; png_next_chunk(file, &at, &contents);)
        if (png_chunk_is(contents, type))
            return contents;
    return (yf_span){0};
}

#endif
