/* The part of a scan that reads packets before their turn, and finds their facts and stamps. */
#ifndef YF_VIDEO_LOOKAHEAD_H
#define YF_VIDEO_LOOKAHEAD_H

#include "video/source/scan.h"

enum {
    LONGEST_LEAD = 64, /* how far to look for the end of a start's leading packets */
    BLANK = 16,        /* so many equal bytes at a packet's end or start are taken for a blank */
};

/* A packet that has been read, and has no role yet. */
typedef struct yf_inspected {
    yf_packet packet;
    yf_facts facts;
    int64_t stamp;
    bool follows_hole;
} yf_inspected;

/* A scan that was resumed is of no container that needs special care. */
static inline bool scan_is_in(const yf_scan *scan, const char *containers)
{
    return scan->demuxer && demux_is(scan->demuxer, containers);
}

static inline bool shows_loss(const yf_inspected *each)
{
    return each->follows_hole || each->facts.is_broken || each->facts.follows_loss;
}

/* Whether it is meant to give a frame. An edit list hides some. */
static inline bool is_wanted(const yf_inspected *each)
{
    return (each->facts.is_shown || each->facts.is_broken) &&
           !(each->packet.data->flags & AV_PKT_FLAG_DISCARD);
}

/* Lends the n-th packet that has no role yet, which has no data past the end. */
yf_status look_ahead(yf_scan *scan, size_t n, yf_inspected *found, yf_error *error);

/* Gives the time at which the n-th packet is shown, as far as the container tells. */
yf_status find_stamp(yf_scan *scan, size_t n, int64_t *stamp, yf_error *error);

/* Takes from the next packet a stamp that belongs to the one after it. */
yf_status drop_early_stamp(yf_scan *scan, yf_inspected *next, yf_error *error);

/* Sets scan->rate: the container's, or else the one that the first stamps show. */
yf_status find_rate(yf_scan *scan, yf_error *error);

#endif
