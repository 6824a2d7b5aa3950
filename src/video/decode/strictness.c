#include "video/decode/strictness.h"

#include "video/source/syntax/codecs.h"

enum { LAST_SLICE = 0xaf, EXTENSION = 0xb5 };
enum { OF_SEQUENCE = 1, OF_PICTURE = 8, FRAME_PICTURE = 3 };

static bool is_slice(uint8_t code) { return code && code <= LAST_SLICE; }

/* The decoder finds errors by counting the macroblocks of a frame. It miscounts in a field, and
 * where an interlaced sequence has a hidden last row of them, which encoders often leave out. */
static bool is_countable(yf_strictness *strictness, int height, const AVPacket *packet)
{
    bool is_frame = true;
    for (yf_span next = after_start_code((yf_span){packet->data, (size_t)packet->size});
         next.size > 3 && !is_slice(next.data[0]); next = after_start_code(next)) {
        const int extension = next.data[0] == EXTENSION ? next.data[1] >> 4 : 0;
        if (extension == OF_SEQUENCE)
            strictness->is_progressive = next.data[2] & 8;
        if (extension == OF_PICTURE)
            is_frame = (next.data[3] & 3) == FRAME_PICTURE;
    }
    return is_frame && (strictness->is_progressive || FFALIGN(height, 16) % 32 == 0);
}

void choose_strictness(yf_strictness *strictness, AVCodecContext *codec, const AVPacket *packet)
{
    const bool is_mpeg1 = codec->codec_id == AV_CODEC_ID_MPEG1VIDEO;
    if (!is_mpeg1 && codec->codec_id != AV_CODEC_ID_MPEG2VIDEO)
        return;
    strictness->is_progressive |= is_mpeg1;
    strictness->is_on = is_countable(strictness, codec->height, packet);
    codec->err_recognition = strictness->is_on ? AV_EF_EXPLODE : 0;
    codec->error_concealment = strictness->is_on ? FF_EC_DEBLOCK : 0; /* or it does not count */
}
