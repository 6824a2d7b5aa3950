/* The cache of the sample kernel: a copy, in shared memory, of the source rectangle that a subtile
 * reads. A rotated row crosses many lines of the GPU's own cache, so taps are read much faster
 * here.
 *
 * The copy is semi-planar whatever the source is, so that taps lie at constant offsets and
 * components 1 and 2 take one load. It may reach beyond the frame, and there holds what a tap would
 * find: the nearest sample, or a zero where a cubic warp drops the tap. */
#ifndef YF_KERNELS_SAMPLE_CACHE_H
#define YF_KERNELS_SAMPLE_CACHE_H

#include "gpu/kernels/load.h"

enum { YF_CACHE_VECTORS = 2400 };

/* The planes of the cache hold component 0, pairs of components 1 and 2, and alpha. */
enum { YF_FIRST_PLANE, YF_PAIR_PLANE, YF_ALPHA_PLANE, YF_CACHE_PLANES };

/* How a plane is filled: by copying whole vectors, by zipping half vectors of two planes together,
 * or sample by sample, which suits any layout and any place. */
enum { YF_BY_COPYING, YF_BY_ZIPPING, YF_BY_SAMPLES };

typedef struct __attribute__((aligned(16))) yf_cached_plane {
    int32_t x, y;          /* of its first tap */
    int32_t columns, rows; /* of what a thread fills at a time: a vector, or by samples a word */
    int32_t offset, pitch; /* in the cache */
    int32_t method;
    int32_t threads; /* those that fill it follow those of the plane before */
} yf_cached_plane;

typedef struct yf_cache {
    yf_cached_plane planes[YF_CACHE_PLANES];
    int32_t size; /* in vectors; it may be more than fits */
} yf_cache;

YF_INLINE bool yf_is_cubic(void) { return yf_traits() & YF_TRAIT_CUBIC; }

YF_INLINE int yf_plane_component(int plane) { return plane == YF_ALPHA_PLANE ? 3 : plane; }

YF_INLINE int32_t yf_tap_bytes(int plane)
{
    return (plane == YF_PAIR_PLANE ? 2 : 1) * YF_WORD_BYTES;
}

YF_INLINE bool yf_reads_plane(YF_LOCAL const yf_pass *pass, int plane)
{
    return (plane != YF_ALPHA_PLANE || yf_dst_channels() == 4) &&
           pass->src.components >> yf_plane_component(plane) & 1;
}

/* The last tap of a plane that is inside the frame. For a cubic warp, the cache holds repeated
 * chroma once for each pixel. A linear one reads that by other means. */
YF_INLINE int32_t yf_last_cached_tap(YF_LOCAL const yf_axis *axis)
{
    return yf_is_cubic() ? axis->last : axis->last >> axis->shift;
}

YF_INLINE int32_t yf_fill_method(YF_LOCAL const yf_block *block, int plane, yf_region taps)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    YF_LOCAL const yf_axis *axes = pass->axis[plane == YF_PAIR_PLANE];
    const int component = yf_plane_component(plane);
    const uint32_t first = (uint32_t)block->at.src[component % 3],
                   second = (uint32_t)block->at.src[2];
    const uint32_t bits = first | (uint32_t)pass->src.pitch[component % 3];
    const int32_t step = pass->src.component[component].step;
    const int32_t last[2] = {yf_last_cached_tap(&axes[0]), yf_last_cached_tap(&axes[1])};
    const int32_t repeats = yf_is_cubic() ? axes[0].shift | axes[1].shift : 0;
    if (repeats || (taps.x0 | taps.y0 | (last[0] + 1 - taps.x1) | (last[1] + 1 - taps.y1)) < 0)
        return YF_BY_SAMPLES;
    if (plane == YF_PAIR_PLANE && step == YF_WORD_BYTES)
        return (bits | second) % 8 == 0 ? YF_BY_ZIPPING : YF_BY_SAMPLES;
    const bool is_in_order = plane != YF_PAIR_PLANE || second == first + YF_WORD_BYTES;
    return step == yf_tap_bytes(plane) && is_in_order && bits % 16 == 0 ? YF_BY_COPYING
                                                                        : YF_BY_SAMPLES;
}

/* Lays out the cache for `taps`, which has a region for each grid, and shares the block's subgroups
 * out among the planes. */
