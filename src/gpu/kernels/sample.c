/* Warps of 8- and 16-bit samples, a quad a thread, from a cutout if that has room. Affine positions
 * advance in fixed point, which is exact where floats are not, and fast where doubles are not. */
#include "gpu/kernels/cutout.h"
#include "gpu/kernels/place.h"
#include "gpu/kernels/quad.h"
#include "gpu/kernels/spread.h"

/* Each half of the tile is one part or, if its cutout is too large, the four that follow it. */
enum { PARTS_A_HALF = 5, PARTS = 2 * PARTS_A_HALF };

typedef struct __attribute__((aligned(16))) tile_part {
    yf_region pixels;
    int64_t steps[2][2]; /* of an affine warp: by axis, then across and down */
    int64_t corner[2];
    yf_cutout cutout;
    bool is_inside; /* it is all picture, and all its taps exist */
    bool is_pad;    /* none do */
} tile_part;

typedef struct workspace {
    yf_piece copy[YF_CUTOUT_PIECES];
    tile_part parts[PARTS];
} workspace;

/* How a part is sampled. The flags are constants, so each way has code of its own. */
typedef struct way {
    YF_LOCAL const tile_part *part;
    YF_LOCAL const yf_piece *copy;
    bool is_copied, is_inside, is_paired;
} way;

YF_INLINE bool is_affine(YF_LOCAL const yf_pass *pass)
{
    return yf_is_usual() || pass->mapping == YF_AFFINE;
}

YF_INLINE int32_t filter_of(YF_LOCAL const yf_pass *pass)
{
    return yf_is_usual() ? (int32_t)YF_LINEAR : pass->filter;
}

YF_INLINE bool reads(YF_LOCAL const yf_pass *pass, int slot)
{
    if (slot == 3 && yf_dst_channels() != 4)
        return false;
    return yf_is_usual() ? slot < 3 : pass->src.slots >> slot & 1;
}

YF_INLINE yf_region pixels_of(YF_LOCAL const yf_block *block, int32_t index)
{
    yf_region r = {block->x, block->y,
                   yf_min(block->x + block->plan.tiling.width, block->plan.pass.width),
                   yf_min(block->y + block->plan.tiling.height, block->plan.pass.height)};
    int32_t x = yf_min(r.x0 + YF_SAMPLE_PART, r.x1);
    r.x0 = index < PARTS_A_HALF ? r.x0 : x;
    r.x1 = index < PARTS_A_HALF ? x : r.x1;
    const int32_t quarter = index % PARTS_A_HALF - 1, y = (r.y0 + r.y1 + 1) / 2;
    x = yf_min(r.x0 + YF_SAMPLE_PART / 2, r.x1);
    const yf_region within = {quarter & 1 ? x : r.x0, quarter & 2 ? y : r.y0,
                              quarter & 1 ? r.x1 : x, quarter & 2 ? r.y1 : y};
    return quarter < 0 ? r : within;
}

/* The luma pixels that the corners of a part fall in, which bound those of the rest. If the horizon
 * runs through the part, there are no bounds. */
YF_INLINE yf_region bounds_of(YF_LOCAL const yf_pass *pass, yf_region pixels)
{
    yf_region bounds = {0x7fffffff, 0x7fffffff, -0x7fffffff, -0x7fffffff};
    YF_UNROLLED (i, 4) {
        const int32_t x = i & 1 ? pixels.x1 - 1 : pixels.x0, y = i & 2 ? pixels.y1 - 1 : pixels.y0;
        const int32_t across = yf_whole(yf_place(pass, is_affine(pass), 0, x, y)),
                      down = yf_whole(yf_place(pass, is_affine(pass), 1, x, y));
        const yf_region grown = {yf_min(bounds.x0, across), yf_min(bounds.y0, down),
                                 yf_max(bounds.x1, across), yf_max(bounds.y1, down)};
        bounds = grown;
        if (!is_affine(pass) && yf_is_ahead(pass, x, y) != yf_is_ahead(pass, pixels.x0, pixels.y0))
            bounds.x0 = -0x7fffffff;
    }
    return bounds;
}

YF_INLINE int32_t sample_near(YF_LOCAL const yf_axis *axis, int32_t pixel, int32_t taps)
{
    return yf_tap_sample(axis, yf_whole(axis->origin + pixel * axis->step) + taps);
}

