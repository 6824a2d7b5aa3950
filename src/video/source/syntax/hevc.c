/* HEVC's headers, as far as the short-term references. Names are those of ITU-T H.265, 7.3. */
#include <libavutil/common.h>

#include "video/source/syntax/codecs.h"

enum {
    NAL_RADL_N = 6,
    NAL_RASL_N = 8,
    NAL_RASL_R,
    NAL_BLA_W_LP = 16,
    NAL_IDR_W_RADL = 19,
    NAL_IDR_N_LP,
    NAL_CRA,
    NAL_VPS = 32,
    NAL_SPS,
    NAL_PPS,
    NAL_END_OF_SEQUENCE = 36,
    NAL_END_OF_STREAM,
    NAL_PREFIX_SEI = 39,
    NAL_SUFFIX_SEI,
};
enum { PROFILE_RANGE_EXTENSIONS = 4 };
enum { MOST_SPS = 16, MOST_PPS = 64, MOST_SETS = 64, MOST_REFERENCES = 16, HVCC_HEADER = 23 };
enum { RECENT_PICTURES = 64 };

/* A short-term reference picture set: differences of picture order count, in the standard's order,
 * which has the earlier pictures first and the nearest first. */
typedef struct yf_hevc_rps {
    int16_t deltas[MOST_REFERENCES + 1];
    bool is_used[MOST_REFERENCES + 1]; /* by this picture, and not merely kept for later ones */
    uint8_t count;
} yf_hevc_rps;

typedef struct yf_hevc_sps {
    bool is_known, has_separate_planes;
    uint8_t poc_bits, set_count, top_sub_layer;
    yf_hevc_rps sets[MOST_SETS];
    yf_sequence_header sequence;
} yf_hevc_sps;

typedef struct yf_hevc_pps {
    bool is_known, has_output_flag;
    uint8_t sps, extra_bits;
} yf_hevc_pps;

typedef struct yf_hevc_state {
    yf_hevc_sps sps[MOST_SPS];
    yf_hevc_pps pps[MOST_PPS];
    uint32_t held[MOST_REFERENCES + 2]; /* the low bits of the order counts of the references */
    int held_count;
    int64_t recent[RECENT_PICTURES]; /* a ring of the orders since the last key frame */
    uint64_t recent_count;
    bool has_sequence_ended, is_after_cra;
} yf_hevc_state;

/* ---- Reference picture sets ---- */

static bool comes_before(int delta, int other)
{
    return (delta < 0) != (other < 0) ? delta < 0 : abs(delta) < abs(other);
}

static void add_reference(yf_bits *bits, yf_hevc_rps *rps, int delta, bool is_used)
{
    bits->has_failed |= rps->count == MOST_REFERENCES || abs(delta) > INT16_MAX;
    if (bits->has_failed || !delta)
        return;
    int at = rps->count++;
    for (; at && comes_before(delta, rps->deltas[at - 1]); at--) {
        rps->deltas[at] = rps->deltas[at - 1];
        rps->is_used[at] = rps->is_used[at - 1];
    }
    rps->deltas[at] = (int16_t)delta;
    rps->is_used[at] = is_used;
}

/* st_ref_pic_set(index). A slice's own has the index after the last of the SPS. */
static yf_hevc_rps read_rps(yf_bits *bits, const yf_hevc_sps *sps, uint32_t index)
{
    yf_hevc_rps rps = {0};
    if (index && read_bit(bits)) {
        const uint32_t back = index == sps->set_count ? read_code(bits, index - 1) + 1 : 1;
        const yf_hevc_rps *base = &sps->sets[index - back];
        const int sign = read_bit(bits) ? -1 : 1;
        const int shift = sign * (int)(read_code(bits, INT16_MAX) + 1);
        for (int i = 0; i <= base->count; i++) { /* the last is the base's own picture */
            const bool is_used = read_bit(bits);
            if (is_used || read_bit(bits))
                add_reference(bits, &rps, base->deltas[i] + shift, is_used);
        }
        return rps;
    }
    uint32_t counts[2];
    for (int side = 0; side < 2; side++)
        counts[side] = read_code(bits, MOST_REFERENCES);
    for (int side = 0; side < 2; side++) {
        int distance = 0;
        for (uint32_t i = 0; i < counts[side]; i++) {
            distance += (int)read_code(bits, INT16_MAX) + 1;
            add_reference(bits, &rps, side ? distance : -distance, read_bit(bits));
        }
    }
    return rps;
}

