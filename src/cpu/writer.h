/* Stores rows of floats, and padding, in the planes of a destination. */
#ifndef YF_CPU_WRITER_H
#define YF_CPU_WRITER_H

#include "cpu/kernel.h"

typedef struct yf_row_writer {
    const yf_pass *pass;
    const yf_float_dsp *dsp;
    yf_packing packings[4];
    int32_t packing_count;
    float *zeros; /* YF_RUN zeros */
} yf_row_writer;

/* Sets up a writer for those of `components` that the destination has. */
void yf_set_up_writer(yf_row_writer *writer, const yf_pass *pass, int32_t components,
                      const yf_float_dsp *dsp, yf_arena *arena);

void yf_write_run(const yf_row_writer *writer, const yf_addresses *at, int32_t x, int32_t y,
                  const yf_values *values, int32_t count);

/* The values that store a run of padding. */
yf_values yf_pad_values(const yf_row_writer *writer);

/* Pads all of rows y0 to y1 that is not picture. */
void yf_write_padding(const yf_row_writer *writer, const yf_addresses *at, int32_t y0, int32_t y1);

/* For a destination with patches: takes a table of where each piece of a row lies. Returns NULL if
 * the arena only measures. */
const uint32_t *yf_take_piece_offsets(const yf_pass *pass, yf_arena *arena);

/* The bytes from a plane's start to row y of such a destination, or to its last row. */
YF_INLINE ptrdiff_t yf_patch_row_offset(const yf_pass *pass, int32_t y)
{
    return yf_cut_offset(&pass->cuts, 1, yf_min(y, pass->height - 1), (int32_t)pass->dst.pitch[0]);
}

/* Takes a zeroed row of floats, with YF_SLACK more at each end. Returns NULL if the arena only
 * measures. */
float *yf_take_row(yf_arena *arena, size_t count);

#endif
