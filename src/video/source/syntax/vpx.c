/* The first bits of the frame headers of VP8 (RFC 6386), VP9 and AV1. None of the three reorders
 * its frames: a picture that is coded early is hidden, and a later packet shows it. */
#include <libavutil/intreadwrite.h>

#include "video/source/syntax/codecs.h"

/* ---- VP8 ---- */

static void inspect_vp8(yf_syntax *syntax, const AVPacket *packet, yf_facts *facts)
{
    (void)syntax;
    const uint32_t tag = packet->size >= 3 ? AV_RL24(packet->data) : UINT32_MAX;
    facts->is_key = !(tag & 1);
    facts->is_shown = tag & 0x10;
    facts->is_faulty = has_hole((yf_span){packet->data, (size_t)packet->size});
    facts->has_picture = true;
    facts->ordering = ORDER_AS_DECODED;
    facts->is_broken =
        tag >> 5 > (uint32_t)packet->size ||
        (facts->is_key && (packet->size < 10 || AV_RB24(packet->data + 3) != 0x9d012a));
}

const yf_inspector vp8_inspector = {NULL, inspect_vp8};

/* ---- VP9 ----
 * No frame is disposable: one that is no reference still lends the next its motion vectors. */

static void read_vp9_frame(yf_span frame, yf_facts *facts)
{
    yf_bits bits = {frame};
    const bool has_marker = read_bits(&bits, 2) == 2;
    read_bits(&bits, read_bits(&bits, 2) == 3); /* profile 3 has a bit to spare */
    const bool shows_existing = read_bit(&bits);
    const bool is_key = !shows_existing && !read_bit(&bits);
    facts->is_shown |= shows_existing || read_bit(&bits);
    if (facts->has_picture)
        return;
    facts->has_picture = true;
    facts->is_key = is_key;
    facts->is_broken = !has_marker || (is_key && (read_bits(&bits, 25) & 0xffffff) != 0x498342);
}

static void inspect_vp9(yf_syntax *syntax, const AVPacket *packet, yf_facts *facts)
{
    (void)syntax;
    /* A superframe ends in the sizes of its frames, between two copies of a marker. */
    yf_span rest = {packet->data, (size_t)packet->size};
    const uint8_t marker = rest.data[rest.size - 1];
    const size_t count = (marker & 7) + 1, width = (marker >> 3 & 3) + 1;
    const size_t table_size = 2 + count * width;
    const bool has_table =
        marker >> 5 == 6 && rest.size >= table_size && rest.data[rest.size - table_size] == marker;
    const uint8_t *sizes = has_table ? rest.data + rest.size - table_size + 1 : NULL;
    facts->is_faulty = has_hole((yf_span){rest.data, rest.size - (has_table ? table_size : 0)});
    facts->ordering = ORDER_AS_DECODED;
    read_vp9_frame(rest, facts);
    for (size_t i = 1; sizes && i < count; i++, sizes += width) {
        size_t size = 0;
        for (size_t byte = 0; byte < width; byte++)
            size |= (size_t)sizes[byte] << 8 * byte;
        rest = span_after(rest, size);
        read_vp9_frame(rest, facts);
    }
}

const yf_inspector vp9_inspector = {NULL, inspect_vp9};

/* ---- AV1 ---- */

enum { OBU_HAS_SIZE = 2, OBU_HAS_EXTENSION = 4, AV1C_HEADER = 4, SELECTED_BY_FRAME = 2 };

typedef struct yf_av1_state {
    bool is_still; /* reduced_still_picture_header */

    /* It has one layer, no decoder model and no frame IDs, and so the rest has been read. */
    bool is_plain;
    uint32_t screen_content_tools, integer_vectors, order_hint_bits;
} yf_av1_state;

