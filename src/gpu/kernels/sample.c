/* Warps of 8- and 16-bit samples, a quad a thread, from a cutout if that has room. */
#include "gpu/kernels/parts.h"
#include "gpu/kernels/spread.h"

typedef struct workspace {
    yf_piece copy[YF_CUTOUT_PIECES];
    yf_part parts[YF_PARTS];
} workspace;

/* How a part is sampled. The flags are constants, so each way has code of its own. */
typedef struct way {
    YF_LOCAL const yf_part *part;
    YF_LOCAL const yf_piece *copy;
    bool is_copied, is_inside;
    int taps; /* along an axis: 2, or inside a cubic warp 4 */
} way;

YF_INLINE bool reads(YF_LOCAL const yf_pass *pass, int slot)
{
    if (slot == 3 && yf_dst_channels() != 4)
        return false;
    return yf_is_usual() ? slot < 3 : pass->src.slots >> slot & 1;
}

YF_INLINE int64_t position_of(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_part *part, int a,
                              int32_t x, int32_t y)
{
    if (!yf_is_affine(pass))
        return yf_place(pass, false, a, x, y);
    const int32_t left =
        yf_subsamples(pass) ? yf_max(part->spots.pixels.x0 - 4, 0) : part->spots.pixels.x0;
    return part->corner[a] + part->steps[a][0] * (uint32_t)(x - left) +
           part->steps[a][1] * (uint32_t)(y - part->spots.pixels.y0);
}

YF_INLINE int64_t chroma_position(YF_LOCAL const yf_pass *pass, int a, int64_t position)
{
    YF_LOCAL const yf_axis *chroma = &pass->axis[1][a];
    return chroma->origin + (position >> (yf_is_usual() ? !yf_repeats() : chroma->step != YF_ONE));
}

/* The taps along an axis. Samples are summed as tiny words, and the weights across and down
 * together undo that. */
typedef struct span {
    int32_t first;
    float weight[4];
} span;

YF_INLINE float unit_of(int a) { return a ? (float)(0x1p-32F / YF_TINY_WORD) : 0x1p32F; }

YF_INLINE span linear_span(int a, int32_t first, float second_weight)
{
    const span taps = {first, {unit_of(a) - second_weight, second_weight}};
    return taps;
}

YF_INLINE span span_inside(way how, int a, int64_t position)
{
    if (how.taps == 2)
        return linear_span(a, yf_whole(position),
                           (float)(uint32_t)position * (unit_of(a) * 0x1p-32F));
    const float after = yf_fraction(position), before = 1.0F - after;
    const float outer = -0.75F * unit_of(a) * after * before;
    const float third = ((1.5F - 1.25F * after) * after + 0.75F) * after * unit_of(a);
    const span taps = {yf_whole(position) - 1,
                       {outer * before, unit_of(a) - outer - third, third, outer * after}};
    return taps;
}

/* Of two taps that share a repeated sample, the first takes all the weight. */
YF_INLINE span repeated_span(int a, int64_t position)
{
    const int32_t tap = yf_whole(position);
    return linear_span(a, tap >> 1, tap & 1 ? yf_fraction(position) * unit_of(a) : 0.0F);
}

/* Blends one slot, or a pair. A pair of bytes is summed whole, and its first byte then taken out.
 */
YF_INLINE void blend_taps(YF_LOCAL const yf_block *block, way how, int slot, int slots, span across,
                          span down, float *values)
{
    const yf_view view = yf_view_of(block, slot, how.is_copied, &how.part->cutout, how.copy);
    const yf_reader reader = view.reader;
    const int32_t first = down.first * reader.down + across.first * reader.across;
    const int32_t right = how.is_inside || across.weight[1] != 0.0F ? reader.across : 0;
    const int32_t below = how.is_inside || down.weight[1] != 0.0F ? reader.down : 0;
    const uint32_t mask = YF_IN == 1 ? 0xff : yf_slot_mask(&block->plan.pass.src, slot);
    YF_UNROLLED (r, how.taps) {
        float row[2];
        YF_UNROLLED (i, how.taps) {
            const uint32_t word = yf_view_word(&view, first + r * below, i * right, slots * YF_IN);
            const uint32_t both[2] = {YF_IN * slots == 1 ? word : word & mask,
                                      YF_IN == 1 ? word : word >> 16 & mask};
            YF_UNROLLED (c, slots) {
                const float term = across.weight[i] * yf_tiny_word(both[c]);
                row[c] = i ? row[c] + term : term;
            }
        }
        YF_UNROLLED (c, slots)
            values[c] = r ? values[c] + down.weight[r] * row[c] : down.weight[r] * row[c];
    }
    if (slots == 2 && YF_IN == 1)
        values[1] = (values[1] - values[0]) * 0x1p-8F;
}

