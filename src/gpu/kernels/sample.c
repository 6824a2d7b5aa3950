/* Warps 8- and 16-bit samples. Each thread computes a span at a time, from the cache in shared
 * memory if the subtile's source fits there. */
#include "gpu/kernels/sample/anywhere.h"

typedef struct sample_shared {
    union {
        yf_vector vectors[YF_CACHE_VECTORS];
        yf_probe probes[YF_SUBTILES][YF_PROBES]; /* until the subtiles are planned */
    };
    yf_subtile subtiles[YF_SUBTILES];
} sample_shared;

/* The spans of a subtile that a thread computes: those of one column, in every `rows_at_once` rows
 * from `row` on. */
typedef struct span_column {
    int32_t index, row, rows_at_once;
    int32_t lead; /* by how many rows it is ahead of its subgroup's first lane */
} span_column;

/* Where it can, a subgroup takes 8 spans by 4 rows and not whole rows, since fewer of their taps
 * then share a bank. */
YF_INLINE span_column column_of(YF_LOCAL const yf_subtile *subtile, int32_t t)
{
    const int32_t spans = subtile->spans;
    if (yf_is_aligned() && !yf_mixes() && !yf_stores_together() && spans % 16 == 0) {
        const int32_t shift = spans / 16, subgroup = t / 32;
        const span_column squat = {(subgroup * 8 & (spans - 1)) + t % 8,
                                   (subgroup >> shift) * 4 + t % 32 / 8, 32 >> shift};
        return squat;
    }
    const int32_t row = yf_quotient(t, spans);
    const span_column column = {t - row * spans, row, yf_quotient(YF_BLOCK_THREADS, spans),
                                yf_quotient(t % 32, spans)};
    return column;
}

/* Where the traits settle that colours are clipped, the clip can merge with the sum before it. That
 * sum must then not be shared with the other case, which the barrier sees to. */
YF_INLINE void shade_inside(YF_LOCAL const yf_pass *pass, yf_pixel_span *span)
{
    if (!yf_is_aligned() || yf_writes_only(pass, YF_COMPONENTS_LUMA) ||
        yf_writes_only(pass, YF_COMPONENTS_CHROMA)) {
        yf_shade_components(pass, 0, span);
        return;
    }
    yf_compiler_barrier();
    const yf_matrices matrices = yf_span_matrices(pass);
    YF_UNROLLED (p, 4) {
        const yf_color v = {{span->v[0][p], span->v[1][p], span->v[2][p]}};
        const float alpha = span->v[3][p];
        yf_put_pixel(&matrices, yf_decode(pass, &matrices, v, 1.0F), p, span);
        if (yf_reads_plane(pass, YF_ALPHA_PLANE))
            span->v[3][p] = alpha * pass->alpha_scale;
    }
}

YF_INLINE void make_span(bool is_clean, YF_LOCAL const yf_block *block,
                         YF_LOCAL const yf_subtile *subtile, YF_LOCAL const uint8_t *bytes,
                         int32_t x, int32_t y, yf_pixel_span *span)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_region starts = subtile->starts;
    local_span positions;
    if (is_clean)
        locate_clean_span(subtile, x, y, &positions);
    if (is_clean || (x >= starts.x0 && x < starts.x1 && y >= starts.y0 && y < starts.y1 &&
                     locate_span(pass, subtile, x, y, &positions))) {
        sample_cache(is_clean, pass, subtile, bytes, positions, span);
        shade_inside(pass, span);
    } else if (subtile->kind != YF_IS_PADDING && yf_meets_picture(pass, x, y, 4, 1)) {
        *span = make_anywhere(block, subtile, x, y);
    } else {
        yf_pad_span(pass, 15, span);
    }
}

/* Does thread `t`'s part of computing and storing `pixels`, which are whole rows of the subtile.
 * Where lanes store together, those without a span must take part too. */
