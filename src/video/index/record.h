/* Makes an index by recording a scan, which works for any input. */
#ifndef YF_VIDEO_RECORD_H
#define YF_VIDEO_RECORD_H

#include "video/index/catalog.h"

/* Leaves `contents.stream` NULL if the input turns out to be live. */
yf_status record_scan(yf_index *index, yf_fetcher *fetcher, yf_source *source, yf_horizon horizon,
                      yf_error *error);

/* What PACKET_CHECK holds. */
static inline int64_t check_of(const AVPacket *packet)
{
    return (int64_t)(hash_bytes((yf_span){packet->data, (size_t)packet->size}) >> 41);
}

#endif
