#include "video/source/holes.h"

#include <math.h>

#include <libavutil/intfloat.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>

#include "video/source/streams.h"

enum {
    LONGEST_FRAMING = 96, /* the bytes that Matroska or FLV can put between two packets */
    AVI_CHUNK_HEADER = 8,
    BOX_HEADER = 8,
    TS_PACKET = 188,
};

/* ---- What a header promises ---- */

/* Reads the size of a Matroska element, which is 0 if unknown, and steps over it. */
static int64_t ebml_size(const uint8_t **at)
{
    const int length = 8 - av_log2(**at);
    int64_t size = *(*at)++ & 0xff >> length;
    for (int i = 1; i < length; i++)
        size = size << 8 | *(*at)++;
    return size == ((int64_t)1 << 7 * length) - 1 ? 0 : size;
}

static int64_t matroska_size(const uint8_t *head)
{
    const uint8_t *at = head + 4;
    const int64_t header = ebml_size(&at);
    if (header > SOURCE_HEAD / 2 || AV_RB32(at + header) != 0x18538067) /* the Segment */
        return 0;
    at += header + 4;
    const int64_t segment = ebml_size(&at);
    return segment ? at - head + segment : 0;
}

static int64_t flv_size(const uint8_t *head)
{
    static const char key[] = "\0\x08"
                              "filesize"; /* the terminator is the type of a number */
    for (int at = 0; at + sizeof key < SOURCE_HEAD; at++) {
        if (!memcmp(head + at, key, sizeof key)) {
            const double size = av_int2double(AV_RB64(head + at + sizeof key));
            return size > 0 && size < 1e18 ? (int64_t)size : 0;
        }
    }
    return 0;
}

static int64_t stated_size(const AVFormatContext *format, const uint8_t *head)
{
    if (format_is(format, "matroska"))
        return matroska_size(head);
    if (format_is(format, "flv"))
        return flv_size(head);
    const int64_t riff = AV_RL32(head + 4);
    return format_is(format, "avi") && riff && riff != UINT32_MAX ? riff + AVI_CHUNK_HEADER : 0;
}

static bool is_fragmented(const yf_holes *holes)
{
    return format_is(holes->format, "mp4") &&
           avformat_index_get_entries_count(holes->stream) > holes->stream->nb_frames;
}

void holes_start(yf_holes *holes, const yf_source *source, AVFormatContext *format,
                 AVStream *stream, bool has_table)
{
    holes->source = source;
    holes->format = format;
    holes->stream = stream;
    holes->has_table = has_table;
    holes->stated_size = stated_size(format, source->head);
    holes->counts_bytes =
        format_is(format, "matroska,flv") || (!source->can_reread && is_fragmented(holes));
    holes->video_end = holes->any_end = -INFINITY;
}

/* ---- Between packets ---- */

static double frame_seconds(const yf_holes *holes)
{
    const AVRational rate = av_guess_frame_rate(holes->format, holes->stream, NULL);
    return rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 0;
}

static void follow_avi_table(yf_holes *holes, AVPacket *packet)
{
    const AVIndexEntry *entry;
    while ((entry = avformat_index_get_entry(holes->stream, holes->entry)) &&
           entry->pos + AVI_CHUNK_HEADER < packet->pos) {
        holes->is_open |= entry->size > 0;
        holes->entry++;
    }
    if (!entry || entry->pos + AVI_CHUNK_HEADER != packet->pos || packet->dts == AV_NOPTS_VALUE)
        return;
    holes->entry++;
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts += entry->timestamp - packet->dts;
    packet->dts = entry->timestamp;
}

static void count_bytes(yf_holes *holes, const AVPacket *packet)
{
    if (packet->pos < 0)
        return;
    holes->skipped_bytes |= holes->byte_end && packet->pos - holes->byte_end > LONGEST_FRAMING;
    holes->byte_start = packet->pos;
    /* Packets that are laced into one block share its position. */
    const bool is_laced = packet->pos < holes->byte_end && format_is(holes->format, "matroska");
    holes->byte_end = (is_laced ? holes->byte_end : packet->pos) + packet->size;
    for (int i = 0; i < packet->side_data_elems; i++)
        if (packet->side_data[i].type == AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL)
            holes->byte_end += (int64_t)packet->side_data[i].size - 8; /* less its identifier */
}

void holes_watch(yf_holes *holes, AVPacket *packet)
{
    const bool is_video = packet->stream_index == holes->stream->index;
    if (is_video && holes->has_table && format_is(holes->format, "avi"))
        follow_avi_table(holes, packet);
    count_bytes(holes, packet);
    holes->packets += is_video;
    const int64_t stamp = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    if (stamp == AV_NOPTS_VALUE)
        return;
    const double tick = av_q2d(holes->format->streams[packet->stream_index]->time_base);
    const double time = (double)stamp * tick, duration = (double)packet->duration * tick;
    holes->any_end = fmax(holes->any_end, time + duration);
    if (!is_video)
        return;

    /* Metadata also takes bytes, and frames may pause, but the two together are a hole. */
    const double period = frame_seconds(holes);
    const bool is_suspect = (holes->skipped_bytes && format_is(holes->format, "matroska,flv")) ||
                            (holes->lost_parts && packet->flags & AV_PKT_FLAG_KEY);
    if (is_suspect && holes->packets > 1 && time > holes->video_end + period / 2) {
        holes->is_open = true;
        holes->lost_parts = 0;
    }
    holes->skipped_bytes = false;
    holes->video_end = fmax(holes->video_end, time + fmax(duration, period));
}

