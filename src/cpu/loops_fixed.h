/* Resizing in fixed point, in portable C. All instruction sets give the same sums as these. */
#ifndef YF_CPU_LOOPS_FIXED_H
#define YF_CPU_LOOPS_FIXED_H

#include "cpu/dsp_float.h"
#include "cpu/words.h"

YF_INLINE void yf_filter_down_fixed_as(int32_t bytes, int16_t *restrict out, yf_fixed_rows rows,
                                       ptrdiff_t count)
{
    const uint32_t mask = yf_max_code(rows.depth);
    for (ptrdiff_t start = 0; start < count; start += YF_STRIP) {
        const ptrdiff_t length = count - start < YF_STRIP ? count - start : YF_STRIP;
        int32_t sums[YF_STRIP];
        for (ptrdiff_t x = 0; x < length; x++)
            sums[x] = rows.bias;
        for (ptrdiff_t tap = 0; tap < rows.taps; tap++) {
            const uint8_t *row = rows.first + tap * rows.pitch + start * bytes;
            const int16_t weight = rows.weights[rows.taps % 2 + tap];
            for (ptrdiff_t x = 0; x < length; x++) {
                const uint32_t word = yf_read_word(row + x * bytes, bytes);
                sums[x] += weight * (int16_t)(bytes == 1 ? word : word >> rows.code_shift & mask);
            }
        }
        for (ptrdiff_t x = 0; x < length; x++)
            out[start + x] = (int16_t)(sums[x] >> rows.shift);
    }
}

static inline void yf_filter_down_fixed(int16_t *out, const yf_fixed_rows *rows, ptrdiff_t count)
{
    if (rows->depth == 8)
        yf_filter_down_fixed_as(1, out, *rows, count);
    else
        yf_filter_down_fixed_as(2, out, *rows, count);
}

YF_INLINE void yf_split_fixed_as(ptrdiff_t step, int16_t *restrict first, int16_t *restrict second,
                                 int16_t *restrict third, int16_t *restrict fourth,
                                 const int16_t *restrict line, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++) {
        first[x] = line[x * step];
        second[x] = line[x * step + 1];
        if (step > 2)
            third[x] = line[x * step + 2];
        if (step > 3)
            fourth[x] = line[x * step + 3];
    }
}

/* Compilers vectorise this and the next, once for each instruction set. */
static inline void yf_split_fixed(int16_t *out, ptrdiff_t pitch, const int16_t *line,
                                  ptrdiff_t step, ptrdiff_t count)
{
    count = (count + YF_WIDE_WINDOW - 1) & -YF_WIDE_WINDOW;
    if (step == 2)
        yf_split_fixed_as(2, out, out + pitch, NULL, NULL, line, count);
    else if (step == 3)
        yf_split_fixed_as(3, out, out + pitch, out + 2 * pitch, NULL, line, count);
    else
        yf_split_fixed_as(4, out, out + pitch, out + 2 * pitch, out + 3 * pitch, line, count);
}

static inline void yf_widen_fixed(float *restrict out, const int16_t *restrict line, float scale,
                                  float offset, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++)
        out[x] = (float)line[x] * scale + offset;
}

/* Filters one line, with narrow windows. */
YF_INLINE void yf_filter_across_fixed_as(ptrdiff_t pairs, float *out, const int16_t *line,
                                         yf_windows windows, ptrdiff_t start, ptrdiff_t count)
{
    const ptrdiff_t values = 2 * pairs, outputs = YF_NARROW_WINDOW / values;
    for (ptrdiff_t x = 0; x < count; x += YF_GROUP) {
        const int32_t *starts = yf_window_starts(&windows, start + x);
        const int16_t *vectors = yf_window_vectors(&windows, start + x);
        for (ptrdiff_t i = 0; i < YF_GROUP; i++) {
            const ptrdiff_t place = i / outputs % pairs * 2 + i / (YF_GROUP / 2);
            const int16_t *own = vectors + place * YF_NARROW_WINDOW + i % outputs * values;
            const int16_t *taps = line + starts[place] + (uint8_t)own[0] / 2;
            int32_t sum = 0;
            for (ptrdiff_t step = 0; step < windows.steps; step++)
                for (ptrdiff_t k = 0; k < values; k++)
                    sum += taps[step * values + k] * own[(step + 1) * YF_GROUP * values + k];
            out[x + i] = (float)sum * windows.scale + windows.offset;
        }
    }
}

static inline void yf_filter_across_fixed(float *const out[], const int16_t *const lines[],
                                          int32_t channels, const yf_windows *windows,
                                          ptrdiff_t start, ptrdiff_t count)
{
    for (int32_t c = 0; c < channels; c++)
        YF_WITH_PAIRS(windows->pairs, yf_filter_across_fixed_as, out[c], lines[c], *windows, start,
                      count);
}

#endif
