/* Warps of 8- and 16-bit samples, a quad a thread, from a cutout if that has room. */
#include "gpu/kernels/sample/anywhere.h"
#include "gpu/kernels/sample/inside.h"

typedef struct workspace {
    yf_piece copy[YF_CUTOUT_PIECES];
    yf_part parts[YF_PARTS];
} workspace;

/* The quad of thread `t` in the round that begins with quad `first` of the part. */
YF_INLINE void make_quad(YF_LOCAL const yf_block *block, YF_LOCAL const yf_part *part,
                         YF_LOCAL const yf_piece *copy, int32_t first, int32_t t,
                         YF_LOCAL yf_shares *shares)
{
    const way how = {part, copy, part->is_copied, part->is_inside};
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_region pixels = how.part->spots.pixels;
    const yf_spot spot = yf_spot_in(how.part->spots, first + t);
    const int32_t x = yf_mixes() ? yf_quad_x(pass, pixels.x0, t % 16, 16) : spot.x;
    const bool exists =
        (yf_is_plain() && !yf_stores_together()) || (x < pixels.x1 && spot.y < pixels.y1);
    yf_quad quad;
    if (exists && how.is_inside)
        make_inside(block, how, x, spot.y, &quad);
    else if (exists && !how.part->is_pad)
        make_anywhere(block, how, x, spot.y, &quad);
    else
        yf_pad_quad(pass, 15, &quad);
    if (yf_subsamples(pass))
        yf_share_chroma(pass, x, &quad, t % 32, &shares[t / 32]);
    yf_forget_shared(); /* a whole spot is too much to keep in registers until now */
    yf_store_components(block, yf_is_plain() ? spot : yf_spot_in(part->spots, first + t), &quad);
}

YF_INLINE void make_part(YF_LOCAL const yf_block *block, int32_t index, YF_LOCAL workspace *work)
{
    YF_LOCAL const yf_part *part = &work->parts[index];
    if (part->is_copied) {
        if (index)
            yf_barrier();
        YF_EACH_THREAD (t)
            yf_make_cutout(&part->cutout, t, work->copy);
        yf_barrier();
    }
    YF_LOCAL yf_shares *shares = (YF_LOCAL yf_shares *)(work->copy + yf_cutout_room());
    YF_NO_UNROLL
    for (int32_t first = 0; first < part->spots.count; first += YF_BLOCK_THREADS) {
        YF_EACH_THREAD (t)
            if (first + t < part->spots.count)
                make_quad(block, part, work->copy, first, t, shares);
        if (yf_subsamples(&block->plan.pass)) {
            const yf_region pixels = part->spots.pixels;
            const int32_t top = pixels.y0 + first / 16;
            const yf_region made = {pixels.x0, top, pixels.x1,
                                    yf_min(top + YF_BLOCK_THREADS / 16, pixels.y1)};
            yf_barrier();
            YF_EACH_THREAD (t)
                yf_store_chroma(block, made, 16, t, shares, sizeof *shares);
            yf_barrier();
        }
    }
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED workspace work;
    if (!yf_begin(&launch, YF_MATRICES, &block))
        return;
    YF_EACH_THREAD (t) {
        if (t >= YF_PARTS)
            continue;
        const yf_region pixels = yf_part_pixels(&block, t);
        work.parts[t].spots = yf_spots_of(pixels);
        work.parts[t].cutout.size = 0;
        if (pixels.x0 < pixels.x1 && pixels.y0 < pixels.y1)
            yf_plan_part(&block, pixels, &work.parts[t]);
    }
    yf_barrier();
    YF_NO_UNROLL
    for (int32_t i = 0; i < YF_PARTS; i++) {
        const int32_t size = work.parts[i].cutout.size;
        const bool is_half = i % YF_PARTS_A_HALF == 0;
        if (is_half && size > yf_cutout_room() && size <= 4 * yf_cutout_room())
            continue;
        if (size)
            make_part(&block, i, &work);
        i += is_half ? YF_PARTS_A_HALF - 1 : 0;
    }
}
