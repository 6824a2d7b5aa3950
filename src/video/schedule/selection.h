/* The arithmetic of a yf_selection. */
#ifndef YF_VIDEO_SELECTION_H
#define YF_VIDEO_SELECTION_H

#include "video/index/index.h"

/* Matroska rounds times to milliseconds, so a frame this early still counts as on time. */
static const double time_slack = 0.000501;

/* The times of the frames, up to a horizon. */
typedef struct yf_timeline {
    const double *stamps;
    double origin; /* which is to be taken from each of them */
    int64_t count;
    bool is_whole;
} yf_timeline;

static inline double timeline_time(const yf_timeline *timeline, int64_t index)
{
    return timeline->stamps[index] - timeline->origin;
}

/* Turns an index that may count from the end into one that does not, and fails if there is no such
 * frame. */
yf_status timeline_place(const yf_timeline *timeline, int64_t named, bool repeats_last,
                         int64_t *index, yf_error *error);

/* How many of the indices that a selection counts belong to each frame. */
static inline int selection_parts(const yf_selection *selection)
{
    return selection->both_fields ? 2 : 1;
}

yf_status selection_check(const yf_selection *selection, yf_error *error);

/* Whether it cannot be decided frame by frame, in one pass. */
bool selection_needs_timeline(const yf_selection *selection);

/* Whether it leaves out runs of frames that may be long enough to seek over. */
bool selection_has_gaps(const yf_selection *selection, AVRational rate);

/* How far a timeline must reach, in frames. */
yf_horizon selection_horizon(const yf_selection *selection);

/* The rate of the selected frames, and about how many of `frames` they are. The arguments are those
 * of the input, and count whole frames. */
AVRational selection_rate(const yf_selection *selection, AVRational rate);
int64_t selection_estimate(const yf_selection *selection, int64_t frames, AVRational rate);

/* The indices to return, in their order. */
typedef struct yf_playlist {
    int64_t *indices; /* for av_free */
    int64_t count;
} yf_playlist;

/* Only the frames in `eligible`, which rise, are taken; or any, if it is NULL. */
yf_status selection_resolve(const yf_selection *selection, const yf_timeline *timeline,
                            const yf_playlist *eligible, yf_playlist *playlist, yf_error *error);

/* Decides as the frames come, for a selection that needs no timeline. Start it from zero. */
typedef struct yf_picker {
    int64_t listed;  /* entries of the list that have come */
    double interval; /* of `rate`, that the last frame taken lay in; counted from 1 */
} yf_picker;

/* How many times to return this frame. It is to be shown those that are not eligible too. */
int64_t picker_take(yf_picker *picker, const yf_selection *selection, int64_t index, double time,
                    bool is_eligible);

/* Whether no frame after this one can be selected. */
bool selection_ends_at(const yf_selection *selection, int64_t index, double time);

/* Fails if the list names a frame beyond the input's `count`. */
yf_status picker_finish(const yf_picker *picker, const yf_selection *selection, int64_t count,
                        yf_error *error);

#endif
