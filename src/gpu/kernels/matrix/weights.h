/* The weights of a tile, which its block computes once.
 *
 * Outputs are taken in pairs. An entry has a pair's weights for 8 samples across or 4 samples down,
 * from a multiple of that on, and is a lane's fragment of two left factors: the high parts of the
 * weights, and the low parts. Across, those are the bytes of a 16-bit integer. Down, they are two
 * halves that add up to the weight.
 *
 * Every pair has the same number of entries, from the first that it needs on. There is one weight
 * for each sample: taps that read the same one, as it is clamped or repeated, are added up. */
#ifndef YF_MATRIX_WEIGHTS_H
#define YF_MATRIX_WEIGHTS_H

#include "gpu/kernels/load.h"
#include "gpu/kernels/matrix/tiles.h"

enum { UNIT_PAIRS = YF_UNIT_SIDE / 2 };

/* The weights of an output across add up to this, once they are multiplied by its `unit`. Those
 * down add up to DOWN_GAIN. */
enum { ACROSS_GAIN = 1 << 17, DOWN_GAIN = 1 << 15 };

/* Where the entries of one grid along one axis lie, in bytes. Each row has one for every pair, and
 * a spare one that keeps a pair's entries in different banks. The last spare one is all zeros. */
typedef struct __attribute__((aligned(16))) weight_table {
    int32_t start, pitch;
    int32_t zeros; /* from `start` */
} weight_table;

typedef struct __attribute__((aligned(8))) index_range {
    int32_t first, last;
} index_range;

/* An `origin` is where in its table a pair would have the entry for sample 0. */
typedef struct __attribute__((aligned(16))) column_pair {
    int32_t unit[2];
    uint32_t origin;
} column_pair;

/* All but the entries are by grid. */
typedef struct tile_weights {
    yf_vector entries[2][YF_WEIGHT_ENTRIES]; /* the high parts, and the low ones */
    column_pair column_pairs[2][YF_MATRIX_TILE_WIDTH / 2];
    uint32_t row_origins[2][YF_MATRIX_TILE_HEIGHT / 2];
    weight_table tables[2][2];
    index_range reaches[2][2][YF_MATRIX_TILE_HEIGHT / YF_UNIT_SIDE]; /* of strips, and of bands */
} tile_weights;

YF_INLINE YF_LOCAL yf_vector *entry_at(YF_LOCAL tile_weights *weights, int part, int32_t byte)
{
    return (YF_LOCAL yf_vector *)((YF_LOCAL uint8_t *)weights->entries[part] + byte);
}

/* Reads the entry that is `byte` into a table, or zeros if that is outside it. */
YF_INLINE void read_entry(YF_LOCAL tile_weights *weights, weight_table table, uint32_t byte,
                          uint32_t high[4], uint32_t low[4])
{
    const uint32_t zeros = (uint32_t)table.zeros;
    const int32_t at = table.start + (int32_t)(byte < zeros ? byte : zeros);
    const yf_vector parts[2] = {*entry_at(weights, 0, at), *entry_at(weights, 1, at)};
    YF_UNROLLED (i, 4) {
        high[i] = parts[0].words[i];
        low[i] = parts[1].words[i];
    }
}

/* Places table `index`, which counts by grid and then by axis. */
YF_INLINE void plan_table(YF_LOCAL const yf_kernel_plan *plan, int32_t index,
                          YF_LOCAL tile_weights *weights)
{
    weight_table table = {0, 0, -16};
    YF_NO_UNROLL
    for (int32_t i = 0; i <= index; i++) {
        table.start += table.zeros + 16;
        table.pitch = 8 * (i % 2 ? plan->tiling.height : plan->tiling.width) + 16;
        table.zeros = yf_pair_entries(&plan->pass, i / 2, i % 2) * table.pitch - 16;
    }
    weights->tables[index / 2][index % 2] = table;
    const yf_vector zeros = {{0}};
    YF_UNROLLED (part, 2)
        if (table.zeros > 0)
            *entry_at(weights, part, table.start + table.zeros) = zeros;
}

/* One output's filter. */
typedef struct output_filter {
    yf_taps taps;
    int32_t filter;
    float width, inverse_width;
    bool taps_are_samples;
} output_filter;

