/* libavcodec's HEVC and AV1 decoders as a plugin for libheif. Its own decoders print to standard
 * error, pass damaged data off as a picture, and on some systems are not installed with it. */
#ifndef YF_VIDEO_PLUGIN_H
#define YF_VIDEO_PLUGIN_H

#include <stdbool.h>

#include <libavutil/pixfmt.h>

typedef struct yf_plugin_use {
    int threads; /* for each coded picture */

    /* The plugin sets these from the first bitstream, since libheif does not pass them on. */
    enum AVColorPrimaries primaries;
    enum AVColorTransferCharacteristic transfer;
    enum AVColorRange range;
    bool has_tags;
} yf_plugin_use;

/* Starts libheif and registers the plugin, the first time. */
void plugin_start(void);

/* Has libheif choose the plugin for what it decodes on the calling thread, until this is called
 * with NULL. At all other times the plugin claims no codec, so a host program's own use of libheif
 * is as it was. */
void plugin_use(yf_plugin_use *use);

#endif
