#include "video/source/scan.h"

#include <math.h>
#include <stdlib.h>

#include "video/source/arrival.h"
#include "video/source/streams.h"
#include "video/source/trial.h"

enum {
    DEFAULT_RATE = 25,
    FASTEST_CLAIM = 999, /* a demuxer that has found no rate claims that of its ticks */
    RATE_SAMPLES = 24,
    BLANK = 16,
    STEADY_STEPS = 16, /* so many show that a rate is constant */
    LONGEST_LEAD = 64, /* how far to look for the end of a start's leading packets */
    FLAG_LEAD = 2, /* a transport stream's demuxer may flag a packet this far before the damage */
};

typedef struct yf_inspected {
    yf_packet packet;
    yf_facts facts;
    int64_t stamp;
    bool follows_hole;
} yf_inspected;

void packet_release(yf_packet *packet)
{
    av_packet_free(&packet->data);
    parameters_release(&packet->parameters);
}

/* A scan that was resumed is of no container that needs special care. */
static bool is_in(const yf_scan *scan, const char *containers)
{
    return scan->demuxer && demux_is(scan->demuxer, containers);
}

/* ---- Reading ahead ---- */

static bool shows_loss(const yf_inspected *each)
{
    return each->follows_hole || each->facts.is_broken || each->facts.follows_loss;
}

/* H.264 and HEVC may leave some pictures unstamped, and their times of decoding would mislead. */
static int64_t stamp_of(yf_scan *scan, const AVPacket *packet)
{
    const enum AVCodecID codec = scan->stream->codecpar->codec_id;
    if (is_in(scan, "dirac")) /* its demuxer passes off pictures' numbers as times */
        return AV_NOPTS_VALUE;
    if (scan->serial == 1)
        scan->has_only_dts =
            is_in(scan, packet->pts == AV_NOPTS_VALUE ? "avi,asf,matroska" : "avi,asf");
    scan->has_pts |= packet->pts != AV_NOPTS_VALUE;
    const bool needs_pts =
        scan->has_pts && (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC);
    return packet->pts != AV_NOPTS_VALUE || needs_pts ? packet->pts : packet->dts;
}

/* Takes what the demuxer knows of holes, and mends its flag for a key frame. */
static yf_status consult_demuxer(yf_scan *scan, yf_inspected *next, yf_error *error)
{
    yf_holes *holes = &scan->demuxer->holes;
    AVPacket *packet = next->packet.data;
    next->follows_hole = holes->is_open;
    holes->is_open = false;
    /* With no table, AVI's demuxer flags every packet as a key frame. */
    if (holes->checks_links && is_in(scan, "avi") &&
        (next->follows_hole || (!scan->has_key && next->packet.serial))) {
        scan->has_key = false;
        packet->flags &= ~AV_PKT_FLAG_KEY;
    }
    /* Some versions of FFmpeg put a parser's opinion in place of the table's. */
    const AVIndexEntry *entry =
        scan->is_listed ? avformat_index_get_entry(scan->demuxer->stream, (int)next->packet.serial)
                        : NULL;
    if (entry && entry->pos == packet->pos)
        packet->flags = (packet->flags & ~AV_PKT_FLAG_KEY) |
                        (entry->flags & AVINDEX_KEYFRAME ? AV_PKT_FLAG_KEY : 0);
    if (!scan->has_key && !codec_is_inspected(scan->stream->codecpar->codec_id)) {
        TRY(mark_if_key(scan->demuxer, packet, !next->packet.serial, error));
        scan->has_key = packet->flags & AV_PKT_FLAG_KEY;
    }
    return YF_OK;
}