YF_INLINE void yf_plan_cache(YF_LOCAL const yf_block *block, const yf_region taps[2],
                             YF_LOCAL yf_cache *cache)
{
    yf_cached_plane planes[YF_CACHE_PLANES] = {{0}};
    int32_t used = 0;
    YF_UNROLLED (p, YF_CACHE_PLANES) {
        if (!yf_reads_plane(&block->plan.pass, p))
            continue;
        const int32_t in_vector = 16 / yf_tap_bytes(p);
        yf_region box = taps[p == YF_PAIR_PLANE];
        box.x0 &= -in_vector;
        box.x1 = (box.x1 + in_vector - 1) & -in_vector;
        const int32_t vectors = (int32_t)((uint32_t)(box.x1 - box.x0) / (uint32_t)in_vector);
        const int32_t method = yf_fill_method(block, p, box);
        /* A subgroup reads about 32 bytes from each of a few rows. With a pitch of an odd number of
         * those, the rows lie in different banks. */
        const yf_cached_plane plane = {
            box.x0,          box.y0, method == YF_BY_SAMPLES ? 4 * vectors : vectors,
            box.y1 - box.y0, used,   32 * ((vectors + 1) / 2 | 1),
            method};
        planes[p] = plane;
        used += plane.rows * plane.pitch;
    }
    const int32_t singles = planes[YF_FIRST_PLANE].rows * planes[YF_FIRST_PLANE].pitch;
    const int32_t subgroups = YF_BLOCK_THREADS / 32;
    const int32_t share = singles == used ? subgroups
                          : singles
                              ? yf_clamp(yf_quotient(subgroups * singles + used / 2, used), 2, 5)
                              : 0;
    planes[YF_FIRST_PLANE].threads = 32 * share;
    planes[YF_ALPHA_PLANE].threads = planes[YF_ALPHA_PLANE].rows ? 32 * share : 0;
    planes[YF_PAIR_PLANE].threads =
        YF_BLOCK_THREADS - planes[YF_FIRST_PLANE].threads - planes[YF_ALPHA_PLANE].threads;
    bool has_threads = true; /* each column needs one */
    YF_UNROLLED (p, YF_CACHE_PLANES) {
        has_threads &= planes[p].columns <= planes[p].threads;
        cache->planes[p] = planes[p];
    }
    cache->size = has_threads ? used / 16 : yf_max(used / 16, YF_CACHE_VECTORS + 1);
}

/* What one thread fills: column `index` of a plane, in every `rows_at_once` rows from `row` on. */
typedef struct yf_cache_column {
    yf_cached_plane plane;
    bool has_pairs;
    int32_t index, row, rows_at_once;
    uint64_t origins[2]; /* of the source's component, and of the second of a pair */
    int32_t src_pitch, src_step;
    uint32_t mask;
} yf_cache_column;

YF_INLINE yf_cache_column yf_cache_column_of(YF_LOCAL const yf_block *block,
                                             YF_LOCAL const yf_cache *cache, int32_t t)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    const int32_t pairs_from = cache->planes[YF_FIRST_PLANE].threads;
    const int32_t alpha_from = pairs_from + cache->planes[YF_PAIR_PLANE].threads;
    const bool is_alpha = yf_dst_channels() == 4 && t >= alpha_from;
    yf_cache_column column;
    column.has_pairs = !is_alpha && t >= pairs_from;
    const int32_t component = is_alpha ? 3 : column.has_pairs;
    column.plane = cache->planes[is_alpha ? YF_ALPHA_PLANE : column.has_pairs];
    t -= is_alpha ? alpha_from : column.has_pairs ? pairs_from : 0;
    column.rows_at_once = yf_quotient(column.plane.threads, column.plane.columns);
    column.row = yf_quotient(t, column.plane.columns);
    column.index = t - column.row * column.plane.columns;
    if (column.row >= column.rows_at_once)
        column.row = column.plane.rows;
    column.origins[0] = yf_component_origin(src, block->at.src, component);
    column.origins[1] = column.has_pairs ? block->at.src[2] : column.origins[0];
    column.src_pitch = (int32_t)yf_component_pitch(src, component);
    column.src_step = src->component[component].step;
    column.mask = yf_word_mask(src, component);
    return column;
}

/* Where a column that is filled by vectors begins, from the origins. */
YF_INLINE int32_t yf_column_offset(const yf_cache_column *column)
{
    const yf_cached_plane *plane = &column->plane;
    return plane->y * column->src_pitch + plane->x * column->src_step +
           (plane->method == YF_BY_ZIPPING ? 8 : 16) * column->index;
}

YF_INLINE void yf_fill_by_vectors(const yf_cache_column *column, bool zips, YF_LOCAL uint8_t *bytes)
{
    enum { AT_ONCE = 8 };
    const yf_cached_plane *plane = &column->plane;
    const int32_t start = yf_column_offset(column);
    YF_NO_UNROLL
    for (int32_t top = column->row; top < plane->rows; top += AT_ONCE * column->rows_at_once) {
        yf_vector loaded[AT_ONCE];
        YF_UNROLLED (i, AT_ONCE) {
            const int32_t row = yf_min(top + i * column->rows_at_once, plane->rows - 1);
            const int32_t offset = start + row * column->src_pitch;
            yf_load(yf_advance(column->origins[0], offset, 1), zips ? 8 : 16, loaded[i].words);
            if (zips)
                yf_load(yf_advance(column->origins[1], offset, 1), 8, loaded[i].words + 2);
        }
        YF_UNROLLED (i, AT_ONCE) {
            const int32_t row = top + i * column->rows_at_once;
            const uint32_t *words = loaded[i].words;
            yf_vector vector;
            YF_UNROLLED (w, 4) {
                const uint32_t picks = (YF_WORD_BYTES == 1 ? 0x5140 : 0x5410) + w % 2 * 0x2222;
                vector.words[w] =
                    column->mask &
                    (zips ? yf_pick_bytes(words[w / 2], words[2 + w / 2], picks) : words[w]);
            }
            if (row < plane->rows)
                *(YF_LOCAL yf_vector *)(bytes + (plane->offset + row * plane->pitch +
                                                 16 * column->index)) = vector;
        }
    }
}

