/* Warps 8- and 16-bit samples. Each thread computes a span at a time, from the cache in shared
 * memory if the subtile's source fits there. */
#include "gpu/kernels/sample/anywhere.h"
#include "gpu/kernels/sample/inside.h"

typedef struct sample_shared {
    yf_vector vectors[YF_CACHE_VECTORS];
    yf_subtile subtiles[YF_SUBTILES];
} sample_shared;

/* Computes and stores span `first + t` of the subtile. */
YF_INLINE void make_span(YF_LOCAL const yf_block *block, YF_LOCAL const yf_subtile *subtile,
                         YF_LOCAL const yf_vector *vectors, int32_t first, int32_t t,
                         YF_LOCAL yf_chroma_sums *sums)
{
    const sampling how = {subtile, vectors, subtile->is_cached, subtile->is_inside};
    YF_LOCAL const yf_pass *pass = &block->plan.pass;
    const yf_region pixels = how.subtile->targets.pixels;
    const yf_target target = yf_target_in(how.subtile->targets, first + t);
    const int32_t x = yf_mixes() ? yf_span_x(pass, pixels.x0, t % 16, 16) : target.x;
    const bool exists =
        (yf_is_aligned() && !yf_stores_together()) || (x < pixels.x1 && target.y < pixels.y1);
    yf_pixel_span span;
    if (exists && how.is_inside)
        make_inside(block, how, x, target.y, &span);
    else if (exists && !how.subtile->is_pad)
        make_anywhere(block, how, x, target.y, &span);
    else
        yf_pad_span(pass, 15, &span);
    if (yf_subsamples(pass))
        yf_sum_chroma(pass, x, &span, t % 32, &sums[t / 32]);
    /* The target is computed again, since keeping it until now would take too many registers. */
    yf_compiler_barrier();
    yf_store_components(block, yf_is_aligned() ? target : yf_target_in(subtile->targets, first + t),
                        &span);
}

YF_INLINE void make_subtile(YF_LOCAL const yf_block *block, int32_t index,
                            YF_LOCAL sample_shared *work)
{
    YF_LOCAL const yf_subtile *subtile = &work->subtiles[index];
    if (subtile->is_cached) {
        if (index)
            yf_barrier();
        YF_EACH_THREAD (t)
            yf_fill_cache(&subtile->cache, t, work->vectors);
        yf_barrier();
    }
    YF_LOCAL yf_chroma_sums *sums = (YF_LOCAL yf_chroma_sums *)(work->vectors + yf_cache_room());
    YF_NO_UNROLL
    for (int32_t first = 0; first < subtile->targets.count; first += YF_BLOCK_THREADS) {
        YF_EACH_THREAD (t)
            if (first + t < subtile->targets.count)
                make_span(block, subtile, work->vectors, first, t, sums);
        if (yf_subsamples(&block->plan.pass)) {
            const yf_region pixels = subtile->targets.pixels;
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
    YF_EACH_THREAD (t) {
        if (t >= YF_SUBTILES)
            continue;
        const yf_region pixels = yf_subtile_pixels(&block, t);
        work.subtiles[t].targets = yf_targets_of(pixels);
        work.subtiles[t].cache.size = 0;
        if (pixels.x0 < pixels.x1 && pixels.y0 < pixels.y1)
            yf_plan_subtile(&block, pixels, &work.subtiles[t]);
    }
    yf_barrier();
    /* Each half is done whole, unless that overflows the cache and its quarters may not. */
    YF_NO_UNROLL
    for (int32_t i = 0; i < YF_SUBTILES; i++) {
        const int32_t size = work.subtiles[i].cache.size;
        const bool is_half = i % YF_SUBTILES_A_HALF == 0;
        if (is_half && size > yf_cache_room() && size <= 4 * yf_cache_room())
            continue;
        if (size)
            make_subtile(&block, i, &work);
        i += is_half ? YF_SUBTILES_A_HALF - 1 : 0;
    }
}