/* Keeps the pictures that `rps` names, and this one. False if one that it uses is not there. */
static bool apply_rps(yf_hevc_state *state, const yf_hevc_rps *rps, uint32_t poc, uint32_t mask)
{
    uint32_t kept[FF_ARRAY_ELEMS(state->held)] = {poc};
    int count = 1;
    bool is_whole = true;
    for (int i = 0; i < rps->count; i++) {
        const uint32_t wanted = (poc + (uint32_t)rps->deltas[i]) & mask;
        bool is_held = false;
        for (int n = 0; n < state->held_count; n++)
            is_held |= state->held[n] == wanted;
        if (is_held || rps->is_used[i]) /* a decoder makes up one that it needs */
            kept[count++] = wanted;
        is_whole &= is_held || !rps->is_used[i];
    }
    memcpy(state->held, kept, sizeof kept);
    state->held_count = count;
    return is_whole;
}

/* The count begins anew only at a key frame. Where that is lost, the pictures after it may find all
 * their references among the earlier ones, and only a repeated order shows it. */
static bool repeats_order(yf_hevc_state *state, int64_t order, bool is_key)
{
    state->recent_count = is_key ? 0 : state->recent_count;
    bool is_repeated = false;
    for (uint64_t i = 0; i < FFMIN(state->recent_count, RECENT_PICTURES); i++)
        is_repeated |= state->recent[i] == order;
    state->recent[state->recent_count++ % RECENT_PICTURES] = order;
    return is_repeated;
}

/* ---- Parameter sets ---- */

static void skip_profile_tier_level(yf_bits *bits, uint32_t sub_layers)
{
    read_bits(bits, 96);
    const uint32_t flags = sub_layers ? read_bits(bits, 16) : 0;
    for (uint32_t i = 0; i < sub_layers; i++)
        read_bits(bits, 88 * (flags >> (15 - 2 * i) & 1) + 8 * (flags >> (14 - 2 * i) & 1));
}

static void skip_scaling_lists(yf_bits *bits)
{
    for (uint32_t size = 0; size < 4; size++)
        for (int matrix = 0; matrix < 6; matrix += size == 3 ? 3 : 1)
            skip_codes(bits, read_bit(bits) ? (size ? 64 : 16) + (size > 1) : 1);
}

static void read_sps(yf_syntax *syntax, yf_span unit)
{
    yf_bits bits = payload_of(unit, 2);
    yf_hevc_sps sps = {.is_known = true, .sequence = sequence_default()};
    yf_sequence_header *sequence = &sps.sequence;
    const uint32_t sub_layers = read_bits(&bits, 8) >> 1 & 7;
    sps.top_sub_layer = (uint8_t)sub_layers;
    sequence->is_unusual = unit.size > 3 && (unit.data[3] & 31) > PROFILE_RANGE_EXTENSIONS;
    skip_profile_tier_level(&bits, sub_layers);
    const uint32_t id = read_code(&bits, MOST_SPS - 1);
    sequence->chroma = read_code(&bits, 3);
    sps.has_separate_planes = sequence->chroma == CHROMA_444 && read_bit(&bits);
    sequence->is_unusual |= sps.has_separate_planes;
    sequence->width = (int)read_code(&bits, LARGEST_SIDE);
    sequence->height = (int)read_code(&bits, LARGEST_SIDE);
    sequence_read_crop(sequence, &bits);
    sequence_read_depths(sequence, &bits);
    sps.poc_bits = (uint8_t)(read_code(&bits, 12) + 4);
    skip_codes(&bits, 3 * (read_bit(&bits) ? sub_layers : 0) + 1);
    sequence->states_reordering = true;
    sequence->reorders = read_code(&bits, UINT32_MAX); /* in the highest sub-layer */
    skip_codes(&bits, 7);
    const bool has_scaling_lists = read_bit(&bits);
    if (has_scaling_lists && read_bit(&bits))
        skip_scaling_lists(&bits);
    if (read_bits(&bits, 3) & 1) { /* PCM */
        read_bits(&bits, 8);
        skip_codes(&bits, 2);
        read_bit(&bits);
    }
    sps.set_count = (uint8_t)read_code(&bits, MOST_SETS);
    for (uint32_t i = 0; i < sps.set_count; i++)
        sps.sets[i] = read_rps(&bits, &sps, i);
    if (bits.has_failed)
        return;
    sequence_finish_hevc(sequence, bits, sps.poc_bits);
    ((yf_hevc_state *)syntax->state)->sps[id] = sps;
    keep_parameter_set(syntax, NAL_SPS << 8 | id, unit);
}

