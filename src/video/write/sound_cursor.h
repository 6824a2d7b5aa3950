/* One writer's way through the sound of one input. It needs nothing of the input's reader once it
 * is open. */
#ifndef YF_VIDEO_SOUND_CURSOR_H
#define YF_VIDEO_SOUND_CURSOR_H

#include "video/read/sound.h"

/* It must not move while it is open. */
typedef struct yf_sound_cursor {
    yf_sound *sound;
    const yf_sound_track *tracks;
    int count;
    yf_sound_mark mark;

    /* For a file, which is read again. */
    yf_source source;
    yf_demuxer demuxer;
    yf_sound_track *own_tracks;
    AVPacket *next; /* with data once it has been read, and until it is due; NULL at the end */
} yf_sound_cursor;

/* Takes over `sound`, which may be NULL. After a failure there are no tracks, and the cursor must
 * still be closed. */
yf_status sound_cursor_open(yf_sound_cursor *cursor, yf_sound *sound, yf_error *error);

/* Gives the next packet, in the input's order. Its stream_index counts the tracks of sound, and its
 * times are on the frames' clock. `packet` is left without data if none comes before `until`
 * seconds or, from a pipe or a stream, none has come yet. A failure is given once. */
yf_status sound_cursor_take(yf_sound_cursor *cursor, double until, AVPacket *packet,
                            yf_error *error);

/* It can then be opened again. */
void sound_cursor_close(yf_sound_cursor *cursor);

#endif
