/* The headers that NVDEC's frames are tagged from. Any bytes would rarely pass for a sequence
 * header, so these are the starts of real key frames, with changes. */
#include "bytes.h"
#include "video/decode/frame_headers.h"
#include "video/decode/nvdec_bitstream.h"
#include "video/decode/nvdec_frame.h"

static const struct {
    enum AVCodecID codec;
    const char *hex;
} seeds[] = {
    {AV_CODEC_ID_H264,
     "00000109f000000167640015acd9430afcb8088000000300800000193020007a12000f425241807c"
     "50a65800000168fe8fcb00000106000593c670465380000001060103000442800000016588820b04"
     "7fd2e3"},
    {AV_CODEC_ID_H264,
     "0000016764000bacd94304f68a4c39b810804db80000030008000003019078a14cb000000168ef8f"
     "cb00000106891833c286c41d4c0bb884d03e803d1340420098968000000300328000000106900403"
     "84012c800000016588840047dae398"},
    {AV_CODEC_ID_HEVC,
     "00000146015000000140010c01ffff02200000030090000003000003003c95940900000142010102"
     "200000030090000003000003003ca01820244d965654a4c2f026e042012080000003008000000c84"
     "0000014401c073c1890000014e0190040384012c800000014e01891833c286c41d4c0bb884d03e80"
     "3d134042009896800000030032800000012801ac74a2e79a94"},
    {AV_CODEC_ID_AV1,
     "0a1e040000000400000065780000000a530000035f915f90bbbdfc79b5f200802a06010384012c80"
     "320c10000080040000dd6d7759b9"},
    {AV_CODEC_ID_VP9, "924983422005f8047b031c120e0c2c00"},
    {AV_CODEC_ID_VP8, "5000009d012ac0009000000708858588"},
};

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    av_log_set_level(AV_LOG_QUIET);
    return 0;
}

/* There is no padding, so that a stray read shows. */
static AVPacket take_packet(const char *hex)
{
    const int whole = (int)strlen(hex) / 2;
    const int size = take_one_in(4) ? 1 + take_below(FFMIN(whole, 256)) : whole;
    uint8_t *data = av_malloc((size_t)size);
    for (int i = 0; i < size; i++, hex += 2)
        data[i] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    for (int changes = take_below(6); changes; changes--) {
        const int at = take_below(256) * size / 256;
        data[at] ^= (uint8_t)(take_one_in(2) ? 1 << take_below(8) : take_below(256));
    }
    return (AVPacket){.data = data, .size = size};
}

static void check_frame(yf_headers *headers)
{
    const yf_margins crop = headers_crop(headers);
    AVFrame *frame = nvdec_frame_alloc(nvdec_format_of(headers));
    REQUIRE(headers_tag(headers, frame));
    REQUIRE(frame->width > 0 && frame->width + crop.left <= (uint32_t)headers->sequence.width);
    REQUIRE(frame->height > 0 && frame->height + crop.top <= (uint32_t)headers->sequence.height);
    REQUIRE(headers_fields(headers, (yf_field_coding){take_one_in(2)}) <= YF_BOTTOM_FIELD_FIRST);
    av_frame_free(&frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    start_taking(data, size);
    const int seed = take_below(FF_ARRAY_ELEMS(seeds));
    AVCodecParameters container = {.codec_id = seeds[seed].codec, .width = take_int(0, 250)};
    container.height = take_int(0, 250);
    yf_headers headers;
    yf_bitstream bitstream = {0};
    AVFrame *frame = av_frame_alloc();
    REQUIRE(headers_open(&headers, &container, &(yf_packet){0}, NULL) == YF_OK);
    for (int packets = 1 + take_below(4); packets; packets--) {
        AVPacket packet = take_packet(seeds[seed].hex);
        const yf_span bytes = {packet.data, (size_t)packet.size};
        REQUIRE(headers_read(&headers, &packet, &(yf_facts){0}, NULL) == YF_OK);
        REQUIRE(bitstream_fill(&bitstream, &headers, &packet, take_one_in(2)));
        if (headers_are_clear(&headers))
            check_frame(&headers);
        REQUIRE(vp9_shown_slot(bytes) < 0 || !vp9_refreshed_slots(bytes));
        const AVStream stream = {.codecpar = &container};
        REQUIRE(headers_describe(&stream, &(yf_packet){&packet}, frame, NULL) == YF_OK);
        REQUIRE(!frame->width || frame->format != AV_PIX_FMT_NONE);
        av_frame_unref(frame);
        av_free(packet.data);
    }
    av_frame_free(&frame);
    av_free(bitstream.data);
    headers_close(&headers);
    return 0;
}
