/* Resizes 8- and 16-bit samples with a wide filter, at moderate ratios.
 *
 * The block computes its weights once. Then each subgroup makes output rows by itself. It filters
 * source rows vertically into a line in shared memory, each lane taking 8 or 16 bytes whichever
 * components they belong to, and then filters that line horizontally. */
#include "gpu/kernels/load.h"
#include "gpu/kernels/subsample.h"

enum { SUBGROUPS = YF_BLOCK_THREADS / 32 };
enum { LANE_WORDS = 16 / YF_WORD_BYTES }; /* the most words that a lane takes */

/* A byte is read as the bits of a denormal float, which avoids a conversion instruction and scales
 * it by YF_BYTE_SCALE, or 2^-133. The inverse of that is too large for a float, so the horizontal
 * weights take out most of the factor, WEIGHT_GAIN, and the finished sum is multiplied by the
 * rest. */
#define LAST_GAIN (YF_WORD_BYTES == 1 ? 0x1p13F : 1.0F)
#define WEIGHT_GAIN (YF_WORD_BYTES == 1 ? (float)(1 / (YF_BYTE_SCALE * LAST_GAIN)) : 1.0F)

/* Where a component's samples lie in the source and in the line. Components that are interleaved in
 * a plane share one line. */
typedef struct __attribute__((aligned(16))) line_source {
    uint64_t start; /* the line's first byte, in row 0 */
    int32_t pitch;
    bool is_new;                      /* it does not share the line of the component before */
    bool is_pair;                     /* the next component follows it, and `word` is even */
    int32_t vector_begin, vector_end; /* the bytes from `start` that vectors can load */
    int32_t scalars;                  /* how many bytes before and after those need single loads */
    int32_t begin;                    /* the first byte that is needed */
    int32_t word, step;               /* in the line: sample 0, and the stride */
} line_source;

YF_INLINE bool has_aligned_rows(YF_LOCAL const line_source *from)
{
    return (from->pitch | (yf_is_aligned() ? 0 : (int32_t)from->start)) % 16 == 0;
}

/* There is one weight for each source sample: taps that read the same sample, because it is
 * clamped, repeated or interlaced, have their weights added up. All outputs have the same number of
 * weights, with zeros where they need fewer. */
typedef struct __attribute__((aligned(16))) separable_shared {
    float line[SUBGROUPS][YF_LINE_BYTES / YF_WORD_BYTES];
    float samples[SUBGROUPS][YF_ROW_SAMPLES]; /* by component, then column */
    float across[YF_WEIGHTS_ACROSS];          /* by column, then tap; chroma's are last */
    float down[2][YF_WEIGHTS_DOWN];
    uint16_t first_column[2][YF_ROW_COLUMNS], first_row[2][YF_SEPARABLE_TILE_ROWS];
    line_source sources[3];
    int32_t count[2][2]; /* by grid, then axis */
} separable_shared;

/* Where the weights of an output begin. An odd pitch keeps neighbours in different banks. */
YF_INLINE int32_t weights_of(int32_t index, int32_t count) { return index * (count | 1); }

YF_INLINE int32_t weights_across(YF_LOCAL const yf_block *block, int32_t grid, int32_t count)
{
    return grid ? YF_WEIGHTS_ACROSS - weights_of(block->plan.tiling.width, count) : 0;
}

/* The taps of column or row `index` of the tile, or of the nearest one that is picture. */
YF_INLINE yf_taps taps_of(YF_LOCAL const yf_block *block, int32_t grid, int32_t a, int32_t index)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][a];
    const int32_t begin = a ? pass->picture.y0 : pass->picture.x0,
                  end = a ? pass->picture.y1 : pass->picture.x1;
    const int32_t steps = yf_clamp((a ? block->y : block->x) + index, begin, end - 1) - begin;
    return yf_taps_at(axis, pass->filter, steps);
}

typedef struct sample_range {
    int32_t first, last;
} sample_range;

