/* Warps of 8- and 16-bit samples, a quad a thread, from a cutout if that has room. Affine positions
 * advance in fixed point, which is exact where floats are not, and fast where doubles are not. */
#include "gpu/kernels/cutout.h"
#include "gpu/kernels/place.h"
#include "gpu/kernels/quad.h"
#include "gpu/kernels/spread.h"

typedef struct __attribute__((aligned(16))) workspace {
    yf_cutout copy;
    int64_t corners[2][4]; /* of a part of the tile, by axis */
    int64_t steps[2][2];   /* of an affine warp: by axis, then across and down */
    bool is_inside;        /* the part is all picture, and its taps exist */
} workspace;

/* How a part is sampled. These are constants, so each way has code of its own. */
typedef struct way {
    bool is_copied, is_inside, is_paired;
} way;

YF_INLINE bool is_affine(YF_LOCAL const yf_pass *pass)
{
    return yf_is_plain() || pass->mapping == YF_AFFINE;
}

YF_INLINE int32_t filter_of(YF_LOCAL const yf_pass *pass)
{
    return yf_is_plain() ? (int32_t)YF_LINEAR : pass->filter;
}

YF_INLINE bool reads(YF_LOCAL const yf_pass *pass, int slot)
{
    if (slot == 3 && yf_dst_channels() != 4)
        return false;
    return yf_is_plain() ? slot < 3 : pass->src.slots >> slot & 1;
}

/* Threads 0 to 7 place the corners, and the next four find the steps. */
YF_INLINE void place_corner(YF_LOCAL const yf_pass *pass, yf_region part, int32_t t,
                            YF_LOCAL workspace *work)
{
    const int32_t a = t & 1, i = t >> 1;
    const int32_t x = i & 1 ? part.x1 - 1 : part.x0, y = i & 2 ? part.y1 - 1 : part.y0;
    if (i >= 4)
        work->steps[a][i & 1] = yf_place(pass, a, part.x0 + !(i & 1), part.y0 + (i & 1)) -
                                yf_place(pass, a, part.x0, part.y0);
    else if (is_affine(pass) || yf_is_ahead(pass, x, y) == yf_is_ahead(pass, part.x0, part.y0))
        work->corners[a][i] = yf_place(pass, a, x, y);
    else /* the horizon runs through the part, so its corners do not bound it */
        work->corners[a][i] = YF_NOWHERE;
}

YF_INLINE int32_t sample_near(YF_LOCAL const yf_axis *axis, int32_t pixel, int32_t taps)
{
    return yf_tap_sample(axis, yf_whole(axis->origin + pixel * axis->step) + taps);
}

YF_INLINE void plan_part(YF_LOCAL const yf_block *block, yf_region part, YF_LOCAL workspace *work)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t reach = filter_of(pass) == YF_CUBIC ? 2 : 1;
    bool is_inside = part.x0 >= pass->picture.x0 && part.y0 >= pass->picture.y0 &&
                     part.x1 <= pass->picture.x1 && part.y1 <= pass->picture.y1 && reach == 1;
    bool is_near = true;
    int32_t low[2], high[2];
    YF_UNROLLED (a, 2) {
        low[a] = high[a] = yf_whole(work->corners[a][0]);
        YF_UNROLLED (i, 4) {
            low[a] = yf_min(low[a], yf_whole(work->corners[a][i]));
            high[a] = yf_max(high[a], yf_whole(work->corners[a][i]));
        }
        const int32_t last = pass->axis[0][a].last;
        is_near &= low[a] > -(1 << 20) && high[a] < 1 << 20;
        is_inside &=
            low[a] > 1 && high[a] < last - 3 && pass->axis[1][a].shift == (int32_t)yf_repeats();
        low[a] = yf_clamp(low[a] - 1, 0, last); /* with a margin for rounding */
        high[a] = yf_clamp(high[a] + 1, 0, last);
    }
    yf_region samples[2];
    YF_UNROLLED (grid, 2) {
        YF_LOCAL const yf_axis *axis = pass->axis[grid];
        const yf_region box = {sample_near(&axis[0], low[0], 1 - reach),
                               sample_near(&axis[1], low[1], 1 - reach),
                               sample_near(&axis[0], high[0], reach + grid),
                               sample_near(&axis[1], high[1], reach + grid)};
        samples[grid] = box;
    }
    work->is_inside = is_inside;
    if (is_near && yf_max(high[0] - low[0], high[1] - low[1]) < 4096)
        yf_plan_cutout(block, samples, &work->copy);
    else
        work->copy.bytes = 0x7fffffff;
}

