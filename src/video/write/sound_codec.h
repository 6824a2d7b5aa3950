/* Which coded sound a movie can hold, and which can go on in the same track. */
#ifndef YF_VIDEO_SOUND_CODEC_H
#define YF_VIDEO_SOUND_CODEC_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "video/common.h"

/* Whether each packet begins with an ADTS header, as AAC in MPEG-TS does. Movies have none. */
bool has_adts_headers(const AVCodecParameters *sound);

/* Describes the packets of `source` as a movie holds them. Returns an FFmpeg result. */
int describe_copy(AVCodecParameters *copy, const AVCodecParameters *source);

/* Describes the AAC that is nearest to `source`, for an encoder to complete. */
void describe_aac(AVCodecParameters *aac, const AVCodecParameters *source);

/* `codecs` narrows what its muxer takes to a list of FFmpeg's names, unless it is NULL. */
bool container_holds(const AVOutputFormat *container, const char *codecs,
                     const AVCodecParameters *sound);

/* Whether a decoder that was set up for `track` can decode the packets of `next`. */
bool can_follow(const AVCodecParameters *track, const AVCodecParameters *next);

/* The same for two sources, once they are described as a movie holds them. */
bool is_same_kind(const AVCodecParameters *first, const AVCodecParameters *next);

/* The samples in a packet by its codec's own count, or 0 where that takes decoding it. */
int samples_of_packet(AVCodecParameters *sound, const AVPacket *packet);

/* Whether packets last as long after a join as their timestamps say. Those of Vorbis do not, since
 * each depends on the one before it. */
static inline bool joins_exactly(const AVCodecParameters *sound)
{
    return sound->codec_id != AV_CODEC_ID_VORBIS;
}

#endif
