#include "video/schedule/pool.h"

#include <libavutil/cpu.h>

#include "video/schedule/shelf.h"

static yf_status check_options(const yf_decoder_pool_options *options, yf_error *error)
{
    if ((unsigned)options->decoder > YF_DECODER_HARDWARE)
        return reject(error, "decoder is %d, which is no yf_decoder", options->decoder);
    if (options->threads < 0 || options->threads > 1024)
        return reject(error, "threads is %d, but must be 0 to 1024", options->threads);
    if (options->gpu_memory < 0)
        return reject(error, "gpu_memory is negative");
    return YF_OK;
}

static yf_status start(yf_decoder_pool *pool, yf_error *error)
{
    if (!pool->context)
        return reject(error, "context is NULL");
    TRY(check_options(&pool->options, error));
    TRY(gpu_open(&pool->gpu, pool->context, pool->options.gpu_memory, error));
    if (!pool->gpu && pool->options.decoder == YF_DECODER_HARDWARE)
        return fail(error, YF_ERROR_NO_DEVICE, "hardware decoding needs a CUDA device, not %s",
                    yf_context_device(pool->context)->name);
    return YF_OK;
}

yf_decoder_pool *yf_decoder_pool_open(yf_context *context, const yf_decoder_pool_options *options,
                                      yf_error *error)
{
    yf_decoder_pool *pool = av_mallocz(sizeof *pool);
    if (!pool) {
        out_of_memory(error);
        return NULL;
    }
    pool->context = context;
    if (options)
        pool->options = *options;
    if (start(pool, error) == YF_OK)
        return pool;
    yf_decoder_pool_close(pool);
    return NULL;
}

void yf_decoder_pool_close(yf_decoder_pool *pool)
{
    if (!pool)
        return;
    shelf_clear(pool);
    gpu_close(pool->gpu);
    av_free(pool);
}

int pool_threads(const yf_decoder_pool *pool, int share)
{
    return pool->options.threads ? pool->options.threads : (av_cpu_count() - 1) / share + 1;
}

yf_status pool_new_cursor(const yf_decoder_pool *pool, int threads, int surfaces, yf_cursor **made,
                          yf_error *error)
{
    yf_cursor *cursor = *made = av_mallocz(sizeof *cursor);
    if (!cursor)
        return out_of_memory(error);
    cursor->wanted = YF_DECODER_SOFTWARE;
    cursor->decoder.threads = threads;
    cursor->decoder.surfaces = surfaces;
    if (pool && yf_context_device(pool->context)->memory == YF_MEMORY_DEVICE)
        cursor->maker.context = pool->context;
    if (!pool || !pool->gpu)
        return YF_OK;
    cursor->gpu = pool->gpu;
    cursor->wanted = pool->options.decoder;
    cursor->decoder.gpu = pool_uses_hardware(pool) ? pool->gpu : NULL;
    TRY(gpu_create_stream(pool->gpu, cursor->decoder.gpu, &cursor->maker.stream, error));
    cursor->decoder.stream = cursor->maker.stream;
    return YF_OK;
}
