/* libavcodec, with NVDEC where it can: packets go in with numbers, and frames come out with them.
 */
#ifndef YF_VIDEO_DECODER_H
#define YF_VIDEO_DECODER_H

#include <libavformat/avformat.h>

#include "video/decode/canvas.h"
#include "video/decode/gpu.h"
#include "video/source/scan.h"

typedef struct yf_decoder_options {
    yf_driver *gpu; /* NULL for software */
    void *stream;   /* of gpu_create_stream, on which NVDEC's frames become complete */
    int surfaces;   /* how many of NVDEC's the caller would like to hold at once */
    int threads;    /* 0: FFmpeg's choice */
} yf_decoder_options;

/* FFmpeg keeps its address, so it must not move while it is open. */
typedef struct yf_frame_decoder {
    AVCodecParameters *parameters;
    yf_decoder_options options;
    bool has_alpha; /* beside the packets, as in WebM */

    AVCodecContext *codec;
    AVPacket *packet;
    AVBufferRef *device;
    bool is_careful, has_decoded, has_new_extradata;
    bool is_refused;    /* by NVDEC, before any frame; the next restart is in software */
    int spare_surfaces; /* how many the caller may hold at once */

    /* Whether decoder_judge can tell anything. If not, only errors and missing frames show damage.
     */
    bool can_judge;
    yf_canvases canvases;
} yf_frame_decoder;

/* Close it after a failure too. */
yf_status decoder_open(yf_frame_decoder *decoder, const AVStream *stream,
                       const yf_decoder_options *options, yf_error *error);
void decoder_close(yf_frame_decoder *decoder);

/* Forgets all pictures, to begin again at a start. A careful decoder is a new one in software with
 * one thread, which conceals damage, and in the same way every time. The other kind is fast. */
yf_status decoder_restart(yf_frame_decoder *decoder, const yf_packet *start, bool is_careful,
                          yf_error *error);

/* Says that nothing is decoded until the next restart, so that others may have the hardware. */
void decoder_rest(yf_frame_decoder *decoder);

/* These two return what libavcodec's own do. The first packet after a restart is sent with
 * `is_first`, and NULL drains. A frame has its packet's `number` as its pts. That of a packet
 * with `is_unwanted` has a buf[0], but need not have pixels. */
int decoder_send(yf_frame_decoder *decoder, const yf_packet *packet, int64_t number, bool is_first);
int decoder_receive(yf_frame_decoder *decoder, AVFrame *frame);

bool decoder_is_hardware(const yf_frame_decoder *decoder);

/* What became of a packet that the decoder has finished, until decoder_forget. */
yf_verdict decoder_judge(yf_frame_decoder *decoder, int64_t number);
void decoder_forget(yf_frame_decoder *decoder, int64_t number);

#endif
