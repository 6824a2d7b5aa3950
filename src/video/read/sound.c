#include "video/read/sound.h"

#include <math.h>
#include <pthread.h>

static const double shortest_jump = 0.25; /* in seconds; a smaller step back is jitter */
static const double longest_lag = 2;      /* of sound behind video, in a container's order */

/* Where a track is on the input's clock. */
typedef struct yf_sound_clock {
    int stretch;
    double offset;       /* to take from its times */
    double last_stamp;   /* on the input's clock */
    double end;          /* of the last packet, on the frames' clock */
    double tapped_stamp; /* the playing thread's own */
} yf_sound_clock;

struct yf_sound {
    const yf_input *input;
    yf_sound_track *tracks;
    yf_sound_clock *clocks;
    int count;
    bool can_reread, owes_tracks;
    AVPacket *next; /* read, and not yet due */

    /* For an input that can be read twice. The reader's own flag would cut the sound short of the
     * frames that were read before it was set. */
    yf_source source;
    yf_demuxer demuxer;
    atomic_bool never_stops;
    bool is_open, is_over;

    pthread_mutex_t lock; /* of what follows */
    AVFifo *tapped;       /* of AVPacket pointers */
    yf_offsets offsets;
};

/* ---- On the playing thread ---- */

static double seconds_of(const yf_sound *sound, const AVPacket *packet)
{
    const int64_t stamp = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    return stamp == AV_NOPTS_VALUE
               ? NAN
               : (double)stamp * av_q2d(sound->tracks[packet->stream_index].time_base);
}

static yf_status receive(void *listener, AVPacket *packet, yf_error *error)
{
    yf_sound *sound = listener;
    sound->clocks[packet->stream_index].tapped_stamp = seconds_of(sound, packet);
    AVPacket *kept = av_packet_clone(packet);
    pthread_mutex_lock(&sound->lock);
    const bool is_kept = kept && av_fifo_write(sound->tapped, &kept, 1) >= 0;
    pthread_mutex_unlock(&sound->lock);
    if (is_kept)
        return YF_OK;
    av_packet_free(&kept);
    return out_of_memory(error);
}

static yf_status copy_tracks(yf_sound *sound, const yf_demuxer *demuxer, yf_error *error)
{
    sound->tracks = av_calloc((size_t)demuxer->sound_count, sizeof *sound->tracks);
    sound->clocks = av_calloc((size_t)demuxer->sound_count, sizeof *sound->clocks);
    if (!sound->tracks || !sound->clocks)
        return out_of_memory(error);
    while (sound->count < demuxer->sound_count) {
        const AVStream *stream = demuxer->sound[sound->count];
        sound->clocks[sound->count] = (yf_sound_clock){-1, .tapped_stamp = -INFINITY};
        yf_sound_track *track = &sound->tracks[sound->count++];
        *track = (yf_sound_track){avcodec_parameters_alloc(), stream->time_base,
                                  .disposition = stream->disposition};
        if (!track->parameters ||
            avcodec_parameters_copy(track->parameters, stream->codecpar) < 0 ||
            av_dict_copy(&track->metadata, stream->metadata, 0) < 0)
            return out_of_memory(error);
    }
    return YF_OK;
}

