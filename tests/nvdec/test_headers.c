/* What is read from a stream's headers is what libavcodec finds by decoding it. */
#include <string.h>

#include "video/avframe.h"
#include "video/compat.h"
#include "video/decode/decoder.h"
#include "video/decode/headers.h"

#undef fail /* cmocka has its own */
#include "samples.h"

typedef struct opened {
    yf_input input;
    yf_source source;
    yf_demuxer demuxer;
    yf_scan scan;
    yf_frame_decoder decoder;
    AVFrame *described, *decoded;
    int64_t sent;
} opened;

static void send_packet(opened *file)
{
    yf_error error;
    yf_packet packet;
    assert_ok(scan_next(&file->scan, &packet, &error), error);
    if (!file->sent) {
        assert_ok(headers_describe(file->demuxer.stream, &packet, file->described, &error), error);
        assert_ok(decoder_restart(&file->decoder, &packet, false, &error), error);
    }
    assert_int_equal(
        decoder_send(&file->decoder, packet.data ? &packet : NULL, file->sent, !file->sent), 0);
    file->sent++;
    packet_release(&packet);
}

static void decode_frame(opened *file)
{
    while (!file->sent || decoder_receive(&file->decoder, file->decoded) < 0)
        send_packet(file);
}

static void open_file(opened *file, const char *name)
{
    static const atomic_bool never;
    yf_error error;
    *file = (opened){{name}, .described = av_frame_alloc(), av_frame_alloc()};
    assert_ok(source_open(&file->source, &file->input, &never, &error), error);
    assert_ok(demux_open(&file->demuxer, &file->source, &error), error);
    assert_ok(scan_open(&file->scan, &file->demuxer, &error), error);
    const yf_decoder_options options = {.threads = 1};
    assert_ok(decoder_open(&file->decoder, file->demuxer.stream, &options, &error), error);
}

static void close_file(opened *file)
{
    av_frame_free(&file->described);
    av_frame_free(&file->decoded);
    decoder_close(&file->decoder);
    scan_close(&file->scan);
    demux_close(&file->demuxer);
    source_close(&file->source);
}

static void assert_same_side_data(const opened *file, enum AVFrameSideDataType type)
{
    const AVFrameSideData *described = av_frame_get_side_data(file->described, type);
    const AVFrameSideData *decoded = av_frame_get_side_data(file->decoded, type);
    assert_int_equal(!described, !decoded);
    if (described && decoded)
        assert_memory_equal(described->data, decoded->data, decoded->size);
}

static yf_image image_of(const AVFrame *frame, const opened *file, uint32_t *guessed)
{
    yf_error error;
    yf_image image;
    AVFrame view = *frame; /* it owns nothing */
    memcpy(view.data, file->decoded->data, sizeof view.data);
    memcpy(view.linesize, file->decoded->linesize, sizeof view.linesize);
    assert_ok(avframe_describe(&view, file->demuxer.stream, NULL, &image, guessed, &error), error);
    return image;
}

static void a_start_is_described_as_it_is_decoded(NO_STATE)
{
    for (const sample *each = samples; each < samples_end; each++) {
        print_message("  %s\n", each->name);
        opened file;
        open_file(&file, make_sample(each->name));
        decode_frame(&file);
        assert_int_equal(file.described->width > 0, (each->traits & BY_HEADERS) != 0);
        if (file.described->width) {
            uint32_t guessed[2];
            const yf_image described = image_of(file.described, &file, &guessed[0]);
            const yf_image decoded = image_of(file.decoded, &file, &guessed[1]);
            assert_memory_equal(&described, &decoded, sizeof decoded);
            assert_int_equal(guessed[0], guessed[1]);
            assert_int_equal(file.described->format, file.decoded->format);
            assert_same_side_data(&file, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
            assert_same_side_data(&file, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
            assert_same_side_data(&file, AV_FRAME_DATA_DISPLAYMATRIX);
        }
        close_file(&file);
    }
}

static void a_frame_keeps_the_tags_of_its_own_sequence(NO_STATE)
{
    ffmpeg("-i %s -c copy -f hevc - > two.hevc", make_sample("hevc.mp4"));
    ffmpeg("-i %s -c copy -f hevc - >> two.hevc", make_sample("hdr.ts"));
    opened file;
    open_file(&file, "two.hevc");
    for (int i = 0; i < 2 * SAMPLE_FRAMES; i++) {
        decode_frame(&file);
        assert_int_equal(file.decoded->color_trc,
                         i < SAMPLE_FRAMES ? AVCOL_TRC_UNSPECIFIED : AVCOL_TRC_SMPTE2084);
    }
    close_file(&file);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_start_is_described_as_it_is_decoded),
        TEST(a_frame_keeps_the_tags_of_its_own_sequence),
    };
    return RUN_IN_SCRATCH(tests, argc, argv);
}