/* The two taps along an axis on each grid. */
typedef struct footing {
    yf_two_taps grid[2];
    float coverage;
} footing;

/* A linear tap that is clamped reads what its partner does. So dropping it, as a constant border
 * asks, only scales the clamped sample by the coverage. */
YF_INLINE footing footing_at(YF_LOCAL const yf_pass *pass, int a, bool inside, int64_t position)
{
    YF_LOCAL const yf_axis *luma = &pass->axis[0][a], *chroma = &pass->axis[1][a];
    footing at;
    at.coverage = 1.0F;
    position = yf_snap(filter_of(pass), position);
    if (!inside) {
        const int32_t tap = yf_whole(position);
        if (!pass->replicate)
            at.coverage = yf_saturate((float)(tap + 1) + yf_fraction(position)) *
                          yf_saturate((float)(luma->last + 1 - tap) - yf_fraction(position));
        else if ((uint32_t)tap >= (uint32_t)luma->last)
            position = tap < 0 ? 0 : luma->last * YF_ONE;
    }
    const bool is_halved = yf_is_plain() ? !yf_repeats() : chroma->step != YF_ONE;
    const int64_t chroma_position = chroma->origin + (position >> is_halved);
    if (!inside) {
        at.grid[0] = yf_two_taps_at(luma, position);
        at.grid[1] = yf_two_taps_at(chroma, chroma_position);
        return at;
    }
    at.grid[0].sample = yf_whole(position);
    at.grid[0].weight = yf_fraction(position);
    if (yf_repeats()) {
        at.grid[1].sample = at.grid[0].sample >> 1;
        at.grid[1].weight = at.grid[0].sample & 1 ? at.grid[0].weight : 0.0F;
    } else {
        at.grid[1].sample = yf_whole(chroma_position);
        at.grid[1].weight = yf_fraction(chroma_position);
    }
    return at;
}

/* Blends four taps of one slot, or of a pair. */
YF_INLINE void blend_taps(YF_LOCAL const yf_block *block, YF_LOCAL const yf_cutout *copy, way how,
                          int slot, int slots, yf_two_taps across, yf_two_taps down, float *values)
{
    const yf_reader reader = yf_cutout_reader(block, how.is_copied, copy, slot);
    const int32_t first = down.sample * reader.down + across.sample * reader.across;
    const int32_t right = how.is_inside || across.weight != 0.0F ? reader.across : 0;
    const int32_t below = how.is_inside || down.weight != 0.0F ? reader.down : 0;
    const uint32_t mask = yf_word_mask(&block->plan.pass.src, slot);
    const yf_square square = {{0, 0}, 0, across.weight, down.weight};
    uint32_t words[4];
    YF_UNROLLED (i, 4)
        words[i] = mask & yf_cutout_read(how.is_copied, copy, reader,
                                         first + i / 2 * below + i % 2 * right, slots * YF_IN);
    YF_UNROLLED (c, slots) {
        float corners[4];
        YF_UNROLLED (i, 4)
            corners[i] = yf_unpack_raised(&words[i], YF_IN, c);
        values[c] = yf_blend(&square, corners, YF_MAGIC);
    }
}

/* A pixel's samples, which have been multiplied by its coverage. */
typedef struct sampled {
    float v[4];
    float coverage;
    bool is_pad;
} sampled;

