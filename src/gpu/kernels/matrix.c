/* Resizes 8-bit samples on a GPU's matrix units: a separable resize is two banded matrix
 * products.
 *
 * The block computes the weights of its tile once. After that its subgroups work by themselves.
 * Each goes down a strip of the tile, or a part of one, a unit at a time, and the samples go from
 * the frame to the destination through its registers alone.
 *
 * With YF_WIDE it is for greater reductions, where a strip reads long rows. It then has more loads
 * in flight, and to make room for them keeps nothing from one unit to the next. */
#include "gpu/kernels/matrix/products.h"
#include "gpu/kernels/span.h"

/* Makes a row of the pass's matrices take the results of the second product as they are. Where
 * whole pixels are left for their store to clip, it has them clipped like any others. */
YF_INLINE void adapt_matrices(YF_LOCAL yf_pass *pass, int32_t row)
{
    YF_LOCAL float *decode = pass->decode[row];
    YF_UNROLLED (s, 3) {
        decode[s] = pass->src.components >> s & 1 ? decode[s] : 0.0F;
        decode[3] -= FILTERED_BIAS * decode[s];
    }
    if (pass->clip || (pass->dst.components & YF_COMPONENTS_COLOR) != YF_COMPONENTS_COLOR)
        return;
    const float most = (float)yf_max_code(pass->dst.depth),
                bias = (float)yf_sign_bias(yf_dst_type());
    decode[3] += bias;
    YF_UNROLLED (s, 4)
        decode[s] /= most;
    pass->encode[row][row] = most;
    pass->encode[row][3] = -bias;
}

/* Does what yf_shade_components does, in fewer instructions. */
YF_INLINE void shade_span(YF_LOCAL const yf_pass *pass, yf_pixel_span *span)
{
    if (yf_writes_only(pass, YF_COMPONENTS_LUMA) || yf_writes_only(pass, YF_COMPONENTS_CHROMA)) {
        yf_scale_plane_span(pass, 1, &span->v[0], 0);
        yf_scale_plane_span(pass, 2, &span->v[1], 0);
        return;
    }
    const yf_pixel_span samples = *span;
    const yf_matrices matrices = yf_span_matrices(pass);
    YF_UNROLLED (i, 12) {
        const int s = i / 4, p = i % 4;
        const float *row = matrices.decode[s], *encode = matrices.encode[s];
        const float rest = row[1] * samples.v[1][p] + (row[2] * samples.v[2][p] + row[3]);
        span->v[s][p] = yf_saturated_sum(row[0], samples.v[0][p], rest) * encode[s] + encode[3];
        span->v[3][p] = 255.0F;
    }
}

/* Stores the pairs of pixels at `x` and 8 columns on. Beyond the right side, the second repeats the
 * first. */
YF_INLINE void store_spread_pairs(YF_LOCAL const yf_block *block, int32_t x, int32_t y,
                                  yf_pixel_span *span)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const bool has_second = x + 8 < pass->width;
    yf_target target = yf_cut_target(pass, yf_target_in_row(pass, x, y));
    target.pairs[1] = yf_cut_target(pass, yf_target_in_row(pass, x + 8 * has_second, y)).pairs[0];
    YF_UNROLLED (s, 3) {
        YF_UNROLLED (p, 2)
            span->v[s][2 + p] = has_second ? span->v[s][2 + p] : span->v[s][p];
        yf_write_span(block, yf_dst_view_of(block, s), 4, span->v[s], 1, target);
    }
}

/* Shades and stores a lane's two spans, of which the upper is at x, y. */
YF_INLINE void finish_spans(YF_LOCAL const yf_block *block, int32_t x, int32_t y,
                            yf_float_sums sums[3][2], int l)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_region picture = pass->picture;
    const int32_t right = pass->width, bottom = pass->height;
    yf_pixel_span spans[2] = {{{{0}}}};
    YF_UNROLLED (r, 2) {
        YF_UNROLLED (i, 12)
            spans[r].v[i / 4][i % 4] = sums[i / 4][i % 2][l][2 * r + i / 2 % 2];
        shade_span(pass, &spans[r]);
    }
    const int32_t second = x + (spreads_pairs() ? 8 : 2);
    if ((x < picture.x0) | (second + 1 >= picture.x1) | (y < picture.y0) | (y + 1 >= picture.y1)) {
        const uint32_t columns =
            (yf_padded_columns(pass, x) & 3) | (yf_padded_columns(pass, second) & 3) << 2;
        YF_UNROLLED (r, 2)
            yf_pad_span(pass, yf_is_padded_row(pass, y + r) ? 15 : columns, &spans[r]);
    }
    YF_UNROLLED (r, 2) {
        if (x >= right || y + r >= bottom)
            continue;
        if (spreads_pairs())
            store_spread_pairs(block, x, y + r, &spans[r]);
        else
            yf_store_components(block, yf_target_at(x, y + r, right, bottom, 1), &spans[r]);
    }
}

