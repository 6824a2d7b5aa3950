/* The kernels' dialect in plain C: a block is one thread that does the work of all. This checks
 * everything but races, and is as strict about alignment as a GPU. See src/gpu/cuda/dialect.h. */
#ifndef YF_DIALECT
#define YF_DIALECT

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __clang__ /* GCC cannot see that some thread of a loop sets each shared field */
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#define YF_INLINE static inline __attribute__((unused))
#define YF_OUTLINE YF_INLINE
#define YF_SHARED
#define YF_LOCAL
#define YF_UNROLL
#define YF_NO_UNROLL
#define YF_ONE_THREAD
#define YF_KERNEL void YF_NAME(const yf_launch launch)

extern _Thread_local uint32_t emulated_block[3], emulated_traits;

YF_INLINE uint32_t yf_block_index(int axis) { return emulated_block[axis]; }
YF_INLINE uint32_t yf_traits(void) { return emulated_traits; }
YF_INLINE int32_t yf_thread(void) { return 0; }
YF_INLINE void yf_barrier(void) {}

#include "gpu/cuda/texels.h"

void *emulated_texels(uint64_t address, int bytes, bool is_store);

YF_INLINE void *aligned_pointer(uint64_t address, int bytes, bool is_store)
{
    if (address % (uint64_t)bytes != 0) {
        fprintf(stderr, "a kernel accesses %d bytes at a misaligned address\n", bytes);
        abort();
    }
    return yf_is_in_surface(address) ? emulated_texels(address, bytes, is_store)
                                     : (void *)(uintptr_t)address;
}

YF_INLINE void yf_load_global(uint64_t address, int bytes, uint32_t *words)
{
    words[0] = 0;
    memcpy(words, aligned_pointer(address, bytes, false), (size_t)bytes);
}

YF_INLINE void yf_store_global(uint64_t address, int bytes, const uint32_t *words)
{
    memcpy(aligned_pointer(address, bytes, true), words, (size_t)bytes);
}

YF_INLINE void yf_prefetch_global(uint64_t address)
{
    (void)*(volatile const char *)aligned_pointer(address, 1, false);
}

typedef union float_bits {
    float value;
    uint32_t bits;
} float_bits;

YF_INLINE uint32_t yf_float_to_bits(float v) { return (float_bits){.value = v}.bits; }
YF_INLINE float yf_bits_to_float(uint32_t v) { return (float_bits){.bits = v}.value; }

/* Denormals as on the GPU, slow as they are here, so that the scaling overflows where it would. */
#define YF_BYTE_SCALE 0x1p-133
YF_INLINE float yf_scaled_byte(uint32_t word, int index)
{
    return yf_bits_to_float((word >> 8 * index & 0xff) << 16);
}

#define YF_WORD_SCALE 0x1p-149
YF_INLINE float yf_scaled_word(uint32_t word) { return yf_bits_to_float(word); }

#include "gpu/dialect/portable.h"

YF_INLINE float yf_log2(float v) { return log2f(v); }
YF_INLINE float yf_exp2(float v) { return exp2f(v); }

YF_INLINE uint32_t half_bits(float v)
{
    const float size = fminf(fabsf(v), 65536);
    const int exponent = size < 0x1p-14F ? -14 : ilogbf(size);
    const uint32_t bits =
        (uint32_t)((exponent + 14) << 10) + (uint32_t)rintf(ldexpf(size, 10 - exponent));
    return (yf_float_to_bits(v) >> 16 & 0x8000) | bits;
}

YF_INLINE uint32_t yf_pack_halves(float low, float high)
{
    return half_bits(low) | half_bits(high) << 16;
}

YF_INLINE float yf_half_to_float(uint32_t bits)
{
    const float size = yf_bits_to_float((bits & 0x7fff) << 13) * 0x1p112F;
    const float beyond = bits & 0x3ff ? NAN : INFINITY;
    return copysignf(size < 65536 ? size : beyond, bits & 0x8000 ? -1.0F : 1.0F);
}

#endif
