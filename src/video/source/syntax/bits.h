/* Reads the bits of a header. Any bytes are safe: past the end it gives zeros, and says so. */
#ifndef YF_VIDEO_BITS_H
#define YF_VIDEO_BITS_H

#include <stdbool.h>

#include "video/span.h"

typedef struct yf_bits {
    yf_span rest;
    bool is_escaped; /* as in H.264 and HEVC, where a 3 after two zero bytes is to be dropped */
    bool has_failed;
    int zeros, left;
    uint8_t byte;
} yf_bits;

static inline uint32_t read_bit(yf_bits *bits)
{
    if (!bits->left) {
        if (bits->is_escaped && bits->zeros >= 2 && bits->rest.size && bits->rest.data[0] == 3) {
            bits->rest = span_after(bits->rest, 1);
            bits->zeros = 0;
        }
        bits->has_failed |= !bits->rest.size;
        bits->byte = bits->rest.size ? bits->rest.data[0] : 0;
        bits->rest = span_after(bits->rest, 1);
        bits->zeros = bits->byte ? 0 : bits->zeros + (bits->zeros < 2);
        bits->left = 8;
    }
    return bits->byte >> --bits->left & 1;
}

/* Of more than 32 bits, it gives the last 32. */
static inline uint32_t read_bits(yf_bits *bits, uint32_t count)
{
    uint32_t value = 0;
    while (count--)
        value = value << 1 | read_bit(bits);
    return value;
}

/* The bits must be at the start of a byte. */
static inline void skip_bytes(yf_bits *bits, uint32_t count)
{
    for (; count && !bits->has_failed; count--) {
        read_bit(bits);
        bits->left = 0;
    }
}

/* An Exp-Golomb code, ue(v). It also steps over a signed one. One above `most` fails, as 0. */
static inline uint32_t read_code(yf_bits *bits, uint32_t most)
{
    uint32_t zeros = 0;
    while (zeros < 32 && !read_bit(bits))
        zeros++;
    const uint64_t value = ((uint64_t)1 << zeros) - 1 + read_bits(bits, zeros);
    bits->has_failed |= value > most;
    return bits->has_failed ? 0 : (uint32_t)value;
}

static inline void skip_codes(yf_bits *bits, uint32_t count)
{
    while (count--)
        read_code(bits, UINT32_MAX);
}

#endif
