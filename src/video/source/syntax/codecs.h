/* What the inspectors of the codecs share. */
#ifndef YF_VIDEO_CODECS_H
#define YF_VIDEO_CODECS_H

#include "video/source/syntax/bits.h"
#include "video/source/syntax/sequence.h"
#include "video/source/syntax/syntax.h"

typedef struct yf_parameter_set {
    uint32_t key; /* its kind and identifier, in the order in which a decoder needs them */
    uint8_t *data;
    size_t size;
} yf_parameter_set;

typedef struct yf_inspector {
    /* Reads the container's extradata, or a replacement of it. Optional */
    void (*configure)(yf_syntax *syntax, yf_span extradata);
    void (*inspect)(yf_syntax *syntax, const AVPacket *packet, yf_facts *facts);
    size_t state_size;
    bool has_units; /* its packets are NAL units, with start codes or lengths between them */

    /* As syntax_find_picture. NULL if each key frame brings all the sets that it needs. */
    bool (*find_picture)(const yf_syntax *syntax, yf_span head, size_t *at);
} yf_inspector;

struct yf_syntax {
    enum AVCodecID codec;
    const yf_inspector *inspector;
    void *state; /* the inspector's own, which starts as zeros */

    int stated_length_size; /* of a NAL unit's length, by the extradata; 0 for start codes */
    int length_size;        /* the same, of the packet that was inspected last */

    yf_parameter_set *sets; /* the latest of each key, in the order of the keys */
    int set_count;
    yf_parameters parameters; /* its `sets` is made when it is asked for */
    bool has_news;            /* the packet that was inspected last has changed those */
    bool may_hide_pictures;   /* a sound packet need not show a frame */
    bool lacks_memory;

    const yf_sequence_header *sequence; /* of the last picture of H.264 or HEVC, or NULL */

    int64_t anchor_order; /* of the picture that the next one's order count is measured from */
    uint32_t anchor_count;
};

extern const yf_inspector h264_inspector, hevc_inspector, mpeg2_inspector, mpeg4_inspector,
    vp8_inspector, vp9_inspector, av1_inspector;

void keep_parameter_set(yf_syntax *syntax, uint32_t key, yf_span set);

/* Turns the low `bits` of a picture order count into yf_facts.order. A picture that `restarts` the
 * count is shown after all before it. Later counts are measured from one that `is_anchor`. */
int64_t unwrap_order(yf_syntax *syntax, uint32_t count, int bits, bool restarts, bool is_anchor);

/* Whether entropy-coded data has a long run of zeros before its end. No encoder writes that, but a
 * broken download does, and decoders turn it into a picture without complaint. */
bool has_hole(yf_span data);

/* Gives what follows the next start code, 00 00 01; nothing if there is none. */
yf_span after_start_code(yf_span span);

/* The NAL units of a packet or of extradata. */
typedef struct yf_nal_units {
    yf_span rest;
    int length_size; /* 0 for start codes */
    bool is_torn;    /* a length ran past the end */
} yf_nal_units;

yf_nal_units units_of_packet(yf_syntax *syntax, const AVPacket *packet);
bool next_unit(yf_nal_units *units, yf_span *unit);

/* syntax_find_picture for units with lengths, given what the first byte of a slice is like. */
bool find_slice(const yf_syntax *syntax, yf_span head, size_t *at, bool is_slice(uint8_t header));

/* Takes the next message off the payload of an SEI unit. False if there is no more. */
bool next_sei_message(yf_bits *bits, uint32_t *type, uint32_t *size, yf_bits *message);

/* Clears is_disposable, and sets has_lasting_message, as the payload of an SEI unit requires. */
void weigh_sei(yf_bits bits, yf_facts *facts);

/* One of AV1's open bitstream units. */
typedef struct yf_obu {
    int type;
    yf_span whole, payload;
} yf_obu;

enum { OBU_SEQUENCE_HEADER = 1, OBU_FRAME_HEADER = 3, OBU_METADATA = 5, OBU_FRAME };

/* False at the end, and where `rest` does not begin with a whole one. It is then left as it is. */
bool next_obu(yf_span *rest, yf_obu *obu);

/* The bits of a NAL unit, after a header of so many bytes. */
static inline yf_bits payload_of(yf_span unit, size_t header)
{
    return (yf_bits){span_after(unit, header), .is_escaped = true};
}

#endif