static yf_status inspect(yf_scan *scan, yf_inspected *next, yf_error *error)
{
    next->packet.serial = scan->serial++;
    next->stamp = stamp_of(scan, next->packet.data);
    if (scan->demuxer)
        TRY(consult_demuxer(scan, next, error));
    TRY(syntax_inspect(scan->syntax, next->packet.data, &next->facts, error));
    /* A live stream that has fallen behind skips to a key frame, and that is no damage. */
    if (packet_arrival(next->packet.data).follows_drop && next->facts.is_key) {
        next->facts.is_splice = true;
        next->facts.follows_loss = false;
    }
    if (next->facts.is_key || next->facts.begins_refresh)
        TRY(syntax_parameters(scan->syntax, &next->packet.parameters, error));
    return av_fifo_write(scan->inspected, next, 1) < 0 ? out_of_memory(error) : YF_OK;
}

/* Lends the n-th packet that has no role yet, which has no data past the end. */
static yf_status peek(yf_scan *scan, size_t n, yf_inspected *found, yf_error *error)
{
    while (av_fifo_can_read(scan->inspected) <= n && !scan->has_ended) {
        yf_inspected next = {{av_packet_alloc()}};
        if (!next.packet.data)
            return out_of_memory(error);
        scan->has_ended =
            scan->read(scan->reader, next.packet.data, &scan->failure) || !next.packet.data->data;
        const yf_status status = scan->has_ended ? YF_OK : inspect(scan, &next, error);
        if (scan->has_ended || status != YF_OK)
            packet_release(&next.packet);
        TRY(status);
    }
    if (av_fifo_peek(scan->inspected, found, 1, n) < 0)
        *found = (yf_inspected){0};
    return YF_OK;
}

/* Where a packet of a program stream begins inside a start code, FFmpeg gives its timestamps to two
 * pictures. They are the second one's. */
static yf_status drop_early_stamp(yf_scan *scan, yf_inspected *next, yf_error *error)
{
    const AVPacket *packet = next->packet.data;
    if (!is_in(scan, "mpeg") || packet->pts == AV_NOPTS_VALUE)
        return YF_OK;
    yf_inspected after;
    TRY(peek(scan, 1, &after, error));
    if (after.facts.has_picture && after.packet.data->pts == packet->pts &&
        after.packet.data->dts == packet->dts)
        next->stamp = AV_NOPTS_VALUE;
    return YF_OK;
}

/* Gives the n-th packet's stamp. A decoder that reorders holds pictures back, so a picture is shown
 * at the dts of a later one. Where there is no pts, that dts is taken, less the usual delay. */
static yf_status find_stamp(yf_scan *scan, size_t n, int64_t *stamp, yf_error *error)
{
    const int delay = scan->has_only_dts ? scan->stream->codecpar->video_delay : 0;
    const double period = scan->clock.period / av_q2d(scan->clock.tick);
    yf_inspected each;
    TRY(peek(scan, n, &each, error));
    int64_t last = *stamp = each.stamp, found = last;
    for (int held = 0, ahead = 1; delay && held <= delay && ahead < LONGEST_LEAD; ahead++) {
        TRY(peek(scan, n + (size_t)ahead, &each, error));
        if (shows_loss(&each) || !each.packet.data || FFMIN(last, each.stamp) == AV_NOPTS_VALUE)
            break;
        scan->has_only_dts &= each.stamp >= last; /* some writers store the pts there */
        last = each.stamp;
        if (each.facts.has_picture && ++held <= delay)
            found = av_sat_sub64(last, llround(held * period));
    }
    if (scan->has_only_dts)
        *stamp = found;
    return YF_OK;
}

/* ---- The rate ---- */

static int compare_stamps(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const int64_t *)a, *(const int64_t *)b);
}

