#include "video/write/origin.h"

#include "video/read/reader.h"
#include "video/schedule/video.h"
#include "video/write/naming.h"

const yf_input *origin_input(const yf_output *output, int32_t input)
{
    if (output->video)
        return &output->video->input;
    if (!output->reader || (takes_one_input(output) && input != output->input))
        return NULL;
    return reader_input(output->reader, (size_t)input);
}

yf_status origin_describe(const yf_output *output, int32_t input, yf_video_info *info,
                          yf_error *error)
{
    if (output->video)
        return yf_video_describe(output->video, info, error);
    return yf_reader_info(output->reader, (size_t)input, info, error);
}

yf_status origin_sound(const yf_output *output, int32_t input, yf_sound **sound, yf_error *error)
{
    *sound = output->reader ? reader_sound(output->reader, (size_t)input) : NULL;
    if (!output->video || !output->video->index) /* raw frames and pictures have none */
        return YF_OK;
    yf_offsets offsets;
    yf_status status = video_offsets(output->video, &offsets, error);
    if (status == YF_OK)
        status =
            sound_open_file(sound, &output->video->input, offsets.values, offsets.count, error);
    av_free(offsets.values);
    return status;
}

void origin_keep_all(const yf_output *output)
{
    if (!output->reader || is_sent(output->name))
        return;
    for (int32_t i = output->input; origin_input(output, i); i++)
        reader_keep_all(output->reader, (size_t)i);
}

static bool has_live_source(const yf_output *output)
{
    return output->source && output->source->is_live;
}

bool origin_is_repeatable(const yf_output *output)
{
    if (!output->reader || has_live_source(output))
        return output->video;
    const yf_input *input;
    for (int32_t i = output->input; (input = origin_input(output, i)); i++)
        if (input_place(input) == PLACE_PIPE || input_place(input) == PLACE_STREAM)
            return false;
    return true;
}

static bool has_an_end(const yf_output *output)
{
    const yf_input *input = origin_input(output, output->input);
    return input && (input->select.until > 0 || input->select.stop || input->select.index_count);
}

/* One picture or tensor is never half written. A few frames of a camera for another program are soon there,
 * and that program looks for them under the name that it gave. */
bool is_recording(const yf_output *output, const yf_output_kind *kind)
{
    if (output->shape || (kind->family == FAMILY_PICTURE && !has_number(output->name)))
        return false;
    if (output->is_live || is_sent(output->name))
        return true;
    if (has_live_source(output))
        return joins_inputs(kind) || !has_an_end(output);
    return (output->segment > 0 || kind->has_playlist) && !origin_is_repeatable(output);
}
