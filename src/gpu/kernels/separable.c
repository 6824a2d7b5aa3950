/* Resizes with a wide filter, at ordinary ratios, of 8- and 16-bit samples.
 *
 * The block works out its weights once. Then each warp makes output rows by itself: it sums source
 * rows into a line, 8 or 16 bytes a thread whatever they mean, and filters that line across. */
#include "gpu/kernels/reader.h"
#include "gpu/kernels/subsample.h"

enum { WARPS = YF_BLOCK_THREADS / 32, LANE_WORDS = 16 / YF_IN }; /* at most */

/* Bytes are summed as tiny values. The weights across undo all of that but for this much. */
#define LAST_GAIN (YF_IN == 1 ? 0x1p13F : 1.0F)
#define WEIGHT_GAIN (YF_IN == 1 ? (float)(1 / (YF_TINY * LAST_GAIN)) : 1.0F)

/* Where a component's samples are in the line. Components that share a plane share one line. */
typedef struct __attribute__((aligned(16))) source {
    uint64_t start; /* the line's first byte, in row 0 */
    int32_t pitch;
    bool is_new;                  /* the component before has another line */
    bool is_pair;                 /* the next component follows it, and `word` is even */
    int32_t wide_begin, wide_end; /* the bytes from `start` that can be loaded 16 at a time */
    int32_t singles, begin;       /* how many more are needed, from where on, and around those */
    int32_t word, step;           /* of sample 0, and from one to the next */
} source;

YF_INLINE bool is_aligned(YF_LOCAL const source *from)
{
    return (from->pitch | (yf_is_plain() ? 0 : (int32_t)from->start)) % 16 == 0;
}

/* Weights are for real samples: those of clamped, repeated and interlaced taps are added up. Every
 * output has the same count, with zeros where it needs fewer. */
typedef struct __attribute__((aligned(16))) workspace {
    float line[WARPS][YF_LINE_BYTES / YF_IN];
    float samples[WARPS][YF_ROW_SAMPLES]; /* by component, then column */
    float across[YF_WEIGHTS_ACROSS];      /* by column, then tap; chroma's are last */
    float down[2][YF_WEIGHTS_DOWN];
    uint16_t first_column[2][YF_ROW_COLUMNS], first_row[2][YF_SEPARABLE_TILE_ROWS];
    source sources[3];
    int32_t count[2][2]; /* by grid, then axis */
} workspace;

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

typedef struct range {
    int32_t first, last;
} range;

/* The samples that the tile reads across, or may read down. */
YF_INLINE range range_of(YF_LOCAL const yf_block *block, int32_t grid, int32_t a)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][a];
    range all = {axis->first >> axis->shift, axis->last >> axis->shift};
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
                            YF_LOCAL workspace *work)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][a];
    const bool by_field = a && grid && pass->fields;
    const yf_taps taps = taps_of(block, grid, a, index);
    const range all = range_of(block, grid, a);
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

YF_INLINE void plan_source(YF_LOCAL const yf_block *block, int32_t component, YF_LOCAL source *out)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    YF_LOCAL const yf_axis *axis = &block->plan.pass.axis[yf_component_grid(component)][0];
    const yf_extent extent = yf_extent_of(src, component);
    const int32_t step = src->component[component].step;
    const range all = range_of(block, yf_component_grid(component), 0);
    out->is_pair = component == 1 && step == 2 * YF_IN && extent.high == step;
    out->start =
        yf_advance(block->at.src[component], all.first * step + extent.low, 1) & ~(uint64_t)15;
    if (!yf_is_plain() && out->is_pair)
        out->start += block->at.src[component] & YF_IN;
    const int32_t skipped = (int32_t)(out->start - block->at.src[component]);
    out->pitch = (int32_t)src->pitch[component];
    out->is_new = extent.is_first;
    const int32_t begin = all.first * step + extent.low - skipped;
    const int32_t end = all.last * step + extent.high - skipped;
    const int32_t margin = is_aligned(out) ? 0 : 4; /* of yf_load_shifted */
    const int32_t low = extent.low - skipped + margin;
    const int32_t high = (axis->last >> axis->shift) * step + extent.high - skipped - margin;
    out->wide_begin = yf_max(low + 15, 0) & ~15;
    out->wide_end = yf_max(yf_min(high, end + 15) & ~15, out->wide_begin);
    out->begin = yf_min(begin, out->wide_begin);
    out->singles = yf_min(end, out->wide_begin) - out->begin + yf_max(end - out->wide_end, 0);
    out->word = -skipped / YF_IN;
    out->step = step / YF_IN;
}

