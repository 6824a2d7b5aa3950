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

/* NULL unless the output takes frames of such an input. A video is that of any number. */
const yf_input *origin_input(const yf_output *output, int32_t input);

yf_status origin_describe(const yf_output *output, int32_t input, yf_video_info *info,
                          yf_error *error);

/* `*sound` is NULL if there is none. Close it after a failure too. */
yf_status origin_sound(const yf_output *output, int32_t input, yf_sound **sound, yf_error *error);

/* Has live inputs keep their frames for the writer, unless they were told otherwise or the frames
 * are sent on. */
void origin_keep_all(const yf_output *output);

/* Whether the frames are known to be those of files, so that the output could be made again. */
bool origin_is_repeatable(const yf_output *output);

/* Whether the output is to be written as a recording; see yf_output.is_live. */
bool is_recording(const yf_output *output, const yf_output_kind *kind);

#endif