YF_INLINE sampled sample_linear(YF_LOCAL const yf_block *block, YF_LOCAL const yf_cutout *copy,
                                way how, const int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const footing across = footing_at(pass, 0, how.is_inside, position[0]),
                  down = footing_at(pass, 1, how.is_inside, position[1]);
    sampled pixel = {{0}, across.coverage * down.coverage};
    YF_UNROLLED (s, 4) {
        if (reads(pass, s) && !(how.is_paired && s == 2))
            blend_taps(block, copy, how, s, 1 + (how.is_paired && s == 1),
                       across.grid[yf_slot_grid(s)], down.grid[yf_slot_grid(s)], &pixel.v[s]);
        pixel.v[s] *= pixel.coverage;
    }
    pixel.is_pad = pixel.coverage == 0.0F;
    return pixel;
}

YF_INLINE sampled sample_cubic(YF_LOCAL const yf_block *block, YF_LOCAL const yf_cutout *copy,
                               way how, const int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    yf_spread across[2], down[2];
    sampled pixel = {{0}};
    pixel.coverage = yf_spread_axis(pass, YF_CUBIC, 0, position[0], across) *
                     yf_spread_axis(pass, YF_CUBIC, 1, position[1], down);
    pixel.is_pad = !across[0].meets_frame || !down[0].meets_frame;
    YF_UNROLLED (s, 4) {
        if (!reads(pass, s))
            continue;
        const yf_reader reader = yf_cutout_reader(block, how.is_copied, copy, s);
        const uint32_t mask = yf_word_mask(&pass->src, s);
        const int grid = yf_slot_grid(s);
        YF_UNROLLED (r, YF_WARP_TAPS) {
            float row = 0.0F;
            YF_UNROLLED (i, YF_WARP_TAPS) {
                const int32_t offset =
                    down[grid].sample[r] * reader.down + across[grid].sample[i] * reader.across;
                row += across[grid].weight[i] *
                       (float)(yf_cutout_read(how.is_copied, copy, reader, offset, YF_IN) & mask);
            }
            pixel.v[s] += down[grid].weight[r] * row;
        }
    }
    return pixel;
}

YF_INLINE void place_quad(YF_LOCAL const workspace *work, yf_region part, yf_spot spot,
                          int64_t position[2])
{
    YF_UNROLLED (a, 2)
        position[a] = (int64_t)((uint64_t)work->corners[a][0] +
                                (uint64_t)work->steps[a][0] * (uint32_t)(spot.x - part.x0) +
                                (uint64_t)work->steps[a][1] * (uint32_t)(spot.y - part.y0));
}

/* Samples pixel `p` of a quad, and moves `position` on. A quad that the part cuts short repeats its
 * last pixel. */
YF_INLINE sampled sample_next(YF_LOCAL const yf_block *block, YF_LOCAL const workspace *work,
                              way how, yf_region part, yf_spot spot, int32_t p, int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_UNROLLED (a, 2) {
        if (!is_affine(pass))
            position[a] = yf_place(pass, a, yf_min(spot.x + p, part.x1 - 1), spot.y);
        else if (p && (yf_is_plain() || spot.x + p < part.x1))
            position[a] += work->steps[a][0];
    }
    return !how.is_inside && filter_of(pass) == YF_CUBIC
               ? sample_cubic(block, &work->copy, how, position)
               : sample_linear(block, &work->copy, how, position);
}

YF_INLINE void sample_inside(YF_LOCAL const yf_block *block, YF_LOCAL const workspace *work,
                             way how, yf_region part, yf_spot spot, yf_quad *quad)
{
    int64_t position[2];
    place_quad(work, part, spot, position);
    YF_UNROLLED (p, 4) {
        const sampled pixel = sample_next(block, work, how, part, spot, p, position);
        YF_UNROLLED (s, 4)
            quad->v[s][p] = pixel.v[s];
    }
}