YF_INLINE void plan_part(YF_LOCAL const yf_block *block, yf_region pixels, YF_LOCAL tile_part *part)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t reach = filter_of(pass) == YF_CUBIC ? 2 : 1;
    const yf_region bounds = bounds_of(pass, pixels);
    int32_t low[2] = {bounds.x0, bounds.y0}, high[2] = {bounds.x1, bounds.y1};
    bool is_inside = (pixels.x0 >= pass->picture.x0) & (pixels.y0 >= pass->picture.y0) &
                     (pixels.x1 <= pass->picture.x1) & (pixels.y1 <= pass->picture.y1) &
                     (reach == 1);
    bool is_small = true, is_outside = false;
    YF_UNROLLED (a, 2) {
        if (is_affine(pass)) {
            const int64_t corner = yf_place(pass, true, a, pixels.x0, pixels.y0);
            part->corner[a] = corner;
            part->steps[a][0] = yf_place(pass, true, a, pixels.x0 + 1, pixels.y0) - corner;
            part->steps[a][1] = yf_place(pass, true, a, pixels.x0, pixels.y0 + 1) - corner;
        }
        const int32_t last = pass->axis[0][a].last;
        is_small &= (low[a] > -(1 << 20)) & (high[a] < 1 << 20);
        is_inside &=
            (low[a] > 1) & (high[a] < last - 3) & (pass->axis[1][a].shift == (int32_t)yf_repeats());
        is_outside |= (high[a] < -4) | (low[a] > last + 3);
        low[a] = yf_clamp(low[a] - 1, 0, last); /* with a margin for rounding */
        high[a] = yf_clamp(high[a] + 1, 0, last);
        is_small &= high[a] - low[a] < 4096;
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
    part->is_inside = is_inside;
    part->is_pad =
        (is_outside && is_small && !pass->replicate) ||
        !yf_meets_picture(pass, pixels.x0, pixels.y0, pixels.x1 - pixels.x0, pixels.y1 - pixels.y0);
    if (is_small && !part->is_pad)
        yf_plan_cutout(block, samples, &part->cutout);
    else
        part->cutout.size = 0x7fffffff;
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
            at.coverage = yf_saturate((float)tap + 1.0F + yf_fraction(position)) *
                          yf_saturate((float)(luma->last + 1) - (float)tap - yf_fraction(position));
        else if ((uint32_t)tap >= (uint32_t)luma->last)
            position = tap < 0 ? 0 : luma->last * YF_ONE;
    }
    const bool is_halved = yf_is_usual() ? !yf_repeats() : chroma->step != YF_ONE;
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
YF_INLINE void blend_taps(YF_LOCAL const yf_block *block, way how, int slot, int slots,
                          yf_two_taps across, yf_two_taps down, float *values)
{
    const yf_view view = yf_view_of(block, slot, how.is_copied, &how.part->cutout, how.copy);
    const yf_reader reader = view.reader;
    const int32_t first = down.sample * reader.down + across.sample * reader.across;
    const int32_t right = how.is_inside || across.weight != 0.0F ? reader.across : 0;
    const int32_t below = how.is_inside || down.weight != 0.0F ? reader.down : 0;
    const uint32_t mask = yf_word_mask(&block->plan.pass.src, slot);
    const yf_square square = {{0, 0}, 0, across.weight, down.weight};
    uint32_t words[4];
    YF_UNROLLED (i, 4)
        words[i] = mask & yf_view_word(&view, first + i / 2 * below, i % 2 * right, slots * YF_IN);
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

YF_INLINE sampled sample_linear(YF_LOCAL const yf_block *block, way how, const int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const footing across = footing_at(pass, 0, how.is_inside, position[0]),
                  down = footing_at(pass, 1, how.is_inside, position[1]);
    sampled pixel = {{0}, across.coverage * down.coverage};
    YF_UNROLLED (s, 4) {
        if (reads(pass, s) && !(how.is_paired && s == 2))
            blend_taps(block, how, s, 1 + (how.is_paired && s == 1), across.grid[yf_slot_grid(s)],
                       down.grid[yf_slot_grid(s)], &pixel.v[s]);
        pixel.v[s] *= pixel.coverage;
    }
    pixel.is_pad = pixel.coverage == 0.0F;
    return pixel;
}

YF_INLINE sampled sample_cubic(YF_LOCAL const yf_block *block, way how, const int64_t position[2])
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
        const yf_view view = yf_view_of(block, s, how.is_copied, &how.part->cutout, how.copy);
        const uint32_t mask = yf_word_mask(&pass->src, s);
        const int grid = yf_slot_grid(s);
        YF_UNROLLED (r, YF_WARP_TAPS) {
            float row = 0.0F;
            YF_UNROLLED (i, YF_WARP_TAPS) {
                const int32_t offset = down[grid].sample[r] * view.reader.down +
                                       across[grid].sample[i] * view.reader.across;
                row +=
                    across[grid].weight[i] * (float)(yf_view_word(&view, offset, 0, YF_IN) & mask);
            }
            pixel.v[s] += down[grid].weight[r] * row;
        }
    }
    return pixel;
}

