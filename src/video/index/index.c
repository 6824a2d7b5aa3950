#include "video/index/index.h"

#include <math.h>

#include <libavutil/crc.h>

enum {
    CHECKED_BYTES = 32, /* at either end of a packet */
    /* Packets past the horizon, so that the frames before it are decoded as if all were there. */
    MARGIN = 8 * LONGEST_REORDERING,
};

typedef struct yf_start {
    int64_t serial, frame;
    yf_bookmark mark;
    yf_parameters parameters;
} yf_start;

struct yf_index {
    yf_contents contents;
    yf_source source;
    yf_demuxer demuxer;
    yf_moment *moments;
    uint32_t *packets; /* for each, its role and above that a check of its bytes */
    yf_start *starts;
    int frame_count, packet_count, start_count;
    int64_t frames_in_gaps;
};

struct yf_replay {
    const yf_index *index;
    yf_source source;
    yf_demuxer demuxer;
    int64_t serial;  /* of the demuxer's next packet */
    bool has_sought; /* so that number rests on the container's seeking, and not on counting */
    int start;       /* the next one to come */
    AVPacket *found; /* by a seek, and not yet given */
};

static uint32_t check_of(const AVPacket *packet)
{
    const AVCRC *table = av_crc_get_table(AV_CRC_32_IEEE);
    const size_t length = (size_t)FFMIN(packet->size, CHECKED_BYTES);
    const uint32_t head = av_crc(table, (uint32_t)packet->size, packet->data, length);
    return av_crc(table, head, packet->data + packet->size - length, length) << ROLE_BITS;
}

/* ---- Recording ---- */

static yf_status record_start(yf_index *index, yf_packet *packet, yf_error *error)
{
    const AVPacket *data = packet->data;
    const yf_start start = {
        packet->serial, packet->frame, {data->pts, data->dts, data->pos}, packet->parameters};
    /* Unlike APPEND, this keeps the array when it fails, since the starts own their parameters. */
    const size_t count = (size_t)index->start_count;
    if (!(count & (count - 1))) {
        yf_start *grown = av_realloc_array(index->starts, count ? 2 * count : 1, sizeof start);
        if (!grown)
            return out_of_memory(error);
        index->starts = grown;
    }
    index->starts[index->start_count++] = start;
    packet->parameters = (yf_parameters){0};
    return YF_OK;
}

static yf_status record(yf_index *index, yf_scan *scan, yf_packet *packet, bool wants_time,
                        yf_error *error)
{
    const uint32_t entry = check_of(packet->data) | packet->role;
    TRY(APPEND(index->packets, index->packet_count, entry, error));
    if (packet->role & ROLE_START)
        TRY(record_start(index, packet, error));
    if (!(packet->role & ROLE_SHOWN) || !wants_time)
        return YF_OK;
    yf_moment moment;
    TRY(scan_moment(scan, false, &moment, error));
    return APPEND(index->moments, index->frame_count, moment, error);
}

static bool is_past(const yf_index *index, yf_horizon horizon)
{
    const int last = index->frame_count - 1;
    return last >= 0 && (last >= horizon.index || index->moments[last].time > horizon.time);
}

static yf_status record_all(yf_index *index, yf_scan *scan, yf_horizon horizon, yf_error *error)
{
    for (int margin = MARGIN; margin > 0; margin -= is_past(index, horizon)) {
        yf_packet packet;
        TRY(scan_next(scan, &packet, error));
        if (!packet.data) {
            index->contents.is_whole = index->frame_count == scan->shown;
            TRY(scan_failure(scan, error));
            break;
        }
        const yf_status status = record(index, scan, &packet, !is_past(index, horizon), error);
        packet_release(&packet);
        TRY(status);
    }
    index->contents.losses = scan_losses(scan);
    index->frames_in_gaps = scan->clock.is_irregular ? 0 : FFMAX(scan->clock.frames_in_gaps, 0);
    FFSWAP(yf_offsets, index->contents.offsets, scan->clock.offsets);
    return YF_OK;
}

