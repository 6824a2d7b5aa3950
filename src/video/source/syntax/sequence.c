/* Names are those of ITU-T H.264 and H.265, 7.3 and E. */
#include "video/source/syntax/sequence.h"

#include <libavutil/pixdesc.h>

yf_sequence_header sequence_default(void)
{
    return (yf_sequence_header){.chroma = CHROMA_420,
                                .depth = 8,
                                .pixel_shape = {0, 1},
                                .offset_bits = 24,
                                .primaries = AVCOL_PRI_UNSPECIFIED,
                                .transfer = AVCOL_TRC_UNSPECIFIED,
                                .matrix = AVCOL_SPC_UNSPECIFIED};
}

void sequence_read_depths(yf_sequence_header *sequence, yf_bits *bits)
{
    const uint32_t luma = read_code(bits, UINT32_MAX), chroma = read_code(bits, UINT32_MAX);
    sequence->depth = 8 + (int)FFMIN(luma, 8);
    sequence->is_unusual |= luma != chroma;
}

void sequence_read_crop(yf_sequence_header *sequence, yf_bits *bits)
{
    if (!read_bit(bits))
        return;
    const uint32_t across = sequence->chroma == CHROMA_420 || sequence->chroma == CHROMA_422;
    const uint32_t down = (sequence->chroma == CHROMA_420) + sequence->may_code_fields;
    yf_margins *crop = &sequence->crop;
    crop->left = read_code(bits, LARGEST_SIDE) << across;
    crop->right = read_code(bits, LARGEST_SIDE) << across;
    crop->top = read_code(bits, LARGEST_SIDE) << down;
    crop->bottom = read_code(bits, LARGEST_SIDE) << down;
}

void sequence_read_colour(yf_sequence_header *sequence, yf_bits *bits)
{
    sequence->has_colour = true;
    sequence->primaries = read_bits(bits, 8);
    sequence->transfer = read_bits(bits, 8);
    sequence->matrix = read_bits(bits, 8);
    sequence->is_unusual |= !av_color_primaries_name(sequence->primaries) ||
                            !av_color_transfer_name(sequence->transfer) ||
                            !av_color_space_name(sequence->matrix);
}

static AVRational read_pixel_shape(yf_bits *bits)
{
    enum { EXTENDED_SAR = 255 };
    static const AVRational shapes[] = {{0, 1},   {1, 1},    {12, 11}, {10, 11}, {16, 11}, {40, 33},
                                        {24, 11}, {20, 11},  {32, 11}, {80, 33}, {18, 11}, {15, 11},
                                        {64, 33}, {160, 99}, {4, 3},   {3, 2},   {2, 1}};
    const uint32_t idc = read_bits(bits, 8);
    if (idc != EXTENDED_SAR)
        return shapes[idc < FF_ARRAY_ELEMS(shapes) ? idc : 0];
    const uint32_t both = read_bits(bits, 32);
    return (AVRational){(int)(both >> 16), (int)(both & 0xffff)};
}

/* The start of the VUI, which is the same in both. */
static void read_usability(yf_sequence_header *sequence, yf_bits *bits)
{
    if (read_bit(bits))
        sequence->pixel_shape = read_pixel_shape(bits);
    read_bits(bits, read_bit(bits)); /* overscan */
    if (read_bit(bits)) {
        sequence->range = read_bits(bits, 4) & 1 ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
        if (read_bit(bits))
            sequence_read_colour(sequence, bits);
    }
    sequence->siting = AVCHROMA_LOC_LEFT;
    if (read_bit(bits)) {
        sequence->siting += read_code(bits, 5);
        skip_codes(bits, 1);
    }
}

/* A flag, and hrd_parameters if it is set. */
static bool read_hrd(yf_sequence_header *sequence, yf_bits *bits)
{
    if (!read_bit(bits))
        return false;
    const uint32_t buffers = read_code(bits, 31) + 1;
    read_bits(bits, 8);
    for (uint32_t i = 0; i < buffers; i++) {
        skip_codes(bits, 2);
        read_bit(bits);
    }
    const uint32_t lengths = read_bits(bits, 20); /* 5 bits each */
    sequence->delay_bits = (lengths >> 10 & 31) + (lengths >> 5 & 31) + 2;
    sequence->offset_bits = lengths & 31;
    return true;
}

void sequence_finish_h264(yf_sequence_header *sequence, yf_bits bits)
{
    sequence->height <<= sequence->may_code_fields;
    read_bits(&bits, 1 + sequence->may_code_fields);
    sequence_read_crop(sequence, &bits);
    const bool has_vui = read_bit(&bits);
    if (has_vui) {
        read_usability(sequence, &bits);
        read_bits(&bits, 65 * read_bit(&bits)); /* timing */
        const bool has_nal_hrd = read_hrd(sequence, &bits), has_vcl_hrd = read_hrd(sequence, &bits);
        read_bits(&bits, has_nal_hrd || has_vcl_hrd);
        sequence->has_pic_struct = read_bit(&bits);
    }
    sequence->is_unusual |= bits.has_failed;
    /* Some cameras cut the bitstream restrictions short, and decoders then do without them. */
    if (has_vui && read_bit(&bits) && !sequence->states_reordering) {
        read_bit(&bits);
        skip_codes(&bits, 4);
        sequence->reorders = read_code(&bits, 16);
        sequence->states_reordering = !bits.has_failed;
    }
}

void sequence_finish_hevc(yf_sequence_header *sequence, yf_bits bits, uint32_t poc_bits)
{
    if (read_bit(&bits)) /* long-term references */
        read_bits(&bits, read_code(&bits, 32) * (poc_bits + 1));
    sequence->range = AVCOL_RANGE_MPEG;
    sequence->siting = AVCHROMA_LOC_LEFT;
    if (read_bits(&bits, 3) & 1) {
        read_usability(sequence, &bits);
        sequence->has_pic_struct = read_bits(&bits, 3) & 1;
    }
    if (sequence->chroma != CHROMA_420)
        sequence->siting = AVCHROMA_LOC_UNSPECIFIED;
    sequence->is_unusual |= bits.has_failed;
}
