/* The general resize: between any formats, with any filter, at any ratio.
 *
 * Each plane is first filtered vertically, word by word, whichever components the words belong to.
 * A band is four output rows. A thread sums four words for all rows of a band, so one load feeds
 * sixteen sums. The sums form lines in shared memory, which are then filtered horizontally into the
 * tile. A source area that is too large for that is filtered in chunks, whose results are added up.
 *
 * Here "across" and "down" are the axes of the stored source. A transposed pass swaps them only
 * when it reads the finished tile. */
#include "gpu/kernels/groups.h"
#include "gpu/kernels/span.h"

enum {
    BANDS = YF_TILE_ROWS / 4,
    BAND_THREADS = YF_BLOCK_THREADS / BANDS,
    CHUNK_ROWS = 48,
    ROWS_AT_ONCE = 12, /* whose loads are issued before the first is used */
    LINE_ROOM = YF_LINE_WORDS + YF_LINE_WORDS / 8,
    ENTRIES = YF_TILE_COLUMNS + YF_TILE_ROWS,
};

/* All vertical sums are scaled by this. Bytes are summed times YF_BYTE_SCALE, which can be 2^-133,
 * and one multiplication by a float can bring that no higher than 2^-6. */
#define UNIT 0x1p-6F

typedef struct filter_shared {
    yf_float4 line[BANDS][LINE_ROOM];
    yf_float4 weight[BANDS][CHUNK_ROWS];
    __attribute__((aligned(16)))
    int32_t row_offset[BANDS][CHUNK_ROWS]; /* in bytes with `is_codes`, or else in rows */
    __attribute__((aligned(16))) yf_taps taps[2][ENTRIES]; /* by grid; the columns, then the rows */
    __attribute__((aligned(16))) int32_t band_first[2][BANDS], band_rows[2][BANDS];
    float total[2][ENTRIES]; /* of the weights */
    yf_group groups[4];      /* the group that would begin with each component */
    yf_tile tile;
} filter_shared;

/* The index of a word in a line. A gap after every eight avoids bank conflicts in both filters. */
YF_INLINE int32_t line_index(int32_t word) { return word + (word >> 3); }

/* The taps of column or row `index` of the tile, or of the nearest one that is picture. */
YF_INLINE yf_taps taps_of(YF_LOCAL const yf_pass *pass, yf_region region, int32_t grid, int32_t a,
                          int32_t index)
{
    const bool is_x = a == pass->transposed;
    const int32_t begin = is_x ? pass->picture.x0 : pass->picture.y0;
    const int32_t end =
        is_x ? yf_min(pass->picture.x1, region.x1) : yf_min(pass->picture.y1, region.y1);
    const int32_t steps = yf_clamp((is_x ? region.x0 : region.y0) + index, begin, end - 1) - begin;
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][a];
    return yf_taps_at(axis, pass->filter, steps);
}

/* Does thread `t`'s part of planning the taps, the bands and the groups. Each of the three is done
 * by subgroups of its own, so that none diverges. */
YF_INLINE void plan_tile(YF_LOCAL const yf_block *block, yf_region region, int32_t t,
                         YF_LOCAL filter_shared *work)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    if (t < 2 * ENTRIES) {
        const int32_t grid = t >= ENTRIES, entry = t - grid * ENTRIES, a = entry >= YF_TILE_COLUMNS;
        work->taps[grid][entry] = taps_of(pass, region, grid, a, entry - a * YF_TILE_COLUMNS);
    } else if (t < 2 * ENTRIES + 2 * BANDS) {
        const int32_t grid = t & 1, band = (t - 2 * ENTRIES) >> 1;
        const yf_taps top = taps_of(pass, region, grid, 1, 4 * band),
                      bottom = taps_of(pass, region, grid, 1, 4 * band + 3);
        const int32_t row = (pass->transposed ? region.x0 : region.y0) + 4 * band;
        const bool is_picture =
            pass->transposed
                ? row + 4 > pass->picture.x0 && row < yf_min(pass->picture.x1, region.x1)
                : row + 4 > pass->picture.y0 && row < yf_min(pass->picture.y1, region.y1);
        work->band_first[grid][band] = yf_min(top.first, bottom.first);
        work->band_rows[grid][band] =
            is_picture ? yf_max(top.last, bottom.last) - yf_min(top.first, bottom.first) + 1 : 0;
    } else if (t >= YF_BLOCK_THREADS - 4) {
        yf_plan_group(block, t % 4, &work->groups[t % 4]);
    }
}