static yf_status find_rate(yf_scan *scan, yf_error *error)
{
    scan->rate = demux_rate(scan->demuxer);
    if (scan->rate.num && av_q2d(scan->rate) <= FASTEST_CLAIM)
        return YF_OK;
    int64_t stamps[RATE_SAMPLES], steps[RATE_SAMPLES];
    size_t count = 0, step_count = 0;
    for (size_t n = 0; n < RATE_SAMPLES; n++) {
        yf_inspected each;
        TRY(peek(scan, n, &each, error));
        if (each.facts.is_shown && each.stamp != AV_NOPTS_VALUE)
            stamps[count++] = each.stamp;
    }
    qsort(stamps, count, sizeof *stamps, compare_stamps);
    for (size_t i = 1; i < count; i++)
        if (stamps[i] > stamps[i - 1])
            steps[step_count++] = av_sat_sub64(stamps[i], stamps[i - 1]);
    qsort(steps, step_count, sizeof *steps, compare_stamps);
    const AVRational tick = scan->stream->time_base;
    scan->rate = (AVRational){0, 1};
    const int64_t median = step_count ? steps[step_count / 2] : 0;
    if (median)
        scan->rate = av_d2q(1 / ((double)median * av_q2d(tick)), 1001000);
    return YF_OK;
}

/* ---- Losses ---- */

static void note_loss(yf_scan *scan)
{
    scan->is_faulty = scan->has_known_loss = scan->marks_clock = true;
}

static void note_hole(yf_scan *scan)
{
    note_loss(scan);
    scan->has_hole = true;
    scan->has_early_hole |= !scan->shown;
    scan->shown_at_hole = scan->shown;
}

static bool is_wanted(const yf_inspected *each) /* an edit list hides the others */
{
    return (each->facts.is_shown || each->facts.is_broken) &&
           !(each->packet.data->flags & AV_PKT_FLAG_DISCARD);
}

static void count_lost(yf_scan *scan, const yf_inspected *each)
{
    *(scan->shown ? &scan->lost_later : &scan->lost_at_start) += is_wanted(each);
    scan->marks_clock |= is_wanted(each);
}

/* A transport stream's counters also jump where two sound streams are joined, as the segments of
 * HLS often are. That is just before a key frame and leaves no gap, and there the decoder judges.
 */
static yf_status weigh_corruption(yf_scan *scan, yf_inspected *next, yf_error *error)
{
    const double period = scan->clock.period / av_q2d(scan->clock.tick);
    bool is_before_key = false;
    for (size_t n = 1; n <= FLAG_LEAD && is_in(scan, "mpegts,hls"); n++) {
        yf_inspected each;
        TRY(peek(scan, n, &each, error));
        is_before_key |= each.facts.is_key &&
                         (double)av_sat_sub64(each.packet.data->dts, next->packet.data->dts) <
                             ((double)n + 0.5) * period;
    }
    scan->marks_clock = true;
    next->facts.is_faulty |= !is_before_key;
    if (!is_before_key && !is_in(scan, "mp4")) { /* whose table counts the rest */
        scan->has_hole = true;
        scan->shown_at_hole = scan->shown;
    }
    return YF_OK;
}

/* Whether these bytes are all the same, as where a download or a disk has left a blank. */
static bool is_blank(const AVPacket *packet, int at)
{
    return packet->size >= BLANK && !memcmp(packet->data + at, packet->data + at + 1, BLANK - 1);
}

/* Damage seldom begins where a packet does, and most decoders take any bits for a picture. So the
 * packet before a loss is distrusted, unless a blank shows that it is clear of it, or a whole part
 * of a list is missing. A live stream is not waited on for this. */
static yf_status weigh_end(yf_scan *scan, yf_inspected *next, yf_error *error)
{
    const yf_demuxer *demuxer = scan->demuxer;
    const AVPacket *packet = next->packet.data;
    const bool ends_blank = is_blank(packet, packet->size - BLANK);
    const bool can_wait =
        !demuxer || demuxer->source->can_reread || demuxer->source->place == PLACE_PIPE;
    if (!can_wait && !scan->has_ended)
        return YF_OK;
    yf_inspected after;
    TRY(peek(scan, 1, &after, error));
    /* Junk can pass for a packet that holds no picture. */
    if (after.packet.data && !after.facts.has_picture && !shows_loss(&after))
        TRY(peek(scan, 2, &after, error));
    bool is_hit =
        demuxer && (demuxer->holes.cuts_last_packet || (ends_blank && demuxer->holes.is_cut));
    if (after.packet.data) {
        const bool is_clear = demuxer && after.follows_hole ? demux_has_parts(demuxer)
                                                            : is_blank(after.packet.data, 0);
        is_hit = (after.follows_hole || after.facts.is_broken) && (ends_blank || !is_clear);
    }
    next->facts.is_faulty |= is_hit;
    return YF_OK;
}

