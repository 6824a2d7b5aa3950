/* The outputs that FFmpeg encodes: pictures, Y4M and movies. */
#ifndef YF_VIDEO_ENCODER_H
#define YF_VIDEO_ENCODER_H

#include "video/write/hdr.h"
#include "video/write/kind.h"

/* Set the first four fields. */
typedef struct yf_encoder {
    const yf_output_kind *kind;
    yf_status (*sink)(void *user, AVPacket *packet, yf_error *error);
    void *user;
    bool is_prompt; /* holds no frame back, at some cost in size */

    yf_context *cpu; /* brings each frame into one of the codec's */
    yf_job repack;
    yf_mastering mastering;
    AVCodecContext *codec;
    AVFrame *frame;
    AVPacket *packet;

    int64_t frames;
    int64_t period; /* of one frame at the output's rate, in the codec's time base */
    int64_t last_pts, last_duration;
    double time_zero; /* the caller's time that is 0 in the file */
} yf_encoder;

typedef struct yf_cue {
    int64_t pts;
    double duration; /* in seconds; 0 is a frame at the output's rate */
    bool is_key;     /* it must become a key frame, which no later one refers past */
} yf_cue;

/* Close it after a failure too. */
yf_status encoder_open(yf_encoder *encoder, const yf_output *output, const yf_image *image,
                       yf_error *error);

/* The timestamp for the next frame, whose time is in seconds from any origin. */
int64_t encoder_stamp(yf_encoder *encoder, double time);

yf_status encoder_write(yf_encoder *encoder, const yf_image *image, yf_cue cue, yf_error *error);
yf_status encoder_finish(yf_encoder *encoder, yf_error *error);
void encoder_close(yf_encoder *encoder);

#endif
