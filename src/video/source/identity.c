#include "video/source/identity.h"

enum { PIECES = 16 }; /* that the digest is made of */

static yf_status read_pieces(yf_identity *identity, yf_fetcher *fetcher, yf_error *error)
{
    yf_origin *origin = &identity->origin;
    const int64_t size = FFMIN(origin->size, HASHED_BYTES);
    identity->digest = hash_number(1, origin->size);
    for (int i = 0; size > 0 && i < PIECES; i++) {
        uint8_t bytes[HASHED_BYTES];
        const int64_t position = av_rescale(origin->size - size, i, PIECES - 1);
        TRY(fetch(fetcher, bytes, size, position, error));
        const yf_span piece = {bytes, (size_t)size};
        identity->digest = hash_number(identity->digest, (int64_t)hash_bytes(piece));
        if (i == 0 || i == PIECES / 2)
            origin->witnesses[i > 0] = witness_of(piece, position);
    }
    return YF_OK;
}

yf_status identity_take(yf_identity *identity, yf_source *source, yf_error *error)
{
    const int64_t position = source->io ? avio_tell(source->io) : 0;
    yf_fetcher fetcher;
    yf_status status = fetcher_adopt(&fetcher, &identity->origin, source, error);
    status = status ? status : read_pieces(identity, &fetcher, error);
    fetcher_close(&fetcher);
    TRY(status);
    const int64_t sought = source->io ? avio_seek(source->io, position, SEEK_SET) : 0;
    return source_check(source, (int)FFMIN(sought, 0), "read it", error);
}

void identity_free(yf_identity *identity) { origin_free(&identity->origin); }

yf_status identity_check(const yf_identity *identity, const atomic_bool *stop, yf_error *error)
{
    yf_fetcher fetcher;
    const yf_status status = fetcher_open(&fetcher, &identity->origin, stop, error);
    fetcher_close(&fetcher);
    return status;
}
