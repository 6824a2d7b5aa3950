/* Buffers and images behind the addresses that the kernels compute with: see kernels/machine.h. */
#ifndef YF_OPENCL_OBJECTS_H
#define YF_OPENCL_OBJECTS_H

#include "gpu/opencl/addresses.h"

#define YF_HAS_HANDLES

#define YF_TAKE_BUFFER(i) start = object == i ? (uint64_t)(uintptr_t)buffer##i : start;
#define YF_OFFSET(given) ((given) & ((1UL << YF_OBJECT_SHIFT) - 1))

/* A buffer's address becomes a pointer's bits. An image's stays as it is. */
YF_INLINE uint64_t yf_pixel_address(uint64_t given)
{
    const uint32_t object = (uint32_t)(given >> YF_OBJECT_SHIFT);
    uint64_t start = given - YF_OFFSET(given);
    YF_EACH_PIXEL_BUFFER(YF_TAKE_BUFFER)
    return start + YF_OFFSET(given);
}

/* Each array has a buffer to itself, which saves every thread the search. */
YF_INLINE uint64_t yf_array_address(int array, uint64_t given)
{
    const int object = 1 + array;
    uint64_t start = 0;
    YF_EACH_ARRAY(YF_TAKE_BUFFER)
    return start + YF_OFFSET(given);
}

YF_INLINE int2 yf_texel_at(int kind, uint64_t address)
{
    return (int2)((uint32_t)address % YF_IMAGE_PITCH / YF_TEXEL_BYTES(kind),
                  address / YF_IMAGE_PITCH & 0xffffff);
}

YF_INLINE uint32_t yf_largest_code(int kind) { return kind & YF_TEXEL_DEEP ? 65535 : 255; }

#define YF_EACH_IMAGE(X) X(0) X(1) X(2)
#define YF_KIND(kinds, i) ((kinds) >> 8 * (i)&255)

/* Whether an address lies in image `i`. The last image needs no test, so a lone one costs no
 * branch. */
#define YF_IS_IMAGE(kinds, i, address) \
    (YF_KIND(kinds, i) &&              \
     (!YF_KIND(kinds, (i) + 1) || (address) >> YF_OBJECT_SHIFT == YF_FIRST_IMAGE + (i)))

#ifdef YF_SRC_TEXELS
__constant sampler_t yf_sampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

/* Reads a texel, and returns its bytes in the order that they would have in a buffer. */
YF_INLINE uint32_t yf_read_texel(__read_only image2d_t image, int kind, int2 at)
{
    uint4 codes =
        kind & YF_TEXEL_NORMALIZED
            ? convert_uint4(read_imagef(image, yf_sampler, at) * (float)yf_largest_code(kind) +
                            0.5F)
            : read_imageui(image, yf_sampler, at);
    codes = kind & YF_TEXEL_BGRA ? codes.zyxw : codes;
    const int channels = kind & YF_TEXEL_CHANNELS;
    return codes.x | (channels > 1 ? codes.y << 8 * YF_CHANNEL_BYTES(kind) : 0) |
           (channels > 2 ? codes.z << 16 | codes.w << 24 : 0);
}

YF_INLINE void yf_load_texels(__read_only image2d_t image, int kind, uint64_t address, int bytes,
                              uint32_t *words)
{
    const int size = YF_TEXEL_BYTES(kind);
    const int2 at = yf_texel_at(kind, address);
    YF_UNROLL
    for (int b = 0; b < bytes; b += size) {
        const uint32_t texel = yf_read_texel(image, kind, at + (int2)(b / size, 0));
        words[b / 4] = b % 4 ? words[b / 4] | texel << 8 * (b % 4) : texel;
    }
    if (bytes < size)
        words[0] = words[0] >> 8 * ((uint32_t)address % size) & (bytes == 1 ? 255 : 65535);
}

YF_INLINE void yf_load(uint64_t address, int bytes, uint32_t *words)
{
#define YF_LOAD_FROM(i)                                                                 \
    if (YF_IS_IMAGE(YF_SRC_TEXELS, i, address)) {                                       \
        yf_load_texels(src_image##i, YF_KIND(YF_SRC_TEXELS, i), address, bytes, words); \
        return;                                                                         \
    }
    YF_EACH_IMAGE(YF_LOAD_FROM)
}

YF_INLINE uint32_t yf_load_if(bool wanted, uint64_t address, int bytes)
{
    uint32_t word = 0;
    if (wanted)
        yf_load(address, bytes, &word);
    return word;
}

YF_INLINE void yf_prefetch(uint64_t address) {}
#endif

#ifdef YF_DST_TEXELS
YF_INLINE void yf_write_texel(__write_only image2d_t image, int kind, int2 at, uint32_t bytes)
{
    uint4 codes = (uint4)(bytes, bytes >> 8 * YF_CHANNEL_BYTES(kind), bytes >> 16, bytes >> 24) &
                  yf_largest_code(kind);
    codes = kind & YF_TEXEL_BGRA ? codes.zyxw : codes;
    if (kind & YF_TEXEL_NORMALIZED)
        write_imagef(image, at, convert_float4(codes) * (1.0F / (float)yf_largest_code(kind)));
    else
        write_imageui(image, at, codes);
}

YF_INLINE void yf_store_texels(__write_only image2d_t image, int kind, uint64_t address,
                               uint32_t word, int32_t from, int32_t to)
{
    YF_UNROLL
    for (int b = 0; b < 4; b += YF_TEXEL_BYTES(kind))
        if (b >= from && b < to)
            yf_write_texel(image, kind, yf_texel_at(kind, address + b), word >> 8 * b);
}

YF_INLINE void yf_store_bytes(uint64_t address, uint32_t word, int32_t from, int32_t to)
{
#define YF_STORE_IN(i)                                                                     \
    if (YF_IS_IMAGE(YF_DST_TEXELS, i, address)) {                                          \
        yf_store_texels(dst_image##i, YF_KIND(YF_DST_TEXELS, i), address, word, from, to); \
        return;                                                                            \
    }
    YF_EACH_IMAGE(YF_STORE_IN)
}

YF_INLINE void yf_store(uint64_t address, int bytes, const uint32_t *words)
{
    YF_UNROLL
    for (int b = 0; b < bytes; b += 4)
        yf_store_bytes(address + b, words[b / 4], 0, bytes - b);
}
#endif

#endif