/* Horizontally, the samples that the tile reads. Vertically, all that the pass may read. */
YF_INLINE sample_range range_of(YF_LOCAL const yf_block *block, int32_t grid, int32_t a)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][a];
    sample_range all = {axis->first >> axis->shift, axis->last >> axis->shift};
    if (a == 0) {
        const yf_taps left = taps_of(block, grid, 0, 0),
                      right = taps_of(block, grid, 0, block->plan.tiling.width - 1);
        all.first = yf_tap_sample(axis, yf_min(left.first, right.first));
        all.last = yf_tap_sample(axis, yf_max(left.last, right.last));
    } else if (grid && pass->fields) {
        all.first = 0;
        all.last = pass->chroma_rows - 1;
    }
    return all;
}

YF_INLINE void plan_weights(YF_LOCAL const yf_block *block, int32_t grid, int32_t a, int32_t index,
                            YF_LOCAL separable_shared *work)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][a];
    const bool by_field = a && grid && pass->fields;
    const yf_taps taps = taps_of(block, grid, a, index);
    const sample_range all = range_of(block, grid, a);
    const int32_t count = yf_min(yf_most_samples(pass, grid, a), all.last - all.first + 1);
    const int32_t lowest =
        by_field ? (yf_tap_sample(axis, taps.first) >> 1) - 2 : yf_tap_sample(axis, taps.first);
    const int32_t first = yf_clamp(lowest, all.first, all.last - count + 1);
    (a ? work->first_row[grid] : work->first_column[grid])[index] = (uint16_t)first;
    if (index == 0)
        work->count[grid][a] = count;

    YF_LOCAL float *weights =
        (a ? work->down[grid] : work->across + weights_across(block, grid, count)) +
        weights_of(index, count);
    for (int32_t i = 0; i < count; i++)
        weights[i] = 0.0F;
    const float width = axis->width, inverse_width = 1.0F / width;
    float total = 0.0F;
    YF_NO_UNROLL
    for (int32_t tap = taps.first; tap <= taps.last; tap++) {
        const float weight = yf_filter_weight(
            pass->filter, (float)(tap - taps.center) - taps.fraction, width, inverse_width);
        yf_row_pair pair = {yf_tap_sample(axis, tap), 0, 0.0F};
        if (by_field)
            pair = yf_field_rows(pass->fields, pass->chroma_rows, pair.upper);
        weights[pair.upper - first] += weight - weight * pair.blend;
        if (pair.blend != 0.0F)
            weights[pair.lower - first] += weight * pair.blend;
        total += weight;
    }
    const float scale = 1.0F / total, gain = a ? 1.0F : WEIGHT_GAIN;
    for (int32_t i = 0; i < count; i++)
        weights[i] = weights[i] * scale * gain; /* in this order, or a small total overflows */
}

YF_INLINE void plan_source(YF_LOCAL const yf_block *block, int32_t component,
                           YF_LOCAL line_source *out)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    YF_LOCAL const yf_axis *axis = &block->plan.pass.axis[yf_component_grid(component)][0];
    const yf_interleaving extent = yf_interleaving_of(src, component);
    const int32_t step = src->component[component].step;
    const sample_range all = range_of(block, yf_component_grid(component), 0);
    out->is_pair = component == 1 && step == 2 * YF_WORD_BYTES && extent.high == step;
    out->start =
        yf_advance(block->at.src[component], all.first * step + extent.low, 1) & ~(uint64_t)15;
    if (!yf_is_aligned() && out->is_pair)
        out->start += block->at.src[component] & YF_WORD_BYTES;
    const int32_t skipped = (int32_t)(out->start - block->at.src[component]);
    out->pitch = (int32_t)src->pitch[component];
    out->is_new = extent.is_first;
    const int32_t begin = all.first * step + extent.low - skipped;
    const int32_t end = all.last * step + extent.high - skipped;
    const int32_t slack = has_aligned_rows(out) ? 0 : 4; /* what yf_load_shifted reads beyond */
    const int32_t low = extent.low - skipped + slack;
    const int32_t high = (axis->last >> axis->shift) * step + extent.high - skipped - slack;
    out->vector_begin = yf_max(low + 15, 0) & ~15;
    out->vector_end = yf_max(yf_min(high, end + 15) & ~15, out->vector_begin);
    out->begin = yf_min(begin, out->vector_begin);
    out->scalars = yf_min(end, out->vector_begin) - out->begin + yf_max(end - out->vector_end, 0);
    out->word = -skipped / YF_WORD_BYTES;
    out->step = step / YF_WORD_BYTES;
}

