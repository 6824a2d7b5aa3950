/* A WebP still. FFmpeg decodes it, which keeps a lossy one in YUV. */
#include "video/pictures/kind.h"
#include "video/pictures/riff.h"
#include "video/pictures/still.h"

static yf_status open_webp(yf_album *album, yf_error *error)
{
    album->facts.container = album->facts.codec = "webp";
    return album_load(album, error);
}

static yf_status decode_webp(yf_album *album, int64_t index, AVFrame *frame, bool *is_damaged,
                             yf_error *error)
{
    (void)index;
    const yf_span file = span_of(album->file);
    if (riff_find(file, "VP8L").data && webp_decode_lossless(file, frame))
        return YF_OK;
    return still_decode(AV_CODEC_ID_WEBP, album->file, 1, frame, is_damaged, error);
}

const yf_album_kind webp_kind = {0, open_webp, decode_webp, .preview = preview_by_miniature};
