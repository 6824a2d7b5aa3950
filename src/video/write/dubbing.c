#include "video/write/dubbing.h"

#include <math.h>

#include "video/write/survey.h"

/* Seconds by which a file may store one track's packets after those of another. */
static const double INTERLEAVING = 5;

const char *sound_obstacle(const yf_output *output, const yf_output_kind *kind)
{
    if (kind->family != FAMILY_MOVIE)
        return "only .mp4 and .mkv hold sound";
    if (output->rate_num)
        return "the frames play at another rate than their own";
    return output->repeats_frames ? "several pictures are made of one frame" : NULL;
}

static const char *input_obstacle(const yf_dubbing *dubbing, int32_t input)
{
    const char *obstacle = sound_obstacle(dubbing->output, dubbing->kind);
    if (!obstacle && !keeps_order(&reader_input(dubbing->output->reader, (size_t)input)->select))
        return "the frames are not in their own order";
    return obstacle;
}

/* Nobody expects sound of an array or a picture. */
static bool is_wanted(const yf_dubbing *dubbing)
{
    const yf_family family = dubbing->kind->family;
    return dubbing->output->reader && !dubbing->output->drops_sound &&
           (family == FAMILY_MOVIE || family == FAMILY_Y4M);
}

/* NULL if the input has no such track. */
static const yf_sound_track *track_of(const yf_dubbing *dubbing, int32_t input, int index)
{
    int count = 0;
    const yf_sound_track *tracks =
        reader_sound_tracks(dubbing->output->reader, (size_t)input, &count);
    return index < count ? &tracks[index] : NULL;
}

static void tell_of_loss(yf_dubbing *dubbing, int32_t input, const char *what, const char *why)
{
    char name[160];
    yf_redact(reader_input(dubbing->output->reader, (size_t)input)->name, name, sizeof name);
    if (!dubbing->has_told_of_loss)
        tell_of_output(dubbing->output, "%s of %s is left out, since %s", what,
                       strcmp(name, "-") != 0 ? name : "standard input", why);
    dubbing->has_told_of_loss = true;
}

/* ---- Opening ---- */

static yf_status open_tracks(yf_dubbing *dubbing, AVFormatContext *muxer, const yf_survey *survey,
                             yf_error *error)
{
    dubbing->tracks = av_calloc((size_t)survey->count, sizeof *dubbing->tracks);
    dubbing->packet = av_packet_alloc();
    int result = dubbing->tracks && dubbing->packet ? 0 : AVERROR(ENOMEM);
    while (result >= 0 && dubbing->track_count < survey->count) {
        const yf_needed_track *needed = &survey->tracks[dubbing->track_count];
        result = splice_open(&dubbing->tracks[dubbing->track_count++], muxer, &needed->first,
                             needed->needs_encoder);
    }
    return check_av(result, "add its sound", error);
}

yf_status dubbing_open(yf_dubbing *dubbing, AVFormatContext *muxer, int32_t input, yf_error *error)
{
    if (!is_wanted(dubbing) || sound_obstacle(dubbing->output, dubbing->kind))
        return YF_OK;
    yf_survey survey;
    yf_status status = survey_inputs(&survey, dubbing->output->reader, input, error);
    if (status == YF_OK)
        status = open_tracks(dubbing, muxer, &survey, error);
    survey_close(&survey);
    return status;
}

/* ---- Writing ---- */

/* NULL unless the movie has such a track. */
static yf_splice *splice_at(const yf_dubbing *dubbing, int index)
{
    return index < dubbing->track_count && dubbing->tracks[index].stream ? &dubbing->tracks[index]
                                                                         : NULL;
}

/* `until` is on the movie's clock. What no track takes is dropped, so that it does not pile up. */
static yf_status take_packets(yf_dubbing *dubbing, double until, yf_error *error)
{
    AVPacket *packet = dubbing->packet;
    while (packet) {
        const yf_status status = reader_take_sound(dubbing->output->reader, (size_t)dubbing->input,
                                                   until - dubbing->offset, packet, NULL);
        if (status == YF_ERROR_NO_MEMORY)
            return out_of_memory(error);
        if (status != YF_OK) /* which must not cost the frames too */
            tell_of_loss(dubbing, dubbing->input, "the rest of the sound", "it cannot be read");
        if (!packet->data)
            break;
        dubbing->has_taken = true;
        yf_splice *splice = splice_at(dubbing, packet->stream_index);
        const int result = splice ? splice_add(splice, packet) : 0;
        av_packet_unref(packet);
        TRY(check_av(result, "write its sound", error));
    }
    return YF_OK;
}

