/* Finds what a demuxer passes over in silence. Most resume after damage, and end quietly where a
 * file is cut short, so the packets are compared with the bytes read and the header's promises. */
#ifndef YF_VIDEO_HOLES_H
#define YF_VIDEO_HOLES_H

#include "video/source/source.h"

typedef struct yf_holes {
    /* Data is missing before the last video packet. Whoever acts on that clears it. */
    bool is_open;

    /* These are known at the end. */
    bool is_cut;           /* frames are missing at the end, or at an unknown place */
    bool cuts_last_packet; /* which the demuxer has not flagged */
    int64_t unread_frames; /* how many, if a table says; or else 0 */
    double promised_end;   /* of the video, in seconds, if the header says; or else 0 */

    bool counts_bytes; /* so the packets of every stream must be read */
    int lost_parts;    /* of a list */

    const yf_source *source;
    AVFormatContext *format;
    AVStream *stream;
    int64_t stated_size; /* of the file; 0 if its writer never went back to finish the header */
    bool has_table;
    int entry;                    /* of the table, that the next video packet should be */
    int64_t packets;              /* of video */
    int64_t byte_start, byte_end; /* of the last packet */
    bool skipped_bytes;           /* since the last video packet */
    double video_end, any_end;    /* in seconds */
} yf_holes;

/* `has_table` says whether the container listed its packets before any was read. */
void holes_start(yf_holes *holes, const yf_source *source, AVFormatContext *format,
                 AVStream *stream, bool has_table);

/* Takes each packet of any stream. AVI's times are mere counts, so they are mended after a hole. */
void holes_watch(yf_holes *holes, AVPacket *packet);

void holes_end(yf_holes *holes, bool ends_in_bad_data);

#endif
