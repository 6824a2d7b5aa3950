/* A clip for a camera to play in a loop, and what FFmpeg's own decoder makes of it. */
#ifndef TESTS_LIVE_FOOTAGE_H
#define TESTS_LIVE_FOOTAGE_H

#include <stdbool.h>

#include <libavcodec/packet.h>
#include <yuvfuse/video.h>

typedef struct footage {
    bool is_hevc;
    int rate, width, height;
    int count;
    AVPacket **packets; /* in the order of decoding, with their frames' numbers as pts */
    uint32_t *sums;     /* of each frame */
} footage;

/* Takes 8-bit 4:2:0 H.264 or HEVC with start codes, as in MPEG-TS. False on failure. */
bool footage_load(footage *loaded, const char *path);
void footage_free(footage *loaded);

/* The number of the frame that is exactly `image`, which may be on a device; or else -1. */
int footage_find(const footage *clip, yf_context *context, const yf_image *image);

#endif