YF_INLINE void plan_tile(YF_LOCAL const yf_block *block, YF_LOCAL separable_shared *work)
{
    const int32_t components = block->plan.pass.src.components, width = block->plan.tiling.width;
    const int32_t entries = width + block->plan.tiling.height;
    const int32_t first_grid = !(components & YF_COMPONENTS_LUMA),
                  grids = components == YF_COMPONENTS_COLOR ? 2 : 1;
    YF_BLOCK_FOR (i, grids * entries) {
        const int32_t second = i >= entries, entry = i - second * entries, a = entry >= width;
        plan_weights(block, first_grid + second, a, entry - a * width, work);
    }
    YF_EACH_THREAD (t) {
        const int32_t component = YF_BLOCK_THREADS - 1 - t;
        if (component < 3 && components >> component & 1)
            plan_source(block, component, &work->sources[component]);
    }
}

/* Writes a lane's sums to the line, four at a time. Neighbouring lanes write their fours in
 * different orders, which avoids bank conflicts. */
YF_INLINE void store_sums(float sums[LANE_WORDS], int words, int32_t lane, YF_LOCAL float *line)
{
    const int32_t order = lane / (32 / words) % (words / 4);
    YF_UNROLLED (bit, words / 8) {
        YF_UNROLLED (i, words) {
            const int partner = i | 4 << bit;
            const float own = sums[i], other = sums[partner];
            sums[i] = order >> bit & 1 ? other : own;
            sums[partner] = order >> bit & 1 ? own : other;
        }
    }
    YF_UNROLLED_BY (i, words, 4) {
        const yf_float4 four = {{sums[i], sums[i + 1], sums[i + 2], sums[i + 3]}};
        ((YF_LOCAL yf_float4 *)line)[(lane * words + i) / 4 ^ order] = four;
    }
}

/* Filters vertically, for one `row` of the tile, the `bytes` that begin at `byte` of the line. */
YF_INLINE void sum_rows(YF_LOCAL const yf_block *block, YF_LOCAL const separable_shared *work,
                        int bytes, bool is_shifted, int32_t component, int32_t row, int32_t byte,
                        float *sums)
{
    enum { AT_ONCE = 5 }; /* rows whose loads are issued before the first is used */
    const int32_t grid = yf_component_grid(component), pitch = work->sources[component].pitch;
    const uint32_t mask = yf_word_mask(&block->plan.pass.src, component);
    uint64_t address =
        yf_advance(work->sources[component].start, work->first_row[grid][row] * pitch + byte, 1);
    int32_t count = work->count[grid][1];
    YF_LOCAL const float *weights = &work->down[grid][weights_of(row, count)];
    YF_NO_UNROLL
    for (; count > 0; count -= AT_ONCE, weights += AT_ONCE) {
        uint32_t words[AT_ONCE][4];
        YF_UNROLLED (r, AT_ONCE) {
            if (is_shifted)
                yf_load_shifted(address, bytes / 4, words[r]);
            else
                yf_load(address, bytes, words[r]);
            address = yf_advance(address, r + 1 < count ? pitch : 0, 1);
        }
        YF_UNROLLED (r, AT_ONCE) {
            if (r > 0 && r >= count)
                continue;
            YF_UNROLLED (i, bytes / YF_WORD_BYTES) {
                const uint32_t word = words[r][i * YF_WORD_BYTES / 4] & mask;
                sums[i] += weights[r] * (YF_WORD_BYTES == 1 ? yf_scaled_byte(word, i % 4)
                                                            : yf_unpack(&word, 2, i % 2));
            }
        }
    }
}

YF_INLINE void filter_vectors(YF_LOCAL const yf_block *block, int bytes, int32_t component,
                              int32_t row, int32_t lane, YF_LOCAL const separable_shared *work,
                              YF_LOCAL float *line)
{
    YF_LOCAL const line_source *from = &work->sources[component];
    if (bytes * lane < from->vector_begin || bytes * lane >= from->vector_end)
        return;
    float sums[LANE_WORDS] = {0};
    if (has_aligned_rows(from))
        sum_rows(block, work, bytes, false, component, row, bytes * lane, sums);
    else
        sum_rows(block, work, bytes, true, component, row, bytes * lane, sums);
    store_sums(sums, bytes / YF_WORD_BYTES, lane, line);
}