#define WEIGH_FOUR(id, name, overshoots, reach, weight)                                  \
    case YF_FILTER_##id:                                                                 \
        YF_UNROLLED (k, 4)                                                               \
            four[k] = yf_filter_weight(YF_FILTER_##id, start + (float)k - taps.fraction, \
                                       own->width, own->inverse_width);                  \
        break;

/* The weights of samples `first` to `first + 3`, before they are normalised. */
YF_INLINE void weigh_four(YF_LOCAL const yf_axis *axis, const output_filter *own, int32_t first,
                          float four[4])
{
    const yf_taps taps = own->taps;
    if (own->taps_are_samples) {
        const float start = (float)(first - taps.center);
        switch (own->filter) { /* NOLINT(bugprone-branch-clone): two rows have the same weights */
        default:
            YF_FILTERS(WEIGH_FOUR)
        }
        YF_UNROLLED (k, 4)
            if ((uint32_t)(first + k - taps.first) > (uint32_t)(taps.last - taps.first))
                four[k] = 0.0F;
        return;
    }
    const int32_t from = first << axis->shift, to = ((first + 4) << axis->shift) - 1;
    YF_UNROLLED (k, 4)
        four[k] = 0.0F;
    YF_NO_UNROLL
    for (int32_t tap = from <= axis->first ? taps.first : yf_max(from, taps.first);
         tap <= (to >= axis->last ? taps.last : yf_min(to, taps.last)); tap++) {
        const float weight =
            yf_filter_weight(own->filter, (float)(tap - taps.center) - taps.fraction, own->width,
                             own->inverse_width);
        YF_UNROLLED (k, 4)
            four[k] += yf_tap_sample(axis, tap) == first + k ? weight : 0.0F;
    }
}

/* Turns four weights into 16-bit integers, as a word of their high bytes and one of their low
 * bytes, both signed. Rounding the running sum keeps the total exact, and makes errors cancel. */
YF_INLINE void round_to_bytes(const float four[4], float scale, float *sum, uint32_t words[2])
{
    uint32_t codes[4];
    YF_UNROLLED (k, 4) {
        const uint32_t before = yf_float_to_bits(*sum + 1.5F * YF_MAGIC);
        *sum += four[k] * scale;
        codes[k] = yf_float_to_bits(*sum + 1.5F * YF_MAGIC) - before + 128;
    }
    const uint32_t first = yf_pick_bytes(codes[0], codes[1], 0x5140),
                   second = yf_pick_bytes(codes[2], codes[3], 0x5140);
    words[0] = yf_pick_bytes(first, second, 0x7632);
    words[1] = yf_pick_bytes(first, second, 0x5410) ^ 0x80808080U;
}

/* Splits two floats into the halves that are nearest to them, and halves of what is left. */
YF_INLINE void split_into_halves(float first, float second, uint32_t words[2])
{
    words[0] = yf_pack_halves(first, second);
    words[1] = yf_pack_halves(first - yf_half_to_float(words[0]),
                              second - yf_half_to_float(words[0] >> 16));
}

/* Writes the weights of output `index` along axis `a`, for the samples from `first` on. Returns its
 * unit, which is the least power of 2 that lets its weights across fit their 16 bits. */
YF_INLINE int32_t write_weights(YF_LOCAL const yf_axis *axis, const output_filter *own, int32_t a,
                                int32_t index, int32_t first, weight_table table,
                                YF_LOCAL tile_weights *weights)
{
    const int32_t last = yf_tap_sample(axis, own->taps.last);
    float total = 0.0F, peak = 0.0F, four[4];
    YF_NO_UNROLL
    for (int32_t sample = yf_tap_sample(axis, own->taps.first); sample <= last; sample += 4) {
        weigh_four(axis, own, sample, four);
        total += (four[0] + four[1]) + (four[2] + four[3]);
        peak = fmaxf(fmaxf(fmaxf(four[0], four[1]), fmaxf(four[2], four[3])), peak);
    }
    const float inverse = 1.0F / total, most = peak * inverse * (ACROSS_GAIN / 32500.0F);
    const int32_t unit = most > 4.0F ? 8 : most > 2.0F ? 4 : most > 1.0F ? 2 : 1;
    const float scale = inverse * (a ? (float)DOWN_GAIN : (float)ACROSS_GAIN / (float)unit);

    float sum = 0.0F;
    int32_t word = index & 1, byte = 8 * (index - word);
    YF_NO_UNROLL
    for (int32_t sample = first; byte < table.zeros; sample += 4) {
        uint32_t words[2][2] = {{0}};
        if (sample <= last) {
            weigh_four(axis, own, sample, four);
            YF_UNROLLED_BY (i, 4, 2)
                if (a)
                    split_into_halves(four[i] * scale, four[i + 1] * scale, words[i / 2]);
            if (!a)
                round_to_bytes(four, scale, &sum, words[0]);
        }
        YF_UNROLLED (part, 2) {
            YF_LOCAL uint32_t *entry = entry_at(weights, part, table.start + byte)->words;
            entry[word] = words[0][part];
            if (a)
                entry[word + 2] = words[1][part];
        }
        word ^= a ? 0 : 2;
        byte += word < 2 ? table.pitch : 0;
    }
    return unit;
}

