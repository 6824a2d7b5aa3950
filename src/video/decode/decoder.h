/* Turns packets into frames: with NVDEC where it can, and past damage. */
#ifndef YF_VIDEO_DECODER_H
#define YF_VIDEO_DECODER_H

#include <libavcodec/avcodec.h>

#include "video/source/demux.h"

typedef struct yf_decoder_options {
    AVBufferRef *device; /* borrowed; NULL for software */
    int surfaces;        /* how many of NVDEC's the caller would like to hold at once */
    int threads;         /* 0: FFmpeg's choice */
} yf_decoder_options;

/* FFmpeg keeps its address, so it must not move while it is open. */
typedef struct yf_frame_decoder {
    yf_demuxer *demuxer;
    yf_decoder_options options;
    AVCodecContext *codec;
    AVPacket *packet;
    bool has_packet; /* that is yet to be sent */
    bool is_draining, has_decoded;
    bool is_refused; /* by NVDEC, before any frame */

    int spare_surfaces;   /* how many the caller may hold at once */
    int64_t lost;         /* packets that gave no frame */
    int64_t torn;         /* packets that the demuxer found incomplete */
    atomic_int overheard; /* frames that the log says were concealed */
    int last_error;
    yf_error failure; /* of the demuxer */
} yf_frame_decoder;

/* Close it after a failure too. */
yf_status decoder_open(yf_frame_decoder *decoder, yf_demuxer *demuxer,
                       const yf_decoder_options *options, yf_error *error);
void decoder_close(yf_frame_decoder *decoder);

/* Leaves `frame` without data at the end. */
yf_status decoder_next(yf_frame_decoder *decoder, AVFrame *frame, yf_error *error);

/* Starts again from `key`, or for NULL from the start. */
yf_status decoder_seek(yf_frame_decoder *decoder, const yf_keyframe *key, yf_error *error);

/* Takes a line of the log from any codec in the process, on any thread. */
void decoder_overhear(const AVCodecContext *codec, const char *format);

#endif
