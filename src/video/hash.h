/* Hashes by which a change in an input is noticed. They are the same in any process. */
#ifndef YF_VIDEO_HASH_H
#define YF_VIDEO_HASH_H

#include <libavutil/intreadwrite.h>
#include <libavutil/macros.h>

#include "video/span.h"

enum { HASHED_BYTES = 1024 };

static inline uint64_t hash_number(uint64_t hash, int64_t number)
{
    hash = (hash ^ (uint64_t)number) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* Of the size and of all the bytes, or of HASHED_BYTES of them that are spread evenly. */
static inline uint64_t hash_bytes(yf_span span)
{
    enum { WORD = 8, MOST_WORDS = HASHED_BYTES / WORD };
    uint64_t hash = hash_number(1, (int64_t)span.size);
    if (span.size < WORD) {
        for (size_t at = 0; at < span.size; at++)
            hash = hash_number(hash, span.data[at]);
        return hash;
    }
    const size_t last = span.size - WORD, step = FFMAX(WORD, last / (MOST_WORDS - 1));
    for (size_t at = 0; at < last; at += step)
        hash = hash_number(hash, (int64_t)AV_RL64(span.data + at));
    return hash_number(hash, (int64_t)AV_RL64(span.data + last));
}

#endif
