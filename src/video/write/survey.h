/* The sound tracks that a movie needs, which must be known before its first frame is written. */
#ifndef YF_VIDEO_SURVEY_H
#define YF_VIDEO_SURVEY_H

#include "video/write/sound_cursor.h"

typedef struct yf_needed_track {
    yf_sound_track first; /* as the first input that has it has it */
    int inputs;           /* that have it */
    bool needs_encoder;   /* other inputs lack it, or have it in packets that cannot follow those */
} yf_needed_track;

typedef struct yf_survey {
    yf_needed_track *tracks; /* by their place among an input's sound tracks */
    int count;
} yf_survey;

/* Looks at the input `first`, whose cursor is given, and at the files among the next few. Pipes and
 * streams could keep it waiting, and cannot be opened twice. Close it after a failure too. */
yf_status survey_inputs(yf_survey *survey, const yf_output *output, int32_t first,
                        const yf_sound_cursor *cursor, yf_error *error);

void survey_close(yf_survey *survey);

#endif