/* How many source rows a band reads in the chunk that follows the first `done`, rounded up to a
 * multiple of 4. */
YF_INLINE int32_t chunk_rows(YF_LOCAL const filter_shared *work, int32_t grid, int32_t band,
                             int32_t done)
{
    return yf_min((work->band_rows[grid][band] - done + 3) & ~3, CHUNK_ROWS);
}

YF_INLINE void weigh_rows(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_group *g, int32_t grid,
                          int32_t done, int32_t t, YF_LOCAL filter_shared *work)
{
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][1];
    const int32_t band = t / BAND_THREADS, rows = chunk_rows(work, grid, band, done);
    const int32_t first = work->band_first[grid][band];
    YF_NO_UNROLL
    for (int32_t r = t % BAND_THREADS / 4; r < rows; r += BAND_THREADS / 4) {
        const yf_taps own = work->taps[grid][YF_TILE_COLUMNS + 4 * band + t % 4];
        const int32_t tap = first + done + r;
        const float weight =
            yf_filter_weight(pass->filter, (float)(tap - own.center) - own.fraction, axis->width,
                             1.0F / axis->width);
        work->weight[band][r].v[t % 4] = tap >= own.first && tap <= own.last ? weight : 0.0F;
        if (t % 4 == 0)
            work->row_offset[band][r] =
                yf_tap_sample(axis, yf_min(tap, first + work->band_rows[grid][band] - 1)) *
                (g->is_codes ? (int32_t)yf_component_pitch(&pass->src, g->component) : 1);
    }
}

YF_INLINE void add_row(yf_float4 weight, const float words[4], yf_float4 sums[4])
{
    YF_UNROLLED (i, 16)
        sums[i / 4].v[i % 4] += weight.v[i % 4] * words[i / 4];
}

/* Filters four unsigned words at an aligned address vertically. Returns the factor that brings the
 * sums to the scale of UNIT. */
YF_INLINE float sum_vectors(int bytes, uint32_t mask, uint64_t address, int32_t rows,
                            YF_LOCAL const int32_t *offset, YF_LOCAL const yf_float4 *weight,
                            yf_float4 sums[4])
{
    YF_NO_UNROLL
    for (; rows > 0; rows -= ROWS_AT_ONCE, offset += ROWS_AT_ONCE, weight += ROWS_AT_ONCE) {
        uint32_t loaded[ROWS_AT_ONCE][2];
        YF_UNROLLED (r, ROWS_AT_ONCE) /* beyond `rows`, the last four are loaded again */
            yf_load(yf_advance(address, offset[yf_min(r & ~3, rows - 4) + r % 4], 1), 4 * bytes,
                    loaded[r]);
        YF_UNROLLED (r, ROWS_AT_ONCE) {
            if (r % 4 == 0 && r >= rows)
                break;
            const uint32_t masked[2] = {loaded[r][0] & mask, loaded[r][bytes - 1] & mask};
            float words[4];
            YF_UNROLLED (i, 4)
                words[i] = bytes == 1 ? yf_scaled_byte(loaded[r][0], i) : yf_unpack(masked, 2, i);
            add_row(weight[r], words, sums);
        }
    }
    return bytes == 1 ? (float)(UNIT / YF_BYTE_SCALE) : UNIT;
}

/* The same for words `first` to `first + 3`, loaded one by one. A word outside the row is replaced
 * by the nearest one inside. */