/* A round rate that puts frame `last` where it is, to within the timestamps' rounding; or 0/1. */
static AVRational round_rate(const yf_index *index, int last)
{
    const double span = index->moments[last].time, steps = (double)(last + index->frames_in_gaps);
    const double slack = 1.01 * fmin(av_q2d(index->contents.stream->time_base), 0.001);
    const int whole = (int)fmin(round(steps / span), 1e6);
    const AVRational candidates[] = {index->contents.claimed.rate, {whole, 1}, {whole * 1000, 1001}};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(candidates); i++)
        if (candidates[i].num && fabs(steps / av_q2d(candidates[i]) - span) <= slack)
            return candidates[i];
    return (AVRational){0, 1};
}

/* The mean rate. A cut in the order of decoding leaves gaps before the last frames, and where the
 * rate is otherwise the one claimed, those do not count. */
static AVRational true_rate(const yf_index *index)
{
    const int last = index->frame_count - 1;
    const AVRational claimed = index->contents.claimed.rate;
    if (!last)
        return claimed;
    const AVRational whole = round_rate(index, last);
    if (whole.num)
        return whole;
    const int ragged = FFMIN(index->contents.stream->codecpar->video_delay + 1, last / 2);
    if (claimed.num && !av_cmp_q(round_rate(index, last - ragged), claimed))
        return claimed;
    return av_d2q((double)(last + index->frames_in_gaps) / index->moments[last].time, 1001000);
}

static yf_status build(yf_index *index, yf_scan *scan, yf_horizon horizon, yf_error *error)
{
    yf_demuxer *demuxer = &index->demuxer;
    yf_contents *contents = &index->contents;
    TRY(scan_open(scan, demuxer, error));
    const double duration = demux_duration(demuxer);
    *contents = (yf_contents){
        demuxer->stream, demuxer->format->iformat->name, demuxer->track, demuxer->tracks,
        demuxer->crop, demuxer->declared_width, demuxer->declared_height, .is_scanned = true,
        .claimed = {demux_frames(demuxer) ?: llround(fmin(duration * av_q2d(scan->rate), 1e15)),
                    duration, scan->rate}};
    TRY(record_all(index, scan, horizon, error));
    double *times = av_malloc_array((size_t)index->frame_count + 1, sizeof *times);
    contents->times = times;
    if (!times)
        return out_of_memory(error);
    for (int i = 0; i < index->frame_count; i++)
        times[i] = index->moments[i].time;
    contents->frame_count = index->frame_count;
    contents->start_count = index->start_count;
    if (contents->is_whole && index->frame_count) {
        const yf_moment *last = &index->moments[index->frame_count - 1];
        contents->counted =
            (yf_extent){index->frame_count, last->time + last->duration, true_rate(index)};
    }
    return YF_OK;
}

yf_status index_open(yf_index **opened, yf_source *source, const yf_horizon *horizon,
                     yf_error *error)
{
    static const atomic_bool never;
    *opened = NULL;
    if (!horizon)
        return YF_OK;
    yf_index *index = av_mallocz(sizeof *index);
    if (!index)
        return out_of_memory(error);
    yf_scan scan = {0};
    yf_status status = source_open(&index->source, source->input, source->stop, error);
    status = status ? status : demux_open(&index->demuxer, &index->source, error);
    if (status == YF_OK && index->source.can_reread)
        status = build(index, &scan, *horizon, error);
    scan_close(&scan);
    index->source.stop = &never;
    if (status == YF_OK && index->source.can_reread)
        *opened = index;
    else
        index_close(index);
    return status;
}

void index_close(yf_index *index)
{
    if (!index)
        return;
    for (int i = 0; i < index->start_count; i++)
        parameters_release(&index->starts[i].parameters);
    av_free(index->moments);
    av_free(index->packets);
    av_free(index->starts);
    av_free((void *)index->contents.times);
    av_free(index->contents.offsets.values);
    demux_close(&index->demuxer);
    source_close(&index->source);
    av_free(index);
}

const yf_contents *index_contents(const yf_index *index) { return &index->contents; }

double index_duration(const yf_index *index, int64_t frame)
{
    return index->moments[frame].duration;
}

uint64_t index_fingerprint(const yf_index *index)
{
    return av_crc(av_crc_get_table(AV_CRC_32_IEEE), 0, (const uint8_t *)index->packets,
                  (size_t)index->packet_count * sizeof *index->packets);
}