static void read_pps(yf_syntax *syntax, yf_span unit)
{
    yf_bits bits = payload_of(unit, 2);
    const uint32_t id = read_code(&bits, MOST_PPS - 1);
    yf_hevc_pps pps = {.is_known = true, .sps = (uint8_t)read_code(&bits, MOST_SPS - 1)};
    pps.has_output_flag = read_bits(&bits, 2) & 1;
    pps.extra_bits = (uint8_t)read_bits(&bits, 3);
    if (bits.has_failed)
        return;
    ((yf_hevc_state *)syntax->state)->pps[id] = pps;
    syntax->may_hide_pictures |= pps.has_output_flag;
    keep_parameter_set(syntax, NAL_PPS << 8 | id, unit);
}

/* Negative for a unit of another layer, or with a header that is forbidden. */
static int type_of(yf_span unit)
{
    const bool is_base =
        unit.size >= 2 && !(unit.data[0] & 0x81) && unit.data[1] && unit.data[1] < 8;
    return is_base ? unit.data[0] >> 1 : -1;
}

static void read_unit(yf_syntax *syntax, yf_span unit)
{
    const int type = type_of(unit);
    if (type == NAL_VPS && unit.size > 2)
        keep_parameter_set(syntax, NAL_VPS << 8 | unit.data[2] >> 4, unit);
    else if (type == NAL_SPS)
        read_sps(syntax, unit);
    else if (type == NAL_PPS)
        read_pps(syntax, unit);
    else if (type == NAL_END_OF_SEQUENCE || type == NAL_END_OF_STREAM)
        ((yf_hevc_state *)syntax->state)->has_sequence_ended = true;
}

/* Notes what later pictures may depend on, other than a slice or a new parameter set. */
static void weigh_unit(yf_span unit, yf_facts *facts)
{
    const int type = type_of(unit);
    facts->has_sequence_header |= type == NAL_SPS;
    if (type == NAL_PREFIX_SEI || type == NAL_SUFFIX_SEI)
        weigh_sei(payload_of(unit, 2), facts);
    facts->is_disposable &= type >= 0 && type != NAL_END_OF_SEQUENCE && type != NAL_END_OF_STREAM;
}

static void configure(yf_syntax *syntax, yf_span extradata)
{
    const uint8_t *data = extradata.data;
    const bool is_hvcc = extradata.size >= HVCC_HEADER && (data[0] || data[1] || data[2] > 1);
    syntax->stated_length_size = is_hvcc ? (data[21] & 3) + 1 : 0;
    yf_nal_units units = {span_after(extradata, is_hvcc ? HVCC_HEADER : 0), is_hvcc ? 2 : 0};
    yf_span unit;
    while (!is_hvcc && next_unit(&units, &unit))
        read_unit(syntax, unit);
    for (int list = 0; is_hvcc && list < data[22] && units.rest.size >= 3; list++) {
        int count = units.rest.data[1] << 8 | units.rest.data[2];
        units.rest = span_after(units.rest, 3);
        while (count-- && next_unit(&units, &unit))
            read_unit(syntax, unit);
    }
}

/* ---- Slices ---- */

