/* A run of bytes that belongs to someone else. */
#ifndef YF_VIDEO_SPAN_H
#define YF_VIDEO_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct yf_span {
    const uint8_t *data;
    size_t size;
} yf_span;

static inline yf_span span_after(yf_span span, size_t count)
{
    count = count < span.size ? count : span.size;
    return (yf_span){span.data + count, span.size - count};
}

static inline bool span_begins_with(yf_span span, const char *prefix, size_t length)
{
    return span.size >= length && !memcmp(span.data, prefix, length);
}

#endif
