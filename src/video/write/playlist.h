/* The playlist of an HLS output (RFC 8216). It only grows, so it is valid at every moment, and a
 * segment costs the same however many there are. */
#ifndef YF_VIDEO_PLAYLIST_H
#define YF_VIDEO_PLAYLIST_H

#include <libavformat/avio.h>

#include "video/common.h"

typedef struct yf_hls_playlist {
    AVIOContext *io;
    int longest; /* segment, in whole seconds */
} yf_hls_playlist;

/* `name` is relative to the playlist. With `precedes_gap`, the next segment begins long after this
 * one ends. Returns an FFmpeg result. */
int hls_add_segment(yf_hls_playlist *playlist, const char *name, double seconds, bool precedes_gap);

void hls_end(yf_hls_playlist *playlist);

#endif