YF_INLINE int32_t yf_cached_sample(YF_LOCAL const yf_axis *axis, int32_t tap)
{
    return yf_is_cubic() ? yf_tap_sample(axis, tap) : yf_clamp(tap, 0, yf_last_cached_tap(axis));
}

/* Interpolated chroma is never dropped: it fades as luma does. */
YF_INLINE bool yf_drops_tap(YF_LOCAL const yf_pass *pass, YF_LOCAL const yf_axis *axis, int32_t tap)
{
    return yf_is_cubic() && !pass->replicate && axis->step == YF_ONE &&
           (uint32_t)tap > (uint32_t)axis->last;
}

YF_INLINE void yf_fill_by_samples(YF_LOCAL const yf_pass *pass, const yf_cache_column *column,
                                  YF_LOCAL uint8_t *bytes)
{
    enum { AT_ONCE = 4 * YF_WORD_BYTES + 2, SAMPLES = 4 / YF_WORD_BYTES, BITS = 8 * YF_WORD_BYTES };
    const yf_cached_plane *plane = &column->plane;
    YF_LOCAL const yf_axis *axes = pass->axis[column->has_pairs];
    uint64_t tops[SAMPLES];
    uint32_t mask = column->mask;
    YF_UNROLLED (s, SAMPLES) {
        const int32_t tap = plane->x + ((SAMPLES * column->index + s) >> column->has_pairs);
        tops[s] =
            yf_advance(column->origins[s % 2], yf_cached_sample(&axes[0], tap), column->src_step);
        if (yf_drops_tap(pass, &axes[0], tap))
            mask &= ~(yf_max_code(BITS) << BITS * s);
    }
    YF_NO_UNROLL
    for (int32_t top = column->row; top < plane->rows; top += AT_ONCE * column->rows_at_once) {
        uint32_t loaded[AT_ONCE][SAMPLES];
        YF_UNROLLED (i, AT_ONCE * SAMPLES) {
            const int32_t row = yf_min(top + i / SAMPLES * column->rows_at_once, plane->rows - 1);
            loaded[i / SAMPLES][i % SAMPLES] = yf_load_one(
                tops[i % SAMPLES] + (uint64_t)((int64_t)yf_cached_sample(&axes[1], plane->y + row) *
                                               column->src_pitch),
                YF_WORD_BYTES);
        }
        YF_UNROLLED (i, AT_ONCE) {
            const int32_t row = top + i * column->rows_at_once;
            uint32_t word = 0;
            YF_UNROLLED (s, SAMPLES)
                word += loaded[i][s] << BITS * s;
            if (row < plane->rows)
                *(YF_LOCAL uint32_t *)(bytes +
                                       (plane->offset + row * plane->pitch + 4 * column->index)) =
                    yf_drops_tap(pass, &axes[1], plane->y + row) ? 0 : word & mask;
        }
    }
}

/* Does thread `t`'s part of filling the cache. */
YF_INLINE void yf_fill_cache(YF_LOCAL const yf_block *block, YF_LOCAL const yf_cache *cache,
                             int32_t t, YF_LOCAL uint8_t *bytes)
{
    const yf_cache_column column = yf_cache_column_of(block, cache, t);
    if (column.plane.method == YF_BY_COPYING)
        yf_fill_by_vectors(&column, false, bytes);
    else if (column.plane.method == YF_BY_ZIPPING)
        yf_fill_by_vectors(&column, true, bytes);
    else
        yf_fill_by_samples(&block->plan.pass, &column, bytes);
}

/* Does thread `t`'s part of asking for the source of a cache that is to be filled later. */
YF_INLINE void yf_prefetch_cache(YF_LOCAL const yf_block *block, YF_LOCAL const yf_cache *cache,
                                 int32_t t)
{
    const yf_cache_column column = yf_cache_column_of(block, cache, t);
    if (column.plane.method != YF_BY_COPYING)
        return;
    const int32_t start = yf_column_offset(&column);
    YF_NO_UNROLL
    for (int32_t row = column.row; row < column.plane.rows; row += column.rows_at_once)
        yf_prefetch(yf_advance(column.origins[0], start + row * column.src_pitch, 1));
}

#endif
