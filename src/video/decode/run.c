#include "video/decode/run.h"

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

/* Whether its frame is still to come from this decoder. */
static bool is_awaited(const yf_run *run, int64_t number)
{
    return has_role(run, number, ROLE_SHOWN) && !kept(run, number)->is_out &&
           !is_orphan(run, number) && number != run->stop;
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
        const bool is_sent = status == YF_OK && packet.data && packet.role & ROLE_SENT;
        status = is_sent ? keep(run, &packet, error) : status;
        if (!is_sent || status != YF_OK)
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

/* ---- Restarting ---- */

static yf_status restart(yf_run *run, int64_t start, bool is_careful, yf_error *error)
{
    drop_before(run, start);
    for (yf_kept_packet *each = run->kept; each < kept(run, run->end); each++) {
        /* A careful decoder hides the damage that the fast one has shown. */
        const bool has_failed = is_careful && each->has_failed;
        *each = (yf_kept_packet){each->packet, each->start, .has_failed = has_failed};
    }
    av_frame_unref(run->held);
    run->began = run->sent = run->settled = run->oldest = start;
    run->stop = -1;
    run->is_careful = is_careful;
    run->is_draining = run->is_drained = false;
    run->taint = (yf_taint){0};
    run->last_error = 0;
    run->next_frame = run->kept->packet.frame;
    return decoder_restart(&run->decoder, &run->kept->packet, is_careful, error);
}

/* At a sign of damage. Sets `*has_restarted` if what the decoder gave is to be forgotten. */
static yf_status take_care(yf_run *run, bool *has_restarted, yf_error *error)
{
    *has_restarted = !run->is_careful && has_role(run, run->first, ROLE_START) &&
                     !decoder_is_hardware(&run->decoder);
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

/* Judges the packets up to one that the decoder has finished. Returns whether one is faulty. */
static bool settle(yf_run *run, int64_t last)
{
    bool has_fault = false;
    for (; run->settled <= last && !(has_fault && !run->is_careful); run->settled++) {
        const int64_t number = run->settled;
        yf_kept_packet *each = kept(run, number);
        if (!each->is_judged && has_role(run, number, ROLE_PICTURE)) {
            const yf_verdict verdict = decoder_judge(&run->decoder, number);
            each->has_failed |= verdict != PICTURE_WHOLE;
            each->is_absent |= verdict == PICTURE_ABSENT;
        }
        each->is_judged = true;
        decoder_forget(&run->decoder, number);
        const bool is_faulty =
            (each->has_failed || has_role(run, number, ROLE_FAULTY)) && !is_orphan(run, number);
        each->before = run->taint;
        each->is_damaged = spread_taint(&run->taint, each->packet.role, is_faulty);
        has_fault |= is_faulty;
    }
    return has_fault;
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

typedef enum yf_fate { FATE_COMING, FATE_DOUBTFUL, FATE_LOST } yf_fate;

/* Of an awaited frame, now that the decoder has given that of `other` instead. Timestamps alone
 * prove nothing, since some files have them in the order of decoding. */
static yf_fate fate_of(yf_run *run, int64_t number, int64_t other)
{
    if (rank_of(run, number) < rank_of(run, other))
        return FATE_LOST;
    if (!codec_reorders(run->decoder.parameters->codec_id))
        return number < other ? FATE_LOST : FATE_COMING;
    if (!is_stamped_before(run, number, other))
        return FATE_COMING;
    const yf_kept_packet *each = kept(run, number);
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
    const AVCodecDescriptor *codec = avcodec_descriptor_get(run->decoder.parameters->codec_id);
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
    const yf_packet *packet = run->is_draining ? NULL : &kept(run, run->sent++)->packet;
    *result = decoder_send(&run->decoder, packet, number, number == run->began);
    return YF_OK;
}

static yf_status handle_error(yf_run *run, int result, yf_error *error)
{
    if (run->decoder.is_refused)
        return restart(run, run->first, run->is_careful, error);
    if (result == AVERROR(ENOMEM))
        return out_of_memory(error);
    run->last_error = result;
    if (run->decoder.can_judge || run->sent == run->began)
        return YF_OK;
    /* Only without threads is an error sure to be about the last packet. */
    const bool is_exact = run->decoder.is_careful || decoder_is_hardware(&run->decoder);
    const int64_t last = run->sent - 1;
    if (is_exact && (!has_role(run, last, ROLE_PICTURE) || is_orphan(run, last)))
        return YF_OK;
    if (is_exact) {
        mark_failed(run, last);
        kept(run, last)->is_absent = true;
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
    if (is_kept && is_awaited(run, number))
        return number;
    run->surplus += is_kept && kept(run, number)->is_out && !kept(run, number)->is_given_up;
    av_frame_unref(run->held);
    return -1;
}

/* Finds the packet whose frame is next, with or without a picture. Leaves -1 to be called again. */
static yf_status find_next(yf_run *run, int64_t *next, bool *has_picture, yf_error *error)
{
    TRY(decode(run, error));
    const int64_t source = source_of_held(run);
    const int64_t finished = run->is_drained ? run->sent - 1 : run->sent - LONGEST_DELAY;
    bool is_alarmed = settle(run, FFMAX(source, finished)) && !run->is_careful;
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
        TRY(find_next(run, &number, &has_picture, error));
        if (number < 0 && has_picture && run->is_drained && run->stop < 0)
            return YF_OK;
        if (number < 0 && has_picture && run->is_drained)
            TRY(restart(run, run->stop, false, error));
        if (number < 0)
            continue;

        kept(run, number)->is_out = true;
        kept(run, number)->is_given_up = !has_picture;
        drop_what_is_done(run, number);
        const bool is_new = run->next_frame++ > run->given_frame;
        if (has_picture && is_new) {
            av_frame_unref(frame);
            av_frame_move_ref(frame, run->held);
        } else if (has_picture) {
            av_frame_unref(run->held);
        }
        if (is_new) {
            const yf_kept_packet *each = kept(run, number);
            run->given_frame = run->next_frame - 1;
            *outcome = (yf_outcome){run->given_frame, each->is_damaged,
                                    has_picture ? each->packet.data : NULL};
            return YF_OK;
        }
    }
}

void run_begin(yf_run *run, yf_supply *supply, void *supplier)
{
    drop_before(run, run->end);
    run->supply = supply;
    run->supplier = supplier;
    run->has_all = false;
    run->sent = run->end;
    run->began = run->given_frame = -1;
}

yf_status run_open(yf_run *run, const AVStream *stream, const yf_decoder_options *options,
                   yf_error *error)
{
    *run = (yf_run){.held = av_frame_alloc()};
    return run->held ? decoder_open(&run->decoder, stream, options, error) : out_of_memory(error);
}

void run_close(yf_run *run)
{
    drop_before(run, run->end);
    av_freep(&run->kept);
    av_frame_free(&run->held);
    decoder_close(&run->decoder);
}
