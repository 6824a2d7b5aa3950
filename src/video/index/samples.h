/* Reads the packets that a table lists, from any of its starts. The table says only where they are:
 * a scan that is resumed there gives them their roles, and finds out whether the start is true. */
#ifndef YF_VIDEO_SAMPLE_READER_H
#define YF_VIDEO_SAMPLE_READER_H

#include "video/index/catalog.h"
#include "video/index/lineup.h"

/* Set the first three, and leave the rest zero. It must not move after that. */
typedef struct yf_sample_reader {
    yf_index *index;
    yf_fetcher *fetcher;
    bool reads_ahead;

    yf_scan scan;
    int64_t serial; /* of the packet that the scan reads next */
    bool is_in_damage;
} yf_sample_reader;

/* Resumes `scan` at a start of the table. */
yf_status samples_begin(yf_sample_reader *reader, int64_t start, yf_error *error);

/* As scan_next, but a failure to read is not put off. `lineup` may be NULL. */
yf_status samples_next(yf_sample_reader *reader, yf_lineup *lineup, yf_packet *packet,
                       yf_error *error);

/* Begins at a start, and gives the first frame that decoding from it gives; -1 if it is false. */
yf_status samples_try_start(yf_sample_reader *reader, int64_t start, int64_t *frame,
                            yf_error *error);

#endif
