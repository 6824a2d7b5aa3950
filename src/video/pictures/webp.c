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
    TRY(still_decode(AV_CODEC_ID_WEBP, album->file, 1, frame, is_damaged, error));
    frame->chroma_location = AVCHROMA_LOC_CENTER; /* as libwebp has it; FFmpeg does not say */
    return still_add_profile(frame, riff_find(span_of(album->file), "ICCP"), error);
}

const yf_album_kind webp_kind = {0, open_webp, decode_webp};
