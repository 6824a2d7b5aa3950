/* How the kernels reach threads and memory, on top of a dialect. */
#ifndef YF_MACHINE_H
#define YF_MACHINE_H

#include "gpu/kernels/launch.h"

/* YF_BLOCK_FOR deals the iterations of a loop out to the threads of the block, and YF_EACH_THREAD
 * runs its body once for each thread. Kernels use threads only through these two, and whatever
 * outlives a barrier is in shared memory or is the same for the whole block. So one thread can also
 * do the work of a whole block, as it does on the emulator and on OpenCL for CPUs. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare */
#ifdef YF_ONE_THREAD
#define YF_BLOCK_FOR(i, count) for (int32_t i = 0; i < (count); i++)
#define YF_EACH_THREAD(t) YF_BLOCK_FOR (t, YF_BLOCK_THREADS)
#else
#define YF_BLOCK_FOR(i, count) \
    YF_NO_UNROLL               \
    for (int32_t i = yf_thread(); i < (count); i += YF_BLOCK_THREADS)
#define YF_EACH_THREAD(t) for (int32_t t = yf_thread(), once = 1; once; once = 0)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef YF_ONE_THREAD
YF_INLINE void yf_memory_barrier(void) {}

YF_INLINE uint32_t yf_add_shared(YF_LOCAL uint32_t *word, uint32_t value)
{
    *word += value;
    return *word - value;
}
#endif

/* These turn an address that the host wrote, of pixels or of one of the YF_ARRAYS, into one that
 * can be loaded from. Only OpenCL needs to change it. */
#ifndef YF_HAS_HANDLES
YF_INLINE uint64_t yf_pixel_address(uint64_t given) { return given; }
YF_INLINE uint64_t yf_array_address(int array, uint64_t given) { return (void)array, given; }
#endif

YF_INLINE uint32_t yf_load_array_word(int array, uint64_t given, uint64_t offset)
{
    uint32_t word;
    yf_load_global(yf_array_address(array, given) + offset, 4, &word);
    return word;
}

/* Loads and stores of pixels. Where a side lies in OpenCL images, the dialect defines its own
 * versions, which take the same addresses. A texel cannot be stored in parts, so the kernels always
 * store interleaved samples together. */
#ifndef YF_SRC_TEXELS
YF_INLINE void yf_load(uint64_t address, int bytes, uint32_t *words)
{
    yf_load_global(address, bytes, words);
}

YF_INLINE uint32_t yf_load_if(bool wanted, uint64_t address, int bytes)
{
    return yf_load_global_if(wanted, address, bytes);
}

YF_INLINE void yf_prefetch(uint64_t address) { yf_prefetch_global(address); }
#endif

#ifndef YF_DST_TEXELS
YF_INLINE void yf_store(uint64_t address, int bytes, const uint32_t *words)
{
    yf_store_global(address, bytes, words);
}

/* Stores bytes `from` to `to` of a word whose byte 0 belongs at `address`. */
YF_INLINE void yf_store_bytes(uint64_t address, uint32_t word, int32_t from, int32_t to)
{
    YF_UNROLLED_BY (b, 4, 2) {
        const uint32_t bytes[2] = {word >> 8 * b, word >> 8 * (b + 1)};
        const bool is_pair = b >= from && b + 1 < to && !(address & 1);
        if (is_pair)
            yf_store_global(address + (uint32_t)b, 2, bytes);
        YF_UNROLLED (i, 2)
            if (!is_pair && b + i >= from && b + i < to)
                yf_store_global(address + (uint32_t)(b + i), 1, bytes + i);
    }
}
#endif

YF_INLINE uint32_t yf_load_one(uint64_t address, int bytes)
{
    uint32_t word;
    yf_load(address, bytes, &word);
    return word;
}

/* Loads `count` words from an unaligned address, by shifting the aligned words around them into
 * place. The 4 bytes on each side of them must be readable. */
YF_INLINE void yf_load_shifted(uint64_t address, int count, uint32_t *words)
{
    const uint32_t picks = 0x3210 + 0x1111 * ((uint32_t)address & 3);
    uint32_t before = yf_load_one(address & ~(uint64_t)3, 4);
    YF_UNROLLED (i, count) {
        const uint32_t next = yf_load_one((address & ~(uint64_t)3) + (uint64_t)(i + 1) * 4, 4);
        words[i] = yf_pick_bytes(before, next, picks);
        before = next;
    }
}

#endif