static yf_status find_losses(yf_scan *scan, yf_inspected *next, yf_error *error)
{
    const bool lacks_reference = next->facts.follows_loss && scan->has_begun;
    if (next->follows_hole || (lacks_reference && !scan->has_known_loss))
        note_hole(scan);
    if (lacks_reference || (next->facts.is_broken && scan->has_begun))
        note_loss(scan);
    return next->packet.data->flags & AV_PKT_FLAG_CORRUPT ? weigh_corruption(scan, next, error)
                                                          : weigh_end(scan, next, error);
}

yf_losses scan_losses(const yf_scan *scan)
{
    const yf_clock *clock = &scan->clock;
    const yf_holes *holes = &scan->demuxer->holes;
    const bool has_times = !is_in(scan, "h264,hevc,mpegvideo,m4v,obu,av1");
    const bool can_count = has_times && !clock->is_irregular && clock->steady_steps >= STEADY_STEPS;
    const int64_t by_time = can_count ? FFMAX(clock->frames_in_gaps, 0) : 0;
    const int64_t by_packets = scan->lost_later + holes->unread_frames;

    /* A gap needs a frame on either side, and a duration does not say how many frames filled it. */
    const bool ends_in_hole = (scan->has_hole && scan->shown - scan->shown_at_hole <= 1) ||
                              (scan->marks_clock && demux_has_parts(scan->demuxer));
    const bool is_uncounted = (scan->has_hole && !can_count) || scan->has_early_hole ||
                              (scan->lost_later && !has_times) ||
                              ((holes->is_cut || ends_in_hole) && !holes->unread_frames);
    const int64_t frames = scan->lost_at_start + FFMAX(by_time, by_packets);
    const bool is_complete = scan->has_ended && !scan->failure.status && !clock->waiting_count;
    return (yf_losses){FFMAX(frames, is_uncounted),
                       is_uncounted || (!is_complete && (frames || scan->has_hole))};
}

/* ---- Packets that keep their places ---- */

static bool has_place(const yf_scan *scan, const yf_inspected *each)
{
    const AVPacket *packet = each->packet.data;
    return scan->is_listed && !(packet->flags & AV_PKT_FLAG_DISCARD) &&
           packet->size > codec_empty_size(scan->stream->codecpar->codec_id);
}

/* Frees all but the first bytes of a packet that no decoder will get. */
static yf_status shrink(AVPacket *packet, yf_error *error)
{
    const int size = FFMIN(packet->size, BLANK);
    AVBufferRef *head = av_buffer_allocz((size_t)size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!head)
        return out_of_memory(error);
    packet->data = memcpy(head->data, packet->data, (size_t)size);
    packet->size = size;
    av_buffer_unref(&packet->buf);
    packet->buf = head;
    return YF_OK;
}

/* Whether a broken packet keeps its place. Those at the very end are lost instead, as if the file
 * were cut there. A table is trusted only if its last packet is sound. */
static yf_status weigh_broken(yf_scan *scan, const yf_inspected *next, bool *keeps_place,
                              yf_error *error)
{
    *keeps_place = has_place(scan, next) && scan->has_begun && !scan->is_warming_up;
    for (size_t n = 1; *keeps_place && scan->demuxer && scan->broken_until <= next->packet.serial;
         n++) {
        yf_inspected each;
        TRY(peek(scan, n, &each, error));
        if (each.facts.is_broken)
            TRY(shrink(each.packet.data, error));
        else
            scan->broken_until = each.packet.data ? each.packet.serial : INT64_MAX;
    }
    *keeps_place &= scan->broken_until != INT64_MAX;
    return YF_OK;
}

