#include "video/decode/frame_headers.h"

#include <libavutil/intreadwrite.h>

static yf_sequence_header unreordered_sequence(void)
{
    yf_sequence_header sequence = sequence_default();
    sequence.states_reordering = true;
    return sequence;
}

static enum AVColorRange range_of(bool is_full)
{
    return is_full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
}

/* ---- VP8 (RFC 6386, 9.1 and 9.2) ---- */

yf_sequence_header sequence_of_vp8(yf_span key_frame)
{
    enum { WIDTH = 6, HEIGHT = 8, PARTITION = 10, SIZE_MASK = 0x3fff };
    yf_sequence_header sequence = unreordered_sequence();
    if (key_frame.size <= PARTITION)
        return sequence;
    sequence.width = AV_RL16(key_frame.data + WIDTH) & SIZE_MASK;
    sequence.height = AV_RL16(key_frame.data + HEIGHT) & SIZE_MASK;
    /* The first two arithmetically coded bits, color_space and clamping_type, are plain bits as
     * long as the first is 0. FFmpeg takes the second for the range. */
    sequence.is_unusual = key_frame.data[PARTITION] & 0x80;
    sequence.range = range_of(key_frame.data[PARTITION] & 0x40);
    sequence.matrix = AVCOL_SPC_BT470BG;
    return sequence;
}

/* ---- VP9 (6.2) ---- */

yf_sequence_header sequence_of_vp9(yf_span key_frame)
{
    static const enum AVColorSpace matrices[] = {
        AVCOL_SPC_UNSPECIFIED, AVCOL_SPC_BT470BG,    AVCOL_SPC_BT709,    AVCOL_SPC_SMPTE170M,
        AVCOL_SPC_SMPTE240M,   AVCOL_SPC_BT2020_NCL, AVCOL_SPC_RESERVED, AVCOL_SPC_RGB};
    yf_sequence_header sequence = unreordered_sequence();
    yf_bits bits = {key_frame};
    const bool has_more_chroma = read_bits(&bits, 3) & 1, is_deep = read_bit(&bits);
    read_bits(&bits, 4 + 24); /* the frame's flags, and the sync code */
    sequence.depth = is_deep ? 10 + 2 * (int)read_bit(&bits) : 8;
    sequence.matrix = matrices[read_bits(&bits, 3)];
    sequence.range = range_of(read_bit(&bits));
    sequence.width = (int)read_bits(&bits, 16) + 1;
    sequence.height = (int)read_bits(&bits, 16) + 1;
    /* Profiles 1 and 3 are laid out otherwise, and no GPU decodes them. */
    sequence.is_unusual = bits.has_failed || has_more_chroma || sequence.matrix == AVCOL_SPC_RGB;
    return sequence;
}

/* These are of profiles 0 and 2, whose first 4 bits are the marker and the profile. */
unsigned vp9_refreshed_slots(yf_span frame)
{
    yf_bits bits = {frame};
    const bool is_deep = read_bits(&bits, 4) & 1;
    if (read_bit(&bits))
        return 0;
    if (!read_bit(&bits)) /* a key frame */
        return (1U << VP9_SLOTS) - 1;
    const bool is_shown = read_bit(&bits), is_resilient = read_bit(&bits);
    const bool is_intra = !is_shown && read_bit(&bits);
    read_bits(&bits, is_resilient ? 0 : 2);
    read_bits(&bits, is_intra ? 24 + 5 * is_deep : 0); /* the sync code, and color_config */
    return read_bits(&bits, VP9_SLOTS);
}

int vp9_shown_slot(yf_span frame)
{
    return frame.size && frame.data[0] & 8 ? frame.data[0] & (VP9_SLOTS - 1) : -1;
}

/* ---- AV1 (5.5 and 5.9) ---- */

/* How the sequence header shapes the start of a key frame's header. */
typedef struct yf_av1_layout {
    uint32_t presentation_bits, removal_bits, id_bits, order_hint_bits;
    bool has_decoder_model;
    bool selects_screen_tools, has_screen_tools, selects_integer_vectors, has_superres;
} yf_av1_layout;