YF_INLINE void sum_scalars(YF_LOCAL const yf_group *g, uint32_t mask, int32_t first, int32_t rows,
                           YF_LOCAL const int32_t *offset, YF_LOCAL const yf_float4 *weight,
                           yf_float4 sums[4])
{
    YF_NO_UNROLL
    for (; rows > 0; rows -= 4, offset += 4, weight += 4) {
        uint32_t loaded[16] = {0};
        YF_UNROLLED (bytes, 2) {
            if (g->bytes != 1 + bytes)
                continue;
            YF_UNROLLED (i, 16) {
                const int32_t byte = yf_clamp(first + i % 4, g->low, g->high) * (1 + bytes);
                loaded[i] = yf_load_one(yf_advance(g->origin, offset[i / 4] + byte, 1), 1 + bytes);
            }
        }
        YF_UNROLLED (r, 4) {
            float words[4];
            YF_UNROLLED (i, 4)
                words[i] = (float)(loaded[4 * r + i] & mask);
            add_row(weight[r], words, sums);
        }
    }
}

/* Reads words `first` to `first + 3` of a row of any type and alignment, clamped in the same
 * way. */
YF_OUTLINE yf_float4 read_four(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_group *g,
                               int32_t first, int32_t row)
{
    yf_float4 words;
    YF_UNROLLED (i, 4)
        words.v[i] = yf_read_word(pass, g, first + i, row);
    return words;
}

/* Does thread `t`'s part of filling the lines with words `first` to `last` of the group's plane,
 * filtered vertically. */
YF_INLINE void filter_down(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_group *g, int32_t grid,
                           int32_t done, int32_t first, int32_t last, int32_t t,
                           YF_LOCAL filter_shared *work)
{
    const int32_t band = t / BAND_THREADS, word = first + t % BAND_THREADS * 4,
                  rows = chunk_rows(work, grid, band, done);
    if (word > last || rows <= 0)
        return;
    const uint64_t address = yf_advance(g->origin, word, g->bytes);
    const bool is_vector = g->is_codes && word >= g->low && word + 3 <= g->high &&
                           (yf_component_pitch(&pass->src, g->component) & (4 * g->bytes - 1)) == 0;
    yf_float4 sums[4] = {{{0}}};
    float scale = UNIT;
    if (is_vector && g->bytes == 1) {
        scale = sum_vectors(1, 0, address, rows, work->row_offset[band], work->weight[band], sums);
    } else if (is_vector) {
        scale = sum_vectors(2, yf_component_mask(&pass->src, g->component) * 0x10001, address, rows,
                            work->row_offset[band], work->weight[band], sums);
    } else if (g->is_codes) {
        sum_scalars(g, yf_component_mask(&pass->src, g->component), word, rows,
                    work->row_offset[band], work->weight[band], sums);
    } else {
        YF_NO_UNROLL
        for (int32_t r = 0; r < rows; r++) {
            const yf_float4 words = read_four(pass, g, word, work->row_offset[band][r]);
            add_row(work->weight[band][r], words.v, sums);
        }
    }
    YF_UNROLLED (i, 4) {
        YF_UNROLLED (r, 4)
            sums[i].v[r] *= scale;
        work->line[band][line_index(word - first) + i] = sums[i];
    }
}

/* Filters one column of a band horizontally, and returns the sum of the weights. `offset` is the
 * word of the line that sample 0 would have. `simple` promises the linear-aa filter, on samples
 * that are not repeated. */
YF_INLINE float sum_across(YF_LOCAL const yf_axis *axis, int32_t filter, bool simple, yf_taps taps,
                           int32_t step, int32_t offset, YF_LOCAL const yf_float4 *line,
                           yf_float4 *sum)
{
    const float width = axis->width, inverse_width = 1.0F / width;
    float total = 0.0F, distance = (float)(taps.first - taps.center);
    float start = (distance - taps.fraction) * inverse_width;
    for (int32_t tap = taps.first; tap <= taps.last; tap++) {
        const float weight =
            simple ? 1.0F - fabsf(start + (float)(tap - taps.first) * inverse_width)
                   : yf_filter_weight(filter, distance - taps.fraction, width, inverse_width);
        const yf_float4 words =
            line[line_index((simple ? tap : yf_tap_sample(axis, tap)) * step + offset)];
        YF_UNROLLED (r, 4)
            sum->v[r] += weight * words.v[r];
        total += weight;
        distance += 1.0F;
    }
    return total;
}

