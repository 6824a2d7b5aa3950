/* The float pipeline, which runs any pass: sample, shade, average chroma, store. It works on short
 * runs of pixels that stay in the cache. A kernel class brings the sampler. */
#ifndef YF_CPU_PIPELINE_H
#define YF_CPU_PIPELINE_H

#include "cpu/shader.h"
#include "cpu/writer.h"

/* The rows of a run: the four components, then a warp's coverage. */
enum { YF_COVERAGE = 4, YF_RUN_ROWS };

/* Where a run lies in the source. Only at the border is its coverage filled in, and outside it is
 * padding and has no samples either. */
typedef enum yf_run_location { YF_INSIDE, YF_AT_BORDER, YF_OUTSIDE } yf_run_location;

/* Fills out[s][0] to out[s][count - 1] for each component of the source, with outputs `start`
 * onward of output line `line`. Both count from the picture's corner, along the stored axes in a
 * resize. */
typedef yf_run_location yf_sampler(void *state, const yf_addresses *at, int32_t line, int32_t start,
                            int32_t count, float *const out[YF_RUN_ROWS]);

enum { YF_RECENT_ROWS = 4 }; /* a chroma sample covers no rows that lie further apart */

/* The first member of a kernel's state, which the sampler is given. */
typedef struct yf_pipeline {
    const yf_pass *pass;
    const yf_float_dsp *dsp;
    yf_sampler *sample;
    yf_shader shader;
    yf_row_writer writer, chroma_writer;
    float *sampled[YF_RUN_ROWS], *shaded[4];

    yf_region tile;  /* the part of the picture that `turned` holds */
    float *lines[4]; /* a group of lines, before they are turned */
    float *transposed[4];
    float *chroma[YF_RECENT_ROWS][2]; /* of whole pixels, before it is averaged */
} yf_pipeline;

void yf_set_up_pipeline(yf_pipeline *pipeline, const yf_pass *pass, const yf_float_dsp *dsp,
                        yf_sampler *sample, yf_arena *arena);

/* A yf_kernel's `run`. */
void yf_run_pipeline(void *state, const yf_addresses *at, int32_t y0, int32_t y1);

int32_t yf_tile_height(const yf_pass *pass);

#endif
