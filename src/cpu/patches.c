#include "cpu/patches.h"

#include <string.h>

#include "cpu/kernels.h"
#include "cpu/pipeline.h"
#include "cpu/turn.h"

typedef struct dealer {
    const yf_pass *pass;
    yf_pass uncut;
    const yf_kernel *kernel; /* for `uncut` */
    void *state;
    int32_t planes, rows; /* the rows that are written at a time */
    uint8_t *buffers[3];
    int32_t pieces, piece_bytes; /* of a row */
    const uint32_t *piece_offsets;
} dealer;
_Static_assert(sizeof(dealer) <= YF_STATE_BYTES, "the state must fit");

static bool accepts(const yf_pass *pass)
{
    return pass->cuts.copies && !yf_pipeline_stores_patches(pass);
}

static void set_up(void *state, const yf_pass *pass, const yf_dsp *dsp, yf_arena *arena)
{
    dealer *self = state;
    const int32_t step = pass->dst.component[0].step;
    *self = (dealer){.pass = pass,
                     .uncut = *pass,
                     .planes = pass->dst.pitch[1] ? 3 : 1,
                     .rows = yf_min(yf_tile_height(pass), pass->height),
                     .pieces = pass->width / pass->cuts.size[0],
                     .piece_bytes = pass->cuts.size[0] * step};
    self->uncut.cuts = (yf_cuts){0};
    for (int32_t p = 0; p < self->planes; p++) {
        self->uncut.dst.pitch[p] = yf_round_up(pass->width * step, YF_CACHE_LINE);
        self->buffers[p] = yf_take(arena, (size_t)self->rows, (size_t)self->uncut.dst.pitch[p]);
    }
    self->piece_offsets = yf_take_piece_offsets(pass, arena);
    _Alignas(YF_CACHE_LINE) uint8_t measuring[YF_STATE_BYTES];
    self->kernel =
        yf_turn_kernel.accepts(&self->uncut) ? &yf_turn_kernel : yf_kernel_from_table(&self->uncut);
    self->state = yf_take(arena, 1, YF_STATE_BYTES);
    self->kernel->set_up(arena->base ? self->state : measuring, &self->uncut, dsp, arena);
}

/* Copies pieces of `chunk` to 2 * `chunk` bytes, each as two moves that may overlap. With a chunk
 * of 0 they have any size. `ahead` is how far on the next row's pieces lie. */
YF_INLINE void deal_pieces(size_t chunk, const dealer *self, uint8_t *to, const uint8_t *from,
                           ptrdiff_t ahead)
{
    const size_t bytes = (size_t)self->piece_bytes;
    const uint32_t *offsets = self->piece_offsets;
    for (int32_t i = 0, pieces = self->pieces; i < pieces; i++, from += bytes) {
        uint8_t *piece = to + offsets[i];
        memcpy(piece, from, chunk ? chunk : bytes);
        memcpy(piece + bytes - chunk, from + bytes - chunk, chunk);
        YF_PREFETCH(piece + ahead + bytes - 1);
    }
}

static void deal_row(const dealer *self, const yf_addresses *at, int32_t y, int32_t row)
{
    const yf_cuts *cuts = &self->pass->cuts;
    const int32_t bytes = self->piece_bytes;
    const ptrdiff_t offset = yf_patch_row_offset(self->pass, y);
    const ptrdiff_t ahead = yf_patch_row_offset(self->pass, y + 1) - offset;
    for (int32_t p = 0; p < self->planes; p++) {
        const uint8_t *from = self->buffers[p] + row * self->uncut.dst.pitch[p];
        uint8_t *to = (uint8_t *)(uintptr_t)at->dst[p] + offset;
        for (int32_t copy = 0; copy < cuts->copies; copy++, to += cuts->copy_stride) {
            if (bytes >= 32 && bytes <= 64)
                deal_pieces(32, self, to, from, ahead);
            else if (bytes >= 16 && bytes <= 32)
                deal_pieces(16, self, to, from, ahead);
            else if (bytes >= 8 && bytes <= 16)
                deal_pieces(8, self, to, from, ahead);
            else
                deal_pieces(0, self, to, from, ahead);
        }
    }
}

static void run(void *state, const yf_addresses *at, int32_t y0, int32_t y1)
{
    const dealer *self = state;
    for (int32_t y = y0; y < y1; y += self->rows) {
        const int32_t end = yf_min(y + self->rows, y1);
        yf_addresses buffered = *at; /* where row 0 would be, so that row y is the buffer's first */
        for (int32_t p = 0; p < self->planes; p++)
            buffered.dst[p] =
                (uintptr_t)self->buffers[p] - (uint64_t)(y * self->uncut.dst.pitch[p]);
        self->kernel->run(self->state, &buffered, y, end);
        for (int32_t row = y; row < end; row++)
            deal_row(self, at, row, row - y);
    }
}

static void forget(void *state)
{
    const dealer *self = state;
    if (self->kernel->forget)
        self->kernel->forget(self->state);
}

const yf_kernel yf_patches_kernel = {"patches", accepts, set_up, run, forget};
