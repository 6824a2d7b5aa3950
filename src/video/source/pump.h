/* Drains a stream on a thread of its own, whether or not its frames are being read. A sender does
 * not wait: over UDP the kernel would drop packets unseen, and over TCP the server would. */
#ifndef YF_VIDEO_PUMP_H
#define YF_VIDEO_PUMP_H

#include "video/source/backlog.h"
#include "video/source/pace.h"

typedef struct yf_pump yf_pump;

/* What to drain. All of it belongs to the pump's thread from pump_start to pump_close. */
typedef struct yf_inflow {
    yf_source *source;
    yf_pace pace;
    const AVFormatContext *format;
    const AVStream *stream;
    AVRational rate; /* that the container claims, or 0/1 */

    /* Fills the parcel's packet, `is_sound` and `follows_hole`. No data means the end. */
    yf_status (*read)(void *demuxer, yf_parcel *parcel, yf_error *error);
    void *demuxer;
} yf_inflow;

/* Of a live stream, reads up to the first frame at which decoding can start, and a little further
 * if that is quick. Close it after a failure too. */
yf_status pump_open(yf_pump **opened, const yf_inflow *inflow, yf_error *error);

/* Before pump_start: copies the format and its streams, for avformat_free_context. The video's gets
 * the size, rate and reordering that were seen. Free the copy after a failure too. */
yf_status pump_copy_format(const yf_pump *pump, AVFormatContext **copy, yf_error *error);

yf_status pump_start(yf_pump *pump, yf_error *error);

/* Waits for the next parcel, which has no packet at the end. The end of a live stream is a
 * failure. Release the parcel after a failure too. */
yf_status pump_take(yf_pump *pump, yf_parcel *parcel, yf_error *error);

void pump_close(yf_pump **closed);

#endif