/* Does nothing unless it is a picture's first slice, with a sound header. */
static void read_first_slice(yf_syntax *syntax, yf_span unit, yf_facts *facts)
{
    yf_hevc_state *state = syntax->state;
    const int type = type_of(unit);
    const bool is_key = type >= NAL_BLA_W_LP;
    yf_bits bits = payload_of(unit, 2);
    if (!read_bit(&bits))
        return;
    const bool drops_earlier_frames = is_key && read_bit(&bits);
    const yf_hevc_pps *pps = &state->pps[read_code(&bits, MOST_PPS - 1)];
    const yf_hevc_sps *sps = &state->sps[pps->sps];
    read_bits(&bits, pps->extra_bits);
    read_code(&bits, 2);
    const bool is_shown = !pps->has_output_flag || read_bit(&bits);
    read_bits(&bits, 2 * sps->has_separate_planes);
    uint32_t poc = 0;
    yf_hevc_rps rps = {0};
    if (type != NAL_IDR_W_RADL && type != NAL_IDR_N_LP) {
        poc = read_bits(&bits, sps->poc_bits);
        if (!read_bit(&bits))
            rps = read_rps(&bits, sps, sps->set_count);
        else if (sps->set_count)
            rps = sps->sets[read_bits(&bits, (uint32_t)av_ceil_log2(sps->set_count))];
    }
    if (bits.has_failed || !pps->is_known || !sps->is_known)
        return;

    const bool is_rasl = type == NAL_RASL_N || type == NAL_RASL_R;
    const bool is_whole = apply_rps(state, &rps, poc, (1U << sps->poc_bits) - 1);
    syntax->sequence = &sps->sequence;
    facts->has_picture = true;
    facts->is_shown = is_shown;
    facts->is_key = is_key;
    const bool is_base_reference = unit.data[1] == 1 && type < NAL_RADL_N && type & 1;
    facts->order = unwrap_order(syntax, poc, sps->poc_bits, is_key, is_base_reference);
    facts->ordering = ORDER_COUNTED;
    /* An even type is no reference within its sub-layer, but may be one for those above it. */
    facts->is_disposable &= !is_key && !(type & 1) && unit.data[1] - 1 == sps->top_sub_layer;
    facts->is_splice =
        is_key && (drops_earlier_frames || type < NAL_IDR_W_RADL || state->has_sequence_ended);
    /* A CRA's decodable leading pictures are mixed with the others, and so count as such. */
    facts->is_leading = is_rasl || (type >= NAL_RADL_N && type < NAL_RASL_N && state->is_after_cra);
    facts->may_be_led = is_key && type != NAL_IDR_W_RADL && type != NAL_IDR_N_LP;
    /* What a leading picture lacks is needed by no picture after the key frame. */
    facts->is_faulty |= !is_whole && is_rasl;
    facts->follows_loss =
        repeats_order(state, facts->order, is_key) || (!is_whole && !is_rasl && !is_key);
    state->is_after_cra = is_key ? type == NAL_CRA : state->is_after_cra;
    state->has_sequence_ended = false;
}

static void inspect(yf_syntax *syntax, const AVPacket *packet, yf_facts *facts)
{
    yf_nal_units units = units_of_packet(syntax, packet);
    bool has_unit = false, has_slice = false;
    facts->is_disposable = true;
    for (yf_span unit; next_unit(&units, &unit);) {
        const int type = type_of(unit);
        has_unit |= type >= 0;
        read_unit(syntax, unit);
        weigh_unit(unit, facts);
        if ((type < 0 || type > NAL_RASL_R) && (type < NAL_BLA_W_LP || type > NAL_CRA))
            continue;
        has_slice = true;
        facts->is_faulty |= has_hole(unit);
        if (!facts->has_picture)
            read_first_slice(syntax, unit, facts);
    }
    facts->is_disposable &= facts->has_picture;
    facts->is_broken = units.is_torn || !has_unit || (has_slice && !facts->has_picture);
}

static bool is_slice(uint8_t header) { return header >> 1 < NAL_VPS; }

static bool find_picture(const yf_syntax *syntax, yf_span head, size_t *at)
{
    return find_slice(syntax, head, at, is_slice);
}

const yf_inspector hevc_inspector = {configure, inspect, sizeof(yf_hevc_state), .has_units = true,
                                     find_picture};
