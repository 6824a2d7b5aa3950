#include "video/write/dubbing.h"

#include <math.h>

#include "video/write/survey.h"

/* Seconds by which a file may store one track's packets after those of another. */
static const double INTERLEAVING = 5;

const char *sound_obstacle(const yf_output *output, const yf_output_kind *kind)
{
    if (kind->family != FAMILY_MOVIE)
        return "only a movie holds sound";
    if (output->rate_num)
        return "the frames play at another rate than their own";
    return output->repeats_frames ? "several pictures are made of one frame" : NULL;
}

/* Nobody expects sound of an array or a picture, which have no muxer. */
static bool is_wanted(const yf_dubbing *dubbing)
{
    return dubbing->output && has_origin(dubbing->output) && !dubbing->output->drops_sound;
}

/* NULL if the input has no such track. */
static const yf_sound_track *track_of(const yf_dubbing *dubbing, int index)
{
    return index < dubbing->cursor.count ? &dubbing->cursor.tracks[index] : NULL;
}

static void tell_of_loss(yf_dubbing *dubbing, const char *what, const char *why)
{
    if (!dubbing->has_told_of_loss)
        tell_of_output(dubbing->output, "%s of %s is left out, since %s", what,
                       dubbing->input.label, why);
    dubbing->has_told_of_loss = true;
}

/* ---- Opening ---- */

static yf_status open_input(yf_dubbing *dubbing, int32_t number, yf_error *error)
{
    dubbing->input = origin_input(dubbing->output, number);
    dubbing->obstacle = sound_obstacle(dubbing->output, dubbing->muxer->movie.kind);
    if (!dubbing->obstacle && dubbing->input.is_shuffled)
        dubbing->obstacle = "the frames are not in their own order";

    yf_sound *sound;
    const yf_status found = origin_sound(dubbing->output, number, &sound, NULL);
    sound_cursor_close(&dubbing->cursor);
    if (found != YF_OK)
        sound_close(sound);
    const yf_status opened = sound_cursor_open(&dubbing->cursor, found ? NULL : sound, NULL);
    if (found == YF_ERROR_NO_MEMORY || opened == YF_ERROR_NO_MEMORY)
        return out_of_memory(error);
    if (found || opened) /* which must not cost the frames too */
        tell_of_loss(dubbing, "the sound", "it cannot be read");
    return YF_OK;
}

static yf_status open_tracks(yf_dubbing *dubbing, const yf_survey *survey, yf_error *error)
{
    dubbing->tracks = av_calloc((size_t)survey->count, sizeof *dubbing->tracks);
    dubbing->packet = av_packet_alloc();
    int result = dubbing->tracks && dubbing->packet ? 0 : AVERROR(ENOMEM);
    while (result >= 0 && dubbing->track_count < survey->count) {
        const yf_needed_track *needed = &survey->tracks[dubbing->track_count];
        result = splice_open(&dubbing->tracks[dubbing->track_count++], dubbing->muxer,
                             &needed->first, needed->needs_encoder);
    }
    return check_av(result, "add its sound", error);
}

yf_status dubbing_open(yf_dubbing *dubbing, int32_t input, yf_error *error)
{
    if (!is_wanted(dubbing))
        return YF_OK;
    TRY(open_input(dubbing, input, error));
    if (sound_obstacle(dubbing->output, dubbing->muxer->movie.kind))
        return YF_OK;
    yf_survey survey;
    yf_status status = survey_inputs(&survey, dubbing->output, input, &dubbing->cursor, error);
    if (status == YF_OK)
        status = open_tracks(dubbing, &survey, error);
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

/* `until` is on the movie's clock. What no track takes is dropped. */
static yf_status take_packets(yf_dubbing *dubbing, double until, yf_error *error)
{
    AVPacket *packet = dubbing->packet;
    while (packet) {
        const yf_status status =
            sound_cursor_take(&dubbing->cursor, until - dubbing->offset, packet, NULL);
        if (status == YF_ERROR_NO_MEMORY)
            return out_of_memory(error);
        if (status != YF_OK) {
            tell_of_loss(dubbing, "part of the sound", "it cannot be read");
            continue;
        }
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
    if (!dubbing->has_taken && track_of(dubbing, 0))
        tell_of_loss(dubbing, "the sound", "none came with these frames");
    for (int i = 0; i < dubbing->track_count; i++)
        if (splice_at(dubbing, i))
            TRY(check_av(splice_end(&dubbing->tracks[i]), "write its sound", error));
    sound_cursor_close(&dubbing->cursor); /* or a stream's sound would pile up for it */
    return YF_OK;
}

static void tell_of_track(yf_dubbing *dubbing, int index, const yf_sound_track *source)
{
    const yf_splice *splice = splice_at(dubbing, index);
    const AVCodecParameters *from = source->parameters;
    char what[64];
    snprintf(what, sizeof what, "sound track %d (%s)", index, avcodec_get_name(from->codec_id));
    if (index >= dubbing->track_count) {
        tell_of_loss(dubbing, what, "the movie began without it");
    } else if (!splice || splice->mode == SPLICE_SILENCE) {
        tell_of_loss(dubbing, what, "it can be neither copied nor converted");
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
    if (sequence->frames > 1)
        TRY(open_input(dubbing, sequence->last.input, error));
    if (dubbing->obstacle && track_of(dubbing, 0))
        tell_of_loss(dubbing, "the sound", dubbing->obstacle);
    if (dubbing->obstacle)
        sound_cursor_close(&dubbing->cursor);
    dubbing->is_running = true;
    dubbing->has_taken = false;
    dubbing->offset = sequence->offset;
    for (int i = 0; i < dubbing->track_count || track_of(dubbing, i); i++) {
        const yf_sound_track *source = track_of(dubbing, i);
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
    if (step == STEP_BACK && dubbing->is_running && track_of(dubbing, 0))
        tell_of_loss(dubbing, "the rest of the sound", "a frame is repeated or goes back");
    if (step != STEP_FORWARD)
        TRY(end_input(dubbing, false, error));
    if (step == STEP_NEXT_INPUT)
        TRY(begin_input(dubbing, sequence, error));
    if (!dubbing->is_running)
        return YF_OK;

    /* A frame that stands in for others may outlast the time that was asked for. */
    const double until = dubbing->input.until;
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
    sound_cursor_close(&dubbing->cursor);
    av_freep(&dubbing->tracks);
    av_packet_free(&dubbing->packet);
}
