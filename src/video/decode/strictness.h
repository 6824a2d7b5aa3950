/* Says when libavcodec's MPEG-1 and MPEG-2 decoder may be asked to fail at any error. It alone sees
 * a slice that breaks off after it has run into the next row, since every block is then painted. */
#ifndef YF_VIDEO_STRICTNESS_H
#define YF_VIDEO_STRICTNESS_H

#include <stdbool.h>

#include <libavcodec/avcodec.h>

typedef struct yf_strictness {
    bool is_progressive; /* the last sequence extension has said so */
    bool is_on;          /* an error is sure to be the last packet's own, and to mean damage */
} yf_strictness;

/* Sets up a decoder that does not conceal for the packet that it is about to get. */
void choose_strictness(yf_strictness *strictness, AVCodecContext *codec, const AVPacket *packet);

#endif
