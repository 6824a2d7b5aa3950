/* What a packet says beside its picture: the SEI of H.264 and HEVC, and AV1's metadata. */
#ifndef YF_VIDEO_MESSAGES_H
#define YF_VIDEO_MESSAGES_H

#include <libavutil/mastering_display_metadata.h>

#include "video/source/syntax/codecs.h"

/* Values of pic_struct, in H.264's table D-1. HEVC's begins in the same way. */
enum { PIC_FRAME, PIC_TOP, PIC_BOTTOM, PIC_TOP_BOTTOM, PIC_BOTTOM_TOP, PIC_TOP_BOTTOM_TOP };

typedef struct yf_messages {
    bool has_content_light, has_display, has_orientation, has_transfer, has_pic_struct;
    AVContentLightMetadata content_light;
    AVMasteringDisplayMetadata display;
    int32_t orientation[9]; /* as AV_FRAME_DATA_DISPLAYMATRIX has it */
    enum AVColorTransferCharacteristic transfer;

    uint32_t pic_struct;
    unsigned scan_types; /* a bit for each ct_type of H.264's clock timestamps */

    /* Only libavcodec can tell what comes of them, as with film grain. */
    bool is_unusual;
} yf_messages;

/* Adds what an SEI unit says. `payload` follows the unit's header. */
void messages_read_sei(yf_messages *messages, enum AVCodecID codec,
                       const yf_sequence_header *sequence, yf_bits payload);

void messages_read_av1(yf_messages *messages, yf_span metadata);

/* Gives a frame the side data for its light and orientation. False if there is no memory. */
bool messages_attach(const yf_messages *messages, AVFrame *frame);

#endif
