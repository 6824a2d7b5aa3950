/* The outputs that FFmpeg encodes: pictures, Y4M and movies. */
#ifndef YF_VIDEO_ENCODER_H
#define YF_VIDEO_ENCODER_H

#include <libavformat/avformat.h>

#include "video/write/hdr.h"
#include "video/write/kind.h"
#include "video/write/staging.h"

typedef struct yf_encoder {
    const yf_output_kind *kind;
    yf_staging *staging;
    yf_context *cpu; /* brings each frame into one of the codec's */
    yf_job repack;
    yf_mastering mastering;
    AVCodecContext *codec;
    AVFormatContext *muxer; /* NULL for pictures */
    AVFrame *frame;
    AVPacket *packet;

    bool has_header;
    int64_t frames, packets;
    int64_t period; /* of one frame at the output's rate, in the codec's time base */
    int64_t last_pts, last_duration;
    double time_zero; /* the caller's time that is 0 in the file */
} yf_encoder;

/* Opens no file yet. Close it after a failure too. */
yf_status encoder_open(yf_encoder *encoder, const yf_output_kind *kind, const yf_output *output,
                       const yf_image *image, yf_error *error);

/* Attaches the file that `staging` has open. A muxer can get more tracks until its header is
 * written, which must be before the first frame. */
yf_status encoder_start(yf_encoder *encoder, yf_staging *staging, yf_error *error);
yf_status encoder_write_header(yf_encoder *encoder, yf_error *error);

/* In seconds. A `duration` of 0 is a frame at the output's rate. */
yf_status encoder_write(yf_encoder *encoder, const yf_image *image, double time, double duration,
                        yf_error *error);
yf_status encoder_finish(yf_encoder *encoder, yf_error *error);
void encoder_close(yf_encoder *encoder);

#endif
