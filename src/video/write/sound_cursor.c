#include "video/write/sound_cursor.h"

/* A reader's `stop` would cut the sound short of the frames that were read before it was set. */
static yf_status open_file(yf_sound_cursor *cursor, const yf_input *file, yf_error *error)
{
    cursor->next = av_packet_alloc();
    if (!cursor->next)
        return out_of_memory(error);
    TRY(source_open(&cursor->source, file, &never_stops, error));
    TRY(demux_open(&cursor->demuxer, &cursor->source, error));
    int count = 0;
    const yf_status status =
        sound_copy_tracks(&cursor->demuxer, &cursor->own_tracks, &count, error);
    if (status != YF_OK) {
        sound_free_tracks(cursor->own_tracks, count);
        cursor->own_tracks = NULL;
        return status;
    }
    cursor->tracks = cursor->own_tracks;
    cursor->count = count;
    return YF_OK;
}

yf_status sound_cursor_open(yf_sound_cursor *cursor, yf_sound *sound, yf_error *error)
{
    *cursor = (yf_sound_cursor){sound};
    if (!sound)
        return YF_OK;
    if (sound_file(sound))
        TRY(open_file(cursor, sound_file(sound), error));
    else
        cursor->tracks = sound_tracks(sound, &cursor->count);
    cursor->mark.clocks = av_calloc((size_t)cursor->count, sizeof *cursor->mark.clocks);
    if (!cursor->mark.clocks)
        return out_of_memory(error);
    if (!sound_file(sound))
        sound_add_mark(sound, &cursor->mark);
    return YF_OK;
}

static yf_status take_from_file(yf_sound_cursor *cursor, double until, AVPacket *packet,
                                yf_error *error)
{
    AVPacket *next = cursor->next;
    if (!next)
        return YF_OK;
    const yf_status status = next->data ? YF_OK : demux_read_sound(&cursor->demuxer, next, error);
    if (status != YF_OK || !next->data)
        av_packet_free(&cursor->next);
    else if (sound_place(cursor->sound, &cursor->mark.clocks[next->stream_index],
                         cursor->tracks[next->stream_index].time_base, until, next))
        av_packet_move_ref(packet, next);
    return status;
}

yf_status sound_cursor_take(yf_sound_cursor *cursor, double until, AVPacket *packet,
                            yf_error *error)
{
    av_packet_unref(packet);
    if (!cursor->count)
        return YF_OK;
    if (sound_file(cursor->sound))
        return take_from_file(cursor, until, packet, error);
    return check_av(sound_take_tapped(cursor->sound, &cursor->mark, until, packet),
                    "keep its sound", error);
}

void sound_cursor_close(yf_sound_cursor *cursor)
{
    if (cursor->sound)
        sound_remove_mark(cursor->sound, &cursor->mark);
    av_free(cursor->mark.clocks);
    av_packet_free(&cursor->next);
    demux_close(&cursor->demuxer);
    source_close(&cursor->source);
    if (cursor->own_tracks)
        sound_free_tracks(cursor->own_tracks, cursor->count);
    sound_close(cursor->sound);
    *cursor = (yf_sound_cursor){0};
}