yf_status sound_open(yf_sound **opened, yf_track *track, bool keeps, yf_error *error)
{
    *opened = NULL;
    if (!track->demuxer || !track->demuxer->sound_count)
        return YF_OK;
    yf_sound *sound = *opened = av_malloc(sizeof *sound);
    if (!sound)
        return out_of_memory(error);
    *sound = (yf_sound){track->source.input, .can_reread = track->source.can_reread,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(copy_tracks(sound, track->demuxer, error));
    if (!keeps || sound->can_reread)
        return YF_OK;
    sound->tapped = new_queue(sizeof(AVPacket *));
    demux_tap_sound(track->demuxer, (yf_sound_tap){receive, sound});
    return sound->tapped ? YF_OK : out_of_memory(error);
}

yf_status sound_open_file(yf_sound **opened, const yf_input *input, const double *offsets,
                          int count, yf_error *error)
{
    yf_sound *sound = *opened = av_malloc(sizeof *sound);
    if (!sound)
        return out_of_memory(error);
    *sound = (yf_sound){input, .can_reread = true, .owes_tracks = true,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < FFMAX(count, 1); i++) {
        const double offset = count ? offsets[i] : 0;
        TRY(APPEND(sound->offsets.values, sound->offsets.count, offset, error));
    }
    return YF_OK;
}

yf_status sound_follow_clock(yf_sound *sound, const yf_track *track, yf_error *error)
{
    yf_status status = YF_OK;
    while (sound && !status && sound->offsets.count < FFMAX(track->offsets->count, 1)) {
        const double offset = track_offset(track, sound->offsets.count);
        pthread_mutex_lock(&sound->lock);
        status = APPEND(sound->offsets.values, sound->offsets.count, offset, error);
        pthread_mutex_unlock(&sound->lock);
    }
    return status;
}

static bool has_sound_until(const yf_sound *sound, double stamp)
{
    for (int i = 0; i < sound->count; i++)
        if (sound->clocks[i].tapped_stamp < stamp)
            return false;
    return true;
}

yf_status sound_catch_up(yf_sound *sound, yf_track *track, double end, yf_error *error)
{
    if (!sound || !sound->tapped || track->has_ended)
        return YF_OK;
    AVPacket *packet = av_packet_alloc();
    if (!packet)
        return out_of_memory(error);
    /* Every frame is out, so a stream that fails now costs only the end of its sound. */
    end += sound->offsets.values[sound->offsets.count - 1];
    const double most_packets = longest_lag / track->duration;
    for (int packets = 0; packets < most_packets && !has_sound_until(sound, end); packets++)
        if (demux_read(track->demuxer, packet, NULL) != YF_OK || !packet->data)
            break;
    av_packet_free(&packet);
    return YF_OK;
}

/* ---- On the reader's thread ---- */

static yf_status open_file(yf_sound *sound, yf_error *error)
{
    sound->is_open = true;
    TRY(source_open(&sound->source, sound->input, &sound->never_stops, error));
    return demux_open(&sound->demuxer, &sound->source, error);
}

static void close_file(yf_sound *sound)
{
    demux_close(&sound->demuxer);
    source_close(&sound->source);
    sound->is_open = false;
}

yf_status sound_find_tracks(yf_sound *sound, yf_error *error)
{
    if (!sound || !sound->owes_tracks)
        return YF_OK;
    sound->owes_tracks = false;
    yf_status status = open_file(sound, error);
    if (status == YF_OK && sound->demuxer.sound_count)
        status = copy_tracks(sound, &sound->demuxer, error);
    close_file(sound); /* a writer may look at the tracks of many files, and take from none */
    sound->is_over |= status != YF_OK || !sound->count;
    return status;
}

const yf_sound_track *sound_tracks(const yf_sound *sound, int *count)
{
    *count = sound ? sound->count : 0;
    return sound ? sound->tracks : NULL;
}

static yf_status read_next(yf_sound *sound, yf_error *error)
{
    if (sound->tapped) {
        pthread_mutex_lock(&sound->lock);
        av_fifo_read(sound->tapped, &sound->next, 1);
        pthread_mutex_unlock(&sound->lock);
    }
    if (!sound->can_reread || sound->is_over)
        return YF_OK;
    if (!sound->is_open) {
        TRY(open_file(sound, error));
        if (sound->demuxer.sound_count != sound->count)
            return fail(error, YF_ERROR_IO, "it changed while it was being read");
    }
    sound->next = av_packet_alloc();
    if (!sound->next)
        return out_of_memory(error);
    TRY(demux_read_sound(&sound->demuxer, sound->next, error));
    if (!sound->next->data)
        sound_end(sound);
    return YF_OK;
}

/* Where the sound's clock jumps back, it moves as the video's does at its own next jump. Returns
 * false while that may be yet to come. If it never does, the sound goes on from where it was. */
static bool follow_jump(yf_sound *sound, yf_sound_clock *clock, double stamp, double until,
                        bool has_ended)
{
    pthread_mutex_lock(&sound->lock);
    const bool is_known = clock->stretch + 1 < sound->offsets.count;
    if (is_known)
        clock->offset = sound->offsets.values[++clock->stretch];
    pthread_mutex_unlock(&sound->lock);
    if (!is_known && !has_ended && until < clock->end + longest_lag)
        return false;
    if (!is_known)
        clock->offset = stamp - clock->end;
    clock->last_stamp = stamp;
    return true;
}

yf_status sound_take(yf_sound *sound, double until, bool has_ended, AVPacket *packet,
                     yf_error *error)
{
    TRY(sound_find_tracks(sound, error));
    const yf_status status = sound->next ? YF_OK : read_next(sound, error);
    if (status != YF_OK)
        sound_end(sound);
    if (!sound->next)
        return status;
    yf_sound_clock *clock = &sound->clocks[sound->next->stream_index];
    const double tick = av_q2d(sound->tracks[sound->next->stream_index].time_base);
    double stamp = seconds_of(sound, sound->next);
    const bool is_stamped = !isnan(stamp);
    if (!is_stamped)
        stamp = clock->end + clock->offset;
    const bool jumps = clock->stretch < 0 || stamp < clock->last_stamp - shortest_jump;
    if ((jumps && !follow_jump(sound, clock, stamp, until, has_ended)) ||
        stamp - clock->offset >= until)
        return YF_OK;

    av_packet_move_ref(packet, sound->next);
    av_packet_free(&sound->next);
    const int64_t delay = packet->pts != AV_NOPTS_VALUE && packet->dts != AV_NOPTS_VALUE
                              ? av_sat_sub64(packet->pts, packet->dts)
                              : 0;
    packet->dts = llround(av_clipd((stamp - clock->offset) / tick, -0x1p62, 0x1p62));
    packet->pts = av_sat_add64(packet->dts, delay);
    clock->last_stamp = stamp;
    clock->end = stamp - clock->offset + (double)packet->duration * tick;
    return YF_OK;
}

void sound_end(yf_sound *sound)
{
    if (!sound)
        return;
    av_packet_free(&sound->next);
    close_file(sound);
    sound->is_over = true;
    pthread_mutex_lock(&sound->lock);
    for (AVPacket *packet; sound->tapped && av_fifo_read(sound->tapped, &packet, 1) >= 0;)
        av_packet_free(&packet);
    pthread_mutex_unlock(&sound->lock);
}

void sound_close(yf_sound *sound)
{
    if (!sound)
        return;
    sound_end(sound);
    for (int i = 0; i < sound->count; i++) {
        avcodec_parameters_free(&sound->tracks[i].parameters);
        av_dict_free(&sound->tracks[i].metadata);
    }
    av_fifo_freep2(&sound->tapped);
    av_free(sound->tracks);
    av_free(sound->clocks);
    av_free(sound->offsets.values);
    av_free(sound);
}
