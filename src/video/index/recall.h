/* Reads again the packets that a scan has recorded, and gives them the roles that it found. They
 * are read by their positions if they lie there in one piece, and otherwise through a demuxer. */
#ifndef YF_VIDEO_RECALL_H
#define YF_VIDEO_RECALL_H

#include "video/index/catalog.h"

/* Set the first two, and leave the rest zero. It must not move after that. */
typedef struct yf_recall {
    yf_index *index;
    yf_fetcher *fetcher;

    int64_t serial, start, shown; /* the next packet, the next start, and the frames so far */

    bool needs_demuxer; /* since a packet was not at its position */
    yf_input input;     /* the index's, with its track */
    yf_source source;
    yf_demuxer demuxer;
    int64_t demuxed;  /* the serial of its next packet */
    bool is_adrift;   /* it is not known to be there */
    bool cannot_seek; /* it is of a list, in which a seek has failed */
} yf_recall;

void recall_seek(yf_recall *recall, int64_t start);
yf_status recall_next(yf_recall *recall, yf_packet *packet, yf_error *error);
void recall_close(yf_recall *recall);

#endif
