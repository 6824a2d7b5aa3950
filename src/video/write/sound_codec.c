#include "video/write/sound_codec.h"

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>

enum {
    AAC_LOW_COMPLEXITY = 2, /* an audio object type */
    AAC_BITS_A_CHANNEL = 96000,

    /* FFmpeg's numbers for profiles, whose names differ between its versions. */
    PROFILE_AAC_LOW = 1,
    PROFILE_AAC_HE = 4,
    PROFILE_AAC_HE_V2 = 28,
};

/* The index by which AAC names a sample rate, or -1. */
static int aac_rate_index(int rate)
{
    static const int rates[] = {96000, 88200, 64000, 48000, 44100, 32000, 24000,
                                22050, 16000, 12000, 11025, 8000,  7350};
    for (int i = 0; i < (int)FF_ARRAY_ELEMS(rates); i++)
        if (rates[i] == rate)
            return i;
    return -1;
}

bool has_adts_headers(const AVCodecParameters *sound)
{
    return sound->codec_id == AV_CODEC_ID_AAC && !sound->extradata_size;
}

/* The AudioSpecificConfig that says what the ADTS headers did, or 0. A muxer could take it from the
 * first packet, but by then a pipe has got the movie's header. HE-AAC is described by its core, of
 * half the rate and for version 2 of one channel. */
static int aac_config(const AVCodecParameters *sound)
{
    const bool is_he = sound->profile == PROFILE_AAC_HE || sound->profile == PROFILE_AAC_HE_V2;
    const int rate = aac_rate_index(sound->sample_rate >> is_he);
    const int channels = sound->profile == PROFILE_AAC_HE_V2 ? 1 : sound->ch_layout.nb_channels;
    if ((!is_he && sound->profile != PROFILE_AAC_LOW) || rate < 0 || channels == 7 || channels > 8)
        return 0;
    return AAC_LOW_COMPLEXITY << 11 | rate << 7 | FFMIN(channels, 7) << 3;
}

int describe_copy(AVCodecParameters *copy, const AVCodecParameters *source)
{
    const int result = avcodec_parameters_copy(copy, source);
    copy->codec_tag = 0;
    if (result < 0 || !has_adts_headers(source) || !aac_config(source))
        return result;
    av_free(copy->extradata);
    copy->extradata = av_mallocz(2 + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!copy->extradata)
        return AVERROR(ENOMEM);
    copy->extradata_size = 2;
    AV_WB16(copy->extradata, aac_config(source));
    return 0;
}

void describe_aac(AVCodecParameters *aac, const AVCodecParameters *source)
{
    const int channels = source->ch_layout.nb_channels;
    aac->codec_id = AV_CODEC_ID_AAC;
    aac->sample_rate = aac_rate_index(source->sample_rate) < 0 ? 48000 : source->sample_rate;
    aac->bit_rate = (int64_t)AAC_BITS_A_CHANNEL * channels;
    av_channel_layout_uninit(&aac->ch_layout);
    av_channel_layout_default(&aac->ch_layout, channels);
}

/* Muxers have more conditions than they can be asked about, and to fail one would cost the video
 * too. So a header is written for this sound alone, and thrown away. */
static bool takes_header(const AVOutputFormat *container, const AVCodecParameters *sound)
{
    AVFormatContext *muxer = NULL;
    if (avformat_alloc_output_context2(&muxer, container, NULL, NULL) < 0)
        return false;
    muxer->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    AVDictionary *options = NULL;
    AVStream *stream = avformat_new_stream(muxer, NULL);
    const bool is_taken = stream && avcodec_parameters_copy(stream->codecpar, sound) >= 0 &&
                          avio_open_dyn_buf(&muxer->pb) >= 0 &&
                          av_dict_set(&options, "movflags", "frag_custom+delay_moov", 0) >= 0 &&
                          avformat_write_header(muxer, &options) >= 0;
    uint8_t *header = NULL;
    avio_close_dyn_buf(muxer->pb, &header);
    av_free(header);
    av_dict_free(&options);
    avformat_free_context(muxer);
    return is_taken;
}

bool container_holds(const AVOutputFormat *container, const char *codecs,
                     const AVCodecParameters *sound)
{
    if (has_adts_headers(sound) || sound->codec_id == AV_CODEC_ID_AAC_LATM ||
        (codecs && !av_match_name(avcodec_get_name(sound->codec_id), codecs)))
        return false;
    return container->flags & AVFMT_NOFILE || takes_header(container, sound);
}

static bool begin_alike(const AVCodecParameters *a, const AVCodecParameters *b, int bytes)
{
    return a->extradata_size >= bytes && b->extradata_size >= bytes &&
           (!bytes || !memcmp(a->extradata, b->extradata, (size_t)bytes));
}

/* Some codecs' headers also hold what decoding does not depend on, such as a length. */
bool can_follow(const AVCodecParameters *track, const AVCodecParameters *next)
{
    if (track->codec_id != next->codec_id || track->sample_rate != next->sample_rate ||
        track->ch_layout.nb_channels != next->ch_layout.nb_channels)
        return false;
    if (track->codec_id == AV_CODEC_ID_OPUS && track->ch_layout.nb_channels <= 2)
        return true;
    if (track->codec_id == AV_CODEC_ID_FLAC) /* the least and the largest block */
        return begin_alike(track, next, 4) &&
               track->bits_per_raw_sample == next->bits_per_raw_sample;
    const bool has_standard_layout = track->extradata_size >= 2 && track->extradata[1] & 0x78;
    if (track->codec_id == AV_CODEC_ID_AAC && track->profile == next->profile &&
        has_standard_layout)
        return begin_alike(track, next, 2);
    return begin_alike(track, next, FFMAX(track->extradata_size, next->extradata_size));
}

bool is_same_kind(const AVCodecParameters *first, const AVCodecParameters *next)
{
    AVCodecParameters *a = avcodec_parameters_alloc(), *b = avcodec_parameters_alloc();
    const bool is_same =
        a && b && describe_copy(a, first) >= 0 && describe_copy(b, next) >= 0 && can_follow(a, b);
    avcodec_parameters_free(&a);
    avcodec_parameters_free(&b);
    return is_same;
}

/* FFmpeg has no count for ALAC, and Matroska states none. Its header has the usual number, and a
 * packet with another sets its 20th bit and gives that after its 23rd. */
int samples_of_packet(AVCodecParameters *sound, const AVPacket *packet)
{
    if (sound->codec_id != AV_CODEC_ID_ALAC || sound->extradata_size < 16 || packet->size < 7)
        return av_get_audio_frame_duration2(sound, packet->size);
    const uint32_t usual = AV_RB32(sound->extradata + 12);
    const uint32_t own = packet->data[2] & 0x10 ? (uint32_t)(AV_RB64(packet->data) >> 9) : usual;
    return (int)FFMIN3(own, usual, INT_MAX);
}
