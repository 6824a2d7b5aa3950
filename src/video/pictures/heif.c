/* HEIC and AVIF stills. An AVIF of one piece goes to FFmpeg's decoder, which keeps it in YUV, and
 * all else to libheif. */
#include "video/pictures/composite.h"
#include "video/pictures/kind.h"
#include "video/pictures/still.h"

enum { MOST_ITEMS_BESIDE_ONE_PIECE = 64 };

typedef struct yf_heif {
    yf_heif_items items;
    yf_composite *composite; /* NULL for an AVIF of one piece */
} yf_heif;

static bool has_other_pictures(const yf_heif_items *items)
{
    if (items->count > MOST_ITEMS_BESIDE_ONE_PIECE)
        return true;
    for (const yf_heif_item *item = items->list; item < items->list + items->count; item++)
        if (item != items->primary && !item->is_hidden &&
            (item_is(item, "av01") || item_is(item, "grid")) &&
            !item_refers(items, "thmb", item, NULL))
            return true;
    return false;
}

static const char *codec_of(const yf_heif_items *items)
{
    for (int i = 0; i < items->count; i++) {
        if (item_is(&items->list[i], "av01"))
            return "av1";
        if (item_is(&items->list[i], "hvc1"))
            return "hevc";
    }
    return "unknown";
}

/* Names the kind of an AVIF that takes libheif, or returns NULL. */
static const char *hard_avif_kind(const yf_heif_items *items)
{
    if (!item_is(items->primary, "av01"))
        return "an AVIF made of tiles";
    if (item_refers(items, "auxl", NULL, items->primary))
        return "an AVIF with alpha";
    if (has_other_pictures(items))
        return "an AVIF of several pictures";
    /* Such a crop would split the chroma samples of subsampled YUV. */
    const yf_margins *crop = &items->primary->crop;
    return (crop->left | crop->top) & 1 ? "an AVIF that is cropped at an odd pixel" : NULL;
}

static yf_status open_heif(yf_album *album, yf_error *error)
{
    yf_heif *heif = album->state;
    TRY(album_load(album, error));
    heif->items = (yf_heif_items){album->io, album->file};
    TRY(items_read(&heif->items, error));
    TRY(item_check_size(&heif->items, heif->items.primary, error));

    album->facts.codec = codec_of(&heif->items);
    const bool is_avif = !strcmp(album->facts.codec, "av1");
    album->facts.container = is_avif ? "avif" : "heif";
    const char *kind = is_avif ? hard_avif_kind(&heif->items) : "a HEIC picture";
    return kind ? composite_open(&heif->composite, &heif->items, kind, album->threads,
                                 &album->facts.count, error)
                : YF_OK;
}

static yf_status decode_heif(yf_album *album, int64_t index, AVFrame *frame, bool *is_damaged,
                             yf_error *error)
{
    yf_heif *heif = album->state;
    const yf_heif_item *item = heif->items.primary;
    if (heif->composite) {
        TRY(composite_decode(heif->composite, index, frame, &item, error));
        return item_describe(&heif->items, item, frame, error);
    }
    AVBufferRef *bytes = NULL;
    yf_status status = item_load(&heif->items, item, &bytes, error);
    if (status == YF_OK)
        status = still_decode(AV_CODEC_ID_AV1, bytes, album->threads, frame, is_damaged, error);
    av_buffer_unref(&bytes);
    return status == YF_OK ? item_describe(&heif->items, item, frame, error) : status;
}

static void close_heif(yf_album *album)
{
    yf_heif *heif = album->state;
    composite_close(heif->composite);
    av_free(heif->items.list);
}

const yf_album_kind heif_kind = {sizeof(yf_heif), open_heif, decode_heif, close_heif};
