/* Where the buffers of results come from. */
#ifndef YF_GST_POOLS_H
#define YF_GST_POOLS_H

#include "agreement.h"

/* The pipeline's CUDA context and stream, as far as they are known. */
typedef struct cuda_place {
    GstObject *context;
    GstMiniObject *stream;
    bool is_settled; /* the stream is that of an input */
} cuda_place;

/* Follows the context and the stream in which an input lies. Returns true if that was news. */
bool follow_cuda_input(cuda_place *place, GstBuffer *input);

void clear_cuda_place(cuda_place *place);

/* Offers upstream a pool if it is to send CUDA memory. Its buffers then have a stream even if it
 * would make none, which spares a wait for each of them. */
void propose_cuda_pool(GstElement *element, const yf_settings *settings, cuda_place *place,
                       GstQuery *query);

/* Puts a configured pool first in downstream's answer to an allocation query. If the results are to
 * lie beside an input in CUDA memory, there is none until `place` has followed one. */
bool decide_pool(GstElement *element, const agreement *agreed, cuda_place *place, GstQuery *query,
                 yf_error *error);

#endif