/* The part of the source that the lines hold: horizontal taps `from` to `to`, beginning with word
 * `word` of the row. */
typedef struct filter_chunk {
    int32_t from, to, word;
    int32_t done; /* the source rows of each band that earlier chunks have covered */
    bool is_first_across;
} filter_chunk;

YF_INLINE void filter_across(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_group *g, int32_t grid,
                             filter_chunk chunk, int32_t columns, YF_LOCAL filter_shared *work)
{
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][0];
    YF_BLOCK_FOR (i, columns * BANDS * g->components) {
        const int32_t line = yf_quotient(i, columns), column = i - line * columns;
        const int32_t band = line % BANDS, component = g->component + line / BANDS;
        yf_taps taps = work->taps[grid][column];
        taps.first = yf_max(taps.first, chunk.from);
        taps.last = yf_min(taps.last, chunk.to);
        const int32_t offset = g->word_of[line / BANDS] - chunk.word;
        if (chunk_rows(work, grid, band, chunk.done) <= 0)
            continue;
        yf_float4 sum = {{0}};
        const float total = pass->filter == YF_FILTER_LINEAR_AA && !axis->shift
                                ? sum_across(axis, YF_FILTER_LINEAR_AA, true, taps, g->step, offset,
                                             work->line[band], &sum)
                                : sum_across(axis, pass->filter, false, taps, g->step, offset,
                                             work->line[band], &sum);
        YF_UNROLLED (r, 4) {
            YF_LOCAL float *value =
                &work->tile.value[component][(4 * band + r) * YF_TILE_PITCH + column];
            *value = chunk.is_first_across && !chunk.done ? sum.v[r] : *value + sum.v[r];
        }
        if (component < 2 && !chunk.done && (band == 0 || !work->band_rows[grid][band - 1]) &&
            line < BANDS)
            work->total[grid][column] =
                chunk.is_first_across ? total : work->total[grid][column] + total;
    }
}

YF_INLINE void add_row_total(int32_t grid, int32_t done, int32_t row, YF_LOCAL filter_shared *work)
{
    float total = done ? work->total[grid][YF_TILE_COLUMNS + row] : 0.0F;
    for (int32_t r = 0; r < chunk_rows(work, grid, row / 4, done); r++)
        total += work->weight[row / 4][r].v[row % 4];
    work->total[grid][YF_TILE_COLUMNS + row] = total;
}

YF_INLINE void filter_group(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_group *g,
                            int32_t columns, YF_LOCAL filter_shared *work)
{
    const int32_t grid = yf_component_grid(g->component);
    YF_LOCAL const yf_axis *across = &pass->axis[grid][0];
    YF_LOCAL const yf_taps *taps = work->taps[grid];
    YF_LOCAL const int32_t *band_rows = work->band_rows[grid];
    const int32_t first =
        yf_tap_sample(across, yf_min(taps[0].first, taps[YF_TILE_COLUMNS - 1].first));
    const int32_t last =
        yf_tap_sample(across, yf_max(taps[0].last, taps[YF_TILE_COLUMNS - 1].last));
    const int32_t rows =
        yf_max(yf_max(band_rows[0], band_rows[1]), yf_max(band_rows[2], band_rows[3]));

    YF_NO_UNROLL
    for (int32_t done = 0; done < rows; done += CHUNK_ROWS) {
        YF_EACH_THREAD (t)
            weigh_rows(pass, g, grid, done, t, work);
        YF_NO_UNROLL
        for (int32_t from = first; from <= last; from += g->samples) {
            const int32_t to = yf_min(from + g->samples - 1, last);
            const int32_t misaligned =
                (int32_t)(((uint32_t)g->origin >> (g->bytes / 2)) + (uint32_t)(from * g->step)) & 3;
            /* Taps beyond an edge of the source belong to the chunk that holds that edge. */
            const filter_chunk chunk = {
                from == first ? -YF_MAX_CROP_EDGE * 4 : from << across->shift,
                to == last ? YF_MAX_CROP_EDGE * 4 : ((to + 1) << across->shift) - 1,
                from * g->step - misaligned, done, from == first};
            yf_barrier();
            YF_EACH_THREAD (t) {
                filter_down(pass, g, grid, done, chunk.word, to * g->step + g->words - 1, t, work);
                if (t >= YF_BLOCK_THREADS - YF_TILE_ROWS && g->component < 2 && from == first)
                    add_row_total(grid, done, t % YF_TILE_ROWS, work);
            }
            yf_barrier();
            filter_across(pass, g, grid, chunk, columns, work);
        }
    }
}