YF_INLINE void plan_tile(YF_LOCAL const yf_block *block, YF_LOCAL workspace *work)
{
    const int32_t components = block->plan.pass.src.components, width = block->plan.tiling.width;
    const int32_t entries = width + block->plan.tiling.height;
    const int32_t first_grid = !(components & YF_COMPONENTS_LUMA),
                  grids = components == YF_COMPONENTS_COLOR ? 2 : 1;
    YF_SHARE_OUT (i, grids * entries) {
        const int32_t second = i >= entries, entry = i - second * entries, a = entry >= width;
        plan_weights(block, first_grid + second, a, entry - a * width, work);
    }
    YF_EACH_THREAD (t) {
        const int32_t component = YF_BLOCK_THREADS - 1 - t;
        if (component < 3 && components >> component & 1)
            plan_source(block, component, &work->sources[component]);
    }
}

/* Neighbours store their groups of four in different orders, which spreads them over the banks. */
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
        const yf_four four = {{sums[i], sums[i + 1], sums[i + 2], sums[i + 3]}};
        ((YF_LOCAL yf_four *)line)[(lane * words + i) / 4 ^ order] = four;
    }
}

/* Sums `bytes` of each source row that a row of the tile needs. */
YF_INLINE void sum_rows(YF_LOCAL const yf_block *block, YF_LOCAL const workspace *work, int bytes,
                        bool is_shifted, int32_t component, int32_t row, int32_t byte, float *sums)
{
    enum { AT_ONCE = 5 }; /* rows that a thread loads before it waits for one */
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
            YF_UNROLLED (i, bytes / YF_IN) {
                const uint32_t word = words[r][i * YF_IN / 4] & mask;
                sums[i] += weights[r] *
                           (YF_IN == 1 ? yf_tiny_byte(word, i % 4) : yf_unpack(&word, 2, i % 2));
            }
        }
    }
}

YF_INLINE void filter_wide(YF_LOCAL const yf_block *block, int bytes, int32_t component,
                           int32_t row, int32_t lane, YF_LOCAL const workspace *work,
                           YF_LOCAL float *line)
{
    YF_LOCAL const source *from = &work->sources[component];
    if (bytes * lane < from->wide_begin || bytes * lane >= from->wide_end)
        return;
    float sums[LANE_WORDS] = {0};
    if (is_aligned(from))
        sum_rows(block, work, bytes, false, component, row, bytes * lane, sums);
    else
        sum_rows(block, work, bytes, true, component, row, bytes * lane, sums);
    store_sums(sums, bytes / YF_IN, lane, line);
}

/* A short line is spread over as many threads as a long one. At the frame's sides, a thread takes
 * a single word. */
YF_INLINE void filter_down(YF_LOCAL const yf_block *block, int32_t component, int32_t row,
                           int32_t lane, YF_LOCAL const workspace *work, YF_LOCAL float *line)
{
    YF_LOCAL const source *from = &work->sources[component];
    if (from->wide_end > YF_LINE_BYTES / 2)
        filter_wide(block, 16, component, row, lane, work, line);
    else
        filter_wide(block, 8, component, row, lane, work, line);
    YF_NO_UNROLL
    for (int32_t i = YF_IN * lane; i < from->singles; i += 32 * YF_IN) {
        const int32_t beyond = from->begin + i - from->wide_begin;
        const int32_t byte = beyond + (beyond < 0 ? from->wide_begin : from->wide_end);
        float sum = 0.0F;
        sum_rows(block, work, YF_IN, false, component, row, byte, &sum);
        line[byte / YF_IN] = sum;
    }
}

YF_INLINE void add_tap(float weight, YF_LOCAL const float *word, int components, yf_two *sum)
{
    if (components == 1) {
        sum->v[0] += weight * *word;
        return;
    }
    const yf_two pair = *(YF_LOCAL const yf_two *)word;
    YF_UNROLLED (c, 2)
        sum->v[c] += weight * pair.v[c];
}

