/* Keeps NVDEC's decoders between seeks and files, since making one takes as long as decoding
 * some 200 small frames. They are called sessions here. Threads may share a pool. */
#ifndef YF_VIDEO_NVDEC_POOL_H
#define YF_VIDEO_NVDEC_POOL_H

#include <libavcodec/codec_id.h>
#include <libavutil/buffer.h>

#include "video/decode/contexts.h"

enum { MOST_DECODE_SURFACES = 32, MOST_OUTPUT_SURFACES = 32 };

/* cudaVideoCodec_NumCodecs for one that is left to software. */
cudaVideoCodec nvdec_codec_for(enum AVCodecID codec);

typedef struct yf_nvdec_shape {
    cudaVideoCodec codec;
    cudaVideoChromaFormat chroma;
    int depth;
    int width, height; /* as coded */
    int surfaces;      /* that pictures are decoded into */
    int outputs;       /* how many of them can be mapped at once */
} yf_nvdec_shape;

typedef struct yf_nvdec_pool yf_nvdec_pool;

typedef struct yf_nvdec_session {
    CUvideodecoder handle;
    yf_nvdec_shape shape; /* with at least the surfaces and outputs that were asked for */
    int output_rows;      /* from one plane of a mapped picture to the next */
    atomic_int mapped;
    CUstream stream; /* on which its pictures are mapped and read */
    bool has_failed; /* it is not to be used again */

    /* The pool's own. */
    yf_nvdec_pool *pool;
    struct yf_nvdec_session *next;
    int most_width, most_height;
    int64_t bytes;
} yf_nvdec_session;

struct yf_nvdec_pool {
    atomic_int references; /* its owner's, and one for each session that is in use */
    yf_contexts *contexts;

    yf_mutex lock;
    bool has_looked;       /* for libnvcuvid */
    CuvidFunctions *cuvid; /* NULL if it is not there */
    int engines;
    CUVIDDECODECAPS answers[32];
    int answer_count;

    int64_t bound, bytes;   /* the second is of all sessions, also those in use */
    yf_nvdec_session *idle; /* the most recently used first */
};

/* `bound` is in bytes, or 0 for the default. NULL if there is no memory. */
yf_nvdec_pool *nvdec_pool_open(yf_contexts *contexts, int64_t bound);

/* Sessions that are in use stay valid. NULL is fine. */
void nvdec_pool_close(yf_nvdec_pool *pool);

/* Loads libnvcuvid on the first call, and tells whether it is there. The rest need it. */
bool nvdec_pool_is_usable(yf_nvdec_pool *pool);

bool nvdec_pool_has_codec(yf_nvdec_pool *pool, cudaVideoCodec codec);

/* How many sessions of this size keep the engines busy, within the bound; at least one. */
int nvdec_pool_limit(const yf_nvdec_pool *pool, int width, int height);

/* Gives a reference whose data is a session. That goes back with its last reference, once `stream`
 * has done its work. It never waits for another session: it passes the bound instead, and then none
 * is kept idle. On failure it gives NULL, with the reason in `*refusal`. */
AVBufferRef *nvdec_pool_take(yf_nvdec_pool *pool, const yf_nvdec_shape *shape, CUstream stream,
                             const char **refusal);

/* Whether a session, as it is, can decode this. */
bool nvdec_session_fits(const yf_nvdec_session *session, const yf_nvdec_shape *shape);

/* Makes a call of libnvcuvid in the decoders' context. */
#define CUVID(pool, function, ...) \
    IN_CONTEXT((pool)->contexts, (pool)->contexts->decoding, (pool)->cuvid->function(__VA_ARGS__))

#endif
