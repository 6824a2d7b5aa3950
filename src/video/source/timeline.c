#include "video/source/timeline.h"

#include <stdlib.h>

/* A seek throws away what the decoder has under way, so it has to skip at least this many.
 * FFmpeg also sets NVDEC up anew, which takes as long as 48 frames of 1080p on an H100. */
enum { SHORTEST_JUMP = 8, SHORTEST_NVDEC_JUMP = 48 };

void timeline_free(yf_timeline *timeline)
{
    av_free(timeline->times);
    av_free(timeline->keys);
    *timeline = (yf_timeline){0};
}

static yf_status add_time(yf_timeline *timeline, double time, yf_error *error)
{
    int count = (int)timeline->count;
    const bool added =
        av_dynarray2_add((void **)&timeline->times, &count, sizeof time, (const uint8_t *)&time);
    timeline->count = count;
    return added ? YF_OK : out_of_memory(error);
}

static yf_status add_key(yf_timeline *timeline, const AVPacket *packet, yf_error *error)
{
    const yf_keyframe key = {timeline->count, packet->pts, packet->dts, packet->size};
    int count = (int)timeline->key_count;
    const bool added =
        av_dynarray2_add((void **)&timeline->keys, &count, sizeof key, (const uint8_t *)&key);
    timeline->key_count = count;
    return added ? YF_OK : out_of_memory(error);
}

/* VP8 has packets that are never shown, MPEG-4 part 2 packs two frames into one, and interlaced
 * video may have a packet for each field. */
static bool packets_are_frames(const AVCodecParameters *codec)
{
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(codec->codec_id);
    if (descriptor && descriptor->props & AV_CODEC_PROP_INTRA_ONLY)
        return true;
    const enum AVCodecID id = codec->codec_id;
    return codec->field_order <= AV_FIELD_PROGRESSIVE &&
           (id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_VP9 ||
            id == AV_CODEC_ID_AV1 || id == AV_CODEC_ID_MPEG2VIDEO);
}

/* MP4 and Matroska put a length before each unit of H.264 or HEVC. Where damage has hit one, the
 * decoder will give no frame, and this tells without decoding. */
static bool is_intact(const AVPacket *packet, const AVCodecParameters *codec)
{
    if (packet->flags & AV_PKT_FLAG_CORRUPT)
        return false;
    const bool is_hevc = codec->codec_id == AV_CODEC_ID_HEVC;
    const int field = is_hevc ? 21 : 4; /* of avcC or hvcC */
    if ((!is_hevc && codec->codec_id != AV_CODEC_ID_H264) || codec->extradata_size <= field ||
        codec->extradata[0] != 1)
        return true;
    const int width = (codec->extradata[field] & 3) + 1;
    int64_t at = 0;
    while (at + width <= packet->size) {
        int64_t length = 0;
        for (int i = 0; i < width; i++)
            length = length << 8 | packet->data[at++];
        if (length == 0)
            return false;
        at += length;
    }
    return at == packet->size;
}

static bool is_past(const yf_timeline *timeline, const yf_track *track, yf_horizon horizon)
{
    /* Frames shown before the last key may still come, but none shown before the one before. */
    if (timeline->key_count < 2)
        return false;
    const yf_keyframe *settled = &timeline->keys[timeline->key_count - 2];
    return settled->index > horizon.index || track_time_of(track, settled->pts) > horizon.time;
}

/* Collects times in the order of the packets. Clears `*is_regular` at anything suspect. */
static yf_status scan(yf_timeline *timeline, const yf_track *track, yf_demuxer *demuxer,
                      AVPacket *packet, yf_horizon horizon, bool *is_regular, yf_error *error)
{
    int64_t latest = INT64_MIN, floor = INT64_MIN, last_key = INT64_MIN;
    while (!is_past(timeline, track, horizon)) {
        TRY(demux_read(demuxer, packet, error));
        if (!packet->data)
            break;
        const bool is_key = packet->flags & AV_PKT_FLAG_KEY;
        /* Also true of a packet with no timestamp. */
        const bool is_out_of_place = packet->pts <= (is_key ? latest : floor);
        if (is_out_of_place || !is_intact(packet, demuxer->stream->codecpar)) {
            *is_regular = false;
            break;
        }
        latest = FFMAX(latest, packet->pts);
        if (is_key) {
            floor = last_key;
            last_key = packet->pts;
        }
        if (packet->flags & AV_PKT_FLAG_DISCARD) /* an edit list hides it */
            continue;
        if (is_key)
            TRY(add_key(timeline, packet, error));
        TRY(add_time(timeline, track_time_of(track, packet->pts), error));
    }
    *is_regular &= !demuxer->lost;
    return YF_OK;
}

