#include "video/source/holes.h"

#include <math.h>

#include "video/source/pages.h"
#include "video/source/streams.h"

enum {
    LONGEST_FRAMING = 96, /* the bytes that a container can put between two packets */
    AVI_CHUNK_HEADER = 8,
};

/* The first segment's line in an HLS playlist, or NULL in a master list, which has none. */
static const char *first_segment(const yf_holes *holes)
{
    const char *head = (const char *)holes->framing.source->head;
    return format_is(holes->format, "hls") ? strstr(head, "#EXTINF:") : NULL;
}

void holes_start(yf_holes *holes, AVFormatContext *format, AVStream *stream, bool has_table)
{
    const yf_source *source = holes->framing.source;
    holes->format = format;
    holes->stream = stream;
    holes->has_table = has_table;
    holes->stated_size = units_stated_size(format, source->head);
    holes->needs_all_streams = format_is(format, "matroska,flv,rm") || first_segment(holes) ||
                               (!source->can_reread && format_is(format, "mp4,avi"));
    holes->checks_links =
        source->io && ((format_is(format, "avi") && !has_table) ||
                       (format_is(format, "mpegts") && ts_packet_size(format) == TS_PACKET) ||
                       (format_is(format, "ogg,asf") && source->place == PLACE_FILE));
    holes->video_position = -1;
    holes->last_dts = AV_NOPTS_VALUE;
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
    /* Packets that are laced into one block share its position. */
    const bool is_laced = packet->pos < holes->byte_end && format_is(holes->format, "matroska");
    holes->byte_end = (is_laced ? holes->byte_end : packet->pos) + packet->size;
    for (int i = 0; i < packet->side_data_elems; i++)
        if (packet->side_data[i].type == AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL)
            holes->byte_end += (int64_t)packet->side_data[i].size - 8; /* less its identifier */
}

/* The frames from the last video packet's time of decoding to this one's, or 1 if unknown. */
static double steps_to(const yf_holes *holes, const AVPacket *packet)
{
    const double period = frame_seconds(holes) / av_q2d(holes->stream->time_base);
    if (holes->last_dts == AV_NOPTS_VALUE || packet->dts == AV_NOPTS_VALUE || period <= 0)
        return 1;
    return fmin(round((double)av_sat_sub64(packet->dts, holes->last_dts) / period), INT32_MAX);
}

static bool lacks_link(const yf_holes *holes, int64_t from, int64_t to)
{
    const AVFormatContext *format = holes->format;
    if (format_is(format, "ogg"))
        return ogg_lacks_page(format->pb, from, to);
    if (format_is(format, "asf"))
        return asf_lacks_packet(format->pb, format->packet_size, from, to);
    return !framing_links(&holes->framing, from, to);
}

/* After junk, a transport stream's counters may agree by chance, and then only a gap in time is
 * left. An AVI without its table has not even that, since its frames are timed by counting them,
 * and in Ogg the gap may come a page late. */
static void check_link(yf_holes *holes, const AVPacket *packet)
{
    const bool is_avi = format_is(holes->format, "avi");
    if (format_is(holes->format, "avi,ogg") || steps_to(holes, packet) > 1) {
        const bool is_hole = lacks_link(holes, holes->video_position, packet->pos);
        holes->is_open |= is_hole;
        holes->is_cut |= is_hole && is_avi;
    }
}

static void measure_step(yf_holes *holes, const AVPacket *packet)
{
    const double steps = steps_to(holes, packet);
    holes->has_jumped_back |= steps < 0;
    if (steps > 2 && packet->flags & AV_PKT_FLAG_KEY)
        holes->frames_before_keys += (int64_t)steps - 1;
    else
        holes->has_odd_step |= steps != 1;
}

static void place_video(yf_holes *holes, AVPacket *packet)
{
    if (holes->has_table && format_is(holes->format, "avi"))
        follow_avi_table(holes, packet);
    if (holes->checks_links && packet->size > 0)
        check_link(holes, packet);
    holes->packets++;
    if (packet->pos >= 0 && packet->size > 0)
        holes->video_position = packet->pos;
    /* The packets that come out at the very end may all lie before a tail of zeros. */
    if (holes->lost_sync_at &&
        (!avio_feof(holes->format->pb) || packet->pos >= holes->lost_sync_at - LONGEST_FRAMING)) {
        holes->is_open = true;
        holes->lost_sync_at = 0;
    }
    if (format_is(holes->format, "hls,dash"))
        measure_step(holes, packet);
    holes->last_dts = packet->dts;
}