/* ---- Roles ---- */

typedef struct yf_lead {
    bool exists, is_damaged;
    int frames;
    size_t last; /* its place among the packets ahead */
} yf_lead;

/* Looks at the packets that lead the next one, and at the one after them. */
static yf_status look_over_lead(yf_scan *scan, yf_lead *lead, yf_error *error)
{
    for (size_t n = 1; n < LONGEST_LEAD; n++) {
        yf_inspected each;
        TRY(peek(scan, n, &each, error));
        lead->is_damaged |= shows_loss(&each) ||
                            (each.packet.data && !each.facts.is_shown && has_place(scan, &each));
        if (!each.packet.data || (each.facts.has_picture && !each.facts.is_leading))
            break;
        lead->exists |= each.facts.is_leading;
        lead->last = each.facts.is_leading ? n : lead->last;
        lead->frames += each.facts.is_leading && is_wanted(&each);
    }
    return YF_OK;
}

/* The role of a key frame, or of the refresh at which the track begins. */
static yf_status cast_start(yf_scan *scan, yf_inspected *next, bool jumps, yf_error *error)
{
    yf_lead lead = {0};
    if (next->facts.may_be_led)
        TRY(look_over_lead(scan, &lead, error));
    /* Leading frames need both sides of the start, so a loss on either side takes them with it. */
    scan->hides_lead = !scan->has_begun || jumps || scan->is_faulty || next->facts.is_splice ||
                       (lead.exists && lead.is_damaged);
    /* Where stamps are in the order of decoding, the start's own is with the last that leads it. */
    scan->keeps_lead = scan->is_listed && scan->has_begun;
    if (scan->hides_lead && !scan->keeps_lead && lead.exists && !lead.is_damaged &&
        next->stamp != AV_NOPTS_VALUE) {
        int64_t stamp;
        TRY(find_stamp(scan, lead.last, &stamp, error));
        next->stamp = FFMAX(next->stamp, stamp);
    }
    scan->is_warming_up = !next->facts.is_key;
    scan->has_begun = true;
    scan->is_in_lead = lead.exists;
    scan->is_faulty = scan->has_known_loss = scan->owes_refreshed = false;

    next->packet.role |= ROLE_START;
    next->packet.frame = scan->shown;
    if (scan->hides_lead) {
        next->packet.role |= ROLE_RESET;
    } else if (lead.exists) {
        next->packet.role |= ROLE_OPEN;
        next->packet.frame += lead.frames;
    }
    return YF_OK;
}

/* The role of any other packet that is sent. */
static void cast_follower(yf_scan *scan, yf_inspected *next)
{
    const yf_facts *facts = &next->facts;
    unsigned *role = &next->packet.role;
    const bool trails = facts->has_picture && !facts->is_leading;
    scan->is_in_lead &= !trails;
    if (scan->is_in_lead)
        *role |= ROLE_LEADING;
    if (facts->begins_refresh)
        *role |= ROLE_REFRESH;
    const bool is_refreshed =
        facts->ends_refresh ? !facts->may_be_led : scan->owes_refreshed && trails;
    if (is_refreshed)
        *role |= ROLE_REFRESHED;
    if (scan->is_faulty && !(facts->begins_refresh && is_refreshed))
        *role |= ROLE_FAULTY;
    scan->owes_refreshed = (scan->owes_refreshed || facts->ends_refresh) && !is_refreshed;
    scan->is_faulty &= !trails;
}

/* A lone timestamp that lies far back is a wrong one, and no jump. */
static yf_status check_jump(yf_scan *scan, const yf_inspected *next, bool *jumps, yf_error *error)
{
    *jumps = scan->demuxer && is_wanted(next) &&
             clock_jumps_at(&scan->clock, next->stamp, next->facts.is_key);
    if (!*jumps || next->facts.is_key)
        return YF_OK;
    yf_inspected after;
    TRY(peek(scan, 1, &after, error));
    *jumps = !after.packet.data || after.stamp == AV_NOPTS_VALUE ||
             clock_jumps_at(&scan->clock, after.stamp, true);
    return YF_OK;
}

