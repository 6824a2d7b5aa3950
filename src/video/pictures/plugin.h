/* libavcodec's HEVC and AV1 decoders as a plugin for libheif. Its own decoders print to standard
 * error, pass damaged data off as a picture, and on some systems are not installed with it. */
#ifndef YF_VIDEO_PLUGIN_H
#define YF_VIDEO_PLUGIN_H

/* Starts libheif and registers the plugin, the first time. */
void plugin_start(void);

/* Has libheif choose the plugin for what it decodes on the calling thread, with so many threads for
 * each picture, until this is called with 0. At all other times the plugin claims no codec, so a
 * host program's own use of libheif is as it was. */
void plugin_use(int threads);

#endif