/* ---- At the end ---- */

/* Whether a fragmented MP4 is a chain of whole boxes, with data after each fragment's header. */
static bool has_whole_fragments(AVIOContext *io)
{
    const int64_t size = avio_size(io);
    int64_t at = 0;
    bool is_fragment = false, has_fragments = false;
    while (at + BOX_HEADER <= size && avio_seek(io, at, SEEK_SET) == at) {
        int64_t length = avio_rb32(io);
        const uint32_t type = avio_rl32(io);
        const bool is_data = type == MKTAG('m', 'd', 'a', 't');
        if (length == 1)
            length = (int64_t)avio_rb64(io);
        if (length == 0 && is_data)
            length = size - at;
        if (type == MKTAG('m', 'f', 'r', 'a')) /* the closing table, whose loss costs no frame */
            return !is_fragment;
        if (length < BOX_HEADER || length > size - at || (has_fragments && is_data != is_fragment))
            return false;
        is_fragment = type == MKTAG('m', 'o', 'o', 'f');
        has_fragments |= is_fragment;
        at += length;
    }
    return at == size && !is_fragment;
}

/* A stream's length is known only by reading all of it. */
static int64_t actual_size(const yf_holes *holes)
{
    AVIOContext *io = holes->format->pb;
    if (holes->source->can_reread)
        return avio_size(io);
    while (!avio_feof(io) && avio_skip(io, SOURCE_HEAD) >= 0)
        ;
    return io->pos;
}

static void end_mp4(yf_holes *holes)
{
    holes->unread_frames =
        FFMAX(avformat_index_get_entries_count(holes->stream) - holes->packets, 0);
    if (!is_fragmented(holes)) {
        holes->is_cut = holes->unread_frames > 0;
        return;
    }
    /* A stream cannot be walked again, but only its closing table may follow the last packet. */
    const int64_t longest_table = 256 + 32 * holes->packets * holes->format->nb_streams;
    holes->is_cut = holes->source->can_reread
                        ? !has_whole_fragments(holes->format->pb)
                        : actual_size(holes) - holes->byte_end > longest_table;
    holes->is_cut |= holes->unread_frames > 0;
    holes->unread_frames = 0; /* nothing says how many fragments there were */
}

/* Compares the end of the packets with the times in a finished header. */
static void end_by_duration(yf_holes *holes)
{
    const AVFormatContext *format = holes->format;
    const double period = frame_seconds(holes), whole = (double)format->duration / AV_TIME_BASE;
    double promised = format->nb_streams == 1 ? whole : 0;
    if (format_is(format, "avi"))
        promised = (double)holes->stream->nb_frames * av_q2d(holes->stream->time_base);
    else if (stream_tagged_end(holes->stream) > 0)
        promised = fmin(stream_tagged_end(holes->stream), whole); /* a cut may keep a stale tag */

    /* One frame is within doubt, as the last may have no duration; so is more of other streams. */
    if (promised > 0) {
        holes->is_cut = promised - holes->video_end > 1.5 * period;
        holes->promised_end = promised;
    } else {
        holes->is_cut = whole - holes->any_end > 1.5 * period + 0.25;
    }
}

static void end_of_file(yf_holes *holes)
{
    const AVFormatContext *format = holes->format;
    const bool has_read_table =
        holes->has_table && holes->entry == avformat_index_get_entries_count(holes->stream);
    if (format_is(format, "mp4")) {
        end_mp4(holes);
    } else if (format_is(format, "yuv4mpegpipe")) {
        holes->is_cut = actual_size(holes) > holes->byte_end;
    } else if (format_is(format, "mpegts")) {
        int64_t size = 0;
        av_opt_get_int(format->priv_data, "ts_packetsize", 0, &size);
        holes->cuts_last_packet =
            size == TS_PACKET && (actual_size(holes) - holes->byte_start) % size;
    } else if (format_is(format, "hls")) {
        holes->is_cut = holes->lost_parts > 0;
    } else if (holes->stated_size) {
        const int64_t size = actual_size(holes);
        if (format_is(format, "avi") && has_read_table && size == holes->stated_size)
            return;
        end_by_duration(holes);
        /* With no table to follow them, FLV's last bytes are frames. */
        holes->is_cut |= size < holes->stated_size - LONGEST_FRAMING && format_is(format, "flv");
    } else if (format_is(format, "matroska,flv")) {
        holes->is_cut =
            actual_size(holes) - holes->byte_end > LONGEST_FRAMING + 32 * holes->packets;
    }
}

void holes_end(yf_holes *holes, bool ends_in_bad_data)
{
    if (holes->format->pb)
        end_of_file(holes);
    holes->is_cut |= ends_in_bad_data || holes->is_open || holes->cuts_last_packet;
}
