/* The sound of a reader's inputs, for a writer to copy. A file's is read by a demuxer of its own as
 * it is asked for. That of a pipe or a stream is kept as the video is read. */
#ifndef YF_VIDEO_READ_SOUND_H
#define YF_VIDEO_READ_SOUND_H

#include "video/decode/track.h"

typedef struct yf_sound_track {
    AVCodecParameters *parameters;
    AVRational time_base;
    AVDictionary *metadata;
    int disposition;
} yf_sound_track;

/* ---- For writers, on the reader's thread ---- */

/* NULL past the last. */
const yf_input *reader_input(yf_reader *reader, size_t input);

/* They are known once the input has been opened, and last until the reader is closed. */
const yf_sound_track *reader_sound_tracks(yf_reader *reader, size_t input, int *count);

/* Gives the input's next packet of sound, in the file's order and from its start. Its stream_index
 * counts the tracks of sound, and its times are on the frames' clock. `packet` is left without data
 * if none comes before `until` seconds or, from a pipe or a stream, none has come yet. An input
 * that has ended gives no more once another has been asked. */
yf_status reader_take_sound(yf_reader *reader, size_t input, double until, AVPacket *packet,
                            yf_error *error);

/* ---- For the reader ---- */

typedef struct yf_sound yf_sound;

/* On the playing thread, before the track's first frame. `*sound` is NULL if there is none. With
 * `keeps`, a track that cannot be read twice is tapped, and the sound must outlive it. */
yf_status sound_open(yf_sound **opened, yf_track *track, bool keeps, yf_error *error);

/* The sound of a file of coded video that no track is playing. The file is not touched until a
 * writer asks for it. `offsets` are what to take from each stretch of its clock, to get the frames'
 * times. Close it after a failure too. */
yf_status sound_open_file(yf_sound **opened, const yf_input *input, const double *offsets,
                          int count, yf_error *error);

/* On the playing thread, before frames are delivered: passes on the jumps of the track's clock. */
yf_status sound_follow_clock(yf_sound *sound, const yf_track *track, yf_error *error);

/* On the playing thread, after the last frame: reads a tapped track on for the sound up to `end`.
 */
yf_status sound_catch_up(yf_sound *sound, yf_track *track, double end, yf_error *error);

/* `sound` may be NULL in these. `has_ended` says that no more frames will come. */
yf_status sound_find_tracks(yf_sound *sound, yf_error *error);
const yf_sound_track *sound_tracks(const yf_sound *sound, int *count);
yf_status sound_take(yf_sound *sound, double until, bool has_ended, AVPacket *packet,
                     yf_error *error);
void sound_end(yf_sound *sound);
void sound_close(yf_sound *sound);

#endif
