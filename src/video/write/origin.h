/* Where an output's frames come from, as far as it is told: its reader's inputs, or its video. */
#ifndef YF_VIDEO_ORIGIN_H
#define YF_VIDEO_ORIGIN_H

#include "video/read/sound.h"
#include "video/write/kind.h"

static inline bool has_origin(const yf_output *output) { return output->reader || output->video; }

static inline bool takes_one_input(const yf_output *output)
{
    return output->video || output->input || output->has_input;
}

/* What a writer needs of an input. It is a copy, since a camera may be removed at any moment. */
typedef struct yf_input_facts {
    bool exists;      /* and is one whose frames the output takes; a video is any input */
    char label[160];  /* for messages */
    bool is_fleeting; /* it cannot be read again */
    bool is_pipe;
    double until;     /* of its selection */
    bool has_end;     /* that the selection sets */
    bool is_thinned;  /* so that each frame stands in for others */
    bool is_shuffled; /* the selection is known to go back, or to repeat a frame */
} yf_input_facts;

yf_input_facts origin_input(const yf_output *output, int32_t input);

/* The sound of an input that is a file, and is yet to be opened; `*sound` is NULL for any other.
 * Close it after a failure too. */
yf_status origin_sound_ahead(const yf_output *output, int32_t input, yf_sound **sound,
                             yf_error *error);

yf_status origin_describe(const yf_output *output, int32_t input, yf_video_info *info,
                          yf_error *error);

/* `*sound` is NULL if there is none. Close it after a failure too. */
yf_status origin_sound(const yf_output *output, int32_t input, yf_sound **sound, yf_error *error);

/* Has live inputs keep their frames for the writer, unless they were told otherwise or the frames
 * are sent on. */
void origin_keep_all(const yf_output *output);

/* Whether the frames are known to be those of files, so that the output could be made again. */
bool origin_is_repeatable(const yf_output *output);

/* Whether its frames come from a stream of which only their pace can tell that it is live. */
bool origin_may_turn_live(const yf_output *output);

/* Whether the output is to be written as a recording; see yf_output.is_live. */
bool is_recording(const yf_output *output, const yf_output_kind *kind);

#endif