YF_INLINE void make_rows(bool is_clean, YF_LOCAL const yf_block *block,
                         YF_LOCAL const yf_subtile *subtile, YF_LOCAL const uint8_t *bytes,
                         yf_region pixels, int32_t t, YF_LOCAL yf_chroma_sums *sums)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const span_column column = column_of(subtile, t);
    const int32_t own_x = pixels.x0 + 4 * column.index;
    const int32_t x = yf_mixes() ? yf_span_x(pass, pixels.x0, column.index, 16) : own_x;
    if (!yf_stores_together() && (x >= pixels.x1 || column.row >= column.rows_at_once))
        return;
    const int32_t end = pixels.y1 + (yf_stores_together() ? column.lead : 0);
    YF_NO_UNROLL
    for (int32_t y = pixels.y0 + column.row; y < end; y += column.rows_at_once) {
        yf_pixel_span span;
        if (!yf_stores_together() || (x < pixels.x1 && y < pixels.y1))
            make_span(is_clean, block, subtile, bytes, x, y, &span);
        else
            yf_pad_span(pass, 15, &span);
        if (yf_subsamples(pass))
            yf_sum_chroma(pass, x, &span, t % 32, &sums[t / 32]);
        if (yf_stores_together() || !yf_mixes() || own_x < pixels.x1)
            yf_store_components(block,
                                yf_target_at(own_x, y, pixels.x1, pixels.y1,
                                             yf_stores_together() ? subtile->spans : 1),
                                &span);
    }
}

YF_INLINE void make_subtile(YF_LOCAL const yf_block *block, int32_t index,
                            YF_LOCAL sample_shared *work)
{
    YF_LOCAL const yf_subtile *subtile = &work->subtiles[index];
    YF_LOCAL uint8_t *bytes = (YF_LOCAL uint8_t *)work->vectors;
    if (subtile->kind >= YF_IS_STEPPED) {
        if (index > 1)
            yf_barrier();
        YF_EACH_THREAD (t)
            yf_fill_cache(block, &subtile->cache, t, bytes);
        yf_barrier();
    }
    YF_LOCAL yf_chroma_sums *sums = (YF_LOCAL yf_chroma_sums *)(work->vectors + yf_cache_room());
    const bool subsamples = yf_subsamples(&block->plan.pass);
    yf_region pixels = subtile->pixels;
    YF_NO_UNROLL
    do { /* the sums have room for one span of each thread */
        pixels.y1 =
            subsamples ? yf_min(pixels.y0 + YF_BLOCK_THREADS / 16, subtile->pixels.y1) : pixels.y1;
        YF_EACH_THREAD (t)
            if (yf_is_aligned() && subtile->is_clean)
                make_rows(true, block, subtile, bytes, pixels, t, sums);
            else
                make_rows(false, block, subtile, bytes, pixels, t, sums);
        if (subsamples) {
            yf_barrier();
            YF_EACH_THREAD (t)
                yf_store_chroma(block, pixels, 16, t, sums, sizeof *sums);
            yf_barrier();
        }
        pixels.y0 = pixels.y1;
    } while (subsamples && pixels.y0 < subtile->pixels.y1);
}

YF_KERNEL
{
    YF_SHARED yf_block block;
    YF_SHARED sample_shared work;
    if (!yf_begin(&launch, YF_MATRICES, &block))
        return;
    YF_EACH_THREAD (t)
        if (t < YF_SUBTILES * YF_PROBES)
            work.probes[t / YF_PROBES][t % YF_PROBES] = yf_probe_at(&block, t);
    yf_barrier();
    YF_EACH_THREAD (t)
        if (t < YF_SUBTILES)
            yf_plan_subtile(&block, t, work.probes[t], &work.subtiles[t]);
    yf_barrier();
    YF_NO_UNROLL
    for (int32_t i = 0; i < YF_SUBTILES; i++) {
        if (work.subtiles[i].kind == YF_IS_EMPTY)
            continue;
        make_subtile(&block, i, &work);
        i += yf_parts_of(i);
    }
}
