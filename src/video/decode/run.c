#include "video/decode/run.h"

#include "video/pictures/marks.h"

enum {
    MOST_KEPT_BYTES = 64 << 20,
    PACKET_OVERHEAD = 512,
    LONGEST_DELAY = 192,   /* in packets; no decoder takes longer to give a frame */
    MOST_IDLE_CALLS = 100, /* that fail without asking for another packet */
};
_Static_assert((int)LONGEST_DELAY < (int)CANVASES,
               "a picture is judged before its place is reused");

static yf_kept_packet *kept(const yf_run *run, int64_t number)
{
    return &run->kept[number - run->first];
}

static bool has_role(const yf_run *run, int64_t number, unsigned role)
{
    return kept(run, number)->packet.role & role;
}

/* Whether it needs pictures from before the restart, and so can give nothing of use. */
static bool is_orphan(const yf_run *run, int64_t number)
{
    return has_role(run, number, ROLE_LEADING) && kept(run, number)->start == run->began;
}

static bool is_vacant(const yf_run *run, int64_t number)
{
    return has_role(run, number, ROLE_VACANT) || kept(run, number)->is_withheld;
}

/* Whether its frame is still to come from this decoder. */
static bool is_awaited(const yf_run *run, int64_t number)
{
    return has_role(run, number, ROLE_SHOWN) && !kept(run, number)->is_out &&
           !kept(run, number)->is_skipped && number != run->stop &&
           (!is_orphan(run, number) || has_role(run, number, ROLE_VACANT));
}

/* ---- Keeping packets ---- */

static size_t weight_of(const yf_packet *packet)
{
    return (size_t)packet->data->size + PACKET_OVERHEAD;
}

static void drop_before(yf_run *run, int64_t number)
{
    if (number <= run->first)
        return;
    for (int64_t n = run->first; n < number; n++) {
        run->bytes -= weight_of(&kept(run, n)->packet);
        packet_release(&kept(run, n)->packet);
    }
    memmove(run->kept, kept(run, number), (size_t)(run->end - number) * sizeof *run->kept);
    run->first = number;
    run->oldest = FFMAX(run->oldest, number);
}

static yf_status keep(yf_run *run, const yf_packet *packet, yf_error *error)
{
    if ((size_t)(run->end - run->first) == run->capacity) {
        const size_t capacity = 2 * run->capacity + 16;
        yf_kept_packet *grown = av_realloc_array(run->kept, capacity, sizeof *grown);
        if (!grown)
            return out_of_memory(error);
        run->kept = grown;
        run->capacity = capacity;
    }
    const bool is_start = packet->role & ROLE_START || run->end == run->first;
    const int64_t start = is_start ? run->end : kept(run, run->end - 1)->start;
    *kept(run, run->end++) = (yf_kept_packet){*packet, start};
    run->bytes += weight_of(packet);
    return YF_OK;
}

/* Has a packet that is yet to be sent, unless there are no more. */
static yf_status fetch(yf_run *run, yf_error *error)
{
    while (run->sent == run->end && !run->has_all) {
        yf_packet packet;
        yf_status status = run->supply(run->supplier, &packet, error);
        run->has_all = !packet.data;
        const bool is_kept =
            status == YF_OK && packet.data && packet.role & (ROLE_SENT | ROLE_VACANT);
        status = is_kept ? keep(run, &packet, error) : status;
        if (!is_kept || status != YF_OK)
            packet_release(&packet);
        TRY(status);
    }
    return YF_OK;
}

/* After a frame is out: what lies before its start is needed no more, nor what is too much. */
static void drop_what_is_done(yf_run *run, int64_t number)
{
    while (run->oldest < run->sent && !is_awaited(run, run->oldest))
        run->oldest++;
    const int64_t done = FFMIN3(run->oldest, run->settled, number);
    if (!has_role(run, number, ROLE_LEADING) && kept(run, number)->start <= done)
        drop_before(run, kept(run, number)->start);
    if (run->bytes > MOST_KEPT_BYTES && run->stop < 0)
        drop_before(run, done);
}

/* ---- Wishes ---- */

