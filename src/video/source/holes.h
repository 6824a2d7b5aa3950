/* Finds what a demuxer passes over in silence. Most resume after damage, and end quietly where a
 * file is cut short, so the packets are compared with the bytes read and the header's promises. */
#ifndef YF_VIDEO_HOLES_H
#define YF_VIDEO_HOLES_H

#include "video/source/framing.h"

typedef struct yf_holes {
    /* Data is missing before the last video packet. Whoever acts on that clears it. */
    bool is_open;

    /* These are known at the end. */
    bool is_cut;           /* frames are missing at the end, or at an unknown place */
    bool cuts_last_packet; /* which the demuxer has not flagged */
    int64_t unread_frames; /* how many, if a table says; or else 0 */

    bool needs_all_streams; /* their packets must be read, to count their bytes or their time */

    /* The demuxer's caller keeps these. */
    yf_container_walk framing;
    int lost_parts;       /* of a list */
    int64_t lost_sync_at; /* in a transport stream, until that is told as a hole */

    AVFormatContext *format;
    AVStream *stream;
    int64_t stated_size; /* of the file; 0 if its writer never went back to finish the header */
    bool has_table;
    bool checks_links;         /* whether whole units lead from one video packet to the next */
    int entry;                 /* of the table, that the next video packet should be */
    int64_t packets;           /* of video */
    int64_t video_position;    /* of the last of them that had one, or -1 */
    int64_t byte_end;          /* of the last packet */
    bool is_torn;              /* the demuxer has flagged that packet */
    bool skipped_bytes;        /* since the last video packet */
    double video_end, any_end; /* in seconds */

    /* The steps from each video packet's time of decoding to the next. */
    int64_t last_dts;
    bool has_jumped_back, has_odd_step;
    int64_t frames_before_keys; /* that would fit in the gaps just before key frames */
} yf_holes;

/* `has_table` says whether the container listed its packets before any was read. */
void holes_start(yf_holes *holes, AVFormatContext *format, AVStream *stream, bool has_table);

/* Takes each packet of any stream. AVI's times are mere counts, so they are mended after a hole. */
void holes_watch(yf_holes *holes, AVPacket *packet);

void holes_end(yf_holes *holes, bool ends_in_bad_data);

#endif