/* Samples `slots` from `slot` on, for the four pixels at `positions` of their grid. */
YF_INLINE void blend_quad(YF_LOCAL const yf_block *block, way how, int slot, int slots,
                          int64_t positions[2][4], yf_quad *quad)
{
    YF_UNROLLED (p, 4) {
        span spans[2];
        YF_UNROLLED (a, 2)
            spans[a] = yf_slot_grid(slot) && how.taps == 2 && yf_repeats()
                           ? repeated_span(a, positions[a][p])
                           : span_inside(how, a, positions[a][p]);
        float values[2];
        blend_taps(block, how, slot, slots, spans[0], spans[1], values);
        YF_UNROLLED (c, slots)
            quad->v[slot + c][p] = values[c];
    }
}

YF_INLINE void clear_slots(int slot, int slots, yf_quad *quad)
{
    YF_UNROLLED (i, 4 * slots)
        quad->v[slot + i / 4][i % 4] = 0.0F;
}

/* The positions after the first, of which only `count` differ. */
YF_INLINE void walk(int64_t positions[4], int64_t step, int32_t count)
{
    YF_UNROLLED (p, 3)
        positions[p + 1] = positions[p] + (p + 1 < count ? step : 0);
}

YF_INLINE void sample_inside(YF_LOCAL const yf_block *block, way how, int64_t positions[2][4],
                             int32_t count, yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_UNROLLED_BY (s, 4, 3) {
        if (reads(pass, s))
            blend_quad(block, how, s, 1, positions, quad);
        else
            clear_slots(s, 1, quad);
    }
    if (!reads(pass, 1)) {
        clear_slots(1, 2, quad);
        return;
    }
    YF_UNROLLED (a, 2) {
        if (yf_is_usual() && !yf_repeats()) {
            positions[a][0] = chroma_position(pass, a, positions[a][0]);
            walk(positions[a], how.part->steps[a][0] >> 1, count);
        } else if (!yf_repeats()) {
            YF_UNROLLED (p, 4)
                positions[a][p] = chroma_position(pass, a, positions[a][p]);
        }
    }
    if (how.is_copied && yf_are_paired(block)) {
        blend_quad(block, how, 1, 2, positions, quad);
    } else {
        YF_UNROLLED (c, 2)
            blend_quad(block, how, 1 + c, 1, positions, quad);
    }
}

/* A quad that the part cuts short repeats its last pixel. */
YF_INLINE void make_inside(YF_LOCAL const yf_block *block, way how, int32_t x, int32_t y,
                           yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t count = yf_is_plain() ? 4 : how.part->spots.pixels.x1 - x;
    int64_t positions[2][4];
    if (yf_is_affine(pass)) {
        YF_UNROLLED (a, 2) {
            positions[a][0] = position_of(pass, how.part, a, x, y);
            walk(positions[a], how.part->steps[a][0], count);
        }
    } else {
        YF_UNROLLED (i, 8)
            positions[i % 2][i / 2] = yf_place(pass, false, i % 2, x + yf_min(i / 2, count - 1), y);
    }
    if (yf_warp_filter(pass) == YF_NEAREST) {
        YF_UNROLLED (i, 8)
            positions[i % 2][i / 2] = yf_snap(YF_NEAREST, positions[i % 2][i / 2]);
    }
    const way cubic = {how.part, how.copy, true, true, 4};
    const way copied = {how.part, how.copy, true, true, 2};
    const way direct = {how.part, how.copy, false, true, 2};
    if (yf_warp_filter(pass) == YF_CUBIC)
        sample_inside(block, cubic, positions, count, quad);
    else if (how.is_copied)
        sample_inside(block, copied, positions, count, quad);
    else
        sample_inside(block, direct, positions, count, quad);
    yf_shade_slots(pass, 0, quad);
}

/* The two taps along an axis on each grid. */
typedef struct footing {
    span grid[2];
    float coverage;
} footing;

/* A linear tap that is clamped reads what its partner does. So dropping it, as a constant border
 * asks, only scales the clamped sample by the coverage. */