static int compare_times(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

/* Puts the times in the order of display, and numbers the keys by it. Fails unless the times are
 * distinct and begin with the frame that the decoder gave first. */
static bool put_in_order(yf_timeline *timeline, const yf_track *track)
{
    if (!timeline->count)
        return false;
    double *times = timeline->times;
    qsort(times, (size_t)timeline->count, sizeof *times, compare_times);
    int64_t key = 0;
    for (int64_t i = 0; i < timeline->count; i++) {
        if (i ? times[i] == times[i - 1] : times[i] != 0)
            return false;
        if (key < timeline->key_count && track_time_of(track, timeline->keys[key].pts) == times[i])
            timeline->keys[key++].index = i;
    }
    return true;
}

static yf_status count_raw(yf_timeline *timeline, const yf_track *track, yf_error *error)
{
    const int64_t count = track_claimed_frames(track);
    timeline->is_all_keys = true;
    for (int64_t i = 0; i < count; i++)
        TRY(add_time(timeline, (double)i * track->rate.den / track->rate.num, error));
    return YF_OK;
}

yf_status timeline_predict(yf_timeline *timeline, const yf_track *track, yf_horizon horizon,
                           yf_error *error)
{
    timeline_free(timeline);
    if (track->raw_size)
        return count_raw(timeline, track, error);
    if (!packets_are_frames(track->demuxer.stream->codecpar))
        return YF_OK;

    AVPacket *packet = av_packet_alloc();
    if (!packet)
        return out_of_memory(error);
    yf_demuxer demuxer;
    bool is_regular = true;
    yf_status status = demux_open(&demuxer, track->demuxer.input, track->demuxer.stop, error);
    if (status == YF_OK)
        status = scan(timeline, track, &demuxer, packet, horizon, &is_regular, error);
    demux_close(&demuxer);
    av_packet_free(&packet);
    timeline->is_predicted = true;
    if (status != YF_OK || !is_regular || !put_in_order(timeline, track))
        timeline_free(timeline);
    return status;
}

yf_status timeline_decode(yf_timeline *timeline, yf_track *track, yf_horizon horizon,
                          yf_error *error)
{
    timeline_free(timeline);
    if (track->index != 0)
        TRY(track_seek(track, NULL, error));
    while (!track->has_ended) {
        TRY(add_time(timeline, track->time, error));
        if (track->index >= horizon.index || track->time > horizon.time)
            break;
        TRY(track_next(track, error));
    }
    return YF_OK;
}

/* The last key at or before a frame; that with index 0 if there is none. */
static yf_keyframe key_before(const yf_timeline *timeline, int64_t index)
{
    if (timeline->is_all_keys)
        return (yf_keyframe){.index = index};
    int64_t low = 0, high = timeline->key_count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (timeline->keys[middle].index <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? timeline->keys[low - 1] : (yf_keyframe){0};
}

static bool is_on_time(const yf_timeline *timeline, const yf_track *track)
{
    return !track->has_ended && track->time == timeline->times[track->index];
}

yf_status timeline_go_to(const yf_timeline *timeline, yf_track *track, int64_t index, bool *agrees,
                         yf_error *error)
{
    const yf_keyframe key = key_before(timeline, index);
    int64_t shortest_jump = timeline->is_all_keys ? 1 : SHORTEST_JUMP;
    if (track->frame->format == AV_PIX_FMT_CUDA)
        shortest_jump = SHORTEST_NVDEC_JUMP;
    if (index < track->index || key.index - track->index > shortest_jump)
        TRY(track_seek(track, key.index ? &key : NULL, error));
    while (is_on_time(timeline, track) && track->index < index)
        TRY(track_next(track, error));
    *agrees = is_on_time(timeline, track);
    return YF_OK;
}
