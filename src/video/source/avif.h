/* FFmpeg 5.1 cannot read an AVIF picture whose `iloc` box comes before its `pitm` box, though any
 * order is valid. This serves such a file with the two the other way round. */
#ifndef YF_VIDEO_AVIF_H
#define YF_VIDEO_AVIF_H

#include <libavformat/avio.h>

/* NULL for any other file, and with an FFmpeg that needs no help. */
AVIOContext *avif_open_reordered(const char *url);
void avif_close(AVIOContext **io);

#endif