/* One component, or a pair. `step` is a constant in the usual cases, so taps need no addresses. */
YF_INLINE void filter_across(YF_LOCAL const yf_block *block, int32_t component, int components,
                             int32_t step, int32_t lane, YF_LOCAL const workspace *work,
                             YF_LOCAL const float *line, YF_LOCAL float *samples)
{
    const int32_t grid = yf_component_grid(component), width = block->plan.tiling.width;
    const int32_t count = work->count[grid][0], first_word = work->sources[component].word;
    YF_NO_UNROLL
    for (int32_t column = lane; column < width; column += 32) {
        YF_LOCAL const float *weight =
            &work->across[weights_across(block, grid, count) + weights_of(column, count)];
        YF_LOCAL const float *word = &line[first_word + work->first_column[grid][column] * step];
        yf_two sum = {{0.0F, 0.0F}};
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

/* With chroma to average, the tile begins with its margin, and the line takes the shares. */
YF_INLINE void finish_row(YF_LOCAL const yf_block *block, int32_t y, int32_t lane,
                          YF_LOCAL const float *samples, YF_LOCAL float *line)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t width = block->plan.tiling.width, end = yf_min(width, pass->width - block->x);
    const int32_t margin = yf_subsamples(pass) ? 4 : 0;
    const bool needs_all = yf_stores_together() || margin;
    YF_NO_UNROLL
    for (int32_t column = margin + 4 * lane; column < (needs_all ? end + 4 * lane : end);
         column += YF_WIDE_TILE) {
        const int32_t made = margin ? column % YF_WIDE_TILE : column;
        yf_quad quad = {{{0}}};
        int32_t at = needs_all ? yf_min(made, width - 4) : made;
        YF_UNROLLED (s, 3) {
            if (pass->src.components >> s & 1) {
                const yf_four four = ((YF_LOCAL const yf_four *)samples)[at >> 2];
                YF_UNROLLED (p, 4)
                    quad.v[s][p] = four.v[p];
                at += width;
            }
        }
        yf_shade_components(pass, yf_padded_pixels(pass, block->x + made, y), &quad);
        if (margin)
            yf_share_chroma(pass, block->x + made, &quad, lane, (YF_LOCAL yf_shares *)line);
        yf_store_components(block, yf_spot_at(block->x + column, y, block->x + end, y + 1, 32),
                            &quad);
    }
}

/* One component or a pair, in a row for each warp. */
YF_INLINE void filter_components(YF_LOCAL const yf_block *block, int32_t component, bool is_pair,
                                 int32_t first_row, YF_LOCAL workspace *work)
{
    if (yf_is_plain() || work->sources[component].is_new) {
        yf_warp_barrier();
        YF_EACH_THREAD (t)
            filter_down(block, component, first_row + t / 32, t % 32, work, work->line[t / 32]);
        yf_warp_barrier();
    }
    const int32_t step = work->sources[component].step;
    const int32_t place = (component - !(block->plan.pass.src.components & YF_COMPONENTS_LUMA)) *
                          block->plan.tiling.width;
    YF_EACH_THREAD (t) {
        YF_LOCAL const float *line = work->line[t / 32];
        YF_LOCAL float *samples = &work->samples[t / 32][place];
        if (is_pair)
            filter_across(block, 1, 2, 2, t % 32, work, line, samples);
        else if (yf_is_plain() || step == 1)
            filter_across(block, component, 1, 1, t % 32, work, line, samples);
        else
            filter_across(block, component, 1, step, t % 32, work, line, samples);
    }
}

/* Where a barrier must be the whole block's, all warps still meet the same. */
YF_INLINE void filter_rows(YF_LOCAL const yf_block *block, int32_t first_row,
                           YF_LOCAL workspace *work)
{
    const int32_t components = block->plan.pass.src.components;
    if (yf_is_plain()) {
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
    yf_warp_barrier();
}

YF_INLINE void add_margin(YF_LOCAL yf_block *block)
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
    YF_SHARED workspace work;
    if (!yf_begin(&launch, YF_NO_ITEMS, &block))
        return;
    YF_LOCAL const yf_pass *pass = &block.plan.pass;
    if (yf_subsamples(pass))
        add_margin(&block);
    const yf_tiling tiling = block.plan.tiling;
    if (yf_meets_picture(pass, block.x, block.y, tiling.width, tiling.height))
        plan_tile(&block, &work);
    yf_barrier();
    YF_NO_UNROLL
    for (int32_t row = 0; row < yf_min(tiling.height, pass->height - block.y); row += WARPS) {
        const int32_t top = block.y + row;
        if (yf_meets_picture(pass, block.x, top, tiling.width, WARPS))
            filter_rows(&block, row, &work);
        YF_EACH_THREAD (t) {
            if (top + t / 32 < pass->height)
                finish_row(&block, top + t / 32, t % 32, work.samples[t / 32], work.line[t / 32]);
        }
        if (yf_subsamples(pass)) {
            const yf_region made = {block.x + 4, top, yf_min(block.x + tiling.width, pass->width),
                                    yf_min(top + WARPS, pass->height)};
            yf_barrier();
            YF_EACH_THREAD (t)
                yf_store_chroma(&block, made, 32, t, (YF_LOCAL const yf_shares *)work.line,
                                sizeof work.line[0]);
            yf_barrier();
        }
    }
}
