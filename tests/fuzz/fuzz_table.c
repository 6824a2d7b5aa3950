/* Any table of MP4, with any edit list, around packets that look like H.264. Where the table is
 * trusted, it must give the times and the roles that a scan does. */
#include <libavutil/intreadwrite.h>

#include "bytes.h"
#include "video/index/index.h"

enum { MOST_SAMPLES = 24, STEP = 100, FIRST_SAMPLE = 8 };

static uint8_t file[4096];
static size_t length;

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    yf_silence_ffmpeg();
    return 0;
}

/* ---- The file ---- */

static void put_bytes(const void *bytes, size_t size)
{
    memcpy(file + length, bytes, size);
    length += size;
}

static void put_words(const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++, length += 4)
        AV_WB32(file + length, words[i]);
}

#define PUT(...) \
    put_words((const uint32_t[]){__VA_ARGS__}, sizeof(const uint32_t[]){__VA_ARGS__} / 4)

static size_t begin_box(const char *type)
{
    PUT(0);
    put_bytes(type, 4);
    return length - 8;
}

static void end_box(size_t start) { AV_WB32(file + start, (uint32_t)(length - start)); }

static void put_box(const char *type, const uint32_t *words, size_t count)
{
    const size_t box = begin_box(type);
    put_words(words, count);
    end_box(box);
}

#define BOX(type, count, ...) put_box(type, (const uint32_t[count]){__VA_ARGS__}, count)

/* Nearly always the value that a sound file has. */
static uint32_t mostly(int value)
{
    if (take_below(128) != 1)
        return (uint32_t)value;
    return (uint32_t)(take_one_in(4) ? take_wild_int() : value + STEP * (take_below(7) - 3));
}

typedef struct sample {
    int size, delay;
    bool is_key;
} sample;

/* Groups of a P picture and up to two B pictures, and now and then an IDR or a broken packet. */
static void put_samples(sample *samples, int count)
{
    for (int i = 0, first = 0, references = 0, b_left = 0; i < count; i++) {
        const bool is_b = b_left > 0, is_idr = !i || (!is_b && take_one_in(4));
        b_left = is_b ? b_left - 1 : is_idr ? 0 : take_below(3);
        first = is_idr ? i : first;
        references = is_idr ? 0 : references;
        const int delay = is_b ? -1 : b_left, size = 10 + take_below(8);
        samples[i] = (sample){size, delay, is_idr != (take_below(64) == 1)};
        const uint32_t order = 2 * (uint32_t)(i + delay - first), number = references & 15;
        references += !is_b;
        const uint32_t slice =
            is_idr ? 0x65888400 : (is_b ? 0x019e0000 : 0x419a0000) | number << 13 | order << 5;
        PUT(take_below(32) == 1 ? 0 : (uint32_t)size - 4, slice);
        memset(file + length, 1, (size_t)size - 8);
        length += (size_t)size - 8;
    }
}

static void put_description(void)
{
    /* Main profile, 16x16, with 4 bits of frame_num and 8 of the order count. */
    static const uint8_t avcc[] = {1,  77,   0,    30,   0xff, 0xe1, 0, 7,    0x67, 77,   0,
                                   30, 0xe5, 0x6f, 0x20, 1,    0,    4, 0x68, 0xce, 0x38, 0x80};
    const size_t descriptions = begin_box("stsd");
    PUT(0, mostly(1));
    const size_t entry = begin_box("avc1");
    PUT(0, 1, 0, 0, 0, 0, 16 << 16 | 16, 0, 0, 0, 1 << 16, 0, 0, 0, 0, 0, 0, 0, 24);
    put_bytes("\xff\xff", 2);
    const size_t configuration = begin_box("avcC");
    put_bytes(avcc, sizeof avcc);
    end_box(configuration);
    end_box(entry);
    end_box(descriptions);
}

static void put_tables(const sample *samples, int count, int lag)
{
    put_description();
    size_t box = begin_box("stts");
    PUT(0, mostly(count));
    for (int i = 0; i < count; i++)
        PUT(mostly(1), mostly(STEP));
    end_box(box);
    box = begin_box(take_one_in(6) ? "free" : "ctts");
    PUT(0, mostly(count));
    for (int i = 0; i < count; i++)
        PUT(mostly(1), mostly((samples[i].delay + lag) * STEP));
    end_box(box);
    box = begin_box(take_one_in(16) ? "free" : "stss");
    PUT(0, 0);
    for (int i = 0; i < count; i++)
        if (samples[i].is_key)
            PUT((uint32_t)i + 1);
    AV_WB32(file + box + 12, (uint32_t)(length - box - 16) / 4);
    end_box(box);
    BOX("stsc", 5, 0, 1, 1, mostly(count), 1);
    box = begin_box("stsz");
    PUT(0, 0, take_one_in(32) ? (uint32_t)take_below(2 * count) : (uint32_t)count);
    for (int i = 0; i < count; i++)
        PUT(take_below(256) == 1 ? (uint32_t)take_below(64) : (uint32_t)samples[i].size);
    end_box(box);
    BOX("stco", 3, 0, 1, mostly(FIRST_SAMPLE));
}

