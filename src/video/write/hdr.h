/* What HDR needs beyond a codec's colour tags: its mastering metadata, and PNG's own tag. */
#ifndef YF_VIDEO_HDR_H
#define YF_VIDEO_HDR_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/mastering_display_metadata.h>

#include "video/common.h"

/* A part is zero where it is unknown. */
typedef struct yf_mastering {
    AVMasteringDisplayMetadata display;
    AVContentLightMetadata content;
} yf_mastering;

/* What still holds of the source's metadata for the `stored` frames. `source` may be NULL. */
yf_mastering mastering_of(const yf_video_info *source, const yf_image *stored);

/* Adds it to the "key=value" pairs that x264 or x265 takes, which both spell alike but for the
 * names of the two keys. A key that is there already stays. Returns an FFmpeg result. */
int mastering_to_parameters(const yf_mastering *mastering, const char *display_key,
                            const char *content_key, AVDictionary **parameters);

yf_status mastering_to_stream(const yf_mastering *mastering, AVStream *stream, yf_error *error);

/* Writes an encoded PNG, with the cICP chunk that names its curve and primaries if `codec` has
 * them. */
void write_tagged_png(AVIOContext *io, const AVCodecContext *codec, const AVPacket *png);

#endif
