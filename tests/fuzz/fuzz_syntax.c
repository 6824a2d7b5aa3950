/* Any bytes as the extradata and the packets of each codec whose headers are read, and as their
 * timestamps. */
#include "bytes.h"
#include "video/source/clock.h"
#include "video/source/syntax/syntax.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    return 0;
}

/* A few units, mostly behind start codes. There is no padding, so that a stray read shows. */
static uint8_t *take_units(int *size)
{
    uint8_t bytes[4 * (3 + 40)];
    *size = 0;
    for (int units = 1 + take_below(4); units; units--) {
        for (int i = take_one_in(8) ? 3 : 0; i < 3; i++)
            bytes[(*size)++] = i == 2;
        for (int length = 1 + take_below(40); length; length--)
            bytes[(*size)++] = (uint8_t)take_below(256);
    }
    return av_memdup(bytes, (size_t)*size);
}

static void take_times(yf_clock *clock, bool is_over)
{
    while (is_over ? clock->waiting_count : !clock_needs_more(clock, false)) {
        const double last = clock->taken ? clock->last.time : 0;
        yf_moment moment;
        REQUIRE(clock_take(clock, &moment, NULL) == YF_OK);
        REQUIRE(moment.duration > 0 && (clock->taken == 1 ? moment.time == 0 : moment.time > last));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum AVCodecID codecs[] = {
        AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_MPEG2VIDEO, AV_CODEC_ID_MPEG4,
        AV_CODEC_ID_VP8,  AV_CODEC_ID_VP9,  AV_CODEC_ID_AV1,        AV_CODEC_ID_FFV1};
    start_taking(data, size);
    AVCodecParameters codec = {.codec_id = codecs[take_below(FF_ARRAY_ELEMS(codecs))]};
    codec.extradata = take_units(&codec.extradata_size);
    yf_syntax *syntax;
    REQUIRE(syntax_open(&syntax, &codec, NULL) == YF_OK);
    yf_clock clock;
    clock_start(&clock, (AVRational){1, 1000}, 0.04, codec_reorders(codec.codec_id));
    for (int packets = take_below(40); packets; packets--) {
        AVPacket packet = {.flags = take_below(2)};
        packet.data = take_units(&packet.size);
        yf_facts facts;
        yf_parameters parameters = {0};
        REQUIRE(syntax_inspect(syntax, &packet, &facts, NULL) == YF_OK);
        REQUIRE(syntax_parameters(syntax, &parameters, NULL) == YF_OK);
        REQUIRE(!facts.is_disposable || (facts.has_picture && !facts.is_key));
        if (parameters.sets && take_one_in(4))
            REQUIRE(!syntax_learn(syntax, (yf_span){parameters.sets->data, parameters.sets->size},
                                  NULL));
        parameters_release(&parameters);
        size_t at;
        if (codec_inherits_sets(codec.codec_id) && syntax_has_plain_samples(syntax))
            REQUIRE(syntax_find_picture(syntax, (yf_span){packet.data, (size_t)packet.size}, &at) ==
                    (at < (size_t)packet.size));
        av_free(packet.data);

        const int64_t value = take_one_in(16) ? take_wild_int() : take_int(0, 250);
        const bool jumps = clock_jumps_at(&clock, value, facts.is_key);
        REQUIRE(clock_add(&clock, (yf_stamp){value, take_int(0, 50), jumps}, NULL) == YF_OK);
        take_times(&clock, false);
    }
    take_times(&clock, true);
    clock_close(&clock);
    syntax_close(&syntax);
    av_free(codec.extradata);
    return 0;
}
