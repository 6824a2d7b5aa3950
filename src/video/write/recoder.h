/* Sound that cannot be copied into a track: decoded, resampled and encoded as that track is. It
 * also makes the track's silence. Positions and durations count the track's samples. */
#ifndef YF_VIDEO_RECODER_H
#define YF_VIDEO_RECODER_H

#include <libavcodec/avcodec.h>
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>

#include "video/common.h"

/* Takes an encoded packet. Like the functions below, it returns an FFmpeg result. */
typedef int yf_packet_sink(void *user, AVPacket *packet);

typedef struct yf_recoder {
    yf_packet_sink *sink;
    void *user;
    double longest_silence;            /* in seconds; a longer one is left as a gap */
    AVCodecContext *encoder, *decoder; /* either may be NULL */
    SwrContext *resampler;
    AVAudioFifo *queue; /* samples that do not fill one of the encoder's frames yet */
    AVFrame *decoded, *resampled, *whole;
    AVPacket *packet;
    int64_t next;    /* the position after the last sample in the queue */
    bool is_in_step; /* the decoder has given a sample, so the next ones follow on */
} yf_recoder;

/* Opens an encoder of the codec, rate, channels and bit rate of `track`, at position 0. The first
 * three fields must be set, and the rest zero. Close it after a failure too. */
int recoder_open(yf_recoder *recoder, const AVCodecParameters *track);

/* Starts on packets of another source, whose timestamps are positions. */
int recoder_set_source(yf_recoder *recoder, const AVCodecParameters *source);

/* Encodes what lies in [start, end) of a packet, after silence if that leaves a gap. NULL ends the
 * source. A packet that cannot be decoded becomes such a gap. */
int recoder_add(yf_recoder *recoder, const AVPacket *packet, int64_t start, int64_t end);

int recoder_add_silence(yf_recoder *recoder, int64_t until);

/* Gives the sink the rest, filled to a whole packet with silence. Then it can only be closed. */
int recoder_drain(yf_recoder *recoder);

/* It can then be opened again. */
void recoder_close(yf_recoder *recoder);

#endif
