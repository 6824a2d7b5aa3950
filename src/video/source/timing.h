/* What the timestamps of a live stream's packets tell: when each frame was taken, how many come in
 * a second, and how far they are reordered. */
#ifndef YF_VIDEO_TIMING_H
#define YF_VIDEO_TIMING_H

#include <libavformat/avformat.h>

#include "video/source/arrival.h"

enum { TIMING_SAMPLES = 16 };

typedef struct yf_timing {
    const AVFormatContext *format;
    const AVStream *stream;
    bool parser_lags; /* a packet comes out only when the next one begins to arrive */
    double last_at;   /* when the last packet came out */

    int64_t stamps[TIMING_SAMPLES]; /* the latest */
    int64_t stamp_count, duration;
    int reordering;

    /* RTCP's reports say what the sender's clock showed at a timestamp. */
    bool has_report, report_lags;
    int64_t early_report; /* that came with the last packet, for this one */
    double sender_offset; /* to add to a timestamp's seconds, if it is not NaN */

    double counted_since, rate;
    int counted;
} yf_timing;

void timing_start(yf_timing *timing, const AVFormatContext *format, const AVStream *stream);

/* Takes each packet of video as it comes out of the demuxer. */
yf_arrival timing_note(yf_timing *timing, const AVPacket *packet, bool is_frame);

/* The rate that is `claimed` (or 0/1), unless the timestamps show another. 0/1 if it is unknown. */
AVRational timing_rate(const yf_timing *timing, AVRational claimed);

/* Whether more packets are unlikely to change that rate, or to show reordering. */
bool timing_is_settled(const yf_timing *timing, AVRational claimed);

/* FFmpeg's parser loses the timestamp of RTP's first packet. This puts it just before those that
 * were noted, among which must be the next frame's. */
void timing_stamp_first(const yf_timing *timing, AVRational rate, AVPacket *packet,
                        yf_arrival *arrival);

#endif
