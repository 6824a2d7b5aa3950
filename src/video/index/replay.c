/* Reads packets by an index of either kind. */
#include "video/index/recall.h"
#include "video/index/samples.h"

struct yf_replay {
    yf_index *index;
    yf_fetcher fetcher;
    yf_recall recall;         /* for a scan's index */
    yf_sample_reader samples; /* for a table's, */
    yf_lineup lineup;         /* with this */
};

yf_status replay_open(yf_replay **opened, yf_index *index, const atomic_bool *stop, yf_error *error)
{
    yf_replay *replay = *opened = av_mallocz(sizeof *replay);
    if (!replay)
        return out_of_memory(error);
    replay->index = replay->recall.index = replay->samples.index = index;
    replay->recall.fetcher = replay->samples.fetcher = &replay->fetcher;
    replay->samples.reads_ahead = true;
    return fetcher_open(&replay->fetcher, &index->origin, stop, error);
}

void replay_close(yf_replay *replay)
{
    if (!replay)
        return;
    lineup_clear(&replay->lineup);
    scan_close(&replay->samples.scan);
    replay->recall.source.stop = replay->fetcher.own.stop;
    recall_close(&replay->recall);
    fetcher_close(&replay->fetcher);
    av_free(replay);
}

void replay_heed(yf_replay *replay, const atomic_bool *stop) { replay->fetcher.own.stop = stop; }

yf_status replay_check(yf_replay *replay, yf_error *error)
{
    return fetcher_check(&replay->fetcher, error);
}

yf_status replay_seek(yf_replay *replay, int64_t frame, yf_error *error)
{
    int64_t start = last_start_up_to(replay->index, START_FRAME, frame);
    if (replay->index->contents.is_scanned) {
        recall_seek(&replay->recall, start);
        return YF_OK;
    }
    lineup_clear(&replay->lineup);
    for (int64_t first; start >= 0; start--) {
        TRY(samples_try_start(&replay->samples, start, &first, error));
        if (first >= 0 && first <= frame)
            return YF_OK;
    }
    return input_has_changed(error); /* the first start was true when it was opened */
}

yf_status replay_next(yf_replay *replay, yf_packet *packet, yf_error *error)
{
    if (replay->index->contents.is_scanned)
        return recall_next(&replay->recall, packet, error);
    *packet = (yf_packet){0};
    if (!replay->samples.scan.syntax)
        TRY(samples_begin(&replay->samples, 0, error));
    return samples_next(&replay->samples, &replay->lineup, packet, error);
}

/* ---- Key frames ---- */

/* The frame that a start itself shows, or -1. A table's start is read for that. */
static yf_status find_key_frame(yf_index *index, yf_replay *replay, int64_t start, int64_t *frame,
                                yf_error *error)
{
    if (!replay) {
        const int64_t serial = start_value(index, START_SERIAL, start);
        const int64_t bits = packet_value(index, PACKET_BITS, serial);
        const int64_t shows =
            start_value(index, START_SHOWN, start) + packet_value(index, PACKET_SHIFT, serial);
        *frame = bits & PACKET_HAS_SHOWS ? shows : start_value(index, START_FRAME, start);
        *frame = (bits & (ROLE_SHOWN | ROLE_VACANT)) == ROLE_SHOWN ? *frame : -1;
        return YF_OK;
    }
    lineup_clear(&replay->lineup);
    TRY(samples_try_start(&replay->samples, start, frame, error));
    yf_packet key = {0};
    if (*frame >= 0)
        TRY(replay_next(replay, &key, error));
    *frame = key.has_shows ? key.shows : key.frame;
    *frame = (key.role & (ROLE_SHOWN | ROLE_VACANT)) == ROLE_SHOWN ? *frame : -1;
    packet_release(&key);
    return YF_OK;
}

yf_status index_key_frames(yf_index *index, const atomic_bool *stop, int64_t **frames,
                           int64_t *count, yf_error *error)
{
    const yf_contents *contents = &index->contents;
    *count = 0;
    *frames = av_malloc_array((size_t)contents->start_count + 1, sizeof **frames);
    yf_replay *replay = NULL;
    yf_status status = *frames ? YF_OK : out_of_memory(error);
    if (status == YF_OK && !contents->is_scanned)
        status = replay_open(&replay, index, stop, error);
    for (int64_t start = 0, frame; status == YF_OK && start < contents->start_count; start++) {
        status = find_key_frame(index, replay, start, &frame, error);
        if (status == YF_OK && frame >= 0 && frame < contents->frame_count)
            (*frames)[(*count)++] = frame;
    }
    replay_close(replay);
    if (status != YF_OK)
        av_freep(frames);
    return status;
}
