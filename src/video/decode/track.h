/* A cursor over an input's frames. Behind it is coded video, raw frames, or an album of pictures.
 */
#ifndef YF_VIDEO_TRACK_H
#define YF_VIDEO_TRACK_H

#include "video/decode/decoder.h"
#include "video/source/index.h"

/* The times of the frames, up to a horizon. */
typedef struct yf_timeline {
    double *times;
    int64_t count; /* 0: there is no timeline */
    bool is_whole;
} yf_timeline;

/* What is known of a whole track; 0 stands for unknown. */
typedef struct yf_extent {
    int64_t frames;
    double duration;
    AVRational rate;
} yf_extent;

typedef struct yf_track yf_track;

/* A kind numbers and times its frames from its own first, even if that gives no picture. */
typedef struct yf_track_kind {
    size_t state_size;
    yf_status (*open)(yf_track *track, const yf_decoder_options *options, yf_error *error);
    void (*close)(yf_track *track);

    /* Sets the cursor's fields, but for its index. Before a survey it goes only to the next frame.
     */
    yf_status (*go_to)(yf_track *track, int64_t frame, yf_error *error);

    /* Fills the timeline, and `counted` if that is whole. */
    yf_status (*survey)(yf_track *track, yf_horizon horizon, yf_error *error);

    /* Fails, with the reason that no frame has a picture. */
    yf_status (*explain_emptiness)(const yf_track *track, yf_error *error);
} yf_track_kind;

extern const yf_track_kind coded_track, raw_track, album_track;

/* It must not move while it is open. */
struct yf_track {
    yf_source source;
    const yf_track_kind *kind;
    void *state;

    const char *container, *codec;
    int number, count; /* of the input's video tracks */
    yf_extent claimed, counted;
    yf_timeline timeline;

    /* Only coded video has these. */
    yf_demuxer *demuxer;
    const yf_frame_decoder *decoder;
    const yf_offsets *offsets;

    /* Where the cursor is. A frame that is lost, but has its place, shows the last picture. */
    AVFrame *frame; /* a raw one has nothing but buf[0] */
    int64_t index;
    double time, duration;
    bool is_damaged;
    bool has_ended; /* then `index` is the number of frames */

    /* Frames at the start that give no picture are not counted, since none can stand in for them.
     */
    int64_t skipped;
    double first_time;

    int64_t decoded;
    yf_losses losses; /* not counting the skipped */
    yf_error cause;   /* of the first picture that could not be decoded, if it is known */
};

/* Opens the source, which tells whether it is live. Close it after a failure too. */
yf_status track_connect(yf_track *track, const yf_input *input, const atomic_bool *stop,
                        yf_error *error);

/* Opens the container. */
yf_status track_open(yf_track *track, const yf_decoder_options *options, yf_error *error);

/* Goes to frame 0, and fails if there is none. */
yf_status track_begin(yf_track *track, yf_error *error);
void track_close(yf_track *track);

/* Goes to the next frame or, once there is a timeline, to any in it. */
yf_status track_go_to(yf_track *track, int64_t index, yf_error *error);

/* Makes the timeline, without decoding. It needs a source that can be read twice. */
yf_status track_survey(yf_track *track, yf_horizon horizon, yf_error *error);

/* For the kinds: makes the timeline of `count` frames, whose times they then fill in. */
yf_status track_make_timeline(yf_track *track, int64_t count, bool is_whole, yf_error *error);

/* NULL unless it is coded video. It lasts until the cursor moves. */
static inline const AVStream *track_stream(const yf_track *track)
{
    return track->demuxer ? track->demuxer->stream : NULL;
}

/* What to take from a time in a stretch of the input's own clock, to get the frames' time. */
double track_offset(const yf_track *track, int stretch);

#endif