/* The filtered samples of the pixel that is `across` and `down` from the region's corner, divided
 * by the sums of their weights. */
YF_INLINE yf_pixel filtered(YF_LOCAL const yf_pass *pass, YF_LOCAL const filter_shared *work,
                            int32_t across, int32_t down)
{
    const int32_t column = pass->transposed ? down : across, row = pass->transposed ? across : down;
    yf_pixel pixel;
    float scale = 0.0F;
    YF_UNROLLED (s, 4) {
        /* Packed RGB is one group, so it has the totals of the first grid only. */
        const int32_t grid = yf_component_grid(s) && work->groups[0].components < 3;
        if (s != 2)
            scale = (1.0F / UNIT) /
                    (work->total[grid][column] * work->total[grid][YF_TILE_COLUMNS + row]);
        pixel.v[s] = pass->src.components >> s & 1
                         ? work->tile.value[s][row * YF_TILE_PITCH + column] * scale
                         : 0.0F;
    }
    return pixel;
}

YF_INLINE void finish_span(YF_LOCAL const yf_block *block, YF_LOCAL const filter_shared *work,
                           yf_target target)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    yf_pixel_span span = {{{0}}};
    if (yf_has_span(target) && yf_meets_picture(pass, target.x, target.y, 4, 1)) {
        YF_UNROLLED (p, 4) {
            const yf_pixel pixel =
                filtered(pass, work, target.x - block->x + p, target.y - block->y);
            YF_UNROLLED (s, 4)
                span.v[s][p] = pixel.v[s];
        }
    }
    yf_shade_components(pass, yf_padded_pixels(pass, target.x, target.y), &span);
    yf_store_components(block, target, &span);
}

YF_INLINE void finish_pixel(YF_LOCAL const yf_block *block, yf_region region, int32_t across,
                            int32_t down, YF_LOCAL filter_shared *work)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const int32_t x = region.x0 + across, y = region.y0 + down;
    const bool is_pad = !yf_meets_picture(pass, x, y, 1, 1);
    yf_write_pixel(block, &work->tile, yf_tile_index(pass, region, x, y), x, y,
                   is_pad ? yf_pad_pixel(pass)
                          : yf_shade(pass, filtered(pass, work, across, down), 1.0F));
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED filter_shared work;
    if (!yf_begin(&launch, YF_BOXES, &block))
        return;
    YF_LOCAL const yf_pass *pass = &block.plan.pass;
    yf_region region = yf_tile_region(&block);
    if (yf_max(region.x0, pass->picture.x0) < yf_min(region.x1, pass->picture.x1) &&
        yf_max(region.y0, pass->picture.y0) < yf_min(region.y1, pass->picture.y1)) {
        YF_EACH_THREAD (t)
            plan_tile(&block, region, t, &work);
        yf_barrier();
        const int32_t columns = pass->transposed ? region.y1 - region.y0 : region.x1 - region.x0;
        YF_NO_UNROLL
        for (int32_t component = !(pass->src.components & 1); pass->src.components >> component;
             component += work.groups[component].components)
            filter_group(pass, &work.groups[component], columns, &work);
        yf_barrier();
    }

    region = yf_tile_region(&block);
    if (yf_dst_channels()) {
        const yf_targets targets = yf_targets_of(region);
        YF_BLOCK_FOR (i, targets.count)
            finish_span(&block, &work, yf_target_in(targets, i));
        return;
    }
    const int32_t width = region.x1 - region.x0;
    YF_BLOCK_FOR (i, width * (region.y1 - region.y0)) {
        const int32_t down = yf_quotient(i, width);
        finish_pixel(&block, region, i - down * width, down, &work);
    }
    yf_write_chroma(&block, &work.tile);
}
