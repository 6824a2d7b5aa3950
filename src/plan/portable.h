/* Definitions for code that compiles both for the host and in a GPU dialect. A dialect's header is
 * included first, and defines the same names in its own way. */
#ifndef YF_PORTABLE_H
#define YF_PORTABLE_H

#ifndef YF_DIALECT
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include <yuvfuse/yuvfuse.h>

#include "system/compiler.h"

#define YF_INLINE static YF_ALWAYS_INLINE
#define YF_UNROLL /* before a loop whose arrays should stay in a GPU's registers */
#define YF_LOCAL  /* the address space that holds a pass */
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is a name to declare */
#define YF_UNROLLED_BY(i, count, step) YF_UNROLL for (int i = 0; i < (count); i += (step))
#define YF_UNROLLED(i, count) YF_UNROLLED_BY (i, count, 1)

YF_INLINE int32_t yf_min(int32_t a, int32_t b) { return a < b ? a : b; }
YF_INLINE int32_t yf_max(int32_t a, int32_t b) { return a > b ? a : b; }
YF_INLINE int32_t yf_clamp(int32_t v, int32_t lo, int32_t hi) { return yf_min(yf_max(v, lo), hi); }

/* How many samples a side of `pixels` has once it is subsampled by `shift`. */
YF_INLINE int32_t yf_subsampled(int32_t pixels, int32_t shift)
{
    return (pixels + (1 << shift) - 1) >> shift;
}

#endif
