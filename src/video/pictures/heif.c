/* HEIC and AVIF stills. */
#include "video/pictures/kind.h"

static yf_status open_heif(yf_album *album, yf_error *error)
{
    (void)album;
    return refuse_without("a HEIC or AVIF picture", "libheif", "libheif-dev", error);
}

const yf_album_kind heif_kind = {0, open_heif};
