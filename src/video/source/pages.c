#include "video/source/pages.h"

#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>

/* Offsets in the header of an Ogg page. */
enum { SERIAL = 14, SEQUENCE = 18, CHECKSUM = 22, SEGMENTS = 26, TABLE = 27 };

typedef struct yf_ogg_page {
    int size; /* 0 if there is no sound page */
    uint32_t serial, sequence;
} yf_ogg_page;

static yf_ogg_page read_page(AVIOContext *io, int64_t at)
{
    uint8_t header[TABLE + UINT8_MAX], segment[UINT8_MAX];
    if (avio_seek(io, at, SEEK_SET) != at || avio_read(io, header, TABLE) != TABLE ||
        memcmp(header, "OggS", 4) != 0)
        return (yf_ogg_page){0};
    const int count = header[SEGMENTS];
    if (count && avio_read(io, header + TABLE, count) != count)
        return (yf_ogg_page){0};
    const AVCRC *table = av_crc_get_table(AV_CRC_32_IEEE);
    const uint32_t stated = AV_RB32(header + CHECKSUM); /* av_crc reverses the bytes too */
    AV_WN32(header + CHECKSUM, 0);
    uint32_t sum = av_crc(table, 0, header, TABLE + (size_t)count);
    for (int i = 0; i < count; i++) {
        const int got = avio_read(io, segment, header[TABLE + i]);
        sum = av_crc(table, sum, segment, (size_t)FFMAX(got, 0));
    }
    const int size = sum == stated ? (int)(avio_tell(io) - at) : 0;
    return (yf_ogg_page){size, AV_RL32(header + SERIAL), AV_RL32(header + SEQUENCE)};
}

bool ogg_lacks_page(AVIOContext *io, int64_t from, int64_t to)
{
    if (from < 0 || to <= from)
        return false;
    const int64_t position = avio_tell(io);
    yf_ogg_page last = {0};
    bool is_lacking = false;
    /* The position of a packet that follows bad data may lie before its page. */
    for (int64_t at = from; at < position && !is_lacking;) {
        const yf_ogg_page page = read_page(io, at);
        if (page.size && (!last.size || page.serial == last.serial)) {
            is_lacking = last.size && page.sequence > last.sequence + 1;
            last = page;
        }
        if (page.size && at >= to)
            break;
        at += FFMAX(page.size, 1);
    }
    avio_seek(io, position, SEEK_SET);
    return is_lacking;
}

bool asf_lacks_packet(AVIOContext *io, unsigned packet_size, int64_t from, int64_t to)
{
    enum { USUAL_START = 0x820000 }; /* two bytes of error correction, which is not in use */
    if (from < 0 || to <= from || !packet_size)
        return false;
    const int64_t position = avio_tell(io);
    int64_t at = from;
    while (at <= to && avio_seek(io, at, SEEK_SET) == at && avio_rb24(io) == USUAL_START)
        at += packet_size;
    avio_seek(io, position, SEEK_SET);
    return at != from && at != to + packet_size;
}