/* From timing_info_present_flag to the operating points. False if there are several. */
static bool read_operating_point(yf_bits *bits, yf_av1_layout *layout)
{
    uint32_t delay_bits = 0;
    if (read_bit(bits)) {
        const bool has_equal_intervals = read_bits(bits, 65) & 1;
        skip_codes(bits, has_equal_intervals);
        layout->has_decoder_model = read_bit(bits);
        if (layout->has_decoder_model) {
            delay_bits = read_bits(bits, 5) + 1;
            layout->removal_bits = (read_bits(bits, 32 + 5) & 31) + 1;
            const uint32_t presentation_bits = read_bits(bits, 5) + 1;
            layout->presentation_bits = has_equal_intervals ? 0 : presentation_bits;
        }
    }
    const bool has_display_delay = read_bit(bits);
    const bool has_layers = read_bits(bits, 5 + 12);
    read_bits(bits, read_bits(bits, 5) > 7); /* the level, and the tier */
    if (layout->has_decoder_model && read_bit(bits))
        read_bits(bits, 2 * delay_bits + 1);
    else
        layout->removal_bits = 0;
    read_bits(bits, 4 * (has_display_delay && read_bit(bits)));
    return !has_layers;
}

/* From frame_id_numbers_present_flag to enable_restoration. */
static void read_tools(yf_bits *bits, yf_av1_layout *layout)
{
    if (read_bit(bits)) {
        layout->id_bits = read_bits(bits, 4) + 2;
        layout->id_bits += read_bits(bits, 3) + 1;
    }
    const bool has_order_hints = read_bits(bits, 8) & 1;
    read_bits(bits, 2 * has_order_hints);
    layout->selects_screen_tools = read_bit(bits);
    layout->has_screen_tools = layout->selects_screen_tools || read_bit(bits);
    if (layout->has_screen_tools) {
        layout->selects_integer_vectors = read_bit(bits);
        read_bits(bits, !layout->selects_integer_vectors);
    }
    layout->order_hint_bits = has_order_hints ? read_bits(bits, 3) + 1 : 0;
    layout->has_superres = read_bits(bits, 3) >> 2;
}

/* color_config, of the main profile. */
static void read_colour(yf_bits *bits, yf_sequence_header *sequence)
{
    static const enum AVChromaLocation sitings[4] = {AVCHROMA_LOC_UNSPECIFIED, AVCHROMA_LOC_LEFT,
                                                     AVCHROMA_LOC_TOPLEFT};
    sequence->depth = read_bit(bits) ? 10 : 8;
    sequence->chroma = read_bit(bits) ? CHROMA_NONE : CHROMA_420;
    if (read_bit(bits))
        sequence_read_colour(sequence, bits);
    sequence->range = range_of(read_bit(bits));
    if (sequence->chroma)
        sequence->siting = sitings[read_bits(bits, 2)];
    sequence->is_unusual |= sequence->matrix == AVCOL_SPC_RGB;
}

/* Whether a key frame is coded and rendered at the size that its sequence states. */
static bool has_stated_size(yf_span key_frame, const yf_av1_layout *layout)
{
    yf_bits bits = {key_frame};
    read_bits(&bits, 4 + layout->presentation_bits + 1);
    const bool has_screen_tools =
        layout->selects_screen_tools ? read_bit(&bits) : layout->has_screen_tools;
    read_bits(&bits, (has_screen_tools && layout->selects_integer_vectors) + layout->id_bits);
    const bool overrides_size = read_bit(&bits);
    read_bits(&bits, layout->order_hint_bits);
    if (layout->has_decoder_model && read_bit(&bits))
        read_bits(&bits, layout->removal_bits);
    read_bits(&bits, 3 * (layout->has_superres && read_bit(&bits)));
    return !overrides_size && !read_bit(&bits) && !bits.has_failed;
}

yf_sequence_header sequence_of_av1(yf_span header, yf_span key_frame)
{
    yf_sequence_header sequence = unreordered_sequence();
    yf_av1_layout layout = {0};
    yf_bits bits = {header};
    /* The other profiles, which no GPU decodes, still pictures, and layers are not read on. */
    if (read_bits(&bits, 5) || !read_operating_point(&bits, &layout))
        return sequence;
    const uint32_t width_bits = read_bits(&bits, 4) + 1, height_bits = read_bits(&bits, 4) + 1;
    sequence.width = (int)read_bits(&bits, width_bits) + 1;
    sequence.height = (int)read_bits(&bits, height_bits) + 1;
    sequence.pixel_shape = (AVRational){1, 1};
    read_tools(&bits, &layout);
    read_colour(&bits, &sequence);
    sequence.is_unusual |= bits.has_failed || !has_stated_size(key_frame, &layout);
    return sequence;
}
