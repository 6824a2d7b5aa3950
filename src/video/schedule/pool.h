/* What the calls and readers on one device share. */
#ifndef YF_VIDEO_POOL_H
#define YF_VIDEO_POOL_H

#include "video/decode/gpu.h"

struct yf_decoder_pool {
    yf_context *context;
    yf_driver *gpu; /* NULL unless the context is CUDA's */
    yf_decoder_pool_options options;
};

#endif