YF_INLINE footing footing_at(YF_LOCAL const yf_pass *pass, int a, int64_t position)
{
    const int32_t last = pass->axis[0][a].last;
    footing at;
    at.coverage = 1.0F;
    position = yf_snap(yf_warp_filter(pass), position);
    const int32_t tap = yf_whole(position);
    if (!pass->replicate)
        at.coverage = yf_saturate((float)tap + 1.0F + yf_fraction(position)) *
                      yf_saturate((float)(last + 1) - (float)tap - yf_fraction(position));
    else if ((uint32_t)tap >= (uint32_t)last)
        position = tap < 0 ? 0 : last * YF_ONE;
    YF_UNROLLED (grid, 2) {
        const yf_two_taps two = yf_two_taps_at(
            &pass->axis[grid][a], grid ? chroma_position(pass, a, position) : position);
        at.grid[grid] = linear_span(a, two.sample, two.weight * unit_of(a));
    }
    return at;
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
    const footing across = footing_at(pass, 0, position[0]),
                  down = footing_at(pass, 1, position[1]);
    sampled pixel = {{0}, across.coverage * down.coverage};
    YF_UNROLLED (s, 4) {
        if (reads(pass, s))
            blend_taps(block, how, s, 1, across.grid[yf_slot_grid(s)], down.grid[yf_slot_grid(s)],
                       &pixel.v[s]);
        pixel.v[s] *= pixel.coverage;
    }
    pixel.is_pad = pixel.coverage == 0.0F;
    return pixel;
}

YF_INLINE sampled sample_cubic(YF_LOCAL const yf_block *block, way how, const int64_t position[2])
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    sampled pixel = {{0}};
    YF_NO_UNROLL
    for (int32_t s = 0; s < 4; s++) {
        if (!reads(pass, s))
            continue;
        yf_forget_shared();
        yf_spread across, down;
        pixel.coverage = yf_spread_axis(pass, YF_CUBIC, yf_slot_grid(s), 0, position[0], &across) *
                         yf_spread_axis(pass, YF_CUBIC, yf_slot_grid(s), 1, position[1], &down);
        pixel.is_pad = !across.meets_frame || !down.meets_frame;
        const yf_view view = yf_view_of(block, s, how.is_copied, &how.part->cutout, how.copy);
        const uint32_t mask = yf_word_mask(&pass->src, s);
        float sum = 0.0F;
        YF_UNROLLED (r, YF_WARP_TAPS) {
            float row = 0.0F;
            YF_UNROLLED (i, YF_WARP_TAPS) {
                const int32_t offset =
                    down.sample[r] * view.reader.down + across.sample[i] * view.reader.across;
                row += across.weight[i] * (float)(yf_view_word(&view, offset, 0, YF_IN) & mask);
            }
            sum += down.weight[r] * row;
        }
        YF_UNROLLED (i, 4)
            pixel.v[i] = i == s ? sum : pixel.v[i];
    }
    return pixel;
}

YF_INLINE sampled sample_anywhere(YF_LOCAL const yf_block *block, way how,
                                  const int64_t position[2])
{
    return yf_warp_filter(&block->plan.pass) == YF_CUBIC ? sample_cubic(block, how, position)
                                                         : sample_linear(block, how, position);
}

/* Samples and shades a quad anywhere. Each pixel comes in last, and moves the others up. */
YF_INLINE void make_anywhere(YF_LOCAL const yf_block *block, way how, int32_t left, int32_t y,
                             yf_quad *quad)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const way copied = {how.part, how.copy, true, false, 2};
    const way direct = {how.part, how.copy, false, false, 2};
    clear_slots(0, 4, quad);
    YF_NO_UNROLL
    for (int32_t p = 0; p < 4; p++) {
        const int32_t x = yf_min(left + p, how.part->spots.pixels.x1 - 1);
        const int64_t position[2] = {position_of(pass, how.part, 0, x, y),
                                     position_of(pass, how.part, 1, x, y)};
        const sampled pixel = how.is_copied ? sample_anywhere(block, copied, position)
                                            : sample_anywhere(block, direct, position);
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
        if (pixel.is_pad || !yf_meets_picture(pass, x, y, 1, 1) || position[0] == YF_NOWHERE ||
            position[1] == YF_NOWHERE)
            yf_put_pad(pass, 3, quad);
    }
}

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
    yf_store_slots(block, yf_is_plain() ? spot : yf_spot_in(part->spots, first + t), &quad);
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
