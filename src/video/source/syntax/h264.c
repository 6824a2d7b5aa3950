/* H.264's headers, as far as the marking of references. Names are those of ITU-T H.264, 7.3. */
#include <string.h>

#include "video/source/syntax/codecs.h"

enum { NAL_SLICE = 1, NAL_PARTITION_A, NAL_IDR = 5, NAL_SEI, NAL_SPS, NAL_PPS };
enum { NAL_DELIMITER = 9, NAL_FILLER = 12 };
enum { SLICE_P, SLICE_B, SLICE_I, SLICE_SP, SLICE_SI };
enum { SEI_USER_DATA = 5, SEI_RECOVERY_POINT };
enum { MOST_SPS = 32, MOST_PPS = 256, MOST_REFERENCES = 32 };

typedef struct yf_h264_sps {
    bool is_known, has_separate_planes, has_chroma, has_poc_deltas, allows_gaps, has_only_frames;
    uint8_t frame_num_bits, poc_type, poc_bits, reference_frames;
    yf_sequence_header sequence;
} yf_h264_sps;

typedef struct yf_h264_pps {
    bool is_known, has_bottom_poc, has_slice_groups, has_redundant_count;
    bool is_weighted[2]; /* in P and in B slices */
    uint8_t sps, references[2];
} yf_h264_pps;

typedef struct yf_h264_slice {
    const yf_h264_sps *sps;
    bool is_idr, is_reference, is_field, is_bottom, resets_numbers;
    uint32_t type, frame_num, poc;
} yf_h264_slice;

typedef struct yf_h264_recovery {
    bool is_given;
    uint32_t frames;
} yf_h264_recovery;

typedef struct yf_h264_state {
    yf_h264_sps sps[MOST_SPS];
    yf_h264_pps pps[MOST_PPS];
    yf_h264_recovery recovery; /* for the next picture */
    yf_h264_slice last;        /* the first slice of the last picture */
    bool awaits_second_field;
    bool may_lead; /* no picture since the last I has been shown after it */
    uint32_t intra_poc;
    uint32_t reference_frame_num; /* PrevRefFrameNum */
    bool is_refreshing;
    uint32_t refresh_left; /* in steps of frame_num */
} yf_h264_state;

/* ---- Parameter sets ---- */

static void skip_scaling_lists(yf_bits *bits, uint32_t count)
{
    for (uint32_t list = 0; list < count; list++) {
        uint32_t scale = read_bit(bits) ? 8 : 0;
        for (int i = 0; scale && i < (list < 6 ? 16 : 64); i++) {
            const uint32_t code = read_code(bits, 256);
            scale = (code & 1 ? scale + (code + 1) / 2 : scale - code / 2) % 256;
        }
    }
}

static void read_sps(yf_syntax *syntax, yf_span unit)
{
    static const uint8_t high_profiles[] = {44,  83,  86,  100, 110, 118, 122,
                                            128, 134, 135, 138, 139, 144, 244};
    yf_bits bits = payload_of(unit, 1);
    yf_h264_sps sps = {.is_known = true, .has_chroma = true, .sequence = sequence_default()};
    const int profile = (int)(read_bits(&bits, 24) >> 16);
    const uint32_t id = read_code(&bits, MOST_SPS - 1);
    if (memchr(high_profiles, profile, sizeof high_profiles)) {
        const uint32_t chroma_format = read_code(&bits, 3);
        sps.has_separate_planes = chroma_format == 3 && read_bit(&bits);
        sps.has_chroma = chroma_format && !sps.has_separate_planes;
        sps.sequence.chroma = chroma_format;
        sequence_read_depths(&sps.sequence, &bits);
        read_bit(&bits);
        if (read_bit(&bits))
            skip_scaling_lists(&bits, chroma_format == 3 ? 12 : 8);
    }
    sps.frame_num_bits = (uint8_t)(read_code(&bits, 12) + 4);
    sps.poc_type = (uint8_t)read_code(&bits, 2);
    if (sps.poc_type == 0) {
        sps.poc_bits = (uint8_t)(read_code(&bits, 12) + 4);
    } else if (sps.poc_type == 1) {
        sps.has_poc_deltas = !read_bit(&bits);
        skip_codes(&bits, 2);
        skip_codes(&bits, read_code(&bits, 255));
    }
    sps.reference_frames = (uint8_t)read_code(&bits, MOST_REFERENCES);
    sps.allows_gaps = read_bit(&bits);
    sps.sequence.width = 16 * (int)(read_code(&bits, LARGEST_SIDE) + 1);
    sps.sequence.height = 16 * (int)(read_code(&bits, LARGEST_SIDE) + 1);
    sps.has_only_frames = read_bit(&bits);
    if (bits.has_failed)
        return;
    sps.sequence.is_unusual |= sps.has_separate_planes;
    sps.sequence.may_code_fields = !sps.has_only_frames;
    sps.sequence.states_reordering = sps.poc_type == 2;
    sequence_finish_h264(&sps.sequence, bits);
    ((yf_h264_state *)syntax->state)->sps[id] = sps;
    syntax->may_hide_pictures |= !sps.has_only_frames;
    keep_parameter_set(syntax, NAL_SPS << 8 | id, unit);
}