/* Does a lane's part of filling the line. Lanes take 8 bytes of a short line and 16 of a long one,
 * so that most have work. At the frame's sides, where a vector would reach outside, they take
 * single words. */
YF_INLINE void filter_down(YF_LOCAL const yf_block *block, int32_t component, int32_t row,
                           int32_t lane, YF_LOCAL const separable_shared *work,
                           YF_LOCAL float *line)
{
    YF_LOCAL const line_source *from = &work->sources[component];
    if (from->vector_end > YF_LINE_BYTES / 2)
        filter_vectors(block, 16, component, row, lane, work, line);
    else
        filter_vectors(block, 8, component, row, lane, work, line);
    YF_NO_UNROLL
    for (int32_t i = YF_WORD_BYTES * lane; i < from->scalars; i += 32 * YF_WORD_BYTES) {
        const int32_t beyond = from->begin + i - from->vector_begin;
        const int32_t byte = beyond + (beyond < 0 ? from->vector_begin : from->vector_end);
        float sum = 0.0F;
        sum_rows(block, work, YF_WORD_BYTES, false, component, row, byte, &sum);
        line[byte / YF_WORD_BYTES] = sum;
    }
}

YF_INLINE void add_tap(float weight, YF_LOCAL const float *word, int components, yf_float2 *sum)
{
    if (components == 1) {
        sum->v[0] += weight * *word;
        return;
    }
    const yf_float2 pair = *(YF_LOCAL const yf_float2 *)word;
    YF_UNROLLED (c, 2)
        sum->v[c] += weight * pair.v[c];
}

/* Filters one component, or a pair, horizontally. In the common layouts `step` is a constant, so
 * the taps are at fixed offsets and need no address arithmetic. */
YF_INLINE void filter_across(YF_LOCAL const yf_block *block, int32_t component, int components,
                             int32_t step, int32_t lane, YF_LOCAL const separable_shared *work,
                             YF_LOCAL const float *line, YF_LOCAL float *samples)
{
    const int32_t grid = yf_component_grid(component), width = block->plan.tiling.width;
    const int32_t count = work->count[grid][0], first_word = work->sources[component].word;
    YF_NO_UNROLL
    for (int32_t column = lane; column < width; column += 32) {
        YF_LOCAL const float *weight =
            &work->across[weights_across(block, grid, count) + weights_of(column, count)];
        YF_LOCAL const float *word = &line[first_word + work->first_column[grid][column] * step];
        yf_float2 sum = {{0.0F, 0.0F}};
        YF_NO_UNROLL
        for (int32_t left = count; left >= 8; left -= 8) {
            YF_UNROLLED (i, 8) {
                add_tap(*weight++, word, components, &sum);
                word += step;
            }
        }
        YF_UNROLLED (bit, 3) {
            if (!(count & 4 >> bit))
                continue;
            YF_UNROLLED (i, 4 >> bit) {
                add_tap(*weight++, word, components, &sum);
                word += step;
            }
        }
        YF_UNROLLED (c, components)
            samples[c * width + column] = sum.v[c] * LAST_GAIN;
    }
}

/* Shades and stores one row. Where chroma is subsampled, the row begins with its halo, and the line
 * is reused for the chroma sums. */
YF_INLINE void finish_row(YF_LOCAL const yf_block *block, int32_t y, int32_t lane,
                          YF_LOCAL const float *samples, YF_LOCAL float *line)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t width = block->plan.tiling.width, end = yf_min(width, pass->width - block->x);
    const int32_t halo = yf_subsamples(pass) ? 4 : 0;
    const bool needs_all = yf_stores_together() || halo;
    YF_NO_UNROLL
    for (int32_t column = halo + 4 * lane; column < (needs_all ? end + 4 * lane : end);
         column += YF_WIDE_TILE) {
        const int32_t computed = halo ? column % YF_WIDE_TILE : column;
        yf_pixel_span span = {{{0}}};
        int32_t at = needs_all ? yf_min(computed, width - 4) : computed;
        YF_UNROLLED (s, 3) {
            if (pass->src.components >> s & 1) {
                const yf_float4 four = ((YF_LOCAL const yf_float4 *)samples)[at >> 2];
                YF_UNROLLED (p, 4)
                    span.v[s][p] = four.v[p];
                at += width;
            }
        }
        yf_shade_components(pass, yf_padded_pixels(pass, block->x + computed, y), &span);
        if (halo)
            yf_sum_chroma(pass, block->x + computed, &span, lane, (YF_LOCAL yf_chroma_sums *)line);
        yf_store_components(block, yf_target_at(block->x + column, y, block->x + end, y + 1, 32),
                            &span);
    }
}

