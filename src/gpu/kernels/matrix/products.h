/* Filters a strip of a stream, as two matrix products.
 *
 * A chunk is 16 source rows, from a multiple of 16 on. The first product filters it horizontally,
 * in integers. Its results stay in the lanes that the second product wants them in, which filters
 * vertically, in halves. A sum does not mind the order of its terms, so samples, rows and outputs
 * are numbered to suit the loads and the stores: a lane reads adjacent samples, has the weights of
 * a pair of outputs, and ends with a span of two adjacent rows. */
#ifndef YF_MATRIX_PRODUCTS_H
#define YF_MATRIX_PRODUCTS_H

#include "gpu/dialect/matrix.h"
#include "gpu/kernels/matrix/source.h"
#include "gpu/kernels/matrix/weights.h"

/* A filtered sample is a word that counts 2^-17 of an 8-bit code. With this added, its top 16 bits
 * are a half of 2^-6 and some units of 2^-16, and its next 8 bits a denormal half with the rest. So
 * it is split without a conversion, and may overshoot by 128 codes either way. In the second
 * product's results a code is 1, and FILTERED_BIAS is what remains of the addition. */
enum { HALF_BIAS = (0x2400 << 16) + 128 * ACROSS_GAIN + 0x80, FILTERED_BIAS = 512 + 128 };

/* A subgroup's part of the tile. It makes bands in the order of the source's rows. */
typedef struct __attribute__((aligned(16))) strip_task {
    int32_t strip, direction;
    index_range picture; /* the bands that have any */
    int32_t begin, end;
} strip_task;

typedef struct matrix_shared {
    strip_task tasks[YF_BLOCK_THREADS / 32];
    tile_weights weights;
    source_stream streams[2]; /* by grid */
} matrix_shared;

/* A step is a run for each of a row's four lanes, in every row of a chunk. */
typedef uint32_t step_words[YF_LANES][2][RUN_WORDS];

/* How many steps are loaded before the first is used, as far as the registers allow. */
enum { MOST_STEPS = 3 };
YF_INLINE int steps_at_once(int kind) { return YF_WIDE && kind != PACKED ? MOST_STEPS : 1; }

/* What a subgroup keeps of a stream from one unit to the next. Bands overlap, so it holds the last
 * chunk that it filtered. It also loads the next step early, which hides the wait for it. */
typedef struct strip_state {
    yf_right_factor held[3][2][2]; /* by component, even and odd columns, high and low part */
    step_words loaded;
    int32_t held_row, loaded_row; /* the first of those chunks, or -1 */
} strip_state;

/* A subgroup's place in its tile. `lane` is the first that the thread stands for. */
typedef struct unit_place {
    int32_t lane, strip, band;
} unit_place;

/* Whether a lane's two pairs of pixels lie 8 columns apart, and not side by side. Where patches are
 * stored a pair at a time, each store of four lanes then has no gaps. */
YF_INLINE bool spreads_pairs(void)
{
    return yf_stores_patches() && !yf_has_whole_spans() && yf_dst_channels() == 1;
}

/* The pair of a strip's columns whose weights a lane has. */
YF_INLINE int32_t pair_of(int32_t lane)
{
    return spreads_pairs() ? (lane >> 3) + (lane & 4) : lane >> 2;
}

/* The first and the last run that a strip reads, by their first pixels. */
YF_INLINE index_range runs_of(YF_LOCAL const matrix_shared *work, int kind, unit_place place)
{
    const index_range columns = work->weights.reaches[grid_of(kind)][0][place.strip];
    const index_range runs = {columns.first & -run_of(kind), columns.last & -run_of(kind)};
    return runs;
}

/* Loads the step of the chunk at `row` that begins with the first of `runs`. A chunk is two right
 * factors, which take its rows in turns of two, so that a lane's results are those of four adjacent
 * rows. What lies beyond the last run or row has no weight, so any samples serve for it. */
YF_INLINE void load_step(const source_stream *stream, int kind, int32_t lane, int32_t row,
                         index_range runs, step_words words)
{
    YF_EACH_LANE (l) {
        const int32_t q = (lane + l) & 3, n = (lane + l) >> 2, upper = row + (n & 6) * 2 + (n & 1);
        const int32_t last = stream->last_row;
        const run_place place = {yf_min(runs.first + q * run_of(kind), runs.last),
                                 {yf_min(upper, last), yf_min(upper + 2, last)}};
        load_runs(stream, kind, place, words[l]);
    }
}

/* The sums of one component: by right factor, and then for the high and the low bytes of the
 * weights. */
typedef yf_integer_sums component_sums[2][2];

/* Adds the step that begins at column `left` to the sums. */
YF_INLINE void add_step(YF_LOCAL tile_weights *tile, weight_table table,
                        const source_stream *stream, int kind, int32_t lane,
                        const column_pair *pairs, int32_t left, step_words words,
                        component_sums sums[3])
{
    const int entries = run_of(kind) / 8;
    YF_UNROLLED (e, entries) {
        yf_left_factor weights[2];
        YF_EACH_LANE (l) {
            const int32_t entry = (left >> 3) + ((lane + l) & 3) * entries + e;
            read_entry(tile, table, pairs[l].origin + (uint32_t)(entry * table.pitch),
                       weights[0][l], weights[1][l]);
        }
        YF_UNROLLED (i, 2 * kind) {
            yf_right_factor samples;
            YF_EACH_LANE (l) {
                YF_UNROLLED (w, 2)
                    samples[l][w] = pick_samples(stream, kind, i / 2, words[l][i % 2], 2 * e + w);
            }
            YF_UNROLLED (part, 2)
                yf_multiply_bytes(weights[part], samples, sums[i / 2][i % 2][part]);
        }
    }
}