static yf_status end_input(yf_dubbing *dubbing, bool is_last, yf_error *error)
{
    if (!dubbing->is_running)
        return YF_OK;
    dubbing->is_running = false;
    for (int i = 0; i < dubbing->track_count; i++)
        if (splice_at(dubbing, i))
            splice_limit(&dubbing->tracks[i], dubbing->end, is_last);
    TRY(take_packets(dubbing, dubbing->end + INTERLEAVING, error));
    if (!dubbing->has_taken && track_of(dubbing, dubbing->input, 0))
        tell_of_loss(dubbing, dubbing->input, "the sound", "none came with these frames");
    for (int i = 0; i < dubbing->track_count; i++)
        if (splice_at(dubbing, i))
            TRY(check_av(splice_end(&dubbing->tracks[i]), "write its sound", error));
    return YF_OK;
}

static void tell_of_track(yf_dubbing *dubbing, int index, const yf_sound_track *source)
{
    const yf_splice *splice = splice_at(dubbing, index);
    const AVCodecParameters *from = source->parameters;
    char what[64];
    snprintf(what, sizeof what, "sound track %d (%s)", index, avcodec_get_name(from->codec_id));
    if (index >= dubbing->track_count) {
        tell_of_loss(dubbing, dubbing->input, what, "the movie began without it");
    } else if (!splice || splice->mode == SPLICE_SILENCE) {
        tell_of_loss(dubbing, dubbing->input, what, "it can be neither copied nor converted");
    } else if (splice->mode == SPLICE_RECODE && !dubbing->has_told_of_recoding) {
        const AVCodecParameters *to = splice->parameters;
        dubbing->has_told_of_recoding = true;
        tell_of_output(dubbing->output,
                       "%s sound of %d Hz cannot be copied here, so it becomes %s of %d Hz with %d "
                       "channel%s",
                       avcodec_get_name(from->codec_id), from->sample_rate,
                       avcodec_get_name(to->codec_id), to->sample_rate, to->ch_layout.nb_channels,
                       to->ch_layout.nb_channels == 1 ? "" : "s");
    }
}

static yf_status begin_input(yf_dubbing *dubbing, const yf_sequence *sequence, yf_error *error)
{
    const int32_t input = dubbing->input = sequence->last.input;
    const char *obstacle = input_obstacle(dubbing, input);
    if (obstacle && track_of(dubbing, input, 0))
        tell_of_loss(dubbing, input, "the sound", obstacle);
    dubbing->is_running = true;
    dubbing->has_taken = false;
    dubbing->offset = sequence->offset;
    for (int i = 0; i < dubbing->track_count || track_of(dubbing, input, i); i++) {
        const yf_sound_track *source = obstacle ? NULL : track_of(dubbing, input, i);
        if (splice_at(dubbing, i))
            TRY(check_av(splice_begin(&dubbing->tracks[i], source, dubbing->offset, sequence->time),
                         "write its sound", error));
        if (source)
            tell_of_track(dubbing, i, source);
    }
    return YF_OK;
}

yf_status dubbing_follow(yf_dubbing *dubbing, const yf_sequence *sequence, yf_step step,
                         yf_error *error)
{
    if (!is_wanted(dubbing))
        return YF_OK;
    if (step == STEP_BACK && dubbing->is_running && track_of(dubbing, dubbing->input, 0))
        tell_of_loss(dubbing, dubbing->input, "the rest of the sound",
                     "a frame is repeated or goes back");
    if (step != STEP_FORWARD)
        TRY(end_input(dubbing, false, error));
    if (step == STEP_NEXT_INPUT)
        TRY(begin_input(dubbing, sequence, error));
    if (!dubbing->is_running)
        return YF_OK;

    /* A frame that stands in for others may outlast the time that was asked for. */
    const double until =
        reader_input(dubbing->output->reader, (size_t)dubbing->input)->select.until;
    const double own_end = sequence->time + sequence->last.duration;
    dubbing->end =
        until > 0 ? fmin(sequence->end, fmax(until + dubbing->offset, own_end)) : sequence->end;
    for (int i = 0; i < dubbing->track_count; i++)
        if (splice_at(dubbing, i))
            TRY(check_av(splice_advance(&dubbing->tracks[i], sequence->time), "write its sound",
                         error));
    return take_packets(dubbing, sequence->time, error);
}

yf_status dubbing_finish(yf_dubbing *dubbing, yf_error *error)
{
    TRY(end_input(dubbing, true, error));
    for (int i = 0; i < dubbing->track_count; i++)
        if (splice_at(dubbing, i))
            TRY(check_av(splice_finish(&dubbing->tracks[i]), "write its sound", error));
    return YF_OK;
}

void dubbing_close(yf_dubbing *dubbing)
{
    for (int i = 0; i < dubbing->track_count; i++)
        splice_close(&dubbing->tracks[i]);
    av_freep(&dubbing->tracks);
    av_packet_free(&dubbing->packet);
}
