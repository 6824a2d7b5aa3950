#include "video/write/sequence.h"

#include <math.h>

#include "video/write/colour.h"
#include "video/write/origin.h"

static const double SHORTEST_STEP = 0.001; /* that Matroska can tell from none */

yf_status sequence_check_input(const yf_sequence *sequence, const yf_frame *frame, yf_error *error)
{
    const yf_output *output = sequence->output;
    if (!output->reader)
        return YF_OK;
    if (takes_one_input(output) && frame->input != output->input)
        return reject(error, "the frame is of input %d, but only input %d is written", frame->input,
                      output->input);
    const bool is_known = sequence->frames && frame->input == sequence->last.input;
    if (!is_known && !origin_input(output, frame->input).exists)
        return reject(error, "the frame is of input %d, which the reader lacks", frame->input);
    return YF_OK;
}

yf_status sequence_check_join(const yf_sequence *sequence, const yf_image *movie,
                              const yf_frame *frame, yf_error *error)
{
    const yf_frame *last = &sequence->last;
    if (!sequence->frames || frame->input == last->input || !is_hdr_or_wide(movie))
        return YF_OK;
    const bool is_alike = frame->src.transfer == last->src.transfer &&
                          (frame->src.primaries == last->src.primaries || !frame->src.primaries ||
                           !last->src.primaries) &&
                          is_hdr_or_wide(&frame->src) == is_hdr_or_wide(&last->src);
    if (is_alike)
        return YF_OK;
    return reject(error,
                  "input %d has another transfer or gamut than input %d, and a movie has only one; "
                  "turn tone mapping on, to join them as SDR",
                  frame->input, last->input);
}

static double held_period(const yf_sequence *sequence, int32_t input)
{
    if (!origin_input(sequence->output, input).is_thinned)
        return 0;
    yf_video_info info;
    const bool has_rate =
        origin_describe(sequence->output, input, &info, NULL) == YF_OK && info.rate_num > 0;
    return has_rate ? (double)info.rate_den / info.rate_num : sequence->period;
}

static yf_step step_to(const yf_sequence *sequence, const yf_frame *frame)
{
    const yf_frame *last = &sequence->last;
    if (!sequence->frames || frame->input > last->input)
        return STEP_NEXT_INPUT;
    const bool is_later =
        frame->time > last->time || (frame->time == last->time && frame->index > last->index);
    return frame->input == last->input && is_later ? STEP_FORWARD : STEP_BACK;
}

yf_step sequence_add(yf_sequence *sequence, const yf_frame *frame)
{
    const yf_step step = step_to(sequence, frame);
    const double period = sequence->period;
    double time = sequence->time + period;
    if (step == STEP_NEXT_INPUT) {
        sequence->held_period = held_period(sequence, frame->input);
        time = sequence->end;
    }
    if (step == STEP_FORWARD)
        time = fmax(frame->time + sequence->offset, sequence->time + fmin(SHORTEST_STEP, period));
    else
        sequence->offset = time - frame->time;

    double duration = fmax(sequence->held_period, frame->duration);
    if (sequence->has_own_rate)
        time = (double)sequence->frames * period;
    if (sequence->has_own_rate || !(duration >= SHORTEST_STEP && isfinite(duration)))
        duration = period;
    sequence->time = time;
    sequence->end = time + duration;
    sequence->last = *frame;
    sequence->frames++;
    return step;
}
