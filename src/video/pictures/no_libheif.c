/* HEIC, and AVIF with tiles or alpha, in a build without libheif. */
#include "video/pictures/composite.h"
#include "video/pictures/kind.h"

yf_status composite_open(yf_composite **composite, const yf_heif_items *items, const char *kind,
                         int threads, int64_t *count, yf_error *error)
{
    (void)items, (void)threads;
    *composite = NULL;
    *count = 0;
    return refuse_without(kind, "libheif", "libheif-dev", error);
}

yf_status composite_decode(yf_composite *composite, int64_t index, AVFrame *frame,
                           const yf_heif_item **item, yf_error *error)
{
    (void)composite, (void)frame, (void)item;
    return reject(error, "it has no picture %" PRId64, index);
}

void composite_close(yf_composite *composite) { (void)composite; }
