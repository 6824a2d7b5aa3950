/* The sound of an output's inputs, beside their frames in a movie. */
#ifndef YF_VIDEO_DUBBING_H
#define YF_VIDEO_DUBBING_H

#include "video/write/origin.h"
#include "video/write/sequence.h"
#include "video/write/sound_cursor.h"
#include "video/write/splice.h"

/* Set the first two fields. Close it after a failure too. */
typedef struct yf_dubbing {
    const yf_output *output;
    yf_muxer *muxer;

    yf_splice *tracks; /* by their place among an input's sound tracks */
    int track_count;
    AVPacket *packet;

    /* The input whose sound is being taken. */
    yf_input_facts input;
    yf_sound_cursor cursor;
    const char *obstacle; /* why it gives no sound, or NULL */
    bool is_running, has_taken;
    double offset, end; /* from its clock to the movie's, and where its last frame ends */

    bool has_told_of_loss, has_told_of_recoding;
} yf_dubbing;

/* Why such an output gets no sound from any input, or NULL if it can. */
const char *sound_obstacle(const yf_output *output, const yf_output_kind *kind);

/* Adds the sound tracks to the muxer before its first frame, given the input of that. */
yf_status dubbing_open(yf_dubbing *dubbing, int32_t input, yf_error *error);

/* Writes the sound up to the frame that `sequence` has just taken by `step`. Any kind of output may
 * call it, so that a loss is told. */
yf_status dubbing_follow(yf_dubbing *dubbing, const yf_sequence *sequence, yf_step step,
                         yf_error *error);

yf_status dubbing_finish(yf_dubbing *dubbing, yf_error *error);
void dubbing_close(yf_dubbing *dubbing);

#endif
