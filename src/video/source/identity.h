/* Tells whether an input that has no index, such as raw frames or a picture, has been replaced. */
#ifndef YF_VIDEO_IDENTITY_H
#define YF_VIDEO_IDENTITY_H

#include "video/source/fetch.h"

typedef struct yf_identity {
    yf_origin origin;
    uint64_t digest; /* of its size and of some of its bytes, and so the same in any process */
} yf_identity;

/* The source can be read twice, and stays where it is. Its input must outlive the identity. Nothing
 * is learnt here of a series' files. Free it after a failure too. */
yf_status identity_take(yf_identity *identity, yf_source *source, yf_error *error);
void identity_free(yf_identity *identity);

/* Fails if the input is no longer the same. Safe on any thread. */
yf_status identity_check(const yf_identity *identity, const atomic_bool *stop, yf_error *error);

#endif