/* Plans output `index` of the tile along axis `a`. Padding takes the weights of the nearest output
 * that is picture. */
YF_INLINE void plan_output(YF_LOCAL const yf_block *block, int32_t grid, int32_t a, int32_t index,
                           YF_LOCAL tile_weights *weights)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_axis *axis = &pass->axis[grid][a];
    const int32_t begin = a ? pass->picture.y0 : pass->picture.x0;
    const int32_t most = (a ? pass->picture.y1 : pass->picture.x1) - 1 - begin;
    const int32_t corner = (a ? block->y : block->x) - begin, filter = pass->filter;
    const bool runs_backwards = axis->step < 0;
    const int32_t leader = (index & ~1) + runs_backwards; /* the pair's output with the first tap */
    const yf_taps taps = yf_taps_at(axis, filter, yf_clamp(corner + index, 0, most));
    const int32_t lowest = yf_taps_at(axis, filter, yf_clamp(corner + leader, 0, most)).first;
    const int32_t log = yf_log_entry_samples(a), first_entry = yf_tap_sample(axis, lowest) >> log;

    const output_filter own = {taps, filter, axis->width, 1.0F / axis->width,
                               !axis->shift && taps.first >= axis->first &&
                                   taps.last <= axis->last};
    const weight_table table = weights->tables[grid][a];
    const int32_t unit = write_weights(axis, &own, a, index, first_entry << log, table, weights);
    const uint32_t origin = (uint32_t)(8 * (index & ~1) - first_entry * table.pitch);
    if (!a)
        weights->column_pairs[grid][index >> 1].unit[index & 1] = unit;
    if (index & 1)
        *(a ? &weights->row_origins[grid][index >> 1]
            : &weights->column_pairs[grid][index >> 1].origin) = origin;

    YF_LOCAL index_range *reach = &weights->reaches[grid][a][index >> 4];
    const bool is_first = (index & 15) == 0, is_last = (index & 15) == 15;
    if (runs_backwards ? is_last : is_first)
        reach->first = yf_tap_sample(axis, taps.first);
    if (runs_backwards ? is_first : is_last)
        reach->last = yf_tap_sample(axis, taps.last);
}

/* The strips or the bands of the tile, as far as the destination goes. */
YF_INLINE int32_t units_along(YF_LOCAL const yf_block *block, int a)
{
    YF_LOCAL const yf_kernel_plan *plan = &block->plan;
    const int32_t rest = a ? plan->pass.height - block->y : plan->pass.width - block->x;
    return yf_subsampled(yf_min(a ? plan->tiling.height : plan->tiling.width, rest), 4);
}

/* It needs the tables. */
YF_INLINE void plan_weights(YF_LOCAL const yf_block *block, YF_LOCAL tile_weights *weights)
{
    const int32_t width = YF_UNIT_SIDE * units_along(block, 0),
                  outputs = width + YF_UNIT_SIDE * units_along(block, 1);
    const int32_t first_grid = weights->tables[0][0].zeros < 0,
                  end = 1 + (weights->tables[1][0].zeros > 0);
    YF_BLOCK_FOR (i, (end - first_grid) * outputs) {
        const int32_t second = i >= outputs, output = i - second * outputs, a = output >= width;
        plan_output(block, first_grid + second, a, output - a * width, weights);
    }
}

#endif