static yf_av1_state read_av1_sequence(yf_span header)
{
    yf_bits bits = {header};
    yf_av1_state state = {read_bits(&bits, 5) & 1};
    if (state.is_still)
        return state;
    if (read_bit(&bits)) { /* timing_info */
        read_bits(&bits, 64);
        skip_codes(&bits, read_bit(&bits));
        if (read_bit(&bits))
            return state;
    }
    const bool has_display_delay = read_bit(&bits);
    if (read_bits(&bits, 5 + 12)) /* the number of operating points, and the first one's layers */
        return state;
    read_bits(&bits, read_bits(&bits, 5) > 7);
    read_bits(&bits, has_display_delay && read_bit(&bits) ? 4 : 0);
    const uint32_t size_bits = read_bits(&bits, 8);
    read_bits(&bits, (size_bits >> 4) + (size_bits & 15) + 2);
    if (read_bit(&bits))
        return state;
    const bool has_order_hint = read_bits(&bits, 8) & 1;
    read_bits(&bits, 2 * has_order_hint);
    state.screen_content_tools = read_bit(&bits) ? SELECTED_BY_FRAME : read_bit(&bits);
    if (state.screen_content_tools)
        state.integer_vectors = read_bit(&bits) ? SELECTED_BY_FRAME : read_bit(&bits);
    state.order_hint_bits = has_order_hint ? read_bits(&bits, 3) + 1 : 0;
    state.is_plain = !bits.has_failed;
    return state;
}

/* All that one frame hands on to another goes through the slots that it refreshes. */
static bool refreshes_nothing(const yf_av1_state *state, yf_span header)
{
    yf_bits bits = {header};
    /* Not an existing frame; frame_type INTER_FRAME; show_frame; not error_resilient_mode. */
    if (!state->is_plain || read_bits(&bits, 5) != 6)
        return false;
    read_bit(&bits);
    const bool has_tools = state->screen_content_tools == SELECTED_BY_FRAME
                               ? read_bit(&bits)
                               : state->screen_content_tools;
    read_bits(&bits, has_tools && state->integer_vectors == SELECTED_BY_FRAME);
    read_bits(&bits, 1 + state->order_hint_bits + 3);
    return !read_bits(&bits, 8) && !bits.has_failed;
}

static void read_av1_frame(const yf_av1_state *state, yf_span header, yf_facts *facts)
{
    const uint8_t bits = state->is_still ? 0x10 : header.data[0];
    if (!facts->has_picture) /* not an existing frame; frame_type KEY_FRAME; show_frame */
        facts->is_key = bits >> 4 == 1;
    facts->has_picture = true;
    facts->is_shown |= bits & 0x90;
    facts->is_disposable &= refreshes_nothing(state, header);
}

bool next_obu(yf_span *rest, yf_obu *obu)
{
    const uint8_t header = rest->size ? rest->data[0] : 0;
    yf_span after = span_after(*rest, header & OBU_HAS_EXTENSION ? 2 : 1);
    uint64_t size = header & OBU_HAS_SIZE ? 0 : after.size;
    for (int shift = 0, more = header & OBU_HAS_SIZE; more && after.size && shift < 56;
         shift += 7) {
        size |= (uint64_t)(after.data[0] & 0x7f) << shift;
        more = after.data[0] & 0x80;
        after = span_after(after, 1);
    }
    if (!header || header & 0x80 || size > after.size)
        return false;
    *obu = (yf_obu){header >> 3, {rest->data, rest->size - after.size + size}, {after.data, size}};
    *rest = span_after(after, size);
    return true;
}

/* False if the data is not a series of open bitstream units. */
static bool read_obus(yf_syntax *syntax, yf_span rest, yf_facts *facts)
{
    yf_av1_state *state = syntax->state;
    for (yf_obu obu; next_obu(&rest, &obu);) {
        facts->is_disposable &= obu.type != OBU_METADATA;
        if (!obu.payload.size)
            continue;
        if (obu.type == OBU_SEQUENCE_HEADER && obu.whole.data[0] & OBU_HAS_SIZE) {
            *state = read_av1_sequence(obu.payload);
            keep_parameter_set(syntax, 0, obu.whole);
        } else if (obu.type == OBU_FRAME || obu.type == OBU_FRAME_HEADER) {
            read_av1_frame(state, obu.payload, facts);
            facts->is_faulty |= has_hole(obu.payload);
        }
    }
    return !rest.size || (!rest.data[0] && facts->has_picture);
}

static void configure_av1(yf_syntax *syntax, yf_span extradata)
{
    read_obus(syntax, span_after(extradata, extradata.data[0] & 0x80 ? AV1C_HEADER : 0),
              &(yf_facts){0});
}

static void inspect_av1(yf_syntax *syntax, const AVPacket *packet, yf_facts *facts)
{
    *facts = (yf_facts){.ordering = ORDER_AS_DECODED, .is_disposable = true};
    facts->is_broken = !read_obus(syntax, (yf_span){packet->data, (size_t)packet->size}, facts);
    facts->is_disposable &= facts->has_picture;
}

const yf_inspector av1_inspector = {configure_av1, inspect_av1, sizeof(yf_av1_state)};
