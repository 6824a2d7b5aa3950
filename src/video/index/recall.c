#include "video/index/recall.h"

#include "video/index/record.h"

static bool is_sent(const yf_index *index, int64_t serial)
{
    return packet_value(index, PACKET_BITS, serial) & ROLE_SENT;
}

static bool is_recorded(const yf_index *index, int64_t serial, const AVPacket *packet)
{
    return packet->data && check_of(packet) == packet_value(index, PACKET_CHECK, serial);
}

/* ---- Through a demuxer ---- */

void recall_close(yf_recall *recall)
{
    demux_close(&recall->demuxer);
    source_close(&recall->source);
}

/* Seeking to the beginning can land elsewhere, or lose what an edit list hides. */
static yf_status reopen(yf_recall *recall, bool probes, yf_error *error)
{
    recall_close(recall);
    recall->input = *recall->index->origin.input;
    recall->input.track = recall->index->contents.track;
    recall->input.has_track = true;
    recall->demuxed = 0;
    recall->is_adrift = false;
    yf_status status =
        source_open(&recall->source, &recall->input, recall->fetcher->own.stop, error);
    status = status ? status : demux_open_header(&recall->demuxer, &recall->source, error);
    /* Probing decodes frames and reads the end, and a transport stream's packets need neither. */
    if (status == YF_OK) {
        probes |= !recall->demuxer.stream || !demux_is(&recall->demuxer, "mpegts");
        status = demux_finish_opening(&recall->demuxer, probes, error);
    }
    if (status != YF_OK)
        recall_close(recall);
    return status;
}

/* Reads on to a packet. It is left without data if the demuxer has lost its way. */
static yf_status read_up_to(yf_recall *recall, int64_t serial, AVPacket *packet, yf_error *error)
{
    recall->is_adrift = true;
    for (; recall->demuxed <= serial; recall->demuxed++) {
        TRY(demux_read(&recall->demuxer, packet, error));
        if (!packet->data)
            return YF_OK;
    }
    recall->is_adrift = !is_recorded(recall->index, serial, packet);
    if (recall->is_adrift)
        av_packet_unref(packet);
    return YF_OK;
}

/* The same, but from the packet's start if that is nearer, and the container can seek to it. */
static yf_status find_quickly(yf_recall *recall, int64_t serial, AVPacket *packet, yf_error *error)
{
    const yf_index *index = recall->index;
    const int64_t start = last_start_up_to(index, START_SERIAL, serial);
    const int64_t first = start_value(index, START_SERIAL, start);
    const bool is_behind = !recall->is_adrift && recall->demuxed <= serial;
    catalog_stamp(index, first, packet);
    const yf_bookmark mark = {packet->pts, start_value(index, START_DTS, start), packet->pos};
    if (start && !(is_behind && recall->demuxed >= first) &&
        demux_can_seek(&recall->demuxer, &mark)) {
        recall->is_adrift = true;
        TRY(demux_seek(&recall->demuxer, &mark, packet, error));
        recall->demuxed = first + 1;
        if (!packet->data)
            return YF_OK;
    } else if (!is_behind) {
        TRY(reopen(recall, false, error));
    }
    return read_up_to(recall, serial, packet, error);
}

static yf_status demux_packet(yf_recall *recall, int64_t serial, AVPacket *packet, yf_error *error)
{
    av_packet_unref(packet);
    recall->source.stop = recall->fetcher->own.stop;
    if (!recall->demuxer.format)
        TRY(reopen(recall, false, error));
    TRY(find_quickly(recall, serial, packet, error));
    if (!packet->data) { /* counting from the beginning is slow, but certain */
        TRY(fetcher_check(recall->fetcher, error));
        TRY(reopen(recall, true, error));
        TRY(read_up_to(recall, serial, packet, error));
    }
    if (!packet->data)
        return input_has_changed(error);
    catalog_stamp(recall->index, serial, packet);
    return YF_OK;
}

/* ---- In either way ---- */

static yf_status read_packet(yf_recall *recall, int64_t serial, AVPacket *packet, yf_error *error)
{
    const yf_index *index = recall->index;
    if (!is_sent(index, serial)) {
        catalog_stamp(index, serial, packet);
        return YF_OK;
    }
    if (index->data_offset != NO_OFFSET && !recall->needs_demuxer) {
        const int64_t end = packet_value(index, PACKET_POSITION, serial) + index->data_offset +
                            packet_value(index, PACKET_SIZE, serial);
        if (end <= index->origin.size || index->origin.path)
            TRY(catalog_read(index, recall->fetcher, serial, true, packet, error));
        if (is_recorded(index, serial, packet))
            return YF_OK;
        recall->needs_demuxer = true;
    }
    const yf_status status = demux_packet(recall, serial, packet, error);
    if (status != YF_OK)
        recall_close(recall);
    return status;
}

void recall_seek(yf_recall *recall, int64_t start)
{
    recall->serial = start_value(recall->index, START_SERIAL, start);
    recall->shown = start_value(recall->index, START_SHOWN, start);
    recall->start = start;
}

yf_status recall_next(yf_recall *recall, yf_packet *packet, yf_error *error)
{
    yf_index *index = recall->index;
    *packet = (yf_packet){0};
    if (recall->serial >= index->packet_count)
        return YF_OK;
    const int64_t serial = recall->serial++, bits = packet_value(index, PACKET_BITS, serial);
    *packet = (yf_packet){av_packet_alloc(),
                          serial,
                          bits & ((1U << ROLE_BITS) - 1),
                          .shows = recall->shown + packet_value(index, PACKET_SHIFT, serial),
                          .has_shows = bits & PACKET_HAS_SHOWS,
                          .ordering = bits & PACKET_IS_COUNTED ? ORDER_COUNTED : ORDER_UNKNOWN,
                          .order = packet_value(index, PACKET_ORDER, serial)};
    recall->shown += !!(bits & ROLE_SHOWN);
    yf_status status =
        packet->data ? read_packet(recall, serial, packet->data, error) : out_of_memory(error);
    if (status == YF_OK && bits & ROLE_START) {
        const yf_parameters parameters = catalog_parameters(index, recall->start);
        packet->frame = start_value(index, START_FRAME, recall->start++);
        status = parameters_copy(&packet->parameters, &parameters, error);
    }
    if (status != YF_OK)
        packet_release(packet);
    return status;
}
