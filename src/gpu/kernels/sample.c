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

/* Where span `index` of a subtile is stored. They are numbered by rows, but where it can, a
 * subgroup takes 8 spans by 4 rows and not 16 by 2, since fewer of their taps then share a bank. */
YF_INLINE yf_target target_of(YF_LOCAL const yf_subtile *subtile, int32_t index)
{
    const yf_region pixels = subtile->pixels;
    const bool is_squat = yf_is_aligned() && !yf_mixes() && subtile->spans == 16;
    if (is_squat) /* bits 3 and 5 change places */
        index ^= (index >> 3 ^ index >> 5) & 1 ? 0x28 : 0;
    const int32_t row = index * subtile->inverse >> 16;
    return yf_target_at(pixels.x0 + 4 * (index - row * subtile->spans), pixels.y0 + row, pixels.x1,
                        pixels.y1,
                        !yf_stores_together() ? 1
                        : is_squat            ? 8
                                              : subtile->spans);
}

/* Computes and stores span `first + t` of the subtile. */
YF_INLINE void make_span(YF_LOCAL const yf_block *block, YF_LOCAL const yf_subtile *subtile,
                         YF_LOCAL const uint8_t *bytes, int32_t first, int32_t t,
                         YF_LOCAL yf_chroma_sums *sums)
{
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_region pixels = subtile->pixels;
    const yf_target target = target_of(subtile, first + t);
    const int32_t x = yf_mixes() ? yf_span_x(pass, pixels.x0, t % 16, 16) : target.x;
    const bool exists = x < pixels.x1 && target.y < pixels.y1;
    if (!exists && !yf_stores_together())
        return;
    yf_pixel_span span;
    local_span positions;
    if (exists &&
        locate_inside(pass, subtile, x - subtile->left, target.y - pixels.y0, &positions)) {
        sample_cache(pass, subtile, bytes, positions, &span);
        yf_shade_components(pass, 0, &span);
    } else if (exists && subtile->kind != YF_IS_PADDING) {
        make_anywhere(block, subtile, bytes, x, target.y, &span);
    } else {
        yf_pad_span(pass, 15, &span);
    }
    if (yf_subsamples(pass))
        yf_sum_chroma(pass, x, &span, t % 32, &sums[t / 32]);
    /* The target is computed again, since keeping it until now would take too many registers. */
    yf_compiler_barrier();
    const yf_target again = yf_stores_together() ? target_of(subtile, first + t) : target;
    if (yf_stores_together() || !yf_mixes() || again.x < pixels.x1)
        yf_store_components(block, again, &span);
}

YF_INLINE void make_subtile(YF_LOCAL const yf_block *block, int32_t index,
                            YF_LOCAL sample_shared *work)
{
    YF_LOCAL const yf_subtile *subtile = &work->subtiles[index];
    YF_LOCAL uint8_t *bytes = (YF_LOCAL uint8_t *)work->vectors;
    if (subtile->kind >= YF_IS_CACHED) {
        if (index)
            yf_barrier();
        YF_EACH_THREAD (t) {
            yf_fill_cache(block, &subtile->cache, t, bytes);
            YF_LOCAL const yf_subtile *other = &work->subtiles[YF_SUBTILES_A_HALF];
            if (index == 0 && other->kind >= YF_IS_CACHED)
                yf_prefetch_cache(block, &other->cache, t);
        }
        yf_barrier();
    }
    YF_LOCAL yf_chroma_sums *sums = (YF_LOCAL yf_chroma_sums *)(work->vectors + yf_cache_room());
    /* Whole subgroups take part, and in a squat one that may be over twice as many rows. */
    const int32_t count = subtile->spans * ((subtile->pixels.y1 - subtile->pixels.y0 + 3) & ~3);
    YF_NO_UNROLL
    for (int32_t first = 0; first < count; first += YF_BLOCK_THREADS) {
        YF_EACH_THREAD (t)
            if (first + t < ((count + 31) & ~31))
                make_span(block, subtile, bytes, first, t, sums);
        if (yf_subsamples(&block->plan.pass)) {
            const yf_region pixels = subtile->pixels;
            const int32_t top = pixels.y0 + first / 16;
            const yf_region computed = {pixels.x0, top, pixels.x1,
                                        yf_min(top + YF_BLOCK_THREADS / 16, pixels.y1)};
            yf_barrier();
            YF_EACH_THREAD (t)
                yf_store_chroma(block, computed, 16, t, sums, sizeof *sums);
            yf_barrier();
        }
    }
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
        i += i % YF_SUBTILES_A_HALF ? 0 : YF_SUBTILES_A_HALF - 1;
    }
}
