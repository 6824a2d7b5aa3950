#include "video/source/avif.h"

#include <stdbool.h>
#include <string.h>

#include <libavformat/version.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/mem.h>

enum { HEAD = 4096, BOX_HEADER = 8, META_HEADER = 12, PITM_SIZE = 14 };

typedef struct yf_avif {
    AVIOContext *file;
    uint8_t head[HEAD]; /* read in place of the file's first bytes */
} yf_avif;

/* Where the first such box starts, among those from `at` on; HEAD if there is none. */
static size_t find_box(const uint8_t *head, size_t at, const char *type)
{
    for (; at + PITM_SIZE <= HEAD && AV_RB32(head + at) >= BOX_HEADER; at += AV_RB32(head + at))
        if (!memcmp(head + at + 4, type, 4))
            return at;
    return HEAD;
}

/* No box changes its size, so every offset in the file still holds. */
static bool reorder(uint8_t *head)
{
    if (memcmp(head + 4, "ftypavif", 8) != 0)
        return false;
    const size_t children = find_box(head, 0, "meta") + META_HEADER;
    const size_t iloc = find_box(head, children, "iloc"), pitm = find_box(head, iloc, "pitm");
    if (pitm == HEAD || AV_RB32(head + pitm) != PITM_SIZE)
        return false;
    uint8_t moved[PITM_SIZE];
    memcpy(moved, head + pitm, PITM_SIZE);
    memmove(head + iloc + PITM_SIZE, head + iloc, pitm - iloc);
    memcpy(head + iloc, moved, PITM_SIZE);
    return true;
}

static int read_reordered(void *opaque, uint8_t *data, int size)
{
    const yf_avif *avif = opaque;
    const int64_t at = avio_tell(avif->file);
    const int got = avio_read(avif->file, data, size);
    if (got > 0 && at < HEAD)
        memcpy(data, avif->head + at, (size_t)FFMIN(got, HEAD - at));
    return got;
}

static int64_t seek_reordered(void *opaque, int64_t offset, int whence)
{
    const yf_avif *avif = opaque;
    return whence == AVSEEK_SIZE ? avio_size(avif->file) : avio_seek(avif->file, offset, whence);
}

AVIOContext *avif_open_reordered(const char *url)
{
    if (LIBAVFORMAT_VERSION_MAJOR >= 61)
        return NULL;
    yf_avif *avif = av_mallocz(sizeof *avif);
    uint8_t *buffer = av_malloc(HEAD);
    AVIOContext *io = NULL;
    if (avif && buffer && avio_open(&avif->file, url, AVIO_FLAG_READ) >= 0 &&
        avio_read(avif->file, avif->head, HEAD) > 0 && reorder(avif->head) &&
        avio_seek(avif->file, 0, SEEK_SET) == 0)
        io = avio_alloc_context(buffer, HEAD, 0, avif, read_reordered, NULL, seek_reordered);
    if (io)
        return io;
    if (avif)
        avio_closep(&avif->file);
    av_free(avif);
    av_free(buffer);
    return NULL;
}

void avif_close(AVIOContext **io)
{
    if (!*io)
        return;
    yf_avif *avif = (*io)->opaque;
    avio_closep(&avif->file);
    av_free(avif);
    av_freep(&(*io)->buffer);
    avio_context_free(io);
}
