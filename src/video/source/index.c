#include "video/source/index.h"

#include <libavutil/crc.h>

enum {
    CHECKED_BYTES = 32, /* at either end of a packet */
    /* Packets past the horizon, so that the frames before it are decoded as if all were there. */
    MARGIN = 8 * LONGEST_REORDERING,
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
            index->is_whole = index->frame_count == scan->shown;
            TRY(scan_failure(scan, error));
            break;
        }
        const yf_status status = record(index, scan, &packet, !is_past(index, horizon), error);
        packet_release(&packet);
        TRY(status);
    }
    index->losses = scan_losses(scan);
    index->frames_in_gaps = scan->clock.is_irregular ? 0 : FFMAX(scan->clock.frames_in_gaps, 0);
    FFSWAP(yf_offsets, index->offsets, scan->clock.offsets);
    return YF_OK;
}

yf_status index_build(yf_index *index, const yf_input *input, const atomic_bool *stop,
                      yf_horizon horizon, yf_error *error)
{
    yf_source source;
    yf_demuxer demuxer = {0};
    yf_scan scan = {0};
    *index = (yf_index){0};
    yf_status status = source_open(&source, input, stop, error);
    status = status ? status : demux_open(&demuxer, &source, error);
    status = status ? status : scan_open(&scan, &demuxer, error);
    status = status ? status : record_all(index, &scan, horizon, error);
    scan_close(&scan);
    demux_close(&demuxer);
    source_close(&source);
    return status;
}

void index_free(yf_index *index)
{
    for (int i = 0; i < index->start_count; i++)
        parameters_release(&index->starts[i].parameters);
    av_free(index->moments);
    av_free(index->packets);
    av_free(index->starts);
    av_free(index->offsets.values);
    *index = (yf_index){0};
}

int index_start_for(const yf_index *index, int64_t frame)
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

/* ---- Replaying ---- */

static bool is_recorded(const yf_replay *replay, int64_t serial, const AVPacket *packet)
{
    return packet->data &&
           check_of(packet) >> ROLE_BITS == replay->index->packets[serial] >> ROLE_BITS;
}

/* Finds a packet by counting, which is slow and certain. */
static yf_status count_to(yf_replay *replay, int64_t serial, AVPacket *packet, yf_error *error)
{
    if (replay->has_sought || replay->serial > serial) {
        TRY(demux_rewind(replay->demuxer, error));
        replay->has_sought = false;
        replay->serial = 0;
    }
    do
        TRY(demux_read(replay->demuxer, packet, error));
    while (replay->serial++ < serial && packet->data);
    if (!is_recorded(replay, serial, packet))
        return fail(error, YF_ERROR_IO, "it changed while it was being read");
    return YF_OK;
}

yf_status replay_seek(yf_replay *replay, int start, yf_error *error)
{
    const yf_start *wanted = &replay->index->starts[start];
    av_packet_free(&replay->found);
    replay->found = av_packet_alloc();
    if (!replay->found)
        return out_of_memory(error);
    replay->start = start;
    if (start > 0 && demux_can_seek(replay->demuxer, &wanted->mark)) {
        TRY(demux_seek(replay->demuxer, &wanted->mark, replay->found, error));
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
        TRY(demux_read(replay->demuxer, packet->data, error));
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

void replay_close(yf_replay *replay) { av_packet_free(&replay->found); }