void holes_watch(yf_holes *holes, AVPacket *packet)
{
    const bool is_video = packet->stream_index == holes->stream->index;
    if (is_video)
        place_video(holes, packet);
    count_bytes(holes, packet);
    holes->is_torn = packet->flags & AV_PKT_FLAG_CORRUPT;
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

static int64_t bytes_left_over(const yf_holes *holes)
{
    return framing_actual_size(&holes->framing) - holes->byte_end;
}

static yf_ending find_ending(yf_holes *holes)
{
    const AVFormatContext *format = holes->format;
    const yf_source *source = holes->framing.source;
    const yf_ending ending =
        framing_end(&holes->framing, format, holes->stream, holes->video_position);
    if (source->can_reread || source->pipe >= 0 || holes->stated_size ||
        !format_is(format, "matroska,flv,avi,mp4"))
        return ending;
    /* The units of a stream from a server are not seen, but its last packet should be at its end.
     * Only MP4 has a closing table when it is written as a stream. */
    const int64_t table =
        format_is(format, "mp4") ? 256 + 32 * holes->packets * format->nb_streams : 0;
    return bytes_left_over(holes) > LONGEST_FRAMING + table ? ENDING_CUT : ENDING_UNKNOWN;
}

static yf_ending end_mp4(yf_holes *holes)
{
    const int listed = avformat_index_get_entries_count(holes->stream);
    const int64_t unread = FFMAX(listed - holes->packets, 0);
    const bool has_grown = listed > holes->stream->nb_frames;
    if (!unread && !has_grown && !holes->is_torn)
        return ENDING_UNKNOWN;
    const yf_ending ending = find_ending(holes);
    holes->is_cut = unread > 0;
    if (has_grown || holes->framing.chain.has_fragments) /* nothing says how many there were */
        return ending;
    holes->unread_frames = unread;
    return ENDING_UNKNOWN;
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
    holes->is_cut |= promised > 0 ? promised - holes->video_end > 1.5 * period
                                  : whole - holes->any_end > 1.5 * period + 0.25;
}

/* Whether the packets fall short of a list's duration, where that can be believed: an old playlist
 * rounds to seconds, and sound that is not read may outlast the video. */
static bool is_short_of_list(const yf_holes *holes)
{
    const AVFormatContext *format = holes->format;
    const char *line = first_segment(holes);
    const bool is_rounded = format_is(format, "hls") && format->duration % AV_TIME_BASE == 0 &&
                            !(line && line[strcspn(line, ".,\n")] == '.');
    bool has_unread_sound = false;
    for (unsigned i = 0; i < format->nb_streams && !line && !holes->lost_parts; i++)
        has_unread_sound |= format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
    const int64_t start = line ? format->start_time : holes->stream->start_time;
    if (is_rounded || has_unread_sound || holes->has_jumped_back || start == AV_NOPTS_VALUE ||
        format->duration <= 0)
        return false;
    const double whole = (double)format->duration / AV_TIME_BASE;
    const double read =
        holes->any_end - (double)start * av_q2d(line ? AV_TIME_BASE_Q : holes->stream->time_base);
    return whole * 0.998 - read > 1.5 * frame_seconds(holes); /* 29.97 is often listed as 30 */
}

static void end_list(yf_holes *holes)
{
    const bool is_dash = format_is(holes->format, "dash");
    /* DASH's demuxer may ask for a segment too many, so a failure alone proves nothing. */
    holes->is_cut = (holes->lost_parts && !is_dash) || is_short_of_list(holes);
    /* Before FFmpeg 9 it hides its failures, but a lost segment leaves a gap before a key frame. */
    if (is_dash && !holes->has_odd_step && !holes->is_cut)
        holes->unread_frames = holes->frames_before_keys;
}

static yf_ending end_finished_file(yf_holes *holes)
{
    const AVFormatContext *format = holes->format;
    const int64_t size = framing_actual_size(&holes->framing);
    const bool has_read_table =
        holes->has_table && holes->entry == avformat_index_get_entries_count(holes->stream);
    if (format_is(format, "avi") && has_read_table && size == holes->stated_size)
        return ENDING_WHOLE;
    end_by_duration(holes);
    /* With no table to follow them, FLV's last bytes are frames. */
    holes->is_cut |= size < holes->stated_size - LONGEST_FRAMING && format_is(format, "flv");
    return size < holes->stated_size ? find_ending(holes) : ENDING_UNKNOWN;
}

static yf_ending end_of_file(yf_holes *holes)
{
    const AVFormatContext *format = holes->format;
    if (format_is(format, "mp4"))
        return end_mp4(holes);
    if (holes->stated_size)
        return end_finished_file(holes);
    if (format_is(format, "yuv4mpegpipe"))
        return bytes_left_over(holes) > 0 ? ENDING_CUT : ENDING_WHOLE;
    if (format_is(format, "mpjpeg")) /* whose demuxer takes the closing boundary for bad data */
        return bytes_left_over(holes) > LONGEST_FRAMING ? ENDING_CUT : ENDING_PADDED;
    if (format_is(format, "hls,dash"))
        end_list(holes);
    else if (format_is(format, "rm"))
        end_by_duration(holes);
    return find_ending(holes);
}

void holes_end(yf_holes *holes, bool ends_in_bad_data)
{
    const bool has_bytes = holes->framing.source->io;
    const yf_ending ending = has_bytes ? end_of_file(holes) : ENDING_UNKNOWN;
    const bool has_stumbled = ends_in_bad_data || holes->is_open || holes->lost_sync_at;
    /* A demuxer flags a packet of which it could read only a part. */
    const bool ends_torn = holes->is_torn && !format_is(holes->format, "mp4,mpegts,hls");
    /* And AV1's drops the last frame if zeros follow it. */
    const bool is_harmless = ending == ENDING_PADDED && !format_is(holes->format, "obu");
    holes->cuts_last_packet = ending == ENDING_CUT && format_is(holes->format, "mpegts,mpeg");
    holes->is_cut |= ending == ENDING_CUT || ends_torn || (has_stumbled && !is_harmless);
}