static void read_pps(yf_syntax *syntax, yf_span unit)
{
    yf_bits bits = payload_of(unit, 1);
    const uint32_t id = read_code(&bits, MOST_PPS - 1);
    yf_h264_pps pps = {.is_known = true, .sps = (uint8_t)read_code(&bits, MOST_SPS - 1)};
    read_bit(&bits);
    pps.has_bottom_poc = read_bit(&bits);
    pps.has_slice_groups = read_code(&bits, 7);
    if (!pps.has_slice_groups) {
        for (int list = 0; list < 2; list++)
            pps.references[list] = (uint8_t)(read_code(&bits, MOST_REFERENCES - 1) + 1);
        pps.is_weighted[0] = read_bit(&bits);
        pps.is_weighted[1] = read_bits(&bits, 2) == 1;
        skip_codes(&bits, 3);
        pps.has_redundant_count = read_bits(&bits, 3) & 1;
    }
    if (bits.has_failed)
        return;
    ((yf_h264_state *)syntax->state)->pps[id] = pps;
    keep_parameter_set(syntax, NAL_PPS << 8 | id, unit);
}

static void read_sei(yf_syntax *syntax, yf_span unit)
{
    yf_h264_state *state = syntax->state;
    yf_bits bits = payload_of(unit, 1), message;
    for (uint32_t type, size; next_sei_message(&bits, &type, &size, &message);) {
        if (type == SEI_RECOVERY_POINT)
            state->recovery = (yf_h264_recovery){true, read_code(&message, UINT16_MAX)};
        /* x264 gives its version once, and FFmpeg needs it to make up for faults of old ones. */
        if (type == SEI_USER_DATA && size > 20 && !memcmp(message.rest.data + 16, "x264", 4))
            keep_parameter_set(syntax, (NAL_PPS + 1) << 8, unit);
    }
}

static void read_unit(yf_syntax *syntax, yf_span unit)
{
    const int type = unit.data[0] & 0x9f; /* with the bit that is forbidden */
    if (type == NAL_SPS)
        read_sps(syntax, unit);
    else if (type == NAL_PPS)
        read_pps(syntax, unit);
    else if (type == NAL_SEI)
        read_sei(syntax, unit);
}

/* Notes what later pictures may depend on. A parameter set counts only if it is new. */
static void weigh_unit(yf_span unit, yf_facts *facts)
{
    const int type = unit.data[0] & 0x9f;
    facts->has_sequence_header |= type == NAL_SPS;
    if (type == NAL_SEI)
        weigh_sei(payload_of(unit, 1), facts);
    else if (type != NAL_SPS && type != NAL_PPS && type != NAL_DELIMITER && type != NAL_FILLER)
        facts->is_disposable &= unit.data[0] == NAL_SLICE; /* whose nal_ref_idc is 0 */
}

static void configure(yf_syntax *syntax, yf_span extradata)
{
    const bool is_avcc = extradata.size > 6 && extradata.data[0] == 1;
    syntax->stated_length_size = is_avcc ? (extradata.data[4] & 3) + 1 : 0;
    yf_nal_units units = {span_after(extradata, is_avcc ? 5 : 0), is_avcc ? 2 : 0};
    yf_span unit;
    while (!is_avcc && next_unit(&units, &unit))
        read_unit(syntax, unit);
    for (int list = 0; is_avcc && list < 2 && units.rest.size; list++) {
        int count = units.rest.data[0] & (list ? 0xff : 0x1f);
        units.rest = span_after(units.rest, 1);
        while (count-- && next_unit(&units, &unit))
            read_unit(syntax, unit);
    }
}

/* ---- Slices ---- */