/* How many of the wanted frames come before this one. */
static int64_t wishes_before(const yf_wishes *wishes, int64_t frame)
{
    int64_t low = 0, high = wishes->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (wishes->frames[middle] < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_unwanted(const yf_run *run, int64_t frame)
{
    const int64_t next = wishes_before(&run->wishes, frame);
    return next < run->wishes.count && run->wishes.frames[next] != frame;
}

static bool shows_wish(const yf_run *run, const yf_packet *packet)
{
    const yf_wishes *wishes = &run->wishes;
    return packet->has_shows && packet->shows >= run->next_frame && wishes->count &&
           packet->shows <= wishes->frames[wishes->count - 1] && !is_unwanted(run, packet->shows);
}

static void count_unsent(yf_run *run)
{
    run->unsent = run->wishes.count - wishes_before(&run->wishes, run->next_frame);
    for (int64_t number = run->first; number < run->sent; number++)
        run->unsent -= shows_wish(run, &kept(run, number)->packet);
}

void run_wish(yf_run *run, yf_wishes wishes)
{
    run->wishes = wishes;
    count_unsent(run);
}

/* A careful decoder gets every packet, since it may conceal damage with any picture. */
static bool may_leave_out(const yf_run *run) { return run->knows_order && !run->is_careful; }

/* Whether the decoder has all that the wishes need, if this packet is the next. One with no picture
 * of its own may hold the second field of the last. */
static bool has_enough(const yf_run *run, int64_t number)
{
    return run->wishes.ends_there && !run->unsent && may_leave_out(run) &&
           has_role(run, number, ROLE_PICTURE);
}

/* A packet that is skipped pushes no frame out of the decoder, so not too many may be. */
static bool can_skip(const yf_run *run, int64_t number)
{
    const yf_packet *packet = &kept(run, number)->packet;
    return packet->is_unwanted && number - run->oldest < LONGEST_DELAY / 2 &&
           (packet->role & (ROLE_DISPOSABLE | ROLE_START | ROLE_FAULTY | ROLE_VACANT)) ==
               ROLE_DISPOSABLE;
}

/* ---- Restarting ---- */

static yf_status restart(yf_run *run, int64_t start, bool is_careful, yf_error *error)
{
    drop_before(run, start);
    for (yf_kept_packet *each = run->kept; each < kept(run, run->end); each++) {
        /* A careful decoder hides the damage that the fast one has shown. */
        const bool has_failed = is_careful && each->has_failed;
        *each = (yf_kept_packet){each->packet, each->start, .has_failed = has_failed,
                                 .is_withheld = has_failed && each->is_withheld,
                                 .was_given = each->was_given};
    }
    av_frame_unref(run->held);
    run->began = run->sent = run->settled = run->oldest = start;
    run->stop = -1;
    run->is_careful = is_careful;
    run->is_draining = run->is_drained = false;
    run->taint = (yf_taint){0};
    run->last_error = 0;
    run->next_frame = run->kept->packet.frame;
    run->knows_order = true;
    run->is_sparse = run->is_spent = false;
    count_unsent(run);
    return decoder_restart(&run->decoder, &run->kept->packet, is_careful, error);
}

/* At a sign of damage. Sets `*has_restarted` if what the decoder gave is to be forgotten. */
static yf_status take_care(yf_run *run, bool *has_restarted, yf_error *error)
{
    *has_restarted = !run->is_careful && has_role(run, run->first, ROLE_START);
    run->is_careful = true;
    return *has_restarted ? restart(run, run->first, true, error) : YF_OK;
}

/* ---- Damage ---- */

static void mark_failed(yf_run *run, int64_t number)
{
    yf_kept_packet *each = kept(run, number);
    each->has_failed = true;
    if (number < run->settled) {
        run->settled = number;
        run->taint = each->before;
    }
}

static bool spread_taint(yf_taint *taint, unsigned role, bool is_faulty)
{
    if (role & ROLE_LEADING)
        return (taint->is_on_lead |= is_faulty) || taint->is_on;
    if (role & ROLE_START)
        *taint = (yf_taint){.is_on_lead = taint->is_on};
    taint->is_refreshing = (taint->is_refreshing || role & ROLE_REFRESH) && !is_faulty;
    taint->is_on = (taint->is_on && !(taint->is_refreshing && role & ROLE_REFRESHED)) || is_faulty;
    return taint->is_on;
}

/* A decoder that fails in the middle of a picture can leave something behind that spoils the next.
 * No frame may depend on whether a disposable picture was skipped, so one that fails is left out.
 */
static bool must_withhold(const yf_run *run, int64_t number)
{
    return (kept(run, number)->packet.role & (ROLE_DISPOSABLE | ROLE_FAULTY)) == ROLE_DISPOSABLE &&
           !is_vacant(run, number) && !run->taint.is_on && has_role(run, run->first, ROLE_START);
}

typedef enum yf_finding { FOUND_NOTHING, FOUND_FAULT, FOUND_ONE_TO_WITHHOLD } yf_finding;

/* Judges the packets up to one that the decoder has finished. */
static yf_finding settle(yf_run *run, int64_t last)
{
    bool has_fault = false;
    for (; run->settled <= last && !(has_fault && !run->is_careful); run->settled++) {
        const int64_t number = run->settled;
        yf_kept_packet *each = kept(run, number);
        if (!each->is_judged && !each->is_skipped && !each->is_withheld &&
            has_role(run, number, ROLE_PICTURE)) {
            const yf_verdict verdict = decoder_judge(&run->decoder, number);
            each->has_failed |= verdict != PICTURE_WHOLE;
            each->is_absent |= verdict == PICTURE_ABSENT;
        }
        each->is_judged = true;
        decoder_forget(&run->decoder, number);
        const bool is_faulty =
            (each->has_failed || has_role(run, number, ROLE_FAULTY)) && !is_orphan(run, number);
        if (is_faulty && must_withhold(run, number)) {
            each->is_withheld = true;
            return FOUND_ONE_TO_WITHHOLD;
        }
        each->before = run->taint;
        /* What a vacancy does to the frames after it, the scan has marked on those. */
        const bool spreads =
            is_faulty && (has_role(run, number, ROLE_FAULTY) || !is_vacant(run, number));
        each->is_damaged = spread_taint(&run->taint, each->packet.role, spreads) || is_faulty;
        has_fault |= is_faulty;
    }
    return has_fault ? FOUND_FAULT : FOUND_NOTHING;
}

/* Every frame of a lower rank is shown before any of a higher one. */
static int64_t rank_of(const yf_run *run, int64_t number)
{
    return 2 * kept(run, number)->start + !has_role(run, number, ROLE_LEADING);
}

static bool is_stamped_before(const yf_run *run, int64_t number, int64_t other)
{
    const int64_t pts = kept(run, number)->packet.data->pts;
    return pts != AV_NOPTS_VALUE && pts < kept(run, other)->packet.data->pts &&
           rank_of(run, number) == rank_of(run, other);
}

static bool is_counted_before(const yf_run *run, int64_t number, int64_t other)
{
    const yf_packet *packet = &kept(run, number)->packet;
    return packet->ordering == ORDER_COUNTED && packet->order < kept(run, other)->packet.order &&
           rank_of(run, number) == rank_of(run, other);
}

typedef enum yf_fate { FATE_COMING, FATE_DOUBTFUL, FATE_LOST } yf_fate;

/* Of an awaited frame, now that the decoder has given that of `other` instead. Timestamps alone
 * prove nothing, since some files have them in the order of decoding. */
static yf_fate fate_of(yf_run *run, int64_t number, int64_t other)
{
    if (rank_of(run, number) < rank_of(run, other))
        return FATE_LOST;
    if (!codec_reorders(run->coding.stream->codecpar->codec_id))
        return number < other ? FATE_LOST : FATE_COMING;
    const yf_kept_packet *each = kept(run, number);
    /* An error can make a decoder drop a sound frame that it was about to give. */
    if (is_counted_before(run, number, other) && (number < other || each->is_withheld))
        return FATE_LOST;
    if (each->is_withheld) {
        const bool is_earlier = each->packet.ordering != ORDER_COUNTED && number < other;
        return is_earlier && rank_of(run, number) == rank_of(run, other) ? FATE_LOST : FATE_COMING;
    }
    if (!is_stamped_before(run, number, other))
        return FATE_COMING;
    if (has_role(run, number, ROLE_VACANT))
        return FATE_LOST;
    if (number < other)
        return each->is_absent ? FATE_LOST : FATE_COMING;
    if (!run->is_careful)
        return FATE_DOUBTFUL;
    const bool has_failed =
        each->has_failed || (!each->is_judged && decoder_judge(&run->decoder, number));
    return has_failed ? FATE_LOST : FATE_COMING;
}

/* The first awaited packet whose frame should have come by now, or -1. `other` is the packet of the
 * frame that the decoder has given, or -1. */
static int64_t find_missing(yf_run *run, int64_t other, yf_fate *fate)
{
    for (int64_t number = run->oldest; number < run->sent; number++) {
        if (number == other || !is_awaited(run, number))
            continue;
        *fate = other >= 0 ? fate_of(run, number, other) : FATE_COMING;
        if (run->is_drained || run->sent - number > LONGEST_DELAY)
            *fate = FATE_LOST;
        if (*fate != FATE_COMING)
            return number;
    }
    return -1;
}

/* Some codecs say that a frame repeats the last one by giving no picture, and no error. */
static bool is_silence_a_loss(const yf_run *run)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(run->coding.stream->codecpar->codec_id);
    return run->last_error || codec_is_inspected(codec->id) ||
           codec->props & AV_CODEC_PROP_INTRA_ONLY;
}

/* ---- Decoding ---- */

static yf_status send_next(yf_run *run, int *result, yf_error *error)
{
    TRY(fetch(run, error));
    const int64_t number = run->sent;
    /* To stop at a start that has leading frames, it is decoded with them but not shown. */
    run->is_draining =
        number == run->end || (run->stop >= 0 && !has_role(run, number, ROLE_LEADING));
    if (!run->is_draining && number != run->began && has_role(run, number, ROLE_START) &&
        (run->is_careful || has_role(run, number, ROLE_RESET))) {
        run->stop = number;
        run->is_draining = !has_role(run, number, ROLE_OPEN);
    }
    if (number < run->end && has_enough(run, number)) {
        run->is_draining = run->is_sparse = run->is_spent = true;
        run->stop = -1;
    }
    if (run->is_draining) {
        *result = decoder_send(&run->decoder, NULL, number, false);
        return YF_OK;
    }
    yf_kept_packet *each = kept(run, run->sent++);
    yf_packet *packet = &each->packet;
    run->knows_order &= packet->has_shows || !(packet->role & ROLE_SHOWN) || is_orphan(run, number);
    run->unsent -= shows_wish(run, packet);
    packet->is_unwanted =
        may_leave_out(run) &&
        (!(packet->role & ROLE_SHOWN) || is_orphan(run, number) || is_unwanted(run, packet->shows));
    each->is_skipped = can_skip(run, number);
    run->is_sparse |= each->is_skipped && packet->role & ROLE_SHOWN && !is_orphan(run, number);
    const bool is_sent = packet->role & ROLE_SENT && !each->is_skipped && !each->is_withheld;
    *result = is_sent ? decoder_send(&run->decoder, packet, number, number == run->began) : 0;
    return YF_OK;
}

static yf_status handle_error(yf_run *run, int result, yf_error *error)
{
    if (run->decoder.is_refused)
        return restart(run, run->first, run->is_careful, error);
    if (result == AVERROR(ENOMEM))
        return out_of_memory(error);
    run->last_error = result;
    const bool is_strict = run->decoder.software.strictness.is_on;
    if ((run->decoder.can_judge && !is_strict) || run->sent == run->began)
        return YF_OK;
    /* With threads for frames, an error need not be about the last packet. */
    const bool is_exact =
        is_strict || run->decoder.is_careful || decoder_is_hardware(&run->decoder);
    const int64_t last = run->sent - 1;
    if (is_exact && (!has_role(run, last, ROLE_PICTURE) || is_orphan(run, last)))
        return YF_OK;
    if (is_exact) {
        mark_failed(run, last);
        kept(run, last)->is_absent = !is_strict;
    }
    bool has_restarted;
    return take_care(run, &has_restarted, error);
}

static bool holds_frame(const yf_run *run) { return run->held->buf[0]; }

/* Works the decoder until it gives a frame, has no more, or is overdue with one. */
static yf_status decode(yf_run *run, yf_error *error)
{
    for (int idle = 0, sent = 0;
         !holds_frame(run) && !run->is_drained && sent < LONGEST_REORDERING;) {
        int result = decoder_receive(&run->decoder, run->held);
        run->decoded += result >= 0;
        if (result == AVERROR(EAGAIN) && !run->is_draining) {
            TRY(send_next(run, &result, error));
            sent++;
            idle = 0;
        }
        if (result == AVERROR_EOF || result == AVERROR(EAGAIN) || ++idle > MOST_IDLE_CALLS)
            run->is_drained = true;
        else if (result < 0 || run->decoder.is_refused)
            TRY(handle_error(run, result, error));
    }
    return YF_OK;
}

/* The packet of the frame that is held, or -1. A frame that has no place is dropped. */
static int64_t source_of_held(yf_run *run)
{
    if (!holds_frame(run))
        return -1;
    const int64_t number = run->held->pts == AV_NOPTS_VALUE ? run->oldest : run->held->pts;
    const bool is_kept = number >= run->first && number < run->sent;
    if (is_kept && run->held->decode_error_flags && !kept(run, number)->has_failed)
        mark_failed(run, number);
    if (is_kept && is_awaited(run, number) && !has_role(run, number, ROLE_VACANT))
        return number;
    run->surplus += is_kept && kept(run, number)->is_out && !kept(run, number)->is_given_up;
    av_frame_unref(run->held);
    return -1;
}

/* Whether the frame that the decoder has given is not where its packet said that it would be, so
 * that what has been left out may be needed after all. */
static bool is_misplaced(const yf_run *run, int64_t source)
{
    if (source < 0)
        return false;
    const yf_packet *packet = &kept(run, source)->packet;
    if (run->is_sparse)
        return !packet->has_shows || packet->shows < run->next_frame;
    return packet->is_unwanted && packet->shows != run->next_frame;
}

/* Finds the packet whose frame is next, with or without a picture. Leaves -1 to be called again. */
static yf_status find_next(yf_run *run, int64_t *next, bool *has_picture, yf_error *error)
{
    TRY(decode(run, error));
    const int64_t source = source_of_held(run);
    const int64_t finished = run->is_drained ? run->sent - 1 : run->sent - LONGEST_DELAY;
    /* NVDEC's verdict means waiting for the picture, so it is put off until one is wanted. */
    const bool can_wait =
        source >= 0 && kept(run, source)->packet.is_unwanted && decoder_is_hardware(&run->decoder);
    const yf_finding finding = settle(run, can_wait ? finished : FFMAX(source, finished));
    if (finding == FOUND_ONE_TO_WITHHOLD)
        return restart(run, run->first, true, error);
    bool is_alarmed = (finding == FOUND_FAULT || is_misplaced(run, source)) && !run->is_careful;
    yf_fate fate = FATE_COMING;
    const int64_t missing = is_alarmed ? -1 : find_missing(run, source, &fate);
    const bool is_loss = missing >= 0 && is_silence_a_loss(run);
    is_alarmed |= (is_loss || fate == FATE_DOUBTFUL) && !run->is_careful;
    if (is_alarmed) {
        bool has_restarted;
        return take_care(run, &has_restarted, error);
    }
    *has_picture = missing < 0;
    *next = missing < 0 ? source : missing;
    if (is_loss) {
        mark_failed(run, missing);
        kept(run, missing)->is_damaged = true;
    }
    return YF_OK;
}

/* ---- Frames ---- */

/* A container may declare the coded size, and crop what the bitstream already has. */
void coding_crop(const yf_coding *coding, AVFrame *frame)
{
    const yf_margins crop = coding->crop;
    const int64_t width = frame->width - (int64_t)(frame->crop_left + frame->crop_right);
    const int64_t height = frame->height - (int64_t)(frame->crop_top + frame->crop_bottom);
    const int64_t right = crop.right + width - coding->declared_width;
    const int64_t bottom = crop.bottom + height - coding->declared_height;
    if (right < 0 || right > crop.right || bottom < 0 || bottom > crop.bottom)
        return; /* the size has changed in mid-stream */
    frame->crop_left += crop.left;
    frame->crop_right += (size_t)right;
    frame->crop_top += crop.top;
    frame->crop_bottom += (size_t)bottom;
}

/* Moves the picture that is held into `frame`, with what the decoder leaves out. */
static yf_status hand_over(yf_run *run, const AVPacket *packet, AVFrame *frame, yf_error *error)
{
    av_frame_move_ref(frame, run->held);
    coding_crop(&run->coding, frame);
    const AVCodecParameters *codec = run->coding.stream->codecpar;
    const bool is_in_header = codec->codec_id == AV_CODEC_ID_APNG;
    return picture_amend(frame, codec->codec_id, is_in_header ? codec->extradata : packet->data,
                         (size_t)(is_in_header ? codec->extradata_size : packet->size), error);
}

yf_status run_next(yf_run *run, AVFrame *frame, yf_outcome *outcome, yf_error *error)
{
    *outcome = (yf_outcome){-1};
    if (run->began < 0) {
        TRY(fetch(run, error));
        if (run->first == run->end)
            return YF_OK;
        TRY(restart(run, run->first, false, error));
    }
    for (;;) {
        int64_t number = -1;
        bool has_picture = false;
        const bool was_careful = run->is_careful;
        TRY(find_next(run, &number, &has_picture, error));
        /* What was decoded in haste must not stand in for a frame that care finds to be lost. */
        if (run->is_careful && !was_careful && run->next_frame <= run->given_frame)
            av_frame_unref(frame);
        if (number < 0 && has_picture && run->is_drained && run->stop < 0)
            return YF_OK;
        if (number < 0 && has_picture && run->is_drained)
            TRY(restart(run, run->stop, false, error));
        if (number < 0)
            continue;

        kept(run, number)->is_out = true;
        kept(run, number)->is_given_up = !has_picture;
        drop_what_is_done(run, number);
        const yf_kept_packet *each = kept(run, number);
        const bool jumps = run->is_sparse && each->packet.shows > run->next_frame;
        const int64_t shown = jumps ? each->packet.shows : run->next_frame;
        run->next_frame = shown + 1;
        if (has_picture || jumps)
            av_frame_unref(frame);
        if (has_picture && each->packet.is_unwanted)
            av_frame_unref(run->held);
        else if (has_picture)
            TRY(hand_over(run, each->packet.data, frame, error));
        if (shown > run->given_frame) {
            run->given_frame = shown;
            /* After a loss, two decoders may show frames in different orders. One that the first
             * has given then comes again, in the place of a damaged one. */
            const bool is_damaged = each->is_damaged || each->was_given;
            kept(run, number)->was_given = true;
            *outcome = (yf_outcome){shown, is_damaged, each->packet.role & ROLE_START,
                                    packet_arrival(each->packet.data)};
            return YF_OK;
        }
    }
}

void run_begin(yf_run *run, yf_supply *supply, void *supplier)
{
    drop_before(run, run->end);
    run->supply = supply;
    run->supplier = supplier;
    run->has_all = run->is_spent = false;
    run->sent = run->end;
    run->began = run->given_frame = -1;
}

void run_rest(yf_run *run)
{
    drop_before(run, run->end);
    run->sent = run->end;
    av_frame_unref(run->held);
    decoder_rest(&run->decoder);
}

yf_status run_open(yf_run *run, const yf_coding *coding, const yf_decoder_options *options,
                   yf_error *error)
{
    *run = (yf_run){*coding, .held = av_frame_alloc()};
    if (!run->held)
        return out_of_memory(error);
    /* A crop that splits chroma samples takes a pass on the host. */
    yf_decoder_options own = *options;
    if (coding->crop.left & 1 || coding->crop.top & 3)
        own.gpu = NULL;
    TRY(decoder_open(&run->decoder, coding->stream, &own, error));
    if (options->gpu && !own.gpu)
        run->decoder.refusal = "its crop splits chroma samples";
    return YF_OK;
}

void run_close(yf_run *run)
{
    drop_before(run, run->end);
    av_freep(&run->kept);
    av_frame_free(&run->held);
    decoder_close(&run->decoder);
}
