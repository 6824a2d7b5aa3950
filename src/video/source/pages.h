/* The demuxers of Ogg and ASF pass over a bad page or data packet in silence, so the file's bytes
 * are looked at again. Each function takes the positions of two packets of one stream. */
#ifndef YF_VIDEO_PAGES_H
#define YF_VIDEO_PAGES_H

#include <stdbool.h>

#include <libavformat/avformat.h>

/* Whether one of that stream's pages between them is missing, or fails its checksum. */
bool ogg_lacks_page(AVIOContext *io, int64_t from, int64_t to);

/* Whether the data packets between them, which all have one size, are out of step. */
bool asf_lacks_packet(AVIOContext *io, unsigned packet_size, int64_t from, int64_t to);

#endif
