#include "compare.h"

#include <math.h>

#include <libavutil/adler32.h>
#include <libavutil/imgutils.h>

#include "support/random.h"

enum { MOST_PACKETS = 4096, SEEKS = 12 };

static const atomic_bool never;
static yf_error error;

#define OK(call) assert_ok(call, error)

yf_index *open_index(const yf_input *input, bool may_scan)
{
    yf_source source;
    yf_index *index;
    OK(source_open(&source, input, &never, &error));
    OK(index_open(&index, &source, may_scan ? &(yf_horizon){INT64_MAX, INFINITY} : NULL, &error));
    source_close(&source);
    return index;
}

yf_replay *open_replay(yf_index *index)
{
    yf_replay *replay;
    OK(replay_open(&replay, index, &never, &error));
    return replay;
}

/* ---- What a scan and a decoder say ---- */

typedef struct truth {
    AVCodecParameters *codec;
    yf_packet packets[MOST_PACKETS];
    yf_moment moments[MOST_PACKETS];
    int packet_count, frame_count;
    yf_offsets offsets;
} truth;

static void scan_file(const yf_input *input, truth *known)
{
    yf_source source;
    yf_demuxer demuxer;
    yf_scan scan;
    OK(source_open(&source, input, &never, &error));
    OK(demux_open(&demuxer, &source, &error));
    OK(scan_open(&scan, &demuxer, &error));
    for (yf_packet *packet = known->packets;; packet++) {
        assert_true(known->packet_count < MOST_PACKETS);
        OK(scan_next(&scan, packet, &error));
        if (!packet->data)
            break;
        known->packet_count++;
        if (packet->role & ROLE_SHOWN)
            OK(scan_moment(&scan, false, &known->moments[known->frame_count++], &error));
    }
    known->codec = avcodec_parameters_alloc();
    avcodec_parameters_copy(known->codec, demuxer.stream->codecpar);
    FFSWAP(yf_offsets, known->offsets, scan.clock.offsets);
    scan_close(&scan);
    demux_close(&demuxer);
    source_close(&source);
}

/* For each packet, what a decoder makes of it. */
typedef struct pictures {
    int frame[MOST_PACKETS];
    uint32_t sum[MOST_PACKETS];
} pictures;

static uint32_t sum_of(const AVFrame *frame)
{
    const int size = av_image_get_buffer_size(frame->format, frame->width, frame->height, 1);
    uint8_t *packed = av_malloc((size_t)size);
    av_image_copy_to_buffer(packed, size, (const uint8_t *const *)frame->data, frame->linesize,
                            frame->format, frame->width, frame->height, 1);
    const uint32_t sum = av_adler32_update(1, packed, (size_t)size);
    av_free(packed);
    return sum;
}

static void decode(const truth *known, unsigned left_out, pictures *made)
{
    AVCodecContext *codec = avcodec_alloc_context3(avcodec_find_decoder(known->codec->codec_id));
    avcodec_parameters_to_context(codec, known->codec);
    assert_int_equal(avcodec_open2(codec, NULL, NULL), 0);
    AVFrame *frame = av_frame_alloc();
    for (int serial = 0, count = 0; serial <= known->packet_count; serial++) {
        const yf_packet *packet = &known->packets[serial];
        if (packet->data && (!(packet->role & ROLE_SENT) || packet->role & left_out))
            continue;
        AVPacket *own = packet->data ? av_packet_clone(packet->data) : NULL;
        if (own)
            own->pts = serial;
        avcodec_send_packet(codec, own);
        av_packet_free(&own);
        while (avcodec_receive_frame(codec, frame) >= 0) {
            made->frame[frame->pts] = count;
            made->sum[frame->pts] = sum_of(frame);
            count += !!(known->packets[frame->pts].role & ROLE_SHOWN);
        }
    }
    av_frame_free(&frame);
    avcodec_free_context(&codec);
}

static void check_disposable(const truth *known, const pictures *all, findings *found)
{
    static pictures rest;
    decode(known, ROLE_DISPOSABLE, &rest);
    for (int serial = 0; serial < known->packet_count; serial++) {
        const unsigned role = known->packets[serial].role;
        found->disposable += !!(role & ROLE_DISPOSABLE);
        if ((role & (ROLE_DISPOSABLE | ROLE_SHOWN)) == ROLE_SHOWN)
            assert_int_equal(rest.sum[serial], all->sum[serial]);
    }
}

/* ---- What the index says ---- */

static void assert_same_buffer(const AVBufferRef *a, const AVBufferRef *b)
{
    assert_int_equal(a ? a->size : 0, b ? b->size : 0);
    if (a)
        assert_memory_equal(a->data, b->data, a->size);
}

