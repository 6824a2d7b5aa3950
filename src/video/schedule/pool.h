/* What the calls and readers on one device share. */
#ifndef YF_VIDEO_POOL_H
#define YF_VIDEO_POOL_H

#include "video/schedule/cursor.h"

enum { MOST_DECODER_THREADS = 16 }; /* FFmpeg gains nothing from more */

struct yf_decoder_pool {
    yf_context *context;
    yf_driver *gpu; /* NULL unless the context is CUDA's */
    yf_decoder_pool_options options;
};

static inline bool pool_uses_hardware(const yf_decoder_pool *pool)
{
    return pool->gpu && pool->options.decoder != YF_DECODER_SOFTWARE;
}

/* The threads on which each of `share` requests may decode in software. */
int pool_threads(const yf_decoder_pool *pool, int share);

/* Makes a cursor whose track is yet to be opened. Without a pool its pictures stay in host memory.
 * Free it after a failure too. */
yf_status pool_new_cursor(const yf_decoder_pool *pool, int threads, int surfaces, yf_cursor **made,
                          yf_error *error);

#endif
