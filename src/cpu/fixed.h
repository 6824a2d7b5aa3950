/* A resize's weights in 16-bit fixed point. Those of an output still sum to exactly 1, so that a
 * flat area keeps its value. */
#ifndef YF_CPU_FIXED_H
#define YF_CPU_FIXED_H

#include "cpu/weights.h"

enum {
    YF_DEEPEST_FIXED = 12, /* a line in fixed point would lose bits of deeper codes */
    /* With more taps across, the roundings of their weights would add up to too much. */
    YF_MOST_FIXED_COLUMNS = 512,
    /* More rows lie on too many pages to be read side by side. Floats sum them in several sweeps.
     */
    YF_MOST_FIXED_ROWS = 1024,
};

/* Both take their tables from `arena`, and fill them unless it only measures. */

/* Gives each span its weights in fixed point, for codes of `depth` bits. Returns a bound on the
 * magnitude of the lines' values. */
float yf_fix_rows(const yf_tap_spans *rows, int32_t depth, yf_arena *arena);

/* The table for `count` outputs along `axis`, with windows of `size` values, none of which is
 * greater than `bound` in magnitude. Its `scale` gives a sum in the line's units. */
yf_windows yf_fix_columns(const yf_axis *axis, int32_t filter, int32_t count, int32_t size,
                          float bound, yf_arena *arena);

#endif
