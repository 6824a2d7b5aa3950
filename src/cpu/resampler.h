/* A resampler makes lines of output from the rows of some subplanes. It first filters down, which
 * works on whole vectors of words however they are interleaved, and then across the one line that
 * results. */
#ifndef YF_CPU_RESAMPLER_H
#define YF_CPU_RESAMPLER_H

#include "cpu/weights.h"

/* The `length` samples or outputs from `first` on. */
typedef struct yf_interval {
    int32_t first, length;
} yf_interval;

/* What a resampler is to do. */
typedef struct yf_resampling {
    yf_subplanes subplanes; /* alike but for their places and components */
    yf_tap_spans rows;      /* of each line */
    yf_axis across;
    int32_t filter, outputs; /* across */
    int32_t depth;           /* of the codes, if they may be filtered in fixed point; otherwise 0 */
    bool blends;             /* colours are weighted by alpha */
    bool is_light;           /* a line is made of two rows at most, or of a few of a field */
} yf_resampling;

/* The rows that one line reads, by subplane. `first` is the start of the first of them. */
typedef struct yf_line_rows {
    const uint8_t *first[4];
    int64_t pitch[4];
    const yf_tap_span *span;
    int32_t ahead; /* the rows from these to those of the next line */
} yf_line_rows;

typedef struct yf_resampler yf_resampler;

/* Fills out[s] for each component s of the subplanes. Each has YF_SLACK spare values at both
 * ends. */
typedef void yf_resample(const yf_resampler *self, const yf_line_rows *rows, yf_interval outputs,
                         float *const out[]);

struct yf_resampler {
    yf_resampling task;
    const yf_float_dsp *dsp;
    yf_resample *resample;
    int32_t reach; /* of the filter across, in whole taps */

    /* In floats: a table unless columns are copied or doubled, and one line, as it is stored and as
     * it is filtered across. */
    yf_columns columns;
    float *words, *values;

    /* The same in fixed point, where each channel has a line, `pitch` values after the last. Where
     * columns are copied, the windows have no steps. */
    yf_windows windows;
    int16_t *interleaved, *lines;
    ptrdiff_t pitch;
};

void yf_set_up_resampler(yf_resampler *self, const yf_resampling *task, const yf_dsp *dsp,
                         yf_arena *arena);

/* The samples of a row that are read for `outputs`: those that have weight, and a few more. */
yf_interval yf_samples_of(const yf_resampler *self, yf_interval outputs);

#endif
