/* The arithmetic of a yf_selection. */
#ifndef YF_VIDEO_SELECTION_H
#define YF_VIDEO_SELECTION_H

#include "video/decode/track.h"

yf_status selection_check(const yf_selection *selection, yf_error *error);

/* Whether it cannot be decided frame by frame, in one pass. */
bool selection_needs_timeline(const yf_selection *selection);

/* Whether it leaves out runs of frames that may be long enough to seek over. */
bool selection_has_gaps(const yf_selection *selection, AVRational rate);

yf_horizon selection_horizon(const yf_selection *selection);

/* The rate of the selected frames, and about how many of `frames` they are. */
AVRational selection_rate(const yf_selection *selection, AVRational rate);
int64_t selection_estimate(const yf_selection *selection, int64_t frames, AVRational rate);

/* The indices to return, in their order. */
typedef struct yf_playlist {
    int64_t *indices; /* for av_free */
    int64_t count;
} yf_playlist;

yf_status selection_resolve(const yf_selection *selection, const yf_timeline *timeline,
                            yf_playlist *playlist, yf_error *error);

/* Decides as the frames come, for a selection that needs no timeline. Start it from zero. */
typedef struct yf_picker {
    int64_t listed;  /* entries of the list that have come */
    double interval; /* of `rate`, that the last frame taken lay in; counted from 1 */
} yf_picker;

/* How many times to return this frame. */
int64_t picker_take(yf_picker *picker, const yf_selection *selection, int64_t index, double time);

/* Whether no frame after this one can be selected. */
bool selection_ends_at(const yf_selection *selection, int64_t index, double time);

/* Fails if the list names a frame beyond the input's `count`. */
yf_status picker_finish(const yf_picker *picker, const yf_selection *selection, int64_t count,
                        yf_error *error);

#endif
