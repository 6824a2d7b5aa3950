#include "video/write/playlist.h"

#include <math.h>

#include <libavutil/common.h>

enum { LONGEST_SEGMENT = 999999 }; /* so that the header keeps its size when it is written again */

int hls_add_segment(yf_hls_playlist *playlist, const char *name, double seconds, bool precedes_gap)
{
    AVIOContext *io = playlist->io;
    const int whole = (int)lround(av_clipd(seconds, 1, LONGEST_SEGMENT));
    const int64_t end = avio_tell(io);
    int64_t result = 0;
    if (whole > playlist->longest) {
        playlist->longest = whole;
        result = avio_seek(io, 0, SEEK_SET);
        avio_printf(io,
                    "#EXTM3U\n#EXT-X-VERSION:3\n#EXT-X-TARGETDURATION:%06d\n"
                    "#EXT-X-MEDIA-SEQUENCE:0\n#EXT-X-PLAYLIST-TYPE:EVENT\n"
                    "#EXT-X-INDEPENDENT-SEGMENTS\n",
                    whole);
        if (result >= 0 && end)
            result = avio_seek(io, end, SEEK_SET);
    }
    /* In two parts, since printf's decimal point is the locale's. */
    const int64_t microseconds = llrint(seconds * 1e6);
    avio_printf(io, "#EXTINF:%" PRId64 ".%06d,\n%s\n%s", microseconds / 1000000,
                (int)(microseconds % 1000000), name, precedes_gap ? "#EXT-X-DISCONTINUITY\n" : "");
    return (int)FFMIN(result, 0);
}

void hls_end(yf_hls_playlist *playlist) { avio_printf(playlist->io, "#EXT-X-ENDLIST\n"); }