static void skip_weights(yf_bits *bits, const yf_h264_sps *sps, uint32_t references)
{
    skip_codes(bits, 1 + sps->has_chroma);
    while (references--) {
        skip_codes(bits, 2 * read_bit(bits));
        skip_codes(bits, sps->has_chroma ? 4 * read_bit(bits) : 0);
    }
}

/* Reads from after the picture order count to the end of dec_ref_pic_marking, and tells whether
 * that has operation 5, after which frame_num starts again. */
static bool resets_numbers(yf_bits *bits, const yf_h264_pps *pps, const yf_h264_slice *slice)
{
    const bool is_b = slice->type == SLICE_B;
    const int lists = slice->type == SLICE_I || slice->type == SLICE_SI ? 0 : 1 + is_b;
    skip_codes(bits, pps->has_redundant_count);
    read_bits(bits, is_b);
    const bool overrides = lists && read_bit(bits);
    uint32_t references = 0;
    for (int list = 0; list < lists; list++)
        references += overrides ? read_code(bits, MOST_REFERENCES - 1) + 1 : pps->references[list];
    for (int list = 0; list < lists; list++)
        if (read_bit(bits))
            while (read_code(bits, 3) != 3 && !bits->has_failed)
                skip_codes(bits, 1);
    if (lists && pps->is_weighted[is_b])
        skip_weights(bits, slice->sps, references);
    if (!read_bit(bits))
        return false;
    for (uint32_t operation; (operation = read_code(bits, 6));) {
        if (operation == 5)
            return true;
        skip_codes(bits, operation == 3 ? 2 : 1);
    }
    return false;
}

/* False if its header is damaged, or names a parameter set that has not come. */
static bool read_slice(const yf_h264_state *state, yf_span unit, yf_h264_slice *slice)
{
    yf_bits bits = payload_of(unit, 1);
    *slice = (yf_h264_slice){.is_idr = (unit.data[0] & 0x1f) == NAL_IDR,
                             .is_reference = unit.data[0] & 0x60};
    skip_codes(&bits, 1);
    slice->type = read_code(&bits, 9) % 5;
    const yf_h264_pps *pps = &state->pps[read_code(&bits, MOST_PPS - 1)];
    const yf_h264_sps *sps = slice->sps = &state->sps[pps->sps];
    read_bits(&bits, 2 * sps->has_separate_planes);
    slice->frame_num = read_bits(&bits, sps->frame_num_bits);
    slice->is_field = !sps->has_only_frames && read_bit(&bits);
    slice->is_bottom = slice->is_field && read_bit(&bits);
    skip_codes(&bits, slice->is_idr);
    slice->poc = read_bits(&bits, sps->poc_bits);
    const bool is_intra = slice->type == SLICE_I || slice->type == SLICE_SI;
    if (bits.has_failed || !pps->is_known || !sps->is_known || (slice->is_idr && !is_intra))
        return false;
    if (sps->poc_type == 0 || sps->has_poc_deltas)
        skip_codes(&bits, sps->has_poc_deltas + (pps->has_bottom_poc && !slice->is_field));
    slice->resets_numbers = slice->is_reference && !slice->is_idr && !pps->has_slice_groups &&
                            resets_numbers(&bits, pps, slice);
    return true;
}

/* Whether it is shown before the last I picture. */
static bool precedes_intra(const yf_h264_state *state, const yf_h264_slice *slice)
{
    if (slice->sps->poc_type != 0)
        return slice->type == SLICE_B;
    return (slice->poc - state->intra_poc) >> (slice->sps->poc_bits - 1) & 1;
}

/* Works out where a frame stands among the key frames and recovery points. */
static void place_frame(yf_h264_state *state, const yf_h264_slice *slice, uint32_t step,
                        bool is_flagged, yf_facts *facts)
{
    const yf_h264_recovery recovery = state->recovery;
    const bool is_intra = slice->type == SLICE_I;
    const bool is_only_reference = slice->is_reference && slice->sps->reference_frames <= 1;
    /* exact_match_flag allows for filtering across the edge of a refreshed area, which an I picture
     * that recovers at once does not have. Many encoders of broadcasts never set it. */
    facts->is_key = slice->is_idr || (is_intra && recovery.is_given && !recovery.frames) ||
                    (is_intra && is_only_reference && is_flagged);
    facts->begins_refresh = !facts->is_key && (recovery.is_given || (is_intra && is_flagged));
    if (facts->is_key || facts->begins_refresh) {
        facts->may_be_led = state->may_lead = !slice->is_idr;
        state->intra_poc = slice->poc;
    } else {
        facts->is_leading = state->may_lead = state->may_lead && precedes_intra(state, slice);
    }

    /* A refresh that is under way is seen to its end, though the next may begin before that. */
    state->refresh_left -= FFMIN(step, state->refresh_left);
    facts->begins_refresh &= !state->is_refreshing || !recovery.frames || facts->follows_loss;
    if (facts->begins_refresh)
        state->refresh_left = recovery.frames;
    state->is_refreshing = !facts->is_key && (state->is_refreshing || facts->begins_refresh);
    facts->ends_refresh = state->is_refreshing && !state->refresh_left;
    state->is_refreshing &= !facts->ends_refresh;
}

