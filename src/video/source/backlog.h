/* The packets of a stream that have arrived and wait for its decoder. A live stream's are dropped
 * only up to one at which decoding can start, so no frame lacks its references. */
#ifndef YF_VIDEO_BACKLOG_H
#define YF_VIDEO_BACKLOG_H

#include "video/source/arrival.h"
#include "video/source/syntax/syntax.h"

typedef struct yf_parcel {
    AVPacket *packet;
    bool is_sound;

    /* The rest is of video. */
    bool follows_hole;
    yf_facts facts;
    yf_parameters parameters; /* where decoding can start */
    yf_arrival arrival;

    struct yf_parcel *next; /* in the backlog */
} yf_parcel;

void parcel_release(yf_parcel *parcel);
bool parcel_is_start(const yf_parcel *parcel);

typedef struct yf_backlog {
    yf_parcel *oldest, *newest;
    size_t bytes;
    bool has_begun;      /* a parcel has been kept, so those that are dropped now count */
    bool awaits_start;   /* nothing is kept until one comes */
    bool has_gap;        /* before the first parcel */
    bool hides_lead;     /* the pictures that lead the last start refer to some that were dropped */
    int64_t dropped;     /* frames */
    double nominal_rate; /* for the arrivals that came before one was measured */
} yf_backlog;

/* A live stream is joined anywhere, so its first packets are of no use. */
void backlog_start(yf_backlog *backlog, bool is_live);

/* Takes the parcel over. */
yf_status backlog_add(yf_backlog *backlog, yf_parcel *parcel, yf_error *error);

/* Drops the oldest parcels until no more than `bytes` are left. */
void backlog_trim(yf_backlog *backlog, size_t bytes);

/* Drops everything if a frame has waited since before `time`. */
void backlog_expire(yf_backlog *backlog, double time);

/* Gives the oldest, whose packet then carries its arrival; it has none if the backlog is empty.
 * Release it after a failure too. */
yf_status backlog_take(yf_backlog *backlog, yf_parcel *parcel, yf_error *error);

#endif
