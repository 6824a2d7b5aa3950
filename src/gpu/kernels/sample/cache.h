/* The cache of the sample kernel: a copy, in shared memory, of the source rectangle that a subtile
 * reads. A rotated row crosses many lines of the GPU's own cache, so taps are read much faster
 * here. */
#ifndef YF_KERNELS_SAMPLE_CACHE_H
#define YF_KERNELS_SAMPLE_CACHE_H

#include "gpu/kernels/load.h"

enum { YF_CACHE_VECTORS = 2400 };

/* The cached part of one plane. Its pitch in the cache equals the plane's pitch modulo 16, so a
 * vector that is aligned in the plane is also aligned in the cache, whatever the plane's pitch. */
typedef struct __attribute__((aligned(16))) yf_cached_plane {
    uint64_t start;             /* the first byte that is wanted */
    int32_t pitch, cache_pitch; /* of the plane, and of its copy */
    int32_t offset;             /* the offset of that byte in the cache */
    int32_t bytes, rows;        /* the size of the rectangle */
    int32_t low, high;          /* from `start`: the bytes of a row that may be read */
    int32_t columns;            /* of vectors; each thread copies from one column */
    int32_t rows_at_once, first_thread;
} yf_cached_plane;

typedef struct yf_cache {
    yf_cached_plane planes[3];
    int32_t origin[3], cache_pitch[3]; /* by component: the offset of sample 0, 0, and the pitch */
    int32_t size;                      /* in vectors; it may be more than fits */
} yf_cache;

/* Lays out the cache for `samples`, which has a region for each grid, and shares the block's
 * threads out among the planes. The regions include their right and bottom edges. */
YF_INLINE void yf_plan_cache(YF_LOCAL const yf_block *block, const yf_region samples[2],
                             YF_LOCAL yf_cache *cache)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    int32_t used = 0, origin = 0, cache_pitch = 0;
    yf_cached_plane planes[3] = {{0}};
    YF_UNROLLED (s, 3) {
        const yf_region box = samples[yf_component_grid(s)];
        const yf_interleaving extent = yf_interleaving_of(src, s);
        if (extent.is_first) {
            YF_LOCAL const yf_axis *across = &block->plan.pass.axis[yf_component_grid(s)][0];
            const int32_t step = yf_src_view_of(block, s, false).x_stride;
            const int32_t skipped = box.x0 * step + extent.low;
            yf_cached_plane *plane = &planes[s];
            plane->pitch = (int32_t)src->pitch[s];
            plane->start = yf_advance(block->at.src[s], box.y0 * plane->pitch + skipped, 1);
            plane->bytes = box.x1 * step + extent.high - skipped;
            plane->rows = box.y1 - box.y0 + 1;
            plane->low = -box.x0 * step;
            plane->high = (across->last >> across->shift) * step + extent.high - skipped;
            const int32_t lead = (int32_t)(plane->start & 15), skew = plane->pitch & 15;
            plane->columns = ((skew ? 15 : lead) + plane->bytes + 15) >> 4;
            /* An odd number of vectors in a row avoids bank conflicts. */
            plane->cache_pitch = cache_pitch = 16 * (plane->columns | 1) + skew;
            plane->offset = used + lead;
            origin = plane->offset - box.y0 * cache_pitch - skipped - src->component[s].offset;
            used += (plane->rows * cache_pitch + 31) & ~15;
        }
        cache->origin[s] = origin + src->component[s].offset;
        cache->cache_pitch[s] = cache_pitch;
    }
    const int32_t spare =
        YF_BLOCK_THREADS - planes[0].columns - planes[1].columns - planes[2].columns;
    int32_t threads = 0;
    YF_UNROLLED (s, 3) {
        planes[s].rows_at_once = 1 + yf_quotient(spare * planes[s].rows, used >> 4);
        planes[s].first_thread = threads;
        threads += planes[s].rows_at_once * planes[s].columns;
        cache->planes[s] = planes[s];
    }
    cache->size = spare < 0 ? 0x7fffffff : used >> 4;
}

/* The vectors that one thread copies: column `index` of a plane, in every `rows_at_once` rows from
 * `row` on. */
typedef struct yf_cache_column {
    yf_cached_plane plane;
    int32_t index, row;
} yf_cache_column;

YF_INLINE yf_cache_column yf_cache_column_of(YF_LOCAL const yf_cache *cache, int32_t t)
{
    yf_cache_column column;
    column.plane =
        cache->planes[(t >= cache->planes[1].first_thread) + (t >= cache->planes[2].first_thread)];
    t -= column.plane.first_thread;
    column.row = yf_quotient(t, yf_max(column.plane.columns, 1));
    column.index = t - column.row * column.plane.columns;
    if (column.row >= column.plane.rows_at_once)
        column.row = column.plane.rows;
    return column;
}