/* The subgroups take the tile's strips, and share out the bands where there are fewer than eight.
 */
YF_INLINE void plan_task(YF_LOCAL const yf_block *block, int32_t subgroup,
                         YF_LOCAL strip_task *task)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t strips = units_along(block, 0),
                  log_strips = (strips > 1) + (strips > 2) + (strips > 4);
    const int32_t strip = subgroup & ((1 << log_strips) - 1), part = subgroup >> log_strips;
    const int32_t bands = strip < strips ? units_along(block, 1) : 0;
    const int32_t first = bands * part >> (3 - log_strips),
                  end = bands * (part + 1) >> (3 - log_strips);
    const int32_t left = block->x + YF_UNIT_SIDE * strip;
    const bool has_picture = left + YF_UNIT_SIDE > pass->picture.x0 && left < pass->picture.x1;
    const bool runs_up = pass->axis[0][1].step < 0;
    const strip_task planned = {strip,
                                runs_up ? -1 : 1,
                                {(pass->picture.y0 - block->y) >> 4,
                                 has_picture ? (pass->picture.y1 - 1 - block->y) >> 4 : -1},
                                runs_up ? end - 1 : first,
                                runs_up ? first - 1 : end};
    *task = planned;
}

/* The task is read anew for each unit, since there are no registers to keep it in. */
YF_INLINE void make_units(YF_LOCAL const yf_block *block, int32_t t, YF_LOCAL matrix_shared *work)
{
    strip_state states[2];
    YF_UNROLLED (grid, 2)
        states[grid].held_row = states[grid].loaded_row = -1;
    YF_NO_UNROLL
    for (int32_t band = work->tasks[t >> 5].begin; band != work->tasks[t >> 5].end;) {
        YF_LOCAL const strip_task *task = &work->tasks[t >> 5];
        const int32_t components =
            reads_pairs() ? YF_COMPONENTS_COLOR : block->plan.pass.src.components;
        const bool is_picture = (band >= task->picture.first) & (band <= task->picture.last);
        const bool has_luma = is_picture && !reads_packed() && components & YF_COMPONENTS_LUMA;
        const bool has_chroma = is_picture && !reads_packed() && components & YF_COMPONENTS_CHROMA;
        const bool has_packed = is_picture && reads_packed();
        unit_place place = {t & 31, task->strip, band};
        yf_float_sums sums[3][2];
        if (has_luma)
            filter_unit(work, LUMA, place, &states[0], sums);
        else
            clear_sums(1, sums);
        if (has_packed)
            filter_unit(work, PACKED, place, &states[0], sums);
        else if (has_chroma)
            filter_unit(work, CHROMA, place, &states[1], sums + 1);
        else
            clear_sums(2, sums + 1);

        /* Both streams load here, since a GPU may wait for all its loads when it needs one. */
        yf_compiler_barrier();
        const int32_t left = block->x + YF_UNIT_SIDE * task->strip,
                      top = block->y + YF_UNIT_SIDE * band;
        place.band = band += task->direction;
        if (!YF_WIDE && band != task->end) {
            if (has_packed)
                load_early(work, PACKED, place, &states[0]);
            if (has_luma)
                load_early(work, LUMA, place, &states[0]);
            if (has_chroma)
                load_early(work, CHROMA, place, &states[1]);
        }
        YF_EACH_LANE (l) {
            const int32_t lane = place.lane + l;
            finish_spans(block, left + (spreads_pairs() ? 2 : 4) * (lane & 3),
                         top + 2 * (lane >> 2), sums, l);
        }
    }
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED matrix_shared work;
    if (!yf_begin(&launch, YF_NO_ITEMS, &block))
        return;
    YF_LOCAL yf_kernel_plan *plan = &block.plan;
    YF_EACH_THREAD (t) { /* in different subgroups, so that they run at once */
        if (t % 32 == 0 && t < 128)
            plan_table(plan, t / 32, &work.weights);
        else if (t >= 128 && t < 130 && plan->pass.src.components >> (t - 128) & 1)
            plan_stream(&block, t - 128, &work.streams[t - 128]);
        else if (t >= 160 && t < 163)
            adapt_matrices(&plan->pass, t - 160);
        else if (t >= 192 && t < 200)
            plan_task(&block, t - 192, &work.tasks[t - 192]);
    }
    yf_barrier();
    if (yf_meets_picture(&plan->pass, block.x, block.y, plan->tiling.width, plan->tiling.height))
        plan_weights(&block, &work.weights);
    yf_barrier();
    YF_EACH_THREAD (t) {
        if (t % YF_LANES == 0)
            make_units(&block, t, &work);
    }
}
