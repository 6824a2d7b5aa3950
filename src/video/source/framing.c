#include "video/source/framing.h"

#include "video/source/streams.h"

enum {
    TORN_ZEROS = 4,     /* a unit that ends in so many zeros, with more to follow, was blanked */
    SHORTEST_TAIL = 32, /* fewer zeros than this after the last unit had no room for a frame */
};

/* ---- Following them ---- */

static void follow(void *follower, const uint8_t *data, int size)
{
    yf_container_walk *framing = follower;
    yf_chain *chain = &framing->chain;
    const int64_t start = framing->size;
    framing->size += size;
    int filled = size;
    while (filled > 0 && !data[filled - 1])
        filled--;
    if (filled)
        framing->blank_from = start + filled;

    while (!framing->is_broken && chain->next + framing->header_size < framing->size) {
        framing->header[framing->header_size] = data[chain->next + framing->header_size - start];
        const int64_t length =
            framing->units->measure(chain, framing->header, ++framing->header_size);
        if (length == NEEDS_MORE && framing->header_size < LONGEST_UNIT_HEADER)
            continue;
        framing->is_broken = length < framing->header_size;
        chain->next += framing->is_broken ? 0 : length;
        framing->header_size = 0;
    }
}

/* Passes over the inside of each unit. */
static void follow_file(yf_container_walk *framing, int64_t start, int64_t size, bool stops_at_junk)
{
    AVIOContext *io = framing->source->io;
    const yf_chain *chain = &framing->chain;
    *framing = (yf_container_walk){framing->source, framing->units, start, start, {start}};
    while (framing->size < size &&
           !(stops_at_junk && framing->is_broken && framing->blank_from > chain->next)) {
        if (chain->next - TORN_ZEROS > framing->size)
            framing->size = framing->blank_from = FFMIN(chain->next - TORN_ZEROS, size);
        uint8_t data[SOURCE_HEAD];
        source_expect_data(framing->source);
        const int got = framing->size < size && avio_seek(io, framing->size, SEEK_SET) >= 0
                            ? avio_read(io, data, (int)FFMIN(SOURCE_HEAD, size - framing->size))
                            : 0;
        if (got <= 0)
            break;
        follow(framing, data, got);
    }
}

void framing_start(yf_container_walk *framing, yf_source *source, const AVInputFormat *kind)
{
    *framing = (yf_container_walk){source, units_of(kind)};
    if (!framing->units || source->pipe < 0)
        return;
    /* Probing has left all that it read in the buffer. */
    follow(framing, source->io->buf_ptr, (int)(source->io->buf_end - source->io->buf_ptr));
    source->follow = follow;
    source->follower = framing;
}

bool framing_links(const yf_container_walk *framing, int64_t from, int64_t to)
{
    const yf_source *source = framing->source;
    const int64_t lead = framing->units->lead, stop = framing->chain.next + lead;
    if (from < 0 || to <= from)
        return true;
    if (source->place != PLACE_FILE)
        return !(source->pipe >= 0 && framing->is_broken && from < stop && stop < to);
    AVIOContext *io = source->io;
    const int64_t position = avio_tell(io);
    yf_container_walk between = *framing;
    follow_file(&between, from - lead, to - lead, true);
    avio_seek(io, position, SEEK_SET);
    /* Where the first is no unit, the positions mean something else. */
    return between.chain.next == to - lead || between.chain.next == from - lead;
}

int64_t framing_actual_size(const yf_container_walk *framing)
{
    AVIOContext *io = framing->source->io;
    if (framing->source->can_reread)
        return avio_size(io);
    while (!avio_feof(io) && avio_skip(io, SOURCE_HEAD) >= 0)
        ;
    return io->pos;
}

/* ---- The end ---- */

/* Where a unit begins that lies at or before the last packet. */
static int64_t last_known_unit(const yf_container_walk *framing, const AVFormatContext *format,
                               AVStream *stream, int64_t last)
{
    if (framing->units->lead >= 0)
        return FFMAX(last - framing->units->lead, 0);
    /* Matroska's demuxer notes the cluster of each key frame. */
    int i = format_is(format, "matroska") ? avformat_index_get_entries_count(stream) : 0;
    while (i > 0 && avformat_index_get_entry(stream, i - 1)->pos > last)
        i--;
    return i ? avformat_index_get_entry(stream, i - 1)->pos : 0;
}

/* Puts `next` at the end of the last packet that holds anything but zeros. They are all of one
 * size, so that needs no unbroken chain. */
static void find_last_ts_packet(yf_container_walk *framing, const AVFormatContext *format,
                                int64_t last)
{
    yf_chain *chain = &framing->chain;
    const int64_t step = ts_packet_size(format);
    framing->is_broken = false;
    /* A packet's position counts the bytes that M2TS and DVB add as lying before it, though DVB's
     * come after it, and may be zeros. */
    const int64_t after = step == TS_PACKET + 16 ? 16 : 0, first = last + after;
    chain->next = first + (framing->blank_from - first + step - 1) / step * step;
    if (framing->size >= chain->next - after && framing->blank_from >= chain->next - after - 1)
        chain->next = framing->blank_from = FFMIN(chain->next, framing->size);
}

yf_ending framing_end(yf_container_walk *framing, const AVFormatContext *format, AVStream *stream,
                      int64_t last)
{
    const yf_units *units = framing->units;
    const yf_source *source = framing->source;
    const yf_chain *chain = &framing->chain;
    if (!units || last < 0)
        return ENDING_UNKNOWN;
    const int64_t size = framing_actual_size(framing);
    const bool is_ts = format_is(format, "mpegts");
    if (source->can_reread)
        follow_file(framing, last_known_unit(framing, format, stream, last), size, !is_ts);
    else if (source->pipe < 0 && !is_ts)
        return ENDING_UNKNOWN;
    else if (source->pipe < 0)
        framing->size = framing->blank_from = size;
    if (is_ts)
        find_last_ts_packet(framing, format, last);

    const bool has_junk = framing->blank_from > chain->next;
    if (chain->is_closed)
        return ENDING_WHOLE;
    /* The other demuxers find their way back after junk, but MP4's passes over the fragment. */
    if (framing->is_broken && has_junk && (chain->next <= last || units->has_gaps))
        return format_is(format, "mp4") ? ENDING_CUT : ENDING_UNKNOWN;
    if (has_junk || chain->next - units->spare > size || chain->owed_until > chain->next)
        return ENDING_CUT;
    if (size < chain->next + SHORTEST_TAIL)
        return size > chain->next ? ENDING_PADDED : ENDING_WHOLE;
    return framing->blank_from <= chain->next - TORN_ZEROS ? ENDING_CUT : ENDING_PADDED;
}
