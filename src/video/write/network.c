#include "video/write/network.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/time.h>

/* In microseconds. A cancelled output still gets a moment to take its leave. */
enum { TIMEOUT = 10000000, TIMEOUT_WHEN_CANCELLED = 1000000, LONGEST_SLEEP = 20000 };
enum { RETRY_INTERVAL = 1000000, RETRY_LIMIT = 60000000 };

static int has_waited_too_long(void *opaque)
{
    yf_network *network = opaque;
    network->has_timed_out |= av_gettime_relative() - network->waiting_since >
                              (*network->is_cancelled ? TIMEOUT_WHEN_CANCELLED : TIMEOUT);
    return network->has_timed_out;
}

void network_expect_wait(yf_network *network) { network->waiting_since = av_gettime_relative(); }

yf_status network_open(yf_network *network, AVFormatContext *format, yf_file *file, const char *url,
                       bool is_live, yf_error *error)
{
    /* Plain TCP has one receiver, which sets the pace itself. */
    network->is_paced = !is_live && !av_stristart(url, "tcp:", NULL);
    format->interrupt_callback = (AVIOInterruptCB){has_waited_too_long, network};
    *file = (yf_file){av_strdup(url), .is_named = true};
    if (!file->name)
        return out_of_memory(error);
    network->has_timed_out = false;
    network_expect_wait(network);
    if (format->oformat->flags & AVFMT_NOFILE)
        return check_av(av_opt_set(format->priv_data, "rtsp_transport", "tcp", 0), "open it",
                        error);

    /* Receivers expect seven whole packets of MPEG-TS in a datagram. */
    AVDictionary *options = NULL;
    int result = av_dict_set(&options, "pkt_size", "1316", 0);
    if (result >= 0)
        result = avio_open2(&file->io, url, AVIO_FLAG_WRITE, &format->interrupt_callback, &options);
    av_dict_free(&options);
    return check_av(network_result(network, result), "connect to it", error);
}

bool network_gives_up(yf_network *network)
{
    const int64_t now = av_gettime_relative();
    network->retry_at = network->lost_at ? now + RETRY_INTERVAL : now;
    network->lost_at = network->lost_at ? network->lost_at : now;
    return now - network->lost_at > RETRY_LIMIT || *network->is_cancelled;
}

bool network_is_retry_due(const yf_network *network)
{
    return av_gettime_relative() >= network->retry_at;
}

void network_pace(yf_network *network, double time)
{
    if (!network->is_paced)
        return;
    if (!network->time_zero)
        network->time_zero = av_gettime_relative();
    for (double left; !*network->is_cancelled; av_usleep((unsigned)FFMIN(left, LONGEST_SLEEP))) {
        left = time * 1e6 - (double)(av_gettime_relative() - network->time_zero);
        if (left <= 0)
            break;
    }
}