/* A start at which a replay begins cannot know what became of the frames that lead it. */
static void check_packet(const yf_packet *packet, const yf_packet *scanned, bool is_first)
{
    const unsigned of_lead = is_first ? ROLE_OPEN | ROLE_RESET : 0;
    if ((packet->role | of_lead) != (scanned->role | of_lead))
        fail_msg("packet %d has the role %#x, not %#x", (int)packet->serial, packet->role,
                 scanned->role);
    if (packet->role & ROLE_SENT) {
        assert_int_equal(packet->data->size, scanned->data->size);
        assert_memory_equal(packet->data->data, scanned->data->data, (size_t)packet->data->size);
    }
    assert_true(packet->data->pts == scanned->data->pts);
    if (packet->role & ROLE_START) {
        assert_true(packet->frame == scanned->frame || packet->role != scanned->role);
        assert_same_buffer(packet->parameters.sets, scanned->parameters.sets);
        assert_same_buffer(packet->parameters.extradata, scanned->parameters.extradata);
    }
}

/* Returns how many packets said which frame they show. */
static int check_replay(yf_replay *replay, int frame, int length, const truth *known,
                        const pictures *decoded)
{
    OK(replay_seek(replay, frame, &error));
    int placed = 0;
    bool is_in_lead = true;
    for (int64_t serial = -1, n = 0; n < length; n++) {
        yf_packet packet;
        OK(replay_next(replay, &packet, &error));
        if (!packet.data) {
            assert_int_equal(serial + 1, known->packet_count);
            break;
        }
        assert_true(n ? packet.serial == serial + 1
                      : packet.role & ROLE_START && packet.frame <= frame);
        serial = packet.serial;
        is_in_lead &= !n || (packet.role & (ROLE_LEADING | ROLE_PICTURE)) != ROLE_PICTURE;
        if (!n || !is_in_lead || !(packet.role & ROLE_LEADING))
            check_packet(&packet, &known->packets[serial], !n);
        if (packet.has_shows && decoded)
            assert_int_equal(packet.shows, decoded->frame[serial]);
        placed += packet.has_shows;
        packet_release(&packet);
    }
    return placed;
}

static void check_times(const yf_index *index, const truth *known)
{
    const yf_contents *contents = index_contents(index);
    assert_int_equal(contents->frame_count, known->frame_count);
    for (int i = 0; i < known->frame_count; i++) {
        const yf_moment moment = known->moments[i];
        if (contents->times[i] != moment.time || index_duration(index, i) != moment.duration)
            fail_msg("frame %d is at %.17g for %.17g, not at %.17g for %.17g", i,
                     contents->times[i], index_duration(index, i), moment.time, moment.duration);
    }
    assert_int_equal(contents->offsets.count, known->offsets.count);
    for (int i = 0; i < known->offsets.count; i++)
        assert_true(contents->offsets.values[i] == known->offsets.values[i]);
}

static void check_key_frames(yf_index *index, const truth *known, const pictures *decoded)
{
    int64_t *keys, count, n = 0;
    OK(index_key_frames(index, &never, &keys, &count, &error));
    for (const yf_packet *each = known->packets; each->data; each++) {
        if ((each->role & (ROLE_START | ROLE_SHOWN)) != (ROLE_START | ROLE_SHOWN))
            continue;
        assert_true(n < count);
        if (decoded)
            assert_int_equal(keys[n], decoded->frame[each->serial]);
        n++;
    }
    assert_int_equal(count, n);
    av_free(keys);
}

findings compare_with_scan(const char *name, bool is_sound)
{
    static truth known;
    static pictures all;
    const yf_input input = {name};
    memset(&known, 0, sizeof known);
    scan_file(&input, &known);
    findings found = {.frames = known.frame_count};
    const pictures *decoded = is_sound ? &all : NULL;
    if (is_sound) {
        decode(&known, 0, &all);
        check_disposable(&known, &all, &found);
    }

    yf_index *index = open_index(&input, true);
    found.has_table = !index_contents(index)->is_scanned;
    check_times(index, &known);
    yf_replay *replay = open_replay(index);
    for (int i = 0; i < SEEKS && found.frames; i++)
        check_replay(replay, random_int(0, found.frames - 1), random_int(1, 40), &known, decoded);
    if (found.frames)
        found.placed = check_replay(replay, 0, MOST_PACKETS, &known, decoded);
    check_key_frames(index, &known, decoded);
    replay_close(replay);
    index_close(index);

    for (yf_packet *each = known.packets; each->data; each++) {
        found.starts += !!(each->role & ROLE_START);
        found.vacant += !!(each->role & ROLE_VACANT);
        packet_release(each);
    }
    avcodec_parameters_free(&known.codec);
    av_free(known.offsets.values);
    return found;
}
