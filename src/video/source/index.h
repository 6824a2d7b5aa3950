/* The record of a scan: each frame's time, where decoding can start for it, and the parameter sets
 * in force there. With it, the packets can be read again from any start, in the same roles. */
#ifndef YF_VIDEO_INDEX_H
#define YF_VIDEO_INDEX_H

#include "video/source/scan.h"

/* How far an index has to go: past this frame or past this time, whichever comes first. */
typedef struct yf_horizon {
    int64_t index;
    double time;
} yf_horizon;

typedef struct yf_start {
    int64_t serial, frame;
    yf_bookmark mark;
    yf_parameters parameters;
} yf_start;

typedef struct yf_index {
    yf_moment *moments;
    uint32_t *packets; /* for each, its role and above that a check of its bytes */
    yf_start *starts;
    int frame_count, packet_count, start_count;

    bool is_whole; /* it goes to the end of the track */
    yf_losses losses;
    int64_t frames_in_gaps;
    yf_offsets offsets;
} yf_index;

/* Opens the input anew and reads its packets, without decoding them. Free it after a failure too.
 */
yf_status index_build(yf_index *index, const yf_input *input, const atomic_bool *stop,
                      yf_horizon horizon, yf_error *error);
void index_free(yf_index *index);

/* The number of the last start from which decoding gives this frame. */
int index_start_for(const yf_index *index, int64_t frame);

/* Reads a demuxer's packets by an index. */
typedef struct yf_replay {
    const yf_index *index;
    yf_demuxer *demuxer;
    int64_t serial;  /* of the demuxer's next packet */
    bool has_sought; /* so that number rests on the container's seeking, and not on counting */
    int start;       /* the next one to come */
    AVPacket *found; /* by a seek, and not yet given */
} yf_replay;

yf_status replay_seek(yf_replay *replay, int start, yf_error *error);

/* As scan_next. It ends where the index does, and fails if a packet is not the one recorded. */
yf_status replay_next(yf_replay *replay, yf_packet *packet, yf_error *error);
void replay_close(yf_replay *replay);

#endif