static yf_status show(yf_scan *scan, yf_inspected *next, bool jumps, yf_error *error)
{
    yf_stamp stamp = {next->stamp, next->packet.data->duration, jumps, scan->marks_clock,
                      next->facts.order};
    if (next->facts.lacks_field) {
        yf_inspected after;
        TRY(peek(scan, 1, &after, error));
        if (after.packet.data && !after.facts.has_picture)
            stamp.duration = av_sat_add64(stamp.duration, after.packet.data->duration);
    }
    next->packet.role |= ROLE_SHOWN;
    next->packet.shows = scan->shown++;
    scan->marks_clock = false;
    return scan->demuxer ? clock_add(&scan->clock, stamp, error) : YF_OK;
}

/* For a packet that gives no frame. */
static yf_status pass_over(yf_scan *scan, yf_inspected *next, bool keeps_place, yf_error *error)
{
    if (!keeps_place) {
        count_lost(scan, next);
        return YF_OK;
    }
    next->packet.role |= ROLE_VACANT;
    return show(scan, next, false, error);
}

static yf_status cast(yf_scan *scan, yf_inspected *next, yf_error *error)
{
    const yf_facts *facts = &next->facts;
    TRY(find_losses(scan, next, error));
    const bool is_start =
        facts->is_key || (facts->begins_refresh && !scan->has_begun && scan->demuxer);
    if (facts->is_broken || !(scan->has_begun || is_start)) {
        bool keeps_place;
        TRY(weigh_broken(scan, next, &keeps_place, error));
        return pass_over(scan, next, keeps_place, error);
    }
    bool jumps;
    TRY(find_stamp(scan, 0, &next->stamp, error));
    TRY(drop_early_stamp(scan, next, error));
    TRY(check_jump(scan, next, &jumps, error));
    next->packet.role = ROLE_SENT | (facts->has_picture ? ROLE_PICTURE : 0) |
                        (facts->is_faulty ? ROLE_FAULTY : 0) |
                        (facts->is_disposable ? ROLE_DISPOSABLE : 0) |
                        (facts->has_lasting_message ? ROLE_LASTING : 0);
    next->packet.ordering = facts->ordering;
    next->packet.order = facts->order;
    if (is_start)
        TRY(cast_start(scan, next, jumps, error));
    else
        cast_follower(scan, next);

    scan->is_warming_up &= !facts->ends_refresh;
    if (scan->is_warming_up)
        return pass_over(scan, next, false, error);
    if (next->packet.role & ROLE_LEADING && scan->hides_lead)
        return pass_over(scan, next, scan->keeps_lead && has_place(scan, next), error);
    scan->marks_clock |= facts->is_faulty;
    return is_wanted(next) ? show(scan, next, jumps, error)
                           : pass_over(scan, next, has_place(scan, next), error);
}

/* Gives the next packet its role. Sets `*is_over` if there is none. */
static yf_status advance(yf_scan *scan, bool *is_over, yf_error *error)
{
    yf_inspected next;
    TRY(peek(scan, 0, &next, error));
    *is_over = !next.packet.data;
    if (*is_over)
        return YF_OK;
    TRY(cast(scan, &next, error));
    if (av_fifo_write(scan->ready, &next.packet, 1) < 0)
        return out_of_memory(error);
    av_fifo_drain2(scan->inspected, 1);
    return YF_OK;
}

/* ---- The scan ---- */

yf_status scan_peek(yf_scan *scan, yf_packet *packet, yf_error *error)
{
    bool is_over;
    *packet = (yf_packet){0};
    if (!av_fifo_can_read(scan->ready))
        TRY(advance(scan, &is_over, error));
    av_fifo_peek(scan->ready, packet, 1, 0);
    return YF_OK;
}