static void put_edits(int count)
{
    const size_t edits = begin_box("edts"), list = begin_box("elst");
    const int edit_count = 1 + take_one_in(4);
    PUT(0, (uint32_t)edit_count);
    for (int i = 0; i < edit_count; i++) {
        const uint32_t duration = mostly(STEP * (1 + take_below(2 * count)));
        PUT(duration, take_one_in(8) ? UINT32_MAX : mostly(STEP / 2 * take_below(count)), 1 << 16);
    }
    end_box(list);
    end_box(edits);
}

static void take_file(void)
{
    sample samples[MOST_SAMPLES];
    const int count = 1 + take_below(MOST_SAMPLES);
    length = 0;
    const size_t data = begin_box("mdat");
    put_samples(samples, count);
    end_box(data);
    const size_t movie = begin_box("moov");
    BOX("mvhd", 25, 0, 0, 0, 25 * STEP, (uint32_t)count * STEP);
    const size_t track = begin_box("trak");
    BOX("tkhd", 21, 1, 0, 0, 1);
    if (take_one_in(2))
        put_edits(count);
    const size_t media = begin_box("mdia");
    BOX("mdhd", 6, 0, 0, 0, 25 * STEP, mostly(count * STEP));
    BOX("hdlr", 7, 0, 0, MKBETAG('v', 'i', 'd', 'e'));
    const size_t information = begin_box("minf"), tables = begin_box("stbl");
    put_tables(samples, count, take_below(2));
    const size_t boxes[] = {tables, information, media, track, movie};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(boxes); i++)
        end_box(boxes[i]);
    /* The lowest bits of one word, so that no count makes FFmpeg ask for gigabytes. */
    if (take_one_in(8))
        file[movie + (size_t)(take_below(256) * 4 + 3) % (length - movie)] ^= take_below(256);
}

/* ---- What must hold ---- */

static const atomic_bool never;

static void compare(yf_index *index, yf_scan *scan)
{
    const yf_contents *contents = index_contents(index);
    yf_replay *replay;
    REQUIRE(!replay_open(&replay, index, &never, NULL));
    REQUIRE(!replay_seek(replay, take_below(256) % contents->frame_count, NULL));
    yf_packet own, scanned;
    REQUIRE(!replay_next(replay, &own, NULL) && own.role & ROLE_START);
    int64_t frame = 0;
    for (;; packet_release(&scanned)) {
        REQUIRE(!scan_next(scan, &scanned, NULL));
        if (!scanned.data)
            break;
        if (scanned.role & ROLE_SHOWN) {
            yf_moment moment = {0};
            REQUIRE(frame < contents->frame_count && !scan_moment(scan, false, &moment, NULL));
            REQUIRE(moment.time == contents->times[frame]);
            REQUIRE(moment.duration == index_duration(index, frame++));
        }
        if (scanned.serial == own.serial) {
            REQUIRE(own.frame == scanned.frame &&
                    (own.role | ROLE_RESET) == (scanned.role | ROLE_RESET));
            REQUIRE(own.data && own.data->pts == scanned.data->pts);
            REQUIRE(!own.has_shows || (own.shows >= 0 && own.shows < contents->frame_count));
            packet_release(&own);
            REQUIRE(!replay_next(replay, &own, NULL));
        }
    }
    REQUIRE(frame == contents->frame_count && !own.data);
    replay_close(replay);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    start_taking(data, size);
    take_file();
    const yf_input input = {"a.mp4", .bytes = {av_memdup(file, length), (int64_t)length}};
    yf_source source;
    yf_index *index;
    REQUIRE(!source_open(&source, &input, &never, NULL));
    const yf_status status = index_open(&index, &source, NULL, NULL);
    REQUIRE(status == YF_OK || status == YF_ERROR_NO_MEMORY);
    if (index) {
        yf_demuxer demuxer;
        yf_scan scan;
        REQUIRE(!demux_open_header(&demuxer, &source, NULL));
        REQUIRE(!demux_finish_opening(&demuxer, false, NULL) && !scan_open(&scan, &demuxer, NULL));
        compare(index, &scan);
        scan_close(&scan);
        demux_close(&demuxer);
    }
    index_close(index);
    source_close(&source);
    av_free((void *)input.bytes.data);
    return 0;
}