/* Samples pixel `p` of a quad, and moves `position` there. A quad that the part cuts short repeats
 * its last pixel. */
YF_INLINE sampled sample_next(YF_LOCAL const yf_block *block, way how, yf_spot spot, int32_t p,
                              int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const tile_part *part = how.part;
    YF_UNROLLED (a, 2) {
        if (!is_affine(pass))
            position[a] = yf_place(pass, false, a, yf_min(spot.x + p, part->pixels.x1 - 1), spot.y);
        else if (p == 0)
            position[a] = part->corner[a] +
                          part->steps[a][0] * (uint32_t)(spot.x - part->pixels.x0) +
                          part->steps[a][1] * (uint32_t)(spot.y - part->pixels.y0);
        else if (yf_is_plain() || spot.x + p < part->pixels.x1)
            position[a] += part->steps[a][0];
    }
    return !how.is_inside && filter_of(pass) == YF_CUBIC ? sample_cubic(block, how, position)
                                                         : sample_linear(block, how, position);
}

YF_INLINE void sample_inside(YF_LOCAL const yf_block *block, way how, yf_spot spot, yf_quad *quad)
{
    int64_t position[2] = {0, 0};
    YF_UNROLLED (p, 4) {
        const sampled pixel = sample_next(block, how, spot, p, position);
        YF_UNROLLED (s, 4)
            quad->v[s][p] = pixel.v[s];
    }
}

/* Samples and shades a quad anywhere. Each pixel comes in last, and moves the others up. */
YF_INLINE void make_anywhere(YF_LOCAL const yf_block *block, way how, yf_spot spot, yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const way copied = {how.part, how.copy, true}, direct = {how.part, how.copy, false};
    int64_t position[2] = {0, 0};
    YF_NO_UNROLL
    for (int32_t p = 0; p < 4; p++) {
        const sampled pixel = how.is_copied ? sample_next(block, copied, spot, p, position)
                                            : sample_next(block, direct, spot, p, position);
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

YF_INLINE void make_quad(YF_LOCAL const yf_block *block, way how, yf_spot spot, yf_quad *quad)
{
    const way pairs = {how.part, how.copy, true, true, true};
    const way copied = {how.part, how.copy, true, true}, direct = {how.part, how.copy, false, true};
    if (!how.is_inside) {
        if (how.part->is_pad)
            yf_pad_quad(&block->plan.pass, 15, quad);
        else
            make_anywhere(block, how, spot, quad);
        return;
    }
    if (!how.is_copied)
        sample_inside(block, direct, spot, quad);
    else if (reads(&block->plan.pass, 1) && yf_are_paired(block))
        sample_inside(block, pairs, spot, quad);
    else
        sample_inside(block, copied, spot, quad);
    yf_shade_slots(&block->plan.pass, 0, quad);
}

YF_INLINE void make_part(YF_LOCAL const yf_block *block, int32_t index, YF_LOCAL workspace *work)
{
    YF_LOCAL const tile_part *part = &work->parts[index];
    const way how = {part, work->copy, part->cutout.size <= YF_CUTOUT_PIECES, part->is_inside};
    if (how.is_copied) {
        if (index)
            yf_barrier();
        YF_EACH_THREAD (t)
            yf_make_cutout(&part->cutout, t, work->copy);
        yf_barrier();
    }
    YF_SHARE_OUT (i, yf_spot_count(part->pixels)) {
        const yf_spot spot = yf_spot_in(part->pixels, i);
        yf_quad quad = {{{0}}};
        if (!yf_stores_together() || yf_has_quad(spot))
            make_quad(block, how, spot, &quad);
        yf_store_slots(block, spot, &quad);
    }
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED workspace work;
    if (!yf_begin(&launch, YF_MATRICES, &block))
        return;
    YF_SHARE_OUT (i, PARTS) {
        const yf_region pixels = work.parts[i].pixels = pixels_of(&block, i);
        work.parts[i].cutout.size = 0;
        if (pixels.x0 < pixels.x1 && pixels.y0 < pixels.y1)
            plan_part(&block, pixels, &work.parts[i]);
    }
    yf_barrier();
    YF_NO_UNROLL
    for (int32_t i = 0; i < PARTS; i++) {
        const int32_t size = work.parts[i].cutout.size;
        const bool is_half = i % PARTS_A_HALF == 0;
        if (is_half && size > YF_CUTOUT_PIECES && size <= 4 * YF_CUTOUT_PIECES)
            continue;
        if (size)
            make_part(&block, i, &work);
        i += is_half ? PARTS_A_HALF - 1 : 0;
    }
}