YF_INLINE uint64_t yf_vector_address(const yf_cache_column *column, int32_t row)
{
    const yf_cached_plane *plane = &column->plane;
    return yf_advance(plane->start, row * plane->pitch + 16 * column->index, 1) & ~(uint64_t)15;
}

YF_INLINE int32_t yf_vector_index(const yf_cache_column *column, int32_t row)
{
    return ((column->plane.offset + row * column->plane.cache_pitch) >> 4) + column->index;
}

/* Copies a column byte by byte, where whole vectors could reach beyond the sides of the frame. */
YF_INLINE void yf_copy_by_bytes(const yf_cache_column *column, YF_LOCAL yf_vector *vectors)
{
    const yf_cached_plane *plane = &column->plane;
    YF_NO_UNROLL
    for (int32_t row = column->row; row < plane->rows; row += plane->rows_at_once) {
        const int32_t byte = 16 * column->index - ((plane->offset + row * plane->cache_pitch) & 15);
        const uint64_t address = yf_vector_address(column, row);
        if (byte >= plane->bytes)
            continue;
        yf_vector vector = {{0}};
        YF_UNROLLED (b, 16)
            vector.words[b / 4] |= yf_load_if(byte + b >= plane->low && byte + b < plane->high,
                                              address + (uint32_t)b, 1)
                                   << 8 * (b % 4);
        vectors[yf_vector_index(column, row)] = vector;
    }
}

/* Does thread `t`'s part of filling the cache. */
YF_INLINE void yf_fill_cache(YF_LOCAL const yf_cache *cache, int32_t t, YF_LOCAL yf_vector *vectors)
{
    enum { AT_ONCE = 8 };
    const yf_cache_column column = yf_cache_column_of(cache, t);
    const yf_cached_plane plane = column.plane;
    const bool is_skewed = plane.pitch & 15;
    const int32_t byte = 16 * column.index - (is_skewed ? 15 : plane.offset & 15);
    if (byte < plane.low || byte + (is_skewed ? 31 : 16) > plane.high) {
        yf_copy_by_bytes(&column, vectors);
        return;
    }
    YF_NO_UNROLL
    for (int32_t top = column.row; top < plane.rows; top += AT_ONCE * plane.rows_at_once) {
        yf_vector loaded[AT_ONCE];
        YF_UNROLLED (i, AT_ONCE)
            yf_load(
                yf_vector_address(&column, yf_min(top + i * plane.rows_at_once, plane.rows - 1)),
                16, loaded[i].words);
        YF_UNROLLED (i, AT_ONCE)
            if (top + i * plane.rows_at_once < plane.rows)
                vectors[yf_vector_index(&column, top + i * plane.rows_at_once)] = loaded[i];
    }
}

/* The samples of one component: in the cache if `is_cached`, and otherwise in the source itself. */
typedef struct yf_cached_view {
    yf_src_view source;
    YF_LOCAL const uint8_t *bytes;
    bool is_cached;
} yf_cached_view;

YF_INLINE yf_cached_view yf_cached_view_of(YF_LOCAL const yf_block *block, int component,
                                           bool is_cached, YF_LOCAL const yf_cache *cache,
                                           YF_LOCAL const yf_vector *vectors)
{
    YF_LOCAL const yf_surface *src = &block->plan.pass.src;
    yf_cached_view view = {yf_src_view_of(block, component, false),
                           (YF_LOCAL const uint8_t *)vectors, is_cached};
    if (is_cached) {
        view.bytes += cache->origin[component % 3] +
                      (component == 3 ? src->component[3].offset - src->component[0].offset : 0);
        view.source.y_stride = cache->cache_pitch[component % 3];
    }
    return view;
}

/* The word `further` bytes after the one at `offset`. */
YF_INLINE uint32_t yf_view_word(const yf_cached_view *view, int32_t offset, int32_t further,
                                int bytes)
{
    if (!view->is_cached)
        return yf_load_one(yf_advance(view->source.origin, offset, 1) + (uint32_t)further, bytes);
    YF_LOCAL const uint8_t *at = view->bytes + offset + further;
    return bytes == 1   ? *at
           : bytes == 2 ? *(YF_LOCAL const uint16_t *)at
                        : *(YF_LOCAL const uint32_t *)at;
}

#endif
