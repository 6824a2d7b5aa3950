#include "video/write/survey.h"

#include "video/write/sequence.h"
#include "video/write/sound_codec.h"

enum { MOST_SURVEYED = 64 }; /* inputs, since each file is opened for it */

static yf_status add_track(yf_survey *survey, const yf_sound_track *track, yf_error *error)
{
    yf_needed_track *tracks = av_realloc_array(survey->tracks, survey->count + 1, sizeof *tracks);
    if (!tracks)
        return out_of_memory(error);
    survey->tracks = tracks;
    yf_needed_track *added = &tracks[survey->count++];
    *added = (yf_needed_track){{avcodec_parameters_alloc(), .disposition = track->disposition}, 1};
    if (!added->first.parameters ||
        avcodec_parameters_copy(added->first.parameters, track->parameters) < 0 ||
        av_dict_copy(&added->first.metadata, track->metadata, 0) < 0)
        return out_of_memory(error);
    return YF_OK;
}

static yf_status note_track(yf_survey *survey, int index, const yf_sound_track *track,
                            yf_error *error)
{
    if (index == survey->count)
        return add_track(survey, track, error);
    yf_needed_track *needed = &survey->tracks[index];
    needed->inputs++;
    needed->needs_encoder |= !is_same_kind(needed->first.parameters, track->parameters) ||
                             !joins_exactly(track->parameters);
    return YF_OK;
}

/* A file that cannot be opened counts as silent here. The reader will say what is wrong with it. */
static yf_status note_file(yf_survey *survey, const yf_input *input, yf_error *error)
{
    const atomic_bool never_stops = false;
    yf_source source;
    yf_demuxer demuxer = {0};
    yf_status status = source_open(&source, input, &never_stops, error);
    status = status ? status : demux_open(&demuxer, &source, error);
    for (int i = 0; !status && i < demuxer.sound_count; i++) {
        const AVStream *stream = demuxer.sound[i];
        const yf_sound_track track = {stream->codecpar, stream->time_base, stream->metadata,
                                      stream->disposition};
        status = note_track(survey, i, &track, error);
    }
    demux_close(&demuxer);
    source_close(&source);
    return status == YF_ERROR_NO_MEMORY ? status : YF_OK;
}

yf_status survey_inputs(yf_survey *survey, yf_reader *reader, int32_t first, yf_error *error)
{
    *survey = (yf_survey){0};
    int count = 0, inputs = 1;
    const yf_sound_track *tracks = reader_sound_tracks(reader, (size_t)first, &count);
    for (int i = 0; i < count && keeps_order(&reader_input(reader, (size_t)first)->select); i++)
        TRY(note_track(survey, i, &tracks[i], error));
    for (const yf_input *input;
         inputs < MOST_SURVEYED && (input = reader_input(reader, (size_t)first + inputs)); inputs++)
        if (place_of(input->name) == PLACE_FILE && !input->raw.format &&
            keeps_order(&input->select))
            TRY(note_file(survey, input, error));
    for (int i = 0; i < survey->count; i++)
        survey->tracks[i].needs_encoder |= survey->tracks[i].inputs < inputs;
    return YF_OK;
}

void survey_close(yf_survey *survey)
{
    for (int i = 0; i < survey->count; i++) {
        avcodec_parameters_free(&survey->tracks[i].first.parameters);
        av_dict_free(&survey->tracks[i].first.metadata);
    }
    av_freep(&survey->tracks);
}
