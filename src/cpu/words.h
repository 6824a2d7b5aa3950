/* One sample in memory, at any address, to and from a float. */
#ifndef YF_CPU_WORDS_H
#define YF_CPU_WORDS_H

#include <string.h>

#include "plan/tone.h"

YF_INLINE uint32_t yf_bits_of(float value) { return (uint32_t)(yf_float_bits){value}.bits; }
YF_INLINE float yf_float_of(uint32_t bits) { return (yf_float_bits){.bits = (int32_t)bits}.value; }

YF_INLINE uint32_t yf_read_word(const uint8_t *at, int32_t bytes)
{
    uint16_t half;
    uint32_t whole;
    if (bytes == 1)
        return *at;
    if (bytes == 2) {
        memcpy(&half, at, sizeof half);
        return half;
    }
    memcpy(&whole, at, sizeof whole);
    return whole;
}

YF_INLINE void yf_write_word(uint8_t *at, int32_t bytes, uint32_t word)
{
    const uint16_t half = (uint16_t)word;
    if (bytes == 1)
        *at = (uint8_t)word;
    else if (bytes == 2)
        memcpy(at, &half, sizeof half);
    else
        memcpy(at, &word, sizeof word);
}

/* Converts a half float. Infinity and NaN come out as large finite numbers. */
YF_INLINE float yf_from_f16(uint32_t word)
{
    const uint32_t magnitude = word & 0x7fff;
    const float normal = yf_float_of((magnitude << 13) + (112U << 23));
    const float value = magnitude < 0x400 ? (float)(int32_t)magnitude * 0x1p-24F : normal;
    return yf_float_of(yf_bits_of(value) | (word & 0x8000) << 16);
}

/* Drops the low `count` bits, with ties to even. */
YF_INLINE uint32_t yf_round_bits(uint32_t bits, int32_t count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

/* Rounds a value of magnitude below 2^22. Ties go to even, since the mean of two codes would be
 * biased otherwise. */
YF_INLINE int32_t yf_round(float value)
{
    return (int32_t)(yf_bits_of(value + 0x1.8p23F) - yf_bits_of(0x1.8p23F));
}

YF_INLINE uint32_t yf_to_f16(float value)
{
    const float magnitude = yf_at_most(fabsf(value), 65536.0F);
    const uint32_t normal = yf_round_bits(yf_bits_of(magnitude) - (112U << 23), 13);
    const uint32_t tiny = (uint32_t)yf_round(magnitude * 0x1p24F);
    return (magnitude < 0x1p-14F ? tiny : normal) | (yf_bits_of(value) >> 16 & 0x8000);
}

/* Reads one sample. `mask` applies to the unsigned types that are wider than a byte. */
YF_INLINE float yf_read_sample(const uint8_t *at, int32_t type, uint32_t mask)
{
    const uint32_t word = yf_read_word(at, yf_type_bytes(type));
    switch (type) {
    case YF_DTYPE_U8:
        return (float)(int32_t)word;
    case YF_DTYPE_I8:
        return (float)(int8_t)word;
    case YF_DTYPE_F16:
        return yf_from_f16(word);
    case YF_DTYPE_BF16:
        return yf_float_of(word << 16);
    case YF_DTYPE_F32:
        return yf_float_of(word);
    default:
        return (float)(int32_t)(word & mask);
    }
}

/* Rounds and saturates a value to a word of `type`. `max_code` applies to the unsigned types. */
YF_INLINE uint32_t yf_to_word(float value, int32_t type, float max_code)
{
    switch (type) {
    case YF_DTYPE_I8:
        return (uint32_t)yf_round(yf_at_most(yf_at_least(value, -128.0F), 127.0F));
    case YF_DTYPE_F16:
        return yf_to_f16(value);
    case YF_DTYPE_BF16:
        return yf_round_bits(yf_bits_of(value), 16);
    case YF_DTYPE_F32:
        return yf_bits_of(value);
    default:
        return (uint32_t)yf_round(yf_at_most(yf_at_least(value, 0.0F), max_code));
    }
}

/* Calls function(type, ...) with the type as a constant, so that each gets a loop of its own. */
#define YF_WITH_TYPE(type, function, ...)                             \
    ((type) == YF_DTYPE_U8     ? function(YF_DTYPE_U8, __VA_ARGS__)   \
     : (type) == YF_DTYPE_U16  ? function(YF_DTYPE_U16, __VA_ARGS__)  \
     : (type) == YF_DTYPE_F32  ? function(YF_DTYPE_F32, __VA_ARGS__)  \
     : (type) == YF_DTYPE_F16  ? function(YF_DTYPE_F16, __VA_ARGS__)  \
     : (type) == YF_DTYPE_BF16 ? function(YF_DTYPE_BF16, __VA_ARGS__) \
     : (type) == YF_DTYPE_I8   ? function(YF_DTYPE_I8, __VA_ARGS__)   \
                               : function(YF_DTYPE_U32, __VA_ARGS__))

#define YF_WITH_FLOAT_TYPE(type, function, ...)                     \
    ((type) == YF_DTYPE_F32   ? function(YF_DTYPE_F32, __VA_ARGS__) \
     : (type) == YF_DTYPE_F16 ? function(YF_DTYPE_F16, __VA_ARGS__) \
                              : function(YF_DTYPE_BF16, __VA_ARGS__))

/* The same for a size of 1, 2 or 4 bytes. */
#define YF_WITH_PIXEL_BYTES(bytes, function, ...) \
    ((bytes) == 1   ? function(1, __VA_ARGS__)    \
     : (bytes) == 2 ? function(2, __VA_ARGS__)    \
                    : function(4, __VA_ARGS__))

#endif
