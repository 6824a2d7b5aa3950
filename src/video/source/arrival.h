/* What is known of a live stream's packet as it comes in. It travels with the packet. */
#ifndef YF_VIDEO_ARRIVAL_H
#define YF_VIDEO_ARRIVAL_H

#include <stdbool.h>
#include <string.h>

#include <libavcodec/packet.h>

typedef struct yf_arrival {
    bool is_live;         /* if not, the rest is zero */
    bool prefers_all;     /* its frames come in bursts, so by default none should be dropped */
    bool follows_drop;    /* the packets before it were left out on purpose */
    bool has_sender_time; /* as in yf_frame */
    double wall_time;
    double at;       /* on the clock of now() */
    double rate;     /* at which frames have lately arrived */
    int64_t dropped; /* frames of this connection that were left out before it */
} yf_arrival;

static inline yf_arrival packet_arrival(const AVPacket *packet)
{
    yf_arrival arrival = {0};
    if (packet->opaque_ref && packet->opaque_ref->size == sizeof arrival)
        memcpy(&arrival, packet->opaque_ref->data, sizeof arrival);
    return arrival;
}

/* False if there is no memory. */
static inline bool packet_set_arrival(AVPacket *packet, const yf_arrival *arrival)
{
    packet->opaque_ref = av_buffer_alloc(sizeof *arrival);
    if (packet->opaque_ref)
        memcpy(packet->opaque_ref->data, arrival, sizeof *arrival);
    return packet->opaque_ref;
}

#endif