/* Filters one component, or a pair, in one row of the tile for each subgroup. */
YF_INLINE void filter_components(YF_LOCAL const yf_block *block, int32_t component, bool is_pair,
                                 int32_t first_row, YF_LOCAL separable_shared *work)
{
    if (yf_is_aligned() || work->sources[component].is_new) {
        yf_subgroup_barrier();
        YF_EACH_THREAD (t)
            filter_down(block, component, first_row + t / 32, t % 32, work, work->line[t / 32]);
        yf_subgroup_barrier();
    }
    const int32_t step = work->sources[component].step;
    const int32_t offset = (component - !(block->plan.pass.src.components & YF_COMPONENTS_LUMA)) *
                           block->plan.tiling.width;
    YF_EACH_THREAD (t) {
        YF_LOCAL const float *line = work->line[t / 32];
        YF_LOCAL float *samples = &work->samples[t / 32][offset];
        if (is_pair)
            filter_across(block, 1, 2, 2, t % 32, work, line, samples);
        else if (yf_is_aligned() || step == 1)
            filter_across(block, component, 1, 1, t % 32, work, line, samples);
        else
            filter_across(block, component, 1, step, t % 32, work, line, samples);
    }
}

/* Filters all components of those rows. Every subgroup passes the same barriers, since some
 * dialects make yf_subgroup_barrier a barrier of the whole block. */
YF_INLINE void filter_rows(YF_LOCAL const yf_block *block, int32_t first_row,
                           YF_LOCAL separable_shared *work)
{
    const int32_t components = block->plan.pass.src.components;
    if (yf_is_aligned()) {
        if (components & YF_COMPONENTS_LUMA)
            filter_components(block, 0, false, first_row, work);
        if (components & YF_COMPONENTS_CHROMA)
            filter_components(block, 1, true, first_row, work);
    } else {
        YF_NO_UNROLL
        for (int32_t component = !(components & YF_COMPONENTS_LUMA); components >> component;
             component += 1 + work->sources[component].is_pair)
            filter_components(block, component, work->sources[component].is_pair, first_row, work);
    }
    yf_subgroup_barrier();
}

/* Widens the tile to the left by the span that co-sited chroma needs: see subsample.h. */
YF_INLINE void add_halo(YF_LOCAL yf_block *block)
{
    YF_EACH_THREAD (t) {
        if (t == 0) {
            block->x -= 4;
            block->plan.tiling.width += 4;
        }
    }
    yf_barrier();
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED separable_shared work;
    if (!yf_begin(&launch, YF_NO_ITEMS, &block))
        return;
    YF_LOCAL const yf_pass *pass = &block.plan.pass;
    if (yf_subsamples(pass))
        add_halo(&block);
    const yf_tiling tiling = block.plan.tiling;
    if (yf_meets_picture(pass, block.x, block.y, tiling.width, tiling.height))
        plan_tile(&block, &work);
    yf_barrier();
    YF_NO_UNROLL
    for (int32_t row = 0; row < yf_min(tiling.height, pass->height - block.y); row += SUBGROUPS) {
        const int32_t top = block.y + row;
        if (yf_meets_picture(pass, block.x, top, tiling.width, SUBGROUPS))
            filter_rows(&block, row, &work);
        YF_EACH_THREAD (t) {
            if (top + t / 32 < pass->height)
                finish_row(&block, top + t / 32, t % 32, work.samples[t / 32], work.line[t / 32]);
        }
        if (yf_subsamples(pass)) {
            const yf_region computed = {block.x + 4, top,
                                        yf_min(block.x + tiling.width, pass->width),
                                        yf_min(top + SUBGROUPS, pass->height)};
            yf_barrier();
            YF_EACH_THREAD (t)
                yf_store_chroma(&block, computed, 32, t, (YF_LOCAL const yf_chroma_sums *)work.line,
                                sizeof work.line[0]);
            yf_barrier();
        }
    }
}
