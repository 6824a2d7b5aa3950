/* What a sequence header says of all its pictures. */
#ifndef YF_VIDEO_SYNTAX_SEQUENCE_H
#define YF_VIDEO_SYNTAX_SEQUENCE_H

#include <libavutil/pixfmt.h>
#include <libavutil/rational.h>

#include "video/pictures/crop.h"
#include "video/source/syntax/bits.h"

/* Numbered as chroma_format_idc is. */
typedef enum yf_chroma_format { CHROMA_NONE, CHROMA_420, CHROMA_422, CHROMA_444 } yf_chroma_format;

typedef struct yf_sequence_header {
    int width, height; /* as coded */
    yf_margins crop;
    yf_chroma_format chroma;
    int depth;

    /* The header is cut short, or asks for something that decoders do not all treat alike. */
    bool is_unusual;

    /* Each is unspecified, or 0, where the header is silent. */
    AVRational pixel_shape;
    enum AVColorRange range;
    bool has_colour; /* it states the next three */
    enum AVColorPrimaries primaries;
    enum AVColorTransferCharacteristic transfer;
    enum AVColorSpace matrix;
    enum AVChromaLocation siting;

    bool may_code_fields;
    bool states_reordering, reorders; /* frames are shown in another order than they are coded */

    /* The layout of its picture timing SEI. */
    bool has_pic_struct;
    uint32_t delay_bits, offset_bits; /* before pic_struct, and in each time_offset */
} yf_sequence_header;

enum { LARGEST_SIDE = 1 << 16 };

/* 4:2:0 of 8 bits, with no size and no tags. */
yf_sequence_header sequence_default(void);

/* bit_depth_luma_minus8 and bit_depth_chroma_minus8. */
void sequence_read_depths(yf_sequence_header *sequence, yf_bits *bits);

/* The flag and the four offsets of H.264's frame cropping, or of HEVC's conformance window. */
void sequence_read_crop(yf_sequence_header *sequence, yf_bits *bits);

/* colour_primaries, transfer_characteristics and matrix_coefficients, of ITU-T H.273. */
void sequence_read_colour(yf_sequence_header *sequence, yf_bits *bits);

/* Each reads the rest of an SPS: H.264's from after frame_mbs_only_flag, and HEVC's from after its
 * short-term reference picture sets. */
void sequence_finish_h264(yf_sequence_header *sequence, yf_bits bits);
void sequence_finish_hevc(yf_sequence_header *sequence, yf_bits bits, uint32_t poc_bits);

#endif