static void begin_picture(yf_syntax *syntax, const yf_h264_slice *slice, bool is_flagged,
                          yf_facts *facts)
{
    yf_h264_state *state = syntax->state;
    const uint32_t mask = (1U << slice->sps->frame_num_bits) - 1;
    const bool is_second_field =
        state->awaits_second_field && slice->is_field &&
        slice->is_bottom != state->last.is_bottom &&
        (slice->frame_num == state->last.frame_num || state->last.resets_numbers);
    /* Each reference frame counts frame_num up by one. */
    const bool has_gap = !slice->is_idr && !slice->sps->allows_gaps && state->last.sps &&
                         ((slice->frame_num - state->reference_frame_num) & mask) > 1;
    facts->follows_loss |= has_gap;
    if (!is_second_field && !facts->has_picture) {
        facts->has_picture = facts->is_shown = true;
        place_frame(state, slice, (slice->frame_num - state->last.frame_num) & mask, is_flagged,
                    facts);
        facts->order =
            unwrap_order(syntax, slice->resets_numbers ? 0 : slice->poc, slice->sps->poc_bits,
                         facts->is_key || slice->resets_numbers, slice->is_reference);
        static const yf_ordering orderings[] = {ORDER_COUNTED, ORDER_UNKNOWN, ORDER_AS_DECODED};
        facts->ordering = orderings[slice->sps->poc_type];
    }
    if (slice->resets_numbers)
        state->reference_frame_num = 0;
    else if (slice->is_reference || has_gap)
        state->reference_frame_num = (slice->frame_num - !slice->is_reference) & mask;
    state->awaits_second_field = slice->is_field && !is_second_field;
    state->recovery = (yf_h264_recovery){0};
    state->last = *slice;
    syntax->sequence = &slice->sps->sequence;
}

static void inspect(yf_syntax *syntax, const AVPacket *packet, yf_facts *facts)
{
    yf_h264_state *state = syntax->state;
    yf_nal_units units = units_of_packet(syntax, packet);
    bool has_unit = false, has_slice = false, has_sound_slice = false;
    facts->is_disposable = !state->awaits_second_field;
    for (yf_span unit; next_unit(&units, &unit);) {
        const int type = unit.data[0] & 0x9f;
        has_unit |= type > 0 && type < 32;
        read_unit(syntax, unit);
        weigh_unit(unit, facts);
        if (type != NAL_SLICE && type != NAL_PARTITION_A && type != NAL_IDR)
            continue;
        has_slice = true;
        facts->is_faulty |= has_hole(unit);
        /* A picture begins with first_mb_in_slice 0, unless its first slice is lost. */
        yf_h264_slice slice;
        const bool is_first = unit.size > 1 && unit.data[1] & 0x80;
        if ((is_first || !has_sound_slice) && read_slice(state, unit, &slice)) {
            begin_picture(syntax, &slice, packet->flags & AV_PKT_FLAG_KEY, facts);
            facts->is_faulty |= !is_first;
            has_sound_slice = true;
        }
    }
    facts->lacks_field = facts->has_picture && state->awaits_second_field;
    facts->is_disposable &= facts->ordering != ORDER_UNKNOWN && !facts->lacks_field;
    facts->is_broken = units.is_torn || !has_unit || (has_slice && !has_sound_slice);
}

static bool is_slice(uint8_t header) { return (header & 0x1f) <= NAL_IDR; }

static bool find_picture(const yf_syntax *syntax, yf_span head, size_t *at)
{
    return find_slice(syntax, head, at, is_slice);
}

const yf_inspector h264_inspector = {configure, inspect, sizeof(yf_h264_state), .has_units = true,
                                     find_picture};
