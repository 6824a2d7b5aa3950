/* How the vector loops of every instruction set go through a row. */
#ifndef YF_CPU_BLOCKS_H
#define YF_CPU_BLOCKS_H

#include "cpu/dsp.h"
#include "cpu/words.h"

/* Multiplications take signed words, so this is subtracted from a 16-bit sample first, and added
 * back to the result. */
#define DEEP_BIAS 32768.0F

/* The start of the block after the one at `x`. The last block steps back to end with the row, and
 * so repeats some work. A row that is shorter than one block must go to the C function.
 *
 *     for (ptrdiff_t x = 0; x < count; x = next_block(x, 32, count)) */
YF_INLINE ptrdiff_t next_block(ptrdiff_t x, ptrdiff_t block, ptrdiff_t count)
{
    x += block;
    return YF_RARELY(x + block > count) && x < count ? count - block : x;
}

/* Calls function(count, ...), with a count of up to 4 as a constant that unrolls its loops. */
#define WITH_FEW(count, function, ...)         \
    ((count) == 1   ? function(1, __VA_ARGS__) \
     : (count) == 2 ? function(2, __VA_ARGS__) \
     : (count) == 3 ? function(3, __VA_ARGS__) \
     : (count) == 4 ? function(4, __VA_ARGS__) \
                    : function(count, __VA_ARGS__))

/* The same for a count of up to 6, which Lanczos has at small ratios. */
#define WITH_SEVERAL(count, function, ...)     \
    ((count) == 5   ? function(5, __VA_ARGS__) \
     : (count) == 6 ? function(6, __VA_ARGS__) \
                    : WITH_FEW(count, function, __VA_ARGS__))

/* The same for a count that is never more than 4. */
#define WITH_CHANNELS(count, function, ...)    \
    ((count) == 1   ? function(1, __VA_ARGS__) \
     : (count) == 2 ? function(2, __VA_ARGS__) \
     : (count) == 3 ? function(3, __VA_ARGS__) \
                    : function(4, __VA_ARGS__))

/* Where a loop ends whose blocks must start on even pixels. The pixels from there to x1 go to the C
 * function. */
YF_INLINE ptrdiff_t whole_pairs(ptrdiff_t x0, ptrdiff_t x1, ptrdiff_t block)
{
    return x1 - x0 < block ? x0 : x1 & ~1;
}

#endif
