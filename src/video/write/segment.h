/* One file of a movie, or its one connection, with the muxer of FFmpeg's that writes it. */
#ifndef YF_VIDEO_SEGMENT_H
#define YF_VIDEO_SEGMENT_H

#include <libavformat/avformat.h>

#include "video/write/hdr.h"
#include "video/write/kind.h"
#include "video/write/staging.h"

/* What all segments of a movie share. */
typedef struct yf_movie_plan {
    const yf_output_kind *kind;
    yf_staging *staging;
    AVFormatContext *tracks; /* only describes them, and is never written; the video is first */
    const yf_mastering *mastering;
    double segment_seconds; /* 0 if it is not cut */
} yf_movie_plan;

typedef struct yf_segment {
    const yf_movie_plan *movie;
    AVFormatContext *format;
    yf_file own_file, *file; /* the only segment of a movie has the staging's main file */
    int64_t start, end;      /* of its frames, in the video's time base; equal until it has one */

    /* For noticing that packets are stuck in the muxer. */
    int64_t packets, drained_packets, progress;
    int quiet_ticks;

    struct yf_segment *next;
} yf_segment;

enum { SEGMENT_TICK_MILLISECONDS = 250 };

/* Has no file yet. NULL if there is no memory. */
yf_segment *segment_new(const yf_movie_plan *movie, int64_t start);

/* The functions below return an FFmpeg result. This one needs the file. */
int segment_write_header(yf_segment *segment);

/* Takes over a packet that has the times of the movie's track. */
int segment_write(yf_segment *segment, AVPacket *packet);

/* Writes all that the muxer holds, so that the file is playable up to here. Success is 0. */
int segment_drain(yf_segment *segment);

/* To be called at each tick of a recording. Drains it if nothing has come out for a while, as when
 * frames are far apart or have stopped. */
int segment_tick(yf_segment *segment);

void segment_free(yf_segment *segment);

#endif