yf_status scan_next(yf_scan *scan, yf_packet *packet, yf_error *error)
{
    TRY(scan_peek(scan, packet, error));
    av_fifo_drain2(scan->ready, packet->data != NULL);
    return YF_OK;
}

static yf_status feed_clock(yf_scan *scan, bool is_decoded, yf_error *error)
{
    for (bool is_over = false; !is_over && clock_needs_more(&scan->clock, is_decoded);)
        TRY(advance(scan, &is_over, error));
    return YF_OK;
}

yf_status scan_moment(yf_scan *scan, bool is_decoded, yf_moment *moment, yf_error *error)
{
    *moment = scan->coming;
    if (!moment->duration) {
        TRY(feed_clock(scan, is_decoded, error));
        TRY(clock_take(&scan->clock, moment, error));
    }
    if (!scan->is_listed)
        return YF_OK;
    TRY(feed_clock(scan, false, error));
    if (scan->clock.waiting_count) {
        TRY(clock_take(&scan->clock, &scan->coming, error));
        moment->duration = time_between(scan->clock.tick, moment->time, scan->coming.time);
    } else {
        moment->duration = stream_last_duration(scan->stream, scan->shown, moment->time);
    }
    return YF_OK;
}

yf_status scan_failure(const yf_scan *scan, yf_error *error)
{
    const yf_error *failure = &scan->failure;
    return failure->status ? fail_as(error, failure) : YF_OK;
}

bool scan_would_list(const AVStream *stream, const yf_syntax *syntax)
{
    return stream->nb_frames > 0 && stream->avg_frame_rate.num > 0 &&
           syntax_has_plain_samples(syntax);
}

static yf_status set_up(yf_scan *scan, yf_error *error)
{
    scan->inspected = new_queue(sizeof(yf_inspected));
    scan->ready = new_queue(sizeof(yf_packet));
    if (!scan->inspected || !scan->ready)
        return out_of_memory(error);
    return syntax_open(&scan->syntax, scan->stream->codecpar, error);
}

yf_status scan_resume(yf_scan *scan, const yf_table_place *place, yf_error *error)
{
    *scan = (yf_scan){.stream = place->stream,
                      place->read,
                      place->reader,
                      .is_listed = true,
                      .clock.tick = place->stream->time_base,
                      .serial = place->serial,
                      .shown = place->shown,
                      .has_begun = place->serial > 0};
    TRY(set_up(scan, error));
    const AVBufferRef *sets = place->sets;
    return sets ? syntax_learn(scan->syntax, (yf_span){sets->data, sets->size}, error) : YF_OK;
}

static yf_status read_from_demuxer(void *demuxer, AVPacket *packet, yf_error *error)
{
    return demux_read(demuxer, packet, error);
}

yf_status scan_open(yf_scan *scan, yf_demuxer *demuxer, yf_error *error)
{
    const AVStream *stream = demuxer->stream;
    *scan = (yf_scan){demuxer, stream, read_from_demuxer, demuxer};
    TRY(set_up(scan, error));
    scan->is_listed = is_in(scan, "mp4") && scan_would_list(stream, scan->syntax);
    TRY(find_rate(scan, error));
    clock_start(&scan->clock, stream->time_base,
                scan->rate.num ? 1 / av_q2d(scan->rate) : 1.0 / DEFAULT_RATE,
                codec_reorders(stream->codecpar->codec_id));
    return YF_OK;
}

void scan_close(yf_scan *scan)
{
    for (yf_inspected each; scan->inspected && av_fifo_read(scan->inspected, &each, 1) >= 0;)
        packet_release(&each.packet);
    for (yf_packet each; scan->ready && av_fifo_read(scan->ready, &each, 1) >= 0;)
        packet_release(&each);
    av_fifo_freep2(&scan->inspected);
    av_fifo_freep2(&scan->ready);
    syntax_close(&scan->syntax);
    clock_close(&scan->clock);
}
