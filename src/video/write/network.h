/* What an output to a URL needs: a limit on each wait for the other side, and a live pace. */
#ifndef YF_VIDEO_NETWORK_H
#define YF_VIDEO_NETWORK_H

#include <stdatomic.h>

#include <libavformat/avformat.h>

#include "video/write/file.h"

/* It must not move. Times are in microseconds. */
typedef struct yf_network {
    const atomic_bool *is_cancelled;
    bool is_paced, has_timed_out;
    int64_t waiting_since, time_zero;
    int64_t lost_at, retry_at; /* 0 unless a live stream's connection is lost */
} yf_network;

/* Prepares `format` to be sent to `url`, and connects `file` if its muxer does not connect by
 * itself. `is_live` frames come at their own pace. Close the file after a failure too. */
yf_status network_open(yf_network *network, AVFormatContext *format, yf_file *file, const char *url,
                       bool is_live, yf_error *error);

/* Restarts the limit. Call it before anything that may send. */
void network_expect_wait(yf_network *network);

/* `result`, unless that is a failure that the limit has caused. Muxers report those as anything. */
static inline int network_result(const yf_network *network, int result)
{
    return result < 0 && network->has_timed_out ? AVERROR(ETIMEDOUT) : result;
}

/* Notes that a live stream has no connection, and whether it has had none for too long. */
bool network_gives_up(yf_network *network);

bool network_is_retry_due(const yf_network *network);

/* Waits until a frame at `time` is due. Without that a file would be sent in a burst, of which a
 * receiver keeps little. */
void network_pace(yf_network *network, double time);

#endif