static int start_for(const yf_index *index, int64_t frame)
{
    int low = 1, high = index->start_count;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (index->starts[middle].frame <= frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

int64_t index_start_for(const yf_index *index, int64_t frame)
{
    return index->starts[start_for(index, frame)].frame;
}

yf_status index_key_frames(yf_index *index, const atomic_bool *stop, int64_t **frames,
                           int64_t *count, yf_error *error)
{
    (void)stop;
    *count = 0;
    *frames = av_malloc_array((size_t)index->start_count + 1, sizeof **frames);
    if (!*frames)
        return out_of_memory(error);
    for (const yf_start *start = index->starts; start < index->starts + index->start_count; start++)
        if (index->packets[start->serial] & ROLE_SHOWN && start->frame < index->frame_count)
            (*frames)[(*count)++] = start->frame;
    return YF_OK;
}

/* ---- Replaying ---- */

yf_status replay_open(yf_replay **opened, yf_index *index, const atomic_bool *stop, yf_error *error)
{
    yf_replay *replay = *opened = av_mallocz(sizeof *replay);
    if (!replay)
        return out_of_memory(error);
    replay->index = index;
    TRY(source_open(&replay->source, index->source.input, stop, error));
    return demux_open(&replay->demuxer, &replay->source, error);
}

void replay_heed(yf_replay *replay, const atomic_bool *stop) { replay->source.stop = stop; }

yf_status replay_check(yf_replay *replay, yf_error *error)
{
    (void)replay, (void)error;
    return YF_OK;
}

static bool is_recorded(const yf_replay *replay, int64_t serial, const AVPacket *packet)
{
    return packet->data &&
           check_of(packet) >> ROLE_BITS == replay->index->packets[serial] >> ROLE_BITS;
}

/* Finds a packet by counting, which is slow and certain. */
static yf_status count_to(yf_replay *replay, int64_t serial, AVPacket *packet, yf_error *error)
{
    if (replay->has_sought || replay->serial > serial) {
        TRY(demux_rewind(&replay->demuxer, error));
        replay->has_sought = false;
        replay->serial = 0;
    }
    do
        TRY(demux_read(&replay->demuxer, packet, error));
    while (replay->serial++ < serial && packet->data);
    if (!is_recorded(replay, serial, packet))
        return fail(error, YF_ERROR_IO, "it changed while it was being read");
    return YF_OK;
}

yf_status replay_seek(yf_replay *replay, int64_t frame, yf_error *error)
{
    const int start = start_for(replay->index, frame);
    const yf_start *wanted = &replay->index->starts[start];
    av_packet_free(&replay->found);
    replay->found = av_packet_alloc();
    if (!replay->found)
        return out_of_memory(error);
    replay->start = start;
    if (start > 0 && demux_can_seek(&replay->demuxer, &wanted->mark)) {
        TRY(demux_seek(&replay->demuxer, &wanted->mark, replay->found, error));
        replay->has_sought = true;
        replay->serial = wanted->serial + 1;
        if (is_recorded(replay, wanted->serial, replay->found))
            return YF_OK;
    }
    return count_to(replay, wanted->serial, replay->found, error);
}

yf_status replay_next(yf_replay *replay, yf_packet *packet, yf_error *error)
{
    const yf_index *index = replay->index;
    *packet = (yf_packet){replay->found, replay->serial - !!replay->found};
    replay->found = NULL;
    if (!packet->data) {
        if (replay->serial >= index->packet_count)
            return YF_OK;
        packet->data = av_packet_alloc();
        if (!packet->data)
            return out_of_memory(error);
        TRY(demux_read(&replay->demuxer, packet->data, error));
        replay->serial++;
        if (!is_recorded(replay, packet->serial, packet->data))
            TRY(count_to(replay, packet->serial, packet->data, error));
    }
    packet->role = index->packets[packet->serial] & ((1U << ROLE_BITS) - 1);
    if (!(packet->role & ROLE_START))
        return YF_OK;
    const yf_start *start = &index->starts[replay->start++];
    packet->frame = start->frame;
    return parameters_copy(&packet->parameters, &start->parameters, error);
}

void replay_close(yf_replay *replay)
{
    if (!replay)
        return;
    av_packet_free(&replay->found);
    demux_close(&replay->demuxer);
    source_close(&replay->source);
    av_free(replay);
}
