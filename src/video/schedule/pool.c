#include "video/schedule/pool.h"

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
    if (pool)
        gpu_close(pool->gpu);
    av_free(pool);
}
