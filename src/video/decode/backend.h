/* What decoder.h and its two back ends share. */
#ifndef YF_VIDEO_BACKEND_H
#define YF_VIDEO_BACKEND_H

#include "video/decode/gpu.h"
#include "video/source/scan.h"

typedef struct yf_decoder_options {
    yf_driver *gpu; /* NULL for software */
    void *stream;   /* of gpu_create_stream, on which NVDEC's frames become complete */
    int surfaces;   /* how many of NVDEC's frames the caller would like to hold, beyond two */
    int threads;    /* 0: FFmpeg's choice */
    bool is_urgent; /* the next packet may be long in coming, so no frame is to wait for it */
} yf_decoder_options;

typedef enum yf_verdict { PICTURE_WHOLE, PICTURE_PARTIAL, PICTURE_ABSENT } yf_verdict;

/* Verdicts are kept for so many of the latest packets; more than a decoder can have under way. */
enum { CANVASES = 256 };

#endif