/* Samples and shades a quad anywhere. Each pixel comes in last, and moves the others up. */
YF_INLINE void make_anywhere(YF_LOCAL const yf_block *block, YF_LOCAL const workspace *work,
                             bool is_copied, yf_region part, yf_spot spot, yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const way copied = {true, false, false}, direct = {false, false, false};
    int64_t position[2];
    place_quad(work, part, spot, position);
    YF_NO_UNROLL
    for (int32_t p = 0; p < 4; p++) {
        const sampled pixel = is_copied ? sample_next(block, work, copied, part, spot, p, position)
                                        : sample_next(block, work, direct, part, spot, p, position);
        yf_forget_shared();
        const yf_palette palette = yf_quad_palette(pass);
        const yf_color v = {{pixel.v[0], pixel.v[1], pixel.v[2]}};
        yf_color c = yf_decode(pass, &palette, v, pixel.coverage);
        YF_UNROLLED (s, 3)
            c.c[s] += (1.0F - pixel.coverage) * pass->border[s];
        YF_UNROLLED (i, 12)
            quad->v[i / 3][i % 3] = quad->v[i / 3][i % 3 + 1];
        yf_put_pixel(&palette, c, 3, quad);
        if (reads(pass, 3))
            quad->v[3][3] = pixel.v[3] * pass->alpha_scale + (1.0F - pixel.coverage) * pass->pad[3];
        if (pixel.is_pad || !yf_meets_picture(pass, spot.x + p, spot.y, 1, 1) ||
            position[0] == YF_NOWHERE || position[1] == YF_NOWHERE)
            yf_put_pad(pass, 3, quad);
    }
}

YF_INLINE void make_quad(YF_LOCAL const yf_block *block, YF_LOCAL const workspace *work,
                         bool is_copied, yf_region part, yf_spot spot, yf_quad *quad)
{
    const way pairs = {true, true, true}, copied = {true, true, false};
    const way direct = {false, true, false};
    if (!work->is_inside) {
        make_anywhere(block, work, is_copied, part, spot, quad);
        return;
    }
    if (!is_copied)
        sample_inside(block, work, direct, part, spot, quad);
    else if (reads(&block->plan.pass, 1) && yf_are_paired(block))
        sample_inside(block, work, pairs, part, spot, quad);
    else
        sample_inside(block, work, copied, part, spot, quad);
    yf_shade_slots(&block->plan.pass, 0, quad);
}

YF_INLINE void sample_part(YF_LOCAL const yf_block *block, YF_LOCAL const workspace *work,
                           bool is_copied, yf_region part)
{
    YF_SHARE_OUT (i, yf_spot_count(part)) {
        const yf_spot spot = yf_spot_in(part, i);
        yf_quad quad = {{{0}}};
        if (!yf_stores_together() || yf_has_quad(spot))
            make_quad(block, work, is_copied, part, spot, &quad);
        yf_store_slots(block, spot, &quad);
    }
}

/* Part 0 is the whole tile, and parts 1 to 4 are its quarters. */
YF_INLINE yf_region part_of(YF_LOCAL const yf_block *block, int32_t index)
{
    const int32_t width = yf_min(block->plan.tiling.width, block->plan.pass.width - block->x);
    const int32_t height = yf_min(block->plan.tiling.height, block->plan.pass.height - block->y);
    const int32_t x = block->x + yf_min((width + 7) / 8 * 4, width),
                  y = block->y + (height + 1) / 2;
    const yf_region part = {index == 2 || index == 4 ? x : block->x, index > 2 ? y : block->y,
                            index % 2 ? x : block->x + width,
                            index == 1 || index == 2 ? y : block->y + height};
    return part;
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED workspace work;
    if (!yf_begin(&launch, YF_MATRICES, &block))
        return;
    YF_NO_UNROLL
    for (int32_t index = 0; index <= 4; index++) {
        const yf_region part = part_of(&block, index);
        if (part.x0 == part.x1 || part.y0 == part.y1)
            continue;
        YF_SHARE_OUT (t, is_affine(&block.plan.pass) ? 12 : 8)
            place_corner(&block.plan.pass, part, t, &work);
        yf_warp_barrier();
        YF_SHARE_OUT (t, 1)
            plan_part(&block, part, &work);
        yf_barrier();
        const bool fits = yf_cutout_fits(&work.copy);
        const bool splits = !fits && index == 0 && work.copy.bytes <= 4 * 16 * YF_CUTOUT_PIECES;
        if (fits) {
            YF_EACH_THREAD (t)
                yf_make_cutout(t, &work.copy);
            yf_barrier();
        }
        if (!splits)
            sample_part(&block, &work, fits, part);
        if (index == 0 && !splits)
            return;
        yf_barrier();
    }
}
