/* Animated and lossless WebP in a build without libwebp. */
#include "video/pictures/kind.h"

static yf_status refuse_animation(yf_album *album, yf_error *error)
{
    (void)album;
    return refuse_without("an animated WebP", "libwebp", "libwebp-dev", error);
}

const yf_album_kind animation_kind = {0, refuse_animation};

bool webp_decode_lossless(yf_span file, AVFrame *frame)
{
    (void)file, (void)frame;
    return false;
}
