/* The time of every frame of an input, and the frames that can be sought. */
#ifndef YF_VIDEO_TIMELINE_H
#define YF_VIDEO_TIMELINE_H

#include "video/decode/track.h"

typedef struct yf_timeline {
    double *times;
    int64_t count; /* 0: there is no timeline */
    yf_keyframe *keys;
    int64_t key_count;
    bool is_predicted; /* from packets, so a decoder may yet disagree */
    bool is_all_keys;  /* without `keys`, as raw frames are */
} yf_timeline;

/* How far a timeline has to go: past this index or past this time, whichever comes first. */
typedef struct yf_horizon {
    int64_t index;
    double time;
} yf_horizon;

/* Reads the packets without decoding them, and leaves the track where it is. Gives no timeline
 * unless all signs are that each packet is one frame, with a timestamp of its own. */
yf_status timeline_predict(yf_timeline *timeline, const yf_track *track, yf_horizon horizon,
                           yf_error *error);

/* Decodes from the start instead, which is slow and certain. The result has no keys. */
yf_status timeline_decode(yf_timeline *timeline, yf_track *track, yf_horizon horizon,
                          yf_error *error);

void timeline_free(yf_timeline *timeline);

/* Moves the track to a frame, by seeking if that saves work. Clears `*agrees` if the frames on
 * the way are not the timeline's, and then the track's index means nothing. */
yf_status timeline_go_to(const yf_timeline *timeline, yf_track *track, int64_t index, bool *agrees,
                         yf_error *error);

#endif
