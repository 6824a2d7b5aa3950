/* Opens an input, and reads the packets of its video. */
#ifndef YF_VIDEO_DEMUX_H
#define YF_VIDEO_DEMUX_H

#include <stdatomic.h>

#include <libavformat/avformat.h>

#include "video/common.h"

/* FFmpeg keeps its address, so it must not move while it is open. */
typedef struct yf_demuxer {
    const yf_input *input;
    const atomic_bool *stop; /* ends any wait for data */

    AVIOContext *io;         /* of a pipe or of raw frames; FFmpeg opens the others itself */
    AVIOContext *avif;       /* see avif.h */
    AVFormatContext *format; /* NULL for raw frames */
    AVStream *stream;
    int pipe; /* the descriptor behind `io`, if is_pipe */
    bool is_pipe, can_reread;

    int64_t waiting_since; /* in microseconds */
    bool timed_out;

    bool has_jumped; /* so `packets` is not their number from the start */
    int64_t packets;
    int64_t end;  /* the latest time that a packet covers */
    int64_t lost; /* frames that the container promised and did not give */
} yf_demuxer;

/* Identifies a packet at which decoding can start. */
typedef struct yf_keyframe {
    int64_t index; /* of its frame */
    int64_t pts, dts;
    int size;
} yf_keyframe;

/* Whether the input is a pipe or a stream, which can stall. */
bool input_is_live(const char *name);

/* Close it after a failure too. */
yf_status demux_open(yf_demuxer *demuxer, const yf_input *input, const atomic_bool *stop,
                     yf_error *error);
void demux_close(yf_demuxer *demuxer);

/* Leaves `packet` without data at the end. */
yf_status demux_read(yf_demuxer *demuxer, AVPacket *packet, yf_error *error);

/* For raw frames. `*got` is less than `size` only at the end. */
yf_status demux_read_bytes(yf_demuxer *demuxer, uint8_t *data, int size, int *got, yf_error *error);

yf_status demux_rewind(yf_demuxer *demuxer, yf_error *error);

/* Goes to `key`, and reads it into `packet`. */
yf_status demux_seek(yf_demuxer *demuxer, const yf_keyframe *key, AVPacket *packet,
                     yf_error *error);

/* Frames a second, or 0/1 if unknown. */
AVRational demux_rate(const yf_demuxer *demuxer);

/* In seconds, or 0 if unknown. */
double demux_duration(const yf_demuxer *demuxer);

/* Takes a line of the log from any demuxer in the process, on that demuxer's thread. */
void demux_overhear(const AVFormatContext *format, int level);

#endif
