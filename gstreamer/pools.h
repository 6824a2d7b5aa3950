/* Where the buffers of results come from. */
#ifndef YF_GST_POOLS_H
#define YF_GST_POOLS_H

#include "agreement.h"

/* The pipeline's CUDA context and stream, as far as they are known. */
typedef struct cuda_place {
    GstObject *context;
    GstMiniObject *stream;
} cuda_place;

/* Follows the context and the stream in which an input lies. Returns true if that was news. */
bool follow_cuda_input(cuda_place *place, GstBuffer *input);

void clear_cuda_place(cuda_place *place);

/* Puts a configured pool first in downstream's answer to an allocation query. If the results are to
 * lie beside an input in CUDA memory, there is none until `place` has followed one. */
bool decide_pool(GstElement *element, const agreement *agreed, cuda_place *place, GstQuery *query,
                 yf_error *error);

#endif
