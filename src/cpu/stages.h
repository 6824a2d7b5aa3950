/* A resize that shrinks one axis much and enlarges the other would filter the same samples over and
 * over, if each run of each line were resampled by itself. It takes two stages instead. The first
 * shrinks into rows of floats, which are kept, and the second enlarges those. */
#ifndef YF_CPU_STAGES_H
#define YF_CPU_STAGES_H

#include "cpu/resampler.h"

typedef struct yf_stages {
    yf_resampler first;  /* reads the source; the only one unless `kept` is set */
    yf_resampler second; /* reads the kept rows */
    bool is_across_first;

    /* Row y is kept in place `y % places`. The first places are repeated after the last, so that
     * the rows of a line always follow each other. A place has each channel's `width` floats in
     * turn. */
    float *kept;
    int32_t places, repeated, channels, width;
    /* Rows are made in chunks, as they are needed. This says which row each chunk of each place
     * holds. */
    int32_t *holders;
    int32_t chunks;
} yf_stages;

/* `down` is the axis that the task's rows lie along. */
void yf_set_up_stages(yf_stages *self, const yf_resampling *task, const yf_axis *down,
                      const yf_dsp *dsp, yf_arena *arena);

/* Makes `outputs` of one line, as yf_resample does. */
void yf_run_stages(const yf_stages *self, const yf_pass *pass, const yf_addresses *at, int32_t line,
                   yf_interval outputs, float *const out[]);

void yf_forget_kept_rows(const yf_stages *self);

#endif
