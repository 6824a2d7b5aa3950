/* Which inputs are live. Frames are dropped only from those, and only their end is a loss, so a
 * file that comes over a connection must not be taken for one. */
#ifndef YF_VIDEO_PACE_H
#define YF_VIDEO_PACE_H

#include "video/source/source.h"

typedef enum yf_pace {
    PACE_OURS,      /* a file or a pipe, which is read as it is needed */
    PACE_UNKNOWN,   /* bytes from a server, with no length: only their timing can tell */
    PACE_RECORDING, /* one of known duration, which a streaming protocol plays */
    PACE_LIVE,
    PACE_PLAYLIST, /* live, but a segment at a time */
} yf_pace;

static inline bool pace_is_live(yf_pace pace) { return pace >= PACE_LIVE; }

/* Whether it is known to be live before it has answered: by its protocol, or because it is on a
 * server and has been asked to reconnect or to keep the newest frames. */
bool input_seems_live(const yf_input *input);

/* `format` has read its header. */
yf_pace pace_of(const yf_source *source, const AVFormatContext *format);

/* Another thread may change this while the input plays. */
bool input_keeps_all(const yf_input *input);
void input_keep_all_by_default(yf_input *input);

/* Compares a stream's timestamps with the times at which they arrive. Start it from zero. */
typedef struct yf_pace_watch {
    double began_at, first_stamp;
} yf_pace_watch;

/* Takes each frame's time of decoding and of arrival, in seconds. Returns true when the two have
 * kept in step for so long that the sender must be pacing them. */
bool pace_watch(yf_pace_watch *watch, double stamp, double at);

#endif
