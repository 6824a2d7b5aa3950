/* When each frame of a reader is shown in a movie, in which one input follows another. */
#ifndef YF_VIDEO_SEQUENCE_H
#define YF_VIDEO_SEQUENCE_H

#include "video/common.h"

/* Times are in seconds on the movie's clock, which starts at 0. Set the first three fields. */
typedef struct yf_sequence {
    const yf_output *output;
    double period;     /* of a frame at the movie's rate */
    bool has_own_rate; /* which replaces the frames' times */

    int64_t frames;
    yf_frame last;      /* as it was given */
    double time, end;   /* of the last frame */
    double offset;      /* from its input's clock to the movie's */
    double held_period; /* for which a frame stands in for those left out; 0 if none are */
} yf_sequence;

typedef enum yf_step {
    STEP_FORWARD,    /* the frame is as far from the last as it was in their input */
    STEP_NEXT_INPUT, /* it is the first of its input, and is shown where the last one ends */
    STEP_BACK, /* it is a repeat, or belongs before the last; it follows at the movie's rate */
} yf_step;

/* Fails unless the output takes frames of that input. */
yf_status sequence_check_input(const yf_sequence *sequence, const yf_frame *frame, yf_error *error);

/* Nothing turns SDR into HDR, or one gamut into another but BT.709's. So a movie that is tagged for
 * its first input would show a later one of another kind in the wrong colours. */
yf_status sequence_check_join(const yf_sequence *sequence, const yf_image *movie,
                              const yf_frame *frame, yf_error *error);

/* Makes `frame` the last. */
yf_step sequence_add(yf_sequence *sequence, const yf_frame *frame);

#endif
