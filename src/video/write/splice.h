/* One sound track of a movie, spliced from a stretch of each input's. Times are in seconds on the
 * movie's clock, and functions return an FFmpeg result. */
#ifndef YF_VIDEO_SPLICE_H
#define YF_VIDEO_SPLICE_H

#include <libavformat/avformat.h>

#include "video/read/sound.h"
#include "video/write/muxer.h"
#include "video/write/recoder.h"

typedef enum yf_splice_mode {
    SPLICE_COPY,
    SPLICE_RECODE,
    SPLICE_SILENCE, /* the input has no such track, or one that cannot be converted */
} yf_splice_mode;

/* Positions count samples from the movie's start. It must not move once it is open. */
typedef struct yf_splice {
    yf_muxer *muxer;
    AVStream *stream;
    AVCodecParameters *parameters;
    bool can_encode;    /* FFmpeg can make packets that fit this track */
    yf_recoder recoder; /* open from when it is needed until packets are copied again */
    int64_t next;       /* where the last packet in the file ends */
    bool has_packets;

    /* Of the input at hand. */
    const yf_sound_track *source;
    yf_splice_mode mode;
    int64_t shift;      /* from its clock to the movie's */
    int64_t nudge;      /* added to that, so that its packets follow the last join directly */
    int64_t start, end; /* of its frames; the end is far off until it is known */
    bool is_last, is_joined;
    AVPacket *held; /* its latest packet, which may turn out to reach past the end */
} yf_splice;

/* Adds a track for `source` to `muxer`, coded as it is unless the container cannot hold that, or
 * the track `needs_encoder` and FFmpeg has none for that. Where no coding will do, `stream` stays
 * NULL. Close it after a failure too. */
int splice_open(yf_splice *splice, yf_muxer *muxer, const yf_sound_track *source,
                bool needs_encoder);

/* Starts on an input, whose first frame is shown at `start`. `source` is NULL if it has no such
 * track, and `offset` takes its times to the movie's. */
int splice_begin(yf_splice *splice, const yf_sound_track *source, double offset, double start);

/* Takes over the source's next packet. */
int splice_add(yf_splice *splice, AVPacket *packet);

/* Keeps silence abreast of the frames. */
int splice_advance(yf_splice *splice, double time);

/* Says where the input's frames end. Its remaining packets may then be added, before splice_end. */
void splice_limit(yf_splice *splice, double end, bool is_last);
int splice_end(yf_splice *splice);

/* After the last input has ended. */
int splice_finish(yf_splice *splice);

void splice_close(yf_splice *splice);

#endif