/* Turns the sums of one component into right factors. */
YF_INLINE void hold_sums(component_sums sums, const column_pair *pairs, yf_right_factor held[2][2])
{
    YF_EACH_LANE (l) {
        YF_UNROLLED (k, 4) {
            const int odd = k / 2, factor = k % 2;
            uint32_t words[2];
            YF_UNROLLED (i, 2) {
                const int32_t sum =
                    sums[factor][0][l][2 * odd + i] * 256 + sums[factor][1][l][2 * odd + i];
                words[i] = (uint32_t)sum * (uint32_t)pairs[l].unit[odd] + HALF_BIAS;
            }
            held[odd][0][l][factor] = yf_pick_bytes(words[0], words[1], 0x7632);
            held[odd][1][l][factor] = yf_second_bytes(words[0], words[1]);
        }
    }
}

/* Filters the chunk at `row` horizontally, and holds it. */
YF_INLINE void filter_across(YF_LOCAL matrix_shared *work, int kind, unit_place place, int32_t row,
                             strip_state *state)
{
    const int grid = grid_of(kind), step = 4 * run_of(kind);
    const source_stream stream = work->streams[grid];
    index_range runs = runs_of(work, kind, place);
    const weight_table table = work->weights.tables[grid][0];
    column_pair pairs[YF_LANES];
    YF_EACH_LANE (l)
        pairs[l] =
            work->weights.column_pairs[grid][UNIT_PAIRS * place.strip + pair_of(place.lane + l)];

    component_sums sums[3] = {{{{{0}}}}};
    YF_NO_UNROLL
    do {
        step_words more[MOST_STEPS - 1];
        if (YF_WIDE || state->loaded_row != row)
            load_step(&stream, kind, place.lane, row, runs, state->loaded);
        state->loaded_row = -1;
        YF_UNROLLED (s, steps_at_once(kind) - 1) {
            const index_range rest = {runs.first + (s + 1) * step, runs.last};
            load_step(&stream, kind, place.lane, row, rest, more[s]);
        }
        YF_UNROLLED (s, steps_at_once(kind)) {
            if (s < 2 || runs.first <= runs.last)
                add_step(&work->weights, table, &stream, kind, place.lane, pairs, runs.first,
                         s ? more[s - 1] : state->loaded, sums);
            runs.first += step;
        }
    } while (runs.first <= runs.last);
    YF_UNROLLED (c, kind)
        hold_sums(sums[c], pairs, state->held[c]);
    state->held_row = row;
}

/* Starts to load the first step that a unit will need, if it needs any. */
YF_INLINE void load_early(YF_LOCAL matrix_shared *work, int kind, unit_place place,
                          strip_state *state)
{
    const index_range rows = work->weights.reaches[grid_of(kind)][1][place.band];
    const int32_t first = rows.first & -16, row = first == state->held_row ? first + 16 : first;
    if (row > rows.last)
        return;
    const source_stream stream = work->streams[grid_of(kind)];
    load_step(&stream, kind, place.lane, row, runs_of(work, kind, place), state->loaded);
    state->loaded_row = row;
}

YF_INLINE void clear_sums(int components, yf_float_sums sums[][2])
{
    YF_EACH_LANE (l) {
        YF_UNROLLED (i, 8 * components)
            sums[i / 8][i / 4 % 2][l][i % 4] = 0.0F;
    }
}

/* Puts a unit's filtered samples in `sums`, by component and then for even and odd columns. */
YF_INLINE void filter_unit(YF_LOCAL matrix_shared *work, int kind, unit_place place,
                           strip_state *state, yf_float_sums sums[][2])
{
    const int grid = grid_of(kind);
    const index_range rows = work->weights.reaches[grid][1][place.band];
    const weight_table table = work->weights.tables[grid][1];
    int32_t row = rows.first & -16;
    uint32_t bytes[YF_LANES]; /* into the table */
    YF_EACH_LANE (l) {
        const int32_t lane = place.lane + l, entry = (row >> 2) + (lane & 3);
        bytes[l] = work->weights.row_origins[grid][UNIT_PAIRS * place.band + (lane >> 2)] +
                   (uint32_t)(entry * table.pitch);
    }
    clear_sums(kind, sums);
    YF_NO_UNROLL
    do {
        if (YF_WIDE || row != state->held_row)
            filter_across(work, kind, place, row, state);
        yf_left_factor weights[2];
        YF_EACH_LANE (l) {
            read_entry(&work->weights, table, bytes[l], weights[0][l], weights[1][l]);
            bytes[l] += 4 * (uint32_t)table.pitch;
        }
        /* The product of the two low parts is too small to matter. */
        YF_UNROLLED (product, 3) {
            YF_UNROLLED (i, 2 * kind)
                yf_multiply_halves(weights[product == 0], state->held[i / 2][i % 2][product == 1],
                                   sums[i / 2][i % 2]);
        }
        row += 16;
    } while (row <= rows.last);
}

#endif
